//! `release-check --only install` and `archive`: installed engines need nothing of the checkout.
//!
//! The last commit is installed twice, from its git URL and from its packages. The sources are
//! then deleted, and the binaries play the [demo](crate::demo) in an empty folder. So do those of
//! the unpacked archive.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    demo::{self, ACTS, Ending, Outcome, Plan, Settings, Stage},
    dist, scratch,
    workspace::{self, cargo, run},
};

const SUBSTRATE: &str = "siblings-substrate";
/// Cargo names its own copies of a repository after the repository's folder.
const CLONE: &str = "siblings-install-check";

pub fn check() -> Result<()> {
    // Outside the checkout, whose workspace would claim the unpacked packages.
    let sources = tempfile::tempdir()?;
    let clone = sources.path().join(CLONE);
    run(Command::new("git").args(["clone", "--quiet"]).arg(workspace::root()).arg(&clone))?;
    let installer = Installer::new(&clone, sources.path().join("profile.toml"))?;

    let packages = installer.package(&clone, &sources.path().join("packages"))?;
    let from_git = installer.install_from_git(&clone);
    let copies = forget_clone()?;
    let routes = [("git", from_git?), ("packages", installer.install_from_packages(&packages)?)];
    ensure!(copies > 0, "Cargo's copy of the clone was not found, so it could not be deleted");
    sources.close()?;

    for (route, binaries) in &routes {
        try_out(route, binaries).with_context(|| format!("as installed from {route}"))?;
    }
    println!("\nok  all seven engines work as installed from git and from packages");
    Ok(())
}

pub fn check_archive() -> Result<()> {
    let elsewhere = tempfile::tempdir()?;
    let unpacked = dist::unpack(&dist::make()?, elsewhere.path())?;
    try_out("archive", &unpacked.join("bin"))?;
    println!("\nok  all seven engines work as unpacked from the archive");
    Ok(())
}

struct Installer {
    /// `target/install`. Its `build/` is kept, so that dependencies are compiled only once.
    folder: PathBuf,
    profile: PathBuf,
    version: String,
}

impl Installer {
    fn new(clone: &Path, profile: PathBuf) -> Result<Self> {
        // A package has no profiles. Given the workspace's, both routes share their dependencies.
        let mut manifest: toml::Table = workspace::read(&clone.join("Cargo.toml"))?.parse()?;
        let version =
            ["package", "version"].iter().fold(manifest.get("workspace"), |at, key| at?.get(key));
        let version = version.and_then(toml::Value::as_str).context("no version")?.to_owned();
        manifest.retain(|key, _| key == "profile");
        workspace::write(&profile, manifest.to_string())?;
        Ok(Self { folder: workspace::target()?.join("install"), profile, version })
    }

    /// Packages every crate, unpacks it in `into`, and checks what it carries.
    fn package(&self, clone: &Path, into: &Path) -> Result<PathBuf> {
        let mut package = cargo(&["package", "--workspace", "--exclude", "xtask", "--no-verify"]);
        run(package.current_dir(clone).args(["--locked", "--quiet", "--target-dir"]).arg(into))?;
        let engines = workspace::engines(clone)?.into_iter();
        let engines = engines.map(|name| (clone.join("engines").join(&name), name));
        for (source, name) in engines.chain([(clone.join("crates/substrate"), SUBSTRATE.into())]) {
            let archive = format!("package/{name}-{}.crate", self.version);
            let mut tar = Command::new("tar");
            tar.current_dir(into).args(["-xzf", &archive]);
            scratch::stdout(tar)?;
            let lacking = lacking(&source, &self.unpacked(into, &name))?;
            ensure!(lacking.is_empty(), "the package {name} lacks {}", lacking.join(", "));
            println!("ok  the package {name} has its licences, description, readme and files");
        }
        Ok(into.to_owned())
    }

    fn install_from_git(&self, clone: &Path) -> Result<PathBuf> {
        let (root, url) = (self.emptied("git")?, format!("file://{}", clone.display()));
        run(self.install(&root).args(["--git", &url]).args(ACTS.map(|act| act.engine)))?;
        Ok(root.join("bin"))
    }

    fn install_from_packages(&self, packages: &Path) -> Result<PathBuf> {
        let root = self.emptied("packages")?;
        let substrate = toml::Value::from(&*self.unpacked(packages, SUBSTRATE).to_string_lossy());
        let patch = format!("patch.crates-io.{SUBSTRATE}.path={substrate}");
        for act in &ACTS {
            let package = self.unpacked(packages, act.engine);
            run(self.install(&root).args(["--config", &patch, "--path"]).arg(package))?;
        }
        Ok(root.join("bin"))
    }

    fn install(&self, root: &Path) -> Command {
        let mut install = cargo(&["install", "--locked", "--debug"]);
        install.arg("--root").arg(root).arg("--config").arg(&self.profile);
        install.arg("--target-dir").arg(self.folder.join("build")).env("CARGO_INCREMENTAL", "0");
        install
    }

    fn unpacked(&self, packages: &Path, name: &str) -> PathBuf {
        packages.join(format!("{name}-{}", self.version))
    }

    fn emptied(&self, route: &str) -> Result<PathBuf> {
        let root = self.folder.join(route);
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        Ok(root)
    }
}

/// What a crate's package should have and has not.
fn lacking(source: &Path, package: &Path) -> Result<Vec<String>> {
    let manifest: toml::Table = workspace::read(&package.join("Cargo.toml"))?.parse()?;
    let field = |key: &str| manifest.get("package")?.get(key)?.as_str().filter(|v| !v.is_empty());
    let fields = ["description", "license", "readme"].into_iter().filter(|k| field(k).is_none());
    let mut lacking: Vec<_> = fields.map(|key| format!("`{key}`")).collect();

    let mut files: BTreeSet<_> = ["LICENSE-APACHE", "LICENSE-MIT"].map(PathBuf::from).into();
    files.extend(field("readme").map(PathBuf::from));
    for file in workspace::files(source)? {
        files.insert(file.strip_prefix(source)?.to_owned());
    }
    files.retain(|file| !package.join(file).is_file());
    lacking.extend(files.iter().map(|file| file.display().to_string()));
    Ok(lacking)
}

/// Deletes the copies of the clone that Cargo built from, and counts them.
fn forget_clone() -> Result<usize> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).context("no Cargo home")?;
    let copies = ["git/db", "git/checkouts"].map(|folder| workspace::entries(&home.join(folder)));
    let mut copies: Vec<_> = copies.into_iter().flatten().flatten().collect();
    copies.retain(|copy| copy.file_name().is_some_and(|n| n.to_string_lossy().starts_with(CLONE)));
    copies.iter().try_for_each(fs::remove_dir_all)?;
    Ok(copies.len())
}

/// Without a model the engines use their templates and the font; with `files`, their prompts.
fn try_out(route: &str, binaries: &Path) -> Result<()> {
    let demo = |name: &str, settings: &[&str]| {
        let plan = Plan::of_samples(Settings::parse(settings)?);
        demo::perform(
            &mut Stage::open(&format!("install/{route}/{name}"), binaries, plan)?,
            demo::print,
        )
    };
    for Outcome { engine, ending, .. } in demo("plain", &[])? {
        ensure!(matches!(ending, Ending::Made(_)), "{engine} made nothing: {ending:?}");
    }
    // The two that read papers ask nothing until there is one.
    let mut asked = demo("files", &["model=files"])?;
    asked.extend(demo("readers", &["xpost.model=files", "reel.model=files"])?);
    for act in &ACTS {
        let has_asked =
            asked.iter().any(|own| own.engine == act.engine && !own.requests.is_empty());
        ensure!(has_asked, "{} wrote no request for a model", act.engine);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_package_lacks_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let manifest = "[package]\nlicense = \"MIT\"\nreadme = \"README.md\"\n";
        for file in [
            "source/Cargo.toml",
            "source/prompts/a.md",
            "package/Cargo.toml",
            "package/LICENSE-MIT",
        ] {
            workspace::write(&folder.path().join(file), manifest).unwrap();
        }
        let found = lacking(&folder.path().join("source"), &folder.path().join("package")).unwrap();
        assert_eq!(found, ["`description`", "LICENSE-APACHE", "README.md", "prompts/a.md"]);
    }
}
