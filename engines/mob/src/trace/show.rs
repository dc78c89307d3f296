//! `trace`: the record of a review, for people to read.

use std::path::PathBuf;

use minijinja::{Environment, Value};
use substrate::{Error, Reply, Result};

use super::Trace;
use crate::{
    markdown,
    story::{Story, agent::Agent},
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

pub fn run(story: &Story, flags: &TraceFlags) -> Result<Reply> {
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
