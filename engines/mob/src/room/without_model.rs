//! What code alone can find in a draft. These are the comments of an editor that has no model,
//! and hints for one that has.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use substrate::{
    Result, pattern,
    text::{self, Language},
};

use super::{
    comment::{Comment, Origin},
    round::Round,
};
use crate::{
    context::Reading,
    markdown,
    names::{self, Names, is_name},
    quotation::{self, Edit},
    story::{
        agent::Agent,
        position::{Artifact, Level},
        relationships, slug,
        template::Template,
    },
};

/// The most findings of one kind that are worked out.
const MOST: usize = 20;
/// Within this many words, a phrase said twice or a word said three times is an echo.
const EARSHOT: usize = 60;
const PHRASE_WORDS: usize = 4;
/// The bytes of a very long line that are looked at on each side of a word.
const NEARBY: usize = 4_000;

/// The surest first.
pub fn findings(round: &Round, reading: &Reading) -> Result<Vec<Comment>> {
    let canon = reading.canon().iter().flat_map(|page| words(&page.numbered));
    let canon: BTreeSet<_> = canon.map(|(_, word)| word).collect();
    let page = Page {
        round,
        canon: canon.into_iter().map(text::fold).collect(),
        words: words(round.draft).collect(),
    };
    let names = page.names()?;
    let mut scenes =
        if round.artifact.level() == Level::L5 { round.room.story.scenes()? } else { Vec::new() };
    scenes.retain(|(scene, _)| *scene != round.artifact);
    let book = Names::learn(scenes.iter().map(|(_, text)| text.as_str()).chain([round.draft]));
    let mut found = page.misspelled(&names);
    found.extend(page.unlike_the_book(&names, &book, &scenes));
    found.extend(page.unfilled()?);
    found.extend(page.untimely());
    found.extend(page.unknown(&names, &book));
    found.extend(page.echoes());
    Ok(found)
}

struct Page<'a> {
    round: &'a Round<'a>,
    /// Every word of the canon that the editors read, folded.
    canon: BTreeSet<String>,
    words: Vec<(usize, &'a str)>,
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text::words(text).map(|(at, word)| (at, names::bare(word)))
}

fn is_content(word: &str) -> bool {
    word.chars().count() > 2 && !Language::English.is_stop_word(&word.to_lowercase())
}

impl Page<'_> {
    /// Each word of a canon name, and the file that has it.
    fn names(&self) -> Result<BTreeMap<String, String>> {
        let (story, mut names) = (self.round.room.story, BTreeMap::new());
        let mut add = |name: &str, file: &str| {
            let parts = words(name).filter(|(_, word)| is_name(word));
            names.extend(parts.map(|(_, word)| (text::fold(word), file.to_owned())));
        };
        for entity in &self.round.room.relationships.entities {
            entity.names.iter().for_each(|name| add(name, relationships::FILE));
        }
        for file in story.pages("canon/characters") {
            markdown::sections(&story.text(&file)?)
                .iter()
                .take(1)
                .for_each(|s| add(s.title, &file));
        }
        Ok(names)
    }

    /// Capitalised words that neither the canon nor the draft knows as ordinary ones.
    fn strange(&self, names: &BTreeMap<String, String>) -> BTreeMap<&str, Vec<usize>> {
        let own: BTreeSet<_> = self.words.iter().map(|(_, word)| *word).collect();
        let mut strange: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(at, word) in self.words.iter().filter(|(_, word)| is_name(word)) {
            let (folded, lower) = (text::fold(word), word.to_lowercase());
            let is_known = names.contains_key(&folded)
                || names.contains_key(folded.trim_end_matches('s'))
                || self.canon.contains(&folded)
                || self.canon.contains(&folded.to_lowercase());
            if !is_known && !own.contains(&*lower) {
                strange.entry(word).or_default().push(at);
            }
        }
        strange
    }

    fn misspelled(&self, names: &BTreeMap<String, String>) -> Vec<Comment> {
        let comments = self.strange(names).into_iter().filter_map(|(word, places)| {
            let (name, file) = meant(word, names)?;
            // A short word that only ever opens a sentence is more likely a word than a slip.
            if word.len() < 6 && places.iter().all(|at| self.opens_sentence(*at)) {
                return None;
            }
            let text = format!("“{word}” is not in the canon, but “{name}” is.");
            let owners = [Agent::Continuity, Agent::Character];
            let mut comment =
                self.comment(&owners, format!("“{word}” for “{name}”"), text, places[0], word)?;
            comment.citations.push(self.round.canon().cite_line(file, name));
            comment.edits.push(Edit { everywhere: true, ..Edit::new(word, name) });
            Some(comment)
        });
        comments.take(MOST).collect()
    }

    /// Slips for names that only the manuscript has.
    fn unlike_the_book(
        &self,
        names: &BTreeMap<String, String>,
        book: &Names,
        others: &[(Artifact, String)],
    ) -> Vec<Comment> {
        let slips = book.near_misses().into_iter();
        let slips = slips.filter(|(word, _)| {
            !names.contains_key(&text::fold(word)) && meant(word, names).is_none()
        });
        let comments = slips.filter_map(|(word, name)| {
            let (at, _) = self.words.iter().find(|(_, own)| *own == word)?;
            let text =
                format!("The book has “{name}” {}.", substrate::count(book.times(name), "time"));
            let owners = [Agent::Continuity, Agent::Character];
            let mut comment =
                self.comment(&owners, format!("“{word}” for “{name}”"), text, *at, word)?;
            let usual = others
                .iter()
                .filter(|(_, text)| text.contains(name))
                .map(|(scene, _)| self.round.canon().cite_line(&scene.path(), name));
            comment.citations.extend(usual.filter(|cited| cited.excerpt().is_ok()).take(1));
            comment.edits.push(Edit { everywhere: true, ..Edit::new(word, name) });
            Some(comment)
        });
        comments.take(MOST).collect()
    }

    fn unknown(&self, names: &BTreeMap<String, String>, book: &Names) -> Vec<Comment> {
        let comments = self.strange(names).into_iter().filter_map(|(word, places)| {
            let inside: Vec<_> =
                places.into_iter().filter(|at| !self.opens_sentence(*at)).collect();
            let at = *inside.first().filter(|_| {
                !names.is_empty() && !book.is_established(word) && meant(word, names).is_none()
            })?;
            let text = format!(
                "“{word}” is named here, but not in the canon. If it is new, add it to {}.",
                relationships::FILE
            );
            let summary = format!("“{word}” is not in the canon");
            Some((inside.len(), self.comment(&[Agent::Continuity], summary, text, at, word)?))
        });
        let mut comments: Vec<_> = comments.take(MOST).collect();
        comments.sort_by_key(|(mentions, _)| std::cmp::Reverse(*mentions));
        comments.into_iter().map(|(_, comment)| comment).collect()
    }

    fn unfilled(&self) -> Result<Vec<Comment>> {
        let Round { room, artifact, draft, .. } = self.round;
        let sections = Template::of(room.story, artifact.level())?.unfilled(draft);
        let comments = sections.into_iter().filter_map(|section| {
            let (title, name) = (section.title, slug(section.title));
            let owner = match name {
                _ if pattern!("character|point-of-view").is_match(&name) => Agent::Character,
                _ if pattern!("them(e|atic)|idea").is_match(&name) => Agent::Depth,
                _ => Agent::Plot,
            };
            let heading = draft[section.start..section.body.start].trim();
            let text = format!("“{title}” has nothing under it yet.");
            let mut comment = self.comment(
                &[owner, Agent::Plot],
                format!("“{title}” is empty"),
                text,
                section.start,
                title,
            )?;
            let whole = draft[section.start..section.body.end].trim();
            comment.origin =
                Origin::Code { blank: Some(Edit::new(whole, format!("{heading}\n\n"))) };
            Some(comment)
        });
        Ok(comments.take(MOST).collect())
    }

    /// Sentences that state a relationship which does not hold at this point.
    fn untimely(&self) -> Vec<Comment> {
        let Round { room, artifact, draft, .. } = self.round;
        let (known, now) = (&room.relationships, artifact.moment());
        let sentences = text::sentences(draft).into_iter();
        let sentences: Vec<_> = sentences.map(|at| (text::terms(&draft[at.clone()]), at)).collect();
        let tie = |row: &relationships::Row| [&row.from, &row.rel, &row.to].map(String::clone);
        let holding: BTreeSet<_> =
            known.rows.iter().filter(|row| row.holds_at(now)).map(tie).collect();
        let untimely = (known.rows.iter())
            .filter(|row| artifact.level() >= Level::L4 && !holding.contains(&tie(row)));
        let comments = untimely.filter_map(|row| {
            let terms = |text: &str| text::terms(&text.replace('_', " "));
            let names = |id: &str| {
                terms(
                    &known
                        .entity(id)
                        .map_or(id.to_owned(), |e| format!("{id} {}", e.names.join(" "))),
                )
            };
            let (from, to, verb) = (names(&row.from), names(&row.to), terms(&row.rel));
            let only = |own: &[String], other: &[String], said: &[String]| {
                own.iter().any(|term| said.contains(term) && !other.contains(term))
            };
            let (_, place) = sentences.iter().find(|(said, _)| {
                only(&from, &to, said) && only(&to, &from, said) && only(&verb, &[], said)
            })?;
            let span = match row.valid_to.filter(|end| *end <= now) {
                Some(end) => format!("ended at {end}"),
                None => format!("begins only at {}", row.valid_from?),
            };
            let summary = format!("“{} {} {}” {span}", row.from, row.rel, row.to);
            let text = format!("{summary}, and this is {now}.");
            let mut comment = self.comment(
                &[Agent::Continuity],
                summary,
                text,
                place.start,
                &draft[place.clone()],
            )?;
            let anchor = row.id.clone().unwrap_or_else(|| format!("L{}", row.lines.start()));
            let written =
                known.file.text.lines().nth(row.lines.start() - 1)?.trim_start_matches([' ', '-']);
            comment.citations.push(
                self.round.canon().cite(&format!("{}#{anchor}", relationships::FILE), written),
            );
            Some(comment)
        });
        comments.take(MOST).collect()
    }

    fn echoes(&self) -> Vec<Comment> {
        if self.round.artifact.level() != Level::L5 {
            return Vec::new();
        }
        let lower: Vec<_> = self.words.iter().map(|(_, word)| word.to_lowercase()).collect();
        let is_plain = |index: usize| is_content(&lower[index]) && !is_name(self.words[index].1);
        let mut echoes: Vec<(usize, usize, &str)> = Vec::new();
        for (index, word) in lower.iter().enumerate() {
            let earshot = &lower[index.saturating_sub(EARSHOT)..index];
            let phrase = lower.get(index..index + PHRASE_WORDS).filter(|phrase| {
                (index..index + PHRASE_WORDS).filter(|i| is_plain(*i)).count() >= 2
                    && earshot.windows(PHRASE_WORDS).any(|earlier| earlier == *phrase)
            });
            let thrice = is_plain(index)
                && word != "said"
                && earshot.iter().filter(|w| *w == word).count() == 2;
            match (phrase, thrice) {
                _ if echoes.last().is_some_and(|(_, last, _)| index <= last + PHRASE_WORDS) => {}
                (Some(_), _) => echoes.push((index, index + PHRASE_WORDS - 1, "twice")),
                (None, true) => echoes.push((index, index, "three times")),
                (None, false) => {}
            }
        }
        let comments = echoes.into_iter().filter_map(|(first, last, times)| {
            let ((start, _), (at, word)) = (self.words[first], self.words[last]);
            let said = markdown::one_line(&self.round.draft[start..at + word.len()]);
            let text = format!("“{said}” comes {times} within {EARSHOT} words.");
            self.comment(&[Agent::Prose], format!("“{said}” is repeated"), text, start, &said)
        });
        comments.take(MOST).collect()
    }

    /// A comment on the words at a byte, by the first of `owners` who is in the room.
    fn comment(
        &self,
        owners: &[Agent],
        summary: String,
        text: String,
        at: usize,
        quote: &str,
    ) -> Option<Comment> {
        let Round { artifact, draft, speakers, .. } = self.round;
        let agent = *owners.iter().find(|owner| speakers.contains(owner))?;
        let source = format!("{}#L{}", artifact.path(), markdown::line_at(draft, at));
        let (start, before) = self.line_before(at);
        let line = &draft[start..draft.floor_char_boundary(at + NEARBY)];
        let line = line.split_inclusive('\n').next().unwrap_or(before);
        let sentence = text::sentences(line).into_iter().find(|s| s.contains(&(at - start)));
        // A sentence that touches a cut end of the line may go on beyond it.
        let is_whole = |s: &Range<usize>| s.len() < NEARBY / 2;
        let blank = sentence.filter(is_whole).map(|sentence| Edit::new(&line[sentence], ""));
        let blank =
            blank.filter(|edit| quotation::apply(std::slice::from_ref(edit), draft).is_ok());
        let citations = vec![self.round.canon().cite(&source, quote)];
        Some(Comment {
            agent,
            summary,
            text,
            citations,
            edits: Vec::new(),
            origin: Origin::Code { blank },
        })
    }

    /// The part of its line that comes before a byte, within [`NEARBY`], and where that starts.
    fn line_before(&self, at: usize) -> (usize, &str) {
        let draft = self.round.draft;
        let near = &draft[draft.ceil_char_boundary(at.saturating_sub(NEARBY))..at];
        let before = near.rsplit('\n').next().unwrap_or(near);
        (at - before.len(), before)
    }

    fn opens_sentence(&self, at: usize) -> bool {
        let before = self.line_before(at).1;
        before.starts_with('#') || names::opens_sentence(before)
    }
}

/// The canon name of which `word` is a likely misspelling, and its file.
fn meant<'n>(word: &str, names: &'n BTreeMap<String, String>) -> Option<(&'n String, &'n String)> {
    let word = &text::fold(word);
    let length = word.chars().count();
    let slips = if length >= 8 { 2 } else { 1 };
    let near = names.iter().filter(|(name, _)| name.chars().count().abs_diff(length) <= slips);
    let distances = near.map(|entry| (strsim::damerau_levenshtein(word, entry.0), entry));
    distances
        .filter(|(distance, _)| *distance <= slips && word.len() > 3)
        .min()
        .map(|(_, entry)| entry)
}
