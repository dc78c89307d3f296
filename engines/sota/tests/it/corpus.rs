//! Poor files, wiki pages, PDFs and `.bib` files as a corpus.

use crate::*;

fn citations(plan: &serde_json::Value) -> String {
    let works = plan["works"].as_array().unwrap().iter();
    let mut forms: Vec<_> = works.map(|work| work["citation"].as_str().unwrap()).collect();
    forms.sort_unstable();
    forms.join("; ")
}

#[test]
fn wiki_pages_lead_to_works_without_metadata_which_the_user_completes() {
    let sandbox = Sandbox::new(BINARY);
    for (index, name) in ["north", "south", "east", "west"].into_iter().enumerate() {
        let text = format!("# The {name} pier\n\n{}", body(index).replace("tide", "level"));
        sandbox.write(format!("sources/2026-04-0{}-{name}.md", index + 1), text);
    }
    sandbox.write("wiki/gauges.md", "---\nkind: concept\nsources: [[2026-04-01-north]], [[south]], [[lost]]\n---\nTides, tides, tides.");
    sandbox.write("wiki/piers.md", "---\nkind: concept\ntags: [tides]\nsources:\n  - \"[[east|E]]\"\n  - \"[[more]]\"\n---\nText.");
    sandbox.write(
        "wiki/more.md",
        "---\nkind: concept\nsources: [\"[[west]]\", \"[[piers]]\"]\n---\nText.",
    );
    let run = sandbox.run(&["plan", "tides", "--json"]).ok().says("[[lost]] leads to no file");
    assert_eq!(
        citations(&run.json()),
        "The east pier n.d.; The north pier n.d.; The south pier n.d.; The west pier n.d."
    );

    let bib = "sota/sota-tides-2026-05-16.missing.bib";
    let entry = "author = {},\n  year = {},\n  file = {sources/2026-04-01-north.md}";
    let completed = entry.replacen("{}", "{Adler, Irene}", 1).replacen("{}", "{1891}", 1);
    sandbox.write(bib, sandbox.read(bib).replace(entry, &completed));
    sandbox.run(&["plan", "tides"]).ok().says("incomplete for 3 works");
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok().says("References: 4, 3 with incomplete metadata");
    let report = sandbox.read(REPORT);
    assert_has(
        &report,
        &[
            "Adler, I. (1891). *The north pier*.\n",
            "*The east pier*. (n.d.). (metadata incomplete)",
        ],
    );
    assert!(!report.contains("gauges") && !report.contains("(2026"), "{report}");
}

#[test]
fn our_own_output_a_preprint_and_a_passing_mention_do_not_count() {
    let sandbox = with_corpus();
    let preprint = "---\ntitle: Tides at Station 0\nauthor: I. Adler\nyear: 2019\nurl: https://arxiv.org/abs/1901.00001\n---\nText.";
    sandbox.write("sources/preprint.md", preprint);
    sandbox.write(
        "sources/cookery.txt",
        format!("Mussels\n\nPick them at low tide. {}", "Boil them well. ".repeat(50)),
    );
    let plan = ["plan", "tides", "--corpus", ".", "--json"];
    let first = sandbox.run(&plan).ok().says("passing mention: sources/cookery.txt").json();
    assert_eq!(citations(&first), "Adler 2020; Holmes 2021; Watson 2024a; Watson 2024b");
    for command in [&["approve"][..], &["run"], &["export", "--to", "html"]] {
        sandbox.run(command).ok();
    }
    sandbox.write("renamed.md", sandbox.read(REPORT));
    sandbox.set_now("2026-05-17T09:00:00Z");
    assert_eq!(sandbox.run(&plan).ok().json()["works"], first["works"]);
}

#[test]
fn a_pdf_is_cited_by_its_printed_page_and_bad_files_are_named_and_skipped() {
    let sandbox = with_corpus();
    let imprint = "Proceedings of the Harbour Meeting, pages 41-42, Dover, 1999.";
    sandbox
        .write("sources/2026-01-01 download.pdf", paper("Mary Morstan and Arsene Lupin", imprint));
    sandbox.write("sources/scan.pdf", pdf(&[vec![]]));
    sandbox.write("sources/cut.pdf", "%PDF-1.4 and no more");
    sandbox.write("sources/binary.md", [7, 0, 0, 159, 0]);
    sandbox
        .run(&["plan", "tides"])
        .ok()
        .says("download.pdf: the program `pdftotext` is not on PATH");

    sandbox.allow("pdftotext");
    let run = sandbox.run(&["plan", "tides"]).ok();
    assert_has(
        &run.stderr,
        &["scan.pdf: it has no readable text", "cut.pdf: ", "binary.md: it holds binary data"],
    );
    assert_has(&sandbox.log(), &["| skipped | tides-2026-05-16 | sources/scan.pdf"]);
    let added = "  - id: D9\n    name: Fog\n    axis: fog\n    sources: [2026-01-01 download.pdf, adler.md]\n";
    let plan = sandbox.read(PLAN);
    let fifth = plan.find("  - id: D5").unwrap_or_else(|| plan.find("output_destination").unwrap());
    sandbox.write(
        PLAN,
        format!("{}{added}{}", &plan[..fifth], &plan[plan.find("output_destination").unwrap()..]),
    );
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok();
    let reference = "Morstan, M., & Lupin, A. (1999). *Tides of the North Sea*. Proceedings of the Harbour Meeting, 41–42.";
    assert_has(&sandbox.read(REPORT), &["in any fog.” ^[3](#ref-3)^ (p. 42)", reference]);
}

#[test]
fn a_word_that_only_frames_a_name_or_a_question_does_not_hide_the_works() {
    let sandbox = Sandbox::new(BINARY);
    for index in 0..4 {
        let aside = if index == 0 { "It was a short voyage." } else { "" };
        let text = format!(
            "# Log {index}\n\n{}\n{} {aside}",
            body(index),
            "The Curlew sailed. ".repeat(3)
        );
        sandbox.write(format!("sources/{index}.md"), text);
    }
    for topic in ["The Curlew voyages", "How should observers best read the tide?"] {
        let plan = sandbox.run(&["plan", topic, "--json"]).ok().json();
        assert_eq!(plan["works"].as_array().unwrap().len(), 4, "{topic}");
    }
    for topic in ["tide voyages", "quantum Curlew"] {
        sandbox.run(&["plan", topic]).exits(1).says("SOTA requires at least 3");
    }
}
