//! The `reel` binary in a sealed home.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod contract;
mod framing;
mod library;
mod omnisocials;
mod posting;
mod queue;
mod saved;
mod selector;
mod video;
mod voices;

use serde_json::Value;
use substrate::testing::{Repo, Sandbox};

const BINARY: &str = env!("CARGO_BIN_EXE_reel");

/// A home and a repository, with the silent voice and an encoder that only pretends.
struct Site {
    sandbox: Sandbox,
    repo: Repo,
}

impl Site {
    fn new(config: &str) -> Self {
        let sandbox = Sandbox::new(BINARY);
        let repo = sandbox.repo("site");
        let site = Self { sandbox, repo };
        site.configure(config);
        pretend_to_encode(&site.sandbox);
        site
    }

    fn configure(&self, config: &str) {
        let voice = if config.starts_with("voice") { "" } else { "voice = \"none\"\n" };
        self.sandbox.config(format!("{}{voice}{config}\n", self.repo.setting()));
    }

    fn commit(&self, slug: &str, quotables: &[&str]) {
        self.repo.commit_paper(slug, paper("Tides", quotables));
    }

    /// All that a user sees of these commands.
    fn shown(&self, lines: &[&str]) -> String {
        let words: Vec<Vec<&str>> = lines.iter().map(|line| line.split(' ').collect()).collect();
        self.without_commit(&self.transcript(&words.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }

    fn without_commit(&self, text: &str) -> String {
        let commit = self.repo.git(&["rev-parse", "HEAD"]);
        text.replace(&commit, "$COMMIT").replace(&commit[..7], "$COMMIT")
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.sandbox.state("reels").join(name)
    }

    fn read(&self, name: &str) -> String {
        self.sandbox.read(self.file(name))
    }

    fn record(&self, slug: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{slug}.json"))).unwrap()
    }

    /// The numbers of a reel's Quotables, in playing order.
    fn numbers(&self, slug: &str) -> Vec<u64> {
        let record = self.record(slug);
        record["quotables"]
            .as_array()
            .unwrap()
            .iter()
            .map(|quoted| quoted["number"].as_u64().unwrap())
            .collect()
    }

    /// The names in the library, hidden ones too.
    fn library(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.file("")).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

impl std::ops::Deref for Site {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn paper(title: &str, quotables: &[&str]) -> String {
    let items: String = quotables.iter().map(|text| format!("- {text}[^1]\n")).collect();
    format!(
        "---\ntitle: '{title}'\n---\n\n## Quotables\n\n{items}\n[^1]: Tide Board (2025), *Annual report*. https://example.org/tides\n"
    )
}

/// Stands in for ffmpeg, and for an ffprobe that reports the length of the sound it was given.
fn pretend_to_encode(sandbox: &Sandbox) {
    // Its stream has x264's parameter sets, and the start of a slice for each band of a frame that it read.
    let pictures = r"n=$(( $(wc -c) / (1080 * 1008 * 3 / 2) ))
        printf '\0\0\1\147\102\300\050\332\001\020\017\036\136\100\0\0\1\150\316\017\310'
        while [ $n -gt 0 ]; do printf '\0\0\1\145\210\204\200'; n=$((n - 1)); done";
    let cases = format!(
        "*-encoders) echo libx264 aac mjpeg;; *libx264*) {pictures};; *reel.mp4) wc -c > reel.mp4;;"
    );
    sandbox.script("ffmpeg", &format!("case \"$*\" in {cases} *) wc -c;; esac"));
    sandbox.script(
        "ffprobe",
        r#"ms=$(( $(wc -c < sound.pcm) * 1000 / 44100 )); printf '%se-3\n' $ms $ms"#,
    );
}
