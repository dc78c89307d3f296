//! Files as people save them, and input beyond the limits.

use substrate::testing::{Run, saved_forms};

use crate::site::{DAY, Site, paper, path, quotables};

fn previewed(site: &Site, slug: &str) -> String {
    site.run(&["preview", slug, "--json"]).ok().json()["quotables"].to_string()
}

#[test]
fn a_paper_a_hold_and_a_blocklist_read_alike_however_they_were_saved() {
    let text = paper(1).replace("dredging", "the café").replace("title:", "TITLE:");
    let text = text.replace("Quotable Findings", "QUOTABLE FINDINGS");
    let hold = "[[Hold]]\nSlug = “ZOË”\nuntil\u{a0}= 2027-01-31\nadr = ‘README.md’\n";
    let block = "[[block]]\npattern = “\\bcafé\\b”\ncategory = 'c'\nreason = 'r'\ntier = 'LOOSE'\n";
    let expected = serde_json::json!(quotables(1)[..2]).to_string();
    let site = Site::new(0, "");
    site.litter("site/content/whitepapers", "gauge-1.md");
    let [papers, holds, blocks] = [&text, hold, block].map(saved_forms);
    for ((form, paper), ((_, hold), (_, block))) in
        papers.into_iter().zip(holds.into_iter().zip(blocks))
    {
        site.repo.write("content/whitepapers/Zoe\u{308}.MD", paper);
        site.repo.write("content/coordination/xpost.toml", hold);
        site.write(site.state("blocklist.toml"), block);
        site.commit_all();
        let listed = site.xpost("papers --json").json();
        assert_eq!(listed.as_array().unwrap().len(), 1, "{form}");
        assert_eq!(listed[0]["title"], "Tides at gauge 1", "{form}");
        assert_eq!(listed[0]["reason"], "held until 2027-01-31T00:00:00Z (README.md)", "{form}");
        assert_eq!(previewed(&site, "zoë"), expected, "{form}");
    }
    site.write(site.state("blocklist.toml"), block.replace('é', "e\u{301}"));
    assert_eq!(previewed(&site, "zoë"), expected);
}

#[test]
fn an_edit_may_come_back_in_another_form_and_with_smart_dashes() {
    let site = Site::new(1, "");
    site.settle();
    site.script("editor", "cat saved.txt > \"$1\"");
    let [first, second, _] = quotables(1);
    for (n, (form, saved)) in
        saved_forms(&format!("{first}\n—\n{second}\n")).into_iter().enumerate()
    {
        site.write("saved.txt", saved);
        let mut edit = site.command(&["edit", "gauge-1"]);
        edit.env("EDITOR", "editor");
        Run::of(edit, "").ok().says(if n == 0 { "edited" } else { "unchanged" });
        assert_eq!(site.parts("gauge-1"), [first.as_str(), &second], "{form}");
    }
}

#[test]
fn a_drift_flag_is_added_in_the_files_own_form() {
    let site = Site::new(1, "");
    site.settle();
    site.advance(DAY);
    site.xpost("done gauge-1");
    let [_, _, (_, wide), ..] = saved_forms("# Flags\n\n* An older one\n");
    site.write(site.state("drift-flags.md"), wide);
    site.repo.commit(&path("gauge-1"), paper(1).replace("43.7%", "9%"));
    site.settle();
    site.xpost("status").says("2 drift flags");
}

#[test]
fn a_refused_value_gets_its_place_and_exits_2_from_a_flag() {
    let site = Site::new(0, "");
    for (key, value) in [
        ("slots", "['2pm']"),
        ("slots", "[]"),
        ("timezone", "'Atlantis'"),
        ("horizon_days", "0"),
        ("site_url", "'https://example.org'"),
        ("x.url", "'x'"),
        ("branch", "'a b'"),
        ("roles.wrier.model", "'files'"),
    ] {
        site.config("");
        site.run(&["init", "--set", &format!("{key}={value}")]).exits(2).says("--set: ");
        site.config(format!("\n{key} = {value}"));
        site.run(&["status"]).exits(1).says("config.toml, line 2: ");
    }
}

#[test]
fn what_is_too_large_or_is_not_text_is_refused_by_name() {
    let site = Site::new(1, "");
    for file in ["blocklist.toml", "secrets.env", "config.toml"] {
        let refusal = || site.attempt("preview gauge-1").exits(1).says(file);
        site.oversized(site.state(file));
        refusal().says("16 MiB");
        site.write(site.state(file), r"{\rtf1\ansi a = 1}");
        refusal().says("rich text");
        site.pipe(site.state(file));
        refusal().says("a pipe");
    }
    let site = Site::new(0, "");
    Run::of(site.command(&["count"]), &" ".repeat(17 << 20)).exits(1).says("16 MiB");
}
