//! The two YAML files as people write them.

use crate::support::*;

const STRICT: &str = "\
# Who owes whom.
rel_vocabulary:
  power: [owes, trusts]  # keep it short
entities:
  odile: {type: character, aliases: [Odile], introduced: L1/concept, mood: wary}
relationships:
  - id: rel_007  # the first
    from: odile
    to: odile
    rel: trusts
    context: At first.
    valid_from: L2/arc
    confidence: low
    source: canon/index.md#L1
    colour: blue
# The end.
studio: north
";

const LOOSE: &str = "\
entities:
    odile:
        label: Odile   # the rower
        notes: |
            Wary.
relationships:
-   from: odile
    to: odile
    rel: doubts
    notes: >
        Always.

    source: canon/index.md
# The end.
";

#[test]
fn both_dialects_keep_every_line_and_gain_a_strict_row() {
    for (before, supersedes, id) in [(STRICT, Some("rel_007"), "rel_008"), (LOOSE, None, "rel_001")]
    {
        let tale = Tale::at_scene();
        tale.put(RELATIONSHIPS, before.replace('\n', "\r\n"));
        let _model = tale.editors(move |asked| {
            (asked.role == "lead_editor").then(|| debt("owes", "owed Brann", supersedes))
        });
        tale.answer("session", &["accept", "yes", "accept"]).ok();
        let after = tale.get(RELATIONSHIPS);
        let lines: Vec<_> = before.lines().map(|line| format!("{line}\r\n")).collect();
        in_order(&after, &lines.iter().map(String::as_str).collect::<Vec<_>>());
        let keys = [
            "from: odile",
            "to: brann",
            "rel: owes",
            "context: \"A boat: #1",
            "valid_from: Act1/Ch1",
            "confidence: high",
            "source: canon/",
        ];
        in_order(&after, &[&[id][..], &keys].concat());
        tale.mob("check").ok().says("0 errors, 0 warnings");
    }
}

#[test]
fn a_superseded_row_ends_where_the_new_one_starts() {
    let tale = Tale::at_scene();
    tale.put(RELATIONSHIPS, STRICT);
    let _model = tale.editors(|asked| {
        (asked.role == "lead_editor").then(|| debt("owes", "owed Brann", Some("rel_007")))
    });
    tale.answer("session", &["accept", "yes", "accept"]).ok().says("ending rel_007");
    for (at, ids) in [
        ("L1/concept", vec![]),
        ("L2/arc", vec!["rel_007"]),
        ("Act1/Ch1", vec!["rel_008"]),
        ("Act10", vec!["rel_008"]),
    ] {
        let rows = tale.mob(&format!("relationships --json --at {at}")).ok().json();
        let rows = rows["relationships"].as_array().unwrap().iter();
        assert_eq!(rows.map(|row| row["id"].as_str().unwrap()).collect::<Vec<_>>(), ids, "{at}");
    }
}

#[test]
fn the_lead_editor_is_told_that_a_row_has_ended() {
    let tale = Tale::at_scene();
    tale.put(RELATIONSHIPS, STRICT.replace("colour: blue", "valid_to: Act1/Ch1"));
    let model = tale.editors(|_| None);
    tale.answer("session", &["accept", "yes"]).ok();
    let row = "rel_007: odile trusts odile, from L2/arc, ended at Act1/Ch1";
    assert!(model.asked().iter().any(|asked| asked.prompt.contains(row)));
}

#[test]
fn the_state_file_keeps_its_comments_and_unknown_keys() {
    let tale = Tale::new();
    let before = "\u{feff}# Mine.\nStudio: north # up\nPosition: {Level: l1, mood: good} # here\ncanon_version: 4 # so far\nnodes:\n  sketch: {status: done}\n";
    tale.put(STATE, before);
    tale.answer("session --agents lead", &["override A ferry.", "yes"]).ok();
    let kept = before
        .replace("l1, mood: good", "L2, mood: good, act: null, chapter: null, scene: null")
        .replace(": 4", ": 5");
    assert!(tale.get(STATE).starts_with(&kept), "{}", tale.get(STATE));
}

#[test]
fn a_broken_file_gets_its_line_and_the_fix_and_is_left_untouched() {
    for (file, text, line, fix) in [
        (STATE, "mode: mob\nposition:\n  level: L7\n", 3, "one of L1 to L5"),
        (STATE, "position:\n\tlevel: L1\n", 2, "not tabs"),
        (
            STATE,
            "position: {level: L1}\nmob_config:\n  max_rounds: many\n",
            3,
            "a number from 1 up",
        ),
        (
            STATE,
            "position: {level: L1}\nagents:\n  plot_analyst:\n    model: \"command:true\"\n",
            4,
            "config.toml",
        ),
        (STATE, "mode: mob\n", 1, "add `position:`"),
        (RELATIONSHIPS, "relationships:\n  - from: a\n    to: b\n", 2, "`from`, `to` and `rel`"),
        (RELATIONSHIPS, "relationships:\n  - from: a\n    notes: so: it goes\n", 3, "put quotes"),
        (
            RELATIONSHIPS,
            "relationships:\n  - {from: a, to: b, rel: c,\n     valid_from: soon}\n",
            3,
            "Act1/Ch3",
        ),
        (RELATIONSHIPS, "entities: {}\nrelationships: none\n", 2, "begin each item"),
    ] {
        let tale = Tale::at_scene();
        tale.put(file, text);
        let before = tale.files();
        for command in ["check", "session"] {
            tale.answer(command, &["accept", "yes"])
                .exits(1)
                .says(&format!("{file}, line {line}: "))
                .says(fix);
        }
        assert!(tale.files() == before);
    }
}

#[test]
fn check_names_every_row_and_citation_that_does_not_hold() {
    let tale = Tale::at_scene();
    let rows = STRICT
        .replace("to: odile", "to: nobody")
        .replace("rel: trusts", "rel: eats")
        .replace("#L1", "#L90");
    tale.put(RELATIONSHIPS, rows.replace("colour: blue", "supersedes: rel_001"));
    tale.put("canon/timeline.md", format!("- A ({SCENE}#L1: “at dawn”)\n- B ({SCENE}#L1: “rang twice”)\n- C ({SCENE}#L1: “at dusk”)\n"));
    let run = tale.mob("check").exits(1);
    in_order(
        &run.stdout,
        &[
            "`nobody`",
            "`eats`",
            "no line 90",
            "no relationship rel_001",
            "timeline.md, line 3",
            "warning: canon/timeline.md, line 2",
            "5 errors, 1 warning",
        ],
    );
}

#[test]
fn a_story_that_is_gone_is_named_until_it_is_removed() {
    let tale = Tale::new();
    std::fs::remove_dir_all(tale.path("tale")).unwrap();
    tale.run(&["status", "--check"]).exits(1).says("mob remove");
    tale.run(&["doctor"]).exits(1).says("is gone");
    tale.run(&["check", "--story", "tale"]).exits(2).says("mob new");
    tale.run(&["remove", "tale"]).ok();
    tale.run(&["status", "--check"]).ok();
    tale.run(&["remove", "tale"]).exits(2).says("not registered");
}
