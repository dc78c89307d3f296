//! What each crate must not know.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Tree;

const SUBSTRATE: &str = "siblings-substrate";

pub(super) fn check(tree: &Tree) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let members: Vec<_> =
        tree.engines.iter().map(String::as_str).chain([SUBSTRATE, "xtask"]).collect();
    for (path, text) in tree.files.iter().filter(|(path, _)| path.ends_with("Cargo.toml")) {
        let mut manifest: Manifest =
            toml::from_str(text).with_context(|| path.display().to_string())?;
        // Even xtask's tests may use the sandbox.
        manifest.dev_dependencies.remove(SUBSTRATE);
        for (package, by_path) in manifest.packages() {
            let allowed = package == SUBSTRATE && !path.starts_with("xtask");
            if (by_path || members.contains(&package.as_str())) && !allowed {
                problems.push(format!("{} depends on {package}", path.display()));
            }
        }
    }
    for engine in &tree.engines {
        let own = Path::new("engines").join(engine);
        let outsiders = tree.under("engines").chain(tree.under("crates/substrate/src"));
        for (path, text) in outsiders.filter(|(path, _)| !path.starts_with(&own)) {
            if let Some(mention) = mention_of(engine, text) {
                problems.push(format!("{} names another engine: {mention}", path.display()));
            }
        }
    }
    Ok(problems)
}

/// A way to reach an engine's state, library, source or binary. Its bare name is often a word.
fn mention_of(engine: &str, text: &str) -> Option<String> {
    let squeezed: String = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" .", ".");
    let forms = [
        format!("state/{engine}"),
        format!("join(\"../{engine}"),
        format!("../{engine}/src"),
        format!("engines/{engine}"),
        format!("{}_engine::", engine.replace('-', "_")),
        format!("CARGO_BIN_EXE_{engine}"),
        format!("\"state\").join(\"{engine}\")"),
        format!("\"..\").join(\"{engine}\")"),
        format!("with_file_name(\"{engine}\")"),
        format!("program(\"{engine}\")"),
        format!("Command::new(\"{engine}\")"),
    ];
    forms.into_iter().find(|form| {
        squeezed.match_indices(form.as_str()).any(|(at, _)| {
            form.ends_with([')', ':'])
                || !squeezed[at + form.len()..].starts_with(char::is_alphanumeric)
        })
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Manifest {
    dependencies: BTreeMap<String, Dependency>,
    dev_dependencies: BTreeMap<String, Dependency>,
    build_dependencies: BTreeMap<String, Dependency>,
    target: BTreeMap<String, Manifest>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Dependency {
    Detailed { package: Option<String>, path: Option<String> },
    Version(serde::de::IgnoredAny),
}

impl Manifest {
    /// Each package depended on, and whether by path.
    fn packages(self) -> Vec<(String, bool)> {
        let all = [self.dependencies, self.dev_dependencies, self.build_dependencies];
        let direct = all.into_iter().flatten().map(|(name, dependency)| match dependency {
            Dependency::Detailed { package, path } => (package.unwrap_or(name), path.is_some()),
            Dependency::Version(_) => (name, false),
        });
        direct.chain(self.target.into_values().flat_map(Self::packages)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(path: &str, text: &str) -> Vec<String> {
        let engines = vec!["ant".to_owned(), "bee".to_owned()];
        check(&Tree { engines, files: vec![(path.into(), text.to_owned())] }).unwrap()
    }

    #[test]
    fn each_way_of_crossing_a_boundary_is_found() {
        for (path, text) in [
            ("engines/ant/Cargo.toml", "[dependencies]\nbee.workspace = true"),
            ("engines/ant/Cargo.toml", "[dev-dependencies]\nb = { package = \"bee\" }"),
            ("engines/ant/Cargo.toml", "[target.'cfg(unix)'.dependencies]\nx = { path = \"x\" }"),
            ("crates/substrate/Cargo.toml", "[dependencies]\nant = \"1\""),
            ("xtask/Cargo.toml", "[dependencies]\nsiblings-substrate = \"0.1\""),
            ("engines/ant/src/lib.rs", "read(\"state/bee/log.md\")"),
            ("engines/ant/src/lib.rs", "home.join(\"state\")\n    .join(\"bee\")"),
            ("engines/ant/src/lib.rs", "cx.dir().join(\"../bee/log.md\")"),
            ("engines/ant/src/lib.rs", "cx.program(\"bee\")"),
            ("crates/substrate/src/lib.rs", "\"state/ant\""),
        ] {
            assert_eq!(problems(path, text).len(), 1, "{path}: {text}");
        }
    }

    #[test]
    fn ordinary_words_and_allowed_imports_pass() {
        for (path, text) in [
            (
                "engines/ant/Cargo.toml",
                "[dependencies]\nsiblings-substrate.workspace = true\nx = \"1\"",
            ),
            ("xtask/Cargo.toml", "[dev-dependencies]\nsiblings-substrate.workspace = true"),
            ("engines/ant/src/lib.rs", "// A bee in state/ant/, and in state/beetle."),
        ] {
            assert_eq!(problems(path, text), [""; 0], "{path}: {text}");
        }
    }
}
