//! A video frame as the encoder takes it (planar 4:2:0, BT.709), and the drawing done straight onto it.

use std::ops::Range;

use super::colour::{Colour, Yuv};
use super::layout::Layout;
use super::sprite::{Rect, Sprite};

/// How much of the background colour lies over the owner's picture, of 255, so that words can be read on any.
const VEIL: u16 = 165;

/// One thing to draw. Two frames with equal marks are the same picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark<'a> {
    Block { area: Rect, radius: i32, colour: Colour, opacity: u8 },
    Stamp { sprite: &'a Sprite, colour: Colour, pose: Pose },
}

/// How a sprite departs from its resting place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub shift: (i32, i32),
    pub opacity: u8,
    /// A scale, and the point that it leaves in place.
    pub zoom: Option<(f32, (i32, i32))>,
    /// Nothing shows from this row down.
    pub floor: i32,
}

impl Pose {
    pub const REST: Self = Self { shift: (0, 0), opacity: 255, zoom: None, floor: i32::MAX };

    /// Where something that rests at `area` shows.
    pub fn apply(&self, area: Rect) -> Rect {
        let area = self
            .zoom
            .map_or(area, |(scale, centre)| area.zoomed(scale, centre))
            .shifted(self.shift);
        Rect { bottom: area.bottom.min(self.floor), ..area }
    }
}

impl Mark<'_> {
    /// Where it puts ink.
    pub fn reach(&self) -> Rect {
        match self {
            Self::Block { area, .. } => *area,
            Self::Stamp { sprite, pose, .. } => pose.apply(sprite.area),
        }
    }
}

pub struct Canvas {
    pub layout: Layout,
    planes: Vec<u8>,
    /// The frame with nothing on it.
    backdrop: Vec<u8>,
}

impl Canvas {
    /// `picture` is a whole frame with a fourth plane for its opacity.
    pub fn new(layout: Layout, background: Colour, picture: Option<&[u8]>) -> Self {
        let (Yuv { y, u, v }, luma) = (background.yuv(), layout.width * layout.height);
        let mut backdrop = [vec![y; luma], vec![u; luma / 4], vec![v; luma / 4]].concat();
        if let Some((colours, opacity)) = picture.map(|picture| picture.split_at(backdrop.len())) {
            for (at, (under, over)) in backdrop.iter_mut().zip(colours).enumerate() {
                let half = layout.width / 2;
                let chroma = at.checked_sub(luma).map(|at| at % (luma / 4));
                let pixel = chroma.map_or(at, |at| at / half * 2 * layout.width + at % half * 2);
                *under = mix(*under, *over, u16::from(opacity[pixel]) * (255 - VEIL) / 255);
            }
        }
        Self { layout, planes: backdrop.clone(), backdrop }
    }

    /// The Y, U and V planes, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.planes
    }

    /// These rows of each plane. Both ends are even.
    pub fn rows(&self, rows: &Range<usize>) -> [&[u8]; 3] {
        self.plane_starts().map(|(start, step)| {
            let width = self.layout.width / step;
            &self.planes[start..][rows.start / step * width..rows.end / step * width]
        })
    }

    /// Where each plane starts, and how many pixels of the frame a side of its samples spans.
    fn plane_starts(&self) -> [(usize, usize); 3] {
        let luma = self.layout.width * self.layout.height;
        [(0, 1), (luma, 2), (luma + luma / 4, 2)]
    }

    /// The mean brightness of a square, with the hue at its centre.
    pub fn average(&self, left: usize, top: usize, side: usize) -> Yuv {
        let width = self.layout.width;
        let mut sum = 0;
        for y in top..top + side {
            for luma in &self.planes[y * width + left..][..side] {
                sum += usize::from(*luma);
            }
        }
        let chroma = (top + side / 2) / 2 * (width / 2) + (left + side / 2) / 2;
        let [_, (blue, _), (red, _)] = self.plane_starts();
        Yuv {
            y: (sum / (side * side)) as u8,
            u: self.planes[blue + chroma],
            v: self.planes[red + chroma],
        }
    }

    /// Replaces the picture with these marks, drawn in order.
    pub fn draw(&mut self, marks: &[Mark]) {
        self.repaint(self.layout.safe, marks);
    }

    /// The same, given the marks that are `shown` now. Only what differs is drawn again.
    pub fn update(&mut self, shown: &[Mark], marks: &[Mark]) {
        let changed = shown
            .iter()
            .filter(|mark| !marks.contains(mark))
            .chain(marks.iter().filter(|mark| !shown.contains(mark)));
        let mut areas: Vec<Rect> =
            changed.map(Mark::reach).filter(|area| !area.is_empty()).collect();
        areas.sort_by_key(|area| area.top);
        areas.dedup_by(|below, above| {
            let overlaps = below.top < above.bottom;
            if overlaps {
                *above = Rect::round([*above, *below]);
            }
            overlaps
        });
        for Rect { left, top, right, bottom } in areas {
            // Four pixels share their colour, and are repainted together.
            let area = Rect {
                left: left & !1,
                top: top & !1,
                right: (right + 1) & !1,
                bottom: (bottom + 1) & !1,
            };
            self.repaint(area.within(self.layout.safe), marks);
        }
    }

    fn repaint(&mut self, area: Rect, marks: &[Mark]) {
        if area.is_empty() {
            return;
        }
        for (start, step) in self.plane_starts() {
            for y in area.top as usize / step..area.bottom as usize / step {
                let from = start + y * (self.layout.width / step) + area.left as usize / step;
                let row = from..from + area.width() as usize / step;
                self.planes[row.clone()].copy_from_slice(&self.backdrop[row]);
            }
        }
        for mark in marks {
            let seen = mark.reach().within(area);
            match *mark {
                _ if seen.is_empty() => {}
                Mark::Block { area, radius, colour, opacity } => {
                    self.blend(
                        &Sprite::rounded(area, radius),
                        colour,
                        Pose { opacity, ..Pose::REST },
                        seen,
                    );
                }
                Mark::Stamp { sprite, colour, pose } => match pose.zoom {
                    Some((scale, centre)) => {
                        self.blend(&sprite.zoomed(scale, centre), colour, pose, seen)
                    }
                    None => self.blend(sprite, colour, pose, seen),
                },
            }
        }
    }

    fn blend(&mut self, sprite: &Sprite, colour: Colour, pose: Pose, seen: Rect) {
        let ink = colour.yuv();
        // With one ink the loops have no branch, and the compiler does many pixels at a time.
        if sprite.tints.is_empty() {
            self.blend_with(sprite, pose, seen, |_| ink);
        } else {
            self.blend_with(sprite, pose, seen, |at| sprite.tints[at].unwrap_or(ink));
        }
    }

    fn blend_with(&mut self, sprite: &Sprite, pose: Pose, seen: Rect, ink: impl Fn(usize) -> Yuv) {
        let placed = sprite.area.shifted(pose.shift);
        let stride = self.layout.width;
        let (luma, chroma) = self.planes.split_at_mut(stride * self.layout.height);
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        let opacity = u16::from(pose.opacity) + 1;
        let (left, width) = (seen.left as usize, seen.width() as usize);
        // Coverage summed over two rows, from an even column: each pair of these shares one chroma sample.
        let mut sums = vec![0u16; (left % 2 + width).next_multiple_of(2)];
        for y in seen.top..seen.bottom {
            let from = ((y - placed.top) * placed.width() + seen.left - placed.left) as usize;
            let row = &mut luma[y as usize * stride + left..][..width];
            let (cover, sum) = (&sprite.cover[from..][..width], &mut sums[left % 2..][..width]);
            for x in 0..width {
                let alpha = (u16::from(cover[x]) * opacity) >> 8;
                row[x] = mix(row[x], ink(from + x).y, alpha);
                sum[x] += alpha;
            }
            if y % 2 == 0 && y + 1 < seen.bottom {
                continue;
            }
            let (at, pairs) = (y as usize / 2 * (stride / 2) + left / 2, sums.as_chunks::<2>().0);
            let (blue, red) = (&mut blue[at..][..pairs.len()], &mut red[at..][..pairs.len()]);
            for x in 0..pairs.len() {
                let (colour, alpha) =
                    (ink(from + (2 * x).min(width - 1)), (pairs[x][0] + pairs[x][1]) / 4);
                blue[x] = mix(blue[x], colour.u, alpha);
                red[x] = mix(red[x], colour.v, alpha);
            }
            sums.fill(0);
        }
    }
}

/// `alpha` is of 255.
#[inline(always)]
fn mix(under: u8, over: u8, alpha: u16) -> u8 {
    let alpha = alpha + (alpha >> 7);
    ((under as u16 * (256 - alpha) + over as u16 * alpha + 128) >> 8) as u8
}
