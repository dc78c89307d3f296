//! Files as people save them, and input beyond the limits.

use substrate::testing::saved_forms;

use crate::folder::{CRITERIA, Folder};

#[test]
fn rules_a_candidate_and_an_evaluation_read_alike_however_they_were_saved() {
    let rules =
        "Noun = \"“name”\"\nHEADINGS\u{a0}= [“Café’s name”]\ndimensions = { Brevity = 2 }\n";
    let text = "## CAFÉ'S NAME\n\nZoë\n";
    for (n, (form, rules)) in saved_forms(rules).into_iter().enumerate() {
        let it = Folder::new("");
        it.put("loop.toml", rules);
        it.litter("ferry/candidates/pending", "000001-cand-000000000000.md");
        it.litter("ferry/evaluator/workspace", "candidate.md");
        let id = it.offer(&saved_forms(text)[n].1).ok().json()["candidate_id"].clone();
        assert_eq!(id, format!("cand-{}", &substrate::files::digest(text)[..12]), "{form}");
        it.call(&["prepare-evaluator"]).ok();
        let typed = format!("{:#}\n", it.evaluation(id.as_str().unwrap(), 70));
        let typed = typed.replace("\"verdict\"", "“Verdict”").replace("It earns", "Café:");
        it.write("an évaluation.json", &saved_forms(&typed)[n].1);
        it.put("criteria.md", &saved_forms(CRITERIA)[0].1);
        it.call(&["record-evaluation", "--evaluation", "an évaluation.json"]).ok();
        let payload = it.payload();
        assert_eq!((&payload["winner_id"], &payload["candidate_noun"]), (&id, &"“name”".into()));
        assert_eq!(payload["candidates"][0]["rationale_excerpt"], "Café: 70.", "{form}");
        assert_eq!(it.counts(), [0, 1, 0, 0], "{form}");
    }
}

#[test]
fn what_is_too_large_or_is_not_text_is_refused_by_name() {
    let it = Folder::new("");
    it.oversized("huge");
    it.pipe("pipe");
    it.write("rich", r"{\rtf1\ansi Zoe}");
    for [command, flag] in
        [["submit-candidate", "--candidate"], ["record-evaluation", "--evaluation"]]
    {
        for (file, cause) in
            [("huge", "16 MiB"), ("/dev/zero", "16 MiB"), ("pipe", "a pipe"), ("rich", "rich text")]
        {
            it.call(&[command, flag, file]).exits(1).says(file).says(cause);
        }
    }
    for file in ["overview.template.html", "criteria.md", "input.md", "loop.toml"] {
        it.oversized(format!("ferry/{file}"));
        it.call(&["render-overview"]).exits(1).says(file).says("16 MiB");
    }
}
