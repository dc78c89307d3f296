//! A web page: its article without the menus around it, and the metadata in its head.

use dom_smoothie::{Config, Readability, TextMode};
use substrate::{Stamp, pattern};

use super::document::{from_file_name, web_address};
use super::{Date, Origin, Source};

const MOST_ELEMENTS: usize = 100_000;

pub fn read(file: &str, html: &str, fetched: Stamp) -> Result<Source, String> {
    let no_article = |cause| format!("it has no article ({cause})");
    let config = Config {
        max_elements_to_parse: MOST_ELEMENTS,
        text_mode: TextMode::Markdown,
        ..Config::default()
    };
    let mut page = Readability::new(html, None, Some(config)).map_err(no_article)?;
    let all = |selector: &str, attribute: &str| -> Vec<String> {
        let nodes = page.doc.select(selector);
        nodes.iter().filter_map(|node| Some(node.attr(attribute)?.to_string())).collect()
    };
    let authors = all("meta[name=citation_author]", "content");
    let date = all(
        "meta[name=citation_publication_date], meta[name=citation_date], meta[name=date]",
        "content",
    );
    let url = all("link[rel=canonical]", "href").iter().find_map(|text| web_address(text));
    let article = page.parse().map_err(no_article)?;

    // The converter escapes every stop and bracket, which would hide where sentences end.
    let text = pattern!(r#"\\([.!()+"{}-])"#).replace_all(&article.text_content, "$1").into_owned();
    if !text.contains(char::is_alphabetic) {
        return Err("it has no text, as with a page that scripts fill in".to_owned());
    }
    let title = if article.title.trim().is_empty() { from_file_name(file) } else { article.title };
    let byline =
        article.byline.map(|line| pattern!(r"(?i)^\s*by\s+").replace(&line, "").into_owned());
    let source = Source {
        date: date.iter().chain(&article.published_time).find_map(|text| Date::parse(text)),
        url: url.map(String::from),
        ..Source::new(Origin::Folder { file: file.to_owned() }, &title, text, fetched)
    };
    Ok(if authors.is_empty() { source.by(byline) } else { source.by(authors) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_article_and_its_metadata_are_kept_and_the_rest_is_not() {
        let html = format!(
            "<title>Neaps &amp; springs</title><meta name=author content='By Harbour Board'>\
             <meta name=date content=2021-03-04><link rel=canonical href='https://a.test/neaps'>\
             <nav>Sign in</nav><script>track()</script><article><p>{}</p><p hidden>Unseen.</p></article>",
            "A neap (the least tide) rises 1.5 metres. ".repeat(20)
        );
        let source = read("a.html", &html, Stamp::default()).unwrap();
        assert_eq!(
            source.reference(),
            "Harbour Board, *Neaps & springs*, 4 March 2021. <https://a.test/neaps>"
        );
        assert_eq!(source.text.replace("A neap (the least tide) rises 1.5 metres.", "").trim(), "");
        assert!(read("a.html", "<script>fill()</script>", Stamp::default()).is_err());
    }
}
