//! A sandbox's files as a fixture, and back.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    ops::Deref,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use substrate::{Stamp, testing::Sandbox};

use crate::workspace;

/// Call ids and plans hold digests of absolute paths, so a home comes back where it was made.
const PARENT: &str = "/tmp";

/// A sandbox at the one place of its case, which other runs wait for.
pub struct Home {
    sandbox: Sandbox,
    _lock: File,
}

impl Home {
    pub fn empty(case: &str, binary: &Path) -> Self {
        let name = format!("siblings-upgrade-{case}");
        let lock = File::create(Path::new(PARENT).join(format!("{name}.lock"))).unwrap();
        lock.lock().unwrap();
        // A run that was killed leaves its folder.
        drop(fs::remove_dir_all(Path::new(PARENT).join(&name)));
        let folder = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(PARENT);
        let sandbox = Sandbox::within(folder.unwrap(), binary);
        if sandbox.engine() == "reel" {
            ["ffmpeg", "ffprobe"].into_iter().for_each(|program| sandbox.allow(program));
        }
        Self { sandbox, _lock: lock }
    }

    /// On macOS `/tmp` is a link, so the real path is another than the recorded one.
    pub fn has_moved(&self) -> bool {
        !self.root().starts_with(PARENT)
    }
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

#[derive(Serialize, Deserialize)]
pub struct Files {
    root: String,
    now: Stamp,
    files: BTreeMap<PathBuf, Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Node {
    Text(String),
    Bytes { base64: String },
    WithMode { mode: u32, text: String },
    Folder,
}

impl Files {
    pub fn of(sandbox: &Sandbox) -> Self {
        let (mut files, mut open) = (BTreeMap::new(), workspace::entries(sandbox.root()).unwrap());
        open.retain(|path| *path != sandbox.path("bin"));
        while let Some(path) = open.pop() {
            let node = if path.is_dir() {
                let inside = workspace::entries(&path).unwrap();
                if !inside.is_empty() {
                    open.extend(inside);
                    continue;
                }
                Node::Folder
            } else {
                let mode = path.metadata().unwrap().permissions().mode() & 0o777;
                match String::from_utf8(fs::read(&path).unwrap()) {
                    Ok(text) if mode == 0o644 => Node::Text(text),
                    Ok(text) => Node::WithMode { mode, text },
                    Err(error) => Node::Bytes { base64: BASE64_STANDARD.encode(error.as_bytes()) },
                }
            };
            files.insert(path.strip_prefix(sandbox.root()).unwrap().to_owned(), node);
        }
        Self { root: sandbox.root().display().to_string(), now: sandbox.now(), files }
    }

    pub fn restore(&self, sandbox: &Sandbox) {
        let here = |text: &str| text.replace(&self.root, sandbox.root().to_str().unwrap());
        sandbox.set_now(self.now);
        for (path, node) in &self.files {
            match node {
                Node::Text(text) => drop(sandbox.write(path, here(text))),
                Node::Bytes { base64 } => {
                    sandbox.write(path, BASE64_STANDARD.decode(base64).unwrap());
                }
                Node::WithMode { mode, text } => {
                    let path = sandbox.write(path, here(text));
                    fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
                }
                Node::Folder => fs::create_dir_all(sandbox.path(path)).unwrap(),
            }
        }
    }
}
