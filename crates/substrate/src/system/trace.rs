//! Spans and diagnostics on stderr, for `-v` and `RUST_LOG`.

use std::{env, io};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt::format::FmtSpan, prelude::*};

use crate::say;

/// Shows the shared crate's and the `engine`'s spans if `verbose`, else what a variable asks for.
pub(crate) fn start(engine: &str, verbose: bool) {
    let asked = |name| env::var(name).ok().filter(|filter| !filter.is_empty())?.parse().ok();
    let own = Targets::new().with_targets(["substrate", engine].map(|name| (name, Level::DEBUG)));
    let filter = verbose.then_some(own).or_else(|| asked("SIBLINGS_LOG").or(asked("RUST_LOG")));
    if let Some(filter) = filter {
        let lines = tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE);
        let lines = lines.with_target(false).with_writer(|| Stderr);
        let _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
    }
}

/// Takes a line at a time, and leaves out its secrets.
struct Stderr;

impl io::Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        say(String::from_utf8_lossy(line).trim_end());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
