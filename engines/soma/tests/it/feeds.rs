//! Feeds and pages as they really are, the choice among their items, and the web search.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use substrate::testing::{Response, Server};

use crate::{fixture::*, inputs::article};

const TODAY: &str = "Sat, 16 May 2026 06:00:00 GMT";

fn item(title: &str, link: &str, date: &str, text: &str) -> String {
    format!(
        "<item><title>{title}</title><link>{link}</link><pubDate>{date}</pubDate><description>{text}</description></item>"
    )
}

fn rss(items: &[String]) -> String {
    format!(
        "<rss version=\"2.0\"><channel><title>Quay & Dock</title>{}</channel></rss>",
        items.concat()
    )
}

/// Serves a feed that the test may change.
fn follow(
    rig: &Rig,
    kind: &'static str,
    feed: impl Into<Vec<u8>>,
) -> (Server, Arc<Mutex<Vec<u8>>>) {
    let feed = Arc::new(Mutex::new(feed.into()));
    let shared = Arc::clone(&feed);
    let server = Server::start(move |request| match request.path.as_str() {
        "/feed" => Response::bytes(200, kind, shared.lock().unwrap().clone()),
        _ => Response::text(404, "gone"),
    });
    rig.configure(&format!("feeds = ['{}/feed']", server.url()));
    (server, feed)
}

fn listed(kind: &'static str, feed: impl Into<Vec<u8>>, field: &str) -> Vec<Value> {
    let rig = Rig::new(sound);
    let _server = follow(&rig, kind, feed);
    let trends = rig.run(&["trends", "--json"]).ok().json()["trends"].take();
    trends.as_array().unwrap().iter().map(|trend| trend[field].clone()).collect()
}

#[test]
fn a_title_keeps_its_words_and_a_faulty_item_costs_no_other() {
    let titled = |title: &str| item(title, "/a?b=1&c=2", TODAY, "Text.");
    let atom = |kind: &str, title: &str| {
        format!(
            "<feed xmlns='http://www.w3.org/2005/Atom'><entry><id>1</id><title type='{kind}'>{title}</title></entry></feed>"
        )
    };
    for (feed, title) in [
        (
            rss(&[titled("Rope & Tackle buys R&D arm of a rival")]),
            "Rope & Tackle buys R&D arm of a rival",
        ),
        (
            rss(&[titled("<![CDATA[Rope & Tackle buys its old rival]]>")]),
            "Rope & Tackle buys its old rival",
        ),
        (
            rss(&[titled("The pilot&amp;#8217;s guide to &lt;video&gt; tags")]),
            "The pilot’s guide to <video> tags",
        ),
        (
            rss(&[titled("The &lt;em&gt;Curlew&lt;/em&gt; sails again today")]),
            "The Curlew sails again today",
        ),
        (
            rss(&[titled("Depth <b>under</i> the keel"), titled("The second item is sound")]),
            "The second item is sound",
        ),
        (
            rss(&[item(
                "",
                "/b",
                TODAY,
                "&lt;p&gt;The east pier is shut today. Use the west.&lt;/p&gt;",
            )]),
            "The east pier is shut today.",
        ),
        (
            atom("text", "Parsing Option&lt;Tide&gt; without panics"),
            "Parsing Option<Tide> without panics",
        ),
        (
            atom("html", "Parsing &lt;b&gt;tides&lt;/b&gt; without any panics"),
            "Parsing tides without any panics",
        ),
    ] {
        assert_eq!(listed("application/xml", feed.as_str(), "title"), [title], "{feed}");
    }
}

#[test]
fn a_feed_is_read_in_the_charset_of_its_header_or_its_declaration() {
    let feed = rss(&[item("Prom do _ wraca od dzisiaj", "/a", TODAY, "")]);
    let (before, after) = feed.split_once('_').unwrap();
    let bytes = [before.as_bytes(), b"\xa6winouj\xb6cia", after.as_bytes()].concat();
    let declared = [b"<?xml version='1.0' encoding='iso-8859-2'?>", &bytes[..]].concat();
    for (kind, feed) in [("text/xml; charset=iso-8859-2", bytes), ("text/xml", declared)] {
        assert_eq!(listed(kind, feed, "title"), ["Prom do Świnoujścia wraca od dzisiaj"], "{kind}");
    }
}

#[test]
fn a_date_is_read_in_any_zone() {
    for (date, utc) in [
        ("Tue, 03 Mar 2020 09:00:00 CET", "2020-03-03T08:00:00Z"),
        ("Fri, 15 May 2026 09:00:00 EDT", "2026-05-15T13:00:00Z"),
        ("2026-05-15 07:30:00", "2026-05-15T07:30:00Z"),
    ] {
        assert_eq!(listed("text/xml", rss(&[item(INPUT, "/a", date, "")]), "published"), [utc]);
    }
}

#[test]
fn an_item_is_run_once_whatever_its_link_carries() {
    let rig = Rig::new(sound);
    let (_server, feed) = follow(&rig, "text/xml", rss(&[item(INPUT, "/a?ref=1", TODAY, "")]));
    assert_eq!(rig.settle(), 1);
    *feed.lock().unwrap() = rss(&[item(INPUT, "/a?ref=2", TODAY, "")]).into();
    assert_eq!(rig.settle(), 0);
    *feed.lock().unwrap() =
        rss(&[item("City Transit opens a 9 km tram line", "/a?ref=3", TODAY, "")]).into();
    assert_eq!(rig.settle(), 1);
}

#[test]
fn a_check_for_robots_is_a_dead_link() {
    let rig = Rig::new(sound);
    let page =
        "<title>One moment</title><p>Solve the captcha below so that we know you are no robot.</p>";
    let site = Server::start(move |_| Response::bytes(200, "text/html", page));
    rig.run(&["run", &site.url()]).exits(1).says("a check for robots");
    assert!(rig.model.asked().is_empty());
}

fn mixed_news() -> String {
    rss(&[
        item(
            "Rovers sign a striker for 9 million today",
            "/1",
            TODAY,
            "The deal is done. He came by ferry.",
        ),
        item(
            "Why the island crossing keeps losing money",
            "/2",
            TODAY,
            "Boats sail half empty in winter.",
        ),
        item("Harbour Board cuts ferry fares by 12%", "/3", TODAY, "The ferry vote was close."),
        item("Ferry line opens 3 new routes to Aldby", "/4", "Mon, 02 Mar 2026 06:00:00 GMT", ""),
    ])
}

#[test]
fn the_picker_sees_each_fresh_item_once_and_may_choose_none() {
    let picks = json!({"picks": [
        {"item": 3, "reason": "It explains their fares.", "merit": 4},
        {"item": 1, "reason": "Routine.", "merit": 2},
    ]});
    let rig = Rig::with("picker", [picks.into(), json!({"picks": []}).into()]);
    rig.put("system/config.md", "Primary niche: ferries\n");
    let (server, feed) = follow(&rig, "text/xml", mixed_news());
    let shown = rig.transcript(&[&["trends", "--set", "roles.picker.model=none"], &["trends"]]);
    insta::assert_snapshot!(shown.replace(&server.url(), "$SITE"));
    assert_eq!(rig.settle(), 1);
    assert!(rig.rows(TI_LOG)[0].contains("INPUT:Why the island crossing"));
    assert!(rig.prompts("ti")[0].contains("Publisher: Quay & Dock"));

    *feed.lock().unwrap() = mixed_news().replace("Rovers", "United").into();
    assert_eq!(rig.settle() + rig.settle(), 0);
    let asked = rig.prompts("picker");
    assert_eq!(asked.len(), 2);
    assert!(
        !asked[0].contains("new routes")
            && asked[1].contains("United")
            && !asked[1].contains("Harbour Board")
    );
}

#[test]
fn a_question_through_files_stays_the_same_while_the_feed_moves_on() {
    let rig = Rig::new(sound);
    rig.put("system/config.md", "Primary niche: ferries\n");
    let (_server, feed) = follow(&rig, "text/xml", mixed_news());
    let tick = || rig.run(&["tick", "--set", "model=files"]).exits(75).stdout;
    let first = tick();
    *feed.lock().unwrap() = mixed_news().replace("Rovers", "United").into();
    assert_eq!((tick(), rig.events("requested").len()), (first, 1));
}

#[test]
fn a_search_adds_the_pages_that_tell_the_same_story() {
    let site = Server::start(|request| match request.path.as_str() {
        "/same" => article("A second paper has the vote at five to four."),
        "/other" => article("Nothing about it."),
        path => {
            let base = format!("http://{}", request.header("host").unwrap());
            let hit = |title, path| json!({"title": title, "url": format!("{base}{path}"), "content": ""});
            let results = json!({"results": [hit("Ten best harbour walks", "/other"), hit("Harbour Board cuts <b>ferry fares</b>", "/same")]});
            Response::json(200, if path == "/search" { results } else { json!({"web": results}) })
        }
    });
    for kind in ["searxng", "brave"] {
        let rig = Rig::new(sound);
        rig.configure(&format!("search = '{kind}'\nsearch_url = '{}'", site.url()));
        rig.secrets("BRAVE_API_KEY=brave-key-0123456789\n");
        rig.go().ok();
        let prompt = &rig.prompts("ti")[0];
        assert!(prompt.contains("five to four") && !prompt.contains("Source 2"), "{prompt}");
    }
    let requests = site.requests();
    assert_eq!(requests[0].query("q").unwrap(), INPUT);
    assert_eq!(requests[2].header("x-subscription-token"), Some("brave-key-0123456789"));

    let (rig, closed) = (Rig::new(sound), Server::refusing());
    rig.configure(&format!("search = 'searxng'\nsearch_url = '{}'", site.url()));
    rig.run(&["doctor", "--live"]).says("2 results");
    rig.configure(&format!("search = 'searxng'\nsearch_url = '{}'", closed.url()));
    rig.go().ok();
    assert!(rig.events("skipped")[0].detail.starts_with("SearXNG"));
}
