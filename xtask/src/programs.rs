//! The outside programs that the engines and their tests run, and how to install them.

use std::{path::Path, process::Command};

use anyhow::{Result, bail, ensure};

use crate::{scratch, workspace};

pub struct Need {
    pub name: &'static str,
    /// It is present if any of these is on PATH. A path in `/usr` is where apt puts a data file;
    /// other systems keep it elsewhere, and are taken to have it.
    probes: &'static [&'static str],
    apt: &'static str,
    /// Empty where macOS has it built in, or has no use for it.
    brew: &'static str,
}

const fn need(
    name: &'static str,
    probes: &'static [&'static str],
    apt: &'static str,
    brew: &'static str,
) -> Need {
    Need { name, probes, apt, brew }
}

pub const GIT: Need = need("git", &["git"], "git", "git");
pub const FFMPEG: Need = need("ffmpeg", &["ffmpeg"], "ffmpeg", "ffmpeg");
pub const ESPEAK: Need = need("espeak-ng", &["espeak-ng"], "espeak-ng", "espeak-ng");
pub const PANDOC: Need = need("pandoc", &["pandoc"], "pandoc", "pandoc");
/// Homebrew has no Chromium any more, and Chrome is not on a Mac's PATH.
pub const BROWSER: Need = need(
    "Chromium",
    &[
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
    "chromium",
    "google-chrome",
);

pub const FOR_TESTS: &[Need] = &[
    GIT,
    FFMPEG,
    ESPEAK,
    PANDOC,
    need("pdftotext", &["pdftotext"], "poppler-utils", "poppler"),
    need("npx", &["npx"], "npm", "node"),
    need("ps", &["ps"], "procps", ""),
    need("systemd-analyze", &["systemd-analyze"], "systemd", ""),
    BROWSER,
    need(
        "Arabic fonts",
        &["/usr/share/fonts/truetype/noto/NotoSansArabic-Bold.ttf"],
        "fonts-noto-core",
        "",
    ),
    need(
        "emoji fonts",
        &["/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf"],
        "fonts-noto-color-emoji",
        "",
    ),
    need(
        "Chinese fonts",
        &["/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"],
        "fonts-wqy-microhei",
        "",
    ),
    need("the time zone database", &["/usr/share/zoneinfo/Europe/Madrid"], "tzdata", ""),
];

/// For the tests that only `release-check` runs.
pub const FOR_LONG_TESTS: &[Need] = &[
    need("pdflatex", &["pdflatex"], "texlive-latex-recommended", "basictex"),
    need("Latin Modern", &["/usr/share/texmf/tex/latex/lm/lmodern.sty"], "lmodern", ""),
];

impl Need {
    pub fn is_missing(&self) -> bool {
        let found = |probe: &&str| {
            probe.starts_with("/usr/")
                && (Path::new(probe).exists() || which::which("apt-get").is_err())
        };
        !self.package().is_empty() && self.locate().is_none() && !self.probes.iter().any(found)
    }

    /// The program, if it is installed.
    pub fn locate(&self) -> Option<std::path::PathBuf> {
        self.probes.iter().find_map(|probe| which::which(probe).ok())
    }

    fn package(&self) -> &'static str {
        if cfg!(target_os = "macos") { self.brew } else { self.apt }
    }
}

/// A sentence that names what is missing and how to get it, if anything is.
pub fn shortfall(needs: &[Need]) -> Option<String> {
    let missing: Vec<_> = needs.iter().filter(|need| need.is_missing()).collect();
    let names: Vec<_> = missing.iter().map(|need| need.name).collect();
    let packages: Vec<_> = missing.iter().map(|need| need.package()).collect();
    let manager = if cfg!(target_os = "macos") { "brew" } else { "apt" };
    (!missing.is_empty()).then(|| {
        let (names, packages) = (names.join(", "), packages.join(" "));
        format!("not installed: {names}. Add --install, or run `{manager} install {packages}`")
    })
}

/// Installs what is missing, with apt or Homebrew.
pub fn install(needs: &[Need]) -> Result<()> {
    let packages: Vec<_> =
        needs.iter().filter(|need| need.is_missing()).map(Need::package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    if cfg!(target_os = "macos") {
        workspace::run(Command::new("brew").arg("install").args(&packages))?;
    } else if which::which("apt-get").is_ok() {
        // One unreachable source fails the update, though the others may have all we need.
        if let Err(error) = workspace::run(apt()?.arg("update")) {
            eprintln!("warning: {error}");
        }
        workspace::run(
            apt()?.args(["install", "--yes", "--no-install-recommends"]).args(&packages),
        )?;
    } else {
        bail!("only apt and Homebrew are known here; install {} yourself", packages.join(", "));
    }
    let missing: Vec<_> =
        needs.iter().filter(|need| need.is_missing()).map(|need| need.name).collect();
    ensure!(missing.is_empty(), "installed, but still not on PATH: {}", missing.join(", "));
    Ok(())
}

fn apt() -> Result<Command> {
    let mut id = Command::new("id");
    id.arg("-u");
    let is_root = scratch::stdout(id)?.trim() == "0";
    let mut apt = Command::new(if is_root { "env" } else { "sudo" });
    apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    Ok(apt)
}
