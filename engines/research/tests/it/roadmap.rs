//! The roadmap, its commands, and the order and pace of work.

use std::time::Duration;

use substrate::testing::Run;

use crate::desk::{Desk, papers_committed};

#[test]
fn topics_go_by_tier_then_priority_and_no_faster_than_the_daily_limit() {
    let desk = Desk::new();
    desk.set("papers_per_day=2");
    desk.run(&["add", "Tides", "--slug", "urgent", "--priority", "-1"]).ok();
    desk.run(&["add", "Tides", "--slug", "best", "--tier", "s"]).ok();
    let listed = desk.run(&["roadmap", "--json"]).ok().json();
    assert_eq!(
        [0, 1, 2].map(|at| listed[at]["slug"].as_str().unwrap()),
        ["best", "urgent", "tides"]
    );

    assert_eq!(desk.settle(), 2);
    desk.tick().ok().says("papers_per_day (2) is used up");
    desk.advance(Duration::from_secs(15 * 60 * 60));
    assert_eq!(desk.settle(), 1);
    let shipped: Vec<String> =
        desk.events("shipped").into_iter().map(|entry| entry.subject).collect();
    assert_eq!(shipped, ["best", "urgent", "tides"]);
    desk.run(&["retry", "best"]).exits(2).says("never overwritten");
}

#[test]
fn a_tick_stops_at_its_deadline_and_a_rejection_between_phases_holds() {
    let desk = Desk::new();
    desk.set("tick_minutes=0");
    for next in ["draft", "verify", "ship"] {
        desk.tick().ok();
        assert_eq!(desk.show("tides")["phase"], next);
    }
    desk.run(&["reject", "Tides"]).ok();
    assert_eq!((desk.settle(), papers_committed(&desk.site)), (0, 0));
}

#[test]
fn a_typed_roadmap_is_followed_and_kept() {
    let desk = Desk::new();
    let typed = "\u{feff}[{\"Title\": \"Tides\", \"Status\": \"Proposed\", \"why\": \"for the café\"},\r\n    {\"title\": \"Fog\", \"tier\": \"Z\"}]";
    desk.write(desk.state("roadmap.json"), typed);
    desk.tick().ok().says("topic 2 of roadmap.json is skipped");
    desk.run(&["status", "--check"])
        .exits(1)
        .says("not one of S, A, B, C")
        .says("a proposed topic");
    desk.run(&["approve", "tides"]).ok();
    desk.ships();
    let saved = desk.read(desk.state("roadmap.json"));
    assert!(saved.starts_with('\u{feff}'));
    for kept in ["\"Status\": \"shipped\",\r\n", "for the café", "\"tier\": \"Z\""] {
        assert!(saved.contains(kept), "{saved}");
    }
}

#[test]
fn wrong_names_are_refused_with_the_next_step() {
    let desk = Desk::new();
    desk.run(&["add", "TIDES!"]).exits(2).says("already has `tides`");
    desk.run(&["add", " "]).exits(2).says("needs a word");
    desk.run(&["add", "Fog", "--slug", "../fog"]).exits(2).says("not a slug");
    desk.run(&["show", "tide"]).exits(2).says("did you mean `tides`?");
    desk.run(&["tick", "--set", "tiers.primary=['https://example.org']"]).says("only the host");
}

#[test]
fn a_model_that_was_asked_for_is_never_passed_over() {
    let desk = Desk::new();
    let with_model = |args: &[&str]| {
        let mut command = desk.command(args);
        command.env("SIBLINGS_MODEL", "files");
        Run::of(command, "")
    };
    with_model(&["tick", "--dry-run"]).ok().says("start tides");
    with_model(&["add", "Tides", "--slug", "full", "--tier", "S"]).ok();

    with_model(&["tick", "--set", "model=none"]).ok().says("tides.md");
    desk.tick().ok().says("full was added for a model");
    desk.run(&["status", "--check"]).exits(1);
    desk.run(&["retry", "full"]).ok();
    desk.ships();
}

#[test]
fn a_phase_that_keeps_dying_is_blocked() {
    let desk = Desk::new();
    let git = std::fs::read_link(desk.path("bin/git")).unwrap();
    desk.script(
        "git",
        &format!(
            "case \"$*\" in *hash-object*) kill -9 $PPID; exit;; esac\nexec '{}' \"$@\"",
            git.display()
        ),
    );
    for _ in 0..3 {
        assert_eq!(desk.tick().code, None);
    }
    desk.tick().exits(1).says("three starts of its ship phase");
    desk.allow("git");
    desk.run(&["retry", "tides"]).ok();
    desk.ships();
}
