//! A sandbox with three notes on tides, a repository, and one topic waiting.

use std::ops::Deref;

use serde_json::Value;
use substrate::testing::{Repo, Run, Sandbox};

pub const BINARY: &str = env!("CARGO_BIN_EXE_research");
pub const PAPER: &str = "content/whitepapers/tides.md";
pub const EVIDENCE: &str = "content/whitepapers/.evidence/tides.json";
pub const NOTES: [(&str, &str); 3] = [
    ("notes/fundy.md", include_str!("../sources/fundy.md")),
    ("notes/rance.md", include_str!("../sources/rance.md")),
    ("notes/sky/moon.txt", include_str!("../sources/moon.txt")),
];

pub struct Home {
    sandbox: Sandbox,
    pub site: Repo,
}

pub fn arrange(sandbox: &Sandbox) -> Repo {
    let site = sandbox.repo("site");
    for (path, text) in NOTES {
        sandbox.write(path, text);
    }
    sandbox.run(&["init", "--set", "repo=site", "--set", "sources.folder=notes"]).ok();
    sandbox.run(&["init", "--set", "encoder.model=none"]).ok();
    sandbox.run(&["add", "Tides"]).ok();
    site
}

impl Home {
    pub fn new() -> Self {
        let sandbox = Sandbox::new(BINARY);
        Self { site: arrange(&sandbox), sandbox }
    }

    pub fn set(&self, setting: &str) {
        self.run(&["init", "--set", setting]).ok();
    }

    pub fn show(&self, slug: &str) -> Value {
        self.run(&["show", slug, "--json"]).ok().json()
    }

    #[track_caller]
    pub fn ships(&self) -> Run {
        self.tick().ok().says("shipped content/")
    }
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// The subjects of the commits on `main`, newest first.
pub fn history(repo: &Repo) -> Vec<String> {
    repo.git(&["log", "--format=%s", "refs/heads/main"]).lines().map(str::to_owned).collect()
}

pub fn papers_committed(repo: &Repo) -> usize {
    history(repo).iter().filter(|subject| subject.starts_with("Add paper")).count()
}

/// Installs a git hook, given the path of the repository's git folder.
pub fn hook(sandbox: &Sandbox, git_dir: &str, name: &str, body: &str) -> std::path::PathBuf {
    let path = sandbox.path(git_dir).join("hooks").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::rename(sandbox.script(name, body), &path).unwrap();
    path
}
