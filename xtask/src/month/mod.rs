//! A seeded month in the life of all seven engines, in one home and with one remote.
//!
//! It runs the binaries that `cargo test --workspace` builds. `weather` says what goes wrong,
//! `world` is the model and the news feed, `machine` the rest, and `operator` visits now and then.
//! `work`, `growth` and `story` then judge what was made, what the state holds and what each log
//! says.

mod growth;
mod machine;
mod operator;
mod story;
mod weather;
mod work;
mod world;

use std::{collections::BTreeMap, fs, time::Duration};

use fastrand::Rng;
use substrate::{
    Stamp,
    testing::{Run, Sandbox},
};

use self::{
    operator::Operator,
    weather::{Trouble, Weather},
    world::World,
};
use crate::workspace::{self, ENGINES};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[test]
fn three_days() {
    live(3, 1);
}

#[test]
#[ignore = "release-check"]
fn thirty_days() {
    live(30, std::env::var("SIMULATION_SEED").map_or(1, |seed| seed.parse().unwrap()));
}

fn live(days: u32, seed: u64) {
    let mut life = Life::new(days, seed);
    let end = life.now().plus(DAY * days);
    while life.now() < end {
        life.step();
    }
    life.drain();
    let sizes = growth::Sizes::of(&life);
    growth::assert_still(&mut life, days.div_ceil(15));
    work::assert_done_once(&life);
    growth::assert_tidy(&life);
    story::assert_told(&life);
    println!("{days} days, seed {seed}: {:?}\n{sizes}", life.tally());
}

struct Life {
    /// One for each of [`ENGINES`], in one folder and on one clock.
    sandboxes: [Sandbox; 7],
    world: World,
    weather: Weather,
    operator: Operator,
    rng: Rng,
    ticks: Vec<Tick>,
    /// How many more rounds come at the timers' own pace.
    burst: u32,
    name: String,
}

/// One tick, as seen from outside.
#[derive(Debug)]
struct Tick {
    engine: &'static str,
    at: Stamp,
    trouble: Option<Trouble>,
    /// `kill` or `full`, if one struck.
    struck: Option<&'static str>,
    /// Empty after a kill.
    outcome: String,
    /// Its number, if it had begun work and left no record of an end.
    cut_short: Option<u64>,
    /// The model's replies.
    replies: usize,
    /// The length of the log afterwards, and how many of those lines it wrote.
    log_lines: usize,
    wrote: usize,
}

impl Life {
    fn new(days: u32, seed: u64) -> Self {
        let binaries = workspace::target().unwrap().join("debug");
        let first = Sandbox::new(binaries.join(ENGINES[0]));
        let mut rng = Rng::with_seed(seed);
        let mut life = Self {
            sandboxes: ENGINES.map(|engine| first.sibling(binaries.join(engine))),
            world: World::start(),
            weather: Weather::plan(&mut rng, first.now(), days),
            operator: Operator::new(first.now(), days),
            rng,
            ticks: Vec::new(),
            burst: 0,
            name: format!("{days}-days-seed-{seed}"),
        };
        operator::set_up(&mut life);
        life
    }

    fn of(&self, engine: &str) -> &Sandbox {
        self.sandboxes.iter().find(|sandbox| sandbox.engine() == engine).unwrap()
    }

    /// For what the engines share: the folder and the clock.
    fn home(&self) -> &Sandbox {
        &self.sandboxes[0]
    }

    fn now(&self) -> Stamp {
        self.home().now()
    }

    fn ticks_of<'a>(&'a self, engine: &'a str) -> impl Iterator<Item = &'a Tick> {
        self.ticks.iter().filter(move |tick| tick.engine == engine)
    }

    /// The operator may visit, every timer fires, and some time passes.
    fn step(&mut self) {
        let now = self.now();
        let trouble = self.weather.at(now);
        self.suffer(trouble);
        match trouble {
            Some(Trouble::Asleep) => {}
            Some(clock @ (Trouble::ClockBack | Trouble::ClockAhead)) => {
                let is_back = clock == Trouble::ClockBack;
                self.home().set_now(if is_back { now.minus(2 * DAY) } else { now.plus(365 * DAY) });
                self.round(trouble, false);
                self.home().set_now(now);
            }
            Some(
                Trouble::DiskFull
                | Trouble::Unmounted
                | Trouble::StaleRoadmap
                | Trouble::ForcedPush,
            ) => self.round(trouble, false),
            _ => {
                if self.operator.is_due(now) {
                    operator::visit(self);
                }
                self.round(trouble, true);
            }
        }
        if self.burst == 0 && self.rng.u32(..100) < if trouble.is_some() { 15 } else { 3 } {
            self.burst = self.rng.u32(4..10);
        }
        let minutes = if self.burst > 0 { 5 } else { self.rng.u32(90..330) };
        self.burst = self.burst.saturating_sub(1);
        self.home().set_now(self.weather.no_later_than(now, now.plus(MINUTE * minutes)));
    }

    /// Makes the world and the machine behave as they do in this weather.
    fn suffer(&self, trouble: Option<Trouble>) {
        self.world.suffer(trouble, self.now());
        machine::suffer(self.of("research"), trouble);
    }

    /// One tick of each engine. With `crashes`, many are due a fault at a write that only a working
    /// tick reaches, and a few at one of the first.
    fn round(&mut self, trouble: Option<Trouble>, crashes: bool) {
        let mut engines = ENGINES;
        self.rng.shuffle(&mut engines);
        for engine in engines {
            let kind = if self.rng.u32(..3) == 0 { "full" } else { "kill" };
            // Three kills running are a crash loop, which is no passing fault.
            let able = self
                .ticks_of(engine)
                .filter(|tick| tick.struck.is_some() || tick.outcome == "worked");
            let last: Vec<_> = able.map(|tick| tick.struck.is_some()).collect();
            let crashes = crashes && !last.ends_with(&[true; 2]);
            let fault = match self.rng.u32(..100) {
                _ if trouble == Some(Trouble::DiskFull) => Some(("full", 1)),
                _ if !crashes => None,
                0..2 => Some((kind, self.rng.u32(1..6))),
                2..30 => Some((kind, self.rng.u32(6..50))),
                30..60 => Some((kind, self.rng.u32(50..150))),
                _ => None,
            };
            self.tick(engine, trouble, fault);
        }
    }

    fn tick(
        &mut self,
        engine: &'static str,
        trouble: Option<Trouble>,
        fault: Option<(&'static str, u32)>,
    ) {
        let sandbox = self.of(engine);
        let beat = || fs::read_to_string(sandbox.state("tick.json")).unwrap_or_default();
        let (lines, replies, last_beat) =
            (sandbox.log().lines().count(), self.world.replies(), beat());
        let mut command = sandbox.command(&["tick", "--json"]);
        command.envs(fault.map(|(kind, point)| ("SIBLINGS_FAIL_AT", format!("{kind}:{point}"))));
        let run = Run::of(command, "");
        let struck = fault.filter(|_| run.stderr.contains("fail point")).map(|(kind, _)| kind);
        let is_allowed = match run.code {
            None => struck == Some("kill"),
            code => matches!(code, Some(0 | 1 | 75)),
        };
        assert!(is_allowed, "{engine} at {}: {run}", self.now());
        if struck.is_some() && self.world.replies() > replies {
            self.world.excuse_last_reply();
        }
        let beat = Some(beat()).filter(|beat| *beat != last_beat);
        let beat = beat.map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap());
        let log_lines = sandbox.log().lines().count();
        self.ticks.push(Tick {
            engine,
            at: self.now(),
            trouble,
            struck,
            outcome: run.code.map(|_| run.outcome()).unwrap_or_default(),
            cut_short: beat
                .filter(|beat| beat["outcome"].is_null())
                .and_then(|b| b["tick"].as_u64()),
            replies: self.world.replies() - replies,
            log_lines,
            wrote: log_lines - lines,
        });
    }

    /// Fair weather and an attentive operator, until nothing is left to do.
    fn drain(&mut self) {
        for _ in 0..60 {
            self.home().advance(8 * HOUR);
            self.suffer(None);
            let is_content = operator::attend(self);
            self.round(None, false);
            let is_idle = |tick: &Tick| tick.outcome == "idle";
            if is_content && self.ticks.iter().rev().take(ENGINES.len()).all(is_idle) {
                return;
            }
        }
        panic!("the work never ended: {:#?}", &self.ticks[self.ticks.len() - ENGINES.len()..]);
    }

    fn tally(&self) -> BTreeMap<&str, usize> {
        let mut tally = BTreeMap::new();
        for tick in &self.ticks {
            *tally.entry(tick.struck.unwrap_or(&tick.outcome)).or_default() += 1;
        }
        tally.extend([("ticks", self.ticks.len()), ("model replies", self.world.replies())]);
        tally
    }
}

/// Keeps the logs to be read, whether or not the test passed.
impl Drop for Life {
    fn drop(&mut self) {
        let folder = workspace::target().unwrap().join("month").join(&self.name);
        for sandbox in &self.sandboxes {
            workspace::write(&folder.join(format!("{}.md", sandbox.engine())), sandbox.log())
                .unwrap();
        }
        println!("The logs are in {}", folder.display());
    }
}
