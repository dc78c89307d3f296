//! The tick contract as a table of checks. [`contract_tests!`] runs each against one engine.

use std::{any::Any, fs, process::Stdio, time::Duration};

pub use super::sweep::{a_full_disk_at_any_write_loses_nothing, a_kill_at_any_write_loses_nothing};
use super::{Run, Sandbox, sweep::Snapshot};
use crate::{pattern, store::log::Entry};

/// Defines one test for each check of the contract, given an expression for the [`Scenario`].
#[macro_export]
macro_rules! contract_tests {
    ($scenario:expr) => {
        $crate::contract_tests!(@each $scenario;
            a_fresh_home_is_idle_and_says_what_to_type
            init_stores_values_and_keeps_the_rest
            every_key_of_the_template_is_accepted
            a_bad_setting_is_named_and_nothing_is_lost
            wrong_usage_exits_2
            a_dry_run_changes_nothing
            a_held_lock_makes_a_tick_busy
            eight_ticks_at_once_do_the_work_once
            newer_or_damaged_state_is_refused_by_name
            the_log_and_status_tell_the_story
            work_goes_on_when_a_fault_has_passed
            timers_and_completions_are_printed
            a_kill_at_any_write_loses_nothing
            a_full_disk_at_any_write_loses_nothing
        );
    };
    (@each $scenario:expr; $($check:ident)*) => {
        $(#[test]
        fn $check() {
            $crate::testing::contract::$check(&$scenario);
        })*
    };
}

/// A small piece of an engine's real work, after which it is idle.
pub struct Scenario {
    binary: &'static str,
    arrange: Arrange,
    pub(super) volatile: &'static [&'static str],
    pub(super) repeatable: &'static [&'static str],
    pub(super) command: Option<Typed>,
}

/// A command that a sweep interrupts in place of the ticks.
pub(super) struct Typed {
    pub args: Vec<&'static str>,
    pub input: &'static str,
    pub event: &'static str,
}

type Arrange = Box<dyn Fn(&Sandbox) -> Box<dyn Any>>;

impl Scenario {
    /// `arrange` configures a new sandbox and queues the work. What it returns, such as a mock
    /// server, is kept until the check ends; a mock must answer alike however often it is asked.
    pub fn new<T: Any>(binary: &'static str, arrange: impl Fn(&Sandbox) -> T + 'static) -> Self {
        let arrange: Arrange = Box::new(move |sandbox| Box::new(arrange(sandbox)));
        Self { binary, arrange, volatile: &[], repeatable: &[], command: None }
    }

    /// Parts of paths whose files may differ after a crash. All other files must be the same.
    #[must_use]
    pub fn volatile(mut self, parts: &'static [&'static str]) -> Self {
        self.volatile = parts;
        self
    }

    /// Kinds of log event whose number may differ after a crash. All others must come as often.
    #[must_use]
    pub fn repeatable(mut self, events: &'static [&'static str]) -> Self {
        self.repeatable = events;
        self
    }

    /// Has the sweeps interrupt this command, whose words are separated by spaces, with `input` on
    /// its stdin. Afterwards the timer ticks, and the user types it again unless the log has `event`.
    #[must_use]
    pub fn command(mut self, line: &'static str, input: &'static str, event: &'static str) -> Self {
        self.command = Some(Typed { args: line.split(' ').collect(), input, event });
        self
    }

    pub(super) fn arranged(&self) -> (Sandbox, Box<dyn Any>) {
        let sandbox = Sandbox::new(self.binary);
        let kept = (self.arrange)(&sandbox);
        (sandbox, kept)
    }
}

pub fn a_fresh_home_is_idle_and_says_what_to_type(scenario: &Scenario) {
    let sandbox = Sandbox::new(scenario.binary);
    let report = sandbox.tick().ok().says(&format!("`{} ", sandbox.engine())).json();
    let keys: Vec<_> = report.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["engine", "outcome", "subject", "detail", "outputs"]);
    assert_eq!((&report["engine"], &report["outcome"]), (&sandbox.engine().into(), &"idle".into()));
    assert_eq!(sandbox.read(sandbox.state(".gitignore")), "*\n");

    sandbox.tick().ok();
    assert_eq!(sandbox.events("idle").len(), 1, "the same reason is logged once");
    sandbox.advance(Duration::from_secs(24 * 60 * 60));
    sandbox.tick().ok();
    assert_eq!(sandbox.events("idle").last().unwrap().actor, "tick 3", "and again after a day");
}

pub fn init_stores_values_and_keeps_the_rest(scenario: &Scenario) {
    let sandbox = Sandbox::new(scenario.binary);
    let path = sandbox.state("config.toml");
    sandbox.run(&["--set", "tick_minutes=3", "init", "--set", "interval_minutes=20"]).ok();
    let written = sandbox.read(&path);
    assert!(
        written.contains("\ntick_minutes = 3\n") && written.contains("\ninterval_minutes = 20\n")
    );

    let edited = format!("\u{feff}# Mine.\n{written}").replace('\n', "\r\n");
    sandbox.config(&edited);
    sandbox.run(&["init"]).ok();
    assert_eq!(sandbox.read(&path), edited);
    sandbox.run(&["init", "--set", "tick_minutes=4"]).ok();
    assert_eq!(sandbox.read(&path), edited.replace("tick_minutes = 3", "tick_minutes = 4"));
}

pub fn every_key_of_the_template_is_accepted(scenario: &Scenario) {
    let sandbox = Sandbox::new(scenario.binary);
    sandbox.run(&["init"]).ok();
    let template = sandbox.read(sandbox.state("config.toml"));
    for line in template.lines().filter(|line| !line.is_empty()) {
        let setting = line.strip_prefix("# ").unwrap_or(line);
        let is_key = pattern!(r#"^[a-z_]+(\.[^ ]+)* = "#).is_match(setting);
        let is_comment = line.starts_with('#') && !setting.starts_with('[');
        assert!(is_key || is_comment, "not a comment or a dotted key: {line}");
        if is_key {
            sandbox.config(setting);
            // Only a fault in the file itself is given a line. A value may still need another.
            let run = sandbox.run(&["timer", "print"]);
            assert!(!run.stderr.contains("config.toml, line"), "{line}\n{run}");
        }
    }
}

pub fn a_bad_setting_is_named_and_nothing_is_lost(scenario: &Scenario) {
    let (sandbox, _kept) = scenario.arranged();
    let good = fs::read_to_string(sandbox.state("config.toml")).unwrap_or_default();
    for (line, cause) in [
        ("tick_minuts = 3", "did you mean `tick_minutes`?"),
        ("tick_minutes = \"soon\"", "`tick_minutes`"),
        ("tick_minutes 3", "key = value"),
        ("on_attention = \"curl https://me:hunter22@example.org\"", "password"),
    ] {
        sandbox.config(format!("\n{line}\n{good}"));
        let run = sandbox.tick().exits(1).says("config.toml, line 2").says(cause);
        assert_eq!(run.outcome(), "failed");
        assert!(!format!("{run}{}", sandbox.log()).contains("hunter22"));
        sandbox.run(&["doctor"]).exits(1).says(cause);
        sandbox.run(&["status", "--check"]).exits(1).says(cause);
    }
    assert_eq!(sandbox.events("failed").len(), 4);
    sandbox.config(good);
    assert!(sandbox.settle() > 0);
}

pub fn wrong_usage_exits_2(scenario: &Scenario) {
    let sandbox = Sandbox::new(scenario.binary);
    sandbox.run(&["no-such-command"]).exits(2);
    sandbox.run(&["tick", "--set", "novalue"]).exits(2).says("KEY=VALUE");
    sandbox.run(&["tick", "--set", "tick_minuts=3"]).exits(2).says("`tick_minutes`");
    sandbox.run(&["init", "--set", "tick_minuts=3"]).exits(2);
    assert!(!sandbox.state("config.toml").exists());
    sandbox.run(&["--help"]).ok().says("75  waiting");
}

pub fn a_dry_run_changes_nothing(scenario: &Scenario) {
    let fresh = Sandbox::new(scenario.binary);
    fresh.run(&["tick", "--dry-run"]).ok();
    assert!(!fresh.state("").exists());

    let (sandbox, _kept) = scenario.arranged();
    let before = Snapshot::of(&sandbox);
    sandbox.run(&["tick", "--dry-run"]).ok().says("would ");
    before.assert_identical(&Snapshot::of(&sandbox));
}

pub fn a_held_lock_makes_a_tick_busy(scenario: &Scenario) {
    let (sandbox, _kept) = scenario.arranged();
    let lock = sandbox.hold_lock();
    lock.mark(sandbox.now());
    assert_eq!(sandbox.tick().ok().outcome(), "busy");
    assert_eq!(sandbox.run(&["status", "--check", "--json"]).ok().json()["running"], true);
    sandbox.advance(Duration::from_secs(12 * 60 * 60));
    sandbox.run(&["status", "--check"]).exits(1).says("tick.lock is stuck");
    drop(lock);
    assert!(sandbox.settle() > 0);
}

pub fn eight_ticks_at_once_do_the_work_once(scenario: &Scenario) {
    let (sandbox, _kept) = scenario.arranged();
    let start = Snapshot::of(&sandbox);
    sandbox.settle();
    let undisturbed = Snapshot::of(&sandbox).result(scenario, &sandbox);

    start.restore(&sandbox);
    let spawn = |_| {
        let mut tick = sandbox.command(&["tick", "--json"]);
        tick.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let ticks: Vec<_> = (0..8).map(spawn).collect();
    let runs = ticks.into_iter().map(|tick| Run::from(tick.wait_with_output().unwrap()).ok());
    assert!(runs.filter(|run| run.outcome() == "worked").count() > 0);
    sandbox.settle();
    undisturbed
        .assert_same(&Snapshot::of(&sandbox).result(scenario, &sandbox), "eight ticks at once");
}

/// An engine need not read every file, but must not overwrite one that it could not read.
pub fn newer_or_damaged_state_is_refused_by_name(scenario: &Scenario) {
    let (sandbox, _kept) = scenario.arranged();
    sandbox.tick().ok();
    let start = Snapshot::of(&sandbox);
    let entries = fs::read_dir(sandbox.state("")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|e| e == "json")).collect();
    for path in &files {
        let name = path.file_name().unwrap().to_str().unwrap();
        let whole = sandbox.read(path);
        let newer = pattern!(r#""version": *\d+"#).replace(&whole, r#""version": 999"#);
        assert_ne!(newer, whole, "{name} has no format version");
        for broken in [&newer, &whole[..whole.floor_char_boundary(whole.len() / 2)]] {
            fs::write(path, broken).unwrap();
            let run = sandbox.tick();
            if run.code != Some(0) {
                run.exits(1).says(name);
            }
            assert_eq!(sandbox.read(path), broken, "{name} was not left untouched");
            start.restore(&sandbox);
        }
    }
}

pub fn the_log_and_status_tell_the_story(scenario: &Scenario) {
    let (sandbox, _kept) = scenario.arranged();
    assert!(sandbox.run(&["status", "--json"]).ok().json()["queued"].as_u64() > Some(0));
    sandbox.run(&["doctor"]).ok();
    let report = sandbox.tick().ok().json();
    assert_eq!(report["outcome"], "worked");
    for output in report["outputs"].as_array().unwrap() {
        assert!(sandbox.path(output.as_str().unwrap()).exists(), "{output} does not exist");
    }
    sandbox.settle();

    let log = sandbox.log();
    for line in log.lines() {
        assert!(Entry::parse(line).is_some() && line.matches('|').count() == 4, "{line}");
    }
    assert_eq!(sandbox.run(&["log", "-n", "9999"]).ok().stdout, log);
    let subject = report["subject"].as_str().unwrap();
    let about = sandbox.run(&["log", "--subject", subject]).ok().stdout;
    assert!(
        !about.is_empty() && about.lines().all(|line| line.contains(&format!("| {subject} |")))
    );

    assert_eq!(sandbox.run(&["status", "--check", "--json"]).ok().json()["queued"], 0);
    sandbox.advance(Duration::from_secs(12 * 60 * 60));
    sandbox.run(&["status"]).ok().says("ticks have stopped");
    sandbox.run(&["status", "--check"]).exits(1);
}

/// The rule of healing: after each fault, ticks alone finish the work and leave no need.
pub fn work_goes_on_when_a_fault_has_passed(scenario: &Scenario) {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    let clock_a_year_ahead = |sandbox: &Sandbox| {
        let now = sandbox.now();
        // A setting that is refused makes a tick that sees the time and does no work.
        let config = fs::read(sandbox.state("config.toml")).unwrap_or_default();
        sandbox.config("tick_minuts = 1");
        sandbox.tick().exits(1);
        sandbox.config(config);
        sandbox.advance(365 * DAY);
        sandbox.tick();
        sandbox.set_now(now);
    };
    let empty_replies = |sandbox: &Sandbox| {
        let uses_models = sandbox.run(&["status"]).stdout.lines().any(|line| {
            line.trim().strip_prefix("Model").is_some_and(|model| model.trim() != "none")
        });
        for _ in (0..4).filter(|_| uses_models) {
            let run = sandbox.run(&["tick", "--set", "model=command:true"]);
            assert!(matches!(run.code, Some(0 | 75)), "{run}");
        }
    };
    let kills_days_apart = |sandbox: &Sandbox| {
        let now = sandbox.now();
        for days in [6, 4, 2] {
            sandbox.set_now(now.minus(days * DAY));
            let before = Snapshot::of(sandbox);
            let is_in_a_step = |point: usize| {
                before.restore(sandbox);
                let marker = || fs::read(sandbox.state("started.json")).ok();
                let earlier = marker();
                let killed = sandbox.run_failing(&["tick"], "kill", point);
                killed.is_none() || marker().is_some_and(|marker| Some(marker) != earlier)
            };
            (1..).any(is_in_a_step);
        }
        sandbox.set_now(now);
    };
    let (sandbox, _kept) = scenario.arranged();
    let (start, now) = (Snapshot::of(&sandbox), sandbox.now());
    let faults = [
        ("a clock a year ahead", clock_a_year_ahead as fn(&Sandbox)),
        ("empty replies", empty_replies),
        ("kills days apart", kills_days_apart),
    ];
    for (name, fault) in faults {
        start.restore(&sandbox);
        sandbox.set_now(now);
        fault(&sandbox);
        sandbox.settle();
        let status = sandbox.run(&["status", "--json"]).ok().json();
        let is_done = status["queued"] == 0 && status["healthy"] == true;
        assert!(is_done, "after {name}: {status:#}\n{}", sandbox.log());
    }
}

pub fn timers_and_completions_are_printed(scenario: &Scenario) {
    let sandbox = Sandbox::new(scenario.binary);
    sandbox.run(&["timer", "print", "--format", "systemd"]).ok().says("OnCalendar=");
    sandbox.run(&["timer", "print", "--format", "launchd"]).ok().says("<string>tick</string>");
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&["completions", shell]).ok().says("dry-run");
    }
}
