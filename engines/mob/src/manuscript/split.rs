//! Cutting a manuscript into chapters and scenes. Every line is kept but for the scene breaks.

use substrate::{
    pattern,
    text::{self, front_matter},
};

use crate::{
    markdown,
    story::headings::{self, Division},
};

/// Text before the first chapter is a title page if it has no more words than this.
const TITLE_PAGE_WORDS: usize = 300;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Manuscript {
    pub front: String,
    pub chapters: Vec<Chapter>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Chapter {
    /// Whether a heading such as "Part Two" comes before it.
    pub opens_act: bool,
    pub scenes: Vec<String>,
    /// Which of the files and folders that were named it came from.
    pub source: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    Prose,
    Break,
    Act,
    /// "Chapter 3", "Prologue".
    Named,
    /// "Letter 3", in a book whose short lines count up under that word.
    Counted,
    Heading(usize),
    /// A number on a line of its own.
    Numeral,
}

impl Manuscript {
    /// Adds one file. If it is one of `several`, a lone top heading makes it one chapter.
    pub fn add(&mut self, text: &str, several: bool, source: usize) {
        let mut lines = classify(text);
        // The front matter of a whole book is its title page; that of a chapter stays with it.
        let head = if several { "" } else { std::mem::take(&mut lines[0].1) };
        let opener = opener(&lines, several);
        let mut chunks: Vec<Vec<(Kind, &str)>> = Vec::new();
        let (siblings, mut begun) = (siblings(&lines, opener), false);
        for &(kind, line) in &lines {
            let opens = kind == Kind::Act || Some(kind) == opener || siblings.contains(&kind);
            match chunks.last_mut() {
                Some(chunk) if !(opens && begun) => chunk.push((kind, line)),
                _ => chunks.push(vec![(kind, line)]),
            }
            begun = kind == Kind::Prose || (begun && !opens);
        }
        if let [first, second, ..] = &mut chunks[..]
            && !first.iter().any(|(kind, _)| Some(*kind) == opener || *kind == Kind::Named)
            && text::word_count(&joined(first)) <= TITLE_PAGE_WORDS
        {
            if self.chapters.is_empty() && self.front.is_empty() {
                self.front = joined(first);
            } else {
                first
                    .iter_mut()
                    .filter(|(kind, _)| *kind == Kind::Prose)
                    .for_each(|line| line.0 = Kind::Blank);
                second.splice(0..0, first.iter().copied());
            }
            chunks.remove(0);
        }
        if !head.is_empty() {
            self.front = format!("{}\n", format!("{head}\n{}", self.front).trim_end());
        }
        let chapters = chunks.iter().map(|chunk| Chapter {
            opens_act: chunk.iter().any(|(kind, _)| *kind == Kind::Act),
            scenes: scenes(chunk),
            source,
        });
        self.chapters.extend(chapters.filter(|chapter| !chapter.scenes.is_empty()));
    }
}

/// Whether a scene begins with a heading of its chapter.
pub fn has_heading(scene: &str) -> bool {
    let opening = classify(scene).into_iter().filter(|(kind, _)| *kind != Kind::Blank);
    opening.take(4).any(|(kind, _)| !matches!(kind, Kind::Prose | Kind::Break))
}

/// The scenes of a text that is all within one chapter.
pub fn scenes_of(text: &str) -> Vec<String> {
    scenes(&classify(text))
}

/// `text` with `lines` at the head of its body.
pub fn below_front_matter(text: &str, lines: &str) -> String {
    let (head, body) = text.split_at(text.len() - front_matter::split(text).1.len());
    format!("{head}{lines}{body}")
}

/// A chapter's first scene, with a line such as "CHAPTER 3" above its prose made a heading.
pub fn with_headings(scene: &str) -> String {
    let (lines, mut begun) = (classify(scene), false);
    let marked = lines.iter().enumerate().map(|(index, &(kind, line))| {
        begun |= kind == Kind::Prose;
        let is_underlined =
            lines.get(index + 1).is_some_and(|(_, next)| next.starts_with(['=', '-']));
        match kind {
            _ if begun || is_underlined || line.starts_with('#') => line.to_owned(),
            Kind::Act => format!("# {line}"),
            Kind::Named | Kind::Numeral | Kind::Counted => format!("## {line}"),
            _ => line.to_owned(),
        }
    });
    marked.collect()
}

fn classify(text: &str) -> Vec<(Kind, &str)> {
    let (head, body) = text.split_at(text.len() - front_matter::split(text).1.len());
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let blank =
        |index: Option<usize>| index.and_then(|i| lines.get(i)).is_none_or(|l| l.trim().is_empty());
    let kind = |index: usize| {
        let (line, alone) = (lines[index].trim(), blank(index.checked_sub(1)));
        let underline =
            lines.get(index + 1).map(|next| next.trim()).filter(|next| alone && next.len() > 2);
        let underlined = |mark| underline.is_some_and(|next| next.chars().all(|c| c == mark));
        let depth = markdown::heading(line).map(|(depth, _)| depth);
        let depth = depth.or(underlined('=').then_some(1)).or(underlined('-').then_some(2));
        let title = line.trim_matches(['#', '*', '_', ' ']);
        let is_title =
            depth.is_some() || (title.len() <= 80 && (alone || !title.ends_with(['.', ','])));
        match (depth, is_title.then(|| headings::division(title)).flatten()) {
            _ if line.is_empty() || pattern!(r"^<(/?\w+[^<>]*|!--.*--)>$").is_match(line) => {
                Kind::Blank
            }
            _ if is_break(line) && (alone || !line.starts_with(['-', '='])) => Kind::Break,
            _ if is_break(line) => Kind::Blank,
            (_, Some(Division::Act)) => Kind::Act,
            // In wrapped prose a line may be no more than "first chapter".
            (_, Some(_)) if depth.is_some() || alone || !title.starts_with(char::is_lowercase) => {
                Kind::Named
            }
            (Some(depth), _) => Kind::Heading(depth),
            _ if !alone || !blank(Some(index + 1)) => Kind::Prose,
            _ if title.len() < 10
                && !title.contains(char::is_lowercase)
                && headings::number(title.trim_end_matches(['.', '\\']))
                    .is_some_and(|n| n < 1000) =>
            {
                Kind::Numeral
            }
            _ => Kind::Prose,
        }
    };
    let mut body: Vec<_> = (0..lines.len()).map(|index| (kind(index), lines[index])).collect();
    unmark_stray_numerals(&mut body);
    mark_counted(&mut body);
    [(Kind::Blank, head)].into_iter().chain(body).collect()
}

/// A numeral that is in no sequence is prose, like the "C." that signs a letter.
fn unmark_stray_numerals(lines: &mut [(Kind, &str)]) {
    let numerals = lines.iter().enumerate().filter(|(_, (kind, _))| *kind == Kind::Numeral);
    let value = |line: &str| headings::number(line.trim_matches(|c: char| !c.is_alphanumeric()));
    let numerals: Vec<_> =
        numerals.filter_map(|(index, (_, line))| Some((index, value(line)?))).collect();
    for (at, &(index, number)) in numerals.iter().enumerate().filter(|_| numerals.len() > 1) {
        // Chapters get cut, so a sequence may skip a few.
        let leads_to = |from: u32, to: u32| (from + 1..=from + 5).contains(&to);
        let follows = numerals[..at].iter().any(|(_, earlier)| leads_to(*earlier, number));
        let precedes = numerals[at + 1..].iter().any(|(_, later)| leads_to(number, *later));
        if number > 1 && !follows && !precedes {
            lines[index].0 = Kind::Prose;
        }
    }
}

/// Finds the chapters' word in a language that is not known: the one under which short lines count
/// 1, 2, 3.
fn mark_counted(lines: &mut [(Kind, &str)]) {
    let mut series = std::collections::BTreeMap::<String, Vec<usize>>::new();
    for (index, (_, line)) in lines
        .iter()
        .enumerate()
        .filter(|(_, (kind, line))| *kind == Kind::Prose && line.len() < 100)
    {
        let head =
            line.trim().trim_matches(['*', '_']).split([':', '—', '–']).next().unwrap_or_default();
        let [a, b] = head.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let number = |word: &str| {
            headings::number(word.trim_end_matches('.'))
                .filter(|_| !word.contains(char::is_lowercase))
        };
        let Some((noun, number)) = number(b).map(|n| (a, n)).or(number(a).map(|n| (b, n))) else {
            continue;
        };
        let own = series.entry(noun.to_lowercase()).or_default();
        own.extend((number as usize == own.len() + 1).then_some(index));
    }
    let has_chapters = lines.iter().any(|(kind, line)| *kind == Kind::Named && is_chapter(line));
    let longest =
        series.into_values().max_by_key(Vec::len).filter(|own| own.len() > 1 && !has_chapters);
    longest.into_iter().flatten().for_each(|index| lines[index].0 = Kind::Counted);
}

fn is_chapter(line: &str) -> bool {
    matches!(
        headings::division(line.trim().trim_matches(['#', '*', '_', ' '])),
        Some(Division::Chapter(_))
    )
}

fn is_break(line: &str) -> bool {
    !line.starts_with("~~~~")
        && pattern!(r"^((\\?[*_=~•·＊◆◇-]\s*){3,}|(\\?[#⁂§]\s*)+)$").is_match(line)
}

/// The kind of line that opens a chapter in this file.
fn opener(lines: &[(Kind, &str)], several: bool) -> Option<Kind> {
    let number = |wanted: Kind| lines.iter().filter(|(kind, _)| *kind == wanted).count();
    let headings = (1..=6).map(Kind::Heading);
    let top = headings.clone().find(|kind| number(*kind) > 0).filter(|_| several);
    let repeated = headings.chain([Kind::Counted, Kind::Numeral]).find(|kind| number(*kind) > 1);
    let named = lines.iter().any(|(kind, line)| *kind == Kind::Named && is_chapter(line));
    named
        .then_some(Kind::Named)
        .or(top)
        .or(repeated)
        .or(Some(Kind::Named).filter(|kind| number(*kind) > 0))
}

/// A prologue is a chapter among titled ones, and so is "## Interlude" beside "## Chapter 2".
fn siblings(lines: &[(Kind, &str)], opener: Option<Kind>) -> Vec<Kind> {
    let named_at = |depth: &usize| {
        lines.iter().any(|(kind, line)| {
            *kind == Kind::Named && markdown::heading(line).is_some_and(|h| h.0 == *depth)
        })
    };
    let depths = (1..=6).filter(|_| opener == Some(Kind::Named)).filter(named_at);
    depths.map(Kind::Heading).chain([Kind::Named]).collect()
}

fn scenes(chapter: &[(Kind, &str)]) -> Vec<String> {
    let mut scenes: Vec<Vec<(Kind, &str)>> = vec![Vec::new()];
    let last_prose = chapter.iter().rposition(|(kind, _)| *kind == Kind::Prose);
    let mut begun = false;
    for (index, &(kind, line)) in chapter.iter().enumerate() {
        let divides =
            matches!(kind, Kind::Break | Kind::Heading(_)) && begun && Some(index) < last_prose;
        begun = kind == Kind::Prose || (begun && !divides);
        if divides {
            scenes.push(Vec::new());
        }
        if let Some(scene) = scenes.last_mut().filter(|_| !(divides && kind == Kind::Break)) {
            scene.push((kind, line));
        }
    }
    scenes.iter().map(|scene| joined(scene)).filter(|scene| !scene.is_empty()).collect()
}

fn joined(lines: &[(Kind, &str)]) -> String {
    let text: String = lines.iter().map(|(_, line)| *line).collect();
    if text.trim().is_empty() {
        String::new()
    } else {
        format!("{}\n", text.trim_start_matches('\n').trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chapters_and_scenes_are_found_and_every_word_is_kept() {
        for (text, several, front, scenes) in [
            ("Just prose.\n\nPart of me stayed.\n", false, false, vec![1]),
            (
                "# Tide\n\nFor M.\n\n## Ebb\n\nA.\n\n* * *\n\nB.\n\n## Flood\n\nC.\n",
                false,
                true,
                vec![2, 1],
            ),
            (
                "CHAPTER ONE\n\nA.\n\nChapter two was hard.\n\n#\n\nB.\n\nChapter 2: Fog\nC.\n",
                false,
                false,
                vec![2, 1],
            ),
            (
                "Chapter 1\nChapter 2\n\nChapter 1\n\nA.\n\nChapter 2\n\nB.\n",
                false,
                false,
                vec![1, 1],
            ),
            ("I.\n\nA.\n\nII.\n\nB.\n\n\\* \\* \\*\n\nC.\n", false, false, vec![1, 2]),
            ("Ebb\n---\n\nA.\n\nFlood\n-----\n\nB.\n", false, false, vec![1, 1]),
            ("# Ebb\n\n## Dawn\n\nA.\n\n## Dusk\n\nB.\n", true, false, vec![2]),
            ("<div>\n\n## IX\n\nA.\n\n</div>\n", true, false, vec![1]),
            (
                "---\ntitle: Tide\n---\n## Prologue\n\nA.\n\n## Ebb\n\nB.\n\n## Flood\n\nC.\n",
                false,
                true,
                vec![1, 1, 1],
            ),
            ("Pennod 1\n\nA.\n\nRoom 9\n\nPennod 2: Niwl\n\nB.\n", false, false, vec![1, 1]),
            ("Глава 1\n\nА.\n\nГлава вторая\n\nБ.\n", false, false, vec![1, 1]),
            ("第1章 港\n　船が来た。\n第2章 霧\n　鐘が鳴った。\n", false, false, vec![1, 1]),
            ("## Chapter 1\n\nA.\n\n## Interlude\n\nB.\n\n---\n", false, false, vec![1, 1]),
        ] {
            let mut book = Manuscript::default();
            book.add(text, several, 0);
            let counts: Vec<_> = book.chapters.iter().map(|chapter| chapter.scenes.len()).collect();
            assert_eq!((!book.front.is_empty(), counts), (front, scenes), "{text}");
            let kept =
                book.front + &book.chapters.into_iter().flat_map(|c| c.scenes).collect::<String>();
            let letters =
                |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
            assert_eq!(letters(&kept), letters(text));
        }
    }
}
