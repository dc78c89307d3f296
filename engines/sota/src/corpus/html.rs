//! A saved web page: its article as Markdown, and the metadata in its head.

use dom_smoothie::{Config, Readability, TextMode};

use crate::{
    text::one_line,
    work::{Metadata, doi_in, person, web_address, year_in},
};

pub fn read(html: &str) -> Result<(String, Metadata), String> {
    let config = Config {
        text_mode: TextMode::Markdown,
        max_elements_to_parse: 200_000,
        ..Config::default()
    };
    let unreadable = |cause| format!("no article could be read from it ({cause})");
    let mut page = Readability::new(html, None, Some(config)).map_err(unreadable)?;

    let attribute = |selector: &str, name: &str| -> Vec<String> {
        let found = page.doc.select(selector);
        let values = found.iter().filter_map(|node| node.attr(name)).map(|value| one_line(&value));
        values.filter(|value| !value.is_empty()).collect()
    };
    let tags = |names: &[&str]| {
        let values = |name| attribute(&format!("meta[name='{name}' i]"), "content");
        names.iter().map(values).find(|values| !values.is_empty()).unwrap_or_default()
    };
    let tag = |names: &[&str]| tags(names).into_iter().next();
    let authors = tags(&["citation_author", "dc.creator", "author"]);
    let head = Metadata {
        title: tag(&["citation_title", "dc.title"]),
        authors: authors.iter().flat_map(|names| person::list(names)).collect(),
        year: tag(&["citation_publication_date", "citation_date", "dc.date"])
            .and_then(|date| year_in(&date)),
        venue: tag(&["citation_journal_title", "citation_conference_title"]),
        doi: tag(&["citation_doi", "dc.identifier"]).and_then(|doi| doi_in(&doi)),
        arxiv: tag(&["citation_arxiv_id"]),
        url: attribute("link[rel='canonical']", "href").first().and_then(|url| web_address(url)),
        ..Metadata::default()
    };
    let headings = page.doc.select("h1");
    let heading = (headings.length() == 1).then(|| one_line(&headings.text()));

    let article = page.parse().map_err(unreadable)?;
    let byline = article.byline.as_deref().unwrap_or_default();
    let byline = person::byline_pieces(byline.trim_start_matches("By ").trim_start_matches("by "));
    let names = byline.iter().filter(|piece| person::is_name(piece));
    let shown = Metadata {
        title: heading
            .into_iter()
            .chain([one_line(&article.title)])
            .find(|title| !title.is_empty()),
        authors: names.filter_map(|name| person::Person::parse(name)).collect(),
        year: article.published_time.as_deref().and_then(year_in),
        ..Metadata::default()
    };
    Ok((article.text_content.to_string(), head.or(shown)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_publishers_tags_and_the_article_are_read() {
        let page = format!(
            "<head><title>Site</title><meta name='citation_author' content='Adler, Irene'>\
             <meta name='DC.Date' content='1891/06/25'><script>alert(1)</script></head>\
             <body><nav>Home</nav><article><h1>Sea &amp; tides</h1><p>{}</p></article>",
            "The tide rises twice a day, and falls as often. ".repeat(15)
        );
        let (text, metadata) = read(&page).unwrap();
        assert!(text.contains("The tide rises") && !text.contains("alert"), "{text}");
        assert_eq!((metadata.title.as_deref(), metadata.year), (Some("Sea & tides"), Some(1891)));
        assert_eq!(metadata.authors[0].full(), "Irene Adler");
    }
}
