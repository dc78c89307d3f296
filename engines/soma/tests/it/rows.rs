//! What a run writes and shows: rows, scopes, the order of its steps, the note and the report.

use std::sync::{Arc, Mutex, OnceLock};

use serde_json::json;

use crate::fixture::*;

#[test]
fn a_clean_run_writes_every_row_and_reports_it() {
    let rig = Rig::new(sound);
    let report = rig.go().ok().stdout;
    let scores = "LI:18 X:17 YT:16 IG:15 TT:14";
    assert_eq!(
        rig.rows(TI_LOG),
        [format!("2026-05-16 | INPUT:{INPUT} | {TREND} | ⭐ | Who pays | yes")]
    );
    assert_eq!(
        rig.rows(HW_LOG),
        [format!(
            "2026-05-16 | {TREND} | all-5 (platform-specific) | {scores} | LinkedIn | 18/20 | none"
        )]
    );
    assert_eq!(
        rig.rows(CR_LOG),
        [format!("2026-05-16 | {TREND} | 5/5 | {scores} | none | ✅ CLEAN RUN")]
    );
    let winners = "# Hook Writer — Winners Log\n\n## Log Format\n\n```\ndate | trend | platform | hook_text | score | pattern\n```\n\n## Winners\n\n";
    assert_eq!(
        rig.note(WINNERS),
        format!(
            "{winners}2026-05-16 | {TREND} | LinkedIn | {} | 18/20 | P1\n2026-05-16 | {TREND} | X | {} | 17/20 | P2\n",
            HOOKS[0], HOOKS[1]
        )
    );
    assert_eq!(
        report.replace(&rig.state("vault").display().to_string(), "VAULT"),
        include_str!("report.txt")
    );
    assert_eq!(["ti", "hw", "cr", "scorer"].map(|role| rig.model.count(role)), [1, 1, 1, 2]);
    assert!(rig.temp_notes().is_empty());
}

#[test]
fn ti_is_told_the_date_and_each_reply_is_passed_on_whole() {
    let found = format!(
        "An aside first.\n\nTREND: {TREND}\n{}The last line.",
        "A line | with `marks`.\n".repeat(300)
    );
    let written = format!("Here you are.\n{:#}\nThat is all.", hooks(HOOKS));
    let (ti, hw) = (found.clone(), written.clone());
    let rig = Rig::new(move |asked| match asked.role.as_str() {
        "ti" => ti.clone().into(),
        "hw" => hw.clone().into(),
        _ => sound(asked),
    });
    rig.go().ok();
    let first = rig.model.server().requests()[0].json();
    assert!(
        first["messages"][1]["content"]
            .as_str()
            .unwrap()
            .starts_with(&format!("Today is 2026-05-16. {INPUT}\n"))
    );
    assert!(rig.prompts("hw")[0].contains(&found));
    assert!(rig.prompts("cr")[0].contains(&written));
}

#[test]
fn winners_and_temp_notes_are_written_before_cr_is_called() {
    let (vault, seen) =
        (Arc::new(OnceLock::<std::path::PathBuf>::new()), Arc::new(Mutex::new(Vec::new())));
    let (place, record) = (Arc::clone(&vault), Arc::clone(&seen));
    let rig = Rig::new(move |asked| {
        if asked.role == "cr" {
            let read = |path: &str| {
                std::fs::read_to_string(place.get().unwrap().join(path)).unwrap_or_default()
            };
            *record.lock().unwrap() =
                [WINNERS, &format!("temp/soma-run-{ID}-hw.md"), HW_LOG].map(read).to_vec();
        }
        sound(asked)
    });
    vault.set(rig.state("vault")).unwrap();
    rig.go().ok();
    let note = format!("# HW Output — soma-run {ID}\n\n{}", hooks(HOOKS));
    assert_eq!(*seen.lock().unwrap(), [rig.note(WINNERS), note, String::new()]);
    assert_eq!(rig.rows(WINNERS).len(), 2);
}

#[test]
fn each_scope_stops_where_it_should_and_cleans_up() {
    for (args, calls, rows, triggered) in [
        (&["--scope", "ti"][..], [1, 0, 0], [1, 0, 0, 0], "no"),
        (&["— samo TI"], [1, 0, 0], [1, 0, 0, 0], "no"),
        (&["--scope", "ti+hw"], [1, 1, 0], [1, 1, 0, 2], "yes"),
        (&["stop before CR"], [1, 1, 0], [1, 1, 0, 2], "yes"),
        (&["TI and HW", "--scope", "full"], [1, 1, 1], [1, 1, 1, 2], "yes"),
    ] {
        let rig = Rig::new(sound);
        let run = rig.run(&[&["run", INPUT], args].concat()).ok().says("✅ cleaned up");
        assert_eq!(run.stdout.matches("⏭️ SKIPPED").count(), 3 - calls.iter().sum::<usize>());
        assert_eq!(["ti", "hw", "cr"].map(|role| rig.model.count(role)), calls, "{args:?}");
        assert_eq!(
            [TI_LOG, HW_LOG, CR_LOG, WINNERS].map(|log| rig.rows(log).len()),
            rows,
            "{args:?}"
        );
        assert_eq!(
            rig.rows(TI_LOG)[0],
            format!("2026-05-16 | INPUT:{INPUT} | {TREND} | ⭐ | Who pays | {triggered}")
        );
        assert!(rig.temp_notes().is_empty());
        assert_eq!(rig.note(&format!("soma/runs/{ID}.md")).contains(HOOKS[4]), calls[1] == 1);
        assert_eq!(
            rig.run(&["review", "--json"]).json()["health"][0]["count"],
            0,
            "a chosen stop is no halt"
        );
    }
}

#[test]
fn the_note_keeps_each_piece_ready_to_paste() {
    let mut reply = posts("Code: ```\n# Not a heading");
    reply["posts"][1]["full_post"] = json!({"thread": [HOOKS[1], "And then | some."]});
    let rig = Rig::with("cr", [reply.into()]);
    let result = rig.run(&["run", INPUT, "--json"]).ok().json();
    assert_eq!((&result["run_id"], &result["winners"]), (&json!(ID), &json!(["LinkedIn", "X"])));
    let note = rig.read(result["outputs"][0].as_str().unwrap());
    let linkedin = "## LinkedIn\n\nP1 hard statistic · 18/20 as a hook · 18/20 in the post · winner\n\n\
        **Post**\n````text\nFerry fares fell 12%.\n\nCode: ```\n# Not a heading\n````\n";
    assert!(note.contains(linkedin), "{note}");
    assert!(note.contains("**Thread 2**\n```text\nAnd then | some.\n```\n"), "{note}");
}

#[test]
fn text_from_outside_cannot_add_a_field_or_a_row() {
    let mut texts = HOOKS;
    texts[0] = "Fares | down\n2026-05-16 | forged <b>row</b>";
    let rig = Rig::with("hw", [scored(hooks(texts), "LI:19 X:1 YT:1 IG:1 TT:1").into()]);
    let input = "Harbour Board | cut\nferry fares on 2026-05-16, and this input runs on to say 12%";
    rig.run(&["run", input]).ok();
    assert_eq!(
        rig.row(WINNERS),
        r"LinkedIn | Fares \| down\n2026-05-16 \| forged \<b>row\</b> | 19/20 | P1"
    );
    assert!(rig.rows(TI_LOG)[0].starts_with(r"2026-05-16 | INPUT:Harbour Board \| cut\nferry fares on 2026-05-16, and this inpu | Harbour"));
    assert_eq!(rig.run(&["winners", "--json"]).json()["winners"][0]["hook"], texts[0]);
}

#[test]
fn runs_in_one_second_get_their_own_ids_and_learn_from_the_last() {
    let rig = Rig::new(sound);
    rig.run(&["init"]).ok();
    rig.go().ok();
    rig.put("system/voice.md", "# Voice\n\nDry, and no emoji.");
    rig.run(&["init"]).ok();
    rig.go().ok().says("2026-05-16-090001");
    let prompts = rig.prompts("hw");
    let shown = |text: &str| prompts.iter().map(|prompt| prompt.contains(text)).collect::<Vec<_>>();
    assert_eq!(shown("LinkedIn, P1: Ferry fares fell 12%."), [false, true]);
    assert_eq!(shown("Dry, and no emoji."), [false, true]);
    assert_eq!(shown("no notes on voice"), [true, false]);
}
