//! What went out, and how it really did.

use std::fmt;

use serde::Serialize;
use substrate::{Error, Result, Stamp, count, text::numbers};

use super::row;
use crate::platform::{Pattern, Platform};

#[derive(Debug, Clone, Serialize)]
pub struct Posted {
    /// When it was first recorded.
    pub date: String,
    pub run_id: String,
    pub platform: Platform,
    pub url: Option<String>,
    pub figures: Figures,
    pub hook_score: Option<u8>,
    pub post_score: Option<u8>,
    pub pattern: Option<Pattern>,
    pub hook: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, clap::Args)]
pub struct Figures {
    /// How often it was seen, such as 1200 or 1.2k
    #[arg(long, value_name = "N", value_parser = figure)]
    views: Option<u64>,
    /// Its likes or reactions
    #[arg(long, value_name = "N", value_parser = figure)]
    likes: Option<u64>,
    /// Its comments or replies
    #[arg(long, value_name = "N", value_parser = figure)]
    comments: Option<u64>,
    /// Its shares or reposts
    #[arg(long, value_name = "N", value_parser = figure)]
    shares: Option<u64>,
    /// The clicks on its link
    #[arg(long, value_name = "N", value_parser = figure)]
    clicks: Option<u64>,
}

const NAMES: [&str; 5] = ["view", "like", "comment", "share", "click"];
const NONE: &str = "n/a";

/// A count as platforms show it.
fn figure(text: &str) -> Result<u64> {
    let spelled = text.trim().to_lowercase().replace('k', " thousand").replace('m', " million");
    let count = match &numbers(&spelled)[..] {
        [number] if number.unit.is_none() && number.range == (0..spelled.len()) => {
            number.value.parse().ok()
        }
        _ => None,
    };
    count
        .ok_or_else(|| Error::usage(format!("`{text}` is not a count such as 1200, 1,200 or 1.2k")))
}

impl Figures {
    fn all(self) -> [Option<u64>; 5] {
        [self.views, self.likes, self.comments, self.shares, self.clicks]
    }

    fn of([views, likes, comments, shares, clicks]: [Option<u64>; 5]) -> Self {
        Self { views, likes, comments, shares, clicks }
    }

    /// Reads what [`fmt::Display`] writes.
    fn read(field: &str) -> Option<Self> {
        let mut all = [None; 5];
        for pair in
            substrate::text::one_line(field).split(", ").filter(|pair| ![NONE, ""].contains(pair))
        {
            let (number, name) = pair.rsplit_once(' ')?;
            let at = NAMES.iter().position(|known| name.to_lowercase().starts_with(known))?;
            all[at] = Some(figure(number).ok()?);
        }
        Some(Self::of(all))
    }

    /// All that readers did beside seeing it.
    fn responses(self) -> Option<u64> {
        self.all()[1..].iter().flatten().copied().reduce(u64::saturating_add)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = self.all().into_iter().zip(NAMES);
        let known: Vec<_> =
            known.filter_map(|(n, name)| Some(count(usize::try_from(n?).ok()?, name))).collect();
        f.pad(&if known.is_empty() { NONE.to_owned() } else { known.join(", ") })
    }
}

impl Posted {
    pub fn row(&self) -> String {
        let score =
            |score: Option<u8>| score.map_or(NONE.to_owned(), |score| format!("{score}/20"));
        row(&[
            &self.date,
            &self.run_id,
            &self.platform.to_string(),
            self.url.as_deref().unwrap_or(NONE),
            &self.figures.to_string(),
            &score(self.hook_score),
            &score(self.post_score),
            &Pattern::label(self.pattern),
            &self.hook,
        ])
    }

    pub(super) fn read(day: Stamp, fields: &[String]) -> Option<Self> {
        let fields: Vec<_> = fields.iter().map(|field| field.trim()).collect();
        let [run_id, platform, url, figures, hook_score, post_score, pattern, hook @ ..] =
            &fields[..]
        else {
            return None;
        };
        let score = |field: &str| field.trim_end_matches("/20").parse().ok();
        Some(Self {
            date: day.day(),
            run_id: (*run_id).to_owned(),
            platform: Platform::named(platform)?,
            url: Some((*url).to_owned()).filter(|url| url.starts_with("http")),
            figures: Figures::read(figures)?,
            hook_score: score(hook_score),
            post_score: score(post_score),
            pattern: Pattern::mentioned(pattern),
            hook: hook.join(" | "),
        })
    }

    pub fn is(&self, run_id: &str, platform: Platform) -> bool {
        self.run_id == run_id && self.platform == platform
    }

    /// A later row about a post brings it up to date.
    pub fn add_to(self, all: &mut Vec<Self>) {
        let Some(known) = all.iter_mut().find(|known| known.is(&self.run_id, self.platform)) else {
            return all.push(self);
        };
        let (new, old) = (self.figures.all(), known.figures.all());
        known.figures = Figures::of(std::array::from_fn(|at| new[at].or(old[at])));
        known.url = self.url.or(known.url.take());
    }

    /// Whether it drew at least as much as the middle post on its platform: by responses, or by
    /// views where it has none recorded. `None` without figures.
    pub fn did_well(&self, all: &[Self]) -> Option<bool> {
        let measure: fn(Figures) -> Option<u64> = match self.figures.responses() {
            Some(_) => Figures::responses,
            None => |figures| figures.views,
        };
        let own = measure(self.figures)?;
        let others = all.iter().filter(|other| other.platform == self.platform);
        let mut others: Vec<_> = others.filter_map(|other| measure(other.figures)).collect();
        others.sort_unstable();
        Some(own > 0 && others.get(others.len() / 2).is_none_or(|middle| own >= *middle))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_as_platforms_show_it() {
        for (text, expected) in
            [("0", 0), ("1200", 1_200), ("1,200", 1_200), ("1.2K", 1_200), ("3m", 3_000_000)]
        {
            assert_eq!(figure(text).unwrap(), expected, "{text}");
        }
        for text in ["many", "-4", "1.5", "12%", "3 or 4", ""] {
            assert!(figure(text).is_err(), "{text}");
        }
        let pasted = Figures::read("1,200\u{a0}views,\u{a0}40  likes").unwrap();
        assert_eq!(pasted.to_string(), "1,200 views, 40 likes");
    }
}
