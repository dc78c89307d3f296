//! `new-engine NAME`: adds a working sibling, and touches no other.

use std::{fs, os::unix::fs::symlink, path::Path};

use anyhow::{Result, ensure};

use crate::workspace::{self, cargo};

/// Each file's place, with `{{name}}` for the engine's name, and its text.
const FILES: &[(&str, &str)] = &[
    ("engines/{{name}}/Cargo.toml", include_str!("../new-engine/Cargo.toml.in")),
    ("engines/{{name}}/src/main.rs", include_str!("../new-engine/main.rs.in")),
    ("engines/{{name}}/src/lib.rs", include_str!("../new-engine/lib.rs.in")),
    ("engines/{{name}}/tests/it/main.rs", include_str!("../new-engine/tests.rs.in")),
    ("docs/{{name}}.md", include_str!("../new-engine/manual.md.in")),
    ("state/{{name}}/.gitignore", "*\n"),
];

/// Names that Cargo keeps for folders of its own, or that the workspace uses otherwise.
const RESERVED: &[&str] = &["build", "deps", "examples", "fail", "incremental", "substrate"];

pub fn run(name: &str) -> Result<()> {
    generate(&workspace::root(), name)?;
    workspace::run(&mut cargo(&["update", "--workspace", "--offline", "--quiet"]))?;
    println!(
        "Made engines/{name}, state/{name} and docs/{name}.md. Next:\n  \
         cargo run -p {name} -- tick\n  \
         cargo test -p {name}\n  \
         git add --force state/{name}/.gitignore\n\
         docs/new-engine.md says what you may rely on."
    );
    Ok(())
}

fn generate(root: &Path, name: &str) -> Result<()> {
    let plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    ensure!(
        plain && name.len() <= 24 && name.starts_with(|c: char| c.is_ascii_lowercase()),
        "`{name}` cannot name an engine; use up to 24 lower-case letters, digits and hyphens, \
         a letter first"
    );
    let is_package =
        workspace::read(&root.join("Cargo.lock"))?.contains(&format!("name = \"{name}\"\n"));
    ensure!(!is_package && !RESERVED.contains(&name), "the name `{name}` is taken; choose another");
    let library = format!("{}_engine", name.replace('-', "_"));
    let fill = |template: &str| template.replace("{{name}}", name).replace("{{library}}", &library);
    for (place, _) in FILES {
        ensure!(!root.join(fill(place)).exists(), "{} exists; choose another name", fill(place));
    }
    for (place, text) in FILES {
        workspace::write(&root.join(fill(place)), fill(text))?;
    }
    // A package holds only what is in its own folder, and Cargo follows links.
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        symlink(Path::new("../..").join(licence), root.join("engines").join(name).join(licence))?;
    }
    Ok(())
}

/// Adds an engine to a copy of the checkout, and runs every check that concerns it.
pub fn try_in_a_copy() -> Result<()> {
    let (root, target) = (workspace::root(), workspace::target()?.join("new-engine"));
    let copy = target.join("checkout");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    let mut list = std::process::Command::new("git");
    list.current_dir(&root).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    for file in crate::scratch::stdout(list)?.split('\0').filter(|file| root.join(file).is_file()) {
        workspace::write(&copy.join(file), fs::read(root.join(file))?)?;
    }
    let steps: [&[&str]; 5] = [
        &["xtask", "new-engine", "new-comer"],
        &["xtask", "tidy"],
        &["fmt", "--package", "new-comer", "--check"],
        &[
            "clippy",
            "--package",
            "new-comer",
            "--locked",
            "--all-targets",
            "--",
            "--deny",
            "warnings",
        ],
        &["test", "--package", "new-comer"],
    ];
    steps.into_iter().try_for_each(|step| {
        workspace::run(
            cargo(step).current_dir(&copy).env("CARGO_TARGET_DIR", target.join("target")),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_or_taken_name_writes_nothing() {
        let root = tempfile::tempdir().unwrap();
        workspace::write(&root.path().join("Cargo.lock"), "name = \"regex\"\n").unwrap();
        workspace::write(&root.path().join("docs/timers.md"), "Mine.").unwrap();
        for name in ["", "Loud", "../up", "two words", "9lives", "regex", "deps", "timers"] {
            assert!(generate(root.path(), name).is_err(), "{name}");
        }
        assert_eq!(workspace::files(root.path()).unwrap().len(), 2);

        generate(root.path(), "daily-digest").unwrap();
        let main = workspace::read(&root.path().join("engines/daily-digest/src/main.rs")).unwrap();
        assert!(main.contains("daily_digest_engine::Sibling"));
    }
}
