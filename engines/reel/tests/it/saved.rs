//! Files as people save them, and input beyond the limits.

use substrate::testing::saved_forms;

use crate::{Site, paper};

#[test]
fn a_paper_gives_the_same_cards_however_it_was_saved() {
    let site = Site::new("");
    let quotable = "The café’s pier floods twice.";
    for (form, saved) in saved_forms(&paper("Tides", &[quotable])) {
        site.repo.commit_paper("marée haute", saved);
        let shown = site.run(&["preview", "Mare\u{301}e haute.md", "--json"]).ok().json();
        assert_eq!(shown["quotables"][0]["text"], quotable, "{form}");
    }
}

#[test]
fn a_font_a_logo_or_a_voice_beyond_its_limit_is_refused_by_name() {
    let site = Site::new("");
    site.commit("tides", &["The pier floods."]);
    site.oversized("huge");
    site.pipe("pipe");
    site.write("photo.png", b"\xff\xd8\xff\xe0\0\x10JFIF\0");
    site.write("vast.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\xff\xff\0\0\xff\xff");
    for (setting, code, cause) in [
        ("style.font=huge", 1, "huge: it is larger than the 64 MiB limit"),
        ("style.font=pipe", 1, "pipe: it is a pipe"),
        ("style.logo=huge", 1, "huge: it is larger than the 16 MiB limit"),
        ("style.logo=photo.png", 1, "photo.png: it is not a PNG"),
        ("style.logo=vast.png", 1, "65535×65535 is over the limit of 25 megapixels"),
        ("voice=command:cat /dev/zero", 1, "`cat` printed more than the 64 MiB limit"),
        ("speech.url=nowhere", 2, "--set: `speech.url`"),
    ] {
        site.run(&["tick", "--set", setting]).exits(code).says(cause);
    }
}
