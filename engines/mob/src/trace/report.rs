//! `trace` and `parked`: the records, for people to read.

use std::path::PathBuf;

use minijinja::{Environment, Value};
use serde_json::json;
use substrate::{Error, Reply, Result, View, count};

use super::{Memory, Trace};
use crate::{
    markdown,
    review::saved::Review,
    room::{agent::Agent, comment::Resolution},
    story::Story,
};

#[derive(clap::Args)]
pub struct TraceFlags {
    /// A file in traces/ [default: the latest]
    file: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Markdown,
    Html,
}

pub fn show(story: &Story, flags: &TraceFlags) -> Result<Reply> {
    let trace = match &flags.file {
        Some(file) => {
            let places = [story.root().join(file), story.path(super::FOLDER).join(file)];
            let path = places.iter().find(|path| !file.exists() && path.exists()).unwrap_or(file);
            Trace::read(path)?.ok_or_else(|| {
                Error::attention(format!("{} has no format version", path.display()))
                    .hint("name a trace that `mob session` wrote")
            })?
        }
        None => Trace::all(story)?.pop().ok_or_else(|| {
            Error::attention(format!("{} has no trace yet", story.root().display()))
                .hint("commit a review with `mob session`")
        })?,
    };
    // The name's ending decides whether values are escaped.
    let (name, template) = match flags.format {
        Format::Markdown => ("trace.md", include_str!("../../templates/trace.md")),
        Format::Html => ("trace.html", include_str!("../../templates/trace.html")),
    };
    let mut pages = Environment::new();
    pages.add_filter("inline", |text: &str| markdown::inline(text));
    pages.add_filter("editor", |role: &str| {
        role.parse().map_or(role.to_owned(), |a: Agent| a.to_string())
    });
    let text = pages.render_named_str(name, template, Value::from(minijinja::value::Serde(&trace)));
    let text = text.map_err(|cause| {
        Error::attention(format!("cannot show the trace: {cause}")).hint("use --json")
    })?;
    Reply::new(text, &trace)
}

pub fn parked(cx: &View, story: &Story) -> Result<Reply> {
    let reviews = Review::unfinished(cx, story)?;
    let mut open = Memory::all(story)?;
    let mut text = String::new();
    for review in &reviews {
        let (artifact, staged) =
            (review.artifact, review.rulings.iter().filter(|r| r.is_delta()).count());
        text += &format!("Unfinished: {artifact}, with {} staged.\n", count(staged, "change"));
        let parked = &mut open.entry(artifact).or_default().parked;
        parked.retain(|old| !review.rulings.iter().any(|new| new.comment.repeats(&old.comment)));
        parked.extend(
            review.rulings.iter().filter(|r| r.resolution == Resolution::Deferred).cloned(),
        );
    }
    let mut questions = Vec::new();
    for (artifact, memory) in &open {
        for ruling in &memory.parked {
            let (comment, note) = (&ruling.comment, &ruling.note);
            text += &format!("\n{artifact}, {}: {}\n", comment.agent, comment.summary);
            let lines = [comment.text.clone(), comment.cited(), note.clone()];
            text.extend(
                lines
                    .iter()
                    .filter(|l| !l.is_empty())
                    .map(|l| format!("  {}\n", markdown::one_line(l))),
            );
            questions.push(json!({
                "artifact": artifact, "agent": comment.agent, "comment": comment.text,
                "citations": comment.sources(), "note": note,
            }));
        }
    }
    text += if text.is_empty() {
        "Nothing is parked."
    } else {
        "\n`mob session ARTIFACT` takes them up."
    };
    let reviews: Vec<_> = reviews.iter().map(|review| review.artifact).collect();
    Reply::new(text.trim_start(), &json!({ "reviews": reviews, "questions": questions }))
}
