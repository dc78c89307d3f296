//! The bit fields of H.264: fixed-width, Exp-Golomb, and the escaping of start codes.

use std::ops::Range;

pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// In bits.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |value, _| {
            let bit = self.bytes.get(self.position / 8)? >> (7 - self.position % 8) & 1;
            self.position += 1;
            Some(value << 1 | u32::from(bit))
        })
    }

    pub fn golomb(&mut self) -> Option<u32> {
        let zeros = (0..31).find(|_| self.fixed(1) == Some(1))?;
        Some((1 << zeros) - 1 + self.fixed(zeros)?)
    }
}

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    /// The bits that do not yet fill a byte are the low `pending` of these.
    buffer: u64,
    pending: u32,
}

impl Writer {
    /// Writes the low `width` bits of `value`.
    pub fn fixed(&mut self, width: u32, value: u32) {
        self.buffer = self.buffer << width | u64::from(value) & ((1 << width) - 1);
        self.pending += width;
        while self.pending >= 8 {
            self.pending -= 8;
            self.bytes.push((self.buffer >> self.pending) as u8);
        }
    }

    /// Writes these bits of `source`.
    pub fn copy(&mut self, source: &[u8], mut bits: Range<usize>) {
        while !bits.is_empty() {
            let width = (8 - bits.start % 8).min(bits.len());
            self.fixed(
                width as u32,
                u32::from(source[bits.start / 8]) >> (8 - bits.start % 8 - width),
            );
            bits.start += width;
        }
    }

    /// Fills the last byte with zeros.
    pub fn align(&mut self) {
        self.fixed((8 - self.pending) % 8, 0);
    }

    pub fn golomb(&mut self, value: u32) {
        let coded = value.saturating_add(1);
        self.fixed(coded.ilog2(), 0);
        self.fixed(coded.ilog2() + 1, coded);
    }

    /// The bytes, ended by the stop bit.
    pub fn finish(mut self) -> Vec<u8> {
        self.fixed(1, 1);
        self.align();
        self.bytes
    }
}

/// How many bits of a payload come before its stop bit.
pub fn length(payload: &[u8]) -> Option<usize> {
    let last = payload.iter().rposition(|byte| *byte != 0)?;
    Some(last * 8 + 7 - payload[last].trailing_zeros() as usize)
}

/// Puts a 3 after two zeros wherever the next byte could make them a start code.
pub fn escape(payload: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(payload.len() + 8);
    for &byte in payload {
        if byte <= 3 && escaped.ends_with(&[0, 0]) {
            escaped.push(3);
        }
        escaped.push(byte);
    }
    escaped
}

pub fn unescape(escaped: &[u8]) -> Vec<u8> {
    let is_escape = |at: usize| escaped[at] == 3 && escaped[..at].ends_with(&[0, 0]);
    (0..escaped.len()).filter(|at| !is_escape(*at)).map(|at| escaped[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_and_escapes_match_the_standard() {
        let mut bits = Writer::default();
        [0, 1, 4].into_iter().for_each(|value| bits.golomb(value));
        let bytes = bits.finish();
        assert_eq!(bytes, [0b1010_0010, 0b1100_0000]);
        let mut bits = Reader::new(&bytes);
        assert_eq!([bits.golomb(), bits.golomb(), bits.golomb()], [0, 1, 4].map(Some));
        assert_eq!(Reader::new(&[0; 8]).golomb(), None);

        let (plain, escaped) = ([0, 0, 0, 0, 3, 0, 0, 4], [0, 0, 3, 0, 0, 3, 3, 0, 0, 4]);
        assert_eq!(escape(&plain), escaped);
        assert_eq!(unescape(&escaped), plain);
    }
}
