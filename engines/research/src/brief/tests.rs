//! Whole briefs, from an invented series of harbour proposals and from short notes.

use std::path::Path;

use substrate::Stamp;

use super::*;
use crate::dossier::{Dossier, Gathered};
use crate::gates::Tier;
use crate::source::Format;
use crate::source::tests::source;

pub fn dossier_on(title: &str, folder: &str) -> Dossier {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let entries = std::fs::read_dir(folder).unwrap();
    let mut found = Gathered::new(Topic::new(title));
    for path in entries.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let format = if name.ends_with(".md") { Format::Markdown } else { Format::Text };
        let text = std::fs::read_to_string(&path).unwrap();
        found.add(Source::from_text(name, &text, format, Stamp::default()).unwrap());
    }
    found.select(false, |_| Tier::Primary);
    found.dossier
}

pub fn brief_on(title: &str, dossier: &Dossier) -> String {
    write(assignment(title), &dossier.sources)
}

fn assignment(title: &str) -> Assignment {
    Assignment {
        title: title.to_owned(),
        topic: Topic::new(title),
        steer: BTreeSet::new(),
        date: "2026-05-16".to_owned(),
        authors: vec!["Harbour Office".to_owned()],
        profile: Profile::Brief,
    }
}

fn proposals() -> String {
    brief_on("Berth booking", &dossier_on("Berth booking", "proposals"))
}

#[test]
fn the_summary_says_what_each_proposal_added_in_order() {
    let brief = proposals();
    let summary: Vec<&str> = brief.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(
        summary,
        [
            "- **March 2019, Final:** [HIP 1] proposes `BerthPlan`, a table that gives each arriving ship one berth and one window of 6 hours.[^1]",
            "- **January 2021, Final:** [HIP 2] proposes a new marker, `Escort`.[^2] The `Escort` marker is used to indicate that a tug shares the berth booking of the ship which it tows.[^2]",
            "- **May 2022, Final:** In [HIP 3] we propose berth booking at night.[^3]",
            "- **October 2024, Draft:** [HIP 5] proposes a short berth booking of 20 minutes for seaplanes that land inside the breakwater in daylight.[^4]",
        ]
    );
}

#[test]
fn sections_name_their_themes_and_introduce_their_sources() {
    let brief = proposals();
    for expected in [
        "## Berth booking for tugs\n\nSource: *HIP 2: Berth booking for tugs*, by Harbour Board (30 January 2021; status: Final).[^2]",
        "### Fees\n\nA tug with a berth booking pays 10 crowns",
        "before the ship arrives.[^1] It gives a berth booking up if the ship is late.[^1]",
        // Another source's word on HIP 3 goes under HIP 3, credited to the other.
        "status: Final).[^3]\n\n**From HIP 5:** HIP 3 introduced berth booking after dark, so that the quays are in use for all 24 hours of the day.[^4]",
    ] {
        assert!(brief.contains(expected), "no {expected:?} in\n{brief}");
    }
    assert!(!brief.contains("Specification"));
}

#[test]
fn what_would_mislead_is_left_out() {
    let brief = proposals();
    let unwanted = [
        ("the state of things before the thesis", "wait at anchor"),
        ("a solved problem", "wastes 3 days"),
        ("a stated limitation", "no way to"),
        ("a rejected idea", "auction"),
        ("a rejected source", "lottery"),
        ("a lead-in to code", "as follows"),
        ("a name from an example", "Ferry"),
        ("a passing mention", "dredging"),
    ];
    for (what, words) in unwanted {
        assert!(!brief.contains(words), "{what} is in\n{brief}");
    }
}

#[test]
fn a_draft_gives_a_quotable_only_where_it_says_that_it_proposes() {
    let brief = proposals();
    let (body, quotables) = brief.split_once("## Quotable Findings").unwrap();
    assert!(body.contains("give way") && !quotables.contains("give way"), "{brief}");
    assert!(quotables.contains("[HIP 5] proposes"), "{brief}");
}

#[test]
fn a_name_coined_for_the_topic_finds_the_sources_that_use_only_that() {
    let mut sources = dossier_on("BerthPlan", "proposals").sources;
    sources.retain(|source| source.title.starts_with("HIP 1") || source.title.starts_with("HIP 7"));
    let (_, bearings) = survey(&sources, &Topic::new("Berth booking"));
    assert_eq!(
        bearings.iter().map(|bearing| bearing.role).collect::<Vec<_>>(),
        [Role::Devoted, Role::Partial]
    );
}

#[test]
fn private_lines_near_the_topic_are_not_quoted() {
    let mut sources = dossier_on("Tides", "sources").sources;
    sources.push(source("Look up the tides before the trip on Friday. Ring the bank about the loan of 9,000 crowns."));
    sources.push(source("Tides in the Severn rise by 15 metres, which is the greatest range in the whole of Europe.\n\nThe safe in the Leeds office opens with the code 4417, as it has since the move."));
    let brief = brief_on("Tides", &Dossier::of(sources));
    assert!(
        brief.contains("Severn") && !brief.contains("bank") && !brief.contains("4417"),
        "{brief}"
    );
}

#[test]
fn what_a_source_quotes_is_not_given_as_its_own() {
    let claim = "Tides in the Severn rise by 15 metres, which is the greatest range in Europe.";
    let speech = "We have sounded every channel and bank of the estuary with the lead. ".repeat(4);
    for (text, is_own) in [
        (claim.to_owned(), true),
        (format!("> {claim}"), false),
        (format!("A pamphlet states:\n\n{claim}"), false),
        (format!("The mayor boasted: “{speech}{claim} Come and look.”"), false),
    ] {
        let brief = write(assignment("Tides"), &[source(&format!("# Tides\n\n{text}\n"))]);
        assert_eq!(brief.contains("Severn"), is_own, "{brief}");
    }
}

#[test]
fn a_sentence_that_two_sources_share_is_quoted_once() {
    let mut sources = dossier_on("Tides", "sources").sources;
    sources.push(source("# Tides again\n\nSpring tides come about every 15 days, when the Sun, the Moon and the Earth stand in one line.\n"));
    let brief = brief_on("Tides", &Dossier::of(sources));
    assert_eq!(
        brief.split("## Quotable").next().unwrap().matches("Spring tides").count(),
        1,
        "{brief}"
    );
}

#[test]
fn the_operators_note_decides_between_sentences() {
    let things =
        ["herons", "cockles", "ferries", "pilots", "saltmarsh", "dredgers", "anglers", "seals"];
    let paragraph = |(n, thing)| {
        format!("Tides matter to {thing}, as a count of {n}00 in plot {n}{n} showed in 199{n}.\n\n")
    };
    let sources =
        [source(&format!("# Tides\n\n{}", (1..).zip(things).map(paragraph).collect::<String>()))];
    assert!(!write(assignment("Tides"), &sources).contains("seals"));
    let steer = substrate::text::terms("Mostly the seals").into_iter().collect();
    assert!(write(Assignment { steer, ..assignment("Tides") }, &sources).contains("seals"));
}

#[test]
fn text_from_a_source_or_a_title_stays_text() {
    let sources = [source(
        "---\ntitle: \"Tides <script>\"\n---\nTides of 2\\*3\\*4 metres were \\[^9\\] noted by \\[us\\](there) in the log of the port.\n\nTides of <b>9</b> metres were noted in the log of the port.",
    )];
    let brief = write(assignment("Tides\": [^1] <i>"), &sources);
    let paper = substrate::artifact::Paper::parse("tides", &brief).unwrap();
    assert_eq!(paper.title, "Tides\": [^1] <i>");
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new_ext(paper.body(), pulldown_cmark::Options::ENABLE_FOOTNOTES),
    );
    assert!(
        ["<script", "<i>", "<b>", "href=\"there"].iter().all(|tag| !html.contains(tag)),
        "{html}"
    );
}
