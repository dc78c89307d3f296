//! The troubles of the machine itself: its mounts, its git and its editor.

use std::fs;

use substrate::testing::{Repo, Sandbox};

use super::{
    operator::{CONTESTS, STORIES},
    weather::Trouble,
};

/// Begins this trouble, and ends any other.
pub fn suffer(research: &Sandbox, trouble: Option<Trouble>) {
    let (is, path) = (|kind| trouble == Some(kind), |name: &str| research.path(name));
    let (here, away) = (path("remote.git"), path("away.git"));
    let (from, to) = if is(Trouble::RemoteDown) { (here, away) } else { (away, here) };
    if from.exists() {
        fs::rename(from, to).unwrap();
    }

    let (remote, dropped) = (Repo::at(research, "remote.git"), path("dropped.txt"));
    if is(Trouble::ForcedPush) && !dropped.exists() {
        research.write(&dropped, remote.git(&["rev-parse", "main"]));
        remote.try_git(&["update-ref", "refs/heads/main", "main~1"]);
    } else if !is(Trouble::ForcedPush) && dropped.exists() && path("remote.git").exists() {
        let tip = research.read(&dropped);
        if remote.try_git(&["merge-base", "--is-ancestor", "main", &tip]).code == Some(0) {
            remote.git(&["update-ref", "refs/heads/main", &tip]);
        }
        fs::remove_file(dropped).unwrap();
    }

    for folder in
        ["notes", "home/library", "home/vault", "thesis"].iter().chain(&STORIES).chain(&CONTESTS)
    {
        let (point, disk) = (path(folder), path(&format!("{folder}.disk")));
        // A folder that has never held anything cannot be told from its mount point.
        let is_used = fs::read_dir(&point).is_ok_and(|mut entries| entries.next().is_some());
        if is(Trouble::Unmounted) && is_used && !disk.exists() {
            fs::rename(&point, disk).unwrap();
            fs::create_dir(point).unwrap();
        } else if !is(Trouble::Unmounted) && disk.exists() {
            assert!(fs::remove_dir(&point).is_ok(), "something was written to the bare {folder}");
            fs::rename(disk, point).unwrap();
        }
    }

    let lock = path("site/.git/refs/heads/main.lock");
    if is(Trouble::RefLocked) {
        research.write(lock, "");
    } else if lock.exists() {
        fs::remove_file(lock).unwrap();
    }
    // As `git merge --squash` leaves it when there was nothing to merge.
    research.write("site/.git/SQUASH_MSG", "Squashed commit of the following:\n");

    let (roadmap, buffer) = (research.state("roadmap.json"), path("roadmap.buffer"));
    if is(Trouble::StaleRoadmap) && !buffer.exists() {
        fs::copy(roadmap, buffer).unwrap();
    } else if !is(Trouble::StaleRoadmap) && buffer.exists() {
        fs::rename(buffer, roadmap).unwrap();
    }
}
