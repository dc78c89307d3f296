//! Pushing, with `push = true` and with a `repo` URL. Every remote is a folder in the sandbox.

use std::fs;

use substrate::testing::{Repo, eventually};

use crate::desk::{Desk, PAPER, history, hook, papers_committed};

/// A desk that pushes to `remote.git`, once for each way of asking for that.
fn each_way(test: impl Fn(&Desk, &Repo)) {
    for by_url in [false, true] {
        let desk = Desk::new();
        let remote = desk.site.add_remote("remote.git");
        desk.set(&if by_url { format!("repo={}", remote.url()) } else { "push=true".to_owned() });
        test(&desk, &remote);
    }
}

#[test]
fn without_push_the_remote_is_left_alone() {
    let desk = Desk::new();
    let remote = desk.site.add_remote("remote.git");
    desk.ships().says("for you to push");
    assert_eq!((papers_committed(&desk.site), papers_committed(&remote)), (1, 0));
    desk.run(&["status", "--check"]).ok();
}

#[test]
fn the_checkout_follows_a_push_and_keeps_its_edits() {
    let desk = Desk::new();
    desk.set("push=true");
    desk.tick().exits(1).says("git push -u origin main");
    let remote = desk.site.add_remote("remote.git");
    desk.site.write("README.md", "Edited.\n");
    desk.ships().says("pushed to origin/main");
    assert_eq!(desk.site.git(&["rev-parse", "main"]), remote.git(&["rev-parse", "main"]));
    assert_eq!(desk.site.git(&["status", "--porcelain"]), " M README.md");
    assert!(desk.site.path().join(PAPER).exists());
}

#[test]
fn the_operators_unpushed_commits_stay_unpushed() {
    let desk = Desk::new();
    let remote = desk.site.add_remote("remote.git");
    desk.set("push=true");
    desk.site.commit_paper("embargoed", "Not yet.\n");
    desk.ships().says("pull to get it");
    assert_eq!(history(&remote), ["Add paper: Tides", "Save README.md"]);
    assert_eq!(desk.site.git(&["status", "--porcelain"]), "");
    desk.run(&["status", "--check"]).ok();
}

#[test]
fn a_lost_race_lands_on_the_new_tip() {
    each_way(|desk, remote| {
        desk.site.git(&["clone", "--quiet", "../remote.git", "../rival"]);
        Repo::at(desk, "rival").commit("rival.md", "First.\n");
        let git = fs::read_link(desk.path("bin/git")).unwrap();
        let (git, rival) = (git.display(), desk.path("rival"));
        let race =
            format!("case \"$*\" in *' push '*) '{git}' -C '{}' push -q;; esac", rival.display());
        desk.script("git", &format!("{race}\nexec '{git}' \"$@\""));
        desk.ships();
        assert_eq!(history(remote), ["Add paper: Tides", "Save rival.md", "Save README.md"]);
        assert_eq!(desk.events("raced").len(), 1);
    });
}

#[test]
fn a_remote_that_is_down_is_waited_for() {
    each_way(|desk, remote| {
        fs::rename(remote.path(), desk.path("away")).unwrap();
        for _ in 0..4 {
            assert_eq!(desk.tick().exits(75).outcome(), "waiting");
        }
        desk.run(&["doctor"]).exits(1).says("cannot fetch");
        assert_eq!(papers_committed(&desk.site), 0);
        fs::rename(desk.path("away"), remote.path()).unwrap();
        desk.run(&["doctor"]).ok();
        desk.ships();
        assert_eq!((papers_committed(remote), desk.events("drafted").len()), (1, 1));
        desk.run(&["status", "--check"]).ok();
    });
}

#[test]
fn a_refused_push_asks_for_a_person_and_keeps_the_paper() {
    each_way(|desk, remote| {
        let guard = hook(desk, "remote.git", "pre-receive", "echo protected branch >&2; exit 1");
        desk.tick().exits(1).says("protected branch");
        fs::remove_file(guard).unwrap();
        desk.ships();
        assert_eq!(papers_committed(remote), 1);
    });
}

#[test]
fn a_kill_during_the_push_gives_one_commit() {
    each_way(|desk, remote| {
        hook(
            desk,
            "remote.git",
            "post-receive",
            "touch ../pushed; until [ -e ../killed ]; do sleep 0.02; done",
        );
        let mut tick = desk.command(&["tick"]).spawn().unwrap();
        eventually("the paper is pushed", || desk.path("pushed").exists());
        tick.kill().unwrap();
        tick.wait().unwrap();
        desk.write("killed", "");
        // The git that outlived the tick may still hold a ref's lock for a moment.
        eventually("the paper is recorded", || desk.tick().code == Some(0));
        assert_eq!((papers_committed(remote), desk.events("shipped").len()), (1, 1));
    });
}

#[test]
fn an_empty_remote_gets_its_first_commit_but_a_mistyped_branch_is_not_made() {
    let desk = Desk::new();
    let remote = desk.site.add_remote("remote.git");
    desk.set(&format!("repo={}", remote.url()));
    desk.run(&["tick", "--set", "branch=mian"]).exits(75).says("no branch `mian`");
    remote.git(&["update-ref", "-d", "refs/heads/main"]);
    desk.ships();
    assert_eq!(history(&remote), ["Add paper: Tides"]);
}

#[test]
fn a_rehearsal_never_pushes_beyond_this_machine() {
    let far = "https://git.invalid/site.git";
    each_way(|desk, remote| {
        // Were the guard to fail, git could still reach nothing but files.
        let files_only = "[protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n";
        let rewrites = format!(
            "[url \"{far}\"]\npushInsteadOf = {}\npushInsteadOf = {}\n",
            remote.url(),
            remote.path().display()
        );
        desk.write("user/.gitconfig", format!("{files_only}{rewrites}"));
        desk.tick().exits(2).says("--now is for rehearsals");
        desk.run(&["tick", "--set", &format!("repo={far}")])
            .exits(2)
            .says("--now is for rehearsals");
        assert_eq!(desk.show("tides")["status"], "backlog");
    });
}
