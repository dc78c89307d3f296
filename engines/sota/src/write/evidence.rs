//! Chooses the passages that a synthesizer sees: of each work in turn, those that name the
//! dimension's terms, its opening, and then its best.

use std::collections::BTreeSet;

use substrate::model::{estimate_tokens, fence};

use super::drafts::Task;
use crate::work::{Passage, Work};

/// More than this dilutes a section of 700 words, and costs more.
const MOST_TOKENS: usize = 22_000;

#[derive(Default)]
pub struct Evidence {
    pub text: String,
    /// How much of the works was left out, for the log.
    pub left_out: Option<String>,
}

pub fn gather(task: &Task, room: usize) -> Evidence {
    let headers: Vec<_> = task.works.iter().map(|work| header(work)).collect();
    let fixed: usize = headers.iter().map(|header| estimate_tokens(header) + 30).sum();
    let mut room = room.min(MOST_TOKENS).saturating_sub(fixed);

    let mut queues: Vec<_> = task.works.iter().map(|work| ranked(work, task).into_iter()).collect();
    let mut chosen = vec![BTreeSet::new(); queues.len()];
    let mut spent = vec![0; queues.len()];
    let mut open: BTreeSet<_> = (0..queues.len()).collect();
    // The work that has had the least so far goes next, so short paragraphs are no handicap.
    while let Some(&turn) = open.iter().min_by_key(|&&turn| spent[turn]) {
        let Some(at) = queues[turn].next() else {
            open.remove(&turn);
            continue;
        };
        let passage = &task.works[turn].passages[at];
        let cost = estimate_tokens(&passage.excerpt()) + estimate_tokens(&passage.place()) + 3;
        if cost <= room && chosen[turn].insert(at) {
            room -= cost;
            spent[turn] += cost;
        }
    }

    let blocks = task.works.iter().zip(&chosen).zip(headers).map(|((work, chosen), header)| {
        let (mut text, mut last_place) = (header, String::new());
        for passage in chosen.iter().map(|&at| &work.passages[at]) {
            let place = passage.place();
            if place != last_place {
                text += &format!("\n\n{place}");
                last_place = place;
            }
            text += &format!("\n- {}", passage.excerpt());
        }
        fence(&format!("Excerpts from [{}]", work.form), &text)
    });
    let all: usize = task.works.iter().map(|work| work.passages.len()).sum();
    let left = all - chosen.iter().map(BTreeSet::len).sum::<usize>();
    Evidence {
        text: blocks.collect::<Vec<_>>().join("\n\n"),
        left_out: (left > 0).then(|| format!("{left} of {all} passages")),
    }
}

/// The places of a work's passages, the most useful first. A place may come twice.
fn ranked(work: &Work, task: &Task) -> Vec<usize> {
    // The closing section looks for where a work names the others, and needs little of its opening.
    let is_own = |phrase: &&str| task.is_closing() && work.description().contains(phrase);
    let phrases = task.dimension.phrases().filter(|phrase| !is_own(phrase));
    let mut named: Vec<_> = phrases.filter_map(|phrase| work.on_phrase(phrase)).collect();
    named.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut hits = work.ranker().rank(&task.dimension.query(), 80);
    for hit in &mut hits {
        let passage = &work.passages[hit.index];
        if !passage.is_prose || (passage.is_aside() && !task.is_closing()) {
            hit.score *= 0.6;
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let place =
        |passage: &Passage| work.passages.iter().position(|other| std::ptr::eq(other, passage));
    let opening: Vec<_> = work.opening().take(12).filter_map(place).collect();
    // Each list takes its turn, so that a short allowance has some of all three.
    let named: Vec<_> = named.into_iter().map(|(at, _)| at).collect();
    let best: Vec<_> = hits.iter().map(|hit| hit.index).collect();
    let first = &opening[..opening.len().min(2 - usize::from(task.is_closing()))];
    let turns = (0..best.len().max(2)).flat_map(|turn| {
        [named.get(2 * turn), first.get(turn), named.get(2 * turn + 1), best.get(turn)]
    });
    turns.flatten().chain(&opening).copied().collect()
}

fn header(work: &Work) -> String {
    format!("Key: [{}]\n{}", work.form, work.description())
}
