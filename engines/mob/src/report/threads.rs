//! Threads that a book opens and never takes up. They are suspected from the chapters' summaries,
//! and then looked for in the later text itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Result,
    model::{Prompt, estimate_tokens, fence},
    text::one_line,
};

use crate::{
    book::reader::Reader,
    context::{Page, passages},
    findings::{Finding, FindingKind, Passage},
    story::{agent::Agent, contents::Contents, position::Artifact},
};

const SUSPECT: Prompt = Prompt::new("threads.md", include_str!("../../prompts/threads.md"));
const CONFIRM: Prompt = Prompt::new("thread.md", include_str!("../../prompts/thread.md"));
const REPLY_TOKENS: usize = 2_000;
/// How much of the later text is searched out for each suspect.
const EVIDENCE_TOKENS: usize = 3_000;
const MOST_SUSPECTS: usize = 10;

pub struct Thread {
    pub question: String,
    pub passage: Passage,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Suspects {
    /// The likeliest first.
    dropped: Vec<Suspect>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Suspect {
    number: usize,
    /// Up to four searches, each a few words that a passage which took it up would use.
    searches: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Judgement {
    /// To the author, in one or two plain sentences.
    explanation: String,
    is_dropped: bool,
    /// The point in under ten words.
    summary: String,
}

/// `synopsis` has what happens in each chapter, in order.
pub fn dropped(
    reader: &mut Reader,
    contents: &Contents,
    synopsis: &[(Artifact, String)],
    threads: &[Thread],
) -> Result<Vec<Finding>> {
    let (cx, last) = (reader.cx, synopsis.last().map(|(chapter, _)| *chapter));
    let open =
        threads.iter().enumerate().filter(|(_, thread)| thread.passage.scene.parent() != last);
    let list: String = open
        .map(|(n, one)| {
            format!("{n}. [{}] {}\n", contents.name(one.passage.scene), one_line(&one.question))
        })
        .collect();
    let story: String = synopsis
        .iter()
        .map(|(chapter, text)| format!("{}: {}\n", contents.name(*chapter), one_line(text)))
        .collect();
    let text = cx.prompt(
        &SUSPECT,
        &[("synopsis", &fence("The chapters", &story)), ("threads", &fence("The threads", &list))],
    )?;
    if list.is_empty() {
        return Ok(Vec::new());
    }
    if reader.room("", REPLY_TOKENS, usize::MAX)? < estimate_tokens(&text) {
        reader.missed.push(
            "Dropped threads: the chapters' summaries do not fit the model's context".to_owned(),
        );
        return Ok(Vec::new());
    }
    let suspects = reader.ask::<Suspects>(
        Agent::Plot,
        &[("Looking for dropped threads".to_owned(), text)],
        REPLY_TOKENS,
    )?;
    let suspects = suspects.into_iter().flatten().flat_map(|reply| reply.dropped);
    let suspects: Vec<_> = suspects
        .filter_map(|one| Some((threads.get(one.number)?, one.searches)))
        .take(MOST_SUSPECTS)
        .collect();

    let queries = suspects.iter().map(|(Thread { question, passage }, searches)| {
        let later = contents.scenes().filter(|scene| scene.artifact >= passage.scene);
        let pool: Vec<_> =
            later.map(|scene| (contents.name(scene.artifact), scene.text.clone())).collect();
        let searches: Vec<_> = searches.iter().chain([question]).map(String::as_str).collect();
        let pages: Vec<_> = passages::choose(&pool, false, (&searches, 6), EVIDENCE_TOKENS)
            .iter()
            .map(Page::fenced)
            .collect();
        let opening = fence(
            &format!("Where it opens, in {}", contents.name(passage.scene)),
            &format!("{question}\n\n{}", passage.paragraph()),
        );
        Ok((
            format!("The thread “{}”", one_line(question)),
            cx.prompt(&CONFIRM, &[("thread", &opening), ("passages", &pages.join("\n\n"))])?,
        ))
    });
    let replies = reader.ask::<Judgement>(
        Agent::Plot,
        &queries.collect::<Result<Vec<_>>>()?,
        REPLY_TOKENS,
    )?;
    let findings = suspects.iter().zip(replies).filter_map(|((thread, _), reply)| {
        let Judgement { explanation, summary, .. } = reply.filter(|reply| reply.is_dropped)?;
        let passages = vec![thread.passage.clone()];
        Some(Finding::new(
            FindingKind::Thread,
            &thread.passage.quote,
            one_line(&summary),
            one_line(&explanation),
            passages,
        ))
    });
    Ok(findings.collect())
}
