//! The one way to change the queue: all or nothing, with the history, outbox and log kept in step.

use std::{fmt::Display, rc::Rc};

use substrate::store::{Stored, to_json};
use substrate::{Context, Error, Event, Result, Stamp, Transaction, files, model, papers};

use super::files::{Known, PostFile, Print, Seen};
use super::{Delivery, Ending, Entry, History, Outcome, Queue, Record, Version};
use crate::events::EventKind;
use crate::publish::Timing;
use crate::{Xpost, paths, post};

/// The queue and its history as they are on disk now, open for change.
pub struct Change<'a> {
    pub queue: Queue,
    pub history: History,
    pub tx: &'a mut Transaction,
    pub now: Stamp,
    pub xpost: &'a Xpost,
    /// What it reads is as it was before this change.
    pub cx: &'a Context,
    known: Option<Known>,
    notes: Vec<Note>,
}

/// A line that a change has logged.
pub struct Note {
    /// A post's id, or empty.
    pub subject: String,
    pub text: String,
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

    /// As [`Self::change`], and returns what was logged.
    pub(crate) fn change_noting<T>(
        &self,
        cx: &Context,
        edit: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<(T, Vec<Note>)> {
        cx.update(|tx| {
            let queue: Queue = tx.load()?;
            let (history, now) = (queue.history(cx)?, cx.now());
            let (known, notes) = (None, Vec::new());
            let mut change = Change { queue, history, tx, now, xpost: self, cx, known, notes };
            let value = edit(&mut change)?;
            change.finish()?;
            Ok((value, change.notes))
        })
    }

    /// The revision of a post that belongs in the outbox, if any does.
    pub(crate) fn to_file(&self, queue: &Queue, entry: &Entry) -> Option<u32> {
        let by_hand = self.publisher.timing() == Timing::ByHand && queue.adopted.is_none();
        (by_hand && self.is_cleared(queue, entry)).then_some(entry.revision)
    }

    /// Whether the post's copy at the service should stay there.
    pub(crate) fn keeps_copy(&self, queue: &Queue, entry: &Entry) -> bool {
        self.is_cleared(queue, entry)
            && entry.copy().is_some_and(|copy| copy.revision == entry.revision)
    }

    pub(crate) fn is_cleared(&self, queue: &Queue, entry: &Entry) -> bool {
        entry.is_cleared(queue.paused.is_some(), self.require_approval)
    }
}

impl Change<'_> {
    pub fn log(&mut self, event: EventKind, id: &str, detail: impl Display) {
        self.notes.push(Note { subject: id.into(), text: format!("{event}: {detail}") });
        self.tx.log(Event::new(event, id, detail));
    }

    /// The queued post with this id.
    pub fn entry(&mut self, id: &str) -> Result<&mut Entry> {
        let why = self.history.posts.get(id).map(|record| format!(": it is {}", record.describe()));
        self.queue.entry_mut(id).ok_or_else(|| {
            Error::usage(format!("`{id}` has no post in the queue{}", why.unwrap_or_default()))
                .hint("run `xpost queue` to see those that have")
        })
    }

    pub fn post(&self, id: &str) -> Result<PostFile> {
        PostFile::expected(self.tx.load_at(paths::post(id))?, self.cx, id)
    }

    pub fn save_post(&mut self, id: &str, file: &PostFile) -> Result<()> {
        self.known()?.quoted.insert(id.into(), Known::gists(&file.post.quotes));
        self.tx.save_at(paths::post(id), file)
    }

    /// Gives a post another time, and logs `why`.
    pub fn move_post(&mut self, id: &str, slot: Stamp, why: impl Display) -> Result<()> {
        self.entry(id)?.move_to(slot);
        self.log(EventKind::Moved, id, format!("to {}, {why}", self.xpost.slots.show(slot)));
        Ok(())
    }

    /// Stores the paper's fingerprint, so that a rename or a copy inherits what becomes of it.
    pub fn remember(&mut self, paper: &papers::Entry) -> Result<()> {
        self.known()?.papers.insert(paper.slug.clone(), Print::of(&paper.fingerprint));
        Ok(())
    }

    /// Records an outcome for a post of `paper` that is not in the queue.
    pub fn settle(
        &mut self,
        id: &str,
        paper: &papers::Entry,
        outcome: Outcome,
    ) -> Result<&mut Record> {
        self.remember(paper)?;
        self.record(&Entry::new(id, &paper.slug, self.now, Version::of(&paper.blob)), outcome)
    }

    /// Lets a post be composed again, and a paper's copies be picked.
    pub fn forget(&mut self, id: &str) -> Result<()> {
        let copy = Outcome::SameAs(id.into());
        self.history.posts.retain(|other, record| other != id && record.outcome != copy);
        if self.queue.of_paper(id).next().is_none() {
            self.known()?.papers.remove(id);
        }
        self.drop_text(id)
    }

    /// Takes a post that has gone out from the queue into the history.
    pub fn published(&mut self, id: &str, detail: impl Display) -> Result<&mut Record> {
        let entry = self.take(id)?;
        self.log(EventKind::Published, id, detail);
        self.record(&entry, Outcome::Published)
    }

    /// Saves a person's text, which the post is about to lose, where they can find it.
    pub fn keep_text(&mut self, id: &str, text: Vec<u8>) {
        let path = paths::kept(id, &text);
        let shown = self.cx.dir().join(&path);
        self.tx.write(path, text);
        self.log(EventKind::Kept, id, format!("your text is in {}", shown.display()));
    }

    /// Notes that xpost created these posts at the service.
    pub fn own(&mut self, ids: &[String]) -> Result<()> {
        let mut seen: Seen = self.tx.load()?;
        seen.others.retain(|id, _| !ids.contains(id));
        seen.ours.extend(ids.iter().cloned());
        self.tx.save(&seen)
    }

    /// Whether nothing now stands between the post and the public.
    pub fn is_cleared(&self, id: &str) -> bool {
        self.queue.entry(id).is_some_and(|entry| self.xpost.is_cleared(&self.queue, entry))
    }

    /// What is here at the first tick is the backlog; whatever comes later is news.
    pub fn note_backlog(&mut self, shelf: &papers::Shelf) {
        let present = || shelf.eligible().map(|paper| paper.slug.clone()).collect();
        self.history.backlog.get_or_insert_with(present);
    }

    /// Ends the model's work on a paper, if it is at work on this one.
    pub fn stop_drafting(&mut self, slug: &str) -> Result<()> {
        match self.queue.drafting.take_if(|drafting| drafting.slug == slug) {
            Some(_) => model::finish_calls(self.tx, slug),
            None => Ok(()),
        }
    }

    pub fn known(&mut self) -> Result<&mut Known> {
        let known = match self.known.take() {
            Some(known) => known,
            None => {
                let shared = self.xpost.known(self.cx)?;
                self.xpost.known.forget();
                Rc::unwrap_or_clone(shared)
            }
        };
        Ok(self.known.insert(known))
    }

    pub(super) fn drop_text(&mut self, id: &str) -> Result<()> {
        self.tx.remove(paths::post(id));
        self.known()?.quoted.remove(id);
        Ok(())
    }

    /// Removes the posts that were asked to end and of which the service holds nothing.
    pub(super) fn release_ended(&mut self) -> Result<()> {
        let is_free = |entry: &&Entry| entry.copy().is_none() && !entry.is_in_doubt();
        let ended = |entry: &Entry| Some((entry.id.clone(), entry.ending.clone()?));
        let ended: Vec<_> = self.queue.posts.iter().filter(is_free).filter_map(ended).collect();
        for (id, Ending { outcome, why }) in ended {
            let sent = self.entry(&id)?.sent().len();
            if sent > 0 {
                self.published(&id, format!("the thread stops after part {sent}: {why}"))?;
                continue;
            }
            let entry = Entry { ending: None, delivery: Delivery::None, ..self.take(&id)? };
            let event = match outcome {
                Some(Outcome::Published) => EventKind::Published,
                Some(Outcome::Skipped) => EventKind::Skipped,
                _ => EventKind::Cancelled,
            };
            self.log(event, &id, why);
            match outcome {
                Some(Outcome::Published) => self.record(&entry, Outcome::Published)?.by_hand = true,
                Some(outcome) => {
                    // A finding that was turned down must not come back as the next one.
                    if !entry.is_owned() && !entry.is_finding() {
                        self.drop_text(&id)?;
                    }
                    self.record(&entry, outcome)?.kept =
                        entry.is_owned().then(|| entry.clone().into());
                }
                None => {
                    if let Some(file) = self.post(&id).ok().filter(|_| entry.edited) {
                        self.keep_text(&id, post::render(&file.post.parts).into());
                    }
                    self.forget(&id)?;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, entry: &Entry, outcome: Outcome) -> Result<&mut Record> {
        let is_final = !matches!(outcome, Outcome::Unpostable(_));
        if let Some(backlog) = self.history.backlog.as_mut().filter(|_| is_final) {
            backlog.remove(&entry.id);
        }
        self.queue.reserved.remove(&entry.id);
        self.stop_drafting(&entry.id)?;
        let record = Record {
            outcome,
            at: self.now,
            version: Some(entry.version.clone()),
            finding_of: entry.is_finding().then(|| entry.slug.clone()),
            by_hand: false,
            kept: None,
        };
        Ok(self.history.posts.entry(entry.id.clone()).insert_entry(record).into_mut())
    }

    fn take(&mut self, id: &str) -> Result<Entry> {
        let entry = self.entry(id)?.clone();
        self.queue.posts.retain(|other| other.id != id);
        if entry.filed().is_some() {
            self.tx.remove(paths::outbox(id));
        }
        if let Some(unfinished) = self.tx.read(paths::editing(id))? {
            self.tx.remove(paths::editing(id));
            self.keep_text(id, unfinished);
        }
        Ok(entry)
    }

    fn finish(&mut self) -> Result<()> {
        self.release_ended()?;
        self.file_outbox()?;
        self.queue.posts.sort_by(|a, b| (a.slot, &a.id).cmp(&(b.slot, &b.id)));
        self.queue.reserved.retain(|_, slot| *slot > self.now);
        if let Some(known) = &self.known {
            self.tx.save(known)?;
        }
        // The history is renamed into place first, so a reader never finds it older than the queue.
        let history = to_json(&self.history)?;
        let digest = Some(files::digest(&history));
        if digest != self.queue.history_digest {
            self.queue.history_digest = digest;
            self.tx.write(History::FILE, history);
        }
        self.tx.save(&self.queue)
    }

    /// Makes the outbox hold exactly the posts that may be pasted.
    fn file_outbox(&mut self) -> Result<()> {
        let stale = |entry: &Entry| {
            let wanted = self.xpost.to_file(&self.queue, entry);
            (wanted != entry.filed()).then(|| (entry.id.clone(), wanted))
        };
        for (id, revision) in self.queue.posts.iter().filter_map(stale).collect::<Vec<_>>() {
            match revision {
                Some(_) => {
                    self.tx.write(paths::outbox(&id), post::render(&self.post(&id)?.post.parts))
                }
                None => self.tx.remove(paths::outbox(&id)),
            }
            self.entry(&id)?.delivery = revision.map_or(Delivery::None, Delivery::Filed);
        }
        Ok(())
    }
}
