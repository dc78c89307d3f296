//! From the model's odds, and how much of a claim's wording its evidence has, to a ruling.

use substrate::Result;
use substrate::text::Source;

use super::reading::{Reading, clauses};
use super::{Odds, Pair};
use crate::judge::{Case, Exhibit, Kind};
use crate::prose::{excerpt, markdown};

// Only these three were fitted, to claims that people labelled. The model is strict: it calls a fair
// summary "neither" where a reader agrees, so the odds that it must give are low.
/// The log-odds of entailment below which no claim passes.
const FLOOR: f64 = -4.0;
/// What it is worth, in log-odds, that the evidence has all of a claim's words.
const COVER: f64 = 20.0;
/// What the log-odds and the cover must come to.
const ENOUGH: f64 = 6.0;

/// From here an objection says "contradicts".
const CONTRADICTED: f64 = 0.5;
/// A linking sentence often draws a contrast, which the model mistakes for a contradiction.
const LINK_CONTRADICTED: f64 = 0.99;

type Ask<'a> = &'a dyn Fn(&Pair) -> Result<Odds>;

#[derive(Debug)]
pub struct Ruling {
    pub odds: Odds,
    /// From 0 to 1, and at least one half exactly when there is no objection.
    pub score: f64,
    pub objection: Option<String>,
}

/// Each source must support the clause that cites it, alone, and the whole claim must not
/// contradict them all. The verdict is that of the weakest.
pub fn weigh(case: &Case, ask: Ask) -> Result<Ruling> {
    let all = Vec::from_iter(case.evidence());
    let mut verdicts = Vec::new();
    if case.kind != Kind::Cited || case.clauses.len() > 1 {
        verdicts.push(link(&case.claim(), &all, ask)?);
    }
    for clause in case.clauses.iter().filter(|_| case.kind == Kind::Cited) {
        let mut exhibits = Vec::from_iter(&clause.evidence);
        exhibits.sort_by_key(|exhibit| exhibit.source.map(|source| &source.sha256));
        for exhibits in exhibits.chunk_by(|a, b| a.source == b.source) {
            verdicts.push(cited(&clause.text, exhibits, ask)?);
        }
    }
    let objection = Some("it has no evidence".to_owned());
    let nothing = Ruling { odds: Odds::default(), score: 0.0, objection };
    Ok(verdicts.into_iter().min_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(nothing))
}

fn cited(claim: &str, exhibits: &[&Exhibit], ask: Ask) -> Result<Ruling> {
    let shown = Vec::from_iter(exhibits.iter().map(|exhibit| exhibit.to_string()));
    let check = Source::new(&shown.join("\n\n")).check(&markdown(claim));
    let reading = Reading::new(exhibits);
    let odds = match check.verbatim {
        true => Odds { entailment: 1.0, contradiction: 0.0 },
        false => ask(&reading.pair(claim))?,
    };
    let belief = log_odds(odds.entailment);
    // Whatever else holds, entailment must be likelier than contradiction.
    let margin = f64::min(belief - FLOOR, belief + COVER * check.score - ENOUGH)
        .min(belief - log_odds(odds.contradiction));
    let objection = match margin {
        0.0.. => None,
        _ => Some(object(claim, odds, &reading, ask)?),
    };
    Ok(Ruling { odds, score: probability(margin), objection })
}

/// A linking sentence need not follow from its neighbours, which is more than the model can tell
/// from an added fact. It must not deny them.
fn link(claim: &str, exhibits: &[&Exhibit], ask: Ask) -> Result<Ruling> {
    let pair = Reading::new(exhibits).pair(claim);
    let odds = if pair.premise.is_empty() { Odds::default() } else { ask(&pair)? };
    let margin = log_odds(LINK_CONTRADICTED) - log_odds(odds.contradiction);
    let objection = (margin < 0.0).then(|| format!("it contradicts “{}”", pair.premise));
    Ok(Ruling { odds, score: probability(margin), objection })
}

/// Tells the writer which part of a failed claim is at fault, and what the evidence says there.
fn object(claim: &str, whole: Odds, reading: &Reading, ask: Ask) -> Result<String> {
    let (mut part, mut pair, mut odds) = ("it".to_owned(), reading.pair(claim), whole);
    if let clauses @ [_, _, ..] = &clauses(claim)[..] {
        let mut worst = 0.5;
        for clause in clauses {
            let asked = reading.pair(&format!("{clause}."));
            let answer = ask(&asked)?;
            if answer.entailment < worst {
                (worst, part, pair, odds) = (answer.entailment, excerpt(clause), asked, answer);
            }
        }
    }
    Ok(match pair.premise {
        premise if premise.is_empty() => format!("the evidence says nothing of {part}"),
        premise if odds.contradiction > CONTRADICTED => {
            format!("the evidence contradicts {part}, saying “{premise}”")
        }
        premise => format!("the evidence does not support {part}; the closest is “{premise}”"),
    })
}

fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(1e-9, 1.0 - 1e-9);
    (probability / (1.0 - probability)).ln()
}

fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{self, Origin};

    const EVIDENCE: &str = "The ferry sails at dawn. The harbour is closed in winter.";

    fn ruling(claim: &str, links: bool, model: impl Fn(&Pair) -> (f64, f64)) -> Option<String> {
        let evidence = vec![EVIDENCE.to_owned().into()];
        let case = Case::new(if links { Kind::Link } else { Kind::Cited }, claim, evidence);
        let ask = |pair: &Pair| {
            Ok(model(pair)).map(|(entailment, contradiction)| Odds { entailment, contradiction })
        };
        let verdict = weigh(&case, &ask).unwrap();
        assert_eq!(verdict.score >= 0.5, verdict.objection.is_none());
        verdict.objection
    }

    #[test]
    fn shared_words_help_a_claim_but_cannot_carry_it() {
        let (close, loose) = ("At dawn the ferry sails.", "Early boats leave at dawn, people say.");
        for (claim, odds, passes) in [
            (close, (0.1, 0.0), true),
            (close, (0.005, 0.0), false),
            (close, (0.1, 0.2), false),
            (loose, (0.1, 0.0), false),
            (loose, (0.999, 0.0), true),
            ("The ferry sails at dawn.", (0.0, 1.0), true),
            ("", (0.9, 0.0), false),
        ] {
            assert_eq!(ruling(claim, false, |_| odds).is_none(), passes, "{claim} {odds:?}");
        }
    }

    #[test]
    fn an_objection_names_the_failing_clause_and_what_the_evidence_says() {
        let claim = "The ferry sails at dawn, and the harbour is open in winter.";
        let model = |pair: &Pair| if pair.claim.contains("open") { (0.0, 0.9) } else { (0.9, 0.0) };
        assert_eq!(
            ruling(claim, false, model).unwrap(),
            "the evidence contradicts “the harbour is open in winter”, saying “The harbour is closed in winter.”"
        );
    }

    #[test]
    fn true_clauses_do_not_save_a_false_link_between_them() {
        let claim = "The ferry sails at dawn because the harbour is closed in winter.";
        let model = |pair: &Pair| (if pair.claim.contains("because") { 0.0 } else { 0.9 }, 0.0);
        assert!(ruling(claim, false, model).unwrap().contains("does not support it;"));
    }

    #[test]
    fn a_linking_sentence_fails_only_by_contradiction() {
        assert_eq!(ruling("Winter matters here.", true, |_| (0.0, 0.6)), None);
        assert!(ruling("Winter is no bar.", true, |_| (0.0, 0.999)).unwrap().contains("closed"));
    }

    #[test]
    fn one_source_cannot_vouch_for_another() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        let sources = ["The ferry sails at dawn.", "The ferry is red."]
            .map(|text| source::Source::new(Origin::Given, "Notes", text.to_owned(), now));
        let exhibit =
            |source| Exhibit { source: Some(source), ..source::Source::clone(source).text.into() };
        let ask = |pair: &Pair| {
            Ok(Odds { entailment: f64::from(pair.premise.contains("dawn")), contradiction: 0.0 })
        };
        let passes = |cited: usize| {
            let evidence = sources[..cited].iter().map(exhibit).collect();
            let case = Case::new(Kind::Cited, "At dawn the ferry sails.", evidence);
            weigh(&case, &ask).unwrap().objection.is_none()
        };
        assert_eq!([0, 1, 2].map(passes), [false, true, false]);
    }
}
