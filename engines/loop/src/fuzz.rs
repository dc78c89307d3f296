//! Any text, as each of the three things that people and models hand to a loop.

use crate::{candidate::Candidate, evaluation::Evaluation, rules::Rules};

const RULES: &str = "name = \"Ferry\"\nNoun = “pun”\nheadings = ['## Name', \"What’s good\"]\n\
    min_words = 3\nmax_words = 60\nscale = [-5, 5]\nselection = 'shortlist'\ntarget_score = 4.5\n\
    [dimensions]\n'first read' = 0.5\nwit = 2\n";
const CANDIDATE: &str =
    "# NAME:\n\n**Ebb**—潮の音\n\nWhat's good\n---\n\n- it is\n- [short](a)\n\n```\n## Name\n```\n";
const EVALUATION: &str = r#"{"candidate_id": "cand-87428fc52280", "input_hash": "00",
    "raw_scores": {"First_read": -5, "wit": 4.5}, "verdict": "Rejected", "rationale": "Apt."}"#;

#[test]
fn fuzz_rules_candidates_and_evaluations() {
    let usual = Rules::parse(RULES, "ferry").unwrap();
    substrate::testing::fuzz(&[RULES, CANDIDATE, EVALUATION], |text| {
        match Rules::parse(text, "ferry") {
            Ok(rules) => {
                let written = Rules::parse(&rules.to_toml(), "other").unwrap();
                assert_eq!((written.name, written.scoring), (rules.name, rules.scoring));
                Candidate::new(CANDIDATE, &rules.structure);
            }
            Err((line, _)) => assert!(line <= text.split('\n').count()),
        }
        let candidate = Candidate::new(text, &usual.structure);
        assert_eq!(Candidate::new(&candidate.text, &usual.structure).id, candidate.id);
        if let Ok(value) = serde_json::from_str(text) {
            drop(Evaluation::read(&value, &usual.scoring));
        }
    });
}
