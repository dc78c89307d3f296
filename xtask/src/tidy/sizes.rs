//! What must stay small, counted in shipped code: no tests, and no `testing` module.

use super::{
    Tree,
    modules::{Crate, without_tests},
};

pub(super) struct Size {
    pub what: &'static str,
    pub found: usize,
    pub limit: usize,
    /// Each crate's share, where several have one.
    pub shares: Vec<String>,
}

pub(super) fn measure(tree: &Tree, crates: &[(String, Crate)], substrate: &Crate) -> [Size; 4] {
    let lines = |what, limit, with_features: bool| {
        let built = substrate.modules.values().filter(|m| with_features || !m.is_optional);
        Size { what, found: built.map(|module| module.lines).sum(), limit, shares: Vec::new() }
    };
    let counted = |what, limit, count: fn(&str) -> usize| {
        let mut size = Size { what, found: 0, limit, shares: Vec::new() };
        for (name, of) in crates.iter().filter(|(name, _)| name != "xtask") {
            let texts = of.modules.values().flat_map(|module| tree.under(&module.file));
            let share: usize = texts.map(|(_, text)| count(without_tests(text))).sum();
            size.found += share;
            size.shares.push(format!("{name} {share}"));
        }
        size
    };
    [
        lines("lines of substrate", 15_000, true),
        lines("lines of its reader", 4_500, false),
        counted("regular expressions", 220, regular_expressions),
        counted("results whose error is a String", 30, string_errors),
    ]
}

fn regular_expressions(text: &str) -> usize {
    ["pattern!(", "Regex::new(", "RegexBuilder::new("].iter().map(|s| text.matches(s).count()).sum()
}

fn string_errors(text: &str) -> usize {
    let ends_in_string = |rest: &str| {
        let mut depth = 1;
        let end = rest.find(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0
        });
        end.is_some_and(|end| rest[..end].ends_with(", String"))
    };
    text.match_indices("Result<")
        .filter(|(at, opening)| ends_in_string(&text[at + opening.len()..]))
        .count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_string_in_the_place_of_the_error_counts() {
        let text = "Result<Vec<u8>, String> Result<Map<u8, String>> Result<String> \
            Result<Option<Result<(), String>>>";
        assert_eq!(super::string_errors(text), 2);
    }
}
