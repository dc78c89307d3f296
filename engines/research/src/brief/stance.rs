//! Where a source stands towards its own sentences: it may disown one, or give it as its own view.

use substrate::pattern;

use crate::prose::{Block, Kind, Prose, without_code};

/// Whether a block is under a heading over credits and lists, or over what the source sets out
/// only to reject or to put right.
pub fn is_set_aside(prose: &Prose, block: usize) -> bool {
    let aside = pattern!(
        r"(?xi) ^[\d.\s]*(references|bibliography|footnotes|acknowledge?ments?|appendix|copyright|glossary|motivation)\b
        | \b(rejected|alternatives|open\ (issues|questions)|(related|future)\ work|myths?|misconceptions?)\b"
    );
    let below_title =
        |heading: &&Block| heading.kind != Kind::Heading(1) || *heading != &prose.blocks[0];
    prose.trail(block).filter(below_title).any(|heading| aside.is_match(&heading.text))
}

/// For each sentence of a paragraph, whether the source stands by it. A refutation takes with it
/// all that is before it in the paragraph, and the next sentence, which it may announce. `next`
/// opens the next paragraph.
pub fn upheld(sentences: &[&str], next: Option<&str>) -> Vec<bool> {
    let doubted = match next.is_some_and(refutes) {
        true => sentences.len(),
        false => sentences.iter().rposition(|text| refutes(text)).map_or(0, |at| at + 2),
    };
    let reported =
        |at: usize| sentences[at.saturating_sub(1)..=at].iter().any(|text| reports_a_belief(text));
    (0..sentences.len()).map(|at| at >= doubted && !reported(at)).collect()
}

/// Whether a sentence calls a statement untrue. The statement is then somewhere near it.
pub fn refutes(sentence: &str) -> bool {
    pattern!(
        r"(?xi) \b(myths?|misconceptions?|fallac(y|ies)|debunk\w*|disprove[dn]|refuted|discredited)\b
        | (\b(is|are|was|were|be|been|proved)|['’]s)(\ \w+)?\ (false|untrue|wrong|mistaken|incorrect|nonsense)\b
        | (\bnot|n['’]t|\bfar\ from|\bfurther\ from)(\ \w+)?\ (true|the\ (case|truth)|so[.,;])
        | ^(not\ so|wrong|false|no)[.!,:] | ^in\ (reality|truth)\b"
    )
    .is_match(&without_code(sentence))
}

/// Whether a sentence reports a belief, which a source seldom does but to correct it.
fn reports_a_belief(sentence: &str) -> bool {
    pattern!(
        r"(?xi) \b(many|most|some|people|you|one)(\ \w+){0,2}\ (think|believe|assume|suppose|imagine|claim)\b
        | \b(often|commonly|widely|once|long|tempting\ to|easy\ to)\ (thought|think|believed?|assumed?|said|claimed)\b"
    )
    .is_match(sentence)
}

/// Whether a sentence speaks as "we" or "I", addresses the reader, or gives advice.
pub fn is_voiced(sentence: &str) -> bool {
    pattern!(r"\b([Ww]e|[Oo]urs?|us|[Mm]y|me|[Yy]our?s?|should|ought)\b|(^|\b\p{Ll}+,? )I\b[ '’]|!")
        .is_match(&without_code(sentence))
}
