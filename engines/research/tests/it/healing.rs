//! Faults that pass, after which ticks alone finish the work.

use std::{fs, time::Duration};

use substrate::testing::Repo;

use crate::author::{hire, reply};
use crate::home::{Home, NOTES, hook, papers_committed};

#[test]
fn an_empty_mount_point_starts_nothing() {
    let home = Home::new();
    fs::rename(home.path("notes"), home.path("disk")).unwrap();
    fs::create_dir(home.path("notes")).unwrap();
    for _ in 0..4 {
        home.tick().exits(75).says("holds no source");
    }
    assert_eq!(home.show("tides")["status"], "backlog");
    fs::rename(home.path("disk"), home.path("notes")).unwrap();
    home.ships();
}

#[test]
fn a_topic_that_lacked_sources_is_written_when_they_arrive() {
    let home = Home::new();
    fs::remove_file(home.path(NOTES[0].0)).unwrap();
    home.tick().exits(1).says("needs 3 sources and has 2").says("a tick takes it up");
    assert_eq!(home.tick().ok().outcome(), "idle");

    let started = home.show("tides")["started"].clone();
    home.advance(Duration::from_secs(24 * 60 * 60));
    home.write("notes/bees.md", "Bees cluster in the hive all winter, and eat their honey.");
    home.tick().ok().says("still blocked");
    assert_eq!(home.show("tides")["started"], started);
    assert_eq!(home.tick().ok().outcome(), "idle");

    home.write(NOTES[0].0, NOTES[0].1);
    home.ships();
    home.run(&["status", "--check"]).ok();
}

#[test]
fn a_topic_that_the_operator_or_an_older_release_blocked_stays_so() {
    let home = Home::new();
    home.write(home.state("roadmap.json"), r#"[{"title": "Tides", "status": "blocked"}]"#);
    home.write("notes/more.md", "Tides rise twice a day on most of the coasts of the world.");
    assert_eq!(home.tick().ok().outcome(), "idle");
}

#[test]
fn a_squash_is_waited_for_only_while_it_is_staged() {
    let home = Home::new();
    home.site.git(&["switch", "--quiet", "--create", "other"]);
    home.site.commit("README.md", "Theirs.\n");
    home.site.git(&["switch", "--quiet", "main"]);
    home.site.git(&["merge", "--quiet", "--squash", "other"]);
    home.tick().exits(75).says("SQUASH_MSG");
    home.site.git(&["restore", "--staged", "--worktree", "README.md"]);
    assert!(home.path("site/.git/SQUASH_MSG").exists());
    home.ships();
}

#[test]
fn a_locked_branch_leaves_nothing_in_the_operators_index() {
    for lock in ["refs/heads/main.lock", "HEAD.lock"] {
        let home = Home::new();
        let path = home.write(format!("site/.git/{lock}"), "");
        home.tick().exits(75).says(lock);
        fs::remove_file(&path).unwrap();
        // This time the lock appears while git is at work.
        let take = format!("[ \"$1\" = 1 ] && touch '{}'; exit 0", path.display());
        let racer = hook(&home, "site/.git", "post-index-change", &take);
        home.tick().exits(75).says(lock);
        fs::remove_file(racer).unwrap();
        assert_eq!(home.site.git(&["status", "--porcelain"]), "");
        fs::remove_file(path).unwrap();
        home.ships();
    }
}

#[test]
fn a_forced_push_that_drops_a_paper_is_noticed_by_the_next_tick() {
    for by_url in [false, true] {
        let home = Home::new();
        let remote: Repo = home.site.add_remote("remote.git");
        home.set(&if by_url { format!("repo={}", remote.url()) } else { "push=true".to_owned() });
        home.ships();
        remote.git(&["update-ref", "refs/heads/main", "main~1"]);
        home.tick().ok().says("tides was shipped but is no longer on the branch");
        home.run(&["status", "--check"]).exits(1);
        assert_eq!(papers_committed(&remote), 0);
    }
}

#[test]
fn an_older_copy_of_the_roadmap_repeats_no_work() {
    let home = Home::new();
    let model = hire(&home, |asked| reply(asked, &[]));
    home.set("require_approval=true");
    let older = home.read(home.state("roadmap.json"));
    home.tick().ok().says("awaits you");
    let calls = model.asked().len();

    home.write(home.state("roadmap.json"), &older);
    home.tick().ok().says("awaits you");
    home.run(&["approve", "tides"]).ok();
    home.ships();
    home.write(home.state("roadmap.json"), &older);
    home.tick().ok();
    assert_eq!(home.show("tides")["status"], "shipped");
    assert_eq!((model.asked().len(), papers_committed(&home.site)), (calls, 1));
}
