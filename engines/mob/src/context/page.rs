//! One file as the editors are shown it.

use serde::Serialize;
use substrate::model::{estimate_tokens, fence};

/// The tokens of the label and fence round a file.
pub const WRAPPING: usize = 40;

#[derive(Debug, Serialize)]
pub struct Page {
    pub file: String,
    pub tokens: usize,
    /// Whether only some passages are given.
    pub partial: bool,
    /// Each line that is not blank, after its number.
    #[serde(skip)]
    pub numbered: String,
}

impl Page {
    pub fn new(file: String, numbered: String, partial: bool) -> Self {
        Self { file, tokens: estimate_tokens(&numbered) + WRAPPING, partial, numbered }
    }

    pub fn fenced(&self) -> String {
        let part = if self.partial { ", selected passages" } else { "" };
        fence(&format!("{}{part}", self.file), &self.numbered)
    }
}

/// Each line that is not blank, after its number.
pub fn numbered(text: &str, first: usize) -> String {
    let lines = text.lines().zip(first..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| format!("{number}| {line}\n")).collect()
}
