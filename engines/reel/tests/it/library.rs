//! What is saved, and what is never replaced.

use std::fs;

use crate::{Site, paper};

#[test]
fn a_reel_comes_with_its_record_subtitles_note_and_gallery() {
    let site = Site::new("");
    site.commit("ebb", &["It cost **$94 million**.", "Ebb tides."]);
    let outputs = site.tick().ok().json()["outputs"].clone();
    assert_eq!(
        site.library(),
        ["ebb.jpg", "ebb.json", "ebb.md", "ebb.mp4", "ebb.srt", "ebb.vtt", "index.html"]
    );
    assert_eq!(outputs[0], site.file("ebb.mp4").to_str().unwrap());

    let record = site.record("ebb");
    assert_eq!(record["commit"], site.repo.git(&["rev-parse", "HEAD"]));
    let (first, second) = (&record["quotables"][0], &record["quotables"][1]);
    // A figure counts as one word, so the sentence fits on one card.
    for shown in [&first["text"], &first["cards"][0]["text"]] {
        assert_eq!(shown, "It cost $94 million.");
    }
    let gap =
        second["cards"][0]["start"].as_f64().unwrap() - first["cards"][0]["end"].as_f64().unwrap();
    assert!((gap - 0.4).abs() < 0.002, "{gap}");
    insta::assert_snapshot!(site.read("ebb.srt"));
    assert!(site.read("index.html").contains(r#"src="ebb.mp4""#));
}

#[test]
fn markup_in_a_paper_stays_text_in_the_note_and_the_gallery() {
    let site = Site::new("");
    site.repo
        .commit_paper("a #1: b", paper("<b>\"Tides\"", &["`<script>` ```` ``` ```` #ebb `[[x]]`"]));
    site.tick().ok();
    let gallery = site.read("index.html");
    assert!(!gallery.contains("<b>") && gallery.matches("<script>").count() == 1, "{gallery}");
    assert!(gallery.contains(r#"src="a%20%231%3A%20b.mp4""#));
    let note = site.read("a #1: b.md");
    assert!(note.contains(r#"title: "<b>\"Tides\"""#) && note.contains("\n````text\n"), "{note}");
    assert!(note.contains(r"\<script\> \`\`\` \#ebb \[\[x\]\]"), "{note}");
}

#[test]
fn an_edited_note_and_a_foreign_gallery_are_kept() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.write(site.file("index.html"), "Mine.");
    site.tick().ok();
    site.commit("ebb", &["Ebb tides fall."]);
    site.run(&["render", "ebb", "--force"]).ok();
    assert!(site.read("ebb.md").contains("Ebb tides fall."));

    site.write(site.file("ebb.md"), "My caption.");
    site.commit("ebb", &["Ebb tides rise."]);
    site.run(&["render", "ebb", "--force"])
        .ok()
        .says("ebb.md was written or edited by someone else");
    assert_eq!([site.read("ebb.md"), site.read("index.html")], ["My caption.", "Mine."]);
    assert!(site.read("ebb.srt").contains("rise"));
}

#[test]
fn a_foreign_file_holds_back_only_its_own_paper() {
    for name in ["ebb.mp4", "ebb.jpg", "ebb.json"] {
        let site = Site::new("");
        site.commit("ebb", &["Ebb tides."]);
        site.commit("neap", &["Neap tides."]);
        site.write(site.file(name), "{}");
        assert_eq!(site.settle(), 1);
        site.run(&["render", "ebb", "--force"]).exits(1).says(name);
        site.run(&["status", "--check"]).exits(1).says(name);
        assert_eq!(site.read(name), "{}");

        fs::remove_file(site.file(name)).unwrap();
        assert_eq!(site.settle(), 1);
    }
}

#[test]
fn our_files_are_known_without_the_record_or_without_the_ledger() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.tick().ok();
    fs::remove_file(site.file("ebb.json")).unwrap();
    assert_eq!(site.settle(), 1);

    fs::remove_file(site.state("reels.json")).unwrap();
    site.commit("copy", &["Ebb tides."]);
    assert_eq!(site.settle(), 0);
    site.run(&["render", "ebb", "--force"]).ok();
}

#[test]
fn a_configured_library_must_exist() {
    let site = Site::new("library = \"vault/Reels\"");
    site.commit("ebb", &["Ebb tides."]);
    site.tick().exits(1).says("vault/Reels is missing");
    fs::create_dir_all(site.home().join("vault/Reels")).unwrap();
    site.tick().ok();
    assert!(site.home().join("vault/Reels/ebb.mp4").is_file());
}

#[test]
fn an_empty_mount_point_is_waited_for_and_another_library_is_filled() {
    let site = Site::new("library = \"vault\"");
    let (vault, away) = (site.home().join("vault"), site.path("away"));
    fs::create_dir(&vault).unwrap();
    site.commit("ebb", &["Ebb tides."]);
    site.settle();
    site.commit("neap", &["Neap tides."]);
    fs::rename(&vault, &away).unwrap();
    fs::create_dir(&vault).unwrap();
    (0..4).for_each(|_| drop(site.tick().exits(75).says("may not be mounted")));
    fs::remove_dir(&vault).unwrap();
    fs::rename(&away, &vault).unwrap();
    assert_eq!(site.settle(), 1);

    fs::remove_dir_all(&vault).unwrap();
    fs::create_dir(&vault).unwrap();
    site.run(&["render", "ebb", "--force"]).ok();
    assert_eq!(site.settle(), 1);
    fs::create_dir(&away).unwrap();
    site.configure("library = \"../away\"");
    assert_eq!(site.settle(), 2);
}

#[test]
fn status_lists_reels_whose_paper_has_changed_or_gone() {
    let site = Site::new("");
    for slug in ["ebb", "neap", "slack", "spring"] {
        site.commit(slug, &[slug]);
    }
    assert_eq!(site.settle(), 4);
    site.commit("ebb", &["flood"]);
    site.repo.commit_paper("neap", paper("Retitled", &["neap"]));
    site.repo.git(&["rm", "--quiet", "content/whitepapers/slack.md"]);
    site.repo.git(&["commit", "--quiet", "--message", "Withdraw"]);

    insta::assert_snapshot!(site.shown(&["status"]));
    assert_eq!(site.settle(), 0);
}
