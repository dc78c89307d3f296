//! Regular expressions that are written in the source.

/// A `&'static Regex` from a literal, compiled on first use.
#[macro_export]
macro_rules! pattern {
    ($source:expr $(,)?) => {{
        static PATTERN: std::sync::LazyLock<$crate::text::pattern::Regex> =
            std::sync::LazyLock::new(|| $crate::text::pattern::compile($source));
        &*PATTERN
    }};
}

pub use regex::Regex;

#[doc(hidden)]
#[expect(clippy::expect_used, reason = "no input reaches a literal, so a bad one fails in tests")]
pub fn compile(source: &'static str) -> Regex {
    Regex::new(source).expect("a valid literal pattern")
}
