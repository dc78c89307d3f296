//! When reels go out, through a command that notes what it is given.

use std::time::Duration;

use serde_json::Value;
use substrate::testing::Snapshot;

use crate::{Site, paper};

const ON: &str = "publisher = 'command:post'\nslots = ['09:00']\n";
const POST: &str = "cat >> ~/sent; echo Done: https://tube.example/1";
const DAY: Duration = Duration::from_secs(86_400);

fn site(config: &str) -> Site {
    let site = Site::new(config);
    site.script("post", POST);
    site.commit("ebb", &["Ebb tides."]);
    site
}

fn deliveries(site: &Site) -> Vec<Value> {
    let lines = std::fs::read_to_string(site.path("user/sent")).unwrap_or_default();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The slugs sent so far, once `days` more have passed.
fn sent_after(site: &Site, days: u32) -> Vec<String> {
    site.advance(DAY * days);
    site.settle();
    deliveries(site).iter().map(|reel| reel["slug"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_reel_goes_out_a_slot_and_a_new_paper_goes_before_the_backlog() {
    let site = site(ON);
    site.commit("neap", &["Neap tides."]);
    site.commit("slack", &["Slack tides."]);
    assert_eq!(sent_after(&site, 0), ["ebb"]);
    let reel = &deliveries(&site)[0];
    assert_eq!(reel["video"], site.file("ebb.mp4").to_str().unwrap());
    assert_eq!(
        (&reel["captions"]["youtube_title"], &reel["quotables"][0]["text"]),
        (&"Tides".into(), &"Ebb tides.".into())
    );

    site.advance(DAY / 2);
    site.commit("spring", &["Spring tides."]);
    assert_eq!(sent_after(&site, 0), ["ebb"]);
    insta::assert_snapshot!(site.shown(&["tick", "status"]));
    assert_eq!(sent_after(&site, 9), ["ebb", "spring"], "downtime is not made up");
    site.run(&["render", "ebb", "--force"]).ok();
    (0..3).for_each(|_| drop(sent_after(&site, 1)));
    assert_eq!(sent_after(&site, 1), ["ebb", "spring", "neap", "slack"]);
}

#[test]
fn an_older_reel_goes_out_only_when_asked_and_never_after_done() {
    let site = site("");
    site.commit("neap", &["Neap tides."]);
    site.settle();
    site.configure(ON);
    site.run(&["render", "ebb", "--force"]).ok();
    std::fs::remove_file(site.file("neap.json")).unwrap();
    assert!(sent_after(&site, 0).is_empty());
    insta::assert_snapshot!(site.shown(&[
        "approve ebb",
        "done neap --url https://tube.example/9",
        "approve neap",
        "resolve ebb --sent",
        "tick --dry-run",
    ]));
    assert_eq!(sent_after(&site, 1), ["ebb"]);
    site.run(&["resolve", "neap", "--not-sent"]).ok();
    assert_eq!(sent_after(&site, 1), ["ebb"], "undoing `done` queues nothing");
}

#[test]
fn approval_is_of_one_video_and_the_paper_is_read_again_before_sending() {
    let site = site(&format!("{ON}require_approval = true"));
    assert!(sent_after(&site, 0).is_empty());
    site.run(&["approve", "ebb"]).ok();
    site.run(&["render", "ebb", "--force", "--hook", "Low water"]).ok();
    assert!(sent_after(&site, 1).is_empty());
    site.run(&["status", "--check"]).ok().says("reel approve ebb");
    site.run(&["approve", "ebb"]).ok();

    site.commit("ebb", &["Ebb tides, corrected."]);
    assert!(sent_after(&site, 1).is_empty());
    site.run(&["status"]).says("words that its paper no longer has");
    site.repo.commit_paper(
        "ebb",
        paper("Tides", &["Ebb tides."]).replacen("title", "status: draft\ntitle", 1),
    );
    assert!(sent_after(&site, 1).is_empty());
    site.commit("ebb", &["Ebb tides."]);
    site.run(&["skip", "ebb"]).ok();
    assert!(sent_after(&site, 1).is_empty());
    site.run(&["retry", "ebb"]).ok();
    assert_eq!(sent_after(&site, 1), ["ebb"]);
}

#[test]
fn a_command_that_fails_leaves_the_outcome_to_a_person_unless_it_asks_for_another_try() {
    let site = site(ON);
    site.tick().ok();
    site.script("post", "exit 75");
    (0..4).for_each(|_| drop(site.tick().exits(75)));
    site.script("post", "echo half way >&2; exit 3");
    insta::assert_snapshot!(site.shown(&["tick", "status --check"]));
    site.script("post", POST);
    assert!(sent_after(&site, 1).is_empty());
    site.run(&["resolve", "ebb", "--not-sent"]).ok();
    assert_eq!(sent_after(&site, 0), ["ebb"]);
}

#[test]
fn a_kill_at_any_write_never_runs_the_command_twice() {
    let site = site(ON);
    site.tick().ok();
    let start = Snapshot::of(&site);
    for point in 1.. {
        start.restore(&site);
        if site.run_failing(&["tick"], "kill", point).is_none() {
            return assert!(point > 4);
        }
        (0..2).for_each(|_| drop(site.tick()));
        if !site.events("in doubt").is_empty() {
            let truth = if deliveries(&site).is_empty() { "--not-sent" } else { "--sent" };
            site.run(&["resolve", "ebb", truth]).ok();
        }
        assert_eq!(sent_after(&site, 1), ["ebb"], "write {point}");
    }
}
