//! Posting through a mock of OmniSocials, whose replies follow the service's documents.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use substrate::testing::{Received, Response, Sandbox, Server};

use crate::Site;

/// The service keeps its posts in the sandbox, so that a sweep restores them with the rest.
/// What went out is in `user/published`. `meddle` may change the reply to a request that was carried out.
pub fn service(
    sandbox: &Sandbox,
    meddle: impl Fn(&Received, Value) -> Response + Send + Sync + 'static,
) -> Server {
    let root = sandbox.root().to_owned();
    sandbox.secrets("OMNISOCIALS_API_KEY=omsk_live_test\n");
    Server::start(move |request| meddle(request, json!({ "data": answer(&root, request) })))
}

pub fn plainly(_: &Received, reply: Value) -> Response {
    Response::json(200, reply)
}

pub fn settings(server: &Server) -> String {
    format!(
        "publisher = 'omnisocials'\nslots = ['09:00']\nomnisocials.url = '{}/v1'\n",
        server.url()
    )
}

fn answer(root: &Path, request: &Received) -> Value {
    let folder = root.join("user/cache");
    let status = |id: &str| std::fs::read_to_string(folder.join(id)).unwrap();
    match request.path.split('/').skip(2).collect::<Vec<_>>()[..] {
        ["accounts"] => ["x", "youtube", "tiktok", "instagram"]
            .map(|platform| json!({"id": format!("7_{platform}"), "platform": platform, "username": "tides", "status": "active"}))
            .into(),
        ["media", "upload"] => json!({"id": "m1", "status": "ready"}),
        ["posts", "create"] => {
            let id = format!("p{}", std::fs::read_dir(&folder).map_or(0, Iterator::count));
            substrate::testing::write(&folder.join(&id), "draft");
            json!({"id": id, "status": "draft"})
        }
        ["posts", id, "publish"] if status(id) == "draft" => {
            let published = root.join("user/published");
            std::fs::write(&published, std::fs::read_to_string(&published).unwrap_or_default() + "reel\n").unwrap();
            std::fs::write(folder.join(id), "published").unwrap();
            json!({"id": id, "status": "posting"})
        }
        ["posts", id, ..] => json!({"id": id, "status": status(id), "published_urls": {"youtube": "https://tube.example/1"}}),
        _ => Value::Null,
    }
}

/// A site with one reel that is due.
fn site(meddle: impl Fn(&Received, Value) -> Response + Send + Sync + 'static) -> (Site, Server) {
    let site = Site::new("");
    let server = service(&site, meddle);
    site.configure(&(settings(&server) + "site_url = 'https://example.org/{slug}'"));
    site.commit("ebb", &["Ebb tides."]);
    site.tick().ok();
    (site, server)
}

fn published(site: &Site) -> usize {
    std::fs::read_to_string(site.path("user/published")).unwrap_or_default().lines().count()
}

#[test]
fn a_reel_goes_to_three_platforms_with_the_captions_in_its_note() {
    let (site, server) = site(plainly);
    let note = site.read("ebb.md").replace(
        "TikTok caption\n\n```text\nEbb tides.",
        "TikTok caption\n\n```text\nMy words. #tides",
    );
    site.write(site.file("ebb.md"), note);
    site.tick().ok().says("posted at https://tube.example/1");
    assert_eq!((site.settle(), published(&site)), (0, 1));

    let requests = server.requests();
    assert_eq!(requests[1].header("authorization"), Some("Bearer omsk_live_test"));
    assert!(
        requests[1].text().contains(&format!("video/mp4\r\n\r\n{}\r\n--", site.read("ebb.mp4")))
    );
    insta::assert_snapshot!(format!("{:#}", requests[2].json()));
    assert!(site.read("index.html").contains("Posted 2026-05-16"));
}

#[test]
fn a_lost_reply_or_an_outage_at_any_step_posts_once_and_needs_nobody() {
    for step in ["accounts", "upload", "create", "publish", "p0"] {
        let is_down = Arc::new(Mutex::new(true));
        let down = is_down.clone();
        let (site, _server) = site(move |request, reply| {
            if *down.lock().unwrap() && request.path.ends_with(step) {
                Response::hang_up()
            } else {
                plainly(request, reply)
            }
        });
        site.commit("neap", &["Neap tides."]);
        (0..4).for_each(|_| assert!(matches!(site.tick().code, Some(0 | 75)), "{step}"));
        assert!(site.file("neap.mp4").is_file(), "rendering goes on");
        *is_down.lock().unwrap() = false;
        site.settle();
        assert_eq!((published(&site), site.events("posted").len()), (1, 1), "{step}");
        site.run(&["status", "--check"]).ok();
    }
}

#[test]
fn a_refusal_is_reported_and_never_tried_again_unasked() {
    for (status, code, said) in
        [("failed", 1, "`reel retry ebb`"), ("warning", 0, "but not everywhere")]
    {
        let (site, _server) = site(move |request, mut reply| {
            if request.path.ends_with("p0") {
                reply["data"] =
                    json!({"id": "p0", "status": status, "errors": {"tiktok": "too long"}});
            }
            plainly(request, reply)
        });
        site.tick().exits(code).says("tiktok: too long");
        site.advance(Duration::from_secs(86_400));
        assert_eq!((site.settle(), published(&site)), (0, 1));
        site.run(&["status"]).says(said);
        site.run(&["retry", "ebb"]).ok();
        assert_eq!(site.settle(), code as usize, "only a reel that went out nowhere is sent again");
    }
}

#[test]
fn a_wrong_key_or_account_and_a_rehearsal_send_nothing() {
    let (site, _server) = site(|request, reply| match request.header("authorization") {
        Some("Bearer stale") => {
            Response::json(401, json!({"error": {"code": "invalid_api_key", "message": "No."}}))
        }
        _ => plainly(request, reply),
    });
    site.run(&["tick", "--set", "omnisocials.accounts=['nobody']"])
        .exits(1)
        .says("@tides on tiktok (id 7_tiktok)");
    site.run(&["doctor", "--live"]).says("reels go to @tides on youtube");
    site.secrets("OMNISOCIALS_API_KEY=stale\n");
    site.tick().exits(1).says("put a valid key");
    site.run(&["tick", "--set", "omnisocials.url=https://service.invalid/v1"])
        .exits(2)
        .says("--now is for rehearsals");
    assert_eq!(published(&site), 0);
}
