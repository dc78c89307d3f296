//! Files as people save them, and files that no engine should read.

use std::{fs::File, path::Path, process::Command};

use super::{Run, Sandbox};

/// One text in each form that an editor may give it, by name. It must suit Windows-1252.
pub fn saved_forms(text: &str) -> [(&'static str, Vec<u8>); 5] {
    let windows = text.replace('\n', "\r\n");
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let (narrow, _, lossy) = encoding_rs::WINDOWS_1252.encode(&windows);
    assert!(!lossy, "Windows-1252 cannot hold {text:?}");
    [
        ("BOM and CRLF", format!("\u{feff}{windows}").into()),
        ("CR, no final line end", text.trim_end().replace('\n', "\r").into()),
        ("UTF-16LE", wide(&format!("\u{feff}{windows}"), u16::to_le_bytes)),
        ("UTF-16BE, no BOM", wide(text, u16::to_be_bytes)),
        ("Windows-1252", narrow.into()),
    ]
}

impl Sandbox {
    /// Makes a file of 10 GB that takes no room on the disk.
    pub fn oversized(&self, path: impl AsRef<Path>) {
        File::create(self.write(path, "")).unwrap().set_len(10_000_000_000).unwrap();
    }

    /// Makes a named pipe that nothing writes to.
    pub fn pipe(&self, path: impl AsRef<Path>) {
        let path = self.write(path, "");
        std::fs::remove_file(&path).unwrap();
        let mut mkfifo = Command::new("mkfifo");
        mkfifo.arg(path);
        Run::of(mkfifo, "").ok();
    }

    /// Puts in a folder what editors, Finder and Explorer leave beside the file `name`.
    pub fn litter(&self, folder: impl AsRef<Path>, name: &str) {
        let (folder, binary) = (folder.as_ref(), b"\0\x05\x16\x07\0\x02\0\0\xff");
        for hidden in [".DS_Store", "Thumbs.db", &format!("._{name}"), &format!(".{name}.swp")] {
            self.write(folder.join(hidden), binary);
        }
        for backup in [format!("{name}~"), format!("#{name}#"), format!("{name}.bak")] {
            self.write(folder.join(backup), "# An old version\n\nThis is out of date.\n");
        }
        let lock = self.path(folder).join(format!(".#{name}"));
        std::os::unix::fs::symlink("someone@laptop.1234", lock).unwrap();
    }
}
