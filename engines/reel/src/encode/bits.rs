//! The bit fields of H.264: fixed-width, Exp-Golomb, and the escaping of start codes.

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
pub struct Writer(Vec<bool>);

impl Writer {
    /// Writes the low `width` bits of `value`.
    pub fn fixed(&mut self, width: u32, value: u32) {
        self.0.extend((0..width).rev().map(|shift| value >> shift & 1 == 1));
    }

    pub fn golomb(&mut self, value: u32) {
        let coded = value.saturating_add(1);
        self.fixed(coded.ilog2(), 0);
        self.fixed(coded.ilog2() + 1, coded);
    }

    /// The bytes, ended by the stop bit.
    pub fn finish(mut self) -> Vec<u8> {
        self.0.push(true);
        self.0.resize(self.0.len().next_multiple_of(8), false);
        let byte = |bits: &[bool]| bits.iter().fold(0, |byte, bit| byte << 1 | u8::from(*bit));
        self.0.chunks(8).map(byte).collect()
    }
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
