//! A candidate's text: its id, its title, and whether it has the required structure.

use substrate::{
    count, files, grouped,
    text::{
        fold_lower, one_line,
        prose::{Kind, Options, Prose},
        word_count,
    },
};

use crate::rules::{Rules, Structure};

const PLACEHOLDER: &str = "(Write here.)";
const LONGEST_TITLE: usize = 110;

/// Text that was offered as a candidate, well formed or not.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub id: String,
    pub text: String,
    pub title: String,
    /// Why it is malformed.
    pub fault: Option<String>,
}

impl Candidate {
    pub fn new(text: &str, structure: &Structure) -> Self {
        let text = tidy(text);
        let blocks = blocks(&text, structure);
        let faults = faults(&text, &blocks, structure);
        let fault = (!faults.is_empty()).then(|| faults.join("; "));
        Self { id: id_of(&text), title: title(&blocks), text, fault }
    }

    /// Stands for a file that is not text.
    pub fn unreadable(bytes: &[u8], cause: String) -> Self {
        let (text, title) = (String::new(), "Unreadable file".to_owned());
        Self { id: id_of_bytes(bytes), text, title, fault: Some(cause) }
    }
}

/// Blank lines at either end make no difference.
pub fn id_of(text: &str) -> String {
    id_of_bytes(tidy(text).as_bytes())
}

fn id_of_bytes(bytes: &[u8]) -> String {
    format!("cand-{}", &files::digest(bytes)[..12])
}

fn tidy(text: &str) -> String {
    format!("{}\n", text.trim_start_matches('\n').trim_end())
}

/// The file that a creator fills in.
pub fn template(structure: &Structure) -> String {
    let section = |heading: &String| format!("## {heading}\n\n{PLACEHOLDER}\n");
    match structure.headings[..] {
        [] => format!("{PLACEHOLDER}\n"),
        _ => structure.headings.iter().map(section).collect::<Vec<_>>().join("\n"),
    }
}

/// The structure in words, for a creator.
pub fn requirements(rules: &Rules) -> String {
    let Structure { headings, min_words, max_words, max_characters } = &rules.structure;
    let words = match (*min_words, max_words) {
        (0 | 1, None) => String::new(),
        (0 | 1, Some(most)) => format!("at most {most} words and "),
        (least, None) => format!("at least {least} words and "),
        (least, Some(most)) => format!("{least} to {most} words and "),
    };
    let length = format!("{words}at most {} characters", grouped((*max_characters).into()));
    match headings[..] {
        [] => format!("It must have {length}."),
        _ => format!(
            "It must have each heading of the template, with text under it. All of that \
             text together must have {length}."
        ),
    }
}

/// A heading, or a line of other text, without its markup.
struct Block {
    text: String,
    /// 1 to 6 for a heading.
    level: Option<usize>,
    /// Which required heading it is, and the characters that it takes up.
    required: Option<(usize, usize)>,
}

fn blocks(text: &str, structure: &Structure) -> Vec<Block> {
    let key = |heading: &str| fold_lower(heading).trim_end_matches([':', ' ']).to_owned();
    let wanted: Vec<_> = structure.headings.iter().map(|heading| key(heading)).collect();
    let mut blocks = Vec::<Block>::new();
    let prose = Prose::markdown_with(text, &Options { numbered: false, ..Options::default() });
    for block in prose.blocks.iter().filter(|block| !block.text.trim().is_empty()) {
        let level = if let Kind::Heading(level) = block.kind { Some(level) } else { None };
        let (words, range) = (one_line(&block.text), block.range.clone());
        let required = level
            .and_then(|_| wanted.iter().position(|heading| *heading == key(&words)))
            .filter(|index| !blocks.iter().any(|b| b.required.is_some_and(|r| r.0 == *index)))
            .map(|index| (index, text[range].chars().filter(|&c| c != '\n').count()));
        blocks.push(Block { text: words, level, required });
    }
    blocks
}

fn faults(text: &str, blocks: &[Block], structure: &Structure) -> Vec<String> {
    if blocks.is_empty() {
        return vec!["it is empty".to_owned()];
    }
    let mut faults = Vec::new();
    if text.contains(PLACEHOLDER) {
        faults.push(format!("it still has the template's “{PLACEHOLDER}”"));
    }
    for (index, heading) in structure.headings.iter().enumerate() {
        let Some(at) = blocks.iter().position(|b| b.required.is_some_and(|r| r.0 == index)) else {
            faults.push(format!("the heading “{heading}” is missing"));
            continue;
        };
        let is_under = |b: &Block| b.level.is_none() || b.level > blocks[at].level;
        if !blocks.get(at + 1).is_some_and(is_under) {
            faults.push(format!("there is nothing under “{heading}”"));
        }
    }
    let words = own_words(blocks);
    if words < structure.min_words as usize {
        faults.push(format!(
            "it has {}; the least is {}",
            count(words, "word"),
            structure.min_words
        ));
    }
    if let Some(most) = structure.max_words.filter(|&most| words > most as usize) {
        faults.push(format!("it has {}; the most is {most}", count(words, "word")));
    }
    let headings: usize = blocks.iter().filter_map(|block| Some(block.required?.1)).sum();
    let characters = text.chars().filter(|&c| c != '\n').count().saturating_sub(headings);
    if characters > structure.max_characters as usize {
        let most = grouped(structure.max_characters.into());
        faults.push(format!("it has {}; the most is {most}", count(characters, "character")));
    }
    faults
}

/// The count that `min_words` and `max_words` apply to.
pub fn words(text: &str, structure: &Structure) -> usize {
    own_words(&blocks(text, structure))
}

fn own_words(blocks: &[Block]) -> usize {
    let own = blocks.iter().filter(|block| block.required.is_none());
    own.map(|block| word_count(&block.text.replace('—', " "))).sum()
}

/// The first words that are the candidate's own.
fn title(blocks: &[Block]) -> String {
    let first = blocks.iter().find(|block| block.required.is_none());
    excerpt(first.map_or("Untitled", |block| &block.text), LONGEST_TITLE)
}

/// At most `most` characters and an ellipsis, cut between words where there are any.
pub fn excerpt(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        None => text.to_owned(),
        Some((end, _)) => {
            let end = text[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
            format!("{}…", text[..end].trim_end_matches([',', ';', ':', ' ']))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn structure() -> Structure {
        let headings = vec!["Name".to_owned(), "What’s good".to_owned()];
        Structure { headings, min_words: 3, max_words: Some(6), max_characters: 40 }
    }

    #[test]
    fn the_structure_is_checked_as_a_reader_sees_it() {
        for (text, fault) in [
            ("## Name\nEbb\n## What’s good\nIt is short", None),
            ("# NAME:\n\n**Ebb**\n\nwhat's good\n---\n\n- is\n- short", None),
            ("## Name\n### Ebb\n## What’s good\n潮の音", None),
            (" \n", Some("it is empty")),
            ("## Name\nEbb and flow", Some("the heading “What’s good” is missing")),
            (
                "## Name\nEbb\n```\n## What’s good\n```",
                Some("the heading “What’s good” is missing"),
            ),
            ("## Name\n## What’s good\nIt is short", Some("there is nothing under “Name”")),
            ("## Name\nEbb\n## What’s good\nShort -", Some("it has 2 words; the least is 3")),
            ("## Name\na b c\n## What’s good\nd e f—g", Some("it has 7 words; the most is 6")),
            (
                "## Name\nIncomprehensibilities\n## What’s good\nuncharacteristically long",
                Some("it has 46 characters; the most is 40"),
            ),
            (&template(&structure()), Some("it still has the template's “(Write here.)”")),
        ] {
            assert_eq!(Candidate::new(text, &structure()).fault.as_deref(), fault, "{text}");
        }
    }

    #[test]
    fn the_title_is_the_first_text_of_its_own() {
        let long = "word ".repeat(40);
        for (text, title) in [
            ("## Name\n\n*Ebb* tide\n\n## What’s good\nx", "Ebb tide"),
            ("# Neap\n\n## Name\nx", "Neap"),
            ("## Name", "Untitled"),
            (&long, &format!("{}…", long[..110].trim_end())),
        ] {
            assert_eq!(Candidate::new(text, &structure()).title, title);
        }
    }

    #[test]
    fn the_id_is_the_digest_of_the_text() {
        assert_eq!([id_of("a"), id_of("\na \n\n")], ["cand-87428fc52280"; 2]);
    }

    proptest::proptest! {
        #[test]
        fn any_text_keeps_its_id_once_stored(text in "[#*`<>\\[\\]a é潮\n=-]{0,200}") {
            let candidate = Candidate::new(&text, &structure());
            assert_eq!(id_of(&candidate.text), candidate.id);
        }
    }
}
