//! `review`: scores over time and the pipeline's health, from the vault's logs.

mod page;
mod series;

use std::path::PathBuf;

use serde::Serialize;
use substrate::{Context, Error, Reply, Result, count, grouped};

use crate::{
    platform::{Pattern, Platform},
    vault::{
        Posted, Vault,
        read::{Logs, ScoredRow, Unreadable, Winner},
    },
};
use series::{Period, Series};

const PAGE: &str = "review.html";
const POSTED_SHOWN: usize = 15;
const UNREADABLE_SHOWN: usize = 20;

#[derive(Serialize)]
struct Review {
    vault: PathBuf,
    page: PathBuf,
    rows: usize,
    first_day: Option<String>,
    last_day: Option<String>,
    health: [Measure; 3],
    /// What one point of a series covers.
    period: Period,
    platforms: Vec<ByPlatform>,
    patterns: Vec<ByPattern>,
    /// Newest first.
    posted: Vec<Outcome>,
    unreadable: Vec<Unreadable>,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    post: Posted,
    /// Its figures in words.
    result: String,
    did_well: Option<bool>,
}

#[derive(Serialize)]
struct Measure {
    name: &'static str,
    count: usize,
    of: usize,
    percent: Option<f64>,
    /// Unset when there are no rows to judge by.
    light: Option<Light>,
    #[serde(skip)]
    rule: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Light {
    Green,
    Yellow,
    Red,
}

#[derive(Serialize)]
struct ByPlatform {
    platform: Platform,
    hooks: Series,
    posts: Series,
    winners: usize,
}

/// Only the winners-log records patterns.
#[derive(Serialize)]
struct ByPattern {
    pattern: String,
    name: &'static str,
    winners: Series,
}

pub fn run(cx: &Context, vault: &Vault) -> Result<Reply> {
    if vault.setting().is_some_and(|root| !root.is_dir()) {
        return Err(Error::attention(format!("the vault {} is missing", vault.root().display()))
            .hint("mount it, or correct `vault`"));
    }
    let mut logs = vault.read_logs()?;
    let review = Review::of(&mut logs, vault, cx.dir().join(PAGE));
    let html = page::render(&review, &logs.winners)?;
    cx.update(|change| {
        change.write(PAGE, html);
        Ok(())
    })?;
    Reply::new(review.text(), &review)
}

impl Review {
    fn of(logs: &mut Logs, vault: &Vault, page: PathBuf) -> Self {
        let scored = logs.hw.iter().chain(&logs.cr).map(|row| row.day);
        let days = logs
            .ti
            .iter()
            .map(|row| row.day)
            .chain(scored)
            .chain(logs.winners.iter().map(|winner| winner.day));
        let (first, last) = (days.clone().min(), days.clone().max());
        let period = Period::for_span(first.unwrap_or_default(), last.unwrap_or_default());
        let by_platform = |platform: Platform| {
            let series = |rows: &[ScoredRow]| {
                Series::of(
                    period,
                    rows.iter().filter_map(|row| Some((row.day, *row.scores.0.get(&platform)?))),
                )
            };
            let winners = logs.winners.iter().filter(|winner| winner.platform == platform).count();
            ByPlatform { platform, hooks: series(&logs.hw), posts: series(&logs.cr), winners }
        };
        let by_pattern = |pattern: Option<Pattern>| {
            let won = logs.winners.iter().filter(|winner| winner.pattern == pattern);
            let winners = Series::of(period, won.map(|winner: &Winner| (winner.day, winner.score)));
            let name = pattern.map_or("pattern", Pattern::name);
            (pattern.is_some() || winners.count > 0).then(|| ByPattern {
                pattern: Pattern::label(pattern),
                name,
                winners,
            })
        };
        Self {
            vault: vault.root().to_owned(),
            page,
            rows: days.count(),
            first_day: first.map(|day| day.day()),
            last_day: last.map(|day| day.day()),
            health: [
                Measure::halts(logs.ti.iter().filter(|row| row.halted).count(), logs.ti.len()),
                Measure::winning(logs.hw.iter().filter(|row| row.won).count(), logs.hw.len()),
                Measure::flags(logs.cr.iter().filter(|row| row.flagged).count(), logs.cr.len()),
            ],
            period,
            platforms: (Platform::ALL.iter().copied().map(by_platform))
                .filter(|row| {
                    Platform::USUAL.contains(&row.platform) || row.hooks.count + row.posts.count > 0
                })
                .collect(),
            posted: (logs.posted.iter().rev())
                .map(|post| Outcome {
                    post: post.clone(),
                    result: post.figures.to_string(),
                    did_well: post.did_well(&logs.posted),
                })
                .collect(),
            patterns: Pattern::ALL
                .into_iter()
                .map(Some)
                .chain([None])
                .filter_map(by_pattern)
                .collect(),
            unreadable: std::mem::take(&mut logs.unreadable),
        }
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        if let (Some(first), Some(last)) = (&self.first_day, &self.last_day) {
            lines.push(format!(
                "{} from {first} to {last}, in {}\n\nHealth",
                count(self.rows, "row"),
                self.vault.display()
            ));
            lines.extend(self.health.iter().map(Measure::line));
            let trend = format!("By {}, latest last", self.period.name());
            lines.push(format!(
                "\n{:24} {:>7} {:>7} {:>7}  {trend}",
                "Platform", "Hooks", "Posts", "Winners"
            ));
            lines.extend(self.platforms.iter().map(
                |ByPlatform { platform, hooks, posts, winners }| {
                    format!(
                        "  {platform:22} {:>7} {:>7} {:>7}  {}",
                        hooks.shown(),
                        posts.shown(),
                        grouped(*winners as u64),
                        hooks.sparkline()
                    )
                },
            ));
            lines.push(format!(
                "\n{:24} {:>7} {:>7} {:>7}  {trend}",
                "Pattern", "Score", "", "Winners"
            ));
            lines.extend(self.patterns.iter().map(|ByPattern { pattern, name, winners }| {
                let (label, total) = (format!("{pattern} {name}"), grouped(winners.count as u64));
                format!(
                    "  {label:22} {:>7} {:>7} {total:>7}  {}",
                    winners.shown(),
                    "",
                    winners.sparkline()
                )
            }));
        } else {
            lines.push(format!(
                "There are no rows in {} yet. Try `soma run TEXT`.",
                self.vault.display()
            ));
        }
        if !self.posted.is_empty() {
            lines.push(format!(
                "\n{:24} {:>7} {:>7}  How it did (★ at or above its platform's median)",
                "Posted", "Hook", "Post"
            ));
        }
        for Outcome { post, result, did_well } in self.posted.iter().take(POSTED_SHOWN) {
            let [hook, whole] = [post.hook_score, post.post_score]
                .map(|it| it.map_or("-".to_owned(), |score| score.to_string()));
            let star = if *did_well == Some(true) { "★ " } else { "" };
            lines.push(format!(
                "  {} {:11} {hook:>7} {whole:>7}  {star}{result}",
                post.date, post.platform
            ));
            lines.push(format!("    {}", substrate::text::one_line(&post.hook)));
        }
        if !self.unreadable.is_empty() {
            lines.push(format!("\nCould not read {}", count(self.unreadable.len(), "row")));
            let shown = self.unreadable.iter().take(UNREADABLE_SHOWN);
            lines.extend(
                shown.map(|Unreadable { file, line, text }| format!("  {file}:{line}: {text}")),
            );
            lines.extend(
                (self.unreadable.len() > UNREADABLE_SHOWN)
                    .then(|| "  The page lists the rest.".to_owned()),
            );
        }
        lines.push(format!("\nCharts: {}", self.page.display()));
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }
}

impl Measure {
    fn halts(count: usize, of: usize) -> Self {
        let rule = "yellow from 15%, red above 30%";
        Self::new("TI halts", rule, (count, of), count * 100 >= 15 * of, count * 100 > 30 * of)
    }

    fn winning(count: usize, of: usize) -> Self {
        Self::new(
            "Runs with a winner",
            "yellow below 20%",
            (count, of),
            count * 100 < 20 * of,
            false,
        )
    }

    fn flags(count: usize, of: usize) -> Self {
        let rule = "yellow from 20%, red from 50%";
        Self::new("CR flags", rule, (count, of), count * 100 >= 20 * of, count * 100 >= 50 * of)
    }

    fn new(
        name: &'static str,
        rule: &'static str,
        (count, of): (usize, usize),
        is_yellow: bool,
        is_red: bool,
    ) -> Self {
        let light = match () {
            () if is_red => Light::Red,
            () if is_yellow => Light::Yellow,
            () => Light::Green,
        };
        let percent = (of > 0).then(|| (count as f64 * 1_000.0 / of as f64).round() / 10.0);
        Self { name, count, of, percent, light: percent.map(|_| light), rule }
    }

    fn line(&self) -> String {
        let Self { name, rule, .. } = self;
        let (Some(light), Some(percent)) = (self.light, self.percent) else {
            return format!("  ⚪ no rows {name}");
        };
        let light = ["🟢 green  ", "🟡 yellow ", "🔴 red    "][light as usize];
        format!(
            "  {light} {name:18} {percent:>5}%  {} of {} ({rule})",
            grouped(self.count as u64),
            grouped(self.of as u64)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::{Light::*, *};

    #[test]
    fn each_light_changes_exactly_at_its_threshold() {
        let lights = |measure: fn(usize, usize) -> Measure, counts: [usize; 4]| {
            counts.map(|count| measure(count, 1_000).light.unwrap())
        };
        assert_eq!(lights(Measure::halts, [149, 150, 300, 301]), [Green, Yellow, Yellow, Red]);
        assert_eq!(lights(Measure::winning, [0, 199, 200, 1_000]), [Yellow, Yellow, Green, Green]);
        assert_eq!(lights(Measure::flags, [199, 200, 499, 500]), [Green, Yellow, Yellow, Red]);
        assert_eq!(Measure::flags(0, 0).light, None);
    }
}
