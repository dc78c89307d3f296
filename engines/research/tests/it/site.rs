//! A paper in the form that the operator's site wants.

use serde_json::json;

use crate::author::{cite, hire, reply};
use crate::home::{Home, PAPER, papers_committed};
use crate::writing::published;

/// Makes the site's check refuse a paper that has these words.
fn refuse(home: &Home, words: &str) {
    let body = format!(
        "while read -r line; do case $line in *'{words}'*) echo \"$2 has {words}\"; exit 1;; esac; done < \"$2\""
    );
    std::fs::rename(home.script("check", &body), home.site.path().join("check")).unwrap();
    home.set("check_command=./check --strict {file}");
}

#[test]
fn a_paper_gets_the_sites_front_matter_and_links_to_its_nearest_papers() {
    let home = Home::new();
    for (slug, more) in [
        ("bay-tides", "Tides in a bay"),
        ("bread", "Baking bread"),
        ("secret", "Tides\ndraft: true"),
    ] {
        home.site.commit_paper(slug, format!("---\ntitle: {more}\n---\n\nText.\n"));
    }
    let settings = "site_url = 'https://site.test/r/{slug}/'\ntitle_heading = false\n\
        front_matter.length = '{words}'\nfront_matter.description = '{description}'\n\
        front_matter.tags = ['research', '{slug}']\nfront_matter.date = '{date}T09:00:00Z'\n";
    home.config(settings.to_owned() + &home.read(home.state("config.toml")));
    let _model = hire(&home, |asked| reply(asked, &[]));
    home.ships();
    let paper = published(&home, PAPER);
    let (head, related) = (
        paper.split("## Summary").next(),
        paper.split("\n## ").find(|one| one.starts_with("Related")),
    );
    insta::assert_snapshot!(format!("{}{}", head.unwrap(), related.unwrap()));
}

#[test]
fn a_wrong_setting_of_the_site_is_named() {
    let home = Home::new();
    let settings = [
        "front_matter.lede={summary}",
        "front_matter.title=x",
        "site_url=site.test/{slug}",
        "words=20",
    ];
    let runs = settings.map(|setting| home.transcript(&[&["init", "--set", setting]]));
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn the_sites_complaint_goes_to_the_writer() {
    let home = Home::new();
    refuse(&home, "shape of a coast");
    let _model = hire(&home, |asked| {
        match asked.prompt.contains("tides.md has shape of a coast") {
            true => {
                json!({ "edits": [{ "sentence": 4, "replacement": [cite("A coast matters.", "")] }] })
            }
            false => reply(asked, &[]),
        }
    });
    home.ships();
    assert!(published(&home, PAPER).contains("A coast matters."));
    home.run(&["show", "tides"]).says("passed     site");
}

#[test]
fn the_sites_check_blocks_a_brief_until_its_owner_forces_it() {
    let home = Home::new();
    home.set("check_command=absent-check");
    home.tick().exits(1).says("absent-check");
    assert_eq!(home.show("tides")["status"], "in_flight");
    refuse(&home, "Fundy");
    home.tick().exits(1).says("is blocked").says("tides.md has Fundy");
    assert_eq!(papers_committed(&home.site), 0);
    home.run(&["approve", "tides", "--force"]).ok().says("overruling site");
    home.ships().says("the owner overruled site");
}
