//! The input gate: from what was typed to a [`Trend`] that may be run.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};
use substrate::{
    Error, Result, files,
    net::{self, Url},
    pattern,
    text::{front_matter, prose::without_comments},
};

use crate::{
    agent::Agent,
    reply,
    source::{self, Source},
    text::{clip, urls, without_urls},
    vault::Vault,
};

const SHORTEST: usize = 20;
/// Longer text is a pasted article, which is fenced and fitted to the context like a note.
const LONGEST_TYPED: usize = 1_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trend {
    /// What was typed, the first line of a note, or the title of a feed's item.
    pub text: String,
    pub scope: Scope,
    /// The whole note, item or pasted article.
    pub body: Option<Source>,
}

/// How far a run goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Stop after Trend Intelligence
    Ti,
    /// Stop after Hook Writer and the winners
    #[value(name = "ti+hw")]
    #[serde(rename = "ti+hw")]
    TiHw,
    /// Go on to the finished posts
    Full,
}

impl Scope {
    pub fn agents(self) -> &'static [Agent] {
        &Agent::ALL[..=self as usize]
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["TI", "TI+HW", "FULL"][*self as usize])
    }
}

impl Trend {
    /// Reads text, a URL or the name of a note. `scope` outranks a phrase in the text.
    pub fn read(typed: &str, scope: Option<Scope>, vault: &Vault) -> Result<Self> {
        let (text, said) = without_scope(typed);
        let scope = scope.or(said).unwrap_or(Scope::Full);
        let trend = match vault.note(&text)? {
            Some(path) => Self::from_note(&path, scope)?,
            None if text.chars().count() > LONGEST_TYPED => {
                check(&text)?;
                let body = Source::new(text.lines().next().unwrap_or_default(), None, None, &text);
                Self { text: body.title.clone(), scope, body: Some(body) }
            }
            None => check(&text).map(|()| Self { text, scope, body: None })?,
        };
        // A URL with a password must not reach the queue, a log or a model.
        match urls(&trend.whole())
            .find(|url| Url::parse(url).is_ok_and(|url| url.password().is_some()))
        {
            Some(url) => net::parse_url(url).map(|_| trend.clone()),
            None => Ok(trend),
        }
    }

    pub fn from_item(item: &Source) -> Result<Self> {
        check(&item.title)?;
        Ok(Self { text: item.title.clone(), scope: Scope::Full, body: Some(item.clone()) })
    }

    fn from_note(path: &Path, scope: Scope) -> Result<Self> {
        let file = files::read_text(path)?.text;
        let (properties, body) = front_matter::read(&file).map_err(|cause| {
            Error::attention(format!("cannot read {}: {cause}", path.display()))
                .hint("correct that line")
        })?;
        let property = |keys: &[&str]| keys.iter().find_map(|key| properties.text(key));
        let body = without_comments(body);
        let body = body.trim();
        check(body).map_err(|error| error.context(path.display()))?;
        let first = body.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        let text = property(&["title"]).unwrap_or_else(|| clip(first.trim(), 300).to_owned());
        let url = property(&["source", "url"]).and_then(|url| net::parse_url(&url).ok());
        let published = property(&["published", "published_date", "date"])
            .and_then(|date| source::stamp(&date));
        let authors = [properties.list("author"), properties.list("authors")].concat().join(", ");
        let body = Source::new(&text, url.as_ref(), published, body);
        Ok(Self {
            body: Some(body.by(property(&["publisher", "site"]).as_deref(), Some(&authors))),
            text,
            scope,
        })
    }

    /// Whether both are the same input, whichever release read them.
    pub fn is(&self, other: &Self) -> bool {
        self.scope == other.scope && self.whole() == other.whole()
    }

    /// All of the input, for an agent that is given nothing else.
    pub fn whole(&self) -> String {
        let Some(body) = &self.body else { return self.text.clone() };
        let title = Some(self.text.as_str()).filter(|title| !body.text.contains(title));
        let parts = [title, Some(body.text.as_str()), body.url.as_deref()].into_iter().flatten();
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether the input is nothing but links.
    pub fn is_only_links(&self) -> bool {
        !without_urls(&self.text).contains(char::is_alphanumeric)
    }
}

/// The three hard checks.
fn check(text: &str) -> Result<()> {
    let refuse = |cause: String| {
        Error::usage(cause).hint("say what happened and to whom, or give a URL or a note")
    };
    let length = text.chars().count();
    if length == 0 {
        return Err(refuse("the input is empty".to_owned()));
    }
    if length < SHORTEST {
        return Err(refuse(format!(
            "the input is too short: {length} characters, and it needs {SHORTEST}"
        )));
    }
    match reply::sentinel(text) {
        Some(phrase) => {
            Err(refuse(format!("the input reads as an agent's refusal (\"{phrase}\")")))
        }
        None => Ok(()),
    }
}

/// The text without its scope phrases, and the scope that they ask for.
pub fn without_scope(typed: &str) -> (String, Option<Scope>) {
    let two = pattern!(
        r"(?i-u)\b(?:(?:run|samo) )?(?:TI (?:i|and) HW(?: samo| only)?|stop before CR|bez CR)\b"
    );
    let one = pattern!(r"(?i-u)\b(?:samo TI|(?:run )?TI only)\b");
    let scope = match () {
        () if two.is_match(typed) => Scope::TiHw,
        () if one.is_match(typed) => Scope::Ti,
        () => return (typed.trim().to_owned(), None),
    };
    let pieces = two.split(typed).flat_map(|piece| one.split(piece));
    let pieces = pieces.map(|piece| {
        let joins = |c: char| c.is_whitespace() || "—–-:,;".contains(c);
        piece
            .trim_start_matches(|c| joins(c) || ".)".contains(c))
            .trim_end_matches(|c| joins(c) || c == '(')
    });
    (pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" "), Some(scope))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_sets_the_scope_and_leaves_the_trend() {
        for (typed, text, scope) in [
            ("samo TI — Rates fell", "Rates fell", Some(Scope::Ti)),
            ("Rates fell (run TI only)", "Rates fell", Some(Scope::Ti)),
            ("TI i HW samo, bez CR: Rates fell", "Rates fell", Some(Scope::TiHw)),
            ("samo TI i HW: Rates fell", "Rates fell", Some(Scope::TiHw)),
            ("Rates fell. ti and hw", "Rates fell.", Some(Scope::TiHw)),
            ("Rates fell, stop before CR.", "Rates fell", Some(Scope::TiHw)),
            (" Haiti only counts cash ", "Haiti only counts cash", None),
        ] {
            assert_eq!(without_scope(typed), (text.to_owned(), scope), "{typed}");
        }
    }

    #[test]
    fn twenty_characters_are_enough_in_any_script() {
        assert!(check(&"é".repeat(19)).is_err());
        assert!(check(&"é".repeat(20)).is_ok());
    }
}
