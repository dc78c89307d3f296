//! `support`, `quotables` and `export`.

use serde_json::{Value, json};

use crate::author::{FUNDY, hire, reply};
use crate::home::{Home, NOTES, PAPER};
use crate::internet::text;

#[test]
fn support_rules_on_each_line_and_a_model_can_only_reject_more() {
    let home = Home::new();
    let rows = [
        json!({ "claim": FUNDY, "evidence": text(0), "label": "kept out" }),
        json!({ "claim": FUNDY.replace("16", "61"), "evidence": [text(0)] }),
        json!({ "claim": "Water sloshes along the bay because each tide arrives.", "evidence": [text(0)] }),
        json!({ "claim": "", "evidence": [] }),
    ];
    home.write("claims.jsonl", rows.map(|row| format!("{row}\r\n\r\n")).concat());
    let verdicts = || -> Vec<bool> {
        let verdict = |line: &str| {
            let ruling: Value = serde_json::from_str(line).unwrap();
            assert_eq!(ruling["supported"], ruling["score"].as_f64().unwrap() >= 0.5);
            ruling["supported"] == true
        };
        home.run(&["support", "claims.jsonl"]).ok().stdout.lines().map(verdict).collect()
    };
    assert_eq!(verdicts(), [true, false, true, false]);
    let _model = hire(&home, |asked| reply(asked, &[]));
    assert_eq!(verdicts(), [true, false, false, false]);

    home.write("claims.jsonl", "\n{\"claim\": \"x\"}");
    home.run(&["support", "claims.jsonl"]).exits(1).says("line 2: missing field `evidence`");
}

#[test]
fn quotables_are_added_once_in_the_papers_own_form_and_pass_the_gate() {
    let home = Home::new();
    let prose = [0, 1, 2].map(|at| text(at).replace('.', ".[1]")).join("\r\n\r\n")
        + "\r\n\r\nSihwa Lake in South Korea overtook the Rance in 2011 with 10 turbines that together give 254 megawatts.[1]\
           \r\n\r\nMeyGen delivered 50 gigawatt hours from the Pentland Firth by 2023, more than any array of its kind.[1]";
    let references = "## References\r\n\r\n1. Harbour Board, Notes.\r\n";
    home.write("a.md", format!("# Tides\r\n\r\n{prose}\r\n\r\n{references}"));
    home.write("bare.md", text(0));
    let before = home.read("a.md");
    home.run(&["quotables", "a.md"]).ok().says("## Quotable Findings\n\n1. The tides of the Bay");
    assert_eq!(home.read("a.md"), before);

    home.run(&["quotables", "gone.md", "bare.md", "a.md", "--write"])
        .exits(1)
        .says("bare.md: none of its sentences cites")
        .says("a.md: added 5");
    let after = home.read("a.md");
    assert!(after.ends_with(&format!(".[1]\r\n\r\n{references}")), "{after}");
    home.run(&["check", "a.md"]).says("passed     quotables");
    home.run(&["quotables", "a.md", "--write"]).ok().says("already has 5");
    assert_eq!(home.read("a.md"), after);
}

#[test]
fn a_model_chooses_quotables_by_number_and_too_few_are_not_made_up() {
    let home = Home::new();
    let prose = [0, 1, 2].map(|at| text(at).replace('.', ".[^1]")).join("\n\n");
    for (name, title) in [("a.md", "Tides"), ("b.md", "Dull tides")] {
        home.write(name, format!("# {title}\n\n{prose}\n\n[^1]: Harbour Board, Notes.\n"));
    }
    let _model = hire(&home, |asked| match asked.prompt.contains("Dull tides") {
        true => json!({ "sentences": [1, 1, 2] }),
        false if asked.prompt.contains("no sentence 99") => json!({ "sentences": [5, 4, 3, 2, 1] }),
        false => json!({ "sentences": [99] }),
    });
    home.run(&["quotables", "a.md", "b.md", "--write"])
        .ok()
        .says("a.md: added 5")
        .says("b.md: it needs 5 good sentences and has 2");
    home.run(&["check", "a.md"]).says("passed     quotables");
    assert!(!home.read("b.md").contains("Quotable"));
    home.run(&["quotables", "b.md", "--set", "model=files"]).exits(75).says(".request.md");
}

#[test]
fn every_claim_of_an_export_opens_its_evidence_and_markup_stays_text() {
    let home = Home::new();
    home.run(&["export", "tides"]).exits(1).says("no draft");
    home.write(NOTES[0].0, NOTES[0].1.replace("title: The", "title: \\<script>x\\</script> The"));
    let _model = hire(&home, |asked| reply(asked, &[]));
    home.ships();
    let page = home.read(home.run(&["export", "tides"]).ok().stdout.trim());
    let markers = home.read(home.site.path().join(PAPER)).matches(".[^").count();
    assert_eq!(page.matches("class=\"evidence\"").count(), markers);
    assert!(page.contains(&format!("\">{FUNDY}<sup>2</sup></label>")), "{page}");
    assert!(page.contains("<q>The tides of the Bay of Fundy in Canada"));
    assert!(page.contains("&lt;script") && !page.contains("<script"));
}
