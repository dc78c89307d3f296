//! A web page: its article as Markdown, and the details in its head.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability, ReadabilityError};

use super::nesting::{DEEPEST, is_too_deep};
use super::to_markdown::to_markdown;
use super::{
    details::{Details, doi_in, web_address},
    person,
};
use crate::text::prose::builder::{Builder, VOID, styled_as};
use crate::text::prose::{Options, Prose};
use crate::text::{Date, is_in, one_line};

const MOST_ELEMENTS: usize = 200_000;

/// A page that has an article.
pub struct Page {
    /// The article, without the menus around it.
    pub prose: Prose,
    /// The same as Markdown.
    pub text: String,
    /// What the page says about itself.
    pub details: Details,
    /// The date of publication, as the page writes it.
    pub published: Option<String>,
}

impl Page {
    /// Reads a whole page.
    pub fn parse(html: &str) -> Result<Self, PageError> {
        let document = parse(html)?;
        // Finding the article strips the styles, so what they mean is put into the names first.
        for node in document.select("[style]").nodes() {
            if let Some(name) = node.attr("style").and_then(|style| styled_as(&style)) {
                node.rename(name);
            }
        }
        let config = Config { max_elements_to_parse: MOST_ELEMENTS, ..Config::default() };
        let mut page = Readability::with_document(document, None, Some(config))?;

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

        let article = page.parse()?;
        let prose = read(&Document::from(article.content));
        if !prose.blocks.iter().any(|block| block.text.contains(char::is_alphabetic)) {
            return Err(PageError::Empty);
        }
        if details.authors.is_empty() {
            details.authors = person::in_byline(article.byline.as_deref().unwrap_or_default()).0;
        }
        details.title =
            details.title.or(Some(one_line(&article.title))).filter(|title| !title.is_empty());
        let published =
            date.into_iter().chain(article.published_time).find(|date| Date::find(date).is_some());
        details.date = published.as_deref().and_then(Date::find);
        details.publisher = article.site_name.map(|name| one_line(&name));
        Ok(Self { text: to_markdown(&prose), prose, details, published })
    }
}

/// Why no text can be had from a page. It does not name the page.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// Its elements are nested beyond what a browser shows.
    #[error("its elements are nested deeper than the limit of {DEEPEST}")]
    TooDeep,
    /// It has too many elements, or nothing like an article.
    #[error("no article could be read from it ({0})")]
    NoArticle(#[from] ReadabilityError),
    /// It has no words.
    #[error("it has no text, as with a page that scripts fill in")]
    Empty,
}

/// All that a piece of HTML shows, such as the summary of a feed's item.
pub fn fragment(html: &str) -> Result<Prose, PageError> {
    Ok(read(&parse(html)?))
}

fn parse(html: &str) -> Result<Document, PageError> {
    if is_too_deep(html) {
        return Err(PageError::TooDeep);
    }
    let document = Document::from(html);
    let levels = std::iter::successors(Some(vec![document.root()]), |level| {
        let next: Vec<_> = level.iter().flat_map(|node| node.element_children()).collect();
        (!next.is_empty()).then_some(next)
    });
    // Tags that the parser rearranges can be deeper than they look.
    if levels.count() > DEEPEST { Err(PageError::TooDeep) } else { Ok(document) }
}

fn read(document: &Document) -> Prose {
    fn walk(node: &NodeRef<'_>, out: &mut Builder) {
        for child in node.children_it(false) {
            if let Some(name) = child.node_name().filter(|_| child.is_element()) {
                out.open(&name, &|key| child.attr(key).map(String::from));
                if !is_in(VOID, &name) {
                    walk(&child, out);
                    out.close(&name);
                }
            } else if child.is_text() {
                out.text(&child.text());
            }
        }
    }
    let mut out = Builder::new(&Options::default());
    walk(&document.root(), &mut out);
    out.finish()
}

/// The page's one `h1`, unless it is the site's name, with which a page's title ends.
fn heading(page: &Readability) -> Option<String> {
    let headings = page.doc.select("h1");
    let (heading, title) =
        (read(&Document::from(headings.html())).text(), one_line(&page.doc.select("title").text()));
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
        assert_eq!((details.title.as_deref(), details.year()), (Some("Sea & tides"), Some(1891)));
        assert_eq!(details.authors[0].full(), "Irene Adler");
    }

    #[test]
    fn an_article_keeps_what_a_browser_shows_of_it() {
        let page = format!(
            "<title>Brine</title><article><h2>Salt</h2><p>A pan holds 10<sup>4</sup> litres.<sup>8</sup> \
             It costs <span style='text-decoration: line-through'>$70</span> <b>$50</b> in \
             <ruby>赤穂<rt>あこう</rt></ruby> (<a href='/a b'>*map*</a>).</p><ol><li>Fill<ul><li>Wait</ul></ol>\
             <table><tr><th>Pan<th>Days<tr><td>A|B<td>9</table><pre>a\n  b</pre><p>{}</p></article>",
            "The sun dries it. ".repeat(40)
        );
        let Page { text, prose, .. } = Page::parse(&page).unwrap();
        insta::assert_snapshot!(text.replace("The sun dries it. ", ""));
        assert_eq!(Prose::markdown(&text).text(), prose.text());
    }

    #[test]
    fn a_page_of_endless_nesting_is_refused() {
        let refused = Page::parse(&format!("{}Tides.", "<div>".repeat(600))).err();
        assert!(refused.unwrap().to_string().contains("nested"));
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
