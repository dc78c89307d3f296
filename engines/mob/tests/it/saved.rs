//! Files as people save them, and input beyond the limits.

use substrate::testing::{Run, saved_forms};

use crate::support::{RELATIONSHIPS, SCENE, STATE, Tale};

#[test]
fn a_manuscript_reads_alike_however_it_was_saved() {
    let book = "CHAPTER 1\n\nZoë rowed “out”.\n\n* * *\n\nShe slept.\n\nchapter two\n\nHome.\n";
    for (form, saved) in saved_forms(book) {
        let tale = Tale::new();
        tale.put("le café.txt", saved);
        tale.run(&["--story", "tale", "import", "tale/le café.txt"])
            .ok()
            .says("2 chapters, 3 scenes");
        assert_eq!(tale.mob("export").ok().stdout, book, "{form}");
    }
}

#[test]
fn the_canon_reads_alike_however_it_was_saved() {
    let state = "Position:\n  LEVEL: “l5”\n";
    let rows = "Entities:\n  zoe: {aliases: [Zoë]}\nRelationships:\n  - {id: r1, From: ZOË, to: zoe, \
                rel: trusts, source: canon/world/the café.md#Tides}\n";
    let page =
        "(canon/world/the café.md#TIDES: \"Zoë’s boat\")\n(canon/world/the café.md: “a raft”)\n";
    let tale = Tale::at_scene();
    tale.put("canon/world/the cafe\u{301}.md", "# Tides\n\nZoe\u{308}'s boat is here.\n");
    tale.litter("tale/canon/world", "bay.md");
    tale.litter("tale/canon/acts/act-1/ch1", "sc1-draft.md");
    let [states, rows, pages] = [state, rows, page].map(saved_forms);
    for ((form, state), ((_, rows), (_, page))) in
        states.into_iter().zip(rows.into_iter().zip(pages))
    {
        tale.put(STATE, state);
        tale.put(RELATIONSHIPS, rows);
        tale.put("canon/timeline.md", page);
        let run = tale.mob("check").exits(1).says("3 citations: 1 error, 0 warnings");
        assert!(run.stdout.contains("timeline.md, line 2"), "{form}: {run}");
        tale.mob("context").ok().says("L5 (Act1/Ch1/Sc1)");
    }
    tale.put(SCENE, "At dawn Zoe\u{308} rowed.\n");
    let heard = tale.answer("session", &["accept"]).ok();
    assert!(!heard.stdout.contains("not in the canon"), "{heard}");
}

#[test]
fn what_is_too_large_or_is_not_text_is_refused_by_name() {
    let tale = Tale::at_scene();
    tale.oversized("tale/huge.md");
    tale.oversized("tale/huge.docx");
    tale.put("book.docx", "PK");
    tale.put("book.txt", r"{\rtf1\ansi Chapter 1}");
    tale.put("book.pages", "PK\x03\x04");
    tale.script("pandoc", "cat /dev/zero");
    for (line, cause) in [
        ("import huge.md", "huge.md: it is larger than the 16 MiB limit"),
        ("import huge.docx", "huge.docx: it is larger than the 64 MiB limit"),
        ("import book.docx", "book.docx: `pandoc` printed more than the 64 MiB limit"),
        ("import book.txt", "book.txt: it is rich text"),
        ("import book.pages", "book.pages: it is a Word, Pages"),
        ("session --input huge.md", "huge.md: it is larger than the 16 MiB limit"),
        ("export huge.md", "huge.md exists already"),
    ] {
        tale.mob(line).exits(1).says(cause);
    }
    Run::of(tale.at_home("session"), &"a".repeat(17 << 20))
        .exits(1)
        .says("standard input")
        .says("16 MiB");
    tale.pipe("tale/canon/pipe.md");
    tale.mob("check").exits(1).says("pipe.md: it is a pipe");
}
