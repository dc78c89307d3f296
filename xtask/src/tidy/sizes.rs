//! What must stay small, counted in shipped code: no tests, and no `testing` module.

use super::{
    Tree,
    modules::{Crate, without_tests},
};

/// Where a miss is admitted, in a row like `| Lines of X | 120 | 100 | Missed |`.
pub(super) const PAGE: &str = "docs/architecture.md";

pub(super) struct Size {
    pub what: &'static str,
    pub found: usize,
    pub limit: usize,
    /// Each crate's share, where several have one.
    pub shares: Vec<String>,
}

impl Size {
    /// A size may be over its limit only as far as the `page` admits, so a miss cannot grow unseen.
    pub fn problem(&self, page: &str) -> Option<String> {
        let Self { what, found, limit, .. } = self;
        let admitted = page.replace(['`', ','], "").to_lowercase().lines().find_map(|row| {
            let figure = row.strip_prefix(&format!("| {what} | "))?;
            figure.strip_suffix(&format!(" | {limit} | missed |"))?.parse().ok()
        });
        let more = admitted.map(|most| format!("; {PAGE} admits {most}")).unwrap_or_default();
        (*found > admitted.unwrap_or(*limit))
            .then(|| format!("there are {found} {what}, and the limit is {limit}{more}"))
    }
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
    fn a_miss_fails_unless_the_page_admits_all_of_it() {
        let page = "| Lines of `x` | 1,200 | 1,000 | Missed |";
        for (found, page, passes) in
            [(1_000, "", true), (1_001, "", false), (1_200, page, true), (1_201, page, false)]
        {
            let size = super::Size { what: "lines of x", found, limit: 1_000, shares: Vec::new() };
            assert_eq!(size.problem(page).is_none(), passes, "{found} {page}");
        }
    }

    #[test]
    fn only_a_string_in_the_place_of_the_error_counts() {
        let text = "Result<Vec<u8>, String> Result<Map<u8, String>> Result<String> \
            Result<Option<Result<(), String>>>";
        assert_eq!(super::string_errors(text), 2);
    }
}
