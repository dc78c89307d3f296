//! `add`: puts a topic on the roadmap. It does not take `tick.lock`, so it returns at once.

use std::path::{Path, PathBuf};

use substrate::document::Format;
use substrate::{Context, Error, Event, Reply, Result};

use crate::config::{Config, has_writer};
use crate::events::EventKind;
use crate::gates::Profile;
use crate::roadmap::{DEFAULT_PRIORITY, Entry, Roadmap, Slug, Status, Tier, tidy, web_address};

#[derive(Debug, clap::Args)]
pub struct Add {
    /// The paper's title. The sources are searched for its meaning
    title: String,
    /// The paper's file name, without .md [default: made from the title]
    #[arg(long)]
    slug: Option<Slug>,
    /// S is written first, C last
    #[arg(long, default_value_t, ignore_case = true)]
    tier: Tier,
    /// Within a tier, the lowest number is written first
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PRIORITY, allow_negative_numbers = true)]
    priority: i64,
    /// What matters most in the topic; it steers the search and the writing
    #[arg(long, value_name = "TEXT")]
    brief: Option<String>,
    /// A page or PDF to fetch as a source; may be repeated
    #[arg(long = "url", value_name = "URL")]
    urls: Vec<String>,
    /// A file that must be read as a source; may be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Read every file of sources.folder as a source
    #[arg(long)]
    all_sources: bool,
    /// The length of a model's paper, if its evidence allows [default: the setting `words`]
    #[arg(long, value_name = "N", value_parser = crate::roadmap::length)]
    words: Option<usize>,
    /// Keep TITLE as the paper's title; otherwise a model gives it one of its own
    #[arg(long)]
    title_fixed: bool,
    /// How many sources of which standing the paper must cite
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    profile: Profile,
}

const LONGEST_TITLE: usize = 200;

pub fn run(cx: &Context, config: &Config, topic: Add) -> Result<Reply> {
    let title = tidy(&topic.title);
    if !title.contains(char::is_alphanumeric) || title.chars().count() > LONGEST_TITLE {
        return Err(Error::usage(format!(
            "a title needs a word, and at most {LONGEST_TITLE} characters"
        ))
        .hint("name the topic in a few words, and put the rest in --brief"));
    }
    let folder = config.sources.folder.as_deref();
    if topic.all_sources && folder.is_none() {
        return Err(Error::usage("--all-sources needs a folder of sources, and none is set")
            .hint("name one with `research init --set sources.folder=DIR`"));
    }
    let entry = Entry {
        slug: topic.slug.unwrap_or_else(|| Slug::from_title(&title)),
        title,
        tier: topic.tier,
        priority: topic.priority,
        status: Status::Backlog,
        profile: topic.profile,
        brief: topic.brief.as_deref().map(tidy),
        urls: topic
            .urls
            .iter()
            .map(|url| web_address(url))
            .collect::<Result<_, _>>()
            .map_err(Error::usage)?,
        source_files: topic
            .files
            .iter()
            .map(|file| source_file(file, folder))
            .collect::<Result<_>>()?,
        all_sources: topic.all_sources,
        words: topic.words,
        title_fixed: topic.title_fixed,
        needs_model: has_writer(cx),
        added: Some(cx.now()),
        started: None,
        shipped: None,
        reason: None,
    };
    let Entry { slug, title, tier, priority, profile, .. } = &entry;
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        if let Some(earlier) = roadmap.get(slug) {
            return Err(Error::usage(format!(
                "the roadmap already has `{slug}`, with the status {}",
                earlier.status
            ))
            .hint(format!("see it with `research show {slug}`, or give this one another --slug")));
        }
        roadmap.push(entry.clone());
        tx.log(Event::new(
            EventKind::Added,
            slug,
            format!("“{title}”, tier {tier}, priority {priority}, profile {profile}"),
        ));
        roadmap.save(tx)
    })?;
    let obstacle = crate::tick::no_repository(cx).or(config.no_sources(Some(&entry)));
    let next = match obstacle {
        Some(error) => format!("But {error}"),
        None if !entry.needs_model && profile.needs_secondary_sources() && entry.urls.is_empty() && config.sources.providers().is_empty() => {
            format!(
                "But the {profile} profile needs secondary sources, and those of a folder are all primary, so it will be blocked."
            )
        }
        None if config.sources.folder.is_none() && !config.sources.providers().is_empty() => {
            "Next: `research tick` searches the web for it. To use your own files instead, run `research init --set sources.folder=DIR`.".to_owned()
        }
        None => "Next: `research tick` writes it.".to_owned(),
    };
    Reply::new(format!("Added {slug}. {next}"), &entry)
}

/// A file as the roadmap keeps it: by its path inside the folder of sources, or else in full. What
/// was typed starts at the current folder, or failing that at the folder of sources.
fn source_file(typed: &Path, folder: Option<&Path>) -> Result<PathBuf> {
    let path =
        folder.filter(|_| !typed.exists()).map_or(typed.to_owned(), |folder| folder.join(typed));
    if !path.is_file() || Format::of(&path).is_none() {
        let what = if path.exists() {
            "is not a Markdown, text, HTML or PDF file"
        } else {
            "does not exist"
        };
        return Err(Error::usage(format!("{} {what}", typed.display()))
            .hint("give --file once for each file, or use --all-sources"));
    }
    let real = path.canonicalize().map_err(|cause| Error::io("read", &path, cause))?;
    let inside = folder
        .and_then(|folder| Some(real.strip_prefix(folder.canonicalize().ok()?).ok()?.to_owned()));
    Ok(inside.unwrap_or(real))
}
