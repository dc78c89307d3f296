//! `import`: joining a draft with the story, saying what that changes, and committing it.

use std::io::{self, IsTerminal};

use serde_json::json;
use substrate::{Context, Event, Reply, Result, count, text::word_count};

use super::{
    baseline::{self, BaseChapter, Baseline},
    files::Draft,
    marks::{self, Mark},
    matching,
    renumber::Moves,
    update::{self, Plan, Planned},
};
use crate::{
    console::{Console, Style},
    contents, diff,
    events::EventKind,
    inbox::{self, Inbox, Waiting},
    story::{
        FRONT_FILE, Story,
        change::Change,
        contents::{title, without_label},
        position::Artifact,
        state::State,
    },
};

/// A chapter longer than this is probably several whose headings were not known.
const LONGEST_CHAPTER: usize = 20_000;
/// A chapter with more changes than this is summed up and not shown.
const MOST_SHOWN: usize = 3;

pub fn run(cx: &Context, story: &Story, mut draft: Draft, yes: bool) -> Result<Reply> {
    let state = State::read(story)?;
    let mut baselines = Baseline::all(story)?;
    let began_as = draft.began_as.as_deref().map(baseline::path);
    let own = began_as
        .filter(|path| story.path(path).exists())
        .unwrap_or_else(|| baseline::path(baseline::OWN));
    let (own_file, mut base) = match baselines.iter().position(|(file, _)| file.relative == own) {
        Some(at) => baselines.swap_remove(at),
        None => (story.record(&own)?, Baseline::default()),
    };
    let scenes = story.scenes()?;
    let mut compared = Baseline::latest(story)?;
    compared.chapters.extend(base.chapters.clone());
    compared.complete(story, &scenes)?;
    let present = update::present(scenes);

    let front = story.file(FRONT_FILE)?;
    let is_later_draft = update::is_later_draft(&compared, &present, &draft.manuscript.chapters);
    let mut new_front = std::mem::take(&mut draft.manuscript.front);
    if let Some(first) = draft.manuscript.chapters.first_mut()
        && !is_later_draft
        && !new_front.is_empty()
        && new_front != front.text
        && (front.exists() || !present.is_empty())
    {
        first.scenes.insert(0, std::mem::take(&mut new_front));
    }
    let plan = update::plan(&present, &compared, &draft.manuscript.chapters);
    let moves = moves(&plan);

    let incoming: Vec<_> = plan.chapters.iter().filter(|chapter| chapter.is_changed()).collect();
    let texts = || incoming.iter().flat_map(|chapter| &chapter.texts);
    let words: usize = texts().map(|text| word_count(&without_label(text))).sum();
    let sizes = [(incoming.len(), "chapter"), (texts().count(), "scene"), (words, "word")];
    let summary = sizes.map(|(number, noun)| count(number, noun)).join(", ");
    let mut change = Change::commit(story, format!("the import of {summary}"));
    moves.apply(story, &mut change)?;
    let mut kept = write_scenes(story, &plan, &compared, &mut change)?;
    if !new_front.is_empty() && new_front != base.front {
        let merged = diff::merge(&base.front, &front.text, &new_front);
        if !merged.conflicts.is_empty() {
            kept.push(change.set_aside(&front)?);
        }
        change.write(&front, if merged.conflicts.is_empty() { &merged.text } else { &new_front });
        base.front = new_front;
    }
    let comments = write_comments(story, &plan, &draft, &moves, &mut change)?;
    let warnings = warnings(&draft, &incoming);
    let said: String = warnings.iter().map(|warning| format!("{warning}\n")).collect();
    let is_news = remember(
        &mut base,
        &plan,
        &compared,
        &draft,
        &moves,
        state.canon_version.saturating_add(1),
    );
    baselines.iter_mut().for_each(|(_, other)| other.renumber(&moves));
    if change.paths().is_empty() {
        if is_news {
            // The draft has caught up with the story, and the next one starts from here.
            let mut change = Change::movement(story, "an import that changed no scene".to_owned());
            change.save(&own_file, &base)?;
            change.apply(cx, |_| Ok(()))?;
        }
        return Ok(Reply::done(format!(
            "{said}The story has all of this text already, so nothing was imported."
        )));
    }

    let console = Console::new(cx);
    if is_later_draft {
        show(&console, &plan);
        let answers = [("yes", true), ("no", false)];
        if !yes
            && io::stdin().is_terminal()
            && !console.choose("Take this draft?", &answers)?.is_some_and(|(yes, _)| yes)
        {
            return Ok(Reply::done("Nothing was imported."));
        }
    }
    let last_new = plan.chapters.last().filter(|last| last.was.is_none() && !is_later_draft);
    let position = match last_new {
        Some(last) => last.scene(last.texts.len() - 1).position(),
        None => moves
            .of(state.position.artifact())
            .filter(|to| *to != state.position.artifact())
            .map_or(state.position, Artifact::position),
    };
    change.write(&state.file, &state.renumbered(position, |artifact| moves.of(artifact))?);
    let outputs = change.paths();

    for (file, baseline) in baselines.iter().chain([&(own_file, base)]) {
        change.save(file, baseline)?;
    }
    change.apply(cx, |tx| {
        tx.log(Event::new(EventKind::Imported, story.name(), &summary));
        Ok(())
    })?;

    let mut text =
        if is_later_draft { String::new() } else { contents::table(&contents::rows(cx, story)?) };
    text += &format!("{said}Imported {summary}. The position is {position}.\n");
    for path in &kept {
        text += &format!("The story's own text is kept in {path}.\n");
    }
    text += &match comments.first() {
        Some(first) => format!(
            "{} to rule on{}. Next: `mob session {first}`; `mob parked` lists them.",
            count(comments.len(), "comment"),
            if draft.marks.iter().any(|mark| mark.at.is_some()) {
                "; the text is as it was before the tracked changes"
            } else {
                ""
            }
        ),
        None if is_later_draft => {
            "Next: `mob session next`. `mob undo` takes this import back.".to_owned()
        }
        None => "Next: `mob report` reads the whole book, and `mob session next` reviews a scene."
            .to_owned(),
    };
    let updated = incoming.iter().filter(|chapter| chapter.was.is_some()).count();
    let data = json!({
        "chapters": incoming.len(), "scenes": texts().count(), "words": words, "outputs": outputs,
        "updated": updated, "cut": plan.cut.len(), "comments": comments.len(), "warnings": warnings,
    });
    Reply::new(text, &data)
}

/// Makes the draft the text that the next one is compared with. Returns whether any of it is new.
fn remember(
    base: &mut Baseline,
    plan: &Plan,
    compared: &Baseline,
    draft: &Draft,
    moves: &Moves,
    version: u64,
) -> bool {
    let (is_lone, mut is_news) = (draft.manuscript.chapters.len() == 1, false);
    base.renumber(moves);
    base.has_empty_breaks |= draft.has_empty_breaks;
    for (chapter, new) in plan.chapters.iter().filter_map(|chapter| Some((chapter, chapter.draft?)))
    {
        let old = chapter.was.and_then(|was| compared.chapters.get(&was.artifact));
        let scenes =
            update::whole_chapter(old.map_or(&[], |old| &old.scenes), &new.scenes, is_lone);
        is_news |= old.is_none_or(|old| old.scenes != scenes || old.source.is_empty());
        let source =
            old.map(|old| old.source.clone()).filter(|source| is_lone && !source.is_empty());
        let source = source.unwrap_or_else(|| format!("{version}.{}", new.source));
        base.chapters.insert(chapter.artifact, BaseChapter { source, imported: version, scenes });
    }
    is_news
}

fn moves(plan: &Plan) -> Moves {
    let mut moves = Moves::default();
    for was in &plan.cut {
        was.scenes.iter().chain([&was.artifact]).for_each(|artifact| moves.add(*artifact, None));
    }
    for (chapter, was) in plan.chapters.iter().filter_map(|chapter| Some((chapter, chapter.was?))) {
        moves.add(was.artifact, Some(chapter.artifact));
        let found = matching::scenes(&was.texts, &chapter.texts).into_iter().zip(0..);
        let places: std::collections::BTreeMap<_, _> =
            found.filter_map(|(old, new)| Some((old?, new))).collect();
        for (index, scene) in was.scenes.iter().enumerate() {
            moves.add(*scene, places.get(&index).map(|new| chapter.scene(*new)));
        }
    }
    moves
}

/// Returns where it has kept the scenes that are cut, that lose words to a conflict, or whose own
/// changes cannot be told because no import of them is on record.
fn write_scenes(
    story: &Story,
    plan: &Plan,
    compared: &Baseline,
    change: &mut Change,
) -> Result<Vec<String>> {
    let mut kept = Vec::new();
    let touched = plan.chapters.iter().filter(|c| {
        c.is_changed()
            || !c.conflicts.is_empty()
            || c.was.is_some_and(|was| was.artifact != c.artifact)
    });
    let former = touched.clone().filter_map(|chapter| Some((chapter.was?, Some(chapter))));
    for (was, chapter) in former.chain(plan.cut.iter().map(|was| (*was, None))) {
        let found =
            chapter.map(|chapter| matching::scenes(&was.texts, &chapter.texts)).unwrap_or_default();
        for (index, scene) in was.scenes.iter().enumerate() {
            let file = story.file(&scene.path())?;
            let now = found.iter().position(|old| *old == Some(index));
            let clashes = chapter
                .is_some_and(|chapter| chapter.conflicts.iter().any(|(at, _)| Some(*at) == now));
            let is_unrecorded =
                compared.chapters.get(&was.artifact).is_none_or(|base| base.source.is_empty());
            let is_replaced = chapter.is_some_and(|chapter| !chapter.texts.contains(&file.text));
            if now.is_none() || clashes || (is_unrecorded && is_replaced) {
                kept.push(change.set_aside(&file)?);
            }
            change.remove(&file);
        }
    }
    for chapter in touched {
        for (index, text) in chapter.texts.iter().enumerate() {
            change.write(&story.file(&chapter.scene(index).path())?, text);
        }
    }
    Ok(kept)
}

/// Returns the scene of each comment that is new.
fn write_comments(
    story: &Story,
    plan: &Plan,
    draft: &Draft,
    moves: &Moves,
    change: &mut Change,
) -> Result<Vec<Artifact>> {
    let file = story.record(inbox::FILE)?;
    let mut inbox = Inbox::parse(&file, &moves.renamed(&file.text))?;
    let before = Inbox::parse(&file, &file.text)?.comments;
    if before.iter().any(|waiting| moves.of(waiting.scene).is_none()) {
        change.set_aside(&file)?;
        let stays =
            inbox.comments.into_iter().zip(before).filter(|(_, old)| moves.of(old.scene).is_some());
        inbox.comments = stays.map(|(waiting, _)| waiting).collect();
    }
    let drafted = || plan.chapters.iter().filter(|chapter| chapter.draft.is_some());
    let scenes = drafted()
        .flat_map(|c| c.texts.iter().enumerate().map(|(at, text)| (c.scene(at), text.as_str())));
    // An export carries the open ones out as comments, and they may come home.
    let is_known = |mark: &Mark| {
        inbox.comments.iter().any(|old| {
            old.comment.speaker() == mark.author && mark.says.starts_with(&old.comment.text)
        })
    };
    let unknown: Vec<_> = draft
        .marks
        .iter()
        .filter(|mark| draft.began_as.is_none() || !is_known(mark))
        .cloned()
        .collect();
    let mut new = marks::placed(story, &unknown, &scenes.collect::<Vec<_>>());
    new.extend(drafted().flat_map(|c| {
        c.conflicts
            .iter()
            .map(|(at, comment)| Waiting { scene: c.scene(*at), comment: comment.clone() })
    }));
    new.retain(|new| !inbox.comments.iter().any(|old| old.comment.id() == new.comment.id()));
    new.sort_by_key(|waiting| waiting.scene);
    let scenes = new.iter().map(|waiting| waiting.scene).collect();
    inbox.comments.extend(new);
    if file.exists() || !inbox.comments.is_empty() {
        change.save(&file, &inbox)?;
    }
    Ok(scenes)
}

fn warnings(draft: &Draft, incoming: &[&Planned]) -> Vec<String> {
    let long = incoming.iter().filter(|chapter| chapter.was.is_none()).filter_map(|chapter| {
        let words: usize = chapter.texts.iter().map(|text| word_count(text)).sum();
        (words > LONGEST_CHAPTER).then(|| format!(
            "Warning: {} came out as one chapter of {}. If it is several, `mob undo`, and give each a heading or a line such as “Chapter 2”.",
            chapter.artifact, count(words, "word")
        ))
    });
    draft.warnings.iter().cloned().chain(long).collect()
}

/// What a later draft changes, chapter by chapter.
fn show(console: &Console, plan: &Plan) {
    let named = |artifact: Artifact, texts: &[String]| match title(
        texts.first().map_or("", String::as_str),
    ) {
        none if none.is_empty() => artifact.to_string(),
        title => format!("{title} ({artifact})"),
    };
    for chapter in &plan.chapters {
        let (name, new) =
            (named(chapter.artifact, &chapter.texts), chapter.texts.join("\n* * *\n\n"));
        let Some(was) = chapter.was else {
            console
                .say(Style::Strong, format!("New: {name}, {}.", count(word_count(&new), "word")));
            continue;
        };
        if chapter.is_changed() {
            let old = was.texts.join("\n* * *\n\n");
            let hunks = diff::of_words(&old, &new);
            let removed: usize = hunks.iter().map(|hunk| word_count(&old[hunk.old.clone()])).sum();
            let added: usize = hunks.iter().map(|hunk| word_count(&new[hunk.new.clone()])).sum();
            console.say(
                Style::Strong,
                format!(
                    "Changed: {name}, in {}: {} out, {added} in.",
                    count(hunks.len(), "place"),
                    count(removed, "word")
                ),
            );
            if hunks.len() <= MOST_SHOWN && removed + added < 100 {
                console.phrases(&old, &new);
            }
        }
        if !chapter.conflicts.is_empty() {
            let passages = count(chapter.conflicts.len(), "passage");
            console.say(Style::Warning, format!("{name}: both sides changed {passages}. The draft stands, and the story's wording waits as a comment."));
        }
    }
    for was in &plan.cut {
        console.say(
            Style::Warning,
            format!("Cut: {}, which this draft no longer has.", named(was.artifact, &was.texts)),
        );
    }
    let moved = plan
        .chapters
        .iter()
        .filter(|c| c.was.is_some_and(|was| was.artifact != c.artifact))
        .count();
    let absent = plan.chapters.iter().filter(|chapter| chapter.draft.is_none()).count();
    for (number, what) in [
        (moved, "Renumbered, with their citations and reviews"),
        (absent, "Not in this draft, and left as they are"),
    ] {
        if number > 0 {
            console.say(Style::Faint, format!("{what}: {}.", count(number, "chapter")));
        }
    }
}
