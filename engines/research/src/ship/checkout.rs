//! Moves a local branch forward, and with it the work tree that has it checked out.
//!
//! Moving only the ref of a checked-out branch would show the paper there as a staged deletion,
//! which the operator's next commit would carry out.

use std::{
    fs,
    path::{Path, PathBuf},
};

use substrate::papers::Repository;
use substrate::{Error, Result, View};

use super::commit::{Addition, File};
use super::git::Git;

/// Files in a work tree's git folder that mark an operation in progress.
const IN_PROGRESS: [(&str, &str); 6] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase or `git am`"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("sequencer", "a cherry-pick or revert"),
];

pub enum Advance {
    Done,
    /// Someone else moved the branch first.
    Moved,
    Busy(String),
    InTheWay(String),
}

pub fn advance(
    cx: &View,
    git: &Git,
    repository: &Repository,
    addition: &Addition,
    tip: Option<&str>,
    commit: &str,
) -> Result<Advance> {
    let branch = repository.branch_ref();
    let common = repository.dir().join(git.text(&["rev-parse", "--git-common-dir"])?);
    if is_being_rebased(&common, &branch) {
        return Ok(Advance::Busy(format!("a rebase of {} is in progress", repository.branch())));
    }
    // Git would find the lock only after it had put the paper in the operator's index.
    let lock = common.join(format!("{branch}.lock"));
    if lock.exists() {
        return Ok(Advance::Busy(format!("{} exists", lock.display())));
    }
    let finished = match holder(git, &branch)? {
        None => git
            .command(&[
                "update-ref",
                "-m",
                "research: add a paper",
                &branch,
                commit,
                tip.unwrap_or_default(),
            ])
            .output()?,
        Some(dir) if !dir.is_dir() => {
            return Err(Error::outage(format!(
                "{} is checked out in {}, which is missing",
                repository.branch(),
                dir.display()
            ))
            .hint("mount that folder, or forget it with `git worktree prune`"));
        }
        Some(dir) => {
            let tree = Git::new(git.command(&["-C"]).arg(&dir));
            if let Some(obstacle) = obstacle(&tree, &dir, addition)? {
                return Ok(obstacle);
            }
            if tree.answer(&["symbolic-ref", "--quiet", "HEAD"])?.as_deref() != Some(&branch) {
                return Ok(Advance::Moved);
            }
            // The operator's own options for merges could stash their edits, or squash ours.
            let no_options = format!("branch.{}.mergeOptions=", repository.branch());
            let merge = [
                "-c",
                &no_options,
                "merge",
                "--ff-only",
                "--no-autostash",
                "--no-overwrite-ignore",
                "--no-verify-signatures",
                "--quiet",
                commit,
            ];
            let is_new = |file: &&File| fs::symlink_metadata(dir.join(&file.path)).is_err();
            let new: Vec<_> = addition.files.iter().filter(is_new).collect();
            let merged =
                tree.command(&merge).env("GIT_REFLOG_ACTION", "research: add a paper").output()?;
            // Git leaves what it could not finish writing, which would pass for the operator's.
            for File { path, .. } in new.into_iter().filter(|_| merged.disk_was_full()) {
                if tree.text(&["ls-files", "--stage", "--", path])?.is_empty() {
                    let _ = fs::remove_file(dir.join(path));
                }
            }
            if let Some(tip) = tip
                && merged.stderr.contains("cannot lock ref")
                && repository.tip(cx)?.as_deref() == Some(tip)
            {
                tree.answer(&["read-tree", "-m", "-u", commit, tip])?;
            }
            merged
        }
    };
    match repository.tip(cx)? {
        Some(now) if git.is_ancestor(commit, &now)? => Ok(Advance::Done),
        now if now.as_deref() != tip => Ok(Advance::Moved),
        _ if finished.stderr.contains(".lock") && !finished.disk_was_full() => {
            // Git's last lines are advice, and an earlier one names the file.
            let named = finished.stderr.lines().find(|line| line.contains(".lock"));
            Ok(Advance::Busy(named.unwrap_or_default().to_owned()))
        }
        _ if finished.disk_was_full() => Err(finished.error()),
        _ => Err(finished
            .error()
            .context(format!("cannot add the paper to {}", repository.branch()))
            .hint(format!(
                "clear what git names in {}; the paper is kept, and the next tick tries again",
                repository.dir().display()
            ))),
    }
}

/// The work tree whose HEAD is this branch, if any.
pub fn holder(git: &Git, branch_ref: &str) -> Result<Option<PathBuf>> {
    let (listed, wanted) =
        (git.text(&["worktree", "list", "--porcelain"])?, format!("branch {branch_ref}"));
    let record = listed.split("\n\n").find(|record| record.lines().any(|line| line == wanted));
    let Some(dir) = record.and_then(|record| record.lines().next()?.strip_prefix("worktree "))
    else {
        return Ok(None);
    };
    // For a submodule or a separate git folder, the list gives that folder and not the work tree.
    let is_here = git.answer(&["symbolic-ref", "--quiet", "HEAD"])?.as_deref() == Some(branch_ref);
    let here = if is_here { git.answer(&["rev-parse", "--show-toplevel"])? } else { None };
    Ok(Some(PathBuf::from(here.as_deref().unwrap_or(dir))))
}

/// During a rebase the branch looks free, but the rebase ends by resetting it.
fn is_being_rebased(common: &Path, branch_ref: &str) -> bool {
    let linked = fs::read_dir(common.join("worktrees"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let lists = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"];
    let names_branch = |file: PathBuf| {
        fs::read_to_string(file).is_ok_and(|text| text.lines().any(|line| line == branch_ref))
    };
    linked
        .chain([common.to_owned()])
        .any(|dir| lists.iter().any(|list| names_branch(dir.join(list))))
}

/// What stops a fast-forward in this work tree. Stray copies of our own files are removed.
fn obstacle(tree: &Git, dir: &Path, addition: &Addition) -> Result<Option<Advance>> {
    let own = PathBuf::from(tree.text(&["rev-parse", "--absolute-git-dir"])?);
    if let Some((_, operation)) = IN_PROGRESS.iter().find(|(name, _)| own.join(name).exists()) {
        return Ok(Some(Advance::Busy(format!("{operation} is in progress in {}", dir.display()))));
    }
    // The message outlives a squash that was undone, and then nothing is staged.
    let squash = own.join("SQUASH_MSG");
    if squash.exists() && tree.answer(&["diff", "--cached", "--quiet"])?.is_none() {
        let why =
            format!("a squash merge is staged and not committed, as {} shows", squash.display());
        return Ok(Some(Advance::Busy(why)));
    }
    let mut locks = ["index.lock", "HEAD.lock"].into_iter().map(|name| own.join(name));
    if let Some(lock) = locks.find(|lock| lock.exists()) {
        return Ok(Some(Advance::Busy(format!("{} exists", lock.display()))));
    }
    if !tree.text(&["ls-files", "--unmerged"])?.is_empty() {
        return Ok(Some(Advance::Busy(format!("conflicts are unresolved in {}", dir.display()))));
    }
    let mut strays = Vec::new();
    for File { path, blob } in &addition.files {
        let file = dir.join(path);
        let staged = tree.text(&["ls-files", "--stage", "--", path])?;
        let is_ours = match fs::symlink_metadata(&file) {
            // Left by a paper that was deleted; git itself refuses if it has been edited.
            _ if tree.answer(&["cat-file", "-e", &format!("HEAD:{path}")])?.is_some() => continue,
            Err(_) if staged.is_empty() => continue,
            Ok(found) if found.is_file() => tree.text(&["hash-object", "--", path])? == *blob,
            _ => false,
        };
        if !is_ours || !staged.is_empty() && !staged.contains(blob) {
            return Ok(Some(Advance::InTheWay(format!(
                "an uncommitted file of yours is at {}, and is never overwritten",
                file.display()
            ))));
        }
        strays.extend(staged.is_empty().then_some(file));
    }
    strays.iter().try_for_each(|file| {
        fs::remove_file(file).map_err(|cause| Error::io("remove", file, cause))
    })?;
    Ok(None)
}
