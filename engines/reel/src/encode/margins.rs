//! The plain rows above and below the words, which the encoder is never given.
//!
//! Half of an upright frame is one flat colour. Only the band between is encoded, and it becomes the
//! middle slice of a taller picture whose other two slices are written here. A motion vector that
//! leaves the band finds the same flat colour that the encoder took to lie beyond its edge.

use std::ops::Range;

use super::bits::Writer;
use crate::picture::{Layout, Yuv};

/// The side of a macroblock.
const BLOCK: usize = 16;

#[derive(Debug, Clone)]
pub struct Margins {
    /// The rows of pixels that are encoded. Its first and last are flat.
    pub band: Range<usize>,
    /// Of the whole frame.
    pub height: usize,
    pub colour: Yuv,
}

impl Margins {
    /// `None` if the frame has no whole row of macroblocks to spare at both ends.
    pub fn of(layout: &Layout, colour: Yuv) -> Option<Self> {
        let band = (layout.safe.top as usize - 1) / BLOCK * BLOCK
            ..(layout.safe.bottom as usize + 1).next_multiple_of(BLOCK);
        let fits =
            layout.height.is_multiple_of(BLOCK) && band.start > 0 && band.end < layout.height;
        fits.then_some(Self { band, height: layout.height, colour })
    }

    /// The rows of macroblocks above the band, down to its end, and in all.
    pub fn block_rows(&self) -> [u32; 3] {
        [self.band.start, self.band.end, self.height].map(|rows| (rows / BLOCK) as u32)
    }

    /// The data of an intra slice of `count` flat macroblocks: one given sample by sample, and the rest predicted from it.
    pub fn write_flat(&self, bits: &mut Writer, count: u32, columns: u32) {
        bits.golomb(25); // mb_type: I_PCM
        bits.align();
        for (sample, samples) in [(self.colour.y, 256), (self.colour.u, 64), (self.colour.v, 64)] {
            (0..samples).for_each(|_| bits.fixed(8, sample.into()));
        }
        for block in 1..count {
            bits.golomb(3); // mb_type: I_16x16, the mean of its neighbours, no residual
            bits.golomb(0); // intra_chroma_pred_mode: the same
            bits.golomb(0); // mb_qp_delta
            // coeff_token for no coefficients, whose code depends on how many the neighbours have.
            if block == 1 || block == columns { bits.fixed(6, 3) } else { bits.fixed(1, 1) }
        }
    }
}
