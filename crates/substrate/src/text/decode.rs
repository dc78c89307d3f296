//! Text as people save it: any common encoding and line end in, and the same form back out.

use std::collections::BTreeSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::pattern;

/// The largest text file that any engine reads.
pub const TEXT_LIMIT: u64 = 16 * 1024 * 1024;

/// How the files open that word processors save by default, whatever name they were given.
const DOCUMENTS: [(&[u8], &str); 4] = [
    (br"{\rtf", "rich text (RTF)"),
    (b"%PDF-", "a PDF"),
    (b"PK\x03\x04", "a Word, Pages, OpenDocument or zip file"),
    (b"\xD0\xCF\x11\xE0", "an old Word or Excel file"),
];

/// Decodes `bytes` to text with `\n` line ends and no byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    decode_as(bytes, None)
}

/// As [`decode`], for bytes that came with a `charset`: a label, or a whole `Content-Type`.
pub fn decode_as(bytes: &[u8], charset: Option<&str>) -> Result<Decoded, DecodeError> {
    if bytes.len() as u64 > TEXT_LIMIT {
        return Err(DecodeError::TooLarge);
    }
    if let Some((_, kind)) = DOCUMENTS.iter().find(|(opening, _)| bytes.starts_with(opening)) {
        return Err(DecodeError::Document(kind));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes, charset), 0));
    if encoding != UTF_16LE && encoding != UTF_16BE && bytes.contains(&0) {
        return Err(DecodeError::Binary);
    }
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        return Err(DecodeError::Damaged { line, encoding: encoding.name() });
    }
    if text.contains('\0') {
        return Err(DecodeError::Binary);
    }
    let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(Decoded { text, form: Form { encoding, bom: mark > 0, line_end } })
}

/// The encoding of bytes without a byte order mark. The detector knows neither UTF-16 nor
/// damaged UTF-8, both of which it would turn to garble, so those are told first.
fn guess(bytes: &[u8], charset: Option<&str>) -> &'static Encoding {
    let stated = charset.and_then(named).or_else(|| declared(bytes));
    match (bytes, stated.filter(|stated| *stated != UTF_8)) {
        ([1..=255, 0, 1..=255, 0, ..], _) => UTF_16LE,
        ([0, 1..=255, 0, 1..=255, ..], _) => UTF_16BE,
        // Servers and saved pages often name an old encoding for what is now UTF-8.
        (_, Some(stated)) if bytes.is_ascii() || str::from_utf8(bytes).is_err() => {
            if bytes.contains(&0) { stated } else { stated.output_encoding() }
        }
        _ if is_mostly_utf8(bytes) => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            let guess = detector.guess(None, Utf8Detection::Deny);
            // On the evidence of a sign or two, it takes Western "£5" for Polish "Ł5".
            let [ours, western] = [guess, WINDOWS_1252]
                .map(|encoding| encoding.decode(bytes).0.chars().collect::<BTreeSet<_>>());
            if ours.difference(&western).count() > 2 { guess } else { WINDOWS_1252 }
        }
    }
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let sound =
        |chunk: std::str::Utf8Chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count();
    let stray = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    stray == 0 || bytes.utf8_chunks().map(sound).sum::<usize>() >= stray
}

fn named(charset: &str) -> Option<&'static Encoding> {
    let charset = charset.to_ascii_lowercase();
    let label = charset.rsplit("charset=").next()?.split(';').next()?;
    Encoding::for_label_no_replacement(label.trim_matches(['"', '\'', ' ']).as_bytes())
}

/// The encoding that the head of an HTML page or a feed names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(4_096)];
    if !head.trim_ascii_start().starts_with(b"<") {
        return None;
    }
    let meta =
        pattern!(r#"(?i-u)<(?:meta|\?xml)\s(?u:[^>])*(?:charset|encoding)\s*=\s*["']?([\w-]+)"#);
    named(&meta.captures(&String::from_utf8_lossy(head))?[1])
}

/// A file's text, and the form it was saved in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Decoded {
    /// With `\n` line ends.
    pub text: String,
    /// What saves it back as it was.
    pub form: Form,
}

/// Why some bytes are not usable text. Each reads as the end of "cannot read FILE: …".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// Over [`TEXT_LIMIT`].
    #[error("it is larger than the 16 MiB limit for a text file")]
    TooLarge,
    /// It has zero bytes.
    #[error("it holds binary data, not text")]
    Binary,
    /// A word processor's file, of this kind.
    #[error("it is {0}, not plain text")]
    Document(&'static str),
    /// Cut short, or with stray bytes of another encoding.
    #[error("line {line} has bytes that are not {encoding}, unlike the rest of the file")]
    Damaged {
        /// The first such line, from 1.
        line: usize,
        /// The encoding of the rest.
        encoding: &'static str,
    },
}

/// An encoding, byte order mark and line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub(super) encoding: &'static Encoding,
    pub(super) bom: bool,
    pub(super) line_end: &'static str,
}

impl Default for Form {
    fn default() -> Self {
        Self { encoding: UTF_8, bom: false, line_end: "\n" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_reads_alike_and_is_written_back_unchanged() {
        let text = "ab “café”\nend\n";
        let wide = |unit: fn(u16) -> [u8; 2], text: &str| -> Vec<u8> {
            text.encode_utf16().flat_map(unit).collect()
        };
        for bytes in [
            text.as_bytes().to_vec(),
            format!("\u{feff}{text}").replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            b"ab \x93caf\xe9\x94\r\nend\r\n".to_vec(),
            wide(u16::to_le_bytes, &format!("\u{feff}{text}")),
            wide(u16::to_be_bytes, &format!("\u{feff}{text}")),
            wide(u16::to_le_bytes, text),
        ] {
            let decoded = decode(&bytes).unwrap();
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.form.encode(&decoded.text), bytes);
        }
    }

    #[test]
    fn another_encoding_is_the_one_named_or_else_the_likeliest() {
        for (encoding, text) in [
            (encoding_rs::WINDOWS_1251, "Прилив приходит дважды в сутки"),
            (encoding_rs::SHIFT_JIS, "潮は一日に二度満ちる"),
            (encoding_rs::GBK, "潮水每天涨落两次，渔船按时出港"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0).unwrap().text, text);
        }
        for text in ["It costs £5.", "A naïve 5 µm"] {
            assert_eq!(decode(&WINDOWS_1252.encode(text).0).unwrap().text, text);
        }
        let text = "Ťažná loď";
        let saved = |text: &str| encoding_rs::ISO_8859_2.encode(text).0.into_owned();
        let page = format!("<html>\n<META Charset='latin2'>{text}");
        assert_eq!(decode(&saved(&page)).unwrap().text, page);
        let feed = format!("<?xml version='1.0' encoding=\"ISO-8859-2\"?><rss>{text}");
        assert_eq!(decode(&saved(&feed)).unwrap().text, feed);
        for charset in ["ISO-8859-2", "text/html; Charset=\"iso-8859-2\"; x=y"] {
            let page = format!("<meta charset=koi8-r>{text}");
            assert_eq!(decode_as(&saved(&page), Some(charset)).unwrap().text, page);
            assert_eq!(decode_as(text.as_bytes(), Some(charset)).unwrap().text, text);
        }
    }

    #[test]
    fn what_is_not_text_is_refused_with_the_cause() {
        assert_eq!(decode(b"%PDF\0\xff"), Err(DecodeError::Binary));
        assert_eq!(decode(br"{\rtf1\ansi Hi}"), Err(DecodeError::Document("rich text (RTF)")));
        assert_eq!(
            decode(b"\xff\xfea\0b"),
            Err(DecodeError::Damaged { line: 1, encoding: "UTF-16LE" })
        );
        assert_eq!(
            decode(b"caf\xc3\xa9\nna\xefve"),
            Err(DecodeError::Damaged { line: 2, encoding: "UTF-8" })
        );
        assert_eq!(decode(&vec![b'a'; TEXT_LIMIT as usize + 1]), Err(DecodeError::TooLarge));
    }
}
