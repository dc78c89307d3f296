//! The owner's hand: what a person wrote, approved or timed is never lost, and a slip is undone.

use substrate::testing::Run;

use crate::mock::{Kind, Live};
use crate::site::{DAY, Site, may, paper, quotables};

const OWN_WORDS: &str = "The gauge has run without a break.";

/// Two queued posts, of which `gauge-1` is edited, approved and moved.
fn worked_on() -> Site {
    let site = Site::new(2, "require_approval = true");
    site.settle();
    site.edit("gauge-1", &format!("1i\\\n{OWN_WORDS}")).ok();
    site.xpost("approve gauge-1");
    site.xpost("move gauge-1 2026-05-20T07:30");
    site
}

#[test]
fn a_morning_at_the_terminal() {
    let site = Site::new(3, "");
    site.tick().ok();
    insta::assert_snapshot!(site.transcript(&[
        &["add", "gauge-1", "2026-05-16 15:00"],
        &["add", "gauge-1"],
        &["unapprove", "gauge"],
        &["unapprove", "gauge-1"],
        &["move", "gauge-1", "2026-05-16 14:00"],
        &["done", "gauge-3"],
        &["undo"],
        &["tick"],
        &["queue"],
        &["preview", "gauge-1"],
        &["papers"],
    ]));
}

#[test]
fn undo_takes_back_each_command_in_turn() {
    let site = worked_on();
    site.repo.commit_paper("gauge-3", paper(3));
    let state = || (site.queue(), site.xpost("papers").stdout, site.outbox());
    let mut earlier = Vec::new();
    for line in [
        "approve --all",
        "edit",
        "unapprove gauge-1",
        "add gauge-3 2026-05-16T14:00",
        "move gauge-2 2026-05-25T09:00",
        "pause",
        "resume",
        "cancel gauge-1",
        "retry gauge-1",
        "retry gauge-2",
        "skip gauge-3",
        "done gauge-1",
    ] {
        earlier.push((line, state()));
        match line {
            "edit" => site.edit("gauge-2", "/dredging/d").ok(),
            _ => site.xpost(line),
        };
    }
    for (line, before) in earlier.into_iter().rev() {
        site.xpost("undo");
        assert_eq!(state(), before, "{line}");
    }
    (0..3).for_each(|_| drop(site.xpost("undo")));
    site.attempt("undo").exits(2).says("no command to undo");
    assert_eq!(site.events("kept").len(), 3, "an edit that is retried or undone is still kept");
}

#[test]
fn undo_stops_at_what_has_been_sent() {
    let live = Live::running(Kind::Bluesky, 2);
    live.xpost("cancel gauge-1");
    live.xpost("move gauge-2 2026-05-16T10:00");
    live.tick_at(may("16T10:00")).ok();
    live.attempt("undo").exits(1).says("gauge-2 has been sent");
    live.xpost("undo");
    assert_eq!(live.calendar(), ["gauge-1 16T22:00 scheduled"]);
}

#[test]
fn an_edit_an_approval_and_a_time_survive_cancel_a_change_and_a_rename() {
    let site = worked_on();
    let parts = site.parts("gauge-1");
    site.xpost("cancel gauge-1");
    site.settle();
    site.xpost("retry gauge-1");
    site.repo.commit_paper("gauge-1", paper(1) + "\nAn afterthought.\n");
    site.settle();
    site.rename("gauge-1", "newlyn");
    site.settle();
    assert_eq!(site.calendar(), ["gauge-2 16T14:00 unapproved", "newlyn 20T07:30 scheduled"]);
    assert_eq!(site.parts("newlyn").concat(), parts.concat().replace("/gauge-1", "/newlyn"));
    assert_eq!(site.outbox(), ["newlyn.txt"]);
}

#[test]
fn a_post_that_its_paper_no_longer_backs_waits_with_its_text() {
    let site = worked_on();
    let parts = site.parts("gauge-1");
    site.repo.commit_paper("gauge-1", paper(1).replace("43.7%", "41.2%"));
    site.settle();
    site.xpost("approve --all").says("gauge-1 still waits");
    assert_eq!((site.parts("gauge-1"), site.outbox()), (parts, vec!["gauge-2.txt".into()]));

    site.xpost("retry gauge-1").says("your text is in");
    site.settle();
    assert_eq!(site.calendar()[1], "gauge-1 20T07:30 unapproved");
    assert!(site.parts("gauge-1").concat().contains("41.2%"));
    let kept = std::fs::read_dir(site.state("kept")).unwrap().next().unwrap().unwrap();
    assert!(site.read(kept.path()).starts_with(OWN_WORDS));
}

#[test]
fn force_overrules_every_check_but_the_networks_limits() {
    let site = Site::new(1, "");
    site.settle();
    let opinion = "I think that Penzance is next, by 2031. RT if you agree.";
    site.edit("gauge-1", &format!("$a\\\n{opinion}")).exits(1).says("--force");
    site.edit("gauge-1 --force", "").ok().says("the operator overrules");
    site.repo.commit_paper("gauge-1", paper(1) + "\nAn afterthought.\n");
    site.settle();
    assert!(site.read(site.state("outbox/gauge-1.txt")).contains(opinion));
    let overlong = format!("1i\\\n{}", "tide ".repeat(50));
    site.edit("gauge-1 --force", &overlong).exits(1).says("the limit is 280");
}

#[test]
fn review_walks_through_the_waiting_posts() {
    let site = Site::new(3, "require_approval = true");
    site.settle();
    let review = site.with_editor("review", "/dredging/d");
    let run = Run::of(review, "e\na\ns\nwhat\nm\nsoon\nm 2026-05-18 09:00\nq\n").ok();
    let asked = |line: &&str| line.contains("to review)") || line.contains("[q]uit");
    insta::assert_snapshot!(run.stdout.lines().filter(asked).collect::<Vec<_>>().join("\n"));
    let expected = [
        "gauge-3 16T14:00 scheduled",
        "gauge-2 16T22:00 unapproved",
        "gauge-1 18T09:00 unapproved",
    ];
    assert_eq!(
        (site.calendar(), site.parts("gauge-3").len()),
        (expected.map(String::from).into(), 3)
    );
}

#[test]
fn an_outbox_post_that_came_due_before_a_correction_is_flagged() {
    let site = Site::new(1, "");
    site.settle();
    site.advance(DAY);
    site.repo.commit_paper("gauge-1", paper(1).replace("43.7%", "41.2%"));
    site.settle();
    let flags = site.read(site.state("drift-flags.md"));
    assert!(flags.contains("perhaps posted") && flags.contains(&quotables(1)[0]), "{flags}");
}

#[test]
fn a_post_placed_by_a_wrong_clock_returns_to_the_horizon() {
    let (site, now) = (Site::new(0, ""), may("16T09:00"));
    site.settle();
    site.repo.commit_paper("gauge-1", paper(1));
    site.set_now(now.plus(365 * DAY));
    site.settle();
    site.set_now(now);
    site.settle();
    assert_eq!(site.queue()[0]["slot_utc"], "2026-05-16T14:00:00Z");
}

#[test]
fn a_link_can_follow_the_front_matters_slug_and_doctor_says_when_it_should() {
    let site = Site::new(0, "");
    site.repo.commit_paper("gauge-1", paper(1).replace("title:", "slug: newlyn\ntitle:"));
    site.xpost("doctor").says("write {page} in place of {slug}");
    site.xpost("preview gauge-1 --set site_url=https://example.org/{page}").says(".org/newlyn");
}
