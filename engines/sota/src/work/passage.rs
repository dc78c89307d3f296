//! A work's text as paragraphs, each with its heading and page.

use std::mem::take;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use substrate::{
    document::is_word,
    pattern,
    text::{one_line, sentences, word_count},
};

/// A longer paragraph is split between sentences, so that each part can be ranked.
const LONGEST: usize = 1_400;
/// Every passage carries its headings, and a rule under a paragraph makes one of all of it.
const LONGEST_HEADING: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Plain text on one line, with code between backticks.
    pub text: String,
    /// The headings above it, outermost first, joined by ` > `.
    pub heading: String,
    pub page: Option<u32>,
    /// The code that follows it.
    pub example: Option<String>,
    /// False for a table row, a formula, garbled text, or someone else's words.
    pub is_prose: bool,
}

impl Passage {
    /// Whether it stands where authors describe what they did not do themselves.
    pub fn is_aside(&self) -> bool {
        let aside = pattern!(
            r"(?i)rejected|alternatives|(?:related|prior|previous|future) work|appendix|trabajos? relacionados?"
        );
        aside.is_match(&self.heading)
    }
}

pub fn from_markdown(markdown: &str) -> Vec<Passage> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_WIKILINKS;
    // A no-break space, as Option+Space types it, would keep a heading from being one.
    let markdown = &markdown.replace("#\u{a0}", "# ");
    let mut builder = Builder::default();
    let (mut text, mut quotes, mut in_marker) = (String::new(), 0_usize, false);
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::InlineHtml(tag) => {
                in_marker = pattern!(r#"^<sup\b|class="(?:citation|footnote)"#).is_match(&tag);
            }
            Event::Text(_) if in_marker => {}
            Event::Text(more) => text += &more,
            Event::Html(html) => text += &pattern!(r"<[^>]*>").replace_all(&html, " "),
            Event::Code(code) => text += &format!("`{}`", code.replace('`', "'").trim()),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::End(TagEnd::TableCell) => text += " | ",
            Event::End(TagEnd::Heading(level)) => builder.heading(level as usize, &take(&mut text)),
            Event::End(TagEnd::CodeBlock) => builder.example(&take(&mut text)),
            Event::End(TagEnd::TableRow | TagEnd::TableHead | TagEnd::FootnoteDefinition) => {
                builder.paragraph(&take(&mut text), false);
            }
            Event::Start(Tag::BlockQuote(_)) => quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => quotes = quotes.saturating_sub(1),
            Event::Start(Tag::List(_) | Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock) => {
                in_marker = false;
                let text = take(&mut text);
                // Text taken from a PDF keeps its line breaks, and has no other structure.
                if text.lines().count() > 30 {
                    builder.lines(&text);
                } else {
                    builder.paragraph(&text, quotes == 0);
                }
            }
            _ => {}
        }
    }
    builder.passages
}

/// From pages of plain text. `first_page` is the number of the first, if they are numbered.
pub fn from_pages<'a>(
    pages: impl IntoIterator<Item = &'a str>,
    first_page: Option<u32>,
) -> Vec<Passage> {
    let mut builder = Builder { page: first_page, ..Builder::default() };
    for page in pages {
        builder.lines(page);
        builder.page = builder.page.map(|page| page + 1);
    }
    builder.passages
}

#[derive(Default)]
struct Builder {
    passages: Vec<Passage>,
    headings: Vec<(usize, String)>,
    page: Option<u32>,
}

impl Builder {
    fn heading(&mut self, level: usize, text: &str) {
        self.headings.retain(|(outer, _)| *outer < level);
        // An opening H1 is the title.
        if level > 1 || !self.passages.is_empty() {
            let start = &text[..text.floor_char_boundary(LONGEST_HEADING)];
            self.headings.push((level, one_line(start)));
        }
    }

    /// Other people's titles and names would only mislead a search, and a writer.
    fn in_back_matter(&self) -> bool {
        let back = pattern!(
            r"(?xi)^[\d.\ ]*(?:references?|bibliograph(?:y|ie)|works\ cited|acknowledge?ments?|
            copyright|licen[sc]e|(?:table\ of\ )?contents|referencias|bibliografía|agradecimientos)$"
        );
        self.headings.iter().any(|(_, heading)| back.is_match(heading))
    }

    fn example(&mut self, code: &str) {
        if let Some(last) = self.passages.last_mut() {
            let example = last.example.get_or_insert_default();
            *example += code;
        }
    }

    /// Finds the headings and paragraphs in lines that were wrapped for print.
    fn lines(&mut self, text: &str) {
        let heading = pattern!(
            r"(?x)^(?:(\d{1,2}(?:\.\d{1,2})*)\.?\ +\p{Lu}\p{L}[\p{L}\ ,:&/-]{2,60}|
            (?i:abstract|introduction|conclusions?|references|bibliography|acknowledge?ments?|
            resumen|introducción|conclusiones|referencias|bibliografía))$"
        );
        let mut widths: Vec<_> = text.lines().map(str::len).filter(|&n| n > 20).collect();
        widths.sort_unstable();
        let full = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let mut paragraph = String::new();
        for line in text.lines().map(str::trim) {
            let found = heading.captures(line).filter(|_| word_count(line) <= 8);
            if let Some(found) = found.filter(|_| !line.starts_with(char::is_lowercase)) {
                self.paragraph(&take(&mut paragraph), true);
                let depth = found.get(1).map_or(0, |number| number.as_str().matches('.').count());
                self.heading(2 + depth, line);
                continue;
            }
            paragraph.extend([line, " "]);
            let is_short = line.len() * 10 < full * 8;
            if line.is_empty() || (is_short && line.ends_with(['.', '?', '!'])) {
                self.paragraph(&take(&mut paragraph), true);
            }
        }
        self.paragraph(&paragraph, true);
    }

    fn paragraph(&mut self, text: &str, may_be_prose: bool) {
        let text = pattern!(r"\[\^[^\]\s]+\]").replace_all(text, "");
        let text = pattern!(r" ([.,;])( |$)").replace_all(&one_line(&text), "$1$2").into_owned();
        if !text.contains(char::is_alphanumeric) || self.in_back_matter() {
            return;
        }
        let headings: Vec<_> = self.headings.iter().map(|(_, text)| text.as_str()).collect();
        let heading = headings.join(" > ");
        self.passages.extend(parts(&text).into_iter().map(|part| Passage {
            text: part.to_owned(),
            heading: heading.clone(),
            page: self.page,
            example: None,
            is_prose: may_be_prose && reads_as_prose(part),
        }));
    }
}

fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > LONGEST {
        let window = &text[..text.floor_char_boundary(LONGEST)];
        let last_start = sentences(window).last().map(|last| last.start).filter(|&at| at > 0);
        let cut = last_start.or_else(|| window.rfind(' ')).unwrap_or(window.len());
        parts.push(text[..cut].trim_end());
        text = text[cut..].trim_start();
    }
    parts.push(text);
    parts
}

/// Whether most of the text is ordinary words.
pub fn reads_as_prose(text: &str) -> bool {
    let (good, all) =
        (text.split(' ').filter(|token| is_word(token)).count(), text.split(' ').count());
    all >= 4 && good * 10 >= all * 7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_headings_and_code_and_drops_the_reference_list() {
        let passages = from_markdown(
            "# Title\n\n## Method\n\n### Gauges\n\nThe *float* calls [`read`](x) hourly[^1].\n\n    \
             read()\n\n> Someone else said this once.\n\n## References\n\nAnother work.\n",
        );
        assert_eq!(passages.len(), 2);
        assert_eq!(passages[0].text, "The float calls `read` hourly.");
        assert_eq!(passages[0].heading, "Method > Gauges");
        assert_eq!(passages[0].example.as_deref(), Some("read()\n"));
        assert!(passages[0].is_prose && !passages[1].is_prose);
    }

    #[test]
    fn printed_pages_keep_their_numbers_and_garble_is_bounded() {
        let garble = "x9 ~ ".repeat(30_000);
        let passages = from_pages(["2.1 Sea Level\nIt rises twice\na day.", &garble], Some(11));
        let first = &passages[0];
        assert_eq!((&*first.text, &*first.heading), ("It rises twice a day.", "2.1 Sea Level"));
        assert_eq!(first.page, Some(11));
        let is_bounded = |p: &Passage| p.page == Some(12) && p.text.len() <= LONGEST && !p.is_prose;
        assert!(passages[1..].iter().all(is_bounded));
    }
}
