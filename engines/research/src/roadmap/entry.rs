//! One topic of the roadmap, read generously from the JSON that a person may have typed.

use std::{fmt, path::PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value};
use substrate::{Stamp, text::one_line};
use url::Url;

use super::Slug;
use crate::{gates::Profile, prose::without_colour_codes, source::Date};

pub const DEFAULT_PRIORITY: i64 = 100;
/// The lengths that a model's paper can be asked to have.
pub const WORDS: std::ops::RangeInclusive<usize> = 500..=12_000;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Entry {
    pub slug: Slug,
    pub title: String,
    pub tier: Tier,
    pub priority: i64,
    pub status: Status,
    pub profile: Profile,
    /// The operator's note on what matters in the topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brief: Option<String>,
    /// Pages that the operator wants among its sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<Url>,
    /// Files that must be read. A relative path starts at `sources.folder`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source_files: Vec<PathBuf>,
    /// Every file of `sources.folder` must be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_sources: bool,
    /// The length to aim at, in place of the setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<usize>,
    /// The paper keeps this title, whatever its writer would call it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub title_fixed: bool,
    /// It was added while a model was set, and is never written without one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_model: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shipped: Option<Stamp>,
    /// Why it is blocked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Tier {
    S,
    A,
    #[default]
    B,
    C,
}

/// In the order in which `roadmap` lists them.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Status {
    InFlight,
    #[default]
    Backlog,
    Proposed,
    Blocked,
    Shipped,
    Rejected,
}

const KEYS: [&str; 17] = [
    "slug",
    "title",
    "tier",
    "priority",
    "status",
    "profile",
    "brief",
    "urls",
    "source_files",
    "all_sources",
    "words",
    "title_fixed",
    "needs_model",
    "added",
    "started",
    "shipped",
    "reason",
];

/// Why an entry is skipped.
#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    #[error("it is not an object such as {{\"title\": \"…\"}}")]
    NotAnObject,
    #[error("it has no `title`")]
    NoTitle,
    #[error("`{0}` must be a single value")]
    NotSingle(&'static str),
    #[error("`{0}` must hold strings")]
    NotStrings(&'static str),
    #[error("`{0}` looks like a slip for `{1}`")]
    Misspelt(String, &'static str),
    #[error("in `{0}`, {1}")]
    Value(&'static str, #[source] Box<dyn std::error::Error>),
    #[error("an earlier topic has the slug `{0}`")]
    Repeated(Slug),
}

/// A value, and what it should have been.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not {1}")]
pub struct Unexpected(String, String);

fn unexpected(text: &str, wanted: impl Into<String>) -> Unexpected {
    Unexpected(text.to_owned(), wanted.into())
}

impl Entry {
    /// Only `title` is required.
    pub(super) fn read(value: &Value) -> Result<Self, EntryError> {
        let fields = Fields(value.as_object().ok_or(EntryError::NotAnObject)?);
        fields.refuse_misspellings()?;
        let title = fields.text("title")?.ok_or(EntryError::NoTitle)?;
        let whole = |text: &str| {
            text.trim_end_matches(".0").parse().map_err(|_| unexpected(text, "a whole number"))
        };
        Ok(Self {
            slug: fields.parsed("slug", str::parse)?.unwrap_or_else(|| Slug::from_title(&title)),
            tier: fields.parsed("tier", choice)?.unwrap_or_default(),
            priority: fields.parsed("priority", whole)?.unwrap_or(DEFAULT_PRIORITY),
            status: fields.parsed("status", choice)?.unwrap_or_default(),
            profile: fields
                .parsed("profile", |name| {
                    name.parse::<Profile>().map_err(|cause| cause.to_string())
                })?
                .unwrap_or_default(),
            brief: fields.text("brief")?,
            urls: fields.list("urls", web_address)?,
            source_files: fields.list("source_files", str::parse)?,
            all_sources: fields.flag("all_sources")?,
            words: fields
                .parsed("words", |text| length(text).map_err(|cause| cause.to_string()))?,
            title_fixed: fields.flag("title_fixed")?,
            needs_model: fields.flag("needs_model")?,
            added: fields.parsed("added", time)?,
            started: fields.parsed("started", time)?,
            shipped: fields.parsed("shipped", time)?,
            reason: fields.text("reason")?,
            title,
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a length from {least} to {most} words", least = WORDS.start(), most = WORDS.end())]
pub struct BadLength(String);

pub fn length(text: &str) -> Result<usize, BadLength> {
    let words = text.replace([',', '_'], "").parse().ok();
    words.filter(|words| WORDS.contains(words)).ok_or_else(|| BadLength(text.to_owned()))
}

struct Fields<'a>(&'a Map<String, Value>);

impl Fields<'_> {
    /// On one line; an empty value counts as absent.
    fn text(&self, key: &'static str) -> Result<Option<String>, EntryError> {
        let text = match self
            .0
            .iter()
            .find(|(name, _)| super::is_key(name, key))
            .map(|(_, value)| value)
        {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) => tidy(text),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
            Some(_) => return Err(EntryError::NotSingle(key)),
        };
        Ok((!text.is_empty()).then_some(text))
    }

    fn flag(&self, key: &'static str) -> Result<bool, EntryError> {
        let parse =
            |text: &str| text.to_lowercase().parse().map_err(|_| unexpected(text, "true or false"));
        Ok(self.parsed(key, parse)?.unwrap_or(false))
    }

    /// A list, or one value alone.
    fn list<T, E: Into<Box<dyn std::error::Error>>>(
        &self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, EntryError> {
        let listed = match self.0.iter().find(|(name, _)| super::is_key(name, key)) {
            None | Some((_, Value::Null)) => &[],
            Some((_, Value::Array(values))) => values.as_slice(),
            Some((_, one)) => std::slice::from_ref(one),
        };
        let item = |value: &Value| {
            parse(value.as_str().ok_or(EntryError::NotStrings(key))?)
                .map_err(|cause| EntryError::Value(key, cause.into()))
        };
        listed.iter().map(item).collect()
    }

    fn parsed<T, E: Into<Box<dyn std::error::Error>>>(
        &self,
        key: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, EntryError> {
        self.text(key)?
            .map(|text| parse(&text).map_err(|cause| EntryError::Value(key, cause.into())))
            .transpose()
    }

    /// People may add keys of their own, but "staus": "rejected" must not be passed over.
    fn refuse_misspellings(&self) -> Result<(), EntryError> {
        for name in self.0.keys().filter(|name| !KEYS.iter().any(|key| super::is_key(name, key))) {
            if let Some(key) =
                KEYS.iter().find(|key| strsim::damerau_levenshtein(&name.to_lowercase(), key) == 1)
            {
                return Err(EntryError::Misspelt(name.clone(), key));
            }
        }
        Ok(())
    }
}

pub fn web_address(text: &str) -> Result<Url, Unexpected> {
    substrate::net::parse_url(text.trim())
        .map_err(|_| unexpected(&substrate::redact(text), "an http or https address"))
}

/// On one line, and without control characters.
pub fn tidy(text: &str) -> String {
    one_line(&without_colour_codes(text))
}

fn choice<T: ValueEnum>(text: &str) -> Result<T, Unexpected> {
    T::from_str(&text.replace(['-', ' '], "_"), true).map_err(|_| {
        let names: Vec<String> = T::value_variants().iter().map(name_of).collect();
        unexpected(text, format!("one of {}", names.join(", ")))
    })
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn time(text: &str) -> Result<Stamp, Unexpected> {
    let forms = [text.to_owned(), format!("{text}Z"), format!("{text}:00Z")];
    let day = || format!("{}T00:00:00Z", Date::find(text)?).parse().ok();
    forms
        .iter()
        .find_map(|form| form.parse().ok())
        .or_else(day)
        .ok_or_else(|| unexpected(text, "a date such as 2026-05-16"))
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name_of(self))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name_of(self))
    }
}
