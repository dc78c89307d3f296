//! Interrupts a run at each of its writes in turn, and compares the end with an undisturbed run.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, Permissions},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{Repo, Run, Sandbox, Scenario, contract::Typed};
use crate::store::log::Entry;

/// Bookkeeping that rightly remembers a crash, and caches.
const VOLATILE: &[&str] =
    &["/tick.json", ".lock", "/attempts.json", "/log.md", "/cache/", "/calls/"];
const REPEATABLE: &[&str] = &["idle", "interrupted", "recovered", "failed", "waiting"];

/// Every write, in turn.
pub fn a_kill_at_any_write_loses_nothing(scenario: &Scenario) {
    sweep(scenario, "kill", 1);
}

/// Every fifth write, since a full disk leaves much the same files as a kill;
/// `SIBLINGS_SWEEP=all` tries each.
pub fn a_full_disk_at_any_write_loses_nothing(scenario: &Scenario) {
    let all = std::env::var_os("SIBLINGS_SWEEP").is_some_and(|value| value == "all");
    sweep(scenario, "full", if all { 1 } else { 5 });
}

impl Scenario {
    /// A kill, and then a full disk, at every write.
    pub fn sweep(&self) {
        sweep(self, "kill", 1);
        sweep(self, "full", 1);
    }
}

fn sweep(scenario: &Scenario, fault: &str, step: usize) {
    match &scenario.command {
        Some(typed) => sweep_command(scenario, typed, fault, step),
        None => sweep_ticks(scenario, fault, step),
    }
}

fn sweep_command(scenario: &Scenario, typed: &Typed, fault: &str, step: usize) {
    let (sandbox, _kept) = scenario.arranged();
    let (start, earlier) = (Snapshot::of(&sandbox), sandbox.events(typed.event).len());
    let finish = || {
        sandbox.settle();
        if sandbox.events(typed.event).len() == earlier {
            Run::of(sandbox.command(&typed.args), typed.input).ok();
            sandbox.settle();
        }
        assert_eq!(sandbox.events(typed.event).len(), earlier + 1, "{}", sandbox.log());
        Snapshot::of(&sandbox).result(scenario, &sandbox)
    };
    let undisturbed = finish();
    for point in (1..).step_by(step) {
        start.restore(&sandbox);
        let Some(run) = sandbox.type_failing(&typed.args, typed.input, fault, point) else {
            return assert!(point > 1, "no write was interrupted");
        };
        let place = format!("{fault} at write {point} of {:?}: {run}", typed.args);
        assert!(matches!(run.code, None | Some(0 | 1 | 75)), "{place}");
        undisturbed.assert_same(&finish(), &place);
    }
}

fn sweep_ticks(scenario: &Scenario, fault: &str, step: usize) {
    let (sandbox, _kept) = scenario.arranged();
    let mut starts = vec![Snapshot::of(&sandbox)];
    while sandbox.tick().ok().outcome() != "idle" {
        assert!(starts.len() < 20, "the scenario should be idle after a few ticks");
        starts.push(Snapshot::of(&sandbox));
    }
    starts.pop();
    assert!(!starts.is_empty(), "the scenario has no work");
    let undisturbed = Snapshot::of(&sandbox).result(scenario, &sandbox);

    for (tick, start) in starts.iter().enumerate() {
        for point in (1..).step_by(step) {
            start.restore(&sandbox);
            let Some(run) = sandbox.run_failing(&["tick"], fault, point) else {
                assert!(point > 1, "no write was interrupted");
                break;
            };
            let place = format!("{fault} at write {point} of tick {}: {run}", tick + 1);
            assert!(matches!(run.code, None | Some(0 | 1 | 75)), "{place}");
            let idle = (0..starts.len() + 3).any(|_| {
                let next = sandbox.tick();
                assert_eq!(next.code, Some(0), "{next}\nafter {place}");
                next.outcome() == "idle"
            });
            assert!(idle, "never idle after {place}");
            undisturbed.assert_same(&Snapshot::of(&sandbox).result(scenario, &sandbox), &place);
        }
    }
}

impl Sandbox {
    /// Runs a command with a `fault` (`kill` or `full`) at its `point`th write, counted from 1.
    /// `None` if it has fewer writes.
    pub fn run_failing(&self, args: &[&str], fault: &str, point: usize) -> Option<Run> {
        self.type_failing(args, "", fault, point)
    }

    fn type_failing(&self, args: &[&str], input: &str, fault: &str, point: usize) -> Option<Run> {
        let mut command = self.command(args);
        command.env("SIBLINGS_FAIL_AT", format!("{fault}:{point}"));
        Some(Run::of(command, input)).filter(|run| run.stderr.contains("fail point"))
    }
}

/// Everything in a sandbox.
pub struct Snapshot(BTreeMap<PathBuf, Node>);

#[derive(PartialEq)]
enum Node {
    Folder,
    Link(PathBuf),
    File { bytes: Vec<u8>, mode: Permissions, modified: SystemTime },
}

impl Snapshot {
    /// Reads every file.
    pub fn of(sandbox: &Sandbox) -> Self {
        let mut nodes = BTreeMap::new();
        let mut pending = vec![sandbox.root().to_owned()];
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(folder).unwrap() {
                let (path, facts) = entry.and_then(|e| Ok((e.path(), e.metadata()?))).unwrap();
                let node = if facts.is_symlink() {
                    Node::Link(fs::read_link(&path).unwrap())
                } else if facts.is_dir() {
                    pending.push(path.clone());
                    Node::Folder
                } else {
                    let (mode, modified) = (facts.permissions(), facts.modified().unwrap());
                    Node::File { bytes: fs::read(&path).unwrap(), mode, modified }
                };
                nodes.insert(path, node);
            }
        }
        Self(nodes)
    }

    /// Puts the sandbox back as it was, touching only what has changed.
    pub fn restore(&self, sandbox: &Sandbox) {
        let Self(present) = Self::of(sandbox);
        let changed = |(path, node): &(&PathBuf, &Node), other: &BTreeMap<_, _>| {
            other.get(*path) != Some(*node)
        };
        for (path, node) in present.iter().rev().filter(|item| changed(item, &self.0)) {
            if *node == Node::Folder { fs::remove_dir(path) } else { fs::remove_file(path) }
                .unwrap();
        }
        for (path, node) in self.0.iter().filter(|item| changed(item, &present)) {
            match node {
                Node::Folder => fs::create_dir(path).unwrap(),
                Node::Link(target) => symlink(target, path).unwrap(),
                Node::File { bytes, mode, modified } => {
                    fs::write(path, bytes).unwrap();
                    File::open(path).unwrap().set_modified(*modified).unwrap();
                    fs::set_permissions(path, mode.clone()).unwrap();
                }
            }
        }
    }

    /// Checks that no file, mode or time differs.
    #[track_caller]
    pub fn assert_identical(&self, other: &Self) {
        let changed = differing(&self.0, &other.0);
        assert!(changed.is_empty(), "these changed: {changed:#?}");
    }

    /// What a user would compare: files, each repository's branches, and the events of the log.
    pub(super) fn result(self, scenario: &Scenario, sandbox: &Sandbox) -> Results {
        let is_git = |folder: &Path| {
            self.0.contains_key(&folder.join("HEAD")) && folder.join("objects").is_dir()
        };
        let repositories: Vec<_> = self.0.keys().filter(|path| is_git(path)).collect();
        let mut results = BTreeMap::new();
        for (path, node) in &self.0 {
            let name = format!("/{}", path.strip_prefix(sandbox.root()).unwrap().display());
            if VOLATILE.iter().chain(scenario.volatile).any(|part| name.contains(part)) {
                continue;
            }
            if repositories.contains(&path) && !path.starts_with(sandbox.state("")) {
                let history = ["--git-dir=.", "log", "--branches", "--format=%T %s"];
                results.insert(name, Repo::at(sandbox, path).git(&history).into_bytes());
            } else if let Node::File { bytes, .. } = node
                && !repositories.iter().any(|repository| path.starts_with(repository))
            {
                results.insert(name, bytes.clone());
            }
        }
        let log = sandbox.log();
        let entries = log.lines().filter_map(Entry::parse);
        let mut events: Vec<_> = entries
            .filter(|entry| {
                !REPEATABLE.iter().chain(scenario.repeatable).any(|kind| *kind == entry.event)
            })
            .map(|entry| format!("{} {}\n", entry.event, entry.subject))
            .collect();
        events.sort();
        results.insert("the events of log.md".to_owned(), events.concat().into_bytes());
        Results(results)
    }
}

pub(super) struct Results(BTreeMap<String, Vec<u8>>);

impl Results {
    #[track_caller]
    pub(super) fn assert_same(&self, other: &Self, after: &str) {
        let changed = differing(&self.0, &other.0);
        let Some(&first) = changed.first() else { return };
        let show = |results: &Self| match results.0.get(first) {
            Some(bytes) => String::from_utf8_lossy(&bytes[..bytes.len().min(3_000)]).into_owned(),
            None => "(absent)".to_owned(),
        };
        panic!(
            "{changed:?} differ after {after}\n--- undisturbed {first}\n{}\n--- now\n{}",
            show(self),
            show(other)
        );
    }
}

fn differing<'a, K: Ord, V: PartialEq>(
    a: &'a BTreeMap<K, V>,
    b: &'a BTreeMap<K, V>,
) -> BTreeSet<&'a K> {
    a.keys().chain(b.keys()).filter(|key| a.get(key) != b.get(key)).collect()
}
