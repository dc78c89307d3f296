//! The one way to change the queue: all or nothing, with the outbox and the log kept in step.

use std::fmt::Display;

use substrate::Transaction;
use substrate::{Context, Event, Result, Stamp, model, papers};

use super::files::{Known, PostFile, Print, Seen, editing};
use super::{Ending, Entry, Outcome, Queue, Record, Version};
use crate::Xpost;
use crate::compose::digest;
use crate::config::Publisher;
use crate::publish::outbox;

/// The queue as it is on disk now, open for change.
pub struct Change<'a> {
    pub queue: Queue,
    pub tx: &'a mut Transaction,
    pub now: Stamp,
    xpost: &'a Xpost,
    cx: &'a Context,
    known: Option<Known>,
    logged: Vec<(String, String)>,
}

impl Xpost {
    /// Applies `edit` to the queue under the write lock. It must not wait for anything.
    pub(crate) fn change<T>(
        &self,
        cx: &Context,
        edit: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<T> {
        self.change_noting(cx, edit).map(|(value, _)| value)
    }

    /// As [`Self::change`], and returns what was logged, as slugs and sentences.
    pub(crate) fn change_noting<T>(
        &self,
        cx: &Context,
        edit: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<(T, Vec<(String, String)>)> {
        cx.update(|tx| {
            let mut change = Change {
                queue: tx.load()?,
                tx,
                now: cx.now(),
                xpost: self,
                cx,
                known: None,
                logged: Vec::new(),
            };
            let value = edit(&mut change)?;
            change.finish()?;
            Ok((value, change.logged))
        })
    }
}

impl Change<'_> {
    pub fn log(&mut self, event: &str, slug: &str, detail: impl Display) {
        self.logged.push((slug.into(), format!("{event}: {detail}")));
        self.tx.log(Event::new(event, slug, detail));
    }

    pub fn post(&self, slug: &str) -> Result<PostFile> {
        PostFile::expected(self.tx.load_at(PostFile::path(slug))?, self.cx.dir(), slug)
    }

    pub fn save_post(&mut self, slug: &str, file: &PostFile) -> Result<()> {
        let digests: Vec<String> = file.post.quotes.iter().map(|quote| digest(quote)).collect();
        self.known()?.quoted.insert(slug.into(), digests.join(" "));
        self.tx.save_at(PostFile::path(slug), file)
    }

    /// Stores the paper's fingerprint, so that a rename or a copy inherits what becomes of it.
    pub fn remember(&mut self, paper: &papers::Entry) -> Result<()> {
        self.known()?.papers.insert(paper.slug.clone(), Print::of(&paper.fingerprint));
        Ok(())
    }

    /// Records an outcome for a paper that has no post in the queue.
    pub fn settle(&mut self, paper: &papers::Entry, outcome: Outcome) -> Result<()> {
        self.record(&paper.slug, outcome, Version::of(&paper.blob))?;
        self.remember(paper)
    }

    /// Lets a paper, and its copies, be picked again.
    pub fn forget(&mut self, slug: &str) -> Result<()> {
        let is_copy = |record: &Record| matches!(&record.outcome, Outcome::SameAs(original) if original == slug);
        self.queue.history.retain(|other, record| other != slug && !is_copy(record));
        self.known()?.papers.remove(slug);
        self.drop_text(slug)
    }

    /// Takes a post that has gone out from the queue into the history.
    pub fn published(&mut self, slug: &str, detail: impl Display) -> Result<()> {
        let Some(entry) = self.take(slug) else { return Ok(()) };
        self.log("published", slug, detail);
        self.record(slug, Outcome::Published, entry.version)
    }

    /// Notes that xpost created the post with this id.
    pub fn own(&mut self, id: &str) -> Result<()> {
        let mut seen: Seen = self.tx.load()?;
        seen.others.remove(id);
        seen.ours.insert(id.into());
        self.tx.save(&seen)
    }

    /// The entry, if nothing now stands between it and the public.
    pub fn cleared(&mut self, slug: &str) -> Option<&mut Entry> {
        let (paused, require_approval) = (self.queue.paused.is_some(), self.xpost.require_approval);
        self.queue.entry_mut(slug).filter(|entry| entry.is_cleared(paused, require_approval))
    }

    /// Keeps a post at the time that a person chose: news no longer displaces it.
    pub fn pin(&mut self, slug: &str) {
        self.queue.backlog.get_or_insert_default().remove(slug);
    }

    /// Ends the model's work on a paper, if it is at work on this one.
    pub fn stop_drafting(&mut self, slug: &str) -> Result<()> {
        match self.queue.drafting.take_if(|drafting| drafting.slug == slug) {
            Some(_) => model::finish_calls(self.tx, slug),
            None => Ok(()),
        }
    }

    fn record(&mut self, slug: &str, outcome: Outcome, version: Version) -> Result<()> {
        if let Some(backlog) =
            self.queue.backlog.as_mut().filter(|_| !matches!(outcome, Outcome::Unpostable(_)))
        {
            backlog.remove(slug);
        }
        self.queue
            .history
            .insert(slug.into(), Record { outcome, at: self.now, version: Some(version) });
        self.stop_drafting(slug)
    }

    fn take(&mut self, slug: &str) -> Option<Entry> {
        let entry =
            self.queue.posts.remove(self.queue.posts.iter().position(|entry| entry.slug == slug)?);
        if entry.filed.is_some() {
            self.tx.remove(outbox::path(slug));
        }
        if self.cx.dir().join(editing(slug)).exists() {
            self.tx.remove(editing(slug));
        }
        Some(entry)
    }

    fn drop_text(&mut self, slug: &str) -> Result<()> {
        self.tx.remove(PostFile::path(slug));
        self.known()?.quoted.remove(slug);
        Ok(())
    }

    fn known(&mut self) -> Result<&mut Known> {
        let known = match self.known.take() {
            Some(known) => known,
            None => self.tx.load()?,
        };
        Ok(self.known.insert(known))
    }

    fn finish(&mut self) -> Result<()> {
        self.release_ended()?;
        self.file_outbox()?;
        self.queue.posts.sort_by(|a, b| (a.slot, &a.slug).cmp(&(b.slot, &b.slug)));
        if let Some(known) = &self.known {
            self.tx.save(known)?;
        }
        self.tx.save(&self.queue)
    }

    /// Removes the posts that were asked to end and of which the service holds nothing.
    fn release_ended(&mut self) -> Result<()> {
        let free =
            self.queue.posts.iter().filter(|entry| entry.copy.is_none() && !entry.is_in_doubt());
        let ended: Vec<_> = free
            .filter_map(|entry| Some((entry.slug.clone(), entry.ending.clone()?, entry.sent.len())))
            .collect();
        for (slug, Ending { outcome, why }, sent) in ended {
            if sent > 0 {
                self.published(&slug, format!("the thread stops after part {sent}: {why}"))?;
                continue;
            }
            let Some(entry) = self.take(&slug) else { continue };
            self.log(
                if outcome == Some(Outcome::Skipped) { "skipped" } else { "cancelled" },
                &slug,
                why,
            );
            match outcome {
                Some(outcome) => {
                    self.record(&slug, outcome, entry.version)?;
                    self.drop_text(&slug)?;
                }
                None => self.forget(&slug)?,
            }
        }
        Ok(())
    }

    /// Makes the outbox hold exactly the posts that may be pasted.
    fn file_outbox(&mut self) -> Result<()> {
        let stale = self
            .queue
            .posts
            .iter()
            .filter(|entry| entry.filed != self.xpost.to_file(&self.queue, entry));
        let stale: Vec<_> = stale
            .map(|entry| (entry.slug.clone(), self.xpost.to_file(&self.queue, entry)))
            .collect();
        for (slug, revision) in stale {
            match revision {
                Some(_) => {
                    let text = outbox::render(&self.post(&slug)?.post.parts);
                    self.tx.write(outbox::path(&slug), text);
                }
                None => self.tx.remove(outbox::path(&slug)),
            }
            if let Some(entry) = self.queue.entry_mut(&slug) {
                entry.filed = revision;
            }
        }
        Ok(())
    }
}

impl Xpost {
    /// The revision of a post that belongs in the outbox, if any does.
    pub(crate) fn to_file(&self, queue: &Queue, entry: &Entry) -> Option<u32> {
        let by_hand = self.publisher == Publisher::Outbox && queue.adopted.is_none();
        (by_hand && self.is_cleared(queue, entry)).then_some(entry.revision)
    }

    /// Whether the post's copy at the service should stay there.
    pub(crate) fn keeps_copy(&self, queue: &Queue, entry: &Entry) -> bool {
        self.is_cleared(queue, entry)
            && entry.copy.as_ref().is_some_and(|copy| copy.revision == entry.revision)
    }

    pub(crate) fn is_cleared(&self, queue: &Queue, entry: &Entry) -> bool {
        entry.is_cleared(queue.paused.is_some(), self.require_approval)
    }
}
