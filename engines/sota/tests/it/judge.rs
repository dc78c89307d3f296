//! The judge and its controls, in a run and in `check`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::*;

const FALSE: &str = "The harbour keeps no season for the tide";

fn gullible(asked: &Asked) -> Option<Say> {
    let Say::Reply(honest) = rulings(asked, |_| true) else { return None };
    (asked.role == "judge").then(|| honest.replace("false", "true").into())
}

#[test]
fn what_the_judge_rejects_is_sent_back_once_and_then_flagged_or_emptied() {
    let (sandbox, model) = approved(|asked| match asked.role.as_str() {
        "judge" => {
            Some(rulings(asked, |claim| !claim.contains(FALSE) && !claim.contains(": “near”")))
        }
        _ => {
            let is_mended = is_for(asked, "D2")
                && asked.prompt.contains("Unsupported: The work says otherwise.");
            let wrong = section().replace("They differ.", &format!("{FALSE} [Adler 2020]."));
            ((is_for(asked, "D1") || is_for(asked, "D2")) && !is_mended).then(|| wrong.into())
        }
    });
    insta::assert_snapshot!(
        transcript(&sandbox, &["run"]) + &sandbox.read("sota/sota-tides-2026-05-16.checks.md")
    );
    let report = sandbox.read(REPORT);
    assert_eq!(report.matches(FALSE).count(), 1);
    assert_has(
        &report,
        &[
            &format!("{FALSE} ^[1](#ref-1)^ **(unsupported)**."),
            "| Records ^[1](#ref-1)^ | — | far |",
        ],
    );

    let calls = model.count("judge");
    sandbox.run(&["check"]).exits(1).says("Checks: 1 finding.");
    assert_eq!(model.count("judge"), calls, "nothing has changed since it ruled");
}

#[test]
fn a_judge_that_passes_everything_stops_the_work_until_it_is_replaced_or_overruled() {
    let (sandbox, model) = approved(gullible);
    sandbox.tick().exits(1).says("this judge cannot be trusted");
    let calls = model.count("judge");
    assert_eq!(sandbox.settle(), 0);
    sandbox.run(&["status", "--check"]).exits(1).says("its judge cannot be trusted");
    sandbox.run(&["run"]).exits(1).says("--force");
    assert_eq!((model.count("judge"), model.count("synthesizer")), (2 * calls, 5));
    assert!(!sandbox.path(REPORT).exists());
    sandbox
        .run(&["tick", "--dry-run", "--set", "roles.judge.model=openai:other"])
        .ok()
        .says("would write");

    sandbox
        .run(&["run", "--force"])
        .ok()
        .says("Not checked: the meaning of 18 cited sentences and 8 cells");
    assert_eq!((sandbox.events("distrusted").len(), sandbox.events("overruled").len()), (2, 1));
    sandbox.run(&["check"]).exits(1).says("cannot be trusted");
    sandbox
        .run(&["check", "--set", "judge_controls=false"])
        .ok()
        .says("was not tested with controls");
}

#[test]
fn one_lapse_costs_the_call_and_not_the_work() {
    let calls = AtomicUsize::new(0);
    let (sandbox, _model) =
        approved(move |asked| gullible(asked).filter(|_| calls.fetch_add(1, SeqCst) == 0));
    let checked = sandbox.run(&["run", "--json"]).ok().json()["checked"].clone();
    assert_eq!(
        (&checked["judged"]["sentences"], &checked["unjudged"]["sentences"]),
        (&18.into(), &0.into())
    );
}

#[test]
fn a_judge_whose_replies_are_unusable_is_not_said_to_have_ruled() {
    let (sandbox, _model) =
        approved(|asked| (asked.role == "judge").then(|| json!({"rulings": []}).into()));
    sandbox.run(&["run"]).ok().says("on which no judge ruled");
}

#[test]
fn check_holds_an_edited_chapter_to_its_passages_and_pages() {
    let (sandbox, _model) = with_a_paper(|asked| {
        let Say::Reply(reply) = rulings(asked, |claim| !claim.contains(FALSE)) else { return None };
        let on_fog =
            asked.prompt.lines().find(|line| line.starts_with('E') && line.ends_with("p. 42"))?;
        let named = format!("\"passages\":[\"{}\"],\"supported\"", on_fog.split(' ').next()?);
        Some(reply.replace("\"supported\"", &named).into())
    });
    let chapter = format!(
        "# Mine\n\nI think so. The radar reads the tide in fog [@morstan1999, p. 42].\n\
         It reads in any fog [Morstan 1999, p. 41].\n\n{FALSE} [^1].\n\n\
         It is read at 75 piers [@adler2020]. So it goes [@morstan1999, p. 7; @lupin].\n\n\
         [^1]: Holmes, S. (2021). *Tides at station 1*.\n"
    );
    sandbox.write("mine.md", chapter.replace('\n', "\r\n"));
    sandbox.write("bare.md", "No citation.");
    insta::assert_snapshot!(transcript(
        &sandbox,
        &["check mine.md", "check bare.md", "check lost.md", "check"]
    ));
}
