//! A cited sentence or a cell, with the passages that it must rest on.

use substrate::{
    files,
    text::{Language, one_line},
};

use crate::{
    cite::marks,
    wording,
    work::{Passage, Work},
};

/// How many passages are shown from the cited page, from the rest of the work beside those, and
/// from a work that is cited as a whole.
const ON_PAGE: usize = 4;
const ELSEWHERE: usize = 2;
const ANYWHERE: usize = 6;
/// Words find little in another language, so more is shown.
const IN_TRANSLATION: usize = 3;

#[derive(Clone)]
pub struct Claim<'a> {
    /// As it stands in the Markdown. For a cell, its row.
    pub sentence: String,
    /// What it says, without its citations.
    pub text: String,
    /// The sentence before it, to which a pronoun may refer.
    pub context: String,
    /// Its row and column, if it is a cell.
    pub cell: Option<(usize, usize)>,
    pub cited: Vec<Cited<'a>>,
    /// The likeliest first.
    pub evidence: Vec<Exhibit<'a>>,
    /// What code suspects from the wording. They are findings unless a judge rules.
    pub guesses: Vec<String>,
}

#[derive(Clone)]
pub struct Cited<'a> {
    pub work: &'a Work,
    pub locator: Option<String>,
    /// Empty if it names no page that the work has.
    pub sheets: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Exhibit<'a> {
    pub work: &'a Work,
    pub passage: &'a Passage,
}

/// A sentence's words, without its citations or the flag that the judge's ruling put there.
pub fn words_of(sentence: &str) -> String {
    let flags = [wording::ENGLISH.unsupported, wording::SPANISH.unsupported];
    let unflagged =
        flags.iter().fold(sentence.to_owned(), |text, flag| text.replace(&format!(" {flag}"), ""));
    one_line(&marks::without(&unflagged))
}

impl<'a> Claim<'a> {
    /// `language` is the text's own, if it is built in.
    pub fn new(
        sentence: &str,
        context: &str,
        cited: Vec<Cited<'a>>,
        language: Option<Language>,
    ) -> Self {
        let (text, context) = (words_of(sentence), words_of(context));
        let found = cited.iter().map(|cited| {
            let scale = if Some(cited.work.language) == language { 1 } else { IN_TRANSLATION };
            let is_cited = |passage: &Passage| cited.is_of(passage);
            let places = match cited.sheets.len() {
                0 => cited.work.backing(&text, ANYWHERE * scale, |_| true),
                sheets => [
                    cited.work.backing(&text, (ON_PAGE + sheets.min(4) - 1) * scale, is_cited),
                    cited.work.backing(&text, ELSEWHERE, |passage| !is_cited(passage)),
                ]
                .concat(),
            };
            Exhibit::all(cited.work, places)
        });
        let evidence = in_turn(found.collect());
        Self {
            sentence: sentence.to_owned(),
            text,
            context,
            cell: None,
            cited,
            evidence,
            guesses: Vec::new(),
        }
    }

    /// A cell of a table, which each list of `evidence` may bear on.
    pub fn of_cell(
        row: &str,
        text: String,
        place: (usize, usize),
        works: &[&'a Work],
        evidence: Vec<Vec<Exhibit<'a>>>,
    ) -> Self {
        let cited = works.iter().map(|work| Cited { work, locator: None, sheets: Vec::new() });
        Self {
            sentence: row.to_owned(),
            text,
            context: String::new(),
            cell: Some(place),
            cited: cited.collect(),
            evidence: in_turn(evidence),
            guesses: Vec::new(),
        }
    }

    /// The same for as long as a ruling on it holds.
    pub fn digest(&self) -> String {
        let evidence: Vec<_> = self.evidence.iter().map(Exhibit::digest).collect();
        let works: Vec<_> = self.cited.iter().map(|c| (c.work.description(), &c.sheets)).collect();
        let all = serde_json::json!([self.text, self.context, works, evidence]);
        files::digest(all.to_string())[..20].to_owned()
    }
}

/// The first of each list, then the second of each, and so on, with no repeat.
fn in_turn(lists: Vec<Vec<Exhibit>>) -> Vec<Exhibit> {
    let mut all = Vec::new();
    for turn in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
        for exhibit in lists.iter().filter_map(|list| list.get(turn)) {
            if !all.contains(exhibit) {
                all.push(*exhibit);
            }
        }
    }
    all
}

impl Cited<'_> {
    /// Whether a passage of its work is on a page that it names.
    pub fn is_of(&self, passage: &Passage) -> bool {
        passage.page.as_ref().is_some_and(|page| self.sheets.contains(&page.sheet))
    }
}

impl<'a> Exhibit<'a> {
    pub fn all(work: &'a Work, places: Vec<usize>) -> Vec<Self> {
        places.into_iter().map(|at| Self { work, passage: &work.passages[at] }).collect()
    }

    pub fn digest(&self) -> String {
        files::digest(&self.passage.text)[..10].to_owned()
    }
}

impl std::fmt::Display for Exhibit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{}] {}\n{}", self.work.form, self.passage.place(), self.passage.excerpt())
    }
}
