//! Runs the model. Nothing else needs the feature `nli`.

mod encoder;
mod weights;

use candle_core::{Error, Result, bail};
use tokenizers::{Tokenizer, TruncationParams, TruncationStrategy};

use super::card::Labels;
use super::folder::{Folder, TOKENIZER, WEIGHTS};
use super::{Odds, Pair};
use encoder::Encoder;
use weights::Weights;

pub struct Network {
    tokenizer: Tokenizer,
    encoder: Encoder,
    labels: Labels,
    longest_input: usize,
}

impl Network {
    pub fn load(folder: &Folder) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_file(folder.path.join(TOKENIZER))
            .map_err(|cause| Error::msg(format!("its {TOKENIZER} is unreadable: {cause}")))?;
        let longest_input = folder.card.longest_input();
        let (max_length, strategy) = (longest_input, TruncationStrategy::OnlyFirst);
        let cut = TruncationParams { max_length, strategy, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(Error::msg)?;
        // "[SEP]" in a source is text.
        tokenizer.set_encode_special_tokens(true);
        let weights = Weights::open(&folder.path.join(WEIGHTS))?;
        let encoder = Encoder::load(folder.card.clone(), weights)?;
        Ok(Self { tokenizer, encoder, labels: folder.card.labels, longest_input })
    }

    /// How many claims to weigh at once. Each also shares out its larger products among the cores.
    pub fn threads(&self) -> usize {
        candle_core::utils::get_num_threads().clamp(1, 4)
    }

    /// The end of a long premise goes unread. No part of a claim does: one that leaves no room for
    /// a premise is entailed by nothing.
    pub fn odds(&self, pair: &Pair) -> Result<Odds> {
        let claim = self.tokenizer.encode_fast(pair.claim.as_str(), false);
        if !claim.is_ok_and(|claim| claim.len() <= self.longest_input / 2) {
            return Ok(Odds::default());
        }
        let texts = (pair.premise.as_str(), pair.claim.as_str());
        let tokens = self.tokenizer.encode_fast(texts, true).map_err(Error::msg)?;
        let logits = self.encoder.logits(tokens.get_ids())?;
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
        let lines = include_str!("../../../../tests/nli/reference.jsonl").lines();
        let all: Vec<Reference> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        for name in all[0].odds.keys() {
            let network = Network::load(&Folder::open(&Path::new(&models).join(name)).unwrap());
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
