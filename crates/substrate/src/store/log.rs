//! The lines of `log.md`: `- TIME | ACTOR | EVENT | SUBJECT | DETAIL`.

use std::{
    fmt::{self, Display},
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use serde::Serialize;

use crate::{Error, Result, Stamp, printable};

pub(crate) const FILE: &str = "log.md";
const LONGEST_FIELD: usize = 1_500;

/// Something that happened, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    kind: String,
    subject: String,
    detail: String,
}

impl Event {
    /// `kind` is a word or two in the past tense; `subject` is a slug or an id, or empty.
    pub fn new(kind: impl Display, subject: impl Display, detail: impl Display) -> Self {
        Self { kind: field(kind), subject: field(subject), detail: field(detail) }
    }

    pub(crate) fn line(&self, at: Stamp, actor: Actor) -> String {
        format!("- {at} | {actor} | {} | {} | {}\n", self.kind, self.subject, self.detail)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Actor {
    Tick(u64),
    Operator,
}

impl Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tick(number) => write!(f, "tick {number}"),
            Self::Operator => f.write_str("operator"),
        }
    }
}

/// Text that can start no line, field, HTML tag or image.
pub(crate) fn field(text: impl Display) -> String {
    let text = printable(&text.to_string().replace('\r', " "));
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut safe = String::new();
    let mut chars = text.chars().peekable();
    for _ in 0..LONGEST_FIELD {
        match (chars.next(), chars.peek()) {
            (None, _) => break,
            (Some('|'), _) => safe.push('¦'),
            (Some('<'), Some('a'..='z' | 'A'..='Z' | '/' | '!' | '?')) => safe.push_str("&lt;"),
            (Some('!'), Some('[')) => safe.push_str("!\\"),
            (Some(other), _) => safe.push(other),
        }
    }
    if chars.next().is_some() {
        safe.push('…');
    }
    if safe.is_empty() { "-".to_owned() } else { safe }
}

/// A line read back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub at: Stamp,
    pub actor: String,
    pub event: String,
    pub subject: String,
    pub detail: String,
}

impl Entry {
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let mut fields = line.strip_prefix("- ")?.splitn(5, " | ");
        let at = fields.next()?.parse().ok()?;
        let mut next = || fields.next().map(str::to_owned);
        Some(Self { at, actor: next()?, event: next()?, subject: next()?, detail: next()? })
    }

    pub(crate) fn tick(&self) -> Option<u64> {
        self.actor.strip_prefix("tick ")?.parse().ok()
    }

    pub(crate) fn records(&self, event: &Event) -> bool {
        self.event == event.kind && self.subject == event.subject && self.detail == event.detail
    }
}

/// The end of the log, read at a cost that does not grow with its length.
pub(crate) struct Tail {
    pub entries: Vec<Entry>,
    /// An editor or a crash left the last line without its line end.
    pub unfinished: bool,
}

impl Tail {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let read = || -> io::Result<Vec<u8>> {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(16 * 1024)))?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = match read() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.map_err(|cause| Error::io("read", path, cause))?,
        };
        Ok(Self {
            entries: String::from_utf8_lossy(&bytes).lines().filter_map(Entry::parse).collect(),
            unfinished: bytes.last().is_some_and(|&byte| byte != b'\n'),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_forges_no_line_field_or_markup() {
        let hostile =
            "x\r\n- 2026-01-01T00:00:00Z | tick 9 | paid\u{2028}<img src=x> ![a](b) 1 < 2";
        let event = Event::new("added", "", hostile);
        let line = event.line(Stamp::default(), Actor::Tick(41));
        assert_eq!(
            line,
            "- 1970-01-01T00:00:00Z | tick 41 | added | - | \
             x - 2026-01-01T00:00:00Z ¦ tick 9 ¦ paid &lt;img src=x> !\\[a](b) 1 < 2\n"
        );
        let entry = Entry::parse(line.trim_end()).unwrap();
        assert!(entry.records(&event));
        assert_eq!(entry.tick(), Some(41));
    }
}
