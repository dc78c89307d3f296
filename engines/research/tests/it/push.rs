//! Pushing, with `push = true` and with a `repo` URL. Every remote is a folder in the sandbox.

use std::fs;

use substrate::testing::{Repo, eventually};

use crate::home::{Home, PAPER, history, hook, papers_committed};

/// A home that pushes to `remote.git`, once for each way of asking for that.
fn each_way(test: impl Fn(&Home, &Repo)) {
    for by_url in [false, true] {
        let home = Home::new();
        let remote = home.site.add_remote("remote.git");
        home.set(&if by_url { format!("repo={}", remote.url()) } else { "push=true".to_owned() });
        test(&home, &remote);
    }
}

#[test]
fn without_push_the_remote_is_left_alone() {
    let home = Home::new();
    let remote = home.site.add_remote("remote.git");
    home.ships().says("for you to push");
    assert_eq!((papers_committed(&home.site), papers_committed(&remote)), (1, 0));
    home.run(&["status", "--check"]).ok();
}

#[test]
fn the_checkout_follows_a_push_and_keeps_its_edits() {
    let home = Home::new();
    home.set("push=true");
    home.tick().exits(1).says("git push -u origin main");
    let remote = home.site.add_remote("remote.git");
    home.site.write("README.md", "Edited.\n");
    home.ships().says("pushed to origin/main");
    assert_eq!(home.site.git(&["rev-parse", "main"]), remote.git(&["rev-parse", "main"]));
    assert_eq!(home.site.git(&["status", "--porcelain"]), " M README.md");
    assert!(home.site.path().join(PAPER).exists());
}

#[test]
fn the_operators_unpushed_commits_stay_unpushed() {
    let home = Home::new();
    let remote = home.site.add_remote("remote.git");
    home.set("push=true");
    home.site.commit_paper("embargoed", "Not yet.\n");
    home.ships().says("pull to get it");
    assert_eq!(history(&remote), ["Add paper: Tides", "Save README.md"]);
    assert_eq!(home.site.git(&["status", "--porcelain"]), "");
    home.run(&["status", "--check"]).ok();
}

#[test]
fn a_lost_race_lands_on_the_new_tip() {
    each_way(|home, remote| {
        home.site.git(&["clone", "--quiet", "../remote.git", "../rival"]);
        Repo::at(home, "rival").commit("rival.md", "First.\n");
        let git = fs::read_link(home.path("bin/git")).unwrap();
        let (git, rival) = (git.display(), home.path("rival"));
        let race =
            format!("case \"$*\" in *' push '*) '{git}' -C '{}' push -q;; esac", rival.display());
        home.script("git", &format!("{race}\nexec '{git}' \"$@\""));
        home.ships();
        assert_eq!(history(remote), ["Add paper: Tides", "Save rival.md", "Save README.md"]);
        assert_eq!(home.events("raced").len(), 1);
    });
}

#[test]
fn a_remote_that_is_down_is_waited_for() {
    each_way(|home, remote| {
        fs::rename(remote.path(), home.path("away")).unwrap();
        for _ in 0..4 {
            assert_eq!(home.tick().exits(75).outcome(), "waiting");
        }
        home.run(&["doctor"]).exits(1).says("cannot fetch");
        assert_eq!(papers_committed(&home.site), 0);
        fs::rename(home.path("away"), remote.path()).unwrap();
        home.run(&["doctor"]).ok();
        home.ships();
        assert_eq!((papers_committed(remote), home.events("drafted").len()), (1, 1));
        home.run(&["status", "--check"]).ok();
    });
}

#[test]
fn a_refused_push_asks_for_a_person_and_keeps_the_paper() {
    each_way(|home, remote| {
        let guard = hook(home, "remote.git", "pre-receive", "echo protected branch >&2; exit 1");
        home.tick().exits(1).says("protected branch");
        fs::remove_file(guard).unwrap();
        home.ships();
        assert_eq!(papers_committed(remote), 1);
    });
}

#[test]
fn a_kill_during_the_push_gives_one_commit() {
    each_way(|home, remote| {
        hook(
            home,
            "remote.git",
            "post-receive",
            "touch ../pushed; until [ -e ../killed ]; do sleep 0.02; done",
        );
        let mut tick = home.command(&["tick"]).spawn().unwrap();
        eventually("the paper is pushed", || home.path("pushed").exists());
        tick.kill().unwrap();
        tick.wait().unwrap();
        home.write("killed", "");
        // The git that outlived the tick may still hold a ref's lock for a moment.
        eventually("the paper is recorded", || home.tick().code == Some(0));
        assert_eq!((papers_committed(remote), home.events("shipped").len()), (1, 1));
    });
}

#[test]
fn an_empty_remote_gets_its_first_commit_but_a_mistyped_branch_is_not_made() {
    let home = Home::new();
    let remote = home.site.add_remote("remote.git");
    home.set(&format!("repo={}", remote.url()));
    home.run(&["tick", "--set", "branch=mian"]).exits(75).says("no branch `mian`");
    remote.git(&["update-ref", "-d", "refs/heads/main"]);
    home.ships();
    assert_eq!(history(&remote), ["Add paper: Tides"]);
}

#[test]
fn a_rehearsal_never_pushes_beyond_this_machine() {
    let far = "https://git.invalid/site.git";
    each_way(|home, remote| {
        // Were the guard to fail, git could still reach nothing but files.
        let files_only = "[protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n";
        let rewrites = format!(
            "[url \"{far}\"]\npushInsteadOf = {}\npushInsteadOf = {}\n",
            remote.url(),
            remote.path().display()
        );
        home.write("user/.gitconfig", format!("{files_only}{rewrites}"));
        home.tick().exits(2).says("--now is for rehearsals");
        home.run(&["tick", "--set", &format!("repo={far}")])
            .exits(2)
            .says("--now is for rehearsals");
        assert_eq!(home.show("tides")["status"], "backlog");
    });
}
