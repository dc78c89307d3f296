//! An idle tick that runs no git, and everything that must end it.

use std::time::Duration;

use substrate::testing::{Repo, Sandbox};

use super::{eligible, git_commands, paper, reader};

const MINUTE: Duration = Duration::from_secs(60);

/// A reader that has found one paper, and kept that finding.
fn idle() -> (Sandbox, Repo) {
    let (sandbox, repo) = reader();
    sandbox.config(format!("remembers = true\n{}", repo.setting()));
    repo.commit_paper("tides", paper("Tides"));
    assert_eq!(eligible(&sandbox), "tides");
    (sandbox, repo)
}

#[test]
fn git_is_asked_again_after_an_hour() {
    let (sandbox, _repo) = idle();
    sandbox.advance(59 * MINUTE);
    assert_eq!(git_commands(&sandbox), [""; 0]);
    sandbox.advance(MINUTE);
    assert_eq!(git_commands(&sandbox).len(), 1);
    assert_eq!(git_commands(&sandbox), [""; 0]);
}

#[test]
fn a_commit_is_seen_at_once_whether_its_ref_is_loose_or_packed() {
    let (sandbox, repo) = idle();
    repo.git(&["pack-refs", "--all"]);
    assert_eq!(git_commands(&sandbox), [""; 0]);
    repo.commit_paper("winds", paper("Winds"));
    assert_eq!(eligible(&sandbox), "tides winds");
    repo.git(&["reset", "--quiet", "--hard", "HEAD~"]);
    repo.git(&["pack-refs", "--all"]);
    assert_eq!(eligible(&sandbox), "tides");
    sandbox.run(&["tick", "--set", "papers=elsewhere"]).ok().says("eligible: []");
}

#[test]
fn a_date_and_the_end_of_a_hold_fall_due_to_the_second() {
    let (sandbox, repo) = idle();
    let [date, end] = [10, 20].map(|minutes| sandbox.now().plus(minutes * MINUTE));
    repo.commit_paper("winds", format!("---\ndate: {date}\n---\n{}", paper("Winds")));
    repo.commit("adr/1.md", "Wait for the launch.");
    let hold = format!("[[hold]]\nslug = 'tides'\nuntil = {end}\nadr = 'adr/1.md'");
    repo.commit("content/coordination/reader.toml", hold);
    for expected in ["", "winds", "tides winds"] {
        assert_eq!(eligible(&sandbox), expected);
        sandbox.advance(10 * MINUTE);
    }
}

#[test]
fn a_branch_with_an_upstream_is_always_left_to_git() {
    let (sandbox, repo) = idle();
    repo.add_remote("origin.git");
    for _ in 0..2 {
        assert_ne!(git_commands(&sandbox), [""; 0]);
    }
}
