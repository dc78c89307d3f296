//! Which paper is rendered, and what happens when a render fails.

use crate::{Site, paper, pretend_to_encode};

#[test]
fn papers_of_one_day_are_rendered_alphabetically_and_the_rest_are_explained() {
    let site = Site::new("");
    site.commit("neap", &["Neap tides."]);
    site.commit("ebb", &["Ebb tides."]);
    site.repo.commit_paper("bare", "# Bare\n");
    site.repo.commit_paper("draft", "---\nstatus: draft\n---\n## Quotables\n\n- Unsure.\n");
    site.repo.write("content/whitepapers/a-new.md", paper("New", &["Uncommitted."]));

    assert_eq!(site.tick().ok().json()["subject"], "ebb");
    assert_eq!(site.tick().ok().json()["subject"], "neap");
    insta::assert_snapshot!(site.shown(&[
        "tick",
        "papers",
        "render draft",
        "render ebb",
        "render ebbb"
    ]));
}

#[test]
fn a_new_paper_is_rendered_before_the_backlog_whatever_its_date() {
    let site = Site::new("");
    let commit = |slug: &str, year: u32| {
        site.repo.commit_paper(
            slug,
            paper("Tides", &[slug]).replacen("title", &format!("date: {year}-01-01\ntitle"), 1),
        );
    };
    let next = || site.tick().ok().json()["subject"].clone();
    commit("ebb", 2023);
    commit("neap", 2025);
    commit("slack", 2024);
    assert_eq!(next(), "neap");
    commit("spring", 2001);
    assert_eq!([next(), next(), next()], ["spring", "slack", "ebb"]);
}

#[test]
fn a_held_paper_is_not_rendered_even_on_request() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.repo.commit("docs/embargo.md", "Not before 2030.\n");
    let hold =
        "[[hold]]\nslug = \"ebb\"\nuntil = 2030-01-01T00:00:00Z\nadr = \"docs/embargo.md\"\n";
    site.repo.commit("content/coordination/reel.toml", hold);
    site.tick().ok().says("1 held");
    site.run(&["render", "ebb", "--force"]).exits(1).says("hold");
    assert!(site.library().is_empty());
}

#[test]
fn a_renamed_paper_keeps_its_reel_and_its_skip() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.commit("neap", &["Neap tides."]);
    site.run(&["skip", "neap"]).ok();
    assert_eq!(site.settle(), 1);
    for slug in ["ebb", "neap"] {
        site.repo.git(&[
            "mv",
            &format!("content/whitepapers/{slug}.md"),
            &format!("content/whitepapers/{slug}-2.md"),
        ]);
    }
    site.repo.git(&["commit", "--quiet", "--message", "Rename"]);
    assert_eq!(site.settle(), 0);
    site.run(&["papers"]).ok().says("rendered as ebb").says("skipped");

    site.run(&["retry", "neap-2"]).ok().says("back in the queue");
    assert_eq!(site.tick().ok().json()["subject"], "neap-2");
}

#[test]
fn three_failures_set_a_paper_aside_until_it_changes_or_is_retried() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.script("ffprobe", "echo 0.5; echo 0.5");
    let fail_thrice =
        || (0..3).for_each(|_| drop(site.tick().exits(1).says("streams of [0.50, 0.50] seconds")));
    fail_thrice();
    site.tick().ok().says("1 set aside");
    site.run(&["status", "--check"]).exits(1).says("reel retry ebb");
    site.run(&["retry", "ebb"]).ok();
    fail_thrice();
    assert!(site.library().is_empty());

    pretend_to_encode(&site);
    assert_eq!(site.settle(), 0);
    site.commit("ebb", &["Ebb tides fall."]);
    assert_eq!(site.settle(), 1);
}

#[test]
fn a_missing_or_unfit_program_and_a_full_disk_use_no_attempt() {
    for (ffmpeg, cause) in [
        (None, "apt install ffmpeg"),
        (
            Some(r#"case "$*" in *-encoders) echo aac mjpeg;; *) exit 1;; esac"#),
            "no libx264 encoder",
        ),
        (Some("echo 'No space left on device' >&2; exit 1"), "free some disk space"),
    ] {
        let site = Site::new("");
        site.commit("ebb", &["Ebb tides."]);
        site.forbid("ffmpeg");
        ffmpeg.map(|body| site.script("ffmpeg", body));
        (0..4).for_each(|_| drop(site.tick().exits(1).says(cause)));
        site.run(&["doctor"]).exits(1);
        pretend_to_encode(&site);
        assert_eq!(site.settle(), 1);
    }
}

#[test]
fn an_encoder_that_dies_or_a_kill_in_mid_render_leaves_nothing_in_the_library() {
    for (fault, code) in [("echo broken >&2; exit 3", Some(1)), ("kill -9 $PPID", None)] {
        let site = Site::new("");
        site.commit("ebb", &["Ebb tides."]);
        let cases = format!(
            "*-encoders) echo libx264 aac mjpeg;; *libx264*) head -c 9999; {fault};; *) wc -c;;"
        );
        site.script("ffmpeg", &format!("case \"$*\" in {cases} esac"));
        let run = site.tick();
        assert_eq!(run.code, code, "{run}");
        assert!(code.is_none() || run.stdout.contains("exit code 3: broken"), "{run}");
        assert!(site.library().is_empty());

        pretend_to_encode(&site);
        assert_eq!(site.settle(), 1);
        assert!(!site.state("scratch").exists());
    }
}

#[test]
fn the_operator_names_quotables_by_the_numbers_that_preview_lists() {
    let site = Site::new("");
    site.commit("ebb", &["One.", "Two.", "Three.", "Four."]);
    insta::assert_snapshot!(site.shown(&[
        "preview ebb --quotables 4,2",
        "render ebb --quotables 5",
        "render ebb --quotables 2,2"
    ]));
    assert!(std::fs::read(site.state("previews/ebb.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(site.library().is_empty());
    site.run(&["render", "ebb", "--quotables", "4,2"]).ok();
    assert_eq!(site.numbers("ebb"), [4, 2]);
}

#[test]
fn a_fault_in_the_theme_is_named_and_costs_no_attempt() {
    let site = Site::new("");
    site.commit("ebb", &["Ebb tides."]);
    site.write("home/note.txt", "Neither a font nor a picture.");
    for (line, cause) in [
        ("style.font = \"note.txt\"", "is not a font"),
        ("style.font = \"gone.otf\"", "gone.otf"),
        ("style.logo = \"note.txt\"", "cannot use the logo"),
        ("style.text = \"gold\"", "is not a colour"),
        ("aspect = \"4:5\"", "16:9"),
        ("music = \"gone.mp3\"", "gone.mp3"),
        ("style.background_image = \"note.txt\"", "finds no picture"),
        ("slots = [\"5pm\"]", "not a time of day"),
        ("theme = \"dusk\"", "night"),
    ] {
        site.configure(line);
        site.tick().exits(1).says(cause);
    }
    site.configure("");
    assert_eq!(site.settle(), 1);
}
