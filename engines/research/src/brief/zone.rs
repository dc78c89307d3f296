//! What a part of a document is for, judged by its headings.

use substrate::pattern;

use crate::prose::{Prose, plain};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// The abstract or summary, or the opening of a document that has none.
    Lead,
    Conclusion,
    Body,
    /// Reasons for a design and comparisons with others, which mix what was chosen with what was not.
    Rationale,
    /// How things stood before the document changed them.
    Problem,
    /// Rejected ideas, open questions, credits and other matter that states no finding.
    Aside,
}

/// The zone of each block of `prose`. `proposal` says that the document sets out to change something.
pub fn zones(prose: &Prose, proposal: bool) -> Vec<Zone> {
    let kinds: Vec<Option<Zone>> =
        prose.headings.iter().map(|heading| of_heading(&heading.text, proposal)).collect();
    let has_abstract = kinds.contains(&Some(Zone::Lead));
    let opening = prose.blocks.first().map(|block| block.heading);
    let zone = |(index, heading): (usize, Option<usize>)| {
        let parent = |at: &usize| prose.headings.get(*at)?.parent;
        let trail: Vec<Zone> = std::iter::successors(heading, parent)
            .filter(|at| !prose.is_title(*at))
            .filter_map(|at| kinds.get(at).copied().flatten())
            .collect();
        let strongest = [Zone::Aside, Zone::Problem, Zone::Rationale, Zone::Lead, Zone::Conclusion];
        match strongest.into_iter().find(|zone| trail.contains(zone)) {
            Some(zone) => zone,
            None if !has_abstract && index < 2 && opening == Some(heading) => Zone::Lead,
            None => Zone::Body,
        }
    };
    prose.blocks.iter().map(|block| block.heading).enumerate().map(zone).collect()
}

fn of_heading(heading: &str, proposal: bool) -> Option<Zone> {
    let heading = plain(without_numbering(heading)).to_lowercase();
    let aside = pattern!(
        r"(?x) \b(rejected|rejection\ of|discarded|out.of.scope|non-?goals|acknowledge?ments?|quotables?|glossary|endorsements)\b
        | \balternatives\b | ^alternat\w+\ .*\b(ideas|approaches|designs|proposals|solutions)$
        | ^(postponed|deferred|abandoned|other)\ (ideas|proposals|approaches|options)
        | ^(open|unresolved)\ (issues|questions|problems) | \bfuture\ (work|extensions|directions|possibilities)
        | ^(related|prior|previous|existing)\ (work|art|research|discussions?|approaches) | \bother\ languages\b
        | ^(appendix|objections|notice|notes?\ on|reference\ implementations?|about\ the\ authors?|why\ not)\b
        | ^(references|bibliography|sources|footnotes|copyright|licen[cs]e|resources|contact|see\ also|external\ links
           |further\ reading|(table\ of\ )?contents|(version|revision)\ history|change\ ?log|status|resolution
           |acceptance|disclaimer|to\ ?do|comments)$"
    );
    let problem =
        pattern!(r"^(motivat\w+|problem statement|current (situation|behaviou?r|limitations))\b");
    let before = pattern!(r"^(background|context|(the )?problems?|introduction)$");
    let lead = pattern!(
        r"^(abstract|(executive )?summary|tl;?dr|key (findings|points|takeaways)|in brief)$"
    );
    if aside.is_match(&heading) {
        Some(Zone::Aside)
    } else if problem.is_match(&heading) || proposal && before.is_match(&heading) {
        Some(Zone::Problem)
    } else if heading.starts_with("rationale") || proposal && heading.starts_with("comparison") {
        Some(Zone::Rationale)
    } else if lead.is_match(&heading) {
        Some(Zone::Lead)
    } else {
        pattern!(r"^(conclusions?|concluding|closing|takeaways|findings)\b")
            .is_match(&heading)
            .then_some(Zone::Conclusion)
    }
}

/// The theme that a heading names, or `None` for one that any document could have.
pub fn theme(heading: &str) -> Option<&str> {
    let heading = without_numbering(heading).trim_end_matches([':', '.']);
    let generic = pattern!(
        r"(?xi) ^(the\ )?(abstract|(executive\ )?summary|introduction|foreword|preface|overview|background|motivation
        |rationale(\ and\ goals)?|specification|proposal|implementation|design|details|discussion|results|methods?
        |conclusions?|closing|notes?|usage|semantics|syntax|definitions?|terminology|how\ to\ teach\ this|general|(?-i:[IVXL]+)
        |(\w+\ )?examples?\b.*|what\ (this|it)\b.*)$"
    );
    (!generic.is_match(heading) && heading.chars().any(char::is_alphabetic)).then_some(heading)
}

/// Whether a heading of a proposal is over practical matters, which say less than the proposal itself.
pub fn is_secondary(heading: &str) -> bool {
    pattern!(r"(?i)compatib|^how to teach|^run-?time|implementation$|^security|^performance|backport|older|migration|examples?\b|grammar").is_match(heading)
}

/// Drops "3.2", "Part IV —" and the like.
fn without_numbering(heading: &str) -> &str {
    let numbering = pattern!(
        r"^(?:§[0-9IVX.]+(?: [—–])?|\p{Lu}\p{Ll}+ (?:[0-9]{1,2}|[IVX]+|[A-Z])\s*[:.—–]|(?:[0-9]{1,2}|[IVX]+)[.):]|[0-9]{1,2}(?:\.[0-9]+)+\.?)\s+"
    );
    match numbering.find(heading) {
        Some(found) if !heading.to_lowercase().starts_with("appendix") => &heading[found.end()..],
        _ => heading,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_decide_the_zone_of_everything_under_them() {
        let cases = [
            ("# Rejected at birth\nText.", Zone::Lead),
            ("Preamble.\n## Abstract\nText.", Zone::Lead),
            ("Start.\n## 4. Rejected ideas\n### Summary\nText.", Zone::Aside),
            ("Start.\n## Appendix A: Data\nText.", Zone::Aside),
            ("Start.\n## Alternative medicine\nText.", Zone::Body),
            ("Start.\n## MOTIVATION\n### Slow builds\nText.", Zone::Problem),
            ("Start.\n## Background\nText.", Zone::Body),
            ("Start.\n## Part IX — Conclusions\nText.", Zone::Conclusion),
        ];
        for (body, zone) in cases {
            assert_eq!(zones(&Prose::parse(body), false).last(), Some(&zone), "{body}");
        }
    }

    #[test]
    fn only_a_particular_heading_is_a_theme() {
        assert_eq!(theme("Part II: Neap tides"), Some("Neap tides"));
        assert_eq!(theme("3.1 Specification"), None);
        assert_eq!(theme("1977 and after"), Some("1977 and after"));
    }
}
