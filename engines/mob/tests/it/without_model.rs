//! A review in which code alone finds the comments.

use crate::support::*;

const CAST: &str = "\
entities:
  odile: {aliases: [Odile Marchetti]}
  brann: {aliases: [Brann]}
relationships:
  - {id: rel_001, from: odile, to: brann, rel: married_to, valid_from: Act1/Ch4}
";

#[test]
fn the_offer_is_the_template_with_the_notes_and_empty_sections_are_raised() {
    let tale = Tale::new();
    tale.put("notes.txt", "a ferry that never lands\n");
    let answers = ["accept", "revise Odile must land it.", "accept", "park", "commit"];
    let run = tale.answer("session --input notes.txt", &answers).ok().says("No model is set");
    in_order(
        &run.stdout,
        &[
            "Plot Analyst ---",
            "[found by code, no model] “Premise” is empty",
            "Depth Partner ---",
            "“Controlling idea” is empty",
        ],
    );
    in_order(
        &tale.get(CONCEPT),
        &[
            "## Premise\n\nOdile must land it.\n\n## Genre",
            "## Notes\n\na ferry that never lands\n",
        ],
    );
}

#[test]
fn each_kind_of_slip_is_found_and_cited() {
    for (text, found) in [
        ("Odile rowed. Nobody saw Miss Marcheti again.", "“Marcheti” for “Marchetti”"),
        ("Odile rowed out with Casimir.", "“Casimir” is not in the canon"),
        ("Odile had married Brann in spring.", "“odile married_to brann” begins only at Act1/Ch4"),
        (
            "She watched the grey water rise, and still the grey water rose. She watched the grey water.",
            "is repeated",
        ),
    ] {
        let tale = Tale::at_scene();
        tale.put(RELATIONSHIPS, CAST);
        tale.put(SCENE, text);
        let run =
            tale.answer("session", &["accept"]).ok().says(found).says("[found by code, no model]");
        assert!(!run.stdout.contains("[advisory]"), "{run}");
    }
}

#[test]
fn a_misspelled_name_is_corrected_everywhere_and_clean_prose_raises_nothing() {
    let tale = Tale::at_scene();
    tale.put(RELATIONSHIPS, CAST);
    tale.put(SCENE, "Brand new oars. She met Odille, and Odille’s brother.\n");
    tale.answer("session", &["accept", "accept", "another", "yes"]).ok().says("Committed");
    assert_eq!(tale.get(SCENE), "Brand new oars. She met Odile, and Odile’s brother.\n");
}

#[test]
fn a_parked_finding_comes_back_only_while_it_holds() {
    let tale = Tale::at_scene();
    tale.put(RELATIONSHIPS, CAST);
    tale.put(SCENE, "Odile rowed out with Casimir.\n");
    for _ in 0..2 {
        tale.answer("session", &["accept", "park", "yes"]).ok().says("Casimir").says("Committed");
    }
    tale.put(SCENE, "Odile rowed out alone.\n");
    tale.answer("session", &["accept", "yes"]).ok().says("Committed");
    tale.mob("parked").says("Nothing is parked");
}
