//! Seeded months in the life of a live account, in which everything goes wrong.
//!
//! The judge is the mock's record of what the public saw, never xpost's own state.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use substrate::{Stamp, pattern};

use crate::mock::{Fault, Kind, Live};
use crate::site::{DAY, HOUR, MINUTE, path, rich_paper, slug};

/// The run starts before this zone's clocks go back, and the slots stay over three hours apart.
const SETTINGS: &str =
    "timezone = 'Europe/London'\nslots = ['01:30', '14:00']\nhorizon_days = 5\nposts_per_paper = 2";
const LINK: &str = "https://example.org/papers/";
const START: &str = "2026-10-22T09:00:00Z";

#[test]
fn a_week_with_omnisocials() {
    simulate(Kind::OmniSocials, 7, 1);
}

#[test]
fn a_week_with_x() {
    simulate(Kind::X, 7, 1);
}

#[test]
#[ignore = "release-check"]
fn ninety_days_with_bluesky() {
    simulate(Kind::Bluesky, 90, seed());
}

#[test]
#[ignore = "release-check"]
fn ninety_days_with_mastodon() {
    simulate(Kind::Mastodon, 90, seed());
}

#[test]
#[ignore = "release-check"]
fn ninety_days_with_omnisocials() {
    simulate(Kind::OmniSocials, 90, seed());
}

#[test]
#[ignore = "release-check"]
fn ninety_days_with_the_outbox() {
    simulate(Kind::Outbox, 90, seed());
}

#[test]
#[ignore = "release-check"]
fn ninety_days_with_x() {
    simulate(Kind::X, 90, seed());
}

fn seed() -> u64 {
    std::env::var("SIMULATION_SEED").map_or(2, |seed| seed.parse().unwrap())
}

fn simulate(kind: Kind, days: u32, seed: u64) {
    let backlog = days as usize / 2;
    let live = Live::new(kind, 0, SETTINGS);
    (1..=backlog).for_each(|n| live.repo.write(&path(&slug(n)), rich_paper(n)));
    live.commit_all();
    live.go_to(START.parse().unwrap());
    live.xpost("adopt --all");
    live.world().lag = 8 * MINUTE;
    let slugs = (1..=backlog).map(slug).collect();
    let mut life = Life {
        live,
        kind,
        rng: Rng::with_seed(seed),
        slugs,
        down_until: Stamp::default(),
        tally: BTreeMap::new(),
    };

    let start = life.live.now();
    let mut losses = vec![start.plus(DAY * days * 3 / 4), start.plus(DAY * days * 2 / 5)];
    while life.live.now() < start.plus(DAY * days) {
        life.step();
        if losses.last().is_some_and(|at| *at <= life.live.now()) && life.lose_state() {
            losses.pop();
        }
    }
    life.drain();
    life.judge();
    println!("{kind:?}, {days} days, seed {seed}: {} papers, {:?}", life.slugs.len(), life.tally);
    let endured: &[&str] = if kind == Kind::Outbox {
        &["kills"]
    } else {
        &["kills", "state losses", "unknown outcomes"]
    };
    assert!(endured.iter().all(|event| life.tally.get(event) > Some(&0)), "{:?}", life.tally);
}

struct Life {
    live: Live,
    kind: Kind,
    rng: Rng,
    /// The present slug of each paper, by number.
    slugs: Vec<String>,
    down_until: Stamp,
    tally: BTreeMap<&'static str, usize>,
}

impl Life {
    fn count(&mut self, event: &'static str, times: usize) {
        *self.tally.entry(event).or_default() += times;
    }

    /// Some time passes, something may happen, and the timer fires.
    fn step(&mut self) {
        let pause = match self.rng.u32(0..300) {
            0 => {
                self.count("sleeps", 1);
                HOUR * self.rng.u32(8..60)
            }
            1..150 => MINUTE * self.rng.u32(5..15),
            _ => MINUTE * self.rng.u32(60..240),
        };
        let now = self.live.now().plus(pause);
        self.live.go_to(now);
        self.incident(now);
        self.weather(now);
        let run = if self.rng.u32(0..5) == 0 {
            let (fault, point) =
                (["kill", "kill", "full"][self.rng.usize(0..3)], self.rng.usize(1..60));
            let run = self.live.run_failing(&["tick"], fault, point);
            self.count(
                if fault == "kill" { "kills" } else { "full disks" },
                usize::from(run.is_some()),
            );
            run.filter(|_| fault == "kill")
        } else {
            Some(self.live.tick())
        };
        self.count("ticks", 1);
        if run.as_ref().is_some_and(|run| run.code == Some(0)) {
            self.paste();
        }
        assert!(
            run.as_ref().is_none_or(|run| matches!(run.code, None | Some(0 | 75))
                || run.stdout.contains("may have gone out")),
            "{}",
            run.unwrap()
        );
    }

    fn incident(&mut self, now: Stamp) {
        let any = self.rng.usize(0..self.slugs.len());
        let event = match self.rng.u32(0..300) {
            0..10 => {
                self.slugs.push(slug(self.slugs.len() + 1));
                self.live.repo.commit_paper(&slug(self.slugs.len()), rich_paper(self.slugs.len()));
                "new papers"
            }
            10..16 => {
                let name = format!("renamed-{}-{}", any + 1, now.unix());
                self.live.rename(&std::mem::replace(&mut self.slugs[any], name.clone()), &name);
                "renames"
            }
            16..19 => {
                self.live.repo.commit(
                    &path(&self.slugs[any]),
                    rich_paper(any + 1).replace("12 mm", &format!("{} mm", now.unix() % 97)),
                );
                "edits"
            }
            19..22 => {
                self.live.hold(
                    if self.rng.u8(0..3) == 0 { "*" } else { &self.slugs[any] },
                    now.plus(HOUR * self.rng.u32(1..30)),
                );
                "holds"
            }
            22 => {
                self.live.xpost("pause");
                "pauses"
            }
            23..50 => return drop(self.live.xpost("resume")),
            50 => {
                self.down_until = now.plus(HOUR * self.rng.u32(24..80));
                "outages of days"
            }
            51..57 => {
                self.live.tick();
                self.live.set_now(now.minus(MINUTE * self.rng.u32(1..600)));
                let requests = self.live.server.requests().len();
                self.live.tick();
                assert_eq!(
                    self.live.server.requests().len(),
                    requests,
                    "nothing is sent while the clock is behind"
                );
                self.live.set_now(now);
                "clock changes"
            }
            _ => return,
        };
        self.count(event, 1);
    }

    /// Sets the faults that the next tick's requests meet.
    fn weather(&mut self, now: Stamp) {
        let (down, mut rng) = (now < self.down_until, self.rng.fork());
        let faults = [
            Fault::LostReply,
            Fault::LostReply,
            Fault::ActsThenFails,
            Fault::Status(429),
            Fault::Status(500),
        ];
        self.live.world().faults = Box::new(move |request| match down {
            true => Some(Fault::Status(503)),
            false => {
                faults.get(rng.usize(0..if request.method == "GET" { 200 } else { 20 })).copied()
            }
        });
    }

    /// Deletes the state and adopts again, once the lists have caught up. A thread cannot be
    /// finished from nothing, so this waits while one is half sent. The outbox has no list.
    fn lose_state(&mut self) -> bool {
        let is_half_sent = |(_, parts): &(Stamp, Vec<String>)| !parts.concat().contains(LINK);
        if self.kind == Kind::Outbox || self.live.public().iter().any(is_half_sent) {
            return false;
        }
        self.calm(10 * MINUTE);
        self.count_unknowns();
        self.live.lose_state(SETTINGS);
        self.live.xpost("adopt --all");
        self.count("state losses", 1);
        true
    }

    fn calm(&mut self, wait: Duration) {
        self.live.world().faults = Box::new(|_| None);
        self.live.go_to(self.live.now().plus(wait));
    }

    fn count_unknowns(&mut self) {
        let unknowns = self.live.events("unknown").len();
        self.count("unknown outcomes", unknowns);
    }

    /// Fair weather until the queue is empty. The operator answers what only a person can.
    fn drain(&mut self) {
        self.calm(2 * DAY);
        self.live.xpost("resume");
        for _ in 0..1_000 {
            self.calm(4 * HOUR);
            self.live.settle();
            self.paste();
            let queue = self.live.queue();
            for id in queue
                .iter()
                .filter(|post| post["status"] == "unknown")
                .map(|post| post["id"].as_str().unwrap())
            {
                if self.kind == Kind::OmniSocials
                    && self.live.attempt("status").stdout.contains(&format!("resolve {id} "))
                {
                    self.live.xpost(&format!("resolve {id} --not-sent"));
                    self.count("resolved by a person", 1);
                }
            }
            if queue.is_empty() && self.live.settle() == 0 {
                return self.count_unknowns();
            }
        }
        panic!("the queue never emptied:\n{}", self.live.log());
    }

    fn judge(&mut self) {
        let (posts, log) = (self.live.public(), self.live.log());
        let number = |text: &String| {
            pattern!(r"[Gg]auge (\d+)").captures(text).unwrap()[1].parse::<usize>().unwrap()
        };
        let (findings, threads): (Vec<_>, Vec<_>) =
            posts.iter().map(|(_, parts)| parts).partition(|parts| parts[0].contains(LINK));
        let papers = |posts: &[&Vec<String>]| {
            let mut numbers: Vec<usize> = posts.iter().map(|parts| number(&parts[0])).collect();
            numbers.sort_unstable();
            numbers
        };
        let all: Vec<_> = (1..=self.slugs.len()).collect();
        assert_eq!(papers(&threads), all, "each paper has exactly one thread\n{log}");
        assert_eq!(papers(&findings), all, "and exactly one finding\n{log}");
        let mut said = BTreeSet::new();
        for (_, parts) in &posts {
            assert!(parts.iter().all(|part| number(part) == number(&parts[0])), "{parts:?}");
            let is_new = parts.iter().all(|part| said.insert(part.lines().next()));
            assert!(is_new, "a finding went out twice: {parts:?}\n{log}");
        }
        for parts in threads {
            // Only a paper that changes while its thread is half sent may cut it short.
            assert!(parts.len() == 4 || log.contains("the thread stops after"), "{parts:?}\n{log}");
        }
        // A person pastes what is due whenever they like.
        for pair in posts.windows(2).filter(|_| self.kind != Kind::Outbox) {
            assert!(
                pair[1].0.since(pair[0].0) >= 3 * HOUR,
                "a shared slot or a burst: {pair:#?}\n{log}"
            );
        }
        assert!(self.live.world().scheduled().is_empty());
        self.count("posts", posts.len());
    }

    /// The outbox's owner pastes what is due, and says so.
    fn paste(&mut self) {
        let queue = if self.kind == Kind::Outbox { self.live.queue() } else { return };
        for post in queue.iter().filter(|post| post["status"] == "due") {
            let id = post["id"].as_str().unwrap();
            let text = self.live.read(self.live.state(format!("outbox/{id}.txt")));
            let parts = text.split("\n\n---\n\n").map(String::from).collect();
            self.live.world().add("published", self.live.now(), parts, None);
            self.live.xpost(&format!("done {id}"));
        }
    }
}
