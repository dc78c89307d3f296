//! Knowing each work: the user's bibliography, the catalogues, and a model that reads title pages.

use serde_json::Value;
use substrate::testing::{Response, Server};

use crate::*;

fn with_pdf(byline: &str, imprint: &str) -> Sandbox {
    let sandbox = with_corpus();
    sandbox.allow("pdftotext");
    sandbox.write("sources/paper.pdf", paper(byline, imprint));
    sandbox
}

/// What `plan` knows of the PDF.
fn known(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let plan = sandbox.run(&[&["plan", "tides", "--json"], flags].concat()).ok().json();
    plan["works"]
        .as_array()
        .unwrap()
        .iter()
        .find(|work| work["files"][0] == "paper.pdf")
        .unwrap()
        .clone()
}

#[test]
fn a_bibliography_is_found_beside_the_corpus_or_named_and_a_disagreement_is_told() {
    let sandbox = with_pdf("Mary Morstan", "Harbour Letters 12, 1999. doi:10.1000/north");
    sandbox.write("thesis.bib", "@article{beside, title = {Other {$\\beta$} words}, author = {Lupin, A.}, year = 2001, doi = {10.1000/NORTH}}");
    let work = known(&sandbox, &[]);
    assert_eq!((&work["key"], &work["title"]), (&"beside".into(), &"Other β words".into()));
    insta::assert_snapshot!(format!("{:#}", work["disagreements"]));

    let item = json!([{"id": "named", "type": "book", "title": "Tides of the North Sea", "DOI": "10.1000/north",
        "author": [{"family": "Morstan", "given": "Mary"}], "issued": {"date-parts": [[1999]]}}]);
    sandbox.write("far/away/zotero.json", item.to_string());
    sandbox
        .run(&["plan", "tides", "--bib", "sources/adler.md"])
        .exits(2)
        .says("BibTeX or CSL JSON");
    let work = known(&sandbox, &["--bib", "far/away/zotero.json"]);
    assert_eq!((&work["key"], &work["disagreements"]), (&"named".into(), &json!([])));
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["table", "radar", "--json"]).ok().says("\"named\"");
}

#[test]
fn a_record_is_looked_up_only_when_asked_and_once_and_an_outage_costs_nothing() {
    let catalogues = Server::start(|request| match request.path.as_str() {
        "/down/works/10.1000/north" => Response::text(429, "Slow down."),
        "/other/works/10.1000/north" => {
            Response::json(200, json!({"message": {"title": ["The whole volume"]}}))
        }
        "/works/10.1000/north" | "/works/10.1145/359545.359563" => Response::json(
            200,
            json!({"message": {
                "type": "journal-article", "title": ["Tides of the North Sea"], "container-title": ["Harbour Letters"],
                "author": [{"given": "Mary", "family": "Morstan"}], "issued": {"date-parts": [[1998, 12]]},
            }}),
        ),
        "/alex/works/doi:10.1000/north" => Response::json(
            200,
            json!({
                "title": "Tides of the North Sea", "publication_year": 1997, "primary_location": null,
                "authorships": [{"author": {"display_name": "Mary van Morstan"}}],
            }),
        ),
        _ => Response::text(404, "Resource not found."),
    });
    let set = |sandbox: &Sandbox, crossref: &str, openalex: &str| {
        sandbox.config(format!(
            "lookup = true\ncrossref_url = '{0}{crossref}'\nopenalex_url = '{0}{openalex}'",
            catalogues.url()
        ));
    };
    let sandbox = with_pdf("Mary Morstan", "doi:10.1000/north");
    set(&sandbox, "", "");
    assert_eq!(
        (&known(&sandbox, &["--set", "lookup=false"])["year"], catalogues.requests().len()),
        (&Value::Null, 0)
    );
    for failing in ["/down", "/other"] {
        set(&sandbox, failing, "");
        assert_eq!(known(&sandbox, &[])["missing"], json!(["year"]), "{failing}");
    }
    set(&sandbox, "", "");
    let (work, asked) = (known(&sandbox, &[]), catalogues.requests().len());
    assert_eq!(
        (&work["citation"], &work["title"]),
        (&"Morstan 1998".into(), &"Tides of the North Sea".into())
    );
    assert_eq!((known(&sandbox, &[]), catalogues.requests().len()), (work, asked));
    sandbox
        .run(&["doctor", "--live"])
        .exits(1)
        .says("ok    live Crossref")
        .says("OpenAlex has no record");

    let sandbox = with_pdf("Mary Morstan", "doi:10.1000/north");
    set(&sandbox, "/down", "/alex");
    assert_eq!(known(&sandbox, &[])["citation"], "van Morstan 1997");
}

#[test]
fn a_model_reads_a_title_page_once_and_what_is_not_on_it_is_dropped() {
    let sandbox = with_pdf("mary morstan", "Harbour Letters");
    let model = ScriptedModel::start(|asked| {
        match asked.prompt.contains("Document 1") {
        true => json!({"documents": [{"title": "Tides of the North Sea", "year": 1999, "authors": [{"given": "Mary", "family": "Morstan"}]}]}).into(),
        false => sound_reply(asked),
    }
    });
    assert_eq!(known(&sandbox, &[])["missing"], json!(["author", "year"]));
    sandbox.config(model.config());
    for _ in 0..2 {
        assert_eq!(known(&sandbox, &[])["citation"], "Morstan n.d.");
    }
    assert_eq!(model.asked().iter().filter(|asked| asked.prompt.contains("Document 1")).count(), 1);
}
