//! A sandbox with a scripted model, and sound replies for each role.

use std::{
    fs,
    ops::Deref,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use serde_json::{Value, json};
use substrate::testing::{Asked, Run, Sandbox, Say, ScriptedModel};

pub const SOMA: &str = env!("CARGO_BIN_EXE_soma");
pub const ID: &str = "2026-05-16-090000";
pub const INPUT: &str = "Harbour Board cut ferry fares by 12% today";
pub const TREND: &str = "Harbour Board cuts ferry fares";
pub const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];
pub const HOOKS: [&str; 5] = [
    "Ferry fares fell 12%.",
    "Cheap ferries beat new bridges.",
    "What did the board give up?",
    "Your crossing costs less.",
    "Ferry people, this is ours.",
];

pub const TI_LOG: &str = "agents/trend-intelligence/evo-log.md";
pub const HW_LOG: &str = "agents/hook-writer/evo-log.md";
pub const CR_LOG: &str = "agents/content-repurposer/evo-log.md";
pub const WINNERS: &str = "agents/hook-writer/winners-log.md";

pub fn finding() -> Value {
    json!({"trend": {"title": TREND, "source_url": ""}, "angle_suggested": "Who pays", "confidence": "1 star"})
}

pub fn hooks(texts: [&str; 5]) -> Value {
    let hook = |at: usize| json!({"platform": PLATFORMS[at], "hook_text": texts[at], "pattern_id": format!("P{}", at + 1)});
    json!({"hooks": (0..5).map(hook).collect::<Vec<_>>()})
}

/// Each post is its hook and then `body`.
pub fn posts(body: &str) -> Value {
    let post = |at: usize| {
        let text = format!("{}\n\n{body}", HOOKS[at]);
        json!({"platform": PLATFORMS[at], "hook_text": HOOKS[at], "full_post": text, "quality_flags": []})
    };
    json!({"posts": (0..5).map(post).collect::<Vec<_>>()})
}

/// Marks that add up to these totals.
pub fn ratings(totals: [u8; 5]) -> Value {
    let rating = |at: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|share| (totals[at] + share) / 4);
        json!({"platform": PLATFORMS[at], "pattern_interrupt": a, "specificity": b, "platform_fit": c, "urgency": d})
    };
    json!({"ratings": (0..5).map(rating).collect::<Vec<_>>()})
}

/// A reply that carries its own scores.
pub fn scored(mut reply: Value, line: &str) -> Value {
    reply["scores"] = line.into();
    reply
}

/// LinkedIn and X win.
pub fn sound(asked: &Asked) -> Say {
    match asked.role.as_str() {
        "ti" => finding(),
        "hw" => hooks(HOOKS),
        "cr" => posts("The board says that it will last."),
        _ => ratings([18, 17, 16, 15, 14]),
    }
    .into()
}

pub struct Rig {
    pub sandbox: Sandbox,
    pub model: ScriptedModel,
}

impl Rig {
    pub fn new(script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> Self {
        let rig = Self { sandbox: Sandbox::new(SOMA), model: ScriptedModel::start(script) };
        rig.configure("");
        rig
    }

    /// `role` gives these replies in turn. All others, and its own after those, are sound.
    pub fn with<const N: usize>(role: &'static str, replies: [Say; N]) -> Self {
        let calls = AtomicUsize::new(0);
        Self::new(move |asked| {
            let reply = (asked.role == role).then(|| replies.get(calls.fetch_add(1, SeqCst)));
            reply.flatten().cloned().unwrap_or_else(|| sound(asked))
        })
    }

    pub fn configure(&self, more: &str) {
        self.config(format!("{}retry_wait_seconds = 0\n{more}", self.model.config()));
    }

    pub fn go(&self) -> Run {
        self.run(&["run", INPUT])
    }

    pub fn prompts(&self, role: &str) -> Vec<String> {
        self.model
            .asked()
            .into_iter()
            .filter(|asked| asked.role == role)
            .map(|asked| asked.prompt)
            .collect()
    }
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// The default vault of a sandbox.
pub trait InVault {
    /// Empty if it is missing.
    fn note(&self, path: &str) -> String;
    fn put(&self, path: &str, content: impl AsRef<[u8]>);
    fn temp_notes(&self) -> Vec<String>;

    fn rows(&self, log: &str) -> Vec<String> {
        self.note(log).lines().filter(|line| line.contains("2026-")).map(str::to_owned).collect()
    }

    /// The only row of a log, after its date and its trend or input.
    #[track_caller]
    fn row(&self, log: &str) -> String {
        let rows = self.rows(log);
        assert_eq!(rows.len(), 1, "{rows:#?}");
        rows[0].splitn(3, " | ").last().unwrap().to_owned()
    }
}

impl InVault for Sandbox {
    fn note(&self, path: &str) -> String {
        fs::read_to_string(self.state("vault").join(path)).unwrap_or_default()
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(self.state("vault").join(path), content);
    }

    fn temp_notes(&self) -> Vec<String> {
        let entries = fs::read_dir(self.state("vault/temp")).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
