//! The type checker and the linter for the scripts of the engines' pages.

use std::{collections::BTreeMap, process::Command};

use anyhow::Result;

use crate::workspace;

const TYPES: &str = "--package typescript@5.9.3 tsc --allowJs --checkJs --noEmit --strict \
    --target es2023 --lib es2023,dom,dom.iterable";
const LINT: &str = "oxlint@1.99.0 --deny-warnings";

/// The scripts of one folder make one page, so they are checked together.
pub fn check() -> Result<()> {
    let mut pages = BTreeMap::<_, Vec<_>>::new();
    for path in workspace::files(&workspace::root().join("engines"))? {
        if path.extension().is_some_and(|extension| extension == "js") {
            pages.entry(path.with_file_name("")).or_default().push(path);
        }
    }
    for (scripts, tool) in pages.values().flat_map(|scripts| [(scripts, TYPES), (scripts, LINT)]) {
        workspace::run(
            Command::new("npx").arg("--yes").args(tool.split_whitespace()).args(scripts),
        )?;
    }
    Ok(())
}
