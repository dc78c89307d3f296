//! A paper as the gates see it: everything that it says, and what each piece cites.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use substrate::artifact::{Paper, Reference};

use super::uncited::{VIEW_LABEL, VIEW_NOTE, census};
use crate::dossier::Dossier;
use crate::prose::{self, Block, Kind, Prose, Style, one_line, plain};
use crate::source::Source;

/// The `writer` of a paper that only quotes.
pub const EXTRACTIVE: &str = "extractive";

pub(super) struct Draft<'a> {
    pub paper: &'a Paper,
    pub prose: Prose,
    line_ends: Vec<usize>,
    /// The dossier's source for each reference that has one; `None` without a dossier.
    pub sources: Option<HashMap<&'a str, &'a Source>>,
    /// What the metadata of those sources shows.
    pub census: String,
    /// All but the References and the links to the operator's other papers.
    pub statements: Vec<Statement>,
}

/// A sentence, a table's cell, a heading or a title.
#[derive(Debug, Clone, Default)]
pub struct Statement {
    pub text: String,
    pub role: Role,
    /// The paragraph, item or cell that it is in.
    pub paragraph: String,
    /// The references that it cites, each once.
    pub cites: Vec<String>,
    /// Each marker, after its place in the text.
    markers: Vec<(usize, String)>,
    pub line: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Sentence,
    /// In a paragraph or section that is marked as the paper's own view.
    View,
    Cell,
    Title,
    /// Or the subtitle.
    Heading,
    Quotable,
}

impl Statement {
    /// A marker covers the words since the one before it, and the last one those after it too.
    pub fn clauses(&self) -> Vec<(&str, Vec<String>)> {
        let groups = Vec::from_iter(self.markers.chunk_by(|a, b| a.0 == b.0));
        let (mut clauses, mut start) = (Vec::new(), 0);
        for (number, group) in (1..).zip(&groups) {
            let end = if number == groups.len() { self.text.len() } else { group[0].0 };
            let ids = group.iter().map(|(_, id)| id.clone()).collect();
            clauses.push((self.text[start..end].trim(), ids));
            start = end;
        }
        clauses
    }
}

impl<'a> Draft<'a> {
    pub fn new(paper: &'a Paper, dossier: Option<&'a Dossier>, site: Option<&str>) -> Self {
        let mut draft = Self {
            paper,
            prose: prose::read(paper.body()),
            line_ends: paper.text.match_indices('\n').map(|(at, _)| at).collect(),
            sources: dossier.map(|dossier| match_sources(paper, dossier)),
            census: String::new(),
            statements: Vec::new(),
        };
        draft.census = census(&Vec::from_iter(draft.sources_in_order().iter().map(|one| one.1)));
        draft.statements = draft.read(site);
        draft
    }

    fn read(&self, site: Option<&str>) -> Vec<Statement> {
        let whole = |text: String, role, line| Statement {
            paragraph: text.clone(),
            text,
            role,
            line,
            ..Statement::default()
        };
        let mut all = Vec::from_iter(self.field("title").map(|text| whole(text, Role::Title, 1)));
        all.extend(self.field("subtitle").map(|text| whole(text, Role::Heading, 1)));
        let blocks = &self.prose.blocks;
        let noted = blocks.iter().filter(|block| block.text == VIEW_NOTE);
        let views =
            Vec::from_iter(noted.filter_map(|note| Some(self.prose.section(note.heading?))));
        let links_home = |block: &Block| {
            let is_own = |url: &str| site.is_some_and(|site| url.starts_with(site));
            block.spans.iter().any(|span| matches!(&span.style, Style::Link(url) if is_own(url)))
        };
        // Headings over lists that code writes say nothing.
        let mut apparatus = HashSet::new();
        for (at, block) in blocks.iter().enumerate().rev() {
            let line = self.line_of(block.range.start);
            let role = match block.kind {
                Kind::Heading(_) => {
                    let is_fixed =
                        [self.paper.title.as_str(), "Summary"].contains(&&*plain(&block.text));
                    if !is_fixed && !apparatus.contains(&at) {
                        all.push(whole(block.text.clone(), Role::Heading, line));
                    }
                    continue;
                }
                Kind::Code(_) => continue,
                _ if block.text == VIEW_NOTE => continue,
                _ if self.paper.quotables.iter().any(|one| one.line == line) => Role::Quotable,
                Kind::Cell { .. } => Role::Cell,
                _ if block.text.starts_with(VIEW_LABEL) => Role::View,
                _ if views.iter().any(|section| section.contains(&at)) => Role::View,
                _ => Role::Sentence,
            };
            let is_item = matches!(block.kind, Kind::Item(_)) && block.markers.is_empty();
            let is_listed = is_item && links_home(block) || self.is_reference(at);
            apparatus.extend(block.heading.filter(|_| is_listed || role == Role::Quotable));
            if !is_listed {
                all.extend(self.statements_of(block, role, line).into_iter().rev());
            }
        }
        all.reverse();
        all.sort_by_key(|statement| statement.line);
        all
    }

    fn statements_of(&self, block: &Block, role: Role, line: usize) -> Vec<Statement> {
        // What code wrote about a source from its metadata is true by comparison with that metadata.
        let source = block.markers.first().and_then(|marker| self.source(&marker.id));
        if source.is_some_and(|source| one_line(&source.introduction()) == block.text) {
            return Vec::new();
        }
        let labels = source
            .iter()
            .flat_map(|one| [Some(one.speaker()), one.when(), Some(credit(one))])
            .flatten();
        let mut labels = labels.chain([VIEW_LABEL.to_owned()]);
        let label = labels.find(|label| block.text.starts_with(label)).map_or(0, |one| one.len());
        let statement = |range: Range<usize>| {
            let text = block.text.get(range.start.max(label)..range.end)?.trim_start();
            let start = range.end - text.len();
            let within = block.markers.iter().filter(|one| start < one.at && one.at <= range.end);
            text.contains(char::is_alphanumeric).then(|| Statement {
                text: text.to_owned(),
                role,
                paragraph: block.text[label..].trim().to_owned(),
                cites: block.markers_in(&(start..range.end)),
                markers: within.map(|one| (one.at - start, one.id.clone())).collect(),
                line,
            })
        };
        match role {
            Role::Cell => statement(0..block.text.len()).into_iter().collect(),
            _ => block.sentences().into_iter().filter_map(statement).collect(),
        }
    }

    pub fn is_reference(&self, at: usize) -> bool {
        let block = &self.prose.blocks[at];
        let lists_references = |heading: &str| {
            plain(heading).to_lowercase().trim_end_matches(':').ends_with("references")
        };
        let line = self.line_of(block.range.start);
        let listed = self.paper.references.binary_search_by_key(&line, |one| one.line).is_ok();
        matches!(block.kind, Kind::Footnote(_))
            || listed && self.prose.trail(at).any(|heading| lists_references(&heading.text))
    }

    pub fn line_of(&self, offset_in_body: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < self.paper.body_start + offset_in_body)
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.paper.front_matter.text(key)
    }

    pub fn is_extractive(&self) -> bool {
        self.field("writer").as_deref() == Some(EXTRACTIVE)
    }

    pub fn source(&self, id: &str) -> Option<&'a Source> {
        self.sources.as_ref()?.get(id).copied()
    }

    pub fn sources_in_order(&self) -> Vec<(&str, &Source)> {
        let references = self.paper.references.iter();
        references.filter_map(|one| Some((one.id.as_str(), self.source(&one.id)?))).collect()
    }

    /// The references that back a sentence. Being listed or introduced does not count.
    pub fn cited(&self) -> impl Iterator<Item = &Reference> {
        let cites: HashSet<_> = self.statements.iter().flat_map(|one| &one.cites).collect();
        self.paper.references.iter().filter(move |reference| cites.contains(&reference.id))
    }
}

/// What release 0.1.0 put before a source's sentence that stood in the section of another.
fn credit(source: &Source) -> String {
    let name = source.label().map(|(label, _)| label.to_owned()).or_else(|| source.short_name());
    format!("From {}:", name.as_deref().unwrap_or("another source").trim_matches(['[', ']']))
}

/// Pairs each footnote with the source whose stored metadata gives exactly its words.
fn match_sources<'a>(paper: &'a Paper, dossier: &'a Dossier) -> HashMap<&'a str, &'a Source> {
    let lines: Vec<&str> = paper.text.lines().collect();
    let written: Vec<(String, &Source)> =
        dossier.sources.iter().map(|source| (source.reference(), source)).collect();
    let pair = |reference: &'a Reference| {
        let at = reference.line.checked_sub(1)?;
        let words = lines.get(at)?.strip_prefix(&format!("[^{}]:", reference.id))?.trim();
        // A footnote goes on until a blank line or the next footnote.
        let ends =
            lines.get(at + 1).is_none_or(|next| next.trim().is_empty() || next.starts_with("[^"));
        let (_, source) = written
            .iter()
            .find(|(text, _)| ends && text.replace('\\', "") == words.replace('\\', ""))?;
        Some((reference.id.as_str(), *source))
    };
    paper.references.iter().filter_map(pair).collect()
}
