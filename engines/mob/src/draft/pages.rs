//! The pages of a canon, assembled by code from notes that have been verified.

use std::collections::BTreeMap;

use super::survey::{Note, Notes, Survey};
use crate::{
    markdown::inline,
    room::proposal::Kind,
    story::{
        position::{Artifact, Moment},
        relationships::{Confidence, Entity, NewRow, Relationships},
        slug,
    },
};

/// Each page's path and text.
pub fn pages(survey: &Survey) -> Vec<(String, String)> {
    let chapters: Vec<_> = survey.chapters.chunk_by(|a, b| a.0 == b.0).collect();
    let acts = chapters.chunk_by(|a, b| a[0].0.parent() == b[0].0.parent());
    let mut pages: Vec<_> = acts.filter_map(|act| act_outline(survey, act)).collect();
    pages.extend(chapters.iter().map(|parts| chapter_outline(survey, parts)));
    pages.extend(entity_pages(survey));
    let events = survey.chapters.iter().flat_map(|(chapter, notes)| {
        notes
            .events
            .iter()
            .map(move |event| format!("- {chapter}, **{}**: {}\n", inline(&event.when), event.note))
    });
    let events: String = events.collect();
    if !events.is_empty() {
        pages.push((
            "canon/timeline.md".to_owned(),
            format!("# Timeline\n\nIn the order told.\n\n{events}"),
        ));
    }
    pages
}

type Chapter = [(Artifact, Notes)];

fn said(parts: &Chapter, note: fn(&Notes) -> &Note) -> String {
    let notes: Vec<_> = parts.iter().map(|(_, notes)| note(notes).to_string()).collect();
    notes.join(" ").trim().to_owned()
}

fn characters(survey: &Survey, parts: &Chapter) -> String {
    let mut names = Vec::new();
    let facts = parts.iter().flat_map(|(_, notes)| &notes.facts);
    for entity in facts.filter_map(|fact| survey.entity(&fact.about)) {
        if entity.kind == Kind::Character.word() && !names.contains(&entity.name()) {
            names.push(entity.name());
        }
    }
    inline(&names.join(", "))
}

fn act_outline(survey: &Survey, chapters: &[&Chapter]) -> Option<(String, String)> {
    let (first, last) = (chapters.first()?, chapters.last()?);
    let act = first[0].0.parent()?;
    let mut text = format!(
        "# {act} outline\n\n## Purpose\n\n- **Opens:** {}\n- **Closes:** {}\n\n## Chapters\n",
        said(first, |notes| &notes.cause),
        said(last, |notes| &notes.value_shift)
    );
    for parts in chapters {
        text += &format!(
            "\n### Chapter {}\n\n- **Intent:** {}\n- **Value shift:** {}\n- **Cause:** {}\n- **Characters:** {}\n",
            parts[0].0.position().chapter?,
            said(parts, |notes| &notes.intent),
            said(parts, |notes| &notes.value_shift),
            said(parts, |notes| &notes.cause),
            characters(survey, parts)
        );
    }
    Some((act.path(), text))
}

fn chapter_outline(survey: &Survey, parts: &Chapter) -> (String, String) {
    let scenes = parts.iter().flat_map(|(_, notes)| &notes.scenes).zip(1..);
    let sections = [
        ("Intent", said(parts, |notes| &notes.intent)),
        ("Value shift", said(parts, |notes| &notes.value_shift)),
        ("Cause", said(parts, |notes| &notes.cause)),
        ("Characters", characters(survey, parts)),
        ("Scenes", scenes.map(|(scene, number)| format!("{number}. {scene}\n")).collect()),
    ];
    let body: String = sections
        .iter()
        .map(|(title, text)| format!("\n## {title}\n\n{}\n", text.trim_end()))
        .collect();
    (parts[0].0.path(), format!("# {} outline\n{body}", parts[0].0))
}

/// A page for each character, and one for all the places and things.
fn entity_pages(survey: &Survey) -> Vec<(String, String)> {
    let mut facts: BTreeMap<&str, (&Entity, String)> = BTreeMap::new();
    for (chapter, notes) in &survey.chapters {
        for fact in &notes.facts {
            if let Some(entity) = survey.entity(&fact.about) {
                facts.entry(&entity.id).or_insert((entity, String::new())).1 +=
                    &format!("- {chapter}: {}\n", fact.note);
            }
        }
    }
    let (mut pages, mut world) = (Vec::new(), String::new());
    for (entity, facts) in facts.into_values() {
        let aliases = match entity.names.get(1..).unwrap_or_default().join(", ") {
            none if none.is_empty() => none,
            names => format!("Also called: {}.\n\n", inline(&names)),
        };
        let entry = format!("# {}\n\n{aliases}{facts}", inline(entity.name()));
        match entity.kind == Kind::Character.word() {
            true => pages.push((format!("canon/characters/{}.md", slug(entity.name())), entry)),
            false => world += &format!("\n#{entry}"),
        }
    }
    if !world.is_empty() {
        pages.push((
            "canon/world/places-and-things.md".to_owned(),
            format!("# Places and things\n{world}"),
        ));
    }
    pages
}

/// The entities and rows that `known` lacks, each from where the manuscript first shows it.
pub fn relationships(
    survey: &Survey,
    known: &Relationships,
) -> (Vec<(Entity, Moment)>, Vec<NewRow>) {
    let settled = |name: &str| {
        let entity = survey.entity(name)?;
        Some(entity.names.iter().find_map(|name| known.entity(name)).unwrap_or(entity).clone())
    };
    let (mut cast, mut rows) = (Vec::<(Entity, Moment)>::new(), Vec::<NewRow>::new());
    for (chapter, notes) in &survey.chapters {
        let named =
            notes.facts.iter().filter(|fact| matches!(fact.kind, Kind::Character | Kind::Place));
        for entity in named.filter_map(|fact| settled(&fact.about)) {
            if known.entity(&entity.id).is_none() && !cast.iter().any(|(own, _)| *own == entity) {
                cast.push((entity, chapter.moment()));
            }
        }
        let new = notes.relationships.iter().filter_map(|tie| {
            Some(NewRow {
                from: settled(&tie.from)?,
                to: settled(&tie.to)?,
                rel: known.verb(&tie.rel)?,
                context: inline(&tie.note.text),
                valid_from: chapter.moment(),
                confidence: Confidence::Medium,
                source: tie.note.passage.as_ref()?.source(),
                supersedes: None,
            })
        });
        for row in new.filter(|row| row.from != row.to && !known.has(row)) {
            if !rows.iter().any(|own| own.to_string() == row.to_string()) {
                rows.push(row);
            }
        }
    }
    (cast, rows)
}
