//! Piper, a neural voice that runs on this machine. It lives in a Python environment of its own inside the state folder.

use std::path::PathBuf;
use std::time::Duration;

use substrate::child::{Program, locate};
use substrate::say;
use substrate::{Error, Result, View};

/// Trained on the public-domain LJ Speech recordings.
pub const VOICE: &str = "en_US-ljspeech-medium";
/// The longest that one step of the installation may take.
const STEP: Duration = Duration::from_secs(20 * 60);

/// Fails unless an installation was completed.
pub fn check(cx: &View) -> Result<()> {
    if python(cx).is_file() && folder(cx).join("voice").is_dir() {
        return Ok(());
    }
    Err(Error::attention(format!("Piper is not set up in {}", folder(cx).display()))
        .hint("run `reel voice install`"))
}

/// Piper with its voice, ready for text on stdin.
pub fn program(cx: &View) -> Program {
    with_voice(cx, "voice")
}

/// Installs Piper and its voice. The voice's folder gets its name only once it has spoken, so a cut-short run is simply repeated.
pub fn install(cx: &View) -> Result<()> {
    locate("python3")?;
    let (incoming, voice) = (folder(cx).join("incoming"), folder(cx).join("voice"));
    if incoming.exists() {
        std::fs::remove_dir_all(&incoming)
            .map_err(|cause| Error::io("remove", &incoming, cause))?;
    }
    std::fs::create_dir_all(&incoming).map_err(|cause| Error::io("create", &incoming, cause))?;
    let step = |what: &str, program: Program, hint: &str| {
        say(what);
        // pip's own settings say which index and certificates this machine uses.
        let settings = std::env::vars_os()
            .filter(|(key, _)| key.to_str().is_some_and(|key| key.starts_with("PIP_")));
        let program = settings.fold(program, |program, (key, value)| program.env(key, value));
        program
            .dir(&incoming)
            .timeout(STEP)
            .run()
            .map_err(|error| error.context("cannot set up Piper").hint(hint))
    };
    let again = "check the network and the free disk space, then run `reel voice install` again";
    let create = cx.program("python3").args(["-m", "venv"]).arg(folder(cx).join("env"));
    step(
        "Making a Python environment",
        create,
        "install Python's venv module (`apt install python3-venv`)",
    )?;
    step(
        "Installing piper-tts",
        cx.program(python(cx)).args(["-m", "pip", "install", "piper-tts>=1.3,<2"]),
        again,
    )?;
    if voice.is_dir() {
        return std::fs::remove_dir(&incoming)
            .map_err(|cause| Error::io("remove", &incoming, cause));
    }
    step(
        "Downloading the voice",
        cx.program(python(cx)).args(["-m", "piper.download_voices", VOICE]),
        again,
    )?;
    step("Trying it", with_voice(cx, "incoming").arg("--output-raw").stdin("Ready.\n"), again)?;
    std::fs::rename(&incoming, &voice).map_err(|cause| Error::io("create", &voice, cause))
}

fn with_voice(cx: &View, subfolder: &str) -> Program {
    let model = folder(cx).join(subfolder).join(format!("{VOICE}.onnx"));
    // Isolated, so that nothing in the current folder is imported.
    cx.program(python(cx))
        .args(["-I", "-X", "utf8", "-m", "piper", "--sentence-silence", "0.2", "--model"])
        .arg(model)
}

fn python(cx: &View) -> PathBuf {
    folder(cx).join("env/bin/python")
}

fn folder(cx: &View) -> PathBuf {
    cx.dir().join("piper")
}
