//! A paper's own folder in the state folder, and how far the paper has got.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Stamp, Transaction, Versioned, View, files};

use crate::dossier::Dossier;
use crate::gates::Report;
use crate::roadmap::Slug;
use crate::writer::Manuscript;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Progress {
    /// The next thing to do. A shipped or blocked paper keeps its last one.
    pub phase: Phase,
    /// The last run of the gates.
    pub report: Option<Report>,
    /// The hash of the draft that the operator approved.
    pub approved: Option<String>,
    /// Since when a search provider has been down, or the operator's checkout too busy to commit in.
    pub busy_since: Option<Stamp>,
    pub commit: Option<String>,
    /// The approved draft ships whatever the gates and the judge say.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// Why the sources of a finished draft may not cover its topic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// Of a topic that is blocked for want of sources, a digest of the files that there were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lacked: Option<String>,
}

impl Versioned for Progress {
    const VERSION: u32 = 1;
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Gather,
    Outline,
    Draft,
    Verify,
    Ship,
}

impl Progress {
    pub fn needs_approval(&self, required: bool) -> bool {
        required || self.forced || self.doubt.is_some()
    }

    /// The doubt as a clause, or nothing.
    pub fn caveat(&self) -> String {
        let clause = |why| format!(", since the sources may not cover the topic ({why})");
        self.doubt.as_ref().map(clause).unwrap_or_default()
    }

    /// Whether only the operator's word is missing.
    pub fn awaits_approval(&self, required: bool) -> bool {
        self.needs_approval(required)
            && self.phase == Phase::Ship
            && self.approved.is_none()
            && self.commit.is_none()
    }
}

/// `papers/<slug>/`.
pub struct PaperDir(PathBuf);

impl PaperDir {
    pub fn of(cx: &View, slug: &Slug) -> Self {
        Self(cx.dir().join("papers").join(slug.as_str()))
    }

    pub fn draft_path(&self) -> PathBuf {
        self.0.join("draft.md")
    }

    pub fn dossier_path(&self) -> PathBuf {
        self.0.join("dossier.json")
    }

    /// A copy of the evidence file that was committed.
    pub fn evidence_path(&self) -> PathBuf {
        self.0.join("evidence.json")
    }

    /// What a model's rounds of research have found.
    pub fn notebook_path(&self) -> PathBuf {
        self.0.join("findings.json")
    }

    pub fn export_path(&self) -> PathBuf {
        self.0.join("paper.html")
    }

    pub fn progress(&self, cx: &View) -> Result<Progress> {
        Ok(cx.load_at(self.0.join("progress.json"))?.unwrap_or_default())
    }

    pub fn save(&self, tx: &mut Transaction, progress: &Progress) -> Result<()> {
        tx.save_at(self.0.join("progress.json"), progress)
    }

    pub fn dossier(&self, cx: &View) -> Result<Dossier> {
        cx.load_at(self.dossier_path())?.ok_or_else(|| lost(&self.dossier_path()))
    }

    /// Only a paper that a model writes has one.
    pub fn manuscript(&self, cx: &View) -> Result<Option<Manuscript>> {
        cx.load_at(self.manuscript_path())
    }

    pub fn save_manuscript(&self, tx: &mut Transaction, manuscript: &Manuscript) -> Result<()> {
        tx.save_at(self.manuscript_path(), manuscript)
    }

    fn manuscript_path(&self) -> PathBuf {
        self.0.join("manuscript.json")
    }

    /// As the operator may have saved it.
    pub fn draft(&self) -> Result<String> {
        self.draft_if_present()?.ok_or_else(|| lost(&self.draft_path()))
    }

    pub fn draft_if_present(&self) -> Result<Option<String>> {
        Ok(files::read_text_if_present(&self.draft_path())?.map(|decoded| decoded.text))
    }

    /// Starts afresh. An earlier draft is kept, since a person may have edited it.
    pub fn clear(&self, tx: &mut Transaction) -> Result<()> {
        if let Some(draft) = tx.read_within(self.draft_path(), substrate::text::TEXT_LIMIT)? {
            tx.write(self.0.join("draft.previous.md"), draft);
            tx.remove(self.draft_path());
        }
        for path in [self.dossier_path(), self.notebook_path(), self.manuscript_path()] {
            if path.exists() {
                tx.remove(path);
            }
        }
        self.save(tx, &Progress::default())
    }
}

fn lost(path: &std::path::Path) -> Error {
    Error::attention(format!("{} is missing", path.display()))
        .hint("restore it, or start the paper again with `research retry SLUG`")
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
