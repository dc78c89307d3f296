//! Reports through the built-in HTML export and through real pandoc.

use substrate::{pattern, testing::Run};

use crate::*;

/// Checks that there are citation links, and that each leads to an element of the page.
#[track_caller]
fn assert_links_resolve(html: &str) {
    let targets: Vec<_> = pattern!(r##"href="#((?:ref-|fn)[^"]*)""##).captures_iter(html).collect();
    assert!(targets.len() > 8, "{html}");
    for target in targets {
        assert!(html.contains(&format!("id=\"{}\"", &target[1])), "{} leads nowhere", &target[1]);
    }
}

#[test]
fn every_style_resolves_in_pandoc_and_in_the_built_in_page() {
    let (sandbox, _model) = approved(|_| None);
    sandbox.allow("pandoc");
    sandbox.write(
        "sources/mine.bib",
        "@book{my:key, title = {Tides at station 0}, publisher = {Pier \\& Sons}}",
    );
    for style in ["pandoc", "portable", "keys"] {
        sandbox.run(&["run", "--force", "--set", &format!("citation_style={style}")]).ok();
        let mut pandoc = sandbox.sealed("pandoc");
        pandoc.current_dir(sandbox.path("sota")).args([
            "--citeproc",
            "--fail-if-warnings",
            "--wrap=none",
        ]);
        pandoc.arg(sandbox.path(REPORT));
        assert_links_resolve(&Run::of(pandoc, "").ok().stdout);
        sandbox.run(&["export", "--to", "html"]).ok();
        assert_links_resolve(&sandbox.read("sota/sota-tides-2026-05-16.html"));
    }
    assert_has(&sandbox.read(REPORT), &["season [@my:key; @watson2024b]."]);
    assert_has(
        &sandbox.read("sota/sota-tides-2026-05-16.bib"),
        &["@book{my:key,", "{Adler, Irene}", "{Pier \\& Sons}"],
    );

    sandbox.run(&["export", "--to", "latex"]).ok();
    assert_has(&sandbox.read("sota/sota-tides-2026-05-16.tex"), &["\\citep{my:key, watson2024b}"]);
    sandbox.run(&["export", "--to", "docx"]).ok();
    assert!(
        std::fs::read(sandbox.path("sota/sota-tides-2026-05-16.docx")).unwrap().starts_with(b"PK")
    );
    sandbox.run(&["export", "--to", "pdf"]).exits(1).says("needs a PDF engine");
}

#[test]
fn a_report_with_a_name_of_the_users_own_spares_their_files() {
    let sandbox = with_corpus();
    sandbox.run(&["plan", "tides"]).ok();
    sandbox
        .write(PLAN, sandbox.read(PLAN).replace("n: sota-tides-2026-05-16.md", "n: ../thesis.md"));
    let own = ["thesis.bib", "thesis.html"].map(|name| sandbox.write(name, "Mine."));
    for command in [&["approve"][..], &["run"], &["export", "--to", "html"]] {
        sandbox.run(command).ok();
    }
    assert_eq!(own.map(|path| sandbox.read(path)), ["Mine."; 2]);
    assert_has(&sandbox.read("thesis.sota.bib"), &["@misc{adler2020,"]);
    assert_links_resolve(&sandbox.read("thesis.sota.html"));
}

#[test]
fn text_from_a_source_stays_text_and_a_missing_program_is_named() {
    let sandbox = with_corpus();
    let title = "title: \"Tides <script>x</script> | [a](javascript:x) ![b](http://127.0.0.1/b)\"";
    sandbox.write(
        "sources/adler.md",
        sandbox.read("sources/adler.md").replace("title: Tides at station 0", title),
    );
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["export", "--to", "html"]).exits(1).says("sota run");
    for command in [&["approve"][..], &["run"], &["export", "--to", "html"]] {
        sandbox.run(command).ok();
    }
    let html = sandbox.read("sota/sota-tides-2026-05-16.html");
    assert_has(&html, &["Tides &lt;script&gt;x&lt;/script&gt; | [a](javascript:x)"]);
    assert!(
        !html.contains("<script") && !html.contains("<img") && !html.contains("href=\"javascript")
    );
    sandbox.run(&["export", "--to", "docx"]).exits(1).says("apt install pandoc");
}
