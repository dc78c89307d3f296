//! The last step of an update: new citations get their numbers, and the references follow the text.

use std::{collections::BTreeSet, path::Path};

use substrate::document::Library;

use super::standing::Standing;
use crate::{
    chapter::{self, Edit},
    cite::{
        Style,
        bibliography::Bibliography,
        bibtex, convert,
        marks::{self, Id},
        scan,
    },
    corpus::library,
    plan::Checked,
    wording,
};

fn ids(text: &str) -> BTreeSet<Id> {
    marks::all(text)
        .into_iter()
        .flat_map(|mark| mark.citations)
        .map(|citation| citation.id)
        .collect()
}

/// The report after the edits, and the works that it cites.
pub fn finish<'a>(
    standing: &Standing<'a>,
    mut edits: Vec<Edit>,
    style: Style,
) -> (String, Bibliography<'a>) {
    let (works, wording) = (&standing.checked.works, wording::of(&standing.checked.plan.language));
    let items = marks::items(standing.text);
    let numbered = items
        .iter()
        .filter_map(|item| Some((item.number, standing.checker.work(&Id::Number(item.number))?)));
    let mut bibliography = Bibliography(numbered.collect());
    let cited = standing.checker.works_in(standing.text).into_iter().map(|work| work.form.clone());
    let cited = cited
        .filter(|_| style == Style::Keys)
        .chain(edits.iter().flat_map(|edit| scan::forms(&edit.text)));
    let next = items.iter().map(|item| item.number.saturating_add(1)).max().unwrap_or(1);
    bibliography.extend(works, &cited.collect::<Vec<_>>(), next);
    let map = bibliography.map();
    edits.iter_mut().for_each(|edit| edit.text = convert(&edit.text, &map, style).text);
    let text = with_current_keys(standing, &chapter::edited(standing.text, &edits));
    if style == Style::Keys {
        let cited = ids(&text);
        bibliography.0.retain(|(_, work)| cited.contains(&Id::Key(work.key.clone())));
        return (text, bibliography);
    }

    let (cited, items, mut edits) = (ids(&text), marks::items(&text), Vec::new());
    for item in items.iter().filter(|item| standing.edition.owns(&text[item.range.clone()])) {
        let work = standing.checker.work(&Id::Number(item.number));
        if !cited.contains(&Id::Number(item.number)) {
            bibliography.0.retain(|(number, _)| *number != item.number);
            edits.push(Edit::remove(&text, &item.range));
        } else if let Some(work) = work {
            edits.push(Edit {
                range: item.range.clone(),
                text: bibliography.item(item.number, work, style, wording),
            });
        }
    }
    let new = bibliography.0.iter().filter(|(number, _)| *number >= next);
    let new = new
        .map(|&(number, work)| format!("\n\n{}", bibliography.item(number, work, style, wording)));
    edits.push(Edit::insert(
        items.last().map_or(text.trim_end().len(), |item| item.range.end),
        new.collect(),
    ));
    (chapter::edited(&text, &edits), bibliography)
}

/// A work's key changes when the user gives it an entry, or another takes its author and year.
fn with_current_keys(standing: &Standing, text: &str) -> String {
    marks::rewrite(text, |mark, _| {
        let renamed = mark.citations.iter().filter_map(|citation| {
            match (&citation.id, standing.checker.work(&citation.id)?) {
                (Id::Key(key), work) if *key != work.key => {
                    Some((marks::at_key(key), marks::at_key(&work.key)))
                }
                _ => None,
            }
        });
        let renamed: Vec<_> = renamed.collect();
        let pieces = text[mark.range.clone()].split_inclusive([';', ',', ']', ' ']).map(|piece| {
            let key = piece.trim_matches([';', ',', '[', ']', ' ', '-']);
            renamed
                .iter()
                .find(|(old, _)| old == key)
                .map_or(piece.to_owned(), |(old, new)| piece.replace(old, new))
        });
        Some(pieces.collect())
    })
}

/// The cited works, and whatever else the old file has that the report still cites.
pub fn bib_file(path: &Path, text: &str, bibliography: &Bibliography, checked: &Checked) -> String {
    let mut old = Library::default();
    library::add(&mut old, path);
    let (cited, items) = (ids(text), marks::items(text));
    let unknown =
        items.iter().filter(|item| bibliography.0.iter().all(|(number, _)| *number != item.number));
    let listed: Vec<_> = unknown
        .filter_map(|item| marks::record_of(&text[item.range.clone()], old.entries().iter()))
        .collect();
    let others = old.entries().iter().enumerate().filter_map(|(at, details)| {
        let key = &details.entry.as_ref()?.key;
        let is_cited = listed.contains(&at) || cited.contains(&Id::Key(key.clone()));
        let is_ours = bibliography.0.iter().any(|(_, work)| work.key == *key);
        (is_cited && !is_ours).then(|| format!("\n{}", bibtex::entry(key, details, &[])))
    });
    bibliography.bib_file(wording::of(&checked.plan.language)) + &others.collect::<String>()
}
