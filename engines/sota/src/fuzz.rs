//! The fuzz target: no plan and no edited review may make its readers panic or hang.

use std::path::Path;

use substrate::{testing::fuzz, text::Language};

use crate::{
    chapter::{self, Edit},
    cite::{self, CitationMap, Style, marks},
    export::report::{self, Report},
    plan::{Listed, Place, Plan, file::PlanFile},
    write::tidy,
};

const PLAN: &str = r#"---
format: 1
topic: "Tide gauges"  # mine
words: 3,000
language: en
corpus_dir: .
corpus_pages:
  - a.md  # Tides
  - "b c.pdf"
dimensions:
  - id: D1
    name: Siting
    axis: pier vs. buoy
    terms: [pier, “buoy”]
    sources:
      - a.md
      # - b.md
      - [[c]]

  - {id: d2, name: Drift, axis: a, sources: [a.md]}
  - sources: [a.md,
      b.md]
    id: D3
    name: Datum
    axis: b
output_destination: tides.md
---

# Plan
"#;

const PLAN_IN_BRACKETS: &str = "---\ntopic: a\nlanguage: es\ncorpus_dir: [.]\noutput_destination: .\n\
    corpus_pages: [a.md, b.md]\ndimensions: [{id: D1, name: a, axis: b, sources: a.md},\n  \
    {id: D2, name: c, axis: d, sources: [b.md]}]\n---\n";

const REVIEW: &str = r#"---
language: en
---
# Tides

## 1. Siting

It rose 4 ^[1](#ref-1)^ (p. 4). Two
wrap! [^2] *Three* [see @adler2020, pp. 4–5; @{b c}] \[x\] `[Adler 2020]` [Adler 2020a, § 2; Holmes n.d.].

- Four I/O [Adler 2020]. <b>Big</b> [ones](a.md).

> Five. Six.

| a | b |
|-|-|
| c [^2] | |

```
Code.
```

## References

::: {#refs}
:::

### 1 {#ref-1}

Adler, I. (2020). *Tides*.

[^2]: Holmes, S. Mud.
"#;

#[test]
fn fuzz_plans_and_reviews() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (place, map) = (Place::new(folder, "tides"), CitationMap::parse("Adler 2020\t1").unwrap());
    let plan = |text: &str| {
        let file = PlanFile::new(&place, text.into()).ok()?;
        file.plan().ok().map(|plan| change(&file, &plan))
    };
    assert_eq!([PLAN, PLAN_IN_BRACKETS].map(plan), [Some(true); 2]);
    let aliased = PLAN.replace("sources:\n", "sources: &same\n").replace("[a.md]}", "*same}");
    assert_eq!(plan(&aliased), Some(false));
    fuzz(&[PLAN, PLAN_IN_BRACKETS, &aliased, REVIEW], |text| {
        plan(text);
        read_review(text, &map);
    });
}

/// Adds a source to every list, and takes a dimension away. Tells whether both could be done.
fn change(file: &PlanFile, old: &Plan) -> bool {
    let mut more = old.clone();
    let lists = more.dimensions.iter_mut().map(|dimension| &mut dimension.sources);
    for list in lists.chain([&mut more.pages]) {
        list.push(Listed { name: "z.md".into(), line: 0 });
    }
    let mut fewer = Plan { destination: old.place.beside("qmd"), ..old.clone() };
    fewer.set_dimensions(old.dimensions.iter().skip(1).cloned().collect());
    file.with_sources(old, &more, &[]).is_ok() & file.revised(old, &fewer, &[]).is_ok()
}

fn read_review(text: &str, map: &CitationMap) {
    let sentences = chapter::sentences(text, Language::English);
    let cuts = Vec::from_iter(sentences.iter().map(|sentence| Edit::remove(text, sentence)));
    assert!(chapter::edited(text, &cuts).len() <= text.len());
    assert!(chapter::parts(text).iter().all(|part| text.get(part.range.clone()).is_some()));
    let report = Report { has_keys: false, ..Report::parse(text, Path::new("tides.md")) };
    drop((report.for_pandoc(), report.for_html(|_, _, _| String::new())));
    drop((report::without_list(text), marks::without(text), tidy::prose(text)));
    drop((cite::convert(text, map, Style::Pandoc), CitationMap::parse(text)));
}
