//! Shapes a line of text and draws it into sprites.
//!
//! System fonts are read only when the theme's font lacks a character, so most reels look the same everywhere.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use cosmic_text::fontdb::{Database, FaceInfo, Source, Style};
use cosmic_text::skrifa::{FontRef, MetadataProvider};
use cosmic_text::{
    Attrs, AttrsList, BufferLine, CacheKeyFlags, Ellipsize, Family, FeatureTag, FontFeatures,
    FontSystem, Hinting, LayoutGlyph, LineEnding, Shaping, SwashCache, Weight, Wrap,
};
use substrate::{Error, Result, pattern};

use super::sprite::{Rect, Sprite};

const BUNDLED: &[u8] = include_bytes!("../../fonts/InterDisplay-ExtraBold.otf");
/// The theme's font is registered under this name and as bold, whatever it calls itself.
const FAMILY: &str = "reel";
/// The size at which lines are shaped; they are scaled when drawn.
const EM: f32 = 100.0;

pub struct Typesetter {
    fonts: FontSystem,
    /// The system's fonts, listed on first need. Only those that are needed join `fonts`, which keeps shaping quick.
    system: Option<Database>,
    rasteriser: SwashCache,
}

/// A shaped line, at no particular size.
pub struct Line {
    glyphs: Vec<LayoutGlyph>,
    /// Its advance, in ems.
    pub width: f32,
}

impl Line {
    /// The advance of part of the line, in ems.
    pub fn width_of(&self, bytes: Range<usize>) -> f32 {
        let glyphs = self.glyphs.iter().filter(|glyph| bytes.contains(&glyph.start));
        glyphs.map(|glyph| glyph.w).sum::<f32>() / EM
    }
}

/// How a text is set.
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    /// Extra space between letters, in ems.
    pub tracking: f32,
    pub right_to_left: bool,
}

impl Setting {
    /// The direction is that of the first letter of `paragraph`, even for a later line that opens otherwise.
    pub fn of(paragraph: &str, tracking: f32) -> Self {
        Self {
            tracking,
            right_to_left: pattern!(r"^\PL*[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]")
                .is_match(paragraph),
        }
    }
}

const FONT_LIMIT: u64 = 64 << 20;

impl Typesetter {
    pub fn new(font: Option<&Path>) -> Result<Self> {
        let hint = "set `style.font` to a .ttf or .otf file, or remove the key";
        let source = match font {
            Some(path) => {
                let bytes = substrate::files::read(path, FONT_LIMIT);
                Source::Binary(Arc::new(bytes.map_err(|e| e.context("`style.font`").hint(hint))?))
            }
            None => Source::Binary(Arc::new(BUNDLED)),
        };
        let mut file = Database::new();
        file.load_font_source(source);
        let unusable = || {
            Error::attention(format!("{} is not a font", font.unwrap_or(Path::new("")).display()))
                .hint(hint)
        };
        let mut face = file.faces().next().cloned().ok_or_else(unusable)?;
        face.families.iter_mut().for_each(|(name, _)| *name = FAMILY.to_owned());
        (face.weight, face.style, face.stretch) =
            (Weight::BOLD, Default::default(), Default::default());
        let mut database = Database::new();
        let id = database.push_face_info(face);
        let mut fonts = FontSystem::new_with_locale_and_db("en-US".into(), database);
        fonts.get_font(id, Weight::BOLD).ok_or_else(unusable)?;
        Ok(Self { fonts, system: None, rasteriser: SwashCache::new() })
    }

    /// Fails, naming the character, when no font has a glyph for it.
    pub fn shape(&mut self, text: &str, setting: Setting) -> Result<Line> {
        let line = self.lay_out(text, setting);
        let Some(missing) = line.glyphs.iter().find(|glyph| glyph.glyph_id == 0) else {
            return Ok(line);
        };
        let cluster = text.get(missing.start..missing.end).unwrap_or_default();
        if !self.add_fallback(cluster) {
            return Err(missing_glyph(text, missing));
        }
        self.shape(text, setting)
    }

    /// Adds the system font that best suits `cluster`, unless it is already there.
    fn add_fallback(&mut self, cluster: &str) -> bool {
        let system = self.system.get_or_insert_with(|| {
            let mut system = Database::new();
            system.load_system_fonts();
            system
        });
        let visible = pattern!(r"\p{Default_Ignorable_Code_Point}").replace_all(cluster, "");
        let covers = |data: &[u8], index| {
            FontRef::from_index(data, index)
                .is_ok_and(|font| visible.chars().all(|c| font.charmap().map(c).is_some()))
        };
        let is_new = |face: &FaceInfo| {
            self.fonts.db().faces().all(|known| known.post_script_name != face.post_script_name)
        };
        // Apple's font of last resort has a box for every character.
        let mut faces: Vec<&FaceInfo> = system.faces().filter(|face| is_new(face)).collect();
        faces.retain(|face| !face.post_script_name.contains("LastResort"));
        let is_emoji = pattern!(r"\p{Emoji_Presentation}|\x{FE0F}").is_match(cluster);
        faces.sort_by_key(|face| {
            let name = face.post_script_name.as_str();
            let is_upright = face.style == Style::Normal && !face.monospaced;
            let weight = face.weight.0.abs_diff(Weight::BOLD.0);
            (name.contains("Emoji") != is_emoji, !is_upright, !name.contains("Sans"), weight, name)
        });
        let found =
            faces.into_iter().find(|face| system.with_face_data(face.id, covers) == Some(true));
        let Some(face) = found else { return false };
        let mut database = self.fonts.db().clone();
        database.push_face_info(face.clone());
        self.fonts = FontSystem::new_with_locale_and_db("en-US".into(), database);
        true
    }

    fn lay_out(&mut self, text: &str, setting: Setting) -> Line {
        let mut attrs = Attrs::new()
            .family(Family::Name(FAMILY))
            .weight(Weight::BOLD)
            .cache_key_flags(CacheKeyFlags::DISABLE_HINTING);
        let is_simple = pattern!(r"^[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}]*$").is_match(text);
        if is_simple {
            // Contextual alternates would turn `->` into an arrow. Joined scripts need them, and take no tracking.
            let mut features = FontFeatures::new();
            features.disable(FeatureTag::new(b"calt"));
            attrs = attrs.font_features(features).letter_spacing(setting.tracking);
        }
        let direction = match (setting.right_to_left, is_simple) {
            (true, _) => "\u{200f}",
            (false, false) => "\u{200e}",
            (false, true) => "",
        };
        // The shaper takes one paragraph, so separators become as many bytes of space.
        let text = text.replace(|c: char| c.is_ascii_control(), " ").replace('\u{85}', "  ");
        let text = text.replace(['\u{2028}', '\u{2029}'], "   ");
        let mut buffer = BufferLine::new(
            format!("{direction}{text}"),
            LineEnding::None,
            AttrsList::new(&attrs),
            Shaping::Advanced,
        );
        let laid_out = buffer.layout(
            &mut self.fonts,
            EM,
            None,
            Wrap::None,
            Ellipsize::None,
            None,
            1,
            Hinting::Disabled,
        );
        let glyphs = laid_out
            .iter()
            .flat_map(|line| &line.glyphs)
            .filter(|glyph| glyph.end > direction.len());
        let mut glyphs: Vec<LayoutGlyph> = glyphs.cloned().collect();
        let left = glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
        for glyph in &mut glyphs {
            glyph.x -= left;
            glyph.start = glyph.start.saturating_sub(direction.len());
            glyph.end -= direction.len();
        }
        glyphs.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut added = 0.0;
        for glyph in &mut glyphs {
            glyph.x += added;
            let air = EM * air_after(text.get(glyph.start..).unwrap_or_default());
            glyph.w += air;
            added += air;
        }
        let width = glyphs.iter().map(|glyph| glyph.x + glyph.w).fold(1.0, f32::max) / EM;
        Line { glyphs, width }
    }

    /// Draws the glyphs for `bytes` of the line's `text`, with the line's baseline starting at the origin.
    pub fn draw(
        &mut self,
        text: &str,
        line: &Line,
        bytes: Range<usize>,
        size: f32,
    ) -> Result<Sprite> {
        let mut images = Vec::new();
        for glyph in line.glyphs.iter().filter(|glyph| bytes.contains(&glyph.start)) {
            let physical = glyph.physical((0.0, 0.0), size / EM);
            let image = self.rasteriser.get_image_uncached(&mut self.fonts, physical.cache_key);
            match image.filter(|image| !image.data.is_empty()) {
                Some(image) => {
                    let at = image.placement;
                    let area = Rect::sized(
                        physical.x + at.left,
                        physical.y - at.top,
                        at.width as i32,
                        at.height as i32,
                    );
                    images.push((area, image.data));
                }
                // Some colour fonts have a glyph that comes out blank.
                None if glyph.w > 0.0
                    && pattern!(r"^[\pL\pN\p{So}]")
                        .is_match(text.get(glyph.start..).unwrap_or("")) =>
                {
                    return Err(missing_glyph(text, glyph));
                }
                None => {}
            }
        }
        let mut sprite = Sprite::blank(Rect::round(images.iter().map(|(area, _)| *area)));
        for (area, pixels) in images {
            sprite.paste(area, &pixels);
        }
        Ok(sprite)
    }
}

/// Extra room, in ems, after the first character of `text`: for the highlight to clear the next word,
/// and so that empty brackets are not taken for the box of a missing glyph.
fn air_after(text: &str) -> f32 {
    match text.as_bytes() {
        [b' ', ..] => 0.07,
        [b'[', b']', ..] | [b'(', b')', ..] | [b'{', b'}', ..] => 0.16,
        _ => 0.0,
    }
}

fn missing_glyph(text: &str, glyph: &LayoutGlyph) -> Error {
    let character =
        text.get(glyph.start..).and_then(|rest| rest.chars().next()).unwrap_or_default();
    Error::bad_item(format!("no font can draw {character:?} (U+{:04X}) in {text:?}", u32::from(character)))
        .hint("install a font that has it (the Noto fonts cover most scripts and emoji), or set `style.font`")
}
