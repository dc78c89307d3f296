//! Cutting a manuscript into chapters and scenes. Every line is kept but for the scene breaks.

use substrate::{artifact::front_matter, pattern};

use crate::markdown;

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
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    Prose,
    Break,
    Act,
    /// "Chapter 3", "Prologue".
    Named,
    Heading(usize),
    /// A number on a line of its own.
    Numeral,
}

impl Manuscript {
    /// Adds one file. If it is one of `several`, a lone top heading makes it one chapter.
    pub fn add(&mut self, text: &str, several: bool) {
        let lines = classify(text);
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
            && joined(first).split_whitespace().count() <= TITLE_PAGE_WORDS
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
        let chapters = chunks.iter().map(|chunk| Chapter {
            opens_act: chunk.iter().any(|(kind, _)| *kind == Kind::Act),
            scenes: scenes(chunk),
        });
        self.chapters.extend(chapters.filter(|chapter| !chapter.scenes.is_empty()));
    }
}

/// Whether a scene begins with a heading of its chapter.
pub fn has_heading(scene: &str) -> bool {
    let opening = classify(scene).into_iter().filter(|(kind, _)| *kind != Kind::Blank);
    opening.take(4).any(|(kind, _)| !matches!(kind, Kind::Prose | Kind::Break))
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
        match depth {
            _ if line.is_empty() || pattern!(r"^</?\w+[^<>]*>$").is_match(line) => Kind::Blank,
            _ if is_break(line) && (alone || !line.starts_with(['-', '='])) => Kind::Break,
            _ if is_break(line) => Kind::Blank,
            _ if is_title && is_numbered(title, &["part", "act", "book"]) => Kind::Act,
            _ if is_title && is_numbered(title, &["chapter"]) => Kind::Named,
            _ if is_title
                && pattern!(r"(?i)^(prologue|epilogue)($|\s*[:.—–-])").is_match(title) =>
            {
                Kind::Named
            }
            Some(depth) => Kind::Heading(depth),
            None if alone
                && blank(Some(index + 1))
                && pattern!(r"^([0-9]{1,3}|[IVXL]+)\.?$").is_match(title) =>
            {
                Kind::Numeral
            }
            None => Kind::Prose,
        }
    };
    let body = (0..lines.len()).map(|index| (kind(index), lines[index]));
    [(Kind::Blank, head)].into_iter().chain(body).collect()
}

fn is_break(line: &str) -> bool {
    !line.starts_with("~~~~")
        && pattern!(r"^((\\?[*_=~•·-]\s*){3,}|(\\?[#⁂§]\s*)+)$").is_match(line)
}

/// "Chapter 3", "PART TWO: The Moor", but not "Part of me" or "Chapter one was hard".
fn is_numbered(title: &str, nouns: &[&str]) -> bool {
    let numbered = pattern!(
        r"^(\w+)\s+(?i:[0-9]+[a-z]?|[ivxlc]+|(?:(?:twenty|thirty|forty|fifty|sixty|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen)[- ]?\b){1,2})\s*($|[:.—–-]|\b\p{Lu})"
    );
    numbered.captures(title).is_some_and(|found| nouns.contains(&&*found[1].to_lowercase()))
}

/// The kind of line that opens a chapter in this file.
fn opener(lines: &[(Kind, &str)], several: bool) -> Option<Kind> {
    let number = |wanted: Kind| lines.iter().filter(|(kind, _)| *kind == wanted).count();
    let headings = (1..=6).map(Kind::Heading);
    let top = headings.clone().find(|kind| number(*kind) > 0).filter(|_| several);
    let repeated = headings.chain([Kind::Numeral]).find(|kind| number(*kind) > 1);
    let named = lines
        .iter()
        .any(|(kind, line)| *kind == Kind::Named && line.to_lowercase().contains("chapter"));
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
                false,
                vec![1, 1, 1],
            ),
            ("## Chapter 1\n\nA.\n\n## Interlude\n\nB.\n\n---\n", false, false, vec![1, 1]),
        ] {
            let mut book = Manuscript::default();
            book.add(text, several);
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
