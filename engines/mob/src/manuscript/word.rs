//! The parts of a Word or OpenDocument file that pandoc neither reads nor writes.

use std::io::{self, Cursor, Read, Write};

use flate2::read::DeflateDecoder;
use substrate::text::{TEXT_LIMIT, escape_html};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

/// The property by which an exported file says which draft it began as. Word keeps it.
pub const DRAFT_PROPERTY: &str = "mob-draft";
/// The date that the export's own tracked changes bear, which tells them from any made since.
pub const DATE_PROPERTY: &str = "mob-exported";
const STYLES: &str = include_str!("../../templates/word-styles.xml");
const MARK: (&str, &str) = ("<!--paragraph-mark ", "-->");
/// The markup of a book is some ten times its text.
const PART_LIMIT: u64 = 16 * TEXT_LIMIT;

/// One XML file inside an archive.
pub fn part(archive: &[u8], name: &str) -> io::Result<String> {
    String::from_utf8(unpacked(archive, name)?).map_err(io::Error::other)
}

fn unpacked(archive: &[u8], name: &str) -> io::Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(archive))?;
    let index = archive.index_for_name(name).ok_or(io::ErrorKind::NotFound)?;
    let (raw, mut bytes) = (archive.by_index_raw(index)?, Vec::new());
    match raw.compression() == CompressionMethod::STORE {
        true => raw.take(PART_LIMIT).read_to_end(&mut bytes)?,
        false => DeflateDecoder::new(raw).take(PART_LIMIT).read_to_end(&mut bytes)?,
    };
    Ok(bytes)
}

/// The name of the exported draft that this file began as.
pub fn draft_name(docx: &[u8]) -> Option<String> {
    property(docx, DRAFT_PROPERTY).filter(|name| name.chars().all(|c| c.is_ascii_hexdigit()))
}

pub fn property(docx: &[u8], name: &str) -> Option<String> {
    let properties = part(docx, "docProps/custom.xml").ok()?;
    let (_, rest) = properties.split_once(&format!("name=\"{name}\""))?;
    rest.split_once("lpwstr>")?.1.split('<').next().map(str::to_owned)
}

/// Markup for the end of a paragraph, which [`finished`] turns into a tracked paragraph mark.
pub fn paragraph_mark(is_inserted: bool, author: &str, date: &str) -> String {
    let (tag, author) =
        (if is_inserted { "ins" } else { "del" }, escape_html(author).replace("--", "–"));
    format!("{}<w:{tag} w:author=\"{author}\" w:date=\"{date}\"{}", MARK.0, MARK.1)
}

/// Pandoc's file laid out as a manuscript, with headings of `chapter_level` or above on new pages.
pub fn finished(docx: &[u8], chapter_level: u64) -> io::Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(docx))?;
    let mut out = ZipWriter::new(Cursor::new(Vec::new()));
    let styles = (1..=3).fold(STYLES.to_owned(), |styles, level| {
        let new_page = if level <= chapter_level { "<w:pageBreakBefore/>" } else { "" };
        styles.replace(&format!("<!--page {level}-->"), new_page)
    });
    for index in 0..archive.len() {
        let name = String::from_utf8_lossy(archive.by_index_raw(index)?.name_raw()).into_owned();
        let bytes = match &*name {
            "word/document.xml" => with_paragraph_marks(&part(docx, &name)?).into_bytes(),
            "word/styles.xml" => styles.clone().into_bytes(),
            _ => unpacked(docx, &name)?,
        };
        out.start_file(
            name,
            SimpleFileOptions::default().compression_method(CompressionMethod::STORE),
        )?;
        out.write_all(&bytes)?;
    }
    Ok(out.finish()?.into_inner())
}

fn with_paragraph_marks(document: &str) -> String {
    let mut pieces = document.split(MARK.0);
    let mut document = pieces.next().unwrap_or_default().to_owned();
    // Pandoc numbers its own changes from 1.
    for (piece, id) in pieces.zip(1_000_000..) {
        let (mark, rest) = piece.split_once(MARK.1).unwrap_or(("", piece));
        let start = document.rfind("<w:p>").unwrap_or(0);
        if let Some(end) = document[start..].find("</w:pPr>") {
            document.insert_str(start + end, &format!("<w:rPr>{mark} w:id=\"{id}\"/></w:rPr>"));
        }
        document += rest;
    }
    document
}
