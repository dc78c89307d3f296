//! The two promises: today's binaries carry on in homes that release 0.1.0 left, and still have its
//! commands, flags, keys, exit codes and JSON fields.
//!
//! The fixtures in `xtask/upgrade/` are that release's own work, so they are never edited. To add
//! a case, build the release and record with its binaries:
//! `SIBLINGS_RELEASED=DIR cargo test -p xtask upgrade::NAME`. That records each case that has no
//! fixture, and runs the checks on those binaries too.

mod home;
mod interface;
mod looping;
mod mob;
mod reel;
mod research;
mod shape;
mod soma;
mod sota;
mod xpost;

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use substrate::testing::{Run, Sandbox};

use self::home::{Files, Home};
use crate::workspace;

/// The tests that `new-engine` wrote, but for the way to their binary.
#[path = "../../upgrade/newcomer/tests.rs"]
mod newcomer;

static BINARY: LazyLock<&str> = LazyLock::new(|| {
    workspace::target().unwrap().join("debug/examples/newcomer").display().to_string().leak()
});

/// One home, with finished and half-finished work.
struct Case {
    name: &'static str,
    engine: &'static str,
    /// What the release's user did.
    leave: fn(&Sandbox),
    /// What a program then asks with `--json`, in this order.
    commands: &'static [&'static str],
}

#[derive(Serialize, Deserialize)]
struct Fixture {
    answers: Vec<Answer>,
    home: Files,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    command: String,
    code: Option<i32>,
    fields: BTreeSet<String>,
}

impl Case {
    /// Checks the answers to the commands, and gives the home afresh, as the release left it.
    fn open(&self) -> Home {
        let fixture: Fixture = fixture(self.name, || self.record());
        let home = self.restore(&fixture.home);
        for then in &fixture.answers {
            let (now, run) = Answer::to(&home, &then.command);
            let lost: Vec<_> = shape::missing(&then.fields, &now.fields).collect();
            assert!(
                now.code == then.code && lost.is_empty(),
                "`{}` exited with {:?} in the release, and has lost the fields {lost:?}: {run}",
                then.command,
                then.code
            );
        }
        drop(home);
        self.restore(&fixture.home)
    }

    fn record(&self) -> Fixture {
        let first = Home::empty(self.name, &binary(self.engine));
        (self.leave)(&first);
        let home = Files::of(&first);
        let answers = self.commands.iter().map(|command| Answer::to(&first, command).0).collect();
        Fixture { answers, home }
    }

    fn restore(&self, files: &Files) -> Home {
        let home = Home::empty(self.name, &binary(self.engine));
        files.restore(&home);
        home
    }
}

impl Answer {
    fn to(home: &Sandbox, command: &str) -> (Self, Run) {
        let run = typed(home, &format!("--json {command}"));
        let fields = shape::fields(&serde_json::from_str(&run.stdout).unwrap_or_default());
        (Self { command: command.to_owned(), code: run.code, fields }, run)
    }
}

fn released() -> Option<PathBuf> {
    env::var_os("SIBLINGS_RELEASED").map(PathBuf::from)
}

fn binary(engine: &str) -> PathBuf {
    released().unwrap_or_else(|| workspace::target().unwrap().join("debug")).join(engine)
}

fn fixture<T: Serialize + DeserializeOwned>(name: &str, record: impl FnOnce() -> T) -> T {
    let path = workspace::root().join(format!("xtask/upgrade/{name}.json"));
    if released().is_some() && !path.exists() {
        fs::write(&path, serde_json::to_string_pretty(&record()).unwrap() + "\n").unwrap();
    }
    serde_json::from_str(&workspace::read(&path).unwrap()).unwrap()
}

/// Runs a line whose words are split at spaces.
fn typed(home: &Sandbox, line: &str) -> Run {
    home.run(&Vec::from_iter(line.split(' ')))
}

/// The files of a folder whose names end so, if there is such a folder.
fn ending(folder: &Path, end: &str) -> Vec<PathBuf> {
    let mut files = workspace::files(folder).unwrap_or_default();
    files.retain(|path| path.to_string_lossy().ends_with(end));
    files
}

fn requests(home: &Sandbox) -> Vec<PathBuf> {
    ending(&home.state("calls"), ".request.md")
}

/// Saves a reply to each open request, given its role and its text. The replies are model-written.
fn reply(home: &Sandbox, answer: impl Fn(&str, &str) -> String) {
    let requests = requests(home);
    assert!(!requests.is_empty(), "{}", home.log());
    for request in requests {
        let stem = request.to_str().unwrap().strip_suffix(".request.md").unwrap();
        let role = stem.rsplit('-').nth(1).unwrap();
        home.write(format!("{stem}.reply.md"), answer(role, &home.read(&request)));
    }
}

/// After `run`, each reply that was saved but not yet read has been used, or else is kept and named.
fn assert_saved_replies_survive(home: &Home, run: impl FnOnce()) {
    let saved = ending(&home.state("calls"), ".reply.md");
    let (texts, told): (Vec<_>, _) = (saved.iter().map(|at| home.read(at)).collect(), home.log());
    assert!(!saved.is_empty());
    run();
    for (path, text) in saved.iter().zip(texts) {
        let id = path.file_name().unwrap().to_str().unwrap().strip_suffix(".reply.md").unwrap();
        let is_used = home.state(format!("calls/{id}.json")).exists();
        assert!(is_used || home.read(path) == text, "{id} is lost");
        let is_named = home.log()[told.len()..].contains(id);
        assert!(is_named || home.has_moved(), "{id} is not named:\n{}", &home.log()[told.len()..]);
    }
}

/// A paper whose Quotables have markup that readers may come to read differently.
fn paper(town: &str, day: u32) -> String {
    format!(
        "---\ntitle: The harbour of {town}\ndate: 2026-05-{day:02}\n---\n\n# The harbour of {town}\n\n\
         ## Quotables\n\n\
         1. Dredgers lifted 10<sup>{day}</sup> tonnes of silt from the harbour of {town} in 2019.\n\
         2. The ferry from [[{town} Quay|{town}]] carries =={day}40 cars== on a summer Saturday.\n\
         3. A mooring in {town} costs ~~$90~~ ${day}5 a month since the council bought the pier.\n"
    )
}
