//! Someone who follows the manual: their files, their programs and what they type.

use std::{os::unix::fs::symlink, process::Command};

use substrate::testing::{Repo, Run, Sandbox, Server};

use super::services::{self, KEY, SCENE};
use crate::workspace;

pub const SLUG: &str = "fundy-tides";
const PAPER: &str = "# Tides\n\nThe tide is read at the harbour wall.\n\n## Quotables\n\n\
    1. Most coasts have 2 high tides in each lunar day.\n\
    2. The range in the Minas Basin can reach 16 metres.\n";
const REMOTE: &str = "git@example.org:me/site.git";

/// The real programs, besides the sandbox's basic ones. None of them can reach a network.
const PROGRAMS: [&str; 6] = ["ffmpeg", "ffprobe", "espeak-ng", "pandoc", "pdftotext", "tar"];

/// For what cannot run in a test. Those that wrap an engine's command run that command.
const STAND_INS: [(&str, &str); 5] = [
    ("systemctl", "exit 0"),
    ("launchctl", "exit 0"),
    ("cargo", r#"[ "$1" = run ] || exit 0; engine=$3; shift 4; exec "$engine" "$@""#),
    (
        "docker",
        r#"[ "$1" = run ] || exit 0; until [ "$1" = siblings ]; do shift; done; shift; exec "$@""#,
    ),
    (
        "kubectl",
        r#"[ "$1" = exec ] || exit 0; until [ "$1" = -- ]; do shift; done; shift; exec "$@""#,
    ),
];

/// The answers to each command that asks questions.
const TYPED: [(&str, &str); 3] = [
    ("mob session --from-report", "accept\naccept\ncommit\n"),
    ("mob session", "accept\ncommit\n"),
    ("mob canon draft", "all\n"),
];

pub struct Reader {
    pub sandbox: Sandbox,
    services: Server,
}

impl Reader {
    /// With every engine installed, and none of them set up.
    pub fn new() -> Self {
        let binaries = workspace::target().unwrap().join("debug");
        let sandbox = Sandbox::new(&binaries);
        for engine in engines() {
            symlink(binaries.join(&engine), sandbox.path("bin").join(engine)).unwrap();
        }
        Self { sandbox, services: services::start() }
    }

    /// Also with the programs and the files that the pages take for granted.
    pub fn at_work() -> Self {
        let reader = Self::new();
        let sandbox = &reader.sandbox;
        PROGRAMS.into_iter().for_each(|program| sandbox.allow(program));
        for (name, body) in STAND_INS {
            sandbox.script(name, body);
        }
        let keys = format!("ANTHROPIC_API_KEY={KEY}\nBLUESKY_APP_PASSWORD={KEY}");
        let editor = format!(
            "set -e\nfor file; do case $file in\n*.env) echo '{keys}' >> \"$file\";;\n\
             *) echo 'A line for a ferry.' >> \"$file\";;\nesac; done"
        );
        sandbox.script("editor", &editor);

        let site = sandbox.repo("user/site");
        site.commit_paper(SLUG, PAPER);
        site.git(&["clone", "--quiet", "--bare", ".", "../../remote.git"]);
        let stands_for = format!("url.{}.insteadOf", Repo::at(sandbox, "remote.git").url());
        site.git(&["config", "--global", &stands_for, REMOTE]);

        for source in workspace::files(&workspace::root().join("xtask/demo/sources")).unwrap() {
            let (name, text) = (source.file_name().unwrap(), workspace::read(&source).unwrap());
            for folder in ["user/notes", "user/thesis/sources"] {
                sandbox.write(sandbox.path(folder).join(name), &text);
            }
        }
        for notes in ["user/notes.md", "user/arc-notes.md"] {
            sandbox.write(notes, "A ferrywoman owes her brother a boat.\n");
        }
        for number in 1..=3 {
            let chapter =
                format!("# Chapter {number}\n\n{SCENE}\n\nThe bell rang {number} times.\n");
            sandbox.write(format!("user/chapters/{number}.md"), chapter);
        }
        reader
    }

    /// A program in the reader's own folder, where an engine takes the default home.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.sealed(self.sandbox.path("bin").join(program));
        command.current_dir(self.sandbox.path("user"));
        command.env_remove("SIBLINGS_HOME").env("EDITOR", "editor");
        command.env(crate::scratch::ENCODER, "none");
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Run {
        let mut command = self.command(program);
        command.args(args);
        Run::of(command, "")
    }

    /// The path, for the sandbox, of a file in an engine's state.
    pub fn state(engine: &str, file: &str) -> String {
        format!("user/.local/share/siblings/state/{engine}/{file}")
    }

    /// A line of the manual with its blanks filled, and with every service moved to loopback.
    pub fn fill(&self, line: &str) -> String {
        let url = self.services.url();
        let model = format!("--set model_url={url} --set api_key_env=ANTHROPIC_API_KEY");
        let before = |setting: &str, flags: &str| {
            (format!("--set {setting}"), format!("{flags} --set {setting}"))
        };
        [
            ("SLUG".to_owned(), SLUG.to_owned()),
            ("=…".to_owned(), format!("={KEY}")),
            ("https://example.org/the-story".to_owned(), format!("{url}/the-story")),
            // Stored as well as in the variable, or a timer would be refused for lacking it.
            ("research init".to_owned(), "research init --set encoder.model=none".to_owned()),
            before("model=anthropic:", &model),
            before("model=openai:", &model),
            before("model=ollama:", &model),
            before("publisher=", &format!("--set omnisocials.url={url}/omnisocials")),
            before("publisher=", &format!("--set x.url={url}/x")),
            before("publisher=", &format!("--set bluesky.url={url}/bluesky")),
        ]
        .iter()
        .fold(line.to_owned(), |line, (blank, value)| line.replace(blank, value))
    }

    pub fn answers(line: &str) -> &'static str {
        TYPED.iter().find(|(command, _)| line.contains(command)).map_or("", |(_, typed)| typed)
    }
}

pub fn engines() -> Vec<String> {
    workspace::engines(&workspace::root()).unwrap()
}
