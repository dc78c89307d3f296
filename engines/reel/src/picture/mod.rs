//! Turns a film into frames. Nothing here runs a program or writes a file.

mod bars;
mod canvas;
mod card;
mod colour;
mod frame;
mod layout;
mod motion;
mod scene;
mod sheet;
mod sprite;
#[cfg(test)]
mod tests;
mod theme;
mod typeset;

use std::ops::Range;

use substrate::{ErrorKind, Result};

pub use canvas::Canvas;
pub use colour::Yuv;
pub use layout::{Aspect, Layout};
pub use theme::{Style, Theme, ThemeName};

use crate::film::{Film, Passage};
use bars::Bars;
use canvas::Pose;
use card::Card;
use frame::Printer;
use motion::cue;
use scene::{Part, Scene};
use sheet::Sheet;
use typeset::Typesetter;

/// Draws films in one theme.
pub struct Painter<'a> {
    pub theme: &'a Theme,
    typesetter: Typesetter,
    /// The theme's background image, as [`Canvas::new`] takes it.
    picture: Option<Vec<u8>>,
}

impl<'a> Painter<'a> {
    /// Fails when the theme's font, logo or handle cannot be used.
    pub fn new(theme: &'a Theme, picture: Option<Vec<u8>>) -> Result<Self> {
        let mut painter =
            Self { theme, typesetter: Typesetter::new(theme.font.as_deref())?, picture };
        // A fault in the theme is the operator's to mend, and must not count against a paper.
        painter.printer().masthead("").map_err(|error| match error.kind() {
            ErrorKind::BadItem => {
                error.context("cannot draw `style.handle`").with_kind(ErrorKind::Attention)
            }
            _ => error,
        })?;
        Ok(painter)
    }

    /// Calls `emit` with the number and picture of the first frame and of each that differs from the one before.
    pub fn changed_frames(
        &mut self,
        film: &Film,
        mut emit: impl FnMut(i32, &Canvas) -> Result<()>,
    ) -> Result<()> {
        let mut canvas = self.canvas();
        self.scenes(film, |scene| {
            let mut shown = None;
            for frame in scene.frames.clone() {
                let marks = scene.marks(frame);
                match shown.as_deref() {
                    None => canvas.draw(&marks),
                    Some(shown) if marks == shown => continue,
                    Some(shown) => canvas.update(shown, &marks),
                }
                emit(frame, &canvas)?;
                shown = Some(marks);
            }
            Ok(())
        })
    }

    /// The poster and every card at rest, as a PNG.
    pub fn contact_sheet(&mut self, film: &Film) -> Result<Vec<u8>> {
        let mut canvas = self.poster(&film.title)?;
        let mut sheet = Sheet::new(self.theme.layout.safe);
        sheet.add(&canvas);
        self.scenes(film, |scene| {
            for marks in scene.stills() {
                canvas.draw(&marks);
                sheet.add(&canvas);
            }
            Ok(())
        })?;
        sheet.png()
    }

    /// The cover picture.
    pub fn poster(&mut self, title: &str) -> Result<Canvas> {
        let labels = self.printer().cover(title)?;
        let mut canvas = self.canvas();
        canvas.draw(&labels.iter().map(|label| label.mark(Pose::REST)).collect::<Vec<_>>());
        Ok(canvas)
    }

    /// Sets one scene at a time, so that memory does not grow with the film.
    fn scenes(&mut self, film: &Film, mut visit: impl FnMut(&Scene) -> Result<()>) -> Result<()> {
        let count = film.passages.len();
        let starts = film.passages.iter().map(|passage| cue(passage.start()) - 3);
        let cuts: Vec<i32> =
            [0].into_iter().chain(starts).chain([cue(film.ending), film.frames()]).collect();
        let frames = |scene: usize| cuts[scene]..cuts[scene + 1];

        let masthead = self.printer().masthead(&film.title)?;
        let is_title = film.title.starts_with(film.opening.script.text.trim_end_matches('…'));
        let untitled = self.printer().masthead("")?;
        let whole = 0..film.opening.script.words.len();
        let opening = self.part(&film.opening, &[whole], None)?;
        visit(&Scene::new(
            self.theme,
            if is_title { &untitled } else { &masthead },
            opening,
            (None, count),
            frames(0),
        ))?;
        for (index, passage) in film.passages.iter().enumerate() {
            let chart = passage.script.chart();
            let bars =
                chart.map(|chart| Bars::set(&mut self.printer(), passage, chart)).transpose()?;
            let part = self.part(passage, &passage.script.cards, bars)?;
            visit(&Scene::new(
                self.theme,
                &masthead,
                part,
                (Some(index), count),
                frames(index + 1),
            ))?;
        }
        let invitation = film.closing.as_ref().map(|_| crate::film::INVITATION);
        let labels = self.printer().end_card(&film.title, invitation, film.link.as_deref())?;
        visit(&Scene::end_card(self.theme, &untitled, labels, frames(count + 1)))
    }

    fn part<'p>(
        &mut self,
        passage: &'p Passage,
        cards: &[Range<usize>],
        bars: Option<Bars>,
    ) -> Result<Part<'p>> {
        let source = passage
            .source
            .as_ref()
            .map_or(Ok(Vec::new()), |source| self.printer().source(source))?;
        let layout = self.theme.layout;
        let set = |words: &Range<usize>| {
            let has_bars = bars.as_ref().is_some_and(|bars| bars.accompany(words));
            let stage = if has_bars { layout.above_chart() } else { layout.stage };
            Card::set(
                &mut self.typesetter,
                &passage.script,
                words.clone(),
                stage,
                self.theme.centred,
            )
        };
        Ok(Part { passage, source, cards: cards.iter().map(set).collect::<Result<_>>()?, bars })
    }

    fn canvas(&self) -> Canvas {
        Canvas::new(self.theme.layout, self.theme.background, self.picture.as_deref())
    }

    fn printer(&mut self) -> Printer<'_> {
        Printer { typesetter: &mut self.typesetter, theme: self.theme }
    }
}
