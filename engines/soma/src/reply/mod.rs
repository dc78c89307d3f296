//! Reading an agent's reply in any of three layouts: JSON, labelled lines or Markdown.

mod finding;
mod json;
mod sections;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;
use substrate::{
    pattern,
    text::{contains_folded, fold, has_phrase, pattern::Regex},
};

use crate::{
    agent::Agent,
    platform::{Pattern, Platform, Scores},
};

pub use finding::{Brief, Finding};

const SHORTEST: usize = 50;

pub type Hooks = BTreeMap<Platform, Hook>;
pub type Posts = BTreeMap<Platform, Post>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hook {
    pub text: String,
    pub pattern: Option<Pattern>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Post {
    /// The hook that CR says it used.
    pub hook: Option<String>,
    pub parts: Vec<Part>,
    /// What CR itself found wrong.
    pub flags: Vec<String>,
}

/// A piece that is pasted by itself, such as a title, a caption or one post of a thread.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Part {
    /// In lower case, with spaces: `post`, `first comment`, `thread 2`.
    pub name: String,
    pub text: String,
}

impl Post {
    /// Its words as a whole.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    /// The hook that CR names, if the post really has it; otherwise the post's first paragraph.
    pub fn opening(&self) -> String {
        if let Some(hook) = self.hook.as_ref().filter(|hook| contains_folded(&self.text(), hook)) {
            return hook.clone();
        }
        let script = self.parts.iter().find(|part| part.name == "script");
        let first = match script {
            Some(script) => script.text.lines().next(),
            None => self.parts.first().and_then(|part| part.text.split("\n\n").next()),
        };
        crate::text::clip(first.unwrap_or_default(), 2_200).to_owned()
    }

    /// Each part under its name, for a prompt.
    pub fn labelled(&self) -> String {
        let parts = self.parts.iter().map(|part| format!("[{}]\n{}", part.name, part.text));
        parts.collect::<Vec<_>>().join("\n\n")
    }
}

/// Why a reply must not be passed on, if it is too short or has an abort sentinel.
pub fn abort_reason(reply: &str) -> Option<String> {
    if let Some(phrase) = sentinel(reply) {
        let said = json::reason(reply).unwrap_or_else(|| reply.to_owned());
        return Some(format!(
            "abort sentinel \"{phrase}\": {}",
            crate::text::clip(&fold(&said), 160)
        ));
    }
    let length = reply.trim().chars().count();
    (length < SHORTEST).then(|| format!("the reply has {length} characters, fewer than {SHORTEST}"))
}

/// The abort sentinel that a reply or an input has.
pub fn sentinel(text: &str) -> Option<&'static str> {
    let lower = fold(text).to_lowercase();
    let opening = lower.trim_start_matches(|c: char| !c.is_alphanumeric());
    let opens = ["I cannot", "I don't have", "I'm unable", "I'm sorry, I", "BLOCKED:"];
    let holds = ["MALFORMED_PAYLOAD:", "NO_TREND:", "VAGUE_TREND"];
    // "Blocked:" is also an ordinary word, so further in it counts only as a status in capitals.
    let blocked =
        pattern!(r"(?m)(?:^[^A-Za-z\n]*|(?i:status|error|result)[^A-Za-z\n]+|\. \**)BLOCKED\**:");
    (opens.into_iter().find(|phrase| opening.starts_with(&phrase.to_lowercase())))
        .or_else(|| holds.into_iter().find(|phrase| lower.contains(&phrase.to_lowercase())))
        .or_else(|| (lower.contains("blocked") && blocked.is_match(text)).then_some("BLOCKED:"))
        .or_else(|| {
            (lower.contains("as an ai, i") && has_phrase(&lower, "as an ai i"))
                .then_some("As an AI, I")
        })
        .or_else(|| {
            lower.replace(' ', "").contains(r#""status":"blocked""#).then_some("status: BLOCKED")
        })
}

/// Whether a reply sets out to be JSON and is not. It is never repaired.
pub fn is_broken_json(reply: &str) -> bool {
    let bare = reply.trim_start().trim_start_matches("```json").trim_start_matches("```");
    bare.trim_start().starts_with('{') && json::object(reply, &[]).is_none()
}

pub fn hooks(reply: &str) -> Hooks {
    json::hooks(reply).unwrap_or_else(|| sections::hooks(part_of(Agent::Hw, reply)))
}

pub fn posts(reply: &str) -> Posts {
    json::posts(reply).unwrap_or_else(|| sections::posts(part_of(Agent::Cr, reply)))
}

/// The scores that a reply gives itself. A score line quoted in a hook or a post is not one.
pub fn scores(agent: Agent, reply: &str) -> Option<Scores> {
    let whole = Scores::carried_by(part_of(agent, reply));
    let is_quoted = |text: &str| Scores::carried_by(text) == whole;
    let hooks = json::hooks(reply).unwrap_or_default();
    let posts = json::posts(reply).unwrap_or_default();
    let quoted = hooks.values().any(|hook| is_quoted(&hook.text))
        || posts.values().any(|post| is_quoted(&post.text()));
    whole.filter(|_| !quoted)
}

/// Whether an earlier agent's reply already has this one's work, because the server chained them.
pub fn holds_work_of(agent: Agent, reply: &str) -> bool {
    let has_posts = json::posts(reply).is_some_and(|posts| !posts.is_empty())
        || report(Agent::Cr, reply).is_some();
    let has_hooks = || {
        json::hooks(reply).is_some_and(|hooks| !hooks.is_empty())
            || report(Agent::Hw, reply).is_some()
    };
    has_posts || (agent == Agent::Hw && has_hooks())
}

/// TI's own part of its reply. Chained hooks must not vouch for their own statistics.
pub fn research_in(reply: &str) -> String {
    let copy = report(Agent::Hw, reply).into_iter().chain(report(Agent::Cr, reply)).min();
    // In JSON, an escaped line break would glue its letter to the figure that follows.
    json::without_copy(reply)
        .unwrap_or_else(|| reply[..copy.unwrap_or(reply.len())].replace("\\n", " "))
}

/// An agent's own report, where a Markdown reply has several.
fn part_of(agent: Agent, reply: &str) -> &str {
    let own = &reply[report(agent, reply).unwrap_or(0)..];
    let next = report(Agent::Cr, own)
        .filter(|at| agent == Agent::Hw && report(Agent::Hw, &own[..*at]).is_some());
    &own[..next.unwrap_or(own.len())]
}

/// Where the heading of an agent's report starts.
fn report(agent: Agent, reply: &str) -> Option<usize> {
    let headings = pattern!(r"(?m)^#{1,3} [^A-Za-z\n]*(?i-u:(trend|hook|repurpose) report)");
    let wanted = ["trend", "hook", "repurpose"][agent as usize];
    let found =
        headings.captures_iter(reply).find(|found| found[1].eq_ignore_ascii_case(wanted))?;
    Some(found.get(0)?.start())
}

/// Text without the emphasis or quotation marks that wrap all of it.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let pairs = [("**", "**"), ("*", "*"), ("_", "_"), ("`", "`"), ("\"", "\""), ("“", "”")];
    let inner = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(close))
    };
    pairs.into_iter().find_map(inner).map_or(text, unwrapped)
}

/// Starts a new line at each of `labels` (the first group) that follows another label's value.
fn break_before(labels: &Regex, reply: &str) -> String {
    let split = |line: &str| match line.split_once(':').filter(|_| cells(line).is_none()) {
        Some((label, value)) => format!("{label}:{}\n", labels.replace_all(value, "\n$1")),
        None => format!("{line}\n"),
    };
    reply.lines().map(split).collect()
}

/// The cells of a table's row.
fn cells(line: &str) -> Option<Vec<String>> {
    let inner = line.trim().strip_prefix('|')?.replace("\\|", "\0");
    Some(
        inner.trim_end_matches('|').split('|').map(|cell| cell.trim().replace('\0', "|")).collect(),
    )
}
