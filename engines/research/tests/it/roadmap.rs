//! The roadmap, its commands, and the order and pace of work.

use std::time::Duration;

use substrate::testing::Run;

use crate::home::{Home, papers_committed};

#[test]
fn topics_go_by_tier_then_priority_and_no_faster_than_the_daily_limit() {
    let home = Home::new();
    home.set("papers_per_day=2");
    home.run(&["add", "Tides", "--slug", "urgent", "--priority", "-1"]).ok();
    home.run(&["add", "Tides", "--slug", "best", "--tier", "s"]).ok();
    let listed = home.run(&["roadmap", "--json"]).ok().json();
    assert_eq!(
        [0, 1, 2].map(|at| listed[at]["slug"].as_str().unwrap()),
        ["best", "urgent", "tides"]
    );

    assert_eq!(home.settle(), 2);
    home.tick().ok().says("papers_per_day (2) is used up");
    home.advance(Duration::from_secs(15 * 60 * 60));
    assert_eq!(home.settle(), 1);
    let shipped: Vec<String> =
        home.events("shipped").into_iter().map(|entry| entry.subject).collect();
    assert_eq!(shipped, ["best", "urgent", "tides"]);
    home.run(&["retry", "best"]).exits(2).says("never overwritten");
}

#[test]
fn a_tick_stops_at_its_deadline_and_a_rejection_between_phases_holds() {
    let home = Home::new();
    home.set("tick_minutes=0");
    for next in ["draft", "verify", "ship"] {
        home.tick().ok();
        assert_eq!(home.show("tides")["phase"], next);
    }
    home.run(&["reject", "Tides"]).ok();
    assert_eq!((home.settle(), papers_committed(&home.site)), (0, 0));
}

#[test]
fn a_typed_roadmap_is_followed_and_kept() {
    let home = Home::new();
    let typed = "\u{feff}[{\"Title\": \"Tides\", \"Status\": \"Proposed\", \"why\": \"for the café\"},\r\n    {\"title\": \"Fog\", \"tier\": \"Z\"}]";
    home.write(home.state("roadmap.json"), typed);
    home.tick().ok().says("topic 2 of roadmap.json is skipped");
    home.run(&["status", "--check"])
        .exits(1)
        .says("not one of S, A, B, C")
        .says("a proposed topic");
    home.run(&["approve", "tides"]).ok();
    home.ships();
    let saved = home.read(home.state("roadmap.json"));
    assert!(saved.starts_with('\u{feff}'));
    for kept in ["\"Status\": \"shipped\",\r\n", "for the café", "\"tier\": \"Z\""] {
        assert!(saved.contains(kept), "{saved}");
    }
}

#[test]
fn wrong_names_are_refused_with_the_next_step() {
    let home = Home::new();
    home.run(&["add", "TIDES!"]).exits(2).says("already has `tides`");
    home.run(&["add", " "]).exits(2).says("needs a word");
    home.run(&["add", "Fog", "--slug", "../fog"]).exits(2).says("not a slug");
    home.run(&["show", "tide"]).exits(2).says("did you mean `tides`?");
    home.run(&["tick", "--set", "tiers.primary=['https://example.org']"]).says("only the host");
}

#[test]
fn a_model_that_was_asked_for_is_never_passed_over() {
    let home = Home::new();
    let with_model = |args: &[&str]| {
        let mut command = home.command(args);
        command.env("SIBLINGS_MODEL", "files");
        Run::of(command, "")
    };
    with_model(&["tick", "--dry-run"]).ok().says("start tides");
    with_model(&["add", "Tides", "--slug", "full", "--tier", "S"]).ok();

    with_model(&["tick", "--set", "model=none"]).ok().says("tides.md");
    home.tick().ok().says("full was added for a model");
    home.run(&["status", "--check"]).exits(1);
    home.run(&["retry", "full"]).ok();
    home.ships();
}

#[test]
fn a_phase_that_keeps_dying_is_blocked() {
    let home = Home::new();
    let git = std::fs::read_link(home.path("bin/git")).unwrap();
    home.script(
        "git",
        &format!(
            "case \"$*\" in *hash-object*) kill -9 $PPID; exit;; esac\nexec '{}' \"$@\"",
            git.display()
        ),
    );
    for _ in 0..3 {
        assert_eq!(home.tick().code, None);
    }
    home.tick().exits(1).says("three starts of its ship phase");
    home.allow("git");
    home.run(&["retry", "tides"]).ok();
    home.ships();
}
