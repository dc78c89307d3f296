//! A contact sheet: the safe area of many frames, small, in one PNG.

use substrate::{Error, Result};
use tiny_skia::{IntSize, Pixmap};

use super::canvas::Canvas;
use super::colour::{Colour, Yuv};
use super::sprite::Rect;

const WIDEST: usize = 1950;
/// Each pixel of the sheet stands for a square of this side.
const SHRINK: usize = 4;
const GAP: usize = 6;
const MOUNT: [u8; 4] = [70, 70, 76, 255];

pub struct Sheet {
    safe: Rect,
    width: usize,
    pixels: Vec<[u8; 4]>,
    cells: usize,
}

impl Sheet {
    pub fn new(safe: Rect) -> Self {
        let column = safe.width() as usize / SHRINK + GAP;
        Self { safe, width: WIDEST / column * column + GAP, pixels: Vec::new(), cells: 0 }
    }

    pub fn add(&mut self, canvas: &Canvas) {
        let cell = (self.safe.width() as usize / SHRINK, self.safe.height() as usize / SHRINK);
        let columns = self.width / (cell.0 + GAP);
        let (left, top) = (
            GAP + self.cells % columns * (cell.0 + GAP),
            GAP + self.cells / columns * (cell.1 + GAP),
        );
        self.pixels.resize((top + cell.1 + GAP) * self.width, MOUNT);
        self.cells += 1;
        for y in 0..cell.1 {
            // Most of a frame is flat colour, so the last conversion usually serves again.
            let mut last: Option<(Yuv, Colour)> = None;
            for (x, pixel) in
                self.pixels[(top + y) * self.width + left..][..cell.0].iter_mut().enumerate()
            {
                let sample = canvas.average(
                    self.safe.left as usize + x * SHRINK,
                    self.safe.top as usize + y * SHRINK,
                    SHRINK,
                );
                let colour = last
                    .filter(|(known, _)| *known == sample)
                    .map_or_else(|| sample.colour(), |(_, colour)| colour);
                last = Some((sample, colour));
                *pixel = [colour.0[0], colour.0[1], colour.0[2], 255];
            }
        }
    }

    pub fn png(self) -> Result<Vec<u8>> {
        let size = IntSize::from_wh(self.width as u32, (self.pixels.len() / self.width) as u32);
        let image = size.and_then(|size| Pixmap::from_vec(self.pixels.into_flattened(), size));
        image
            .and_then(|image| image.encode_png().ok())
            .ok_or_else(|| Error::bad_item("there are no cards to show"))
    }
}
