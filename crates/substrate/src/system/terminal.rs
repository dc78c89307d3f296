//! Results on stdout and progress on stderr, with no secret and no control code from outside.

use std::{
    ffi::OsStr,
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::LazyLock,
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::redact;

/// Prints a result. A closed pipe is not an error.
pub fn print(text: &str) {
    let _ = writeln!(io::stdout().lock(), "{}", printable(text).trim_end_matches('\n'));
}

/// Prints a line of progress, or a warning.
pub fn say(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{}", printable(&text.to_string()));
}

/// `text` without secrets, and without the characters that move a cursor or reorder a line.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    redact(text).chars().filter(|&c| !steers(c)).collect()
}

/// A word as it must be typed in a shell, for commands that messages suggest.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let plain = |c: char| c.is_alphanumeric() || "_-./:=@,+".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// "1 paper", "1,840 papers". For nouns whose plural adds an s.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as u64), if number == 1 { "" } else { "s" })
}

/// "1,840".
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A bar on a terminal, and one line elsewhere. It clears itself when dropped, and one that
/// starts while another runs stands below it.
pub struct Progress(ProgressBar);

impl Progress {
    /// Starts at none of `total` steps.
    pub fn new(label: impl Display, total: u64) -> Self {
        static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
        if !io::stderr().is_terminal() {
            say(label);
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = BARS
            .add(ProgressBar::new(total))
            .with_style(style.progress_chars("=> "))
            .with_message(printable(&label.to_string()))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self(bar)
    }

    /// Counts steps as done.
    pub fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_steer_the_terminal() {
        assert_eq!(printable("a\u{1b}[2J\r\u{9b}b\u{202e}\n\tc"), "a[2Jb\n\tc");
    }

    #[test]
    fn quoted_words_split_back_to_themselves() {
        for word in ["plain/é.md", "two words", "it's $HOME", ""] {
            assert_eq!(shlex::split(&quote(word)).unwrap(), [word]);
        }
    }
}
