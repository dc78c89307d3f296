//! Whole briefs, from an invented series of harbour proposals and from short notes.

use std::collections::BTreeSet;
use std::path::Path;

use super::*;
use crate::gates::{Rules, Tiers, Verified};
use crate::gather::Candidates;
use crate::gather::tests::{by_words, request};
use crate::source::tests::source;

const CLAIM: &str =
    "Tides in the Severn rise by 15 metres, which is the greatest range in the whole of Europe.";

pub fn dossier_on(title: &str, folder: &str) -> Dossier {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let paths: BTreeSet<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let sources = paths.iter().map(|path| {
        let (name, text) = (path.file_name().unwrap(), std::fs::read_to_string(path).unwrap());
        crate::source::tests::file(name.to_str().unwrap(), &text)
    });
    by_words(&request(title, &Tiers::default()), sources).dossier
}

pub fn brief_on(title: &str, dossier: &Dossier) -> String {
    steered(title, "", dossier)
}

fn steered(title: &str, note: &str, dossier: &Dossier) -> String {
    let authors = &["Harbour Office".to_owned()];
    let assignment = Assignment {
        title,
        topic: title,
        note,
        date: "2026-05-16",
        authors,
        profile: Profile::Brief,
    };
    write(&assignment, dossier, &mut |_| Ok(Vec::new())).unwrap()
}

/// A brief on the three notes and one more, which must pass the gates.
fn with_note(text: &str) -> String {
    let dossier =
        Dossier::of(dossier_on("Tides", "sources").sources.into_iter().chain([source(text)]));
    let brief = brief_on("Tides", &dossier);
    let rules = Rules {
        profile: None,
        dossier: Some(&dossier),
        tiers: &Tiers::default(),
        is_strict: true,
        site: None,
    };
    assert!(
        Verified::new("tides", &brief, &rules).map_err(|report| panic!("{report}{brief}")).is_ok()
    );
    brief
}

#[test]
fn a_series_is_told_in_order_with_each_status_and_without_what_it_rejects() {
    insta::assert_snapshot!(brief_on("Berth booking", &dossier_on("Berth booking", "proposals")));
}

#[test]
fn it_opens_with_what_the_subject_is() {
    let definition = "A tide is the rise and fall of the sea under the pull of the Moon.";
    let brief = with_note(&format!("# Terms\n\n{CLAIM}\n\n{definition}\n"));
    assert!(brief.contains(&format!("## Summary\n\n{definition}")), "{brief}");
}

#[test]
fn what_a_source_quotes_or_refutes_is_not_a_finding() {
    let speech = "We have sounded every channel and bank of the estuary with the lead. ".repeat(4);
    assert!(with_note(&format!("# Tides\n\n{CLAIM}\n")).contains("Severn"));
    for text in [
        format!("> {CLAIM}"),
        format!("A pamphlet states:\n\n{CLAIM}"),
        format!("The mayor boasted: “{speech}{CLAIM} Come and look.”"),
        format!("{CLAIM} This is a myth."),
        format!(
            "{CLAIM} Every guidebook prints it. None of that is actually wrong by much, but it isn't true."
        ),
        format!("{CLAIM}\n\nThat turned out to be false."),
        format!("One misconception lingers. {CLAIM}"),
        format!("Many visitors believe what the sign says. {CLAIM}"),
        format!("Two fallacies are common:\n\n- Nobody knows why.\n- {CLAIM}"),
        format!("## Myths\n\n{CLAIM}"),
        format!("**Myth:** {CLAIM}"),
    ] {
        let brief = with_note(&format!("# Tides\n\n{text}\n"));
        assert!(!brief.contains("Severn"), "{text}\n\n{brief}");
    }
}

#[test]
fn a_sources_own_voice_is_a_quotation_with_its_speaker_and_never_a_quotable() {
    for view in [
        "We measured tides of 15 metres in the Severn, which is the greatest range in the whole of Europe.",
        "Tides in the Severn should be dammed before 2040, since no estuary in the whole of Europe has a greater range.",
        "This report shows that tides in the Severn rise by 15 metres, the greatest range in the whole of Europe.",
    ] {
        let brief = with_note(&format!("---\nauthor: Harbour Board\n---\n# Soundings\n\n{view}\n"));
        assert!(
            brief.contains(&format!("**Harbour Board, in “Soundings”:** “{view}”[^")),
            "{brief}"
        );
        assert_eq!(brief.matches("Severn").count(), 1, "{brief}");
    }
}

#[test]
fn a_sentence_that_leans_on_another_is_no_quotable_and_none_is_made_up() {
    let is_quotable = |before: &str, sentence: &str| {
        let brief = with_note(&format!("# Tides\n\n{before} {sentence}\n"));
        brief.split_once("## Quotable").is_some_and(|(_, list)| list.contains(sentence))
    };
    assert!(is_quotable("", CLAIM));
    for sentence in [
        "Throughout the Great Gale, he measured tides of 15 metres on the Severn at dawn.",
        "Tides of 15 metres in the Severn cover it for 3 hours on most days in spring.",
        "Tides of 15 metres in the Severn cover the gauge on most days in spring.",
        "To ease the work, tides in the Severn are told by **tables**, which give 15 metres in spring.",
        "Tides in the Severn rose by 15 metres that December and flooded Gloucester.",
        "A second reason that tides in the Severn rise by 15 metres is its funnel of a mouth.",
        "To see why tides in the Severn rise by 15 metres, forget rivers and consider a bath.",
        "Tides in the Severn give engineers a new and bold third way to make 15 gigawatts.",
        "Tides in the Severn have risen by 15 metres in spring in the last few years.",
        "Tides in the Severn rise by 15 metres in spring, far above what 7K expects.",
        "Tides in the Severn rise by 15 metres in spring for two quite simple reasons.",
        "Tides in the Severn, the estuary discussed in Rivers, rise by 15 metres in spring.",
        "Tides in the Severn, as introduced in Rivers, rise by 15 metres in spring.",
        "Tides in the Severn rise by 15 metres in spring, far above NOC’s forecast.",
        "Indeed, tides in the Severn rise by 15 metres on most days in spring.",
        "Tides in the Severn rise by 15 metres, and flood those fields as well.",
        "Tides at their height The tides in the Severn rise by 15 metres in spring.",
        "According to the graph, tides in the Severn rise by 15 metres in spring.",
        "Tides in the Severn rise by 15 metres in spring, from Qa up to Qb.",
        "For tides in the Severn, or in any estuary as wide, it gives 15 metres.",
        "To see why tides in the Severn rise by 15 metres, first consider a bath.",
        "As shown by a survey, tides in the Severn rise by 15 metres in spring.",
        "Tides of the Severn will discuss how a rise of 15 metres comes about.",
        "After all, tides in the Severn rise by 15 metres on most days in spring.",
        "Tides in the Severn rose by 15 metres last year, on most days in spring.",
        "Tides of 15 metres in the Severn are set out at length in a later chapter.",
        "Herons in the Severn lose 15% of their weight in a winter of frost and high tides.",
    ] {
        assert!(!is_quotable("Owen Pryce built a gauge.", sentence), "{sentence}");
    }
    let short =
        (1..=3).map(|n| source(&format!("# Log {n}\n\nTides reached mark {n}{n} at pier {n}.\n")));
    assert!(!brief_on("Tides", &Dossier::of(short)).contains("Quotable"));
}

#[test]
fn what_a_dated_source_says_of_its_own_day_has_the_date() {
    let brief = with_note(
        "---\ndate: 2016-03-22\n---\n# Tides\n\nLast year, tides in the Severn rose by 15 metres.\n",
    );
    assert!(brief.contains("**March 2016:** Last year, tides"), "{brief}");
}

#[test]
fn a_title_that_asks_why_gets_causes_and_not_consequences() {
    let causes = [
        "Harbours silt because rivers slow down where they meet salt water.",
        "Felling of forests upstream leads to the silting of harbours.",
        "Long breakwaters cause harbours to silt, since currents cannot scour them.",
        "Harbour silting is driven by storms that lift sand off nearby banks.",
        "Ballast thrown from colliers contributed to the silting of harbours in Kent.",
        "Drained marshes result in harbour silting within a single generation.",
    ];
    let note = |(n, cause)| {
        let other = format!("The silting of harbours causes wrecks on {n}{n} days of each winter.");
        source(&format!("# Harbour silting {n}\n\n{other}\n\n{cause}\n"))
    };
    let title = "Why do harbours silt?";
    let named = "Harbour silt is dredged from the fairway at Rye in April of each year.";
    let mut candidates = Candidates::default();
    (1..).zip(causes).map(note).for_each(|source| candidates.add(source, false));
    candidates.add(source(&format!("# Dredging\n\n{named}\n")), true);
    let found = candidates.choose(&request(title, &Tiers::default()), &mut |_| Ok(Vec::new()));
    let brief = brief_on(title, &found.unwrap().dossier);
    assert!(
        causes.iter().all(|cause| brief.contains(cause)) && !brief.contains("wrecks"),
        "{brief}"
    );
    assert!(brief.contains(named), "a named source is quoted though it gives no cause: {brief}");
}

#[test]
fn a_name_from_an_example_is_in_no_quotable_however_much_later_it_recurs() {
    let sentence = "Tides in the Severn rise by 15 metres in spring, far above what Gwen expects.";
    let is_quotable = |opening: &str| {
        let between = "Estuaries are shallow.\n\nMud is soft.";
        let brief = with_note(&format!("# Tides\n\n{opening}\n\n{between}\n\n{sentence}\n"));
        brief.split_once("## Quotable").is_some_and(|(_, list)| list.contains(sentence))
    };
    assert!(is_quotable("Gauges were built by Gwen."));
    assert!(!is_quotable("Imagine a sailor called Gwen."));
}

#[test]
fn a_sources_best_sentence_is_a_quotable_if_it_touches_the_title() {
    let definition =
        "A neap is the smallest rise and fall of the sea, and comes when the Moon is at a quarter.";
    let mut dossier = Dossier::of([source(&format!("# Rhythms\n\n{definition}\n"))]);
    let keywords = substrate::text::terms("neap sea Moon");
    dossier.keywords.extend(keywords.into_iter().map(|term| (term, 1.0)));
    for (title, is_quotable) in [("The Moon", true), ("Nesting herons", false)] {
        let brief = brief_on(title, &dossier);
        assert!(brief.contains(definition), "{brief}");
        assert_eq!(brief.contains(&format!("1. {definition}")), is_quotable, "{brief}");
    }
}

#[test]
fn private_lines_near_the_topic_are_not_quoted() {
    let brief = with_note(&format!(
        "{CLAIM}\n\nThe safe in the Leeds office opens with the code 4417, as it has since the move."
    ));
    assert!(brief.contains("Severn") && !brief.contains("4417"), "{brief}");
}

#[test]
fn a_sentence_that_two_sources_share_is_quoted_once() {
    let brief = with_note(
        "# Tides again\n\nSpring tides come about every 15 days, when the Sun, the Moon and the Earth stand in one line.\n",
    );
    assert_eq!(
        brief.split("## Quotable").next().unwrap().matches("Spring tides").count(),
        1,
        "{brief}"
    );
}

#[test]
fn the_operators_note_decides_between_sentences() {
    let text =
        "# Tides\n\nTides matter to herons on the mud.\n\nTides bring seals up the long river.\n";
    let dossier = Dossier::of([source(text)]);
    assert!(steered("Tides", "", &dossier).contains("Summary\n\nTides matter"));
    assert!(steered("Tides", "Mostly the seals", &dossier).contains("Summary\n\nTides bring"));
}

#[test]
fn text_from_a_source_or_a_title_stays_text() {
    let sources = [source(
        "---\ntitle: \"Tides <script>\"\n---\nOur tides of 2\\*3\\*4 metres were noted in the log of the port.\n\nTides were \\[^9\\] noted by \\[us\\](there) in the log of the port.",
    )];
    let brief = brief_on("Tides\": [^1] <i>", &Dossier::of(sources));
    let paper = substrate::artifact::Paper::parse("tides", &brief).unwrap();
    assert_eq!(paper.title, "Tides\": [^1] <i>");
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new_ext(paper.body(), pulldown_cmark::Options::ENABLE_FOOTNOTES),
    );
    assert!(html.contains("2*3*4"), "{html}");
    assert!(["<script", "<i>", "href=\"there"].iter().all(|tag| !html.contains(tag)), "{html}");
}
