//! Scores, flags, the quality gate, the amendment, degradation and drift.

use serde_json::json;

use crate::fixture::*;

const HIGH: &str = "LI:19 X:18 YT:17 IG:17 TT:18";

#[test]
fn a_reply_with_scores_is_taken_at_its_word_and_a_tie_goes_to_the_earlier_platform() {
    let rig = Rig::with("hw", [scored(hooks(HOOKS), "LI:16 X:17 YT:19 IG:19 TT:19").into()]);
    rig.run(&["run", INPUT, "--scope", "ti+hw"]).ok();
    assert_eq!(rig.model.count("scorer"), 0);
    assert_eq!(
        rig.row(HW_LOG),
        "all-5 (platform-specific) | LI:16 X:17 YT:19 IG:19 TT:19 | YouTube | 19/20 | none"
    );
    assert_eq!(rig.rows(WINNERS).len(), 4);
}

#[test]
fn scores_out_of_range_are_not_used() {
    let rig = Rig::new(|asked| match asked.role.as_str() {
        "hw" => scored(hooks(HOOKS), "LI:25 X:18 YT:17 IG:17 TT:18").into(),
        "scorer" => ratings([24, 17, 17, 17, 17]).into(),
        _ => sound(asked),
    });
    rig.go()
        .ok()
        .says("Winner         : n/a\n")
        .says("⏭️ no hooks ≥17")
        .says("Score vs HW    : n/a");
    assert_eq!(rig.model.count("scorer"), 4);
    assert_eq!(rig.row(HW_LOG), "all-5 (platform-specific) | UNSCORED | n/a | n/a | UNSCORED");
    assert_eq!(rig.row(CR_LOG), "5/5 | UNSCORED | WARN | no scores");
}

#[test]
fn single_hook_bug_means_equal_texts_and_flags_accumulate() {
    for (texts, flags) in [
        (HOOKS, "none"),
        (["Fares fell."; 5], "SINGLE_HOOK_BUG"),
        (["A paradigm shift."; 5], "SINGLE_HOOK_BUG, QUALITY_VIOLATION"),
    ] {
        let rig = Rig::with("hw", [scored(hooks(texts), "LI:15 X:15 YT:15 IG:15 TT:15").into()]);
        rig.go().ok();
        assert!(
            rig.row(HW_LOG).ends_with(&format!("LinkedIn | 15/20 | {flags}")),
            "{}",
            rig.row(HW_LOG)
        );
    }
}

#[test]
fn a_banned_phrase_or_an_unsourced_statistic_shuts_out_every_winner() {
    for bad in [
        "A real game changer.",
        "Fares fell 73%.",
        "Nine out of ten riders agree.",
        "Pure synergy.",
    ] {
        let rig = Rig::new(move |asked| match asked.role.as_str() {
            // Our own TI has no source that we lack, so its figure vouches for nothing.
            "ti" => {
                format!("TREND: {TREND}\nANGLE: Fares fell 73%, and nine out of ten agree").into()
            }
            "hw" => hooks([HOOKS[0], HOOKS[1], HOOKS[2], HOOKS[3], bad]).into(),
            "scorer" => ratings([20; 5]).into(),
            _ => sound(asked),
        });
        rig.configure(r#"banned_phrases = ["game-changer", "synergy"]"#);
        rig.go().ok().says("⏭️ skipped (quality gate)").says("Hooks are tainted");
        assert_eq!(rig.note(WINNERS), "", "{bad}");
        assert!(rig.row(HW_LOG).ends_with("| QUALITY_VIOLATION | RETRY:1"));
        assert!(rig.prompts("cr")[0].contains("Mend these hooks as you use them:\n- TikTok: "));
    }
}

#[test]
fn a_violation_in_a_post_amends_the_winners_if_there_are_any() {
    let tainted = || scored(posts("Ridership is up 300%."), HIGH).into();
    let rig = Rig::with("cr", [tainted()]);
    rig.go().ok().says("2 entries written ⚠️ amended");
    assert_eq!(
        rig.rows(WINNERS)[2],
        format!(
            "⚠️ 2026-05-16 | QUALITY_VIOLATION AMENDMENT | run {ID} | CR detected quality violations after \
             winners were logged. Review winners from this run before use."
        )
    );
    assert!(rig.row(CR_LOG).starts_with(&format!(
        "5/5 | {HIGH} | QUALITY_VIOLATIONS | LinkedIn: \"300%\" is in no source"
    )));
    assert!(
        rig.note(&format!("soma/runs/{ID}.md")).contains("> - TikTok: \"300%\" is in no source")
    );
    rig.go().ok();
    assert!(rig.prompts("hw")[1].contains("no earlier winners"), "amended winners are no examples");
    assert_eq!(rig.run(&["winners"]).ok().stdout.matches("amended").count(), 2);

    let rig = Rig::new(move |asked| match asked.role.as_str() {
        "cr" => tainted(),
        "scorer" => ratings([16; 5]).into(),
        _ => sound(asked),
    });
    rig.go().ok().says("QUALITY_VIOLATIONS");
    assert_eq!(rig.note(WINNERS), "");
}

#[test]
fn what_cr_reports_or_leaves_out_is_flagged() {
    for (flags, platforms, expected) in [
        (json!(["none"]), 5, "none | ✅ CLEAN RUN"),
        (json!(["needs an image"]), 5, "WARN | LinkedIn: CR reports \"needs an image\""),
        (
            json!(["fabricated_stat"]),
            5,
            "QUALITY_VIOLATIONS | LinkedIn: CR reports \"fabricated_stat\"",
        ),
        (json!([]), 4, "WARN | TikTok: there is no post"),
    ] {
        let mut reply = scored(posts("It will last."), HIGH);
        reply["posts"][0]["quality_flags"] = flags;
        reply["posts"].as_array_mut().unwrap().truncate(platforms);
        let rig = Rig::with("cr", [reply.into()]);
        rig.go().ok();
        assert_eq!(rig.row(CR_LOG), format!("{platforms}/5 | {HIGH} | {expected}"));
    }
}

#[test]
fn hooks_are_scored_again_as_they_stand_and_a_drop_of_three_is_degraded() {
    let mut reply = posts("It will last.");
    reply["posts"][1]["full_post"] = "A limp opening.\n\nThe rest.".into();
    let rig = Rig::new(move |asked| match asked.role.as_str() {
        "cr" => reply.clone().into(),
        "scorer" if asked.prompt.contains("A limp opening.\n```") => {
            ratings([16, 14, 16, 15, 14]).into()
        }
        _ => sound(asked),
    });
    rig.go()
        .ok()
        .says("SCORE DEGRADATION DETECTED")
        .says("Score vs HW    : ⚠️ DEGRADED: X: 17 → 14\n");
    assert_eq!(
        rig.row(CR_LOG),
        "5/5 | LI:16 X:14 YT:16 IG:15 TT:14 | none | score fell on X: 17 → 14 | ⚠️ SCORE_DEGRADED"
    );
}

#[test]
fn drift_is_recorded_and_does_not_stop_the_run_and_stars_need_sources() {
    let rig = Rig::with(
        "ti",
        ["TREND: Harbour tram opens at last\nANGLE: Rails\nCONFIDENCE: ⭐⭐⭐ HIGH".into()],
    );
    rig.go().ok().says("Drift          : ⚠️ DRIFT DETECTED").says("share 1 word");
    assert_eq!(rig.row(TI_LOG), "Harbour tram opens at last [DRIFT from input] | ⭐ | Rails | yes");
    assert!(rig.rows(CR_LOG)[0].starts_with("2026-05-16 | Harbour tram opens at last | 5/5"));
}
