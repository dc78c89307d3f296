//! Wiki pages, which stand for the sources that they link to and are never cited themselves.

use substrate::{
    document::Document,
    text::prose::{Prose, Style},
};

/// The pages that a wiki page draws on, or `None` if this is a source.
pub fn links(document: &Document) -> Option<Vec<String>> {
    let front = &document.front;
    let (linked, has) = (front.links("sources"), |key| !front.list(key).is_empty());
    let is_source = ["author", "authors", "url", "doi", "published_date"].into_iter().any(has)
        || ["type", "kind"].iter().any(|key| front.text(key).is_some_and(|kind| kind == "source"));
    match (has("kind"), front.has("sources")) {
        _ if !linked.is_empty() => Some(linked),
        (true, true) => Some(front.list("sources")),
        (true, false) if !is_source => {
            let spans = Prose::markdown(&document.text).blocks.into_iter().flat_map(|b| b.spans);
            let targets = spans.filter_map(|span| match span.style {
                Style::WikiLink(target) => Some(target),
                _ => None,
            });
            Some(targets.collect())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use substrate::document::Format;

    use super::*;

    #[test]
    fn wiki_pages_are_told_from_sources() {
        for (front, expected) in [
            ("kind: concept\nsources: [[a]], [[b|B]]", Some("a b|B")),
            ("kind: concept\nsources:\n  - \"[[a]]\"\n  - [[b]]\ntags: [[c]]", Some("a b")),
            ("Kind: concept\nSources: [a, b]", Some("a b")),
            ("kind: index", Some("in-body")),
            ("kind: paper\nauthor: Harbour Board", None),
            ("title: Tides", None),
        ] {
            let text = format!("---\n{front}\n---\nSee [[in-body]].\n");
            let document = Document::parse("a.md".as_ref(), &text, Format::Markdown).unwrap();
            assert_eq!(
                links(&document).map(|links| links.join(" ")).as_deref(),
                expected,
                "{front}"
            );
        }
    }
}
