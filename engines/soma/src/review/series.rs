//! Mean scores by day, week or month.

use std::collections::BTreeMap;

use serde::Serialize;
use substrate::Stamp;

use crate::source::stamp;

const DAY: i64 = 24 * 60 * 60;
const SPARKS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day,
    Week,
    Month,
}

#[derive(Debug, Serialize)]
pub struct Series {
    pub count: usize,
    pub mean: Option<f64>,
    pub points: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub struct Point {
    #[serde(skip)]
    pub start: Stamp,
    /// The period's first day.
    pub date: String,
    pub count: usize,
    pub mean: f64,
}

impl Period {
    /// The finest that keeps a chart readable.
    pub fn for_span(first: Stamp, last: Stamp) -> Self {
        match (last.unix() - first.unix()) / DAY {
            ..=45 => Self::Day,
            46..=365 => Self::Week,
            _ => Self::Month,
        }
    }

    pub fn name(self) -> &'static str {
        ["day", "week", "month"][self as usize]
    }

    fn start(self, time: Stamp) -> Stamp {
        let day = time.unix().div_euclid(DAY);
        match self {
            Self::Day => Stamp::from_unix(day * DAY),
            // Day 0 was a Thursday, and a week starts on Monday.
            Self::Week => Stamp::from_unix((day - (day + 3).rem_euclid(7)) * DAY),
            Self::Month => {
                stamp(&format!("{}-01", crate::text::clip(&time.day(), 7))).unwrap_or(time)
            }
        }
    }
}

impl Series {
    pub fn of(period: Period, scores: impl Iterator<Item = (Stamp, u8)>) -> Self {
        let (mut days, mut periods) = (BTreeMap::new(), BTreeMap::new());
        let add = |sums: &mut BTreeMap<Stamp, (usize, usize)>, at, (count, total)| {
            let sum = sums.entry(at).or_default();
            *sum = (sum.0 + count, sum.1 + total);
        };
        scores.for_each(|(day, score)| add(&mut days, day, (1, usize::from(score))));
        days.into_iter().for_each(|(day, sum)| add(&mut periods, period.start(day), sum));
        let mean = |count: usize, total: usize| (total as f64 * 10.0 / count as f64).round() / 10.0;
        let (count, total) =
            periods.values().fold((0, 0), |all, sum| (all.0 + sum.0, all.1 + sum.1));
        let point = |(start, (count, total)): (Stamp, _)| Point {
            start,
            date: start.day(),
            count,
            mean: mean(count, total),
        };
        Self {
            count,
            mean: (count > 0).then(|| mean(count, total)),
            points: periods.into_iter().map(point).collect(),
        }
    }

    pub fn shown(&self) -> String {
        self.mean.map_or("n/a".to_owned(), |mean| format!("{mean:.1}"))
    }

    /// The latest points, one step a point from 13 to 20.
    pub fn sparkline(&self) -> String {
        let bar = |point: &Point| {
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                [(point.mean.round().clamp(13.0, 20.0) - 13.0) as usize]
        };
        self.points[self.points.len().saturating_sub(SPARKS)..].iter().map(bar).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_averaged_within_each_period() {
        let scores =
            [("2026-04-30", 10), ("2026-05-03", 20), ("2026-05-04", 17), ("2026-05-04", 18)];
        let points = |period| {
            let series =
                Series::of(period, scores.iter().map(|(day, score)| (stamp(day).unwrap(), *score)));
            series
                .points
                .iter()
                .map(|point| format!("{} {}", point.date, point.mean))
                .collect::<Vec<_>>()
        };
        assert_eq!(points(Period::Day), ["2026-04-30 10", "2026-05-03 20", "2026-05-04 17.5"]);
        assert_eq!(points(Period::Week), ["2026-04-27 15", "2026-05-04 17.5"]);
        assert_eq!(points(Period::Month), ["2026-04-01 10", "2026-05-01 18.3"]);
    }
}
