//! A loop in a sandbox, and the moves that tests make on it.

use std::{fs, ops::Deref};

use serde_json::{Value, json};
use substrate::testing::{Run, Sandbox};

pub const INPUT: &str = "Name a harbour ferry. INPUT-ONLY\n";
pub const CRITERIA: &str = "Short names score higher. CRITERIA-ONLY\n";

pub struct Folder {
    sandbox: Sandbox,
    name: String,
}

/// Writes a loop that ticks will work on, with `rules` as its `loop.toml`.
pub fn arrange(sandbox: &Sandbox, name: &str, rules: &str) {
    sandbox.write(format!("{name}/loop.toml"), rules);
    sandbox.write(format!("{name}/input.md"), INPUT);
    sandbox.write(format!("{name}/criteria.md"), CRITERIA);
    let tested = json!({ "at": "2026-05-01T00:00:00Z", "event": "selftest_passed" });
    sandbox.write(
        format!("{name}/candidates/journal.jsonl"),
        format!("{{\"version\":1}}\n{tested}\n"),
    );
    sandbox.run(&["--project", name, "render-overview"]).ok();
}

impl Folder {
    pub fn new(rules: &str) -> Self {
        Self::within(Sandbox::new(crate::BINARY), "ferry", rules)
    }

    /// Another loop of the same home.
    pub fn beside(&self, name: &str, rules: &str) -> Self {
        Self::within(self.sibling(crate::BINARY), name, rules)
    }

    pub fn within(sandbox: Sandbox, name: &str, rules: &str) -> Self {
        arrange(&sandbox, name, rules);
        Self { sandbox, name: name.to_owned() }
    }

    /// Runs a command on this loop, with `--json`.
    pub fn call(&self, args: &[&str]) -> Run {
        self.run(&[&["--json", "--project", &self.name], args].concat())
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(format!("{}/{name}", self.name), content);
    }

    pub fn get(&self, name: &str) -> String {
        self.read(format!("{}/{name}", self.name))
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.path(&self.name).join(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            files.map(|f| f.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn shown(&self) -> Value {
        self.call(&["show-state"]).ok().json()
    }

    /// Pending, evaluated, invalid and stale.
    pub fn counts(&self) -> [u64; 4] {
        let state = self.shown();
        ["pending", "evaluated", "invalid", "stale"]
            .map(|key| state["counts"][key].as_u64().unwrap())
    }

    pub fn offer(&self, text: impl AsRef<[u8]>) -> Run {
        self.write("draft.md", text);
        self.call(&["submit-candidate", "--candidate", "draft.md"])
    }

    pub fn submit(&self, text: &str) -> String {
        self.offer(text).ok().json()["candidate_id"].as_str().unwrap().to_owned()
    }

    /// An evaluation under the current hashes.
    pub fn evaluation(&self, id: &str, score: i32) -> Value {
        let hash = |name| substrate::files::digest(self.get(name));
        json!({
            "candidate_id": id, "input_hash": hash("input.md"), "criteria_hash": hash("criteria.md"),
            "raw_scores": { "brevity": score }, "final_score": score,
            "verdict": "accept", "rationale": format!("It earns {score}."),
        })
    }

    pub fn record(&self, evaluation: impl ToString) -> Run {
        self.write("evaluation.json", evaluation.to_string());
        self.call(&["record-evaluation", "--evaluation", "evaluation.json"])
    }

    /// Submits a text and scores it. Returns its id.
    pub fn enter(&self, text: &str, score: i32) -> String {
        let id = self.submit(text);
        self.record(self.evaluation(&id, score)).ok();
        id
    }

    /// The overview's payload.
    pub fn payload(&self) -> Value {
        let page = self.get("overview.html");
        let data = page.split_once("type=\"application/json\">").unwrap().1;
        serde_json::from_str(data.split_once('<').unwrap().0).unwrap()
    }
}

impl Deref for Folder {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
