//! `log`: the end of `log.md`.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
    path::Path,
    time::Duration,
};

use crate::{
    Error, Reply, Result, View, printable, say,
    store::log::{self, Entry},
};

#[derive(Debug, clap::Args)]
pub(super) struct LogFlags {
    /// How many lines to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    lines: usize,
    /// Keep printing lines as they are added
    #[arg(long, short)]
    follow: bool,
    /// Only the lines about this slug or id
    #[arg(long)]
    subject: Option<String>,
}

pub(super) fn show(cx: &View, flags: &LogFlags) -> Result<Reply> {
    let path = cx.dir().join(log::FILE);
    let mut offset = 0;
    let mut lines = read_on(&path, &mut offset, flags, flags.lines)?;
    if !flags.follow {
        if lines.is_empty() {
            say(format!("Nothing to show in {}.", path.display()));
        }
        let entries: Vec<_> = lines.iter().filter_map(|line| Entry::parse(line)).collect();
        return Reply::new(Vec::from(lines).join("\n"), &entries);
    }
    loop {
        for line in lines {
            let entry = || serde_json::to_string(&Entry::parse(&line)?).ok();
            if let Some(shown) = if cx.json() { entry() } else { Some(line.clone()) }
                && writeln!(io::stdout(), "{}", printable(&shown)).is_err()
            {
                return Ok(Reply::silent());
            }
        }
        std::thread::sleep(Duration::from_millis(250));
        lines = read_on(&path, &mut offset, flags, usize::MAX)?;
    }
}

/// The last `most` wanted lines after `offset`, which moves past them.
fn read_on(
    path: &Path,
    offset: &mut u64,
    flags: &LogFlags,
    most: usize,
) -> Result<VecDeque<String>> {
    let subject = flags.subject.as_ref().map(log::field);
    let mut lines = VecDeque::new();
    let mut read = || -> io::Result<()> {
        let mut file = File::open(path)?;
        if file.metadata()?.len() < *offset {
            *offset = 0;
        }
        file.seek(SeekFrom::Start(*offset))?;
        let (mut reader, mut bytes) = (BufReader::new(file), Vec::new());
        while reader.read_until(b'\n', &mut bytes)? > 0 && (bytes.ends_with(b"\n") || !flags.follow)
        {
            *offset += bytes.len() as u64;
            let line = String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .trim_end()
                .to_owned();
            bytes.clear();
            if subject.is_none() || Entry::parse(&line).map(|entry| entry.subject) == subject {
                lines.push_back(line);
            }
            if lines.len() > most {
                lines.pop_front();
            }
        }
        Ok(())
    };
    match read() {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("read", path, cause))
        }
        _ => Ok(lines),
    }
}
