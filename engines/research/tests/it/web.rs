//! Search providers, a topic's own addresses, and pages and PDFs in the folder.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use substrate::testing::{Received, Response, Server};

use crate::home::{Home, NOTES, PAPER, papers_committed};
use crate::internet::{PROVIDERS, atom, online, page, pdf, serve, text};

fn paper(home: &Home) -> String {
    home.read(home.site.path().join(PAPER))
}

#[track_caller]
fn assert_skipped(home: &Home, expected: &[(&str, &str)]) {
    let skipped = home.events("skipped");
    for (name, cause) in expected {
        let says = |detail: &str| detail.contains(name) && detail.contains(cause);
        assert!(skipped.iter().any(|entry| says(&entry.detail)), "{name}: {}", home.log());
    }
    assert_eq!(skipped.len(), expected.len(), "{}", home.log());
}

#[test]
fn each_provider_is_paged_through_and_waits_out_a_rate_limit() {
    let references = [
        "/wiki/Tides_and_the_Moon>",
        "Harbour Board, *Tides and the Moon*, 2 January 2026, Preprint. <http://arxiv.org/abs/2601.00002v1>",
        "Harbour Board, *Tides and the Moon*, 2 January 2026. <https://doi.org/10.5555/2>",
        "/page/2>",
        "/page/2>",
    ];
    for (provider, reference) in PROVIDERS.into_iter().zip(references) {
        let limited = AtomicBool::new(true);
        let server =
            Server::start(move |request: &Received| match limited.swap(false, Ordering::SeqCst) {
                true if provider == "arxiv" => Response::text(406, "").header("retry-after", "0"),
                true if provider == "brave" => Response::text(429, "")
                    .header("x-ratelimit-limit", "1, 0")
                    .header("x-ratelimit-remaining", "0, 0")
                    .header("x-ratelimit-reset", "0, 99999"),
                true => Response::text(429, "").header("retry-after", "0"),
                false => serve(request, true),
            });
        let home = online(&server, &format!("sources.search = [\"{provider}\"]"));
        home.ships();
        assert!(paper(&home).contains(reference), "{provider}: {}", paper(&home));
        assert!(!paper(&home).contains("Sign in") && !home.log().contains("key-1234"));
        assert_skipped(&home, &[]);
        let requests = server.requests();
        let agent =
            |one: &Received| one.header("user-agent").unwrap().starts_with("siblings-research/");
        assert!(requests.iter().all(agent));
    }
}

#[test]
fn a_topic_is_searched_from_three_angles() {
    let server = Server::start(|request: &Received| serve(request, false));
    let home = online(&server, "sources.search = [\"wikipedia\"]");
    home.run(&["add", "Seals", "--tier", "S", "--brief", "How seals rear their pups"]).ok();
    home.tick().exits(1);
    let requests = server.requests();
    let queries: Vec<String> = requests.iter().filter_map(|one| one.query("srsearch")).collect();
    assert_eq!(queries, ["Seals", "Seals rear pups", "Seals limitations"]);
}

#[test]
fn empty_results_write_no_paper() {
    let server = Server::start(|request: &Received| serve(request, false));
    let home = online(&server, &format!("sources.search = {}", json!(PROVIDERS)));
    home.tick().exits(1).says("needs 3 sources and has 0");
    assert_skipped(&home, &[]);
    assert_eq!(papers_committed(&home.site), 0);
}

#[test]
fn when_every_provider_fails_the_paper_waits_and_each_cause_is_named() {
    let server =
        Server::start(|request: &Received| match request.path.split('/').nth(1).unwrap() {
            "wikipedia" => {
                Response::json(200, json!({ "error": { "code": "x", "info": "Search is busy" } }))
            }
            "arxiv" => {
                atom([("api/errors#x".to_owned(), "Error", "bad start".to_owned())].into_iter())
            }
            "openalex" => Response::text(503, "").header("retry-after", "0"),
            "searxng" => Response::text(403, ""),
            _ => Response::text(429, "")
                .header("x-ratelimit-remaining", "1, 0")
                .header("x-ratelimit-reset", "1, 99999"),
        });
    let home = online(&server, &format!("sources.search = {}", json!(PROVIDERS)));
    let causes =
        ["Search is busy", "bad start", "openalex: HTTP 503", "search.formats", "brave: HTTP 429"];
    causes.iter().fold(home.tick().exits(75), |run, cause| run.says(cause));
    assert_eq!(home.show("tides")["status"], "in_flight");
    assert_eq!(server.requests().iter().filter(|one| one.path.starts_with("/brave")).count(), 1);
}

#[test]
fn of_the_default_providers_one_may_fail() {
    let server = Server::start(|request: &Received| match request.path.as_str() {
        "/arxiv/api/query" => Response::text(200, "<html>"),
        _ => serve(request, true),
    });
    let home = online(&server, "");
    home.ships();
    assert_skipped(&home, &[("arxiv", "not an Atom feed")]);
    let keyed =
        |one: &Received| one.query("api_key").is_some() == one.path.starts_with("/openalex");
    assert!(server.requests().iter().all(keyed));
}

#[test]
fn a_question_is_asked_as_words_and_with_fewer_if_it_finds_nothing() {
    let server = Server::start(|request: &Received| {
        serve(request, request.query("search").is_some_and(|words| !words.contains("sea")))
    });
    let home = online(&server, "sources.search = [\"openalex\"]");
    home.run(&["add", "Why do tides move the sea water?", "--tier", "S"]).ok();
    home.tick();
    let mut asked = Vec::from_iter(server.requests().iter().filter_map(|one| one.query("search")));
    asked.dedup();
    assert_eq!(
        asked[..3],
        ["why do tides move the sea water", "tides water", "tides water overview"]
    );
    assert!(home.events("gathered")[0].detail.contains("in 3 documents"), "{}", home.log());
}

#[test]
fn a_refused_query_blocks_only_its_topic() {
    let server = Server::start(|request: &Received| match request.query("search") {
        Some(words) if words.contains("seals") => Response::text(400, "Bad query"),
        _ => serve(request, true),
    });
    let home = online(&server, "sources.search = [\"openalex\"]");
    home.run(&["add", "Seals", "--tier", "S"]).ok();
    home.tick().exits(1).says("seals is blocked");
    assert_skipped(&home, &[("openalex", "Bad query")]);
    home.ships();
}

#[test]
fn a_topic_that_is_short_of_sources_waits_some_hours_for_a_provider_that_is_down() {
    let server = Server::start(|request: &Received| match request.path.as_str() {
        "/arxiv/api/query" => Response::text(406, "").header("retry-after", "0"),
        _ => serve(request, false),
    });
    let home = online(&server, "");
    home.tick().exits(75).says("arxiv: HTTP 406");
    home.advance(std::time::Duration::from_secs(7 * 60 * 60));
    home.tick().exits(1).says("tides is blocked");
}

#[test]
fn the_live_doctor_asks_each_provider_once_and_the_plain_one_none() {
    let server = Server::start(|request: &Received| match request.path.as_str() {
        "/searxng/search" => Response::text(403, ""),
        _ => serve(request, true),
    });
    let home = online(&server, "sources.search = [\"openalex\", \"searxng\"]");
    home.run(&["doctor"]).ok();
    home.run(&["doctor", "--live"]).exits(1).says("2 results").says("search.formats");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_page_is_read_in_the_charset_that_its_server_names() {
    let server = Server::start(|request: &Received| match request.path.as_str() {
        "/page/0" => {
            let (before, after) = (page(0).replace("</title>", " \0</title>"), b"\xc4\xe0");
            let bytes =
                before.as_bytes().split(|byte| *byte == 0).collect::<Vec<_>>().join(&after[..]);
            Response::bytes(200, "text/html; charset=windows-1251", bytes)
        }
        _ => serve(request, true),
    });
    let home = online(&server, "sources.search = [\"searxng\"]");
    home.ships();
    assert!(paper(&home).contains("*Tides of Fundy Да*"), "{}", paper(&home));
}

fn add_with_urls(home: &Home, server: &Server, paths: &[&str]) {
    let urls = paths.iter().map(|path| format!("--url={}{path}", server.url()));
    let urls: Vec<String> = urls.collect();
    let add = ["add", "Tides", "--slug", "given", "--tier", "S"].into_iter();
    home.run(&add.chain(urls.iter().map(String::as_str)).collect::<Vec<_>>()).ok();
}

#[test]
fn own_addresses_are_fetched_as_robots_txt_allows() {
    let server = Server::start(|request: &Received| match request.path.as_str() {
        "/robots.txt" => Response::text(200, "User-agent: *\nDisallow: /closed"),
        "/moved" => Response::text(301, "").header("location", "/page/0"),
        "/sly" => Response::text(302, "").header("location", "/closed/b"),
        "/round" => Response::text(302, "").header("location", "/round"),
        "/rance.pdf" => Response::bytes(200, "application/pdf", pdf(&text(1), "")),
        "/logo" => Response::bytes(200, "image/png", "x"),
        _ => serve(request, true),
    });
    let home = online(&server, "sources.search = []");
    home.allow("pdftotext");
    let paths =
        ["/moved", "/rance.pdf", "/page/2", "/closed/a", "/sly", "/round", "/logo", "/gone"];
    add_with_urls(&home, &server, &paths);
    home.ships();
    let paper = home.read(home.site.path().join("content/whitepapers/given.md"));
    assert!(
        paper.contains("/page/0>") && paper.contains("/rance.pdf>") && !paper.contains("/moved")
    );
    let forbidden = "robots.txt forbids";
    assert_skipped(
        &home,
        &[
            ("/closed/a", forbidden),
            ("/sly", forbidden),
            ("/round", "too many"),
            ("/logo", "image/png"),
            ("/gone", "404"),
        ],
    );
    let count = |start| server.requests().iter().filter(|one| one.path.starts_with(start)).count();
    assert_eq!((count("/closed"), count("/robots.txt")), (0, 1));
}

#[test]
fn a_private_address_is_not_contacted_unless_allowed_and_a_site_that_is_down_is_waited_for() {
    let server = Server::start(|_: &Received| Response::text(503, "").header("retry-after", "0"));
    let home = online(&server, "sources.search = []");
    add_with_urls(&home, &server, &["/page/0"]);
    home.run(&["tick", "--set", "sources.allow_private=false"]).exits(1);
    assert_skipped(&home, &[("/page/0", "a private address")]);
    assert!(server.requests().is_empty());

    home.run(&["retry", "given"]).ok();
    home.tick().exits(75).says("robots.txt cannot be read");
    assert!(server.requests().iter().all(|one| one.path == "/robots.txt"));
    home.run(&["add", "Seals", "--url", "ftp://a.test/x"]).exits(2);
}

#[test]
fn a_site_that_asks_for_long_pauses_is_left_alone() {
    let server =
        Server::start(|_: &Received| Response::text(200, "User-agent: *\nCrawl-delay: 31"));
    let home = online(&server, "sources.search = []");
    add_with_urls(&home, &server, &["/page/0"]);
    home.tick().exits(1);
    assert_skipped(&home, &[("/page/0", "too long a delay")]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn pages_and_pdfs_in_the_folder_are_read_or_named() {
    let home = Home::new();
    home.allow("pdftotext");
    for (path, _) in &NOTES[..2] {
        std::fs::remove_file(home.path(path)).unwrap();
    }
    let key = "00".repeat(32);
    let lock = format!("/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    home.write("notes/fundy.HTML", page(0));
    home.write("notes/-rance.pdf", pdf(&text(1), ""));
    home.write("notes/a.pdf", pdf("", ""));
    home.write("notes/b.pdf", pdf(&text(1), &lock));
    home.write("notes/c.pdf", "%PDF-1.4 and no more");
    home.ships();
    assert!(
        paper(&home).contains("Brittany in 1966.") && paper(&home).contains("*Tides of Fundy*")
    );
    assert_skipped(
        &home,
        &[("a.pdf", "a scan"), ("b.pdf", "is encrypted"), ("c.pdf", "is broken")],
    );
}
