//! What the book becomes when a draft is joined with it: the chapters' order, places and text.

use std::collections::BTreeMap;

use super::{
    baseline::{BaseChapter, Baseline},
    marks, matching, split,
};
use crate::{
    diff::{self, Conflict, Merged},
    quotation::{self, Edit},
    room::comment::Comment,
    story::{
        fingerprint,
        position::{Act, Artifact},
    },
};

/// Stands between scenes while a chapter is merged as one text, so that a scene may be split.
const SEAM: char = '\u{1e}';
/// Who a comment is from when it holds the wording that a draft replaced.
const EARLIER: &str = "The story before this import";

/// A chapter as the story has it.
pub struct Present {
    pub artifact: Artifact,
    pub scenes: Vec<Artifact>,
    pub texts: Vec<String>,
}

/// A chapter as it will be.
pub struct Planned<'a> {
    pub artifact: Artifact,
    pub was: Option<&'a Present>,
    /// `None` if the draft does not have it, and it stays as it is.
    pub draft: Option<&'a split::Chapter>,
    pub texts: Vec<String>,
    /// Our wording where both sides changed a passage, each with its scene's place in `texts`.
    pub conflicts: Vec<(usize, Comment)>,
    /// Our edits in those passages, in case the draft has only moved them.
    strays: Vec<Vec<Edit>>,
}

pub struct Plan<'a> {
    pub chapters: Vec<Planned<'a>>,
    /// Those that the author has taken out of the book.
    pub cut: Vec<&'a Present>,
}

pub fn present(scenes: Vec<(Artifact, String)>) -> Vec<Present> {
    let mut chapters: BTreeMap<Artifact, Present> = BTreeMap::new();
    for (scene, text) in scenes {
        let Some(artifact) = scene.parent() else { continue };
        let chapter = chapters.entry(artifact).or_insert(Present {
            artifact,
            scenes: Vec::new(),
            texts: Vec::new(),
        });
        chapter.scenes.push(scene);
        chapter.texts.push(text);
    }
    chapters.into_values().collect()
}

/// Whether the story has some of the draft already.
pub fn is_later_draft(baseline: &Baseline, present: &[Present], draft: &[split::Chapter]) -> bool {
    let old: Vec<_> = present
        .iter()
        .filter_map(|old| Some(&baseline.chapters.get(&old.artifact)?.scenes[..]))
        .collect();
    let new: Vec<_> = draft.iter().map(|new| &new.scenes[..]).collect();
    !old.is_empty() && matching::chapters(&old, &new).iter().any(Option::is_some)
}

pub fn plan<'a>(
    present: &'a [Present],
    baseline: &Baseline,
    draft: &'a [split::Chapter],
) -> Plan<'a> {
    let none = BaseChapter::default();
    let bases: Vec<_> =
        present.iter().map(|old| baseline.chapters.get(&old.artifact).unwrap_or(&none)).collect();
    let old: Vec<_> = bases.iter().map(|base| &base.scenes[..]).collect();
    let mut found =
        matching::chapters(&old, &draft.iter().map(|new| &new.scenes[..]).collect::<Vec<_>>());

    // A chapter is cut only if the file that it came in is here again with most of its others.
    let mut sources: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    bases.iter().for_each(|base| sources.entry(&base.source).or_default().0 += 1);
    let mut is_matched = vec![false; present.len()];
    for (new, &o) in draft.iter().zip(&found).filter_map(|(new, o)| Some((new, o.as_ref()?))) {
        is_matched[o] = true;
        sources.entry(&bases[o].source).or_default().1 +=
            usize::from(new.source == draft[0].source);
    }
    let is_cut = |o: usize| {
        let (all, here) = sources[&*bases[o].source];
        !bases[o].source.is_empty() && 2 * here > all
    };
    let (cut, kept): (Vec<_>, Vec<_>) =
        (0..present.len()).filter(|o| !is_matched[*o]).partition(|o| is_cut(*o));

    let mut order: Vec<_> = (0..draft.len()).collect();
    if !kept.is_empty() {
        // A few chapters named in some order say nothing of the book's.
        let mut matched: Vec<_> = order.iter().copied().filter(|n| found[*n].is_some()).collect();
        matched.sort_by_key(|n| found[*n]);
        order
            .iter_mut()
            .filter(|n| found[**n].is_some())
            .zip(matched)
            .for_each(|(slot, n)| *slot = n);
    }
    let unchanged = |o: &usize| Planned::new(Some(&present[*o]), None, present[*o].texts.clone());
    let following = |from: usize| {
        let end = (from..present.len()).find(|o| is_matched[*o]).unwrap_or(present.len());
        kept[kept.partition_point(|o| *o < from)..kept.partition_point(|o| *o < end)]
            .iter()
            .map(unchanged)
    };
    let mut chapters: Vec<_> = following(0).collect();
    for n in order {
        match found[n].take() {
            Some(o) => {
                chapters.push(Planned::merged(
                    &present[o],
                    &bases[o].scenes,
                    &draft[n],
                    draft.len() == 1,
                ));
                chapters.extend(following(o + 1));
            }
            None => chapters.push(Planned::new(None, Some(&draft[n]), draft[n].scenes.clone())),
        }
    }
    carry_strays(&mut chapters);
    number(&mut chapters);
    Plan { chapters, cut: cut.into_iter().map(|o| &present[o]).collect() }
}

impl<'a> Planned<'a> {
    fn new(
        was: Option<&'a Present>,
        draft: Option<&'a split::Chapter>,
        texts: Vec<String>,
    ) -> Self {
        Self {
            artifact: Artifact::Concept,
            was,
            draft,
            texts,
            conflicts: Vec::new(),
            strays: Vec::new(),
        }
    }

    fn merged(was: &'a Present, base: &[String], draft: &'a split::Chapter, is_lone: bool) -> Self {
        let theirs = whole_chapter(base, &draft.scenes, is_lone);
        let [base, ours, theirs] = [base, &was.texts, &theirs].map(joined);
        if theirs == base || theirs == ours {
            return Self::new(Some(was), Some(draft), was.texts.clone());
        }
        let Merged { text, conflicts } = diff::merge(&base, &ours, &theirs);
        let (mut planned, mut places, mut at) =
            (Self::new(Some(was), Some(draft), Vec::new()), Vec::new(), 0);
        for scene in text.split(SEAM) {
            let start = at + scene.len() - scene.trim_start_matches('\n').len();
            if !scene.trim().is_empty() {
                let scene = scene.trim_start_matches('\n').trim_end();
                let same = was.texts.iter().find(|old| old.trim_end() == scene);
                planned.texts.push(same.cloned().unwrap_or_else(|| format!("{scene}\n")));
                places.push(start..start + scene.len());
            }
            at += scene.len() + 1;
        }
        for Conflict { at, ours: wording, hunks } in conflicts {
            let index = places.iter().rposition(|scene| scene.start <= at.start).unwrap_or(0);
            let Some(scene) = places.get(index) else { continue };
            let wording = wording.replace(SEAM, "* * *");
            let said = match wording.trim() {
                "" => "The story had cut this passage, and your draft changes it. The draft stands; accept to cut it.".to_owned(),
                words => format!("Your draft and the story both changed this passage. The draft stands; the story had: “{words}”"),
            };
            let id = fingerprint(&format!("{}\n{wording}", planned.texts[index]));
            let mut comment =
                marks::imported(id, EARLIER, "Changed on both sides".to_owned(), said);
            if scene.start <= at.start && at.end <= scene.end {
                let place = at.start - scene.start..at.end - scene.start;
                comment.edits.push(Edit::at(&planned.texts[index], place, &wording));
            }
            planned.conflicts.push((index, comment));
            planned.strays.push(
                hunks
                    .iter()
                    .map(|hunk| Edit::in_line(&base, hunk.old.clone(), &ours[hunk.new.clone()]))
                    .collect(),
            );
        }
        planned
    }

    pub fn scene(&self, index: usize) -> Artifact {
        let (at, same) =
            (self.artifact.position(), self.was.filter(|was| was.texts.len() == self.texts.len()));
        let number =
            same.and_then(|was| was.scenes[index].position().scene).unwrap_or(index as u32 + 1);
        Artifact::Scene(at.act.unwrap_or(Act::FIRST), at.chapter.unwrap_or(1), number)
    }

    pub fn is_changed(&self) -> bool {
        self.was.is_none_or(|was| was.texts != self.texts)
    }
}

/// The draft's version of a chapter. A lone scene is a version of that scene only.
pub fn whole_chapter(base: &[String], draft: &[String], is_lone: bool) -> Vec<String> {
    let mut scenes = draft.to_vec();
    let covers_one = |at: &usize| {
        draft[0].len() < base[*at].len() + base.iter().map(String::len).min().unwrap_or(0) / 2
    };
    if let Some(at) = (is_lone && draft.len() == 1 && base.len() > 1)
        .then(|| matching::scenes(base, draft)[0])
        .flatten()
        .filter(covers_one)
    {
        scenes = base.to_vec();
        scenes[at].clone_from(&draft[0]);
    }
    scenes
}

fn joined(scenes: &[String]) -> String {
    scenes
        .iter()
        .map(|scene| format!("{}\n\n", scene.trim_end().replace(SEAM, "")))
        .collect::<Vec<_>>()
        .join(&format!("{SEAM}\n\n"))
}

/// An edit to a paragraph that the draft has moved goes with it, and is then no conflict.
fn carry_strays(chapters: &mut [Planned]) {
    for index in 0..chapters.len() {
        let strays = std::mem::take(&mut chapters[index].strays);
        let conflicts = std::mem::take(&mut chapters[index].conflicts);
        for (edits, conflict) in strays.into_iter().zip(conflicts) {
            let texts = chapters
                .iter_mut()
                .filter(|chapter| chapter.is_changed())
                .flat_map(|chapter| &mut chapter.texts);
            let mut holders =
                texts.filter(|text| edits.iter().all(|edit| text.contains(&edit.find)));
            let only = holders.next().filter(|_| holders.next().is_none());
            match only.and_then(|text| Some((quotation::apply(&edits, text).ok()?, text))) {
                Some((edited, text)) => *text = edited,
                None => chapters[index].conflicts.push(conflict),
            }
        }
    }
}

/// A chapter keeps its act and its number for as long as the order allows.
fn number(chapters: &mut [Planned]) {
    let in_order =
        chapters.iter().filter_map(|chapter| chapter.was).is_sorted_by_key(|was| was.artifact);
    let has_parts =
        chapters.iter().any(|chapter| chapter.draft.is_some_and(|draft| draft.opens_act));
    let (mut act, mut number) = (Act::FIRST, 0);
    for (index, chapter) in chapters.iter_mut().enumerate() {
        let old = chapter.was.map(|was| was.artifact.position()).unwrap_or_default();
        let opens = chapter.draft.is_some_and(|draft| draft.opens_act) && index > 0;
        let follows_draft = has_parts && chapter.draft.is_some() && !in_order;
        let new_act = match old.act.filter(|old| *old > act && (opens || !follows_draft)) {
            Some(old) => old,
            None if opens => Act { number: act.number + 1, part: None },
            None => act,
        };
        let is_free = |old: &u32| {
            in_order
                && (*old > number
                    || index == 0
                    || (new_act != act
                        && chapter
                            .was
                            .is_some_and(|was| was.artifact.position().act == Some(new_act))))
        };
        (number, act) = (old.chapter.filter(is_free).unwrap_or(number + 1), new_act);
        chapter.artifact = Artifact::Chapter(act, number);
    }
}
