//! `require_approval`, `approve`, `show` and `check`.

use std::fs;

use crate::home::{Home, PAPER, papers_committed};

fn awaiting() -> Home {
    let home = Home::new();
    home.set("require_approval=true");
    home.run(&["approve", "tides"]).exits(2).says("no finished draft");
    home.tick().ok().says("research approve tides");
    home
}

fn edit_draft(home: &Home, from: &str, to: &str) {
    let path = home.state("papers/tides/draft.md");
    let draft = home.read(&path);
    assert!(draft.contains(from));
    fs::write(path, draft.replace(from, to)).unwrap();
}

#[test]
fn a_paper_waits_while_the_next_is_written() {
    let home = awaiting();
    home.run(&["add", "Tides", "--slug", "second"]).ok();
    assert_eq!(home.settle(), 1);
    home.run(&["status", "--check"]).ok().says("research approve second");
    home.run(&["show", "tides"])
        .ok()
        .says("awaits")
        .says("passed     faithful")
        .says("## Quotable Findings");
    assert_eq!(papers_committed(&home.site), 0);

    let lock = home.hold_lock();
    home.run(&["approve", "tides"]).ok();
    home.run(&["reject", "second"]).ok();
    drop(lock);
    assert_eq!((home.settle(), papers_committed(&home.site)), (1, 1));
    assert_eq!(home.show("tides")["status"], "shipped");
}

#[test]
fn an_edited_draft_is_checked_and_only_the_approved_text_ships() {
    let home = awaiting();
    edit_draft(&home, "16 metres", "61 metres");
    home.run(&["approve", "tides"]).exits(1).says("61").says("draft.md");
    edit_draft(&home, "61 metres", "16 metres");
    home.run(&["approve", "tides"]).ok();

    edit_draft(&home, "## Summary", "## Why so high");
    edit_draft(&home, "\n", "\r\n");
    home.tick().ok().says("awaits you");
    assert_eq!(papers_committed(&home.site), 0);
    home.run(&["approve", "tides"]).ok();
    home.ships();
    assert!(home.read(home.site.path().join(PAPER)).contains("## Why so high\n"));
}

#[test]
fn a_draft_spoiled_after_its_check_is_blocked_and_kept() {
    let home = awaiting();
    edit_draft(&home, "in 1966", "in 1866");
    home.set("require_approval=false");
    home.tick().exits(1).says("1866");
    home.run(&["show", "tides"]).ok().says("FAILED     faithful");
    home.run(&["retry", "tides"]).ok();
    home.ships();
    assert!(home.read(home.state("papers/tides/draft.previous.md")).contains("1866"));
}

#[test]
fn check_uses_the_dossier_when_there_is_one() {
    let home = awaiting();
    let draft = home.state("papers/tides/draft.md");
    let run = home.run(&["check", draft.to_str().unwrap()]).ok();
    assert!(!run.stdout.contains("unchecked"), "{run}");

    let spoiled = home.read(&draft).replace("16 metres", "61 metres");
    home.write("tides.md", &spoiled);
    home.run(&["check", "tides.md"]).exits(1).says("FAILED     faithful");
    home.write("stranger.md", &spoiled);
    let report = home.run(&["check", "stranger.md", "--json"]).ok().json();
    assert_eq!(
        (&report["gates"][2]["gate"], &report["gates"][2]["outcome"]),
        (&"faithful".into(), &"unchecked".into())
    );
    home.run(&["check", "stranger.md", "--set", "tiers.secondary=['example.org']"])
        .ok()
        .says("1 secondary");
    home.run(&["check", "absent.md"]).exits(1).says("absent.md");
}
