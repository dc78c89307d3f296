//! `support`: the judge alone, on claims and evidence from a file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use substrate::text::{Check, Source};
use substrate::{Context, Error, Reply, Result, files};

use crate::config::Config;
use crate::judge::nli::{self, Odds};
use crate::judge::{self, Case, Judge, Judged, Kind};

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
    /// The entailment model's own answer, if it was asked.
    #[serde(flatten)]
    odds: Option<Odds>,
}

pub fn run(cx: &Context, config: &Config, file: &Path) -> Result<Reply> {
    let mut cases = read(file)?;
    let checks: Vec<Check> = cases.iter().map(check).collect();
    for (case, check) in cases.iter_mut().zip(&checks) {
        case.notes = check.notes().map(ToString::to_string).collect();
    }
    let mut rulings: Vec<Ruling> = checks.iter().map(lexical).collect();
    match config.judge(cx) {
        Judge::Lexical => {}
        Judge::Nli => {
            // It weighs for itself how much of a claim's wording the evidence has.
            let (open, cases) = pending(&mut rulings, cases, |at| checks[at].is_faithful());
            let (_, verdicts) = nli::rule(&cx.lock()?, &config.nli, &cases)?;
            for (ruling, nli::Ruling { odds, score, objection }) in open.into_iter().zip(verdicts) {
                let (supported, score) = (objection.is_none(), (score * 1e3).floor() / 1e3);
                *ruling = Ruling { supported, score, reason: objection, odds: Some(odds) };
            }
        }
        Judge::Model => {
            let has_both = Vec::from_iter(cases.iter().map(|case| {
                !case.claim().trim().is_empty()
                    && case.evidence().any(|one| !one.text.trim().is_empty())
            }));
            let (open, cases) =
                pending(&mut rulings, cases, |at| checks[at].vetoes.is_empty() && has_both[at]);
            let mut judged = Judged::default();
            let objections = judge::rule(&cx.lock()?, config, (UNIT, 0), &cases, &mut judged)?;
            cx.finish_calls(UNIT)?;
            for (ruling, objection) in open.into_iter().zip(objections) {
                *ruling = Ruling::new(ruling.score.max(Check::SUPPORTED), objection);
            }
        }
    }
    let lines: Vec<String> = rulings.iter().map(|one| serde_json::json!(one).to_string()).collect();
    Reply::new(lines.join("\n"), &rulings)
}

/// The cases that go before the judge, and their rulings so far.
fn pending<'a, 'b>(
    rulings: &'a mut [Ruling],
    cases: Vec<Case<'b>>,
    is_open: impl Fn(usize) -> bool,
) -> (Vec<&'a mut Ruling>, Vec<Case<'b>>) {
    let all = rulings.iter_mut().zip(cases).enumerate();
    all.filter_map(|(at, pair)| is_open(at).then_some(pair)).unzip()
}

/// One bad line refuses the file, since the output is matched to it by position.
fn read(file: &Path) -> Result<Vec<Case<'static>>> {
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
        Ok(Case::new(Kind::Cited, &claim, vec![evidence.into()]))
    };
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(case).collect()
}

fn check(case: &Case) -> Check {
    Source::new(&String::from_iter(case.evidence().map(|one| &*one.text))).check(&case.claim())
}

fn lexical(check: &Check) -> Ruling {
    let objection = (!check.is_supported()).then(|| match check.findings.first() {
        Some(finding) => finding.to_string(),
        None => "too little of it is in the evidence".to_owned(),
    });
    Ruling::new(check.score, objection)
}

impl Ruling {
    fn new(cover: f64, reason: Option<String>) -> Self {
        let score = if reason.is_some() { cover * (Check::SUPPORTED - 0.01) } else { cover };
        Self { supported: reason.is_none(), score: (score * 1e3).round() / 1e3, reason, odds: None }
    }
}
