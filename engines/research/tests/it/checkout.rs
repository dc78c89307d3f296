//! Committing in a repository that the operator is working in.

use std::{fs, time::Duration};

use substrate::testing::{Repo, Run, Sandbox, eventually};

use crate::home::{BINARY, EVIDENCE, Home, PAPER, history, hook, papers_committed};

/// All that the operator has not committed.
fn uncommitted(site: &Repo) -> String {
    let views: [&[&str]; 4] = [
        &["status", "--porcelain", "--ignored"],
        &["diff"],
        &["diff", "--cached"],
        &["stash", "list"],
    ];
    views.map(|view| site.git(view)).join("\n---\n")
}

fn leave_edits(site: &Repo) {
    site.commit("page.md", "One.\n");
    site.write("page.md", "Two.\n");
    site.write("new.md", "Staged.\n");
    site.git(&["add", "page.md", "new.md"]);
    site.write("page.md", "Three.\n");
    site.write("content/whitepapers/mine.md", "Untracked.\n");
    site.commit("content/whitepapers/old.md", "Old.\n");
}

/// Commits to `main` and `other` that conflict.
fn diverge(site: &Repo) {
    site.git(&["switch", "--quiet", "--create", "other"]);
    site.commit("README.md", "Theirs.\n");
    site.git(&["switch", "--quiet", "main"]);
    site.commit("README.md", "Ours.\n");
}

#[test]
fn one_commit_adds_two_files_and_leaves_every_edit_as_it_was() {
    let home = Home::new();
    leave_edits(&home.site);
    home.site.git(&["config", "merge.autoStash", "true"]);
    home.site.git(&["config", "merge.ff", "false"]);
    home.site.git(&["config", "merge.verifySignatures", "true"]);
    home.site.git(&["config", "branch.main.mergeOptions", "--squash"]);
    home.site.git(&["config", "core.splitIndex", "true"]);
    home.site.git(&["tag", "main", "HEAD~1"]);
    let before = uncommitted(&home.site);

    let report = home.ships().json();
    assert_eq!(report["outputs"][0], home.site.path().join(PAPER).to_str().unwrap());
    assert_eq!(uncommitted(&home.site), before);
    assert_eq!(
        home.site.git(&["show", "--name-only", "--format=%an: %s"]),
        format!("Operator: Add paper: Tides\n\n{EVIDENCE}\n{PAPER}")
    );

    home.site.git(&["commit", "--quiet", "--all", "--message=Mine"]);
    assert_eq!(
        home.site.git(&["ls-files", PAPER]),
        PAPER,
        "the operator's next commit keeps the paper"
    );
}

#[test]
fn another_checked_out_branch_is_not_touched() {
    let home = Home::new();
    home.site.git(&["switch", "--quiet", "--create", "feature"]);
    leave_edits(&home.site);
    let before = (uncommitted(&home.site), home.site.git(&["rev-parse", "HEAD"]));
    home.ships();
    assert_eq!((uncommitted(&home.site), home.site.git(&["rev-parse", "HEAD"])), before);
    assert_eq!(papers_committed(&home.site), 1);
}

#[test]
fn the_linked_work_tree_that_has_the_branch_gets_the_paper() {
    let home = Home::new();
    home.site.git(&["switch", "--quiet", "--detach"]);
    home.site.git(&["worktree", "add", "--quiet", "../linked", "main"]);
    fs::rename(home.path("linked"), home.path("away")).unwrap();
    home.tick().exits(75).says("git worktree prune");
    fs::rename(home.path("away"), home.path("linked")).unwrap();

    home.ships();
    assert!(home.path("linked").join(PAPER).exists() && !home.site.path().join(PAPER).exists());
    assert_eq!(Repo::at(&home, "linked").git(&["status", "--porcelain"]), "");
}

#[test]
fn bare_separate_and_unborn_repositories_take_a_paper() {
    let setups: [&[&str]; 3] = [
        &["clone", "--quiet", "--bare", ".", "../other"],
        &["clone", "--quiet", "--separate-git-dir=../other.git", ".", "../other"],
        &["init", "--quiet", "--initial-branch=main", "../other"],
    ];
    for setup in setups {
        let home = Home::new();
        home.site.git(setup);
        let other = Repo::at(&home, "other");
        let bare = setup.contains(&"--bare");
        if !bare {
            other.write("staged.md", "Staged.\n");
            other.git(&["add", "staged.md"]);
        }
        home.set("repo=other");
        home.ships();
        assert_eq!(papers_committed(&other), 1);
        assert!(bare || other.git(&["status", "--porcelain"]) == "A  staged.md", "{setup:?}");
    }
}

#[test]
fn an_operation_in_progress_is_waited_for() {
    for operation in ["rebase", "merge", "cherry-pick"] {
        let home = Home::new();
        diverge(&home.site);
        home.site.try_git(&[operation, "other"]).exits(1);
        let before = uncommitted(&home.site);
        home.tick().exits(75).says(operation);
        assert_eq!((uncommitted(&home.site), papers_committed(&home.site)), (before, 0));

        home.site.git(&[operation, "--abort"]);
        home.ships();
        assert_eq!(
            (home.site.git(&["status", "--porcelain"]).as_str(), papers_committed(&home.site)),
            ("", 1)
        );
    }
}

#[test]
fn a_lock_that_lasts_asks_for_a_person_and_uses_no_attempt() {
    let home = Home::new();
    let lock = home.write("site/.git/index.lock", "");
    for _ in 0..3 {
        home.tick().exits(75).says("index.lock");
    }
    home.advance(Duration::from_secs(61 * 60));
    home.tick().exits(1).says("index.lock").says("delete a lock file");
    home.run(&["status", "--check"]).exits(1);
    fs::remove_file(lock).unwrap();
    home.ships();
}

#[test]
fn a_file_in_the_papers_place_is_never_overwritten() {
    type Place = fn(&Repo);
    let places: [(&str, Place); 5] = [
        (PAPER, |site| site.write(PAPER, "Mine.\n")),
        (PAPER, |site| {
            site.write(".git/info/exclude", "tides.md\n");
            site.write(PAPER, "Mine.\n");
        }),
        (EVIDENCE, |site| {
            site.write(EVIDENCE, "Mine.\n");
            site.git(&["add", EVIDENCE]);
        }),
        (PAPER, |site| site.commit(PAPER, "Mine.\n")),
        ("content/whitepapers/Tides.md", |site| site.commit_paper("Tides", "Mine.\n")),
    ];
    for (path, place) in places {
        let home = Home::new();
        place(&home.site);
        let before = uncommitted(&home.site);
        home.tick().exits(1).says("never overwritten").says(path);
        assert_eq!(home.read(home.site.path().join(path)), "Mine.\n");
        assert_eq!((uncommitted(&home.site), papers_committed(&home.site)), (before, 0));
        assert_eq!(home.show("tides")["status"], "blocked");
    }
}

#[test]
fn an_untracked_or_staged_copy_of_our_own_paper_gives_way() {
    for staged in [false, true] {
        let home = Home::new();
        let lock = home.write("site/.git/index.lock", "");
        home.tick().exits(75);
        fs::remove_file(lock).unwrap();
        home.site.write(PAPER, home.read(home.state("papers/tides/draft.md")));
        if staged {
            home.site.git(&["add", PAPER]);
        }
        home.ships();
        assert_eq!(home.site.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_link_in_place_of_the_papers_folder_is_not_replaced() {
    let home = Home::new();
    std::os::unix::fs::symlink("elsewhere", home.path("site/content")).unwrap();
    home.site.git(&["add", "content"]);
    home.site.git(&["commit", "--quiet", "--message=Link"]);
    home.tick().exits(1).says("real folder");
    assert_eq!(papers_committed(&home.site), 0);
}

#[test]
fn hooks_see_no_secret() {
    let home = Home::new();
    hook(&home, "site/.git", "post-merge", "env > ../seen");
    home.secrets("FROM_FILE=hunter22\n");
    let mut tick = home.command(&["tick"]);
    tick.env("ANTHROPIC_API_KEY", "hunter22");
    Run::of(tick, "").ok();
    let seen = home.read("seen");
    assert!(seen.contains("HOME=") && !seen.contains("hunter22"), "{seen}");
}

#[test]
fn a_commit_by_the_operator_meanwhile_is_built_upon() {
    let home = Home::new();
    let git = fs::read_link(home.path("bin/git")).unwrap();
    let (git, site) = (git.display(), home.site.path().display());
    let race = format!(
        "case \"$*\" in *--ff-only*) mkdir '{site}/../raced' && '{git}' -C '{site}' commit -q --allow-empty -m Mine;; esac"
    );
    home.script("git", &format!("{race}\nexec '{git}' \"$@\""));
    home.ships();
    assert_eq!(history(&home.site), ["Add paper: Tides", "Mine", "Save README.md"]);
    assert_eq!(home.events("raced").len(), 1);
}

#[test]
fn a_kill_while_git_commits_gives_one_commit_whatever_becomes_of_the_paper() {
    let home = Home::new();
    hook(
        &home,
        "site/.git",
        "post-merge",
        "touch ../merged; until [ -e ../killed ]; do sleep 0.02; done",
    );
    let mut tick = home.command(&["tick"]).spawn().unwrap();
    eventually("the paper is merged", || home.path("merged").exists());
    tick.kill().unwrap();
    tick.wait().unwrap();
    home.write("killed", "");
    let commit = home.site.git(&["rev-parse", "HEAD"]);
    home.site.git(&["rm", "--quiet", PAPER]);
    home.site.git(&["commit", "--quiet", "--message=Withdraw"]);

    home.ships();
    assert_eq!(
        (home.show("tides")["commit"].as_str(), papers_committed(&home.site)),
        (Some(commit.as_str()), 1)
    );
    home.tick().ok().says("tides was shipped but is no longer on the branch");
    home.run(&["status", "--check"]).exits(1).says("research reject tides");
    home.run(&["reject", "tides"]).ok();
    home.run(&["status", "--check"]).ok();
}

#[test]
fn a_missing_repository_branch_or_git_loses_nothing() {
    let home = Home::new();
    home.run(&["tick", "--set", "repo=nowhere"]).exits(75).says("nowhere").says("correct `repo`");
    home.run(&["tick", "--set", "repo=notes"]).exits(75).says("top folder of a git repository");
    home.run(&["tick", "--set", "branch=trunk"]).exits(75).says("no branch `trunk`");
    home.forbid("git");
    home.tick().exits(1).says("apt install git");
    home.allow("git");
    assert_eq!(home.show("tides")["status"], "backlog");
    home.ships();
}

#[test]
fn a_new_repository_works_for_someone_whom_git_does_not_know() {
    let home = Home::new();
    home.write("user/.gitconfig", "");
    for _ in 0..2 {
        home.run(&["init", "--create-repo", "my papers", "--set", "branch=trunk"]).ok();
    }
    home.run(&["doctor"]).ok();
    home.ships();
    let log = Repo::at(&home, "my papers").git(&["log", "--format=%an: %s", "trunk"]);
    assert_eq!(
        log,
        "Siblings research: Add paper: Tides\nSiblings research: Start a repository of papers"
    );

    let other = Sandbox::new(BINARY);
    other.write("full/file.txt", "");
    other
        .run(&["init", "--create-repo", "full"])
        .exits(2)
        .says("neither empty nor a git repository");
}

#[test]
fn a_paper_that_a_full_disk_cut_short_is_not_taken_for_the_operators() {
    let home = Home::new();
    let git = fs::read_link(home.path("bin/git")).unwrap();
    let half = home.site.path().join(PAPER);
    fs::create_dir_all(half.parent().unwrap()).unwrap();
    let fail = format!("echo --- > '{}'; echo unable to write file >&2; exit 1", half.display());
    let script =
        format!("case \"$*\" in *--ff-only*) {fail};; esac\nexec '{}' \"$@\"", git.display());
    home.script("git", &script);
    home.tick().exits(1).says("free some disk space");
    home.allow("git");
    home.ships();
}
