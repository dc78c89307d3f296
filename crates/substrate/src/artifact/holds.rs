//! Holds: the operator's committed requests that an engine leave a paper alone for now.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::folder::slug_in;
use crate::text::{DecodeError, straight_toml};

/// One `[[hold]]` of `content/coordination/<engine>.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hold {
    /// A slug, or `*`.
    pub slug: String,
    pub until: Until,
    /// The path of the committed decision record.
    pub adr: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Until {
    /// An RFC 3339 time.
    Time(String),
    /// A path, which ends the hold once it is committed.
    Exists(String),
}

/// Why a file of holds cannot be trusted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum HoldsError {
    #[error("{0} is a link or of the wrong kind")]
    WrongKind(String),
    #[error(transparent)]
    Text(#[from] DecodeError),
    #[error("line {line}: {}", cause.message())]
    Toml { line: usize, cause: Box<toml::de::Error> },
    #[error("`{0}` is not under a `[[hold]]` line")]
    Outside(String),
    #[error("hold {0} {1}")]
    Hold(usize, #[source] Flaw),
}

/// What is wrong with one hold.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Flaw {
    #[error("is not a table")]
    NoTable,
    #[error("needs text for `{0}`")]
    NoText(String),
    #[error("has `{0}`, which is not slug, until, until_exists or adr")]
    UnknownKey(String),
    #[error("needs exactly one of `until` and `until_exists`")]
    Ends,
    #[error("has no `{0}`")]
    Missing(&'static str),
    #[error("has `until = {0}`, which is not a time like 2027-01-31T09:00:00Z")]
    Time(String),
    #[error("has `{0}`, which is not a path from the top of the repository")]
    Path(String),
}

/// Reads a file of holds. Anything unexpected is an error, since a hold may be an embargo.
pub(super) fn parse(text: &str) -> Result<Vec<Hold>, HoldsError> {
    let text = straight_toml(text);
    let table: Table = text.parse().map_err(|cause: toml::de::Error| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or("");
        HoldsError::Toml { line: before.matches('\n').count() + 1, cause: cause.into() }
    })?;
    let mut listed = Vec::new();
    for (key, value) in table {
        match (key.to_lowercase().as_str(), value) {
            ("hold" | "holds", Value::Array(holds)) => listed.extend(holds),
            ("hold" | "holds", lone) => listed.push(lone),
            _ => return Err(HoldsError::Outside(key)),
        }
    }
    let numbered = listed.into_iter().zip(1..);
    numbered
        .map(|(value, number)| hold(value).map_err(|why| HoldsError::Hold(number, why)))
        .collect()
}

fn hold(value: Value) -> Result<Hold, Flaw> {
    let Value::Table(table) = value else { return Err(Flaw::NoTable) };
    let (mut slug, mut adr, mut ends) = (None, None, Vec::new());
    for (key, value) in table {
        let text = match value {
            Value::String(text) if !text.trim().is_empty() => text.trim().to_owned(),
            Value::Datetime(time) => time.to_string(),
            _ => return Err(Flaw::NoText(key)),
        };
        match key.to_lowercase().as_str() {
            "slug" => slug = Some(slug_in(&text).unwrap_or(&text).to_owned()),
            "adr" => adr = Some(path(&text)?),
            "until" => ends.push(Until::Time(time(&text)?)),
            "until_exists" => ends.push(Until::Exists(path(&text)?)),
            _ => return Err(Flaw::UnknownKey(key)),
        }
    }
    let (Some(until), None) = (ends.pop(), ends.pop()) else {
        return Err(Flaw::Ends);
    };
    Ok(Hold {
        slug: slug.ok_or(Flaw::Missing("slug"))?,
        until,
        adr: adr.ok_or(Flaw::Missing("adr"))?,
    })
}

/// A day means its start, and a time without an offset is in UTC.
fn time(text: &str) -> Result<String, Flaw> {
    let parsed = text.parse::<toml::value::Datetime>().ok();
    let Some((date, parsed)) = parsed.and_then(|parsed| Some((parsed.date?, parsed))) else {
        return Err(Flaw::Time(text.to_owned()));
    };
    let clock = parsed.time.map_or((0, 0, None), |time| (time.hour, time.minute, time.second));
    let offset = parsed.offset.map_or("Z".to_owned(), |offset| offset.to_string());
    Ok(format!("{date}T{:02}:{:02}:{:02}{offset}", clock.0, clock.1, clock.2.unwrap_or(0)))
}

fn path(text: &str) -> Result<String, Flaw> {
    let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() || parts.contains(&"..") || text.contains(char::is_control) {
        return Err(Flaw::Path(text.to_owned()));
    }
    Ok(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_and_paths_as_people_write_them() {
        for (line, until) in [
            ("until = 2027-01-31", Until::Time("2027-01-31T00:00:00Z".into())),
            ("Until = '2027-01-31 09:30'", Until::Time("2027-01-31T09:30:00Z".into())),
            ("until = 2027-01-31T09:30:05+01:00", Until::Time("2027-01-31T09:30:05+01:00".into())),
            ("until_exists = './news/out.md'", Until::Exists("news/out.md".into())),
        ] {
            let holds = parse(&format!("[[hold]]\nslug = 'tides'\nadr = 'adr/1.md'\n{line}"));
            assert_eq!(
                holds,
                Ok(vec![Hold { slug: "tides".into(), until, adr: "adr/1.md".into() }])
            );
        }
        assert_eq!(parse("# none today\n"), Ok(vec![]));
    }

    #[test]
    fn anything_unexpected_is_named() {
        for (text, cause) in [
            ("[[hold]]\nslug = tides", "line 2"),
            ("slug = 'tides'", "not under a `[[hold]]`"),
            ("[[hold]]\nslug = 'a'\nadr = 'b'", "exactly one of"),
            ("[[hold]]\nuntil = 2027-01-31\nuntil_exists = 'c'", "exactly one of"),
            ("[[hold]]\nslug = 'a'\nuntil = 2027-01-31", "hold 1 has no `adr`"),
            ("[[hold]]\nuntill = 2027-01-31", "`untill`"),
            ("[[hold]]\nuntil = 'Friday'", "not a time"),
            ("[[hold]]\nadr = '../b'", "not a path"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
