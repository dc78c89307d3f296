//! The judge: what it is shown, how it is tested, and how the owner overrules it.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use substrate::testing::Asked;

use crate::author::{FUNDY, cite, hire, judge, reply};
use crate::home::{EVIDENCE, Home, PAPER, papers_committed};
use crate::writing::published;

fn evidence(home: &Home) -> Value {
    serde_json::from_str(&published(home, EVIDENCE)).unwrap()
}

fn approves_everything(asked: &Asked) -> Value {
    let mut reply = reply(asked, &[]);
    let rulings = reply.get_mut("rulings").and_then(Value::as_array_mut);
    rulings.into_iter().flatten().for_each(|ruling| ruling["supported"] = json!(true));
    reply
}

#[test]
fn a_judge_that_approves_everything_ships_nothing_until_the_owner_forces_it() {
    let home = Home::new();
    let model = hire(&home, approves_everything);
    let refused = home.transcript(&[&["tick"], &["approve", "tides"], &["tick"]]);
    assert_eq!((model.count("judge"), papers_committed(&home.site)), (4, 0), "{refused}");
    assert!(home.events("blocked")[0].detail.contains("this judge cannot be trusted"));

    home.run(&["approve", "tides", "--force"]).ok();
    home.ships().says("the owner overruled judge");
    let evidence = evidence(&home);
    assert_eq!(evidence["overruled"], json!(["judge"]));
    assert!(evidence["claims"].as_array().unwrap().iter().all(|claim| claim["by_owner"] == true));
}

#[test]
fn one_slip_is_asked_again_and_the_controls_are_counted_or_turned_off() {
    let (home, has_slipped) = (Home::new(), AtomicBool::new(false));
    let _model = hire(&home, move |asked| {
        let slips = asked.role == "judge" && !has_slipped.swap(true, Ordering::Relaxed);
        if slips { approves_everything(asked) } else { reply(asked, &[]) }
    });
    home.ships();
    let counted = evidence(&home);
    assert_eq!((&counted["controls"], &counted["discarded_calls"]), (&json!(2), &json!(1)));
    assert_eq!(home.events("distrusted").len(), 1);

    let home = Home::new();
    home.set("judge_controls=false");
    let _model = hire(&home, approves_everything);
    home.ships();
    assert_eq!(evidence(&home)["controls"], 0);
}

#[test]
fn a_false_title_subtitle_or_heading_never_ships() {
    let home = Home::new();
    let _model = hire(&home, |asked| {
        let mut reply = reply(asked, &[]);
        if asked.prompt.contains("Plan it from the dossier") {
            reply["title"] = json!("Tides rise because of coffee");
            reply["subtitle"] = json!("Coffee cures cancer, and Pfizer hid it");
            reply["sections"][1]["heading"] = json!("A rise of 99 metres");
        }
        reply
    });
    home.ships();
    let paper = published(&home, PAPER);
    assert!(paper.starts_with("---\ntitle: \"Tides\"\ndate"), "{paper}");
    assert!(!paper.contains("offee") && !paper.contains("99"), "{paper}");
    assert_eq!(home.events("cut").len(), 3);
}

#[test]
fn a_paragraph_is_judged_again_after_a_cut() {
    const SWING: &str = "That range grows as a swing does when it is pushed in time.";
    let home = Home::new();
    let extra = [cite("The range is great because of the wind.", "S1.1"), cite(SWING, "S1.2")];
    let _model = hire(&home, move |asked| match asked.role.as_str() {
        "judge" => judge(&asked.prompt, |claim, paragraph| match claim {
            SWING => (!paragraph.contains("wind")).then_some("it has a new subject"),
            _ => claim.contains("because").then_some("no cause is given"),
        }),
        _ => reply(asked, &extra),
    });
    home.ships();
    assert!(!published(&home, PAPER).contains("swing"));
    assert_eq!(home.events("cut").len(), 2);
}

#[test]
fn a_guess_of_code_is_a_note_to_a_model_and_a_veto_without_one() {
    const LOOSE: &str = "Nowhere does the sea climb further up a shore.";
    for (name, ships) in [("model", true), ("lexical", false)] {
        let home = Home::new();
        home.set(&format!("judge={name}"));
        let model = hire(&home, |asked| reply(asked, &[cite(LOOSE, "S1.1")]));
        home.ships();
        assert_eq!(published(&home, PAPER).contains(LOOSE), ships, "{name}");
        let sees = |words| {
            model.asked().iter().any(|one| one.role == "judge" && one.prompt.contains(words))
        };
        assert_eq!([sees("wonders: no passage"), sees("Published by example.org")], [ships; 2]);
    }
}

#[test]
fn an_owner_may_add_a_comparison_a_caveat_and_a_link_and_force_the_rest() {
    let home = Home::new();
    home.set("require_approval=true");
    home.set("site_url=https://site.test/research/{slug}");
    let _model = hire(&home, |asked| reply(asked, &[]));
    home.tick().ok().says("awaits you");
    let draft = home.state("papers/tides/draft.md");
    let edits = "Fundy's tides can rise by 16 metres,[^2] and the barrage has 24 turbines.[^3]\n\n\
        All 3 sources of this paper are short notes.\n\n\
        ## Related Research\n\n- [Lagoons](https://site.test/research/lagoons), the sequel.\n\n## Quotable";
    home.write(&draft, home.read(&draft).replace("## Quotable", edits));
    home.run(&["check", draft.to_str().unwrap()]).ok();

    home.write(&draft, home.read(&draft).replace("matters.", "matters. I saw 40 ships sink."));
    insta::assert_snapshot!(
        home.transcript(&[&["approve", "tides"], &["approve", "tides", "--force"]])
    );
    home.ships().says("the owner overruled faithful, cited, judge");
    assert_eq!(published(&home, PAPER), home.read(&draft));
    let evidence = evidence(&home);
    let claim = |text: &str| {
        let mut claims = evidence["claims"].as_array().unwrap().iter();
        claims.find(|claim| claim["text"] == text).unwrap().clone()
    };
    assert_eq!(claim("I saw 40 ships sink.")["by_owner"], true);
    assert_eq!(claim(FUNDY)["support"][0]["source"], "2");
}

#[test]
fn check_lists_the_hosts_that_it_does_not_know() {
    let home = Home::new();
    let body = String::from_iter((1..=10).map(|n| format!("Gauge {n} rose.[^{n}]\n\n")));
    let notes = String::from_iter((1..=10).map(|n| format!("[^{n}]: Notes. https://h{n}.test/\n")));
    home.write("other.md", format!("---\ntitle: Gauges\nprofile: hedged\n---\n\n{body}{notes}"));
    home.run(&["check", "other.md"]).says("unchecked  quotas").says("10 of unknown tier: h1.test");
}
