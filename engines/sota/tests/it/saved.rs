//! Files as people save them, and input beyond the limits.

use substrate::testing::saved_forms;

use crate::{PLAN, body, with_corpus};

#[test]
fn a_source_and_its_bibliography_read_alike_however_they_were_saved() {
    let source = format!("---\nTITLE: “Tides at the café”\n---\n\n{}", body(4));
    let bib = "@STRING{pier = \"Pier\"}\n@string{News = pier # \" News\"}\n\
               @ARTICLE{z,\n  Author = {Zoë, A.},\n  year = 1999,\n  journal = News,\n  file = {le café.md}\n}\n";
    let sandbox = with_corpus();
    sandbox.litter("sources", "adler.md");
    sandbox.pipe("sources/pipe.md");
    let apart = |text: &str| ("NFD", text.replace('é', "e\u{301}").replace('ë', "e\u{308}").into());
    let forms = |text| saved_forms(text).into_iter().chain([apart(text)]);
    for ((form, source), (_, bib)) in forms(&source).zip(forms(bib)) {
        sandbox.write("sources/le cafe\u{301}.md", source);
        sandbox.write("sources/own.BIB", bib);
        let run = sandbox.run(&["plan", "tides", "--json"]).ok();
        assert!(!run.stderr.contains("Skipped"), "{form}: {run}");
        let works = run.json()["works"].as_array().unwrap().clone();
        let own = works.iter().find(|work| work["title"] == "Tides at the café");
        assert_eq!(
            (works.len(), own.map(|work| &work["citation"])),
            (5, Some(&"Zoë 1999".into())),
            "{form}"
        );
    }
}

#[test]
fn a_plan_stays_approved_however_it_is_saved_again() {
    let sandbox = with_corpus();
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["approve"]).ok();
    for (form, plan) in saved_forms(&sandbox.read(PLAN)) {
        sandbox.write(PLAN, plan);
        let run = sandbox.run(&["tick", "--dry-run"]).ok();
        assert!(run.stdout.contains("would"), "{form}: {run}");
    }
}

#[test]
fn what_is_too_large_is_named_and_skipped() {
    let sandbox = with_corpus();
    for name in ["huge.md", "huge.bib", "huge.pdf"] {
        sandbox.oversized(format!("sources/{name}"));
    }
    sandbox.write("sources/long.pdf", "%PDF-");
    sandbox.script("pdftotext", "cat /dev/zero");
    let run = sandbox.run(&["plan", "tides"]).ok();
    for said in [
        "huge.md: it is larger than the 16 MiB",
        "huge.bib: it is larger than the 16 MiB",
        "huge.pdf: it is larger than the 64 MiB",
        "long.pdf: its text is longer than the limit of about a million words",
    ] {
        assert!(run.stderr.contains(said), "{said}: {run}");
    }
}
