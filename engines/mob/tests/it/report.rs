//! `report`, and what is done with its findings.

use serde_json::json;
use substrate::testing::{Asked, Say};

use crate::support::*;

const BOOK: &str = "# Chapter 1\n\nOn Sunday, by God, Odile had dark hair. A key lay under <the> mat.\n\n\
    Then Marchetti came, and Marchetti sat, and Marchetti ate.\n\n# Chapter 2\n\nRain fell.\n\n\
    # Chapter 3\n\nThe wind took Miss Varga’s golden hair. Poor Marcheti laughed.\n";
const LAST: &str = "canon/acts/act-1/ch3/sc1-draft.md";

fn imported() -> Tale {
    let tale = Tale::new();
    tale.put("book.md", BOOK);
    tale.mob("import book.md").ok();
    tale
}

fn editor(asked: &Asked) -> Option<Say> {
    let has = |words: &str| asked.prompt.contains(words);
    let (name, quote) =
        if has("had dark") { ("Odile", "dark hair") } else { ("Miss Varga", "golden hair") };
    let reply = if has("making the style sheet") {
        let facts = [quote, "two wings"].map(|quote| json!({"about": [name], "aspect": "appearance", "fact": format!("She has {quote}."), "quote": quote}));
        let opens = json!([{"question": "What does the key open?", "quote": "A key lay"}]);
        json!({"facts": facts, "opens": opens, "closes": [], "summary": "It goes on.", "tension": 2, "pace": "Slow."})
    } else if has("building the story bible") {
        let note = json!({"text": format!("She has {quote}."), "quote": quote});
        let facts = json!([{"about": name, "kind": "character", "note": note}]);
        let blank = json!({"text": "", "quote": ""});
        json!({"intent": blank, "value_shift": blank, "cause": blank, "scenes": [], "facts": facts, "events": [], "relationships": []})
    } else if has("Group the names") {
        json!({"groups": [["Odile", "Miss Varga"]]})
    } else if has("Find the pairs") {
        let pairs = [(0, 1), (1, 0), (0, 99)]
            .map(|(first, second)| json!({"why": "Hair.", "first": first, "second": second}));
        json!({"conflicts": pairs})
    } else if has("the last check") {
        json!({"cases": [{
            "number": 1, "explanation": "It is dark, and then golden.", "is_contradiction": true,
            "summary": "Odile’s hair", "slip": 2, "find": "golden", "replace": "dark",
        }]})
    } else if has("a novel in summary") {
        json!({"dropped": [{"number": 0, "searches": ["key"]}]})
    } else if has("never comes back to it") {
        json!({"explanation": "Nobody finds it.", "is_dropped": true, "summary": "The key"})
    } else {
        return None;
    };
    Some(reply.into())
}

#[test]
fn with_no_model_and_no_canon_it_learns_the_names_and_hears_the_echoes() {
    let tale = imported();
    tale.put("canon/acts/act-1/ch2/sc1-draft.md", "A cold shiver crept down her spine. Rain fell.\n\nAgain a cold shiver crept down her spine.\n\nAnd a cold shiver crept down her spine.\n");
    insta::assert_snapshot!(tale.shown(&["session|--from-report", "report"]));
    tale.answer("session Act1/Ch3/Sc1", &["accept"]).ok().says("“Marcheti” for “Marchetti”");
    tale.put("report.html", "Mine.");
    tale.mob("report").exits(1).says("a file of your own");
}

#[test]
fn findings_are_verified_read_once_and_stay_dismissed() {
    let tale = imported();
    let model = tale.editors(editor);
    insta::assert_snapshot!(tale.shown(&["report"]));
    in_order(
        &tale.get("report.html"),
        &["<mark>golden hair</mark>", "<mark>dark hair</mark>", "&lt;the&gt;"],
    );
    let asked = model.asked().len();
    tale.mob("report").ok();
    assert_eq!(model.asked().len(), asked);
    tale.put("canon/acts/act-1/ch2/sc1-draft.md", "# Chapter 2\n\nSnow fell.\n");
    tale.mob("report").ok();
    assert_eq!(model.asked().iter().filter(|one| one.prompt.contains("style sheet")).count(), 4);

    tale.answer("session --from-report", &["accept", "reject", "yes"])
        .ok()
        .says("[from the report] The key")
        .says("Next: `mob session --from-report` (Chapter 3)");
    tale.answer("session --from-report", &["accept", "accept", "accept", "commit"]).ok();
    assert!(tale.get(LAST).contains("Varga’s dark hair. Poor Marchetti"));
    tale.mob("session --from-report").ok().says("no finding");
    tale.mob("contents").says("0 reviewed");
    tale.mob("report").ok().says("Found nothing, besides 1 that you have dismissed");
}

#[test]
fn it_stops_at_the_cap_and_a_tick_goes_on_only_where_asked_to() {
    let tale = imported();
    let model = tale.editors(editor);
    tale.settle();
    assert!(!tale.path("tale/report.html").exists());
    let before = model.asked().len();
    tale.config(model.config() + "prices.\"openai:scripted\" = {input = 10.0, output = 50.0}\n");
    tale.set("budget_cap_usd: null", "budget_cap_usd: 0.000001");
    tale.mob("report").ok().says("Not checked: Reading Chapter 1: the budget cap is reached");
    assert_eq!(model.asked().len(), before);

    tale.set("budget_cap_usd: 0.000001", "budget_cap_usd: 1000");
    tale.set("keep_report: false", "keep_report: true");
    tale.tick().ok().says("1 contradiction");
    assert_eq!(tale.tick().outcome(), "idle");
    tale.put(LAST, "# Chapter 3\n\nThe end came.\n");
    tale.settle();
    assert!(!tale.get("report.html").contains("golden"));
}

#[test]
fn a_canon_draft_flags_a_contradiction_and_records_neither_side() {
    let tale = imported();
    let _model = tale.editors(editor);
    tale.answer("canon draft", &["all"]).ok().says("neither side is recorded: Odile’s hair");
    let mut pages = tale.files().into_iter().filter(|(path, _)| {
        path.to_string_lossy().contains("canon/") && !path.ends_with("sc1-draft.md")
    });
    assert!(pages.all(|(_, text)| !String::from_utf8_lossy(&text).contains("hair")));
}
