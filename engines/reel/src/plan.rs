//! From a paper to a film: which Quotables, what comes before and after them, and their speech.

use std::collections::BTreeMap;

use substrate::artifact::Paper;
use substrate::{Error, Result, count};

use crate::film::{Film, INVITATION, Source, Take, Takes, site_of};
use crate::script::{Diction, Script};
use crate::voice::Speech;
use crate::{choose, opening};

/// All that decides a reel's words.
pub struct Plan<'a> {
    pub paper: &'a Paper,
    pub choice: Choice,
    /// An opening line by the owner or a model.
    pub hook: Option<String>,
    pub diction: Diction,
    pub link: Option<String>,
}

/// Who settles which Quotables are used.
pub enum Choice {
    /// Exactly these numbers.
    Operator(Vec<usize>),
    /// These numbers as far as they fit, filled up from the ranking.
    Model(Vec<usize>),
    Code,
}

impl Plan<'_> {
    /// Makes the choice, with lengths measured from what `speak` gives, and puts the result on a timeline.
    pub fn film(&self, mut speak: impl FnMut(&Script) -> Result<Speech>) -> Result<Film> {
        let paper = self.paper;
        let script = |text: &str| Script::new(text, paper.body(), &self.diction);
        let mut take = |number, script: Script, source| {
            Ok::<_, Error>(Take { number, speech: speak(&script)?, script, source })
        };
        let mut takes = BTreeMap::new();
        let chosen = self.choose(|index| {
            let quotable = &paper.quotables[index];
            let take = take(quotable.number, script(&quotable.text), Source::of(quotable))?;
            Ok(takes.entry(index).or_insert(take).speech.sound.seconds())
        })?;
        let quotables: Vec<_> = chosen.iter().map(|index| &paper.quotables[*index]).collect();
        let opening = match (&self.hook, opening::finding(paper, &quotables)) {
            (Some(hook), _) => take(0, script(hook), None),
            (None, Some((finding, source))) => take(0, script(&finding), source),
            (None, None) => take(0, script(&opening::title(paper)).without_names(), None),
        }?;
        let site = self.link.as_deref().and_then(site_of).filter(|_| !self.diction.is_foreign);
        let closing = site
            .map(|site| take(0, script(&format!("{INVITATION} at {site}")), None))
            .transpose()?;
        let quotables = chosen.iter().filter_map(|index| takes.remove(index)).collect();
        Film::assemble(&paper.title, self.link.as_deref(), Takes { opening, quotables, closing })
    }

    /// Indices of Quotables in playing order. `seconds` has been asked about each.
    fn choose(&self, mut seconds: impl FnMut(usize) -> Result<f64>) -> Result<Vec<usize>> {
        let paper = self.paper;
        let too_long = format!("longer than {} characters", choose::LONGEST_QUOTABLE);
        let ranked = || choose::rank(paper).into_iter();
        let chosen = match &self.choice {
            Choice::Operator(numbers) => {
                let chosen = indices(paper, numbers)?;
                let length = |index: usize| paper.quotables[index].text.chars().count();
                if let Some(index) =
                    chosen.iter().find(|index| length(**index) > choose::LONGEST_QUOTABLE)
                {
                    return Err(Error::bad_item(format!("Quotable {} is {too_long}", index + 1))
                        .hint("shorten it in the paper"));
                }
                chosen.iter().try_for_each(|index| seconds(*index).map(drop))?;
                chosen
            }
            Choice::Model(numbers) => {
                let first = indices(paper, numbers)?;
                let order =
                    first.iter().copied().chain(ranked().filter(|index| !first.contains(index)));
                choose::fit(&order.collect::<Vec<_>>(), Some(first.len()), seconds)?
            }
            Choice::Code => {
                let mut chosen = choose::fit(&ranked().collect::<Vec<_>>(), None, seconds)?;
                // The author's order is the only one that code can trust to make sense.
                chosen.sort_unstable();
                chosen
            }
        };
        if chosen.is_empty() {
            return Err(Error::bad_item(format!(
                "every Quotable is {too_long}, or a quotation with no speaker"
            ))
            .hint("shorten one, or cite its source"));
        }
        Ok(chosen)
    }
}

fn indices(paper: &Paper, numbers: &[usize]) -> Result<Vec<usize>> {
    let index = |(at, number): (usize, &usize)| {
        let problem = if !(1..=paper.quotables.len()).contains(number) {
            format!(
                "there is no Quotable {number}: {} has {}",
                paper.slug,
                count(paper.quotables.len(), "Quotable")
            )
        } else if numbers[..at].contains(number) {
            format!("Quotable {number} is named twice")
        } else {
            return Ok(number - 1);
        };
        Err(Error::usage(problem)
            .hint(format!("`reel preview {}` lists their numbers", substrate::quote(&paper.slug))))
    };
    numbers.iter().enumerate().map(index).collect()
}
