//! The operator's own agents on a mock Agent Studio server, in all three layouts.

use std::sync::Mutex;

use serde_json::json;
use substrate::testing::{Response, Sandbox, Server};

use crate::fixture::*;

const KEY: &str = "studio-key-0123456789";
const RELEASE: &str = "Anthropic Claude Sonnet 4 release";
const ANGLE: &str = "Self-improving AI agents";
const HOOK: &str = "Human code isn't the bottleneck anymore — your AI agent is.";
const SCORES: &str = "LI:19 X:16 YT:15 IG:15 TT:16";

pub fn says(reply: impl ToString) -> Response {
    let messages = json!([
        {"role": "assistant", "content": "Hello! What shall we work on?"},
        {"role": "assistant", "content": reply.to_string()},
        {"role": "system", "content": "Flow ended."},
    ]);
    Response::json(200, json!({"success": true, "data": {"messages": messages}}))
}

/// A server that gives these responses in turn.
fn studio(responses: impl IntoIterator<Item = Response>) -> (Sandbox, Server) {
    let responses = Mutex::new(Vec::from_iter(responses).into_iter());
    let server = Server::start(move |_| {
        responses.lock().unwrap().next().unwrap_or(Response::text(500, "one too many"))
    });
    let sandbox = Sandbox::new(SOMA);
    connect(&sandbox, &server);
    (sandbox, server)
}

pub fn connect(sandbox: &Sandbox, server: &Server) {
    let ids = "ti = \"a1\"\nhw = \"a2\"\ncr = \"a3\"";
    sandbox.config(format!(
        "agents = \"agent-studio\"\nretry_wait_seconds = 0\n[agent_studio]\nurl = \"{}/\"\n{ids}",
        server.url()
    ));
    sandbox.secrets(format!("AGENT_STUDIO_API_KEY={KEY}\n"));
}

fn called(server: &Server) -> String {
    let paths = server
        .requests()
        .into_iter()
        .map(|request| request.path.replace("/api/agents/", "").replace("/chat", ""));
    paths.collect::<Vec<_>>().join(" ")
}

/// The same three replies as JSON, as labelled lines and as Markdown.
fn layouts() -> [[String; 3]; 3] {
    let texts = [HOOK, "Agents ship.", "Who reviews?", "Your new colleague.", "It codes."];
    let each = |line: &dyn Fn(usize) -> String| (0..5).map(line).collect::<String>();
    let mut written = posts("More on that.");
    written["posts"][0]["full_post"] = json!({"body": HOOK, "hashtags": ["#agents"]});
    [
        [
            json!({"trend": {"title": RELEASE}, "angle_suggested": ANGLE, "confidence": "3 stars"})
                .to_string(),
            scored(hooks(texts), SCORES).to_string(),
            scored(written, SCORES).to_string(),
        ],
        [
            format!("TREND: {RELEASE}\nANGLE: {ANGLE}\nCONFIDENCE: HIGH"),
            each(&|at| {
                format!("HOOK_{}: {} (P{})\n", PLATFORMS[at].to_uppercase(), texts[at], at + 1)
            }) + SCORES,
            each(&|at| format!("{} post:\n{}\n\nMore on that.\n\n", PLATFORMS[at], texts[at]))
                + SCORES,
        ],
        [
            format!(
                "## Trend Report\n\n| Trend | Confidence | Angle |\n|---|---|---|\n| {RELEASE} | ⭐⭐⭐ | {ANGLE} |\n\n→ Hook Writer: {RELEASE}"
            ),
            format!(
                "## Hook Report\n\n{}Scores: {SCORES}",
                each(&|at| format!("**{}** (P{}):\n> {}\n\n", PLATFORMS[at], at + 1, texts[at]))
            ),
            format!(
                "## Repurpose Report\n\n{}Scores: {SCORES}",
                each(&|at| format!("### 📣 {}\n\n{}\n\n", PLATFORMS[at], texts[at]))
            ),
        ],
    ]
}

#[test]
fn every_layout_gives_the_reference_rows_byte_for_byte() {
    for replies in layouts() {
        let (sandbox, server) = studio(replies.iter().chain(&replies).map(says));
        sandbox.run(&["run", "Claude for Small Business launch"]).ok();
        sandbox.run(&["run", "Anthropic Claude Sonnet 4 released"]).ok();
        assert_eq!(
            sandbox.rows(TI_LOG),
            [
                "2026-05-16 | INPUT:Claude for Small Business launch | Anthropic Claude Sonnet 4 release [DRIFT from input] | ⭐⭐⭐ | Self-improving AI agents | yes",
                "2026-05-16 | INPUT:Anthropic Claude Sonnet 4 released | Anthropic Claude Sonnet 4 release | ⭐⭐⭐ | Self-improving AI agents | yes",
            ]
        );
        let winner = "2026-05-16 | Anthropic Claude Sonnet 4 release | LinkedIn | Human code isn't the bottleneck anymore — your AI agent is. | 19/20 | P1";
        assert_eq!(sandbox.rows(WINNERS), [winner; 2]);
        assert_eq!(
            sandbox.rows(HW_LOG)[1],
            format!(
                "2026-05-16 | {RELEASE} | all-5 (platform-specific) | {SCORES} | LinkedIn | 19/20 | none"
            )
        );
        assert_eq!(
            sandbox.rows(CR_LOG)[1],
            format!("2026-05-16 | {RELEASE} | 5/5 | {SCORES} | none | ✅ CLEAN RUN")
        );

        assert_eq!(called(&server), "a1 a2 a3 a1 a2 a3");
        let messages =
            ["Today is 2026-05-16. Claude for Small Business launch", &replies[0], &replies[1]];
        for (request, message) in server.requests().iter().zip(messages) {
            assert_eq!(
                (request.method.as_str(), request.json()),
                ("POST", json!({ "message": message, "async": false }))
            );
            assert_eq!(request.header("authorization"), Some(format!("Bearer {KEY}").as_str()));
        }
    }
}

#[test]
fn work_that_the_server_chained_is_not_relayed_again() {
    let mut chained = scored(finding(), SCORES);
    chained["hooks"] = hooks(HOOKS)["hooks"].take();
    let (sandbox, server) = studio([says(&chained), says(posts("More."))]);
    sandbox.run(&["run", INPUT]).ok();
    assert_eq!(called(&server), "a1 a3");

    chained["posts"] = posts("More.")["posts"].take();
    let (sandbox, server) = studio([says(&chained)]);
    sandbox.run(&["run", INPUT]).ok();
    assert_eq!(called(&server), "a1");
    assert_eq!(sandbox.row(WINNERS), "LinkedIn | Ferry fares fell 12%. | 19/20 | P1");
    assert!(sandbox.row(TI_LOG).ends_with("| yes") && sandbox.row(CR_LOG).starts_with("5/5"));

    chained["hooks"][0]["hook_text"] = "Ferry fares fell 73%.".into();
    let (sandbox, _server) = studio([says(&chained)]);
    sandbox.run(&["run", INPUT]).ok().says("quality gate");
}

#[test]
fn a_statistic_that_an_outside_ti_found_is_sourced() {
    let found = format!("TREND: {TREND}\nFACT: ridership is up 73% on the northern route");
    let written =
        format!("**LinkedIn:** Ridership is up 73%.\nScores: {}", "LI:19 X:18 YT:1 IG:1 TT:1");
    let (sandbox, _server) = studio([
        says(found),
        says(written),
        says("Here is some prose that has no platform in it at all."),
    ]);
    sandbox.run(&["run", INPUT]).ok();
    assert!(
        sandbox.rows(WINNERS)[0].ends_with("| LinkedIn | Ridership is up 73%. | 19/20 | unknown")
    );
    assert!(
        sandbox.rows(WINNERS)[1]
            .ends_with("| X | [hook text not found in output] | 18/20 | unknown")
    );
    assert!(sandbox.row(CR_LOG).starts_with("0/5 | UNSCORED | WARN | "));
    assert!(sandbox.note(&format!("soma/runs/{ID}.md")).contains("Here is some prose"));
}

#[test]
fn only_an_agents_own_failures_use_its_calls() {
    let refused = |status| {
        Response::json(status, json!({"success": false, "error": format!("not with {KEY}")}))
    };
    let (sandbox, server) = studio([
        refused(429),
        refused(401),
        refused(404),
        refused(200),
        Response::hang_up(),
        says(finding()),
    ]);
    sandbox.run(&["run", INPUT]).exits(75);
    sandbox.tick().exits(1).says("AGENT_STUDIO_API_KEY");
    sandbox.tick().exits(1).says("agent_studio.ti");
    let closed = Server::refusing();
    sandbox.run(&["tick", "--set", &format!("agent_studio.url={}", closed.url())]).exits(75);
    assert!(sandbox.rows(TI_LOG).is_empty());
    sandbox.tick().exits(75).says("TI FAILED (error)");
    assert_eq!(called(&server), "a1 a1 a1 a1 a1");
    assert_eq!(
        server.requests()[3].body,
        server.requests()[4].body,
        "a retry sends the same message"
    );
    assert!(
        !(sandbox.log() + &sandbox.read(sandbox.state(format!("runs/{ID}.json")))).contains(KEY)
    );
}

#[test]
fn a_missing_key_or_id_is_named_before_any_call() {
    let (sandbox, server) = studio([]);
    sandbox.run(&["doctor"]).ok().says("UNSCORED");
    sandbox
        .run(&["run", INPUT, "--set", "agent_studio.cr=\"\""])
        .exits(1)
        .says("`agent_studio.cr` is not set");
    sandbox.secrets("");
    sandbox.run(&["run", INPUT]).exits(1).says("AGENT_STUDIO_API_KEY is not set");
    sandbox.run(&["doctor"]).exits(1);
    assert_eq!(called(&server), "");
}

#[test]
fn the_servers_own_failure_is_no_trend_and_a_later_tick_resumes() {
    let failure = || says("AI call failed: the provider is overloaded, so please try again later.");
    let login = Response::bytes(200, "text/html", "<h1>Sign in</h1>");
    let [replies, ..] = layouts();
    let faults = [Response::text(529, "busy"), login, failure(), failure()];
    let (sandbox, server) = studio(faults.into_iter().chain(replies.map(says)));
    sandbox.write("long.md", format!("{INPUT}\n\n{}", "🚢 ".repeat(4_000)));
    sandbox.run(&["add", "long.md"]).ok();
    (0..3).for_each(|_| drop(sandbox.tick().exits(75)));
    assert_eq!(sandbox.row(TI_LOG), "FAILED | n/a | n/a | no");
    assert_eq!((sandbox.settle(), called(&server).as_str()), (1, "a1 a1 a1 a1 a1 a2 a3"));

    let sent = server.requests()[0].json();
    let units = sent["message"].as_str().unwrap().encode_utf16().count();
    assert!((9_999..=10_000).contains(&units) && sent["async"] == false);
    assert!(sandbox.events("skipped")[0].detail.contains("would refuse"));
}

#[test]
fn a_run_with_no_hook_and_no_post_fails() {
    let (sandbox, _server) = studio(
        [(); 4].map(|()| says("Thank you for this message, which I have read with interest.")),
    );
    sandbox.run(&["run", INPUT]).exits(1).says("no posts could be found");
}
