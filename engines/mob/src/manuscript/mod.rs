//! `import` and `export`: a manuscript into scene files, and back.
//!
//! An import finds the files, reads each as Markdown, cuts it into chapters, matches those with
//! the story's, and joins the changes of both sides.

mod baseline;
pub mod export;
mod files;
#[cfg(test)]
mod fuzz;
pub mod import;
mod marks;
mod matching;
mod pandoc;
mod paragraphs;
mod renumber;
mod split;
mod tracked;
mod update;
mod word;

pub use files::read;
