//! An evaluation: reading one, checking it against the scoring, and the median of several.

mod form;

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};
use substrate::{
    Versioned,
    text::{DecodeError, fold_lower},
};

use crate::{briefs::Hashes, rules::Scoring};

pub use form::{requirements, schema, template};

/// Why an evaluation is not accepted.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    NotText(#[from] DecodeError),
    #[error("it is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("it is not a JSON object")]
    NotObject,
    #[error("{}", .0.join("; "))]
    Fields(Vec<String>),
    #[error("`{}` is an unknown candidate", short(.0))]
    Unknown(String),
    #[error("{0} is invalid")]
    Invalid(String),
    #[error("{0} already has an evaluation under these hashes")]
    Twice(String),
    #[error("{0} is set aside, and must be requeued first")]
    SetAside(String),
}

const REJECT: &str = "reject";

/// A file in `evaluations/`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evaluation {
    pub candidate_id: String,
    pub input_hash: String,
    pub criteria_hash: String,
    pub raw_scores: Map<String, Value>,
    pub final_score: Score,
    pub verdict: Verdict,
    pub rationale: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluator: Option<String>,
    /// The final score of each sample, where there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sample_scores: Vec<Score>,
}

impl Versioned for Evaluation {
    const VERSION: u32 = 1;
}

/// The part of an evaluation that an evaluator decides. Only [`Judgement::read`] makes one.
#[derive(Debug, Clone)]
pub struct Judgement {
    raw_scores: Map<String, Value>,
    final_score: Score,
    verdict: Verdict,
    rationale: String,
}

/// A finite number, written without a fraction when it has none.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Deserialize)]
pub struct Score(pub f64);

/// The evaluator's word, in lower case. Only a rejection has an effect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict(String);

impl Evaluation {
    /// Reads what a person or an agent wrote. The error lists every fault.
    pub fn read(value: &Value, scoring: &Scoring) -> Result<Self, Refusal> {
        let mut fields = Fields::of(value)?;
        let id = fields.text("candidate_id").to_lowercase();
        let hashes =
            Hashes { input: fields.hash("input_hash"), criteria: fields.hash("criteria_hash") };
        let evaluator = match fields.get("evaluator") {
            None | Some(Value::Null) => None,
            Some(Value::String(name)) => Some(name.trim().to_owned()).filter(|n| !n.is_empty()),
            Some(other) => Some(other.to_string()),
        };
        Ok(Self::new(id, hashes, fields.judgement(scoring)?, evaluator))
    }

    /// The middle sample by score, with the verdict that most gave. `None` if there are none.
    pub fn median(
        id: &str,
        hashes: Hashes,
        mut samples: Vec<Judgement>,
        by: String,
    ) -> Option<Self> {
        let mut scores: Vec<_> = samples.iter().map(|sample| sample.final_score).collect();
        scores.retain(|_| samples.len() > 1);
        samples.sort_by(|a, b| a.final_score.0.total_cmp(&b.final_score.0));
        let mut middle = samples.get(samples.len() / 2)?.clone();
        let others: Vec<_> =
            samples.iter().filter(|s| s.verdict.rejects() != middle.verdict.rejects()).collect();
        if let Some(other) = others.get(samples.len() / 2) {
            middle.verdict = other.verdict.clone();
            middle.rationale +=
                &format!("\n\nMost samples said {}: {}", other.verdict, other.rationale);
        }
        Some(Self { sample_scores: scores, ..Self::new(id.to_owned(), hashes, middle, Some(by)) })
    }

    fn new(candidate_id: String, hashes: Hashes, judged: Judgement, by: Option<String>) -> Self {
        Self {
            candidate_id,
            input_hash: hashes.input,
            criteria_hash: hashes.criteria,
            raw_scores: judged.raw_scores,
            final_score: judged.final_score,
            verdict: judged.verdict,
            rationale: judged.rationale,
            evaluator: by,
            sample_scores: Vec::new(),
        }
    }

    pub fn hashes(&self) -> Hashes {
        Hashes { input: self.input_hash.clone(), criteria: self.criteria_hash.clone() }
    }
}

impl Judgement {
    /// Reads a model's reply. Any id or hash in it is ignored.
    pub fn read(value: &Value, scoring: &Scoring) -> Result<Self, Refusal> {
        Fields::of(value)?.judgement(scoring)
    }
}

/// A JSON object that is being checked, with the faults found so far.
struct Fields<'a> {
    object: &'a Map<String, Value>,
    faults: Vec<String>,
}

impl<'a> Fields<'a> {
    fn of(value: &'a Value) -> Result<Self, Refusal> {
        let object = value.as_object().ok_or(Refusal::NotObject)?;
        Ok(Self { object, faults: Vec::new() })
    }

    fn get(&self, key: &str) -> Option<&'a Value> {
        self.object.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    fn text(&mut self, key: &str) -> String {
        let text = self.get(key).and_then(Value::as_str).unwrap_or_default().trim();
        if text.is_empty() {
            self.faults.push(format!("`{key}` must be some text"));
        }
        text.to_owned()
    }

    fn hash(&mut self, key: &str) -> String {
        let hash = self.get(key).and_then(Value::as_str).unwrap_or_default().trim();
        if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            self.faults.push(format!("`{key}` must be the 64 digits that the template gave"));
        }
        hash.to_lowercase()
    }

    fn score(&mut self, key: &str, value: Option<&Value>, scoring: &Scoring) -> f64 {
        let score = value.and_then(Value::as_f64).filter(|&score| scoring.scale.holds(score));
        score.unwrap_or_else(|| {
            let given = value.filter(|value| !value.is_null());
            let given = given.map_or("missing".to_owned(), |value| short(&value.to_string()));
            self.faults
                .push(format!("`{key}` is {given}; it must be a number from {}", scoring.scale));
            0.0
        })
    }

    fn judgement(mut self, scoring: &Scoring) -> Result<Judgement, Refusal> {
        let (raw_scores, final_score) = match self.get("raw_scores").and_then(Value::as_object) {
            Some(given) if scoring.dimensions.is_empty() => self.unweighted(given, scoring),
            Some(given) => self.weighted(given, scoring),
            None => {
                self.faults.push("`raw_scores` must be an object of names and scores".to_owned());
                (Map::new(), 0.0)
            }
        };
        let verdict = self.text("verdict").to_lowercase();
        if verdict.chars().count() > 24
            || (verdict.contains(REJECT) && !verdict.starts_with(REJECT))
        {
            self.faults.push("`verdict` must be one word, such as accept or reject".to_owned());
        }
        let rationale = self.text("rationale");
        if !self.faults.is_empty() {
            self.faults.truncate(12);
            return Err(Refusal::Fields(self.faults));
        }
        Ok(Judgement {
            raw_scores,
            final_score: Score(final_score),
            verdict: Verdict(verdict),
            rationale,
        })
    }

    fn unweighted(
        &mut self,
        given: &Map<String, Value>,
        scoring: &Scoring,
    ) -> (Map<String, Value>, f64) {
        for (name, value) in given {
            self.score(&format!("raw_scores.{}", short(name)), Some(value), scoring);
        }
        let score = self.score("final_score", self.get("final_score"), scoring);
        if score.fract() != 0.0 {
            self.faults.push(format!("`final_score` is {score}; it must be a whole number"));
        }
        (given.clone(), score)
    }

    /// The weighted mean, to two decimals. Whatever final score was claimed is ignored.
    fn weighted(
        &mut self,
        given: &Map<String, Value>,
        scoring: &Scoring,
    ) -> (Map<String, Value>, f64) {
        let same =
            |a: &str, b: &str| fold_lower(&a.replace('_', " ")) == fold_lower(&b.replace('_', " "));
        for name in
            given.keys().filter(|name| !scoring.dimensions.iter().any(|d| same(&d.name, name)))
        {
            self.faults.push(format!("`raw_scores.{}` is not one of the dimensions", short(name)));
        }
        let (mut raw, mut sum, mut weights) = (Map::new(), 0.0, 0.0);
        for dimension in &scoring.dimensions {
            let value = given.iter().find(|(name, _)| same(name, &dimension.name)).map(|(_, v)| v);
            let score = self.score(&format!("raw_scores.{}", dimension.name), value, scoring);
            raw.insert(dimension.name.clone(), json!(Score(score)));
            sum += score * dimension.weight;
            weights += dimension.weight;
        }
        (raw, (sum / weights * 100.0).round() / 100.0)
    }
}

fn short(text: &str) -> String {
    crate::candidate::excerpt(text, 40)
}

impl Verdict {
    pub fn rejects(&self) -> bool {
        self.0.starts_with(REJECT)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() {
            0.0 => serializer.serialize_i64(self.0 as i64),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    fn judge(rules: &str, change: Value) -> Result<Judgement, Refusal> {
        let mut value = json!({
            "raw_scores": { "wit": 80 }, "final_score": 70, "verdict": "accept", "rationale": "Apt."
        });
        value.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        Judgement::read(&value, &Rules::parse(rules, "x").unwrap().scoring)
    }

    #[test]
    fn each_fault_is_named() {
        let weighted = "dimensions = { wit = 1, pace = 2 }";
        for (rules, change, cause) in [
            (
                "",
                json!({ "final_score": 101 }),
                "`final_score` is 101; it must be a number from 0 to 100",
            ),
            ("", json!({ "final_score": -1 }), "is -1"),
            ("", json!({ "final_score": "90" }), "is \"90\""),
            ("", json!({ "final_score": true }), "is true"),
            ("", json!({ "final_score": null }), "is missing"),
            ("", json!({ "final_score": 70.5 }), "whole number"),
            ("", json!({ "raw_scores": [80] }), "`raw_scores` must be an object"),
            ("", json!({ "raw_scores": { "wit": 1e9 } }), "`raw_scores.wit`"),
            ("", json!({ "verdict": "I reject it" }), "one word"),
            (
                "",
                json!({ "verdict": 1, "rationale": " " }),
                "`verdict` must be some text; `rationale`",
            ),
            (weighted, json!({}), "`raw_scores.pace` is missing"),
            (
                weighted,
                json!({ "raw_scores": { "wit": 1, "pace": 1, "luck": 1 } }),
                "`raw_scores.luck`",
            ),
        ] {
            let fault = judge(rules, change).unwrap_err().to_string();
            assert!(fault.contains(cause), "{fault}");
        }
    }

    #[test]
    fn weights_overrule_the_claimed_score() {
        let change = json!({ "raw_scores": { "Wit": 80, "first_read": 51 }, "final_score": 100 });
        let judged = judge("dimensions = { wit = 1, 'first read' = 2 }", change).unwrap();
        assert_eq!(judged.final_score, Score(60.67));
        assert_eq!(json!(judged.raw_scores), json!({ "wit": 80, "first read": 51 }));
    }

    #[test]
    fn the_median_score_and_the_majority_verdict_count() {
        for (samples, score, rejected) in [
            ([(99, "accept"), (40, "accept"), (62, "accept")], 62.0, false),
            ([(99, "accept"), (40, "accept"), (62, "reject")], 62.0, false),
            ([(99, "Rejected"), (40, "REJECT"), (62, "accept")], 62.0, true),
        ] {
            let judged =
                |(score, verdict)| judge("", json!({ "final_score": score, "verdict": verdict }));
            let samples = samples.map(|sample| judged(sample).unwrap()).to_vec();
            let median =
                Evaluation::median("id", Hashes::of("a", "b"), samples, "m".into()).unwrap();
            assert_eq!((median.final_score.0, median.verdict.rejects()), (score, rejected));
            assert_eq!(median.sample_scores, [Score(99.0), Score(40.0), Score(62.0)]);
        }
    }
}
