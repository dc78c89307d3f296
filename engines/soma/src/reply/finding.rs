//! What TI found: the trend, its confidence and its angle.

use serde::Deserialize;
use serde_json::Value;
use substrate::{pattern, text};

use super::{break_before, cells, json, unwrapped};
use crate::text::clip;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Finding {
    pub title: Option<String>,
    /// From 1 to 3.
    pub stars: Option<u8>,
    pub angle: Option<String>,
}

/// The rest of a built-in TI's reply.
#[derive(Deserialize)]
pub struct Brief {
    pub what_happened: String,
    #[serde(default)]
    pub facts: Vec<String>,
    #[serde(default)]
    pub caveats: Vec<String>,
    #[serde(default)]
    pub audience: String,
}

impl Finding {
    pub fn read(reply: &str) -> Self {
        Self::from_json(reply).unwrap_or_else(|| Self::from_text(reply))
    }

    fn from_json(reply: &str) -> Option<Self> {
        let is_whole = reply.trim_start().starts_with('{');
        let keys: &[&str] = if is_whole { &[] } else { &["trend", "hooks", "posts"] };
        let root = Value::Object(json::object(reply, keys)?);
        let field = |key: &str| json::text(&root[key]).or_else(|| json::text(&root["trend"][key]));
        Some(Self {
            title: json::text(&root["trend"]).or_else(|| json::text(&root["trend"]["title"])),
            stars: field("confidence").and_then(|said| stars(&said)),
            angle: field("angle_suggested").or_else(|| field("angle")),
        })
    }

    fn from_text(reply: &str) -> Self {
        let reply = &break_before(pattern!(r"(?: +\|)? +((?:ANGLE|CONFIDENCE):)"), reply);
        let handed =
            pattern!(r"(?:→|->) *\**(?i-u:hook writer)\**:\**(.+)").captures_iter(reply).last();
        let handed =
            handed.map(|found| unwrapped(found[1].trim_matches(['*', ' ', '\r'])).to_owned());
        let handed = handed.filter(|trend| !trend.is_empty());
        let field = |names: &[&str]| {
            labelled(reply, names).or_else(|| column(reply, names, handed.as_deref()))
        };
        let title =
            handed.clone().or_else(|| field(&["trend", "top trend", "trend found", "trend title"]));
        let confidence = field(&["confidence"]).and_then(|said| stars(&said));
        Self {
            title: title.or_else(|| headline(reply)),
            stars: confidence.or_else(|| {
                stars(reply[reply.find('⭐')?..].split(|c| !matches!(c, '⭐' | '\u{fe0f}')).next()?)
            }),
            angle: field(&["angle", "content angle", "suggested angle", "angle suggested"]),
        }
    }
}

fn stars(said: &str) -> Option<u8> {
    let lower = said.to_lowercase();
    let by_word = |word| match word {
        "3" | "three" | "high" => Some(3),
        "2" | "two" | "medium" | "med" => Some(2),
        "1" | "one" | "low" | "evergreen" => Some(1),
        _ => None,
    };
    match said.matches(['⭐', '★']).count() {
        0 => lower
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .find_map(|w| by_word(w.trim_end_matches('.'))),
        count => u8::try_from(count.min(3)).ok(),
    }
}

fn is_named(label: &str, names: &[&str]) -> bool {
    let label = label.trim_matches(|c: char| !c.is_ascii_alphabetic()).replace('_', " ");
    names.iter().any(|name| label.eq_ignore_ascii_case(name))
}

/// The value after `Name:`, beside it in a table of two columns, or on the line below.
fn labelled(reply: &str, names: &[&str]) -> Option<String> {
    let lines: Vec<_> = reply.lines().filter(|line| !line.trim().is_empty()).collect();
    let value = |(at, line): (usize, &&str)| {
        let next = lines.get(at + 1).copied().unwrap_or_default();
        let (label, value) = match cells(line).as_deref() {
            Some([label, value]) if !is_rule(next) => (label.clone(), value.clone()),
            Some(_) => return None,
            None => line
                .split_once(':')
                .map_or(((*line).to_owned(), String::new()), |(a, b)| (a.to_owned(), b.to_owned())),
        };
        let value =
            if label.matches("**").count() == 1 { value.replacen("**", "", 1) } else { value };
        let value = if value.trim().is_empty() && cells(next).is_none() { next } else { &value };
        Some(unwrapped(value).to_owned())
            .filter(|value| is_named(&label, names) && !value.is_empty())
    };
    lines.iter().enumerate().find_map(value)
}

/// The cell under a heading of that name: in the row most like the chosen trend, else the first.
fn column(reply: &str, names: &[&str], trend: Option<&str>) -> Option<String> {
    let mut lines = reply.lines();
    let at = lines.find_map(|line| cells(line)?.iter().position(|cell| is_named(cell, names)))?;
    let rows: Vec<_> = lines.filter(|line| !is_rule(line)).map_while(cells).collect();
    let wanted = text::terms(trend.unwrap_or_default());
    let likeness = |row: &&Vec<String>| {
        let row = row.join(" ");
        let words = text::terms(&row);
        let shared = wanted.iter().filter(|word| words.contains(word)).count();
        (trend.is_some_and(|trend| text::contains_folded(&row, trend)), shared)
    };
    Some(unwrapped(rows.iter().rev().max_by_key(likeness)?.get(at)?).to_owned())
}

fn is_rule(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| "|-: ".contains(c))
}

/// The first headline or sentence.
fn headline(reply: &str) -> Option<String> {
    let is_prose = |line: &&str| {
        line.contains(char::is_alphabetic)
            && cells(line).is_none()
            && !text::contains_folded(line, "trend report")
    };
    let line = unwrapped(reply.lines().find(is_prose)?.trim_start_matches(['#', ' ']));
    Some(clip(&line[text::sentences(line).into_iter().next()?], 200).to_owned())
}
