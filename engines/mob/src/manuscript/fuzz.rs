//! The fuzz target: no manuscript and no editor's mark may make an import panic, hang or lose a word.

use serde_json::{Value, json};
use substrate::testing::fuzz;

use super::{
    marks, paragraphs,
    split::{self, Manuscript},
};
use crate::{
    diff, markdown,
    quotation::{self, Edit, Haystack, Leeway},
    story::headings,
};

const SAMPLES: [&str; 3] = [
    "---\ntitle: Tide\n---\n# Tide\n\nFor M.\n\n## Part Two: The Moor\n\nCHAPTER TWENTY-ONE\n\n\
     “It’s *late*,” she said—and left.\n\n* * *\n\n<div>\n\nEbb\n---\n\nFog.\n\n## Epilogue\n\nEnd.\n",
    "I.\n\n\tRain.\n\tFog\nwraps.\n\n\tSnow...\n\nII.\n\nPennod 1\n\nA.\n\nPennod 2: Niwl\n\n#\n\nB.\n",
    "第一百零五章 灯塔\n　船が来た。\n제 2 장\n\nГлава вторая\n\nCafe\u{301} ﬁne.\n\n3. fejezet\n",
];

#[test]
fn fuzz_manuscripts_and_marks() {
    fuzz(&SAMPLES, |text| {
        import(text);
        mark(text);
    });
}

fn import(text: &str) {
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    for several in [false, true] {
        let mut book = Manuscript::default();
        book.add(&paragraphs::separated(text, several), several, 0);
        let scenes = book.chapters.iter().flat_map(|chapter| &chapter.scenes);
        let kept: String = scenes.map(|scene| split::with_headings(scene)).collect();
        assert_eq!(letters(&(book.front + &kept)), letters(text));
    }
    text.lines().for_each(|line| _ = headings::chapter_number(line));
    drop(markdown::sections(text));
}

/// Takes the lines by turns as plain, deleted, inserted and commented on in Word.
fn mark(text: &str) {
    let kinds = ["", "deletion", "insertion", "comment-start", "", "comment-end"];
    let lines = || text.split_inclusive('\n').zip(kinds.into_iter().cycle());
    let span = |(line, kind): (&str, &str)| json!({"t": "Span", "c": [["", [kind], [["id", "1"]]], [{"t": "Str", "c": line}]]});
    let remarks = marks::remarks(&json!({"t": "Para", "c": Value::from_iter(lines().map(span))}));
    let [rejected, accepted] = ["insertion", "deletion"].map(|left_out| {
        String::from_iter(lines().filter(|(_, kind)| *kind != left_out).map(|(line, _)| line))
    });
    let haystack = Haystack::new(&rejected, Leeway::Markup);
    for mark in marks::between(&rejected, &accepted, &remarks, None).iter().take(3) {
        let found = haystack.find(&mark.words).into_iter().take(1);
        for place in found.chain(mark.at.map(|at| at..at + mark.words.len())) {
            drop(quotation::apply(&[Edit::at(&rejected, place, &mark.says)], &rejected));
        }
    }
    assert_eq!(diff::merge(&rejected, &rejected, &accepted).text, accepted);
}
