//! Reports through the built-in HTML export and through real pandoc.

use substrate::{pattern, testing::Run};

use crate::*;

/// Checks that there are citation links, and that each leads to an element of the page.
#[track_caller]
fn assert_links_resolve(html: &str) {
    let targets: Vec<_> =
        pattern!(r##"href="#((?:ref-|fn|passage-)[^"]*)""##).captures_iter(html).collect();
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

#[test]
fn a_citation_opens_its_passage_and_links_to_that_page_of_the_pdf() {
    let (sandbox, _model) = with_a_paper(|_| None);
    sandbox.run(&["run"]).ok();
    sandbox.write(
        REPORT,
        sandbox.read(REPORT).replace("Records differ.", "It reads in fog [Morstan 1999, p. 42]."),
    );
    let sandbox = with_own_citation(sandbox);
    sandbox.run(&["export", "--to", "html"]).ok();
    let html = sandbox.read("sota/sota-tides-2026-05-16.html");
    assert_links_resolve(&html);
    assert_has(
        &html,
        &[
            "reads the tide in any fog.</blockquote>",
            "<a href=\"../sources/north%20sea.pdf#page=2\">north sea.pdf, p. 42</a>",
        ],
    );
}

/// The user cites the paper by a number of their own.
fn with_own_citation(sandbox: Sandbox) -> Sandbox {
    let report = sandbox.read(REPORT).replace("[Morstan 1999, p. 42]", "^[9](#ref-9)^ (p. 42)");
    sandbox.write(REPORT, report + "\n### 9 {#ref-9}\n\nMorstan (1999), Tides of the North Sea.\n");
    sandbox
}

const STYLE: &str = r#"<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<info><title>Plain</title><id>plain</id><updated>2026-01-01T00:00:00Z</updated></info>
<citation><layout prefix="(=" suffix="=)" delimiter="+"><date variable="issued"><date-part name="year"/></date></layout></citation>
<bibliography><layout prefix="Entry: "><text variable="title"/></layout></bibliography></style>"#;

#[test]
fn a_numbered_report_takes_any_citation_style_and_becomes_a_chapter_that_cites_by_key() {
    let (sandbox, _model) = approved(|_| None);
    sandbox.allow("pandoc");
    sandbox.run(&["run"]).ok();
    sandbox.write(REPORT, sandbox.read(REPORT).replace("Records differ.", "Here β is −2."));
    sandbox.write("plain.csl", STYLE);
    sandbox.run(&["export", "--to", "html", "--csl", "plain.csl"]).ok();
    let html = sandbox.read("sota/sota-tides-2026-05-16.html");
    assert_has(&html, &["(=", "Entry: ", "Tides at station 3"]);
    assert!(!html.contains("Watson, J."), "{html}");

    sandbox.run(&["export", "--to", "pdf", "--chapter"]).exits(2).says("--to latex");
    sandbox.run(&["export", "--to", "latex", "--chapter"]).ok();
    let chapter = "sota/sota-tides-2026-05-16.chapter.tex";
    assert_has(
        &sandbox.read(chapter),
        &[
            "\\chapter{State",
            "\\section{radar}",
            "\\citep{adler2020, watson2024b}",
            "\\ensuremath{\\beta}",
        ],
    );
    sandbox.run(&["check", chapter]).ok().says("The judge ruled on 18 cited sentences");

    sandbox.write(chapter, "% Mine.");
    sandbox.run(&["export", "--to", "latex", "--chapter"]).ok().says("is kept as sota/earlier/");
}

#[test]
#[ignore = "release-check"]
fn an_updated_chapter_compiles_in_a_thesis_and_pdflatex_prints_symbols_or_says_why_not() {
    let (sandbox, _model) = crate::update::edited_and_updated("keys");
    ["pandoc", "pdflatex", "bibtex", "kpsewhich"]
        .into_iter()
        .for_each(|program| sandbox.allow(program));
    sandbox.write(REPORT, sandbox.read(REPORT).replace("Records differ.", "Here β is −2 × 10⁷."));
    sandbox.run(&["export", "--to", "latex", "--chapter"]).ok();
    for (packages, style) in [("", "plain"), ("\\usepackage{natbib,hyperref}", "plainnat")] {
        let name = "sota/sota-tides-2026-05-16";
        let thesis = format!(
            "\\documentclass{{report}}\\usepackage{{lmodern}}{packages}\\begin{{document}}\\input{{{name}.chapter.tex}}\
             \\bibliographystyle{{{style}}}\\bibliography{{{name}}}\\end{{document}}"
        );
        sandbox.write(format!("{style}.tex"), thesis);
        for program in ["pdflatex", "bibtex", "pdflatex", "pdflatex"] {
            let mut command = sandbox.sealed(program);
            command.current_dir(sandbox.root()).arg(style);
            Run::of(command, "").ok();
        }
        let log =
            String::from_utf8_lossy(&std::fs::read(sandbox.path(format!("{style}.log"))).unwrap())
                .into_owned();
        assert!(!log.contains("undefined"), "{log}");
    }
    sandbox.run(&["export", "--to", "pdf"]).ok();
    sandbox.write(REPORT, sandbox.read(REPORT).replace('β', "潮"));
    sandbox.run(&["export", "--to", "pdf"]).exits(1).says("Unicode character 潮");
}
