//! A small story in a sandbox, and scripted editors for it.

use std::{collections::BTreeMap, fs, ops::Deref, path::PathBuf};

use serde_json::{Value, json};
use substrate::testing::{Asked, Run, Sandbox, Say, ScriptedModel};

pub const MOB: &str = env!("CARGO_BIN_EXE_mob");
pub const STATE: &str = ".pipeline-state.yaml";
pub const RELATIONSHIPS: &str = "canon/relationships.yaml";
pub const CONCEPT: &str = "canon/story-concept.md";
pub const SCENE: &str = "canon/acts/act-1/ch1/sc1-draft.md";
pub const PROSE: &str =
    "Odile rowed out at dawn.\n\nThe bell rang twice.\n\nShe owed Brann a boat.\n";

pub struct Tale(pub Sandbox);

impl Deref for Tale {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Tale {
    pub fn new() -> Self {
        let sandbox = Sandbox::new(MOB);
        sandbox.run(&["new", "tale"]).ok();
        Self(sandbox)
    }

    /// At its first scene, which is [`PROSE`].
    pub fn at_scene() -> Self {
        let tale = Self::new();
        tale.put(SCENE, PROSE);
        tale.set("level: L1", "level: L5");
        tale
    }

    /// The editors answer as `script` says, and pass or find nothing where it gives `None`.
    pub fn editors(
        &self,
        script: impl Fn(&Asked) -> Option<Say> + Send + Sync + 'static,
    ) -> ScriptedModel {
        let model = ScriptedModel::start(move |asked: &Asked| {
            script(asked).unwrap_or_else(|| match asked.role.as_str() {
                "lead_editor" => json!({"entities": [], "relationships": []}).into(),
                _ => pass(),
            })
        });
        self.config(model.config());
        model
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(format!("tale/{path}"), content);
    }

    pub fn get(&self, path: &str) -> String {
        self.read(format!("tale/{path}"))
    }

    /// Changes some words of the state file.
    pub fn set(&self, old: &str, new: &str) {
        let state = self.get(STATE);
        assert!(state.contains(old), "{old}");
        self.put(STATE, state.replace(old, new));
    }

    /// `line` is split at spaces.
    pub fn mob(&self, line: &str) -> Run {
        self.answer(line, &[])
    }

    pub fn answer(&self, line: &str, answers: &[&str]) -> Run {
        let input: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
        Run::of(self.at_home(line), &input)
    }

    pub fn at_home(&self, line: &str) -> std::process::Command {
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        command.current_dir(self.path("tale"));
        command
    }

    /// What a user sees of these commands. Each is its arguments, divided by `|`.
    pub fn shown(&self, lines: &[&str]) -> String {
        let commands = lines
            .iter()
            .map(|line| ["--story", "tale"].into_iter().chain(line.split('|')).collect());
        let commands: Vec<Vec<_>> = commands.collect();
        self.transcript(&commands.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// What pandoc prints, run in the story's folder. `line` is split at spaces.
    pub fn pandoc(&self, line: &str, input: &str) -> String {
        let mut pandoc = self.sealed("pandoc");
        pandoc.args(line.split(' ')).current_dir(self.path("tale"));
        Run::of(pandoc, input).ok().stdout
    }

    pub fn trace(&self) -> Value {
        self.mob("trace --json").ok().json()
    }

    /// Every file of the story but its lock, and any unfinished review.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.path("tale")]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.ends_with(".mob.lock") || path.ends_with(".mob/reviews") {
                    continue;
                } else if path.is_dir() {
                    folders.push(path);
                } else {
                    files.insert(path.clone(), fs::read(path).unwrap());
                }
            }
        }
        files
    }
}

pub fn pass() -> Say {
    json!({"pass": true, "comment": "", "summary": "Nothing to add", "citations": [], "edits": []})
        .into()
}

/// A comment on the scene that cites the words it changes.
pub fn comment(find: &str, replace: &str) -> Say {
    citing(SCENE, find, find, replace)
}

pub fn citing(source: &str, quote: &str, find: &str, replace: &str) -> Say {
    json!({
        "pass": false, "comment": format!("Try {replace}."), "summary": format!("Say {replace}"),
        "citations": [{"source": source, "quote": quote}],
        "edits": [{"find": find, "replace": replace}],
    })
    .into()
}

/// The Lead Editor's finding that Odile stands in `rel` to Brann.
pub fn debt(rel: &str, quote: &str, supersedes: Option<&str>) -> Say {
    let entity = |name| json!({"name": name, "kind": "character", "aliases": []});
    json!({
        "entities": [entity("Odile"), entity("Brann")],
        "relationships": [{
            "from": "Odile", "rel": rel, "to": "Brann", "context": "A boat: #1, \"borrowed\".",
            "quote": quote, "confidence": "high", "valid_from": null, "supersedes": supersedes,
        }],
    })
    .into()
}

/// Checks that `text` has each of `parts`, in order.
#[track_caller]
pub fn in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        assert!(rest.contains(part), "no {part:?}, in its turn, in:\n{text}");
        rest = rest.split_once(part).unwrap().1;
    }
}
