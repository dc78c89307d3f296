//! What the catalogues and the model have said of works, kept as BibTeX fields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::{
    Context, Result, Stored, Versioned,
    document::{Details, Document, Entry},
    files,
};

/// By DOI, or by the digest of a title page.
#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    records: BTreeMap<String, Entry>,
}

impl Versioned for Records {
    const VERSION: u32 = 1;
}

impl Stored for Records {
    const FILE: &'static str = "works.json";
}

impl Records {
    /// Stores these, and returns all.
    pub fn add(cx: &Context, new: Vec<(String, Entry)>) -> Result<Self> {
        if new.is_empty() {
            return cx.load();
        }
        cx.update(|change| {
            let mut all: Self = change.load()?;
            all.records.extend(new);
            change.save(&all).map(|()| all)
        })
    }

    pub fn of_identifier(&self, known: &Details) -> Option<Details> {
        Some(self.records.get(&doi_of(known)?)?.clone().details())
    }

    pub fn of_title_page(&self, document: &Document) -> Option<Details> {
        let read = self.records.get(&name_of_page(document))?.clone().details();
        Some(Details { entry: None, ..read })
    }
}

/// Every paper on arXiv has a DOI too.
pub fn doi_of(known: &Details) -> Option<String> {
    let of_preprint = || known.arxiv.as_ref().map(|id| format!("10.48550/arxiv.{id}"));
    known.doi.clone().or_else(of_preprint).map(|doi| doi.to_lowercase())
}

pub fn name_of_page(document: &Document) -> String {
    files::digest(&document.title_page)[..24].to_owned()
}
