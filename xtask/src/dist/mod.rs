//! `dist`: one archive of the engines for this machine's platform, in `target/dist/`.

mod licences;

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::{
    scratch,
    workspace::{self, Profile, cargo},
};

/// Each shell, and where it looks under `share/` for an engine's completions.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/ENGINE"),
    ("zsh", "zsh/site-functions/_ENGINE"),
    ("fish", "fish/vendor_completions.d/ENGINE.fish"),
];

/// Builds the engines, and returns the archive's path.
pub fn make() -> Result<PathBuf> {
    let engines = workspace::engines(&workspace::root())?;
    let names: Vec<_> = engines.iter().map(String::as_str).collect();
    let binaries = workspace::build(Profile::Release, &names)?;
    let archive = pack(&binaries, &names, &workspace::target()?.join("dist"))?;
    println!("{}: {:.1} MB", archive.display(), fs::metadata(&archive)?.len() as f64 / 1e6);
    Ok(archive)
}

/// The archive holds one folder, laid out like `/usr/local`.
fn pack(binaries: &Path, engines: &[&str], into: &Path) -> Result<PathBuf> {
    let platform = platform()?;
    let name = format!("siblings-{}-{platform}", env!("CARGO_PKG_VERSION"));
    let folder = into.join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    for engine in engines {
        add_engine(&binaries.join(engine), engine, &folder)?;
    }
    let (root, documents) = (workspace::root(), folder.join("share/doc/siblings"));
    let loose = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "engines/reel/fonts/OFL.txt"];
    for file in workspace::files(&root.join("docs"))?.into_iter().chain(loose.map(|f| root.join(f)))
    {
        workspace::write(&documents.join(file.strip_prefix(&root)?), fs::read(&file)?)?;
    }
    workspace::write(&documents.join("THIRD-PARTY-LICENSES"), licences::of(engines, &platform)?)?;
    workspace::write(&folder.join("SHA256SUMS"), checksums(&folder, &workspace::files(&folder)?)?)?;

    let archive = into.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    // Without the variable, macOS adds a `._` file for each extended attribute.
    tar.current_dir(into).env("COPYFILE_DISABLE", "1").arg("-czf").arg(&archive).arg(&name);
    scratch::stdout(tar)?;
    let sum = checksums(into, std::slice::from_ref(&archive))?;
    workspace::write(&into.join(format!("{name}.tar.gz.sha256")), sum)?;
    Ok(archive)
}

fn add_engine(binary: &Path, engine: &str, folder: &Path) -> Result<()> {
    let (bin, man) = (folder.join("bin"), folder.join("share/man/man1"));
    [&bin, &man].into_iter().try_for_each(fs::create_dir_all)?;
    fs::copy(binary, bin.join(engine))?;
    for (shell, place) in COMPLETIONS {
        let mut script = Command::new(binary);
        script.args(["completions", shell]);
        let path = folder.join("share").join(place.replace("ENGINE", engine));
        workspace::write(&path, scratch::stdout(script)?)?;
    }
    let mut pages = Command::new(binary);
    pages.arg("write-man-pages").arg(man);
    scratch::stdout(pages).map(drop)
}

/// Such as `x86_64-unknown-linux-gnu`.
fn platform() -> Result<String> {
    let about = scratch::stdout(cargo(&["--version", "--verbose"]))?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.context("Cargo does not name its host")?.to_owned())
}

/// In the form that `sha256sum -c` reads, when it is run in `folder`.
fn checksums(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let mut lines = String::new();
    for file in files {
        let digest = Sha256::digest(fs::read(file)?);
        writeln!(lines, "{digest:x}  {}", file.strip_prefix(folder)?.display())?;
    }
    Ok(lines)
}

/// Unpacks an archive in `into`, checks its sums, and returns the folder that it held.
pub fn unpack(archive: &Path, into: &Path) -> Result<PathBuf> {
    fs::create_dir_all(into)?;
    let mut tar = Command::new("tar");
    tar.current_dir(into).arg("-xzf").arg(archive);
    scratch::stdout(tar)?;
    let folder = workspace::entries(into)?.pop().context("the archive is empty")?;
    let mut check = Command::new(which::which("sha256sum").unwrap_or_else(|_| "shasum".into()));
    check.current_dir(&folder).args(["-c", "SHA256SUMS"]);
    scratch::stdout(check)?;
    Ok(folder)
}

#[test]
fn an_archive_has_an_engine_with_its_completions_man_pages_and_licences() {
    let scratch = tempfile::tempdir().unwrap();
    let binaries = workspace::target().unwrap().join("debug");
    let archive = pack(&binaries, &["loop"], scratch.path()).unwrap();
    let folder = unpack(&archive, &scratch.path().join("unpacked")).unwrap();

    let mut version = Command::new(folder.join("bin/loop"));
    version.arg("--version");
    let version = scratch::stdout(version).unwrap();
    assert_eq!(version.trim(), concat!("loop ", env!("CARGO_PKG_VERSION")));
    for (file, words) in [
        ("man/man1/loop-pick.1", r"\-\-none"),
        ("zsh/site-functions/_loop", "#compdef loop"),
        ("doc/siblings/docs/loop.md", "# loop"),
        ("doc/siblings/THIRD-PARTY-LICENSES", "\nclap_mangen "),
    ] {
        let text = workspace::read(&folder.join("share").join(file)).unwrap();
        assert!(text.contains(words), "{file} lacks {words}");
    }
}
