//! The tracked changes and comments of a Word file, made into comments on the story's scenes.

use std::{cell::OnceCell, ops::Range};

use serde_json::Value;
use substrate::text;

use crate::{
    citation::Canon,
    diff,
    inbox::Waiting,
    quotation::{Edit, Haystack, Leeway},
    room::comment::{Comment, Origin},
    story::{Story, agent::Agent, fingerprint, position::Artifact},
};

const UNKNOWN: &str = "An editor";

/// A change or a comment, with the rest of its paragraph.
#[derive(Debug, Clone)]
pub struct Mark {
    pub author: String,
    /// Where it begins in the file's text, if it is a change.
    pub at: Option<usize>,
    before: String,
    pub words: String,
    after: String,
    /// The new words of a change, or what a comment says.
    pub says: String,
    /// Whether it is the story's own edit or note, come home from an export unresolved.
    pub is_exported: bool,
}

/// A marked span of pandoc's tree.
pub enum Remark {
    Change(Revision),
    Comment { mark: Mark, date: String },
}

/// Some words that were put in or taken out.
pub struct Revision {
    author: String,
    date: String,
    is_insertion: bool,
    /// Without spaces or markup.
    letters: String,
}

/// The words of a part of pandoc's tree, as they are with every change rejected.
pub fn plain(value: &Value) -> String {
    let mut text = String::new();
    walk(value, &mut text, &mut |_, _| {});
    text
}

fn class(span: &Value) -> &str {
    span["c"][0][1][0].as_str().unwrap_or_default()
}

fn attribute<'a>(span: &'a Value, key: &str) -> Option<&'a str> {
    span["c"][0][2].as_array()?.iter().find(|pair| pair[0] == key)?[1].as_str()
}

fn walk(value: &Value, text: &mut String, on_span: &mut impl FnMut(&Value, usize)) {
    match (value["t"].as_str(), value) {
        (Some("Str" | "MetaString"), _) => *text += value["c"].as_str().unwrap_or_default(),
        (Some("Space" | "SoftBreak" | "LineBreak"), _) => text.push(' '),
        (Some("Span"), _) => {
            on_span(value, text.len());
            if !matches!(class(value), "insertion" | "comment-start") {
                walk(&value["c"][1], text, on_span);
            }
        }
        (Some(kind), _) => {
            let is_apart = matches!(kind, "Para" | "Plain" | "MetaInlines") && !text.is_empty();
            *text += if is_apart { " " } else { "" };
            walk(&value["c"], text, on_span);
        }
        (None, Value::Array(items)) => items.iter().for_each(|item| walk(item, text, on_span)),
        _ => {}
    }
}

/// The marked spans of one block.
pub fn remarks(block: &Value) -> Vec<Remark> {
    let (mut text, mut spans) = (String::new(), Vec::new());
    walk(block, &mut text, &mut |span, at| spans.push((span.clone(), at)));
    let remark = |(span, at): &(Value, usize)| {
        let author =
            attribute(span, "author").filter(|name| !name.is_empty()).unwrap_or(UNKNOWN).to_owned();
        let (words, date) =
            (plain(&span["c"][1]), attribute(span, "date").unwrap_or_default().to_owned());
        match class(span) {
            "insertion" | "deletion" | "paragraph-insertion" | "paragraph-deletion" => {
                let is_insertion = class(span).ends_with("insertion");
                Some(Remark::Change(Revision {
                    author,
                    date,
                    is_insertion,
                    letters: letters(&words),
                }))
            }
            "comment-start" => {
                let ends = |(end, _): &&(Value, usize)| {
                    class(end) == "comment-end" && attribute(end, "id") == attribute(span, "id")
                };
                let end = spans.iter().find(ends).map_or(text.len(), |(_, end)| *end.max(at));
                Some(Remark::Comment { mark: Mark::new(author, &text, *at..end, words), date })
            }
            _ => None,
        }
    };
    spans.iter().filter_map(remark).collect()
}

fn letters(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "*_\\".contains(c), "")
}

/// The changes that lead from one reading of a file to the other, and its comments. `exported` is
/// the date of the marks that an export put in it.
pub fn between(
    rejected: &str,
    accepted: &str,
    remarks: &[Remark],
    exported: Option<&str>,
) -> Vec<Mark> {
    // Word keeps no seconds.
    let minute = |date: &str| date.rsplit_once(':').map(|(minute, _)| minute.to_owned());
    let is_exported = |date: &str| exported.is_some_and(|own| minute(own) == minute(date));
    let (mut revisions, mut comments) = (Vec::new(), Vec::new());
    for remark in remarks {
        match remark {
            Remark::Change(revision) => revisions.push(revision),
            Remark::Comment { mark, date } => {
                comments.push(Mark { is_exported: is_exported(date), ..mark.clone() })
            }
        }
    }
    let mut next = 0;
    let changes = diff::of_words(rejected, accepted).into_iter().map(|hunk| {
        let sides = [&rejected[hunk.old.clone()], &accepted[hunk.new.clone()]].map(letters);
        let own = made_of(sides, &revisions, &mut next);
        // If anyone has had a hand in it since the export, it waits for the author.
        let by = own.iter().find(|revision| !is_exported(&revision.date)).or(own.first());
        let author = by.map_or(UNKNOWN, |revision| &revision.author).to_owned();
        Mark {
            at: Some(hunk.old.start),
            is_exported: by.is_some_and(|revision| is_exported(&revision.date)),
            ..Mark::new(author, rejected, hunk.old, accepted[hunk.new].to_owned())
        }
    });
    changes.chain(comments).collect()
}

/// The revisions, from `next` on, that make a change with these old and new letters. `next` moves
/// past those that are wholly within it.
fn made_of<'a>(
    mut sides: [String; 2],
    all: &'a [&'a Revision],
    next: &mut usize,
) -> &'a [&'a Revision] {
    let touches = |Revision { letters, .. }: &&Revision| {
        let overlaps =
            |side: &String| !side.is_empty() && (side.contains(letters) || letters.contains(side));
        if letters.is_empty() { sides[0] == sides[1] } else { sides.iter().any(overlaps) }
    };
    let Some(first) = all[*next..].iter().position(touches).map(|at| *next + at) else {
        // It is the tail of the last.
        return &all[next.saturating_sub(1)..(*next).max(1).min(all.len())];
    };
    *next = first;
    for (revision, after) in all[first..].iter().zip(first + 1..) {
        let side = &mut sides[usize::from(revision.is_insertion)];
        let Some(at) = side.find(&revision.letters) else { break };
        side.drain(..at + revision.letters.len());
        if !revision.letters.is_empty() || after == first + 1 {
            *next = after;
        }
    }
    &all[first..(*next).max(first + 1)]
}

impl Mark {
    fn new(author: String, text: &str, place: Range<usize>, says: String) -> Self {
        let before = text[..place.start].rsplit('\n').next().unwrap_or_default().to_owned();
        let after = text[place.end..].split('\n').next().unwrap_or_default().to_owned();
        Self {
            author,
            at: None,
            before,
            words: text[place].to_owned(),
            after,
            says,
            is_exported: false,
        }
    }

    /// The words on each side, up to `reach` of them.
    fn surroundings(&self, reach: usize) -> (&str, &str) {
        let starts: Vec<_> = text::words(&self.before).map(|(at, _)| at).collect();
        let start = starts
            .len()
            .checked_sub(reach)
            .map_or(0, |at| starts.get(at).copied().unwrap_or(self.before.len()));
        let end = text::words(&self.after).nth(reach).map_or(self.after.len(), |(at, _)| at);
        (&self.before[start..], &self.after[..end])
    }
}

/// Each mark as a comment on the scene that has its words. One whose words are in no scene keeps
/// all that it says, and goes to the scene of the mark before it.
pub fn placed(story: &Story, marks: &[Mark], scenes: &[(Artifact, &str)]) -> Vec<Waiting> {
    let haystacks: Vec<_> = scenes.iter().map(|_| OnceCell::new()).collect();
    let (mut waiting, mut last) = (Vec::new(), (0, 0));
    for mark in marks.iter().filter(|_| !scenes.is_empty()) {
        let locate = |reach: usize| {
            let (before, after) = mark.surroundings(reach);
            let passage = format!("{before}{}{after}", mark.words);
            let rest = (1..=scenes.len()).map(|step| ((last.0 + step) % scenes.len(), 0));
            [last].into_iter().chain(rest).filter(|_| !passage.trim().is_empty()).find_map(
                |(index, from)| {
                    let text = scenes[index].1;
                    let place = if mark.at.is_some() {
                        let start = from + text[from..].find(&passage)?;
                        (start, start + before.len()..start + before.len() + mark.words.len())
                    } else {
                        let haystack =
                            haystacks[index].get_or_init(|| Haystack::new(text, Leeway::Markup));
                        let whole = haystack.touching(&passage, from..text.len()).next()?;
                        let own = haystack.touching(&mark.words, whole.clone()).next();
                        (whole.start, own.unwrap_or(whole))
                    };
                    Some((index, place))
                },
            )
        };
        let found =
            [usize::MAX, 6, 2].into_iter().chain(mark.at.is_none().then_some(0)).find_map(locate);
        last = found.as_ref().map_or(last, |(index, (start, _))| (*index, *start));
        let (scene, text) = scenes[last.0];
        let place = found.map(|(_, (_, place))| place);
        let (before, after) = mark.surroundings(6);
        let id = fingerprint(&format!(
            "{}\n{before}\n{}\n{after}\n{}",
            mark.author, mark.words, mark.says
        ));
        let [old, new] = [&mark.words, &mark.says].map(|words| text::one_line(words));
        let (kind, said) = match (mark.at, old.is_empty(), new.is_empty()) {
            (None, ..) if place.is_none() => ("Comment", format!("On “{old}”: {new}")),
            (None, ..) => ("Comment", new),
            _ if old == new => {
                ("Tracked change", "A change to the spacing or the paragraphs.".to_owned())
            }
            (_, true, _) => ("Tracked change", format!("Add “{new}” after “{}”.", before.trim())),
            (_, _, true) => ("Tracked change", format!("Cut “{old}”.")),
            _ => ("Tracked change", format!("Change “{old}” to “{new}”.")),
        };
        let mut comment = imported(id, &mark.author, format!("{kind} by {}", mark.author), said);
        match place {
            Some(place) if mark.at.is_some() => {
                comment.edits.push(Edit::at(text, place, &mark.says))
            }
            Some(place) => {
                let (canon, path) = (Canon::new(story, Some((scene, text))), scene.path());
                let line = crate::markdown::line_at(text, place.start);
                let quotes = [text[place.clone()].to_owned(), Edit::at(text, place, "").find];
                let cited =
                    quotes.iter().map(|quote| canon.cite(&format!("{path}#L{line}"), quote));
                comment
                    .citations
                    .extend(cited.filter(|citation| citation.excerpt().is_ok()).take(1));
            }
            None => {}
        }
        waiting.push(Waiting { scene, comment });
    }
    waiting
}

/// A comment by a person, with nothing cited or edited yet.
pub fn imported(id: String, author: &str, summary: String, text: String) -> Comment {
    let origin = Origin::Imported { id, author: text::one_line(author) };
    Comment { agent: Agent::Lead, summary, text, citations: Vec::new(), edits: Vec::new(), origin }
}
