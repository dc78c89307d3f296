//! Text, links and notes as input, and what is refused before a token is spent.

use std::{fs, os::unix::fs::PermissionsExt};

use substrate::testing::{Response, Server};

use crate::fixture::*;

pub fn article(words: &str) -> Response {
    let body = format!(
        "<p>{words} The vote followed a long winter of debate, and few had expected it to pass.</p>"
    )
    .repeat(8);
    let head = r#"<title>Harbour Board cuts ferry fares</title><meta property="article:published_time" content="2026-05-16T07:00:00Z">"#;
    let page = format!(
        "<html><head>{head}</head><body><nav><a href=/>Subscribe at 55% off</a></nav><article>{body}</article></body></html>"
    );
    Response::bytes(200, "text/html", page)
}

#[test]
fn bad_input_a_dead_source_a_read_only_vault_and_no_model_cost_nothing() {
    let rig = Rig::new(sound);
    let closed = Server::refusing();
    let site = Server::start(|request| match request.path.as_str() {
        "/report.pdf" => Response::bytes(200, "application/pdf", "%PDF"),
        "/loop" => Response::text(302, "").header("location", "/loop"),
        "/page" => article("Not a feed."),
        _ => Response::text(404, "gone"),
    });
    let (at, dead) =
        (|path: &str| format!("{}/{path}", site.url()), format!("{}/ferry-fares", closed.url()));
    let feeds = |url: &str| format!("feeds=[\"{url}\"]");
    for (args, code, said) in [
        (&[" \n"][..], 2, "the input is empty"),
        (&["Fares fell"], 2, "too short"),
        (&["run TI only, samo TI, stop before CR", "--force"], 2, "empty"),
        (&["I’m sorry, I found no trend today"], 2, "refusal"),
        (&["[[A note that is not there]]"], 2, "there is no note"),
        (&["notes/not there at all.md"], 2, "there is no note"),
        (&[&dead], 75, "cannot reach"),
        (&[&dead, "--force"], 75, "the link is the whole input"),
        (&[INPUT, &at("missing")], 1, "HTTP 404"),
        (&[&at("report.pdf")], 1, "not a web page"),
        (&[&at("loop")], 1, "too many redirects"),
        (&[&at("page").replace("//", "//me:hunter22@")], 1, "password"),
        (&[INPUT, "--set", &feeds(&dead)], 75, "dead feed"),
        (&[INPUT, "--set", &feeds(&at("page"))], 1, "not RSS or Atom"),
        (&[INPUT, "--set", "model=none"], 1, "needs a model"),
        (&[INPUT, "--set", "roles.cr.model=none"], 1, "`cr` needs a model"),
        (&[INPUT, "--set", "vault=no/such/vault"], 1, "is missing"),
    ] {
        rig.run(&[&["run"], args].concat()).exits(code).says(said).says("next:");
    }
    fs::set_permissions(rig.state("vault"), fs::Permissions::from_mode(0o555)).unwrap();
    rig.go().exits(1).says("the vault is not writable");
    assert!(rig.model.asked().is_empty());
    rig.run(&["doctor"]).exits(1).says("read-only");
    assert!(!rig.log().contains("hunter22"));
    assert_eq!(rig.run(&["status", "--json"]).json()["queued"], 0);
}

#[test]
fn force_goes_on_without_a_dead_link_or_feed() {
    let (rig, closed) = (Rig::new(sound), Server::refusing());
    rig.configure(&format!("feeds = [\"{}\"]", closed.url()));
    rig.run(&["run", INPUT, &closed.url(), "--force"]).ok().says("going on without a source");
    assert_eq!(rig.events("skipped").len(), 2);
}

#[test]
fn a_links_main_text_is_the_source_of_its_statistics() {
    let site = Server::start(|request| match request.path.as_str() {
        "/s/8f3a" => Response::text(301, "").header("location", "/story"),
        _ => article("Fares fall 12 percent."),
    });
    let rig = Rig::new(sound);
    rig.run(&["run", &format!("{}/s/8f3a", site.url())])
        .ok()
        .says("dated 2026-05-16")
        .says("Drift          : ✅ none");
    let prompt = &rig.prompts("ti")[0];
    assert!(
        prompt.contains("Fares fall 12 percent.")
            && prompt.contains("2 hours ago")
            && !prompt.contains("Subscribe")
    );
    assert_eq!(rig.rows(WINNERS).len(), 2);
}

#[test]
fn a_redirect_cannot_lead_to_another_private_host() {
    let inner = Server::start(|_| article("Private."));
    let target = format!("http://localhost:{}/", inner.address().port());
    let site = Server::start(move |_| Response::text(302, "").header("location", &target));
    Rig::new(sound).run(&["run", &site.url()]).exits(1).says("private address");
    assert!(inner.requests().is_empty());
}

#[test]
fn a_note_is_found_by_name_or_path_however_it_was_saved() {
    let site = Server::start(|_| article("Unused."));
    let note = format!(
        "---\nsource: {0}/story\n---\n# {TREND}\n\nFares fall 12% at the café pier. {0}/aside\n",
        site.url()
    );
    let utf16: Vec<u8> = format!("\u{feff}{}", note.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for name in [
        "[[ferry news|the news]]",
        "Inbox/Ferry News.md",
        "home/state/soma/vault/Inbox/Ferry News.md",
    ] {
        let rig = Rig::new(sound);
        rig.put("Inbox/Ferry News.md", &utf16);
        rig.run(&["run", name]).ok();
        assert!(
            rig.rows(TI_LOG)[0].starts_with(&format!("2026-05-16 | INPUT:{TREND} | {TREND} | "))
        );
        assert!(rig.prompts("ti")[0].contains("12% at the café pier"));
        assert_eq!(rig.rows(WINNERS).len(), 2);
    }
    assert!(site.requests().is_empty(), "a clipped article's links are not followed");
}

#[test]
fn a_long_source_is_fitted_to_the_context_by_relevance() {
    let filler = "Gulls circled over the quay all through the grey afternoon.\n".repeat(400);
    let rig = Rig::new(sound);
    rig.write(
        "long.md",
        format!("{TREND}\n{filler}The Harbour Board put ferry fares 12% lower.\n{filler}"),
    );
    for input in ["long.md", &rig.read("long.md")] {
        rig.run(&["run", input, "--set", "context_tokens=8000"]).ok();
    }
    assert!(rig.model.asked().iter().all(|asked| asked.prompt.contains("fares 12% lower")));
    assert!(rig.log().contains("left out"));
}

#[test]
fn validate_needs_no_model_and_run_warns_of_a_weak_input() {
    let rig = Rig::new(sound);
    let validate = || rig.run(&["validate", INPUT, "--json", "--set", "model=none"]).ok().json();
    assert_eq!((&validate()["status"], validate()["niche"].is_null()), (&"PASS".into(), true));
    rig.put("system/config.md", "**Primary niche:** baking\r\n");
    assert_eq!((&validate()["status"], &validate()["score"]), (&"WARN+".into(), &6.into()));
    rig.put("system/config.md", "Primary niche: transport\nKeywords: trams, ferries");
    assert_eq!(validate()["score"], 8);
    rig.run(&["run", "some thoughts on getting around"])
        .ok()
        .says("FAIL 0/8")
        .says("going on anyway");
}
