//! What the author might take up once a review is committed.

use substrate::Result;

use crate::{
    findings,
    inbox::Inbox,
    story::{
        Story,
        contents::{Contents, is_within},
        position::{Act, Artifact, Level},
        state::State,
    },
    trace::Memories,
};

/// The first scene that the editors have not read as it stands: after or within `from` if there is
/// one, else from the beginning. With no `from`, the search starts at the latest review.
pub fn unreviewed(
    story: &Story,
    state: &State,
    from: Option<Artifact>,
) -> Result<Option<Artifact>> {
    let from = match from {
        None => crate::trace::artifacts(story)?.pop().map(|(_, latest)| latest),
        given => given,
    };
    let scenes =
        story.scenes()?.into_iter().filter(|(scene, text)| !state.has_reviewed(*scene, text));
    let scenes: Vec<_> = scenes.map(|(scene, _)| scene).collect();
    let follows = |scene: &&Artifact| match from {
        Some(from) if from.level() == Level::L5 => **scene >= from,
        Some(from) => is_within(**scene, from),
        None => true,
    };
    Ok(scenes.iter().find(follows).or(scenes.first()).copied())
}

/// The scene to review next, if there is one, and the advice in words.
pub fn after(
    story: &Story,
    committed: Artifact,
    from_report: bool,
) -> Result<(Option<Artifact>, String)> {
    let (state, memories, contents) =
        (State::read(story)?, Memories::read(story)?, Contents::read(story)?);
    let named = |scene: Artifact| {
        Some(contents.name(scene))
            .filter(|name| *name != scene.to_string())
            .map_or(String::new(), |name| format!(" ({name})"))
    };
    if from_report && let Some(first) = findings::waiting(story, &memories, false)?.first() {
        return Ok((
            Some(first.scene),
            format!("`mob session --from-report`{}", named(first.scene)),
        ));
    }
    if committed.level() >= Level::L4 {
        let imported = Inbox::open(story, &memories)?.iter().map(|one| one.scene).min();
        if let Some(scene) = imported.or(unreviewed(story, &state, Some(committed))?) {
            return Ok((Some(scene), format!("`mob session {scene}`{}", named(scene))));
        }
    }
    let (current, start) =
        (state.position.artifact(), |new: Artifact| format!("`mob session {new} --input FILE`"));
    let advice = match committed {
        Artifact::Scene(..) if current != committed => {
            "`mob report` or `mob export FILE`, since every scene is reviewed".to_owned()
        }
        _ if current != committed => {
            format!("`mob session {current}`, with `--input FILE` if you have notes")
        }
        Artifact::Act(act) => {
            let acts = story.artifacts().into_iter().filter_map(|own| own.position().act);
            let next = acts
                .filter(|own| *own > act)
                .min()
                .unwrap_or(Act { number: act.number + 1, part: None });
            format!(
                "{} for the next act, or `mob goto L4` for this one's chapters",
                start(Artifact::Act(next))
            )
        }
        Artifact::Chapter(act, n) => {
            let (next, scene) =
                (Artifact::Chapter(act, n.saturating_add(1)), Artifact::Scene(act, n, 1));
            format!("{} for the next chapter, or {} for a scene", start(next), start(scene))
        }
        Artifact::Scene(act, n, k) => start(Artifact::Scene(act, n, k.saturating_add(1))),
        Artifact::Concept | Artifact::Arc => "`mob session`".to_owned(),
    };
    Ok((None, advice))
}
