//! The demo's folder: it runs the engines' commands, and remembers how far each has come.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::{
    Plan, WAITING,
    outcome::{Ending, Link, Made, Outcome, Pause},
};
use crate::{
    scratch::{Scratch, Tick},
    workspace::{self, ENGINES},
};

/// It exists only while a demo is unfinished.
const PROGRESS: &str = "unfinished.json";
/// An engine sets an item aside after as many failures.
const ATTEMPTS: usize = 3;
const MOST_TICKS: usize = 40;

pub struct Stage {
    pub(super) scratch: Scratch,
    pub(super) plan: Plan,
    pub(super) is_resumed: bool,
    progress: Progress,
    /// The one whose turn it is.
    engine: &'static str,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// A digest, since a mistyped setting may hold a key.
    plan: String,
    engines: BTreeMap<String, Part>,
}

#[derive(Default, Serialize, Deserialize)]
struct Part {
    steps: BTreeSet<String>,
    commands: Vec<String>,
    ending: Option<Ending>,
}

impl Stage {
    /// `target/<name>`: as it was left if a model's work on this plan is unfinished, else emptied.
    pub fn open(name: &str, binaries: &Path, plan: Plan) -> Result<Self> {
        let digest = format!("{:x}", Sha256::digest(format!("{plan:?}")));
        let kept = Scratch::kept(name, binaries)?;
        let saved = fs::read(kept.path(PROGRESS)).ok();
        let saved = saved.and_then(|bytes| serde_json::from_slice::<Progress>(&bytes).ok());
        let has_model = ENGINES.iter().any(|engine| !plan.settings.models(engine).is_empty());
        let saved = saved.filter(|saved| has_model && saved.plan == digest);
        let is_resumed = saved.is_some();
        let scratch = if is_resumed { kept } else { Scratch::new(name, binaries)? };
        let progress = saved.unwrap_or(Progress { plan: digest, ..Progress::default() });
        Ok(Self { scratch, plan, is_resumed, progress, engine: "" })
    }

    pub(super) fn play(
        &mut self,
        engine: &'static str,
        act: fn(&mut Self) -> Result<Made>,
    ) -> Result<Outcome> {
        self.engine = engine;
        let ending = self.part().ending.clone().unwrap_or_else(|| act(self).into());
        if matches!(ending, Ending::Made(_) | Ending::Failed(_)) {
            self.part().ending = Some(ending.clone());
        }
        self.save()?;
        let mut requests = workspace::entries(&self.state("calls")).unwrap_or_default();
        requests.retain(|path| path.to_string_lossy().ends_with(".request.md"));
        Ok(Outcome { engine, ending, requests })
    }

    /// Makes the next run start afresh.
    pub(super) fn close(&self) -> Result<()> {
        Ok(fs::remove_file(self.scratch.path(PROGRESS))?)
    }

    pub(super) fn ending(&self, engine: &str) -> Option<&Ending> {
        self.progress.engines.get(engine)?.ending.as_ref()
    }

    /// What was typed for an engine, to show how the result was made.
    pub(super) fn commands(&self, engine: &str) -> &[String] {
        self.progress.engines.get(engine).map_or(&[], |part| &part.commands)
    }

    pub(super) fn has_model(&self) -> bool {
        !self.plan.settings.models(self.engine).is_empty()
    }

    pub(super) fn state(&self, relative: &str) -> PathBuf {
        self.scratch.state(self.engine, relative)
    }

    /// A file that must be there, and in the demo's folder.
    pub(super) fn link(&self, label: &str, path: impl AsRef<Path>) -> Result<Link> {
        let (root, path) = (super::existing(&self.scratch.path(""))?, self.scratch.path(path));
        let path = super::existing(&path)?;
        Ok(Link { label: label.to_owned(), path: path.strip_prefix(root).unwrap_or(&path).into() })
    }

    /// Text in which paths start at the demo's folder, or else at the checkout.
    pub(super) fn shortened(&self, text: &str) -> String {
        let folders = [self.scratch.path(""), workspace::root().join("")];
        folders.iter().fold(text.to_owned(), |text, at| text.replace(&*at.to_string_lossy(), ""))
    }

    /// A step that a run which carries on must not repeat.
    pub(super) fn once(
        &mut self,
        step: &str,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !self.part().steps.contains(step) {
            work(self)?;
            self.part().steps.insert(step.to_owned());
            self.save()?;
        }
        Ok(())
    }

    /// `init`, with the user's settings after the demo's own so that they win.
    pub(super) fn init(&mut self, args: &[&str]) -> Result<()> {
        let flags = self.plan.settings.flags(self.engine);
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        let mut command = self.command(&[&["init"], args, &flags].concat());
        // The user's settings are not repeated on the page, in case one is a key.
        self.note(&[&["init"], args].concat());
        self.stdout(&mut command).map(drop)
    }

    pub(super) fn run(&mut self, args: &[&str]) -> Result<String> {
        self.note(args);
        self.stdout(&mut self.command(args))
    }

    pub(super) fn json<T: DeserializeOwned>(&mut self, args: &[&str]) -> Result<T> {
        self.note(args);
        let text = self.stdout(self.command(&["--json"]).args(args))?;
        serde_json::from_str(&text).with_context(|| format!("{args:?} printed {text}"))
    }

    /// Ticks as a timer would, until the engine is idle. Returns its reason for that.
    pub(super) fn tick_until_idle(&mut self) -> Result<String> {
        let mut failures = Vec::new();
        for _ in 0..MOST_TICKS {
            self.note(&["tick"]);
            let output = self.output(&mut self.command(&["tick", "--json"]))?;
            let tick: Tick = serde_json::from_slice(&output.stdout)
                .map_err(|_| refusal(output.status, &output.stderr))?;
            match tick.outcome.as_str() {
                "worked" => failures.clear(),
                "failed" => failures.push(tick.detail),
                "idle" => return failures.pop().map_or(Ok(tick.detail), |why| Err(anyhow!(why))),
                _ => bail!(Pause::Waiting(tick.detail)),
            }
            if let Some(why) = failures.get(ATTEMPTS - 1) {
                bail!("{why}");
            }
        }
        bail!("it is still not idle after {MOST_TICKS} ticks")
    }

    /// The engine, sealed from this shell but for what its model needs.
    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command(self.engine, args);
        // Git keeps the demo's own settings even if a model's program is given the real HOME.
        command.env("GIT_CONFIG_GLOBAL", self.scratch.path("user/.gitconfig"));
        let mut needed = self.plan.settings.variables(self.engine);
        if self.engine == "research" && self.plan.has_own_sources() {
            command.env_remove(crate::scratch::ENCODER);
            needed.extend(
                super::settings::NETWORK
                    .iter()
                    .chain(&["HF_ENDPOINT"])
                    .map(|name| (*name).to_owned()),
            );
        }
        command.envs(env::vars_os().filter(|(name, _)| needed.iter().any(|n| name == n.as_str())));
        command
    }

    pub(super) fn note(&mut self, args: &[&str]) {
        let words = std::iter::once(&self.engine).chain(args).map(|word| self.shortened(word));
        let quoted = words.map(|word| match word.contains([' ', '"', '\n']) {
            true => format!("'{}'", word.replace('\'', r"'\''")),
            false => word,
        });
        let line = quoted.collect::<Vec<_>>().join(" ");
        if !self.part().commands.contains(&line) {
            self.part().commands.push(line);
        }
    }

    fn stdout(&self, command: &mut Command) -> Result<String> {
        let output = self.output(command)?;
        if !output.status.success() {
            let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
            return Err(refusal(output.status, said));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn output(&self, command: &mut Command) -> Result<std::process::Output> {
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))
    }

    fn part(&mut self) -> &mut Part {
        self.progress.engines.entry(self.engine.to_owned()).or_default()
    }

    /// Through a rename, so that Ctrl-C cannot lose the record of what has been paid for.
    fn save(&self) -> Result<()> {
        let staged = self.scratch.path(format!(".{PROGRESS}"));
        workspace::write(&staged, serde_json::to_vec(&self.progress)?)?;
        Ok(fs::rename(staged, self.scratch.path(PROGRESS))?)
    }
}

/// The error that a command ended with, without the progress before it.
pub(super) fn refusal(status: ExitStatus, said: &[u8]) -> anyhow::Error {
    let said = format!("\n{}", String::from_utf8_lossy(said));
    let last = ["\nerror: ", "\nwaiting: "].iter().find_map(|label| said.rsplit_once(label));
    let why = last.map_or(said.as_str(), |(_, why)| why).trim().replace("\nnext: ", ". Next: ");
    match status.code() {
        Some(code) if code == i32::from(WAITING) => Pause::Waiting(why).into(),
        _ if why.is_empty() => anyhow!("it ended with {status}"),
        _ => anyhow!(why),
    }
}
