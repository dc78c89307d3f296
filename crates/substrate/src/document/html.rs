//! A web page: its article as Markdown, and the details in its head.

use dom_smoothie::{Config, Readability, TextMode};

use super::{
    Details, doi_in,
    person::{self, Person},
    web_address, year_in,
};
use crate::{pattern, text::one_line};

const MOST_ELEMENTS: usize = 200_000;

pub struct Page {
    /// The article as Markdown, without the menus around it.
    pub text: String,
    pub details: Details,
    /// The date of publication, as the page writes it.
    pub published: Option<String>,
}

impl Page {
    /// The error says why there is no article, and does not name the page.
    pub fn parse(html: &str) -> Result<Self, String> {
        super::check_nesting(html)?;
        let config = Config {
            text_mode: TextMode::Markdown,
            max_elements_to_parse: MOST_ELEMENTS,
            ..Config::default()
        };
        let unreadable = |cause| format!("no article could be read from it ({cause})");
        let mut page = Readability::new(html, None, Some(config)).map_err(unreadable)?;
        let levels = std::iter::successors(Some(vec![page.doc.root()]), |level| {
            let next: Vec<_> = level.iter().flat_map(|node| node.element_children()).collect();
            (!next.is_empty()).then_some(next)
        });
        // Tags that the parser rearranges can be deeper than they look.
        super::nesting::allow(levels.count())?;

        let attribute = |selector: &str, name: &str| -> Vec<String> {
            let found = page.doc.select(selector);
            let values =
                found.iter().filter_map(|node| node.attr(name)).map(|value| one_line(&value));
            values.filter(|value| !value.is_empty()).collect()
        };
        let tags = |names: &[&str]| {
            let values = |name| attribute(&format!("meta[name='{name}' i]"), "content");
            names.iter().map(values).find(|values| !values.is_empty()).unwrap_or_default()
        };
        let tag = |names: &[&str]| tags(names).into_iter().next();
        let authors = tags(&["citation_author", "dc.creator", "author"]);
        let date = tag(&["citation_publication_date", "citation_date", "dc.date", "date"]);
        let mut details = Details {
            title: tag(&["citation_title", "dc.title"]).or_else(|| heading(&page)),
            authors: authors.iter().flat_map(|names| person::list(names)).collect(),
            venue: tag(&["citation_journal_title", "citation_conference_title"]),
            doi: tag(&["citation_doi", "dc.identifier"]).and_then(|doi| doi_in(&doi)),
            arxiv: tag(&["citation_arxiv_id"]),
            url: attribute("link[rel='canonical']", "href").iter().find_map(|url| web_address(url)),
            ..Details::default()
        };

        let article = page.parse().map_err(unreadable)?;
        // The converter escapes every stop and bracket, which would hide where sentences end.
        let text = pattern!(r#"\\([.!()+"{}-])"#).replace_all(&article.text_content, "$1");
        if !text.contains(char::is_alphabetic) {
            return Err("it has no text, as with a page that scripts fill in".to_owned());
        }
        if details.authors.is_empty() {
            let byline = person::byline_pieces(article.byline.as_deref().unwrap_or_default());
            let names = byline.iter().filter(|piece| person::is_name(piece));
            details.authors = names.filter_map(|name| Person::parse(name)).collect();
        }
        details.title =
            details.title.or(Some(one_line(&article.title))).filter(|title| !title.is_empty());
        let published =
            date.into_iter().chain(article.published_time).find(|date| year_in(date).is_some());
        details.year = published.as_deref().and_then(year_in);
        Ok(Self { text: text.into_owned(), details, published })
    }
}

/// The page's one `h1`, unless it is the site's name, with which a page's title ends.
fn heading(page: &Readability) -> Option<String> {
    let headings = page.doc.select("h1");
    let (heading, title) = (one_line(&headings.text()), one_line(&page.doc.select("title").text()));
    let is_site = title.len() > heading.len() && title.ends_with(&heading);
    (headings.length() == 1 && !heading.is_empty() && !is_site).then_some(heading)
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
        let Page { text, details, .. } = Page::parse(&page).unwrap();
        assert!(text.contains("The tide rises") && !text.contains("alert"), "{text}");
        assert_eq!((details.title.as_deref(), details.year), (Some("Sea & tides"), Some(1891)));
        assert_eq!(details.authors[0].full(), "Irene Adler");
    }

    #[test]
    fn a_page_of_endless_nesting_is_refused() {
        let refused = Page::parse(&format!("{}Tides.", "<div>".repeat(600))).err();
        assert!(refused.unwrap().contains("nested"));
    }

    #[test]
    fn a_sites_name_is_no_title_and_a_label_is_no_author() {
        let page = format!(
            "<title>Why neaps are the least tides | Harbour News</title><h1>Harbour News</h1>\
         <article><p class=byline>Posted on Monday</p><p>{}</p></article>",
            "The tide rises twice a day, and falls as often. ".repeat(15)
        );
        let Details { title, authors, .. } = Page::parse(&page).unwrap().details;
        assert_eq!((title.as_deref(), authors), (Some("Why neaps are the least tides"), vec![]));
    }
}
