//! The relationships that the Lead Editor finds in an artifact about to be committed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Locked, Result,
    model::{self, Prompt, fence},
};

use super::{
    Room,
    spending::{Flaw, NoReply, Spending},
};
use crate::{
    citation::{Canon, Citation},
    markdown::one_line,
    story::{
        agent::Agent,
        position::Artifact,
        relationships::{Confidence, Entity, NewRow, Relationships},
        slug,
    },
};

const PROMPT: Prompt =
    Prompt::new("relationships.md", include_str!("../../prompts/relationships.md"));

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub row: NewRow,
    pub citation: Citation,
}

#[derive(Deserialize, JsonSchema)]
struct Found {
    entities: Vec<Declared>,
    relationships: Vec<Stated>,
}

#[derive(Deserialize, JsonSchema)]
struct Declared {
    /// The fullest name. Use it in `from` and `to`.
    name: String,
    kind: Kind,
    /// Other names that the text uses.
    aliases: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Character,
    Place,
    Object,
    Group,
}

impl Kind {
    pub fn word(self) -> &'static str {
        ["character", "place", "object", "group"][self as usize]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Stated {
    from: String,
    rel: String,
    to: String,
    /// One short sentence.
    context: String,
    quote: String,
    confidence: Confidence,
    valid_from: Option<String>,
    supersedes: Option<String>,
}

/// The proposals, or why the text was not read. Without a model there are none.
pub fn find(
    cx: &Locked,
    room: &Room,
    spending: &mut Spending,
    artifact: Artifact,
    draft: &str,
) -> Result<Result<Vec<Proposal>, NoReply>> {
    let call = |record: &str| {
        let values = [
            ("path", &*artifact.path()),
            ("moment", &artifact.moment().to_string()),
            ("verbs", &room.verbs()),
            ("record", &fence("The record", record)),
            ("artifact", &fence("The artifact", draft)),
        ];
        let (text, brief) = (cx.prompt(&PROMPT, &values)?, room.brief(cx, Agent::Lead)?);
        let call = room.call(cx, &spending.unit, Agent::Lead, text);
        Result::<_>::Ok(call.map(|call| call.with(|r| r.system(brief).max_output_tokens(2_500))))
    };
    let Some(bare) = call("")? else { return Ok(Ok(Vec::new())) };
    let lines = record(&room.relationships);
    let fit = model::fit(&lines, cx.room(&bare.request)?);
    let record: String = fit.kept.iter().map(|index| lines[*index].as_str()).collect();
    let call = call(&record)?.unwrap_or(bare);
    let canon = &Canon::new(room.story, Some((artifact, draft)));
    let check = |found| proposals(&room.relationships, canon, artifact, found);
    spending.ask_one(cx, room.state.rules.budget_cap_usd, call, check)
}

fn record(known: &Relationships) -> Vec<String> {
    let entities = known.entities.iter().map(|e| format!("{}: {}\n", e.id, e.names.join(", ")));
    let rows = known.rows.iter().rev().filter(|row| row.superseded_by.is_none()).map(|row| {
        let since = row.valid_from.map(|at| format!(", from {at}")).unwrap_or_default();
        let until = row.valid_to.map(|at| format!(", ended at {at}")).unwrap_or_default();
        format!(
            "{}: {} {} {}{since}{until}\n",
            row.id.as_deref().unwrap_or("no id"),
            row.from,
            row.rel,
            row.to
        )
    });
    entities.chain(rows).collect()
}

fn proposals(
    known: &Relationships,
    canon: &Canon,
    artifact: Artifact,
    found: Found,
) -> Result<Vec<Proposal>, Flaw> {
    let declared = found.entities.iter().map(|Declared { name, kind, aliases }| {
        Entity::new(kind.word(), [name].into_iter().chain(aliases).map(|n| one_line(n)).collect())
    });
    let declared: Vec<_> = declared.filter(|entity| !entity.id.is_empty()).collect();
    let entity = |name: &str| {
        let entity = known.entity(name).or_else(|| declared.iter().find(|e| e.answers_to(name)));
        let entity = entity.map(|new| known.entity(&new.id).unwrap_or(new)).cloned();
        entity.ok_or_else(|| {
            Flaw::Content(format!("{name:?} is neither in the record nor under `entities`"))
        })
    };
    let mut proposals: Vec<Proposal> = Vec::new();
    for stated in found.relationships {
        let rel = known
            .verb(&stated.rel)
            .ok_or_else(|| Flaw::Content(format!("{:?} is not a listed verb", stated.rel)))?;
        let start = stated.valid_from.map(|at| at.parse()).transpose();
        let old = stated
            .supersedes
            .map(|id| known.row(&id).ok_or(Flaw::Content(format!("the record has no {id:?}"))));
        let citation = canon.cite_line(&artifact.path(), &stated.quote);
        let row = NewRow {
            from: entity(&stated.from)?,
            to: entity(&stated.to)?,
            rel,
            context: one_line(&stated.context),
            valid_from: start
                .map_err(|fix| Flaw::Content(format!("`valid_from`: {fix}")))?
                .unwrap_or(artifact.moment()),
            confidence: stated.confidence,
            source: citation.source.clone(),
            supersedes: old.transpose()?.and_then(|old| old.id.clone()),
        };
        let key = |row: &NewRow| (row.from.id.clone(), slug(&row.rel), row.to.id.clone());
        if !known.has(&row) && !proposals.iter().any(|earlier| key(&earlier.row) == key(&row)) {
            proposals.push(Proposal { row, citation });
        }
    }
    Ok(proposals)
}
