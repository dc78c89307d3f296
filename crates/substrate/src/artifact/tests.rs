//! Whole papers in every layout, and proof that no text causes a panic.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::text::{self, Date, Source};

fn parse(text: &str) -> Paper {
    Paper::parse("tides", text).unwrap()
}

fn quotables(text: &str) -> Vec<String> {
    parse(text).quotables.into_iter().map(|quotable| quotable.text).collect()
}

#[test]
fn every_layout_gives_its_items_and_no_others() {
    for text in [
        "## Quotables\n- One.\n- Two.\n## Glossary\n- No.",
        "## Quotable\n\nWorth repeating:\n\n1. **One.**[^1]\n\n2) Two. [^2]\n\n---\n# Next\n1. No.",
        "## Part VII — Quotable Findings + Glossary\n- No.\n### Quotable findings\n* One.\n* Two.\n### Terms\n- No.",
        "## Quotable Findings per Part\n### A\n- One.\n#### B\n- Two.\n## Next\n- No.",
        "## Quotable Findings — Part I: A\n1. One.\n## B\n- No.\n## QUOTABLE FINDINGS — PART II\n1. Two.",
        "> ### Quotable Findings IV — A\n>\n> 1. One.\n\n> 2. Two.\n\n- No.",
        "> ### Quotable Findings I\n> - One.\n>\n> - Two.\n\n> **Note** this:\n> - No.",
        "> **Quotable Findings — Part I**\n> - One.\n\nProse.\n\n> - No.\n\n> **Quotable Findings — Part II**\n> - Two.\n> ## Next\n> - No.",
        "## Quotables\n\nIntro.\n\n> One.\n>\n> — Somebody\n\n> Two.[^1]\n\n## Next\n> No.",
        "## Quotables\n- One.\n  - a note\n- Two.\n\n> An aside.\n\n### Glossary\n- No.",
        "7. Quotable findings\n\n**Quotable Findings**\n\n- One.\n- Two.\n\nProse.\n\n- No.",
        "Quotables\n---\n\n• One.\n<!--\n- No.\n-->\n```\n# no\n- No.\n```\n+ Two.\n[^1]: No.\n",
        "## 7. Quotable Findings ##\r\n\r\n1. One.\r\n2. Two.\r\n3. [^1]\r\n",
    ] {
        assert_eq!(quotables(text), ["One.", "Two."], "{text}");
    }
}

#[test]
fn the_word_elsewhere_opens_nothing() {
    for text in [
        "Quotable findings follow.\n- No.",
        "**6. Quotable findings.** In prose.\n- No.",
        "---\n## Quotables\ntags:\n- No.\n---\n- No.",
        "~~~\n## Quotables\n```\n- No.\n~~~\n- No.",
        "    ## Quotables\n- No.",
        "## Quotable prose wins readers\n- No.",
        "## Part VII — Quotable Findings + Glossary\n- No.",
    ] {
        assert_eq!(quotables(text), [""; 0], "{text}");
    }
}

#[test]
fn an_item_is_never_cut() {
    let text = "## Quotables\n1. **Tides\n   rose** in\n2019. Then\n\n   they fell.\n2. Causes:\n   - moon\n   - sun\n";
    assert_eq!(quotables(text), ["Tides rose in 2019. Then they fell.", "Causes: moon; sun"]);
}

#[test]
fn items_keep_their_references() {
    let paper = parse(
        "## Quotables\n- Tides rose 3 m at Brest [2][9][1].\n- It rose [1], `a[2]` fell [2].\n\
         ## References\n1. NOAA, \"Tides\" https://noaa.gov\n2. SHOM, *Marées*\n",
    );
    let [first, second] = &paper.quotables[..] else { panic!() };
    let ids: Vec<_> = first.references.iter().map(|reference| &reference.id).collect();
    assert_eq!(ids, ["2", "1"]);
    assert_eq!((first.text.as_str(), first.source()), ("Tides rose 3 m at Brest.", Some("SHOM")));
    assert_eq!((second.text.as_str(), second.source()), ("It rose, a[2] fell.", None));
    assert!(second.code && !first.code);
}

const SITE: &str = "## Quotables
1. A pan holds 10<sup>4</sup> litres, as in 2011<sup>2</sup>.%%Check with Bo.%%
%%
2. Bo made this one up.
%%
3. [[Pan 4|The pan]] cost ~~£70~~ ==£50== %%so
   far%%. ^p4
4. It fills {{ site.pans }} pans ([map]({{< ref \"map\" >}})).
5. The brine has 10⁹ cells [1].
";

#[test]
fn a_quotable_is_what_the_site_shows() {
    let paper = parse(SITE);
    let shown: Vec<_> = paper.quotables.iter().map(|it| (it.line, it.text.as_str())).collect();
    let first = "A pan holds 10⁴ litres, as in 2011.";
    assert_eq!(shown, [(2, first), (6, "The pan cost £50."), (9, "The brine has 10⁹ cells.")]);
    assert_eq!(paper.unfilled, [8]);
}

#[test]
fn a_paper_is_known_by_the_words_that_were_stored_for_it() {
    let paper = parse(SITE);
    assert_eq!(String::from(paper.fingerprint()), "087993a7770fe92da05f7b17e0a25278f4f16eaa");
}

#[test]
fn a_signature_stays_with_its_quotation() {
    for text in [
        "> Salt keeps.\n>\n> — *Ana Sol*",
        "> Salt keeps.\n\n— Ana Sol",
        "- Salt keeps.\n  - — Ana Sol",
    ] {
        let paper = parse(&format!("## Quotables\n\n{text}"));
        assert_eq!(paper.quotables[0].credit, Credit::Speaker("Ana Sol".into()), "{text}");
    }
}

#[test]
fn front_matter_is_read_as_typed() {
    let paper = parse(
        "---\nTitle: 1.10\ndate: 2026-05\nauthors:\n  - NOAA\n  - name: SHOM\n    role: data\n\
         history:\n  - date: 2020-01-01\n    status: draft\nstatus: Public draft\n---\n# H\n\n---\n",
    );
    assert_eq!((paper.title.as_str(), paper.draft), ("1.10", false));
    assert_eq!(
        (paper.authors.join("+"), &paper.date),
        ("NOAA+SHOM".into(), &Date::parse("2026-05"))
    );
    assert_eq!(paper.body(), "# H\n\n---\n");
    assert_eq!(parse("---\n\nProse.\n\n---\n## Two\n# *Neap* tides #\n").title, "Neap tides");
    assert_eq!(parse("---\n---\nProse.").title, "tides");
}

#[test]
fn front_matter_holds_a_paper_back_only_in_so_many_words() {
    for (line, draft) in [
        ("status: draft", true),
        ("STATUS: \"Draft\" # for now", true),
        ("status: “draft”", true),
        ("status: final\nstatus: draft", true),
        ("draft: true", true),
        ("published: False", true),
        ("publish: no", true),
        ("status: Retracted, see the notice", true),
        ("published: 2020-01-01\npublish: true\nstatus: not retracted", false),
        ("draft: false", false),
        ("status: drafted", false),
    ] {
        assert_eq!(parse(&format!("---\n{line}\n---\n")).draft, draft, "{line}");
    }
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    " ",
    "\t",
    "\u{a0}",
    "---\n",
    "## Quotables\n",
    "# References\n",
    "> ",
    "- ",
    "1. ",
    "**",
    "*",
    "`",
    "```",
    "[^1]",
    "[^1]: ",
    "[1]",
    "[",
    "](",
    ")",
    "(",
    "<!--",
    "-->",
    "\"",
    "“",
    "'",
    "a: ",
    "&x ",
    "*x",
    ".",
    ". ",
    ",",
    "-",
    "–",
    "$",
    "€",
    "%",
    "1",
    "000",
    "v",
    "M",
    "twenty",
    "a",
    "million",
    "not",
    "may",
    "up to ",
    "Émile",
    "İ",
    "ß",
    "東京。",
    "🌊",
    "\u{301}",
    "\0",
    "\\",
    "https://a.b/",
    "Tides",
    "'s",
];

proptest! {
    #![proptest_config(Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_text_causes_a_panic(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..60)) {
        let input = pieces.concat();
        for text in [&input, &format!("## Quotables\n- {input}"), &format!("[^1]: {input}")] {
            let Ok(paper) = Paper::parse("p", text) else { continue };
            for marker in &paper.markers {
                prop_assert!(text[marker.range.clone()].starts_with('['));
            }
            for quotable in &paper.quotables {
                prop_assert!(quotable.text.contains(char::is_alphanumeric) && !quotable.text.contains(['\n', '\0']));
            }
        }
        prop_assert!(text::sentences(&input).is_sorted_by(|a, b| a.end <= b.start));
        prop_assert!(text::numbers(&input).is_sorted_by(|a, b| a.range.end <= b.range.start));
        let public = text::prose::without_comments(&input);
        let source = Source::new(&public);
        prop_assert!(source.check_all(&public).iter().all(|(_, check)| check.is_supported()));
        let other: String = pieces.iter().rev().copied().collect();
        prop_assert!((0.0..=1.0).contains(&source.check(&other).score));
        let _ = holds::parse(&input);
    }
}
