//! Asking the editors for their comments, and checking what they say.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    Locked, Result,
    model::{Prompt, fence},
};

use super::{
    Room,
    comment::{Comment, Exchange, Opinion, Origin, Ruling},
    round::Round,
    spending::{Call, Flaw, Replies, Spending},
    without_model,
};
use crate::{
    context::{Reading, numbered},
    markdown::one_line,
    quotation::{self, Edit},
    story::{agent::Agent, position::Level, template::Template},
};

const ROOM: Prompt = Prompt::new("room.md", include_str!("../../prompts/room.md"));
const COMMENT: Prompt = Prompt::new("comment.md", include_str!("../../prompts/comment.md"));
/// How many earlier rulings an editor is told of. Code still filters against all of them.
const RECALLED: usize = 30;

#[derive(Clone, Copy)]
pub enum Task<'a> {
    Comment,
    /// The comment's edit no longer applies.
    Refresh(&'a Comment),
    Revise(&'a Comment, &'a [Exchange]),
}

#[derive(Deserialize, JsonSchema)]
struct CommentReply {
    /// True if you have no comment. Then say why in `summary`, and leave the rest empty.
    pass: bool,
    /// What you say to the author.
    comment: String,
    /// The point in under ten words, for the ledger.
    summary: String,
    citations: Vec<Cited>,
    edits: Vec<Edit>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Cited {
    /// Such as canon/story-arc.md#L12
    pub source: String,
    /// Words copied exactly from that line.
    pub quote: String,
}

impl Round<'_> {
    /// The opinions of `agents`, in order, and what they read; `None` at the budget cap.
    pub fn ask(
        &self,
        cx: &Locked,
        spending: &mut Spending,
        agents: &[Agent],
        task: Task,
    ) -> Result<Option<(Vec<Opinion>, Reading)>> {
        let Room { story, state, .. } = self.room;
        let gather = |limit| Reading::gather(story, state, self.artifact, self.draft, limit);
        let mut reading = gather(state.max_context_tokens)?;
        let mut found = without_model::findings(self, &reading)?;
        found.retain(|comment| !self.was_raised(comment));

        let mut calls = Vec::new();
        let is_blank = self.artifact.level() == Level::L4
            && Template::of(story, Level::L4)?.is_blank(self.draft);
        for &agent in agents.iter().filter(|_| !is_blank) {
            calls.extend(self.call(cx, &spending.unit, agent, task, &found)?);
        }
        let rooms = calls.iter().map(|call| cx.room(&call.request)).collect::<Result<Vec<_>>>()?;
        let own = reading.files.last().map_or(0, |page| page.tokens);
        if let Some(room) = rooms.into_iter().min().filter(|room| room + own < reading.tokens) {
            reading = gather(room + own)?;
        }
        let canon = reading.fenced();
        let with_canon = |call: Call| {
            call.with(|request| match reading.omissions() {
                Some(omitted) => request.shared(&canon).left_out(omitted),
                None => request.shared(&canon),
            })
        };
        let calls: Vec<_> = calls.into_iter().map(with_canon).collect();
        let judge = |index: usize, reply| self.judge(calls[index].agent, reply);
        let Replies::Given(replies) =
            spending.ask(cx, state.rules.budget_cap_usd, &calls, judge)?
        else {
            return Ok(None);
        };

        let mut replies = calls.iter().map(|call| call.agent).zip(replies).peekable();
        let opinions =
            agents.iter().map(|agent| match replies.next_if(|(asked, _)| asked == agent) {
                Some((_, reply)) => reply.unwrap_or_else(|why| Opinion::Unchecked(why.to_string())),
                None => match found.iter().find(|comment| comment.agent == *agent) {
                    Some(comment) => Opinion::Comment(comment.clone()),
                    None if is_blank => Opinion::Pass("There is nothing to read yet.".to_owned()),
                    None => Opinion::Pass("No model; the checks in code found nothing.".to_owned()),
                },
            });
        Ok(Some((opinions.collect(), reading)))
    }

    fn call(
        &self,
        cx: &Locked,
        unit: &str,
        agent: Agent,
        task: Task,
        found: &[Comment],
    ) -> Result<Option<Call>> {
        let path = self.artifact.path();
        let others = self.speakers.iter().filter(|other| **other != agent).map(Agent::to_string);
        let colleagues: Vec<_> = [Agent::Lead.to_string()].into_iter().chain(others).collect();
        let level = match self.artifact.level() {
            Level::L4 if self.room.story.path(&path.replace("-outline.md", "")).is_dir() => {
                "outline of a chapter whose scenes are among the files above. Judge the chapter as it is written, cite its scenes, and make your edit say in the outline what should change"
            }
            level => level.noun(),
        };
        let text = cx.prompt(
            &COMMENT,
            &[
                ("artifact", &fence(&format!("{path}, under review"), &numbered(self.draft, 1))),
                ("brief", &self.room.brief(cx, agent)?),
                ("path", &path),
                ("level", level),
                ("colleagues", &colleagues.join(", ")),
                ("history", &self.recalled()),
                ("task", &task.words(found.iter().filter(|comment| comment.agent == agent))),
            ],
        )?;
        let rules = cx.prompt(&ROOM, &[])?;
        let call = self.room.call(cx, unit, agent, text);
        Ok(call.map(|call| {
            call.with(|r| r.system(rules).attempt(self.number).max_output_tokens(2_000))
        }))
    }

    fn recalled(&self) -> String {
        let recent = &self.history[self.history.len().saturating_sub(RECALLED)..];
        let line = |Ruling { comment, resolution, note, .. }: &Ruling| {
            let note = if note.is_empty() { String::new() } else { format!(" Note: {note}") };
            format!(
                "- {}, {}: {}{note}\n",
                resolution.word(),
                comment.agent,
                one_line(&comment.text)
            )
        };
        match recent.iter().map(line).collect::<String>() {
            none if none.is_empty() => "The author has ruled on nothing yet.".to_owned(),
            lines => fence("What the author has ruled on", &lines),
        }
    }

    /// A citation that fails only marks the comment. An edit that fails is worth asking again.
    fn judge(&self, agent: Agent, reply: CommentReply) -> Result<Opinion, Flaw> {
        let CommentReply { pass, comment, summary, citations, edits } = reply;
        let (summary, text) = (one_line(&summary), comment.trim().to_owned());
        if pass {
            return Ok(Opinion::Pass(if summary.is_empty() { text } else { summary }));
        }
        if text.is_empty() || summary.is_empty() {
            return Err(Flaw::Content(
                "`comment` and `summary` must not be empty unless you pass".into(),
            ));
        }
        if quotation::apply(&edits, self.draft)? == self.draft {
            return Err(Flaw::Content("a comment needs an edit that changes the artifact".into()));
        }
        let citations = citations.iter().map(|c| self.canon().cite(&c.source, &c.quote)).collect();
        Ok(Opinion::Comment(Comment {
            agent,
            summary,
            text,
            citations,
            edits,
            origin: Origin::Model,
        }))
    }
}

impl Task<'_> {
    fn words<'c>(self, found: impl Iterator<Item = &'c Comment>) -> String {
        let recall = |comment: &Comment| {
            let edits =
                comment.edits.iter().map(|e| format!("\nEdit: {:?} to {:?}", e.find, e.replace));
            fence("Your comment", &format!("{}{}", comment.text, edits.collect::<String>()))
        };
        match self {
            Self::Comment => {
                let hints: String = found.take(5).map(|c| format!("- {}\n", c.text)).collect();
                let ask = "Give your one comment, or pass.";
                match hints.is_empty() {
                    true => ask.to_owned(),
                    false => format!(
                        "{}\n\n{ask}",
                        fence("What a crude automatic check noticed, which may be nothing", &hints)
                    ),
                }
            }
            Self::Refresh(comment) => format!(
                "{}\n\nThe artifact has changed since, and that edit no longer applies. Make the \
                 same point against the text as it is now, or pass if it has been dealt with.",
                recall(comment)
            ),
            Self::Revise(comment, exchanges) => {
                let replies =
                    exchanges.iter().map(|exchange| format!("> {}", one_line(&exchange.reply)));
                format!(
                    "{}\n\nThe author has replied, most recently last:\n\n{}\n\nAnswer them and \
                     revise your edit, against the artifact as shown. Take their direction where \
                     they give one, and say so honestly if it has a cost. If they have shown that \
                     there is no problem, pass.",
                    recall(comment),
                    replies.collect::<Vec<_>>().join("\n\n")
                )
            }
        }
    }
}
