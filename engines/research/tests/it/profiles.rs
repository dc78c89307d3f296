//! The larger profiles: quotas by tier, and the spread of hosts.

use serde_json::{Value, json};
use substrate::testing::{Asked, Received, Response, Server};

use crate::author::{cite, hire, reply};
use crate::home::{Home, PAPER};
use crate::internet::{atom, online, work};

fn finding(n: usize) -> String {
    format!(
        "The tides at gauge {n} of the Harbour Board {} in every month of the survey.",
        FINDINGS[n % 10]
    )
}

/// The default providers: 12 articles of Wikipedia, and `works` each from arXiv and OpenAlex.
fn library(works: usize) -> (Server, Home) {
    let server = Server::start(move |request: &Received| {
        let asked = |name| request.query(name).unwrap_or_default();
        let reply = match request.path.as_str() {
            "/wikipedia/w/api.php" if asked("list") == "search" => {
                let hits: Value =
                    (0..12).map(|n| json!({ "title": format!("Tides {n}") })).collect();
                json!({ "query": { "search": hits } })
            }
            "/wikipedia/w/api.php" => {
                let title = asked("titles");
                let extract = finding(title["Tides ".len()..].parse().unwrap());
                json!({ "query": { "pages": [{ "title": title, "extract": extract }] } })
            }
            "/arxiv/api/query" => {
                let numbers = (100..100 + works).filter(|_| asked("start") == "0");
                return atom(numbers.map(|n| (format!("abs/2601.00{n}v1"), "Tides", finding(n))));
            }
            _ => {
                let works: Value =
                    (200..200 + works).map(|n| work(n, "Tides", &finding(n))).collect();
                json!({ "meta": {}, "results": works })
            }
        };
        Response::json(200, reply)
    });
    let home = online(&server, "tiers.secondary = [\"127.0.0.1\"]");
    home.run(&["reject", "tides"]).ok();
    home.run(&["add", "Tides", "--slug", "wide", "--profile", "failure-mode"]).ok();
    (server, home)
}

/// Plans from the first 30 sources unless it is corrected, and restates every passage it is shown.
fn surveyor(asked: &Asked) -> Value {
    if asked.prompt.contains("Plan it from the dossier") {
        let last = if asked.prompt.contains("will not do") { 48 } else { 30 };
        let mut plan = reply(asked, &[]);
        for (at, sources) in [1..=15, 16..=last].into_iter().enumerate() {
            plan["sections"][at]["sources"] = sources.map(|n| format!("S{n}")).collect();
        }
        plan
    } else if asked.prompt.contains("Write the section") {
        let lines: Vec<&str> = asked.prompt.lines().collect();
        let restate =
            |pair: &[&str]| Some(cite(pair[1], pair[0].strip_prefix('[')?.split_once(']')?.0));
        json!({ "paragraphs": [{ "sentences": lines.windows(2).filter_map(restate).collect::<Value>() }] })
    } else {
        reply(asked, &[])
    }
}

#[test]
fn a_survey_from_three_providers_is_planned_again_until_no_host_supplies_too_much() {
    let (_server, home) = library(18);
    let model = hire(&home, surveyor);
    home.ships();
    assert!(model.asked()[2].prompt.contains("12 of 30 searched references come from 127.0.0.1"));
    home.run(&["show", "wide"]).says("failure-mode: 36 primary, 12 secondary").says("48 searched");
    let paper = home.read(home.site.path().join(PAPER.replace("tides", "wide")));
    let references = ["/wiki/", "arxiv.org", "doi.org"].map(|place| paper.matches(place).count());
    assert_eq!(references, [12, 18, 18]);
}

#[test]
fn sources_that_meet_the_quota_only_from_one_host_block_the_paper_before_it_is_planned() {
    let (_server, home) = library(10);
    let model = hire(&home, surveyor);
    home.tick().exits(1).says("12 of 32 searched references come from 127.0.0.1");
    assert!(model.asked().iter().all(|one| !one.prompt.contains("Plan it from the dossier")));
}

#[test]
fn a_larger_profile_counts_the_sources_cited_by_tier() {
    let claim = |n: &str| {
        format!(
            "The tides at gauge {n} of the Harbour Board {} in every month of the survey.",
            FINDINGS[n.parse::<usize>().unwrap() - 1]
        )
    };
    let server =
        Server::start(move |request: &Received| match request.path.strip_prefix("/tides-") {
            Some(n) => Response::bytes(200, "text/plain", claim(n)),
            None => Response::text(404, ""),
        });
    let home = Home::new();
    home.set("sources.allow_private=true");
    home.set("tiers.secondary=[\"127.0.0.1\"]");
    home.set("sources.folder=gauges");
    for n in ["1", "2", "3", "4", "5"] {
        home.write(format!("gauges/tides-{n}.md"), claim(n));
    }
    let urls: Vec<String> = (6..=10).map(|n| format!("--url={}/tides-{n}", server.url())).collect();
    let add = ["add", "Tides", "--slug", "wide", "--tier", "S", "--profile", "hedged"].into_iter();
    home.run(&add.chain(urls.iter().map(String::as_str)).collect::<Vec<_>>()).ok();
    let cite_gauge = move |n: usize| cite(&claim(&n.to_string()), &format!("S{n}.1"));
    let _model = hire(&home, move |asked| {
        let has = |words| asked.prompt.contains(words);
        if has("Plan it from the dossier") {
            let mut plan = reply(asked, &[]);
            plan["sections"][0]["sources"] = (1..=10).map(|n| format!("S{n}")).collect();
            plan
        } else if has("Add what S10 contributes") {
            json!({ "fixes": [], "additions": [cite_gauge(10)] })
        } else if has("Write the section") {
            let last = if has("Write the section \"The sea\"") { 9 } else { 1 };
            json!({ "paragraphs": [{ "sentences": (1..=last).map(cite_gauge).collect::<Value>() }] })
        } else {
            reply(asked, &[])
        }
    });
    home.ships();
    assert_eq!(home.events("repaired").len(), 1);
    home.run(&["show", "wide"]).says("hedged: 5 primary, 5 secondary, 0 other");
}

/// Far enough apart in their words for each to be a Quotable.
const FINDINGS: [&str; 10] = [
    "flooded low quays, cellars, slipways and coastal roads",
    "scoured sand, gravel, shingle and clay from old piers",
    "carried kelp, driftwood, plastic and foam far upriver",
    "delayed ferries, tankers, barges and pilot launches badly",
    "uncovered mussels, cockles, razor clams and green weed",
    "salted wells, meadows, orchards and village ponds inland",
    "turned mill wheels, pumps, rotors and small dynamos",
    "rusted chains, bolts, ladders and iron mooring rings",
    "stranded jellyfish, crabs, starfish and young eels ashore",
    "cooled beaches, lagoons, creeks and shallow bathing pools",
];
