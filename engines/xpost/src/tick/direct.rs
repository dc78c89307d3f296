//! Posting on X, one part a step, so that a thread resumes where it stopped.

use substrate::{Error, Result};

use super::plan::ON_TIME;
use super::{Intent, Tick};
use crate::publish::{Fault, Service};
use crate::queue::{Change, Sent, Stage};

impl Tick<'_> {
    pub(super) fn send(&mut self, slug: &str) -> Result<(), Fault> {
        self.service()?;
        let mut before = None;
        let intent = self.intend(slug, |change| {
            let late = change.now.since(change.queue.require(slug)?.slot) > ON_TIME;
            before =
                change.queue.last_sent.replace(Sent { slug: slug.into(), at: change.now, late });
            Ok(())
        })?;
        let Some(Intent { entry, parts }) = intent else { return Ok(()) };
        let Service::X(x) = self.service()? else {
            return Err(Error::attention("the publisher is not X").into());
        };
        let Some(text) = parts.get(entry.sent.len()) else {
            return Ok(self.change(|change| change.published(slug, "every part is on X"))?);
        };
        match x.post(text, entry.sent.last().map(String::as_str)) {
            Ok(id) => Ok(self.change(|change| part_is_out(change, slug, &id, "sent"))?),
            // Nothing replies to the last part, so its id is not needed.
            Err(Fault::Duplicate) if entry.sent.len() + 1 == parts.len() => {
                Ok(self.change(|change| change.published(slug, "X already has its last part"))?)
            }
            Err(fault) => {
                if matches!(fault, Fault::Stopped { .. } | Fault::Refused(_)) {
                    self.change(|change| {
                        change.queue.last_sent = before;
                        Ok(())
                    })?;
                }
                self.listing = None;
                self.not_created(slug, fault)
            }
        }
    }
}

/// Records that the next part of a post is on X. `event` says how that is known.
pub fn part_is_out(change: &mut Change, slug: &str, id: &str, event: &str) -> Result<()> {
    let parts = change.post(slug)?.post.parts.len();
    change.own(id)?;
    let entry = change.queue.require(slug)?;
    entry.sent.push(id.into());
    (entry.stage, entry.look_at) = (Stage::Ready, None);
    let (sent, first) = (entry.sent.len(), entry.sent.first().cloned().unwrap_or_default());
    change.log(event, slug, format!("part {sent} of {parts} is post {id}"));
    if sent >= parts {
        change.published(slug, format!("https://x.com/i/status/{first}"))?;
    }
    Ok(())
}
