//! Kokoro, the most natural of the voices that run on this machine.

use std::path::Path;

use substrate::child::Program;
use substrate::{Error, Result, View};

use super::python::Environment;

pub const VOICE: &str = "af_heart";
const REPOSITORY: &str = "onnx-community/Kokoro-82M-v1.0-ONNX";
const MODEL: &str = "onnx/model.onnx";

/// The language of a voice, which the first letter of its name gives. The rest need a phonemiser that we lack.
pub fn language(voice: &str) -> Option<&'static str> {
    let known = [
        ('a', "en-us"),
        ('b', "en-gb"),
        ('e', "es"),
        ('f', "fr-fr"),
        ('h', "hi"),
        ('i', "it"),
        ('p', "pt-br"),
    ];
    let is_name =
        voice.get(2..3) == Some("_") && voice.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    known
        .into_iter()
        .find(|(letter, _)| is_name && voice.starts_with(*letter))
        .map(|(_, language)| language)
}

pub fn check(cx: &View, voice: &str) -> Result<()> {
    Environment::new(cx, "kokoro").require(file_of(voice))
}

/// Kokoro with a voice, ready for text on stdin.
pub fn program(cx: &View, voice: &str) -> Program {
    let home = Environment::new(cx, "kokoro");
    speaking(&home, &home.path(MODEL), &home.path(file_of(voice)), voice)
}

/// Takes each file from `folder` if it is there, and otherwise from the model hub.
/// The files get their names only once they have spoken, so a cut-short run is simply repeated.
pub fn install(cx: &View, voice: &str, folder: Option<&Path>) -> Result<()> {
    if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        return Err(
            Error::usage(format!("{} is not a folder", folder.display())).hint("correct `--from`")
        );
    }
    let home = Environment::new(cx, "kokoro");
    home.create(&["kokoro-onnx>=0.6,<0.7", "huggingface_hub>=1"])?;
    let fetch = |file: &str| {
        if home.path(file).is_file() {
            return Ok(home.path(file));
        }
        let incoming = home.path("incoming").join(file);
        if let Some(local) = folder.map(|folder| folder.join(file)).filter(|local| local.is_file())
        {
            let made = incoming.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| std::fs::copy(&local, &incoming))
                .map_err(|cause| Error::io("copy", &local, cause))?;
        } else {
            let hub = cx.program(home.path("env/bin/hf")).args([
                "download",
                REPOSITORY,
                file,
                "--local-dir",
                ".",
            ]);
            home.step(&format!("Downloading {file} from {REPOSITORY}"), hub)?;
        }
        Ok::<_, Error>(incoming)
    };
    let file = file_of(voice);
    let (style, model) = (fetch(&file)?, fetch(MODEL)?);
    home.step("Trying it", speaking(&home, &model, &style, voice).stdin("1, 2.\n"))?;
    home.keep(model, MODEL)?;
    home.keep(style, file)
}

fn speaking(home: &Environment, model: &Path, style: &Path, voice: &str) -> Program {
    home.python().args(["-c", include_str!("kokoro.py")]).args([model, style]).args(language(voice))
}

fn file_of(voice: &str) -> String {
    format!("voices/{voice}.bin")
}
