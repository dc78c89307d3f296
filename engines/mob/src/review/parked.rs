//! `parked`: the unfinished reviews, and the questions that are still open.

use serde_json::json;
use substrate::{Reply, Result, View, count};

use super::saved::Review;
use crate::{markdown, room::comment::Resolution, story::Story, trace::Memory};

pub fn run(cx: &View, story: &Story) -> Result<Reply> {
    let reviews = Review::unfinished(cx, story)?;
    let mut open = Memory::all(story)?;
    let mut text = String::new();
    for review in &reviews {
        let (artifact, staged) =
            (review.artifact, review.rulings.iter().filter(|r| r.is_delta()).count());
        text += &format!("Unfinished: {artifact}, with {} staged.\n", count(staged, "change"));
        let parked = &mut open.entry(artifact).or_default().parked;
        parked.retain(|old| !review.rulings.iter().any(|new| new.comment.repeats(&old.comment)));
        parked.extend(
            review.rulings.iter().filter(|r| r.resolution == Resolution::Deferred).cloned(),
        );
    }
    let mut questions = Vec::new();
    for (artifact, memory) in &open {
        for ruling in &memory.parked {
            let (comment, note) = (&ruling.comment, &ruling.note);
            text += &format!("\n{artifact}, {}: {}\n", comment.agent, comment.summary);
            let lines = [comment.text.clone(), comment.cited(), note.clone()];
            text.extend(
                lines
                    .iter()
                    .filter(|l| !l.is_empty())
                    .map(|l| format!("  {}\n", markdown::one_line(l))),
            );
            questions.push(json!({
                "artifact": artifact, "agent": comment.agent, "comment": comment.text,
                "citations": comment.sources(), "note": note,
            }));
        }
    }
    text += if text.is_empty() {
        "Nothing is parked."
    } else {
        "\n`mob session ARTIFACT` takes them up."
    };
    let reviews: Vec<_> = reviews.iter().map(|review| review.artifact).collect();
    Reply::new(text.trim_start(), &json!({ "reviews": reviews, "questions": questions }))
}
