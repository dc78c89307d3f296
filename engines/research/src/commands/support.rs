//! `support`: the judge alone, on claims and evidence from a file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use substrate::text::{Check, Source};
use substrate::{Context, Error, Reply, Result, files};

use crate::config::Config;
use crate::evidence::Judge;
use crate::judge::{self, Case};

const UNIT: &str = "support.command";

#[derive(Deserialize)]
struct Row {
    #[serde(alias = "Claim", alias = "CLAIM")]
    claim: String,
    #[serde(alias = "Evidence", alias = "EVIDENCE")]
    evidence: Evidence,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`evidence` must be a string or a list of strings")]
enum Evidence {
    One(String),
    Many(Vec<String>),
}

#[derive(Serialize)]
struct Ruling {
    supported: bool,
    /// At least one half exactly when the claim is supported.
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub fn run(cx: &Context, config: &Config, file: &Path) -> Result<Reply> {
    let cases = read(file)?;
    let mut rulings: Vec<Ruling> = cases.iter().map(lexical).collect();
    if config.judge(cx) == Judge::Model {
        let (passed, cases): (Vec<&mut Ruling>, Vec<Case>) =
            rulings.iter_mut().zip(cases).filter(|(ruling, _)| ruling.supported).unzip();
        let objections = judge::hear(&cx.lock()?, UNIT, 0, &cases)?;
        cx.finish_calls(UNIT)?;
        for (ruling, objection) in passed.into_iter().zip(objections) {
            *ruling = Ruling::new(ruling.score, objection);
        }
    }
    let lines: Vec<String> = rulings.iter().map(|one| serde_json::json!(one).to_string()).collect();
    Reply::new(lines.join("\n"), &rulings)
}

/// One bad line refuses the file, since the output is matched to it by position.
fn read(file: &Path) -> Result<Vec<Case>> {
    let text = files::read_text(file)?.text;
    let case = |(number, line): (usize, &str)| {
        let Row { claim, evidence } = serde_json::from_str(line).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 ", " at ");
            Error::attention(format!("{}, line {number}: {cause}", file.display()))
                .hint(r#"write each line as {"claim": "…", "evidence": "…"}"#)
        })?;
        let evidence = match evidence {
            Evidence::One(text) => text,
            Evidence::Many(texts) => texts.join("\n\n"),
        };
        Ok(Case { claim, evidence: vec![evidence], ..Case::default() })
    };
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(case).collect()
}

fn lexical(case: &Case) -> Ruling {
    let check = Source::new(&case.evidence.concat()).check(&case.claim);
    let objection = (!check.is_supported()).then(|| match check.findings.first() {
        Some(finding) => finding.to_string(),
        None => "too little of it is in the evidence".to_owned(),
    });
    Ruling::new(check.score, objection)
}

impl Ruling {
    fn new(cover: f64, reason: Option<String>) -> Self {
        let score = if reason.is_some() { cover * (Check::SUPPORTED - 0.01) } else { cover };
        Self { supported: reason.is_none(), score: (score * 1e3).round() / 1e3, reason }
    }
}
