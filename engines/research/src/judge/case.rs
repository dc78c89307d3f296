//! What a judge is shown: a claim, its paragraph, and the evidence for each of its clauses.

use std::fmt;

use crate::source::Source;

#[derive(Debug, Default, Clone)]
pub struct Case<'a> {
    pub kind: Kind,
    /// The claim's words, in order. Most claims are one clause.
    pub clauses: Vec<Clause<'a>>,
    /// The paragraph that it stands in, or its table's row under the column heads.
    pub context: Option<String>,
    /// Code's guesses at what may be wrong.
    pub notes: Vec<String>,
}

/// What a claim is, which decides how much its evidence must say.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Its evidence is the passages that it cites.
    #[default]
    Cited,
    /// It cites nothing. Its evidence, as that of the kinds below, is the paper's cited sentences.
    Link,
    /// A title, a heading or a table's label.
    Heading,
    /// The paper's own argument or advice.
    View,
}

#[derive(Debug, Clone)]
pub struct Clause<'a> {
    pub text: String,
    pub evidence: Vec<Exhibit<'a>>,
}

/// One passage, with all that is needed to read it alone.
#[derive(Debug, Default, Clone)]
pub struct Exhibit<'a> {
    pub source: Option<&'a Source>,
    /// The headings above it, outermost first.
    pub trail: String,
    /// Markdown.
    pub text: String,
}

impl<'a> Case<'a> {
    pub fn new(kind: Kind, claim: &str, evidence: Vec<Exhibit<'a>>) -> Self {
        Self { kind, clauses: vec![Clause { text: claim.to_owned(), evidence }], ..Self::default() }
    }

    pub fn claim(&self) -> String {
        Vec::from_iter(self.clauses.iter().map(|clause| clause.text.as_str())).join(" ")
    }

    pub fn evidence(&self) -> impl Iterator<Item = &Exhibit<'a>> {
        self.clauses.iter().flat_map(|clause| &clause.evidence)
    }
}

impl From<String> for Exhibit<'_> {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl fmt::Display for Exhibit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(source) = self.source {
            writeln!(f, "{}", source.credentials())?;
            if !self.trail.is_empty() {
                writeln!(f, "Under: {}", self.trail)?;
            }
            writeln!(f)?;
        }
        f.write_str(&self.text)
    }
}
