//! Pure functions of text: one reader for each kind of it.

#[cfg(feature = "engine")]
mod appeal;
mod date;
pub mod decode;
mod escape;
#[cfg(feature = "engine")]
#[allow(missing_docs)]
mod faithful;
mod fold;
pub mod front_matter;
mod names;
mod numbers;
pub mod pattern;
mod plain;
pub mod prose;
#[cfg(feature = "engine")]
mod rank;
mod retyped;
mod sentences;
pub(crate) mod words;
#[cfg(feature = "engine")]
mod x_length;
pub mod yaml;

#[cfg(feature = "engine")]
pub use appeal::{Appeal, appeal, likeness, varied};
pub use date::{Date, MONTHS, month_number};
pub use decode::{DecodeError, Decoded, Form, TEXT_LIMIT, decode, decode_as};
pub use escape::{
    code_block, escape_html, escape_markdown, escape_segment, without_curly_quotes, yaml_quoted,
    yaml_scalar,
};
#[cfg(feature = "engine")]
pub use faithful::{Check, Finding, Passage, Source};
pub(crate) use fold::is_raised;
pub use fold::{contains_folded, fold, fold_lower};
pub use front_matter::{FrontMatter, FrontMatterError};
pub use names::{Name, names};
pub use numbers::{Number, numbers};
pub use plain::{bare_words, capitalised, listed, nearest, one_line, unaccented};
pub use prose::{display_text, inline_text};
#[cfg(feature = "engine")]
pub use rank::{Hit, Ranker};
pub use retyped::straight_toml;
pub use sentences::{is_self_contained, sentences};
pub use words::{
    Language, content_words, has_phrase, is_in, is_unspaced, terms, word_count, words,
};
#[cfg(feature = "engine")]
pub use x_length::{x_length, x_links};
