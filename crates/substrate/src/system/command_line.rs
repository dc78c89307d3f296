//! A command as a setting gives it.

use serde::Deserialize;

/// A program and its arguments, split as a shell would but run without one.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct CommandLine {
    /// A name on PATH, or a path.
    pub program: String,
    /// The other words.
    pub args: Vec<String>,
}

impl TryFrom<String> for CommandLine {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        let mut words = shlex::split(&line).ok_or("a quote is not closed")?.into_iter();
        Ok(Self { program: words.next().ok_or("no program is named")?, args: words.collect() })
    }
}
