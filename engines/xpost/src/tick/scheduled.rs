//! A post's life at a service that schedules: a dated draft, its confirmation, moves, withdrawal,
//! and learning how it ended.
//!
//! Only creating cannot be repeated safely, and it makes a draft. Every later request is made by
//! id, after a look at the copy, so a lost reply costs one more look.

use substrate::{Error, Result};

use super::{HOUR, SOON, Tick};
use crate::events::EventKind;
use crate::placing::{LEAD, MARGIN};
use crate::publish::{Calendar, Fault, Remote, State};
use crate::queue::{Change, Copy, CopyState, Delivery, Entry, Outcome, Queue, Sent, Stage};
use crate::slots::catch_up_time;

impl Tick<'_> {
    pub(super) fn update(&mut self, id: &str) -> Result<(), Fault> {
        let queue: Queue = self.cx.load()?;
        let Some(copy) = queue.entry(id).and_then(|entry| entry.copy()) else {
            return Ok(());
        };
        let Some(remote) = self.ask(|calendar| calendar.get(&copy.id))? else {
            return Ok(match copy.state {
                CopyState::Deleting { safely } => self.withdrawn(id, copy, safely),
                _ => self.missing(id, copy, "deleted"),
            }?);
        };
        let there = &copy.id;
        match &remote.state {
            State::Published => self.change(|change| change.went_out(id, &remote))?,
            State::Failed(why) => self.fail(
                id,
                Stage::Failed(format!("the service could not publish post {there}: {why}")),
                drop_copy(id),
            )?,
            State::PartlyFailed(why) => self.fail(
                id,
                Stage::Undecided(format!("the service published only part of post {there}: {why}")),
                drop_copy(id),
            )?,
            State::Rejected => self.change(|change| {
                let entry = change.entry(id)?;
                entry.delivery = Delivery::None;
                entry.end(
                    Some(Outcome::Cancelled),
                    format!("post {there} was rejected at the service"),
                );
                Ok(())
            })?,
            State::Posting => self.look_later(id)?,
            State::Draft if copy.state == CopyState::Scheduled => {
                self.missing(id, copy, "made a draft")?
            }
            State::Draft | State::Scheduled => return self.align(id, &remote),
        }
        Ok(())
    }

    /// Withdraws, moves or confirms a copy that has not gone out.
    fn align(&mut self, id: &str, remote: &Remote) -> Result<(), Fault> {
        let xpost = self.xpost;
        let next = self.change(|change| {
            let (now, keep) = (
                change.now,
                change.queue.entry(id).is_some_and(|entry| xpost.keeps_copy(&change.queue, entry)),
            );
            let cleared = change.is_cleared(id);
            let entry = change.entry(id)?;
            let Delivery::Copy(copy) = &mut entry.delivery else { return Ok(Next::Nothing) };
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
                change.entry(id)?.pin(at);
                change.log(EventKind::Moved, id, format!("to {when}, by someone at the service"));
            } else if missed_change {
                change.log(
                    EventKind::Unchanged,
                    id,
                    format!("the change came too late for the copy that goes out at {when}"),
                );
            } else if was != CopyState::Scheduled {
                change.log(
                    EventKind::Confirmed,
                    id,
                    format!("post {} is scheduled for {when}", remote.id),
                );
            }
            Ok(Next::Nothing)
        })?;
        match next {
            Next::Nothing => Ok(()),
            Next::Confirm => self.confirm(id),
            Next::Withdraw(copy) => {
                self.ask(|calendar| calendar.delete(&copy.id))?;
                // The machine may have slept between the look and the deletion.
                let in_time =
                    remote.state == State::Draft || self.cx.now().plus(MARGIN / 2) < copy.slot;
                Ok(self.withdrawn(
                    id,
                    &copy,
                    in_time && copy.state == CopyState::Deleting { safely: true },
                )?)
            }
        }
    }

    /// Schedules the copy at the post's slot.
    pub(super) fn confirm(&mut self, id: &str) -> Result<(), Fault> {
        let xpost = self.xpost;
        let intent = self.change(|change| {
            if !change.queue.entry(id).is_some_and(|entry| xpost.keeps_copy(&change.queue, entry)) {
                return Ok(None);
            }
            change.retime_if_missed(id)?;
            let entry = change.entry(id)?;
            let Delivery::Copy(copy) = &mut entry.delivery else { return Ok(None) };
            copy.state = CopyState::Changing;
            Ok(Some((copy.clone(), entry.slot)))
        })?;
        let Some((copy, slot)) = intent else { return Ok(()) };
        let refusal = match self.ask(|calendar| calendar.schedule(&copy.id, slot)) {
            Ok(Some(remote)) if remote.state == State::Scheduled && remote.at == Some(slot) => {
                return Ok(self.change(|change| {
                    change.log(
                        EventKind::Confirmed,
                        id,
                        format!("post {} is scheduled for {}", copy.id, xpost.slots.show(slot)),
                    );
                    change.entry(id)?.delivery =
                        Delivery::Copy(Copy { slot, state: CopyState::Scheduled, ..copy });
                    Ok(())
                })?);
            }
            Ok(Some(remote)) if matches!(remote.state, State::Draft | State::Scheduled) => {
                format!(
                    "the service did not schedule post {} for {slot} as it was asked to",
                    copy.id
                )
            }
            Ok(_) => return Ok(self.look_later(id)?),
            Err(Fault::Refused(why)) => why,
            Err(fault) => return Err(fault),
        };
        Ok(self.fail(id, Stage::Failed(refusal), |_| {})?)
    }

    /// Our deletion is done. Deleting does not take back a post that was already going out.
    fn withdrawn(&mut self, id: &str, copy: &Copy, safely: bool) -> Result<()> {
        if !safely {
            let why = format!(
                "post {} was deleted at the service so close to its time that it may have gone out",
                copy.id
            );
            return self.fail(id, Stage::Undecided(why), drop_copy(id));
        }
        self.change(|change| {
            let paused = change.queue.paused.is_some();
            let entry = change.entry(id)?;
            (entry.delivery, entry.look_at) = (Delivery::None, None);
            let why = match (&entry.ending, &entry.held, &entry.stage) {
                (Some(ending), ..) => ending.why.clone(),
                (_, Some(hold), _) => hold.clone(),
                (.., Stage::Failed(_)) => "it failed".into(),
                _ if paused => "paused".into(),
                _ => "it was edited, or awaits approval".into(),
            };
            change.log(
                EventKind::Withdrawn,
                id,
                format!("post {} is deleted at the service: {why}", copy.id),
            );
            Ok(())
        })
    }

    /// The copy was deleted or unscheduled by someone else, which a second look must confirm.
    fn missing(&mut self, id: &str, copy: &Copy, how: &str) -> Result<()> {
        self.change(|change| {
            let now = change.now;
            let entry = change.entry(id)?;
            let first = copy.missing_since.unwrap_or(now).min(now);
            if now.since(first) < Entry::SECOND_LOOK {
                entry.delivery = Delivery::Copy(Copy { missing_since: Some(first), ..copy.clone() });
                entry.look_at = Some(first.plus(Entry::SECOND_LOOK));
                change.log(EventKind::Missing, id, format!("post {} seems to have been {how} at the service; it will be looked for again", copy.id));
            } else if copy.state == CopyState::Draft {
                (entry.delivery, entry.look_at) = (Delivery::None, None);
                change.log(EventKind::Absent, id, format!("draft {} is gone from the service, so it will be made again", copy.id));
            } else {
                entry.delivery = Delivery::None;
                entry.end(Some(Outcome::Cancelled), format!("post {} was {how} at the service", copy.id));
            }
            Ok(())
        })
    }

    fn look_later(&mut self, id: &str) -> Result<()> {
        self.change(|change| {
            let now = change.now;
            let entry = change.entry(id)?;
            entry.look_at = Some(now.plus(now.since(entry.slot).clamp(SOON, HOUR)));
            Ok(())
        })
    }

    /// Makes one request of the service's calendar.
    fn ask<T>(
        &mut self,
        request: impl FnOnce(&dyn Calendar) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let service = self.service()?;
        request(
            service
                .calendar()
                .ok_or_else(|| Error::attention("the service cannot schedule posts"))?,
        )
    }
}

enum Next {
    Nothing,
    Confirm,
    Withdraw(Copy),
}

fn drop_copy(id: &str) -> impl FnOnce(&mut Change) {
    move |change| {
        change.queue.entry_mut(id).into_iter().for_each(|entry| entry.delivery = Delivery::None)
    }
}

impl Change<'_> {
    fn went_out(&mut self, id: &str, remote: &Remote) -> Result<()> {
        let entry = self.entry(id)?;
        let sent = Sent { id: id.into(), at: remote.at.unwrap_or(entry.slot), late: entry.late };
        // The machine may have been off for days since it went out.
        let at = sent.at.min(self.now);
        self.published(id, format!("post {} at the service", remote.id))?.at = at;
        if self.queue.recent.last().is_none_or(|last| last.at <= sent.at || last.at > self.now) {
            self.queue.note_sent(sent);
        }
        Ok(())
    }

    /// Gives a post whose slot has gone by the first time that is three hours from every other,
    /// or a free slot if that day has its fill.
    pub(super) fn retime_if_missed(&mut self, id: &str) -> Result<()> {
        let cutoff = self.now.plus(MARGIN);
        let missed = self.entry(id)?.slot;
        if missed > cutoff {
            return Ok(());
        }
        let why = format!("because it missed {}", self.xpost.slots.show(missed));
        let at = catch_up_time(self.now.plus(LEAD), self.queue.times(id, cutoff));
        let is_another_late =
            self.queue.posts.iter().any(|other| other.late && other.slot > cutoff);
        if is_another_late || self.calendar().is_day_full(at, id) {
            return self.reslot(id, &why);
        }
        self.move_post(id, at, why)?;
        let entry = self.entry(id)?;
        (entry.late, entry.timed) = (true, false);
        Ok(())
    }
}
