//! A contact sheet: the safe area of many frames, small, in one PNG.

use substrate::{Error, Result};
use tiny_skia::{IntSize, Pixmap};

use super::canvas::{Canvas, SAFE};
use super::colour::{Colour, Yuv};

const COLUMNS: usize = 8;
/// Each pixel of the sheet stands for a square of this side.
const SHRINK: usize = 4;
const CELL: (usize, usize) = (SAFE.width() as usize / SHRINK, SAFE.height() as usize / SHRINK);
const GAP: usize = 6;
const WIDTH: usize = COLUMNS * (CELL.0 + GAP) + GAP;
const MOUNT: [u8; 4] = [70, 70, 76, 255];

#[derive(Default)]
pub struct Sheet {
    pixels: Vec<[u8; 4]>,
    cells: usize,
}

impl Sheet {
    pub fn add(&mut self, canvas: &Canvas) {
        let (left, top) = (
            GAP + self.cells % COLUMNS * (CELL.0 + GAP),
            GAP + self.cells / COLUMNS * (CELL.1 + GAP),
        );
        self.pixels.resize((top + CELL.1 + GAP) * WIDTH, MOUNT);
        self.cells += 1;
        for y in 0..CELL.1 {
            // Most of a frame is flat colour, so the last conversion usually serves again.
            let mut last: Option<(Yuv, Colour)> = None;
            for (x, pixel) in
                self.pixels[(top + y) * WIDTH + left..][..CELL.0].iter_mut().enumerate()
            {
                let sample = canvas.average(
                    SAFE.left as usize + x * SHRINK,
                    SAFE.top as usize + y * SHRINK,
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
        let size = IntSize::from_wh(WIDTH as u32, (self.pixels.len() / WIDTH) as u32);
        let image = size.and_then(|size| Pixmap::from_vec(self.pixels.into_flattened(), size));
        image
            .and_then(|image| image.encode_png().ok())
            .ok_or_else(|| Error::bad_item("there are no cards to show"))
    }
}
