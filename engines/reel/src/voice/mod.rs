//! Voices. Each is a program or a service that turns text into WAV; the timing of the words is found afterwards.

mod align;
mod cache;
pub mod kokoro;
pub mod openai;
mod phones;
pub mod piper;
mod python;
mod sound;

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use substrate::child::{Program, locate};
use substrate::{CommandLine, Error, ErrorKind, Result, View, files};

pub use align::Span;
pub use openai::Endpoint;
pub use sound::Sound;

use crate::script::{Script, Word, spelt};
use align::Expected;
use openai::TIMEOUT;
use phones::Phone;

/// Room for the longest Quotable as 48 kHz stereo in floats.
const WAV_LIMIT: u64 = 64 << 20;
/// A reader with no voice to follow needs a little longer than a speaker.
const READING_PACE: f64 = 1.1;

/// The `voice` key. A program's own voice may be named after a colon.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Voice {
    #[default]
    Auto,
    Kokoro(Option<String>),
    Piper,
    Say(Option<String>),
    Espeak(Option<String>),
    Command(CommandLine),
    Openai(Endpoint),
    None,
}

/// One Quotable as it is heard.
pub struct Speech {
    pub sound: Sound,
    /// When each word of the script is heard.
    pub words: Vec<Span>,
}

impl Voice {
    /// The voice that will speak, never `Auto`. Fails if its program is missing.
    pub fn resolve(&self, cx: &View) -> Result<Self> {
        let found = match self {
            Self::Auto => {
                // Never `say`: Apple's licence forbids sharing what its voices say.
                let mut installed =
                    [Self::Kokoro(None), Self::Piper, Self::Espeak(None)].into_iter();
                return installed.find(|voice| voice.resolve(cx).is_ok()).ok_or_else(|| {
                    Error::attention("there is no voice: neither Kokoro nor Piper is set up, and `espeak-ng` is not on PATH")
                        .hint("run `reel voice install kokoro` or `apt install espeak-ng`, or set `voice = \"none\"` for silent reels")
                });
            }
            Self::Kokoro(_) => kokoro::check(cx, self.kokoro_name()),
            Self::Piper => piper::check(cx),
            Self::Say(_) => locate("say").map(drop),
            Self::Espeak(_) => locate("espeak-ng").map(drop),
            Self::Command(line) => locate(&cx.program_path(line).to_string_lossy()).map(drop),
            Self::Openai(endpoint) => endpoint.request(cx).map(drop),
            Self::None => Ok(()),
        };
        found.map(|()| self.clone())
    }

    /// Speaks a Quotable whole. `scratch` is a folder for programs that can only write to a file.
    ///
    /// A failure counts against the paper only if the voice can say something else.
    pub fn speak(&self, cx: &View, script: &Script, scratch: &Path) -> Result<Speech> {
        // Given digits, Piper pauses within a number: "43.7" is heard as "40, 3.7".
        let text = if *self == Self::Piper { spelt(&script.spoken()) } else { script.spoken() };
        if text.is_empty() || *self == Self::None {
            return Ok(Speech::silent(script));
        }
        let key = format!("{}\n{text}", self.identity(cx));
        let made = match cache::load(cx, &key) {
            Some(wav) => self.decode(&wav, &text),
            None => self
                .record(cx, &text, scratch)
                .and_then(|wav| self.decode(&wav, &text).inspect(|_| cache::save(cx, &key, &wav))),
        };
        if made.as_ref().is_err_and(|error| error.kind() == ErrorKind::BadItem) {
            self.try_out(cx, scratch)?;
        }
        let sound = made?;
        let phones = self.phonemise(cx, script).unwrap_or_default();
        let words = align::align(&expectations(script, phones), &sound);
        Ok(Speech { sound, words })
    }

    /// Says two numbers, to see whether the voice works at all.
    pub fn try_out(&self, cx: &View, scratch: &Path) -> Result<()> {
        const TEXT: &str = "1, 2.";
        if *self == Self::None {
            return Ok(());
        }
        match self.record(cx, TEXT, scratch).and_then(|wav| self.decode(&wav, TEXT)) {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                Err(error.with_kind(ErrorKind::Attention))
            }
            result => result.map(drop),
        }
    }

    /// All that decides how it sounds. A command is another voice once its program, or a file that it names, changes.
    fn identity(&self, cx: &View) -> String {
        let Self::Command(line) = self else { return format!("{self:?}") };
        let program = locate(&cx.program_path(line).to_string_lossy()).into_iter();
        let files = program.chain(line.args.iter().map(|arg| cx.home().join(arg)));
        let facts = files.filter_map(|path| path.metadata().ok().filter(|facts| facts.is_file()));
        format!(
            "{self:?} {:?}",
            facts.map(|facts| (facts.len(), facts.modified().ok())).collect::<Vec<_>>()
        )
    }

    /// The WAV that the voice makes of `text`.
    fn record(&self, cx: &View, text: &str, scratch: &Path) -> Result<Vec<u8>> {
        let file = scratch.join("speech.wav");
        let into_file = |program: Program| {
            self.run(program.arg(&file), text)?;
            let wav = files::read(&file, WAV_LIMIT)?;
            std::fs::remove_file(&file).map_err(|cause| Error::io("remove", &file, cause))?;
            Ok(wav)
        };
        match self {
            Self::Auto => self.resolve(cx)?.record(cx, text, scratch),
            Self::None => Ok(Vec::new()),
            Self::Kokoro(_) => self.run(kokoro::program(cx, self.kokoro_name()), text),
            Self::Piper => into_file(piper::program(cx).arg("--output-file")),
            Self::Say(name) => {
                let say = cx.program("say").args(name.iter().flat_map(|name| ["-v", name]));
                into_file(say.args([
                    "--file-format=WAVE",
                    "--data-format=LEI16@22050",
                    "-f",
                    "-",
                    "-o",
                ]))
            }
            Self::Openai(endpoint) => endpoint.speak(cx, text),
            Self::Espeak(_) => {
                self.run(self.espeak(cx).args(["-s", "165", "--stdin", "--stdout"]), text)
            }
            Self::Command(line) => self.run(cx.command(line).dir(cx.home()), text),
        }
    }

    fn decode(&self, wav: &[u8], text: &str) -> Result<Sound> {
        let mut sound = Sound::from_wav(wav).ok_or_else(|| {
            Error::attention(format!("the voice `{self}` did not produce WAV audio"))
                .hint("a voice must write 16-bit or 32-bit float WAV; check it with `reel doctor`")
        })?;
        sound.trim();
        if sound.samples.is_empty() {
            return Err(Error::bad_item(format!("the voice `{self}` was silent for {text:?}"))
                .hint("choose a voice that speaks this language, or `voice = \"none\"`"));
        }
        Ok(sound)
    }

    fn run(&self, program: Program, text: &str) -> Result<Vec<u8>> {
        let program = program.timeout(TIMEOUT).output_limit(WAV_LIMIT as usize);
        let finished = program.stdin(format!("{text}\n")).output()?;
        if finished.disk_was_full() {
            return Err(finished.error());
        }
        finished
            .stdout_if_ok()
            .map_err(|error| error.context("the voice failed").with_kind(ErrorKind::BadItem))
    }

    fn espeak(&self, cx: &View) -> Program {
        cx.program("espeak-ng").args(["-b", "1", "-v", self.language().unwrap_or("en-us")])
    }

    /// The language that it speaks, as espeak-ng names it, where that is known.
    fn language(&self) -> Option<&str> {
        match self {
            Self::Espeak(Some(name)) => Some(name),
            Self::Kokoro(_) => kokoro::language(self.kokoro_name()),
            _ => None,
        }
    }

    /// Whether it is known to speak another language than English. espeak-ng's names include `gmw/en-US` and `mb-us1`.
    pub fn is_foreign(&self) -> bool {
        let is_english =
            |part: &str| ["en", "english", "us"].contains(&part.to_lowercase().as_str());
        self.language()
            .is_some_and(|name| !name.split(|c: char| !c.is_alphabetic()).any(is_english))
    }

    /// The voice file that Kokoro would speak with.
    pub fn kokoro_name(&self) -> &str {
        if let Self::Kokoro(Some(name)) = self { name } else { kokoro::VOICE }
    }

    /// Each word's phonemes from espeak-ng, whichever voice speaks; `None` if it cannot give them.
    fn phonemise(&self, cx: &View, script: &Script) -> Option<Vec<Vec<Phone>>> {
        // A word may come back as several lines or as none, so a nonsense word marks where each begins.
        let input: String =
            script.words.iter().map(|word| format!("zibzob\n{}\n", word.spoken)).collect();
        let output = self.espeak(cx).args(["-q", "-x", "--sep=_"]).stdin(input).run().ok()?;
        let output = String::from_utf8_lossy(&output).replace('\n', " ");
        let divider = output.split_whitespace().next()?;
        let words: Vec<_> = output.split(divider).skip(1).map(phones::from_mnemonics).collect();
        (words.len() == script.words.len()).then_some(words)
    }
}

impl Speech {
    /// No sound, with the words at reading pace.
    pub fn silent(script: &Script) -> Self {
        let slowed =
            |span: Span| Span { start: span.start * READING_PACE, end: span.end * READING_PACE };
        let words: Vec<Span> =
            align::paced(&expectations(script, Vec::new())).into_iter().map(slowed).collect();
        Self { sound: Sound::silence(22_050, words.last().map_or(0.0, |word| word.end)), words }
    }
}

/// Words for which `phones` has nothing are guessed from their spelling.
fn expectations(script: &Script, phones: Vec<Vec<Phone>>) -> Vec<Expected> {
    let mut known = phones.into_iter();
    let expect = |word: &Word| Expected {
        phones: known.next().unwrap_or_else(|| phones::from_spelling(&word.spoken)),
        ends_phrase: word.ends_phrase(),
    };
    script.words.iter().map(expect).collect()
}

impl TryFrom<String> for Voice {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (kind, rest) = text.split_once(':').unwrap_or((&text, ""));
        let name = Some(rest.trim().to_owned()).filter(|name| !name.is_empty());
        match (kind.trim().to_lowercase().as_str(), name) {
            ("auto", None) => Ok(Self::Auto),
            ("kokoro", Some(name)) if kokoro::language(&name).is_none() => {
                Err(Error::usage(format!(
                    "{name:?} is not one of Kokoro's English, Spanish, French, Hindi, Italian or Portuguese voices, such as af_heart or bm_george"
                )))
            }
            ("kokoro", name) => Ok(Self::Kokoro(name)),
            ("piper", None) => Ok(Self::Piper),
            ("none", None) => Ok(Self::None),
            ("openai", None) => Ok(Self::Openai(Endpoint::default())),
            ("say", name) => Ok(Self::Say(name)),
            ("espeak-ng", name) => Ok(Self::Espeak(name)),
            ("command", Some(line)) => Ok(Self::Command(line.try_into().map_err(Error::usage)?)),
            _ => Err(Error::usage(format!(
                "{text:?} is not auto, kokoro[:VOICE], piper, say[:VOICE], espeak-ng[:VOICE], openai, command:PROGRAM or none"
            ))),
        }
    }
}

/// Without a command's arguments, since this goes into the log and the library.
impl fmt::Display for Voice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name) = match self {
            Self::Auto => ("auto", None),
            Self::Kokoro(name) => ("kokoro", name.as_deref()),
            Self::Piper => ("piper", None),
            Self::None => ("none", None),
            Self::Openai(_) => ("openai", None),
            Self::Say(name) => ("say", name.as_deref()),
            Self::Espeak(name) => ("espeak-ng", name.as_deref()),
            Self::Command(line) => ("command", line.program.rsplit('/').next()),
        };
        write!(f, "{kind}{}{}", if name.is_some() { ":" } else { "" }, name.unwrap_or_default())
    }
}
