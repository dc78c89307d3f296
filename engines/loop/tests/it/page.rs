//! The overview, as Chromium shows it from a `file:` URL.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};
use substrate::{net::Url, testing::Run};

use crate::folder::Folder;

const NAME: &str = "</title><b>Tom's & __OVERVIEW_DATA_JSON__";
const MARKUP: &str = "a </script><img src=x> <!--<script> __LOOP_TITLE__ __OVERVIEW_DATA_JSON__ $1";

#[test]
fn a_reader_can_search_sort_and_select_at_any_width_whatever_the_candidates_hold() {
    let it = Folder::new(&format!("name = {NAME:?}\nselection = 'shortlist'\nmax_words = 30"));
    it.beside("empty", "noun = 'ferry name'");
    let stale = it.enter("Whimbrel", 99);
    it.put("input.md", "Name a tug.");
    let low = it.enter(
        &format!("# Café\n\n- **Bold** {}\n\n```\n{}\n```", "w".repeat(200), "c".repeat(200)),
        40,
    );
    let winner = it.enter(MARKUP, 80);
    let pending = it.submit("Dunlin");
    it.offer("word ".repeat(31)).exits(1);
    let payload = it.payload();
    let invalid = &payload["candidates"][4]["candidate_id"];
    assert_eq!(payload["candidates"][2]["content"], format!("{MARKUP}\n"));

    let [wide, narrow, empty] = &probe(&it);
    for (seen, columns) in [(wide, 2), (narrow, 1)] {
        let expected = json!({
            "title": NAME, "heading": NAME, "first": winner,
            "byScore": [winner, low, pending, stale, invalid],
            "byTime": [invalid, pending, winner, low, stale],
            "keys": [low, pending, low, winner],
            "searches": [[low], [pending], [low], []],
            "marks": [true, true], "briefs": ["<del>harbour ferry. INPUT-ONLY</del>", "<ins>tug.</ins>"],
            "chart": "The best score: 40 → 80",
            "columns": columns, "overflows": false, "scripts": 2, "images": 0, "loads": 0,
        });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&seen[key], value, "{key}");
        }
        shows(
            &seen["opening"],
            &["WINNER", MARKUP, "80", "accept", "It earns 80.", "Brevity", "evaluations/"],
        );
        shows(&seen["details"][0], &["Invalid: it has 31 words"]);
        shows(&seen["details"][1], &["Dunlin", "candidates/pending/"]);
        shows(&seen["details"][3], &["SHORTLIST 2", "4 words", "Café", "Bold w"]);
        shows(&seen["details"][4], &["Stale", "input.md"]);
        shows(&seen["noMatch"], &["Nothing matches"]);
        let hashes = ["input_hash", "criteria_hash"].map(|key| payload[key].as_str().unwrap());
        shows(
            &seen["info"],
            &[hashes[0], hashes[1], "1\npending", "New winner", "Edited: input.md"],
        );
        assert_eq!(seen["infoClosed"], "Details and activity");
    }
    shows(&empty["opening"], &["No ferry name yet", "loop run"]);
    assert_eq!((&empty["byScore"], &empty["overflows"]), (&json!([]), &json!(false)));
}

#[test]
fn the_payload_has_every_key_that_a_template_may_use() {
    let it = Folder::new("");
    it.submit("Curlew");
    let payload = it.payload();
    for (object, keys) in [
        (
            &payload,
            "schema_version loop_name candidate_noun generated_at input_hash criteria_hash \
             selection_mode winner_id shortlist_ids",
        ),
        (&payload["counts"], "pending evaluated invalid stale"),
        (&payload["recent_activity"][0], "at label detail"),
        (
            &payload["candidates"][0],
            "candidate_id title status submitted_at score verdict is_winner in_shortlist \
             dimension_scores rationale_excerpt content candidate_path evaluation_path \
             stale_reason invalid_reason",
        ),
    ] {
        keys.split_whitespace().for_each(|key| assert!(object.get(key).is_some(), "{key}"));
    }
}

#[test]
fn word_counts_follow_the_headings_and_outlast_a_damaged_cache() {
    let it = Folder::new("");
    it.submit("## Name\n\nThe Curlew");
    let words = || {
        it.call(&["render-overview"]).ok();
        it.payload()["candidates"][0]["words"].as_u64().unwrap()
    };
    assert_eq!(words(), 3);
    it.put("loop.toml", "headings = ['Name']");
    assert_eq!(words(), 2);
    let cache = std::fs::read_dir(it.state("cache")).unwrap().map(|file| file.unwrap().path());
    let cache: Vec<_> = cache.collect();
    assert_eq!(cache.len(), 1);
    it.write(&cache[0], "{\"basis\":");
    assert_eq!(words(), 2);
}

#[track_caller]
fn shows(text: &Value, parts: &[&str]) {
    let text = text.as_str().unwrap();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

fn probe(it: &Folder) -> [Value; 3] {
    let mut browser = it.sealed(substrate::testing::browser());
    browser.env("PATH", std::env::var_os("PATH").unwrap()).env_remove("TMPDIR");
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom \
        --disable-background-networking --disable-component-update --allow-file-access-from-files";
    browser.args(flags.split_whitespace()).arg("--host-resolver-rules=MAP * ~NOTFOUND");
    browser.arg(format!("--user-data-dir={}", it.path("browser").display()));
    browser.args((it.root().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let page = it.write("probe.html", include_str!("probe.html"));
    browser.arg(Url::from_file_path(page).unwrap().as_str());

    let dom = Run::of(browser, "").ok().stdout;
    let printed = dom.split_once("<pre>").unwrap().1.split_once('<').unwrap().0;
    let carrier = Url::parse(&format!("about:blank?seen={printed}")).unwrap();
    serde_json::from_str(&carrier.query_pairs().next().unwrap().1).unwrap()
}
