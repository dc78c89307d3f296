//! Revising a shipped paper when its sources change.

use substrate::testing::Scenario;

use crate::author::{cite, hire, reply};
use crate::home::{BINARY, EVIDENCE, Home, NOTES, PAPER, arrange, history};

const MINE: &str = "The owner loves the sea.";

fn paper(home: &Home) -> String {
    home.read(home.site.path().join(PAPER))
}

fn edit(home: &Home, from: &str, to: &str) {
    assert!(paper(home).contains(from), "{}", paper(home));
    home.site.commit(PAPER, paper(home).replacen(from, to, 1));
}

/// A shipped brief, one of whose figures its source has since corrected.
fn out_of_date() -> Home {
    let home = Home::new();
    home.ships();
    assert!(!home.run(&["status"]).ok().stdout.contains("Out of date"));
    home.write(NOTES[0].0, NOTES[0].1.replace("16 metres", "17 metres"));
    home.run(&["status", "--check"]).ok().says("tides, since fundy.md changed");
    home
}

#[test]
fn a_brief_is_revised_with_the_owners_edits_in_one_approved_commit() {
    let home = out_of_date();
    edit(&home, "## Summary\n", &format!("## In short\n\n{MINE}\n"));
    home.run(&["refresh", "tides"]).ok();
    home.run(&["refresh", "tides"]).exits(2).says("in_flight");
    home.tick().ok().says("the revision awaits you");
    assert_eq!(home.tick().ok().outcome(), "idle");
    let diff = home.show("tides")["diff"].as_str().unwrap().to_owned();
    let has = |sign, words| diff.lines().any(|line| line.starts_with(sign) && line.contains(words));
    assert!(
        has('-', "16 metres") && has('+', "17 metres") && !diff.contains("-## In short"),
        "{diff}"
    );

    home.run(&["approve", "tides"]).ok();
    home.ships();
    let revised = paper(&home);
    assert!(
        revised.contains(MINE) && revised.contains("17 metres") && !revised.contains("16 metres")
    );
    assert!(
        home.read(home.site.path().join(EVIDENCE)).contains(&substrate::files::digest(&revised))
    );
    assert_eq!(
        (history(&home.site)[0].as_str(), history(&home.site).len()),
        ("Revise paper: Tides", 4)
    );
    assert!(!home.run(&["status", "--check"]).ok().stdout.contains("Out of date"));

    // The edit outlives a second revision, which brings the first figure back.
    home.write(NOTES[0].0, NOTES[0].1);
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok();
    home.run(&["approve", "tides"]).ok();
    home.ships();
    assert_eq!(paper(&home), revised.replace("17 metres", "16 metres"));
}

#[test]
fn an_edit_while_the_revision_waits_is_kept_and_needs_a_new_approval() {
    let home = out_of_date();
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok();
    home.run(&["approve", "tides"]).ok();
    edit(&home, "## Summary\n", &format!("## Summary\n\n{MINE}\n"));
    home.tick().ok().says("the revision awaits you");
    home.run(&["approve", "tides"]).ok();
    home.ships();
    assert!(paper(&home).contains(MINE) && paper(&home).contains("17 metres"));
}

#[test]
fn a_rejected_or_needless_revision_leaves_the_paper_shipped() {
    let home = out_of_date();
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok();
    home.run(&["reject", "tides"]).ok().says("The shipped paper stands");
    assert_eq!(home.show("tides")["draft"], paper(&home));

    home.write(NOTES[0].0, NOTES[0].1);
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok().says("change nothing");
    assert_eq!(
        (home.show("tides")["status"].as_str(), history(&home.site).len()),
        (Some("shipped"), 2)
    );
}

#[test]
fn a_model_mends_only_what_its_sources_no_longer_say() {
    let home = Home::new();
    let model = hire(&home, |asked| {
        let mut reply = reply(asked, &[]);
        if let Some(fix) = reply.pointer_mut("/fixes/0/replacement") {
            let mended = "Water sloshes along the bay in about 12 hours, so each tide from the Atlantic arrives in step with the last.";
            *fix = vec![cite(mended, "S1.2")].into();
        }
        reply
    });
    home.ships();
    let (before, calls) = (paper(&home), model.asked().len());
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok().says("change nothing");
    assert_eq!(model.asked().len(), calls);

    home.write(NOTES[0].0, NOTES[0].1.replace("13 hours", "12 hours"));
    home.run(&["refresh", "tides"]).ok();
    home.tick().ok().says("the revision awaits you");
    home.run(&["approve", "tides"]).ok();
    home.ships();
    assert!(before.contains("13 hours") && !paper(&home).contains("13 hours"));
    assert!(paper(&home).contains("12 hours") && paper(&home).contains("Brittany in 1966"));
}

#[test]
#[ignore = "release-check"]
fn sweep_a_refresh_and_its_commit() {
    for is_approved in [false, true] {
        Scenario::new(BINARY, move |sandbox| {
            arrange(sandbox);
            sandbox.settle();
            sandbox.write(NOTES[0].0, NOTES[0].1.replace("16 metres", "17 metres"));
            sandbox.run(&["refresh", "tides"]).ok();
            if is_approved {
                sandbox.settle();
                sandbox.run(&["approve", "tides"]).ok();
            }
        })
        .sweep();
    }
}
