//! The one request that cannot be repeated blindly: creating a post. Its intent is stored first,
//! and if no clear answer comes, the post is looked for before it is sent again.

use substrate::Result;

use super::Tick;
use crate::events::EventKind;
use crate::placing::{DAY, ON_TIME};
use crate::publish::{Created, Fault, Outgoing, Search, State, Timing};
use crate::queue::files::{PostFile, Seen};
use crate::queue::{Change, Copy, CopyState, Delivery, Entry, Queue, Sent, Stage};

impl Tick<'_> {
    /// One request a step, so that a thread which goes out in parts resumes where it stopped.
    pub(super) fn send(&mut self, id: &str) -> Result<(), Fault> {
        let service = self.service()?;
        let at_slot = self.xpost.publisher.timing() == Timing::AtSlot;
        let intent = self.change(|change| {
            // A command may have stopped the post since the step was planned.
            if !change.is_cleared(id) {
                return Ok(None);
            }
            let (now, recent) = (change.now, change.queue.recent.clone());
            if at_slot {
                let newest = change.tx.load::<Seen>()?.newest;
                let entry = change.entry(id)?;
                let bookmark = entry.bookmark().map(String::from);
                let bookmark = bookmark.or_else(|| service.bookmark(id, newest));
                entry.delivery = Delivery::Parts { sent: entry.sent().to_vec(), bookmark };
                let late = now.since(entry.slot) > ON_TIME;
                change.queue.note_sent(Sent { id: id.into(), at: now, late });
            } else {
                change.retime_if_missed(id)?;
            }
            let entry = change.entry(id)?;
            (entry.stage, entry.look_at) = (Stage::Sending { since: now }, None);
            Ok(Some((entry.clone(), change.post(id)?, recent)))
        })?;
        let Some((entry, file, recent)) = intent else { return Ok(()) };
        let fault = match service.create(&outgoing(&entry, &file)) {
            Ok(created) => {
                let event = if at_slot { EventKind::Sent } else { EventKind::Drafted };
                let address = |id: &str| service.address(id);
                self.change(|change| change.created(&entry, created, event, &address))?;
                return if at_slot { Ok(()) } else { self.confirm(id) };
            }
            Err(fault) => fault,
        };
        let since = self.cx.now();
        let unknown = |duplicate| Stage::Unknown { since, absent_since: None, duplicate };
        let (stage, why) = match &fault {
            // Nothing replies to the last part, so its id is not needed.
            Fault::Duplicate if entry.sent().len() + 1 == file.post.parts.len() => {
                let why = "the service already has its last part";
                return Ok(self.change(|change| change.published(id, why).map(drop))?);
            }
            Fault::Duplicate => (
                unknown(true),
                Some("the service already has this part; looking for its id".into()),
            ),
            Fault::Uncertain(why) => {
                (unknown(false), Some(format!("{why}; it will be looked for, not sent again")))
            }
            Fault::Stopped { .. } | Fault::Local(_) | Fault::Refused(_) => (Stage::Ready, None),
        };
        let unsent = |change: &mut Change| change.queue.recent = recent;
        if let Fault::Refused(why) = fault {
            return Ok(self.fail(id, Stage::Failed(why), unsent)?);
        }
        self.change(|change| {
            change.entry(id)?.stage = stage;
            match why {
                Some(why) => change.log(EventKind::Unknown, id, why),
                None => unsent(change),
            }
            Ok(())
        })?;
        if matches!(fault, Fault::Duplicate) { Ok(()) } else { Err(fault) }
    }

    /// Finds out whether a request that got no clear answer created its post.
    pub(super) fn settle(&mut self, id: &str) -> Result<(), Fault> {
        let Some(entry) = self.cx.load::<Queue>()?.entry(id).cloned() else { return Ok(()) };
        let (since, absent_since, duplicate) = match entry.stage {
            Stage::Unknown { since, absent_since, duplicate } => (since, absent_since, duplicate),
            Stage::Sending { since } => {
                return Ok(self.change(|change| {
                    let why = "an earlier run ended while sending it; it will be looked for, not sent again";
                    change.log(EventKind::Unknown, id, why);
                    change.entry(id)?.stage = Stage::Unknown { since, absent_since: None, duplicate: false };
                    Ok(())
                })?);
            }
            _ => return Ok(()),
        };
        let (service, file) = (self.service()?, PostFile::load(self.cx, id)?);
        let search = service.find(&outgoing(&entry, &file), &self.cx.load::<Seen>()?.ours)?;
        let now = self.cx.now();
        if duplicate && now.since(since) >= DAY && !matches!(search, Search::Found(_)) {
            let part = entry.sent().len() + 1;
            let why = format!(
                "part {part} was refused as a duplicate, but has not been listed for a day"
            );
            return Ok(self.fail(id, Stage::Undecided(why), |_| {})?);
        }
        let first = absent_since.filter(|first| *first <= now).unwrap_or(now);
        Ok(self.change(|change| {
            // `resolve` may have settled it meanwhile.
            let Some(current) = change.queue.entry_mut(id).filter(|now| now.stage == entry.stage)
            else {
                return Ok(());
            };
            let why = match search {
                Search::Found(created) => {
                    return change
                        .created(&entry, created, EventKind::Found, &|id| service.address(id));
                }
                Search::Absent => "the service does not have it".into(),
                Search::NotListed if now.since(first) >= Entry::SECOND_LOOK && !duplicate => {
                    format!("complete listings at {first} and now both lack it")
                }
                Search::NotListed => {
                    current.stage = Stage::Unknown { since, absent_since: Some(first), duplicate };
                    // The service's own word that it has the text is worth a longer search, ever less often.
                    let later = now.plus(now.since(first) * u32::from(duplicate));
                    current.look_at = Some(first.plus(Entry::SECOND_LOOK).max(later));
                    let why = "the service does not list it yet; it will be looked for again";
                    change.log(EventKind::NotListed, id, why);
                    return Ok(());
                }
            };
            (current.stage, current.look_at) = (Stage::Ready, None);
            change.log(EventKind::Absent, id, format!("{why}, so it was not created"));
            Ok(())
        })?)
    }
}

fn outgoing<'a>(entry: &'a Entry, file: &'a PostFile) -> Outgoing<'a> {
    Outgoing {
        parts: &file.post.parts,
        sent: entry.sent(),
        bookmark: entry.bookmark(),
        slot: entry.slot,
        link: file.link.as_deref(),
        title: &file.title,
        subtitle: file.subtitle.as_deref(),
    }
}

impl Change<'_> {
    /// Records what the request for `asked` has made. `event` says how that is known.
    pub fn created(
        &mut self,
        asked: &Entry,
        created: Created,
        event: EventKind,
        address: &dyn Fn(&str) -> String,
    ) -> Result<()> {
        let id = &asked.id;
        let parts = self.post(id)?.post.parts.len();
        let entry = self.entry(id)?;
        (entry.stage, entry.look_at) = (Stage::Ready, None);
        match created {
            Created::Copy(remote) => {
                let is_draft = remote.state == State::Draft;
                entry.delivery = Delivery::Copy(Copy {
                    id: remote.id.clone(),
                    slot: remote.at.unwrap_or(entry.slot),
                    revision: asked.revision,
                    state: if is_draft { CopyState::Draft } else { CopyState::Changing },
                    missing_since: None,
                });
                self.log(event, id, format!("post {} at the service", remote.id));
                self.own(&[remote.id])
            }
            Created::Parts(ids) => {
                let sent = [entry.sent(), &ids].concat();
                let bookmark = entry.bookmark().map(String::from);
                entry.delivery = Delivery::Parts { sent: sent.clone(), bookmark };
                for (number, part) in (sent.len() - ids.len() + 1..).zip(&ids) {
                    self.log(event, id, format!("part {number} of {parts} is post {part}"));
                }
                if let Some(first) = sent.first().filter(|_| sent.len() >= parts) {
                    self.published(id, address(first))?;
                }
                self.own(&ids)
            }
        }
    }
}
