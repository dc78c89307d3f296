//! A good brief, spoiled in one way at a time.

use super::*;
use crate::brief::tests::{brief_on, dossier_on};

/// A brief as release 0.1.0 wrote them, which may still be waiting for approval.
const GOOD: &str = include_str!("../../tests/brief-0.1.0.md");

fn failures(text: &str, dossier: Option<&Dossier>) -> String {
    let profile = dossier.map(|_| Profile::Brief);
    let report = check(
        "tides",
        text,
        &Rules { profile, dossier, tiers: &Tiers::default(), is_strict: true, site: None },
    );
    let lines = report.failures().flat_map(|(gate, faults)| {
        faults.iter().map(move |fault| format!("{gate}: {}\n", fault.message))
    });
    lines.collect()
}

#[test]
fn briefs_pass_and_every_claim_has_its_passage() {
    for (title, folder) in [("Tides", "sources"), ("Berth booking", "proposals")] {
        let dossier = dossier_on(title, folder);
        let brief = brief_on(title, &dossier);
        let rules = Rules {
            profile: Some(Profile::Brief),
            dossier: Some(&dossier),
            tiers: &Tiers::default(),
            is_strict: true,
            site: None,
        };
        let verified =
            Verified::new("a", &brief, &rules).unwrap_or_else(|report| panic!("{report}{brief}"));
        let body = brief.split("*Each cited").next().unwrap();
        assert_eq!(verified.evidence.claims.len(), body.matches("[^").count());
        for claim in &verified.evidence.claims {
            let text = claim.text.trim_end_matches('”');
            let ending = &text[text.len() - 12..text.len() - 1];
            assert!(claim.support[0].passage.contains(ending), "{claim:?}");
        }
    }
}

#[test]
fn each_fault_is_caught_by_its_gate() {
    let dossier = dossier_on("Tides", "sources");
    let good = GOOD.to_owned();
    let cases = [
        ("16 metres", "61 metres", "faithful: ", "61"),
        ("in Brittany", "in Normandy", "faithful: ", "Normandy"),
        ("can rise by", "cannot rise by", "faithful: ", "reference 2"),
        ("in the world.[^2]", "in the world.[^1]", "faithful: ", "reference 1"),
        ("in the world.[^2]", "in the world.[^2][^3]", "faithful: ", "reference 3"),
        ("It grows as a swing does", "As a swing does, it grows", "faithful: ", "not a quotation"),
        ("status: Final", "status: Withdrawn", "faithful: ", "reference 1"),
        ("in time.[^2]", "in time.[^8]", "references: ", "marker 8 has no reference"),
        (
            "## References\n",
            "## References\n\n[^9]: Padding.\n",
            "references: ",
            "9 backs no sentence",
        ),
        (
            "## References\n",
            "## References\n\n[^1]: Again.\n",
            "references: ",
            "1 is defined twice",
        ),
        (
            "example.org/fundy",
            "example.org/other",
            "retrieved: ",
            "2 is not a source in the dossier",
        ),
        (
            "## Summary\n",
            "## Summary\n\nMore is [online](https://example.com/x).\n",
            "retrieved: ",
            "example.com/x was never",
        ),
        ("## Summary\n", "## Summary\n\nSome 40 ships sank.\n", "cited: ", "no citation"),
        ("## Summary\n", "## Summary\n\nOne said “the sea is late”.\n", "cited: ", "no citation"),
        ("## Summary\n", "## Summary\n\nTides also reach Lisbon.\n", "cited: ", "needs 95%"),
        ("profile: brief", "profile: hedged", "quotas: ", "started as brief"),
        ("profile: brief", "profile: easy", "quotas: ", "not a profile"),
        ("\n1. France opened", "\n1. France closed", "quotables: ", "not a sentence of the body"),
        ("in 1966.[^1]\n2.", "in 1966.[^2]\n2.", "quotables: ", "not cited as it is"),
        ("in 1966.[^1]\n2.", "in 1966.\n2.", "quotables: ", "not cited as it is"),
        (
            "\n\n## References",
            "\n7. It grows as a swing does when it is pushed in time.[^2]\n\n## References",
            "quotables: ",
            "does not stand alone",
        ),
        ("---\ntitle", "Here you go:\n---\ntitle", "finished: ", "must open with front matter"),
        ("## Summary\n", "## Summary\n\nI hope this helps.\n", "finished: ", "chatter"),
        ("## Summary\n", "## Summary\n\n[Insert a figure].\n", "finished: ", "placeholder"),
        (
            "## Summary\n",
            "## Summary\n\nThe sea comes in and then it\n",
            "finished: ",
            "mid-sentence",
        ),
        ("## Summary\n", "## Outlook\n\n## Summary\n", "finished: ", "is empty"),
        ("title: \"Tides\"", "title: [", "finished: ", "YAML"),
    ];
    assert_eq!(failures(&good, Some(&dossier)), "");
    let bare = good.replace("## Quotable Findings", "## Findings");
    assert_eq!(failures(&bare, Some(&dossier)), "");
    assert!(
        failures(&bare.replace("extractive", "person"), Some(&dossier)).contains("has 0 Quotables")
    );
    for (from, to, gate, words) in cases {
        assert!(good.contains(from), "no {from:?} in\n{good}");
        let found = failures(&good.replace(from, to), Some(&dossier));
        assert!(
            found.lines().any(|line| line.starts_with(gate) && line.contains(words)),
            "{to:?} gave\n{found}"
        );
    }
}

#[test]
fn a_quoted_quotable_may_be_shorter_than_a_written_one() {
    let twelve = "Tides in the Severn rise by 15 metres on most spring days.";
    assert_eq!(quotable_fault(twelve).unwrap(), "has 12 words, not 15 to 40");
    assert_eq!(quoted_fault(twelve), None);
    assert_eq!(quoted_fault("Tides rise by 15 metres.").unwrap(), "has 5 words, not 10 to 40");
}

#[test]
fn other_words_pass_only_in_a_paper_that_does_not_claim_to_quote() {
    let dossier = dossier_on("Tides", "sources");
    let reworded = GOOD.replace("It grows as a swing does", "As a swing does, it grows");
    assert_eq!(
        failures(&reworded.replace("writer: extractive", "writer: person"), Some(&dossier)),
        ""
    );
}

#[test]
fn a_source_of_another_paper_cannot_be_cited() {
    let brief = brief_on("Tides", &dossier_on("Tides", "sources"));
    let found = failures(&brief, Some(&dossier_on("Berth booking", "proposals")));
    assert_eq!(found.matches("is not a source in the dossier").count(), 3, "{found}");
}

#[test]
fn unchecked_gates_neither_fail_nor_let_a_paper_ship() {
    let brief = brief_on("Tides", &dossier_on("Tides", "sources"));
    let rules = Rules {
        profile: None,
        dossier: None,
        tiers: &Tiers::default(),
        is_strict: true,
        site: None,
    };
    let report = Verified::new("tides", &brief, &rules).err().unwrap();
    assert_eq!(
        (report.failures().count(), report.to_string().matches("unchecked").count()),
        (0, 2),
        "{report}"
    );
}
