//! Choosing a model, and where its key may go.

use std::path::Path;

use serde_json::json;
use substrate::testing::{Response, Run, Sandbox, Server};

use super::{GOOD, agreeable, asker};

const KEY: &str = "key-0123456789abcdef";

fn with_key(sandbox: &Sandbox, name: &str, args: &[&str]) -> Run {
    let mut command = sandbox.command(args);
    command.env(name, KEY).env("SIBLINGS_LOG", "trace");
    Run::of(command, "")
}

fn assert_nowhere(path: &Path) {
    if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| assert_nowhere(&entry.unwrap().path()));
    } else {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        assert!(!text.contains(&KEY[..12]), "{}: {text}", path.display());
    }
}

#[test]
fn a_key_that_the_server_echoes_reaches_no_file_or_output() {
    let reply = json!({"choices": [{"message": {"content": format!("Thanks for {KEY}")}}]});
    let at_the_cut = format!("{} {KEY}", "x".repeat(285));
    for response in [
        Response::json(401, json!({"error": {"message": format!("Incorrect key {KEY}")}})),
        Response::text(503, at_the_cut).header("retry-after", "0"),
        Response::json(200, reply),
    ] {
        let server = Server::start(move |_| response.clone());
        let sandbox = asker(&format!(
            "model = 'openai:m'\nmodel_url = '{}'\napi_key_env = 'MY_KEY'",
            server.url()
        ));
        for args in [
            &["tick"][..],
            &["tick", "--json"],
            &["doctor"],
            &["status"],
            &["log"],
            &["timer", "print"],
        ] {
            let run = with_key(&sandbox, "MY_KEY", args);
            assert!(!run.to_string().contains(&KEY[..12]), "{run}");
        }
        assert_eq!(server.requests()[0].header("authorization"), Some(&*format!("Bearer {KEY}")));
        assert!(sandbox.log().contains("[secret]"));
        assert_nowhere(&sandbox.home());
    }
}

#[test]
fn a_providers_key_goes_to_no_other_address_and_no_program() {
    for (provider, name) in [("openai", "OPENAI_API_KEY"), ("anthropic", "ANTHROPIC_API_KEY")] {
        let server = Server::start(|_| Response::text(401, ""));
        let sandbox = asker(&format!("model = '{provider}:m'\nmodel_url = '{}'", server.url()));
        with_key(&sandbox, name, &["tick"]).exits(1).says("set `api_key_env`");
        with_key(&sandbox, name, &["doctor"]).exits(1);
        assert!(!format!("{:?}", server.requests()).contains(KEY));

        sandbox.script("rate", &format!("env > ~/env; echo '{GOOD}'"));
        with_key(&sandbox, name, &["tick", "--set", "model=command:rate"]).ok();
        assert_nowhere(&sandbox.path("user/env"));
    }
}

#[test]
fn a_missing_key_says_where_to_put_it_and_a_timer_needs_it_saved() {
    let model = agreeable();
    let sandbox = asker(&format!("{}api_key_env = 'MY_KEY'", model.config()));
    for command in ["tick", "doctor"] {
        sandbox.run(&[command]).exits(1).says("MY_KEY is not set").says("secrets.env");
    }
    assert!(model.asked().is_empty());
    sandbox.use_real_clock();
    with_key(&sandbox, "MY_KEY", &["timer", "install"])
        .exits(1)
        .says("MY_KEY comes from this shell");
}

#[test]
fn a_timer_needs_the_model_saved_and_waits_for_a_slow_one() {
    let sandbox = asker("model = 'files'\nroles.writer.model_timeout_seconds = 3600");
    let mut install = sandbox.command(&["timer", "install"]);
    install.env("SIBLINGS_MODEL", "command:rate");
    Run::of(install, "").exits(1).says("`model` comes from SIBLINGS_MODEL").says("init --set");
    sandbox.run(&["timer", "print", "--format", "systemd"]).ok().says("TimeoutStartSec=7680\n");
}

#[test]
fn a_key_or_a_program_is_no_consent_to_use_it() {
    let sandbox = asker("");
    sandbox.script("claude", "touch ~/ran");
    for command in ["init", "doctor"] {
        sandbox.run(&[command]).ok().says(r#"model = "claude-cli""#);
    }
    let run = with_key(&sandbox, "OPENAI_API_KEY", &["tick"]);
    run.exits(1).says("needs a model").says(r#"model = "openai:NAME""#);
    assert!(!sandbox.path("user/ran").exists());
}

#[test]
fn a_role_can_differ_and_the_environment_beats_the_file() {
    let sandbox =
        asker("model = 'files'\nsum_up = true\nroles.writer.model = 'command:echo Fine.'");
    sandbox.script("rate", &format!("echo '{GOOD}'"));
    let mut tick = sandbox.command(&["tick"]);
    tick.env("SIBLINGS_MODEL", "command:rate");
    Run::of(tick, "").ok().says("Fine.");
    sandbox.run(&["status"]).says("files for judge; command:echo Fine. for writer");
}

#[test]
fn a_wrong_setting_is_named() {
    let configs = [
        "roles.jugde.model = 'files'",
        "roles.judge.modle = 'files'",
        "model = 'gpt-5'",
        "model_url = 'localhost:8080'",
        "parallel_calls = 0",
        "budget.usd_per_day = -1",
    ];
    insta::assert_snapshot!(crate::with_each(&asker(""), &configs, &["tick"]));
    let run = asker(&format!("api_key_env = '{KEY}'")).run(&["tick"]).exits(1).says("not a key");
    assert!(!run.to_string().contains(KEY), "{run}");
}
