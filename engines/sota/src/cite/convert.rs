//! Phase 3: replaces each mapped `[Author Year]` with a link, and changes nothing else.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    CitationMap, Target, marks,
    scan::{self, Part},
};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Style {
    /// `^[1](#ref-1)^`
    #[default]
    Pandoc,
    /// `[^1]`
    Portable,
    /// `[@key, p. 4]`
    Keys,
}

#[derive(Debug, Default)]
pub struct Converted {
    pub text: String,
    pub count: usize,
    /// Each form that the map lacks, with its line.
    pub unmapped: Vec<(usize, String)>,
}

/// Whether a file of a cache folder is a part of the review.
pub fn is_convertible(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let framing = ["intro", "introduction", "matrix", "closing"];
    name.strip_suffix(".md")
        .is_some_and(|stem| stem.starts_with("dimension-d") || framing.contains(&stem))
}

pub fn convert(text: &str, map: &CitationMap, style: Style) -> Converted {
    let target = |part: &Part| map.get(part.form.as_ref()?);
    let mut result = Converted::default();
    let mut brackets = scan::brackets(text, |form| map.get(form).is_some()).into_iter().peekable();
    let (mut from, mut line) = (0, 1);
    while let Some(mut run) = brackets.next() {
        // Adjacent citations become one list, since superscripts that touch do not render.
        while let Some(next) = brackets.next_if(|next| next.range.start == run.range.end) {
            run.range.end = next.range.end;
            run.parts.extend(next.parts);
        }
        line += text[from..run.range.start].matches('\n').count();
        let unmapped = run.parts.iter().filter(|part| target(part).is_none());
        result.unmapped.extend(unmapped.filter_map(|part| Some((line, part.form.clone()?))));
        line += text[run.range.clone()].matches('\n').count();

        let parts: Vec<_> = run.parts.iter().map(|part| (part, target(part))).collect();
        let mapped = parts.iter().filter(|(_, target)| target.is_some()).count();
        result.count += mapped;
        result.text += &text[from..run.range.start];
        result.text +=
            &if mapped == 0 { text[run.range.clone()].into() } else { render(&parts, style) };
        from = run.range.end;
    }
    result.text += &text[from..];
    result
}

fn render(parts: &[(&Part, Option<&Target>)], style: Style) -> String {
    let runs = parts.chunk_by(|a, b| a.1.is_some() == b.1.is_some());
    let rendered = runs.map(|run| {
        let pieces = run.iter().map(|(part, target)| match target {
            Some(target) => link(part, target, style),
            None => part.text.clone(),
        });
        let pieces: Vec<_> = pieces.collect();
        if run[0].1.is_none() || style == Style::Keys {
            format!("[{}]", pieces.join("; "))
        } else {
            pieces.join(", ")
        }
    });
    rendered.collect::<Vec<_>>().join(", ")
}

fn link(part: &Part, target: &Target, style: Style) -> String {
    let number = target.number;
    let prefix = part.prefix.as_ref().map(|prefix| format!("{prefix} ")).unwrap_or_default();
    let mark = match (style, &target.key) {
        (Style::Keys, Some(key)) => marks::at_key(key),
        (Style::Portable, _) => format!("[^{number}]"),
        _ => format!("^[{number}](#ref-{number})^"),
    };
    match &part.locator {
        Some(locator) if style == Style::Keys => format!("{prefix}{mark}, {locator}"),
        Some(locator) => format!("{prefix}{mark} ({locator})"),
        None => prefix + &mark,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use substrate::pattern;

    use super::*;

    const ONE: &str = "^[1](#ref-1)^";
    const TWO: &str = "^[2](#ref-2)^";

    fn map() -> CitationMap {
        let lines = "# Forms\n[A 2020]\t1\n\nB 2021\t2\nGarcía 2024\t1\nTide Tables n.d.\t2\n\
                     van Helsing et al. 1897a\t1\nMun\u{303}oz 2024a\t2\nA 2021\t2";
        CitationMap::parse(lines).unwrap()
    }

    /// `1` and `2` in braces stand for the two links.
    const CONVERTED: &[(&str, &str)] = &[
        ("[A 2020]", "{1}"),
        ("[A 2020; B 2021]", "{1}, {2}"),
        ("[A\n2020;\nB 2021]", "{1}, {2}"),
        ("[A 2020, p. 4]", "{1} (p. 4)"),
        ("[A 2020, pp. 1999–2001; B 2021, p. 2020]", "{1} (pp. 1999–2001), {2} (p. 2020)"),
        ("[Tide Tables n.d.]", "{2}"),
        ("[Garci\u{301}a 2024]", "{1}"),
        ("[Muñoz 2024a]", "{2}"),
        ("[van Helsing et al., 1897a]", "{1}"),
        ("[A 2020;]", "{1}"),
        ("[A 2020][B 2021]", "{1}, {2}"),
        ("[A 2020] [B 2021]", "{1} {2}"),
        ("[A 2020, B 2021]", "{1}, {2}"),
        ("[A 2020, 2021]", "{1}, {2}"),
        ("[see A 2020]", "see {1}"),
        ("[A 2020; Foo 2099; B 2021]", "{1}, [Foo 2099], {2}"),
        ("[Foo 2099][A 2020]", "[Foo 2099], {1}"),
        ("US$5 [A 2020] or US$6", "US$5 {1} or US$6"),
        ("*so [A 2020]*", "*so {1}*"),
    ];

    const INLINE: &[&str] = &[
        "`[A 2020]`",
        "`` a ` [A 2020] ``",
        "$x[A 2020]$",
        "$$[A 2020]$$",
        r"\([A 2020]\)",
        r"\[A 2020\]",
        "[A 2020](https://example.org)",
        "![A 2020](figure.png)",
        "[see [A 2020]](page.md)",
        "[A 2020][label]",
        "[text][A 2020]",
        "[A 2020][]",
        "<a href=\"x\">[A 2020]</a>",
        "<!-- [A 2020] -->",
        "[[A 2020]]",
        "![[A 2020|alias]]",
        "^[A 2020]",
        "[0, 1024]",
        "[1999, 2020]",
        "[since 2020]",
        "[sic]",
        "[@key, p. 2020]",
        "ñandú — 東京",
        ONE,
    ];

    const BLOCKS: &[&str] = &[
        "```\n[A 2020]\n```",
        "~~~python\nx = [A 2020]\n~~~",
        "Code:\n\n    [A 2020]",
        "$$\n[A 2020]\n\n$$",
        "- [ ] open\n- [x] done",
        "[Lupin 1905]: https://example.org \"[A 2020]\"\n\nSee [Lupin 1905].",
        "Open [A\n\n2020] shut.",
    ];

    fn expand(expected: &str) -> String {
        expected.replace("{1}", ONE).replace("{2}", TWO)
    }

    #[test]
    fn citations_are_converted() {
        let wrapped_quote = ("> So [A\n> 2020].", "> So {1}.");
        for (text, expected) in CONVERTED.iter().chain([&wrapped_quote]) {
            assert_eq!(convert(text, &map(), Style::Pandoc).text, expand(expected), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_left_alone_and_not_reported() {
        for text in INLINE.iter().chain(BLOCKS).chain([&"---\ntags: [A 2020]\n---\nText."]) {
            let converted = convert(text, &map(), Style::Pandoc);
            assert_eq!((converted.text.as_str(), converted.unmapped), (*text, vec![]));
        }
    }

    #[test]
    fn an_unknown_letter_never_falls_back_to_the_year() {
        let text = "[García 2024b]\n[Muñoz 2024; Foo n.d., p. 2]";
        let converted = convert(text, &map(), Style::Pandoc);
        assert_eq!(converted.text, text);
        let unmapped = [(1, "García 2024b"), (2, "Muñoz 2024"), (2, "Foo n.d.")];
        assert_eq!(converted.unmapped, unmapped.map(|(line, form)| (line, form.to_owned())));
    }

    #[test]
    fn an_unknown_name_is_reported_however_it_starts() {
        let converted = convert("[3M 2020; xAI 2024] [01.AI 2024]", &map(), Style::Pandoc);
        assert_eq!(converted.unmapped.len(), 3);
    }

    #[test]
    fn the_other_styles_keep_locators_and_unmapped_parts() {
        let mut map = CitationMap::default();
        map.insert("A 2020", Target { number: 1, key: Some("a:20".into()) });
        map.insert("B 2021", Target { number: 2, key: Some("b++".into()) });
        let converted = |style| convert("[A 2020, p. 4; B 2021; C 2022]", &map, style).text;
        assert_eq!(converted(Style::Keys), "[@a:20, p. 4; @{b++}], [C 2022]");
        assert_eq!(converted(Style::Portable), "[^1] (p. 4), [^2], [C 2022]");
    }

    fn config() -> ProptestConfig {
        let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
        ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::with_cases(400) }
    }

    /// A piece of a document, and what it must become.
    fn piece() -> impl Strategy<Value = (String, String)> {
        let same = |text: String| (text.clone(), text);
        let in_prose = |text: &str| format!("word {text} word. ");
        prop_oneof![
            prop::sample::select(CONVERTED)
                .prop_map(move |(a, b)| (in_prose(a), in_prose(&expand(b)))),
            prop::sample::select(INLINE).prop_map(move |text| same(in_prose(text))),
            prop::sample::select(BLOCKS).prop_map(move |text| same(format!("\n\n{text}\n\nOn. "))),
            Just(same("\n\n".to_owned())),
        ]
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn conversion_changes_nothing_but_citations(pieces in prop::collection::vec(piece(), 0..12)) {
            let (text, expected): (String, String) = pieces.into_iter().unzip();
            let once = convert(&text, &map(), Style::Pandoc).text;
            prop_assert_eq!(&once, &expected);
            prop_assert_eq!(convert(&once, &map(), Style::Pandoc).text, expected);
        }

        #[test]
        fn any_jumble_keeps_its_other_text_and_settles_at_once(
            tokens in prop::collection::vec(prop::sample::select(&[
                "[A 2020]", "[B 2021; Foo 2099]", "[", "]", "(", ")", "`", "$", "\\", "\n", " ", "é", "!", "> ",
            ][..]), 0..16),
        ) {
            let text = tokens.concat();
            let once = convert(&text, &map(), Style::Pandoc).text;
            let rest = |text: &str| {
                let cited = pattern!(r"\^\[\d\]\(#ref-\d\)\^|\[A 2020\]|\[(?:B 2021; )?Foo 2099\]|, ");
                cited.replace_all(text, "").into_owned()
            };
            prop_assert_eq!(rest(&once), rest(&text));
            prop_assert_eq!(&convert(&once, &map(), Style::Pandoc).text, &once);
        }
    }
}
