//! An engine's way to the committed papers: its repository, its mirror and its cache.

mod idle;
mod mirror;
mod reading;
mod repository;

use std::{path::PathBuf, sync::OnceLock};

pub use repository::{Repository, is_url};

use crate::artifact::Index;
pub use crate::artifact::{Entry, Ineligible, Problem, Shelf};
use crate::{Barrier, Check, Error, Instance, PaperSettings, Result, count};
use mirror::Fetch;

const INDEX: &str = "papers.json";

/// Why an engine that reads papers is idle while `repo` is unset.
pub fn no_repo(cx: &Instance) -> String {
    format!("no repository of papers is set; {}", set_repo(cx))
}

/// The configured papers, read once in a run.
#[derive(Default)]
pub(crate) struct Papers {
    pub settings: PaperSettings,
    /// This engine commits them, so it reads its own commits and may be the one to start the branch.
    pub is_writer: bool,
    shelf: OnceLock<Result<Option<Shelf>>>,
}

impl Papers {
    pub fn repository(&self, cx: &Instance) -> Result<Option<Repository>> {
        Repository::locate(cx, &self.settings)
    }

    pub fn shelf(&self, cx: &Instance) -> Result<Option<&Shelf>> {
        let shelf = self.shelf.get_or_init(|| self.open(cx, Fetch::WhenDue));
        shelf.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn open(&self, cx: &Instance, fetch: Fetch) -> Result<Option<Shelf>> {
        let Some(repository) = self.repository(cx)? else { return Ok(None) };
        let barred = self.settings.barrier == Barrier::Upstream && !self.is_writer;
        // The index is read while git runs, which is most of an idle tick.
        let (snapshot, cached) = std::thread::scope(|scope| {
            let cached = scope.spawn(|| serde_json::from_slice(&cx.load_cache(INDEX)?).ok());
            (repository.snapshot(cx, barred, fetch), cached.join().ok().flatten())
        });
        let (snapshot, mut index): (_, Index) = (snapshot?, cached.unwrap_or_default());
        if !index.is_current(&snapshot.commit, &self.settings) {
            index = index.advance(&snapshot, &self.settings, cx.name())?;
            cx.save_cache(INDEX, &serde_json::to_vec(&index).unwrap_or_default());
        }
        Shelf::open(snapshot, index, &self.settings, cx.name(), cx.now()).map(Some)
    }

    /// `doctor`'s lines. It always fetches, so that it tries the credentials that a timer would have.
    pub fn checks(&self, cx: &Instance) -> Vec<Check> {
        let opened = self.shelf.get_or_init(|| self.open(cx, Fetch::Now));
        let mut checks = vec![Check::program("git")];
        match opened {
            Ok(None) => {
                checks.push(Check::warning("repo", "not set, so ticks are idle", set_repo(cx)))
            }
            Err(_) if self.is_writer && self.is_unborn(cx).unwrap_or(false) => {
                let found = format!("there is no branch `{}` yet", self.settings.branch);
                checks.push(Check::warning("repo", found, "if there should be, correct `branch`"));
            }
            Err(error) => checks.push(Check::failed("repo", error)),
            Ok(Some(shelf)) => {
                let papers = count(shelf.entries().len(), "paper");
                let found = format!("{papers} in {}", shelf.place());
                checks.push(match shelf.entries() {
                    [] => {
                        Check::warning("repo", found, "if there should be some, correct `papers`")
                    }
                    _ => Check::ok("repo", found),
                });
                checks.extend(shelf.broken_holds().map(|error| Check::failed("holds", &error)));
                for Problem { subject, message, fix } in
                    shelf.problems().iter().chain(shelf.omissions())
                {
                    let found = format!("{subject}: {message}");
                    checks.push(if fix.is_empty() {
                        Check::ok("paper", found)
                    } else {
                        Check::warning("paper", found, fix)
                    });
                }
            }
        }
        checks
    }

    fn is_unborn(&self, cx: &Instance) -> Result<bool> {
        let Some(repository) = self.repository(cx)? else { return Ok(false) };
        repository.refresh(cx)?;
        Ok(repository.tip(cx)?.is_none())
    }

    /// The files that change when the operator commits or pushes, for `watch`.
    pub fn inputs(&self, cx: &Instance) -> Vec<PathBuf> {
        let repository = self.repository(cx).ok().flatten();
        repository.map(|repository| repository.ref_paths(cx)).unwrap_or_default()
    }
}

pub(crate) fn set_repo(cx: &Instance) -> String {
    format!("run `{} init --set repo=PATH`, with the path or URL of your repository", cx.name())
}
