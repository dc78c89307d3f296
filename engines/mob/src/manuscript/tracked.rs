//! Pandoc's tree of a book, with what has changed since an earlier one marked as Word marks it.

use serde_json::{Value, json};
use substrate::text;

use super::word;
use crate::{
    diff::{self, Hunk},
    quotation::Edit,
};

/// Who made a change that no editor proposed.
const AUTHOR: &str = "The author";
/// In the text, the start of note number `n` is the character `NOTES + 2n`, and its end the next.
const NOTES: u32 = 0xF0000;
const STYLES: [&str; 7] =
    ["Emph", "Strong", "Strikeout", "Superscript", "Subscript", "Underline", "SmallCaps"];

/// A comment for the margin.
pub struct Note {
    pub author: String,
    pub text: String,
}

pub struct Tracker<'a> {
    /// The accepted edits with their editors' names, the latest first.
    pub edits: Vec<(String, &'a Edit)>,
    pub notes: &'a [Note],
    pub date: String,
    pub changes: usize,
}

/// A word, a space or another inline, with its styles; or the end of a paragraph; or a whole block.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Piece {
    Text(Vec<&'static str>, String),
    Inline(Vec<&'static str>, String),
    /// The block as JSON, with null for its inlines.
    End(String),
    Block(String),
}

/// The characters that stand round the words that note `index` is about.
pub fn note_marks(index: usize) -> [char; 2] {
    [0, 1].map(|end| char::from_u32(NOTES + 2 * index as u32 + end).unwrap_or(' '))
}

fn note_of(piece: &Piece) -> Option<u32> {
    let Piece::Text(_, text) = piece else { return None };
    (text.chars().next()? as u32).checked_sub(NOTES)
}

impl Tracker<'_> {
    pub fn blocks(&mut self, old: &[Value], new: &[Value]) -> Vec<Value> {
        let [before, after] =
            [old, new].map(|blocks| blocks.iter().map(Value::to_string).collect::<Vec<_>>());
        let (mut blocks, mut at) = (Vec::new(), 0);
        for hunk in diff::of_items(&before, &after) {
            blocks.extend_from_slice(&new[at..hunk.new.start]);
            self.passage(&pieces(&old[hunk.old]), &pieces(&new[hunk.new.clone()]), &mut blocks);
            at = hunk.new.end;
        }
        blocks.extend_from_slice(&new[at..]);
        blocks
    }

    fn passage(&mut self, old: &[Piece], with_notes: &[Piece], blocks: &mut Vec<Value>) {
        let (mut new, mut notes) = (Vec::new(), Vec::new());
        for piece in with_notes {
            match note_of(piece) {
                Some(note) => notes.push((new.len(), note)),
                None => new.push(piece.clone()),
            }
        }
        let mut hunks: Vec<Hunk> = Vec::new();
        for hunk in diff::of_items(old, &new) {
            // A space alone between two changes makes them harder to read.
            match hunks.last_mut().filter(|last| plain(&old[last.old.end..hunk.old.start]) == " ") {
                Some(last) => (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end),
                None => hunks.push(hunk),
            }
        }
        let (mut marked, mut at) = (Vec::new(), 0);
        for hunk in &hunks {
            let author = self.author(&old[hunk.old.clone()], &new, hunk);
            marked.extend((at..hunk.new.start).map(|index| (index, &new[index], None)));
            marked.extend(
                old[hunk.old.clone()]
                    .iter()
                    .map(|piece| (hunk.new.start, piece, Some(("deletion", author.clone())))),
            );
            marked.extend(
                hunk.new
                    .clone()
                    .map(|index| (index, &new[index], Some(("insertion", author.clone())))),
            );
            at = hunk.new.end;
        }
        marked.extend((at..new.len()).map(|index| (index, &new[index], None)));
        self.changes += hunks.len();

        let (mut inlines, mut notes) = (Vec::<Value>::new(), notes.into_iter().peekable());
        for (index, piece, change) in marked {
            while let Some((_, note)) = notes.next_if(|(before, _)| *before <= index) {
                inlines.extend(self.note(note));
            }
            let attributes = change.as_ref().map(|(class, author)| {
                json!(["", [class], [["author", author], ["date", self.date]]])
            });
            let parsed = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
            let (styles, inline) = match piece {
                Piece::Text(styles, text) => (styles, json!({"t": "Str", "c": text})),
                Piece::Inline(styles, json) => (styles, parsed(json)),
                Piece::End(json) => {
                    let mark = change.map(|(class, author)| {
                        word::paragraph_mark(class == "insertion", &author, &self.date)
                    });
                    inlines
                        .extend(mark.map(|mark| json!({"t": "RawInline", "c": ["openxml", mark]})));
                    let mut block = parsed(json);
                    *inlines_of(&mut block).unwrap_or(&mut Value::Null) =
                        std::mem::take(&mut inlines).into();
                    blocks.push(block);
                    continue;
                }
                Piece::Block(json) => {
                    let mut block = parsed(json);
                    mark_within(&mut block, attributes.as_ref());
                    blocks.push(block);
                    continue;
                }
            };
            let inline =
                styles.iter().rev().fold(inline, |inner, style| json!({"t": style, "c": [inner]}));
            let open = inlines.last_mut().filter(|last| Some(&last["c"][0]) == attributes.as_ref());
            match (open.and_then(|span| span["c"][1].as_array_mut()), attributes) {
                (Some(inner), _) => inner.push(inline),
                (None, Some(attributes)) => {
                    inlines.push(json!({"t": "Span", "c": [attributes, [inline]]}))
                }
                (None, None) => inlines.push(inline),
            }
        }
        if !inlines.is_empty() {
            blocks.push(json!({"t": "Para", "c": inlines}));
        }
    }

    /// The editor whose accepted edit took out and put in these words, in this paragraph.
    fn author(&self, removed: &[Piece], new: &[Piece], hunk: &Hunk) -> String {
        let bare = |text: &str| {
            text::fold_lower(text).replace(|c: char| c.is_whitespace() || "*_\\".contains(c), "")
        };
        let (removed, added, passage) =
            (bare(&plain(removed)), bare(&plain(&new[hunk.new.clone()])), bare(&plain(new)));
        let made = |sure: bool| {
            self.edits.iter().find(|(_, edit)| {
                let (find, replace) = (bare(&edit.find), bare(&edit.replace));
                let is_there = passage.contains(&replace);
                match sure {
                    true => find.contains(&removed) && replace.contains(&added) && is_there,
                    // Several edits may touch, or one may have changed another's words.
                    false => {
                        (removed.contains(&find)
                            || (!removed.is_empty() && find.contains(&removed) && is_there))
                            || (added.len() > 3
                                && (replace.contains(&added)
                                    || (is_there
                                        && !replace.is_empty()
                                        && added.contains(&replace))))
                    }
                }
            })
        };
        made(true).or_else(|| made(false)).map_or(AUTHOR, |(name, _)| name).to_owned()
    }

    fn note(&self, mark: u32) -> Option<Value> {
        let (Note { author, text }, id) =
            (self.notes.get(mark as usize / 2)?, (mark / 2).to_string());
        Some(match mark % 2 {
            0 => {
                json!({"t": "Span", "c": [["", ["comment-start"], [["id", id], ["author", author], ["date", self.date]]], [{"t": "Str", "c": text}]]})
            }
            _ => json!({"t": "Span", "c": [["", ["comment-end"], [["id", id]]], []]}),
        })
    }
}

fn plain(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| if let Piece::Text(_, text) = piece { text } else { "\n" }).collect()
}

/// The inlines of a paragraph or a heading, which may stand alone in a quotation or a division.
fn inlines_of(block: &mut Value) -> Option<&mut Value> {
    let only = |blocks: &Value| blocks.as_array().is_some_and(|blocks| blocks.len() == 1);
    match block["t"].as_str()? {
        "Para" => Some(&mut block["c"]),
        "Header" => Some(&mut block["c"][2]),
        "BlockQuote" if only(&block["c"]) => inlines_of(&mut block["c"][0]),
        "Div" if only(&block["c"][1]) => inlines_of(&mut block["c"][1][0]),
        _ => None,
    }
}

fn pieces(blocks: &[Value]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let apart = blocks.iter().flat_map(|block| match block["c"].as_array() {
        Some(inner) if block["t"] == "BlockQuote" => {
            inner.iter().map(|one| json!({"t": "BlockQuote", "c": [one]})).collect()
        }
        _ => vec![block.clone()],
    });
    for mut block in apart {
        match inlines_of(&mut block).map(Value::take) {
            Some(inlines) => {
                flatten(&inlines, &[], &mut pieces);
                pieces.push(Piece::End(block.to_string()));
            }
            None => pieces.push(Piece::Block(block.to_string())),
        }
    }
    pieces
}

fn flatten(inlines: &Value, styles: &[&'static str], pieces: &mut Vec<Piece>) {
    for inline in inlines.as_array().into_iter().flatten() {
        let text = |text: &str| Piece::Text(styles.to_vec(), text.to_owned());
        match (inline["t"].as_str(), STYLES.iter().find(|style| inline["t"] == **style)) {
            (_, Some(style)) => flatten(&inline["c"], &[styles, &[style]].concat(), pieces),
            (Some("Str"), _) => pieces.extend(
                diff::tokens(inline["c"].as_str().unwrap_or_default()).into_iter().map(text),
            ),
            (Some("Space" | "SoftBreak"), _) => pieces.push(text(" ")),
            _ => pieces.push(Piece::Inline(styles.to_vec(), inline.to_string())),
        }
    }
}

/// Marks all the words of a list or a table.
fn mark_within(value: &mut Value, attributes: Option<&Value>) {
    match value {
        Value::Object(node)
            if node.get("t").is_some_and(|kind| kind == "Para" || kind == "Plain")
                && attributes.is_some() =>
        {
            node["c"] = json!([{"t": "Span", "c": [attributes, node["c"].take()]}]);
        }
        Value::Object(node) => node.values_mut().for_each(|inner| mark_within(inner, attributes)),
        Value::Array(items) => items.iter_mut().for_each(|inner| mark_within(inner, attributes)),
        _ => {}
    }
}
