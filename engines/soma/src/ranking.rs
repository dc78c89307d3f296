//! Which of the feeds' items are worth a run, best first.
//!
//! Code can tell what is new and unseen. With a model and a niche, the role `picker` says what is
//! on the niche; each item is put to it once, and its word is kept.

use std::{cmp::Reverse, collections::BTreeMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    ErrorKind, Event, Locked, Result, Stored, Versioned, count,
    model::{self, Prompt, Request, fence},
    say,
    text::one_line,
};

use crate::{
    events::EventKind,
    gather::feeds::Item,
    queue::{Seen, digests},
    text::clip,
    trend::Trend,
    validate::{Grade, Validation},
    vault::Niche,
};

pub const ROLE: &str = "picker";
const UNIT: &str = "feeds";
const BRIEF: Prompt = Prompt::new("picker.md", include_str!("../prompts/picker.md"));
/// The items of one call. Any others wait for the next.
const MOST_ASKED: usize = 150;
const OPENING: usize = 200;
/// The least merit that is worth a run.
const WORTHY: u8 = 3;

pub struct Candidate<'a> {
    pub item: &'a Item,
    pub trend: Trend,
    pub validation: Validation,
    pub opinion: Option<Opinion>,
    /// A tick would run it.
    pub is_worthy: bool,
}

/// What the picker said of an item.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opinion {
    /// From 1 to 5, or 0 if it was passed over.
    pub merit: u8,
    place: usize,
    pub reason: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Opinions {
    /// The niche that they were given for.
    niche: String,
    by_item: BTreeMap<String, Opinion>,
    /// The question that waits for its reply, which must not change with the feeds meanwhile.
    open: Option<Question>,
    asked: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Question {
    items: Vec<String>,
    text: String,
}

impl Versioned for Opinions {
    const VERSION: u32 = 1;
}

impl Stored for Opinions {
    const FILE: &'static str = "opinions.json";
}

#[derive(Deserialize, JsonSchema)]
struct Picks {
    picks: Vec<Picked>,
}

#[derive(Deserialize, JsonSchema)]
struct Picked {
    item: usize,
    reason: String,
    #[schemars(range(min = 1, max = 5))]
    merit: u8,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no item {0}")]
struct UnknownItem(usize);

impl Candidate<'_> {
    pub fn reason(&self) -> String {
        self.opinion.as_ref().map_or_else(|| self.validation.reasons(), |it| it.reason.clone())
    }

    fn key(&self) -> String {
        let [_, key] = digests(&self.item.source);
        key
    }

    fn is_stale(&self) -> bool {
        self.item.source.published.is_some() && self.validation.freshness_score() == 0
    }
}

/// The unseen items.
pub fn rank<'a>(cx: &Locked<'_>, items: &'a [Item], niche: &Niche) -> Result<Vec<Candidate<'a>>> {
    let seen = cx.load::<Seen>()?;
    let unseen = items.iter().filter(|item| !seen.has(&item.source)).filter_map(|item| {
        let trend = Trend::from_item(&item.source).ok()?;
        let validation = Validation::of(&trend, Some(&item.source), niche, cx.now());
        let is_worthy = validation.status == Grade::Pass && validation.niche_score() == 2;
        Some(Candidate { item, trend, validation, opinion: None, is_worthy })
    });
    let mut candidates: Vec<_> = unseen.collect();
    candidates.sort_by_key(|it| {
        let marks = (it.validation.niche_score(), it.validation.score);
        Reverse((it.is_worthy, !it.is_stale(), marks, it.item.source.published))
    });
    let Some(niche) = niche.described().filter(|_| cx.model_for(ROLE).is_some()) else {
        return Ok(candidates);
    };
    let opinions = match consult(cx, &candidates, niche) {
        Err(error) if error.kind() == ErrorKind::BadItem => {
            let detail = format!("the picker, so code ranks the items: {}", error.message());
            say(format!("warning: going on without {detail}"));
            cx.log(Event::new(EventKind::Skipped, "", detail))?;
            return Ok(candidates);
        }
        opinions => opinions?,
    };
    for it in &mut candidates {
        it.opinion = opinions.get(&it.key()).filter(|_| !it.is_stale()).cloned();
        it.is_worthy = it.opinion.as_ref().is_some_and(|opinion| opinion.merit >= WORTHY);
    }
    candidates.sort_by_key(|it| {
        let opinion = it.opinion.as_ref().filter(|opinion| opinion.merit > 0);
        let fresh = it.validation.freshness_score();
        Reverse((
            it.is_worthy,
            opinion.map(|opinion| (opinion.merit + fresh, Reverse(opinion.place))),
        ))
    });
    Ok(candidates)
}

/// Asks about the items that the picker has not seen, and returns all that it has said.
fn consult(
    cx: &Locked<'_>,
    candidates: &[Candidate<'_>],
    niche: String,
) -> Result<BTreeMap<String, Opinion>> {
    let mut opinions: Opinions = cx.load()?;
    if opinions.niche != niche {
        opinions = Opinions { niche, asked: opinions.asked, ..Opinions::default() };
    }
    let (brief, attempt) = (cx.prompt(&BRIEF, &[("niche", &opinions.niche)])?, opinions.asked);
    let request = |text: &str| {
        Request::new(UNIT, ROLE, text).system(&brief).attempt(attempt).max_output_tokens(2_000)
    };
    let question = match opinions.open.clone() {
        Some(question) => question,
        None => {
            let is_new =
                |it: &&Candidate<'_>| !it.is_stale() && !opinions.by_item.contains_key(&it.key());
            let new: Vec<_> = candidates.iter().filter(is_new).take(MOST_ASKED).collect();
            let question = question(cx, &new, cx.room(&request(""))?);
            if question.items.is_empty() {
                return Ok(opinions.by_item);
            }
            opinions.open = Some(question.clone());
            cx.update(|change| change.save(&opinions))?;
            question
        }
    };
    let known = |_, reply: Picks| {
        let stray =
            reply.picks.iter().find(|pick| !(1..=question.items.len()).contains(&pick.item));
        stray.map(|pick| UnknownItem(pick.item)).map_or(Ok(reply.picks), Err)
    };
    let picks = match model::all(cx.ask_all_checked(&[request(&question.text)], known)) {
        Err(error) if error.kind() != ErrorKind::BadItem => return Err(error),
        reply => reply
            .map(|answers| answers.into_iter().flat_map(|answer| answer.value).collect::<Vec<_>>()),
    };
    let present: Vec<_> = candidates.iter().map(Candidate::key).collect();
    opinions.by_item.retain(|key, _| present.contains(key));
    (opinions.open, opinions.asked) = (None, attempt.wrapping_add(1));
    cx.update(|change| {
        if let Ok(picks) = &picks {
            for (number, key) in (1..).zip(&question.items) {
                let picked = picks.iter().enumerate().find(|(_, pick)| pick.item == number);
                let opinion = picked.map_or(
                    Opinion { merit: 0, place: 0, reason: "the picker passed it over".to_owned() },
                    |(place, pick)| Opinion {
                        merit: pick.merit,
                        place,
                        reason: one_line(&pick.reason),
                    },
                );
                opinions.by_item.insert(key.clone(), opinion);
            }
            let worthy = picks.iter().filter(|pick| pick.merit >= WORTHY).count();
            let detail =
                format!("{}, {worthy} worth a run", count(question.items.len(), "new item"));
            change.log(Event::new(EventKind::Ranked, "", detail));
        }
        model::finish_calls(change, UNIT)?;
        change.save(&opinions)
    })?;
    picks.map(|_| opinions.by_item)
}

/// As many of the items as fit in `room` tokens.
fn question(cx: &Locked<'_>, candidates: &[&Candidate<'_>], mut room: usize) -> Question {
    let (mut items, mut lines) = (Vec::new(), Vec::new());
    for (number, candidate) in (1..).zip(candidates) {
        let source = &candidate.item.source;
        let day = source.published.map_or("undated".to_owned(), |time| time.day());
        let (title, publisher) = (&source.title, source.publisher().unwrap_or_default());
        let opening = one_line(clip(source.text.trim_start_matches(title.as_str()), OPENING));
        let line = format!("{number}. {title} ({publisher}, {day}) {opening}");
        let Some(left) = room.checked_sub(model::estimate_tokens(&line) + 1) else { break };
        room = left;
        items.push(candidate.key());
        lines.push(line);
    }
    let text = format!("Today is {}.\n\n{}", cx.now().day(), fence("The items", &lines.join("\n")));
    Question { items, text }
}
