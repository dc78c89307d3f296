//! A paper's front matter and title.

use std::fmt;

use serde_json::json;
use substrate::text::yaml_quoted;

use crate::{
    gates::Profile,
    prose::{markdown, plain},
};

pub struct Masthead<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    pub date: &'a str,
    pub authors: &'a [String],
    pub profile: Profile,
    pub writer: &'a str,
}

/// Values are written as JSON, which is YAML that needs no judgement about quoting.
impl fmt::Display for Masthead<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, subtitle, date, authors, profile, writer } = self;
        writeln!(f, "---\ntitle: {}", yaml_quoted(&plain(title)))?;
        if !subtitle.is_empty() {
            writeln!(f, "subtitle: {}", yaml_quoted(subtitle))?;
        }
        writeln!(
            f,
            "date: {}\nauthors: {}\nprofile: {profile}",
            yaml_quoted(date),
            json!(authors)
        )?;
        if writer.chars().all(char::is_alphabetic) {
            writeln!(f, "writer: {writer}")?;
        } else {
            writeln!(f, "writer: {}", yaml_quoted(writer))?;
        }
        write!(f, "---\n\n# {}", markdown(title))
    }
}
