//! A paper as the index knows it.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Paper, PaperError};
use crate::text::Date;

/// What is known of a paper without reading it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its name in the papers folder.
    pub slug: String,
    /// Its file, from the repository's top.
    pub path: String,
    /// The name of its page on the site: the front matter's `slug`, else its own.
    pub page: String,
    /// From the front matter, else the first H1, else the slug.
    pub title: String,
    /// Its own, else that of the commit that added it.
    pub date: Option<Date>,
    /// The git id of its content, which changes whenever the paper does.
    pub blob: String,
    /// How many it has.
    pub quotables: usize,
    /// From the front matter, as typed.
    pub status: Option<String>,
    /// What recognises it under another name.
    pub fingerprint: Fingerprint,
    /// Why it is not to be used now.
    pub ineligible: Option<Ineligible>,
}

/// Why a paper is not to be used. A hold comes before any other reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Ineligible {
    /// By a hold or by its date, "until …".
    #[strum(to_string = "held {0}")]
    Held(String),
    /// With the cause.
    #[strum(to_string = "malformed: {0}")]
    Malformed(String),
    /// Its front matter says that it is a draft, or not published.
    Draft,
    /// Its front matter says so.
    Retracted,
    /// It offers nothing to quote.
    #[strum(to_string = "no Quotables")]
    NoQuotables,
}

impl Entry {
    /// Without its path and blob.
    pub(super) fn of(paper: &Paper) -> Self {
        Self {
            slug: paper.slug.clone(),
            page: paper.page(),
            title: paper.title.clone(),
            date: paper.date,
            quotables: paper.quotables.len(),
            status: paper.status.clone(),
            fingerprint: paper.fingerprint(),
            ineligible: match paper {
                _ if paper.is_retracted() => Some(Ineligible::Retracted),
                _ if paper.draft => Some(Ineligible::Draft),
                _ => paper.quotables.is_empty().then_some(Ineligible::NoQuotables),
            },
            ..Self::default()
        }
    }

    pub(super) fn malformed(slug: &str, why: &PaperError) -> Self {
        let ineligible = Some(Ineligible::Malformed(why.to_string()));
        let slug = slug.to_owned();
        Self { page: slug.clone(), title: slug.clone(), slug, ineligible, ..Self::default() }
    }

    /// Whether this is the paper of a stored record: it has that slug, or is a rename or a copy.
    pub fn is(&self, slug: &str, fingerprint: &Fingerprint) -> bool {
        self.slug == slug || self.fingerprint.same_paper(fingerprint)
    }
}
