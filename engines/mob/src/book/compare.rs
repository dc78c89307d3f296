//! Finding the facts that cannot both be true. Those about each subject are compared as notes, and
//! each suspect pair is then judged again in the book's own paragraphs.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Result,
    model::{Prompt, estimate_tokens, fence},
    text::one_line,
};

use super::reader::{Reader, packed};
use crate::{
    findings::{Finding, FindingKind, Passage},
    quotation::{self, Edit},
    story::{agent::Agent, contents::Contents},
};

const COMPARE: Prompt = Prompt::new("compare.md", include_str!("../../prompts/compare.md"));
const CONFIRM: Prompt = Prompt::new("confirm.md", include_str!("../../prompts/confirm.md"));
/// A longer list of facts is read less closely.
const LIST_TOKENS: usize = 16_000;
const REPLY_TOKENS: usize = 4_000;
const CASES_A_CALL: usize = 8;

/// Something that the book says, with the words that say it.
pub struct Fact {
    /// Each under one name.
    pub about: Vec<String>,
    /// The sort of fact, by which a subject with too many to compare at once is divided.
    pub aspect: &'static str,
    pub text: String,
    pub passage: Passage,
}

/// A finding, and the places in the list of the two facts.
pub struct Contradiction {
    pub facts: [usize; 2],
    pub finding: Finding,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Suspects {
    conflicts: Vec<Suspect>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Suspect {
    /// What the two disagree on, in one sentence.
    why: String,
    /// A fact's number.
    first: usize,
    second: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Judgements {
    cases: Vec<Judgement>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Judgement {
    number: usize,
    /// To the author, in one or two plain sentences: what each passage says, or why both can stand.
    explanation: String,
    is_contradiction: bool,
    /// The point in under ten words.
    summary: String,
    /// The passage that is likelier the slip: 1 or 2.
    slip: usize,
    /// A few words copied exactly from that passage, or empty if no small edit mends it.
    find: String,
    replace: String,
}

pub fn contradictions(
    reader: &mut Reader,
    contents: &Contents,
    facts: &[Fact],
) -> Result<Vec<Contradiction>> {
    let cx = reader.cx;
    let prompt = |list: &str| cx.prompt(&COMPARE, &[("facts", &fence("The facts", list))]);
    let room = reader.room(&prompt("")?, REPLY_TOKENS, LIST_TOKENS)?;
    let lists = packed(&subjects(reader, contents, facts, room), room);
    let queries = lists
        .iter()
        .zip(1..)
        .map(|(list, number)| Ok((format!("Comparing facts, list {number}"), prompt(list)?)));
    let suspects = reader.ask::<Suspects>(
        Agent::Continuity,
        &queries.collect::<Result<Vec<_>>>()?,
        REPLY_TOKENS,
    )?;
    let suspects = suspects.into_iter().flatten().flat_map(|reply| reply.conflicts);
    let suspects =
        suspects.map(|one| ([one.first.min(one.second), one.first.max(one.second)], one.why));
    let suspects: BTreeMap<_, _> =
        suspects.filter(|([a, b], _)| a != b && *b < facts.len()).collect();
    let suspects: Vec<_> = suspects.into_iter().collect();

    let case = |((pair, why), number): (&([usize; 2], String), usize)| {
        let passages = pair.iter().zip(1..).map(|(fact, side)| {
            let Fact { text, passage, .. } = &facts[*fact];
            format!(
                "Passage {side}, from {}. Noted as: {text}\n{}\n\n",
                contents.name(passage.scene),
                surroundings(contents, passage)
            )
        });
        fence(
            &format!("Case {number}"),
            &format!("Suspicion: {why}\n\n{}", passages.collect::<String>()),
        )
    };
    let batches = || suspects.chunks(CASES_A_CALL.min(room / 1_500).max(1));
    let queries = batches().zip(1..).map(|(batch, number)| {
        let cases: Vec<_> = batch.iter().zip(1..).map(case).collect();
        Ok((
            format!("Judging suspected contradictions, set {number}"),
            cx.prompt(&CONFIRM, &[("cases", &cases.join("\n\n"))])?,
        ))
    });
    let replies = reader.ask::<Judgements>(
        Agent::Continuity,
        &queries.collect::<Result<Vec<_>>>()?,
        REPLY_TOKENS,
    )?;
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for (batch, reply) in batches().zip(replies) {
        for judged in
            reply.into_iter().flat_map(|reply| reply.cases).filter(|case| case.is_contradiction)
        {
            let Some((pair, _)) = batch.get(judged.number.wrapping_sub(1)) else { continue };
            let order = if judged.slip == 1 { *pair } else { [pair[1], pair[0]] };
            found.push(Contradiction {
                facts: order,
                finding: finding(contents, order.map(|at| &facts[at].passage), judged),
            });
        }
    }
    // One slip disagrees with every passage that has it right.
    for one in &mut found {
        let slip = &one.finding.passages[0];
        let words = one.finding.edits.first().map_or(&slip.quote, |edit| &edit.find);
        let is_new = seen.insert((slip.scene, slip.line, slip.quote.clone()))
            & (*words == slip.quote || seen.insert((slip.scene, slip.line, words.clone())));
        if !is_new {
            one.finding.passages.clear();
        }
    }
    Ok(found)
}

/// For each subject with more than one fact, a list of them that fits `room`.
fn subjects(reader: &mut Reader, contents: &Contents, facts: &[Fact], room: usize) -> Vec<String> {
    let mut subjects: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (number, fact) in facts.iter().enumerate() {
        for name in &fact.about {
            subjects.entry(name).or_default().insert(number);
        }
    }
    let line = |number: &usize| {
        let Fact { text, passage, .. } = &facts[*number];
        let chapter = contents.name(passage.scene.parent().unwrap_or(passage.scene));
        let chapter = chapter.split(':').next().unwrap_or_default();
        format!("{number}. [{chapter}] {} “{}”\n", one_line(text), one_line(&passage.quote))
    };
    let mut lists = Vec::new();
    for (name, own) in subjects.into_iter().filter(|(_, own)| own.len() > 1) {
        let whole = format!("\n## {name}\n{}", own.iter().map(line).collect::<String>());
        if estimate_tokens(&whole) <= room {
            lists.push(whole);
            continue;
        }
        for aspect in own.iter().map(|at| facts[*at].aspect).collect::<BTreeSet<_>>() {
            let lines: Vec<_> =
                own.iter().filter(|at| facts[**at].aspect == aspect).map(line).collect();
            let pieces = packed(&lines, room.saturating_sub(50));
            if pieces.len() > 1 {
                reader.missed.push(format!("{name}, {aspect}: too many facts to compare at once, so distant ones were not compared"));
            }
            lists.extend(pieces.into_iter().map(|piece| format!("\n## {name}: {aspect}\n{piece}")));
        }
    }
    lists
}

/// A passage with the paragraph before it, which often says who is speaking.
fn surroundings(contents: &Contents, passage: &Passage) -> String {
    let text = contents
        .scenes()
        .find(|scene| scene.artifact == passage.scene)
        .map_or("", |scene| &scene.text);
    let earlier = text
        .lines()
        .take(passage.line.saturating_sub(1))
        .filter(|line| !line.trim().is_empty())
        .last();
    let earlier = earlier.filter(|_| passage.before.len() < 300).unwrap_or_default();
    format!(
        "{}\n{}",
        &earlier[earlier.ceil_char_boundary(earlier.len().saturating_sub(300))..],
        passage.paragraph()
    )
}

fn finding(contents: &Contents, passages: [&Passage; 2], judged: Judgement) -> Finding {
    let mut quotes = passages.map(|passage| passage.quote.as_str());
    quotes.sort_unstable();
    let (summary, text) = (one_line(&judged.summary), one_line(&judged.explanation));
    let mut finding = Finding::new(
        FindingKind::Contradiction,
        &quotes.join("\n"),
        summary,
        text,
        passages.map(Passage::clone).into(),
    );
    // The edit is made within the passage, where a word or two are enough to name the place.
    let slip = passages[0];
    let paragraph = format!(
        "{}{}{}",
        slip.before.trim_start_matches('…'),
        slip.quote,
        slip.after.trim_end_matches('…')
    );
    let scene = contents
        .scenes()
        .find(|scene| scene.artifact == slip.scene)
        .map_or("", |scene| &scene.text);
    let edit = [Edit::new(judged.find, judged.replace)];
    let mended = [&slip.quote, &paragraph]
        .into_iter()
        .find_map(|old| Some((old, quotation::apply(&edit, old).ok()?)));
    if let Some((old, new)) = mended.filter(|(old, new)| *old != new)
        && let Some(start) =
            scene.find(&paragraph).zip(paragraph.find(old)).map(|(outer, inner)| outer + inner)
    {
        let hunks = crate::diff::of_words(old, &new);
        if let Some((first, last)) = hunks.first().zip(hunks.last()) {
            finding.edits.push(Edit::at(
                scene,
                start + first.old.start..start + last.old.end,
                &new[first.new.start..last.new.end],
            ));
        }
    }
    finding
}
