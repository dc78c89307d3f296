//! Turns a film into frames. Nothing here runs a program or writes a file.

mod canvas;
mod card;
mod colour;
mod frame;
mod scene;
mod sheet;
mod sprite;
#[cfg(test)]
mod tests;
mod theme;
mod typeset;

use substrate::{ErrorKind, Result};

pub use canvas::{Canvas, HEIGHT, WIDTH};
pub use theme::{Style, Theme, ThemeName};

use crate::film::Film;
use canvas::Pose;
use card::Card;
use frame::{Label, Printer};
use scene::Scene;
use sheet::Sheet;
use typeset::Typesetter;

/// Draws films in one theme.
pub struct Painter<'a> {
    theme: &'a Theme,
    typesetter: Typesetter,
}

impl<'a> Painter<'a> {
    /// Fails when the theme's font, logo or handle cannot be used.
    pub fn new(theme: &'a Theme) -> Result<Self> {
        let mut painter = Self { theme, typesetter: Typesetter::new(theme.font.as_deref())? };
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
        let mut canvas = Canvas::new(self.theme.background);
        self.scenes(film, |scene| {
            let mut shown = Vec::new();
            for frame in scene.frames.clone() {
                let marks = scene.marks(frame);
                if marks != shown {
                    canvas.draw(&marks);
                    emit(frame, &canvas)?;
                    shown = marks;
                }
            }
            Ok(())
        })
    }

    /// Every card at rest, as a PNG.
    pub fn contact_sheet(&mut self, film: &Film) -> Result<Vec<u8>> {
        let mut canvas = self.poster(&film.title)?;
        let mut sheet = Sheet::default();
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
        let mut canvas = Canvas::new(self.theme.background);
        canvas.draw(&labels.iter().map(|label| label.mark(Pose::REST)).collect::<Vec<_>>());
        Ok(canvas)
    }

    /// Sets one Quotable at a time, so that memory does not grow with the film.
    fn scenes(&mut self, film: &Film, mut visit: impl FnMut(&Scene) -> Result<()>) -> Result<()> {
        let masthead = self.printer().masthead(&film.title)?;
        for (index, passage) in film.passages.iter().enumerate() {
            let source: Vec<Label> = passage
                .source
                .as_ref()
                .map_or(Ok(Vec::new()), |source| self.printer().source(source))?;
            let set =
                |words| Card::set(&mut self.typesetter, &passage.script, words, self.theme.centred);
            let cards = passage.script.cards.iter().cloned().map(set).collect::<Result<_>>()?;
            visit(&Scene::new(self.theme, &masthead, source, cards, film, index))?;
        }
        Ok(())
    }

    fn printer(&mut self) -> Printer<'_> {
        Printer { typesetter: &mut self.typesetter, theme: self.theme }
    }
}
