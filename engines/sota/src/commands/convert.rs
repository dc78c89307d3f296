//! `convert-citations`: phase 3 alone, on the files of a cache folder.

use std::path::Path;

use serde_json::json;
use substrate::{Context, Error, Event, Reply, Result, count, files, say, text::TEXT_LIMIT};

use crate::{
    cite::{CitationMap, Style, convert, is_convertible},
    events::Logged,
};

pub fn run(
    cx: &Context,
    dir: &Path,
    map_path: &Path,
    dry_run: bool,
    style: Style,
) -> Result<Reply> {
    let map =
        files::read_text(map_path).map_err(|error| error.with_kind(substrate::ErrorKind::Usage))?;
    let map = CitationMap::parse(&map.text).map_err(|fault| {
        Error::usage(format!("{}: {fault}", map_path.display()))
            .hint("write it as `[Author 2020]`, a tab, and `1`")
    })?;
    let entries = dir.canonicalize().and_then(std::fs::read_dir).into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| is_convertible(path)).collect();
    paths.sort();
    if paths.is_empty() {
        return Err(Error::usage(format!("there is no dimension-D*.md in {}", dir.display()))
            .hint("give --cache-dir a folder under .sota-cache"));
    }
    // A map file holds numbers and no keys.
    let style = if style == Style::Keys { Style::Pandoc } else { style };

    let (mut changes, mut unmapped, mut converted) = (Vec::new(), Vec::new(), 0);
    for path in paths {
        let bytes = files::read_if_present(&path, TEXT_LIMIT)?.unwrap_or_default();
        let file = files::decode_file(&path, &bytes)?;
        let result = convert(&file.text, &map, style);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for (line, form) in result.unmapped {
            say(format!("Unmapped: [{form}] in {name}, line {line}"));
            unmapped.push(json!({ "citation": form, "file": name, "line": line }));
        }
        if result.count > 0 {
            converted += result.count;
            changes.push((path, bytes, file.form.encode(&result.text)));
        }
    }
    let verb = if dry_run { "Would convert" } else { "Converted" };
    let mut text =
        format!("{verb} {} in {}.", count(converted, "citation"), count(changes.len(), "file"));
    if !unmapped.is_empty() {
        text += &format!(
            " {} unmapped: add to the map and run again, or keep as plain text.",
            unmapped.len()
        );
    }
    if !dry_run && !changes.is_empty() {
        cx.update(|change| {
            changes.into_iter().for_each(|(path, was, now)| change.replace(path, Some(&was), now));
            change.log(Event::new(Logged::Converted, "", format!("{}: {text}", dir.display())));
            Ok(())
        })?;
    }
    let code = u8::from(!unmapped.is_empty());
    Ok(Reply::new(text, &json!({ "converted": converted, "unmapped": unmapped }))?.exit_code(code))
}
