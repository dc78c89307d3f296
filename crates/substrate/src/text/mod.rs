//! Pure functions of text: one reader for each kind of it.

#[cfg(feature = "engine")]
mod appeal;
mod date;
pub mod decode;
#[cfg(feature = "engine")]
mod encode;
#[cfg(feature = "engine")]
mod escape;
#[cfg(feature = "engine")]
#[allow(missing_docs)]
mod faithful;
mod fold;
pub mod front_matter;
#[cfg(feature = "engine")]
mod language;
#[cfg(feature = "engine")]
mod names;
#[cfg(feature = "engine")]
mod numbers;
pub mod pattern;
mod plain;
pub mod prose;
#[cfg(feature = "engine")]
mod rank;
mod retyped;
#[cfg(feature = "engine")]
mod sentences;
mod units;
#[cfg(feature = "engine")]
pub(crate) mod words;
#[cfg(feature = "engine")]
mod x_length;
pub mod yaml;

pub use date::{Date, month_number};
pub use decode::{DecodeError, Decoded, Form, TEXT_LIMIT, decode, decode_as};
pub(crate) use fold::is_raised;
pub use fold::{fold, fold_lower};
pub use front_matter::{FrontMatter, FrontMatterError};
pub use plain::{bare_words, is_in, is_unspaced, nearest, one_line};
pub use prose::{display_text, inline_text};
pub use retyped::{straight_toml, without_curly_quotes};
#[cfg(feature = "engine")]
pub use {
    appeal::{Appeal, appeal, varied},
    date::MONTHS,
    escape::{code_block, escape_html, escape_markdown, escape_segment, yaml_quoted, yaml_scalar},
    faithful::{Check, Finding, Passage, Source},
    language::{Language, content_words, terms},
    names::{Name, names},
    numbers::{Number, numbers},
    rank::{Hit, Ranker},
    sentences::{is_self_contained, sentences},
    words::{capitalised, contains_folded, has_phrase, listed, unaccented, word_count, words},
    x_length::{x_length, x_links},
};
