//! A model's `config.json`: whether it is one that can be run, and what its outputs mean.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::task::Task;

/// The fewest tokens in which a claim and its evidence can be read together.
const SHORTEST_INPUT: usize = 128;

#[derive(Debug, Clone, PartialEq)]
pub struct Card {
    pub family: Family,
    pub shape: Shape,
    /// An encoder has none.
    pub labels: Option<Labels>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Positions are relative, and far ones share one of `buckets`.
    Deberta { buckets: usize },
    /// Positions are absolute, and counted from `first`.
    Roberta { first: usize },
    /// Positions are absolute, and there is no classifier.
    Bert,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Shape {
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    #[serde(rename = "max_position_embeddings")]
    pub positions: usize,
    #[serde(rename = "layer_norm_eps")]
    pub epsilon: f32,
}

/// Places among the model's outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Labels {
    pub count: usize,
    pub entailment: usize,
    /// A model with two outputs tells only entailment from the lack of it.
    pub contradiction: Option<usize>,
}

/// Why a model cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("its configuration is unreadable: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("it has no `{0}`")]
    Missing(&'static str),
    #[error("its architecture is {0}")]
    Architecture(String),
    #[error("its `{key}` is {found}, and only {needed} is supported")]
    Option { key: &'static str, found: String, needed: String },
    #[error("it needs a layer, a head and room for {SHORTEST_INPUT} tokens")]
    TooSmall,
    #[error("its labels are {0:?}, not `entailment` and its opposites")]
    Labels(Vec<String>),
}

impl Card {
    pub fn parse(task: Task, bytes: &[u8]) -> Result<Self, Unsupported> {
        let config: Value = serde_json::from_slice(bytes)?;
        let number = |key| {
            let found = config[key].as_u64().and_then(|number| usize::try_from(number).ok());
            found.filter(|number| *number < 1 << 20).ok_or(Unsupported::Missing(key))
        };
        // Each with the value that it must have, and the one that it has when left out.
        let mut options = vec![("hidden_act", json!("gelu"), json!("gelu"))];
        let absolute = ("position_embedding_type", json!("absolute"), json!("absolute"));
        let family = match (task, config["architectures"][0].as_str().unwrap_or("unnamed")) {
            (Task::Entailment, "DebertaV2ForSequenceClassification") => {
                options.extend([
                    ("relative_attention", json!(true), json!(false)),
                    ("share_att_key", json!(true), json!(false)),
                    ("position_biased_input", json!(false), json!(true)),
                    ("norm_rel_ebd", json!("layer_norm"), json!("none")),
                    ("pos_att_type", json!(["p2c", "c2p"]), json!([])),
                    ("max_relative_positions", json!(-1), json!(-1)),
                    ("conv_kernel_size", json!(0), json!(0)),
                    ("type_vocab_size", json!(0), json!(0)),
                    ("pooler_hidden_act", json!("gelu"), json!("gelu")),
                ]);
                Family::Deberta { buckets: number("position_buckets")? }
            }
            (Task::Entailment, "RobertaForSequenceClassification") => {
                options.push(absolute);
                Family::Roberta { first: number("pad_token_id")? + 1 }
            }
            (Task::Similarity, "BertModel") => {
                options.push(absolute);
                Family::Bert
            }
            (_, other) => return Err(Unsupported::Architecture(other.to_owned())),
        };
        for (key, needed, default) in &options {
            let found = config.get(key).unwrap_or(default);
            if found != needed {
                let (found, needed) = (found.to_string(), needed.to_string());
                return Err(Unsupported::Option { key, found, needed });
            }
        }
        let shape = Shape::deserialize(&config)?;
        let labels = (task == Task::Entailment).then(|| Labels::of(&config["id2label"]));
        let card = Self { family, shape, labels: labels.transpose()? };
        if shape.layers == 0 || shape.heads == 0 || card.longest_input() < SHORTEST_INPUT {
            return Err(Unsupported::TooSmall);
        }
        Ok(card)
    }

    /// In tokens.
    pub fn longest_input(&self) -> usize {
        match self.family {
            Family::Deberta { .. } | Family::Bert => self.shape.positions,
            Family::Roberta { first } => self.shape.positions.saturating_sub(first),
        }
    }
}

impl Labels {
    fn of(names: &Value) -> Result<Self, Unsupported> {
        let names = BTreeMap::<usize, String>::deserialize(names).unwrap_or_default();
        let place = |label: &str| {
            let found = names.iter().find(|(_, name)| name.eq_ignore_ascii_case(label));
            found.map(|(at, _)| *at).filter(|at| *at < names.len())
        };
        match place("entailment") {
            Some(entailment) if names.len() > 1 => {
                Ok(Self { count: names.len(), entailment, contradiction: place("contradiction") })
            }
            _ => Err(Unsupported::Labels(names.values().take(5).cloned().collect())),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn roberta() -> Value {
        json!({
            "architectures": ["RobertaForSequenceClassification"],
            "id2label": { "0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT" },
            "num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 514,
            "layer_norm_eps": 1e-5, "pad_token_id": 1,
        })
    }

    fn with(key: &str, value: Value) -> Result<Card, Unsupported> {
        let mut config = roberta();
        config[key] = value;
        Card::parse(Task::Entailment, config.to_string().as_bytes())
    }

    #[test]
    fn labels_are_found_by_name() {
        let card = with("unknown", json!(1)).unwrap();
        assert_eq!(
            card.labels.unwrap(),
            Labels { count: 3, entailment: 2, contradiction: Some(0) }
        );
        assert_eq!(card.longest_input(), 512);
        let two = with("id2label", json!({ "0": "entailment", "1": "not_entailment" })).unwrap();
        assert_eq!(two.labels.unwrap(), Labels { count: 2, entailment: 0, contradiction: None });
    }

    #[test]
    fn a_model_that_would_be_misread_is_refused_with_the_cause() {
        for (key, value, cause) in [
            ("architectures", json!(["BartForSequenceClassification"]), "is BartFor"),
            ("architectures", json!(["RobertaForMaskedLM"]), "is RobertaForMaskedLM"),
            ("architectures", json!(["DebertaV2ForSequenceClassification"]), "position_buckets"),
            ("id2label", json!({ "0": "NEGATIVE", "1": "POSITIVE" }), "NEGATIVE"),
            ("id2label", json!({ "0": "entailment" }), "its labels"),
            ("id2label", json!({ "0": "neutral", "7": "entailment" }), "its labels"),
            ("hidden_act", json!("relu"), "`hidden_act` is \"relu\""),
            ("num_attention_heads", json!(0), "a head"),
            ("max_position_embeddings", json!(1), "room for"),
        ] {
            let refusal = with(key, value).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
