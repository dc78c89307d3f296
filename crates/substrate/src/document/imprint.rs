//! Where and when a document appeared, from the lines that stand round its title and its text.

use super::details::{Details, arxiv_in, doi_in};
use crate::{
    pattern,
    text::{Date, Language, word_count},
};

#[derive(Default)]
pub struct Imprint {
    /// Running heads, stamps and small print, and what stands above the title.
    pub margin: Vec<String>,
    /// What stands between the title and the text. Addresses here have numbers like years.
    pub byline: Vec<String>,
}

impl Imprint {
    pub fn read(&self) -> Details {
        let all = || self.margin.iter().chain(&self.byline).map(String::as_str);
        let labelled = pattern!(
            r"(?i)\b(?:published(?: on| online)?|publicado(?: el)?|(?:publication )?date:|year:|fecha:|año:):? (.{4,24})"
        );
        let labelled = all().find_map(|line| {
            let rest = labelled.captures(line)?.get(1)?.as_str();
            Date::find(rest).filter(|_| !rest.starts_with(char::is_lowercase))
        });
        // Days on the way to print, or of a download, are not those of publication.
        let is_other_day = pattern!(
            r"(?i)receiv|revis|accept|submit|download|access|retriev|licen[cs]e|arxiv|grant|earlier|preliminary|(?<rights>©|copyright|\(c\)|\bc\W{1,4}[12]\d{3})|rights reserved"
        );
        let notes = self.margin.iter().filter_map(|line| match is_other_day.captures(line) {
            Some(found) => found.name("rights").map(|rights| &line[..rights.start()]),
            None => Some(line.as_str()),
        });
        let venues =
            notes.chain(self.byline.iter().map(String::as_str).filter(|line| is_venue(line)));
        let in_venue =
            venues.filter(|line| !is_sentence(line) || is_venue(line)).find_map(year_apart);
        let stamp = all().find(|line| arxiv_in(line).is_some() && line.contains('['));
        let stamped = stamp.and_then(|line| Date::find(line.split_once(']')?.1));
        let bare = self.byline.iter().find_map(|line| {
            Date::parse(line)
                .filter(|date| date.month.is_some() || (1900..2100).contains(&date.year))
        });
        let is_rights = |line: &&str| {
            ["©", "Copyright", "rights reserved"].iter().any(|sign| line.contains(sign))
        };
        let copyright = all().filter(is_rights).find_map(year_apart);

        // A venue's line often runs on.
        let venue = self.margin.iter().position(|line| is_venue(line));
        let venue = venue.map(|at| self.margin[at..self.margin.len().min(at + 2)].join(" "));
        let cited = pattern!(r"^(.{10,200}?),? (?:pages|pp\.) (\d+) ?[–-]+ ?(\d+)");
        let cited = venue.as_deref().and_then(|venue| cited.captures(venue));
        Details {
            date: labelled.or(in_venue).or(stamped).or(bare).or(copyright),
            venue: cited.as_ref().map(|found| found[1].to_owned()),
            pages: cited.as_ref().map(|found| format!("{}–{}", &found[2], &found[3])),
            arxiv: stamp.and_then(arxiv_in),
            doi: all().filter(|line| !is_sentence(line)).find_map(doi_in),
            ..Details::default()
        }
    }
}

/// A year that is no part of a range of pages, an address or an identifier.
fn year_apart(line: &str) -> Option<Date> {
    let words =
        line.split([' ', '(', ')', ',', ';', '©']).map(|word| word.trim_end_matches(['.', ':']));
    let is_place =
        |word: &str| ["vol", "volume", "no", "p", "page", "box"].contains(&&*word.to_lowercase());
    let pairs = std::iter::once("").chain(words.clone()).zip(words);
    let mut years =
        pairs.filter(|(before, _)| !is_place(before)).filter_map(|(_, word)| word.parse().ok());
    years
        .find(|year| (1900..2100).contains(year))
        .filter(|_| !line.contains('@'))
        .map(Date::of_year)
}

fn is_sentence(line: &str) -> bool {
    let is_plain =
        |word: &&str| word.chars().all(char::is_lowercase) && !Language::English.is_stop_word(word);
    line.split_whitespace().filter(is_plain).count() > 2 && word_count(line) > 6
}

/// Whether a line says in what the document appeared.
pub fn is_venue(line: &str) -> bool {
    pattern!(r"^(?:arXiv:\d|(?:In |This paper is included in the )?Proceedings of|(?:Findings|Transactions|Journal) of|Published (?:as|in|at)|(?:To appear|Appears|Appeared) (?:in|at)|©|Copyright\b)").is_match(line)
}

/// Whether the title page ends and the text begins at this line.
pub fn opens_text(line: &str) -> bool {
    let opener = pattern!(
        r"(?i)^(?:(?:1|I)\.?\s+)?(?:a ?b ?s ?t ?r ?a ?c ?t|summary|introduction|resumen|introducción|摘\s?要)(?:\s*$|\s*[.:：—–\t-])"
    );
    opener.is_match(line)
}
