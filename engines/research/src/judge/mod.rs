//! Who checks a reworded sentence after the faithful-text check: nobody, a [`model`] that is asked
//! in words, or the entailment model of [`nli`].

mod model;
pub mod nli;

use std::fmt;

use substrate::{Locked, Result};

use crate::config::Config;
pub use crate::evidence::{Judge, Judged};
use crate::source::Source;

pub const ROLE: &str = crate::config::JUDGE;

/// A claim, and all that the judge may see of its source.
#[derive(Debug, Default)]
pub struct Case<'a> {
    pub claim: String,
    /// The sentence before it.
    pub context: Option<String>,
    pub evidence: Vec<Exhibit<'a>>,
    /// It cites nothing, and its evidence is the text around it.
    pub links: bool,
}

/// One passage, with all that is needed to read it alone.
#[derive(Debug, Default)]
pub struct Exhibit<'a> {
    pub source: Option<&'a Source>,
    /// The headings above it, outermost first.
    pub trail: String,
    /// Markdown.
    pub text: String,
}

/// For each case, the judge's objection if it has one. `judged` becomes the weakest judge that has
/// been heard. `round` tells one hearing of `unit` from the next.
pub fn hear(
    cx: &Locked,
    config: &Config,
    (unit, round): (&str, u32),
    cases: &[Case],
    judged: &mut Judged,
) -> Result<Vec<Option<String>>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let judge = config.judge(cx);
    let (judge_model, objections) = match judge {
        Judge::Lexical => (None, vec![None; cases.len()]),
        Judge::Nli => {
            let (name, verdicts) = nli::hear(cx, &config.nli, cases)?;
            (Some(name), verdicts.into_iter().map(|verdict| verdict.objection).collect())
        }
        Judge::Model => {
            (Some(cx.require_model(ROLE)?.to_string()), model::hear(cx, unit, round, cases)?)
        }
    };
    if judge <= judged.judge {
        *judged = Judged { judge, judge_model };
    }
    Ok(objections)
}

/// Fails now, before a writer is paid, if the judge's model cannot be had.
pub fn summon(cx: &Locked, config: &Config) -> Result<()> {
    match config.judge(cx) {
        Judge::Nli => nli::provide(cx, &config.nli).map(drop),
        Judge::Lexical | Judge::Model => Ok(()),
    }
}

impl Judged {
    /// No judge is stronger, so the first that is heard takes its place.
    pub const UNHEARD: Self = Self { judge: Judge::Model, judge_model: None };
}

impl From<String> for Exhibit<'_> {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl fmt::Display for Exhibit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(source) = self.source {
            writeln!(f, "{}", source.introduction())?;
            if !self.trail.is_empty() {
                writeln!(f, "Under: {}", self.trail)?;
            }
            writeln!(f)?;
        }
        f.write_str(&self.text)
    }
}
