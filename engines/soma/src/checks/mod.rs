//! What code holds against hooks and posts: quality violations, and lesser faults of craft.

pub mod drift;
pub mod limits;
mod statistics;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use substrate::{
    pattern,
    text::{bare_words, fold_lower, is_in},
};

use crate::{
    platform::{Pattern, Platform, Scores},
    reply::{Hooks, Posts},
    text,
};
use statistics::Figures;

/// Each entry is a sentence that names its platform.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problems {
    /// Banned phrases, and statistics that no source has.
    pub violations: Vec<String>,
    /// Whatever else someone should see to before posting.
    pub faults: Vec<String>,
}

impl Problems {
    pub fn all(&self) -> Vec<&str> {
        self.violations.iter().chain(&self.faults).map(String::as_str).collect()
    }

    pub fn add_faults(&mut self, faults: Vec<String>) {
        self.faults.retain(|fault| !faults.contains(fault));
        self.faults.extend(faults);
    }

    /// For choosing between two replies.
    pub fn weight(&self) -> (usize, usize) {
        (self.violations.len(), self.faults.len())
    }
}

/// Holds copy against the text that it may draw on.
pub struct Checker<'a> {
    banned: &'a [String],
    platforms: Vec<Platform>,
    evidence: String,
    words: String,
    figures: Figures,
}

impl<'a> Checker<'a> {
    pub fn new(
        evidence: String,
        today: &str,
        banned: &'a [String],
        platforms: &[Platform],
    ) -> Self {
        let (words, figures) = (words(&evidence), Figures::new(&evidence, today));
        Self { banned, platforms: platforms.to_vec(), evidence, words, figures }
    }

    /// `reply` is checked as a whole if no hook could be found in it.
    pub fn hooks(&self, hooks: &Hooks, reply: &str) -> Problems {
        let mut problems = self.unsorted(hooks.is_empty(), reply);
        let (mut texts, mut patterns) = (BTreeSet::new(), BTreeSet::new());
        for &platform in &self.platforms {
            let Some(hook) = hooks.get(&platform) else {
                problems.faults.push(format!("{platform}: there is no hook"));
                continue;
            };
            self.copy(&platform.to_string(), &hook.text, &mut problems);
            let mut faults = Vec::from_iter(limits::hook(platform, &hook.text));
            if !texts.insert(words(&hook.text)) {
                faults.push("the hook repeats another platform's".to_owned());
            } else if let Some(pattern) = hook.pattern.filter(|pattern| !patterns.insert(*pattern))
                && self.platforms.len() <= Pattern::ALL.len()
            {
                faults.push(format!("another platform already has the pattern {pattern:?}"));
            }
            problems.faults.extend(faults.iter().map(|fault| format!("{platform}: {fault}")));
        }
        problems
    }

    pub fn posts(&self, posts: &Posts, reply: &str) -> Problems {
        let mut problems = self.unsorted(posts.is_empty(), reply);
        for &platform in &self.platforms {
            let Some(post) = posts.get(&platform) else {
                problems.faults.push(format!("{platform}: there is no post"));
                continue;
            };
            self.copy(&platform.to_string(), &post.text(), &mut problems);
            let limits = post.parts.iter().flat_map(|part| limits::part(platform, part));
            problems.faults.extend(limits.map(|fault| format!("{platform}: {fault}")));
            for flag in &post.flags {
                let (lower, said) =
                    (flag.to_lowercase(), format!("{platform}: CR reports \"{flag}\""));
                if lower
                    .split([' ', '_', '.', ',', ':'])
                    .next()
                    .is_some_and(|first| is_in("no none ok clean pass passed n/a", first))
                {
                    continue;
                }
                let is_violation =
                    ["banned", "fabricat", "violation"].iter().any(|word| lower.contains(word));
                if is_violation { &mut problems.violations } else { &mut problems.faults }
                    .push(said);
            }
        }
        problems
    }

    fn unsorted(&self, is_unread: bool, reply: &str) -> Problems {
        let mut problems = Problems::default();
        if is_unread {
            self.copy("The reply", &Scores::line().replace_all(reply, ""), &mut problems);
        }
        problems
    }

    fn copy(&self, place: &str, text: &str, problems: &mut Problems) {
        let own = words(&text::without_urls(text));
        let is_used = |phrase: &&String| {
            let phrase = words(phrase);
            !phrase.trim().is_empty()
                && (own.contains(&phrase) || own.contains(&format!("{}s ", phrase.trim_end())))
        };
        let banned = self
            .banned
            .iter()
            .filter(is_used)
            .map(|phrase| format!("{place}: \"{phrase}\" is a banned phrase"));
        let invented = self.figures.missing_from_sources(text).into_iter();
        problems.violations.extend(
            banned.chain(invented.map(|figure| format!("{place}: \"{figure}\" is in no source"))),
        );

        let quoted =
            pattern!(r#"["“]([^"“”\n]+)["”]"#).captures_iter(text).map(|found| words(&found[1]));
        // A few words in quotation marks are a name or a figure of speech, not a claim.
        let misquoted = quoted
            .filter(|said| said.split_whitespace().count() >= 8 && !self.words.contains(said));
        problems.faults.extend(
            misquoted
                .map(|said| format!("{place}: the quotation \"{}\" is in no source", said.trim())),
        );
        let links =
            text::urls(text).filter(|url| !self.evidence.contains(url.trim_end_matches('/')));
        problems.faults.extend(links.map(|url| format!("{place}: the link {url} is in no source")));
    }
}

/// Whether every platform got the same hook.
pub fn is_single_hook(hooks: &Hooks) -> bool {
    hooks.len() > 1
        && hooks.values().map(|hook| words(&hook.text)).collect::<BTreeSet<_>>().len() == 1
}

/// The words of a text in lower case, each between spaces.
fn words(text: &str) -> String {
    let lower = fold_lower(text);
    bare_words(&lower).fold(" ".to_owned(), |all, word| all + word + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_quotations_and_links_are_held_against_the_sources() {
        let banned = ["game-changer".to_owned(), "it's huge".to_owned(), " ".to_owned()];
        let source = "The port said that every berth will have shore power by the winter. https://example.org/port";
        let checker = Checker::new(source.to_owned(), "2026-05-16", &banned, &[]);
        for (text, violations, faults) in [
            ("A GAME CHANGER.", 1, 0),
            ("Such game‑changers! It’s huge.", 2, 0),
            ("An endgame changer.", 0, 0),
            (
                "“Every berth will have shore power by the winter”, at https://example.org/port.",
                0,
                0,
            ),
            ("\"Every berth will have free power by the winter\"", 0, 1),
            ("So much for \"green ports\": https://example.org/other", 0, 1),
        ] {
            let mut problems = Problems::default();
            checker.copy("X", text, &mut problems);
            assert_eq!(problems.weight(), (violations, faults), "{text}: {problems:?}");
        }
    }
}
