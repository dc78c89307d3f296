//! The small print round the cards (title, source, handle, logo), and the poster.

use std::ops::Range;

use substrate::Result;
use unicode_segmentation::UnicodeSegmentation;

use super::canvas::{Mark, Pose};
use super::card::STAGE;
use super::colour::Colour;
use super::sprite::{Rect, Sprite};
use super::theme::{Theme, load_logo};
use super::typeset::{Setting, Typesetter};
use crate::film::Source;
use crate::script::is_unspaced;

const TITLE: Rect = Rect { top: 316, bottom: 420, ..STAGE };
const FOOT: Rect = Rect { top: 1156, bottom: 1244, ..STAGE };
const LOGO: Rect = Rect { left: STAGE.right - 200, bottom: TITLE.top + 88, ..TITLE };
const GUTTER: i32 = 32;

/// A drawn piece of small print.
pub struct Label {
    sprite: Sprite,
    colour: Colour,
}

impl Label {
    pub fn mark(&self, pose: Pose) -> Mark<'_> {
        Mark::Stamp { sprite: &self.sprite, colour: self.colour, pose }
    }
}

/// Sets small print in one theme.
pub struct Printer<'a> {
    pub typesetter: &'a mut Typesetter,
    pub theme: &'a Theme,
}

impl Printer<'_> {
    /// The title, with the logo and the handle.
    pub fn masthead(&mut self, title: &str) -> Result<Vec<Label>> {
        let mut labels: Vec<Label> = self.logo()?.into_iter().collect();
        let right = labels.first().map_or(TITLE.right, |logo| logo.sprite.area.left - GUTTER);
        let centred = self.theme.centred && labels.is_empty();
        let room = Rect { right, ..TITLE };
        let size = if self.wrap(title, 40.0, room.width(), 0)?.len() <= 2 { 40.0 } else { 33.0 };
        labels.extend(self.paragraph(title, size, room, self.theme.faint(0.72), centred)?);
        labels.extend(self.handle()?);
        Ok(labels)
    }

    /// Who said it, and where it can be read.
    pub fn source(&mut self, source: &Source) -> Result<Vec<Label>> {
        let handle = self.handle()?;
        let right = handle.as_ref().map_or(FOOT.right, |handle| handle.sprite.area.left - GUTTER);
        let centred = self.theme.centred && handle.is_none();
        let room = Rect { right, bottom: FOOT.top + 46, ..FOOT };
        let mut labels =
            self.paragraph(&source.name, 36.0, room, self.theme.faint(0.9), centred)?;
        let room = Rect { right, top: room.bottom + 2, ..FOOT };
        labels.extend(self.paragraph(
            &source.site().unwrap_or_default(),
            30.0,
            room,
            self.theme.faint(0.55),
            centred,
        )?);
        Ok(labels)
    }

    /// The title as large as it fits, with what follows a colon as a subtitle.
    pub fn cover(&mut self, title: &str) -> Result<Vec<Label>> {
        let (main, subtitle) = title.split_once(": ").unwrap_or((title, ""));
        let mut size = 200.0;
        let room = Rect { top: 440, bottom: if subtitle.is_empty() { 1120 } else { 930 }, ..STAGE };
        let longest = main
            .split([' ', '-'])
            .filter(|word| !word.contains(is_unspaced))
            .max_by_key(|word| word.len());
        while size > 60.0
            && (self.wrap(main, size, room.width(), 0)?.len() > rows(room, size)
                || self.wrap(longest.unwrap_or_default(), size, room.width(), 0)?.len() > 1)
        {
            size -= 10.0;
        }
        let mut labels = self.paragraph(main, size, room, self.theme.text, self.theme.centred)?;
        let top = labels.last().map_or(room.top, |line| line.sprite.area.bottom) + 36;
        let below = Rect { top, bottom: FOOT.top, ..STAGE };
        labels.extend(self.paragraph(
            subtitle,
            58.0,
            below,
            self.theme.numbers,
            self.theme.centred,
        )?);
        let block = Rect::round(labels.iter().map(|label| label.sprite.area));
        let down = (FOOT.top - block.bottom).max(0) / 2;
        labels
            .iter_mut()
            .for_each(|label| label.sprite.area = label.sprite.area.shifted((0, down)));
        let rule = Rect::sized(
            if self.theme.centred { 470 } else { STAGE.left },
            block.top + down - 64,
            140,
            18,
        );
        labels.push(Label { sprite: Sprite::rounded(rule, 9), colour: self.theme.numbers });
        labels.extend(self.logo()?.into_iter().chain(self.handle()?));
        Ok(labels)
    }

    fn logo(&self) -> Result<Option<Label>> {
        let logo = self.theme.logo.as_deref().map(|path| load_logo(path, LOGO)).transpose()?;
        Ok(logo.map(|sprite| Label { sprite, colour: self.theme.text }))
    }

    fn handle(&mut self) -> Result<Option<Label>> {
        let room = Rect { left: FOOT.right - 400, top: FOOT.top + 48, ..FOOT };
        let handle = self.theme.handle.as_deref().unwrap_or_default();
        let mut label = self.paragraph(handle, 30.0, room, self.theme.numbers, false)?.pop();
        if let Some(Label { sprite, .. }) = &mut label {
            sprite.area = sprite.area.shifted((room.right - sprite.area.right, 0));
        }
        Ok(label)
    }

    /// As many lines as `room` holds; an ellipsis stands for the rest.
    fn paragraph(
        &mut self,
        text: &str,
        size: f32,
        room: Rect,
        colour: Colour,
        centred: bool,
    ) -> Result<Vec<Label>> {
        let setting = setting(text, size);
        let most = rows(room, size);
        let mut lines = self.wrap(text, size, room.width(), most)?;
        if lines.len() > most {
            let shortened =
                self.wrap(&lines[most - 1..].join(" "), size, room.width() - size as i32, 0)?;
            lines.truncate(most - 1);
            lines.extend(
                shortened
                    .first()
                    .map(|line| format!("{}…", line.trim_end_matches([',', ':', ';', '.']))),
            );
        }
        let mut labels = Vec::new();
        for (row, text) in lines.iter().enumerate() {
            let line = self.typesetter.shape(text, setting)?;
            let mut sprite = self.typesetter.draw(text, &line, 0..text.len(), size)?;
            let spare = room.width() - sprite.area.width();
            let indent = if centred {
                spare / 2
            } else if setting.right_to_left {
                spare
            } else {
                0
            };
            let baseline = room.top + (size * (0.9 + leading(size) * row as f32)) as i32;
            sprite.area = sprite.area.shifted((room.left + indent - sprite.area.left, baseline));
            labels.push(Label { sprite, colour });
        }
        Ok(labels)
    }

    /// Fills lines of `width` pixels, breaking inside a word only when it is wider than a line.
    /// If there are at `most` so many, they are evened out.
    fn wrap(&mut self, text: &str, size: f32, width: i32, most: usize) -> Result<Vec<String>> {
        let setting = setting(text, size);
        // No label holds this much, so a very long text is not measured to its end.
        let text: String = text.graphemes(true).take(400).collect();
        let line = self.typesetter.shape(&text, setting)?;
        let fits = |bytes: Range<usize>, width: i32| line.width_of(bytes) * size <= width as f32;
        let fill = |measure: i32| {
            let mut lines = Vec::new();
            let (mut start, mut end) = (0, 0);
            for word in text.split_inclusive(|c: char| c.is_whitespace() || c == '-') {
                let is_whole = fits(end..end + word.trim_end().len(), width);
                for unit in if is_whole { vec![word] } else { word.graphemes(true).collect() } {
                    if !fits(start..end + unit.trim_end().len(), measure) {
                        lines.push(text[std::mem::replace(&mut start, end)..end].trim());
                    }
                    end += unit.len();
                }
            }
            lines.push(text[start..].trim());
            lines.retain(|line| !line.is_empty());
            lines
        };
        let full = fill(width);
        let narrower = (10..20).map(|twentieths| fill(width * twentieths / 20));
        let even = narrower.filter(|_| full.len() <= most).find(|lines| lines.len() == full.len());
        Ok(even.unwrap_or(full).into_iter().map(str::to_owned).collect())
    }
}

/// Small type needs air that display type does not.
fn setting(text: &str, size: f32) -> Setting {
    Setting::of(text, if size < 50.0 { 0.022 } else { 0.0 })
}

fn leading(size: f32) -> f32 {
    if size < 70.0 { 1.22 } else { 1.04 }
}

fn rows(room: Rect, size: f32) -> usize {
    ((room.height() as f32 / (size * leading(size))) as usize).max(1)
}
