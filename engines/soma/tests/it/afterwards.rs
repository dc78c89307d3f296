//! The owner's platforms, the check of a finished post, and the commands on a finished run.

use std::time::Duration;

use serde_json::{Value, json};
use substrate::testing::{Asked, Say};

use crate::fixture::*;

const NOTE: &str = "soma/runs/2026-05-16-090000.md";

fn rating(platform: &str, unsupported: Value) -> Value {
    json!({"platform": platform, "unsupported": unsupported, "weakness": "It names no route.", "pattern_interrupt": 4, "specificity": 4, "platform_fit": 5, "urgency": 4})
}

fn two_platforms(asked: &Asked) -> Say {
    let each = |entry: &dyn Fn(&str, &str, &str) -> Value| {
        json!([
            entry("Bluesky", "P1", "Fares fell 12%."),
            entry("Newsletter", "P3", "Who pays for it"),
            entry("X", "P2", "Unasked for.")
        ])
    };
    match asked.role.as_str() {
        "ti" => json!({"trend": {"title": TREND}, "what_happened": "The board *voted*.", "facts": ["Fares fall 12%."], "caveats": [], "audience": "Commuters.", "angle_suggested": "Who pays", "confidence": "1 star"}),
        "hw" => json!({"hooks": each(&|at, pattern, hook| json!({"platform": at, "pattern_id": pattern, "hook_text": hook}))}),
        "cr" => json!({"posts": each(&|at, _, hook| {
            let post = if at == "Newsletter" { json!({"subject": hook, "body": "The board says."}) } else { json!({"post": format!("{hook} At last.")}) };
            json!({"platform": at, "hook_text": hook, "full_post": post})
        })}),
        _ => json!({"ratings": each(&|at, _, _| rating(at, json!([])))}),
    }
    .into()
}

#[test]
fn a_run_is_written_for_its_owners_platforms_alone() {
    let rig = Rig::new(two_platforms);
    rig.configure("platforms = ['Newsletter', 'bluesky']");
    rig.go().ok();
    let rows = [HW_LOG, CR_LOG, WINNERS].map(|log| rig.rows(log).join("\n")).join("\n");
    insta::assert_snapshot!(format!("{rows}\n\n{}", rig.note(NOTE)));
    assert!(rig.model.asked().iter().all(|asked| !asked.prompt.contains("TikTok")));
    assert_eq!(rig.run(&["review", "--json"]).ok().json()["platforms"][6]["winners"], 1);
    rig.run(&["status", "--set", "platforms=['myspace']"]).exits(2).says("they are linkedin, x");
}

#[test]
fn a_claim_that_no_source_supports_is_sent_back_once_and_then_flagged() {
    for (is_mended, flags) in
        [(true, "none | ✅ CLEAN RUN"), (false, "WARN | X: the sources do not support")]
    {
        let rig = Rig::new(move |asked| match asked.role.as_str() {
            "cr" if !(is_mended && asked.prompt.contains("Second and last")) => {
                posts("The mayor paid.").into()
            }
            "scorer" if asked.prompt.contains("The mayor paid.") => {
                let claim = |at| {
                    if at == "X" {
                        json!([{"claim": "The mayor paid", "why": "No payer is named."}])
                    } else {
                        json!([])
                    }
                };
                json!({"ratings": PLATFORMS.map(|at| rating(at, claim(at)))}).into()
            }
            _ => sound(asked),
        });
        rig.go().ok();
        assert!(rig.prompts("cr")[1].contains("\"The mayor paid\" (No payer is named)"));
        assert!(
            rig.row(CR_LOG).contains(flags) && rig.row(CR_LOG).ends_with("RETRY:1"),
            "{}",
            rig.row(CR_LOG)
        );
        assert_eq!(rig.note(NOTE).matches("do not support").count(), usize::from(!is_mended));
    }
}

#[test]
fn redo_rewrites_one_post_from_its_owners_edit_and_keeps_the_earlier() {
    let rig = Rig::with(
        "cr",
        [posts("It will last.").into(), posts("Up 99%.").into(), posts("Now shorter.").into()],
    );
    rig.go().ok();
    let (edited, rows) =
        (rig.note(NOTE).replacen("It will last.", "My own line.", 1), rig.note(CR_LOG));
    rig.put(NOTE, edited.replace('\n', "\r\n"));
    let shown = rig.transcript(&[
        &["redo", "trams", "x", "No"],
        &["redo", "ferry", "linkedin", "Make", "it shorter"],
    ]);
    let asked = &rig.prompts("cr")[1];
    assert!(
        asked.contains("My own line.")
            && asked.contains("Make it shorter")
            && !asked.contains("TikTok")
    );
    let note = rig.note(NOTE);
    assert_eq!(
        (note.matches("\r\n").count(), rig.note(CR_LOG)),
        (note.matches('\n').count(), rows)
    );
    insta::assert_snapshot!(format!("{shown}\n{}", note.replace('\r', "")));

    std::fs::remove_dir_all(rig.state("finished")).unwrap();
    rig.run(&["redo", "last", "tiktok", "Warmer"]).ok().says("its note is the only source");
}

#[test]
fn an_export_has_each_post_once_and_no_formula() {
    let rig = Rig::new(sound);
    rig.go().ok();
    rig.put(NOTE, rig.note(NOTE).replace(&format!("{}\n", HOOKS[0]), "=SUM(A1), \"they\" said\n"));
    let shown = rig.transcript(&[
        &["posted", "last", "instagram"],
        &["export", "--csv"],
        &["export", "--csv", "--platform", "x"],
        &["export", "--csv", "--platform", "linkedin", "last"],
        &["runs"],
    ]);
    insta::assert_snapshot!(shown);
    for name in ["buffer-linkedin-2026-05-16.csv", "buffer-linkedin-2026-05-16-2.csv"] {
        assert_eq!(
            rig.read(rig.state("exports").join(name)),
            "\u{feff}Text,Image URL,Tags,Posting Time\r\n\"\u{2060}=SUM(A1), \"\"they\"\" said\n\nThe board says that it will last.\",,,\r\n"
        );
    }
}

#[test]
fn real_figures_stand_beside_the_scores_and_real_winners_teach_first() {
    let mut second = HOOKS;
    second[0] = "The board blinked first.";
    let rewritten: Value =
        serde_json::from_str(&posts("So.").to_string().replace(HOOKS[0], second[0])).unwrap();
    let rig = Rig::with("cr", [posts("So.").into(), rewritten.into()]);
    for _ in 0..2 {
        rig.go().ok();
        rig.advance(Duration::from_secs(60));
    }
    let shown = rig.transcript(&[
        &["posted", "090000", "linkedin", "--url", "https://example.org/p/1"],
        &["posted", "090000", "linkedin", "--views", "1.2k", "--likes", "2"],
        &["posted", "090000", "linkedin", "--likes", "2"],
        &["posted", "last", "linkedin", "--likes", "40", "--comments", "1"],
        &["posted", "ferry", "linkedin"],
        &["posted", "last", "bluesky"],
        &["review"],
    ]);
    insta::assert_snapshot!(format!("{shown}\n{}", rig.rows("soma/posted-log.md").join("\n")));
    rig.go().ok();
    let prompt = &rig.prompts("hw")[2];
    let proven =
        prompt.find("LinkedIn, P1, posted, with 40 likes, 1 comment: The board blinked first.");
    assert!(
        proven.is_some() && proven < prompt.find(HOOKS[1]) && !prompt.contains(HOOKS[0]),
        "{prompt}"
    );
}
