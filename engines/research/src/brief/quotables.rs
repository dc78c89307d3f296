//! Picks the sentences of the body that are fit to stand alone in a post or a video.

use substrate::text::{Appeal, appeal, varied};

use super::grammar;
use super::lines::Line;
use crate::dossier::Dossier;
use crate::gates::quoted_fault;
use crate::prose::{markdown, plain};
use crate::source::Standing;

const MOST: usize = 7;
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
    let scored = |line: &'a Line| {
        let text = plain(&line.text);
        let appeal = appeal(&text, title);
        // Away from the paper nothing says that a source is a draft, or whose view it gives.
        let holds = dossier.sources[line.source].standing() == Standing::Current && !line.is_voiced;
        let is_good = appeal.stands_alone
            && grammar::stands_alone(&line.text)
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
