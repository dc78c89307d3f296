//! The structure offer: the author's material, arranged in the template of its level.

use serde::{Deserialize, Serialize};
use substrate::{
    Locked, Result,
    model::{Prompt, Text, estimate_tokens, fence},
    pattern, text,
};

use super::{
    Room,
    spending::{Flaw, Spending},
};
use crate::{
    context::Reading,
    story::{
        agent::Agent,
        position::{Artifact, Level},
        template::Template,
    },
};

const STRUCTURE: Prompt = Prompt::new("structure.md", include_str!("../../prompts/structure.md"));

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Offer {
    pub text: String,
    /// Where the text came from, as a sentence for the author.
    pub basis: String,
}

/// What an offer is made from.
pub struct Material<'a> {
    pub artifact: Artifact,
    pub existing: &'a str,
    pub input: &'a str,
    /// The author's note on the last offer, and that offer's text.
    pub adjustment: Option<(&'a str, &'a str)>,
}

pub fn make(
    cx: &Locked,
    room: &Room,
    spending: &mut Spending,
    material: &Material,
) -> Result<Offer> {
    let Material { artifact, existing, input, adjustment } = *material;
    let template = Template::of(room.story, artifact.level())?;
    let is_scene = artifact.level() == Level::L5;
    let fits =
        |text: &str| !text.trim().is_empty() && (is_scene || template.missing(text).is_empty());
    let offer = |text: String, basis: &str| Offer { text, basis: basis.to_owned() };

    let latest = if input.trim().is_empty() { existing } else { input };
    if adjustment.is_none()
        && fits(latest)
        && (artifact.level() != Level::L4 || !template.is_blank(latest))
    {
        let why = if is_scene { "A scene is not restructured" } else { "This fits the template" };
        return Ok(offer(
            latest.to_owned(),
            &format!("{why}, so the offer is your text unchanged."),
        ));
    }
    let notes =
        adjustment.map_or_else(|| format!("{existing}\n\n{input}"), |(_, last)| last.to_owned());
    let mut prose = if artifact.level() == Level::L4 { room.story.scenes()? } else { Vec::new() };
    prose.retain(|(scene, _)| scene.parent() == Some(artifact));
    let from_prose = !prose.is_empty() && template.is_blank(&notes);
    let plain = match adjustment {
        Some((note, last)) => {
            format!("{}\n\n<!-- {} -->\n", last.trim_end(), note.replace("-->", ""))
        }
        None if from_prose => template.holding(&scene_list(&prose)),
        None => template.holding(&notes),
    };
    let parents = artifact.ancestors().any(|parent| room.story.path(&parent.path()).exists());
    if notes.trim().is_empty() && (is_scene || !parents) && !from_prose {
        return Ok(offer(plain, "There is nothing to arrange yet, so the offer is the template."));
    }

    let unprompted = match from_prose {
        true => {
            "This chapter is written already, and its scenes are among the files above. They are the author's material: outline what they contain."
        }
        false => "",
    };
    let adjustments = adjustment.map_or(unprompted.to_owned(), |(note, _)| {
        format!("The material is your last offer. Change it as the author now asks, and no further:\n\n{note}")
    });
    let text = cx.prompt(
        &STRUCTURE,
        &[
            ("path", &artifact.path()),
            ("level", artifact.level().noun()),
            ("template", &fence("The template", &template.text)),
            ("material", &fence("The author's material", notes.trim())),
            ("adjustments", &adjustments),
        ],
    )?;
    let fallback = if adjustment.is_some() {
        "your note is added as it is"
    } else if from_prose {
        "the offer is the template, with a list of the chapter's scenes"
    } else {
        "the offer is the template, with your words in it"
    };
    let Some(call) = room.call(cx, &spending.unit, Agent::Lead, text) else {
        return Ok(offer(plain, &format!("No model is set, so {fallback}.")));
    };
    let brief = room.brief(cx, Agent::Lead)?;
    let call =
        call.with(|r| r.system(brief).max_output_tokens(3_000 + 2 * estimate_tokens(&notes)));
    let limit = cx.room(&call.request)?.min(room.state.max_context_tokens);
    let canon = Reading::gather(room.story, &room.state, artifact, "", limit)?.fenced();
    let check = |Text(reply)| {
        let fenced = pattern!(r"(?s)\A\s*`{3,}\w*\n(.*)\n`{3,}\s*\z").captures(&reply);
        let text = substrate::printable(
            fenced.as_ref().map_or(reply.as_str(), |inside| &inside[1]).trim(),
        );
        match template.missing(&text).join(", ") {
            _ if text.is_empty() => Err(Flaw::Content("it is empty".into())),
            missing if missing.is_empty() || is_scene => Ok(format!("{text}\n")),
            missing => Err(Flaw::Content(format!("it lacks these headings: {missing}"))),
        }
    };
    let cap = room.state.rules.budget_cap_usd;
    Ok(match spending.ask_one(cx, cap, call.with(|request| request.shared(canon)), check)? {
        Ok(text) => offer(text, "The Lead Editor has arranged your material in the template."),
        Err(reason) => {
            offer(plain, &format!("The Lead Editor made no offer ({reason}), so {fallback}."))
        }
    })
}

/// How each scene begins and ends, as a section of an outline.
fn scene_list(scenes: &[(Artifact, String)]) -> String {
    let item = |((_, scene), number): (&(Artifact, String), usize)| {
        let shown = text::display_text(scene);
        let sentences = text::sentences(&shown).into_iter().map(|at| text::one_line(&shown[at]));
        let mut sentences = sentences.filter(|sentence| !sentence.ends_with(char::is_alphanumeric));
        let (first, last) = (sentences.next().unwrap_or_default(), sentences.next_back());
        format!(
            "{number}. {first}{}\n",
            last.map(|last| format!(" […] {last}")).unwrap_or_default()
        )
    };
    format!("## Scenes\n\n{}", scenes.iter().zip(1..).map(item).collect::<String>())
}
