//! What counts as a paper, and what is said when there is none to read.

use std::{fs, os::unix::fs::symlink, process::Stdio};

use serde_json::json;
use substrate::testing::eventually;

use super::{eligible, git_commands, paper, reader};

#[test]
fn only_what_is_committed_on_the_branch_is_seen() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    repo.git(&["checkout", "--quiet", "-b", "other"]);
    repo.commit_paper("elsewhere", paper("Winds"));
    repo.git(&["tag", "main"]);
    repo.write("content/whitepapers/staged.md", paper("Rains"));
    repo.git(&["add", "."]);
    repo.write("content/whitepapers/untracked.md", paper("Fogs"));
    repo.write("content/whitepapers/tides.md", paper("Edits"));

    assert_eq!(eligible(&sandbox), "tides");
    sandbox.run(&["show", "tides"]).ok().says("Tides rose.");
    sandbox.run(&["show", "tide"]).exits(2).says("did you mean `tides`?");
}

#[test]
fn the_listing_says_why_each_paper_is_or_is_not_eligible() {
    let (sandbox, repo) = reader();
    let saved =
        format!("\u{feff}---\ndate: 2026-04\n---\n{}", paper("Tides")).replace('\n', "\r\n");
    for (name, text) in [
        ("marée haute.md", saved),
        ("draft.md", format!("---\ntitle: Soon\nstatus: draft\n---\n{}", paper("Winds"))),
        ("plain.md", "Prose.".to_owned()),
        ("README.md", paper("A")),
        (".hidden.md", paper("B")),
        ("notes.txt", paper("C")),
        ("inner.md/deep.md", paper("D")),
    ] {
        repo.write(&format!("content/whitepapers/{name}"), text);
    }
    symlink("marée haute.md", repo.path().join("content/whitepapers/link.md")).unwrap();
    repo.git(&["add", "."]);
    repo.git(&["commit", "--quiet", "--message", "Add papers"]);
    sandbox.set_now("2026-06-01T00:00:00Z");
    repo.commit_paper("plain", "More prose.");

    let row = |slug, title, date, quotables, reason| {
        let eligible = reason == "eligible";
        json!({"slug": slug, "title": title, "date": date, "quotables": quotables, "eligible": eligible, "reason": reason})
    };
    let expected = json!([
        row("draft", "Soon", "2026-05-16T09:00", 3, "draft"),
        row("marée haute", "On Tides", "2026-04", 3, "eligible"),
        row("plain", "plain", "2026-05-16T09:00", 0, "no Quotables"),
    ]);
    assert_eq!(sandbox.run(&["papers", "--json"]).ok().json(), expected);
    sandbox.run(&["papers"]).ok().says("marée haute  2026-04             3  eligible");
}

#[test]
fn a_malformed_paper_is_named_and_the_others_go_on() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", format!("---\ndate: 01/02/2026\n---\n{}", paper("Tides")));
    repo.commit_paper("yaml", "---\ntitle: Tides: why\n---\n");
    repo.commit_paper("binary", b"PK\x03\x04\0\0\0\x01");
    repo.commit_paper("huge", vec![b'a'; (16 << 20) + 1]);

    assert_eq!(eligible(&sandbox), "tides");
    let status = sandbox.run(&["status", "--check"]).exits(1);
    status
        .says("YAML at line 2")
        .says("not plain text")
        .says("16 MiB")
        .says("`01/02/2026` is not clear");
    sandbox.run(&["show", "yaml"]).exits(1).says("content/whitepapers/yaml.md");
}

#[test]
fn what_cannot_be_read_is_never_an_empty_list() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    symlink("content/whitepapers", repo.path().join("linked")).unwrap();
    repo.git(&["add", "."]);
    repo.git(&["commit", "--quiet", "--message", "Link"]);
    for (setting, code, message) in [
        ("repo=gone", 75, "cannot open the repository"),
        ("repo=site/content", 75, "top folder of a git repository"),
        ("branch=trunk", 75, "has no branch `trunk`"),
        ("branch=ma*", 2, "cannot be the name of a branch"),
        ("papers=../x", 2, "not inside the repository"),
        ("papers=linked", 1, "a link or a submodule"),
    ] {
        sandbox.run(&["papers", "--set", setting]).exits(code).says(message);
        sandbox.run(&["doctor", "--set", setting]).exits(1).says(message);
    }
    sandbox.run(&["papers", "--set", "papers=./content/whitepapers/"]).ok().says("1 eligible");
    sandbox.run(&["doctor"]).ok().says("1 paper in content/whitepapers on main");
    sandbox.forbid("git");
    sandbox.tick().exits(1).says("apt install git");
}

#[test]
fn bare_repositories_and_linked_work_trees_are_read() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    repo.git(&["clone", "--quiet", "--bare", ".", "../bare.git"]);
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    for place in ["repo=bare.git", "repo=linked"] {
        sandbox.run(&["show", "tides", "--set", place]).ok().says("Tides rose.");
    }
}

#[test]
fn a_repository_that_another_user_owns_needs_a_person_until_it_is_trusted() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    let git = which::which("git").unwrap();
    sandbox.script(
        "git",
        &format!("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '{}' \"$@\"", git.display()),
    );
    sandbox.tick().exits(1).says("another user owns it").says("safe.directory");

    repo.git(&["config", "--global", "--add", "safe.directory", &repo.path().to_string_lossy()]);
    assert_eq!(eligible(&sandbox), "tides");
}

#[test]
fn papers_already_seen_cost_nothing() {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    assert_eq!(eligible(&sandbox), "tides");
    assert_eq!(git_commands(&sandbox).len(), 1);

    repo.commit("README.md", "Changed.");
    let commands = git_commands(&sandbox);
    assert!(
        commands.iter().all(|line| !line.contains("cat-file") && !line.contains(" log ")),
        "{commands:?}"
    );

    fs::write(sandbox.state("cache/papers.json"), "{\"parser\": 1, \"com").unwrap();
    assert_eq!(eligible(&sandbox), "tides");
}

#[test]
fn watch_notices_a_commit() {
    let (sandbox, repo) = reader();
    let mut watch = sandbox.command(&["watch"]);
    let mut watch = watch.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the first tick", || sandbox.log().contains("eligible: []"));
    repo.commit_paper("tides", paper("Tides"));
    eventually("the paper is seen", || sandbox.log().contains("tides"));
    watch.kill().unwrap();
    watch.wait().unwrap();
}
