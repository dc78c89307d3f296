//! Finds the user's bibliographies, in BibTeX or CSL JSON, and reads them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use substrate::{
    document::{Library, Skipped},
    files,
};

use super::listing::{Listing, Location, is_ours};
use crate::cite::csl;

/// Those that the user named come first, then those in the corpus, beside it, and beside the plan.
pub fn gather(location: &Location, listing: &mut Listing) -> Library {
    let exports = listing.skipped.extract_if(.., |file| is_export(&file.path));
    let exports: Vec<_> = exports.map(|file| file.path).collect();
    // Above a corpus that is the whole project lie other people's matters.
    let roots = location.roots.iter().filter(|root| !location.out.starts_with(root));
    let beside = roots.filter_map(|root| root.parent()).flat_map(entries);
    let beside =
        beside.filter(|file| !is_ours(file) && (has_ending(file, "bib") || is_export(file)));
    let completed = entries(location.out).into_iter();
    let completed = completed.filter(|file| file.to_string_lossy().ends_with(".missing.bib"));

    let (mut library, mut seen) = (Library::default(), BTreeSet::new());
    let all = [location.bibs, &listing.bibs, &exports].concat().into_iter().chain(beside);
    for path in all.chain(completed).filter(|path| seen.insert(path.clone())) {
        listing.skipped.extend(add(&mut library, &path));
    }
    library
}

/// Adds a file's entries, and returns what is wrong with it. A bad entry costs only itself.
pub fn add(library: &mut Library, path: &Path) -> Vec<Skipped> {
    let text = match files::read_text(path) {
        Ok(file) => file.text,
        Err(error) => return vec![Skipped::new(path, error.message())],
    };
    if !text.trim_start().starts_with('[') {
        return library.add(&text).iter().map(|fault| Skipped::new(path, fault)).collect();
    }
    match csl::entries(&text) {
        Ok(entries) => entries.into_iter().for_each(|entry| library.push(entry)),
        Err(cause) => return vec![Skipped::new(path, format!("it is not CSL JSON: {cause}"))],
    }
    Vec::new()
}

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    paths.filter(|path| path.is_file() && !is_hidden(path)).collect()
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

fn is_export(path: &Path) -> bool {
    has_ending(path, "json") && files::read_text(path).is_ok_and(|file| csl::is_export(&file.text))
}
