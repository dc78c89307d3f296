//! A model plays the creator. It is sent the input, the template and, if allowed, the winner.

use substrate::{
    ErrorKind, Locked, Result, View,
    model::{self, Prompt, Request, Text, fence},
};

use super::{CREATOR, unit};
use crate::{
    candidate::{self, Candidate},
    finalizer::Finalizer,
    project::Project,
    standing::Status,
};

const BRIEF: Prompt = Prompt::new("creator.md", include_str!("../../prompts/creator.md"));
const MUTATION: Prompt = Prompt::new("mutation.md", include_str!("../../prompts/mutation.md"));
const APPROACHES: Prompt =
    Prompt::new("approaches.md", include_str!("../../prompts/approaches.md"));
const REVISIONS: Prompt = Prompt::new("revisions.md", include_str!("../../prompts/revisions.md"));

/// Plays one round, and says what came of it.
pub fn create(cx: &Locked<'_>, finalizer: &mut Finalizer<'_>) -> Result<String> {
    let project = &finalizer.project;
    let (unit, hashes) = (unit(project), project.hashes.clone());
    let reply = match cx.ask::<Text>(&request(cx, project, &unit)?) {
        Err(error) if error.kind() != ErrorKind::BadItem => return Err(error),
        reply => reply,
    };
    finalizer.reopen()?;
    let outcome = match reply {
        Ok(answer) => {
            let candidate =
                Candidate::new(unfenced(&answer.value.0), &finalizer.project.rules.structure);
            let submitted = finalizer.submit(candidate, hashes.clone())?;
            let entry = finalizer.entry(&submitted.entry)?;
            match &entry.status {
                _ if submitted.repeat => Err(format!("the creator repeated {}", entry.id())),
                Status::Invalid(reason) => Ok(format!("{} is invalid: {reason}", entry.id())),
                Status::Stale(reason) => Ok(format!("{} is stale: {reason}", entry.id())),
                _ => Ok(format!("created “{}”", entry.submission.title)),
            }
        }
        Err(error) => Err(error.message().to_owned()),
    };
    if let Err(reason) = &outcome {
        finalizer.count_fruitless(hashes, reason.clone())?;
    }
    finalizer.commit_with(|change| model::finish_calls(change, &unit))?;
    let (Ok(detail) | Err(detail)) = outcome;
    Ok(detail)
}

fn request(cx: &View, project: &Project, unit: &str) -> Result<Request> {
    let rules = &project.rules;
    let winner = project.standing.winner().filter(|_| rules.allow_mutation);
    // A winner whose file is damaged has a warning on the page, and must not halt the loop.
    let winner = winner.and_then(|winner| project.text_of(winner).ok());
    let mutation = match &winner {
        Some(text) => cx.prompt(&MUTATION, &[("winner", &fence("The best so far", text))])?,
        None => String::new(),
    };
    let text = cx.prompt(
        &BRIEF,
        &[
            ("noun", &rules.noun),
            ("input", &project.brief()),
            ("template", candidate::template(&rules.structure).trim_end()),
            ("requirements", &candidate::requirements(rules)),
            ("mutation", &mutation),
            ("approach", &approach(cx, project, winner.is_some())?),
        ],
    )?;
    let longest = rules.structure.max_characters as usize / 3;
    let longest =
        rules.structure.max_words.map_or(longest, |words| longest.min(words as usize * 3));
    Ok(Request::new(unit, CREATOR, text)
        .about(project.name())
        .attempt(project.standing.all_rounds)
        .tries(1)
        .max_output_tokens(longest.max(4_096)))
}

/// This round's nudge, which depends on nothing but the round's number: one line from each list
/// of a prompt file. The lists' lengths share no factor, so a combination is slow to come back.
pub fn approach(cx: &View, project: &Project, revising: bool) -> Result<String> {
    let round = project.standing.all_rounds as usize;
    // Every third round starts afresh, so that the loop does not circle one idea.
    let (prompt, turn) = match (revising, round % 3) {
        (true, 1 | 2) => (REVISIONS, round - round / 3),
        (true, _) => (APPROACHES, round / 3),
        (false, _) => (APPROACHES, round),
    };
    let lines = pick_lines(&cx.prompt(&prompt, &[])?, turn);
    Ok(match revising && round.is_multiple_of(3) {
        true => {
            format!("Leave the best so far aside, and take an idea that it does not use.\n{lines}")
        }
        false => lines,
    })
}

/// Each heading of `text` opens a list. Returns "- HEADING: ITEM" for each.
fn pick_lines(text: &str, turn: usize) -> String {
    let lists = text.split("## ").skip(1).filter_map(|list| {
        let (heading, rest) = list.split_once('\n')?;
        let items: Vec<_> = rest.lines().filter_map(|line| line.strip_prefix("- ")).collect();
        Some(format!("- {heading}: {}", items.get(turn.checked_rem(items.len())?)?))
    });
    lists.collect::<Vec<_>>().join("\n")
}

/// Models like to wrap a whole Markdown answer in a fence.
fn unfenced(reply: &str) -> &str {
    let wrapped = substrate::pattern!(r"(?s)\A(`{3,})(?:markdown|md|text)?[ \t]*\n(.*)\n(`{3,})\z");
    let inner = wrapped.captures(reply).and_then(|found| {
        let (fence, inner) = (&found[1], found.get(2)?.as_str());
        (*fence == found[3] && !inner.contains(fence)).then_some(inner)
    });
    inner.unwrap_or(reply)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_approach_comes_back_in_a_month_of_rounds() {
        let seen: BTreeSet<_> = (0..3_000).map(|turn| pick_lines(APPROACHES.text, turn)).collect();
        assert_eq!(seen.len(), 3_000);
    }

    #[test]
    fn only_a_fence_round_the_whole_reply_is_dropped() {
        assert_eq!(unfenced("```markdown\n# Ebb\n```"), "# Ebb");
        for reply in ["```\na\n```\nand\n```\nb\n```", "```sh\nls\n```", "Ebb"] {
            assert_eq!(unfenced(reply), reply);
        }
    }
}
