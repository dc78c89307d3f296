//! State grows with work done, and with nothing else.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use substrate::testing::Repo;

use super::{
    DAY, ENGINES, HOUR, Life, MINUTE,
    operator::{self, KEEP_CALLS_DAYS},
    weather::Trouble,
    work,
};
use crate::workspace;

/// Rewritten in place, or judged by their own rules.
const CHANGING: [&str; 4] = ["log.md", "tick.json", "ledger.json", "told.txt"];

/// After the month: some days of idleness, then some of each outage with work waiting. Once each
/// has begun, no file may appear or grow, however many ticks run.
pub fn assert_still(life: &mut Life, days: u32) {
    life.home().advance(DAY * (KEEP_CALLS_DAYS + 1));
    hold_still(life, None, days);
    for engine in ENGINES {
        let mut receipts = work::files(life, &format!("home/state/{engine}/calls"), "");
        let kept = ["ledger.json", "generations.json", "finished.json"];
        receipts.retain(|path| !kept.iter().any(|name| path.ends_with(name)));
        assert!(receipts.is_empty(), "kept past keep_calls_days: {receipts:#?}");
    }
    if days > 1 {
        ENGINES.into_iter().for_each(|engine| operator::give_work(life, engine));
        operator::attend(life);
        for trouble in [Trouble::RateLimited, Trouble::ModelDown, Trouble::RemoteDown] {
            hold_still(life, Some(trouble), days);
        }
        life.drain();
    }
}

fn hold_still(life: &mut Life, trouble: Option<Trouble>, days: u32) {
    let pass = |life: &mut Life, rounds: u32, gap| {
        for _ in 0..rounds {
            life.home().advance(gap);
            life.suffer(trouble);
            life.round(trouble, false);
        }
    };
    // What can still be done in this weather is done first, and a day's outage is announced.
    pass(life, if trouble.is_some() { 15 } else { 1 }, 6 * HOUR);
    let before = sizes(life);
    pass(life, 4 * days, 5 * MINUTE);
    pass(life, 3 * days, 8 * HOUR);
    let mut grown = sizes(life);
    grown.retain(|path, size| before.get(path).is_none_or(|old| old < size));
    assert!(grown.is_empty(), "these grew with {trouble:?}: {grown:#?}");
}

fn sizes(life: &Life) -> BTreeMap<PathBuf, u64> {
    let files = workspace::files(life.home().root()).unwrap().into_iter();
    let steady = files.filter(|path| !CHANGING.iter().any(|name| path.ends_with(name)));
    steady.map(|path| (path.clone(), path.metadata().unwrap().len())).collect()
}

/// No crash has left anything behind, in the state, the user's folders or the repositories.
pub fn assert_tidy(life: &Life) {
    let root = life.home().root();
    let is_litter = |path: &PathBuf| {
        let name = format!("/{}", path.strip_prefix(root).unwrap().display());
        let endings = [".staged", ".unsaved", "/change.json", "/change.prepared", "/started.json"];
        endings.iter().any(|ending| name.ends_with(ending))
            || ["/scratch/", "/tmp", "/mirror.new/"].iter().any(|part| name.contains(part))
            || (name.contains(".git/") && name.ends_with(".lock"))
    };
    let litter: Vec<_> = workspace::files(root).unwrap().into_iter().filter(is_litter).collect();
    assert!(litter.is_empty(), "left behind: {litter:#?}");
    for engine in ["xpost", "reel"] {
        let mirror = Repo::at(life.home(), life.of(engine).state("cache/mirror.git"));
        assert_eq!(mirror.git(&["--git-dir=.", "fsck", "--unreachable", "--no-progress"]), "");
        assert!(mirror.git(&["--git-dir=.", "count-objects", "-v"]).contains("\ngarbage: 0"));
    }
    for engine in ENGINES {
        life.of(engine).run(&["status", "--check"]).ok();
    }
}

/// A table of each engine's work and state at the end of the month.
pub struct Sizes(Vec<String>);

impl Sizes {
    pub fn of(life: &Life) -> Self {
        let asked = &life.operator;
        let row = |engine: &str| {
            let done = match engine {
                "soma" => work::files(life, "home/vault/soma/runs", ".md").len(),
                "sota" => asked.reviews.len(),
                "mob" => asked.scenes.len(),
                "loop" => asked.briefs.len() * operator::ROUNDS,
                _ => asked.topics.len(),
            };
            let bytes = |part: &str| -> u64 {
                let files = work::files(life, &format!("home/state/{engine}"), "").into_iter();
                let files = files.filter(|path| path.to_string_lossy().contains(part));
                files.map(|path| path.metadata().unwrap().len()).sum()
            };
            let (log, calls) = (bytes("/log.md"), bytes("/calls/"));
            let lines = life.of(engine).log().lines().count();
            let [log, calls, rest] =
                [log, calls, bytes("/") - log - calls].map(|n| n.div_ceil(1_000));
            format!("| `{engine}` | {done} | {lines} | {log} | {calls} | {rest} |")
        };
        Self(ENGINES.map(row).into())
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "| Engine | Work done | Log lines | Log, kB | Receipts, kB | Other state, kB |"
        )?;
        write!(f, "|---|---|---|---|---|---|\n{}", self.0.join("\n"))
    }
}
