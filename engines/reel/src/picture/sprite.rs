//! Rectangles, and the ready-drawn shapes that frames are assembled from.

use super::colour::{Colour, Yuv};

/// Pixels from `left` and `top` up to, but not including, `right` and `bottom`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn sized(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub const fn width(self) -> i32 {
        self.right - self.left
    }

    pub const fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn shifted(self, (x, y): (i32, i32)) -> Self {
        Self::sized(self.left + x, self.top + y, self.width(), self.height())
    }

    /// The part that is also in `other`.
    pub fn within(self, other: Self) -> Self {
        self.combine(other, i32::max, i32::min)
    }

    /// The smallest rectangle that holds all of `areas`.
    pub fn round(areas: impl IntoIterator<Item = Self>) -> Self {
        let areas = areas.into_iter().filter(|area| !area.is_empty());
        areas.reduce(|all, area| all.combine(area, i32::min, i32::max)).unwrap_or_default()
    }

    /// Takes the top left corner by `near` and the bottom right by `far`.
    pub fn combine(
        self,
        other: Self,
        near: impl Fn(i32, i32) -> i32,
        far: impl Fn(i32, i32) -> i32,
    ) -> Self {
        Self {
            left: near(self.left, other.left),
            top: near(self.top, other.top),
            right: far(self.right, other.right),
            bottom: far(self.bottom, other.bottom),
        }
    }

    pub fn zoomed(self, scale: f32, (x, y): (i32, i32)) -> Self {
        let from =
            |edge: i32, centre: i32| centre + ((edge - centre) as f32 * scale).round() as i32;
        Self {
            left: from(self.left, x),
            top: from(self.top, y),
            right: from(self.right, x),
            bottom: from(self.bottom, y),
        }
    }
}

/// A shape at its resting place on the frame.
#[derive(Debug)]
pub struct Sprite {
    pub area: Rect,
    /// How much of each pixel it covers, row by row.
    pub cover: Vec<u8>,
    /// The pixels that have a colour of their own (emoji, a logo). Empty when none has.
    pub tints: Vec<Option<Yuv>>,
}

/// Sprites are compared by identity, so that spotting a repeated frame costs nothing.
impl PartialEq for Sprite {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Sprite {
    pub fn blank(area: Rect) -> Self {
        let area = if area.is_empty() { Rect::default() } else { area };
        Self { area, cover: vec![0; (area.width() * area.height()) as usize], tints: Vec::new() }
    }

    /// A filled rectangle with round corners.
    pub fn rounded(area: Rect, radius: i32) -> Self {
        let mut sprite = Self::blank(area);
        sprite.cover.fill(255);
        let (width, height) = (sprite.area.width(), sprite.area.height());
        let radius = radius.min(width / 2).min(height / 2);
        for (x, y) in (0..radius).flat_map(|y| (0..radius).map(move |x| (x, y))) {
            let distance = ((radius - x) as f32 - 0.5).hypot((radius - y) as f32 - 0.5);
            let cover = ((radius as f32 + 0.5 - distance) * 255.0) as u8;
            for (x, y) in
                [(x, y), (width - 1 - x, y), (x, height - 1 - y), (width - 1 - x, height - 1 - y)]
            {
                sprite.cover[(y * width + x) as usize] = cover;
            }
        }
        sprite
    }

    /// Adds an image that lies within this sprite: one byte of coverage a pixel, or four of RGBA.
    pub fn paste(&mut self, area: Rect, pixels: &[u8]) {
        if area.is_empty() {
            return;
        }
        let width = area.width() as usize;
        let is_colour = pixels.len() == width * area.height() as usize * 4;
        if is_colour {
            self.tints.resize(self.cover.len(), None);
        }
        let rows = pixels.chunks_exact(if is_colour { width * 4 } else { width });
        for (y, row) in (area.top..area.bottom).zip(rows) {
            let from =
                ((y - self.area.top) * self.area.width() + area.left - self.area.left) as usize;
            if !is_colour {
                self.cover[from..]
                    .iter_mut()
                    .zip(row)
                    .for_each(|(cover, more)| *cover = cover.saturating_add(*more));
                continue;
            }
            for (at, &[red, green, blue, alpha]) in (from..).zip(row.as_chunks().0) {
                if alpha > self.cover[at] {
                    (self.cover[at], self.tints[at]) =
                        (alpha, Some(Colour([red, green, blue]).yuv()));
                }
            }
        }
    }

    /// A copy scaled about `centre`, for the few frames in which a card grows into place.
    pub fn zoomed(&self, scale: f32, centre: (i32, i32)) -> Self {
        let mut copy = Self::blank(self.area.zoomed(scale, centre));
        let (width, height) = (self.area.width(), self.area.height());
        // For each new row or column: the two old ones it falls between, and the second's share of 256.
        let between = |new: i32, old: i32| -> Vec<(usize, usize, u32)> {
            let source = |n: i32| ((2 * n + 1) * old * 128 / new - 128).max(0);
            (0..new)
                .map(source)
                .map(|at| {
                    (at as usize >> 8, ((at >> 8) + 1).min(old - 1) as usize, at as u32 & 255)
                })
                .collect()
        };
        let columns = between(copy.area.width(), width);
        let rows = copy.cover.chunks_exact_mut(columns.len().max(1));
        for (row, (upper, lower, down)) in rows.zip(between(copy.area.height(), height)) {
            let (upper, lower) = (upper * width as usize, lower * width as usize);
            for (pixel, &(left, right, across)) in row.iter_mut().zip(&columns) {
                let along = |row: usize| {
                    u32::from(self.cover[row + left]) * (256 - across)
                        + u32::from(self.cover[row + right]) * across
                };
                *pixel = ((along(upper) * (256 - down) + along(lower) * down) >> 16) as u8;
            }
            if !self.tints.is_empty() {
                copy.tints.extend(columns.iter().map(|&(left, right, _)| {
                    self.tints[upper + left].or(self.tints[lower + right])
                }));
            }
        }
        copy
    }
}
