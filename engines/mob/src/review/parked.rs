//! `parked`: the unfinished reviews, and the questions that are still open.

use serde_json::json;
use substrate::{Reply, Result, View, count, text::one_line};

use super::saved::Review;
use crate::{
    inbox::Inbox,
    room::comment::{Comment, Origin, Resolution, Ruling},
    story::{Story, position::Artifact},
    trace::Memories,
};

/// A comment that is parked, or that was imported and has not come up yet.
pub struct Question {
    pub artifact: Artifact,
    pub comment: Comment,
    /// The author's.
    pub note: String,
}

impl Question {
    /// The comment with its edit and the author's note, for a reader who has nothing else.
    pub fn in_full(&self) -> String {
        let is_spelled_out = matches!(self.comment.origin, Origin::Imported { .. });
        let edits = self.comment.edits.iter().filter(|_| !is_spelled_out);
        let edits: String = edits.map(|edit| format!(" Suggested: “{}”", edit.replace)).collect();
        let note = if self.note.is_empty() {
            String::new()
        } else {
            format!(" Author’s note: {}", self.note)
        };
        one_line(&format!("{}{edits}{note}", self.comment.text))
    }
}

/// In story order.
pub fn questions(story: &Story, memories: &Memories, reviews: &[Review]) -> Result<Vec<Question>> {
    let question = |artifact, ruling: &Ruling| Question {
        artifact,
        comment: ruling.comment.clone(),
        note: ruling.note.clone(),
    };
    let parked = memories
        .by_artifact
        .iter()
        .flat_map(|(own, memory)| memory.parked.iter().map(|r| question(*own, r)));
    let imported = Inbox::open(story, memories)?.into_iter();
    let imported = imported.map(|one| Question {
        artifact: one.scene,
        comment: one.comment,
        note: String::new(),
    });
    let mut questions: Vec<_> = parked.chain(imported).collect();
    for Review { artifact, rulings, .. } in reviews {
        questions.retain(|old| {
            old.artifact != *artifact
                || !rulings.iter().any(|new| new.comment.repeats(&old.comment))
        });
        questions.extend(
            rulings
                .iter()
                .filter(|r| r.resolution == Resolution::Deferred)
                .map(|r| question(*artifact, r)),
        );
    }
    questions.sort_by_key(|question| question.artifact);
    Ok(questions)
}

pub fn run(cx: &View, story: &Story) -> Result<Reply> {
    let reviews = Review::unfinished(cx, story)?;
    let (mut text, mut listed) = (String::new(), Vec::new());
    for Review { artifact, rulings, .. } in &reviews {
        let staged = rulings.iter().filter(|ruling| ruling.is_delta()).count();
        text += &format!("Unfinished: {artifact}, with {} staged.\n", count(staged, "change"));
    }
    for Question { artifact, comment, note } in questions(story, &Memories::read(story)?, &reviews)?
    {
        text += &format!("\n{artifact}, {}: {}\n", comment.speaker(), comment.summary);
        let lines = [&comment.text, &comment.cited(), &note].map(|line| one_line(line));
        text.extend(lines.iter().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")));
        listed.push(json!({
            "artifact": artifact, "agent": comment.agent, "speaker": comment.speaker(),
            "comment": comment.text, "citations": comment.sources(), "note": note,
        }));
    }
    text += if text.is_empty() {
        "Nothing is parked."
    } else {
        "\n`mob session ARTIFACT` takes them up."
    };
    let reviews: Vec<_> = reviews.iter().map(|review| review.artifact).collect();
    Reply::new(text.trim_start(), &json!({ "reviews": reviews, "questions": listed }))
}
