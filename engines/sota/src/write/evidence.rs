//! Chooses the passages that a synthesizer sees: each work's opening, then its best in turn.

use std::collections::BTreeSet;

use substrate::model::{estimate_tokens, fence};

use super::drafts::Task;
use crate::work::{Passage, Work};

/// More than this dilutes a section of 700 words, and costs more.
const MOST_TOKENS: usize = 22_000;
const LONGEST_EXAMPLE: usize = 300;

pub struct Evidence {
    pub text: String,
    /// How much of the works was left out, for the log.
    pub left_out: Option<String>,
}

pub fn gather(task: &Task, room: usize) -> Evidence {
    let query = task.dimension.query();
    let headers: Vec<_> = task.works.iter().map(|work| header(work)).collect();
    let fixed: usize = headers.iter().map(|header| estimate_tokens(header) + 30).sum();
    let mut room = room.min(MOST_TOKENS).saturating_sub(fixed);

    let mut queues: Vec<_> =
        task.works.iter().map(|work| ranked(work, &query).into_iter()).collect();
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
        let cost = estimate_tokens(&excerpt(passage)) + estimate_tokens(&place(passage)) + 2;
        if cost <= room && chosen[turn].insert(at) {
            room -= cost;
            spent[turn] += cost;
        }
    }

    let blocks = task.works.iter().zip(&chosen).zip(headers).map(|((work, chosen), header)| {
        let (mut text, mut last_place) = (header, String::new());
        for passage in chosen.iter().map(|&at| &work.passages[at]) {
            let place = place(passage);
            if place != last_place {
                text += &format!("\n\n{place}");
                last_place = place;
            }
            text += &format!("\n{}", excerpt(passage));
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
fn ranked(work: &Work, query: &str) -> Vec<usize> {
    let mut hits = work.ranker().rank(query, 80);
    for hit in &mut hits {
        let passage = &work.passages[hit.index];
        if !passage.is_prose || passage.is_aside() {
            hit.score *= 0.6;
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let place =
        |passage: &Passage| work.passages.iter().position(|other| std::ptr::eq(other, passage));
    let opening: Vec<_> = work.opening().take(12).filter_map(place).collect();
    let (first, more) = opening.split_at(opening.len().min(2));
    first
        .iter()
        .copied()
        .chain(hits.iter().map(|hit| hit.index))
        .chain(more.iter().copied())
        .collect()
}

fn header(work: &Work) -> String {
    format!("Key: [{}]\n{}", work.form, work.description())
}

fn place(passage: &Passage) -> String {
    let page = passage.page.as_ref().map(|page| page.locator());
    let heading = Some(passage.heading.clone()).filter(|heading| !heading.is_empty());
    let parts: Vec<_> = heading.into_iter().chain(page).collect();
    if parts.is_empty() { "§".to_owned() } else { format!("§ {}", parts.join(", ")) }
}

fn excerpt(passage: &Passage) -> String {
    let example = passage.example.as_deref().filter(|code| code.len() <= LONGEST_EXAMPLE);
    let lines = example.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty());
    format!("- {}{}", passage.text, lines.map(|line| format!("\n      {line}")).collect::<String>())
}
