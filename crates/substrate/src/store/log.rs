//! The lines of `log.md`: `- TIME | ACTOR | EVENT | SUBJECT | DETAIL`.

use std::{
    fmt::{self, Display},
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::Duration,
};

use serde::Serialize;

use super::EventKind;
use crate::{Error, Result, Stamp, pattern, printable};

pub(crate) const FILE: &str = "log.md";
const LONGEST_FIELD: usize = 1_500;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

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

/// A message without its figures, such as a request's id or the time to try again.
pub(crate) fn gist(message: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r"\S*[0-9]\S*").replace_all(message, "")
}

/// A line read back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// When it was logged.
    pub at: Stamp,
    /// `tick N` or `operator`.
    pub actor: String,
    /// What happened.
    pub event: String,
    /// A slug or an id, or `-`.
    pub subject: String,
    /// The reason.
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

    fn records(&self, event: &Event) -> bool {
        self.event == event.kind && self.subject == event.subject && self.detail == event.detail
    }

    fn resembles(&self, event: &Event) -> bool {
        self.event == event.kind
            && self.subject == event.subject
            && (self.detail == event.detail || gist(&self.detail) == gist(&event.detail))
    }
}

/// The end of the log, read at a cost that does not grow with its length.
pub(crate) struct Tail {
    text: String,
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
            text: String::from_utf8_lossy(&bytes).into_owned(),
            unfinished: bytes.last().is_some_and(|&byte| byte != b'\n'),
        })
    }

    /// The newest first, each parsed only when it is reached.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.text.lines().rev().filter_map(Entry::parse)
    }

    /// Whether the log has told of this condition within a day, and of nothing else since. Troubles
    /// may take turns, as those of two pieces of work do, without being news again.
    pub(crate) fn has_told(&self, event: &Event, now: Stamp) -> bool {
        let recent = self.entries().take_while(|entry| now.since(entry.at) < DAY);
        let is = |words: &str, test: fn(EventKind) -> bool| words.parse().is_ok_and(test);
        // A failing `on_attention` is tried at every tick, whatever else the tick has to say.
        let unsent = is(&event.kind, |kind| kind == EventKind::NotNotified);
        let mut recent = recent.filter(|entry| unsent || !is(&entry.event, EventKind::is_aside));
        if !is(&event.kind, EventKind::is_trouble) {
            return recent.next().is_some_and(|last| last.records(event));
        }
        let goes_on = |entry: &Entry| {
            is(&entry.event, EventKind::is_trouble)
                || (unsent && is(&entry.event, |kind| kind == EventKind::Idle))
        };
        recent.take_while(goes_on).any(|entry| entry.resembles(event))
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

    #[test]
    fn fuzz_log_lines() {
        crate::testing::fuzz(
            &["- 2026-01-01T00:00:00Z | tick 9 | paid | a | <b> ![c](d)"],
            |text| {
                Entry::parse(text);
                let event = Event::new("added", text, text);
                let line = event.line(Stamp::default(), Actor::Operator);
                assert!(Entry::parse(line.strip_suffix('\n').unwrap()).unwrap().records(&event));
            },
        );
    }

    #[test]
    fn a_condition_is_news_when_it_changes_but_not_when_only_its_figures_do() {
        let event = |text: &str| {
            let (kind, detail) = text.split_once(':').unwrap();
            Event::new(kind, "", detail)
        };
        for (logged, next, is_told) in [
            (&["waiting:slow down, req_1a"][..], "waiting:slow down, req_b2", true),
            (&["waiting:slow down"], "waiting:no connection", false),
            (&["waiting:slow down", "failed:no key"], "waiting:slow down", true),
            (&["waiting:slow down", "called:judge"], "waiting:slow down", false),
            (&["waiting:slow down", "idle:2 queued"], "waiting:slow down", false),
            (&["waiting:slow down", "notified:a day"], "waiting:slow down", true),
            (&["idle:2 queued"], "idle:3 queued", false),
            (&["idle:2 queued", "waiting:slow down"], "idle:2 queued", false),
            (&["idle:2 queued", "not notified:no mail"], "idle:2 queued", true),
            (&["not notified:no mail", "idle:2 queued"], "not notified:no mail", true),
        ] {
            let line = |text: &&str| event(text).line(Stamp::default(), Actor::Operator);
            let tail = Tail { text: logged.iter().map(line).collect(), unfinished: false };
            assert_eq!(tail.has_told(&event(next), Stamp::default()), is_told, "{logged:?} {next}");
            assert!(!tail.has_told(&event(next), Stamp::default().plus(DAY)));
        }
    }
}
