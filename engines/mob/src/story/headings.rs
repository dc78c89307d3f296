//! What a line such as "Chapter Six", "Teil 2" or "第三章" says of a book's structure.

use substrate::text::{self, is_in};

const CHAPTER: &str = "chapter kapitel chapitre capítulo capitulo capítol capitolo capitolul \
    hoofdstuk rozdział kapitola kapittel luku fejezet poglavlje bölüm bab chương глава розділ \
    κεφάλαιο פרק الفصل فصل अध्याय";
const PART: &str = "teil partie parte deel część часть частина";
/// These are also ordinary words of a title, so they need a number.
const NUMBERED_PART: &str = "part act book buch livre libro livro книга akt acte acto";
const PROLOGUE: &str =
    "prologue prolog prólogo prologo proloog пролог 序章 楔子 プロローグ 프롤로그";
const EPILOGUE: &str =
    "epilogue épilogue epilog epílogo epilogo epiloog эпилог 终章 終章 尾声 エピローグ 에필로그";
const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const MARKS: [char; 8] = [':', '.', '—', '–', '-', '：', '(', '_'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Division {
    Act,
    /// With its number, unless that is spelled in a language other than English.
    Chapter(Option<u32>),
    Prologue,
    Epilogue,
}

/// "Chapter 3", "PART TWO: The Moor", "Erstes Kapitel", but not "Part of me" or "Chapter one was
/// hard".
pub fn division(title: &str) -> Option<Division> {
    if let Some(rest) = title.strip_prefix(['第', '제']) {
        let (at, noun) = rest.char_indices().find(|(_, c)| "章回话話장部卷巻부".contains(*c))?;
        let number = number(rest[..at].trim()).filter(|_| !title.ends_with('。'))?;
        let is_act = "部卷巻부".contains(noun);
        return Some(if is_act { Division::Act } else { Division::Chapter(Some(number)) });
    }
    let mut words = text::words(title).map(|(at, word)| (at + word.len(), word.to_lowercase()));
    let (end, first) = words.next().filter(|_| title.starts_with(char::is_alphanumeric))?;
    let stops =
        |end: usize| title[end..].trim_start().chars().next().is_none_or(|c| MARKS.contains(&c));
    if stops(end) || first.starts_with(text::is_unspaced) {
        let name = title.split(|c: char| MARKS.contains(&c) || c.is_whitespace()).next()?;
        let named = [(PROLOGUE, Division::Prologue), (EPILOGUE, Division::Epilogue)];
        if let Some((_, found)) = named.iter().find(|(list, _)| is_in(list, &name.to_lowercase())) {
            return Some(*found);
        }
    }
    let (mut end, second) = words.next()?;
    let (noun, counted) = if is_in(CHAPTER, &second) || is_in(PART, &second) {
        (&second, &first)
    } else {
        (&first, &second)
    };
    let mut value = number(counted);
    if let Some((after, ones)) =
        words.next().filter(|(_, ones)| is_in(TENS, counted) && is_in(ONES, ones))
    {
        (value, end) = (value.zip(number(&ones)).map(|(tens, ones)| tens + ones), after);
    }
    let is_title = match value {
        Some(_) => {
            stops(end)
                || title[end..].trim_start().starts_with(|c: char| !c.is_lowercase() && c != ',')
        }
        None => stops(end) && !title.ends_with('.'),
    };
    match noun {
        _ if !is_title => None,
        _ if is_in(CHAPTER, noun) => Some(Division::Chapter(value)),
        _ => (is_in(PART, noun) || (is_in(NUMBERED_PART, noun) && value.is_some()))
            .then_some(Division::Act),
    }
}

/// A number in digits, Roman or Chinese numerals, or one English word. `2a` is 2.
pub fn number(word: &str) -> Option<u32> {
    let word = text::fold_lower(word);
    let place = |list: &str| list.split(' ').position(|own| own == word).map(|at| at as u32);
    let digits = word.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(&word).parse().ok();
    let spelled = || place(ONES).or_else(|| place(TENS).map(|tens| 20 + 10 * tens));
    digits
        .or_else(spelled)
        .or_else(|| roman(&word))
        .or_else(|| chinese(&word))
        .filter(|_| !word.is_empty())
}

fn roman(word: &str) -> Option<u32> {
    let values = word.chars().map(|c| Some([1, 5, 10, 50, 100]["ivxlc".find(c)?]));
    let values = values.collect::<Option<Vec<i32>>>().filter(|values| values.len() < 10)?;
    let signed =
        |(at, value): (usize, &i32)| if values.get(at + 1) > Some(value) { -value } else { *value };
    u32::try_from(values.iter().enumerate().map(signed).sum::<i32>()).ok()
}

fn chinese(word: &str) -> Option<u32> {
    let (mut total, mut digits) = (0_u32, 0_u32);
    for c in word.replace('〇', "零").replace('两', "二").chars() {
        match "零一二三四五六七八九十百千".chars().position(|own| own == c)? as u32 {
            digit @ 0..10 => digits = digits.checked_mul(10)?.checked_add(digit)?,
            unit => {
                total = total.checked_add(
                    std::mem::take(&mut digits).max(1).checked_mul(10_u32.pow(unit - 9))?,
                )?
            }
        }
    }
    total.checked_add(digits)
}

/// The chapter's number in a title such as "Chapter Six", "VI" or "6. The Moor".
pub fn chapter_number(title: &str) -> Option<u32> {
    match division(title) {
        Some(Division::Chapter(number)) => number,
        Some(_) => None,
        None => number(title.split(MARKS).next()?.trim()),
    }
}

#[cfg(test)]
mod tests {
    use super::{Division::*, *};

    #[test]
    fn titles_are_told_from_sentences_in_many_languages() {
        for (title, expected) in [
            ("CHAPTER TWENTY-ONE", Some(Chapter(Some(21)))),
            ("Chapter 2 The Fog", Some(Chapter(Some(2)))),
            ("Chapitre XIV : La lande", Some(Chapter(Some(14)))),
            ("Глава первая", Some(Chapter(None))),
            ("Erstes Kapitel", Some(Chapter(None))),
            ("3. fejezet", Some(Chapter(Some(3)))),
            ("第一百零五章 灯塔", Some(Chapter(Some(105)))),
            ("제 2 장", Some(Chapter(Some(2)))),
            ("Zweiter Teil", Some(Act)),
            ("Part Two: The Moor", Some(Act)),
            ("Prólogo", Some(Prologue)),
            ("Chapter one was hard.", None),
            ("Chapter closed.", None),
            ("Part of me", None),
            ("Book club", None),
            ("Prologue to a war", None),
            ("第一回见到他是在码头。", None),
        ] {
            assert_eq!(division(title), expected, "{title}");
        }
    }
}
