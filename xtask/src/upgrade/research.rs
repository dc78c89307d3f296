//! Topics in every state, an edited draft, and a model's papers at three stages.

use serde_json::{Value, json};
use substrate::{
    pattern,
    testing::{Repo, Sandbox},
};

use super::{Case, assert_saved_replies_survive, reply, requests, typed};

const OWN_WORDS: &str = "Notes from the quay";

const BRIEFS: Case = Case {
    name: "research-briefs",
    engine: "research",
    leave: |home| {
        set_up(home, "");
        topic(home, "Aldby");
        home.settle();
        typed(home, "approve aldby").ok();
        home.settle();
        topic(home, "Brinholm");
        typed(home, "add Calmouth").ok();
        typed(home, "add Dunness").ok();
        typed(home, "reject dunness").ok();
        (0..3).for_each(|_| drop(home.tick()));
        let draft = home.state("papers/brinholm/draft.md");
        let edited = pattern!(r"(?m)^## Background.*|^## Brinholm tides.*")
            .replace(&home.read(&draft), format!("## {OWN_WORDS}"))
            .into_owned();
        assert!(edited.contains(OWN_WORDS), "{edited}");
        home.write(draft, edited);
        notes(home, "Calmouth");
        topic(home, "Elsport");
        home.write(
            "claims.jsonl",
            r#"{"claim": "It has 9 piers.", "evidence": "It has 2 piers."}"#,
        );
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "roadmap",
        "show aldby",
        "show brinholm",
        "show calmouth",
        "check site/content/whitepapers/aldby.md",
        "support claims.jsonl",
        "export aldby",
        "approve brinholm",
        "tick",
        "retry calmouth",
        "reject elsport",
        "add Fensea",
    ],
};

const WRITTEN: Case = Case {
    name: "research-model",
    engine: "research",
    leave: |home| {
        set_up(home, "model = 'files'\njudge = 'lexical'\n");
        topic(home, "Aldby");
        while home.tick().code == Some(75) {
            reply(home, |_, prompt| writer(prompt).to_string());
        }
        topic(home, "Brinholm");
        home.tick().exits(75);
        reply(home, |_, prompt| writer(prompt).to_string());
        home.tick().exits(75);
        let first = requests(home)[0].display().to_string();
        home.write(first.replace(".request.", ".reply."), writer(&home.read(&first)).to_string());
    },
    commands: &["status", "show aldby", "show brinholm", "tick"],
};

fn set_up(home: &Sandbox, more: &str) {
    let site = home.repo("site").setting();
    home.config(format!("{site}require_approval = true\n{more}sources.folder = '../notes'\n"));
}

fn notes(home: &Sandbox, town: &str) {
    let notes = [
        (
            "tides",
            "The tide in the harbour of {} rises by about 21 feet on a calm day in spring.\n\nA gauge on the pier at {} has logged each high water since the year 1921.",
        ),
        (
            "storms",
            "Storms shut the harbour of {} on 34 days of the year, most of them in winter.\n\nThe sea wall of {} was raised by 18 inches after the flood that broke its gate.",
        ),
        (
            "trade",
            "Boats land 55 tons of fish in the harbour of {} in each week of the season.\n\nThe ferry from {} takes 40 minutes to reach the far shore when the wind is fair.",
        ),
    ];
    for (subject, text) in notes {
        let text = format!("# {town} {subject}\n\n{}\n", text.replace("{}", town));
        home.write(format!("notes/{town}-{subject}.md"), text);
    }
}

fn topic(home: &Sandbox, town: &str) {
    notes(home, town);
    home.run(&["add", town]).ok();
}

/// An outline, or a section that repeats its passages.
fn writer(prompt: &str) -> Value {
    if prompt.contains("Plan it from the dossier") {
        let plan = |heading, sources| json!({"heading": heading, "aim": "Explain.", "sources": sources, "queries": ["harbour"]});
        let sections = [plan("The sea", json!(["S1", "S2"])), plan("The trade", json!(["S3"]))];
        return json!({"thesis": "The harbour is busy.", "subtitle": "A working harbour", "sections": sections, "follow_ups": []});
    }
    let mut sentences = Vec::new();
    for passage in pattern!(r"(?m)^\[(S\d+\.\d+)\].*\n(.+\.)\n\n(.+\.)$").captures_iter(prompt) {
        let cite = |text: &str| json!({"text": text, "passages": [&passage[1]], "quotable": true});
        sentences.extend([cite(&passage[2]), cite(&passage[3])]);
    }
    if !prompt.contains("Write the section \"The ") {
        sentences.truncate(1);
    }
    json!({"paragraphs": [{"sentences": sentences}]})
}

fn statuses(home: &Sandbox, slugs: &[&str]) -> Vec<Value> {
    slugs
        .iter()
        .map(|slug| home.run(&["show", slug, "--json"]).ok().json()["status"].take())
        .collect()
}

#[test]
fn an_edited_draft_ships_as_it_is_and_a_blocked_topic_waits_for_retry() {
    let home = BRIEFS.open();
    let (site, draft) =
        (Repo::at(&home, "site"), home.read(home.state("papers/brinholm/draft.md")));
    let shipped = site.git(&["rev-parse", "main"]);
    home.settle();
    assert_eq!(site.git(&["rev-parse", "main"]), shipped);
    assert_eq!(
        statuses(&home, &["aldby", "calmouth", "dunness"]),
        ["shipped", "blocked", "rejected"]
    );

    typed(&home, "approve brinholm").ok();
    home.settle();
    assert_eq!(home.read("site/content/whitepapers/brinholm.md"), draft);

    typed(&home, "approve elsport").ok();
    typed(&home, "retry calmouth").ok();
    home.advance(std::time::Duration::from_secs(24 * 60 * 60));
    home.settle();
    typed(&home, "approve calmouth").ok();
    home.settle();
    assert_eq!(statuses(&home, &["elsport", "calmouth"]), ["shipped"; 2]);
    assert_eq!(site.git(&["rev-list", "--count", &format!("{shipped}..main")]), "3");
}

#[test]
fn a_models_draft_ships_as_it_is_and_a_half_written_paper_goes_on() {
    let home = WRITTEN.open();
    assert_saved_replies_survive(&home, || drop(home.tick().exits(75)));
    let asked: Vec<_> = requests(&home).iter().map(|path| home.read(path)).collect();
    assert!(asked.iter().all(|text| text.contains("The trade")), "the plan is lost: {asked:#?}");
    assert!(!asked.is_empty());

    let draft = home.read(home.state("papers/aldby/draft.md"));
    typed(&home, "approve aldby").ok();
    typed(&home, "reject brinholm").ok();
    home.settle();
    assert_eq!(home.read("site/content/whitepapers/aldby.md"), draft);
}
