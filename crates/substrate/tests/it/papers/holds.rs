//! Holds, from the commit that makes one to whatever ends it.

use substrate::testing::{Repo, Sandbox};

use super::{eligible, paper, reader};

const FILE: &str = "content/coordination/reader.toml";

/// Two papers, a decision record and one hold.
fn held(slug: &str, until: &str) -> (Sandbox, Repo) {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    repo.commit_paper("winds", paper("Winds"));
    repo.commit("adr/1.md", "Wait for the launch.");
    repo.commit(
        FILE,
        format!("\u{feff}[[hold]]\r\nslug = '{slug}'\r\n{until}\r\nadr = 'adr/1.md'"),
    );
    (sandbox, repo)
}

#[test]
fn a_hold_ends_at_its_time_with_no_new_commit() {
    let (sandbox, repo) = held("Tides.", "until = 2026-05-17T02:00:00+02:00");
    repo.commit("content/coordination/other.toml", "not this engine's concern");
    assert_eq!(eligible(&sandbox), "winds");
    sandbox.run(&["papers"]).ok().says("held until 2026-05-17T02:00:00+02:00 (adr/1.md)");
    sandbox.set_now("2026-05-17T00:00:00Z");
    assert_eq!(eligible(&sandbox), "tides winds");
}

#[test]
fn a_hold_on_everything_ends_when_its_path_is_committed() {
    let (sandbox, repo) = held("*", "until_exists = 'news/launch.md'");
    repo.write("news/launch.md", "Out now.");
    assert_eq!(eligible(&sandbox), "");
    repo.commit("news/launch.md", "Out now.");
    assert_eq!(eligible(&sandbox), "tides winds");
}

#[test]
fn a_hold_follows_a_copy_and_a_rename_that_was_never_seen() {
    let (sandbox, repo) = held("tides", "until = 2027-01-01");
    repo.commit_paper("copy", paper("Tides").replace("ended", "began"));
    assert_eq!(eligible(&sandbox), "winds");

    repo.git(&["mv", "content/whitepapers/tides.md", "content/whitepapers/seas.md"]);
    repo.git(&["commit", "--quiet", "--message", "Rename"]);
    repo.commit("README.md", "Later.");
    std::fs::remove_dir_all(sandbox.state("cache")).unwrap();
    assert_eq!(eligible(&sandbox), "winds");
    sandbox.run(&["status", "--check"]).ok();
}

#[test]
fn a_hold_on_an_unknown_slug_is_reported() {
    let (sandbox, _) = held("tidez", "until = 2027-01-01");
    assert_eq!(eligible(&sandbox), "tides winds");
    sandbox.run(&["status", "--check"]).exits(1).says("did you mean `tides`?");
}

#[test]
fn broken_holds_stop_everything() {
    let (sandbox, repo) = held("tides", "until = 2020-01-01");
    repo.git(&["rm", "--quiet", "adr/1.md"]);
    repo.git(&["commit", "--quiet", "--message", "Tidy"]);
    sandbox.tick().exits(1).says("every paper is held").says("adr/1.md");

    repo.commit(FILE, "[[hold]\n");
    sandbox.tick().exits(1).says(FILE).says("line 1");
    sandbox.run(&["doctor"]).exits(1).says(FILE);

    repo.git(&["mv", "content/coordination", "elsewhere"]);
    std::os::unix::fs::symlink("../elsewhere", repo.path().join("content/coordination")).unwrap();
    repo.git(&["add", "."]);
    repo.git(&["commit", "--quiet", "--message", "Link"]);
    sandbox.tick().exits(1).says("is a link");
}
