//! Speech that was made before, so that a second render neither waits nor pays for it.

use substrate::{View, files};

/// About an hour and a half of speech. Beyond it the oldest is deleted.
const MOST_BYTES: u64 = 256 << 20;
const FOLDER: &str = "speech";

/// `key` is the voice and the text.
pub fn load(cx: &View, key: &str) -> Option<Vec<u8>> {
    let stored = cx.load_cache(&name(key))?;
    // A WAV file that was cut short would still play, so each is stored behind its digest.
    let (digest, wav) = stored.split_at_checked(64)?;
    (digest == files::digest(wav).as_bytes()).then(|| wav.to_vec())
}

pub fn save(cx: &View, key: &str, wav: &[u8]) {
    cx.save_cache(&name(key), &[files::digest(wav).as_bytes(), wav].concat());
    let entries =
        std::fs::read_dir(cx.dir().join("cache").join(FOLDER)).into_iter().flatten().flatten();
    let mut stored: Vec<_> = entries
        .filter_map(|entry| {
            entry.metadata().ok().map(|facts| (facts.modified().ok(), facts.len(), entry.path()))
        })
        .collect();
    stored.sort();
    let mut total = 0;
    for (_, bytes, path) in stored.iter().rev() {
        total += bytes;
        if total > MOST_BYTES {
            // One that stays is tried again next time.
            let _ = std::fs::remove_file(path);
        }
    }
}

fn name(key: &str) -> String {
    format!("{FOLDER}/{}", files::digest(key))
}
