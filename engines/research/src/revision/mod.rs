//! Carries what an owner has changed in a paper over to a new writing of it, sentence by sentence.
//!
//! There are no conflicts: what the owner wrote stays, and what the owner removed stays out, wherever
//! the new writing has moved it. Nothing here does I/O.

mod notes;
mod pieces;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices};

use pieces::Piece;

pub struct Revision {
    /// The new writing alone, with the footnotes numbered as in `merged`: the base of the next one.
    pub written: String,
    pub merged: String,
    /// How many places the owner had changed.
    pub edits: usize,
}

/// `base` is what the engine wrote, `owned` what the owner has made of it, and `new` the engine's new
/// writing. `former` gives the old footnote of a source whose title or date has changed.
pub fn merge(base: &str, owned: &str, new: &str, former: &HashMap<String, String>) -> Revision {
    let [(_, first), (owned_text, own)] = [base, owned].map(notes::split);
    let is_reworded =
        |id: &str| own.get(id).is_some_and(|text| notes::id_of(&first, text).is_none());
    let base = notes::renumbered(base, &[&own], |id, text| {
        notes::id_of(&own, text).or(is_reworded(id).then(|| id.to_owned()))
    });
    let (base_text, first) = notes::split(&base);
    let written = notes::renumbered(new, &[&own, &first], |_, text| {
        notes::id_of(&first, former.get(text).map_or(text, String::as_str))
            .or_else(|| notes::id_of(&own, text))
    });
    let (new_text, mut all) = notes::split(&written);
    for (id, text) in own {
        if first.get(&id) != Some(&text) || !all.contains_key(&id) {
            all.insert(id, text);
        }
    }
    let [base, owned, new] = [&base_text, &owned_text, &new_text].map(|text| head_and_body(text));
    let (body, edits) =
        merged_body(&pieces::cut(base.1), &pieces::cut(owned.1), pieces::cut(new.1));
    let merged = notes::join(&(merged_head(base.0, owned.0, new.0) + &body), &all);
    Revision { written, merged, edits }
}

/// What differs, one sentence to a line. It is empty if the words are the same.
pub fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| {
        let (head, body) = head_and_body(text);
        head.to_owned()
            + &String::from_iter(pieces::cut(body).iter().map(|piece| piece.words() + "\n"))
    });
    TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string()
}

fn head_and_body(text: &str) -> (&str, &str) {
    let (_, body) = substrate::text::front_matter::split(text);
    text.split_at(text.len() - body.len())
}

/// The owner's front matter, with the new value of each line that they left alone. The date stays
/// that of publication, since a site may put it in the paper's address.
fn merged_head(base: &str, owned: &str, new: &str) -> String {
    let renewed = |line: &str| {
        let (key, _) = line.split_once(": ").filter(|(key, _)| *key != "date")?;
        let value = new.lines().find(|new| new.starts_with(&format!("{key}: ")));
        value.filter(|_| base.lines().any(|first| first == line))
    };
    owned.lines().map(|line| format!("{}\n", renewed(line).unwrap_or(line))).collect()
}

fn merged_body(base: &[Piece], owned: &[Piece], mut new: Vec<Piece>) -> (String, usize) {
    let [first, own, fresh] =
        [base, owned, &new].map(|pieces| Vec::from_iter(pieces.iter().map(Piece::words)));
    let places = places(&first, &fresh);
    let (known, kept): (HashSet<&String>, HashSet<&String>) =
        (first.iter().collect(), own.iter().collect());
    // What the owner has struck out, or has written already.
    let mut is_out =
        Vec::from_iter(fresh.iter().map(|words| known.contains(words) != kept.contains(words)));
    // The owner's pieces that go before each of the new writing's.
    let (mut added, mut edits) = (vec![Vec::new(); new.len() + 1], 0);
    for change in capture_diff_slices(Algorithm::Patience, &first, &own) {
        let (tag, was, is) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            for (was, is) in was.zip(is) {
                if let Some(at) = places[was].filter(|_| base[was] != owned[is]) {
                    new[at] = owned[is].clone();
                }
            }
            continue;
        }
        places[was.clone()].iter().flatten().for_each(|&at| is_out[at] = true);
        let replaced = places[was.clone()].iter().flatten().next().copied();
        let after = || places[..was.start].iter().flatten().next_back().map_or(0, |at| at + 1);
        added[replaced.unwrap_or_else(after)].extend_from_slice(&owned[is]);
        edits += 1;
    }
    let (mut merged, mut vacant) = (Vec::<Piece>::new(), None::<Piece>);
    let new = new.into_iter().zip(is_out).map(Some).chain([None]);
    for (added, next) in added.into_iter().zip(new) {
        let is_replaced = !added.is_empty();
        for (mut piece, is_out) in added.into_iter().map(|piece| (piece, false)).chain(next) {
            // A piece that opened a paragraph leaves that place to the next.
            if let Some(gone) = vacant.take().filter(|gone| gone.distance() > piece.distance()) {
                piece.gap = gone.gap;
            }
            if piece.distance() == 0 && merged.last().is_some_and(|last| last.text.starts_with('#'))
            {
                "\n\n".clone_into(&mut piece.gap);
            }
            match is_out {
                true => vacant = (!is_replaced).then_some(piece),
                false => merged.push(piece),
            }
        }
    }
    (pieces::join(merged), edits)
}

/// Where each of the `old` pieces is among the `new`, in order or moved.
fn places(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let (mut places, mut free) = (vec![None; old.len()], vec![true; new.len()]);
    for change in capture_diff_slices(Algorithm::Patience, old, new) {
        if let (DiffTag::Equal, was, is) = change.as_tag_tuple() {
            was.zip(is).for_each(|(was, is)| (places[was], free[is]) = (Some(is), false));
        }
    }
    for (place, words) in places.iter_mut().zip(old).filter(|(place, _)| place.is_none()) {
        *place = (0..new.len()).find(|&at| free[at] && new[at] == *words);
        place.iter().for_each(|&at| free[at] = false);
    }
    places
}
