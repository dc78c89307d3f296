//! `import`, `canon draft` and `export`.

use serde_json::json;
use substrate::testing::Run;

use crate::support::*;

const BOOK: &str = "# Slack Water\n\nFor the ferry.\n\n## Chapter 1\n\nOdile rowed out at dawn.\n\n* * *\n\nShe owed Brann a boat.\n\n# Part Two\n\n## Chapter 2\n\nMiss Marchetti came home on Friday.\n";

#[test]
fn a_manuscript_comes_back_as_it_went_in() {
    let tale = Tale::new();
    tale.put("book.md", BOOK.replace('\n', "\r\n"));
    let before = tale.files();
    tale.mob("import book.md").ok().says("2 chapters, 3 scenes").says("L5 (Act2/Ch2/Sc1)");
    assert_eq!(tale.get("canon/acts/act-1/ch1/sc2-draft.md"), "She owed Brann a boat.\n");
    tale.mob("import book.md").ok().says("nothing was imported");
    assert_eq!(tale.mob("export").ok().stdout, BOOK);
    tale.mob("export ../out.md").ok();
    assert_eq!(tale.read("out.md"), BOOK);
    tale.mob("export book.md").exits(1).says("exists already");
    tale.mob("undo").ok();
    assert!(tale.files() == before);
}

#[test]
fn files_are_chapters_in_natural_order_and_import_can_start_the_story() {
    let tale = Tale::new();
    ["1", "10", "2"]
        .iter()
        .for_each(|n| drop(tale.write(format!("ch{n}.txt"), format!("Day {n} came."))));
    tale.run(&["--story", "fresh", "import", "ch1.txt", "ch10.txt", "ch2.txt"]).ok();
    let run = tale.run(&["--story", "fresh", "export"]).ok();
    in_order(
        &run.stdout,
        &["## Chapter 1\n\nDay 1 ", "## Chapter 2\n\nDay 2 ", "## Chapter 3\n\nDay 10 "],
    );
}

#[test]
fn a_word_document_goes_through_pandoc() {
    let tale = Tale::new();
    tale.put("book.docx", "");
    tale.mob("import book.docx").exits(1).says("pandoc");
    tale.allow("pandoc");
    let mut pandoc = tale.sealed("pandoc");
    pandoc.args(["--from=gfm", "--output=tale/book.docx"]);
    Run::of(pandoc, &BOOK.replace("* * *", r"\* \* \*")).ok();
    tale.mob("import book.docx").ok();
    assert_eq!(tale.mob("export").ok().stdout, BOOK);
}

#[test]
fn a_canon_is_drafted_from_real_quotations_only_and_page_by_page() {
    let tale = Tale::new();
    tale.put("book.md", BOOK);
    tale.mob("import book.md").ok();
    tale.mob("canon draft").exits(1).says("needs a model");
    let model = tale.editors(|asked| {
        if asked.prompt.contains("Group the names") {
            return Some(json!({"groups": [["Odile", "Miss Marchetti", "Queen Invented"]]}).into());
        }
        if asked.prompt.contains("cannot both be true") {
            return Some(json!({"conflicts": []}).into());
        }
        if asked.prompt.contains("brings to an end") {
            let endings = [(0, 1), (1, 0), (7, 9)].map(|(ended, by)| json!({"ended": ended, "by": by}));
            return Some(json!({"endings": endings}).into());
        }
        let first = asked.prompt.contains("at dawn");
        let (name, quote) = if first {
            ("Odile", "owed Brann a boat")
        } else {
            ("Miss Marchetti", "came home on Friday")
        };
        let note = json!({"text": "So it goes.", "quote": quote});
        let invented = json!({"text": "She has wings.", "quote": "spread her wings"});
        let facts = [&note, &invented]
            .map(|note| json!({"about": name, "kind": "character", "note": note}));
        Some(json!({
            "intent": note, "value_shift": note, "cause": note, "scenes": [note], "facts": facts,
            "events": [{"when": "Friday", "note": note}],
            "relationships": [{"from": name, "rel": if first { "owes" } else { "opposes" }, "to": "Brann", "note": note}],
        }).into())
    });
    let before = tale.files();
    tale.mob("canon draft").ok().says("proposes 7 files").says("Discarded 2 notes");
    assert!(tale.files() == before);

    tale.put("canon/timeline.md", "Mine.\n");
    tale.answer("canon draft", &["reject", "all"]).ok().says("canon draft of 5 files");
    assert_eq!((model.asked().len(), tale.get("canon/timeline.md")), (5, "Mine.\n".to_owned()));
    assert!(!tale.path("tale/canon/acts/act-1-outline.md").exists());
    let page = tale.get("canon/characters/odile.md");
    in_order(
        &page,
        &[
            "Also called: Miss Marchetti.\n",
            "ch1/sc2-draft.md#L1: “owed Brann a boat”",
            "ch2/sc1-draft.md#L5",
        ],
    );
    assert!(!page.contains("wings"));
    tale.mob("relationships")
        .says("owes | Brann | Act1/Ch1 | Act2/Ch2 |")
        .says("opposes | Brann | Act2/Ch2 |  |");
    tale.mob("check").ok().says("0 errors, 0 warnings");
    tale.mob("session Act1/Ch1").ok().says("fits the template");
}

#[test]
fn any_shells_order_becomes_a_readers() {
    let english = ["ch10.txt", "ch11.txt", "ch1.txt", "ch2.txt", "Prologue.txt"];
    let spelled = [
        "Chapter Eleven.txt",
        "Chapter One.txt",
        "Chapter Ten.txt",
        "Chapter Two.txt",
        "Prologue.txt",
    ];
    for (names, days) in [(english, [10, 11, 1, 2, 0]), (spelled, [11, 1, 10, 2, 0])] {
        let tale = Tale::new();
        names
            .iter()
            .zip(days)
            .for_each(|(name, day)| drop(tale.write(name, format!("Day {day} came."))));
        tale.run(&[&["--story", "tale", "import"][..], &names].concat()).ok();
        in_order(&tale.mob("export").stdout, &["Day 0 ", "Day 1 ", "Day 2 ", "Day 10 ", "Day 11 "]);
    }
}

#[test]
fn a_folder_of_scenes_keeps_its_titles_and_commands_take_them() {
    let tale = Tale::new();
    for (path, text) in [
        ("Part One/01 Prologue/1 Wreck.txt", "\tThe brig broke up.\n\tNobody saw it.\n"),
        ("Part One/02 Chapter 1/1 Dawn.txt", "\tOdile rowed out.\n"),
        ("Part One/02 Chapter 1/2 The Bell.txt", "\tThe bell rang twice.\n"),
        ("Part Two/Chapter 2/Home.txt", "\tShe came home.\n"),
        ("cover.png", "PNG"),
    ] {
        tale.write(format!("book/{path}"), text);
    }
    insta::assert_snapshot!(tale.shown(&[
        "import|book",
        "export",
        "export|--only|Chapter One",
        "export|--only|the bell",
        "goto|chapter 1, scene 2",
        "export|--only|Chapter 9",
        "import|book",
    ]));
    tale.answer("session next", &["accept", "yes"])
        .ok()
        .says("Prologue.")
        .says("Next: `mob session Act1/Ch2/Sc1` (Chapter 1, scene 1)");
    tale.mob("contents").ok().says("Wreck  [reviewed]").says("Dawn  [not reviewed]");
}

#[test]
fn a_long_book_with_no_chapters_gets_a_warning() {
    let tale = Tale::new();
    tale.put("book.txt", "The tide came in again.\n\n".repeat(4_500));
    tale.mob("import book.txt").ok().says("came out as one chapter of 22,500 words");
}

#[test]
fn citations_follow_their_words_and_a_source_may_list_files() {
    let tale = Tale::at_scene();
    tale.put("canon/acts/act-1/ch1/sc2-draft.md", "A gull cried.\n");
    tale.put(
        "canon/timeline.md",
        format!(
            "- ({SCENE}#L1: “bell rang”), ({SCENE}#L1: “gull cried”)\n- ({SCENE}#L1: “a whale”)\n"
        ),
    );
    let row = format!(
        "{{id: r1, from: a, to: a, rel: owes, source: \"{SCENE}#L5, canon/index.md; canon/gone.md\"}}"
    );
    tale.put(RELATIONSHIPS, format!("entities: {{a: {{}}}}\nrelationships:\n- {row}\n"));
    insta::assert_snapshot!(tale.shown(&["check|--fix", "check", "undo"]));
}

#[test]
fn act_two_is_never_started_beside_its_parts() {
    let tale = Tale::new();
    ["1", "2a", "2b"]
        .iter()
        .for_each(|act| tale.put(&format!("canon/acts/act-{act}-outline.md"), "A plan.\n"));
    tale.put("canon/acts/act-2b/ch7-outline.md", "A plan.\n");
    tale.answer("session Act1", &["skip", "commit"]).ok().says("mob session Act2a");
    tale.mob("session Act2/Ch7").ok().says("act-2b/ch7-outline.md");
    tale.set("act: 1", "act: 2");
    tale.mob("context").ok().says("L3 (Act2a)");
}
