//! Homes, settings and secrets.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use substrate::testing::{Run, Sandbox};

use crate::{probe, ticks::with_step};

/// The folder that the next item is written to, with these variables and flags.
fn output_folder(sandbox: &Sandbox, variables: &[(&str, &str)], flags: &[&str]) -> PathBuf {
    sandbox.run(&["add", "item"]).ok();
    let mut tick = sandbox.command(&[&["tick", "--json"], flags].concat());
    tick.envs(variables.iter().copied());
    let output = PathBuf::from(Run::of(tick, "").ok().json()["outputs"][0].as_str().unwrap());
    output.parent().unwrap().to_owned()
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let sandbox = probe();
    sandbox.config("[out]\nfolder = \"filed\"\n");
    let variable = [("SIBLINGS_PROBE_OUT__FOLDER", "~/exported")];
    assert_eq!(output_folder(&sandbox, &[], &[]), sandbox.home().join("filed"));
    assert_eq!(output_folder(&sandbox, &variable, &[]), sandbox.path("user/exported"));
    let flag = ["--set", "out.folder=./typed"];
    assert_eq!(output_folder(&sandbox, &variable, &flag), sandbox.path("typed"));
}

#[test]
fn a_config_reads_alike_however_it_was_saved() {
    let clean = "# Mine.\n[out]\nfolder = \"résumés\"\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 6] = [
        format!("\u{feff}{clean}").replace('\n', "\r\n").into(),
        utf16,
        b"[out]\r\nfolder = \"r\xe9sum\xe9s\"".into(),
        "[OUT]\nFolder = \"résumés\"".into(),
        "out.folder = “résumés”".into(),
        "out.folder\u{a0}= ‘résumés’".into(),
    ];
    for form in forms {
        let sandbox = probe();
        sandbox.config(form);
        assert_eq!(output_folder(&sandbox, &[], &[]), sandbox.home().join("résumés"));
    }
}

#[test]
fn a_refused_key_gets_its_place_and_the_fix() {
    let sandbox = probe();
    let configs = [
        "\n[out]\nfoldr = \"x\"",
        "[out]\ntick_minutes = 1",
        "zzz = 1",
        "pass_env = \"A\"",
        "interval_minutes = 0",
        "key = \"a\"\nKEY = \"b\"",
    ];
    insta::assert_snapshot!(crate::with_each(&sandbox, &configs, &["status"]));
    sandbox.config("");
    let mut status = sandbox.command(&["status"]);
    status.env("SIBLINGS_PROBE_STP", "x");
    Run::of(status, "").exits(1).says("SIBLINGS_PROBE_STP: unknown key `stp`");
}

#[test]
fn init_can_repair_a_bad_value() {
    let sandbox = probe();
    sandbox.config("tick_minutes = \"soon\" # mine\n");
    sandbox.run(&["init", "--set", "tick_minutes=5"]).ok();
    assert_eq!(sandbox.read(sandbox.state("config.toml")), "tick_minutes = 5 # mine\n");
}

#[test]
fn the_home_is_the_flag_the_variable_the_nearest_folder_or_the_default() {
    let sandbox = probe();
    sandbox.write("project/state/probe/log.md", "");
    sandbox.write("project/deep/state/other/log.md", "");
    let state = |flags: &[&str], variable: bool, folder: &str| {
        let mut status = sandbox.command(&[flags, &["status", "--json"]].concat());
        if !variable {
            status.env_remove("SIBLINGS_HOME");
        }
        status.current_dir(sandbox.path(folder));
        PathBuf::from(Run::of(status, "").ok().json()["state"].as_str().unwrap())
    };
    let home = |name: &str| sandbox.path(name).join("state/probe");
    assert_eq!(state(&["--home", "../named"], true, "project"), home("named"));
    assert_eq!(state(&[], true, "project"), home("home"));
    assert_eq!(state(&[], false, "project/deep"), home("project"));
    assert_eq!(state(&[], false, "bin"), home("user/.local/share/siblings"));
}

#[test]
fn a_child_sees_only_the_secrets_in_pass_env_and_none_is_ever_shown() {
    let sandbox = with_step("env > \"$HOME/seen\"; echo \"refused $SHARED\" >&2; exit 1");
    sandbox.secrets("SHARED=shared-secret\nPRIVATE=private-secret\n");
    let mut tick = sandbox.command(&["tick", "--json", "--set", "pass_env=[\"SHARED\"]"]);
    tick.env("EXPORTED", "exported-secret");
    let run = Run::of(tick, "").exits(1).says("refused [secret]");

    let seen = sandbox.read("user/seen");
    assert!(seen.contains("SHARED=shared-secret") && seen.matches("-secret").count() == 1);
    let stored = ["log.md", "tick.json", "attempts.json"].map(|f| sandbox.read(sandbox.state(f)));
    assert!(!format!("{run}{stored:?}").contains("-secret"));
}

#[test]
fn a_secrets_file_that_others_can_read_is_refused() {
    let sandbox = probe();
    sandbox.secrets("KEY=some-secret\n");
    fs::set_permissions(sandbox.state("secrets.env"), fs::Permissions::from_mode(0o644)).unwrap();
    sandbox.tick().exits(1).says("chmod 600");
}

#[test]
fn a_token_in_an_address_is_stored_in_the_config_and_nowhere_else() {
    let sandbox = probe();
    let set = "step=echo https://a.example/f/0123456789abcdef0123456789?token=letmein";
    let shown = sandbox.run(&["init", "--set", set]).ok().to_string() + &sandbox.log();
    assert_eq!(shown.matches("https://a.example/f/[secret]?token=[secret]").count(), 2, "{shown}");
    assert!(sandbox.read(sandbox.state("config.toml")).contains(&set[5..]));
}

#[test]
fn doctor_calls_a_service_only_with_live() {
    let sandbox = with_step("echo refused >&2; exit 1");
    insta::assert_snapshot!(sandbox.transcript(&[&["doctor"], &["doctor", "--live"]]));
}
