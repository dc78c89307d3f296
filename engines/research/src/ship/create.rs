//! `init --create-repo`: a repository for someone who has none.

use std::{
    fs,
    path::{Path, PathBuf},
};

use substrate::{Context, Error, Event, Result};

use super::commit::signed;
use super::git::{Git, text_of};
use crate::events::EventKind;

/// Makes a repository with one empty commit, so that readers find its branch. Running it again
/// changes nothing. Returns its absolute path.
pub fn create_repository(cx: &Context, dir: &Path) -> Result<PathBuf> {
    let has_files = fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !dir.join(".git").exists() {
        return Err(Error::usage(format!(
            "{} is neither empty nor a git repository",
            dir.display()
        ))
        .hint("name a new folder"));
    }
    fs::create_dir_all(dir).map_err(|cause| Error::io("create", dir, cause))?;
    let dir = dir.canonicalize().map_err(|cause| Error::io("open", dir, cause))?;
    let git = Git::new(cx.program("git").arg("-C").arg(&dir));
    let branch = cx.paper_settings().branch.trim_start_matches("refs/heads/");
    let branch_ref = format!("refs/heads/{branch}");
    if !has_files {
        git.text(&["init", "--quiet", &format!("--initial-branch={branch}")])?;
    }
    if git.is_unborn(&branch_ref)? {
        let tree = git.text(&["mktree"])?;
        let commit = text_of(signed(
            &git,
            git.command(&["commit-tree", "-m", "Start a repository of papers", &tree]),
            cx.now(),
        )?)?;
        git.text(&["update-ref", &branch_ref, &commit, ""])?;
        cx.log(Event::new(
            EventKind::Created,
            "",
            format!("a repository in {}, with the branch {branch}", dir.display()),
        ))?;
    }
    Ok(dir)
}
