//! The committed papers as an engine sees them: one commit of the configured branch.

mod listing;
mod mirror;
mod repository;
mod shelf;

use std::path::PathBuf;

pub use repository::Repository;

pub use crate::tick::settings::is_url;
pub use shelf::{Entry, Ineligible, Problem, Shelf};

use crate::terminal::count;
use crate::{Check, Error, Result, View};
use mirror::Fetch;

/// Why an engine that reads papers is idle while `repo` is unset.
pub fn no_repo(cx: &View) -> String {
    format!("no repository of papers is set; {}", set_repo(cx))
}

impl View {
    /// The papers, or `None` if `repo` is unset. They are read once in a run.
    ///
    /// A repository or branch that cannot be read is an outage, and broken holds are an error.
    pub fn papers(&self) -> Result<Option<&Shelf>> {
        let shelf = self.papers_despite_holds()?;
        shelf.and_then(Shelf::broken_holds).map_or(Ok(shelf), Err)
    }

    /// As [`Self::papers`], for a command that cannot do without them.
    pub fn require_papers(&self) -> Result<&Shelf> {
        self.papers()?.ok_or_else(|| Error::attention("`repo` is not set").hint(set_repo(self)))
    }

    /// As [`Self::papers`], but broken holds only make every paper held. For an engine that must
    /// first withdraw what it has scheduled, and then report [`Shelf::broken_holds`].
    pub fn papers_despite_holds(&self) -> Result<Option<&Shelf>> {
        let shelf = self.shelf.get_or_init(|| self.open_shelf(Fetch::WhenDue));
        shelf.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn open_shelf(&self, fetch: Fetch) -> Result<Option<Shelf>> {
        let Some(repository) = self.repository()? else { return Ok(None) };
        Shelf::open(self, repository.folder(), repository.snapshot(self, fetch)?).map(Some)
    }
}

/// `doctor`'s lines. It always fetches, so that it tries the credentials that a timer would have.
pub(crate) fn checks(cx: &View) -> Vec<Check> {
    let opened = cx.shelf.get_or_init(|| cx.open_shelf(Fetch::Now));
    let mut checks = vec![Check::program("git")];
    match opened {
        Ok(None) => checks.push(Check::warning("repo", "not set, so ticks are idle", set_repo(cx))),
        Err(_) if cx.profile.writes_papers && is_unborn(cx).unwrap_or(false) => {
            let found = format!("there is no branch `{}` yet", cx.paper_settings().branch);
            checks.push(Check::warning("repo", found, "if there should be, correct `branch`"));
        }
        Err(error) => checks.push(Check::failed("repo", error)),
        Ok(Some(shelf)) => {
            let papers = count(shelf.entries().len(), "paper");
            let found = format!("{papers} in {}", shelf.place());
            checks.push(match shelf.entries() {
                [] => Check::warning("repo", found, "if there should be some, correct `papers`"),
                _ => Check::ok("repo", found),
            });
            checks.extend(shelf.broken_holds().map(|error| Check::failed("holds", &error)));
            for Problem { subject, message, fix } in shelf.problems() {
                checks.push(Check::warning("paper", format!("{subject}: {message}"), fix));
            }
        }
    }
    checks
}

fn is_unborn(cx: &View) -> Result<bool> {
    let Some(repository) = cx.repository()? else { return Ok(false) };
    repository.refresh(cx)?;
    Ok(repository.tip(cx)?.is_none())
}

/// The files that change when the operator commits or pushes, for `watch`.
pub(crate) fn inputs(cx: &View) -> Vec<PathBuf> {
    let repository = cx.repository().ok().flatten();
    repository.map(|repository| repository.ref_paths(cx)).unwrap_or_default()
}

fn set_repo(cx: &View) -> String {
    format!("run `{} init --set repo=PATH`, with the path or URL of your repository", cx.name())
}
