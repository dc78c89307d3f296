//! One paper from its Quotables to its files in the library. Nothing is saved until everything is made.

use std::path::PathBuf;

use substrate::artifact::Paper;
use substrate::papers::Entry;
use substrate::{Event, Locked, Report, Result, Transaction, model, say};

use crate::events::EventKind;
use crate::film::Film;
use crate::ledger::Ledger;
use crate::library::{Made, Quoted, Record, to_millisecond};
use crate::picture::Painter;
use crate::plan::{Choice, Plan};
use crate::posts::{Post, Posts};
use crate::publish::Publisher;
use crate::queue::Queue;
use crate::reel::Reel;
use crate::voice::Voice;
use crate::{choose, encode, music, selector};

/// Everything that a render needs but the paper. Opening one proves it, so that a missing program costs no paper an attempt.
pub struct Renderer<'a> {
    cx: &'a Locked<'a>,
    reel: &'a Reel,
    queue: Queue,
    voice: Voice,
    painter: Painter<'a>,
}

/// What the owner has settled about one reel.
#[derive(Debug, Default, clap::Args)]
pub struct Wishes {
    /// Use exactly these Quotables, in this order; `preview` lists their numbers
    #[arg(long, value_delimiter = ',', value_name = "N,N,…")]
    pub quotables: Vec<usize>,
    /// Open with this line, shown and spoken as you write it
    #[arg(long, value_name = "TEXT", value_parser = crate::opening::hook)]
    pub hook: Option<String>,
}

impl Wishes {
    /// The plan that needs no model.
    pub fn plan<'a>(&self, reel: &Reel, paper: &'a Paper) -> Plan<'a> {
        let choice = if self.quotables.is_empty() {
            Choice::Code
        } else {
            Choice::Operator(self.quotables.clone())
        };
        Plan {
            paper,
            choice,
            hook: self.hook.clone(),
            diction: reel.diction(paper),
            link: reel.link(paper),
        }
    }
}

impl<'a> Renderer<'a> {
    pub fn open(reel: &'a Reel, cx: &'a Locked<'a>, queue: Queue) -> Result<Self> {
        encode::locate_programs()?;
        Ok(Self { cx, reel, queue, voice: reel.voice.resolve(cx)?, painter: reel.painter(cx)? })
    }

    pub fn render(mut self, entry: &Entry, wishes: &Wishes) -> Result<Report> {
        let cx = self.cx;
        let shelf = cx.require_papers()?;
        let paper = shelf.load(entry)?;
        self.queue.library.check_free(&entry.slug, &self.queue.ledger)?;
        let track = self
            .reel
            .music
            .as_deref()
            .map(|music| music::choose(music, &entry.slug))
            .transpose()?;
        let mut plan = wishes.plan(self.reel, &paper);
        let chooser = self.consult_model(&mut plan)?;

        let scratch = cx.scratch()?;
        say(format!("Narrating {} with {}", entry.slug, self.voice));
        let mut film = plan.film(|script| self.voice.speak(cx, script, &scratch))?;
        if let Some(track) = &track {
            let spoken: Vec<_> =
                film.spoken().map(|passage| passage.span(&(0..usize::MAX))).collect();
            film.sound = music::mix(cx, track, &film.sound, &spoken)?;
        }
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
        let record = self.record(entry, &film, track)?;
        let paths = cx.update(|change| {
            self.queue_post(change, entry)?;
            let paths =
                self.queue.library.save(change, Made { record, film: &film, video, poster })?;
            change.reset_attempts(&entry.slug)?;
            if matches!(plan.choice, Choice::Model(_)) {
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

    /// Lets the selector settle what the owner has not. Returns the words in which the log gives the choice's reason.
    fn consult_model(&self, plan: &mut Plan) -> Result<String> {
        if matches!(plan.choice, Choice::Operator(_)) {
            return Ok("chosen by the operator".into());
        }
        let paper = plan.paper;
        let Some(model) = self.cx.model_for(selector::ROLE).filter(|_| {
            paper.quotables.iter().filter(|quotable| choose::is_usable(quotable)).count()
                > choose::FEWEST
        }) else {
            return Ok("ranked by code".into());
        };
        let selection = selector::ask(self.cx, paper, &choose::rank(paper))?;
        let reason: String = selection.reason.chars().take(300).collect();
        let mut chooser = format!("from the selection {:?} by {model}: {reason}", selection.ids);
        if plan.hook.is_none() && !selection.hook.trim().is_empty() {
            match crate::hook::check(self.cx, paper, &selection.ids, &selection.hook)? {
                Ok(hook) => plan.hook = Some(hook),
                Err(refusal) => {
                    chooser += &format!("; its hook “{}” is not used: {refusal}", selection.hook)
                }
            }
        }
        plan.choice = Choice::Model(selection.ids);
        Ok(chooser)
    }

    fn record(&self, entry: &Entry, film: &Film, track: Option<PathBuf>) -> Result<Record> {
        Ok(Record {
            slug: entry.slug.clone(),
            title: film.title.clone(),
            commit: self.cx.require_papers()?.commit().to_owned(),
            blob: entry.blob.clone(),
            fingerprint: entry.fingerprint.clone(),
            rendered: self.cx.now(),
            voice: self.voice.to_string(),
            music: track.and_then(|track| Some(track.file_name()?.to_string_lossy().into_owned())),
            aspect: self.reel.aspect,
            duration: to_millisecond(film.seconds()),
            opening: Some(film.opening.script.text.clone()),
            link: film.link.clone(),
            quotables: film.passages.iter().map(Quoted::of).collect(),
            digests: Default::default(),
        })
    }

    /// A paper's first reel joins the queue if a publisher is on. A later one takes the place of the first, unapproved.
    fn queue_post(&self, change: &mut Transaction, entry: &Entry) -> Result<()> {
        let (mut ledger, mut posts): (Ledger, Posts) = (change.load()?, change.load()?);
        let now = self.cx.now();
        let arrived = ledger.arrived.get(&entry.slug).copied().unwrap_or(now);
        let earlier =
            ledger.rendered.iter().filter(|(slug, reel)| entry.is(slug, &reel.fingerprint));
        let earlier: Vec<String> =
            earlier.map(|(slug, _)| slug.clone()).chain(self.queue.reel_of(entry)).collect();
        let post = match [&entry.slug]
            .into_iter()
            .chain(&earlier)
            .find_map(|slug| posts.reels.remove(slug))
        {
            Some(post) => Some(Post { approved: false, ..post }),
            None if earlier.is_empty() && self.reel.publishing.publisher != Publisher::None => {
                Some(Post::queued(arrived, now))
            }
            None => None,
        };
        if let Some(post) = post {
            posts.reels.insert(entry.slug.clone(), post);
            change.save(&posts)?;
        }
        let waiting =
            self.cx.require_papers()?.eligible().filter(|other| {
                other.slug != entry.slug && !ledger.rendered.contains_key(&other.slug)
            });
        let arrivals = waiting.map(|other| {
            (other.slug.clone(), ledger.arrived.get(&other.slug).map_or(now, |at| now.min(*at)))
        });
        ledger.arrived = arrivals.collect();
        change.save(&ledger)
    }
}
