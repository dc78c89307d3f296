//! The licences of the libraries that are compiled into the engines.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    scratch,
    workspace::{self, cargo},
};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    authors: Vec<String>,
    manifest_path: PathBuf,
    /// `None` for a crate of this workspace.
    source: Option<String>,
}

/// Each library with its terms and authors, then each distinct notice with those that carry it.
pub fn of(engines: &[&str], platform: &str) -> Result<String> {
    let mut tree = cargo(&["tree", "--frozen", "--edges", "normal", "--prefix", "none"]);
    tree.args(engines.iter().flat_map(|engine| ["--package", engine]));
    let tree = scratch::stdout(tree)?;
    let linked: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let metadata = ["metadata", "--frozen", "--format-version", "1", "--filter-platform", platform];
    let Metadata { packages } = serde_json::from_str(&scratch::stdout(cargo(&metadata))?)?;

    let (mut text, mut notices) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    for Package { name, version, license, authors, manifest_path, source } in packages {
        if source.is_none() || !linked.contains(format!("{name} v{version}").as_str()) {
            continue;
        }
        let terms = license.as_deref().unwrap_or("see its notice");
        writeln!(text, "{name} {version}\t{terms}\t{}", authors.join(", "))?;
        let files = workspace::entries(manifest_path.parent().context("a crate has no folder")?)?;
        for file in files.iter().filter(|file| is_notice(file)) {
            let notice = String::from_utf8_lossy(&fs::read(file)?).into_owned();
            notices.entry(notice).or_default().push(name.clone());
        }
    }
    for (notice, names) in notices {
        write!(text, "\n\n===== {} =====\n\n{}", names.join(", "), notice.trim_end())?;
    }
    Ok(text + "\n")
}

fn is_notice(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let words = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
    file.is_file() && words.iter().any(|word| name.contains(word))
}
