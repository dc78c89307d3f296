//! Text as a writer gives it, and how it becomes sentences, lists and tables.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::pattern;

use super::manuscript::{Clause, Form, Paragraph, Sentence};
use crate::gates::VIEW_LABEL;
use crate::prose::{self, markdown, one_line};

/// Holds a citation's place while markup is taken out.
const PLACE: char = '\u{e001}';

#[derive(Deserialize, JsonSchema)]
pub struct Written {
    /// One sentence. Where a clause rests on another source than the next, its ids follow it in
    /// square brackets.
    text: String,
    /// Ids such as "S3.12", for the sentence or its last clause. Empty if it cites nothing.
    passages: Vec<String>,
    #[serde(default)]
    quotable: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Paragraph")]
pub struct Drafted {
    /// Opens a subsection before this paragraph.
    #[serde(default)]
    subheading: Option<String>,
    #[serde(default)]
    form: Option<Shape>,
    sentences: Vec<Written>,
    /// Code to show after the paragraph, without a fence.
    #[serde(default)]
    example: Option<String>,
    /// A table to show after the paragraph.
    #[serde(default)]
    table: Option<Table>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Shape {
    Text,
    View,
    Item,
    Step,
}

#[derive(Deserialize, JsonSchema)]
struct Table {
    columns: Vec<String>,
    /// One cell for each column.
    rows: Vec<Vec<Written>>,
}

/// Why a draft goes back to the writer.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("no sentence cites a passage")]
    Uncited,
    #[error("a table needs at least 2 columns, and one cell for each in every row")]
    Ragged,
}

impl Drafted {
    pub fn paragraphs(self) -> Result<Vec<Paragraph>, Unusable> {
        let subheading =
            self.subheading.map(|text| one_line(&text)).filter(|text| !text.is_empty());
        let mut all =
            Vec::from_iter(subheading.map(|text| Paragraph::line(Form::Subheading, &text)));
        let form = match self.form {
            None | Some(Shape::Text) => Form::Text,
            Some(Shape::View) => Form::View,
            Some(Shape::Item) => Form::Item,
            Some(Shape::Step) => Form::Step,
        };
        let example = self.example.map(|code| code.trim_matches('\n').trim_end().to_owned());
        let example = example.filter(|code| !code.is_empty());
        all.push(Paragraph { form, sentences: sentences(self.sentences), example });
        let Some(Table { columns, rows }) = self.table.filter(|one| !one.rows.is_empty()) else {
            return Ok(all);
        };
        if columns.len() < 2 || rows.iter().any(|row| row.len() != columns.len()) {
            return Err(Unusable::Ragged);
        }
        let head = |text| Written { text, passages: Vec::new(), quotable: false };
        let rows = rows.into_iter().map(|row| (Form::Row, row));
        for (form, cells) in
            [(Form::Columns, columns.into_iter().map(head).collect())].into_iter().chain(rows)
        {
            let mut row = Paragraph { form, ..Paragraph::default() };
            cells.into_iter().for_each(|cell| row.push(sentences(vec![cell])));
            all.push(row);
        }
        Ok(all)
    }
}

/// Markup and a writer's own markers are dropped, and what the gates would read as two sentences
/// becomes two.
pub fn sentences(written: Vec<Written>) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for Written { text, passages, quotable } in written {
        let (text, clauses) = take_citations(&text);
        let listed = Vec::from_iter(passages.iter().map(|id| tidy_id(id)));
        let page = prose::read(&markdown(&text));
        let ranges = match &page.blocks[..] {
            [block] if block.text == text => block.sentences(),
            _ => Vec::from_iter(std::iter::once(0..text.len())),
        };
        for range in
            ranges.into_iter().filter(|at| text[at.clone()].contains(char::is_alphanumeric))
        {
            let own = clauses.iter().filter(|one| range.start < one.end && one.end <= range.end);
            let own = own.map(|one| Clause { end: one.end - range.start, ..one.clone() });
            let sentence = cited(&text[range.clone()], own.collect(), &listed);
            sentences.push(Sentence { quotable, ..sentence });
        }
    }
    sentences
}

/// The last clause cites the listed passages that no earlier clause has.
fn cited(text: &str, mut clauses: Vec<Clause>, listed: &[String]) -> Sentence {
    let mut passages =
        clauses.pop_if(|last| last.end == text.len()).map_or(Vec::new(), |one| one.passages);
    let is_placed = |id: &String| clauses.iter().any(|one| one.passages.contains(id));
    let rest = listed.iter().filter(|id| !is_placed(id) && !passages.contains(id)).cloned();
    passages.extend(Vec::from_iter(rest));
    if passages.is_empty() {
        passages = clauses.pop().map_or(passages, |last| last.passages);
    }
    // Clauses of one source need one marker.
    let source = |id: &String| id.split('.').next().map(str::to_owned);
    let is_same = |id| passages.iter().all(|other| source(other) == source(id));
    if clauses.iter().flat_map(|one| &one.passages).all(is_same) {
        passages = clauses.drain(..).flat_map(|one| one.passages).chain(passages).collect();
    }
    Sentence { text: text.to_owned(), clauses, passages, ..Sentence::default() }
}

/// The running text, and where it had passage ids in brackets.
fn take_citations(written: &str) -> (String, Vec<Clause>) {
    let citation =
        pattern!(r"(?i)\s*\\?\[((?:(?:S[0-9]+\.[0-9]+|\^?[0-9]{1,3}\b)[,;–\s-]*)+)\\?\]([,;:.]?)");
    let (written, mut groups) = (written.replace(PLACE, ""), Vec::new());
    let marked = citation.replace_all(&written, |found: &regex::Captures| {
        let before = &written[..found.get_match().start()];
        if before.matches('`').count() % 2 == 1 {
            return found[0].to_owned();
        }
        let ids = found[1].split([',', ';', ' ']).filter(|id| id.starts_with(['S', 's']));
        groups.push(Vec::from_iter(ids.map(tidy_id)));
        format!("{}{PLACE}", &found[2])
    });
    let line = one_line(&marked);
    let line = line.trim_start_matches(VIEW_LABEL).trim_start();
    let (mut text, mut clauses, mut groups) =
        (String::new(), Vec::<Clause>::new(), groups.into_iter());
    for piece in line.split(PLACE) {
        let start = text.len();
        text += if text.is_empty() { piece.trim_start() } else { piece };
        let passages = groups.next().unwrap_or_default();
        match clauses.last_mut() {
            // Only punctuation stands between the two.
            Some(last) if last.end == start && !piece.contains(char::is_alphanumeric) => {
                last.end = text.len();
                last.passages.extend(passages);
            }
            _ if passages.is_empty() => {}
            _ => clauses.push(Clause { end: text.len(), passages }),
        }
    }
    (text, clauses)
}

fn tidy_id(id: &str) -> String {
    id.trim_matches(['[', ']', ' ']).to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_in_the_text_cite_their_clause_and_other_markers_go() {
        for (text, listed, expected) in [
            ("Kelp grows fast [7].", "S1.1", "Kelp grows fast. [S1.1]"),
            ("Kelp [2, 3] grows[^9] fast [4–6][7].", "s1.1", "Kelp grows fast. [S1.1]"),
            ("In [1999] `a[7]` grew.", "", "In [1999] `a[7]` grew. []"),
            ("A had 5 [S1.1], and B 6.", "S2.1", "A had 5, [S1.1] and B 6. [S2.1]"),
            ("A had 5 [S1.1], and B 6 [7].", "S2.1", "A had 5, [S1.1] and B 6. [S2.1]"),
            ("A had 5 [S1.1], and B 6.", "S1.1 S2.1", "A had 5, [S1.1] and B 6. [S2.1]"),
            ("A had 5,[S1.1] and B 6 [S2.1][S2.2].", "", "A had 5, [S1.1] and B 6. [S2.1, S2.2]"),
            ("A had 5 [S1.1], and B 6 [S1.2].", "", "A had 5, and B 6. [S1.1, S1.2]"),
            ("A had 5 [S1.1], which is few.", "S1.1", "A had 5, which is few. [S1.1]"),
            ("It **rose** [S1.1]. It fell [S2.1].", "", "It rose. [S1.1]|It fell. [S2.1]"),
        ] {
            let passages = listed.split_whitespace().map(str::to_owned).collect();
            let found = sentences(vec![Written { text: text.into(), passages, quotable: false }]);
            assert_eq!(Vec::from_iter(found.iter().map(Sentence::with_ids)).join("|"), expected);
        }
    }
}
