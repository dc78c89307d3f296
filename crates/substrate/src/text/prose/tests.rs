//! What pages show, kind by kind, and for generated Markdown and HTML.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::text::escape_markdown;

/// Each block's text, with `{id}` for a marker and `□` for a gap.
fn shown(prose: &Prose) -> String {
    let show = |block: &Block| {
        let markers = block.markers.iter().map(|it| (it.at, format!("{{{}}}", it.id)));
        let gaps = block.spans.iter().filter(|span| span.style == Style::Gap);
        let mut marks: Vec<_> =
            markers.chain(gaps.map(|it| (it.range.start, "□".into()))).collect();
        marks.sort_by_key(|(at, _)| *at);
        let mut text = block.text.clone();
        marks.into_iter().rev().for_each(|(at, mark)| text.insert_str(at, &mark));
        text
    };
    prose.blocks.iter().map(show).collect::<Vec<_>>().join("¶")
}

fn check(cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(shown(&Prose::markdown(markdown)), *expected, "{markdown}");
    }
}

#[test]
fn markup_goes_and_the_rest_is_verbatim() {
    check(&[
        ("**$4B[^1] left**, *fast*.[^2] [^a-b]", "$4B{1} left, fast.{2}{a-b}"),
        ("Tides [^1], [^2] rise ([^3]), then fall [4-5].", "Tides{1}{2} rise{3}, then fall{4}{5}."),
        (
            "It spans [0, 1024] `a[1]` \\[2] \\[3\\][7].\n\n[7]: https://a.test",
            "It spans [0, 1024] a[1] [2]{3}{7}.",
        ),
        ("See [the map](https://x.org/a_(b)) or <https://y.org>.", "See the map or https://y.org."),
        ("`a[^1] * b` — 2× → § € ≈ \"so\" -- it's", "a[^1] * b — 2× → § € ≈ \"so\" -- it's"),
        ("~40 boats (~5 sank), 5~10 or 20~30", "~40 boats (~5 sank), 5~10 or 20~30"),
        (
            "R&amp;D<br>in <b>Vec<T></b> of <slug> or List<String>",
            "R&D in Vec<T> of <slug> or List<String>",
        ),
        ("a==b and c==d, 100%% sure, {x} and x^2", "a==b and c==d, 100%% sure, {x} and x^2"),
        ("A ![chart 9](c.png) shows 3\u{a0}m.", "A shows 3\u{a0}m."),
        ("潮汐\n发电 and\nmore", "潮汐发电 and more"),
        ("<div>\n<p>Ebb &lt; flood<p>Neap <q>tide</q>\n</div>", "Ebb < flood¶Neap “tide”"),
    ]);
    assert_eq!(display_text("# Title\n\n- one [1]\n  - two\n\n> a_b\\*"), "Title one [1] two a_b*");
    assert_eq!(inline_text("1984. A *year*\n# of tides"), "1984. A year # of tides");
}

#[test]
fn small_type_stays_small_unless_it_cites() {
    check(&[
        (
            "3 × 10<sup>8</sup> m s<sup>−1</sup>, 2^32^, 5 km<sup>2</sup>",
            "3 × 10⁸ m s⁻¹, 2³², 5 km²",
        ),
        ("CO<sub>2</sub>, H~2~O, T<sub>max</sub>, 2<sup>n+1</sup>", "CO₂, H₂O, T_max, 2^(n+1)"),
        (
            "the 4<sup>th</sup> <sup>14</sup>C date, 9 miles<sup>2</sup>",
            "the 4th ¹⁴C date, 9 miles²",
        ),
        (
            "It fell.<sup>3,4</sup> Then in 1987<sup>5</sup> rose",
            "It fell.{3}{4} Then in 1987{5} rose",
        ),
        (
            "by 40%<sup>2</sup> at sea<sup>[6]</sup> in the US² too¹²",
            "by 40%{2} at sea{6} in the US{2} too{12}",
        ),
        (
            "all 10<sup><a href='#n7'>7</a></sup> or 10<a href='#n8'><sup>8</sup></a>",
            "all 10{7} or 10{8}",
        ),
        ("Tides<sup>†</sup> rise<sup>[citation needed]</sup>.", "Tides rise{citation-needed}."),
        ("Go <a href='#go'>[golang]</a> has it", "Go{golang} has it"),
        (
            "<math><msup><mn>2019</mn><mn>2</mn></msup><annotation>x</annotation></math> ways",
            "2019² ways",
        ),
    ]);
}

#[test]
fn what_a_page_hides_is_not_prose() {
    check(&[
        ("It costs ~~€8~~ €6, not ~€7~ or <s>€5</s>.", "It costs €6, not or."),
        (
            "<span style='text-decoration: line-through'>8</span> 6 <ruby>潮<rp>(</rp><rt>しお</rt></ruby>",
            "6 潮",
        ),
        (
            "One %%ask Bo%%. Two<!-- x -->.\n\n%%\n# No\n\n```\nNo.\n%%\n\nThree.",
            "One. Two.¶Three.",
        ),
        ("One {/* no */} {# no #} {{/* no */}} {{! no }} {>> no <<} two.", "One two."),
        (
            "One.\n\n{% comment %}\nNo.\n\nNo.\n{% endcomment %}\n\n[//]: # (No.)\n\nTwo.",
            "One.¶Two.",
        ),
        ("\x1b[1;32m- One.\x1b[0m", "One."),
        ("One %% no end\n\nTwo.", "One¶Two."),
        ("Two.\n\n%% no end\n\nNo.", "Two."),
        ("`%%a%% {{ b }}` and \\%%c\n\n```\n%%time\n```", "%%a%% {{ b }} and %%c¶%%time\n"),
        ("<div hidden>\n\nNo.\n\n</div>\n\nYes.^[A note.]", "Yes."),
    ]);
}

#[test]
fn a_sites_own_markup_gives_its_words_or_a_gap() {
    check(&[
        (
            "[[Pier 4|The pier]] took ==9 **tons**==, [[Log#May]] says. ^a1b",
            "The pier took 9 tons, Log > May says.",
        ),
        (
            "[A]({{< relref \"a b\" >}}), [B]({{ site.url }}/b){:target=\"_blank\"}, [[3]](#c)",
            "A, B,{3}",
        ),
        ("It has {{ site.boats }} boats {{< cite x >}}.", "It has □boats.□"),
        ("{{% note %}}\nOne.\n{{% /note %}}\n\n{% raw %}{{ x }}{% endraw %}", "One.¶{{ x }}"),
        (
            "import A from './a'\nexport const n = 4\n\n<Box a={{b: 1 > 0}}>\nOne <Tip>two</Tip>.\n</Box>\n\n<Map />\n\nIt has {n} or <Sum /> rows.",
            "One two.¶It has □or □rows.",
        ),
        (":::tip\n> [!note] Title\n> One ![[map.png]].\n:::\n\n## Ebb {#ebb}", "Title¶One.¶Ebb"),
    ]);
}

#[test]
fn blocks_know_their_kind_place_and_heading() {
    let text = "%% a %%\n#\u{a0}A\n\n3. [[b]]\n   - c\n\n   d\n\n## E\n\n> f\n\n|g|h|\n|-|-|\n||i|\n\n\
        ```sh\nj\n```\n\n---\n# K\n• l\n\n[^m]: n\n[^o]: p\n";
    let prose = Prose::markdown(text);
    let line = |it: &Block| {
        let source = text[it.range.clone()].trim();
        format!(
            "{:?} {:?} {}{} {source:?}\n",
            it.kind,
            it.heading,
            it.depth,
            [" ", ">"][usize::from(it.quoted)]
        )
    };
    insta::assert_snapshot!(prose.blocks.iter().map(line).collect::<String>());
    assert_eq!(prose.trail(5).map(|it| it.text.as_str()).collect::<String>(), "EA");
    assert_eq!((prose.section(0), prose.section(4)), (1..12, 5..12));
    assert_eq!(prose.blocks[1].spans, [Span { range: 0..1, style: Style::WikiLink("b".into()) }]);
    assert_eq!(comments(text).first(), Some(&(0..7)));
}

#[test]
fn a_sentence_keeps_its_code_and_its_markers() {
    let options = Options { backticks: true, ..Options::default() };
    let prose = Prose::markdown_with("Call `a. B`, etc.[^1] It has {{ n }} [2][2] ways.", &options);
    let block = &prose.blocks[0];
    let read = |at: Range<usize>| {
        (&block.text[at.clone()], block.markers_in(&at).concat(), block.has_gap(&at))
    };
    let sentences: Vec<_> = block.sentences().into_iter().map(read).collect();
    assert_eq!(
        sentences,
        [("Call `a. B`, etc.", "1".into(), false), ("It has ways.", "2".into(), true)]
    );
}

/// Ways to write a figure `N` in Markdown and in HTML, and what a browser then shows of it:
/// `N` on the line, `^N` above it and `_N` below.
const FIGURES: &[(&str, &str, &str)] = &[
    ("N", "N", "N"),
    ("**N**", "<b>N</b>", "N"),
    ("N.5", "N&#46;5", "N.5"),
    ("`N`", "<code>N</code>", "N"),
    ("==N==", "<mark>N</mark>", "N"),
    ("[N boats](/2020/7 \"8\")", "<a href='/2020/7' title='8 > 7'>N boats</a>", "N"),
    ("[[Pier 7|N]]", "<abbr title=7>N</abbr>", "N"),
    ("10<sup>N</sup>", "10<sup>N</sup>", "10^N"),
    ("2^N^", "2<span style='vertical-align: super'>N</span>", "2^N"),
    ("C<sub>N</sub>", "C<sub>N</sub>", "_N"),
    ("in 1999<sup>N</sup>", "in 1999<sup>N</sup>", "1999"),
    ("7[^N]", "7<sup><a href='#n'>N</a></sup>", "7"),
    ("7.<sup>[N]</sup>", "7.<sup>[<a href='#n'>N</a>]</sup>", "7"),
    ("~~N~~ 7", "<del>N</del><ins>7</ins>", "7"),
    ("7%%N%%8", "7<!-- N -->8", "78"),
    ("7<br>N", "7<br>N", "7 N"),
    ("{/* N */}", "<script>N</script>", ""),
    ("{{ a | plus: N }}", "<span hidden>N</span>", ""),
    ("![N](N.png)", "<img alt=N>", ""),
    ("<ruby>7<rt>N</rt></ruby>", "<ruby>7<rt>N</rt></ruby>", "7"),
];

const BLOCKS: &[(&str, &str)] = &[
    ("X", "<p>X</p>"),
    ("## X", "<h2>X</h2>"),
    ("41. X", "<ol start=41><li>X</ol>"),
    ("> - X", "<blockquote><ul><li>X</ul></blockquote>"),
    ("*X and*", "<div><i>X</i></div>"),
];

fn figures(text: &str) -> Vec<String> {
    let level = |c: char| crate::text::fold(&c.to_string());
    let mut marked = String::new();
    for (c, before) in text.chars().zip(" ".chars().chain(text.chars())) {
        let mark =
            |c| [("⁰¹²³⁴⁵⁶⁷⁸⁹", "^"), ("₀₁₂₃₄₅₆₇₈₉", "_")].into_iter().find(|it| it.0.contains(c));
        marked.extend(mark(c).filter(|_| mark(before).is_none()).map(|it| it.1));
        marked += &if c.is_numeric() || ".^_".contains(c) { level(c) } else { " ".into() };
    }
    let figures = marked.split(' ').map(|figure| figure.trim_matches('.').to_owned());
    figures.filter(|figure| !figure.is_empty()).collect()
}

const SCRAPS: &[&str] = &[
    "\n",
    "\n\n",
    " ",
    "é",
    "潮",
    "²",
    "1",
    "a",
    "A",
    ".",
    ",",
    "(",
    ")",
    "[1]",
    "[",
    "]",
    "[^1]",
    "`",
    "*",
    "~~",
    "~",
    "%%",
    "==",
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "{",
    "}",
    "[[",
    "]]",
    "^",
    "<sup>",
    "</sup>",
    "<sub>",
    "</sub>",
    "<a href='#'>",
    "</a>",
    "<code>",
    "</code>",
    "<p>",
    "<Box>",
    "</Box>",
    "<",
    ">",
    "&amp;",
    "\\",
    "# ",
    "- ",
    "1. ",
    "|",
    "_",
    "\u{a0}",
    ":::",
    "•",
    "!",
    "+",
];

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_figures_in_the_text_are_those_that_a_page_shows(
        blocks in prop::collection::vec(
            (prop::sample::select(BLOCKS), prop::collection::vec((prop::sample::select(FIGURES), 1..400_u32), 1..6)),
            1..4,
        ),
    ) {
        let (mut markdown, mut html, mut seen) = (String::new(), String::new(), String::new());
        for (block, figures) in blocks {
            let fill = |form: fn(&(&'static str, &'static str, &'static str)) -> &'static str| -> String {
                let each = figures.iter().map(|(it, n)| form(it).replace('N', &n.to_string()));
                format!("Some {}", each.collect::<Vec<_>>().join(" or "))
            };
            markdown += &(block.0.replace('X', &fill(|it| it.0)) + "\n\n");
            html += &block.1.replace('X', &fill(|it| it.1));
            seen += &fill(|it| it.2);
        }
        prop_assert_eq!(figures(&Prose::markdown(&markdown).text()), figures(&seen), "{}", markdown);
        prop_assert_eq!(figures(&Prose::markdown(&html).text()), figures(&seen), "{}", html);
        let page = crate::document::html::fragment(&html).unwrap();
        prop_assert_eq!(figures(&page.text()), figures(&seen), "{}", html);
        let saved = crate::document::to_markdown::to_markdown(&page);
        prop_assert_eq!(shown(&Prose::markdown(&saved)), shown(&page), "{}", saved);
    }

    #[test]
    fn any_text_is_read_and_reads_back_once_escaped(
        scraps in prop::collection::vec(prop::sample::select(SCRAPS), 0..40),
        backticks: bool,
    ) {
        let text = scraps.concat();
        for block in Prose::markdown_with(&text, &Options { backticks, ..Options::default() }).blocks {
            prop_assert!(text.get(block.range.clone()).is_some());
            prop_assert!(block.markers.is_sorted_by_key(|marker| marker.at));
            prop_assert!(block.spans.iter().all(|span| block.text.get(span.range.clone()).is_some()));
            prop_assert!(block.sentences().into_iter().all(|at| block.text.get(at).is_some()));
        }
        let line = crate::text::one_line(&text.replace('²', ""));
        prop_assert_eq!(Prose::markdown(&escape_markdown(&line)).text(), line);
    }
}
