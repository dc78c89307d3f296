//! An imported book with one scene committed, and a review that stopped after its first ruling.

use serde_json::json;
use substrate::testing::{Run, Sandbox};

use super::{Case, ending, reply, requests, typed};

const BOOK: &str = "# Chapter 1\n\nOdile rowed to Aldby at dawn.\n\nThe bell rang twice.\n\n* * *\n\n\
    Odile rowed home at dusk.\n\nThe bell rang twice.\n\n# Chapter 2\n\nThe tide was out.\n";

const STORY: Case = Case {
    name: "mob-story",
    engine: "mob",
    leave: |home| {
        home.config("model = 'files'\n");
        home.write("book.md", BOOK);
        typed(home, "--story tale import book.md").ok();
        home.write("tale/canon/story-concept.md", "# Concept\n\nA town has a bell.\n");
        review(home, "Act1/Ch1/Sc1", "accept\n");
        review(home, "Act1/Ch1/Sc1", "accept\n");
        review(home, "Act1/Ch1/Sc1", "commit\n");
        review(home, "Act1/Ch1/Sc2", "accept\n");
        review(home, "Act1/Ch1/Sc2", "accept\n");
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "--story tale context",
        "--story tale check",
        "--story tale parked",
        "--story tale trace",
        "--story tale relationships",
        "--story tale export",
        "--story tale goto L5 --act 1 --chapter 2 --scene 1",
        "--story tale undo",
        "new fable",
        "--story fable import book.md",
        "remove fable",
    ],
};

/// Types some answers, and replies for the editors until the session needs the author again.
fn review(home: &Sandbox, scene: &str, mut answers: &str) {
    for _ in 0..5 {
        let run = Run::of(home.command(&["--story", "tale", "session", scene]), answers);
        if requests(home).is_empty() {
            return;
        }
        run.exits(75);
        answers = "";
        reply(home, |role, _| {
            let edits = json!([{"find": "rang twice", "replace": "tolled"}]);
            let citations = json!([{"source": "canon/story-concept.md", "quote": "a bell"}]);
            let reply = match role {
                "editor" => json!({"entities": [], "relationships": []}),
                "crafter" => {
                    json!({"pass": false, "comment": "Try tolled.", "summary": "The bell", "edits": edits, "citations": citations})
                }
                _ => {
                    json!({"pass": true, "comment": "", "summary": "", "edits": [], "citations": []})
                }
            };
            reply.to_string()
        });
    }
    panic!("the editors are asked again and again:\n{}", home.log());
}

#[test]
fn the_unfinished_review_goes_on_and_an_old_commit_can_be_undone() {
    let home = STORY.open();
    let scenes = || [1, 2].map(|n| home.read(format!("tale/canon/acts/act-1/ch1/sc{n}-draft.md")));
    let has_tolled = || scenes().map(|text| text.contains("The bell tolled."));
    assert_eq!(has_tolled(), [true, false]);
    review(&home, "Act1/Ch1/Sc2", "commit\n");
    assert_eq!(has_tolled(), [true, true], "{}", home.log());
    assert_eq!(ending(&home.path("tale/traces"), ".trace.json").len(), 2);

    typed(&home, "--story tale undo").ok();
    typed(&home, "--story tale undo").ok();
    assert_eq!(has_tolled(), [false, false]);
    let book = typed(&home, "--story tale export").ok().stdout;
    assert_eq!(book.matches("The bell rang twice.").count(), 2, "{book}");
}
