//! Recognising a post at a service: as one that we sent, or as one that belongs to a paper.

use serde::{Deserialize, Serialize};
use substrate::artifact::Paper;
use substrate::{pattern, text};

/// What survives of a text after a service has shortened its links and escaped its markup.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// Its words in lower case, each with a space on both sides, without links.
    words: String,
    /// Its links, without scheme or final slash.
    links: Vec<String>,
}

/// A shorter Quotable could occur in any post.
const FEWEST_WORDS: usize = 4;

impl Trace {
    /// `expanded` holds the targets of the shortened links in `text`.
    pub fn of(text: &str, expanded: &[String]) -> Self {
        let escapes =
            [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
        let text = escapes
            .iter()
            .fold(text.to_string(), |text, (escaped, plain)| text.replace(escaped, plain));
        let text = text::fold_lower(&text);
        let mut trace =
            Self { words: " ".into(), links: expanded.iter().map(|link| bare(link)).collect() };
        for token in text.split_whitespace() {
            if token.contains('.') && pattern!(r"://|[a-z0-9]\.[a-z]{2}").is_match(token)
                || token.contains("://")
            {
                trace.links.push(bare(token));
                continue;
            }
            for word in substrate::text::bare_words(token) {
                trace.words.extend([word, " "]);
            }
        }
        trace
    }

    /// Whether two texts have the same words.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.words == other.words
    }

    /// Adds the part of a thread that continues this one.
    pub fn extend(&mut self, next: &Self) {
        self.words.push_str(next.words.trim_start());
        self.links.extend_from_slice(&next.links);
    }
}

/// What marks a post as belonging to one paper.
pub struct Marks<'a> {
    link: Option<String>,
    quotes: Vec<(&'a str, Trace)>,
}

impl<'a> Marks<'a> {
    pub fn of(paper: &'a Paper, link: Option<&str>) -> Self {
        let quotes = paper
            .quotables
            .iter()
            .map(|quotable| (quotable.text.as_str(), Trace::of(&quotable.text, &[])));
        let telling = |trace: &Trace| {
            trace.words.split_whitespace().count() >= FEWEST_WORDS || trace.words.len() > 40
        };
        Self { link: link.map(bare), quotes: quotes.filter(|(_, trace)| telling(trace)).collect() }
    }

    /// Whether the post has the paper's link or one of its Quotables.
    pub fn are_on(&self, post: &Trace) -> bool {
        self.link_is_on(post) || self.quotes_in(post).next().is_some()
    }

    fn link_is_on(&self, post: &Trace) -> bool {
        self.link.iter().any(|link| post.links.iter().any(|found| leads_to(found, link)))
    }

    pub fn quote_is_on(&self, quote: &str, post: &Trace) -> bool {
        self.quotes.iter().any(|(text, trace)| *text == quote && post.words.contains(&trace.words))
    }

    pub fn quotes_in(&self, post: &Trace) -> impl Iterator<Item = &'a str> {
        self.quotes
            .iter()
            .filter(|(_, quote)| post.words.contains(&quote.words))
            .map(|(text, _)| *text)
    }
}

/// Whether `found` is `link`, perhaps with a fragment, a parameter or a final slash added.
fn leads_to(found: &str, link: &str) -> bool {
    found.strip_prefix(link).is_some_and(|rest| {
        let rest = rest.strip_prefix('/').unwrap_or(rest);
        rest.is_empty() || rest.starts_with(['?', '#', '&'])
    })
}

fn bare(link: &str) -> String {
    let link = link.to_lowercase();
    let link = link.split_once("://").map_or(link.as_str(), |(_, rest)| rest);
    let link = link.trim_matches(|c: char| !c.is_alphanumeric());
    let link = link.strip_prefix("www.").unwrap_or(link);
    // Campaign tags differ from post to post, and say nothing of the paper.
    link.split("?utm_").next().unwrap_or(link).trim_end_matches('/').to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_post_belongs_by_its_link_or_a_whole_quotable() {
        let text = "## Quotables\n\n- R&D at Tides.com found a rise of 3 mm a year.\n- It rose.\n";
        let paper = Paper::parse("tides", text).unwrap();
        let marks = Marks::of(&paper, Some("https://example.org/p/tides"));
        for (post, expanded, expected) in [
            ("New: R&amp;D at https://t.co/a1 found a rise of 3 mm a year!", None, true),
            ("“r&d at Tides.com found a rise of …\n… 3 mm a year”", None, true),
            ("Read it (http://www.example.org/p/tides/?ref=x).", None, true),
            ("Read it https://t.co/a2", Some("https://example.org/p/tides#top"), true),
            ("Read https://example.org/p/tides-2", None, false),
            ("R&D at Tides.com found a rise of 4 mm a year. It rose.", None, false),
        ] {
            let expanded: Vec<String> = expanded.map(String::from).into_iter().collect();
            assert_eq!(marks.are_on(&Trace::of(post, &expanded)), expected, "{post}");
        }
    }
}
