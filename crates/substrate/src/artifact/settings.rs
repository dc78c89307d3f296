//! The settings that say where committed papers are.

use serde::Deserialize;

use crate::{Error, Result};

/// Where committed papers are.
#[derive(Debug, Clone, Deserialize)]
#[serde(default)]
pub struct PaperSettings {
    /// An absolute path, or a URL.
    pub repo: Option<String>,
    /// Without `refs/heads/`.
    pub branch: String,
    /// The folder of papers, from the repository's top.
    pub papers: String,
    /// How far a commit must have gone.
    pub barrier: Barrier,
    /// More than `SLUG.md` with strict front matter counts as a paper.
    pub all_paper_forms: bool,
}

/// How far a commit must have gone before its papers count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Barrier {
    /// Pushed, if the branch has an upstream.
    #[default]
    Upstream,
    /// Committed.
    Local,
}

impl PaperSettings {
    /// With a bare branch name, and a folder that has no slash at either end.
    pub(crate) fn checked(mut self) -> Result<Self> {
        self.repo.take_if(|repo| repo.trim().is_empty());
        let branch = self.branch.strip_prefix("refs/heads/").unwrap_or(&self.branch);
        if branch.is_empty() || branch.contains(|c: char| c <= ' ' || "*:?[\\^~".contains(c)) {
            return Err(Error::attention(format!("`{branch}` cannot be the name of a branch"))
                .hint("set `branch` to a name such as main")
                .in_setting("branch"));
        }
        let parts = self.papers.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let folder: Vec<_> = parts.collect();
        if folder.contains(&"..") || self.papers.starts_with(['/', '~']) {
            return Err(Error::attention(format!("{} is not inside the repository", self.papers))
                .hint("set `papers` to a path from the repository's top, like content/whitepapers")
                .in_setting("papers"));
        }
        Ok(Self { branch: branch.to_owned(), papers: folder.join("/"), ..self })
    }
}

impl Default for PaperSettings {
    fn default() -> Self {
        Self {
            repo: None,
            branch: "main".to_owned(),
            papers: "content/whitepapers".to_owned(),
            barrier: Barrier::default(),
            all_paper_forms: false,
        }
    }
}
