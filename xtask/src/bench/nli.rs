//! The `nli` judge on a paper's worth of claims, from a cold start with the model on disk.

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, measure};
use crate::nli::{self, Judge};

const CLAIMS: usize = 150;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (judge, claims) = (Judge::new()?, nli::claims()?);
    let rows =
        claims.iter().map(|claim| json!({ "claim": claim.text, "evidence": claim.evidence }));
    let rulings = crate::scratch::stdout(judge.support("lexical", &judge.write(rows)?))?;
    // Only what the faithful-text check passes reaches the model.
    let heard = claims.iter().zip(rulings.lines()).filter(|(_, ruling)| !ruling.contains("reason"));
    let heard = Vec::from_iter(heard.map(|(claim, _)| claim));
    ensure!(!heard.is_empty(), "no claim passes the faithful-text check");
    // Two at a time, so that each is new to the judge and longer than most of a real paper's.
    let row = |number: usize| {
        let [first, second] =
            [number, number + 1 + number / heard.len()].map(|at| heard[at % heard.len()]);
        let claim = format!("{} {}", first.text, second.text);
        json!({ "claim": claim, "evidence": [first.evidence, second.evidence] })
    };
    let file = judge.write((0..CLAIMS).map(row))?;
    let (cost, rulings) = measure::cost(&judge.support("nli", &file))?;
    let asked = rulings.lines().filter(|ruling| ruling.contains("entailment")).count();
    ensure!(10 * asked >= 9 * CLAIMS, "the model heard only {asked} claims");
    let what = format!("research: {CLAIMS} claims before the `nli` judge");
    bench.row(&what, cost.ms / 1e3, 120.0, "s");
    bench.row(&format!("{what}, memory"), cost.mb, 1_500.0, "MB");
    Ok(())
}
