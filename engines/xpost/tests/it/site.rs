//! A sandbox with a repository of made-up papers about tide gauges.

use std::ops::Deref;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use substrate::Stamp;
use substrate::testing::{Repo, Run, Sandbox};

pub const BINARY: &str = env!("CARGO_BIN_EXE_xpost");
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const HOLDS: &str = "content/coordination/xpost.toml";

/// The Quotables of paper number `n`. Each names its gauge, so a text shows whose it is.
pub fn quotables(n: usize) -> [String; 3] {
    [
        format!(
            "Gauge {n} at Newlyn recorded a rise of 43.7% in storm surges between 1990 and 2020."
        ),
        format!("Radar & float readings at gauge {n} may differ by up to 12 mm in rough water."),
        format!("The harbour authority spends $1.2 million a year on dredging beside gauge {n}."),
    ]
}

/// Paper number `n`. A higher number is newer.
pub fn paper(n: usize) -> String {
    let [first, second, third] = quotables(n);
    format!(
        "---\ntitle: Tides at gauge {n}\ndate: {}-05\n---\n\nThe gauge has run without a break.\n\n\
         ## Quotable Findings\n\n1. **{first}**[^1]\n2. {second}[^1]\n3. {third}\n\n\
         ## References\n\n[^1]: NOAA (2021), *Sea level trends*. https://example.org/trends\n",
        1000 + n
    )
}

/// Paper number `n`, with two more Quotables, for single findings.
pub fn rich_paper(n: usize) -> String {
    let more = format!(
        "\n4. Pilots near gauge {n} waited 35% longer for the flood tide in 2021 than in 2019.\n\
         5. Insurers paid Cornwall $8 million for the quays that flooded below gauge {n}.\n\n## Ref"
    );
    paper(n).replace("\n\n## Ref", &more)
}

pub fn slug(n: usize) -> String {
    format!("gauge-{n}")
}

pub fn path(slug: &str) -> String {
    format!("content/whitepapers/{slug}.md")
}

/// A time in May 2026, written as `16T14:00`.
pub fn may(time: &str) -> Stamp {
    format!("2026-05-{time}:00Z").parse().unwrap()
}

pub struct Site {
    sandbox: Sandbox,
    pub repo: Repo,
}

impl Deref for Site {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Site {
    /// Commits the papers numbered from 1 to `papers`.
    pub fn new(papers: usize, settings: &str) -> Self {
        Self::within(&Sandbox::new(BINARY), papers, settings)
    }

    pub fn within(sandbox: &Sandbox, papers: usize, settings: &str) -> Self {
        let site = Self { repo: sandbox.repo("site"), sandbox: sandbox.sibling(BINARY) };
        (1..=papers).for_each(|n| site.repo.write(&path(&slug(n)), paper(n)));
        site.commit_all();
        site.configure(settings);
        site
    }

    pub fn configure(&self, settings: &str) {
        let link = "site_url = 'https://example.org/papers/{slug}'";
        self.config(format!("{}{link}\n{settings}\n", self.repo.setting()));
    }

    pub fn commit_all(&self) {
        self.repo.git(&["add", "--all"]);
        self.repo.git(&["commit", "--quiet", "--allow-empty", "--message", "Change the papers"]);
    }

    pub fn delete(&self, slug: &str) {
        self.repo.git(&["rm", "--quiet", &path(slug)]);
        self.commit_all();
    }

    pub fn rename(&self, from: &str, to: &str) {
        self.repo.git(&["mv", &path(from), &path(to)]);
        self.commit_all();
    }

    pub fn hold(&self, slug: &str, until: Stamp) {
        self.repo.write("adr/1.md", "An embargo.\n");
        self.repo.write(
            HOLDS,
            format!("[[hold]]\nslug = '{slug}'\nuntil = '{until}'\nadr = 'adr/1.md'\n"),
        );
        self.commit_all();
    }

    pub fn break_holds(&self) {
        self.repo.commit(HOLDS, "[[hold\n");
    }

    /// Runs a command that must succeed. Its words are separated by spaces.
    #[track_caller]
    pub fn xpost(&self, line: &str) -> Run {
        self.attempt(line).ok()
    }

    pub fn attempt(&self, line: &str) -> Run {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    pub fn queue(&self) -> Vec<Value> {
        self.xpost("queue --json").json().as_array().unwrap().clone()
    }

    /// The queue as lines such as `gauge-2 16T14:00 scheduled`.
    pub fn calendar(&self) -> Vec<String> {
        let line = |post: &Value| {
            let [id, slot, status] =
                ["id", "slot_utc", "status"].map(|key| post[key].as_str().unwrap());
            format!("{id} {} {status}", &slot[8..16])
        };
        self.queue().iter().map(line).collect()
    }

    /// The text of a queued post.
    pub fn parts(&self, id: &str) -> Vec<String> {
        let post = self.queue().into_iter().find(|post| post["id"] == id).unwrap();
        serde_json::from_value(post["parts"].clone()).unwrap()
    }

    /// What `papers` says of a paper.
    pub fn reason(&self, slug: &str) -> String {
        let papers = self.xpost("papers --json").json();
        let paper = papers.as_array().unwrap().iter().find(|paper| paper["slug"] == slug).unwrap();
        paper["reason"].as_str().unwrap().into()
    }

    /// The names of the files in the outbox.
    pub fn outbox(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.state("outbox")).into_iter().flatten();
        let mut names: Vec<_> =
            files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn edit(&self, arguments: &str, script: &str) -> Run {
        Run::of(self.with_editor(&format!("edit {arguments}"), script), "")
    }

    /// A command whose editor applies a `sed` script.
    pub fn with_editor(&self, line: &str, script: &str) -> Command {
        self.write("edit.sed", script);
        self.script("editor", "sed -f edit.sed \"$2\" > edited && cat edited > \"$2\"");
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        command.env("EDITOR", "editor --wait");
        command
    }
}
