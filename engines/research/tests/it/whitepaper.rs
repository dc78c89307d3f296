//! The form of a model's paper: its title, lists, tables, view and glossary, and its last pass.

use serde_json::{Value, json};
use substrate::testing::Asked;

use crate::author::{cite, hire, reply};
use crate::home::{EVIDENCE, Home, PAPER};
use crate::writing::published;

fn essayist(asked: &Asked) -> Value {
    let (mut reply, has) = (reply(asked, &[]), |words: &str| asked.prompt.contains(words));
    let one = |form, text, ids| json!({ "form": form, "sentences": [cite(text, ids)] });
    if has("Plan it from the dossier") {
        let plan = |heading, purpose| json!({ "heading": heading, "purpose": purpose, "aim": "Say.", "sources": ["S3"], "queries": ["tides"] });
        reply["title"] = json!("Work from the sea");
        let more = [plan("What to do", "view"), plan("Glossary", "glossary")];
        reply["sections"].as_array_mut().unwrap().extend(more);
    } else if has("Write the section \"The power\"") {
        let rows = [
            [cite("Fundy", ""), cite("Can rise by 16 metres", "S1.1"), cite("", "")],
            [cite("Rance", ""), cite("Rises by 99 metres", "S2.1"), cite("24 turbines", "S2.2")],
        ];
        let compared = "Water sloshes along the bay in about 13 hours [S1.2], while the barrage has 24 turbines [7].";
        reply["paragraphs"].as_array_mut().unwrap().extend([
            json!({
                "subheading": "Two coasts", "sentences": [cite(compared, "S2.2")],
                "table": { "columns": ["Place", "Tide", "Plant"], "rows": rows },
            }),
            one("text", "Coasts differ.", ""),
            one("text", "Coasts differ, as was said.", ""),
            one("view", "A good coast is the scarce part.", ""),
        ]);
    } else if has("Write the section \"What to do\"") {
        reply =
            json!({ "paragraphs": [one("step", "Measure first: a coast decides the yield.", "")] });
    } else if has("Write the section \"Glossary\"") {
        reply = json!({ "paragraphs": [one("item", "Spring tides: they come about every 15 days.", "S3.1")] });
    } else if has("editor of the whole paper") {
        let repeat = asked.prompt.lines().find(|line| line.contains("as was said")).unwrap();
        let number: usize = repeat.split('.').next().unwrap().parse().unwrap();
        reply = json!({ "edits": [{ "sentence": number, "replacement": [] }] });
    }
    reply
}

#[test]
fn a_paper_has_every_form_and_each_cell_is_checked() {
    let home = Home::new();
    let _model = hire(&home, essayist);
    home.ships();
    insta::assert_snapshot!(published(&home, PAPER));
    let cuts = Vec::from_iter(home.events("cut").into_iter().map(|entry| entry.detail));
    assert!(
        cuts.len() == 2 && cuts[0].contains("as was said") && cuts[1].contains("99"),
        "{cuts:?}"
    );

    assert!(home.events("skipped").iter().any(|one| one.detail.contains("as a Quotable: it has")));

    let evidence: Value = serde_json::from_str(&published(&home, EVIDENCE)).unwrap();
    let claims = evidence["claims"].as_array().unwrap();
    assert!(claims.iter().any(|claim| claim["text"] == "24 turbines"));
    assert!(claims.iter().any(|claim| claim["support"].as_array().unwrap().len() == 2));
    let page = home.read(home.run(&["export", "tides"]).ok().stdout.trim());
    for whole in [
        "\">Water sloshes along the bay in about 13 hours,<sup>",
        "\"><strong>Spring tides:",
        "\">24 turbines<sup>",
    ] {
        assert!(page.contains(whole), "{whole} in {page}");
    }
}

#[test]
fn the_owner_fixes_the_title_and_the_length() {
    let home = Home::new();
    let model = hire(&home, essayist);
    home.run(&["reject", "tides"]).ok();
    home.run(&["add", "The tides", "--words", "12001"]).exits(2).says("500 to 12000");
    home.run(&["add", "The tides", "--title-fixed", "--words", "6,000"]).ok();
    home.ships();
    assert!(published(&home, &PAPER.replace("tides", "the-tides")).contains("\n# The tides\n"));
    assert!(model.asked().iter().any(|one| one.prompt.contains("about 6000 words")));
}
