//! The review as one HTML file with inline SVG charts. It has no script and loads nothing.

use minijinja::{Environment, context, value::Serde};
use serde::Serialize;
use substrate::{Error, Result};

use super::{
    Review,
    series::{Point, Series},
};
use crate::{platform::WINNING, vault::read::Winner};

const WINNERS_SHOWN: usize = 10;
/// The plot's left, right, top and bottom, in a picture of 320 by 150.
const PLOT: [f64; 4] = [30.0, 310.0, 10.0, 126.0];

/// The scales that a group of charts shares, so that they can be compared by eye.
#[derive(Serialize)]
struct Axes {
    #[serde(skip)]
    span: (i64, i64),
    #[serde(skip)]
    floor: f64,
    first: String,
    last: String,
    /// Each grid line's score and height.
    grid: Vec<(u8, f64)>,
    winning: f64,
}

#[derive(Serialize)]
struct Dot<'a> {
    x: f64,
    y: f64,
    point: &'a Point,
}

pub fn render(review: &Review, winners: &[Winner]) -> Result<String> {
    let by_platform = Axes::over(review.platforms.iter().flat_map(|row| [&row.hooks, &row.posts]));
    let by_pattern = Axes::over(review.patterns.iter().map(|row| &row.winners));
    let platforms: Vec<_> = review
        .platforms
        .iter()
        .map(|row| [by_platform.plot(&row.hooks), by_platform.plot(&row.posts)])
        .collect();
    let patterns: Vec<_> =
        review.patterns.iter().map(|row| [by_pattern.plot(&row.winners)]).collect();
    let values = context! {
        review => Serde(review),
        rules => Serde(review.health.each_ref().map(|measure| measure.rule)),
        platform_axes => Serde(&by_platform),
        platform_lines => Serde(&platforms),
        pattern_axes => Serde(&by_pattern),
        pattern_lines => Serde(&patterns),
        winners => Serde(winners.iter().rev().take(WINNERS_SHOWN).collect::<Vec<_>>()),
    };
    let mut templates = Environment::new();
    templates.add_filter("grouped", substrate::grouped);
    let page = templates.render_named_str(
        "review.html",
        include_str!("../../templates/review.html"),
        values,
    );
    page.map_err(|cause| {
        Error::attention(format!("cannot draw the review page: {cause}"))
            .hint("report this as a bug")
    })
}

impl Axes {
    fn over<'a>(series: impl Iterator<Item = &'a Series>) -> Self {
        let points: Vec<_> = series.flat_map(|series| &series.points).collect();
        let starts = points.iter().map(|point| point.start);
        let (first, last) =
            (starts.clone().min().unwrap_or_default(), starts.max().unwrap_or_default());
        let lowest = points.iter().map(|point| point.mean).fold(16.0, f64::min);
        let step: u8 = if lowest >= 12.0 { 2 } else { 4 };
        let floor = (lowest / f64::from(step)).floor() * f64::from(step);
        let span = (first.unix(), last.unix());
        let mut axes = Self {
            span,
            floor,
            first: first.day(),
            last: last.day(),
            grid: Vec::new(),
            winning: 0.0,
        };
        axes.grid = (floor as u8..=20)
            .step_by(step.into())
            .map(|score| (score, axes.height(score.into())))
            .collect();
        axes.winning = axes.height(WINNING.into());
        axes
    }

    fn height(&self, score: f64) -> f64 {
        let [_, _, top, bottom] = PLOT;
        (bottom - (bottom - top) * (score - self.floor) / (20.0 - self.floor)).round()
    }

    fn plot<'a>(&self, series: &'a Series) -> Vec<Dot<'a>> {
        let ([left, right, ..], (first, last)) = (PLOT, self.span);
        let dot = |point: &'a Point| {
            let along = if first == last {
                0.5
            } else {
                (point.start.unix() - first) as f64 / (last - first) as f64
            };
            Dot { x: (left + (right - left) * along).round(), y: self.height(point.mean), point }
        };
        series.points.iter().map(dot).collect()
    }
}
