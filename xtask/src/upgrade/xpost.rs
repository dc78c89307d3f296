//! A queue that its owner has worked on, a thread whose outcome is unknown, and an open request.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use substrate::{
    Stamp,
    testing::{Repo, Response, Run, Sandbox, Server},
};

use super::{Case, assert_saved_replies_survive, ending, paper, reply, typed};

const OWN_WORDS: &str = "The harbour is worth a visit.";
const HOUR: Duration = Duration::from_secs(60 * 60);

const QUEUE: Case = Case {
    name: "xpost-queue",
    engine: "xpost",
    leave: |home| {
        let towns = ["Aldby", "Brinholm", "Calmouth", "Dunness", "Elsport"];
        site(home, &towns, "require_approval = true\nsite_url = 'https://example.org/{slug}'\n");
        typed(home, "skip elsport").ok();
        home.settle();
        home.script("editor", &format!("printf '\\n---\\n{OWN_WORDS}\\n' >> \"$1\""));
        let mut edit = home.command(&["edit", "brinholm"]);
        edit.env("EDITOR", "editor");
        Run::of(edit, "").ok();
        for line in
            ["move brinholm 2026-05-25T07:30:00Z", "approve aldby brinholm", "cancel dunness"]
        {
            typed(home, line).ok();
        }
        home.settle();
        typed(home, "done aldby").ok();
        home.settle();
        home.write("queue.json", typed(home, "queue --json").ok().stdout);
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "papers",
        "queue",
        "preview brinholm",
        "preview elsport",
        "calendar",
        "approve calmouth",
        "move calmouth 2026-05-26T07:30:00Z",
        "pause",
        "resume",
        "tick",
        "done brinholm",
        "cancel calmouth",
        "retry dunness",
        "skip dunness",
    ],
};

const UNKNOWN: Case = Case {
    name: "xpost-unknown",
    engine: "xpost",
    leave: |home| {
        site(home, &["Aldby"], "publisher = 'x'\n");
        let keys = ["API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_TOKEN_SECRET"];
        home.secrets(keys.map(|key| format!("X_{key}=made-up-{key}\n")).concat());
        let (_server, timeline) = x(home, Vec::new(), Some(2));
        typed(home, "adopt --all").ok();
        home.settle();
        home.set_now("2026-05-16T14:00:00Z");
        home.tick().exits(75);
        home.write("timeline.json", json!(*timeline.lock().unwrap()).to_string());
    },
    commands: &["status", "queue", "resolve aldby --sent --id 2"],
};

const ASKING: Case = Case {
    name: "xpost-model",
    engine: "xpost",
    leave: |home| {
        site(home, &["Aldby"], "model = 'files'\n");
        home.tick().exits(75);
        let findings = [1, 2, 3].map(|id| json!({"id": id, "lead_in": ""}));
        let draft = json!({"hook": "Aldby has a harbour.", "findings": findings, "close": "The harbour is busy."});
        reply(home, |_, _| draft.to_string());
    },
    commands: &["status", "tick"],
};

fn site(home: &Sandbox, towns: &[&str], more: &str) {
    let site = home.repo("site");
    (1..)
        .zip(towns)
        .for_each(|(n, town)| site.commit_paper(&town.to_lowercase(), paper(town, 9 - n)));
    home.config(site.setting() + more);
}

#[derive(Clone, Serialize, Deserialize)]
struct Post {
    id: String,
    text: String,
    created_at: Stamp,
    reply_to: Option<String>,
}

/// Points the home at an X that has these posts, and that hangs up after taking the `lost`th.
fn x(home: &Sandbox, posts: Vec<Post>, lost: Option<usize>) -> (Server, Arc<Mutex<Vec<Post>>>) {
    let timeline = Arc::new(Mutex::new(posts));
    let (shared, clock) = (Arc::clone(&timeline), home.sibling("xpost"));
    let server = Server::start(move |request| {
        let mut posts = shared.lock().unwrap();
        if request.path == "/2/users/me" {
            return Response::json(200, json!({"data": {"id": "7", "username": "harbour"}}));
        }
        if request.method == "GET" {
            let since = request.query("since_id").unwrap_or_default();
            let page: Vec<_> = posts.iter().rev().filter(|post| post.id > since).collect();
            return Response::json(
                200,
                json!({"meta": {"result_count": page.len()}, "data": page}),
            );
        }
        let body = request.json();
        let post = Post {
            id: (posts.len() + 1).to_string(),
            text: body["text"].as_str().unwrap().to_owned(),
            created_at: clock.now(),
            reply_to: body["reply"]["in_reply_to_tweet_id"].as_str().map(str::to_owned),
        };
        posts.push(post.clone());
        if Some(posts.len()) == lost {
            Response::hang_up()
        } else {
            Response::json(201, json!({"data": post}))
        }
    });
    typed(home, &format!("init --set x.url={}", server.url())).ok();
    (server, timeline)
}

/// The fields that the release had, of each queued post.
fn queue(json: &str) -> Vec<[Value; 4]> {
    let posts: Vec<Value> = serde_json::from_str(json).unwrap();
    let fields = ["slug", "slot_utc", "status", "parts"];
    posts.iter().map(|post| fields.map(|field| post[field].clone())).collect()
}

#[test]
fn edits_approvals_and_times_stand_and_no_paper_is_taken_for_a_new_one() {
    let home = QUEUE.open();
    let (site, left) = (Repo::at(&home, "site"), queue(&home.read("queue.json")));
    let outbox = ending(&home.state("outbox"), ".txt");
    home.settle();
    assert_eq!(queue(&typed(&home, "queue --json").ok().stdout), left);
    assert_eq!(ending(&home.state("outbox"), ".txt"), outbox);
    assert!(home.read(&outbox[0]).contains(OWN_WORDS));
    assert!(!home.state("drift-flags.md").exists());

    for slug in ["aldby", "dunness", "elsport"] {
        site.git(&[
            "mv",
            &format!("content/whitepapers/{slug}.md"),
            &format!("content/whitepapers/new-{slug}.md"),
        ]);
    }
    site.git(&["commit", "--quiet", "--message", "Rename"]);
    site.commit("content/whitepapers/fensea.mdx", paper("Fensea", 1));
    home.advance(HOUR);
    home.settle();
    assert_eq!(queue(&typed(&home, "queue --json").ok().stdout), left);
}

#[test]
fn a_thread_whose_outcome_is_unknown_is_finished_with_no_part_doubled() {
    let home = UNKNOWN.open();
    let [_, _, status, parts] = queue(&typed(&home, "queue --json").ok().stdout).remove(0);
    assert_eq!(status, "unknown");
    let (_server, timeline) =
        x(&home, serde_json::from_str(&home.read("timeline.json")).unwrap(), None);
    for _ in 0..3 {
        home.advance(HOUR);
        home.settle();
    }
    let posts = timeline.lock().unwrap();
    assert_eq!(json!(posts.iter().map(|post| &post.text).collect::<Vec<_>>()), parts);
    assert!(posts.windows(2).all(|pair| pair[1].reply_to.as_ref() == Some(&pair[0].id)));
    assert_eq!(typed(&home, "queue --json").json(), json!([]));
}

#[test]
fn a_saved_reply_is_kept() {
    let home = ASKING.open();
    assert_saved_replies_survive(&home, || drop(home.tick().exits(75)));
}
