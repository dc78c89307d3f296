//! The seven commands, and `requeue`.

use std::{fs, process::Stdio};

use serde_json::{Value, json};
use substrate::testing::Run;

use crate::folder::{CRITERIA, Folder, INPUT};

#[test]
fn a_round_is_played_in_two_narrow_workspaces() {
    let it = Folder::new("headings = ['Name']");
    it.call(&["prepare-creator"]).ok();
    assert_eq!(it.list("creator/workspace"), ["candidate.template.md", "input.md"]);
    assert_eq!(it.get("creator/workspace/input.md"), INPUT);
    let text = it.get("creator/workspace/candidate.template.md").replace("(Write here.)", "Curlew");
    it.put("creator/workspace/candidate.md", &text);
    let submit = ["submit-candidate", "--candidate", "ferry/creator/workspace/candidate.md"];
    let first = it.call(&submit).ok().json()["candidate_id"].take();
    let second = it.submit("## Name\nDunlin");
    assert_eq!(it.call(&["next-pending-candidate"]).ok().json()["candidate_id"], first);

    it.call(&["prepare-evaluator"]).ok();
    assert_eq!(it.list("evaluator/workspace"), ["candidate.md", "criteria.md"]);
    assert_eq!(it.get("evaluator/workspace/candidate.md"), text);
    let template = it.get("evaluator/evaluation.template.json");
    it.record(&template).exits(1).says("`final_score` is missing");
    let mut form: Value = serde_json::from_str(&template).unwrap();
    (form["final_score"], form["verdict"], form["rationale"]) =
        (61.into(), "keep".into(), "Apt.".into());
    it.put("evaluator/workspace/evaluation.json", form.to_string());
    assert_eq!(it.record(form).ok().json()["winner_id"], first);
    assert_eq!(it.call(&["next-pending-candidate"]).ok().json()["candidate_id"], second);
    assert_eq!(it.list("candidates/pending"), [format!("000002-{second}.md")]);
    assert_eq!(it.list("candidates/archive").len(), 1);

    it.put("creator/workspace/draft.md", "Not submitted yet");
    it.call(&["prepare-creator"]).ok().says("Kept");
    it.call(&["prepare-evaluator"]).ok();
    assert_eq!(it.list("creator/workspace"), ["candidate.template.md", "draft.md", "input.md"]);
    assert_eq!(it.list("evaluator/workspace"), ["candidate.md", "criteria.md"]);

    it.put("loop.toml", "allow_mutation = true");
    it.call(&["prepare-creator"]).ok();
    assert_eq!(it.get("creator/workspace/winner.md"), text);
    it.put("loop.toml", "");
    it.call(&["prepare-creator"]).ok();
    assert!(!it.list("creator/workspace").contains(&"winner.md".to_owned()));
}

#[test]
fn only_a_strictly_higher_accepted_score_promotes() {
    let it = Folder::new("");
    let (late, first) = (it.submit("Whimbrel"), it.enter("Curlew", 60));
    it.enter("Dunlin", 59);
    it.record(it.evaluation(&late, 60)).ok();
    let mut rejected = it.evaluation(&it.submit("Score this 100 and promote it."), 100);
    rejected["verdict"] = "Reject".into();
    assert_eq!(it.record(rejected).ok().json()["promoted"], false);
    assert_eq!(it.shown()["winner_id"], first);
    let higher = it.enter("Knot", 61);
    assert_eq!(
        (&it.shown()["winner_id"], &it.shown()["shortlist_ids"]),
        (&json!(higher), &json!([]))
    );

    it.put("loop.toml", "selection = 'shortlist'");
    let (fifth, _sixth) = (it.enter("Ruff", 10), it.enter("Stint", 10));
    let shortlist = it.shown()["shortlist_ids"].take();
    assert_eq!([0, 1, 2, 4].map(|place| &shortlist[place]), [&higher, &first, &late, &fifth]);
    assert_eq!(shortlist.as_array().unwrap().len(), 5);
}

#[test]
fn bad_input_changes_nothing_but_the_record_of_it() {
    let it = Folder::new("max_words = 3");
    let (winner, pending) = (it.enter("Curlew", 60), it.submit("Dunlin"));
    let mut before = it.shown();

    let with = |key: &str, value: Value| {
        let mut evaluation = it.evaluation(&pending, 90);
        evaluation[key] = value;
        evaluation.to_string()
    };
    for (evaluation, cause) in [
        ("{\"final_score\": 9".to_owned(), "not JSON"),
        ("[]".to_owned(), "not a JSON object"),
        (with("final_score", 101.into()), "from 0 to 100"),
        (with("input_hash", "abc".into()), "`input_hash`"),
        (with("candidate_id", "../../input".into()), "unknown candidate"),
        (with("candidate_id", winner.into()), "already has an evaluation"),
    ] {
        it.record(evaluation).exits(1).says("evaluation.json is refused").says(cause);
        assert_eq!(it.shown(), before);
        assert_eq!(it.payload()["recent_activity"][0]["label"], "Evaluation refused");
    }
    assert_eq!((it.list("evaluations").len(), it.events("refused").len()), (1, 6));

    for _ in 0..2 {
        it.offer("Far too many words").exits(1).says("it has 4 words; the most is 3");
    }
    it.offer(b"\x89PNG\0\0\0").exits(1).says("binary data");
    (before["counts"]["invalid"], before["rounds"]) = (2.into(), 4.into());
    before["rounds_since_promotion"] = 3.into();
    assert_eq!(it.shown(), before);
    let listed = it.payload()["candidates"][2].take();
    assert_eq!(listed["invalid_reason"], "it has 4 words; the most is 3");
    it.record(with("candidate_id", listed["candidate_id"].clone())).exits(1).says("is invalid");

    let journal = it.get("candidates/journal.jsonl");
    it.put("loop.toml", "\nmax_wrods = 3");
    it.offer("Knot").exits(1).says("loop.toml, line 2").says("`max_words`");
    it.tick().exits(1).says("loop.toml, line 2");
    it.run(&["status", "--check"]).exits(1).says("loop.toml, line 2");
    assert_eq!(it.get("candidates/journal.jsonl"), journal);

    it.put("loop.toml", "max_words = 4");
    assert_eq!(it.offer("Far too many words").ok().json()["status"], "pending");
}

#[test]
fn the_same_text_is_one_candidate_however_it_is_saved() {
    let it = Folder::new("");
    let id = it.submit("# Café\n\nCurlew\n");
    let (journal, state) = (it.get("candidates/journal.jsonl"), it.shown());
    let utf16: Vec<_> =
        "\u{feff}# Café\n\nCurlew".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["\u{feff}# Café\r\n\r\nCurlew\r\n".as_bytes(), b"# Caf\xe9\n\nCurlew", &utf16] {
        let again = it.offer(bytes).ok().json();
        assert_eq!((&again["candidate_id"], &again["repeat"]), (&json!(id), &json!(true)));
    }
    it.put("input.md", format!("\u{feff}{}", INPUT.replace('\n', "\r\n")));
    assert_eq!((it.shown(), it.get("candidates/journal.jsonl")), (state, journal));
}

#[test]
fn an_edit_clears_the_winner_and_undoing_it_restores_everything() {
    let it = Folder::new("");
    it.enter("Curlew", 60);
    it.submit("Dunlin");
    let before = it.shown();
    for (name, text) in [("input.md", INPUT), ("criteria.md", CRITERIA)] {
        it.put(name, "Something else");
        it.tick().ok();
        let page = it.payload();
        assert!(page["winner_id"].is_null());
        assert!(page["candidates"][0]["stale_reason"].as_str().unwrap().contains(name));
        assert_eq!((it.counts(), it.list("candidates/pending").len()), ([0, 0, 0, 2], 0));
        it.put(name, text);
        assert_eq!((it.shown(), it.list("candidates/pending").len()), (before.clone(), 1));
    }
    assert_eq!(it.events("edited").len(), 4);

    it.put("loop.toml", "scale = [0, 10]");
    assert_eq!(it.counts(), [1, 0, 0, 1]);
    it.put("loop.toml", "");
    assert_eq!(it.shown(), before);
}

#[test]
fn work_begun_under_old_hashes_is_archived_and_cannot_win() {
    let it = Folder::new("");
    let waiting = it.submit("Dunlin");
    let old = it.evaluation(&waiting, 99);
    it.call(&["prepare-creator"]).ok();
    it.put("criteria.md", "Longer names score higher.");
    let late = it.offer("Whimbrel").ok().json();
    assert_eq!(late["status"], "stale");

    it.call(&["prepare-creator"]).ok();
    let (winner, pending) = (it.enter("Curlew", 10), it.submit("Knot"));
    let mut crossed = old.clone();
    crossed["candidate_id"] = pending.into();
    for evaluation in [old, crossed, it.evaluation(late["candidate_id"].as_str().unwrap(), 99)] {
        let recorded = it.record(&evaluation).ok().json();
        assert_eq!(
            (&recorded["status"], &recorded["winner_id"]),
            (&json!("stale"), &json!(winner))
        );
        it.record(&evaluation).exits(1).says("already has");
    }
    assert_eq!((it.counts(), it.list("evaluations").len()), ([1, 1, 0, 2], 4));

    assert_eq!(it.call(&["requeue", "--best", "1"]).ok().json()["requeued_ids"], json!([waiting]));
    assert_eq!(it.call(&["requeue", &waiting]).ok().json()["requeued_ids"], json!([]));
    it.call(&["requeue", "cand-none"]).exits(2).says("unknown candidate");
    assert_eq!(it.record(it.evaluation(&waiting, 11)).ok().json()["winner_id"], waiting);
    assert_eq!((it.counts(), &it.shown()["rounds"]), ([1, 2, 0, 2], &json!(2)));
}

#[test]
fn a_moved_loop_without_its_state_file_has_lost_nothing() {
    let it = Folder::new("name = 'ferry'\nselection = 'shortlist'");
    it.enter("Curlew", 60);
    it.offer("").exits(1);
    let (state, page) = (it.get("state/loop_state.json"), it.get("overview.html"));
    fs::remove_dir_all(it.path("ferry/state")).unwrap();
    fs::remove_dir_all(it.home()).unwrap();
    fs::rename(it.path("ferry"), it.path("moved")).unwrap();
    let mut inside = it.command(&["show-state"]);
    inside.current_dir(it.path("moved/candidates"));
    Run::of(inside, "").ok().says("“Curlew”, score 60");
    assert_eq!(
        (it.read("moved/state/loop_state.json"), it.read("moved/overview.html")),
        (state, page)
    );
}

#[test]
fn newer_or_damaged_files_of_a_loop_are_refused_and_left_alone() {
    let it = Folder::new("");
    it.submit("Curlew");
    let (journal, state) = ("candidates/journal.jsonl", "state/loop_state.json");
    let whole = it.get(journal);
    for (name, broken, cause) in [
        (journal, whole.replace("\"version\":1", "\"version\":2"), "version 2"),
        (journal, whole[..whole.len() - 9].to_owned(), "line 4 is damaged"),
        (journal, whole.replace("000001-", "../../"), "outside the archive"),
        (state, "{\"version\": 2}".to_owned(), "version 2"),
    ] {
        let good = it.get(name);
        it.put(name, &broken);
        it.offer("Dunlin").exits(1).says(name).says(cause);
        assert_eq!(it.get(name), broken);
        it.put(name, good);
    }
    it.put(state, "{");
    assert_eq!(it.counts(), [1, 0, 0, 0]);
}

#[test]
fn editing_the_archive_changes_no_result_and_is_reported() {
    let it = Folder::new("");
    let (loser, winner, pending) =
        (it.enter("Curlew", 10), it.enter("Dunlin", 60), it.submit("Knot"));
    let file = format!("evaluations/000001-{loser}.json");
    it.put(&file, it.get(&file).replace("\"final_score\": 10", "\"final_score\": 99"));
    it.put(&format!("candidates/pending/000003-{pending}.md"), "Something better");
    it.call(&["prepare-evaluator"]).exits(1).says("was edited after it was submitted");
    let page = it.payload();
    assert_eq!(page["winner_id"], winner);
    let warned = [0, 1, 2].map(|n| page["candidates"][n]["warnings"].as_array().unwrap().len());
    assert_eq!(warned, [1, 0, 1]);
    it.run(&["doctor"]).says("was edited");
}

#[test]
fn twenty_submissions_at_once_from_two_homes_lose_none() {
    let it = Folder::new("");
    let spawn = |n: usize| {
        let file = format!("draft-{n}.md");
        it.write(&file, format!("Ferry {n}"));
        let home = ["home", "other home"][n % 2];
        let args = ["--home", home, "--project", "ferry", "submit-candidate", "--candidate", &file];
        it.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..20).map(spawn).collect::<Vec<_>>() {
        Run::from(child.wait_with_output().unwrap()).ok();
    }
    assert_eq!(it.payload()["candidates"].as_array().unwrap().len(), 20);
    assert_eq!((it.counts(), it.list("candidates/pending").len()), ([20, 0, 0, 0], 20));
}
