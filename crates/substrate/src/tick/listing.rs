//! The `papers` command: every paper, with why it is or is not eligible.

use std::fmt;

use serde_json::{Value, json};

use crate::papers::{Entry, Problem, Shelf};
use crate::{Reply, count};

impl Shelf {
    /// `reason` gives the engine's own reason to pass over a paper that is otherwise eligible.
    pub fn reply(&self, reason: impl Fn(&Entry) -> Option<String>) -> Reply {
        let reason = |entry: &Entry| {
            entry.ineligible.as_ref().map(|why| why.to_string()).or_else(|| reason(entry))
        };
        let rows: Vec<_> = self.entries().iter().map(|entry| (entry, reason(entry))).collect();
        let data = rows.iter().map(|(entry, reason)| {
            json!({
                "slug": entry.slug,
                "title": entry.title,
                "date": entry.date,
                "quotables": entry.quotables,
                "eligible": reason.is_none(),
                "reason": reason.as_deref().unwrap_or("eligible"),
            })
        });
        let text = self.table(&rows);
        Reply::new(&text, &Value::from_iter(data)).unwrap_or_else(|_| Reply::done(&text))
    }

    fn table(&self, rows: &[(&Entry, Option<String>)]) -> String {
        let width = rows.iter().map(|(entry, _)| entry.slug.chars().count()).fold(5, usize::max);
        let mut lines = Vec::new();
        if !rows.is_empty() {
            lines.push(format!("{:width$}  {:10}  Quotables  State", "Paper", "Date"));
            lines.extend(rows.iter().map(|(entry, reason)| {
                let slug = entry.slug.replace(char::is_control, "?");
                let date = entry.date.as_ref().map(ToString::to_string).unwrap_or_default();
                let state = reason.as_deref().unwrap_or("eligible");
                format!("{slug:width$}  {date:10.10}  {:9}  {state}", entry.quotables)
            }));
            lines.push(String::new());
        }
        let eligible = rows.iter().filter(|(_, reason)| reason.is_none()).count();
        lines.push(format!(
            "{} in {}; {eligible} eligible.",
            count(rows.len(), "paper"),
            self.place()
        ));
        lines.extend(
            self.problems()
                .iter()
                .chain(self.omissions())
                .map(|problem| format!("{}: {problem}", problem.subject)),
        );
        lines.join("\n")
    }
}

/// The message and the next step, without the subject.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let next = if self.fix.is_empty() { "" } else { ". Next: " };
        write!(f, "{}{next}{}", self.message, self.fix)
    }
}
