//! A finished run, a failed one, one that waits for a reply, and a queued trend.

use std::time::Duration;

use serde_json::{Value, json};
use substrate::{pattern, testing::Sandbox};

use super::{Case, assert_saved_replies_survive, ending, reply, typed};

const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];
const FAILED: &str = "2026-05-16-100000";

const RUNS: Case = Case {
    name: "soma-runs",
    engine: "soma",
    leave: |home| {
        home.config("model = 'files'\nretry_wait_seconds = 0\nruns_per_day = 9\n");
        add(home, "Aldby");
        finish(home);
        add(home, "Brinholm");
        while home.tick().code == Some(75) {
            reply(home, |_, _| "I cannot.".to_owned());
        }
        add(home, "Calmouth");
        for _ in 0..2 {
            home.tick().exits(75);
            reply(home, agent);
        }
        add(home, "Dunness");
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "winners",
        "review",
        "validate Harbour_Board_cuts_ferry_fares_by_12%",
        "add Harbour_Board_cuts_ferry_fares_by_12%",
        "cancel trend-4",
        "resume 2026-05-16-100000",
    ],
};

fn add(home: &Sandbox, town: &str) {
    home.run(&["add", &format!("{town} Harbour Board cuts ferry fares by 12%")]).ok();
}

fn finish(home: &Sandbox) {
    for _ in 0..40 {
        if home.tick().code != Some(75) {
            return home.advance(Duration::from_secs(60 * 60));
        }
        reply(home, agent);
    }
    panic!("the run does not end:\n{}", home.log());
}

fn agent(role: &str, prompt: &str) -> String {
    let town = pattern!(r"(\w+) Harbour Board cuts").captures(prompt).unwrap().extract::<1>().1[0];
    let hooks = ["moves.", "got there first.", "pays less.", "has news.", "people, rejoice."];
    let each = PLATFORMS.iter().zip(hooks).enumerate().map(|(at, (platform, hook))| {
        let hook = format!("{town} {hook}");
        match role {
            "hw" => json!({"platform": platform, "hook_text": hook, "pattern_id": format!("P{}", at + 1)}),
            "cr" => json!({"platform": platform, "hook_text": hook, "full_post": format!("{hook}\n\nIt will last.")}),
            _ => json!({"platform": platform, "pattern_interrupt": if at == 0 { 5 } else { 3 }, "specificity": 4, "platform_fit": 4, "urgency": 4}),
        }
    });
    let reply: Value = match role {
        "ti" => {
            json!({"trend": {"title": format!("{town} Harbour Board cuts ferry fares")}, "angle_suggested": "Who pays", "confidence": "1 star"})
        }
        "hw" => json!({"hooks": each.collect::<Value>()}),
        "cr" => json!({"posts": each.collect::<Value>()}),
        _ => json!({"ratings": each.collect::<Value>()}),
    };
    reply.to_string()
}

/// The town of each row of a log in the vault, but for those of failures.
fn towns(home: &Sandbox, log: &str) -> Vec<String> {
    let text = home.read(home.state(format!("vault/agents/{log}.md")));
    let rows = text.lines().filter(|row| row.starts_with("2026-") && !row.contains("FAILED"));
    rows.map(|row| pattern!(r"(\w+) Harbour").captures(row).unwrap()[1].to_owned()).collect()
}

#[test]
fn each_run_ends_once_and_the_failed_one_waits_for_resume() {
    let home = RUNS.open();
    let first = ending(&home.state("vault/soma/runs"), ".md").remove(0);
    let note = home.read(&first);
    assert_saved_replies_survive(&home, || drop(home.tick().exits(75)));
    finish(&home);
    finish(&home);
    assert_eq!(home.settle(), 0);
    assert_eq!(towns(&home, "content-repurposer/evo-log"), ["Aldby", "Calmouth", "Dunness"]);

    typed(&home, &format!("resume {FAILED}")).exits(75);
    finish(&home);
    for log in ["trend-intelligence/evo-log", "hook-writer/evo-log", "hook-writer/winners-log"] {
        assert_eq!(towns(&home, log), ["Aldby", "Calmouth", "Dunness", "Brinholm"], "{log}");
    }
    assert_eq!(home.read(first), note);
}
