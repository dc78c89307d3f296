//! Stored JSON files, each of which begins with its format version.

use std::path::Path;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, Result, files};

/// A struct that is saved as a JSON object with a `version` key added.
pub trait Versioned: Serialize + DeserializeOwned {
    /// The format that this program writes, from 1.
    const VERSION: u32;

    /// Rewrites an object of version `from` as version `from + 1`.
    fn migrate(from: u32, _object: &mut Value) -> Result<(), String> {
        Err(format!("version {from} was never released"))
    }
}

/// A [`Versioned`] value with a fixed place in the state folder. A missing file is the default.
pub trait Stored: Versioned + Default {
    /// Its path in the state folder.
    const FILE: &'static str;
}

/// The bytes of a value's file.
pub fn to_json<T: Versioned>(value: &T) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Envelope<'a, T> {
        version: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    let mut bytes = serde_json::to_vec_pretty(&Envelope { version: T::VERSION, body: value })
        .map_err(|cause| {
            Error::attention(format!("cannot store a value as JSON: {cause}"))
                .hint("use only paths that are valid Unicode")
        })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Reads the bytes of `path`. A newer or damaged file is refused by name.
pub fn from_json<T: Versioned>(path: &Path, bytes: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::attention(format!("{} is damaged: {cause}", path.display()))
            .hint("it was left untouched; repair it, or restore it from a backup")
    };
    let resaved;
    let text = match std::str::from_utf8(bytes) {
        Ok(text) if text.starts_with("{\n") => text,
        _ => {
            resaved = files::decode_file(path, bytes)?.text;
            &resaved
        }
    };
    // A file as we wrote it shows its version at once, which spares a large one a second pass.
    let opening = text.strip_prefix("{\n  \"version\": ").and_then(|rest| rest.split_once(','));
    let version = match opening.and_then(|(version, _)| version.parse().ok()) {
        Some(version) => version,
        None => serde_json::from_str::<Head>(text).map_err(|cause| damaged(&cause))?.version,
    };
    if version > T::VERSION {
        let (path, known) = (path.display(), T::VERSION);
        return Err(Error::attention(format!(
            "{path} has format version {version}, newer than the {known} that this program reads"
        ))
        .hint("it was left untouched; upgrade this program"));
    }
    if version == T::VERSION {
        return serde_json::from_str(text).map_err(|cause| damaged(&cause));
    }
    let mut object = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
    for from in version..T::VERSION {
        T::migrate(from, &mut object).map_err(|cause| damaged(&cause))?;
    }
    serde_json::from_value(object).map_err(|cause| damaged(&cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Shelf {
        books: u32,
    }

    impl Versioned for Shelf {
        const VERSION: u32 = 2;

        fn migrate(from: u32, object: &mut Value) -> Result<(), String> {
            assert_eq!(from, 1);
            object["books"] = object["count"].take();
            Ok(())
        }
    }

    fn read(text: &str) -> Result<Shelf> {
        from_json(Path::new("shelf.json"), text.as_bytes())
    }

    #[test]
    fn current_older_and_resaved_files_open() {
        let saved = String::from_utf8(to_json(&Shelf { books: 3 }).unwrap()).unwrap();
        assert_eq!(saved, "{\n  \"version\": 2,\n  \"books\": 3\n}\n");
        let resaved = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
        for text in [&saved, &resaved, r#"{"version": 1, "count": 3}"#] {
            assert_eq!(read(text).unwrap(), Shelf { books: 3 });
        }
    }

    #[test]
    fn newer_and_damaged_files_are_refused_by_name() {
        let newer = read(r#"{"version": 3}"#).unwrap_err();
        assert!(newer.message().starts_with("shelf.json has format version 3"), "{newer}");
        for text in ["", "{", r#"{"books": 3}"#, r#"{"version": 2, "books": "x"}"#] {
            assert!(read(text).unwrap_err().message().starts_with("shelf.json is damaged"));
        }
    }
}
