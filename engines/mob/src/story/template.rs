//! The template of each level, and how a text measures up to it.

use substrate::{Result, pattern, text::prose::without_comments};

use super::{Story, position::Level, slug};
use crate::markdown::{self, Section};

const BUILT_IN: [(&str, &str); 5] = [
    ("story-concept", include_str!("../../templates/story-concept.template.md")),
    ("story-arc", include_str!("../../templates/story-arc.template.md")),
    ("act-outline", include_str!("../../templates/act-outline.template.md")),
    ("chapter-outline", include_str!("../../templates/chapter-outline.template.md")),
    ("scene-draft", include_str!("../../templates/scene-draft.template.md")),
];

pub struct Template {
    pub text: String,
}

impl Template {
    /// The story's own, else ours.
    pub fn of(story: &Story, level: Level) -> Result<Self> {
        let (name, ours) = BUILT_IN[level as usize];
        for name in [name, level.noun()] {
            let own = story.text(&format!("templates/{name}.template.md"))?;
            if !own.trim().is_empty() {
                return Ok(Self { text: own });
            }
        }
        Ok(Self { text: ours.to_owned() })
    }

    /// The headings that `text` lacks. It fits the template if there are none.
    pub fn missing(&self, text: &str) -> Vec<&str> {
        let present = markdown::sections(text);
        let lacking = |wanted: &Section| !present.iter().any(|own| is_titled(own, wanted));
        self.required().into_iter().filter(lacking).map(|section| section.title).collect()
    }

    /// The template's sections under which `text` has nothing of its own.
    pub fn unfilled<'t>(&self, text: &'t str) -> Vec<Section<'t>> {
        let required = self.required();
        let is_required = |own: &Section| required.iter().any(|wanted| is_titled(own, wanted));
        let sections = markdown::sections(text).into_iter().filter(is_required);
        sections.filter(|section| self.is_blank(&text[section.body.clone()])).collect()
    }

    /// Whether `text` has only comments, placeholders and the template's own lines.
    pub fn is_blank(&self, text: &str) -> bool {
        let ours = without_comments(&self.text);
        without_comments(text).lines().map(str::trim).all(|line| {
            pattern!(r"(?i)^\W*(tbd|todo)?\W*$").is_match(line)
                || ours.lines().any(|own| own.trim() == line)
        })
    }

    /// The template, holding all of `notes`: under a heading that they share, or else at the end.
    pub fn holding(&self, notes: &str) -> String {
        let (mut text, mut rest) = (self.text.clone(), notes.to_owned());
        for wanted in self.required().iter().rev() {
            let own = markdown::sections(&rest).into_iter().find(|own| is_titled(own, wanted));
            if let Some(Section { start, body, .. }) = own {
                let filled = format!("\n{}\n\n", rest[body.clone()].trim());
                text.replace_range(wanted.body.clone(), &filled);
                rest.replace_range(start..body.end, "");
            }
        }
        let title = self.text.lines().next().filter(|line| line.starts_with("# "));
        match rest.trim().trim_start_matches(title.unwrap_or_default()).trim() {
            "" => format!("{}\n", text.trim_end()),
            rest => format!("{}\n\n## Notes\n\n{rest}\n", text.trim_end()),
        }
    }

    /// Second-level headings, but for those with a number or a placeholder, which are examples.
    fn required(&self) -> Vec<Section<'_>> {
        let example = pattern!(r"[0-9{\[<]|\bN\b");
        let sections = markdown::sections(&self.text).into_iter();
        sections.filter(|section| section.depth == 2 && !example.is_match(section.title)).collect()
    }
}

fn is_titled(own: &Section, wanted: &Section) -> bool {
    slug(own.title) == slug(wanted.title)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn template() -> Template {
        let text =
            "# Plan\n\n## Premise\n\n<!-- Who? -->\n\n## Stakes\n\n- **Cost:**\n\n## Act N\n";
        Template { text: text.to_owned() }
    }

    #[test]
    fn headings_match_in_any_case_and_examples_are_not_required() {
        assert!(template().missing("## PREMISE\n### stakes:\n").is_empty());
        assert_eq!(template().missing("## Premise\nStakes\n"), ["Stakes"]);
    }

    #[test]
    fn guidance_does_not_fill_a_section() {
        let text = "## Premise\n\n<!-- Who? -->\nA ferry.\n\n## Stakes\n\n- **Cost:**\nTBD\n";
        let titles: Vec<_> = template().unfilled(text).iter().map(|s| s.title).collect();
        assert_eq!(titles, ["Stakes"]);
    }

    #[test]
    fn no_note_is_lost() {
        assert_eq!(
            template().holding("A ferry.\n\n## stakes\nHer licence.\n"),
            "# Plan\n\n## Premise\n\n<!-- Who? -->\n\n## Stakes\n\nHer licence.\n\n## Act N\n\n## Notes\n\nA ferry.\n"
        );
    }
}
