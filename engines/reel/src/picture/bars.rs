//! A chart under the cards: each bar grows to its length as its figure is said.

use std::ops::Range;

use substrate::Result;

use super::canvas::{Mark, Pose};
use super::colour::Colour;
use super::frame::{Label, Printer};
use super::motion::{cue, ease_out, opacity};
use super::sprite::Rect;
use crate::film::Passage;
use crate::script::Chart;

const THICKNESS: i32 = 76;
const GAP: i32 = 24;
/// The frames that a bar takes to grow.
const GROW: i32 = 14;

pub struct Bars {
    rows: Vec<Row>,
    /// The colour of the whole that the bars are shares of.
    track: Option<Colour>,
    words: Range<usize>,
}

struct Row {
    label: Vec<Label>,
    /// The room for a bar of full length.
    area: Rect,
    length: f64,
    colour: Colour,
    appears: i32,
}

impl Bars {
    pub fn set(printer: &mut Printer, passage: &Passage, chart: Chart) -> Result<Self> {
        let (theme, room) = (printer.theme, printer.theme.layout.chart());
        let mut rows = Vec::new();
        for (index, bar) in (0..).zip(&chart.bars) {
            let top = room.top + index * (THICKNESS + GAP);
            let area = Rect { top, bottom: top + THICKNESS, ..room };
            let colour = if index == 0 { theme.numbers } else { theme.names };
            let label = printer.line(
                &bar.label,
                60.0,
                Rect { top: top + 6, right: room.left + 360, ..area },
                colour,
            )?;
            rows.push(Row {
                label,
                area,
                length: bar.length,
                colour,
                appears: cue(passage.words[bar.word].start),
            });
        }
        let labels = Rect::round(rows.iter().flat_map(|row| &row.label).map(Label::area));
        rows.iter_mut().for_each(|row| row.area.left = labels.right + GAP);
        Ok(Self { rows, track: chart.is_share.then(|| theme.faint(0.18)), words: chart.words })
    }

    /// Whether the bars are on screen with a card of these words.
    pub fn accompany(&self, words: &Range<usize>) -> bool {
        self.words.start < words.end && words.end <= self.words.end
    }

    /// With `at_rest`, those that have appeared have their full length.
    pub fn marks(&self, frame: i32, at_rest: bool) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for row in self.rows.iter().filter(|row| row.appears <= frame) {
            let grown = if at_rest { 1.0 } else { ease_out(frame - row.appears, GROW) };
            let opacity = opacity((2.0 * grown).min(1.0));
            // A tiny share stays visible as a line.
            let length = ((f64::from(row.area.width()) * row.length * f64::from(grown)).round()
                as i32)
                .max(4);
            let bar = Rect { right: row.area.left + length, ..row.area };
            let blocks =
                self.track.map(|track| (row.area, track)).into_iter().chain([(bar, row.colour)]);
            marks.extend(blocks.map(|(area, colour)| Mark::Block {
                area,
                radius: 10,
                colour,
                opacity,
            }));
            marks.extend(row.label.iter().map(|label| label.mark(Pose { opacity, ..Pose::REST })));
        }
        marks
    }
}
