//! The outside services that the manual names, on loopback: a model, Bluesky and a web page.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use substrate::testing::{Received, Response, Server};

/// What the reader types wherever the manual leaves a key out.
pub const KEY: &str = "key-from-the-provider";
pub const SCENE: &str = "Odile rowed out to the bell at dawn.";
const STORY: &str = "<title>Harbour Board cuts ferry fares by 12% today</title><article><p>The \
    Harbour Board cut ferry fares by 12% today, and says that the new prices will last.</article>";
const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];

pub fn start() -> Server {
    let calls = AtomicUsize::new(0);
    Server::start(move |request| {
        let body = match request.path.as_str() {
            "/the-story" => return Response::bytes(200, "text/html", STORY),
            _ if !has_key(request) => return Response::text(401, "no key"),
            "/v1/models" => json!({"data": [{"id": "NAME"}]}),
            "/v1/messages" => {
                let text = match reply(request, calls.fetch_add(1, Ordering::SeqCst)) {
                    Some(Value::String(text)) => text,
                    Some(value) => value.to_string(),
                    None => return Response::text(400, "manual/services.rs has no such reply"),
                };
                json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})
            }
            "/bluesky/xrpc/com.atproto.server.createSession" => {
                json!({"did": "did:plc:1", "handle": "example.bsky.social", "accessJwt": KEY})
            }
            "/bluesky/xrpc/com.atproto.repo.listRecords" => json!({"records": []}),
            _ => return Response::text(404, "manual/services.rs has no such path"),
        };
        Response::json(200, body)
    })
}

fn has_key(request: &Received) -> bool {
    request.headers.iter().any(|(_, value)| value.ends_with(KEY))
        || request.json()["password"] == KEY
}

/// The least that each role must say for its engine to finish.
fn reply(request: &Received, call: usize) -> Option<Value> {
    let prompt = request.text();
    let each = |fields: &dyn Fn(usize, String) -> Value| -> Value {
        let entries = PLATFORMS.iter().enumerate().map(|(at, platform)| {
            let mut entry = fields(at, format!("Ferry fares fell 12%, {platform} readers."));
            entry["platform"] = (*platform).into();
            entry
        });
        entries.collect()
    };
    let note = json!({"text": "She sets out.", "quote": SCENE});
    Some(match request.header("x-siblings-role")? {
        "writer" => json!({
            "hook": "Most coasts have high tides in each lunar day.",
            "findings": [{"id": 1, "lead_in": ""}, {"id": 2, "lead_in": ""}],
            "close": "The tide is read at the harbour wall.",
        }),
        "reviewer" => {
            // The control is the one claim that is not in the post.
            let (post, claims) = prompt.split_once("The claims to judge")?;
            let ruling = |line: &str| {
                let (id, claim) = line.split_once(". ")?;
                let verdict = if post.contains(claim) { "ok" } else { "invent" };
                Some(
                    json!({"id": id.parse::<u8>().ok()?, "reason": "I looked", "verdict": verdict}),
                )
            };
            json!({"claims": claims.split("\\n").filter_map(ruling).collect::<Value>()})
        }
        "ti" => json!({
            "trend": {"title": "Harbour Board cuts ferry fares", "source_url": ""},
            "angle_suggested": "Who pays", "confidence": "1 star",
        }),
        "hw" => json!({"hooks": each(&|at, hook| {
            json!({"hook_text": hook, "pattern_id": format!("P{}", at + 1)})
        })}),
        "cr" => json!({"posts": each(&|_, hook| json!({"hook_text": hook, "full_post": hook}))}),
        "scorer" => json!({"ratings": each(&|_, _| {
            json!({"pattern_interrupt": 5, "specificity": 5, "platform_fit": 4, "urgency": 4})
        })}),
        "creator" => format!("Ferry number {call} is never late.").into(),
        "evaluator" => json!({
            "rationale": "Plain.", "raw_scores": {}, "final_score": call % 100, "verdict": "accept",
        }),
        "lead_editor" if prompt.contains("value_shift") => json!({
            "intent": note, "value_shift": note, "cause": note, "scenes": [note],
            "facts": [{"about": "Odile", "kind": "character", "note": note}],
            "events": [], "relationships": [],
        }),
        "lead_editor" if prompt.contains("\"groups\"") => json!({"groups": []}),
        "lead_editor" if prompt.contains("\"entities\"") => {
            json!({"entities": [], "relationships": []})
        }
        _ if prompt.contains("Do not answer it") => {
            json!({"editor": "continuity_agent", "searches": [], "chapters": []})
        }
        _ if prompt.contains("The author's question") => {
            json!({"answer": "Nobody.", "citations": []})
        }
        "continuity_agent" if prompt.contains("making the style sheet") => json!({
            "facts": [], "opens": [], "closes": [], "summary": SCENE, "tension": 1, "pace": "Calm.",
        }),
        "lead_editor" => {
            let headings = prompt.split("\\n").filter(|line| line.starts_with("## "));
            let sections = headings.map(|heading| format!("{heading}\n\n{SCENE}\n\n"));
            sections.collect::<String>().into()
        }
        _ if prompt.contains("\"pass\"") => json!({
            "pass": true, "comment": "", "summary": "Nothing to add", "citations": [], "edits": [],
        }),
        _ => return None,
    })
}
