//! Composing a post and giving it a slot, for a tick and for the commands that do the same.

use std::cell::OnceCell;

use substrate::artifact::Paper;
use substrate::{Error, Locked, Result, Stamp, View, model, papers};

use super::Tick;
use super::pick::Sequel;
use crate::Xpost;
use crate::check::blocklist::Blocklist;
use crate::compose::{self, ATTEMPTS, Composed, Material, NoPost, Rules, WRITER};
use crate::events::EventKind;
use crate::gist::{self, Gist};
use crate::publish::Marks;
use crate::queue::files::{PostFile, Seen};
use crate::queue::{Change, Drafting, Entry, Outcome, Queue, Version};

/// One post that is to be composed.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub id: &'a str,
    pub listed: &'a papers::Entry,
    pub paper: &'a Paper,
    /// The owner wants it although its findings are not new, or the reviewer fails its controls.
    pub force: bool,
}

impl Order<'_> {
    /// The model that writes it. Code alone makes a single finding.
    pub fn writer(&self, cx: &View) -> Option<String> {
        cx.model_for(WRITER).filter(|_| self.id == self.listed.slug).map(|model| model.to_string())
    }

    /// How it is made, for a person to read.
    pub fn origin(&self, cx: &View) -> String {
        self.writer(cx)
            .map_or("chosen without a model".into(), |model| format!("written by {model}"))
    }

    /// The post, or why there is none. `locked` is needed if there is a [`Self::writer`].
    pub fn compose(
        &self,
        xpost: &Xpost,
        cx: &View,
        locked: Option<&Locked>,
        rejected: impl FnMut(u32, &str) -> Result<()>,
    ) -> Result<Result<Composed, NoPost>> {
        let (blocklist, known) = (Blocklist::load(cx.dir(), xpost.blocklist)?, xpost.known(cx)?);
        let others = cx.load::<Seen>()?.others;
        let findings = known.findings(self.id);
        let link = xpost.link(self.listed);
        let marks = OnceCell::new();
        let posted_in = |quote: &str| {
            let stored = gist::of(quote);
            let gist = Gist::read(&stored);
            let ours = findings.iter().find(|(_, earlier)| gist.repeats(earlier));
            let by_others = || {
                let marks = || marks.get_or_init(|| Marks::of(self.paper, None));
                let (id, _) = others.iter().find(|(_, trace)| marks().quote_is_on(quote, trace))?;
                Some(format!("post {id} at the service"))
            };
            ours.map(|(id, _)| id.to_string()).or_else(by_others).filter(|_| !self.force)
        };
        let rules = Rules {
            network: xpost.network,
            format: xpost.format,
            blocklist: &blocklist,
            link,
            sequels: (xpost.posts_per_paper > 1).then(|| known.sequels(&self.listed.slug)),
            posted_in: &posted_in,
        };
        match (Material::new(self.paper, rules), locked.filter(|_| self.writer(cx).is_some())) {
            (Err(why), _) => Ok(Err(why)),
            (Ok(material), _) if self.id != self.listed.slug => Ok(material.single_finding()),
            (Ok(material), None) => Ok(material.plain_post()),
            (Ok(material), Some(cx)) => {
                compose::write(cx, &material, xpost.judge_controls && !self.force, rejected)
            }
        }
    }

    /// Puts the post into the queue, at the time that a person chose or else at a slot.
    pub fn enqueue(
        &self,
        change: &mut Change,
        composed: Composed,
        time: Option<Stamp>,
    ) -> Result<()> {
        let (xpost, Self { id, listed, paper, .. }) = (change.xpost, *self);
        let mut entry = Entry::new(id, &listed.slug, change.now, Version::of(&listed.blob));
        entry.caution = composed.caution;
        entry.yields = entry.is_finding() || change.history.is_backlog(id);
        match time.or(change.queue.reserved.get(id).copied().filter(|at| *at > change.now)) {
            Some(time) => entry.pin(time),
            None => entry.slot = self.make_room(change, &entry)?,
        }
        let Composed { post, .. } = composed;
        let (when, origin) = (xpost.slots.show(entry.slot), self.origin(change.cx));
        let commit = change.cx.require_papers()?.short_commit();
        let mut detail = format!("{when}, {}, {origin}, paper at {commit}", post.size());
        if entry.awaits_approval(xpost.require_approval) {
            let why = entry.caution.as_deref().unwrap_or("require_approval is set");
            detail = format!("{detail}; it waits for `xpost approve`, because {why}");
        }
        change.seat(entry)?;
        change.log(EventKind::Scheduled, id, detail);
        change.remember(listed)?;
        let (title, subtitle) = (paper.title.clone(), paper.subtitle.clone());
        change.save_post(
            id,
            &PostFile { title, subtitle, link: xpost.link(listed), post, flagged: None },
        )
    }

    /// A free slot, or an earlier one whose post will make way.
    fn make_room(&self, change: &Change, entry: &Entry) -> Result<Stamp> {
        let calendar = change.calendar();

        if entry.is_finding()
            && let Some(sequel) = Sequel::of(self.listed, calendar, &change.history)
            && let Some(slot) = calendar.free().find(|slot| *slot >= sequel.earliest)
        {
            return Ok(slot);
        }
        // A first post that is composed anew leads its findings again if it can.
        let free = calendar.free().next().map_or_else(|| calendar.slot_for(entry), Ok)?;
        let yielding = calendar.displaceable(!entry.yields).map(|other| other.slot);
        Ok(yielding.map_or(free, |slot| slot.min(free)))
    }
}

impl Tick<'_> {
    pub(super) fn inherit(&mut self, slug: &str, original: &str) -> Result<()> {
        let shelf = self.cx.require_papers()?;
        let paper = shelf.require(slug)?;
        self.change(|change| {
            if !is_open(change, slug, paper) || !change.queue.knows(&change.history, original) {
                return Ok(());
            }
            let is_posted = change.queue.entry(original).is_some()
                || change.history.posts.get(original).is_some_and(|record| record.is_out());
            if is_posted && shelf.entry(original).is_none() {
                return change.rename(original, paper);
            }
            change.settle(slug, paper, Outcome::SameAs(original.into()))?;
            let why = format!(
                "it shares most of its Quotables with {original}, so it gets no post of its own"
            );
            change.log(EventKind::Inherited, slug, why);
            Ok(())
        })
    }

    pub(super) fn compose(&mut self, id: &str, slug: &str) -> Result<()> {
        let (xpost, cx) = (self.xpost, self.cx);
        let shelf = cx.require_papers()?;
        let listed = shelf.require(slug)?;
        let paper = cx.attempt(slug, &listed.blob, || shelf.load(listed))?;
        let others = cx.load::<Seen>()?.others;
        if id == slug && !others.is_empty() {
            let marks = Marks::of(&paper, xpost.link(listed).as_deref());
            if let Some((there, _)) = others.iter().find(|(_, trace)| marks.are_on(trace)) {
                return self.change(|change| {
                    change.log(EventKind::Found, id, super::survey::already_there(there));
                    change.settle(id, listed, Outcome::Found(there.clone())).map(drop)
                });
            }
        }

        let order = Order { id, listed, paper: &paper, force: false };
        if order.writer(cx).is_some() {
            self.begin_drafting(listed)?;
        }
        let rejected = |attempt: u32, reasons: &str| {
            xpost.change(cx, |change| log_rejection(change, slug, attempt, reasons))
        };
        let composed =
            order.compose(xpost, cx, Some(cx), rejected).map_err(|error| error.about(id))?;
        // Finding that a paper has nothing to add is not the tick's one post.
        let is_spent = |why: &NoPost| id != slug || matches!(why, NoPost::Repeats(_));
        let is_weak = id != slug && composed.as_ref().is_ok_and(|post| post.caution.is_some());
        let defers = is_weak && !cx.load::<Queue>()?.history(cx)?.is_deferred(id, &listed.blob);
        self.progress.composed = !defers && !composed.as_ref().is_err_and(is_spent);
        let failure = self.change(|change| {
            change.note_backlog(shelf);
            change.stop_drafting(id)?;
            match composed {
                // A command may have skipped it while a model wrote.
                _ if !is_open(change, id, listed) => {}
                Ok(_) if defers => {
                    let why =
                        "it would need approval, so it waits for a slot that nothing else fills";
                    change.log(EventKind::Deferred, id, why);
                    change.settle(id, listed, Outcome::Deferred)?;
                }
                Ok(composed) => order.enqueue(change, composed, None)?,
                Err(why) if is_spent(&why) => {
                    let event = if id == slug { EventKind::Repeated } else { EventKind::Spent };
                    change.log(event, slug, format!("it gets no further post: {why}"));
                    change.settle(id, listed, Outcome::Spent(why.to_string()))?;
                }
                Err(why) => return unpostable(change, listed, &why).map(Some),
            }
            Ok(None)
        })?;
        self.failure = failure.or(self.failure.take());
        Ok(())
    }

    /// Saves the unit of work before the first request, so that the paper keeps its turn.
    fn begin_drafting(&mut self, paper: &papers::Entry) -> Result<()> {
        let drafting = self.cx.load::<Queue>()?.drafting;
        if drafting.iter().any(|begun| begun.slug == paper.slug && begun.version.is(&paper.blob)) {
            return Ok(());
        }
        self.change(|change| {
            drafting.iter().try_for_each(|earlier| change.stop_drafting(&earlier.slug))?;
            let (slug, version) = (paper.slug.clone(), Version::of(&paper.blob));
            change.queue.drafting = Some(Drafting { slug, version, rejected: 0 });
            Ok(())
        })
    }
}

/// Whether the post `id` has yet to be composed.
fn is_open(change: &Change, id: &str, paper: &papers::Entry) -> bool {
    change.queue.entry(id).is_none() && change.history.standing(id, &paper.blob).is_none()
}

/// Logs each attempt once, however often a resumed run replays it.
fn log_rejection(change: &mut Change, slug: &str, attempt: u32, reasons: &str) -> Result<()> {
    if let Some(drafting) = change.queue.drafting.as_mut().filter(|begun| begun.rejected < attempt)
    {
        drafting.rejected = attempt;
        change.log(
            EventKind::Rejected,
            slug,
            format!("attempt {attempt} of {ATTEMPTS}: {reasons}"),
        );
    }
    Ok(())
}

fn unpostable(change: &mut Change, paper: &papers::Entry, why: &NoPost) -> Result<Error> {
    let (slug, typed) = (&paper.slug, substrate::quote(&paper.slug));
    change.settle(slug, paper, Outcome::Unpostable(substrate::redact(&why.to_string())))?;
    // The paper may change without changing the prompt, and must not then get the old replies.
    model::ask_afresh(change.tx, slug)?;
    let error = Error::bad_item(format!("unpostable: {why}")).hint(match why {
        NoPost::Untrusted(_) => format!(
            "give the role `reviewer` another model and run `xpost retry {typed}`, or overrule \
             this with `xpost add {typed} --force`"
        ),
        _ => format!("change the paper, or run `xpost retry {typed}`"),
    });
    change.log(EventKind::Unpostable, slug, error.to_string().trim_start_matches("unpostable: "));
    Ok(error.about(slug).logged())
}
