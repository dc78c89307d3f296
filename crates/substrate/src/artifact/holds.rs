//! Holds: the operator's committed requests that an engine leave a paper alone for now.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::text::straight_toml;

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

/// Reads a file of holds. Anything unexpected is an error, since a hold may be an embargo.
pub(super) fn parse(text: &str) -> Result<Vec<Hold>, String> {
    let text = straight_toml(text);
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })?;
    let mut listed = Vec::new();
    for (key, value) in table {
        match (key.to_lowercase().as_str(), value) {
            ("hold" | "holds", Value::Array(holds)) => listed.extend(holds),
            ("hold" | "holds", lone) => listed.push(lone),
            _ => return Err(format!("`{key}` is not under a `[[hold]]` line")),
        }
    }
    let numbered = listed.into_iter().zip(1..);
    numbered
        .map(|(value, number)| hold(value).map_err(|why| format!("hold {number} {why}")))
        .collect()
}

fn hold(value: Value) -> Result<Hold, String> {
    let Value::Table(table) = value else { return Err("is not a table".into()) };
    let (mut slug, mut adr, mut ends) = (None, None, Vec::new());
    for (key, value) in table {
        let text = match value {
            Value::String(text) if !text.trim().is_empty() => text.trim().to_owned(),
            Value::Datetime(time) => time.to_string(),
            _ => return Err(format!("needs text for `{key}`")),
        };
        match key.to_lowercase().as_str() {
            "slug" => slug = Some(text.strip_suffix(".md").unwrap_or(&text).to_owned()),
            "adr" => adr = Some(path(&text)?),
            "until" => ends.push(Until::Time(time(&text)?)),
            "until_exists" => ends.push(Until::Exists(path(&text)?)),
            _ => return Err(format!("has `{key}`, which is not slug, until, until_exists or adr")),
        }
    }
    let (Some(until), None) = (ends.pop(), ends.pop()) else {
        return Err("needs exactly one of `until` and `until_exists`".into());
    };
    Ok(Hold { slug: slug.ok_or("has no `slug`")?, until, adr: adr.ok_or("has no `adr`")? })
}

/// A day means its start, and a time without an offset is in UTC.
fn time(text: &str) -> Result<String, String> {
    let parsed = text.parse::<toml::value::Datetime>().ok();
    let Some((date, parsed)) = parsed.and_then(|parsed| Some((parsed.date?, parsed))) else {
        return Err(format!("has `until = {text}`, which is not a time like 2027-01-31T09:00:00Z"));
    };
    let clock = parsed.time.map_or((0, 0, None), |time| (time.hour, time.minute, time.second));
    let offset = parsed.offset.map_or("Z".to_owned(), |offset| offset.to_string());
    Ok(format!("{date}T{:02}:{:02}:{:02}{offset}", clock.0, clock.1, clock.2.unwrap_or(0)))
}

fn path(text: &str) -> Result<String, String> {
    let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() || parts.contains(&"..") || text.contains(char::is_control) {
        return Err(format!("has `{text}`, which is not a path from the top of the repository"));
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
            let error = parse(text).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
