//! Saving text back in the form that it was read in.

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::Form;

impl Form {
    /// A whole file in this form. Text that its encoding cannot hold is saved as UTF-8.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let whole = if self.bom { format!("\u{feff}{text}") } else { text.to_owned() };
        match self.encode_part(&whole) {
            (bytes, false) => bytes,
            _ => whole.replace('\n', self.line_end).into_bytes(),
        }
    }

    /// Markdown to append to a file in this form. What its encoding lacks, such as a star,
    /// becomes a character reference.
    pub fn encode_markdown(self, text: &str) -> Vec<u8> {
        self.encode_part(text).0
    }

    /// The bytes, and whether they needed character references.
    fn encode_part(self, text: &str) -> (Vec<u8>, bool) {
        let text = text.replace('\n', self.line_end);
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let unit = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return (text.encode_utf16().flat_map(unit).collect(), false);
        }
        let (bytes, _, referenced) = self.encoding.encode(&text);
        (bytes.into_owned(), referenced)
    }
}
