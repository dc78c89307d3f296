//! The `selector` role, with model-written replies scripted here.

use serde_json::json;
use substrate::testing::{Response, ScriptedModel};

use crate::Site;

fn site(config: &str) -> Site {
    let site = Site::new(config);
    site.commit("ebb", &["One.", "Two.", "Three.", "Four."]);
    site
}

#[test]
fn the_model_orders_by_number_and_code_fills_a_short_reel() {
    let model = ScriptedModel::start(|_| json!({"ids": [4, 1, 3], "reason": "It builds."}).into());
    let site = site(&model.config());
    site.tick().ok();
    assert_eq!(site.numbers("ebb"), [4, 1, 3, 2]);
    assert!(site.events("rendered")[0].detail.contains("It builds."));
    assert!(model.asked()[0].prompt.contains("source: Tide Board] Four."));

    site.run(&["preview", "ebb"]).ok();
    site.run(&["render", "ebb", "--force", "--quotables", "2"]).ok();
    assert_eq!(model.count("selector"), 1);
    site.run(&["render", "ebb", "--force"]).ok();
    assert_eq!(model.count("selector"), 2);
}

#[test]
fn a_failed_render_does_not_pay_for_the_selection_again() {
    let model = ScriptedModel::start(|_| json!({"ids": [4, 1, 3]}).into());
    let site = site(&model.config());
    site.script("ffprobe", "exit 1");
    site.tick().exits(1);
    crate::pretend_to_encode(&site);
    assert_eq!((site.settle(), model.count("selector")), (1, 1));
}

#[test]
fn an_invented_number_uses_attempts_and_an_outage_does_not() {
    let down = ScriptedModel::start(|_| Response::text(503, "down").into());
    let site = site(&down.config());
    (0..4).for_each(|_| drop(site.tick().exits(75)));

    let model = ScriptedModel::start(|_| json!({"ids": [1, 2, 9]}).into());
    site.configure(&model.config());
    (0..3)
        .for_each(|_| drop(site.tick().exits(1).says("9 is not the number of a listed Quotable")));
    site.tick().ok().says("1 set aside");
    assert_eq!(
        model.count("selector"),
        6,
        "each attempt asks afresh, and once more with the reason"
    );
}

#[test]
fn a_forced_render_can_wait_for_a_reply_in_a_file() {
    let site = site("model = \"files\"");
    for (ids, first) in [("[3, 2, 1]", 3), ("[2, 4, 1]", 2)] {
        site.run(&["render", "ebb", "--force"]).exits(75);
        let calls = std::fs::read_dir(site.state("calls"))
            .unwrap()
            .map(|entry| entry.unwrap().path().display().to_string());
        for reply in calls
            .filter_map(|path| Some(format!("{}.reply.md", path.strip_suffix(".request.md")?)))
            .collect::<Vec<_>>()
        {
            site.write(reply, format!("{{\"ids\": {ids}}}"));
        }
        site.run(&["render", "ebb", "--force"]).ok();
        assert_eq!(site.numbers("ebb")[0], first);
    }
}

#[test]
fn a_hook_opens_the_reel_only_if_it_passes_every_check() {
    for (hook, verdict, refusal) in [
        ("Silt closed 40% of berths.", "ok", None),
        ("Silt closed 60% of berths.", "ok", Some("60%")),
        ("Silt closed berths. #tides", "ok", Some("a hashtag")),
        ("Silt is ruining the port.", "drift", Some("the reviewer finds")),
    ] {
        let model = ScriptedModel::start(move |asked| match asked.role.as_str() {
            "reviewer" => json!({"reason": "Compared.", "verdict": verdict}).into(),
            _ => json!({"ids": [4, 1, 3], "hook": hook}).into(),
        });
        let site = Site::new(&model.config());
        site.commit("ebb", &["One.", "Two.", "Three.", "Silt closed 40% of berths last year."]);
        site.tick().ok().says(refusal.unwrap_or("from the selection"));
        assert_eq!(site.record("ebb")["opening"], if refusal.is_none() { hook } else { "Tides" });
    }
}
