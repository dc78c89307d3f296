//! The day's allowance. A call's maximum is charged before it is sent and corrected by its
//! receipt, so a crash or a lost reply leaves the maximum charged.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Usage;
use crate::store::durable::{self, Op};
use crate::store::to_json;
use crate::{Error, Result, Stored, Versioned, grouped};

/// Days of history in the ledger.
const KEPT_DAYS: usize = 62;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budget {
    pub tokens_per_day: u64,
    pub usd_per_day: Option<Dollars>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { tokens_per_day: 2_000_000, usd_per_day: None }
    }
}

impl Budget {
    /// Refuses a call that could cost `most` on top of `spent`.
    pub fn admit(&self, spent: Spent, most: Usage) -> Result<()> {
        let refuse = |key: &str, alone: bool, [cost, used, limit]: [String; 3]| {
            Err(if alone {
                Error::attention(format!(
                    "one call could cost {cost}, more than the whole of `{key}` ({limit})"
                ))
                .hint(format!("raise `{key}`, or lower `context_tokens` or `max_output_tokens`"))
            } else {
                Error::waiting(format!("today's budget is spent: {used} of {limit} used, and the next call could cost {cost}"))
                    .hint(format!("wait until 00:00 UTC, or raise `{key}`"))
            })
        };
        let (cost, limit) = (most.tokens(), self.tokens_per_day);
        let (usd, usd_limit) =
            (most.usd.unwrap_or(0.0), self.usd_per_day.map_or(f64::INFINITY, |usd| usd.0));
        if spent.tokens.saturating_add(cost) > limit && usd <= usd_limit {
            let amounts = [cost, spent.tokens, limit].map(|tokens| grouped(tokens) + " tokens");
            return refuse("budget.tokens_per_day", cost > limit, amounts);
        }
        if spent.usd + usd > usd_limit {
            return refuse(
                "budget.usd_per_day",
                usd > usd_limit,
                [usd, spent.usd, usd_limit].map(dollars),
            );
        }
        Ok(())
    }
}

/// "$1.20", or "$0.0031" for less than a few cents.
pub(super) fn dollars(usd: f64) -> String {
    format!("${usd:.*}", if usd > 0.0 && usd < 0.1 { 4 } else { 2 })
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Dollars(pub f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(usd: f64) -> Result<Self, Self::Error> {
        (0.0..1e9).contains(&usd).then_some(Self(usd)).ok_or("expected dollars, zero or more")
    }
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    input: Dollars,
    output: Dollars,
    cached_input: Option<Dollars>,
}

/// A call's tokens, by the price that applies to them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Tokens {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl Tokens {
    pub fn priced(self, price: Option<Price>) -> Usage {
        /// What Anthropic charges for a five-minute cache entry, against plain input.
        const CACHE_WRITE: f64 = 1.25;
        let usd = price.map(|price| {
            let input = (self.input as f64 + self.cache_write as f64 * CACHE_WRITE) * price.input.0;
            let cached = self.cache_read as f64 * price.cached_input.unwrap_or(price.input).0;
            (input + cached + self.output as f64 * price.output.0) / 1e6
        });
        let input = self.input.saturating_add(self.cache_read).saturating_add(self.cache_write);
        Usage { input_tokens: input, output_tokens: self.output, usd }
    }
}

/// What each UTC day has cost, with the calls in flight at their maximum.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    days: BTreeMap<String, Spent>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spent {
    pub tokens: u64,
    pub usd: f64,
}

impl Versioned for Ledger {
    const VERSION: u32 = 1;
}

impl Stored for Ledger {
    const FILE: &'static str = "calls/ledger.json";
}

impl Ledger {
    pub fn on(&self, day: &str) -> Spent {
        self.days.get(day).copied().unwrap_or_default()
    }

    /// Saves a reservation with one flush where a journalled change takes five. The file is never
    /// torn, and at worst a power cut forgets the calls that were in flight.
    pub fn replace_in(&self, dir: &Path) -> Result<()> {
        let path = dir.join(Self::FILE);
        let staged = durable::staged_path(&path);
        durable::create_folder_of(&path)?;
        durable::perform(&staged, Op::Create(&to_json(self)?))?;
        durable::flush([staged.clone()])?;
        durable::perform(&path, Op::RenameFrom(&staged))
    }

    /// Takes back `reserved` and charges `used`.
    pub fn correct(&mut self, day: &str, reserved: Usage, used: Usage) {
        while self.days.len() >= KEPT_DAYS && !self.days.contains_key(day) {
            self.days.pop_first();
        }
        let spent = self.days.entry(day.to_owned()).or_default();
        spent.tokens = spent.tokens.saturating_sub(reserved.tokens()).saturating_add(used.tokens());
        let usd = spent.usd - reserved.usd.unwrap_or(0.0) + used.usd.unwrap_or(0.0);
        spent.usd = (usd.clamp(0.0, 1e9) * 1e9).round() / 1e9;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind::{Attention, Waiting};

    #[test]
    fn a_full_day_waits_and_a_call_that_can_never_fit_is_an_error() {
        let budget = Budget { tokens_per_day: 1000, usd_per_day: Some(Dollars(1.0)) };
        for (spent, most, refusal) in [
            ((600, 0.5), (400, 0.5), None),
            ((601, 0.0), (400, 0.0), Some(Waiting)),
            ((0, 0.0), (1001, 0.0), Some(Attention)),
            ((0, 0.6), (1, 0.5), Some(Waiting)),
            ((1000, 0.0), (1, 1.5), Some(Attention)),
        ] {
            let most = Usage { input_tokens: most.0, output_tokens: 0, usd: Some(most.1) };
            let verdict = budget.admit(Spent { tokens: spent.0, usd: spent.1 }, most);
            assert_eq!(verdict.err().map(|error| error.kind()), refusal, "{spent:?} {most:?}");
        }
    }

    #[test]
    fn cached_tokens_have_their_own_prices() {
        let price = toml::from_str("input = 4\noutput = 20\ncached_input = 0.5").unwrap();
        let tokens = Tokens { input: 1000, cache_read: 2000, cache_write: 4000, output: 500 };
        let usage = Usage { input_tokens: 7000, output_tokens: 500, usd: Some(0.035) };
        assert_eq!(tokens.priced(Some(price)), usage);
    }
}
