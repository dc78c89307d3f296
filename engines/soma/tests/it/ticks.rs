//! What a tick picks: an open run, the oldest queued trend, then the best unseen item of a feed.

use std::time::Duration;

use substrate::testing::{Response, Server};

use crate::{fixture::*, inputs::article};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn site() -> Server {
    let item = |title: &str, link: &str, day: &str| {
        let text = "<![CDATA[<p>The <b>vote</b> was close &amp; late.</p>]]>";
        format!(
            "<item><title>{title}</title><link>{link}</link><pubDate>{day} May 2026 06:00:00 GMT</pubDate><description>{text}</description></item>"
        )
    };
    let items = [
        item("Why ferries are overrated, and other thoughts", "/opinion", "Sat, 16"),
        item("City Transit opens a 9 km tram line", "/tram", "Thu, 14"),
        item("Harbour Board cuts ferry fares by 12%", "/fares?utm_source=rss", "Sat, 16"),
        item("Ferry fares cut by Harbour Board", "/fares-again", "Fri, 15"),
    ];
    let rss = format!(
        "<rss version=\"2.0\"><channel><title>News</title>{}</channel></rss>",
        items.concat()
    );
    let atom = r#"<feed xmlns="http://www.w3.org/2005/Atom"><title>More</title><entry><id>1</id>
        <title>Harbour Board: ferry fares to fall</title><link href="/third"/><updated>2026-05-15T12:00:00Z</updated></entry></feed>"#;
    Server::start(move |request| match request.path.as_str() {
        "/rss" => Response::bytes(200, "application/rss+xml", rss.clone()),
        "/atom" => Response::bytes(200, "application/atom+xml", atom),
        "/fares" => article("The page says more."),
        _ => Response::text(404, "gone"),
    })
}

fn inputs(rig: &Rig) -> Vec<String> {
    rig.rows(TI_LOG)
        .iter()
        .map(|row| row.split(" | ").nth(1).unwrap().replace("INPUT:", ""))
        .collect()
}

#[test]
fn the_queue_comes_first_then_each_feed_story_once() {
    let (rig, site) = (
        Rig::with(
            "ti",
            [
                finding().into(),
                format!("TREND: {TREND}\nCONFIDENCE: 3 stars\nANGLE: Who pays").into(),
            ],
        ),
        site(),
    );
    rig.configure(&format!(
        "runs_per_day = 9\nfeeds = [\"{0}/rss\", \"{0}/atom\", \"{0}/dead\"]",
        site.url()
    ));
    rig.run(&["add", "The Library Trust opened a branch today"]).ok();
    rig.run(&["add", "The Library Trust opened a branch today"]).ok().says("already queued");
    rig.run(&["tick", "--dry-run"]).ok().says("would run trend-1");
    assert!(site.requests().is_empty());

    assert_eq!(rig.settle(), 3);
    assert_eq!(
        inputs(&rig),
        [
            "The Library Trust opened a branch today",
            "Harbour Board cuts ferry fares by 12%",
            "City Transit opens a 9 km tram line"
        ]
    );
    let prompt = &rig.prompts("ti")[1];
    assert!(
        prompt.contains("The vote was close & late.") && prompt.contains("The page says more.")
    );
    assert!(
        prompt.contains("Source 3")
            && !prompt.contains("Source 4")
            && prompt.contains("at most 3 stars"),
        "{prompt}"
    );
    assert!(rig.rows(TI_LOG)[1].contains("| ⭐⭐⭐ |"));
    rig.run(&["status"]).ok().says("/dead: HTTP 404");
    rig.run(&["doctor"]).ok().says("dead feed");
}

#[test]
fn ticks_start_three_runs_a_day_oldest_first() {
    let rig = Rig::new(sound);
    let trends = ["north", "south", "east", "west"].map(|route| format!("{INPUT} going {route}"));
    trends.iter().for_each(|trend| drop(rig.run(&["add", trend]).ok()));
    assert_eq!(rig.settle(), 3);
    rig.tick().says("runs_per_day");
    rig.advance(DAY);
    assert_eq!(rig.settle(), 1);
    assert_eq!(inputs(&rig), trends);
}

#[test]
fn a_tick_with_only_dead_feeds_or_no_model_spends_nothing() {
    let (rig, closed) = (Rig::new(sound), Server::refusing());
    rig.configure(&format!("feeds = [\"{}/rss?key=private\"]", closed.url()));
    rig.tick().exits(75).says("dead feed");
    rig.run(&["doctor"]).exits(1).says("dead feed");
    rig.run(&["add", INPUT]).ok();
    rig.run(&["tick", "--set", "model=none"]).exits(1).says("needs a model");
    assert!(rig.model.count("ti") == 0 && !rig.log().contains("private"));
    assert_eq!(rig.tick().ok().outcome(), "worked", "a queued trend does not depend on the feeds");
}

#[test]
fn a_dead_link_does_not_block_the_queue_and_is_set_aside_after_a_day() {
    let (rig, closed) = (Rig::new(sound), Server::refusing());
    rig.run(&["add", &format!("{}/story", closed.url())]).ok();
    rig.run(&["add", INPUT]).ok();
    rig.tick().exits(75);
    rig.tick().ok();
    (0..3).for_each(|_| drop(rig.tick().exits(75)));
    rig.advance(DAY);
    (0..3).for_each(|_| drop(rig.tick().exits(1)));
    assert_eq!(rig.tick().ok().outcome(), "idle");
    rig.run(&["status", "--check"]).exits(1).says("soma cancel trend-1");
    rig.run(&["resume", "trend-1"]).ok();
    rig.run(&["tick", "--dry-run"]).says("would run trend-1");
    rig.run(&["cancel", "trend-1"]).ok();
    assert_eq!(inputs(&rig), [INPUT]);
}

#[test]
fn a_vault_that_has_gone_is_not_made_anew() {
    let rig = Rig::new(sound);
    rig.run(&["init", "--set", "vault=Notes"]).ok();
    assert!(
        rig.read("Notes/system/config.md").contains("Primary niche:")
            && rig.path("Notes/system/voice.md").exists()
    );
    rig.run(&["add", INPUT]).ok();
    std::fs::rename(rig.path("Notes"), rig.path("Elsewhere")).unwrap();
    rig.tick().exits(1).says("is missing");
    assert!(!rig.path("Notes").exists());

    std::fs::create_dir(rig.path("Notes")).unwrap();
    (0..4).for_each(|_| drop(rig.tick().exits(1).says("is missing or empty")));
    std::fs::rename(rig.path("Elsewhere"), rig.path("Notes")).unwrap();
    rig.configure("vault = '../Notes'");
    assert_eq!(rig.settle(), 1);
}
