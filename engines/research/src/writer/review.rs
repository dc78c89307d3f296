//! Checks each new sentence: by what code can be sure of first, then by the judge.

use std::collections::BTreeSet;

use substrate::{Result, pattern};

use super::Writer;
use super::manuscript::{Form, Manuscript, Paragraph, Section, Sentence, State};
use crate::gates::{self, Clause, examine, invention, is_factual, needs_citation, unfinished};
use crate::judge::{self, Case, Exhibit, Kind};
use crate::prose::word_count;

impl<'a> Writer<'a> {
    /// Leaves every sentence accepted or failed.
    pub fn review(&self, manuscript: &mut Manuscript) -> Result<()> {
        let (cited, census) = (self.cited_sources(manuscript), self.census(manuscript));
        for paragraph in manuscript.sections.iter_mut().flat_map(|one| &mut one.paragraphs) {
            for (column, sentence) in paragraph.sentences.iter_mut().enumerate() {
                // What an uncited sentence may say changes with the sources that are cited.
                let is_open =
                    is_new(sentence) || !sentence.is_cited() && sentence.fault().is_none();
                if is_open && !sentence.text.is_empty() {
                    let fault = self.fault(sentence, paragraph.form, column, &cited, &census);
                    fault.into_iter().for_each(|reason| sentence.fail(reason));
                }
            }
        }
        self.demand_citations(manuscript);
        let (turn, cases) = ((self.entry.slug.as_str(), manuscript.round), self.cases(manuscript));
        let mut objections =
            judge::rule(self.cx, self.config, turn, &cases, &mut manuscript.judged)?.into_iter();
        let sentences = manuscript.sections.iter_mut().flat_map(Section::sentences_mut);
        for sentence in sentences.filter(|sentence| is_new(sentence)) {
            sentence.state = match objections.next().flatten() {
                Some(reason) => State::Failed(format!("the judge rejects it: {reason}")),
                None => State::Accepted,
            };
        }
        Ok(())
    }

    fn fault(
        &self,
        sentence: &Sentence,
        form: Form,
        column: usize,
        cited: &BTreeSet<usize>,
        census: &str,
    ) -> Option<String> {
        let text = &sentence.text;
        if let Some(fault) = form_fault(text, form) {
            return Some(format!("it {fault}"));
        }
        if let Some(id) = sentence.ids().find(|id| self.library.find(id).is_none()) {
            return Some(format!("there is no passage {id}"));
        }
        let is_heading = !form.is_prose() && !form.is_table();
        if sentence.is_cited() && is_heading {
            return Some("it is a heading, which cites nothing".to_owned());
        }
        if sentence.is_cited() {
            return self.doubts(sentence).fault(self.config.is_strict(self.cx)).cloned();
        }
        if !is_heading && needs_citation(text, census) {
            return Some("it has a number, date or quotation but cites nothing".to_owned());
        }
        if form == Form::Row && column > 0 {
            return Some("it is a table's cell, and cites nothing".to_owned());
        }
        let grounds = Vec::from_iter(cited.iter().map(|&at| &self.library.grounds[at]));
        invention(text, &grounds, census).map(|fault| format!("it {fault}"))
    }

    fn doubts(&self, sentence: &Sentence) -> gates::Doubts {
        let clauses = sentence.pieces().into_iter().map(|(text, ids)| {
            let ground = |at: usize| (format!("S{}", at + 1), &self.library.grounds[at]);
            Clause { text, grounds: self.library.sources_of(ids).into_iter().map(ground).collect() }
        });
        examine(&Vec::from_iter(clauses))
    }

    /// When too few factual sentences are cited for the profile, the uncited ones go back.
    fn demand_citations(&self, manuscript: &mut Manuscript) {
        let standing = manuscript.sentences().filter(|one| one.fault().is_none());
        let cited = standing.filter(|sentence| sentence.is_cited()).count();
        let mut bare = Vec::new();
        for section in
            manuscript.sections.iter_mut().filter(|one| one.purpose != super::Purpose::View)
        {
            let paragraphs = section.paragraphs.iter_mut();
            let plain = paragraphs.filter(|one| one.form.is_prose() && one.form != Form::View);
            bare.extend(
                plain.flat_map(|paragraph| &mut paragraph.sentences).filter(|one| {
                    one.fault().is_none() && !one.is_cited() && is_factual(&one.text)
                }),
            );
        }
        let least = self.entry.profile.least_percent_cited();
        while 100 * cited < least * (cited + bare.len()) {
            let Some(sentence) = bare.pop() else { break };
            sentence
                .fail("it has a name but cites nothing: cite a passage, or do without the name");
        }
    }

    /// One for each new sentence, in order.
    fn cases(&self, manuscript: &Manuscript) -> Vec<Case<'a>> {
        let findings = Vec::from_iter(manuscript.sections.iter().map(findings_of));
        let (census, mut cases) = (self.census(manuscript), Vec::new());
        for (index, section) in manuscript.sections.iter().enumerate() {
            // Its own findings come first, for a judge with no room for all.
            let mut texts = findings.clone();
            texts.insert(1, census.clone());
            texts.swap(0, if index == 0 { 0 } else { index + 1 });
            let paper = Vec::from_iter(
                texts.into_iter().filter(|text| !text.is_empty()).map(Exhibit::from),
            );
            let mut columns = String::new();
            for paragraph in &section.paragraphs {
                if paragraph.form == Form::Columns {
                    columns = paragraph.text();
                }
                let context = match paragraph.form {
                    Form::Row => Some(format!(
                        "A table's columns and one row:\n{columns}\n{}",
                        paragraph.text()
                    )),
                    _ => (paragraph.sentences.len() > 1).then(|| paragraph.text()),
                };
                for sentence in paragraph.sentences.iter().filter(|one| is_new(one)) {
                    let case = match sentence.is_cited() {
                        true => self.cited_case(sentence),
                        false => Case::new(kind(section, paragraph), &sentence.text, paper.clone()),
                    };
                    cases.push(Case { context: context.clone(), ..case });
                }
            }
        }
        cases
    }

    pub(super) fn cited_case(&self, sentence: &Sentence) -> Case<'a> {
        let clause = |(text, ids): (&str, &[String])| judge::Clause {
            text: text.to_owned(),
            evidence: self
                .library
                .find_all(ids)
                .into_iter()
                .map(|at| self.library.exhibit(at))
                .collect(),
        };
        // The judge knows a passage by its own name for it, and needs no closest sentence.
        let note = |note: &String| {
            let words = note.split_once(", ").map_or(note.as_str(), |(_, words)| words);
            words.split("; the closest").next().unwrap_or_default().to_owned()
        };
        let mut notes = Vec::from_iter(self.doubts(sentence).notes.iter().map(note));
        notes.dedup();
        Case {
            clauses: sentence.pieces().into_iter().map(clause).collect(),
            notes,
            ..Case::default()
        }
    }

    pub(super) fn cited_sources(&self, manuscript: &Manuscript) -> BTreeSet<usize> {
        self.library.sources_of(manuscript.sentences().flat_map(Sentence::ids))
    }

    pub(super) fn census(&self, manuscript: &Manuscript) -> String {
        let cited = self.cited_sources(manuscript).into_iter();
        gates::census(&Vec::from_iter(cited.map(|at| &self.library.sources[at])))
    }
}

fn is_new(sentence: &Sentence) -> bool {
    sentence.state == State::Unchecked && !sentence.text.is_empty()
}

fn kind(section: &Section, paragraph: &Paragraph) -> Kind {
    match paragraph.form {
        _ if section.is_view(paragraph) => Kind::View,
        form if form.is_prose() => Kind::Link,
        _ => Kind::Heading,
    }
}

/// What a section says with a citation, and has not been faulted for.
fn findings_of(section: &Section) -> String {
    let stands = |one: &&Sentence| one.is_cited() && one.fault().is_none();
    let lines = section.paragraphs.iter().map(|paragraph| match paragraph.form.is_table() {
        true => {
            let cells = paragraph.sentences.iter();
            let cells = cells.map(|one| if one.fault().is_none() { &*one.text } else { "" });
            Vec::from_iter(cells).join(" | ")
        }
        false => Vec::from_iter(paragraph.sentences.iter().filter(stands).map(|one| &*one.text))
            .join(" "),
    });
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n\n")
}

pub(super) fn form_fault(text: &str, form: Form) -> Option<&'static str> {
    if text.contains("://") || text.to_lowercase().contains("www.") {
        Some("has an address, and only code writes those")
    } else if pattern!(r"\bS[0-9]+\.[0-9]+\b").is_match(text) {
        Some("has a passage id in its text")
    } else if form.is_table() {
        unfinished(text)
    } else if !form.is_prose() {
        let fits =
            word_count(text) <= 20 && text.len() <= 200 && text.contains(char::is_alphanumeric);
        let is_reserved =
            pattern!(r"(?i)quotable|references\W*$|^(summary|sources|bibliography|notes)$");
        if !fits {
            Some("must be 1 to 20 plain words")
        } else if matches!(form, Form::Heading | Form::Subheading) && is_reserved.is_match(text) {
            Some("is a heading that code writes; word it differently")
        } else {
            unfinished(text)
        }
    } else if !text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '?', '!', ':']) {
        Some("stops in mid-sentence")
    } else if text.split(' ').next().is_some_and(|word| word.chars().all(char::is_lowercase)) {
        Some("must start with a capital or with code")
    } else {
        unfinished(text)
    }
}
