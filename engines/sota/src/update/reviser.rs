//! The edits to each section that the changes touch: a model's, or in an evidence map, quotations.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    Locked, Result,
    model::{self, Prompt, Request, fence},
};

use super::standing::{Revision, Rewrite, Standing, State};
use crate::{
    chapter::{Edit, Kind},
    examine::{Examined, Judge, Voice},
    roles, wording,
    write::{
        evidence::{self, Evidence},
        extract,
        rounds::{self, Brief, Draft, Unusable},
        tidy,
    },
};

const UPDATER: Prompt = Prompt::new("updater.md", include_str!("../../prompts/updater.md"));
/// A few sentences on a work need no more of it than this.
const TOKENS_FOR_A_WORK: usize = 5_000;

#[derive(Deserialize, JsonSchema)]
struct Changes {
    additions: Vec<Addition>,
    rewrites: Vec<Rewrite>,
}

#[derive(Deserialize, JsonSchema)]
struct Addition {
    /// The number of the paragraph that it follows: 3 for P3.
    after: usize,
    /// Markdown.
    text: String,
}

pub fn write<'a>(
    cx: &Locked,
    judge: &Judge,
    unit: &'a str,
    standing: &'a Standing<'a>,
    revisions: &'a [Revision<'a>],
) -> Result<Vec<Edit>> {
    let briefs = revisions.iter().map(|revision| {
        let mut brief = Reviser { unit, standing, revision, evidence: Evidence::default() };
        let room = rounds::room(cx, &brief.request(cx, "")?)?;
        brief.evidence = evidence::gather(
            &revision.task,
            room.min(TOKENS_FOR_A_WORK * revision.task.works.len()),
        );
        Ok(brief)
    });
    let briefs = briefs.collect::<Result<Vec<_>>>()?;
    let drafts = model::all(rounds::write(cx, judge, &briefs, &|| Ok(()))?)?;
    Ok(drafts
        .into_iter()
        .flat_map(|draft| flagged(standing, draft.value, &draft.examined))
        .collect())
}

/// The edits, with a flag on each sentence that the judge rejected.
pub fn flagged(standing: &Standing, edits: Vec<Edit>, examined: &Examined) -> Vec<Edit> {
    let flag = wording::of(&standing.checked.plan.language).unsupported;
    edits
        .into_iter()
        .map(|edit| Edit { text: examined.flagged(&edit.text, flag), ..edit })
        .collect()
}

struct Reviser<'a> {
    unit: &'a str,
    standing: &'a Standing<'a>,
    revision: &'a Revision<'a>,
    evidence: Evidence,
}

impl<'a> Brief<'a> for Reviser<'a> {
    type Reply = Changes;
    type Value = Vec<Edit>;

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let (plan, dimension) = (&self.standing.checked.plan, &self.revision.task.dimension);
        let subject = match self.revision.task.is_closing() {
            true => "The section closes the chapter. It takes only where a work argues against another, and the limits and open questions that a work admits.".to_owned(),
            false => format!("The section: {} — {}\nIts axis: {}", dimension.id, dimension.name, dimension.axis),
        };
        let section = fence("The section", &self.standing.numbered(&self.revision.range));
        let request = Request::new(
            self.unit,
            roles::SYNTHESIZER,
            format!("{subject}\n\n{section}\n\n{task}"),
        )
        .system(cx.prompt(&UPDATER, &[("topic", &plan.subject()), ("language", &plan.language)])?)
        .shared(&self.evidence.text);
        let request = request.about(plan.place.slug()).label(&dimension.id);
        Ok(self.evidence.left_out.iter().fold(request, Request::left_out))
    }

    fn read(&self, changes: Changes) -> Result<Draft<'a, Vec<Edit>>, Unusable> {
        let (standing, range, mut examined) =
            (self.standing, &self.revision.range, Examined::default());
        let mut edits =
            standing.rewritten(range, &changes.rewrites, &standing.checker, &mut examined)?;
        for Addition { after, text } in changes.additions {
            let block = standing
                .blocks_in(range)
                .nth(after.saturating_sub(1))
                .ok_or(Unusable::Unknown('P', after))?;
            // The user's list or table goes on to the next blank line.
            let rest = &standing.text[block.range.end..range.end.max(block.range.end)];
            let (at, text) =
                (block.range.end + rest.find("\n\n").unwrap_or(rest.len()), tidy::prose(&text));
            examined.extend(standing.checker.prose(&text, Voice::Body));
            edits.extend((!text.is_empty()).then(|| Edit::insert(at, format!("\n\n{text}"))));
        }
        Ok(Draft { value: edits, examined })
    }
}

/// In a map, each new or changed work is quoted, and the engine's stale quotations go with their titles.
pub fn quote(standing: &Standing, revision: &Revision) -> Vec<Edit> {
    let (text, range) = (standing.text, &revision.range);
    let (blocks, mut edits) = (Vec::from_iter(standing.blocks_in(range)), Vec::new());
    for pair in blocks.windows(2).filter(|pair| pair[1].kind == Kind::Quotation) {
        if matches!(standing.state(&pair[1].range), State::SourceChanged | State::SourceRemoved) {
            let title = standing.sentences_in(&pair[0].range);
            let is_ours =
                !title.is_empty() && title.iter().all(|at| standing.state(at) == State::Sound);
            let start = if is_ours { pair[0].range.start } else { pair[1].range.start };
            edits.push(Edit::remove(text, &(start..pair[1].range.end)));
        }
    }
    let wording = wording::of(&standing.checked.plan.language);
    let mut quoted: Vec<_> = revision
        .task
        .works
        .iter()
        .filter_map(|w| extract::quote(w, &revision.task, wording))
        .collect();
    quoted.sort_by_key(|quoted| quoted.heading == Some(wording.map_in_part));
    let heading_at = |heading: &str| {
        text[range.clone()].find(&format!("\n\n### {heading}")).map(|at| range.start + at)
    };
    for group in quoted.chunk_by(|a, b| a.heading == b.heading) {
        let heading = group[0].heading;
        let before =
            heading_at(wording.map_in_part).filter(|_| heading == Some(wording.map_at_length));
        let heading =
            heading.filter(|heading| heading_at(heading).is_none()).map(|h| format!("\n\n### {h}"));
        let entries = group.iter().map(|quoted| format!("\n\n{}", quoted.text));
        edits.push(Edit::insert(
            before.unwrap_or(range.end),
            heading.into_iter().chain(entries).collect(),
        ));
    }
    edits
}
