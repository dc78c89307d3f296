//! What goes wrong, and when. Every run meets every trouble; the seed picks their order and length.

use fastrand::Rng;
use substrate::Stamp;

use super::{DAY, HOUR};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// Server errors and broken connections, from the model and from the feed.
    ModelDown,
    RateLimited,
    /// A reply reports so many tokens that its engine's budget is spent until midnight.
    Overspent,
    RemoteDown,
    /// No write succeeds, in any tick.
    DiskFull,
    /// The clock is two days behind.
    ClockBack,
    /// It is a year ahead.
    ClockAhead,
    Asleep,
    /// The model answers everything with nothing.
    EmptyReplies,
    /// Each of the operator's folders is an empty mount point.
    Unmounted,
    /// A git that was killed has left its lock on the branch.
    RefLocked,
    /// An editor holds `roadmap.json` open, and at the end saves it as it was.
    StaleRoadmap,
    /// A forced push drops the newest paper, and at the end it is pushed again.
    ForcedPush,
}

/// With their usual length in a month, in hours. They fill about two thirds of it.
const SPELLS: [(Trouble, u32); 19] = [
    (Trouble::ModelDown, 70),
    (Trouble::ModelDown, 6),
    (Trouble::RateLimited, 50),
    (Trouble::RateLimited, 5),
    (Trouble::Overspent, 30),
    (Trouble::Overspent, 20),
    (Trouble::RemoteDown, 60),
    (Trouble::RemoteDown, 4),
    (Trouble::DiskFull, 12),
    (Trouble::ClockBack, 8),
    (Trouble::ClockBack, 3),
    (Trouble::Asleep, 80),
    (Trouble::Asleep, 12),
    (Trouble::ClockAhead, 1),
    (Trouble::EmptyReplies, 30),
    (Trouble::Unmounted, 20),
    (Trouble::RefLocked, 15),
    (Trouble::StaleRoadmap, 15),
    (Trouble::ForcedPush, 10),
];

/// When each change comes, in order.
pub struct Weather(Vec<(Stamp, Option<Trouble>)>);

impl Weather {
    pub fn plan(rng: &mut Rng, start: Stamp, days: u32) -> Self {
        let mut spells = SPELLS.to_vec();
        if days < 10 {
            spells.dedup_by_key(|(trouble, _)| *trouble);
        }
        rng.shuffle(&mut spells);
        let mut vary = |hours: u32| (HOUR * hours * days / 30).mul_f64(0.75 + rng.f64() / 2.0);
        let (mut changes, mut at) = (Vec::new(), start);
        let calm = (DAY * 11).as_secs() as u32 / 3_600 / spells.len() as u32;
        for (trouble, hours) in spells {
            let from = at.plus(vary(calm));
            at = from.plus(vary(hours));
            changes.extend([(from, Some(trouble)), (at, None)]);
        }
        Self(changes)
    }

    pub fn at(&self, time: Stamp) -> Option<Trouble> {
        self.0.iter().rfind(|(from, _)| *from <= time)?.1
    }

    /// `next`, or the first change after `now` if that is sooner, so that no spell is stepped over.
    pub fn no_later_than(&self, now: Stamp, next: Stamp) -> Stamp {
        self.0.iter().map(|(at, _)| *at).find(|at| *at > now).map_or(next, |at| at.min(next))
    }
}
