//! Kills, full disks, other windows and `undo`.

use std::{
    io::{Read, Write},
    process::{Child, Stdio},
};

use substrate::testing::{Run, ScriptedModel, Snapshot};

use crate::support::*;

/// A story whose review will change the scene and the relationships.
fn busy() -> (Tale, ScriptedModel) {
    let tale = Tale::at_scene();
    let model = tale.editors(|asked| match asked.role.as_str() {
        "lead_editor" => Some(debt("owes", "owed Brann", None)),
        "continuity_agent" => Some(comment("at dawn", "at noon")),
        "prose_crafter" => Some(comment("rang twice", "tolled")),
        _ => None,
    });
    (tale, model)
}

const ANSWERS: [&str; 5] = ["accept", "accept", "accept", "commit", "accept"];

/// A live session that has taken `answers` and is asking the next question.
fn waiting(tale: &Tale, answers: &[&str]) -> Child {
    let mut command = tale.at_home("session");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    answers.iter().for_each(|answer| writeln!(child.stdin.as_mut().unwrap(), "{answer}").unwrap());
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while String::from_utf8_lossy(&seen).matches("? [").count() <= answers.len() {
        child.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
        seen.push(byte[0]);
    }
    child
}

fn finish(mut child: Child, answer: &str) -> Run {
    writeln!(child.stdin.take().unwrap(), "{answer}").unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_kill_or_a_full_disk_at_any_write_of_the_commit_leaves_all_old_or_all_new() {
    let (tale, _model) = busy();
    let old = tale.files();
    // A refused commit leaves the review one step from its end, with no question left to ask.
    let session = waiting(&tale, &ANSWERS[..4]);
    tale.put(SCENE, "Changed.\n");
    finish(session, "accept").exits(1);
    tale.put(SCENE, PROSE);
    let start = Snapshot::of(&tale);
    tale.mob("session").ok().says("Committed");
    let new = tale.files();
    assert_eq!(new.iter().filter(|(path, bytes)| old.get(*path) != Some(bytes)).count(), 5);

    for (fault, step) in [("kill", 1), ("full", 3)] {
        let mut outcomes = Vec::new();
        for point in (1..).step_by(step) {
            start.restore(&tale);
            let Some(run) = tale.run_failing(&["--story", "tale", "session"], fault, point) else {
                break;
            };
            tale.mob("check").ok();
            let files = tale.files();
            assert!(files == old || files == new, "{fault} at {point}: {run}");
            outcomes.push(files == new);
            if files == old {
                tale.mob("session").ok();
                assert!(tale.files() == new, "{fault} at {point}");
            }
            assert_eq!(tale.events("committed").len(), 1);
        }
        assert!(outcomes.contains(&true) && outcomes.contains(&false));
    }
}

#[test]
fn a_parked_or_killed_review_resumes_at_the_same_question() {
    let (tale, model) = busy();
    let question =
        |run: &Run| run.stdout.lines().rfind(|line| line.contains("? [")).unwrap().to_owned();
    let expected = [
        "Take this structure?",
        "Say at noon",
        "Say tolled",
        "Another round",
        "Record “Odile owes Brann”?",
    ];
    for (index, shown) in expected.into_iter().enumerate() {
        let mut session = waiting(&tale, &ANSWERS[index.saturating_sub(1)..index]);
        session.kill().unwrap();
        session.wait().unwrap();
        let after_kill = tale.mob("session").ok().says(shown).says("Parked");
        assert_eq!(question(&tale.mob("session").ok().says(shown)), question(&after_kill));
        assert_eq!(tale.get(SCENE), PROSE);
    }
    tale.answer("session", &["accept"]).ok().says("2 accepted changes and 1 new relationship");
    assert_eq!(model.asked().len(), 4, "nothing was asked twice");
}

#[test]
fn an_edit_made_meanwhile_refuses_the_commit_and_is_kept_by_the_next() {
    for (file, answers) in
        [(SCENE, &["carry", "commit", "accept"][..]), (RELATIONSHIPS, &[]), (STATE, &[])]
    {
        let (tale, _model) = busy();
        let session = waiting(&tale, &ANSWERS[..4]);
        tale.put(file, tale.get(file) + "# From another window\n");
        let before = tale.files();
        finish(session, "accept").exits(1).says(file).says("nothing was written");
        assert!(tale.files() == before);

        tale.answer("session", answers).ok().says("Committed");
        assert!(
            tale.get(file).contains("# From another window\n")
                && tale.get(SCENE).contains("tolled")
        );
    }
}

#[test]
fn an_accepted_edit_that_the_author_has_overtaken_is_named_and_kept_aside() {
    let (tale, _model) = busy();
    tale.answer("session", &ANSWERS[..3]).ok();
    tale.put(SCENE, PROSE.replace("rang twice", "was silent"));
    tale.answer("session", &["commit"]).exits(1);
    tale.answer("session", &["carry", "commit", "reject"])
        .ok()
        .says("No longer applies: Say tolled")
        .says("set-aside");
    assert_eq!(tale.get(SCENE), PROSE.replace("rang twice", "was silent").replace("dawn", "noon"));
}

#[test]
fn two_windows_cannot_share_a_review_and_restart_discards_it() {
    let (tale, _model) = busy();
    let first = waiting(&tale, &ANSWERS[..1]);
    tale.answer("session", &["reject"]).ok();
    finish(first, "accept").exits(1).says("another window");
    tale.mob("session --restart").ok().says("Take this structure?");
}

#[test]
fn undo_restores_every_byte_commit_by_commit() {
    let (tale, _model) = busy();
    let utf16 = format!("\u{feff}{}", PROSE.replace('\n', "\r\n"));
    tale.put(SCENE, utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let first = tale.files();
    tale.answer("session", &ANSWERS).ok();
    let second = tale.files();
    assert!(second[&tale.path(format!("tale/{SCENE}"))].ends_with(b".\0\r\0\n\0"));
    tale.answer("session arc --agents lead", &["override Odile owed Brann.", "yes", "reject"])
        .ok()
        .says("Committed");
    tale.mob("goto L2").ok();

    tale.mob("undo").ok().says("story-arc.md");
    assert!(tale.files() == second);
    tale.mob("undo").ok();
    assert!(tale.files() == first);
    tale.mob("undo").exits(1).says("no commit to undo");
}

#[test]
fn undo_never_overwrites_a_later_edit() {
    let (tale, _model) = busy();
    tale.answer("session", &ANSWERS).ok();
    tale.put(SCENE, "Mine.\n");
    let before = tale.files();
    tale.mob("undo").exits(1).says("has changed since");
    assert!(tale.files() == before);
}
