//! `require_approval`, `approve`, `show` and `check`.

use std::fs;

use crate::desk::{Desk, PAPER, papers_committed};

fn awaiting() -> Desk {
    let desk = Desk::new();
    desk.set("require_approval=true");
    desk.run(&["approve", "tides"]).exits(2).says("no finished draft");
    desk.tick().ok().says("research approve tides");
    desk
}

fn edit_draft(desk: &Desk, from: &str, to: &str) {
    let path = desk.state("papers/tides/draft.md");
    let draft = desk.read(&path);
    assert!(draft.contains(from));
    fs::write(path, draft.replace(from, to)).unwrap();
}

#[test]
fn a_paper_waits_while_the_next_is_written() {
    let desk = awaiting();
    desk.run(&["add", "Tides", "--slug", "second"]).ok();
    assert_eq!(desk.settle(), 1);
    desk.run(&["status", "--check"]).ok().says("research approve second");
    desk.run(&["show", "tides"])
        .ok()
        .says("awaits")
        .says("passed     faithful")
        .says("## Quotable Findings");
    assert_eq!(papers_committed(&desk.site), 0);

    let lock = desk.hold_lock();
    desk.run(&["approve", "tides"]).ok();
    desk.run(&["reject", "second"]).ok();
    drop(lock);
    assert_eq!((desk.settle(), papers_committed(&desk.site)), (1, 1));
    assert_eq!(desk.show("tides")["status"], "shipped");
}

#[test]
fn an_edited_draft_is_checked_and_only_the_approved_text_ships() {
    let desk = awaiting();
    edit_draft(&desk, "16 metres", "61 metres");
    desk.run(&["approve", "tides"]).exits(1).says("61").says("draft.md");
    edit_draft(&desk, "61 metres", "16 metres");
    desk.run(&["approve", "tides"]).ok();

    edit_draft(&desk, "### Resonance", "### Why so high");
    edit_draft(&desk, "\n", "\r\n");
    desk.tick().ok().says("awaits you");
    assert_eq!(papers_committed(&desk.site), 0);
    desk.run(&["approve", "tides"]).ok();
    desk.ships();
    assert!(desk.read(desk.site.path().join(PAPER)).contains("### Why so high\n"));
}

#[test]
fn a_draft_spoiled_after_its_check_is_blocked_and_kept() {
    let desk = awaiting();
    edit_draft(&desk, "in 1966", "in 1866");
    desk.set("require_approval=false");
    desk.tick().exits(1).says("1866");
    desk.run(&["show", "tides"]).ok().says("FAILED     faithful");
    desk.run(&["retry", "tides"]).ok();
    desk.ships();
    assert!(desk.read(desk.state("papers/tides/draft.previous.md")).contains("1866"));
}

#[test]
fn check_uses_the_dossier_when_there_is_one() {
    let desk = awaiting();
    let draft = desk.state("papers/tides/draft.md");
    let run = desk.run(&["check", draft.to_str().unwrap()]).ok();
    assert!(!run.stdout.contains("unchecked"), "{run}");

    let spoiled = desk.read(&draft).replace("16 metres", "61 metres");
    desk.write("tides.md", &spoiled);
    desk.run(&["check", "tides.md"]).exits(1).says("FAILED     faithful");
    desk.write("stranger.md", &spoiled);
    let report = desk.run(&["check", "stranger.md", "--json"]).ok().json();
    assert_eq!(
        (&report["gates"][2]["gate"], &report["gates"][2]["outcome"]),
        (&"faithful".into(), &"unchecked".into())
    );
    desk.run(&["check", "stranger.md", "--set", "tiers.secondary=['example.org']"])
        .ok()
        .says("1 secondary");
    desk.run(&["check", "absent.md"]).exits(1).says("absent.md");
}
