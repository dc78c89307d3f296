//! The conversation with the author. A pipe is read just as a terminal is.

pub mod diff;
mod help;
mod text;

use std::{
    env, fs,
    io::{self, BufRead, IsTerminal, Read, Write},
    path::Path,
};

use substrate::{Error, Result, View, files};

use crate::{citation::Citation, markdown};

pub use text::{Line, Style};

const WIDEST: usize = 100;

pub struct Console<'a> {
    cx: &'a View,
    colour: bool,
    /// Nothing is wrapped unless a terminal shows it.
    width: usize,
}

impl<'a> Console<'a> {
    pub fn new(cx: &'a View) -> Self {
        let terminal =
            if cx.json() { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        let plain = env::var_os("NO_COLOR").is_some_and(|set| !set.is_empty())
            || env::var_os("TERM").is_some_and(|term| term == "dumb");
        let columns = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
        let width = if terminal { columns.clamp(30, WIDEST) - 1 } else { usize::MAX };
        Self { cx, colour: terminal && !plain, width }
    }

    pub fn line(&self, indent: usize, line: &Line) {
        self.write(&format!("{}\n", line.render(indent, self.width, self.colour)));
    }

    pub fn say(&self, style: Style, text: impl AsRef<str>) {
        self.line(0, &Line::of(style, text));
    }

    pub fn gap(&self) {
        self.write("\n");
    }

    pub fn heading(&self, text: impl AsRef<str>) {
        self.gap();
        self.say(Style::Strong, text);
    }

    /// A table, whose rows would be harder to read if they were wrapped.
    pub fn table(&self, table: &str) {
        self.write(&substrate::printable(table));
    }

    pub fn document(&self, text: &str) {
        self.gap();
        for line in text.trim_end().lines() {
            let style = match markdown::heading(line) {
                Some(_) => Style::Strong,
                None if line.starts_with("<!--") => Style::Faint,
                None => Style::Plain,
            };
            self.line(2, &Line::of(style, line));
        }
        self.gap();
    }

    pub fn diff(&self, old: &str, new: &str) {
        for (number, line) in diff::hunks(old, new) {
            self.line(2, &Line::of(Style::Faint, format!("Edit at line {number}")));
            self.line(4, &line);
        }
    }

    /// As [`Self::diff`], without the lines' numbers.
    pub fn phrases(&self, old: &str, new: &str) {
        diff::hunks(old, new).iter().for_each(|(_, line)| self.line(4, line));
    }

    /// The cited words in their line, or why they are not there.
    pub fn citation(&self, citation: &Citation) {
        let source = Line::of(Style::Source, &citation.source);
        match citation.excerpt() {
            Ok(found) => {
                self.line(2, &source);
                let line = Line::of(Style::Faint, &found.before).then(Style::Strong, &found.words);
                self.line(4, &line.then(Style::Faint, &found.after));
            }
            Err(reason) => {
                self.line(2, &source.then(Style::Warning, format!(" not verified: {reason}")));
                self.line(4, &Line::of(Style::Faint, format!("“{}”", citation.quote)));
            }
        }
    }

    /// Asks until the first word of a line is one of `choices`, or the start of only one. Returns
    /// it with the rest of the line, or `None` at the end of input.
    pub fn choose<T: Copy>(
        &self,
        question: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<(T, String)>> {
        self.choose_or(question, choices, &[])
    }

    /// As [`Self::choose`], with `others` that are not listed, and that count only where a word
    /// begins none of `choices`. `?` explains them all.
    pub fn choose_or<T: Copy>(
        &self,
        question: &str,
        choices: &[(&str, T)],
        others: &[(&str, T)],
    ) -> Result<Option<(T, String)>> {
        let words = choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" / ");
        loop {
            let Some(line) = self.read(format!("{question} [{words}]").trim_start())? else {
                return Ok(None);
            };
            let (word, rest) = line.split_once([' ', '\t', ':', ',']).unwrap_or((&line, ""));
            let word = word.trim_end_matches(['.', '!']).to_lowercase();
            let begun = |(choice, _): &&(&str, T)| choice.starts_with(&word);
            let among = if choices.iter().any(|choice| begun(&choice)) { choices } else { others };
            let mut meant = among.iter().filter(begun);
            match (meant.next(), meant.next()) {
                (Some((_, choice)), None) if !word.is_empty() => {
                    return Ok(Some((*choice, rest.trim().to_owned())));
                }
                _ if line.is_empty() => {}
                _ if word == "?" || word == "help" => {
                    let words: Vec<_> =
                        choices.iter().chain(others).map(|(word, _)| *word).collect();
                    help::lines(&words).for_each(|line| self.line(2, &line));
                }
                _ => self.say(Style::Warning, format!("“{word}” is not one of the answers here.")),
            }
        }
    }

    /// A longer answer: `typed` if there is any, else the next line. `@FILE` stands for that
    /// file's text, and an empty line opens the editor on `seed`. `None` if nothing was given.
    pub fn long_answer(&self, what: &str, typed: String, seed: &str) -> Result<Option<String>> {
        let prompt = format!("{what} (one line, @FILE, or Enter for your editor):");
        let line = if typed.is_empty() { self.read(&prompt)? } else { Some(typed) };
        let text = match line.as_deref().map(|line| (line, line.strip_prefix('@'))) {
            None => return Ok(None),
            Some(("", _)) => self.edit(seed),
            Some((_, Some(path))) => {
                self.reported(files::read_text(Path::new(path)).map(|file| file.text))
            }
            Some((line, None)) => Some(line.to_owned()),
        };
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    /// `seed` as the author leaves it in their editor.
    pub fn edit(&self, seed: &str) -> Option<String> {
        self.reported(self.run_editor(seed))
    }

    fn run_editor(&self, seed: &str) -> Result<String> {
        let editor = self
            .cx
            .editor()?
            .ok_or_else(|| Error::attention("no editor is set").hint("set EDITOR"))?;
        let path = self.cx.dir().join(format!("answer-{}.md", std::process::id()));
        fs::write(&path, seed).map_err(|cause| Error::io("write", &path, cause))?;
        if !editor.arg(&path).interactive()?.success() {
            return Err(Error::attention("the editor failed, so its text was not taken")
                .hint(format!("anything that you saved is in {}", path.display())));
        }
        let text = files::read_text(&path)?.text;
        let _ = fs::remove_file(&path);
        Ok(text)
    }

    /// A slip in one answer does not end the conversation.
    fn reported(&self, result: Result<String>) -> Option<String> {
        result.inspect_err(|error| self.say(Style::Warning, error.to_string())).ok()
    }

    fn read(&self, prompt: &str) -> Result<Option<String>> {
        self.write(&(Line::of(Style::Strong, prompt).render(0, self.width, self.colour) + " "));
        let mut bytes = Vec::new();
        let read =
            io::stdin().lock().take(substrate::text::TEXT_LIMIT + 1).read_until(b'\n', &mut bytes);
        if read.map_err(|cause| Error::io("read", "standard input", cause))? == 0 {
            self.gap();
            return Ok(None);
        }
        let line = files::decode_file(Path::new("standard input"), &bytes)?.text.trim().to_owned();
        if !io::stdin().is_terminal() {
            self.say(Style::Plain, &line);
        }
        Ok(Some(line))
    }

    fn write(&self, text: &str) {
        let mut out: Box<dyn Write> =
            if self.cx.json() { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    }
}
