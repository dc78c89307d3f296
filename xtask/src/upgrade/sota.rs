//! A report edited by hand, an approved plan, and a review that a model has half written.

use serde_json::json;
use substrate::testing::Sandbox;

use super::{Case, assert_saved_replies_survive, ending, reply, typed};

const THEMES: [&str; 4] = ["Radar", "Floats", "Surges", "Drift"];
const REPORT: &str = "thesis/sota/sota-aldby-2026-05-16.md";

const REVIEWS: Case = Case {
    name: "sota-reviews",
    engine: "sota",
    leave: |home| {
        plan(home, "Aldby");
        typed(home, "run aldby").ok();
        home.write(
            REPORT,
            home.read(REPORT).replacen("\n## ", "\nThis sentence is my own.\n\n## ", 1),
        );
        plan(home, "Brinholm");
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "export aldby --to html",
        "run aldby",
        "run brinholm",
        "plan tide --corpus thesis/Aldby --out thesis/sota",
        "remove thesis/sota",
    ],
};

const ASKING: Case = Case {
    name: "sota-model",
    engine: "sota",
    leave: |home| {
        plan(home, "Aldby");
        home.config("model = 'files'\n");
        home.tick().exits(75);
        let text = "Observers check the tide in each season [Adler 2020; Holmes 2020]. ".repeat(22);
        let section = format!(
            "Records differ.\n\n### Near\n\n{text}\n\n### Far\n\n{text}\n\n### Summary\n\nThey differ."
        );
        reply(home, |_, _| section.clone());
    },
    commands: &["status", "tick"],
};

/// A model plans the review, and is then taken out of the settings.
fn plan(home: &Sandbox, town: &str) {
    for author in ["Adler", "Holmes", "Watson"] {
        let front = format!("title: {author} on {town}\nauthor: Jo {author}\npublished_date: 2020");
        let body = THEMES.map(|theme| format!("{author} found that {theme} at {town} can follow the tide in each season of the year."));
        home.write(
            format!("thesis/{town}/{author}.md"),
            format!("---\n{front}\n---\n\n{}\n", body.join("\n\n")),
        );
    }
    let line = format!("plan {town} --corpus thesis/{town} --out thesis/sota --set model=files");
    typed(home, &line).exits(75);
    let dimension = |name| json!({"name": name, "axis": "near vs. far", "why": "It recurs.", "terms": [name], "sources": ["W1", "W2", "W3"]});
    reply(home, |_, _| json!({"dimensions": THEMES.map(dimension)}).to_string());
    typed(home, &line).ok();
    typed(home, &format!("approve {}", town.to_lowercase())).ok();
}

#[test]
fn an_edited_report_stands_and_an_approval_holds() {
    let home = REVIEWS.open();
    let report = home.read(REPORT);
    assert_eq!(home.settle(), 1);
    assert_eq!(home.read(REPORT), report);
    let second = home.read(REPORT.replace("aldby", "brinholm"));
    assert!(
        THEMES.iter().all(|theme| second.contains(&format!("Adler found that {theme}"))),
        "{second}"
    );

    typed(&home, "export aldby --to html").ok();
    let page = home.read(&ending(&home.path("thesis/sota"), ".html")[0]);
    assert!(page.contains("This sentence is my own."));

    home.write(
        "thesis/Aldby/Lupin.md",
        "# Lupin on Aldby\n\nLupin found that Radar at Aldby can follow the tide by night.\n",
    );
    typed(&home, "update aldby --all").ok();
    let updated = home.read(REPORT);
    let mut lines = updated.lines();
    assert!(
        report.lines().all(|line| lines.any(|now| now == line)) && updated.contains("by night"),
        "{updated}"
    );
}

#[test]
fn saved_sections_are_kept() {
    let home = ASKING.open();
    assert_saved_replies_survive(&home, || drop(home.tick().exits(75)));
}
