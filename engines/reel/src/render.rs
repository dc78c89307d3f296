//! One paper from its Quotables to its files in the library. Nothing is saved until everything is made.

use std::collections::BTreeMap;

use substrate::artifact::Paper;
use substrate::papers::Entry;
use substrate::{Error, Event, Locked, Report, Result, model};
use substrate::{count, say};

use crate::events::EventKind;
use crate::film::{Film, Source, Take};
use crate::library::{Library, Made, Quoted, Record, to_millisecond};
use crate::picture::Painter;
use crate::reel::Reel;
use crate::script::Script;
use crate::voice::{Speech, Voice};
use crate::{choose, encode, selector};

/// A longer Quotable, in characters, is a pasted section rather than a line to read out.
const LONGEST_QUOTABLE: usize = 2000;

/// Everything that a render needs but the paper. Opening one proves it, so that a missing program costs no paper an attempt.
pub struct Renderer<'a> {
    cx: &'a Locked<'a>,
    library: Library,
    voice: Voice,
    painter: Painter<'a>,
}

/// Who settles which Quotables are used.
pub enum Choice {
    /// Exactly these numbers.
    Operator(Vec<usize>),
    /// These numbers as far as they fit, filled up from the ranking.
    Model(Vec<usize>),
    Code,
}

impl<'a> Renderer<'a> {
    pub fn open(reel: &'a Reel, cx: &'a Locked<'a>) -> Result<Self> {
        encode::locate_programs()?;
        Ok(Self {
            cx,
            library: reel.library(cx)?,
            voice: reel.voice.resolve(cx)?,
            painter: Painter::new(&reel.theme)?,
        })
    }

    /// `numbers` names the Quotables; if it is empty they are chosen.
    pub fn render(mut self, entry: &Entry, numbers: &[usize]) -> Result<Report> {
        let cx = self.cx;
        let shelf = cx.require_papers()?;
        let paper = shelf.load(entry)?;
        self.library.check_free(&entry.slug, &cx.load()?)?;
        let (choice, chooser) = self.choose(&paper, numbers)?;

        let scratch = cx.scratch()?;
        say(format!("Narrating {} with {}", entry.slug, self.voice));
        let film = plan(&paper, &choice, |script| self.voice.speak(cx, script, &scratch))?;
        let poster = encode::jpeg(cx, &self.painter.poster(&film.title)?)?;
        let video = encode::video(cx, &film, &mut self.painter, &scratch)?;

        let numbers: Vec<String> =
            film.passages.iter().map(|passage| passage.number.to_string()).collect();
        let detail = format!(
            "{:.0} seconds, voice {}, paper at {}, Quotables {} of {}, {chooser}",
            film.seconds(),
            self.voice,
            shelf.short_commit(),
            numbers.join(","),
            paper.quotables.len(),
        );
        let record = Record {
            slug: entry.slug.clone(),
            title: paper.title.clone(),
            commit: shelf.commit().to_owned(),
            blob: entry.blob.clone(),
            fingerprint: entry.fingerprint.clone(),
            rendered: cx.now(),
            voice: self.voice.to_string(),
            duration: to_millisecond(film.seconds()),
            quotables: film.passages.iter().map(Quoted::of).collect(),
            digests: Default::default(),
        };
        let paths = cx.update(|change| {
            let paths = self.library.save(change, Made { record, film: &film, video, poster })?;
            change.reset_attempts(&entry.slug)?;
            if matches!(choice, Choice::Model(_)) {
                model::finish_calls(change, &entry.slug)?;
                // So that `render --force` gets a new selection, however many runs it waits for the reply.
                model::ask_afresh(change, &entry.slug)?;
            }
            change.log(Event::new(EventKind::Rendered, &entry.slug, &detail));
            Ok(paths)
        })?;
        Ok(paths
            .into_iter()
            .fold(Report::worked(&entry.slug, format!("rendered {detail}")), Report::output))
    }

    /// The choice, and the words in which the log gives its reason.
    fn choose(&self, paper: &Paper, numbers: &[usize]) -> Result<(Choice, String)> {
        if !numbers.is_empty() {
            return Ok((Choice::Operator(numbers.to_vec()), "chosen by the operator".into()));
        }
        let Some(model) =
            self.cx.model_for(selector::ROLE).filter(|_| paper.quotables.len() > choose::FEWEST)
        else {
            return Ok((Choice::Code, "ranked by code".into()));
        };
        let selection = selector::ask(self.cx, paper, &choose::rank(paper))?;
        let (ids, reason): (_, String) =
            (&selection.ids, selection.reason.chars().take(300).collect());
        let chooser = format!("from the selection {ids:?} by {model}: {reason}");
        Ok((Choice::Model(selection.ids), chooser))
    }
}

/// Makes the choice, with lengths measured from what `speak` gives, and puts the result on a timeline.
pub fn plan(
    paper: &Paper,
    choice: &Choice,
    mut speak: impl FnMut(&Script) -> Result<Speech>,
) -> Result<Film> {
    let speakable =
        |index: &usize| paper.quotables[*index].text.chars().count() <= LONGEST_QUOTABLE;
    let too_long = |what: String| {
        Error::bad_item(format!("{what} longer than {LONGEST_QUOTABLE} characters"))
            .hint("shorten it in the paper")
    };
    let mut takes = BTreeMap::new();
    let mut seconds = |index: usize| {
        let quotable = &paper.quotables[index];
        let script = Script::new(&quotable.text, paper.body());
        let speech = speak(&script)?;
        let seconds = speech.sound.seconds();
        takes.insert(
            index,
            Take { number: quotable.number, script, source: Source::of(quotable), speech },
        );
        Ok(seconds)
    };
    let ranked = || choose::rank(paper).into_iter();
    let chosen = match choice {
        Choice::Operator(numbers) => {
            let chosen = indices(paper, numbers)?;
            if let Some(index) = chosen.iter().find(|index| !speakable(index)) {
                return Err(too_long(format!("Quotable {} is", index + 1)));
            }
            chosen.iter().try_for_each(|index| seconds(*index).map(drop))?;
            chosen
        }
        Choice::Model(numbers) => {
            let first = indices(paper, numbers)?;
            let order =
                first.iter().copied().chain(ranked().filter(|index| !first.contains(index)));
            choose::fit(
                &order.filter(speakable).collect::<Vec<_>>(),
                Some(first.len()),
                &mut seconds,
            )?
        }
        Choice::Code => {
            let mut chosen =
                choose::fit(&ranked().filter(speakable).collect::<Vec<_>>(), None, &mut seconds)?;
            // The author's order is the only one that code can trust to make sense.
            chosen.sort_unstable();
            chosen
        }
    };
    if chosen.is_empty() {
        return Err(too_long("every Quotable is".into()));
    }
    Film::assemble(&paper.title, chosen.iter().filter_map(|index| takes.remove(index)).collect())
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
