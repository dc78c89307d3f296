//! The rules of the workspace, checked by machine. `cargo test` runs them too.

mod boundaries;
mod layers;
mod modules;
mod sizes;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::workspace;
use modules::Crate;

const TOP_LEVEL: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "crates",
    "docs",
    "engines",
    "state",
    "target",
    "xtask",
];

pub fn run(root: &Path) -> Result<()> {
    let tree = Tree::read(root)?;
    let mut problems = boundaries::check(&tree)?;
    problems.extend(structure(root, &tree)?);
    problems.extend(layout(root, &tree)?);
    problems.extend(dead_links(root)?);
    ensure!(problems.is_empty(), "the workspace is untidy:\n  {}", problems.join("\n  "));
    Ok(())
}

/// The manifests and Rust sources of the workspace, by their paths from its root.
#[derive(Default)]
struct Tree {
    engines: Vec<String>,
    files: Vec<(PathBuf, String)>,
}

impl Tree {
    fn read(root: &Path) -> Result<Self> {
        let mut tree = Self { engines: workspace::engines(root)?, ..Self::default() };
        for folder in ["crates", "engines", "xtask"] {
            for path in workspace::files(&root.join(folder))? {
                if path.extension().is_some_and(|e| e == "rs" || e == "toml") {
                    tree.files.push((path.strip_prefix(root)?.to_owned(), workspace::read(&path)?));
                }
            }
        }
        Ok(tree)
    }

    fn under(&self, folder: impl AsRef<Path>) -> impl Iterator<Item = &(PathBuf, String)> {
        self.files.iter().filter(move |(path, _)| path.starts_with(&folder))
    }
}

/// Checks the layers, the cycles and the sizes, and prints the sizes.
fn structure(root: &Path, tree: &Tree) -> Result<Vec<String>> {
    let engines = tree.engines.iter().map(|name| format!("engines/{name}"));
    let mut crates = Vec::new();
    for folder in ["crates/substrate".to_owned(), "xtask".to_owned()].into_iter().chain(engines) {
        let name = folder.rsplit('/').next().unwrap_or_default().to_owned();
        crates.push((name, Crate::read(tree, &Path::new(&folder).join("src"))?));
    }
    let (_, substrate) = &crates[0];
    let mut problems = Vec::from_iter(layers::upward_imports(substrate));
    for (name, of) in &crates {
        problems
            .extend(layers::cycles(of).iter().map(|cycle| format!("{name} has a cycle: {cycle}")));
    }
    let page = workspace::read(&root.join(sizes::PAGE))?;
    for size in sizes::measure(tree, &crates, substrate) {
        let sizes::Size { what, found, limit, shares } = &size;
        let missed = if found > limit { ": MISSED" } else { "" };
        println!("{found:6} {what}, of at most {limit}{missed}  {}", shares.join(", "));
        problems.extend(size.problem(&page));
    }
    Ok(problems)
}

fn layout(root: &Path, tree: &Tree) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for path in workspace::entries(root)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.starts_with('.') && !TOP_LEVEL.contains(&name.as_ref()) {
            problems.push(format!("{name} does not belong at the top of the workspace"));
        }
    }
    for (path, text) in
        tree.files.iter().filter(|(path, _)| path.extension().is_some_and(|e| e == "rs"))
    {
        if !text.starts_with("//!") {
            problems.push(format!("{} does not open with a //! comment", path.display()));
        }
        if path.parent().is_some_and(|folder| folder.ends_with("tests"))
            && path.iter().all(|part| part != "src")
        {
            problems.push(format!(
                "{} is a second test binary; move it into tests/it/",
                path.display()
            ));
        }
    }
    for engine in &tree.engines {
        if !tree
            .under(format!("engines/{engine}/tests"))
            .any(|(_, text)| text.contains("contract_tests!"))
        {
            problems.push(format!("{engine} does not run the contract test"));
        }
        for file in [format!("docs/{engine}.md"), format!("state/{engine}/.gitignore")] {
            if !root.join(&file).exists() {
                problems.push(format!("{file} is missing"));
            }
        }
    }
    Ok(problems)
}

fn dead_links(root: &Path) -> Result<Vec<String>> {
    let mut pages = workspace::files(&root.join("docs"))?;
    pages.retain(|page| page.extension().is_some_and(|e| e == "md"));
    pages.push(root.join("README.md"));
    let mut problems = Vec::new();
    for page in pages {
        let text = workspace::read(&page)?;
        // Every other piece between backticks is code.
        let links = text.split('`').step_by(2).flat_map(|prose| prose.split("](").skip(1));
        for link in links.filter_map(|rest| rest.split([')', '#']).next()) {
            if !link.is_empty() && !link.contains("://") && !page.with_file_name(link).exists() {
                problems.push(format!("{} links to {link}, which is missing", page.display()));
            }
        }
    }
    Ok(problems)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_workspace_is_tidy() {
        super::run(&crate::workspace::root()).unwrap();
    }
}
