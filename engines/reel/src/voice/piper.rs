//! Piper, a small and quick neural voice that runs on this machine.

use substrate::child::Program;
use substrate::{Result, View};

use super::python::Environment;

/// Trained on the public-domain LJ Speech recordings.
pub const VOICE: &str = "en_US-ljspeech-medium";

pub fn check(cx: &View) -> Result<()> {
    Environment::new(cx, "piper").require("voice")
}

/// Piper with its voice, ready for text on stdin.
pub fn program(cx: &View) -> Program {
    with_voice(&Environment::new(cx, "piper"), "voice")
}

/// The voice's folder gets its name only once it has spoken, so a cut-short run is simply repeated.
pub fn install(cx: &View) -> Result<()> {
    let home = Environment::new(cx, "piper");
    home.create(&["piper-tts>=1.3,<2"])?;
    if home.path("voice").is_dir() {
        return Ok(());
    }
    home.step("Downloading the voice", home.python().args(["-m", "piper.download_voices", VOICE]))?;
    home.step("Trying it", with_voice(&home, "incoming").arg("--output-raw").stdin("Ready.\n"))?;
    home.keep("incoming", "voice")
}

fn with_voice(home: &Environment, folder: &str) -> Program {
    let model = home.path(folder).join(format!("{VOICE}.onnx"));
    home.python().args(["-m", "piper", "--sentence-silence", "0.2", "--model"]).arg(model)
}
