//! The whole demo, on the binaries that `cargo test --workspace` builds.

use std::{collections::BTreeSet, path::PathBuf};

use super::{Ending, Outcome, Plan, Settings, Stage, perform};
use crate::{scratch::Scratch, workspace};

fn binaries() -> PathBuf {
    workspace::target().unwrap().join("debug")
}

/// How each engine ended, and the page, all of whose links are checked.
fn demo(name: &str, settings: &[&str]) -> (Vec<Outcome>, String) {
    let plan = Plan::of_samples(Settings::parse(settings).unwrap());
    let mut stage = Stage::open(name, &binaries(), plan).unwrap();
    let outcomes = perform(&mut stage, |text| print!("{text}")).unwrap();
    let page = workspace::read(&stage.scratch.path("index.html")).unwrap().replace("&#x2f;", "/");
    let targets = ["href=\"", "src=\"", "poster=\""].map(|start| page.split(start).skip(1));
    for target in targets.into_iter().flatten().filter_map(|rest| rest.split('"').next()) {
        let leads_somewhere = match target.strip_prefix('#') {
            Some(id) => page.contains(&format!("id=\"{id}\"")),
            None => !target.starts_with('/') && stage.scratch.path(target).is_file(),
        };
        assert!(leads_somewhere, "{target}");
    }
    (outcomes, page)
}

fn states(outcomes: &[Outcome]) -> String {
    let states = outcomes.iter().map(|outcome| match &outcome.ending {
        Ending::Made(_) => "made",
        Ending::Failed(_) => "failed",
        Ending::Waiting(_) => "waiting",
        Ending::Skipped(_) => "skipped",
    });
    states.collect::<Vec<_>>().join(" ")
}

#[test]
fn without_a_model_every_engine_has_something_on_the_page() {
    let (outcomes, page) = demo("demo-tests/plain", &["reel.voice=none"]);
    assert_eq!(states(&outcomes), ["made"; 7].join(" "), "{outcomes:#?}");
    for shown in [
        "the first active volcano ever seen beyond Earth",
        "<ol class=\"thread\"><li",
        "src=\"state/reel/reels/the-voyager-missions.mp4\"",
        "Evidence map",
        "<b>Player not included</b> <span class=\"tag accepted\">winner",
        "<b>Aliens have heard this</b> <span class=\"tag failed\">rejected",
        "<del>Margeurite</del> <ins>Marguerite</ins>",
        "“back of the chair” comes twice",
        "<mark>Haldane employed Marguerite",
        "href=\"story/report.html\"",
        "href=\"story/edited.docx\"",
        "<b>Freshness</b>",
    ] {
        assert!(page.contains(shown), "the page lacks {shown}");
    }
    for Outcome { engine, .. } in outcomes {
        assert!(page.contains(&format!("href=\"state/{engine}/log.md\"")), "{engine}");
    }
}

#[test]
fn with_files_it_stops_and_carries_on_and_one_failure_hides_nothing() {
    let (name, settings) = ("demo-tests/files", ["model=files", "sota.no_such_key=1"]);
    Scratch::new(name, &binaries()).unwrap();
    let open = |outcomes: &[Outcome]| -> BTreeSet<_> {
        outcomes.iter().flat_map(|outcome| outcome.requests.clone()).collect()
    };
    let reply = |outcomes: &[Outcome], text: &str| {
        let looping = outcomes.iter().find(|outcome| outcome.engine == "loop").unwrap();
        let path = looping.requests[0].to_string_lossy().replace(".request.md", ".reply.md");
        workspace::write(path.as_ref(), text).unwrap();
        demo(name, &settings)
    };

    let (first, page) = demo(name, &settings);
    assert_eq!(states(&first), "waiting skipped skipped failed waiting waiting waiting");
    assert!(page.contains("no_such_key") && page.contains(".request.md\">"));
    let (mut last, mut page) = demo(name, &settings);
    assert_eq!(open(&last), open(&first));

    for score in [4, 9, 6] {
        (last, _) = reply(&last, &format!("# Label {score}\n\n{}", "Listen to this. ".repeat(6)));
        let scores = serde_json::json!({
            "rationale": "Plain.",
            "raw_scores": { "pull": score, "clarity": score },
            "verdict": "accept",
        });
        (last, page) = reply(&last, &scores.to_string());
    }
    assert_eq!(states(&last), "waiting skipped skipped failed made waiting waiting");
    assert!(page.contains("<b>Label 9</b> <span class=\"tag accepted\">winner"));
    assert!(!page.contains("prewritten"));

    let (other, _) = demo(name, &["model=files"]);
    assert_eq!(states(&other), "waiting skipped skipped waiting waiting waiting waiting");
}
