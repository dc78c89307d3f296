//! The folder of sources: missing, thin, untidy and saved in other ways.

use std::fs;

use substrate::files::digest;
use substrate::testing::Sandbox;

use crate::home::{BINARY, EVIDENCE, Home, NOTES, PAPER};

#[test]
fn an_unset_or_missing_folder_is_named_and_starts_nothing() {
    let fresh = Sandbox::new(BINARY);
    fresh.run(&["init", "--create-repo", "site", "--set", "sources.search=[]"]).ok();
    fresh.run(&["add", "Tides"]).ok().says("sources.folder=DIR");
    assert_eq!(fresh.tick().ok().says("sources.folder=DIR").outcome(), "idle");
    fresh.run(&["doctor"]).exits(1).says("sources.folder=DIR");
    fresh
        .run(&["tick", "--set", "sources.folder=gone"])
        .exits(1)
        .says("cannot read the source folder");
    assert!(fresh.events("started").is_empty());
}

#[test]
fn a_topic_that_the_folder_lacks_is_blocked_and_the_next_ships() {
    let home = Home::new();
    home.run(&["add", "Volcanoes", "--tier", "S"]).ok();
    home.run(&["add", "Tides", "--slug", "hedged", "--tier", "A", "--profile", "hedged"])
        .ok()
        .says("will be blocked");
    home.tick().exits(1).says("do not cover the topic: no document has “volcanoes”");
    home.tick().exits(1).says("5 secondary sources and has 0");
    assert!(home.events("drafted").is_empty());
    home.ships();
    home.run(&["status", "--check"]).exits(1).says("research retry volcanoes");
}

#[test]
fn a_bibliography_in_the_folder_gives_a_file_its_authors_and_year() {
    let home = Home::new();
    let entry =
        "@book{k, title = {Lunar pull}, author = {Adler, Irene}, year = 1891, file = {moon.txt}}";
    home.write("notes/library.bib", entry);
    home.ships();
    let paper = home.read(home.site.path().join(PAPER));
    assert!(paper.contains("]: Irene Adler, *Lunar pull*, 1891.\n"), "{paper}");
}

#[test]
fn copies_count_once() {
    let home = Home::new();
    home.write(NOTES[0].0, NOTES[1].1);
    home.tick().exits(1).says("needs 3 sources and has 2");
}

#[test]
fn bad_files_are_named_and_the_rest_give_the_same_paper_however_they_are_saved() {
    let clean = Home::new();
    clean.ships();

    let home = Home::new();
    home.write(
        NOTES[0].0,
        format!("\u{feff}{}", NOTES[0].1.replace('\n', "\r\n").replace("title:", "Title:")),
    );
    home.write(NOTES[1].0, NOTES[1].1.trim_end());
    home.write(
        NOTES[2].0,
        format!("\u{feff}{}", NOTES[2].1)
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    home.write("notes/binary.md", b"Tides\0\0\xff");
    home.write("notes/broken.md", "---\ntitle: [\n---\nTides.");
    home.write("notes/minutes.docx", "PK");
    home.write(
        "notes/.trash/old.md",
        "Tides on Mars rise by 900 metres, more than those of any other planet near the Sun.",
    );
    fs::File::create(home.path("notes/huge.txt")).unwrap().set_len(17 << 20).unwrap();
    home.write(
        "private/log.md",
        "Tides hide the key of the boat house, which lies under the third stone.",
    );
    std::os::unix::fs::symlink("../private", home.path("notes/diary")).unwrap();
    std::os::unix::fs::symlink(".", home.path("notes/loop")).unwrap();
    home.ships();

    assert_eq!(home.read(home.site.path().join(PAPER)), clean.read(clean.site.path().join(PAPER)));
    let skipped: Vec<String> =
        home.events("skipped").into_iter().map(|entry| entry.detail).collect();
    assert_eq!(skipped.len(), 6, "{skipped:?}");
    for (file, cause) in [
        ("binary.md", "binary"),
        ("broken.md", "YAML"),
        ("minutes.docx", "not Markdown"),
        ("huge.txt", "16 MiB"),
        ("diary", "a link to a folder"),
        ("loop", "a folder above it"),
    ] {
        assert!(
            skipped.iter().any(|line| line.contains(file) && line.contains(cause)),
            "{skipped:?}"
        );
    }
}

#[test]
fn the_evidence_traces_each_claim_and_nothing_published_names_a_file() {
    let home = Home::new();
    home.ships();
    let [paper, text] = [PAPER, EVIDENCE].map(|file| home.read(home.site.path().join(file)));
    let evidence: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&evidence["version"], &evidence["paper_sha256"]),
        (&1.into(), &digest(&paper).into())
    );
    for claim in evidence["claims"].as_array().unwrap() {
        let support = &claim["support"][0];
        let source = evidence["sources"]
            .as_array()
            .unwrap()
            .iter()
            .find(|source| source["id"] == support["source"])
            .unwrap();
        let (_, note) = NOTES
            .iter()
            .find(|(_, note)| note.contains(source["title"].as_str().unwrap()))
            .unwrap();
        assert!(
            note.contains(support["passage"].as_str().unwrap()) && support["verdict"] == "quoted",
            "{claim}"
        );
    }
    assert!(
        ["notes/", "moon.txt", "café box"]
            .iter()
            .all(|path| !paper.contains(path) && !text.contains(path))
    );
}
