//! A model plays the creator. It is sent the input, the template and, if allowed, one text to beat.

use substrate::{
    ErrorKind, Locked, Result, View,
    model::{self, Prompt, Request, Text, fence},
};

use super::{CREATOR, unit};
use crate::{
    candidate::{self, Candidate},
    finalizer::{Finalizer, Origin},
    project::Project,
    standing::Status,
};

const BRIEF: Prompt = Prompt::new("creator.md", include_str!("../../prompts/creator.md"));
const MUTATION: Prompt = Prompt::new("mutation.md", include_str!("../../prompts/mutation.md"));
const APPROACHES: Prompt =
    Prompt::new("approaches.md", include_str!("../../prompts/approaches.md"));
const REVISIONS: Prompt = Prompt::new("revisions.md", include_str!("../../prompts/revisions.md"));
const AFRESH: &str = "Leave the best so far aside, and take an idea that it does not use.\n";

/// What a round asks of the creator beside the brief.
pub struct Direction {
    /// The text of the owner's choice or of the winner, if the creator may see it.
    pub shown: Option<String>,
    /// That text's id, if this round is to revise it.
    pub revises: Option<String>,
    pub approach: String,
}

impl Direction {
    /// The approach depends on nothing but the round's number: one line from each list of a prompt
    /// file. The lists' lengths share no factor, so a combination is slow to come back.
    pub fn of(cx: &View, project: &Project) -> Result<Self> {
        // A text whose file is damaged has a warning on the page, and must not halt the loop.
        let base = project.base().and_then(|base| Some((base.id(), project.text_of(base).ok()?)));
        // The owner's original stands for the first idea, so that the first round revises it.
        let standing = &project.standing;
        let round = standing.all_rounds as usize + usize::from(standing.original().is_some());
        // Every third round starts afresh, so that the loop does not circle one idea.
        let (prompt, turn, opening) = match (&base, round % 3) {
            (Some(_), 0) => (APPROACHES, round / 3, AFRESH),
            (Some(_), _) => (REVISIONS, round - round / 3, ""),
            (None, _) => (APPROACHES, round, ""),
        };
        let (id, shown) = base.unzip();
        Ok(Self {
            shown,
            revises: id.filter(|_| opening.is_empty()).map(str::to_owned),
            approach: opening.to_owned() + &pick_lines(&cx.prompt(&prompt, &[])?, turn),
        })
    }
}

/// Plays one round, and says what came of it.
pub fn create(cx: &Locked<'_>, finalizer: &mut Finalizer<'_>) -> Result<String> {
    let project = &finalizer.project;
    let (unit, hashes) = (unit(project), project.hashes.clone());
    let direction = Direction::of(cx, project)?;
    let reply = match cx.ask::<Text>(&request(cx, project, &direction, &unit)?) {
        Err(error) if error.kind() != ErrorKind::BadItem => return Err(error),
        reply => reply,
    };
    finalizer.reopen()?;
    let (detail, is_fruitless, empty) = match reply {
        Ok(answer) => {
            let candidate =
                Candidate::new(unfenced(&answer.value.0), &finalizer.project.rules.structure);
            let origin = Origin::Creator(direction.revises);
            let submitted = finalizer.submit(candidate, hashes.clone(), origin)?;
            let entry = finalizer.entry(&submitted.entry)?;
            let detail = match &entry.status {
                _ if submitted.repeat => format!("the creator repeated {}", entry.id()),
                Status::Invalid(reason) => format!("{} is invalid: {reason}", entry.id()),
                Status::Stale(reason) => format!("{} is stale: {reason}", entry.id()),
                _ => format!("created “{}”", entry.submission.title),
            };
            (detail, submitted.repeat, false)
        }
        Err(error) => (error.message().to_owned(), true, error.message().contains("it is empty")),
    };
    if is_fruitless {
        finalizer.count_fruitless(hashes, detail.clone(), empty)?;
    }
    finalizer.commit_with(|change| model::finish_calls(change, &unit))?;
    Ok(detail)
}

fn request(cx: &View, project: &Project, direction: &Direction, unit: &str) -> Result<Request> {
    let rules = &project.rules;
    let mutation = match &direction.shown {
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
            ("approach", &direction.approach),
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
