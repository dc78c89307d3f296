//! Commits a verified paper and its evidence, once, without disturbing the operator's work.
//!
//! The commit is built from git objects alone, and one ref update makes it real. Whether it has
//! happened is always asked of the branch itself, so no record can disagree with the repository.

mod checkout;
mod commit;
mod create;
mod git;
mod remote;

use std::{collections::HashSet, path::PathBuf};

use substrate::papers::Repository;
use substrate::{Error, Event, Locked, Result, View};

use crate::events::EventKind;
use crate::gates::Verified;
use crate::roadmap::{Roadmap, Slug, Status};
use checkout::Advance;
use commit::{Addition, Prior};
pub use create::create_repository;
use git::Git;
use remote::Remote;

/// How many races for the branch one tick will lose before it leaves the rest to the next.
const TRIES: usize = 5;

/// Where papers go.
pub struct Destination {
    repository: Repository,
    git: Git,
    /// Set if papers are pushed.
    remote: Option<Remote>,
}

pub enum Landing {
    /// It is on the branch, by this call or an earlier one. `file` is the paper in a checkout.
    Landed { commit: String, detail: String, file: Option<PathBuf> },
    /// Something of the operator's has the paper's place.
    Occupied(String),
    /// The operator is in the middle of something.
    Busy(String),
    /// The paper that a revision would replace has changed on the branch.
    Edited(Published),
}

/// A paper as the branch has it.
pub struct Published {
    /// The branch's tip.
    pub commit: String,
    pub text: String,
}

impl Destination {
    /// Contacts no remote.
    pub fn find(cx: &View, push: bool) -> Result<Self> {
        let repository = cx.repository()?.ok_or_else(no_repository)?;
        let git = Git::new(repository.git(cx)?);
        if !repository.is_mirror()
            && repository.tip(cx)?.is_none()
            && !git.is_unborn(&repository.branch_ref())?
        {
            return Err(no_branch(&repository.dir().display().to_string(), repository.branch()));
        }
        let remote = match repository.url() {
            Some(url) => Some(Remote::Mirrored(url.to_owned())),
            None if push => Some(Remote::upstream_of(&git, &repository)?),
            None => None,
        };
        Ok(Self { repository, git, remote })
    }

    /// `--now` must not date a paper that will leave this machine.
    pub fn refuse_rehearsal(&self, cx: &View) -> Result<()> {
        match &self.remote {
            Some(remote) if !remote.is_on_this_machine(cx, &self.git)? => {
                cx.refuse_rehearsal(&format!("push to {remote}"))
            }
            _ => Ok(()),
        }
    }

    /// For `doctor`: says where papers go, and tries the credentials for a push.
    pub fn probe(&self, cx: &View) -> Result<String> {
        let branch = self.repository.branch();
        match &self.remote {
            Some(remote) => remote
                .probe(cx, &self.git, &self.repository)
                .map(|()| format!("pushed to {remote}")),
            None => {
                Ok(format!("to {branch} in {}; nothing is pushed", self.repository.dir().display()))
            }
        }
    }

    /// `None` if the paper is not on the branch.
    pub fn published(&self, cx: &View, slug: &Slug) -> Result<Option<Published>> {
        let Some(commit) = self.tip(cx)? else { return Ok(None) };
        let path = commit::join(self.repository.folder(), &format!("{slug}.md"));
        let Some(blob) = self.git.blob(&commit, &path)? else { return Ok(None) };
        let bytes = self.git.command(&["cat-file", "blob", &blob]).run()?;
        Ok(Some(Published {
            commit,
            text: substrate::files::decode_file(std::path::Path::new(&path), &bytes)?.text,
        }))
    }

    fn tip(&self, cx: &View) -> Result<Option<String>> {
        match &self.remote {
            Some(remote) => remote.fetch(cx, &self.git, &self.repository),
            None => self.repository.tip(cx),
        }
    }

    /// With `revises`, a commit, it replaces the paper that that commit has, and no other.
    pub fn ship(&self, cx: &Locked, verified: &Verified, revises: Option<&str>) -> Result<Landing> {
        let scratch = cx.scratch()?;
        for _ in 0..TRIES {
            let tip = self.tip(cx)?;
            let addition = Addition::store(&self.git, self.repository.folder(), verified, revises)?;
            let commit = match addition.prior(&self.git, tip.as_deref())? {
                Prior::Other(path) => {
                    return Ok(Landing::Occupied(format!(
                        "{path} is already on the branch, and is never overwritten"
                    )));
                }
                Prior::Edited => {
                    let gone =
                        || Landing::Occupied("the paper is no longer on the branch".to_owned());
                    let slug: Slug = verified.paper().slug.parse().map_err(Error::attention)?;
                    return Ok(self.published(cx, &slug)?.map_or_else(gone, Landing::Edited));
                }
                Prior::Ours(commit) => return self.landed(cx, &addition, commit),
                Prior::None => addition.commit(&self.git, tip.as_deref(), cx.now(), &scratch)?,
            };
            let advance = match &self.remote {
                Some(remote) => {
                    remote.push(cx, &self.git, &self.repository, tip.as_deref(), &commit)?
                }
                None => checkout::advance(
                    cx,
                    &self.git,
                    &self.repository,
                    &addition,
                    tip.as_deref(),
                    &commit,
                )?,
            };
            match advance {
                Advance::Done => return self.landed(cx, &addition, commit),
                Advance::Busy(why) => return Ok(Landing::Busy(why)),
                Advance::InTheWay(why) => return Ok(Landing::Occupied(why)),
                Advance::Moved => cx.log(Event::new(
                    EventKind::Raced,
                    &verified.paper().slug,
                    "the branch moved; trying again on its new tip",
                ))?,
            }
        }
        Err(Error::outage(format!("the branch moved during each of {TRIES} tries to commit"))
            .hint("the next tick tries again"))
    }

    fn landed(&self, cx: &View, addition: &Addition, commit: String) -> Result<Landing> {
        let branch = self.repository.branch();
        let place = match &self.remote {
            Some(remote @ Remote::Mirrored(_)) => format!("pushed to {remote}"),
            Some(remote @ Remote::Upstream { .. }) => match self.catch_up(cx, addition, &commit) {
                Ok(true) => format!("pushed to {remote}"),
                // The paper is published, so trouble with the operator's own copy is only news.
                Ok(false) | Err(_) => {
                    format!("pushed to {remote}; pull to get it on your {branch}")
                }
            },
            None if Remote::upstream_of(&self.git, &self.repository).is_ok() => {
                format!("on {branch}, for you to push")
            }
            None => format!("on {branch}"),
        };
        let file = checkout::holder(&self.git, &self.repository.branch_ref())
            .ok()
            .flatten()
            .map(|dir| dir.join(addition.paper_path()));
        let detail = format!("{} as {commit:.7}, {place}", addition.paper_path());
        Ok(Landing::Landed { commit, detail, file: file.filter(|file| file.is_file()) })
    }

    /// Fast-forwards the operator's branch to a pushed commit, if that disturbs nothing.
    fn catch_up(&self, cx: &View, addition: &Addition, commit: &str) -> Result<bool> {
        let Some(tip) = self.repository.tip(cx)? else { return Ok(false) };
        Ok(self.git.is_ancestor(commit, &tip)?
            || self.git.is_ancestor(&tip, commit)?
                && matches!(
                    checkout::advance(
                        cx,
                        &self.git,
                        &self.repository,
                        addition,
                        Some(&tip),
                        commit
                    )?,
                    Advance::Done
                ))
    }
}

/// The shipped papers that are no longer on the branch. To see what a forced push has dropped it must
/// `fetch`; otherwise it takes one git command at most.
pub fn departed(cx: &View, push: bool, roadmap: &Roadmap, fetch: bool) -> Result<Vec<Slug>> {
    let shipped = roadmap.queue(Status::Shipped);
    let repository = if shipped.is_empty() { None } else { cx.repository()? };
    let Some(repository) = repository else { return Ok(Vec::new()) };
    if fetch && (push || repository.is_mirror()) {
        Destination::find(cx, push)?.tip(cx)?;
    }
    let present: HashSet<String> = if repository.is_mirror() {
        cx.papers_despite_holds()?
            .iter()
            .flat_map(|shelf| shelf.entries())
            .map(|entry| format!("{}.md", entry.slug))
            .collect()
    } else {
        let branch = if push {
            format!("{}@{{upstream}}", repository.branch())
        } else {
            repository.branch_ref()
        };
        Git::new(repository.git(cx)?).names_in(&branch, repository.folder())?.into_iter().collect()
    };
    Ok(shipped
        .into_iter()
        .map(|entry| entry.slug.clone())
        .filter(|slug| !present.contains(&format!("{slug}.md")))
        .collect())
}

pub fn no_repository() -> Error {
    Error::attention("no repository is set for the papers")
        .hint("start one with `research init --create-repo DIR`, or name yours with `research init --set repo=DIR`")
}

fn no_branch(place: &str, branch: &str) -> Error {
    Error::outage(format!("{place} has no branch `{branch}`"))
        .hint("create that branch, or name another with `research init --set branch=NAME`")
}
