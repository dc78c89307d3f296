//! `plan`: phase 0, from a topic to a saved proposal, and on a terminal on to a decision.

use std::{
    io::{IsTerminal, Write},
    path::{Path, PathBuf},
};

use substrate::{
    Context, Error, ErrorKind, Event, Reply, Result, Transaction, count,
    document::{Details, Library},
    files, model, print, quote, say,
    text::{Language, one_line},
};

use super::{approve, gather};
use crate::{
    cite::bibtex,
    config::Config,
    corpus::{Corpus, Location, library},
    edition::Edition,
    events::Logged,
    paths::{check_writable, resolve, shown},
    plan::{self, DIMENSIONS, Place, Plan, WORDS, file::PlanFile, planner, show},
    reviews::{self, Review, Reviews},
    roles,
    text::kebab,
    work::Work,
    write::has_writer,
};

#[derive(clap::Args)]
pub struct Flags {
    /// What the review is about, in the words that the sources use; it may be a question
    topic: Vec<String>,
    /// A folder of sources or wiki pages; repeatable [default: wiki and sources, else .]
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    /// Where the plan and the report go [default: sota]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The report's language, such as en or es [default: that of most works]
    #[arg(long, value_name = "ISO")]
    language: Option<String>,
    /// Your BibTeX or CSL JSON, if it is not in or beside the corpus; repeatable
    #[arg(long, value_name = "FILE")]
    bib: Vec<PathBuf>,
    /// The research question that the chapter serves
    #[arg(long, value_name = "TEXT")]
    question: Option<String>,
    /// The length of the chapter's prose, from 1000 to 20000 [default: 400–700 a section]
    #[arg(long, value_name = "N")]
    words: Option<usize>,
    #[command(flatten)]
    choice: gather::Choice,
}

pub fn plan(cx: &Context, config: &Config, flags: &Flags) -> Result<Reply> {
    let question = flags.question.as_deref().map(one_line).filter(|question| !question.is_empty());
    let topic = Some(one_line(&flags.topic.join(" "))).filter(|topic| !topic.is_empty());
    let topic = topic.or(question.clone()).unwrap_or_default();
    if kebab(&topic).is_empty() {
        return Err(
            Error::usage("No topic resolved").hint("pass one explicitly: `sota plan TOPIC`")
        );
    }
    if let Some(code) = flags.language.as_deref().filter(|code| !plan::is_language_code(code)) {
        return Err(Error::usage(format!("`{code}` is not a language code"))
            .hint("give one such as en or es"));
    }
    if flags.words.is_some_and(|words| !WORDS.contains(&words)) {
        let (least, most) = WORDS.into_inner();
        return Err(
            Error::usage("--words is out of range").hint(format!("give from {least} to {most}"))
        );
    }
    let bibs = flags.bib.iter().map(|path| bibliography(path)).collect::<Result<Vec<_>>>()?;
    let roots = gather::roots(&flags.corpus)?;
    let wanted = flags.out.clone().unwrap_or_else(|| "sota".into());
    let out = resolve(&std::env::current_dir().unwrap_or_default(), &wanted.to_string_lossy());
    let mut corpus = Corpus::open(cx, &Location { roots: &roots, bibs: &bibs, out: &out })?;
    let works = gather::works(cx, config, &mut corpus, &topic, &roots, &flags.choice)?;
    let skipped = corpus.warnings();
    let folder = cx.register(&writable_folder(cx, flags, wanted, &roots)?)?;
    let place = Place::new(&folder, &format!("{}-{}", kebab(&topic), cx.now().day()));
    let replaced = replaceable(cx, &place)?;

    let spanish = works.iter().filter(|work| work.language == Language::Spanish).count();
    let usual = if spanish * 2 > works.len() { "es" } else { "en" };
    let mut plan = Plan {
        destination: place.beside("md"),
        place,
        language: flags.language.as_deref().unwrap_or(usual).to_lowercase(),
        question: question.filter(|question| *question != topic),
        words: flags.words,
        topic,
        bibs,
        corpus_dirs: roots,
        pages: Vec::new(),
        dimensions: Vec::new(),
    };
    plan.pages = works.iter().flat_map(|work| &work.files).map(|file| plan.listed(file)).collect();
    plan.set_dimensions(dimensions(cx, &plan, &works)?);

    let (place, text) = (&plan.place, plan::file::render(&plan, &works, cx.now()));
    let mut edition = Edition::of(cx, place)?;
    edition.takes_all = flags.choice.all;
    edition.consider(&corpus.listing.files);
    let incomplete = cx.update(|change| {
        edition.save(change, place)?;
        let proposed = Some(plan::file::digest(&text));
        Reviews::change(change, place, |review| {
            *review = Review { proposed, ..Review::default() }
        })?;
        change.replace(place.path(), replaced.as_deref(), text);
        skipped.iter().for_each(|line| change.log(Event::new(Logged::Skipped, place.slug(), line)));
        let (found, dimensions) =
            (count(works.len(), "work"), count(plan.dimensions.len(), "dimension"));
        change.log(Event::new(
            Logged::Proposed,
            place.slug(),
            format!("{found}, {dimensions}, {}", place.path().display()),
        ));
        model::finish_calls(change, &kebab(&plan.topic))?;
        list_incomplete(change, &plan, &works)
    })?;

    let mut text = show::text(&plan, &works, has_writer(cx));
    text += &format!("\nSaved the proposal as {}.\n", shown(place.path()));
    if incomplete > 0 {
        let bib = shown(&place.beside("missing.bib"));
        text += &format!(
            "Metadata is incomplete for {}: fill in {bib} before the run.\n",
            count(incomplete, "work")
        );
    }
    if plan.dimensions.len() < *DIMENSIONS.start() {
        text += "These works share too few themes for the 4 dimensions that a plan needs: add the rest to the plan file before you approve it.\n";
    }
    if is_interactive(cx) {
        print(&text);
        return decide(cx, place);
    }
    text += &format!(
        "Next: `sota approve {}`, or change it first with `sota revise` or an editor.",
        quote(place.slug())
    );
    Reply::new(text, &show::json(&plan, &works))
}

/// The whole path of a bibliography that has entries.
fn bibliography(path: &Path) -> Result<PathBuf> {
    let mut library = Library::default();
    let faults = library::add(&mut library, path);
    path.canonicalize().ok().filter(|_| !library.entries().is_empty()).ok_or_else(|| {
        let cause = faults.first().map_or("it has no entry", |fault| &fault.cause);
        Error::usage(format!("cannot use {}: {cause}", path.display()))
            .hint("give --bib a file of BibTeX or CSL JSON")
    })
}

fn dimensions(cx: &Context, plan: &Plan, works: &[Work]) -> Result<Vec<plan::Dimension>> {
    if cx.model_for(roles::PLANNER).is_none() {
        return Ok(plan::from_themes(plan, works));
    }
    let proposed = planner::propose(&cx.lock()?, plan, works);
    reviews::allow_another_try(cx, &kebab(&plan.topic), proposed)
}

/// The folder asked for; for the default, one beside the corpus; failing that, the user's answer.
fn writable_folder(
    cx: &Context,
    flags: &Flags,
    mut folder: PathBuf,
    roots: &[PathBuf],
) -> Result<PathBuf> {
    let mut fallback = roots.first().and_then(|root| root.parent()).filter(|_| flags.out.is_none());
    loop {
        let Err(error) = check_writable(&folder) else { return Ok(folder) };
        let error = error.hint("choose another folder with --out DIR");
        folder = match fallback.take() {
            Some(parent) => parent.join("sota"),
            None if is_interactive(cx) => {
                let answer = ask(&format!("{}. Another folder:", error.message()));
                let here = std::env::current_dir().unwrap_or_default();
                resolve(&here, &answer.filter(|answer| !answer.is_empty()).ok_or(error)?)
            }
            None => return Err(error),
        };
    }
}

/// An earlier proposal of today, if nobody has edited or approved it.
fn replaceable(cx: &Context, place: &Place) -> Result<Option<Vec<u8>>> {
    if !place.path().exists() {
        return Ok(None);
    }
    let (file, review) = (PlanFile::read(place)?, cx.load::<Reviews>()?.get(place));
    if review.proposed == Some(file.digest()) && review.approval.is_none() {
        return Ok(Some(file.bytes));
    }
    Err(Error::attention(format!("the plan {} has been changed or approved", shown(place.path())))
        .hint("it was kept; go on with it, or delete it to start again"))
}

/// Adds an entry to the plan's `.missing.bib` for each work with gaps, and counts those works.
fn list_incomplete(change: &mut Transaction, plan: &Plan, works: &[Work]) -> Result<usize> {
    let path = plan.place.beside("missing.bib");
    let before = change.read_within(&path, substrate::text::TEXT_LIMIT)?;
    let mut file = before
        .as_ref()
        .map(|bytes| files::decode_file(&path, bytes))
        .transpose()?
        .unwrap_or_default();
    let mut listed = Library::default();
    listed.add(&file.text);

    let incomplete: Vec<_> = works.iter().filter(|work| !work.details.gaps().is_empty()).collect();
    let entry = |work: &&Work| {
        let is_new = |source: &&PathBuf| listed.find(source, &Details::default()).entry.is_none();
        let source = work.files.first().filter(is_new)?;
        let mut fields: Vec<_> =
            work.details.gaps().into_iter().map(|gap| (gap, String::new())).collect();
        fields.push(("file", plan.listed(source).name.trim_start_matches("../").to_owned()));
        let (mut known, mut note) = (work.details.clone(), String::new());
        if known.authors_unsure && !known.authors.is_empty() {
            let names: Vec<_> = known.authors.iter().map(|author| author.full()).collect();
            note = format!("% The authors may be: {}\n", names.join(" and "));
            known = Details { authors: Vec::new(), ..known };
        }
        if let Some(title) = known.title.take_if(|_| work.details.title_unsure) {
            note += &format!("% The title may be: {title}\n");
        }
        Some(format!("\n{note}{}", bibtex::entry(&work.key, &known, &fields)))
    };
    let entries: String = incomplete.iter().filter_map(entry).collect();
    if !entries.is_empty() {
        if before.is_none() {
            file.text +=
                "% Fill in the empty fields, and correct any others. `sota run` reads this file.\n";
        }
        change.replace(&path, before.as_deref(), file.form.encode(&(file.text + &entries)));
    }
    Ok(incomplete.len())
}

fn is_interactive(cx: &Context) -> bool {
    !cx.json() && std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// `None` at the end of input.
fn ask(question: &str) -> Option<String> {
    let mut stderr = std::io::stderr();
    write!(stderr, "{} ", substrate::printable(question)).and_then(|()| stderr.flush()).ok()?;
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
}

/// Asks until the plan is approved, aborted or left for later. No lock is held meanwhile.
fn decide(cx: &Context, place: &Place) -> Result<Reply> {
    let later = || {
        Reply::done(format!(
            "The proposal is kept. Run `sota approve {}` when it is right.",
            quote(place.slug())
        ))
    };
    loop {
        let Some(answer) = ask("\nApprove (a), modify (m), abort (x), or decide later (Enter)?")
        else {
            return Ok(later());
        };
        let outcome = match answer.to_lowercase().as_str() {
            "" => return Ok(later()),
            "a" | "approve" | "y" | "yes" | "aprueba" | "sí" => {
                match approve::approve(cx, place) {
                    Ok(reply) => return Ok(reply),
                    Err(error) => Err(error),
                }
            }
            "x" | "abort" | "aborta" => return abort(cx, place),
            "m" | "modify" | "modifica" if cx.model_for(roles::PLANNER).is_none() => Ok(format!(
                "No model is set, so edit {} by hand, then approve here.",
                shown(place.path())
            )),
            "m" | "modify" | "modifica" => {
                approve::check_revisions_left(cx, place)?;
                let Some(wish) = ask("What should change?").filter(|wish| !wish.is_empty()) else {
                    continue;
                };
                approve::revise(cx, place, &wish).map(|(text, _)| text)
            }
            _ => continue,
        };
        match outcome {
            Ok(text) => print(&text),
            Err(error) if error.kind() == ErrorKind::Waiting => return Err(error),
            Err(error) => say(error),
        }
    }
}

/// Removes the proposal, unless the user has put work of their own into it.
fn abort(cx: &Context, place: &Place) -> Result<Reply> {
    let is_ours = replaceable(cx, place).is_ok();
    cx.update(|change| {
        if is_ours {
            change.remove(place.path());
        }
        change.log(Event::new(
            Logged::Aborted,
            place.slug(),
            if is_ours { "plan removed" } else { "edited plan kept" },
        ));
        Ok(())
    })?;
    let kept = if is_ours {
        String::new()
    } else {
        format!(" Your changes remain in {}.", shown(place.path()))
    };
    Ok(Reply::done(format!("Aborted. Nothing was synthesised.{kept}")))
}
