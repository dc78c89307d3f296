//! The gate against a writer's leavings: chatter, placeholders and text that stops short.

use substrate::pattern;

use super::{Draft, Fault, Outcome, Role};
use crate::prose::{Block, Kind, excerpt, without_code, word_count};
use crate::source::is_planted;

/// What makes a piece of running text unfit to publish, if anything.
pub fn unfinished(text: &str) -> Option<&'static str> {
    let bare = without_code(text);
    let chatter = pattern!(
        r"(?xi) ^(sure|certainly|of\ course)[,!] | ^here(\ is|['’]s)\ (the|your|a)\ (\w+\ )?(paper|draft|section|version|brief)\b
        | \bas\ an\ ai(\ language\ model|\ assistant|,\ I) | \bI\ hope\ this\ helps | \blet\ me\ know\ if | \bwould\ you\ like\ me\ to | </?think>"
    );
    let placeholder = pattern!(
        r"\b(TODO|TBD|FIXME|TKTK)\b|(?i)lorem ipsum|\[(insert|placeholder|citation needed|source needed|add )[^\]]*\]|\{\{\w+\}\}"
    );
    if chatter.is_match(&bare) {
        Some("is chatter")
    } else if is_planted(&bare) {
        Some("is an instruction to a model")
    } else {
        placeholder.is_match(&bare).then_some("has a placeholder")
    }
}

pub(super) fn finished(draft: &Draft) -> Outcome {
    let mut faults = Vec::new();
    if draft.field("title").is_none() {
        faults.push(Fault::at(1, "the file must open with front matter that has a title"));
    }
    if draft.paper.front_matter.mended.is_some() {
        faults.push(Fault::at(
            1,
            "the front matter is not valid YAML: put a value with a colon in quotes",
        ));
    }
    for statement in draft.statements.iter().filter(|one| one.role != Role::Title) {
        faults.extend(unfinished(&statement.text).map(|fault| Fault::of(statement, fault)));
    }
    let blocks = &draft.prose.blocks;
    let is_heading = |block: &Block| matches!(block.kind, Kind::Heading(_));
    let is_empty = |&(at, block): &(usize, &Block)| {
        is_heading(block) && blocks[draft.prose.section(at)].iter().all(is_heading)
    };
    for (_, heading) in blocks.iter().enumerate().filter(is_empty) {
        faults.push(Fault::at(
            draft.line_of(heading.range.start),
            format!("the section {} is empty", excerpt(&heading.text)),
        ));
    }
    for (at, block) in blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.kind == Kind::Paragraph && block.depth == 0 && !block.quoted)
    {
        let stops_short = block.text.ends_with(|c: char| c.is_alphanumeric() || c == ',');
        if stops_short
            && word_count(&block.text) >= 6
            && !blocks.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Code(_)))
            && !draft.is_reference(at)
        {
            faults.push(Fault::at(
                draft.line_of(block.range.start),
                format!("the paragraph {} stops in mid-sentence", excerpt(&block.text)),
            ));
        }
    }
    if draft.paper.body().lines().filter(|line| line.trim_start().starts_with("```")).count() % 2
        == 1
    {
        faults.push(Fault::new("a code block is never closed"));
    }
    Outcome::of(faults, "no chatter, placeholder or cut-off text")
}
