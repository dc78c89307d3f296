//! Pure functions of text. This module imports nothing from the rest of the crate.

mod appeal;
pub mod decode;
mod escape;
mod faithful;
mod fold;
pub(crate) mod markdown;
mod names;
mod numbers;
pub mod pattern;
mod plain;
mod rank;
mod retyped;
mod sentences;
pub(crate) mod words;
mod x_length;
pub mod yaml;

pub use appeal::{Appeal, appeal, likeness, varied};
pub use decode::{DecodeError, Decoded, Form, TEXT_LIMIT, decode};
pub use escape::{
    code_block, escape_html, escape_segment, without_curly_quotes, yaml_quoted, yaml_scalar,
};
pub use faithful::{Check, Finding, Passage, Source};
pub use fold::{contains_folded, fold, fold_lower};
pub use markdown::display_text;
pub use names::{Name, names};
pub use numbers::{Number, numbers};
pub use plain::{
    MONTHS, bare_words, capitalised, listed, month_number, nearest, one_line, unaccented,
    word_count,
};
pub use rank::{Hit, Ranker};
pub use retyped::straight_toml;
pub use sentences::{is_self_contained, sentences};
pub use words::{Language, content_words, is_in, terms};
pub use x_length::{x_length, x_links};
