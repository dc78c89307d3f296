//! The built-in themes, and the operator's changes to them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use substrate::{Error, Result, files};
use tiny_skia::{FilterQuality, Pixmap, PixmapPaint, Transform};

use super::colour::Colour;
use super::layout::{Aspect, Layout};
use super::sprite::{Rect, Sprite};
use crate::script::Tone;

const LOGO_LIMIT: u64 = 16 << 20;
const LOGO_MEGAPIXELS: u64 = 25;

/// The `theme` key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum ThemeName {
    #[default]
    Night,
    Paper,
    Signal,
}

impl TryFrom<String> for ThemeName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "night" => Ok(Self::Night),
            "paper" => Ok(Self::Paper),
            "signal" => Ok(Self::Signal),
            _ => Err(Error::usage(format!("{name:?} is not night, paper or signal"))),
        }
    }
}

/// The `[style]` table: whatever is set here replaces that part of the theme.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    background: Option<Colour>,
    background_image: Option<PathBuf>,
    text: Option<Colour>,
    numbers: Option<Colour>,
    names: Option<Colour>,
    highlight: Option<Colour>,
    font: Option<PathBuf>,
    logo: Option<PathBuf>,
    handle: Option<String>,
}

/// Everything that decides how a reel looks.
#[derive(Debug, Clone)]
pub struct Theme {
    pub layout: Layout,
    pub background: Colour,
    pub background_image: Option<PathBuf>,
    pub text: Colour,
    pub numbers: Colour,
    pub names: Colour,
    pub highlight: Colour,
    pub marker: Marker,
    pub centred: bool,
    pub font: Option<PathBuf>,
    pub logo: Option<PathBuf>,
    pub handle: Option<String>,
}

/// The shape that follows the spoken word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// A block behind the whole word.
    Block,
    /// A highlighter's stroke across its lower half.
    Stroke,
}

impl Theme {
    pub fn new(name: ThemeName, aspect: Aspect, style: Style) -> Self {
        let (colours, marker, centred) = match name {
            ThemeName::Night => {
                ([0x000000, 0xffffff, 0xdfff3c, 0x8fe3ff, 0x3d2bff], Marker::Block, false)
            }
            ThemeName::Paper => {
                ([0xf5f0e6, 0x16130f, 0xd42a12, 0x1740c9, 0xffd84a], Marker::Stroke, false)
            }
            ThemeName::Signal => {
                ([0x1b2ee8, 0xffffff, 0xffe14a, 0x86ffd6, 0x070b3d], Marker::Block, true)
            }
        };
        let [background, text, numbers, names, highlight] = colours.map(Colour::hex);
        Self {
            layout: Layout::of(aspect),
            background_image: style.background_image,
            background: style.background.unwrap_or(background),
            text: style.text.unwrap_or(text),
            numbers: style.numbers.unwrap_or(numbers),
            names: style.names.unwrap_or(names),
            highlight: style.highlight.unwrap_or(highlight),
            marker,
            centred,
            font: style.font,
            logo: style.logo,
            handle: style.handle.filter(|handle| !handle.trim().is_empty()),
        }
    }

    pub fn ink(&self, tone: Tone) -> Colour {
        match tone {
            Tone::Minor | Tone::Plain => self.text,
            Tone::Name => self.names,
            Tone::Number => self.numbers,
        }
    }

    /// The text colour at `strength`, from 0 (the background) to 1.
    pub fn faint(&self, strength: f32) -> Colour {
        self.background.towards(self.text, strength)
    }
}

/// From the header, since a small file can unpack to more than the memory holds.
fn png_size(png: &[u8]) -> Option<(u64, u64)> {
    let header = png.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?;
    let side = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?).into());
    Some((side(0)?, side(4)?))
}

/// Reads a PNG and fits it into the top right corner of `room`.
pub fn load_logo(path: &Path, room: Rect) -> Result<Sprite> {
    let hint = "set `style.logo` to a PNG file, or remove the key";
    let unusable = |cause: &dyn Display| {
        Error::attention(format!("cannot use the logo {}: {cause}", path.display())).hint(hint)
    };
    let png = files::read(path, LOGO_LIMIT).map_err(|e| e.context("`style.logo`").hint(hint))?;
    let (width, height) = png_size(&png).ok_or_else(|| unusable(&"it is not a PNG"))?;
    if width * height > LOGO_MEGAPIXELS * 1_000_000 {
        let cause = format!("{width}×{height} is over the limit of {LOGO_MEGAPIXELS} megapixels");
        return Err(unusable(&cause).hint("scale it down"));
    }
    let mut image = Pixmap::decode_png(&png).map_err(|cause| unusable(&cause))?;
    let scale = (room.width() as f32 / image.width() as f32)
        .min(room.height() as f32 / image.height() as f32);
    let [width, height] =
        [image.width(), image.height()].map(|side| ((side as f32 * scale) as u32).max(1));
    // Shrinking by at most half at a time keeps thin lines from dropping out.
    while (image.width(), image.height()) != (width, height) {
        let next = Pixmap::new(width.max(image.width() / 2), height.max(image.height() / 2));
        let mut next = next.ok_or_else(|| unusable(&"it is too large"))?;
        let shrink = Transform::from_scale(
            next.width() as f32 / image.width() as f32,
            next.height() as f32 / image.height() as f32,
        );
        let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        next.draw_pixmap(0, 0, image.as_ref(), &paint, shrink, None);
        image = next;
    }
    let mut logo = Sprite::blank(Rect::sized(
        room.right - width as i32,
        room.top,
        width as i32,
        height as i32,
    ));
    logo.paste(logo.area, &image.take_demultiplied());
    Ok(logo)
}
