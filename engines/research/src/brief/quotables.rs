//! Picks the sentences that are fit to stand alone in a post or a video. The body then prints them.

use substrate::text::{Appeal, appeal, terms, varied, words};

use super::grammar;
use super::lines::{Line, Terms};
use super::select::LEAST_VALUE;
use crate::dossier::Dossier;
use crate::gates::quoted_fault;
use crate::prose::{markdown, plain, without_code};
use crate::source::Standing;

const MOST: usize = 6;
/// The best lines, which are about as many as a brief prints.
const CANDIDATES: usize = 60;
/// Beside the best line.
const LEAST_RELEVANCE: f64 = 0.6;
/// Of a line that lacks a word of the title.
const LEAST_COSINE: f64 = 0.5;
const LEAST_INDEPENDENCE: f64 = 0.7;

/// Best first. There may be few, or none.
pub fn choose<'a>(lines: &'a [Line], title: &str, dossier: &Dossier) -> Vec<&'a Line> {
    let mut candidates = Vec::from_iter(lines.iter().filter(|line| line.stands_alone));
    candidates.sort_by(|a, b| b.value().total_cmp(&a.value()));
    candidates.truncate(CANDIDATES);
    // Beside the second best, since one thesis may far outweigh the rest.
    let least = LEAST_VALUE * candidates.get(1).map_or(0.0, |line| line.value());
    candidates.retain(|line| line.value() >= least);
    let best = candidates.iter().map(|line| line.relevance).fold(f64::EPSILON, f64::max);
    // A word of the title that they seldom use, as "missions" beside "Voyager", only frames it.
    let uses = |term: &String| candidates.iter().filter(|line| line.terms.contains(term)).count();
    let most = terms(title).iter().map(uses).max().unwrap_or(0);
    let topic = |part| Terms::from_iter(terms(part).into_iter().filter(|t| 8 * uses(t) >= most));
    let topics = Vec::from_iter(title.split(" and ").map(topic).filter(|topic| !topic.is_empty()));
    let scored = |&line: &&'a Line| {
        let text = plain(&line.text);
        let appeal = appeal(&text, title);
        // Away from the paper nothing says that a source is a draft, or whose view it gives.
        let holds = dossier.sources[line.source].standing() == Standing::Current && !line.is_voiced;
        let is_near = line.cosine.is_none_or(|cosine| cosine >= LEAST_COSINE)
            || terms(title).iter().all(|term| line.terms.contains(term));
        let is_apt = is_near && line.answer.is_none() && topics.iter().any(|t| is_about(line, t));
        let is_good = (is_apt || line.is_answer())
            && line.relevance >= LEAST_RELEVANCE * best
            && line.independence >= LEAST_INDEPENDENCE
            && grammar::travels(&line.text)
            && is_for_strangers(line, title, dossier)
            && !(line.paragraph.is_example || line.paragraph.is_detail)
            && appeal.score >= Appeal::FAIR
            && quoted_fault(&markdown(&line.text)).is_none();
        (holds && is_good).then(|| (line, text, 0.5 * appeal.score + 6.0 * line.value() / best))
    };
    let good = Vec::from_iter(candidates.iter().filter_map(scored));
    let order = varied(good.iter().map(|(_, text, score)| (text.as_str(), *score)), MOST);
    order.into_iter().map(|at| good[at].0).collect()
}

/// Whether it names the topic, or three words of a long one, and not in passing: it begins to at
/// once, or in its first half and under a heading that does too.
fn is_about(line: &Line, topic: &Terms) -> bool {
    let named = |text: &str| topic.intersection(&Terms::from_iter(terms(&plain(text)))).count();
    let half = &line.text[..line.text.floor_char_boundary(line.text.len() / 2)];
    let is_subject = named(half) > 0 || !line.defined.is_disjoint(topic) || line.is_thesis;
    let is_placed = named(&line.paragraph.headings.join(" ")) > 0 || !line.defined.is_empty();
    let opens = named(&Vec::from_iter(line.text.split(' ').take(4)).join(" ")) > 0;
    (opens || is_subject && is_placed) && named(&line.text) >= topic.len().min(3)
}

/// Whether it names nothing that only its source's reader knows: a symbol or abbreviation that is
/// neither the topic nor a source's number, or "the" something that it does not identify.
fn is_for_strangers(line: &Line, title: &str, dossier: &Dossier) -> bool {
    let label = dossier.sources[line.source].label().map_or("", |(label, _)| label);
    let is_known = |(at, word): (usize, &str)| {
        let capitals = word.matches(char::is_uppercase).count();
        let is_symbol = at > 0 && capitals > 0 && word.len() <= 2;
        let is_short = is_symbol || capitals > 1 && !word.contains(char::is_lowercase);
        !is_short || title.contains(word) || label.contains(word)
    };
    let opening = words(&line.text).nth(3).map_or(0, |(at, _)| at);
    let opens_on_the = grammar::unidentified(&line.text).iter().any(|(at, _)| *at < opening);
    words(&without_code(&line.text)).all(is_known)
        && !(line.recalls || opens_on_the && line.defined.is_empty())
}
