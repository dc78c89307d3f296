//! Composing a paper's post and giving it a slot.

use substrate::artifact::Paper;
use substrate::{Error, Locked, Result, View, model, papers};

use super::{Tick, pick};
use crate::Xpost;
use crate::check::blocklist::Blocklist;
use crate::compose::writer::{self, ATTEMPTS, WRITER};
use crate::compose::{Material, Post};
use crate::publish::Marks;
use crate::queue::files::{Known, PostFile, Seen};
use crate::queue::{Change, Drafting, Entry, Outcome, Queue, Version};

/// The paper's post, or why it can have none. `model` is given when a model is to write.
pub fn compose(
    xpost: &Xpost,
    cx: &View,
    paper: &Paper,
    model: Option<&Locked>,
    rejected: impl FnMut(u32, &str) -> Result<()>,
) -> Result<Result<Post, String>> {
    let blocklist = Blocklist::load(cx.dir(), xpost.blocklist)?;
    let known: Known = cx.load()?;
    let posted = |digest: &str| known.is_quoted(&paper.slug, digest);
    match (Material::new(paper, xpost.format, xpost.link(&paper.slug), &blocklist, &posted), model)
    {
        (Err(why), _) => Ok(Err(why)),
        (Ok(material), None) => Ok(material.plain_post()),
        (Ok(material), Some(cx)) => writer::write(cx, &material, rejected),
    }
}

impl Tick<'_> {
    pub(super) fn inherit(&mut self, slug: &str, original: &str) -> Result<()> {
        let paper = self.cx.require_papers()?.require(slug)?;
        self.change(|change| {
            if is_open(&change.queue, paper) && change.queue.knows(original) {
                change.settle(paper, Outcome::SameAs(original.into()))?;
                change.log("inherited", slug, format!("it shares most of its Quotables with {original}, so it gets no post of its own"));
            }
            Ok(())
        })
    }

    pub(super) fn schedule(&mut self, slug: &str) -> Result<()> {
        let (xpost, cx) = (self.xpost, self.cx);
        let shelf = cx.require_papers()?;
        let listed = shelf.require(slug)?;
        let paper = cx.attempt(slug, &listed.blob, || shelf.load(listed))?;
        let marks = Marks::of(&paper, xpost.link(slug).as_deref());
        if let Some((id, _)) =
            cx.load::<Seen>()?.others.iter().find(|(_, trace)| marks.are_on(trace))
        {
            return self.change(|change| {
                change.log(
                    "found",
                    slug,
                    format!(
                        "post {id} at the service already has its link or one of its Quotables"
                    ),
                );
                change.settle(listed, Outcome::Found(id.clone()))
            });
        }

        self.progress.composed = true;
        let model = cx.model_for(WRITER);
        if model.is_some() {
            self.begin_drafting(listed)?;
        }
        let rejected = |attempt: u32, reasons: &str| {
            xpost.change(cx, |change| log_rejection(change, slug, attempt, reasons))
        };
        let composed = compose(xpost, cx, &paper, model.as_ref().map(|_| cx), rejected)
            .map_err(|error| error.about(slug))?;
        let failure = self.change(|change| {
            // What is here at the first tick is the backlog; whatever comes later is news.
            change
                .queue
                .backlog
                .get_or_insert_with(|| shelf.eligible().map(|paper| paper.slug.clone()).collect());
            change.stop_drafting(slug)?;
            if !is_open(&change.queue, listed) {
                return Ok(None);
            }
            match composed {
                Ok(post) => {
                    let by = model.map_or("chosen without a model".into(), |model| {
                        format!("written by {model}")
                    });
                    let origin = format!("{by}, paper at {}", shelf.short_commit());
                    enqueue(xpost, change, listed, post, &origin).map(|()| None)
                }
                Err(why) => unpostable(change, listed, &why).map(Some),
            }
        })?;
        self.failure = failure.or(self.failure.take());
        Ok(())
    }

    /// Saves the unit of work before the first request, so that the paper keeps its turn.
    fn begin_drafting(&mut self, paper: &papers::Entry) -> Result<()> {
        let drafting = self.cx.load::<Queue>()?.drafting;
        if drafting
            .as_ref()
            .is_some_and(|drafting| drafting.slug == paper.slug && drafting.version.is(&paper.blob))
        {
            return Ok(());
        }
        self.change(|change| {
            if let Some(earlier) = drafting {
                change.stop_drafting(&earlier.slug)?;
            }
            change.queue.drafting = Some(Drafting {
                slug: paper.slug.clone(),
                version: Version::of(&paper.blob),
                rejected: 0,
            });
            Ok(())
        })
    }
}

/// Whether the paper still lacks a post. A command may have skipped it while a model wrote.
fn is_open(queue: &Queue, paper: &papers::Entry) -> bool {
    queue.entry(&paper.slug).is_none() && queue.record(&paper.slug, &paper.blob).is_none()
}

/// Logs each attempt once, however often a resumed run replays it.
fn log_rejection(change: &mut Change, slug: &str, attempt: u32, reasons: &str) -> Result<()> {
    if let Some(drafting) =
        change.queue.drafting.as_mut().filter(|drafting| drafting.rejected < attempt)
    {
        drafting.rejected = attempt;
        change.log("rejected", slug, format!("attempt {attempt} of {ATTEMPTS}: {reasons}"));
    }
    Ok(())
}

fn enqueue(
    xpost: &Xpost,
    change: &mut Change,
    paper: &papers::Entry,
    post: Post,
    origin: &str,
) -> Result<()> {
    let slug = &paper.slug;
    let placement = pick::placement(xpost, &change.queue, slug, change.now).ok_or_else(|| {
        Error::attention("the calendar has no slot left").hint("check this machine's clock")
    })?;
    if let Some((other, later)) = &placement.displaced {
        change.queue.require(other)?.move_to(*later);
        change.log(
            "moved",
            other,
            format!(
                "back to {}, to make way for the newly committed {slug}",
                xpost.slots.show(*later)
            ),
        );
    }
    let mut entry = Entry::new(slug, placement.slot, Version::of(&paper.blob));
    entry.caution = post.caution();
    let mut detail = format!("{}, {}, {origin}", xpost.slots.show(entry.slot), post.size());
    if entry.awaits_approval(xpost.require_approval) {
        let why = entry.caution.as_deref().unwrap_or("require_approval is set");
        detail = format!("{detail}; it waits for `xpost approve`, because {why}");
    }
    change.log("scheduled", slug, detail);
    change.queue.history.remove(slug);
    change.queue.posts.push(entry);
    change.remember(paper)?;
    change.save_post(slug, &PostFile { title: paper.title.clone(), post, flagged: None })
}

fn unpostable(change: &mut Change, paper: &papers::Entry, why: &str) -> Result<Error> {
    let slug = &paper.slug;
    change.settle(paper, Outcome::Unpostable(substrate::redact(why)))?;
    // The paper may change without changing the prompt, and must not then get the old replies.
    model::ask_afresh(change.tx, slug)?;
    let error = Error::bad_item(format!("unpostable: {why}"))
        .hint(format!("change the paper, or run `xpost retry {}`", substrate::quote(slug)));
    change.log("unpostable", slug, error.to_string().trim_start_matches("unpostable: "));
    Ok(error.about(slug).logged())
}
