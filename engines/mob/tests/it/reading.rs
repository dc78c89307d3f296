//! What the editors are given to read.

use serde_json::Value;

use crate::support::*;

fn files(context: &Value, key: &str) -> Vec<String> {
    let files = context[key].as_array().unwrap().iter();
    let mut files: Vec<_> = files.map(|page| page["file"].as_str().unwrap().to_owned()).collect();
    files.sort();
    files
}

#[test]
fn each_level_adds_its_own_files() {
    let levels: [(&str, &[&str]); 5] = [
        ("L1", &["CLAUDE.md", "research/tides.md", CONCEPT]),
        ("L2", &["canon/story-arc.md", "canon/themes/debt.md"]),
        (
            "L3 --act 1",
            &[
                "canon/acts/act-1-outline.md",
                "canon/acts/act-2a-outline.md",
                "canon/world/bay.md",
                "canon/timeline.md",
            ],
        ),
        (
            "L4 --chapter 1",
            &[
                "canon/acts/act-1/ch1-outline.md",
                "canon/acts/act-1/ch2-outline.md",
                "canon/characters/odile.md",
            ],
        ),
        (
            "L5 --scene 2",
            &["canon/style-samples/one.md", SCENE, "canon/acts/act-1/ch1/sc2-draft.md"],
        ),
    ];
    let never = [
        "canon/themes/README.md",
        "canon/acts/act-2a/ch3-outline.md",
        "canon/acts/act-1/ch1/sc3-draft.md",
    ];
    let tale = Tale::new();
    levels
        .iter()
        .flat_map(|(_, files)| *files)
        .chain(&never)
        .for_each(|file| tale.put(file, PROSE));
    tale.write("diary.md", PROSE);
    tale.set("context_manifest: []", "context_manifest: [research/tides.md, gone.md, ../diary.md]");
    let mut expected = vec!["canon/index.md", "canon/preferences.md", RELATIONSHIPS];
    for (position, added) in levels {
        tale.mob(&format!("goto {position}")).ok();
        expected.extend(added);
        let prose = [SCENE, "canon/acts/act-1/ch1/sc2-draft.md", never[2]];
        let mut expected =
            [&expected[..], if position.starts_with("L4") { &prose[..] } else { &[] }].concat();
        expected.sort_unstable();
        let context = tale.mob("context --json").ok().json();
        assert_eq!(files(&context, "files"), expected, "{position}");
        assert_eq!(files(&context, "left_out"), ["../diary.md"]);
    }
    let hash = || tale.mob("context --json").json()["hash"].clone();
    let before = hash();
    assert_eq!(hash(), before);
    tale.put("canon/world/bay.md", "Changed.\n");
    assert_ne!(hash(), before);
}

#[test]
fn the_limit_holds_and_the_passage_that_bears_on_the_scene_is_found() {
    let tale = Tale::at_scene();
    let filler =
        "Rain fell on the roofs of the town all through that long grey week.\n\n".repeat(300);
    tale.put(SCENE, format!("{filler}The lighthouse key was brass.\n\n{filler}"));
    tale.put("canon/world/weather.md", &filler);
    tale.put("canon/acts/act-1/ch2/sc1-draft.md", "Odile turned the iron lighthouse key.\n");
    tale.set("max_context_tokens: 60000", "max_context_tokens: 4000");
    tale.mob("goto L5 --chapter 2").ok();
    assert!(tale.mob("context --json").json()["tokens"].as_u64().unwrap() <= 4_000);
    tale.mob("context").says("Left out: canon/world/weather.md");

    let model = tale.editors(|_| None);
    tale.answer("session --agents continuity", &["accept"])
        .ok()
        .says("Left out: canon/world/weather.md");
    assert!(model.asked()[0].prompt.contains("601| The lighthouse key was brass."));
    tale.mob("goto L5 --chapter 1").ok();
    tale.mob("context").exits(1).says("raise `max_context_tokens`");
}
