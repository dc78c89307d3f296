//! More than one post a paper, and no finding twice.

use serde_json::Value;

use crate::mock::{Fault, Kind, Live};
use crate::site::{DAY, Site, may, rich_paper};

fn site(papers: usize, settings: &str) -> Site {
    let site = Site::new(0, settings);
    (1..=papers).for_each(|n| site.repo.commit_paper(&format!("gauge-{n}"), rich_paper(n)));
    site.settle();
    site
}

#[test]
fn findings_follow_days_apart_among_other_papers_and_news_still_goes_first() {
    let site = site(2, "posts_per_paper = 6\nslots = ['14:00']");
    let filled = site.xpost("queue").stdout;
    site.repo.commit_paper("news", rich_paper(9));
    site.tick().ok();
    insta::assert_snapshot!(format!("{filled}\n{}", site.calendar().join("\n")));

    let parts = |post: &Value| post["parts"].as_array().unwrap().clone();
    let parts: Vec<_> = site.queue().iter().flat_map(parts).collect();
    let openings: Vec<_> = parts.iter().map(|part| part.as_str().unwrap().lines().next()).collect();
    assert!((1..openings.len()).all(|at| !openings[..at].contains(&openings[at])), "{openings:?}");
}

#[test]
fn a_finding_that_needs_approval_takes_only_a_slot_that_nothing_else_fills() {
    let site = Site::new(0, "posts_per_paper = 6\nslots = ['14:00']");
    site.repo.commit_paper("gauge-1", rich_paper(1));
    let coded = rich_paper(2)
        .replace("Pilots near", "NOAA and SHOM pilots near")
        .replace("Insurers paid", "It paid");
    site.repo.commit_paper("gauge-2", coded.replace("The harbour authority spends", "This costs"));
    site.settle();
    let expected = [
        "gauge-2 16T14:00 scheduled",
        "gauge-1 17T14:00 scheduled",
        "gauge-2+2 18T14:00 unapproved",
        "gauge-1+2 19T14:00 scheduled",
        "gauge-1+3 21T14:00 scheduled",
    ];
    assert_eq!(
        (site.calendar(), site.events("deferred").len()),
        (expected.map(String::from).into(), 1)
    );
    site.xpost("queue").says("an abbreviation or a code that the post does not explain");
}

#[test]
fn a_thread_that_is_composed_anew_is_no_shorter_for_the_findings_behind_it() {
    let site = site(1, "posts_per_paper = 2");
    let corrected: Vec<_> =
        site.parts("gauge-1").iter().map(|part| part.replace("12 mm", "9 mm")).collect();
    site.repo.commit_paper("gauge-1", rich_paper(1).replace("12 mm", "9 mm"));
    site.settle();
    assert_eq!((site.events("cancelled").len(), site.parts("gauge-1")), (1, corrected));
}

#[test]
fn without_the_setting_a_paper_gets_one_post() {
    let site = site(1, "");
    site.xpost("done gauge-1");
    site.advance(10 * DAY);
    assert_eq!(site.settle(), 0);
    site.xpost("init").says("posts_per_paper=6");
}

#[test]
fn a_slug_names_its_papers_next_post_and_a_cancelled_finding_stays_away() {
    let site = site(1, "posts_per_paper = 3");
    let turned_down = site.parts("gauge-1+2");
    for line in ["done gauge-1", "done gauge-1", "cancel gau"] {
        site.xpost(line);
    }
    site.settle();
    assert_eq!(site.calendar(), ["gauge-1+3 20T14:00 scheduled"]);
    assert_ne!(site.parts("gauge-1+3"), turned_down);
    site.xpost("skip gauge-1");
    site.settle();
    assert!(site.queue().is_empty());
}

#[test]
fn after_lost_state_a_renamed_paper_gets_no_more_posts_than_its_share() {
    let live = Live::new(Kind::Bluesky, 0, "posts_per_paper = 2");
    live.repo.commit_paper("gauge-1", rich_paper(1));
    live.xpost("adopt --all");
    live.settle();
    for time in ["16T14:00", "18T14:00"] {
        live.tick_at(may(time)).ok();
    }
    live.rename("gauge-1", "newlyn");
    live.lose_state("posts_per_paper = 2");
    live.xpost("adopt --all");
    live.settle();
    assert_eq!((live.public().len(), live.queue().len()), (2, 0));
}

#[test]
fn after_lost_state_a_thread_is_one_post_whenever_its_parts_went_out() {
    for kind in [Kind::Bluesky, Kind::Mastodon, Kind::X] {
        let live = Live::new(kind, 0, "posts_per_paper = 2");
        live.repo.commit_paper("gauge-1", rich_paper(1));
        live.xpost("adopt --all");
        live.settle();
        live.world().fail_once("POST", 2, Fault::Status(429));
        live.tick_at(may("16T14:00"));
        let aside = vec!["The ferry is back: https://example.org/ferry".into()];
        live.world().add("published", may("16T14:00"), aside, None);
        live.tick_at(may("18T09:00")).ok();
        live.lose_state("posts_per_paper = 2");
        live.xpost("adopt --all");
        live.settle();
        assert_eq!(live.calendar(), ["gauge-1+2 18T14:00 scheduled"], "{kind:?}");
        let finding = live.parts("gauge-1+2").remove(0);
        let said = live.public().into_iter().flat_map(|(_, parts)| parts).collect::<String>();
        assert!(!said.contains(finding.lines().next().unwrap()), "{kind:?}");
    }
}

#[test]
fn a_wrong_clock_does_not_put_off_a_papers_findings() {
    let site = site(1, "");
    site.set_now(may("16T09:00").plus(365 * DAY));
    site.xpost("done gauge-1");
    site.set_now(may("16T09:00"));
    site.configure("posts_per_paper = 2");
    site.settle();
    assert_eq!(site.calendar(), ["gauge-1+2 18T14:00 scheduled"]);
}

#[test]
fn a_finding_that_another_paper_words_differently_goes_out_once() {
    let site = Site::new(0, "");
    let paper = |title: &str, shared: &str, own: &str| {
        site.repo
            .commit_paper(title, format!("# {title}\n\n## Quotables\n\n- {shared}\n- {own}\n"));
        site.settle();
    };
    paper(
        "radar",
        "Radar gauges cut the cost of maintenance by 38% at Newlyn in 2024.",
        "Dover replaced 12 of its float gauges in a single winter.",
    );
    paper(
        "budgets",
        "Newlyn's bill for maintenance fell 38 percent once radar gauges came in.",
        "Only 18% of the small ports in Chile have a budget for surveys.",
    );
    assert!(site.parts("radar").concat().contains("38%"));
    assert!(!site.parts("budgets").concat().contains("38"));
}

#[test]
fn a_paper_with_no_quotables_is_told_how_to_get_some() {
    let site = Site::new(0, "");
    site.repo.commit_paper("bare", "# Bare\n\nThe tide rises twice a day.\n");
    insta::assert_snapshot!(site.transcript(&[&["tick"], &["papers"], &["add", "bare"]]));
}
