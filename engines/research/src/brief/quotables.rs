//! Picks the sentences that are fit to stand alone in a post or a video. The body then prints them.

use substrate::text::{Appeal, appeal, terms, varied, words};

use super::grammar;
use super::lines::{Line, Terms};
use crate::dossier::Dossier;
use crate::gates::quoted_fault;
use crate::prose::{markdown, plain, without_code};
use crate::source::Standing;

const MOST: usize = 6;
/// A line with this merit need only touch the topic.
const SURE_MERIT: f64 = 0.35;
/// Beside the second best, since one thesis may far outweigh the rest. Such a line must be about
/// the topic, and stand under a top heading of a source that has the weight of a [`MAIN_SOURCE`].
const LEAST_MERIT: f64 = 0.3;
const MAIN_SOURCE: f64 = 0.7;
/// Of a line that lacks a word of the title.
const LEAST_COSINE: f64 = 0.5;
const LEAST_INDEPENDENCE: f64 = 0.7;

/// Best first. There may be few, or none.
pub fn choose<'a>(lines: &'a [Line], title: &str, dossier: &Dossier) -> Vec<&'a Line> {
    // A word of the title that the lines seldom use, as "missions" beside "Voyager", only frames it.
    let uses = |term: &String| lines.iter().filter(|line| line.terms.contains(term)).count();
    let most = terms(title).iter().map(uses).max().unwrap_or(0);
    let topic = |part| Terms::from_iter(terms(part).into_iter().filter(|t| 8 * uses(t) >= most));
    let parts = title.split(" and ").flat_map(|part| part.split([':', ',']));
    let topics = Vec::from_iter(parts.map(topic).filter(|topic| !topic.is_empty()));
    // Under its top headings a source still speaks to a newcomer.
    let merit = |line: &Line| {
        line.value() * dossier.weight(line.source)
            / (line.paragraph.headings.len() as f64).powf(0.3)
    };
    let alone = lines.iter().filter(|line| line.stands_alone);
    let mut candidates = Vec::from_iter(alone.map(|line| (line, merit(line))));
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = LEAST_MERIT * candidates.get(1).map_or(0.0, |second| second.1);
    candidates.retain(|&(line, merit)| {
        let is_main = dossier.weight(line.source) >= MAIN_SOURCE && merit >= least;
        let is_sure = |topic| merit >= SURE_MERIT && touches(line, topic);
        let is_apt = |topic| is_main && line.paragraph.headings.len() < 3 && is_about(line, topic);
        is_main && line.is_answer() || topics.iter().any(|topic| is_sure(topic) || is_apt(topic))
    });
    let scored = |(line, merit): (&'a Line, f64)| {
        let text = plain(&line.text);
        let appeal = appeal(&text, title);
        // Away from the paper nothing says that a source is a draft, or whose view it gives.
        let holds = dossier.sources[line.source].standing() == Standing::Current && !line.is_voiced;
        let is_named = line.is_answer() || terms(title).iter().all(|t| line.terms.contains(t));
        let is_good = (is_named || line.cosine.is_none_or(|cosine| cosine >= LEAST_COSINE))
            && line.independence >= LEAST_INDEPENDENCE
            && grammar::travels(&line.text)
            && is_for_strangers(line, title, dossier)
            && !(line.paragraph.is_example || line.paragraph.is_detail)
            && appeal.score >= Appeal::FAIR
            && quoted_fault(&markdown(&line.text)).is_none();
        (holds && is_good).then_some((line, text, 0.5 * appeal.score + 8.0 * merit))
    };
    let good = Vec::from_iter(candidates.into_iter().filter_map(scored));
    let order = varied(good.iter().map(|(_, text, score)| (text.as_str(), *score)), MOST);
    order.into_iter().map(|at| good[at].0).collect()
}

/// Whether it has all but one of the topic's words, and at least one, or three of a long topic.
fn touches(line: &Line, topic: &Terms) -> bool {
    topic.intersection(&line.terms).count() >= (topic.len() - 1).clamp(1, 3)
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
        let word = word.split(['\'', '’']).next().unwrap_or(word);
        let is_short = at > 0 && word.len() <= 2 || word.len() > 1 && word == word.to_uppercase();
        let is_strange = is_short && word.contains(char::is_uppercase);
        !is_strange || title.contains(word) || label.contains(word)
    };
    let opening = words(&line.text).nth(3).map_or(0, |(at, _)| at);
    let is_unexplained =
        |(at, noun): &(usize, String)| *at < opening && !line.defined.contains(noun);
    words(&without_code(&line.text)).all(is_known)
        && !(line.recalls || grammar::unidentified(&line.text).iter().any(is_unexplained))
}
