//! Text as people save it: any common encoding and line end in, and the same form back out.

use encoding_rs::WINDOWS_1252;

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
    if bytes.len() as u64 > TEXT_LIMIT {
        return Err(DecodeError::TooLarge);
    }
    if let Some((_, kind)) = DOCUMENTS.iter().find(|(opening, _)| bytes.starts_with(opening)) {
        return Err(DecodeError::Document(kind));
    }
    let (encoding, bom, body) = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => (Encoding::Utf8, true, rest),
        [0xFF, 0xFE, rest @ ..] => (Encoding::Utf16Le, true, rest),
        [0xFE, 0xFF, rest @ ..] => (Encoding::Utf16Be, true, rest),
        [1..=255, 0, 1..=255, 0, ..] => (Encoding::Utf16Le, false, bytes),
        [0, 1..=255, 0, 1..=255, ..] => (Encoding::Utf16Be, false, bytes),
        _ => (Encoding::Utf8, false, bytes),
    };
    let (encoding, text) = match encoding {
        Encoding::Utf16Le => (encoding, utf16(body, u16::from_le_bytes)?),
        Encoding::Utf16Be => (encoding, utf16(body, u16::from_be_bytes)?),
        Encoding::Utf8 | Encoding::Legacy(_) => eight_bit(body)?,
    };
    if text.contains('\0') {
        return Err(DecodeError::Binary);
    }
    let (line_end, text) = if text.contains('\r') {
        let end = if text.contains("\r\n") { "\r\n" } else { "\r" };
        (end, text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        ("\n", text)
    };
    Ok(Decoded { text, form: Form { encoding, bom, line_end } })
}

/// A file's text, and the form it was saved in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    pub form: Form,
}

/// Why some bytes are not usable text. Each reads as the end of "cannot read FILE: …".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is larger than the 16 MiB limit for a text file")]
    TooLarge,
    #[error("it holds binary data, not text")]
    Binary,
    #[error("it is {0}, not plain text")]
    Document(&'static str),
    #[error("it is UTF-16 text that is cut short or damaged")]
    BadUtf16,
    #[error("line {0} has bytes that are not UTF-8, unlike the rest of the file")]
    Mixed(usize),
    #[error("its encoding is none of UTF-8, UTF-16 and Windows-1252")]
    Foreign,
}

/// An encoding, byte order mark and line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form {
    encoding: Encoding,
    bom: bool,
    line_end: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Windows-1252, or what an HTML page declares.
    Legacy(&'static encoding_rs::Encoding),
}

impl Default for Form {
    fn default() -> Self {
        Self { encoding: Encoding::Utf8, bom: false, line_end: "\n" }
    }
}

impl Form {
    /// A whole file in this form. Text that Windows-1252 cannot hold is saved as UTF-8.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let whole = if self.bom { format!("\u{feff}{text}") } else { text.to_owned() };
        self.encode_part(&whole).unwrap_or_else(|| whole.replace('\n', self.line_end).into_bytes())
    }

    /// Markdown to append to a file in this form. What Windows-1252 lacks, such as a star,
    /// becomes a character reference.
    pub fn encode_markdown(self, text: &str) -> Vec<u8> {
        let referenced = || WINDOWS_1252.encode(&text.replace('\n', self.line_end)).0.into_owned();
        self.encode_part(text).unwrap_or_else(referenced)
    }

    /// `None` if the encoding cannot hold the text.
    fn encode_part(self, text: &str) -> Option<Vec<u8>> {
        let text = text.replace('\n', self.line_end);
        match self.encoding {
            Encoding::Utf8 => Some(text.into_bytes()),
            Encoding::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Encoding::Legacy(encoding) => {
                let (bytes, _, lossy) = encoding.encode(&text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return Err(DecodeError::BadUtf16);
    };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .map_err(|_| DecodeError::BadUtf16)
}

/// UTF-8, else Windows-1252. A file that is mostly UTF-8 would turn to garble in the other
/// encoding, so it is refused instead.
fn eight_bit(bytes: &[u8]) -> Result<(Encoding, String), DecodeError> {
    let first_bad = match std::str::from_utf8(bytes) {
        Ok(text) => return Ok((Encoding::Utf8, text.to_owned())),
        Err(error) => error.valid_up_to(),
    };
    if bytes.contains(&0) {
        return Err(DecodeError::Binary);
    }
    let legacy = |encoding: &'static encoding_rs::Encoding| {
        Ok((Encoding::Legacy(encoding), encoding.decode_without_bom_handling(bytes).0.into_owned()))
    };
    if let Some(encoding) = declared(bytes) {
        return legacy(encoding);
    }
    // Western text has its accents one or two at a time; other scripts have whole words of them.
    let is_foreign = |run: &&[u8]| run.iter().all(|byte| !byte.is_ascii()) && run[0] != run[2];
    let high = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    if good >= bad {
        let line = 1 + bytes[..first_bad].iter().filter(|&&byte| byte == b'\n').count();
        return Err(DecodeError::Mixed(line));
    }
    if bytes.windows(4).filter(is_foreign).count() * 4 > high {
        return Err(DecodeError::Foreign);
    }
    legacy(WINDOWS_1252)
}

/// The encoding, other than Unicode, that the head of an HTML page names.
fn declared(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4_096)]);
    let meta = pattern!(r#"(?is-u)\A\s*<(?u:.)*?<meta\s(?u:[^>])*charset=["']?([\w-]+)"#);
    let encoding =
        encoding_rs::Encoding::for_label_no_replacement(meta.captures(&head)?[1].as_bytes())?;
    (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encoding)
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
    fn another_script_is_read_only_where_a_page_names_its_encoding() {
        for (encoding, text) in [
            (encoding_rs::WINDOWS_1251, "Прилив приходит дважды в сутки"),
            (encoding_rs::SHIFT_JIS, "潮は一日に二度満ちる"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), Err(DecodeError::Foreign));
            let page = format!("<html>\n<META Charset='{}'>{text}", encoding.name());
            assert_eq!(decode(&encoding.encode(&page).0).unwrap().text, page);
        }
    }

    #[test]
    fn what_is_not_text_is_refused_with_the_cause() {
        assert_eq!(decode(b"%PDF\0\xff"), Err(DecodeError::Binary));
        assert_eq!(decode(br"{\rtf1\ansi Hi}"), Err(DecodeError::Document("rich text (RTF)")));
        assert_eq!(decode(b"\xff\xfea\0b"), Err(DecodeError::BadUtf16));
        assert_eq!(decode(b"caf\xc3\xa9\nna\xefve"), Err(DecodeError::Mixed(2)));
        assert_eq!(decode(&vec![b'a'; TEXT_LIMIT as usize + 1]), Err(DecodeError::TooLarge));
    }
}
