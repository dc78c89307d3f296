//! Paths as the user types and reads them.

use std::path::{Component, Path, PathBuf};

use substrate::{Error, Result, files, text::TEXT_LIMIT};

/// A path as the user would type it from the current folder.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    match here.and_then(|here| path.strip_prefix(here).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        inside => inside.unwrap_or(path).display().to_string(),
    }
}

/// `path` from `folder` if it is at most two levels out, so that a project can move as a whole.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let ancestors = folder.ancestors().take(3).filter(|ancestor| ancestor.parent().is_some());
    let from = |(up, ancestor): (usize, &Path)| {
        Some(PathBuf::from("../".repeat(up)).join(path.strip_prefix(ancestor).ok()?))
    };
    match ancestors.enumerate().find_map(from) {
        Some(path) if path.as_os_str().is_empty() => ".".into(),
        found => found.unwrap_or_else(|| path.to_owned()),
    }
}

/// `name` from `folder`, without `.` and `..`.
pub fn resolve(folder: &Path, name: &str) -> PathBuf {
    let home = name.strip_prefix("~/").zip(std::env::home_dir());
    let joined = home.map_or_else(|| folder.join(name), |(rest, home)| home.join(rest));
    let mut path = PathBuf::new();
    for component in joined.components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

/// Creates a folder if need be, and proves that it takes a file before any work is paid for.
pub fn check_writable(folder: &Path) -> Result<()> {
    let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).map_err(|cause| Error::io("write in", folder, cause))
}

/// The path of a file that goes with a report. A report that the user named may stand beside
/// their own `.bib` or `.tex` of that name, so its companions are marked as ours.
pub fn companion(report: &Path, extension: &str) -> PathBuf {
    let name = report.file_name().unwrap_or_default().to_string_lossy();
    let is_ours = name.starts_with("sota-");
    report.with_extension(if is_ours { extension.to_owned() } else { format!("sota.{extension}") })
}

/// The bytes of a report, if one is there.
pub fn report_at(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.exists() { files::read_if_present(path, TEXT_LIMIT) } else { Ok(None) }
}
