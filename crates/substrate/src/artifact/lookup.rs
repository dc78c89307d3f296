//! Looking up a paper, a reference or a Quotable by what a person typed or an engine stored.

use super::{Entry, Fingerprint, Paper, Quotable, Reference, Shelf, folder::slug_in};
use crate::{Error, Result, text::fold};

impl Shelf {
    /// Its first seven digits.
    pub fn short_commit(&self) -> &str {
        self.commit().get(..7).unwrap_or(self.commit())
    }

    /// "content/whitepapers on origin/main at 3f2a1c9".
    pub fn place(&self) -> String {
        let folder = &self.settings.papers;
        let folder = if folder.is_empty() { "the top folder" } else { folder };
        format!("{folder} on {} at {}", self.snapshot.branch, self.short_commit())
    }

    /// The paper that a person named, by its slug or file name.
    pub fn require(&self, slug: &str) -> Result<&Entry> {
        self.as_typed(slug).or_else(|| self.as_typed(slug_in(slug)?)).ok_or_else(|| {
            let list = format!("`{} papers` lists those that are committed there", self.engine);
            Error::usage(format!("there is no paper `{slug}` in {}", self.place())).hint(match self
                .nearest(slug)
            {
                Some(nearest) => format!("did you mean `{nearest}`? {list}"),
                None => list,
            })
        })
    }

    /// Where the paper of a stored record is now: under the same slug, else under its new one.
    pub fn find(&self, slug: &str, fingerprint: &Fingerprint) -> Option<&Entry> {
        self.entry(slug).or_else(|| self.entries().iter().find(|entry| entry.is(slug, fingerprint)))
    }
}

impl Paper {
    /// The first reference with this id, in any letter case.
    pub fn reference(&self, id: &str) -> Option<&Reference> {
        self.references.iter().find(|reference| reference.id.eq_ignore_ascii_case(id))
    }

    /// Whether this is the display text of one of its Quotables, once both are folded.
    pub fn contains_quotable(&self, text: &str) -> bool {
        let text = fold(text);
        self.quotables.iter().any(|quotable| fold(&quotable.text) == text)
    }
}

impl Quotable {
    /// A short author or publisher that the whole Quotable can be attributed to. There is none
    /// when its parts cite different sources. It may look like a link (`Booking.com`).
    pub fn source(&self) -> Option<&str> {
        self.credit.name()
    }
}
