//! A post's life at a service that schedules: a dated draft, its confirmation, moves, withdrawal,
//! and learning how it ended.
//!
//! Only creating cannot be repeated safely, and it makes a draft. Every later request is made by
//! id, after a look at the copy, so a lost reply costs one more look.

use substrate::{Error, Result};

use super::{HOUR, Intent, LEAD, MARGIN, SOON, Tick};
use crate::Xpost;
use crate::publish::omnisocials::OmniSocials;
use crate::publish::{Fault, Remote, Service, State};
use crate::queue::{Change, Copy, CopyState, Entry, Outcome, Queue, Sent, Stage};
use crate::slots::catch_up_time;

impl Tick<'_> {
    pub(super) fn place(&mut self, slug: &str) -> Result<(), Fault> {
        let xpost = self.xpost;
        self.scheduler()?;
        let Some(Intent { entry, parts }) =
            self.intend(slug, |change| retime_if_missed(xpost, change, slug))?
        else {
            return Ok(());
        };
        let draft = match self.scheduler()?.create_draft(&parts, entry.slot) {
            Ok(draft) => draft,
            Err(fault) => return self.not_created(slug, fault),
        };
        self.change(|change| {
            change.log("drafted", slug, format!("post {} at the service", draft.id));
            record_copy(change, slug, &draft, entry.revision)
        })?;
        self.confirm(slug)
    }

    pub(super) fn update(&mut self, slug: &str) -> Result<(), Fault> {
        let queue: Queue = self.cx.load()?;
        let Some(copy) = queue.entry(slug).and_then(|entry| entry.copy.as_ref()) else {
            return Ok(());
        };
        let Some(remote) = self.scheduler()?.get(&copy.id)? else {
            return Ok(match copy.state {
                CopyState::Deleting { safely } => self.withdrawn(slug, copy, safely),
                _ => self.missing(slug, copy, "deleted"),
            }?);
        };
        let id = &copy.id;
        let drop_copy = |entry: &mut Entry| entry.copy = None;
        match &remote.state {
            State::Published => self.change(|change| went_out(change, slug, &remote))?,
            State::Failed(why) => self.fail_with(
                slug,
                Stage::Failed(format!("the service could not publish post {id}: {why}")),
                drop_copy,
            )?,
            State::PartlyFailed(why) => self.fail_with(
                slug,
                Stage::Undecided(format!("the service published only part of post {id}: {why}")),
                drop_copy,
            )?,
            State::Posting => self.look_later(slug)?,
            State::Draft if copy.state == CopyState::Scheduled => {
                self.missing(slug, copy, "made a draft")?
            }
            State::Draft | State::Scheduled => return self.align(slug, &remote),
        }
        Ok(())
    }

    /// Withdraws, moves or confirms a copy that has not gone out.
    fn align(&mut self, slug: &str, remote: &Remote) -> Result<(), Fault> {
        let xpost = self.xpost;
        let next = self.change(|change| {
            let (now, keep) = (
                change.now,
                change
                    .queue
                    .entry(slug)
                    .is_some_and(|entry| xpost.keeps_copy(&change.queue, entry)),
            );
            let cleared = change.cleared(slug).is_some();
            let entry = change.queue.require(slug)?;
            let Some(copy) = entry.copy.as_mut() else { return Ok(Next::Nothing) };
            let at = remote.at.unwrap_or(copy.slot);
            let moved_there =
                copy.state == CopyState::Scheduled && copy.slot == entry.slot && at != copy.slot;
            let scheduled = remote.state == State::Scheduled;
            let imminent = scheduled && at <= now.plus(MARGIN);
            (copy.slot, copy.missing_since, entry.look_at) = (at, None, None);
            // An edit that comes too late is dropped; anything else that stops a post withdraws it.
            let stays = keep || (imminent && cleared);
            if !stays {
                copy.state = CopyState::Deleting { safely: !imminent };
                return Ok(Next::Withdraw(copy.clone()));
            }
            if !scheduled || (at != entry.slot && !imminent && !moved_there) {
                return Ok(Next::Confirm);
            }
            let (was, missed_change) =
                (copy.state, imminent && (at != entry.slot || !keep) && !moved_there);
            (copy.state, copy.revision, entry.slot) = (CopyState::Scheduled, entry.revision, at);
            entry.look_at = (at <= now).then(|| now.plus(now.since(at).clamp(SOON, HOUR)));
            let when = xpost.slots.show(at);
            if moved_there {
                change.pin(slug);
                change.log("moved", slug, format!("to {when}, by someone at the service"));
            } else if missed_change {
                change.log(
                    "unchanged",
                    slug,
                    format!("the change came too late for the copy that goes out at {when}"),
                );
            } else if was != CopyState::Scheduled {
                change.log(
                    "confirmed",
                    slug,
                    format!("post {} is scheduled for {when}", remote.id),
                );
            }
            Ok(Next::Nothing)
        })?;
        match next {
            Next::Nothing => Ok(()),
            Next::Confirm => self.confirm(slug),
            Next::Withdraw(copy) => {
                self.scheduler()?.delete(&copy.id)?;
                // The machine may have slept between the look and the deletion.
                let in_time =
                    remote.state == State::Draft || self.cx.now().plus(MARGIN / 2) < copy.slot;
                Ok(self.withdrawn(
                    slug,
                    &copy,
                    in_time && copy.state == CopyState::Deleting { safely: true },
                )?)
            }
        }
    }

    /// Schedules the copy at the post's slot.
    fn confirm(&mut self, slug: &str) -> Result<(), Fault> {
        let xpost = self.xpost;
        let intent = self.change(|change| {
            if !change.queue.entry(slug).is_some_and(|entry| xpost.keeps_copy(&change.queue, entry))
            {
                return Ok(None);
            }
            retime_if_missed(xpost, change, slug)?;
            let entry = change.queue.require(slug)?;
            Ok(entry.copy.as_mut().map(|copy| {
                copy.state = CopyState::Changing;
                (copy.clone(), entry.slot)
            }))
        })?;
        let Some((copy, slot)) = intent else { return Ok(()) };
        let refusal = match self.scheduler()?.schedule(&copy.id, slot) {
            Ok(Some(remote)) if remote.state == State::Scheduled && remote.at == Some(slot) => {
                return Ok(self.change(|change| {
                    change.log(
                        "confirmed",
                        slug,
                        format!("post {} is scheduled for {}", copy.id, xpost.slots.show(slot)),
                    );
                    change.queue.require(slug)?.copy =
                        Some(Copy { slot, state: CopyState::Scheduled, ..copy });
                    Ok(())
                })?);
            }
            Ok(Some(remote)) if matches!(remote.state, State::Draft | State::Scheduled) => {
                format!(
                    "the service did not schedule post {} for {slot} as it was asked to",
                    copy.id
                )
            }
            Ok(_) => return Ok(self.look_later(slug)?),
            Err(Fault::Refused(why)) => why,
            Err(fault) => return Err(fault),
        };
        Ok(self.fail(slug, Stage::Failed(refusal))?)
    }

    /// Our deletion is done. Deleting does not take back a post that was already going out.
    fn withdrawn(&mut self, slug: &str, copy: &Copy, safely: bool) -> Result<()> {
        if !safely {
            let why = format!(
                "post {} was deleted at the service so close to its time that it may have gone out",
                copy.id
            );
            return self.fail_with(slug, Stage::Undecided(why), |entry| entry.copy = None);
        }
        self.change(|change| {
            let paused = change.queue.paused.is_some();
            let entry = change.queue.require(slug)?;
            (entry.copy, entry.look_at) = (None, None);
            let why = match (&entry.ending, &entry.held, &entry.stage) {
                (Some(ending), ..) => ending.why.clone(),
                (_, Some(hold), _) => hold.clone(),
                (.., Stage::Failed(_)) => "it failed".into(),
                _ if paused => "paused".into(),
                _ => "it was edited, or awaits approval".into(),
            };
            change.log(
                "withdrawn",
                slug,
                format!("post {} is deleted at the service: {why}", copy.id),
            );
            Ok(())
        })
    }

    /// The copy was deleted or unscheduled by someone else, which a second look must confirm.
    fn missing(&mut self, slug: &str, copy: &Copy, how: &str) -> Result<()> {
        self.change(|change| {
            let now = change.now;
            let entry = change.queue.require(slug)?;
            let first = copy.missing_since.unwrap_or(now).min(now);
            if now.since(first) < Entry::SECOND_LOOK {
                entry.copy = Some(Copy { missing_since: Some(first), ..copy.clone() });
                entry.look_at = Some(first.plus(Entry::SECOND_LOOK));
                change.log("missing", slug, format!("post {} seems to have been {how} at the service; it will be looked for again", copy.id));
            } else if copy.state == CopyState::Draft {
                (entry.copy, entry.look_at) = (None, None);
                change.log("absent", slug, format!("draft {} is gone from the service, so it will be made again", copy.id));
            } else {
                entry.copy = None;
                entry.end(Some(Outcome::Cancelled), format!("post {} was {how} at the service", copy.id));
            }
            Ok(())
        })
    }

    fn look_later(&mut self, slug: &str) -> Result<()> {
        self.change(|change| {
            let now = change.now;
            let entry = change.queue.require(slug)?;
            entry.look_at = Some(now.plus(now.since(entry.slot).clamp(SOON, HOUR)));
            Ok(())
        })
    }

    fn scheduler(&mut self) -> Result<&OmniSocials, Fault> {
        match self.service()? {
            Service::OmniSocials(service) => Ok(service),
            Service::X(_) => Err(Error::attention("X cannot schedule posts").into()),
        }
    }
}

enum Next {
    Nothing,
    Confirm,
    Withdraw(Copy),
}

/// Records the copy that a request to create a post has made.
pub fn record_copy(change: &mut Change, slug: &str, remote: &Remote, revision: u32) -> Result<()> {
    change.own(&remote.id)?;
    let entry = change.queue.require(slug)?;
    let state = if remote.state == State::Draft { CopyState::Draft } else { CopyState::Changing };
    let slot = remote.at.unwrap_or(entry.slot);
    entry.copy = Some(Copy { id: remote.id.clone(), slot, revision, state, missing_since: None });
    (entry.stage, entry.look_at) = (Stage::Ready, None);
    Ok(())
}

fn went_out(change: &mut Change, slug: &str, remote: &Remote) -> Result<()> {
    let entry = change.queue.require(slug)?;
    let sent = Sent { slug: slug.into(), at: remote.at.unwrap_or(entry.slot), late: entry.late };
    let at = sent.at.min(change.now);
    if change.queue.last_sent.as_ref().is_none_or(|last| last.at <= sent.at) {
        change.queue.last_sent = Some(sent);
    }
    change.published(slug, format!("post {} at the service", remote.id))?;
    // The machine may have been off for days since it went out.
    if let Some(record) = change.queue.history.get_mut(slug) {
        record.at = at;
    }
    Ok(())
}

/// Gives a post whose slot has gone by the first time that is three hours from every other.
fn retime_if_missed(xpost: &Xpost, change: &mut Change, slug: &str) -> Result<()> {
    let cutoff = change.now.plus(MARGIN);
    let missed = change.queue.require(slug)?.slot;
    if missed > cutoff {
        return Ok(());
    }
    let at = catch_up_time(change.now.plus(LEAD), change.queue.times(slug, cutoff));
    let entry = change.queue.require(slug)?;
    (entry.slot, entry.late) = (at, true);
    change.log(
        "moved",
        slug,
        format!("to {}, because it missed {}", xpost.slots.show(at), xpost.slots.show(missed)),
    );
    Ok(())
}
