//! Picks the sentences of the body that are fit to stand alone in a post or a video.

use substrate::text::{Appeal, appeal, terms, varied, words};

use super::grammar;
use super::lines::{Line, Terms};
use crate::dossier::Dossier;
use crate::gates::quoted_fault;
use crate::prose::{markdown, plain, without_code};
use crate::source::Standing;

const MOST: usize = 6;
/// Beside the best of the brief's sentences.
const LEAST_RELEVANCE: f64 = 0.65;
/// Beside the median, since one thesis may far outweigh the rest.
const LEAST_WORTH: f64 = 0.85;
const LEAST_INDEPENDENCE: f64 = 0.7;

/// Best first. There may be few, or none.
pub fn choose<'a>(
    printed: impl Iterator<Item = &'a Line>,
    title: &str,
    dossier: &Dossier,
) -> Vec<&'a Line> {
    let printed: Vec<&Line> = printed.collect();
    let best = printed.iter().map(|line| line.relevance).fold(f64::EPSILON, f64::max);
    let mut worths = Vec::from_iter(printed.iter().map(|line| line.worth));
    worths.sort_by(|a, b| b.total_cmp(a));
    let usual = worths.get(worths.len() / 2).copied().unwrap_or(0.0);
    // A word of the title that the brief seldom uses, as "missions" beside "Voyager", only frames it.
    let uses = |term: &String| printed.iter().filter(|line| line.terms.contains(term)).count();
    let most = terms(title).iter().map(uses).max().unwrap_or(0);
    let topic = Terms::from_iter(terms(title).into_iter().filter(|term| 5 * uses(term) >= most));
    let scored = |line: &'a Line| {
        let text = plain(&line.text);
        let appeal = appeal(&text, title);
        // Away from the paper nothing says that a source is a draft, or whose view it gives.
        let holds = dossier.sources[line.source].standing() == Standing::Current && !line.is_voiced;
        let is_good = appeal.stands_alone
            && grammar::travels(&line.text)
            && is_for_strangers(line, title, &topic, dossier)
            && line.independence >= LEAST_INDEPENDENCE
            && !line.paragraph.is_example
            && appeal.score >= Appeal::FAIR
            && line.relevance >= LEAST_RELEVANCE * best
            && line.worth >= LEAST_WORTH * usual
            && quoted_fault(&markdown(&line.text)).is_none();
        (holds && is_good).then(|| (line, text, 0.5 * appeal.score + 6.0 * line.value() / best))
    };
    let good: Vec<(&Line, String, f64)> = printed.into_iter().filter_map(scored).collect();
    let order = varied(good.iter().map(|(_, text, score)| (text.as_str(), *score)), MOST);
    order.into_iter().map(|at| good[at].0).collect()
}

/// Whether it names the whole topic, or two words of a long one, and nothing that only its source's
/// reader knows: an abbreviation that is neither the topic nor a source's number, or "the" something
/// that it does not identify.
fn is_for_strangers(line: &Line, title: &str, topic: &Terms, dossier: &Dossier) -> bool {
    let bare = without_code(&line.text);
    let label = dossier.sources[line.source].label().map_or("", |(label, _)| label);
    let is_abbreviation = |word: &str| {
        word.matches(char::is_uppercase).count() > 2 && !word.contains(char::is_lowercase)
    };
    topic.intersection(&line.terms).count() >= topic.len().min(2)
        && words(&bare)
            .all(|(_, word)| !is_abbreviation(word) || title.contains(word) || label.contains(word))
        && (grammar::definite_subject(&line.text).is_empty() || !line.defined.is_empty())
}
