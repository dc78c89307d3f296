//! Who checks a statement after code has: nobody, a [`model`] that is asked in words and tested
//! with [`controls`], or the entailment model of [`nli`].

mod case;
mod controls;
mod model;
pub mod nli;

use substrate::{Locked, Result, View};

pub use case::{Case, Clause, Exhibit, Kind};

use crate::config::Config;
pub use crate::evidence::{Judge, Judged};

pub const ROLE: &str = crate::config::JUDGE;

/// For each case, the judge's objection if it has one. `judged` becomes the weakest judge that has
/// ruled. `round` tells one set of rulings on `unit` from the next.
pub fn rule(
    cx: &Locked,
    config: &Config,
    (unit, round): (&str, u32),
    cases: &[Case],
    judged: &mut Judged,
) -> Result<Vec<Option<String>>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let (judge_model, mut objections) = match config.judge(cx) {
        Judge::Lexical => (None, vec![None; cases.len()]),
        Judge::Nli => {
            let (name, rulings) = nli::rule(cx, &config.nli, cases)?;
            (Some(name), rulings.into_iter().map(|ruling| ruling.objection).collect())
        }
        Judge::Model => {
            let objections = model::rule(cx, unit, round, cases, config.judge_controls, judged)?;
            (Some(public_name(cx, ROLE)?), objections)
        }
    };
    if config.is_seconded(cx) {
        let (name, rulings) = nli::rule(cx, &config.nli, cases)?;
        for (objection, ruling) in objections.iter_mut().zip(rulings) {
            *objection = objection.take().or(ruling.objection);
        }
        judged.second_judge_model = Some(name);
    }
    if config.judge(cx) <= judged.judge {
        (judged.judge, judged.judge_model) = (config.judge(cx), judge_model);
    }
    Ok(objections)
}

/// Fails now, before a writer is paid, if the judge's model cannot be had.
pub fn prepare(cx: &Locked, config: &Config) -> Result<()> {
    if config.uses_nli(cx) { nli::provide(cx, &config.nli).map(drop) } else { Ok(()) }
}

/// A model's name as a paper may print it. A command line may hold paths.
pub fn public_name(cx: &View, role: &str) -> Result<String> {
    let name = cx.require_model(role)?.to_string();
    Ok(if name.starts_with("command:") { "command".to_owned() } else { name })
}
