//! Paragraphs as word processors and typists mark them, made into Markdown's.

/// A line longer than this was not broken by hand, so it is a whole paragraph.
const LONGEST_WRAPPED_LINE: usize = 120;
/// Fewer paragraphs than this say nothing of how their author spaces them.
const FEWEST_GAPS: usize = 4;

/// Where paragraphs begin with an indent, or are a line each, gives them empty lines between and no
/// indent. An empty line that such a text had already is a scene break. Other text is unchanged.
pub fn separated(text: &str, is_plain_text: bool) -> String {
    let (head, body) =
        text.split_at(text.len() - substrate::text::front_matter::split(text).1.len());
    let is_indented =
        |line: &str| line.starts_with(['\t', '\u{3000}', '\u{2003}']) || line.starts_with("  ");
    let lines: Vec<_> = body.lines().collect();
    let filled = || lines.iter().filter(|line| !line.trim().is_empty());
    let adjoining = lines.windows(2).filter(|pair| pair.iter().all(|line| !line.trim().is_empty()));
    let is_tight = 2 * adjoining.count() >= filled().count();
    let is_unwrapped = filled().any(|line| line.chars().count() > LONGEST_WRAPPED_LINE);
    let by_line = is_plain_text && is_tight && is_unwrapped;
    let indented = filled().filter(|line| is_indented(line)).count();
    // In Markdown a few indented lines are a list or a verse, and are meant.
    let by_indent = indented > 0 && (is_plain_text || 2 * indented >= filled().count());
    if !by_line && !by_indent {
        return text.to_owned();
    }
    let (mut paragraphs, mut empties) = (Vec::<(usize, String)>::new(), 0);
    for line in lines {
        let bare = line.trim_start_matches(['\t', ' ', '\u{2003}']).trim_end();
        match paragraphs.last_mut() {
            _ if bare.is_empty() => empties += 1,
            Some((_, last))
                if empties == 0
                    && !by_line
                    && !is_indented(line)
                    && !is_title(bare)
                    && !is_title(last) =>
            {
                *last += &format!("\n{bare}");
            }
            _ => paragraphs.push((std::mem::take(&mut empties), bare.to_owned())),
        }
    }
    let gaps = paragraphs
        .windows(2)
        .map(|pair| (!is_title(&pair[0].1) && !is_title(&pair[1].1)).then_some(pair[1].0));
    let gaps: Vec<_> = gaps.collect();
    let usual = if is_tight { usual_gap(gaps.iter().flatten().copied()) } else { usize::MAX };
    let mut text = head.to_owned();
    for ((_, paragraph), gap) in paragraphs.iter().zip([None].into_iter().chain(gaps)) {
        text += if gap.is_some_and(|gap| gap > usual) { "* * *\n\n" } else { "" };
        text += &format!("{paragraph}\n\n");
    }
    format!("{}\n", text.trim_end())
}

/// Whether a paragraph is a heading or a rule, round which an empty line means nothing.
pub fn is_title(paragraph: &str) -> bool {
    let bare = paragraph.trim_matches(['*', '_', ' ', '.']);
    paragraph.starts_with(['#', '<'])
        || !paragraph.contains(char::is_alphanumeric)
        || (bare.len() < 200
            && (crate::story::headings::division(bare).is_some()
                || crate::story::headings::number(bare).is_some()))
}

/// How many empty lines this author leaves between ordinary paragraphs. More is a scene break.
pub fn usual_gap(gaps: impl Iterator<Item = usize>) -> usize {
    let mut gaps: Vec<_> = gaps.collect();
    gaps.sort_unstable();
    if gaps.len() < FEWEST_GAPS { 0 } else { gaps[(gaps.len() - 1) / 3] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indents_and_lines_become_paragraphs() {
        let long = "word ".repeat(30) + "end.";
        for (text, is_plain_text, expected) in [
            (
                "\tRain.\n\tFog\nwraps.\n\n\tSnow.\n".to_owned(),
                true,
                "Rain.\n\nFog\nwraps.\n\n* * *\n\nSnow.\n".to_owned(),
            ),
            ("Chapter 1\n\n\tOne.\n\n\tTwo.\n".into(), false, "Chapter 1\n\nOne.\n\nTwo.\n".into()),
            (format!("{long}\nTwo.\n"), true, format!("{long}\n\nTwo.\n")),
            ("One\nwraps.\n\nTwo.\n".into(), true, "One\nwraps.\n\nTwo.\n".into()),
            ("One.\n\n    A verse\n\nTwo.\n".into(), false, "One.\n\n    A verse\n\nTwo.\n".into()),
        ] {
            assert_eq!(separated(&text, is_plain_text), expected);
        }
    }
}
