//! The small print round the cards (title, source, handle, logo), the poster and the end card.

use std::ops::Range;

use substrate::Result;
use substrate::text::is_unspaced;
use unicode_segmentation::UnicodeSegmentation;

use super::canvas::{Mark, Pose};
use super::colour::Colour;
use super::sprite::{Rect, Sprite};
use super::theme::{Theme, load_logo};
use super::typeset::{Setting, Typesetter};
use crate::film::{Source, site_of};

const GUTTER: i32 = 32;
/// No label holds this many characters, so a very long text is not measured to its end.
const LONGEST: usize = 400;

/// A drawn piece of small print.
pub struct Label {
    sprite: Sprite,
    colour: Colour,
}

impl Label {
    pub fn area(&self) -> Rect {
        self.sprite.area
    }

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
        let strip = self.theme.layout.title();
        let mut labels: Vec<Label> = self.logo()?.into_iter().collect();
        let right = labels.first().map_or(strip.right, |logo| logo.sprite.area.left - GUTTER);
        let centred = self.theme.centred && labels.is_empty();
        let room = Rect { right, ..strip };
        let size = if self.wrap(title, 40.0, room.width(), 0)?.len() <= 2 { 40.0 } else { 33.0 };
        labels.extend(self.paragraph(title, size, room, self.theme.faint(0.72), centred)?);
        labels.extend(self.handle()?);
        Ok(labels)
    }

    /// Who said it, and where it can be read.
    pub fn source(&mut self, source: &Source) -> Result<Vec<Label>> {
        let (foot, handle) = (self.theme.layout.foot(), self.handle()?);
        let right = handle.as_ref().map_or(foot.right, |handle| handle.sprite.area.left - GUTTER);
        let centred = self.theme.centred && handle.is_none();
        let room = Rect { right, bottom: foot.top + 46, ..foot };
        let mut labels =
            self.paragraph(&source.name, 36.0, room, self.theme.faint(0.9), centred)?;
        let room = Rect { right, top: room.bottom + 2, ..foot };
        labels.extend(self.paragraph(
            &source.url.as_deref().and_then(site_of).unwrap_or_default(),
            30.0,
            room,
            self.theme.faint(0.55),
            centred,
        )?);
        Ok(labels)
    }

    /// The title as large as it fits, with what follows a colon as a subtitle.
    pub fn cover(&mut self, title: &str) -> Result<Vec<Label>> {
        let (theme, layout) = (self.theme, self.theme.layout);
        let (main, subtitle) = title.split_once(": ").unwrap_or((title, ""));
        let room = layout.strip(170, if subtitle.is_empty() { 850 } else { 660 });
        let mut labels = self.headline(main, 200.0, room, theme.text)?;
        let below = Rect { top: bottom_of(&labels, room) + 36, bottom: layout.foot().top, ..room };
        labels.extend(self.headline(subtitle, 58.0, below, theme.numbers)?);
        let mut labels = self.ruled(labels);
        labels.extend(self.logo()?.into_iter().chain(self.handle()?));
        Ok(labels)
    }

    /// The title, and where to read the paper. Without an address it is the title alone.
    pub fn end_card(
        &mut self,
        title: &str,
        invitation: Option<&str>,
        link: Option<&str>,
    ) -> Result<Vec<Label>> {
        let (theme, layout) = (self.theme, self.theme.layout);
        let room = layout.strip(200, if link.is_some() { 520 } else { 800 });
        let mut labels =
            self.headline(title, if link.is_some() { 104.0 } else { 140.0 }, room, theme.text)?;
        let address = link
            .and_then(|link| link.split_once("://"))
            .map_or("", |(_, rest)| rest.trim_start_matches("www."));
        let (site, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        for (text, size, gap, height, colour) in [
            (invitation.unwrap_or_default(), 48.0, 64, 60, theme.faint(0.72)),
            (site, 110.0, if invitation.is_some() { 8 } else { 64 }, 116, theme.numbers),
            (path.trim_end_matches('/'), 44.0, 12, 112, theme.numbers),
        ] {
            let top = bottom_of(&labels, room) + gap;
            labels.extend(self.headline(
                text,
                size,
                Rect { top, bottom: top + height, ..room },
                colour,
            )?);
        }
        Ok(self.ruled(labels))
    }

    /// One line from the left of `room`, at `size` or as much less as it needs.
    pub fn line(
        &mut self,
        text: &str,
        size: f32,
        room: Rect,
        colour: Colour,
    ) -> Result<Vec<Label>> {
        let width = self.typesetter.shape(text, setting(text, 0.0))?.width;
        let size = size.min(room.width() as f32 * 0.98 / width);
        self.paragraph(text, size, room, colour, false)
    }

    /// A text at `largest`, or as much less as it needs to fit whole.
    fn headline(
        &mut self,
        text: &str,
        largest: f32,
        room: Rect,
        colour: Colour,
    ) -> Result<Vec<Label>> {
        let mut size = largest.min(room.width() as f32 * 0.98 / self.widest_word(text, largest)?);
        while size > 30.0 && self.wrap(text, size, room.width(), 0)?.len() > rows(room, size) {
            size *= 0.95;
        }
        self.paragraph(text, size, room, colour, self.theme.centred)
    }

    /// Moves a block of labels down to the middle of the stage, under a short rule.
    fn ruled(&self, mut labels: Vec<Label>) -> Vec<Label> {
        let layout = self.theme.layout;
        let block = Rect::round(labels.iter().map(Label::area));
        let down = (layout.foot().top - block.bottom).max(0) / 2;
        labels
            .iter_mut()
            .for_each(|label| label.sprite.area = label.sprite.area.shifted((0, down)));
        let left =
            if self.theme.centred { layout.width as i32 / 2 - 70 } else { layout.stage.left };
        let rule = Rect::sized(left, block.top + down - 64, 140, 18);
        labels.push(Label { sprite: Sprite::rounded(rule, 9), colour: self.theme.numbers });
        labels
    }

    fn logo(&self) -> Result<Option<Label>> {
        let strip = self.theme.layout.title();
        let room = Rect { left: strip.right - 200, bottom: strip.top + 88, ..strip };
        let logo = self.theme.logo.as_deref().map(|path| load_logo(path, room)).transpose()?;
        Ok(logo.map(|sprite| Label { sprite, colour: self.theme.text }))
    }

    fn handle(&mut self) -> Result<Option<Label>> {
        let foot = self.theme.layout.foot();
        let room = Rect { left: foot.right - 400, top: foot.top + 48, ..foot };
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
        let size = size.min(room.width() as f32 * 0.99 / self.widest_word(text, size)?);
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

    /// In ems.
    fn widest_word(&mut self, text: &str, size: f32) -> Result<f32> {
        let text: String = text.graphemes(true).take(LONGEST).collect();
        let line = self.typesetter.shape(&text, setting(&text, size))?;
        let (mut at, mut widest) = (0, 0.01f32);
        for word in unbreakable(&text) {
            widest = widest.max(line.width_of(at..at + word.trim_end().len()));
            at += word.len();
        }
        Ok(widest)
    }

    /// Fills lines of `width` pixels, breaking only between words.
    /// If there are at `most` so many, they are evened out.
    fn wrap(&mut self, text: &str, size: f32, width: i32, most: usize) -> Result<Vec<String>> {
        let setting = setting(text, size);
        let text: String = text.graphemes(true).take(LONGEST).collect();
        let line = self.typesetter.shape(&text, setting)?;
        let fits = |bytes: Range<usize>, width: i32| line.width_of(bytes) * size <= width as f32;
        let fill = |measure: i32| {
            let mut lines = Vec::new();
            let (mut start, mut end) = (0, 0);
            for word in unbreakable(&text) {
                if !fits(start..end + word.trim_end().len(), measure) {
                    lines.push(text[std::mem::replace(&mut start, end)..end].trim());
                }
                end += word.len();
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

/// The runs that no line ends inside: words up to a space, hyphen or slash, and each character of unspaced writing.
fn unbreakable(text: &str) -> Vec<&str> {
    let (mut runs, mut start, mut before) = (Vec::new(), 0, "");
    for (at, grapheme) in text.grapheme_indices(true) {
        // The space in "3 500 000" is inside a figure.
        let is_group = grapheme.starts_with(char::is_numeric)
            && text[..at].trim_end().ends_with(char::is_numeric);
        let after_joint =
            before.ends_with(|c: char| c.is_whitespace() || "-‐–—/".contains(c) || is_unspaced(c));
        let opens = grapheme.starts_with(|c: char| {
            c.is_alphanumeric()
                || (before.trim().is_empty() && !c.is_whitespace() && !"%€".contains(c))
        });
        if at > 0 && opens && !is_group && (after_joint || grapheme.starts_with(is_unspaced)) {
            runs.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        before = grapheme;
    }
    runs.push(&text[start..]);
    runs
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

fn bottom_of(labels: &[Label], room: Rect) -> i32 {
    labels.last().map_or(room.top, |label| label.area().bottom)
}
