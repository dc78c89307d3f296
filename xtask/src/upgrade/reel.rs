//! A library with one reel, whose note was edited, a skipped paper, and one that is still to render.

use std::fs;

use substrate::testing::{Repo, Sandbox};

use super::{Case, ending, paper, typed};

const LIBRARY: Case = Case {
    name: "reel-library",
    engine: "reel",
    leave: |home| {
        let site = home.repo("site");
        site.commit_paper("aldby", paper("Aldby", 3));
        site.commit_paper("brinholm", paper("Brinholm", 4));
        site.commit_paper("calmouth", "# Calmouth\n\n## Quotables\n\n1. Calmouth has 2 piers.\n");
        home.config(site.setting() + "voice = 'none'\n");
        typed(home, "render aldby --quotables 1").ok();
        typed(home, "skip brinholm").ok();
        let note = home.state("reels/aldby.md");
        home.write(&note, home.read(&note) + "\nPosted on Friday.\n");
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "papers",
        "preview aldby",
        "retry brinholm",
        "skip brinholm",
    ],
};

fn files_of_aldby(home: &Sandbox) -> Vec<Vec<u8>> {
    let ends = ["mp4", "jpg", "srt", "vtt", "md", "json"];
    ends.map(|end| fs::read(home.state(format!("reels/aldby.{end}"))).unwrap()).into()
}

#[test]
fn only_the_paper_without_a_reel_is_rendered_even_after_a_rename() {
    let home = LIBRARY.open();
    let (site, left) = (Repo::at(&home, "site"), files_of_aldby(&home));
    for slug in ["aldby", "brinholm"] {
        site.git(&[
            "mv",
            &format!("content/whitepapers/{slug}.md"),
            &format!("content/whitepapers/new-{slug}.md"),
        ]);
    }
    site.git(&["commit", "--quiet", "--message", "Rename"]);
    assert_eq!(home.settle(), 1);
    let videos = ["reels/aldby.mp4", "reels/calmouth.mp4"].map(|name| home.state(name));
    assert_eq!(ending(&home.state("reels"), ".mp4"), videos);
    assert!(files_of_aldby(&home) == left);
    assert!(home.read(home.state("reels/index.html")).contains("aldby.mp4"));

    let record = |slug| serde_json::from_str(&home.read(home.state(format!("reels/{slug}.json"))));
    let [then, now] =
        ["aldby", "calmouth"].map(|slug| super::shape::fields(&record(slug).unwrap()));
    let promised = ["version", "slug", "title", "commit", "voice", "duration", "quotables"];
    let is_promised = |field: &&String| promised.iter().any(|name| field[1..].starts_with(name));
    assert_eq!(Vec::from_iter(super::shape::missing(&then, &now).filter(is_promised)), [""; 0]);
}
