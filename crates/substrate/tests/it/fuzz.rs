//! Fuzz targets for the public readers: no input may make one panic or hang.

use substrate::{
    artifact::Paper,
    document::{Page, html},
    model, redact,
    testing::fuzz,
    text::{self, Date, Source, front_matter, prose::Prose, yaml},
};

const PAPER: &str = r#"---
title: "Tides: a study"
date: 2026-05-06
tags: [sea, "[[Harbour|port]]"]
---

# Tides

The tide rose 10<sup>7</sup> mm[^1], ~~not 9~~ ==twice== [2, 3]. %%mine%% <!-- ours --> {{< x >}} {/* y */}
See [[Note#a|this]], ![a](b.png), `code`, $x^2$ and <ruby>海<rt>うみ</rt></ruby>. ^block

| A | B |
|---|---|
| 1 | 2 |

## Quotables

1. "It rose 4%," said Dr. Jo Adler of Acme.[^1]
- > Gauges fell by approx. $3.5 million [1]

## References

[^1]: Adler, J. (2020). *Tides*. https://a.example/tides
[2] Holmes. "Floods." <https://b.example>
"#;

const PAGE: &str = r##"<html lang="en"><head><title>Tides | Sea</title><meta name="author" content="Jo Adler">
<script type="application/ld+json">{"@type":"Article","datePublished":"2020-05-06"}</script></head>
<body><article><h1>Tides</h1><p>It rose 10<sup>7</sup> mm<sup><a href="#r">[1]</a></sup>, <s>9</s> H<sub>2</sub>O &amp;
<ruby>海<rt>うみ</rt></ruby>.<br></p><ol start="3"><li><blockquote>Said</blockquote></li></ol><pre><code>x</code></pre>
<table><tr><th>A</th><td colspan="2">1</td></tr></table><!-- c --></article></body></html>"##;

const SENTENCES: &str = "Dr. J. van der Berg of the U.S. Navy said “it fell by one in five” (approx. 20%) on \
    3 May 2026. It did not cost €1.234,5 million, 2–3×10⁷ or twenty-one, see a.example/x. 潮が上がった。";

#[test]
fn fuzz_papers() {
    fuzz(&[PAPER], |text| drop(Paper::parse("tides", text).map(|paper| paper.fingerprint())));
}

#[test]
fn fuzz_markdown() {
    fuzz(&[PAPER, PAGE], |text| {
        for block in Prose::markdown(text).blocks {
            assert!(text.get(block.range.clone()).is_some());
            block.sentences().iter().for_each(|sentence| drop(block.markers_in(sentence)));
        }
    });
}

#[test]
fn fuzz_html() {
    fuzz(&[PAGE], |text| drop((Page::parse(text), html::fragment(text))));
}

#[test]
fn fuzz_front_matter_and_yaml() {
    let samples = [
        PAPER,
        "---\na: &x\n  - b: “c”: d # e\n    f: |\n      g\nh: {<<: *x}\n---\n",
        "+++\ntitle = 'a'\ndate = 2026-05-06T01:02:03Z\n+++\n",
        "{\"title\": \"a\", \"draft\": true}\n",
    ];
    fuzz(&samples, |text| drop((front_matter::read(text), yaml::parse(text))));
}

#[test]
fn fuzz_dates() {
    let samples = [
        "2026-05-06T22:34:00+02:00",
        "Sat, 16 May 2026 14:00:02 CET",
        "May 6th, 2026",
        "/2026/05/06/a",
    ];
    fuzz(&samples, |text| {
        let dates =
            [Date::parse(text), Date::find(text), Date::in_name(text)].into_iter().flatten();
        dates.chain(Date::all_in(text, 2026)).for_each(|date| drop((date.in_words(), date.unix())));
        Date::instant(text);
    });
}

#[test]
fn fuzz_sentences_and_figures() {
    fuzz(&[SENTENCES], |text| {
        drop((text::sentences(text), text::names(text), text::numbers(text), text::x_length(text)));
        drop(Source::new(SENTENCES).check_all(text));
    });
}

#[test]
fn fuzz_replies() {
    let samples = [
        "<think>{\"a\"</think> See [1].\n```json\n{\"a\": [1, {\"b\": \"\\\"}\"}]}\n```",
        "[THINK]a[/THINK]{}",
    ];
    fuzz(&samples, |text| drop(model::parse_json::<serde_json::Value>(text)));
}

#[test]
fn fuzz_addresses() {
    fuzz(&["at https://me:pw@a.example/b?token=abcdefgh&c=d#key=ijklmnop."], |text| {
        drop(redact(text))
    });
}
