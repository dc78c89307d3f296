//! Which papers still need a reel, and why the others do not.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use substrate::papers::{Entry, Shelf};
use substrate::{Error, Result, SetAside, Stamp, View, quote};

use crate::{ledger::Ledger, library::Library};

/// Our own reason for not rendering a paper.
pub enum Passed {
    /// Under this slug, which is another's if the paper was renamed or copied.
    Rendered(String),
    Skipped,
    SetAside(String),
    /// A file that is not ours has one of the reel's names.
    Blocked(Error),
}

pub struct Queue {
    pub library: Library,
    pub ledger: Ledger,
    in_library: BTreeSet<String>,
    set_aside: SetAside,
}

impl Queue {
    /// An outage if the library has lost every reel at once, as a mount point does.
    pub fn read(cx: &View, library: Library) -> Result<Self> {
        let queue = Self::read_even_if_emptied(cx, library)?;
        if !queue.ledger.rendered.keys().any(|slug| queue.in_library.contains(slug)) {
            queue.library.check_mounted(&queue.ledger)?;
        }
        Ok(queue)
    }

    pub fn read_even_if_emptied(cx: &View, library: Library) -> Result<Self> {
        library.check_exists()?;
        Ok(Self {
            in_library: library.slugs()?,
            library,
            ledger: cx.load()?,
            set_aside: cx.set_aside()?,
        })
    }

    /// The papers that await their reel: the latest to arrive first, and of those the latest by date.
    pub fn waiting<'a>(&self, shelf: &'a Shelf, now: Stamp) -> impl Iterator<Item = &'a Entry> {
        let mut open: Vec<&Entry> =
            shelf.eligible().filter(|entry| self.reel_of(entry).is_none()).collect();
        open.sort_by_key(|entry| {
            let arrived = self.ledger.arrived.get(&entry.slug).map(|arrived| now.min(*arrived));
            Reverse((arrived.is_none(), arrived, entry.date))
        });
        open.into_iter().filter(|entry| self.passed(entry).is_none())
    }

    /// `None` if the paper awaits its reel.
    pub fn passed(&self, entry: &Entry) -> Option<Passed> {
        if let Some(slug) = self.reel_of(entry) {
            Some(Passed::Rendered(slug))
        } else if self.ledger.is_skipped(entry) {
            Some(Passed::Skipped)
        } else if let Some(reason) = self.set_aside.reason(&entry.slug, &entry.blob) {
            Some(Passed::SetAside(reason.to_owned()))
        } else {
            self.library.check_free(&entry.slug, &self.ledger).err().map(Passed::Blocked)
        }
    }

    /// The slug under which the library has this paper's reel.
    pub fn reel_of(&self, entry: &Entry) -> Option<String> {
        let is_ours = || {
            self.ledger.rendered.contains_key(&entry.slug)
                || self.library.record(&entry.slug).is_ok()
        };
        if self.in_library.contains(&entry.slug) && is_ours() {
            return Some(entry.slug.clone());
        }
        let known = |slug: &&String| match self.ledger.rendered.get(*slug) {
            Some(rendered) => entry.is(slug, &rendered.fingerprint),
            None => self
                .library
                .record(slug)
                .ok()
                .flatten()
                .is_some_and(|record| entry.is(slug, &record.fingerprint)),
        };
        self.in_library.iter().find(known).cloned()
    }
}

impl Passed {
    /// The reason, with the next step where there is one.
    pub fn explain(&self, slug: &str) -> String {
        match self {
            Self::Rendered(reel) if reel == slug => "rendered".to_owned(),
            Self::Rendered(reel) => format!("rendered as {reel}"),
            Self::Skipped => format!("skipped; `reel retry {}` undoes that", quote(slug)),
            Self::SetAside(reason) => {
                format!("set aside: {reason}; change the paper or run `reel retry {}`", quote(slug))
            }
            Self::Blocked(error) => error.to_string(),
        }
    }
}
