//! Research in rounds: asking, searching again, and reading whole works.

use serde_json::{Value, json};
use substrate::testing::{Asked, Received, Response, Sandbox, Server};

use crate::author::{cite, hire, reply};
use crate::home::{Home, PAPER};
use crate::internet::work;
use crate::writing::published;

const SILT: &str = "Silt filled 3 channels behind the barrage within a decade.";

/// An index that has one work, which only a query on silt finds. Its abstract lacks the finding.
pub fn library() -> Server {
    Server::start(|request: &Received| match request.path.as_str() {
        "/works" => {
            let mut found =
                work(7, "Silt behind a barrage", "We survey the silt behind a barrage.");
            let copy = format!("http://{}/silt.txt", request.header("host").unwrap());
            found["best_oa_location"] = json!({ "pdf_url": copy });
            let is_sought = request.query("search").is_some_and(|query| query.contains("silt"));
            Response::json(
                200,
                json!({ "meta": {}, "results": Vec::from_iter(is_sought.then_some(found)) }),
            )
        }
        "/silt.txt" => Response::bytes(200, "text/plain", format!("{SILT} Dredgers came later.")),
        _ => Response::text(404, ""),
    })
}

pub fn search_at(sandbox: &Sandbox, server: &Server) {
    let address = format!("sources.openalex_url={}", server.url());
    for setting in [&address, "sources.search=['openalex']", "sources.allow_private=true"] {
        sandbox.run(&["init", "--set", setting]).ok();
    }
}

/// Thinks of silt only after its first reading, and has a new query for every round.
pub fn researcher(asked: &Asked) -> Value {
    let has = |words: &str| asked.prompt.contains(words);
    if has("in rounds of searching") {
        let query = ["tides barrage", "barrage silt", "barrage seals"]
            .into_iter()
            .find(|one| !has(&format!("\n{one}\n")));
        json!({ "questions": ["What is known?"], "queries": [query.unwrap_or("more tides")] })
    } else if has("You are reading sources") {
        let quotes =
            [("S2.1", "on the river Rance"), ("S2.1", "on the river Nile"), ("S4.2", SILT)];
        let shown = quotes.into_iter().filter(|(id, _)| has(&format!("[{id}]")));
        let findings =
            Value::from_iter(shown.map(|(id, quote)| json!({ "passage": id, "quote": quote })));
        json!({ "findings": findings, "sources": [{ "source": "S4", "tier": "secondary" }, { "source": "S3", "tier": "other" }] })
    } else if has("Plan it from the dossier") && has(SILT) {
        let mut plan = reply(asked, &[]);
        plan["sections"][0]["findings"] = json!(["S4.2"]);
        plan
    } else {
        reply(asked, &Vec::from_iter(has(SILT).then(|| cite(SILT, "S4.2"))))
    }
}

#[test]
fn a_second_round_finds_a_work_and_reads_all_of_it() {
    let (home, server) = (Home::new(), library());
    search_at(&home, &server);
    let model = hire(&home, researcher);
    home.ships();
    let log = ["searched", "read"].map(|kind| home.events(kind)).concat();
    insta::assert_snapshot!(Vec::from_iter(log.into_iter().map(|entry| entry.detail)).join("\n"));
    assert!(published(&home, PAPER).contains(SILT));
    assert!(model.asked().iter().all(|one| !one.prompt.contains("Nile")));
    home.run(&["show", "tides"])
        .says("2 primary, 1 secondary, 1 other")
        .says("Cited (found for one of");
}

#[test]
fn the_rounds_end_when_they_are_spent() {
    let (home, server) = (Home::new(), library());
    search_at(&home, &server);
    home.set("sources.rounds=1");
    let _model = hire(&home, researcher);
    home.ships();
    assert!(home.events("searched").len() == 1 && !published(&home, PAPER).contains(SILT));
}
