//! `table`, with a model and without.

use crate::*;

const TABLE: &str = "sota/sota-tides-2026-05-16.table";

#[test]
fn a_cell_needs_a_quotation_from_its_work_and_the_judges_leave() {
    let (sandbox, _model) = with_a_paper(|asked| {
        let cell = |value, quotation| json!({"value": value, "quotation": quotation});
        let cells = match () {
            () if asked.role == "judge" => {
                return Some(rulings(asked, |claim| !claim.contains("never")));
            }
            () if !asked.prompt.contains("The columns") => return None,
            () if asked.prompt.contains("[Morstan 1999]") => [
                cell("=radar, \"all weather\"", "the radar reads the tide in any fog"),
                cell("never", "The tide comes in twice a day"),
            ],
            () if asked.prompt.contains("[Adler 2020]") => {
                [cell("float", "They use a float."), cell("each season", "in each season")]
            }
            () => [cell("", ""), cell("", "")],
        };
        Some(json!({"cells": cells}).into())
    });
    let run = transcript(&sandbox, &["table instrument frequency"]);
    let csv = sandbox.read(format!("{TABLE}.csv")).replace(['\u{feff}', '\r'], "");
    insta::assert_snapshot!([run, sandbox.read(format!("{TABLE}.md")), csv].join("\n"));
}

#[test]
fn without_a_model_a_cell_is_a_sentence_and_an_edited_table_is_kept() {
    let sandbox = with_corpus();
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["table", "?"]).exits(2);
    sandbox.write(format!("{TABLE}.csv"), "Mine.");
    sandbox
        .run(&["table", "storm surge", "salinity"])
        .ok()
        .says("2 of 8 cells filled")
        .says("Your version is kept");
    assert_has(
        &sandbox.read(format!("{TABLE}.md")),
        &["| Adler 2020 | — | — |", "| Holmes 2021 | “The harbour keeps"],
    );
}
