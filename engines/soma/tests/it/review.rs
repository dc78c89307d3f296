//! A vault that people and other tools have kept: appending to it, and reading it back.

use std::fs;

use serde_json::{Value, json};
use substrate::testing::{Run, Sandbox};

use crate::fixture::*;

const LEGEND: &str = "# Log\n\n## Log Format\n\n```\ndate | trend | more\n2020-01-01 | An example | X | Hook | 20/20 | yes\n```\n\n";

/// No log ends with a newline, and HW's legend is never closed.
fn untidy() -> [(&'static str, String); 4] {
    let logs = [
        (
            TI_LOG,
            "## Entries\n\n*No entries yet.*\n\n2026-04-01 | Tram line | ⭐⭐⭐ | Rails | yes\n\
             ℹ️ NOTE: found late | by hand | again\n\n\
             2026-04-02 | INPUT:Pier | tolls | Pier tolls [DRIFT from input] | ⭐ | n/a | no (low confidence)\n\
             2026-04-03 | half a row\n\n## Lessons\n\nDates matter.\n- 2026-04-04 | Night bus | ⭐⭐ | Sleep | **Yes**",
        ),
        (
            HW_LOG,
            "## Entries\n\n2026-04-01 | Tram | line | all-5 (platform-specific) | LI:19 X:18 YT:17 IG:17 TT:18 | LinkedIn | 19/20 | none — a good day\n\
             ⚠️ FLAG: scores look copied\n\
             2026-04-04 | Night bus | all-5 | LI:17 X:10 YT:10 IG:10 TT:10 | LinkedIn | 17/20 | QUALITY_VIOLATION, a made-up figure | RETRY:1\n\
             2026-04-05 | Bridge | all-5 | UNSCORED | n/a | n/a/20 | UNSCORED",
        ),
        (
            CR_LOG,
            "## Entries\n_(empty)_\n2026-04-01 | Tram line | 5/5 | LI:18 X:18 YT:17 IG:17 TT:18 | none | ✅ CLEAN RUN\n\
             2026-04-04 | Night bus | 4/5 | UNSCORED | TikTok ran long, trimmed by hand | see above\n\
             2026-04-05 | Bridge | 5/5 | LI:12 X:12 YT:12 IG:12 TT:12 | none | fine\n⚠️ FLAG: wrong link\n\
             April 6th | Bridge | 5/5 | <img src=x onerror=alert(1)>",
        ),
        (
            WINNERS,
            "## Winners\n\n*None yet*\n2026-04-01 | Tram line | X/Twitter | Rails | roads | 3 | rivers | 18/20 | P1a\n\n\
             ## Archive\n\n2026-04-01 | Tram line | TikTok | <script>document.title='x'</script> | 18/20 | unknown",
        ),
    ];
    let legend =
        |path| if path == HW_LOG { LEGEND.replace("yes\n```", "yes\n") } else { LEGEND.to_owned() };
    logs.map(|(path, rows)| (path, legend(path) + rows))
}

fn counts(review: &Value) -> Value {
    review["health"]
        .as_array()
        .unwrap()
        .iter()
        .map(|measure| json!([measure["count"], measure["of"], measure["light"]]))
        .collect()
}

#[test]
fn review_reads_untidy_logs_and_lists_what_it_cannot() {
    let sandbox = Sandbox::new(SOMA);
    sandbox.run(&["review"]).ok().says("no rows");
    untidy().iter().for_each(|(path, text)| sandbox.put(path, text));
    let review = sandbox.run(&["review", "--json"]).ok().json();
    assert_eq!(counts(&review), json!([[1, 3, "red"], [1, 3, "green"], [2, 3, "red"]]));
    let linkedin = &review["platforms"][0];
    assert_eq!(
        (&linkedin["hooks"]["mean"], &linkedin["posts"]["mean"]),
        (&json!(18.0), &json!(15.0))
    );
    assert_eq!(
        linkedin["hooks"]["points"][1],
        json!({"date": "2026-04-04", "count": 1, "mean": 17.0})
    );
    assert_eq!(
        (&review["patterns"][0]["winners"]["count"], &review["patterns"][6]["pattern"]),
        (&json!(1), &json!("unknown"))
    );
    assert_eq!(review["unreadable"].as_array().unwrap().len(), 2);
    sandbox
        .run(&["review"])
        .says(&format!("{TI_LOG}:18: 2026-04-03 | half a row"))
        .says(&format!("{CR_LOG}:16: April 6th"));
    let winner = &sandbox.run(&["winners", "--json"]).json()["winners"][1];
    assert_eq!(
        (&winner["platform"], &winner["hook"], &winner["pattern"]),
        (&json!("X"), &json!("Rails | roads | 3 | rivers"), &json!("P1"))
    );
}

#[test]
fn a_run_keeps_every_byte_of_a_log_however_it_was_saved() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| b"Caf\xe9\n".iter().copied().chain(text.bytes().filter(u8::is_ascii)).collect(),
    ];
    for save in forms {
        let rig = Rig::new(sound);
        untidy().iter().for_each(|(path, text)| rig.put(path, save(text)));
        rig.go().ok();
        for (path, text) in untidy() {
            let now = fs::read(rig.state("vault").join(path)).unwrap();
            assert!(now.starts_with(&save(&text)), "{path}");
            let (before, after) = (
                substrate::text::decode(&save(&text)).unwrap(),
                substrate::text::decode(&now).unwrap(),
            );
            assert_eq!(after.form, before.form);
            assert!(after.text[before.text.len()..].starts_with("\n2026-05-16 | "));
        }
        let review = rig.run(&["review", "--json"]).ok().json();
        assert_eq!(counts(&review), json!([[1, 4, "yellow"], [2, 4, "green"], [2, 4, "red"]]));
    }
}

#[test]
fn the_page_draws_its_charts_in_chromium_and_rows_stay_text() {
    let sandbox = Sandbox::new(SOMA);
    untidy().iter().for_each(|(path, text)| sandbox.put(path, text));
    let page = sandbox.run(&["review", "--json"]).ok().json()["page"].as_str().unwrap().to_owned();
    sandbox.allow("chromium");
    let mut chromium = sandbox.sealed(sandbox.path("bin/chromium"));
    chromium.env("PATH", std::env::var_os("PATH").unwrap());
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    // Chromium does not start as root with its sandbox on.
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&page).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display())).arg(&page);
    let dom = Run::of(chromium, "").ok().stdout;
    assert_eq!(dom.matches("<svg").count(), 7, "five platforms, P1 and unknown");
    assert!(
        dom.contains("<title>2026-04-04: 17.0 from 1</title>") && dom.contains("33.3%"),
        "{dom}"
    );
    assert!(
        dom.contains("&lt;script&gt;")
            && dom.contains("&lt;img")
            && !dom.contains("<script")
            && !dom.contains("<img")
    );
}
