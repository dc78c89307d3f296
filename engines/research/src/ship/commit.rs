//! Builds a paper's commit on a given tip, in a private index. No ref or work tree is touched.

use std::path::Path;

use substrate::{Program, Result, Stamp, store::to_json};

use super::git::{Git, text_of};
use crate::gates::Verified;

/// The paper and its evidence, as objects in the repository.
pub struct Addition {
    folder: String,
    name: String,
    /// The paper first.
    pub files: [File; 2],
    message: String,
    /// The commit whose paper it replaces.
    revises: Option<String>,
}

pub struct File {
    /// From the repository's top.
    pub path: String,
    pub blob: String,
}

/// What a branch already has in the paper's place.
pub enum Prior {
    None,
    /// The commit that added this very paper, whatever has become of it since.
    Ours(String),
    /// The path of something else.
    Other(String),
    /// Not the paper that was to be replaced.
    Edited,
}

impl Addition {
    pub fn store(
        git: &Git,
        folder: &str,
        verified: &Verified,
        revises: Option<&str>,
    ) -> Result<Self> {
        let (slug, title) = (&verified.paper().slug, &verified.paper().title);
        let file = |name: String, bytes: Vec<u8>| -> Result<File> {
            let blob = text_of(git.command(&["hash-object", "-w", "--stdin"]).stdin(bytes))?;
            Ok(File { path: join(folder, &name), blob })
        };
        let name = format!("{slug}.md");
        let files = [
            file(name.clone(), verified.paper().text.clone().into_bytes())?,
            file(format!(".evidence/{slug}.json"), to_json(verified.evidence())?)?,
        ];
        let verb = if revises.is_some() { "Revise" } else { "Add" };
        let message = format!("{verb} paper: {title}\n\n{}.\n", verified.summary());
        Ok(Self {
            folder: folder.to_owned(),
            name,
            files,
            message,
            revises: revises.map(str::to_owned),
        })
    }

    pub fn paper_path(&self) -> &str {
        &self.files[0].path
    }

    pub fn prior(&self, git: &Git, tip: Option<&str>) -> Result<Prior> {
        let Some(tip) = tip else { return Ok(Prior::None) };
        let ours = format!("--find-object={}", self.files[0].blob);
        let log = [
            "log",
            "--format=%H",
            "--no-patch",
            "--root",
            "--no-follow",
            "--no-show-signature",
            "--full-history",
        ];
        // A revision may bring back a text that the paper has had before.
        let since = self.revises.as_ref().map_or(tip.to_owned(), |old| format!("{old}..{tip}"));
        let touched = git.text(&[&log[..], &[&ours, &since, "--", self.paper_path()]].concat())?;
        if let Some(first) = touched.lines().last() {
            return Ok(Prior::Ours(first.to_owned()));
        }
        if let Some(old) = &self.revises {
            let is_same = git.blob(old, self.paper_path())? == git.blob(tip, self.paper_path())?;
            return Ok(if is_same { Prior::None } else { Prior::Edited });
        }
        // On a Mac, two names that differ only in case are one file.
        let names = git.names_in(tip, &self.folder)?;
        let taken = names.iter().find(|name| name.eq_ignore_ascii_case(&self.name));
        Ok(taken.map_or(Prior::None, |name| Prior::Other(join(&self.folder, name))))
    }

    pub fn commit(
        &self,
        git: &Git,
        tip: Option<&str>,
        now: Stamp,
        scratch: &Path,
    ) -> Result<String> {
        let indexed = |args: &[&str]| {
            let whole = [
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.fsmonitor=false",
                "-c",
                "core.hooksPath=/dev/null",
            ];
            // A git that outlived a killed tick may still be writing that tick's index.
            text_of(
                git.command(&whole)
                    .args(args)
                    .env("GIT_INDEX_FILE", scratch.join(format!("index-{}", std::process::id()))),
            )
        };
        indexed(&["read-tree", tip.unwrap_or("--empty")])?;
        for File { path, blob } in &self.files {
            indexed(&["update-index", "--add", "--cacheinfo", "100644", blob, path]).map_err(|error| {
                error.context(format!("cannot add {path}")).hint("see that `papers` names a real folder on the branch, not a file, link or submodule")
            })?;
        }
        let tree = indexed(&["write-tree"])?;
        let parent = tip.into_iter().flat_map(|tip| ["-p", tip]);
        text_of(
            signed(git, git.command(&["commit-tree", &tree]).args(parent), now)?
                .stdin(self.message.as_str()),
        )
    }
}

/// Dates a commit by the engine's clock. It is the operator's, if git knows who they are.
pub fn signed(git: &Git, mut command: Program, now: Stamp) -> Result<Program> {
    for role in ["AUTHOR", "COMMITTER"] {
        command = command.env(format!("GIT_{role}_DATE"), format!("@{} +0000", now.unix().max(0)));
        if git
            .answer(&["-c", "user.useConfigOnly=true", "var", &format!("GIT_{role}_IDENT")])?
            .is_none()
        {
            command = command
                .env(format!("GIT_{role}_NAME"), "Siblings research")
                .env(format!("GIT_{role}_EMAIL"), "research@localhost");
        }
    }
    Ok(command)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}
