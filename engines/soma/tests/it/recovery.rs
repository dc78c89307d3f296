//! Failed agents, the recovery guide, `resume` and `cancel`, and a vault that fails midway.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use substrate::testing::{Response, Say, eventually};

use crate::fixture::*;

fn refusals<const N: usize>() -> [Say; N] {
    std::array::from_fn(|_| "MALFORMED_PAYLOAD: the message has no trend that can be used.".into())
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_failed_agent_gets_its_row_keeps_the_temp_notes_and_shows_the_guide() {
    let rig = Rig::with("hw", refusals::<2>());
    let report = rig.go().exits(1).stdout;
    assert!(report.starts_with("⛔ SOMA RUN — FAILED"));
    assert!(
        report.contains("  TI  → ✅ COMPLETED\n  HW  → ⛔ FAILED ⚠️ RETRY:1\n  CR  → ⏭️ SKIPPED\n")
    );
    assert_eq!(report.split_once("LOGGING:\n").unwrap().1, include_str!("recovery.txt"));
    assert!(rig.row(TI_LOG).ends_with("| yes"));
    assert_eq!(rig.row(HW_LOG), "0/5 | n/a | n/a | n/a | FAILED | RETRY:1");
    assert_eq!(rig.temp_notes(), [format!("soma-run-{ID}-hw.md"), format!("soma-run-{ID}-ti.md")]);
    assert_eq!(
        rig.note(&format!("temp/soma-run-{ID}-ti.md")),
        format!("# TI Output — soma-run {ID}\n\n{}", finding())
    );

    assert_eq!(rig.tick().ok().outcome(), "idle", "a tick makes no third call");
    rig.run(&["status", "--check"]).exits(1).says(&format!("soma resume {ID}"));
    rig.run(&["cancel", ID]).ok();
    rig.run(&["status", "--check"]).ok();
    assert_eq!((rig.model.count("hw"), rig.temp_notes().len()), (2, 2));
}

#[test]
fn resume_restarts_at_the_failed_step_and_repeats_no_row() {
    for (role, log, calls) in
        [("ti", TI_LOG, [5, 1, 1]), ("hw", HW_LOG, [1, 5, 1]), ("cr", CR_LOG, [1, 1, 5])]
    {
        let rig = Rig::with(role, refusals::<4>());
        rig.go().exits(1).says("RECOVERY GUIDE");
        rig.run(&["resume", ID]).exits(1);
        rig.run(&["resume", ID]).ok().says("🚀 SOMA RUN — COMPLETE");
        rig.run(&["resume", ID]).ok().says("already over");
        assert_eq!(["ti", "hw", "cr"].map(|role| rig.model.count(role)), calls);
        for other in [TI_LOG, HW_LOG, CR_LOG] {
            let failed: Vec<_> = rig.rows(other).iter().map(|row| row.contains("FAILED")).collect();
            assert_eq!(
                failed,
                if other == log { &[true, false][..] } else { &[false] },
                "{role}, {other}"
            );
        }
        assert_eq!((rig.rows(WINNERS).len(), rig.temp_notes().len()), (2, 0));
        assert_eq!(rig.run(&["review", "--json"]).ok().json()["unreadable"], serde_json::json!([]));
    }
    Rig::new(sound).run(&["resume", "../config"]).exits(2).says("`soma status`");
}

#[test]
fn resume_passes_on_a_corrected_temp_note() {
    let rig = Rig::with("hw", refusals::<2>());
    rig.go().exits(1);
    let corrected = format!(
        "\u{feff}# TI Output — soma-run {ID}\r\n\r\nTREND: {TREND}\r\nANGLE: My own angle\r\n"
    );
    rig.put(&format!("temp/soma-run-{ID}-ti.md"), corrected);
    rig.run(&["resume", ID]).ok();
    assert!(
        rig.prompts("hw")[2].contains(&format!("text\nTREND: {TREND}\nANGLE: My own angle\n`"))
    );
}

#[test]
fn temp_notes_that_cannot_be_written_do_not_stop_a_run() {
    let rig = Rig::new(sound);
    rig.put("temp", "a file where the folder should be");
    rig.go().ok().says("TI's temp note: cannot write");
    assert_eq!(rig.rows(CR_LOG).len(), 1);
}

#[test]
fn a_log_that_turns_read_only_midway_loses_nothing() {
    let log = Arc::new(OnceLock::<PathBuf>::new());
    let place = Arc::clone(&log);
    let rig = Rig::new(move |asked| {
        if asked.role == "cr" {
            set_mode(place.get().unwrap(), 0o444);
        }
        sound(asked)
    });
    rig.put(CR_LOG, "## Entries\n");
    log.set(rig.state("vault").join(CR_LOG)).unwrap();
    rig.go()
        .exits(1)
        .says("CR evo-log    → ⛔ failed")
        .says("Log write failed")
        .says("preserved for recovery");
    set_mode(log.get().unwrap(), 0o644);
    rig.tick().ok();
    assert_eq!([TI_LOG, HW_LOG, CR_LOG, WINNERS].map(|log| rig.rows(log).len()), [1, 1, 1, 2]);
    assert_eq!(rig.model.asked().len(), 5);
}

#[test]
fn a_run_killed_during_a_call_is_finished_by_a_tick_in_the_vault_it_was_given() {
    let rig = Rig::with("cr", [Response::hang().into()]);
    let mut command = rig.command(&["run", INPUT, "--set", "vault=My Vault"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("CR is called", || rig.model.count("cr") == 1);
    child.kill().and_then(|()| child.wait()).unwrap();
    rig.tick().ok();
    let rows = |log| rig.read(rig.path("My Vault").join(log)).matches("2026-05-16 |").count();
    assert_eq!([TI_LOG, HW_LOG, CR_LOG, WINNERS].map(rows), [1, 1, 1, 2]);
    assert_eq!(["ti", "hw", "cr"].map(|role| rig.model.count(role)), [1, 1, 2]);
}

#[test]
fn add_and_cancel_do_not_wait_for_a_tick_which_then_stops() {
    let released = Arc::new(AtomicBool::new(false));
    let gate = Arc::clone(&released);
    let rig = Rig::new(move |asked| {
        eventually("the run is cancelled", || gate.load(SeqCst));
        sound(asked)
    });
    rig.run(&["add", INPUT]).ok();
    let mut tick =
        rig.command(&["tick"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("TI is called", || rig.model.count("ti") == 1);
    rig.run(&["add", "Harbour Board opened a second pier today"]).ok();
    rig.run(&["cancel", ID]).ok();
    released.store(true, SeqCst);
    assert!(tick.wait().unwrap().success());
    assert_eq!((rig.model.asked().len(), rig.rows(TI_LOG).len()), (1, 0));
    assert_eq!(rig.run(&["status", "--json"]).json()["queued"], 1);
}
