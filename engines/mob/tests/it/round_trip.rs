//! Later drafts, and Word files that go out and come home.

use proptest::{collection::vec, prelude::*, test_runner};

use crate::support::*;

const BOOK: &str = "# Ebb\n\nOdile rowed out at dawn, *very slowly*, past the reef.\n\nThe bell rang twice.\n\n\
    # Flood\n\nShe owed Brann a boat and a winter of oil.\n\n# Slack\n\nThe ferry came home with its lamps unlit.\n";

fn imported(book: &str) -> Tale {
    let tale = Tale::new();
    tale.put("book.md", book);
    tale.mob("import book.md").ok();
    tale
}

/// A Word file made from pandoc's Markdown, in which `EMPTY` is an empty paragraph.
fn word_file(tale: &Tale, name: &str, text: &str) {
    tale.allow("pandoc");
    tale.pandoc(&format!("--output={name}"), &text.replace("EMPTY", "```{=openxml}\n<w:p/>\n```"));
}

/// Makes `back.docx`: the story's one export, with `text` in place of its own.
fn edited_in_word(tale: &Tale, text: &str) {
    let drafts = std::fs::read_dir(tale.path("tale/.mob/drafts")).unwrap();
    let mut drafts = drafts.map(|file| file.unwrap().path());
    let draft = drafts.find(|path| !path.ends_with("imported.json")).unwrap();
    let name = draft.file_stem().unwrap().display();
    word_file(tale, "back.docx", &format!("---\nmob-draft: \"{name}\"\n---\n{text}"));
}

#[test]
fn a_later_draft_adds_cuts_and_changes_in_place_and_all_that_names_a_chapter_follows_it() {
    let tale = imported(BOOK);
    let _model = tale.editors(|asked| {
        (asked.role == "prose_crafter")
            .then(|| citing("canon/acts/act-1/ch2/sc1-draft.md", "a boat", "winter", "year"))
    });
    tale.answer("session Flood/1", &["accept", "park", "yes"]).ok();
    tale.put(
        "canon/timeline.md",
        "- Act1/Ch2: (canon/acts/act-1/ch2/sc1-draft.md#L3: “owed Brann”)\n",
    );
    tale.put(SCENE, tale.get(SCENE).replace("twice", "thrice").replace("dawn", "noon"));
    let later = BOOK
        .replace("dawn", "dusk")
        .replace("# Flood", "# Fog\n\nNothing moved for a week.\n\n# Flood");
    tale.put("book.md", later.split("# Slack").next().unwrap());
    let before = tale.files();
    insta::assert_snapshot!(tale.shown(&[
        "import|tale/book.md",
        "export",
        "contents",
        "parked",
        "check"
    ]));
    assert_eq!(
        tale.get("canon/timeline.md"),
        "- Act1/Ch3: (canon/acts/act-1/ch3/sc1-draft.md#L3: “owed Brann”)\n"
    );
    tale.mob("undo").ok();
    assert!(tale.files() == before);

    tale.mob("import book.md").ok();
    tale.answer("session Ebb/1", &["accept", "accept", "commit"]).ok();
    assert!(tale.get(SCENE).contains("at noon"));
}

#[test]
fn a_no_break_space_does_not_hide_a_heading() {
    imported(&BOOK.replace("# ", "#\u{a0}")).mob("contents").says("3 chapters");
}

#[test]
fn one_chapter_leaves_the_others_and_a_second_book_replaces_none() {
    let tale = imported(
        "# Chapter 1\n\nOdile rowed out at dawn past the reef.\n\n# Chapter 2\n\nShe owed Brann a boat.\n",
    );
    tale.put("one.md", "# Chapter 1\n\nOdile rowed out at dawn past the buoy.\n");
    tale.put("sequel.md", "# Chapter 1\n\nSnow fell.\n\n# Chapter 2\n\nIt thawed.\n");
    tale.mob("import one.md").ok().says("left as they are: 1 chapter");
    tale.mob("import sequel.md").ok();
    in_order(&tale.mob("export").stdout, &["the buoy", "a boat", "Snow", "thawed"]);
}

#[test]
fn an_edit_goes_with_a_paragraph_that_the_draft_has_moved() {
    let tale = imported(BOOK);
    tale.put(SCENE, tale.get(SCENE).replace("twice", "thrice"));
    tale.put("book.md", BOOK.replace("The bell rang twice.\n\n", "") + "\nThe bell rang twice.\n");
    tale.mob("import book.md").ok();
    assert!(tale.mob("export").stdout.ends_with("unlit.\n\nThe bell rang thrice.\n"));
    tale.mob("parked").says("Nothing is parked");
}

#[test]
fn an_editors_marks_wait_for_the_author_and_go_back_to_word_under_their_names() {
    let tale = Tale::new();
    let marked = r#"% Slack Water

# Chapter 1

Odile rowed out at [dawn]{.deletion author="Noor"}[dusk]{.insertion author="Noor"}, *very slowly*, past the old black reef[, again]{.insertion author="Noor"}.

[Too loud?]{.comment-start id="1" author="Wen"}The bell rang[]{.comment-end id="1"} twice.

EMPTY

> A letter came.

Fog fell.

EMPTY

Night came.
"#;
    word_file(&tale, "in.docx", marked);
    tale.mob("import in.docx").ok().says("3 comments to rule on");
    assert!(tale.get(SCENE).contains("at dawn, *very slowly*, past the old black reef.\n"));
    let _model = tale.editors(|asked| {
        (asked.role == "prose_crafter").then(|| comment("slowly*, past", "fast*.\n\nShe passed"))
    });
    let answers = ["accept", "all", "park Perhaps.", "another", "accept", "commit"];
    tale.answer("session Act1/Ch1/Sc1", &answers)
        .ok()
        .says("Now speaking as Noor")
        .says("Staged 2 changes");
    tale.mob("export --track-changes out.docx").ok();

    let read = |changes: &str| {
        tale.pandoc(&format!("--track-changes={changes} -s --to=markdown --wrap=none out.docx"), "")
    };
    let original = tale.pandoc("--track-changes=reject -s --to=markdown --wrap=none in.docx", "");
    assert_eq!(read("reject"), original);
    assert!(
        read("accept")
            .contains("at dusk, *very* *fast*.\n\nShe passed the old black reef, again.\n")
    );
    insta::assert_snapshot!(read("all"));
    tale.mob("import out.docx").ok().says("nothing was imported");

    // Noor goes on in the same file, and only her new change waits.
    let new = r#"[Fog]{.deletion author="Noor"}[Snow]{.insertion author="Noor"} fell"#;
    let text = read("all").replace("Fog fell", new).replace("Night came", "* * *\n\nNight came");
    let date = text.split("date=\"").nth(1).unwrap().split('"').next().unwrap();
    edited_in_word(&tale, &format!("\n---\nmob-exported: '{date}'\n---\n\n{text}"));
    let before = tale.get(SCENE);
    tale.mob("import back.docx").ok().says("1 comment to rule on");
    assert_eq!(tale.get(SCENE), before);
    tale.mob("parked").says("Change “Fog” to “Snow”");
}

#[test]
fn a_change_rejected_in_word_is_rejected_in_the_story() {
    let tale = imported(BOOK);
    tale.put(SCENE, tale.get(SCENE).replace("twice", "thrice"));
    tale.allow("pandoc");
    tale.mob("export out.docx").ok();
    edited_in_word(&tale, BOOK);
    tale.mob("import back.docx").ok().says("[-thrice-]{+twice+}");
}

#[test]
fn what_word_cannot_hold_stays_in_the_story_when_the_file_comes_home() {
    let book = BOOK
        .replace("at dawn, *very slowly*,", "at\ndawn, _very slowly_,")
        .replace("twice.", "twice. <!-- Cut this? -->");
    let tale = imported(&book);
    tale.allow("pandoc");
    tale.mob("export out.docx").ok();
    tale.mob("import out.docx").ok().says("nothing was imported");
    edited_in_word(&tale, &BOOK.replace("dawn", "dusk"));
    tale.mob("import back.docx").ok();
    let scene = tale.get(SCENE);
    assert!(scene.contains("dusk") && scene.contains("twice. <!-- Cut this? -->"), "{scene}");
    tale.mob("parked").says("Nothing is parked");
}

#[test]
fn each_format_is_what_its_name_says_and_reads_back() {
    let tale = imported(&format!(
        "---\ntitle: Slack Water\n---\n\n{}",
        BOOK.replace("The bell", "* * *\n\nThe bell")
    ));
    tale.allow("pandoc");
    for format in ["docx", "odt", "rtf", "epub"] {
        tale.mob(&format!("export out.{format}")).ok();
        tale.run(&["--story", format, "import", &format!("tale/out.{format}")])
            .ok()
            .says("3 chapters, 4 scenes");
        tale.run(&["--story", format, "export"])
            .says("Slack Water")
            .says("dawn, *very slowly*, past");
    }
    tale.put("marked.rtf", r"{\rtf1 A {\revised new} word.\par}");
    insta::assert_snapshot!(tale.shown(&[
        "export|tale/out.odt",
        "export|out.pdf",
        "export|--track-changes|out.odt",
        "import|tale/marked.rtf"
    ]));
}

#[test]
fn a_pdf_engine_that_fails_gives_way_to_the_next() {
    let tale = imported(BOOK);
    tale.allow("pandoc");
    tale.script("xelatex", "exit 1");
    tale.mob("export out.pdf").exits(1).says("xelatex cannot set the book");
    tale.script("weasyprint", r#"for last; do :; done; echo %PDF > "$last""#);
    tale.mob("export out.pdf").ok();
    assert_eq!(tale.get("out.pdf"), "%PDF\n");
}

/// What one side does to a paragraph.
#[derive(Debug, Clone, Copy)]
enum Touch {
    Leave,
    Reword(usize),
    Cut,
    /// Adds a paragraph, a scene or a chapter after it.
    Follow(usize),
}

fn touch() -> impl Strategy<Value = Touch> {
    prop_oneof![6 => Just(Touch::Leave), 3 => (0..16_usize).prop_map(Touch::Reword), 1 => Just(Touch::Cut), 1 => (0..3_usize).prop_map(Touch::Follow)]
}

/// Three chapters of six paragraphs, in which no word comes twice. Each new word begins with `side`.
fn chapters(touches: &[Touch], side: &str, may_divide: bool) -> Vec<String> {
    let paragraph = |(n, touch): (usize, &Touch)| {
        let word = |k: usize| {
            if matches!(touch, Touch::Reword(at) if *at == k) {
                format!("{side}{n}x")
            } else {
                format!("w{n}x{k}")
            }
        };
        let own = format!("{}.\n\n", (0..16).map(word).collect::<Vec<_>>().join(" "));
        match touch {
            Touch::Cut if n % 6 > 2 => String::new(),
            Touch::Follow(kind) => {
                let opening =
                    ["", "* * *\n\n", "# Interlude\n\n"][if may_divide { *kind } else { 0 }];
                format!("{own}{opening}{side}{n}x came.\n\n")
            }
            _ => own,
        }
    };
    let paragraphs: Vec<_> = touches.iter().enumerate().map(paragraph).collect();
    paragraphs
        .chunks(6)
        .zip(1..)
        .map(|(own, n)| format!("# Chapter {n}\n\n{}", own.concat()))
        .collect()
}

proptest! {
    #![proptest_config(test_runner::Config {
        cases: 16,
        rng_seed: test_runner::RngSeed::Fixed(23),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Default::default()
    })]

    #[test]
    fn import_edit_import_export_loses_nothing(ours in vec(touch(), 18), theirs in vec(touch(), 18)) {
        let tale = imported(&chapters(&[Touch::Leave; 18], "", false).concat());
        let (story, draft) = (chapters(&ours, "ours", false), chapters(&theirs, "theirs", true).concat());
        story.iter().zip(1..).for_each(|(text, n)| tale.put(&format!("canon/acts/act-1/ch{n}/sc1-draft.md"), text));
        tale.put("book.md", &draft);
        let before = tale.files();
        tale.mob("import book.md").ok();
        let (book, parked) = (tale.mob("export").ok().stdout, tale.mob("parked").ok().stdout);

        let words = |text: &str| -> Vec<String> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.contains('x')).map(str::to_owned).collect()
        };
        let (book, story, draft) = (words(&book), words(&story.concat()), words(&draft));
        let wanted = draft.iter().filter(|word| word.starts_with("theirs") || story.contains(word));
        let mut rest = book.iter();
        for word in wanted {
            prop_assert!(rest.any(|own| own == word), "{word} is lost or out of order");
        }
        for word in story.iter().filter(|word| word.starts_with("ours")) {
            prop_assert!(book.contains(word) || parked.contains(word), "{word} is lost");
        }
        for word in &book {
            prop_assert!(draft.contains(word) || word.starts_with("ours"), "{word} was cut from the draft");
            prop_assert_eq!(book.iter().filter(|own| *own == word).count(), 1);
        }
        tale.mob("import book.md").ok().says("nothing was imported");
        if tale.files() != before {
            tale.mob("undo").ok();
            prop_assert!(tale.files() == before);
        }
    }
}
