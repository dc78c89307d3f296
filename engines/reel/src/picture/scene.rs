//! One passage in motion: what is where on each frame.

use std::ops::Range;

use super::bars::Bars;
use super::canvas::{Mark, Pose};
use super::card::{Card, Piece};
use super::frame::Label;
use super::motion::{ENTER, GLIDE, cue, ease_out, leaving, opacity, overshoot};
use super::sprite::Rect;
use super::theme::{Marker, Theme};
use crate::film::Passage;
use crate::script::Tone;

/// The frames between one line's rise and the next's.
const STAGGER: i32 = 2;
/// The opacity of a word that has not been said yet.
const UNSAID: f32 = 0.5;

/// A passage with all that has been set for it.
pub struct Part<'a> {
    pub passage: &'a Passage,
    pub source: Vec<Label>,
    pub cards: Vec<Card>,
    pub bars: Option<Bars>,
}

/// One passage's cards and their cues, or the end card.
pub struct Scene<'a> {
    theme: &'a Theme,
    masthead: &'a [Label],
    /// These fade in as the scene starts.
    labels: Vec<Label>,
    bars: Option<Bars>,
    shots: Vec<Shot>,
    /// This Quotable's place among them all, and how many there are. The opening has none.
    place: (Option<usize>, usize),
    pub frames: Range<i32>,
}

/// A card and its cues.
struct Shot {
    card: Card,
    enters: i32,
    /// The first frame without it.
    gone: i32,
    /// For each piece, its tone and the frame at which it is said.
    cues: Vec<(Tone, i32)>,
    /// The pieces that the marker visits: those that are heard.
    stops: Vec<usize>,
}

impl<'a> Scene<'a> {
    pub fn new(
        theme: &'a Theme,
        masthead: &'a [Label],
        part: Part,
        place: (Option<usize>, usize),
        frames: Range<i32>,
    ) -> Self {
        let Part { passage, source, cards, bars } = part;
        let mut shots: Vec<Shot> = Vec::new();
        for card in cards {
            let cues: Vec<(Tone, i32)> =
                card.pieces.iter().map(|piece| piece_cue(passage, piece)).collect();
            let heard = |stop: &usize| passage.script.words[card.pieces[*stop].word].is_voiced();
            let stops = (0..cues.len()).filter(heard).collect();
            let enters = match shots.last_mut() {
                Some(before) => {
                    before.gone =
                        cues.first().map_or(0, |(_, said)| said - 1).max(before.enters + 1);
                    before.gone
                }
                // The opening is in place on the first frame, which feeds show as the thumbnail.
                None if frames.start == 0 => -100,
                None => frames.start,
            };
            shots.push(Shot { card, enters, gone: frames.end, cues, stops });
        }
        Self { theme, masthead, labels: source, bars, shots, place, frames }
    }

    pub fn end_card(
        theme: &'a Theme,
        masthead: &'a [Label],
        labels: Vec<Label>,
        frames: Range<i32>,
    ) -> Self {
        Self { theme, masthead, labels, bars: None, shots: Vec::new(), place: (None, 0), frames }
    }

    /// Everything on screen at `frame`, back to front.
    pub fn marks(&self, frame: i32) -> Vec<Mark<'_>> {
        let current = self.shots.iter().rposition(|shot| shot.enters <= frame).unwrap_or(0);
        self.compose(current, frame, false)
    }

    /// Each card at rest, with the marker on its strongest word.
    pub fn stills(&self) -> impl Iterator<Item = Vec<Mark<'_>>> {
        (0..self.shots.len().max(1)).map(|current| self.compose(current, i32::MAX / 2, true))
    }

    fn compose(&self, current: usize, frame: i32, still: bool) -> Vec<Mark<'_>> {
        let mut marks: Vec<Mark> =
            self.masthead.iter().map(|label| label.mark(Pose::REST)).collect();
        let arrived = ease_out(
            frame - self.shots.first().map_or(self.frames.start, |first| first.enters),
            ENTER,
        );
        let gone = self.shots.last().map_or(i32::MAX, |last| last.gone);
        let shown = if still { 1.0 } else { arrived * (1.0 - leaving(frame, gone)) };
        let pose = Pose {
            shift: (0, ((arrived - 1.0) * 16.0) as i32),
            opacity: opacity(shown),
            ..Pose::REST
        };
        marks.extend(self.labels.iter().map(|label| label.mark(pose)));
        let Some(shot) = self.shots.get(current) else { return marks };
        let bars = self.bars.iter().filter(|bars| bars.accompany(&shot.card.words));
        marks.extend(
            bars.flat_map(|bars| bars.marks(if still { shot.gone - 1 } else { frame }, still)),
        );
        self.progress(
            (current as f32 + ease_out(frame - shot.enters, ENTER)) / self.shots.len() as f32,
            &mut marks,
        );

        let strongest = shot.stops.iter().rposition(|stop| {
            shot.stops.iter().all(|other| shot.cues[*other].0 <= shot.cues[*stop].0)
        });
        // The opening card is lit from the start.
        let spoken = shot
            .stops
            .iter()
            .rposition(|stop| shot.cues[*stop].1 <= frame)
            .or((shot.enters < 0).then_some(0));
        let gone = if still { 0.0 } else { leaving(frame, shot.gone) };
        let pose = |row: usize| shot.pose(row, frame, gone, current == 0);
        if let Some(stop) =
            if still { strongest } else { spoken }.filter(|stop| *stop < shot.stops.len())
        {
            let pose = pose(shot.card.pieces[shot.stops[stop]].row);
            let area = pose
                .apply(shot.marker(stop, frame, self.theme.marker))
                .within(self.theme.layout.safe);
            let radius = if self.theme.marker == Marker::Block { area.height() / 9 } else { 4 };
            marks.push(Mark::Block {
                area,
                radius,
                colour: self.theme.highlight,
                opacity: pose.opacity,
            });
        }
        for (piece, &(tone, said)) in shot.card.pieces.iter().zip(&shot.cues) {
            let lit = if shot.enters < 0 {
                1.0
            } else {
                UNSAID + (1.0 - UNSAID) * ease_out(frame - said + 1, GLIDE)
            };
            let pose = pose(piece.row);
            let pose = Pose { opacity: (f32::from(pose.opacity) * lit).round() as u8, ..pose };
            marks.push(Mark::Stamp { sprite: &piece.sprite, colour: self.theme.ink(tone), pose });
        }
        marks
    }

    /// One segment a Quotable; the current one is `share` full.
    fn progress(&self, share: f32, marks: &mut Vec<Mark<'_>>) {
        let (index, count) = (self.place.0.map_or(-1, |index| index as i32), self.place.1 as i32);
        let strip = self.theme.layout.progress();
        let gap = (strip.width() / count / 8).min(12);
        let edge = |segment: i32| strip.left + (strip.width() + gap) * segment / count;
        let mut bar =
            |area: Rect, colour| marks.push(Mark::Block { area, radius: 4, colour, opacity: 255 });
        for segment in 0..count {
            let area = Rect { left: edge(segment), right: edge(segment + 1) - gap, ..strip };
            bar(area, self.theme.faint(if segment < index { 0.72 } else { 0.18 }));
            if segment == index {
                bar(
                    Rect { right: area.left + (area.width() as f32 * share) as i32, ..area },
                    self.theme.numbers,
                );
            }
        }
    }
}

impl Shot {
    /// A card that leads with a figure, or opens a Quotable, grows into place. The rest rise line by line from behind a mask.
    fn pose(&self, row: usize, frame: i32, gone: f32, opens: bool) -> Pose {
        let area = self.card.area();
        let exit = Pose {
            shift: (0, (-44.0 * gone * gone.sqrt()) as i32),
            opacity: opacity(1.0 - gone),
            ..Pose::REST
        };
        let is_figure = self.cues.first().is_some_and(|(tone, _)| *tone == Tone::Number);
        if opens || is_figure {
            let age = frame - self.enters;
            let scale = 0.7 + 0.3 * overshoot(age, ENTER);
            let centre = (area.left + area.width() / 2, area.top + area.height() / 2);
            let opacity = exit.opacity.min(opacity(ease_out(age, GLIDE)));
            return Pose { zoom: (age + 1 < ENTER).then_some((scale, centre)), opacity, ..exit };
        }
        let line = self.card.rows[row].area;
        let age = frame - self.enters - STAGGER * row.min(2) as i32;
        let risen = ease_out(age, ENTER);
        let below = (line.height() as f32 * 0.8 * (1.0 - risen)).round() as i32;
        Pose {
            shift: (0, exit.shift.1 + below),
            floor: line.bottom + exit.shift.1,
            opacity: if age < 0 { 0 } else { exit.opacity },
            ..exit
        }
    }

    /// The marker glides along a line from word to word, and wipes in afresh on each new line.
    fn marker(&self, stop: usize, frame: i32, shape: Marker) -> Rect {
        let piece = |stop: usize| &self.card.pieces[self.stops[stop]];
        let behind = |piece: &Piece| {
            let (ink, row) = (piece.sprite.area, &self.card.rows[piece.row]);
            let margin = ((row.size * 0.12) as i32).min(26);
            let area = Rect { left: ink.left - margin, right: ink.right + margin, ..row.area };
            match shape {
                Marker::Block => area,
                Marker::Stroke => Rect {
                    top: area.bottom - area.height() / 2,
                    bottom: area.bottom - area.height() / 12,
                    ..area
                },
            }
        };
        let target = behind(piece(stop));
        let from = match stop.checked_sub(1).map(piece) {
            Some(before) if before.row == piece(stop).row => behind(before),
            None if self.enters < 0 => target,
            _ => Rect { right: target.left, ..target },
        };
        let share = ease_out(frame - self.cues[self.stops[stop]].1, GLIDE);
        let between = |from: i32, to: i32| from + ((to - from) as f32 * share).round() as i32;
        from.combine(target, between, between)
    }
}

/// A part of a broken word is said after the share of the word that comes before it.
fn piece_cue(passage: &Passage, piece: &Piece) -> (Tone, i32) {
    let (word, heard) = (&passage.script.words[piece.word], passage.words[piece.word]);
    let before = (piece.span.start - word.span.start) as f64 / word.span.len() as f64;
    (word.tone, cue(heard.start + (heard.end - heard.start) * before))
}
