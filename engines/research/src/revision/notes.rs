//! A paper's footnotes, which each writing numbers afresh.

use std::collections::{BTreeMap, HashMap};

/// Each footnote's id and its text.
pub type Notes = BTreeMap<String, String>;

/// A paper without the lines that define its footnotes, and those.
pub fn split(paper: &str) -> (String, Notes) {
    let (mut body, mut notes) = (String::new(), Notes::new());
    for line in paper.lines() {
        match line.strip_prefix("[^").and_then(|rest| rest.split_once("]: ")) {
            Some((id, text)) if !id.contains(']') => {
                drop(notes.insert(id.to_owned(), text.to_owned()))
            }
            _ => body.extend([line, "\n"]),
        }
    }
    (body, notes)
}

/// The body, and after it the footnotes that it cites.
pub fn join(body: &str, notes: &Notes) -> String {
    let mut cited =
        Vec::from_iter(notes.iter().filter(|(id, _)| body.contains(&format!("[^{id}]"))));
    cited.sort_by_key(|(id, _)| id.parse().unwrap_or(u32::MAX));
    let lines = cited.into_iter().map(|(id, text)| format!("\n[^{id}]: {text}\n"));
    format!("{}\n{}", body.trim_end(), String::from_iter(lines))
}

/// The paper with the ids that `known` gives to its footnotes, from their ids and texts. The others
/// take numbers above those of `taken`.
pub fn renumbered(
    paper: &str,
    taken: &[&Notes],
    known: impl Fn(&str, &str) -> Option<String>,
) -> String {
    let numbers =
        taken.iter().flat_map(|notes| notes.keys()).filter_map(|id| id.parse::<u32>().ok());
    let mut fresh = (numbers.max().unwrap_or(0) + 1..).map(|number| number.to_string());
    let (_, notes) = split(paper);
    let ids: HashMap<&str, String> = (notes.iter())
        .filter_map(|(id, text)| Some((id.as_str(), known(id, text).or_else(|| fresh.next())?)))
        .collect();
    let mut pieces = paper.split("[^");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(']').and_then(|(id, rest)| Some((ids.get(id)?, rest))) {
            Some((id, rest)) if !text.ends_with('\\') => text.extend(["[^", id, "]", rest]),
            _ => text.extend(["[^", piece]),
        }
    }
    text
}

pub fn id_of(notes: &Notes, text: &str) -> Option<String> {
    notes.iter().find(|(_, own)| *own == text).map(|(id, _)| id.clone())
}
