//! The opening, the ending, and whose name and address a reel carries.

use crate::Site;

#[test]
fn a_reel_opens_on_a_finding_and_leads_to_its_paper() {
    let site = Site::new("site_url = 'https://www.example.org/research/{page}/'");
    let paper = crate::paper(
        "Tides",
        &[
            "The pier is old.",
            "Per the Tide Board, 40% of berths dry out at low water, and @pilots wait.",
        ],
    );
    site.repo.commit_paper("ebb", paper.replacen("title", "slug: low water\ntitle", 1));
    site.tick().ok();
    insta::assert_snapshot!(
        site.without_commit(&(site.read("ebb.md") + &site.read("ebb.vtt")))
            .replace('\u{2060}', "·")
    );

    site.run(&["render", "ebb", "--force", "--hook", " Who  drained <it>? "]).ok();
    assert_eq!(site.record("ebb")["opening"], "Who drained <it>?");
    assert!(site.read("ebb.md").contains("description\n\n```text\nWho drained ‹it›?\n"));
    site.run(&["preview", "ebb", "--hook", " "]).exits(2).says("1 to 200 characters");
    site.run(&["tick", "--set", "site_url=https://example.org/{name}"]).exits(2).says("{slug}");
}

#[test]
fn a_source_is_not_credited_with_the_authors_own_words() {
    let site = Site::new("");
    let text = "# Tides\n\n## Quotables\n\n- Charts are free[^1]; the real prize is the pilot who reads them.\n- Two in three berths are silted.[^1]\n\n\
        [^1]: Tide Board (2025), *Annual report*. https://example.org/tides\n";
    site.repo.commit_paper("ebb", text);
    let shown = site.run(&["preview", "ebb", "--json"]).ok().json();
    assert_eq!(
        [&shown["quotables"][0]["source"], &shown["quotables"][1]["source"]]
            .map(|name| name.as_str()),
        [None, Some("Tide Board")]
    );
}
