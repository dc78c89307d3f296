//! Each voice's side of the exchange, against fake programs and a mock server.

use substrate::testing::{Response, Server};

use crate::Site;

/// One second of a tone.
fn wav() -> Vec<u8> {
    let header = b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xac\0\0\x02\0\x10\0data\xff\xff\xff\xff";
    let samples =
        (0..22_050).flat_map(|n| (((n as f32 * 0.1).sin() * 9000.0) as i16).to_le_bytes());
    header.iter().copied().chain(samples).collect()
}

fn site(config: &str) -> Site {
    let site = Site::new(config);
    site.commit("ebb", &["-v costs $1.2B."]);
    site.write("user/tone.wav", wav());
    site
}

/// Notes its arguments and its text, and writes the tone to the file named last.
const TO_FILE: &str =
    r#"echo "$*" > ~/args; cat > ~/text; for last; do :; done; cp ~/tone.wav "$last""#;

#[test]
fn auto_prefers_piper_then_say_then_espeak() {
    let site = site("voice = \"auto\"");
    (0..4).for_each(|_| drop(site.tick().exits(1).says("there is no voice")));
    let voice_used = || {
        site.run(&["render", "ebb", "--force"]).ok();
        assert_eq!(site.record("ebb")["duration"], 1.8, "the length is the speech's");
        site.record("ebb")["voice"].clone()
    };
    site.script("espeak-ng", r#"case "$*" in *--stdout) cat ~/tone.wav;; esac"#);
    assert_eq!(voice_used(), "espeak-ng");

    site.script("say", TO_FILE);
    assert_eq!(voice_used(), "say");
    assert!(
        site.sandbox
            .read("user/args")
            .starts_with("--file-format=WAVE --data-format=LEI16@22050 -f - -o ")
    );
    assert_eq!(site.sandbox.read("user/text"), "v costs 1.2 billion dollars.\n");
    assert!(site.events("rendered")[1].detail.contains("voice say"));

    let venv = r#"mkdir -p "$3/bin"; cp "$0" "$3/bin/python""#;
    let python = |pip: &str| {
        format!(
            r#"case "$*" in *venv*) {venv};; *pip\ install*) {pip};; *--output-file*) {TO_FILE};; esac"#
        )
    };
    site.script("python3", &python("echo offline >&2; exit 1"));
    site.run(&["voice", "install"]).exits(1).says("offline");
    assert_eq!(voice_used(), "say");
    site.script("python3", &python("true"));
    site.run(&["voice", "install"]).ok();
    assert_eq!(voice_used(), "piper");
}

#[test]
fn a_command_speaks_and_its_faults_are_named() {
    let site = site("voice = \"command:narrate --key 'two words'\"");
    site.tick().exits(1).says("`narrate` is not on PATH");
    for (body, cause) in [
        ("echo hoarse >&2; exit 2", "hoarse"),
        ("echo words", "did not produce WAV"),
        ("head -c 44 ~/tone.wav", "was silent"),
    ] {
        site.script("narrate", body);
        (0..4).for_each(|_| drop(site.tick().exits(1).says(cause)));
        site.run(&["doctor"]).exits(1).says(cause);
        assert!(site.library().is_empty());
    }
    site.script("narrate", "grep -q Ready && cat ~/tone.wav");
    site.tick().exits(1).says("attempt 1 of 3");
    site.script("narrate", r#"test "$2" = "two words" && cat ~/tone.wav"#);
    site.tick().ok();
    assert_eq!(site.record("ebb")["voice"], "command:narrate");
}

#[test]
fn a_speech_server_gets_only_the_key_that_is_named_for_it() {
    let server = Server::start(|request| match request.json()["voice"].as_str() {
        Some("busy") => Response::text(503, "later"),
        Some("barred") => Response::text(401, "no"),
        _ => Response::bytes(200, "audio/wav", wav()),
    });
    let site = site(&format!("voice = \"openai\"\nspeech.url = \"{}/v1\"", server.url()));
    site.secrets("OPENAI_API_KEY=key-for-openai\nLOCAL_KEY=key-for-this-server\n");
    (0..3).for_each(|_| drop(site.run(&["tick", "--set", "speech.voice=busy"]).exits(75)));
    site.run(&["tick", "--set", "speech.voice=barred"]).exits(1).says("check the key");
    site.run(&["tick", "--set", "speech.api_key_env=LOCAL_KEY"]).ok().says("voice openai");

    let requests = server.requests();
    assert_eq!(
        (requests[0].header("authorization"), requests[4].header("authorization")),
        (None, Some("Bearer key-for-this-server"))
    );
    assert_eq!(requests[4].path, "/v1/audio/speech");
    assert_eq!(requests[4].json()["input"], "v costs 1.2 billion dollars.");
    assert!(!site.log().contains("key-for"));
}
