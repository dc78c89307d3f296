//! What an evaluator is asked for: the file to fill in, or the schema of a reply.

use serde_json::{Map, Value, json};

use super::REJECT;
use crate::{briefs::Hashes, rules::Scoring};

/// The file that an evaluator fills in.
pub fn template(id: &str, hashes: &Hashes, scoring: &Scoring) -> String {
    let raw: Map<_, _> = scoring.dimensions.iter().map(|d| (d.name.clone(), Value::Null)).collect();
    let template = json!({
        "candidate_id": id,
        "input_hash": hashes.input,
        "criteria_hash": hashes.criteria,
        "raw_scores": raw,
        "final_score": null,
        "verdict": "",
        "rationale": "",
        "evaluator": "",
    });
    format!("{template:#}\n")
}

/// How to fill in the scores, for an evaluator. The weights are not its concern.
pub fn requirements(scoring: &Scoring) -> String {
    let scale = scoring.scale;
    let names: Vec<_> = scoring.dimensions.iter().map(|d| format!("`{}`", d.name)).collect();
    match names[..] {
        [] => format!(
            "In `raw_scores`, give each criterion a short name and a score from {scale}. \
             `final_score` is a whole number from {scale}. Higher is better."
        ),
        _ => format!(
            "In `raw_scores`, score each of {} by itself, from {scale}. Higher is better. The \
             final score is worked out from these.",
            names.join(", ")
        ),
    }
}

/// What a model is asked for. The reasons come first, so that the scores can follow from them.
pub fn schema(scoring: &Scoring) -> Value {
    let score =
        json!({ "type": "integer", "minimum": scoring.scale.min, "maximum": scoring.scale.max });
    let object = |properties: Map<String, Value>| {
        let required: Vec<_> = properties.keys().collect();
        json!({ "type": "object", "required": required, "properties": properties })
    };
    let mut properties = Map::from_iter([("rationale".to_owned(), json!({ "type": "string" }))]);
    if scoring.dimensions.is_empty() {
        let free = json!({ "type": "object", "additionalProperties": score });
        properties.extend([("raw_scores".to_owned(), free), ("final_score".to_owned(), score)]);
    } else {
        let named = scoring.dimensions.iter().map(|d| (d.name.clone(), score.clone()));
        properties.insert("raw_scores".to_owned(), object(named.collect()));
    }
    properties
        .insert("verdict".to_owned(), json!({ "type": "string", "enum": ["accept", REJECT] }));
    object(properties)
}
