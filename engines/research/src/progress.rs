//! A paper's own folder in the state folder, and how far the paper has got.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Stamp, Transaction, Versioned, View, files};

use crate::dossier::Dossier;
use crate::gates::Report;
use crate::roadmap::Slug;
use crate::source::folder::Used;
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
    /// Of a refresh whose draft has the owner's edits in it, the commit that they were read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    /// Of a shipped paper, the files that it cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used: Vec<Used>,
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
        required || self.forced || self.doubt.is_some() || self.revises.is_some()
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

/// While a file of this name is in a paper's folder, the work is in the folder [`REFRESH`] below it.
const REFRESHING: &str = "refreshing";
const REFRESH: &str = "refresh";

/// `papers/<slug>/`, and whether that is the folder of a refresh.
pub struct PaperDir(PathBuf, bool);

impl PaperDir {
    /// Where the paper is being worked on.
    pub fn of(cx: &View, slug: &Slug) -> Self {
        let shipped = Self::of_shipped(cx, slug);
        if shipped.0.join(REFRESHING).exists() {
            Self(shipped.0.join(REFRESH), true)
        } else {
            shipped
        }
    }

    pub fn of_shipped(cx: &View, slug: &Slug) -> Self {
        Self(cx.dir().join("papers").join(slug.as_str()), false)
    }

    /// During a refresh, the folder of the paper as it shipped.
    pub fn shipped(&self) -> Option<Self> {
        Some(Self(self.0.parent().filter(|_| self.1)?.to_owned(), false))
    }

    pub fn begin_refresh(&self, tx: &mut Transaction) -> Result<()> {
        tx.write(self.0.join(REFRESHING), "");
        Self(self.0.join(REFRESH), true).clear(tx)
    }

    /// Says whether there was one. Its draft is kept.
    pub fn drop_refresh(&self, tx: &mut Transaction) -> bool {
        self.shipped().map(|shipped| tx.remove(shipped.0.join(REFRESHING))).is_some()
    }

    /// Puts the files of a refresh in the place of the shipped paper's.
    pub fn end_refresh(&self, tx: &mut Transaction, draft: &str, written: &str) {
        let Some(shipped) = self.shipped() else { return };
        tx.write(shipped.draft_path(), draft);
        tx.write(shipped.written_path(), written);
        for path in [Self::dossier_path, Self::manuscript_path] {
            if path(self).exists() {
                tx.rename(path(self), path(&shipped));
            }
        }
        self.drop_refresh(tx);
    }

    /// The draft as the engine wrote it, beside which the owner's edits show.
    pub fn written_path(&self) -> PathBuf {
        self.0.join("written.md")
    }

    /// Release 0.1.0 kept only the draft.
    pub fn written(&self) -> Result<String> {
        files::read_text_if_present(&self.written_path())?
            .map_or_else(|| self.draft(), |file| Ok(file.text))
    }

    /// The paper on the branch, as a refresh found it.
    pub fn published_path(&self) -> PathBuf {
        self.0.join("published.md")
    }

    pub fn published(&self) -> Result<String> {
        Ok(files::read_text(&self.published_path())?.text)
    }

    pub fn previous_draft_path(&self) -> PathBuf {
        self.0.join("draft.previous.md")
    }

    pub fn has_manuscript(&self) -> bool {
        self.manuscript_path().exists()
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
            tx.write(self.previous_draft_path(), draft);
            tx.remove(self.draft_path());
        }
        for path in
            [self.written_path(), self.dossier_path(), self.notebook_path(), self.manuscript_path()]
        {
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
