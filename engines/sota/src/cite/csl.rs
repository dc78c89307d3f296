//! CSL JSON, which reference managers export and Crossref serves.

use serde_json::Value;
use substrate::{
    document::{Entry, latex, person::Person},
    text::Date,
};

use super::bibtex;

/// Whether a text opens as a reference manager's export does.
pub fn is_export(text: &str) -> bool {
    text.trim_start().starts_with('[')
        && ["\"id\"", "\"type\"", "\"title\""].iter().all(|key| text.contains(key))
}

pub fn entries(text: &str) -> serde_json::Result<Vec<Entry>> {
    Ok(serde_json::from_str::<Vec<Value>>(text)?.iter().map(entry).collect())
}

/// One item, as BibTeX.
pub fn entry(item: &Value) -> Entry {
    let text = |value: &Value| match value.get(0).unwrap_or(value) {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let people = |role: &str| {
        let person = |name: &Value| {
            let parts =
                ["non-dropping-particle", "family", "literal", "name"].map(|key| text(&name[key]));
            let family = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
            Person { given: text(&name["given"]).unwrap_or_default(), family }
        };
        Some(bibtex::names(&item[role].as_array()?.iter().map(person).collect::<Vec<_>>()))
    };
    let (kind, container) = match item["type"].as_str().unwrap_or_default() {
        "article-journal" | "article-magazine" | "journal-article" => ("article", "journal"),
        "paper-conference" | "proceedings-article" => ("inproceedings", "booktitle"),
        "chapter" | "book-chapter" => ("incollection", "booktitle"),
        "book" | "monograph" => ("book", "series"),
        "thesis" | "dissertation" => ("phdthesis", "series"),
        _ => ("misc", "howpublished"),
    };
    let issued = &item["issued"];
    let year = text(&issued["date-parts"][0])
        .or_else(|| Some(Date::find(&text(&issued["raw"])?)?.year.to_string()));
    // Crossref keeps what follows a title's colon apart.
    let title = [&item["title"], &item["subtitle"]].into_iter().filter_map(text);
    let title = Some(title.collect::<Vec<_>>().join(": ")).filter(|title| !title.is_empty());
    let escape = |text: String| bibtex::escape(&latex::without_commands(&text));
    let escaped = [
        (container, "container-title"),
        ("publisher", "publisher"),
        ("volume", "volume"),
        ("number", "issue"),
        ("pages", "page"),
    ];
    let escaped = escaped.map(|(name, key)| (name, text(&item[key]).map(escape)));
    let others = [
        ("author", people("author")),
        ("title", title.map(|title| format!("{{{}}}", escape(title)))),
        ("editor", people("editor")),
        ("year", year),
        ("doi", text(&item["DOI"])),
        ("url", text(&item["URL"])),
    ];
    let fields = others
        .into_iter()
        .chain(escaped)
        .filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let key = text(&item["citation-key"]).or_else(|| text(&item["id"])).unwrap_or_default();
    // Without a key of the user's own, Zotero gives an item's address.
    let key = key.rsplit('/').next().unwrap_or_default().replace([' ', ',', '{', '}'], "");
    Entry { key, kind: kind.to_owned(), fields: fields.collect() }
}

#[cfg(test)]
mod tests {
    use substrate::document::{Details, Library};

    use super::*;

    #[test]
    fn csl_json_gives_the_same_as_bibtex() {
        let mut library = Library::default();
        let items = entries(
            r#"[{"id": "helsing97", "type": "article-journal", "title": "Fog & <i>mist</i>", "page": "3-9",
            "author": [{"family": "Helsing", "non-dropping-particle": "van", "given": "A."}, {"literal": "Harbour Board"}],
            "container-title": "Tides", "issued": {"date-parts": [["1897", 5]]}, "DOI": "10.1000/x"}]"#,
        );
        items.unwrap().into_iter().for_each(|entry| library.push(entry));
        library.add(
            r"@article{helsing97, title = {Fog \& \emph{mist}}, pages = {3--9}, journal = {Tides},
            author = {van Helsing, A. and {Harbour Board}}, year = 1897, doi = {10.1000/x}}",
        );
        let [a, b] = [0, 1].map(|at| Details { entry: None, ..library.entries()[at].clone() });
        assert_eq!((&a, a.gaps().len()), (&b, 0));
        let split = serde_json::json!({"title": ["Fog"], "subtitle": ["a survey"]});
        assert_eq!(entry(&split).details().title.as_deref(), Some("Fog: a survey"));
    }
}
