//! Committed papers, read from real repositories by the `reader` example.

mod barrier;
mod forms;
mod holds;
mod idle;
mod reading;

use substrate::testing::{Repo, Sandbox};
use substrate::{Barrier, PaperSettings, artifact::Shelf};

/// A reader that is pointed at a new repository.
fn reader() -> (Sandbox, Repo) {
    let sandbox = Sandbox::new(crate::PROBE.with_file_name("reader"));
    let repo = sandbox.repo("site");
    sandbox.config(repo.setting());
    (sandbox, repo)
}

#[test]
fn the_reader_alone_sees_what_is_pushed() {
    let (_sandbox, repo) = reader();
    repo.commit_paper("tea", paper("Tea"));
    repo.add_remote("origin.git");
    repo.commit_paper("salt", paper("Salt"));
    let read = |barrier| {
        let settings = PaperSettings { barrier, ..PaperSettings::default() };
        let shelf = Shelf::read(repo.path(), &settings, "reader").unwrap();
        let first = |entry| shelf.load(entry).unwrap().quotables.remove(0).text;
        shelf.eligible().map(first).collect::<Vec<_>>()
    };
    assert_eq!(read(Barrier::Upstream), ["Tea rose."]);
    assert_eq!(read(Barrier::Local), ["Salt rose.", "Tea rose."]);
}

/// A paper whose three Quotables are its own.
fn paper(subject: &str) -> String {
    format!(
        "# On {subject}\n\n## Quotables\n\n- {subject} rose.\n- {subject} fell.\n- {subject} ended.\n"
    )
}

/// The slugs that a tick finds eligible, separated by spaces.
#[track_caller]
fn eligible(sandbox: &Sandbox) -> String {
    let report = sandbox.tick().ok().json();
    let detail = report["detail"].as_str().unwrap();
    detail.split(['[', ']']).nth(1).unwrap().to_owned()
}

/// The git commands that one tick runs.
fn git_commands(sandbox: &Sandbox) -> Vec<String> {
    let record = sandbox.write("git.log", "");
    let git = which::which("git").unwrap();
    sandbox.script(
        "git",
        &format!("echo \"$*\" >> '{}'; exec '{}' \"$@\"", record.display(), git.display()),
    );
    sandbox.tick().ok();
    sandbox.allow("git");
    sandbox.read(record).lines().map(str::to_owned).collect()
}
