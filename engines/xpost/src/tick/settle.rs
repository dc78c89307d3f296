//! Finding out whether a request that got no clear answer created its post.

use substrate::Result;

use super::direct::part_is_out;
use super::scheduled::record_copy;
use super::{DAY, Tick};
use crate::config::Publisher;
use crate::publish::{Fault, Remote, State, Trace};
use crate::queue::files::{PostFile, Seen};
use crate::queue::{Entry, Queue, Stage};

impl Tick<'_> {
    pub(super) fn settle(&mut self, slug: &str) -> Result<(), Fault> {
        let Some(entry) = self.cx.load::<Queue>()?.entry(slug).cloned() else { return Ok(()) };
        let (since, absent_since, duplicate) = match entry.stage {
            Stage::Unknown { since, absent_since, duplicate } => (since, absent_since, duplicate),
            Stage::Sending { since } => {
                return Ok(self.change(|change| {
                    change.queue.require(slug)?.stage = Stage::Unknown { since, absent_since: None, duplicate: false };
                    change.log("unknown", slug, "an earlier run ended while sending it; it will be looked for, not sent again");
                    Ok(())
                })?);
            }
            _ => return Ok(()),
        };
        let on_x = self.xpost.publisher == Publisher::X;
        let listing =
            self.listing(entry.sent.last().or(entry.after.as_ref()).filter(|_| on_x).cloned())?;
        let found = self.find(&entry, &listing)?;
        let now = self.cx.now();
        if found.is_none() && duplicate && now.since(since) >= DAY {
            let why = format!(
                "X refused part {} as a duplicate, but has not listed it for a day",
                entry.sent.len() + 1
            );
            return Ok(self.fail(slug, Stage::Undecided(why))?);
        }
        Ok(self.change(|change| {
            // `resolve` may have settled it meanwhile.
            let Some(current) = change.queue.entry_mut(slug).filter(|current| current.stage == entry.stage) else {
                return Ok(());
            };
            match (found, absent_since.filter(|first| *first <= now)) {
                (Some(remote), _) if on_x => return part_is_out(change, slug, &remote.id, "found"),
                (Some(remote), _) => {
                    record_copy(change, slug, remote, entry.revision)?;
                    change.log("found", slug, format!("the service has it as post {}", remote.id));
                }
                (None, Some(first)) if now.since(first) >= Entry::SECOND_LOOK && !duplicate => {
                    (current.stage, current.look_at) = (Stage::Ready, None);
                    change.log("absent", slug, format!("complete listings at {first} and now both lack it, so it was not created"));
                }
                (None, first) => {
                    let first = first.unwrap_or(now);
                    current.stage = Stage::Unknown { since, absent_since: Some(first), duplicate };
                    // X's own word that it has the text is worth a longer search, ever less often.
                    current.look_at = Some(first.plus(Entry::SECOND_LOOK).max(now.plus(now.since(first) * u32::from(duplicate))));
                    change.log("not listed", slug, "the service does not list it yet; it will be looked for again");
                }
            }
            Ok(())
        })?)
    }

    /// The listed post that the lost request would have made.
    fn find<'a>(&self, entry: &Entry, listing: &'a [Remote]) -> Result<Option<&'a Remote>> {
        let file = PostFile::expected(
            self.cx.load_at(PostFile::path(&entry.slug))?,
            self.cx.dir(),
            &entry.slug,
        )?;
        let on_x = self.xpost.publisher == Publisher::X;
        let text = match on_x {
            true => file.post.parts.get(entry.sent.len()).cloned().unwrap_or_default(),
            false => file.post.parts.join("\n"),
        };
        let (sought, seen) = (Trace::of(&text, &[]), self.cx.load::<Seen>()?);
        let unclaimed = listing.iter().filter(|remote| {
            !seen.ours.contains(&remote.id) && !matches!(remote.state, State::Failed(_))
        });
        let mut timely =
            unclaimed.filter(|remote| on_x || remote.at == Some(entry.slot) || remote.counts());
        Ok(timely.find(|remote| remote.trace().reads_like(&sought)))
    }
}
