//! A video frame as the encoder takes it (planar 4:2:0, BT.709), and the drawing done straight onto it.

use super::colour::{Colour, Yuv};
use super::sprite::{Rect, Sprite};

pub const WIDTH: usize = 1080;
pub const HEIGHT: usize = 1920;
/// The part of the frame that no platform covers with its own buttons and captions.
pub const SAFE: Rect = Rect { left: 66, top: 270, right: 1014, bottom: 1248 };

const LUMA: usize = WIDTH * HEIGHT;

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
    pub clip: Rect,
}

impl Pose {
    pub const REST: Self = Self { shift: (0, 0), opacity: 255, zoom: None, clip: SAFE };
}

pub struct Canvas {
    planes: Vec<u8>,
    background: Yuv,
}

impl Canvas {
    pub fn new(background: Colour) -> Self {
        let background = background.yuv();
        let planes =
            [vec![background.y; LUMA], vec![background.u; LUMA / 4], vec![background.v; LUMA / 4]]
                .concat();
        Self { planes, background }
    }

    /// The Y, U and V planes, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.planes
    }

    /// The mean brightness of a square, with the hue at its centre.
    pub fn average(&self, left: usize, top: usize, side: usize) -> Yuv {
        let mut sum = 0;
        for y in top..top + side {
            for luma in &self.planes[y * WIDTH + left..][..side] {
                sum += usize::from(*luma);
            }
        }
        let chroma = LUMA + (top + side / 2) / 2 * (WIDTH / 2) + (left + side / 2) / 2;
        Yuv {
            y: (sum / (side * side)) as u8,
            u: self.planes[chroma],
            v: self.planes[chroma + LUMA / 4],
        }
    }

    /// Replaces the picture with these marks, drawn in order.
    pub fn draw(&mut self, marks: &[Mark]) {
        let (top, bottom) = (SAFE.top as usize * WIDTH, SAFE.bottom as usize * WIDTH);
        self.planes[top..bottom].fill(self.background.y);
        self.planes[LUMA..][top / 4..bottom / 4].fill(self.background.u);
        self.planes[LUMA + LUMA / 4..][top / 4..bottom / 4].fill(self.background.v);
        for mark in marks {
            match *mark {
                Mark::Block { area, radius, colour, opacity } => {
                    self.blend(
                        &Sprite::rounded(area, radius),
                        colour.yuv(),
                        Pose { opacity, ..Pose::REST },
                    );
                }
                Mark::Stamp { sprite, colour, pose } => match pose.zoom {
                    Some((scale, centre)) => {
                        self.blend(&sprite.zoomed(scale, centre), colour.yuv(), pose)
                    }
                    None => self.blend(sprite, colour.yuv(), pose),
                },
            }
        }
    }

    fn blend(&mut self, sprite: &Sprite, ink: Yuv, pose: Pose) {
        let placed = sprite.area.shifted(pose.shift);
        let seen = placed.within(pose.clip).within(SAFE);
        if seen.is_empty() || pose.opacity == 0 {
            return;
        }
        let (luma, chroma) = self.planes.split_at_mut(LUMA);
        let (blue, red) = chroma.split_at_mut(LUMA / 4);
        let opacity = u32::from(pose.opacity) + 1;
        let (left, width) = (seen.left as usize, seen.width() as usize);
        let first = |y: i32| ((y - placed.top) * placed.width() + seen.left - placed.left) as usize;
        let tint =
            |at: usize| if sprite.tints.is_empty() { ink } else { sprite.tints[at].unwrap_or(ink) };
        // Coverage summed over each 2×2 block, which shares one chroma sample.
        let mut blocks = vec![0u32; WIDTH / 2];
        for y in seen.top..seen.bottom {
            let from = first(y);
            let row = &mut luma[y as usize * WIDTH + left..][..width];
            for (x, (pixel, &cover)) in
                row.iter_mut().zip(&sprite.cover[from..from + width]).enumerate()
            {
                if cover != 0 {
                    let alpha = (u32::from(cover) * opacity) >> 8;
                    *pixel = mix(*pixel, tint(from + x).y, alpha);
                    blocks[(left + x) / 2] += alpha;
                }
            }
            if y % 2 == 0 && y + 1 < seen.bottom {
                continue;
            }
            for (block, sum) in blocks.iter_mut().enumerate().filter(|(_, sum)| **sum != 0) {
                let (at, alpha) = (y as usize / 2 * (WIDTH / 2) + block, std::mem::take(sum) / 4);
                let colour = tint(from + (block * 2).saturating_sub(left));
                blue[at] = mix(blue[at], colour.u, alpha);
                red[at] = mix(red[at], colour.v, alpha);
            }
        }
    }
}

#[inline(always)]
fn mix(under: u8, over: u8, alpha: u32) -> u8 {
    ((u32::from(under) * (255 - alpha) + u32::from(over) * alpha + 127) / 255) as u8
}
