//! The `planner` role: translates a topic, proposes dimensions and revises them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Locked, Result,
    model::{Prompt, Request, estimate_tokens, fence},
    text::one_line,
};

use super::{Checked, DIMENSIONS, Dimension, Plan};
use crate::{
    paths::resolve,
    roles::PLANNER as ROLE,
    text::{kebab, shorten},
    work::Work,
};

const PLANNER: Prompt = Prompt::new("planner.md", include_str!("../../prompts/planner.md"));
const REVISER: Prompt = Prompt::new("reviser.md", include_str!("../../prompts/reviser.md"));
const PLACER: Prompt = Prompt::new("placer.md", include_str!("../../prompts/placer.md"));
const TRANSLATOR: Prompt =
    Prompt::new("translator.md", include_str!("../../prompts/translator.md"));

#[derive(Deserialize, JsonSchema)]
struct Translations {
    /// The topic as authors would write it, a few words each.
    phrases: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    dimensions: Vec<Proposed>,
}

#[derive(Deserialize, JsonSchema)]
struct Revision {
    /// All dimensions of the revised plan, in order.
    dimensions: Vec<Proposed>,
    /// Where the report is to go, copied from the request, if the request names a place.
    destination: Option<String>,
    /// One or two sentences for the researcher: what changed, or the answer to their question.
    #[serde(default)]
    note: String,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
struct Proposed {
    /// A section heading of two to six words.
    name: String,
    /// What varies, then the poles, separated by "vs.".
    axis: String,
    /// One sentence on what in this corpus calls for the dimension.
    #[serde(default)]
    why: String,
    /// Words and short phrases that the relevant passages use, in the language of the works.
    #[serde(default)]
    terms: Vec<String>,
    /// Ids from the catalogue, such as "W3".
    sources: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Placements {
    placements: Vec<Placement>,
}

#[derive(Deserialize, JsonSchema)]
struct Placement {
    /// Its id in the catalogue, such as "W3".
    work: String,
    /// Ids such as "D2". None if it does not belong in the chapter.
    dimensions: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("a plan needs 4 to 7 dimensions, not {0}")]
    Count(usize),
    #[error("every dimension needs a name of its own and an axis")]
    Unnamed,
    #[error("\"{0}\" is not an id in the catalogue")]
    UnknownWork(String),
    #[error("\"{0}\" is not a dimension of the plan")]
    UnknownDimension(String),
    #[error("\"{0}\" needs at least two different works")]
    Thin(String),
    #[error("{0} needs a placement")]
    Unplaced(String),
}

/// For each new work, the places in the plan of the dimensions that it belongs under.
pub fn place(cx: &Locked, unit: &str, plan: &Plan, new: &[&Work]) -> Result<Vec<Vec<usize>>> {
    let lines = plan.dimensions.iter().map(|d| format!("{}. {}: {}\n", d.id, d.name, d.axis));
    let entries = new.iter().enumerate().map(|(at, work)| entry(&work_id(at), work, 140));
    let values = [
        ("topic", &*plan.subject()),
        ("plan", &fence("The dimensions", &lines.collect::<String>())),
        ("works", &fence("The new works", &entries.collect::<Vec<_>>().join("\n\n"))),
    ];
    let request = Request::new(unit, ROLE, cx.prompt(&PLACER, &values)?).label("placements");
    let check = |Placements { placements }| {
        let place_of = |id: &String| {
            let found = plan.dimensions.iter().position(|d| d.id.eq_ignore_ascii_case(id.trim()));
            found.ok_or_else(|| Unusable::UnknownDimension(id.clone()))
        };
        let places = |id: String| {
            let own = placements.iter().find(|placement| placement.work.trim() == id);
            own.ok_or(Unusable::Unplaced(id))?.dimensions.iter().map(place_of).collect()
        };
        (0..new.len()).map(work_id).map(places).collect::<Result<_, Unusable>>()
    };
    Ok(cx.ask_checked(&request.about(plan.place.slug()), check)?.value)
}

pub fn translations(cx: &Locked, topic: &str) -> Result<Vec<String>> {
    let request = Request::new(kebab(topic), ROLE, fence("The topic", topic))
        .system(cx.prompt(&TRANSLATOR, &[])?)
        .label("translations");
    Ok(cx.ask::<Translations>(&request)?.value.phrases.into_iter().take(6).collect())
}

pub fn propose(cx: &Locked, plan: &Plan, works: &[Work]) -> Result<Vec<Dimension>> {
    let request = request(cx, plan, works, &kebab(&plan.topic), "Propose the dimensions.")?;
    let check = |proposal: Proposal| dimensions(proposal.dimensions, plan, works);
    Ok(cx.ask_checked(&request, check)?.value)
}

/// The revised plan, and the planner's note on it.
pub fn revise(cx: &Locked, checked: &Checked, wish: &str) -> Result<(Plan, String)> {
    let Checked { plan, works, .. } = checked;
    let id = |work: &&Work| works.iter().position(|other| other.form == work.form).map(work_id);
    let proposed = |(dimension, members): (&Dimension, Vec<&Work>)| {
        let Dimension { name, axis, why, terms, .. } = dimension.clone();
        Proposed { name, axis, why, terms, sources: members.iter().filter_map(id).collect() }
    };
    let current: Vec<_> = checked.dimensions().map(proposed).collect();
    let lines = plan.dimensions.iter().zip(&current).map(|(dimension, proposed)| {
        format!("{}: {}\n", dimension.id, serde_json::to_string(proposed).unwrap_or_default())
    });
    let current_text = fence("The plan as it stands", &lines.collect::<String>());
    let task = cx.prompt(&REVISER, &[("plan", &current_text), ("request", wish)])?;
    let request = request(cx, plan, works, plan.place.slug(), &task)?;
    let check = |revision: Revision| {
        let kept = |new: &Proposed| current.iter().position(|old| old == new);
        let kept: Vec<_> = revision.dimensions.iter().map(kept).collect();
        let dimensions = dimensions(revision.dimensions, plan, works)?.into_iter().zip(kept);
        let mut revised = plan.clone();
        let either =
            dimensions.map(|(new, kept)| kept.map_or(new, |at| plan.dimensions[at].clone()));
        revised.set_dimensions(either.collect());
        // A path is taken only from the user's own words.
        let named = revision.destination.filter(|path| !path.is_empty());
        let is_users = |path: &String| {
            let ends = |rest: &str| {
                let rest = rest.trim_start_matches('/');
                let rest = rest.strip_prefix('.').unwrap_or(rest);
                rest.is_empty() || rest.starts_with([' ', '"', '\'', '`', ',', ';'])
            };
            wish.match_indices(path.as_str()).any(|(at, _)| {
                (at == 0 || wish[..at].ends_with([' ', '"', '\'', '`']))
                    && ends(&wish[at + path.len()..])
            })
        };
        if let Some((path, here)) = named.filter(is_users).zip(std::env::current_dir().ok()) {
            revised.destination = resolve(&here, &path);
        }
        Ok::<_, Unusable>((revised, one_line(&revision.note)))
    };
    Ok(cx.ask_checked(&request, check)?.value)
}

fn work_id(index: usize) -> String {
    format!("W{}", index + 1)
}

/// A request that opens with as full a catalogue of the works as fits.
fn request(cx: &Locked, plan: &Plan, works: &[Work], unit: &str, task: &str) -> Result<Request> {
    const FULLEST: usize = 140;
    let system =
        cx.prompt(&PLANNER, &[("topic", &plan.subject()), ("language", &plan.language)])?;
    let request = Request::new(unit, ROLE, task).system(system).max_output_tokens(6_000);
    let room = cx.room(&request)?;
    let catalogue = |words| {
        let entries = works.iter().enumerate().map(|(at, work)| entry(&work_id(at), work, words));
        fence("The catalogue of works", &entries.collect::<Vec<_>>().join("\n\n"))
    };
    let fits = |&words: &usize| estimate_tokens(&catalogue(words)) <= room;
    let words = [FULLEST, 70, 30].into_iter().find(fits).unwrap_or(0);
    let request = request.shared(catalogue(words));
    Ok(if words < FULLEST {
        request.left_out(format!("all but {words} words of each opening"))
    } else {
        request
    })
}

fn entry(id: &str, work: &Work, words: usize) -> String {
    let mut lines = vec![format!("{id}. {}", work.description())];
    if words > 0 {
        let prose: Vec<_> = work.opening().take(4).map(|passage| passage.text.as_str()).collect();
        lines.push(format!("Opening: {}", shorten(&prose.join(" "), words)));
        let mut seen = BTreeSet::new();
        let headings = work.passages.iter().flat_map(|passage| passage.heading.split(" > "));
        let headings: Vec<_> = headings.filter(|h| !h.is_empty() && seen.insert(*h)).collect();
        lines.push(format!("Headings: {}", shorten(&headings.join("; "), words * 2 / 3)));
    }
    lines.join("\n")
}

fn dimensions(
    proposed: Vec<Proposed>,
    plan: &Plan,
    works: &[Work],
) -> Result<Vec<Dimension>, Unusable> {
    if !DIMENSIONS.contains(&proposed.len()) {
        return Err(Unusable::Count(proposed.len()));
    }
    let mut names = BTreeSet::new();
    let dimension = |Proposed { name, axis, why, terms, sources }| {
        let [name, axis, why] = [name, axis, why].map(|text: String| one_line(&text));
        if name.is_empty() || axis.is_empty() || !names.insert(kebab(&name)) {
            return Err(Unusable::Unnamed);
        }
        let mut listed = Vec::new();
        for id in sources {
            let work = works.iter().enumerate().find(|(at, _)| work_id(*at) == id.trim());
            let source = work.and_then(|(_, work)| plan.source(work));
            let source = source.ok_or(Unusable::UnknownWork(id))?;
            if !listed.contains(&source) {
                listed.push(source);
            }
        }
        if listed.len() < 2 {
            return Err(Unusable::Thin(name));
        }
        let terms =
            terms.iter().map(|term| one_line(term)).filter(|term| !term.is_empty()).collect();
        Ok(Dimension { name, axis, why, terms, sources: listed, ..Dimension::default() })
    };
    proposed.into_iter().map(dimension).collect()
}
