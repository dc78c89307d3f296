//! The three files of a model on disk, and their checksums.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use substrate::{Error, Result, files};

use super::card::Card;
use super::task::Task;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// The configuration comes first, so that an unsupported model is refused before its weights come.
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// A complete model of a supported kind.
#[derive(Debug)]
pub struct Folder {
    pub task: Task,
    pub path: PathBuf,
    pub card: Card,
    /// What may be published about it: its name, and what tells its versions apart.
    pub name: String,
}

impl Folder {
    /// The operator's own folder. It is known by its last name and a hash of its files.
    pub fn open(task: Task, path: &Path) -> Result<Self> {
        if let Some(file) = FILES.iter().find(|file| !path.join(file).is_file()) {
            return Err(Error::attention(format!("there is no {file} in {}", path.display()))
                .hint(format!(
                    "set `{}.folder` to a folder with {}",
                    task.key(),
                    FILES.join(", ")
                )));
        }
        let card = card(task, path, path.display())?;
        let hashes = FILES.iter().map(|file| hash(&path.join(file), Sha256::new()));
        let version = files::digest(hashes.collect::<Result<String>>()?);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self { task, path: path.to_owned(), card, name: format!("{name}@{}", &version[..12]) })
    }

    /// The error for a model that fails when it is loaded or run.
    pub fn broken(&self, cause: impl Display) -> Error {
        self.task.unsupported(self.path.display(), cause)
    }
}

/// Reads the configuration in `folder`, of the model that messages call `name`.
pub fn card(task: Task, folder: &Path, name: impl Display) -> Result<Card> {
    let config = files::read_text(&folder.join(CONFIG))?.text;
    Card::parse(task, config.as_bytes()).map_err(|cause| task.unsupported(name, cause))
}

/// In lower-case hexadecimal, of whatever the hasher holds and then the file.
pub fn hash(path: &Path, mut hasher: impl Digest) -> Result<String> {
    let unreadable = |cause| Error::io("read", path, cause);
    let (mut file, mut buffer) = (File::open(path).map_err(unreadable)?, vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut buffer).map_err(unreadable)? {
        hasher.update(&buffer[..length]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
