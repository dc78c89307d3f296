//! A work's text as paragraphs, each with its heading and page.

use serde::{Deserialize, Serialize};
use substrate::{
    document::{Document, is_word},
    text::{
        bare_words, has_phrase, is_in, is_unspaced,
        prose::{Kind, Options, Prose},
        sentences,
    },
};

/// A longer paragraph is split between sentences, so that each part can be ranked.
const LONGEST: usize = 1_400;
/// Every passage carries its headings, and a rule under a paragraph makes one of all of it.
const LONGEST_HEADING: usize = 300;
const LONGEST_EXAMPLE: usize = 300;

const REFERENCES: &str =
    "references reference bibliography bibliographie works-cited referencias bibliografía";
const BACK_MATTER: &str =
    "acknowledgments acknowledgements acknowledgment acknowledgement copyright
    licence license contents table-of-contents agradecimientos";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Plain text on one line, with code between backticks.
    pub text: String,
    /// The headings above it, outermost first, joined by ` > `.
    pub heading: String,
    pub page: Option<Page>,
    /// The code that follows it.
    pub example: Option<String>,
    /// False for a table row, a caption, garbled text, or someone else's words.
    pub is_prose: bool,
}

/// A page of a PDF.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Its place in the file, from 1.
    pub sheet: usize,
    pub printed: Option<String>,
}

impl Page {
    /// How a citation names it. A sheet that bears no number is never called a page.
    pub fn locator(&self) -> String {
        match &self.printed {
            Some(number) => format!("p. {number}"),
            None => format!("PDF sheet {}", self.sheet),
        }
    }
}

impl Passage {
    /// Its headings and its page, for a model.
    pub fn place(&self) -> String {
        let heading = Some(self.heading.clone()).filter(|heading| !heading.is_empty());
        let parts: Vec<_> =
            heading.into_iter().chain(self.page.as_ref().map(Page::locator)).collect();
        format!("§ {}", parts.join(", ")).trim_end().to_owned()
    }

    /// Its text with its code, if that is short, for a model.
    pub fn excerpt(&self) -> String {
        let example = self.example.as_deref().filter(|code| code.len() <= LONGEST_EXAMPLE);
        let lines = example.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty());
        self.text.clone() + &lines.map(|line| format!("\n      {line}")).collect::<String>()
    }

    /// Whether it stands where authors describe what they did not do themselves.
    pub fn is_aside(&self) -> bool {
        let asides = ["rejected", "alternatives", "related work", "prior work", "previous work"];
        let more = ["future work", "appendix", "trabajo relacionado", "trabajos relacionados"];
        self.is_under(&asides) || self.is_under(&more)
    }

    /// Whether a heading above it has one of these phrases.
    pub fn is_under(&self, phrases: &[&str]) -> bool {
        let heading = self.heading.to_lowercase();
        phrases.iter().any(|phrase| heading.contains(phrase) && has_phrase(&heading, phrase))
    }
}

/// The passages, and the entries of the reference list. Other people's titles and names would only
/// mislead a search, and a writer.
pub fn read(document: &Document) -> (Vec<Passage>, Vec<String>) {
    let options = Options { backticks: true, numbered: false, ..Options::default() };
    let prose = Prose::markdown_with(&document.text, &options);
    let (mut passages, mut references) = (Vec::<Passage>::new(), document.references.clone());
    for (index, block) in prose.blocks.iter().enumerate() {
        // An opening H1 is the title.
        let is_title = |heading: &&_| {
            std::ptr::eq(*heading, &prose.blocks[0]) && prose.blocks[0].kind == Kind::Heading(1)
        };
        let trail = prose.trail(index).filter(|heading| !is_title(heading));
        let mut trail: Vec<_> =
            trail.map(|h| &h.text[..h.text.floor_char_boundary(LONGEST_HEADING)]).collect();
        trail.reverse();
        let is_named = |names: &str| {
            trail.iter().any(|heading| {
                let words = bare_words(heading).filter(|word| !word.starts_with(char::is_numeric));
                is_in(names, &words.take(4).collect::<Vec<_>>().join("-").to_lowercase())
            })
        };
        match (&block.kind, passages.last_mut()) {
            (Kind::Heading(_) | Kind::Rule, _) => {}
            _ if is_named(REFERENCES) => references.push(block.text.clone()),
            _ if is_named(BACK_MATTER) => {}
            (Kind::Code(_), Some(last)) => *last.example.get_or_insert_default() += &block.text,
            (Kind::Code(_), None) => {}
            (Kind::Cell { column: 1.., .. }, Some(row)) if row.text.len() < LONGEST => {
                row.text += &format!(" | {}", block.text);
            }
            (kind, _)
                if block.text.contains(char::is_alphanumeric)
                    || matches!(kind, Kind::Cell { .. }) =>
            {
                let page = document.page_at(block.range.start);
                let page =
                    page.map(|page| Page { sheet: page.sheet, printed: page.printed.clone() });
                let is_own =
                    block.is_prose() && !block.quoted && !block.has_gap(&(0..block.text.len()));
                passages.extend(parts(&block.text).into_iter().map(|part| Passage {
                    text: part.to_owned(),
                    heading: trail.join(" > "),
                    page: page.clone(),
                    example: None,
                    is_prose: is_own && reads_as_prose(part) && !part.contains('\u{fffd}'),
                }));
            }
            _ => {}
        }
    }
    (passages, references)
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
    (all >= 4 && good * 10 >= all * 7)
        || text.matches(is_unspaced).count() * 2 > text.chars().count().max(12)
}

#[cfg(test)]
mod tests {
    use crate::work::Work;

    #[test]
    fn markdown_keeps_headings_code_and_rows_and_sets_the_reference_list_apart() {
        let work = Work::sample(
            "",
            "# Title\n\n## Method\n\n### Gauges\n\nThe *float* calls [`read`](x) hourly.%% Check. %%\n\n    \
             read()\n\n> Someone else said this once.\n\n| a | b |\n|-|-|\n\n## 7. References\n\nAnother work.\n",
        );
        let [first, quoted, row] = &work.passages[..] else { panic!("{:?}", work.passages) };
        assert_eq!(
            (&*first.text, &*first.heading),
            ("The float calls `read` hourly.", "Method > Gauges")
        );
        assert_eq!(first.example.as_deref().map(str::trim), Some("read()"));
        assert!(first.is_prose && !quoted.is_prose && row.text == "a | b");
        assert_eq!(work.references, ["Another work."]);
    }

    #[test]
    fn garble_is_bounded() {
        let passages = Work::sample("", &"x9 ~ ".repeat(3_000)).passages;
        assert!(
            passages.len() > 9
                && passages.iter().all(|p| p.text.len() <= super::LONGEST && !p.is_prose)
        );
    }
}
