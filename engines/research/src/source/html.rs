//! A web page as a source: its article, and the details in its head.

use substrate::{Stamp, document::Page};

use super::document::from_file_name;
use super::{Date, Origin, Source};

pub fn read(file: &str, html: &str, fetched: Stamp) -> Result<Source, String> {
    let Page { text, details, published, .. } = Page::parse(html).map_err(|it| it.to_string())?;
    let origin = Origin::Folder { file: file.to_owned() };
    let source = Source::new(origin, &from_file_name(file), text, fetched).with(details);
    Ok(Source { date: published.as_deref().and_then(Date::parse), ..source })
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
