//! Reading the logs back, however untidily people and other tools have kept them.

use serde::Serialize;
use substrate::{Result, Stamp, files, text::front_matter};

use super::{Log, Posted, RUN_NOTES, Vault, rows};
use crate::{
    agent::Agent,
    platform::{Pattern, Platform, Scores, WINNING},
    source::stamp,
    text::clip,
};

#[derive(Debug, Default)]
pub struct Logs {
    pub ti: Vec<TiRow>,
    pub hw: Vec<ScoredRow>,
    pub cr: Vec<ScoredRow>,
    pub winners: Vec<Winner>,
    /// Each post once, with its latest figures.
    pub posted: Vec<Posted>,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Debug)]
pub struct TiRow {
    pub day: Stamp,
    /// It failed, or did not hand over to HW in a run that was meant to go on.
    pub halted: bool,
}

#[derive(Debug)]
pub struct ScoredRow {
    pub day: Stamp,
    pub scores: Scores,
    pub flagged: bool,
    /// A hook reached the winning score and passed the quality gate.
    pub won: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Winner {
    pub date: String,
    #[serde(skip)]
    pub day: Stamp,
    pub trend: String,
    pub platform: Platform,
    pub hook: String,
    pub score: u8,
    pub pattern: Option<Pattern>,
    /// CR later found a quality violation in its run.
    pub amended: bool,
}

#[derive(Debug, Serialize)]
pub struct Unreadable {
    pub file: &'static str,
    pub line: usize,
    pub text: String,
}

/// A line that means something.
enum Line {
    /// The fields after the date.
    Row(Stamp, Vec<String>),
    /// `⚠️ FLAG:`, about the row above.
    Flag,
    Unreadable,
}

impl Vault {
    pub fn read_logs(&self) -> Result<Logs> {
        let mut logs = Logs::default();
        for log in Log::ALL.into_iter().chain([Log::Posted]) {
            self.read_into(&mut logs, log, &self.read_log(log)?.text);
        }
        self.excuse_ti_only_runs(&mut logs.ti);
        Ok(logs)
    }

    pub fn posted(&self) -> Result<Vec<Posted>> {
        let mut logs = Logs::default();
        self.read_into(&mut logs, Log::Posted, &self.read_log(Log::Posted)?.text);
        Ok(logs.posted)
    }

    /// The winners on about the last `lines` lines, oldest first.
    pub fn latest_winners(&self, lines: usize) -> Result<Vec<Winner>> {
        let (mut logs, text) = (Logs::default(), self.read_log(Log::Winners)?.text);
        let start = text.rmatch_indices('\n').nth(lines).map_or(0, |(at, _)| at);
        self.read_into(&mut logs, Log::Winners, &text[start..]);
        Ok(logs.winners)
    }

    fn read_into(&self, logs: &mut Logs, log: Log, text: &str) {
        let (mut in_legend, mut in_fence) = (false, false);
        for (index, written) in text.lines().map(str::trim).enumerate() {
            if written.starts_with('#') {
                let heading = written.trim_start_matches(['#', ' ']).to_lowercase();
                // A legend whose fence was never closed must not swallow the log.
                in_fence &= !matches!(heading.as_str(), "entries" | "winners");
                in_legend = in_fence || heading.split(' ').any(|word| word.starts_with("format"));
            }
            in_fence ^= in_legend && (written.starts_with("```") || written.starts_with("~~~"));
            let is_read = match (line(written).filter(|_| !in_fence), log) {
                (Some(Line::Row(day, fields)), _) => self.add(logs, log, day, &fields).is_some(),
                (Some(Line::Flag), Log::Evo(Agent::Cr)) => {
                    logs.cr.last_mut().into_iter().for_each(|row| row.flagged = true);
                    true
                }
                (Some(Line::Unreadable), _) => in_legend && !written.starts_with(char::is_numeric),
                (Some(Line::Flag) | None, _) => true,
            };
            if !is_read {
                logs.unreadable.push(Unreadable {
                    file: log.path(),
                    line: index + 1,
                    text: clip(written, 200).to_owned(),
                });
            }
        }
    }

    fn add(&self, logs: &mut Logs, log: Log, day: Stamp, fields: &[String]) -> Option<()> {
        match log {
            Log::Evo(Agent::Ti) => logs.ti.push(ti_row(day, fields)?),
            Log::Evo(Agent::Hw) => logs.hw.push(scored_row(day, fields, 3)?),
            Log::Evo(Agent::Cr) => logs.cr.push(scored_row(day, fields, 1)?),
            Log::Winners if fields.first()?.contains("AMENDMENT") => {
                self.amend(&mut logs.winners, day, fields)
            }
            Log::Winners => logs.winners.push(winner(day, fields)?),
            Log::Posted => Posted::read(day, fields)?.add_to(&mut logs.posted),
        }
        Some(())
    }

    /// Winners carry no run id. The run's note names their trend; without one, they are the
    /// last that were logged.
    fn amend(&self, winners: &mut [Winner], day: Stamp, fields: &[String]) {
        let id = fields.get(1).and_then(|field| field.trim().strip_prefix("run "));
        let trend = id
            .and_then(|id| self.property(id, "trend"))
            .or(winners.last().map(|last| last.trend.clone()));
        let is_of_run =
            |winner: &Winner| winner.day == day && Some(&winner.trend) == trend.as_ref();
        let latest = winners.iter_mut().rev().take(500).skip_while(|winner| !is_of_run(winner));
        let mut next = None;
        for winner in latest.take_while(|winner| is_of_run(winner)) {
            // A run logs its platforms in order, so a repeat belongs to an earlier run.
            if next.replace(winner.platform).is_some_and(|next| next <= winner.platform) {
                break;
            }
            winner.amended = true;
        }
    }

    /// A run of scope TI rightly says that HW was not triggered, and is no halt.
    fn excuse_ti_only_runs(&self, rows: &mut [TiRow]) {
        let halted: std::collections::BTreeSet<_> =
            rows.iter().filter(|row| row.halted).map(|row| row.day).collect();
        for entry in std::fs::read_dir(self.root.join(RUN_NOTES)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let day = stamp(clip(&name, 10)).filter(|day| halted.contains(day));
            if day.is_some()
                && self.property(name.trim_end_matches(".md"), "scope").as_deref() == Some("TI")
                && let Some(row) = rows.iter_mut().find(|row| row.halted && Some(row.day) == day)
            {
                row.halted = false;
            }
        }
    }

    fn property(&self, id: &str, key: &str) -> Option<String> {
        let is_id = id.chars().all(|c| c.is_ascii_digit() || c == '-');
        let note = is_id.then(|| files::read_text(&self.run_note(id)).ok())??.text;
        front_matter::read(&note).ok()?.0.text(key)
    }
}

/// `None` for blank lines, headings, placeholders, notes and prose.
fn line(written: &str) -> Option<Line> {
    let bare =
        written.trim_start_matches(|c: char| !c.is_ascii_alphanumeric() && c != '&' && c != '#');
    let mut fields =
        rows::fields(if written.starts_with('|') { bare.trim_end_matches('|') } else { bare });
    let first = fields.remove(0);
    let first = first.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let opens =
        |word: &str| first.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    match stamp(first) {
        _ if written.starts_with('#') || opens("NOTE:") || first.eq_ignore_ascii_case("date") => {
            None
        }
        _ if opens("FLAG:") => Some(Line::Flag),
        Some(day) => Some(Line::Row(day, fields)),
        // One pipe with no spaces round it is a link's alias, in prose.
        None => (!bare.is_empty() && (fields.len() > 1 || bare.contains(" | ")))
            .then_some(Line::Unreadable),
    }
}

/// The last field that is a yes or a no says whether HW was triggered.
fn ti_row(day: Stamp, fields: &[String]) -> Option<TiRow> {
    let triggered =
        fields.get(3..)?.iter().rev().find_map(|field| match first_word(field).as_str() {
            "yes" | "true" | "y" | "✅" => Some(true),
            "no" | "false" | "n" | "failed" | "halt" | "halted" | "blocked" | "skipped" | "❌"
            | "⛔" => Some(false),
            _ => None,
        });
    Some(TiRow { day, halted: !triggered? })
}

/// The scores are found by their look, since a trend may have pipes. The flags come `gap` later.
fn scored_row(day: Stamp, fields: &[String], gap: usize) -> Option<ScoredRow> {
    let scores = |field: &String| match first_word(field).as_str() {
        "unscored" | "n/a" | "failed" => Some(Scores::default()),
        _ => Scores::in_field(field),
    };
    let (at, scores) =
        fields.iter().enumerate().skip(2).find_map(|(at, field)| Some((at, scores(field)?)))?;
    let (flags, rest) = fields.get(at + gap..)?.split_first()?;
    let is_clean =
        matches!(first_word(flags).as_str(), "" | "none" | "no" | "clean" | "ok" | "pass" | "✅");
    let is_gated = !is_clean && flags.to_uppercase().contains("QUALITY_VIOLATION");
    let won = !is_gated && scores.best().is_some_and(|(_, score)| score >= WINNING);
    let flagged = !is_clean || rest.iter().any(|field| field.contains("SCORE_DEGRADED"));
    Some(ScoredRow { day, scores, flagged, won })
}

/// The hook is whatever lies between the platform and the score, pipes and all.
fn winner(day: Stamp, fields: &[String]) -> Option<Winner> {
    let is_short = |field: &String| field.split_whitespace().count() <= 3;
    let platform = |(at, field): (usize, &String)| {
        Some((at, Platform::named(field).filter(|_| is_short(field))?))
    };
    let (first, platform) = fields.iter().enumerate().skip(1).find_map(platform)?;
    let score = |(at, field): (usize, &String)| {
        let word = first_word(field);
        Some((at, word.trim_end_matches("/20").parse().ok().filter(|score: &u8| *score <= 20)?))
    };
    let (last, score) = fields.iter().enumerate().skip(first + 2).rev().find_map(score)?;
    Some(Winner {
        date: day.day(),
        day,
        trend: fields[..first].join("|").trim().to_owned(),
        platform,
        hook: fields[first + 1..last].join("|").trim().to_owned(),
        score,
        pattern: fields[last + 1..].iter().find_map(|field| Pattern::mentioned(field)),
        amended: false,
    })
}

/// In lower case and without markup. A field with only a sign, such as ✅, gives the sign.
fn first_word(field: &str) -> String {
    let mut words = field
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '/')
        .filter(|word| !word.is_empty());
    words.next().unwrap_or(field.trim_matches([' ', '-', '—', '–', '\u{fe0f}'])).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_row_is_told_from_prose() {
        assert!(matches!(line("half | a row"), Some(Line::Unreadable)));
        for prose in ["See [[Ferries|the note]].", "|---|---|", "| --- | --- |", "*None yet*"] {
            assert!(line(prose).is_none(), "{prose}");
        }
    }
}
