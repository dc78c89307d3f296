//! Papers as site generators keep them: their files, and what their front matter holds back.

use substrate::{PaperSettings, artifact::Shelf};

use super::{eligible, paper, reader};

#[test]
fn a_page_that_the_site_does_not_build_is_held_back() {
    let (sandbox, repo) = reader();
    for (slug, front) in [
        ("toml", "+++\ntitle = 'Salt'\ndraft = true\n+++"),
        ("json", "{\n  \"published\": false\n}"),
        ("private", "---\npublish: false\n---"),
        ("wrong", "---\nstatus: Retracted in May\n---"),
        ("soon", "---\ndate: 2026-05-17T09:00:00+02:00\n---"),
        ("later", "+++\ndate = 2026-01-01\npublishDate = 2026-06-01\n+++"),
        ("out", "+++\ntitle = 'Out now'\ndate = 2026-05-16\n+++"),
    ] {
        repo.commit_paper(slug, format!("{front}\n{}", paper(slug)));
    }
    insta::assert_snapshot!(sandbox.transcript(&[&["papers"]]));
    for (now, slugs) in [
        ("2026-05-17T06:59:00Z", "out"),
        ("2026-05-17T07:00:00Z", "out soon"),
        ("2026-06-01T00:00:00Z", "later out soon"),
    ] {
        sandbox.set_now(now);
        assert_eq!(eligible(&sandbox), slugs);
    }
}

#[test]
fn other_forms_count_only_when_asked_for_and_no_file_goes_unnamed() {
    let (sandbox, repo) = reader();
    for name in [
        "brine.md",
        "brine.mdx",
        "pans.MDX",
        "rakes.markdown",
        "sheds/index.md",
        "sheds/plan.png",
        "old/2019/carts.md",
        "notes.rst",
        "README.md",
        ".draft.md",
        "brine.md~",
    ] {
        repo.write(&format!("content/whitepapers/{name}"), paper(name));
    }
    let loose =
        format!("---\ntitle: Salt: a history\n---\n{}- It had {{{{ n }}}} pans.\n", paper("Salt"));
    repo.write("content/whitepapers/salt.md", loose);
    repo.git(&["add", "."]);
    repo.git(&["commit", "--quiet", "--message", "Add papers"]);

    assert_eq!(eligible(&sandbox), "brine");
    let runs: &[&[&str]] = &[&["papers"], &["papers", "--set", "all_paper_forms=true"]];
    insta::assert_snapshot!(sandbox.transcript(runs));

    std::fs::remove_file(sandbox.state("config.toml")).unwrap();
    sandbox.run(&["init", "--set", &format!("repo={}", repo.path().display())]).ok();
    assert_eq!(eligible(&sandbox), "brine pans rakes salt sheds");
    sandbox.run(&["show", "content/whitepapers/sheds/index.md"]).ok().says("sheds/index.md rose.");
    sandbox.run(&["status", "--check"]).ok();
}

#[test]
fn a_page_is_named_by_its_front_matter_or_else_by_its_file() {
    let (_sandbox, repo) = reader();
    repo.commit_paper("2020-03-04-salt", format!("---\nslug: /sea-salt/\n---\n{}", paper("Salt")));
    repo.commit_paper("tea", paper("Tea"));
    let shelf = Shelf::read(repo.path(), &PaperSettings::default(), "reader").unwrap();
    let pages: Vec<_> = shelf.entries().iter().map(|entry| entry.page.as_str()).collect();
    assert_eq!(pages, ["sea-salt", "tea"]);
}

#[test]
fn a_hold_may_name_a_bundle_and_spell_accents_either_way() {
    let (sandbox, repo) = reader();
    sandbox.config(format!("{}\nall_paper_forms = true", repo.setting()));
    repo.write("content/whitepapers/salt/index.md", paper("Salt"));
    repo.write("décision.md", "Wait.");
    let hold = "[[hold]]\nslug = 'salt/index.md'\nuntil = 2030-01-01\nadr = 'de\u{301}cision.md'";
    repo.write("content/coordination/reader.toml", hold);
    repo.git(&["add", "."]);
    repo.commit_paper("tea", paper("Tea"));
    repo.git(&["commit", "--quiet", "--allow-empty", "--message", "Hold one"]);
    assert_eq!(eligible(&sandbox), "tea");
}
