//! The checkout: where things are, and how they are built.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

/// The engines of the release. [`engines`] also finds any that has been added.
pub const ENGINES: [&str; 7] = ["research", "xpost", "reel", "soma", "sota", "mob", "loop"];

pub fn root() -> PathBuf {
    // Cargo sets the variable at run time too, which stays right when the checkout has moved.
    let manifest =
        env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).parent().map_or_else(PathBuf::new, Path::to_owned)
}

/// Cargo's output folder, found from this program's own place in it.
pub fn target() -> Result<PathBuf> {
    let program = env::current_exe()?;
    let profile = program.ancestors().find(|folder| folder.join("deps").is_dir());
    Ok(profile.and_then(Path::parent).context("xtask is not in a target folder")?.to_owned())
}

/// The names of the engines under `root`, in order.
pub fn engines(root: &Path) -> Result<Vec<String>> {
    let folders = entries(&root.join("engines"))?.into_iter().filter(|path| path.is_dir());
    Ok(folders.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect())
}

/// What a folder holds, in order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Every file under a folder, in order.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in entries(folder)? {
        if path.is_dir() { found.extend(files(&path)?) } else { found.push(path) }
    }
    Ok(found)
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file and its folders.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn cargo(args: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Some build scripts rerun when these differ, and `cargo run` has set them for xtask.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root()).args(args);
    cargo
}

/// Runs a command on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed");
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Dev,
    Release,
}

/// Builds these engines, and returns the folder of their binaries.
///
/// It selects the whole workspace, so that dependencies have one set of features and are
/// compiled once for every task.
pub fn build(profile: Profile, engines: &[&str]) -> Result<PathBuf> {
    let mut build = cargo(&["build", "--workspace"]);
    let (flags, folder) = match profile {
        // An example brings in the features that the tests' libraries turn on, so that this
        // build and the tests' share every dependency.
        Profile::Dev => (["--example", "newcomer"], "debug"),
        Profile::Release => (["--profile", "release"], "release"),
    };
    run(build.args(flags).args(engines.iter().flat_map(|engine| ["--bin", engine])))?;
    Ok(target()?.join(folder))
}
