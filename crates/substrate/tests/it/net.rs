//! The HTTP client against loopback servers.

use std::time::Duration;

use serde_json::json;
use substrate::net::{self, FailureKind, Request};
use substrate::testing::{Response, Server};

fn get(server: &Server) -> Request {
    Request::get(net::parse_url(&server.url()).unwrap())
}

fn answering(response: Response) -> Server {
    Server::start(move |_| response.clone())
}

#[test]
fn a_request_arrives_as_it_was_built() {
    let server = answering(Response::json(201, json!({"id": 1})));
    let base = net::parse_url(&format!("{}/v1/", server.url())).unwrap();
    let request = Request::post(net::join(&base, "posts/a b?")).query("q", "x&y").bearer("k");
    let response = request.json(&json!({"text": "é"})).send().unwrap();
    assert_eq!((response.status, response.parse().ok()), (201, Some(json!({"id": 1}))));
    let seen = server.requests().remove(0);
    assert_eq!((&*seen.path, seen.query("q").unwrap()), ("/v1/posts/a%20b%3F", "x&y".to_owned()));
    assert_eq!(
        (seen.header("authorization"), seen.json()),
        (Some("Bearer k"), json!({"text": "é"}))
    );
}

#[test]
fn a_failure_says_whether_the_request_may_have_arrived() {
    let large = Response::text(200, "x".repeat(101));
    for (server, kind) in [
        (Server::refusing(), FailureKind::NeverSent),
        (answering(Response::hang_up()), FailureKind::Lost),
        (answering(Response::hang()), FailureKind::TimedOut),
        (answering(Response::text(200, "whole").stall()), FailureKind::TimedOut),
        (answering(large.clone()), FailureKind::TooLarge),
        (answering(large.without_length()), FailureKind::TooLarge),
    ] {
        let timeout = Duration::from_secs(if kind == FailureKind::TimedOut { 1 } else { 60 });
        let failure =
            get(&server).query("key", "hidden").limit(100).timeout(timeout).send().unwrap_err();
        assert_eq!(failure.kind, kind, "{failure}");
        assert!(std::error::Error::source(&failure).is_some());
        assert_eq!(failure.kind != FailureKind::NeverSent, server.requests().len() == 1);
        assert!(
            failure.to_string().contains(&server.url()) && !failure.to_string().contains("hidden")
        );
    }
}

#[test]
fn a_page_is_unpacked_unasked_and_read_in_its_headers_charset() {
    let gzipped = b"\x1f\x8b\x08\0\0\0\0\0\x02\x03\x0b\xc8\xa9J\xfd\xa4\x90\xa8\xb0.\xb1$5\x19\0\t\x80\xba\xb8\r\0\0\0";
    let page = Response::bytes(200, "text/html; charset=iso-8859-2", gzipped);
    let server = answering(page.header("content-encoding", "gzip"));
    let reply = get(&server).send().unwrap();
    let page = substrate::text::decode_as(&reply.body, reply.header("content-type")).unwrap();
    assert_eq!(page.text, "Plzeň a Žatec");
}

#[test]
fn a_redirect_is_handed_to_the_caller() {
    let server = answering(Response::text(302, "").header("location", "/next"));
    let target = get(&server).send().unwrap().redirect().unwrap();
    assert_eq!(
        (target.to_string(), server.requests().len()),
        (format!("{}/next", server.url()), 1)
    );
}

#[test]
fn a_pinned_address_is_used_in_place_of_the_name() {
    let server = answering(Response::text(200, "here"));
    // With no port in the URL, only the pinned address can lead to the server.
    let request = Request::get(net::parse_url("http://localhost/").unwrap());
    assert_eq!(request.pin(&[server.address()]).send().unwrap().text(), "here");
    assert_eq!(server.requests()[0].header("host"), Some("localhost"));
}

#[test]
fn retry_after_is_read_in_each_form_and_capped() {
    for (name, value, milliseconds) in [
        ("retry-after", "2", Some(2000)),
        ("retry-after-ms", "1500", Some(1500)),
        ("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT", Some(0)),
        ("retry-after", "-1", None),
        ("retry-after", "1e99", None),
    ] {
        let server = answering(Response::text(429, "").header(name, value));
        assert_eq!(
            get(&server).send().unwrap().retry_after(),
            milliseconds.map(Duration::from_millis)
        );
    }
    let asked = Duration::from_secs(4);
    assert!((asked..=asked * 5 / 4).contains(&net::backoff(0, Some(asked)).unwrap()));
    assert_eq!(net::backoff(0, Some(Duration::from_secs(61))), None);
}
