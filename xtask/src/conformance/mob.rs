//! A published novel goes in as chapters and comes out with every word, file by file and whole.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Data;
use crate::workspace;

const CHAPTERS: usize = 15;

#[derive(Deserialize)]
struct Imported {
    chapters: usize,
}

pub fn check(data: &Data) -> Result<String> {
    let scratch = data.scratch("mob")?;
    let files = workspace::entries(&data.path("hound"))?;
    let texts = files.iter().map(|file| workspace::read(file)).collect::<Result<Vec<_>>>()?;
    let book = texts.join("\n\n");
    scratch.write("book.md", &book)?;
    let files: Vec<_> = files.iter().filter_map(|file| file.to_str()).collect();

    for (story, files) in [("chapters", &files[..]), ("whole", &["book.md"])] {
        let command = |words: &[&'static str]| [&["--story", story], words].concat();
        let Imported { chapters } =
            scratch.json("mob", &[&command(&["import"]), files].concat())?;
        ensure!(chapters == CHAPTERS, "{story}: {chapters} chapters were found, not {CHAPTERS}");
        let exported = scratch.run("mob", &command(&["export"]))?;
        ensure!(words(&exported) == words(&book), "{story}: the export has other words");
        scratch.run("mob", &command(&["context"]))?;
        scratch.run("mob", &command(&["check"]))?;
    }
    Ok(format!("{CHAPTERS} chapters and {} words come back from import", words(&book).len()))
}

/// With their punctuation, but without the rules between scenes.
fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().filter(|word| !word.chars().all(|c| "*-".contains(c))).collect()
}
