//! Which of the drafted relationships a later one brings to an end.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    Locked, Result,
    model::{Prompt, fence},
};

use crate::{
    room::{Room, spending::Spending},
    story::{agent::Agent, relationships::NewRow},
};

const PROMPT: Prompt = Prompt::new("endings.md", include_str!("../../prompts/endings.md"));

#[derive(Deserialize, JsonSchema)]
struct Endings {
    endings: Vec<Ending>,
}

#[derive(Deserialize, JsonSchema)]
struct Ending {
    ended: usize,
    by: usize,
}

/// Sets `supersedes` on the rows that end another.
pub fn mark(cx: &Locked, room: &Room, spending: &mut Spending, rows: &mut [NewRow]) -> Result<()> {
    let paired = |row: &NewRow| rows.iter().any(|other| can_end(row, other) || can_end(other, row));
    let listed = rows.iter().enumerate().filter(|(_, row)| paired(row));
    let list: String = listed
        .map(|(n, row)| format!("{n}. {row} ({}): {}\n", row.valid_from, row.context))
        .collect();
    let text = cx.prompt(&PROMPT, &[("relationships", &fence("The relationships", &list))])?;
    let Some(call) = room.call(cx, &spending.unit, Agent::Lead, text).filter(|_| !list.is_empty())
    else {
        return Ok(());
    };
    let brief = room.brief(cx, Agent::Lead)?;
    let (call, cap) = (call.with(|request| request.system(brief)), room.state.rules.budget_cap_usd);
    let endings = spending.ask_one(cx, cap, call, |Endings { endings }| Ok(endings))?;
    let endings =
        endings.inspect_err(|why| substrate::say(format!("No relationship was ended: {why}.")));
    for Ending { ended, by } in endings.unwrap_or_default() {
        let id = Some(room.relationships.new_id(ended));
        let possible =
            rows.get(by).zip(rows.get(ended)).is_some_and(|(by, ended)| can_end(by, ended));
        if possible && rows.iter().all(|row| row.supersedes != id) {
            rows[by].supersedes = id;
        }
    }
    Ok(())
}

fn can_end(later: &NewRow, earlier: &NewRow) -> bool {
    let parties = [&earlier.from, &earlier.to];
    later.valid_from > earlier.valid_from
        && parties.contains(&&later.from)
        && parties.contains(&&later.to)
}
