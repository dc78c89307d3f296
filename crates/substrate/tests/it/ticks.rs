//! Attempts, deadlines, clocks, children and `on_attention`.

use std::{process::Stdio, time::Duration};

use substrate::testing::{Run, Sandbox, eventually};

use crate::probe;

const HOUR: Duration = Duration::from_secs(60 * 60);

/// A probe with one item queued, whose steps run `script`.
pub fn with_step(script: &str) -> Sandbox {
    let sandbox = probe();
    sandbox.script("step", script);
    sandbox.script("tell", "cat >> \"$HOME/told\"");
    sandbox.write("user/told", "");
    sandbox.config("step = \"step\"\non_attention = \"tell\"\n");
    sandbox.run(&["add", "first"]).ok();
    sandbox
}

/// Notes its process id, and then waits until the test lets it go.
pub const BLOCKING: &str =
    "echo $$ > \"$HOME/pid\"; until [ -e \"$HOME/go\" ]; do sleep 0.02; done";

pub fn wait_for_step(sandbox: &Sandbox) -> String {
    let read = || std::fs::read_to_string(sandbox.path("user/pid")).unwrap_or_default();
    eventually("the step has begun", || read().ends_with('\n'));
    read().trim().to_owned()
}

#[test]
fn three_failures_set_an_item_aside_and_tell_a_person_once() {
    let sandbox = with_step("echo no good >&2; exit 1");
    let tick = &["tick"][..];
    let first = sandbox.transcript(&[tick, tick]);
    assert_eq!(sandbox.read("user/told"), "");
    let rest = sandbox.transcript(&[tick, tick, &["status", "--check"], &["log"]]);
    insta::assert_snapshot!(format!("{first}\n{rest}"));
    let told = sandbox.read("user/told");
    assert!(told.starts_with("probe: first: `step` failed") && told.lines().count() == 1, "{told}");

    sandbox.script("step", "true");
    sandbox.run(&["retry", "first"]).ok();
    assert_eq!(sandbox.settle(), 1);
    sandbox.run(&["status", "--check"]).ok();
}

#[test]
fn a_first_run_from_help_to_log() {
    let commands: [&[&str]; 9] = [
        &["--help"],
        &["init", "--set", "out.folder=done"],
        &["doctor"],
        &["tick"],
        &["add", "first"],
        &["tick", "--dry-run"],
        &["tick", "--json"],
        &["status"],
        &["log"],
    ];
    insta::assert_snapshot!(probe().transcript(&commands));
}

#[test]
fn spans_are_shown_only_when_asked_for() {
    let sandbox = with_step("true");
    assert_eq!(sandbox.run(&["tick"]).ok().stderr, "");
    let span = r#"work{work=finish next}:phase{subject="next" revision=""}:program{name="step""#;
    for (flags, filter) in [(&["tick", "-v"][..], ""), (&["tick"], "substrate=debug")] {
        sandbox.run(&["add", "next"]).ok();
        let mut tick = sandbox.command(flags);
        tick.env("RUST_LOG", filter);
        Run::of(tick, "").ok().says("tick{number=").says(span);
    }
}

#[test]
fn three_crashes_set_an_item_aside() {
    let sandbox = with_step("kill -9 $PPID");
    for _ in 0..3 {
        assert_eq!(sandbox.tick().code, None);
    }
    assert_eq!(sandbox.tick().ok().outcome(), "idle");
    assert!(sandbox.events("set aside")[0].detail.contains("was killed"));
}

#[test]
fn an_outage_uses_no_attempt_and_needs_a_person_after_a_day() {
    let sandbox = with_step("exit 75");
    for _ in 0..4 {
        assert_eq!(sandbox.tick().exits(75).outcome(), "waiting");
    }
    assert_eq!(sandbox.events("waiting").len(), 1);
    sandbox.run(&["status", "--check"]).ok();

    sandbox.advance(25 * HOUR);
    sandbox.tick().exits(75);
    sandbox.tick().exits(75);
    sandbox.run(&["status", "--check"]).exits(1).says("has had to wait");
    assert_eq!(sandbox.read("user/told").lines().count(), 1);

    sandbox.script("step", "true");
    assert_eq!(sandbox.settle(), 1);
}

#[test]
fn a_full_disk_uses_no_attempt() {
    let sandbox = with_step("true");
    // The step's own change begins at the fifth write.
    for _ in 0..4 {
        sandbox.run_failing(&["tick"], "full", 5).unwrap().exits(1).says("free some disk space");
    }
    assert_eq!(sandbox.settle(), 1);
    assert!(!sandbox.state("attempts.json").exists());
}

#[test]
fn the_next_tick_logs_a_crash_a_full_disk_a_sleep_and_a_change_of_the_clock() {
    let sandbox = with_step("true");
    let told = |event: &str| -> Vec<String> {
        (0..2).for_each(|_| drop(sandbox.tick().ok()));
        sandbox.events(event).into_iter().map(|entry| entry.detail).collect()
    };
    sandbox.run_failing(&["tick"], "full", 5).unwrap();
    assert!(told("interrupted")[0].starts_with("tick 1, begun at 2026-05-16T09:00:00Z, did not"));
    sandbox.run_failing(&["tick"], "full", 1).unwrap();
    assert!(matches!(&told("interrupted")[..], [_, last] if last.contains("left no record")));

    sandbox.advance(24 * HOUR);
    assert_eq!(told("woke"), [""; 0]);
    sandbox.advance(72 * HOUR);
    assert_eq!(told("woke"), ["no tick was recorded for 3 days, since 2026-05-17T09:00:00Z"]);

    sandbox.set_now("2026-05-10T09:00:00Z");
    assert!(matches!(&told("clock")[..], [only] if only.starts_with("set back by 10 days")));
    sandbox.set_now("2026-05-20T10:00:00Z");
    assert_eq!((told("clock").len(), told("woke").len()), (2, 1));
}

#[test]
fn status_and_doctor_finish_a_change_that_was_cut_short() {
    for command in ["status", "doctor"] {
        let sandbox = probe();
        // The fifth write of `add` is its log line, after the queue is in place.
        sandbox.run_failing(&["add", "first"], "kill", 5).unwrap().says("log.md");
        sandbox.run(&[command]).ok();
        assert_eq!([sandbox.events("added").len(), sandbox.events("recovered").len()], [1, 1]);
    }
}

#[test]
fn a_message_that_was_not_delivered_is_sent_again() {
    let sandbox = with_step("true");
    sandbox.forbid("step");
    sandbox.script("tell", "exit 1");
    (0..3).for_each(|_| drop(sandbox.tick().exits(1).says("warning: on_attention")));
    assert_eq!([sandbox.events("not notified").len(), sandbox.events("failed").len()], [1, 1]);
    sandbox.script("tell", "cat >> \"$HOME/told\"");
    sandbox.tick().exits(1);
    sandbox.tick().exits(1);
    assert_eq!(sandbox.read("user/told").matches("`step` is not on PATH").count(), 1);
}

#[test]
fn a_tick_starts_no_step_after_its_deadline() {
    let sandbox = with_step("true");
    let run = sandbox.run(&["tick", "--json", "--set", "tick_minutes=0"]).ok();
    assert_eq!(run.says("the next tick goes on").outcome(), "worked");
    assert_eq!(sandbox.read(sandbox.state("first.txt")), "step 1\n");
    assert_eq!(sandbox.settle(), 1);
    assert_eq!(sandbox.read(sandbox.state("first.txt")), "step 1\nstep 2\n");
}

#[test]
fn commands_return_during_a_long_tick_and_nothing_is_lost() {
    let sandbox = with_step(BLOCKING);
    let tick = sandbox.command(&["tick"]).stdout(Stdio::piped()).spawn().unwrap();
    wait_for_step(&sandbox);
    sandbox.run(&["add", "second"]).ok();
    sandbox.run(&["status", "--check"]).ok().says("running now");
    sandbox.write("user/go", "");
    Run::from(tick.wait_with_output().unwrap()).ok();
    assert_eq!(sandbox.tick().ok().json()["subject"], "second");
}

#[test]
fn twenty_commands_at_once_lose_nothing() {
    let sandbox = probe();
    let spawn = |n: u32| sandbox.command(&["add", &n.to_string()]).stdout(Stdio::null()).spawn();
    for mut child in (0..20).map(spawn).collect::<Result<Vec<_>, _>>().unwrap() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(sandbox.run(&["status", "--json"]).json()["queued"], 20);
    assert_eq!(sandbox.events("added").len(), 20);
}

#[test]
fn a_killed_tick_leaves_no_child() {
    let sandbox = with_step(BLOCKING);
    let mut tick = sandbox.command(&["tick"]).spawn().unwrap();
    let pid = wait_for_step(&sandbox);
    tick.kill().unwrap();
    tick.wait().unwrap();
    eventually("the step's program has gone", || {
        let mut ps = std::process::Command::new("ps");
        ps.args(["-o", "stat=", "-p", &pid]);
        matches!(Run::of(ps, "").stdout.trim().chars().next(), None | Some('Z'))
    });
}

#[test]
fn nothing_is_sent_while_the_clock_is_behind_but_a_rehearsal_holds_nothing_back() {
    let sandbox = probe();
    sandbox.set_now("2999-01-01T00:00:00Z");
    sandbox.tick().ok();
    sandbox.run(&["add", "first"]).ok();
    sandbox.set_now("2998-01-01T00:00:00Z");
    sandbox.tick().exits(75).says("the clock is earlier than the last tick");
    sandbox.tick().exits(75);
    sandbox.use_real_clock();
    assert_eq!(sandbox.settle(), 1);
}

#[test]
fn a_power_cut_that_empties_the_heartbeat_keeps_the_tick_numbers() {
    let sandbox = with_step("true");
    sandbox.settle();
    sandbox.write(sandbox.state("tick.json"), "");
    sandbox.run(&["add", "second"]).ok();
    sandbox.tick().ok();
    assert_eq!(sandbox.events("stepped").last().unwrap().actor, "tick 3");
}

#[test]
fn log_follow_prints_new_lines() {
    use std::io::{BufRead, BufReader};
    let sandbox = with_step("true");
    let mut follow = sandbox.command(&["log", "--follow", "--subject", "second"]);
    let mut follow = follow.stdout(Stdio::piped()).spawn().unwrap();
    sandbox.run(&["add", "second"]).ok();
    let line = BufReader::new(follow.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    follow.kill().unwrap();
    follow.wait().unwrap();
    assert_eq!(line, "- 2026-05-16T09:00:00Z | operator | added | second | -");
}
