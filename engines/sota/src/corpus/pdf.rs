//! The text of PDFs, cached because every command reads the corpus again.

use std::path::Path;

use substrate::{View, document::Pdf, files};

/// Part of each cache file's name, so that a better reader does not meet old results.
const READER: u32 = 2;

pub fn read(cx: &View, path: &Path) -> Result<Pdf, String> {
    let file = std::fs::metadata(path).map_err(|cause| cause.to_string())?;

    let version = format!("{READER} {path:?} {} {:?}", file.len(), file.modified().ok());
    let name = format!("pdf-{}.json", &files::digest(version)[..24]);
    if let Some(pdf) = cx.load_cache(&name).and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(pdf);
    }
    let pdf = Pdf::open(cx, path)?;
    cx.save_cache(&name, &serde_json::to_vec(&pdf).unwrap_or_default());
    Ok(pdf)
}
