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
fn auto_prefers_kokoro_then_piper_then_espeak_and_never_takes_say() {
    let site = site("voice = \"auto\"");
    site.script("say", TO_FILE);
    (0..4).for_each(|_| drop(site.tick().exits(1).says("there is no voice")));
    let voice_used = || {
        site.run(&["render", "ebb", "--force"]).ok();
        site.record("ebb")["voice"].clone()
    };
    site.script("espeak-ng", r#"case "$*" in *--stdout) cat ~/tone.wav;; esac"#);
    assert_eq!(voice_used(), "espeak-ng");

    let venv = r#"mkdir -p "$3/bin"; cp "$0" "$3/bin/python"; cp "$0" "$3/bin/hf""#;
    let hub = r#"mkdir -p "${3%/*}"; echo "$2" > "$3""#;
    let python = |pip: &str| {
        format!(
            r#"case "$*" in *venv*) {venv};; *pip\ install*) {pip};; download*) {hub};; *--output-file*) {TO_FILE};; *kokoro_onnx*) cat ~/tone.wav;; esac"#
        )
    };
    site.script("python3", &python("echo offline >&2; exit 1"));
    site.run(&["voice", "install"]).exits(1).says("offline");
    assert_eq!(voice_used(), "espeak-ng");
    site.script("python3", &python("true"));
    site.run(&["voice", "install"]).ok();
    assert_eq!(voice_used(), "piper");

    site.write("own/voices/af_heart.bin", "mine");
    site.run(&["voice", "install", "kokoro", "--from", "own"]).ok();
    assert_eq!(voice_used(), "kokoro");
    let files = ["voices/af_heart.bin", "onnx/model.onnx"]
        .map(|file| site.sandbox.read(site.state("kokoro").join(file)));
    assert_eq!(files, ["mine", "onnx-community/Kokoro-82M-v1.0-ONNX\n"]);
    site.run(&["render", "ebb", "--force", "--set", "voice=kokoro:bm_george"])
        .exits(1)
        .says("reel voice install kokoro");
}

#[test]
fn say_and_openai_itself_work_when_named_with_a_warning() {
    let site = site("voice = \"say\"");
    site.script("say", TO_FILE);
    site.tick().ok().says("voice say");
    assert!(
        site.sandbox
            .read("user/args")
            .starts_with("--file-format=WAVE --data-format=LEI16@22050 -f - -o ")
    );
    site.run(&["doctor"]).says("licence forbids sharing");

    site.configure("voice = \"openai\"");
    site.secrets("OPENAI_API_KEY=key-for-openai\n");
    site.run(&["doctor"]).says("closes its speech service on 2027-01-06");
    site.set_now("2027-01-06T00:00:00Z");
    site.run(&["doctor"]).exits(1).says("closed its speech service");
}

#[test]
fn speech_is_made_once_and_in_english_only_for_english() {
    let site = site(
        "voice = \"command:narrate\"\npronounce.Tides = \"Tydes\"\nsite_url = \"https://example.org/{slug}\"",
    );
    ["narrate", "espeak-ng"].iter().for_each(|name| {
        drop(site.script(name, r#"case "$*" in *-q*) ;; *) cat >> ~/text; cat ~/tone.wav;; esac"#))
    });
    let said = |arguments: &[&str]| {
        site.write("user/text", "");
        site.run(&[&["render", "--force"], arguments].concat()).ok();
        site.sandbox.read("user/text")
    };
    assert_eq!(
        said(&["ebb"]),
        "v costs 1.2 billion dollars.\nTydes.\nRead the paper at example dot org.\n"
    );
    assert_eq!(said(&["ebb"]), "");
    assert_eq!(said(&["ebb", "--set", "voice=espeak-ng:fr"]), "-v costs $1.2B.\nTydes.\n");

    let unmarked = "En 2019, el puerto movió un 7% más de carga que durante toda la década anterior, según los datos que publicó la autoridad del propio puerto.";
    site.commit("puerto", &[unmarked]);
    assert_eq!(said(&["puerto"]), format!("{unmarked}\n"));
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
    site.script("narrate", "grep -q '1, 2' && cat ~/tone.wav");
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
