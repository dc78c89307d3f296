//! Asks the entailment model about one pair.

use candle_core::{Context, Error, Result, bail};

use super::{Odds, Pair};
use crate::neural::{Folder, Labels, Transformer};

pub struct Network {
    transformer: Transformer,
    labels: Labels,
    longest_input: usize,
}

impl Network {
    pub fn load(folder: &Folder) -> Result<Self> {
        let longest_input = folder.card.longest_input();
        let labels = folder.card.labels.context("it has no labels")?;
        Ok(Self { transformer: Transformer::load(folder, longest_input)?, labels, longest_input })
    }

    /// The end of a long premise goes unread. No part of a claim does: one that leaves no room for
    /// a premise is entailed by nothing.
    pub fn odds(&self, pair: &Pair) -> Result<Odds> {
        let claim = self.transformer.tokenizer.encode_fast(pair.claim.as_str(), false);
        if !claim.is_ok_and(|claim| claim.len() <= self.longest_input / 2) {
            return Ok(Odds::default());
        }
        let texts = (pair.premise.as_str(), pair.claim.as_str());
        let tokens = self.transformer.tokenizer.encode_fast(texts, true).map_err(Error::msg)?;
        let logits = self.transformer.logits(tokens.get_ids())?;
        if logits.len() != self.labels.count || !logits.iter().all(|logit| logit.is_finite()) {
            bail!("it does not give one number for each of its {} labels", self.labels.count);
        }
        let share = |at: usize| {
            1.0 / logits.iter().map(|logit| f64::from(logit - logits[at]).exp()).sum::<f64>()
        };
        Ok(Odds {
            entailment: share(self.labels.entailment),
            contradiction: self.labels.contradiction.map_or(0.0, share),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use super::*;

    #[derive(serde::Deserialize)]
    struct Reference {
        premise: String,
        claim: String,
        /// By model, from the Python library transformers.
        odds: BTreeMap<String, Odds>,
    }

    #[test]
    #[ignore = "release-check"]
    fn the_odds_are_those_of_the_reference_implementation() {
        let models = std::env::var("SIBLINGS_NLI_MODELS").expect("a folder of downloaded models");
        let lines = include_str!("../../../tests/nli/reference.jsonl").lines();
        let all: Vec<Reference> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        for name in all[0].odds.keys() {
            let network = Network::load(
                &Folder::open(crate::neural::Task::Entailment, &Path::new(&models).join(name))
                    .unwrap(),
            );
            let (network, mut widest) = (network.unwrap(), 0.0);
            for Reference { premise, claim, odds } in &all {
                let ours = network.odds(&Pair { premise: premise.clone(), claim: claim.clone() });
                let (ours, theirs) = (ours.unwrap(), odds[name]);
                let gap = (ours.entailment - theirs.entailment).abs();
                let gap = gap.max((ours.contradiction - theirs.contradiction).abs());
                assert!(gap < 1e-4, "{name}, on {claim:?}: {ours:?}, not {theirs:?}");
                widest = gap.max(widest);
            }
            println!("{name}: {} pairs agree within {widest:.1e}", all.len());
        }
    }
}
