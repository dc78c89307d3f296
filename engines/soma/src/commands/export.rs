//! `export --csv`: the posts in the form of Buffer's bulk upload, which takes one channel a file.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use substrate::{
    Context, Error, Event, Reply, Result, Stored, Versioned, count, say, text::x_length,
};

use crate::{
    events::EventKind,
    platform::Platform,
    text::urls,
    vault::{Section, Vault},
};

const HEADER: [&str; 4] = ["Text", "Image URL", "Tags", "Posting Time"];
const MOST_ROWS: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// The format; there is no other yet
    #[arg(long, required = true)]
    csv: bool,
    /// Only these runs, even if exported before [default: every post not yet exported or posted]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Only this platform; repeatable
    #[arg(long, value_name = "PLATFORM", value_parser = Platform::parse)]
    platform: Vec<Platform>,
    /// The folder for the files [default: state/soma/exports]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The posts that some file holds, so that Buffer is not given one twice.
#[derive(Default, Serialize, Deserialize)]
struct Exported {
    posts: BTreeSet<(String, Platform)>,
}

impl Versioned for Exported {
    const VERSION: u32 = 1;
}

impl Stored for Exported {
    const FILE: &'static str = "exported.json";
}

#[derive(Serialize)]
struct File {
    platform: Platform,
    path: PathBuf,
    posts: usize,
    advice: Option<&'static str>,
}

pub fn run(cx: &Context, vault: &Vault, flags: &Flags) -> Result<Reply> {
    vault.check(cx)?;
    let (mut notes, errors) = match flags.runs[..] {
        [] => vault.run_notes(),
        _ => {
            (flags.runs.iter().map(|run| vault.run_named(run)).collect::<Result<_>>()?, Vec::new())
        }
    };
    errors.iter().for_each(|error| say(format!("warning: {error}")));
    notes.sort_by(|a, b| a.id.cmp(&b.id));
    notes.dedup_by(|a, b| a.id == b.id);
    let folder = flags.out.clone().unwrap_or_else(|| cx.dir().join("exports"));
    let folder = std::path::absolute(&folder).map_err(|cause| Error::io("open", &folder, cause))?;
    let (posted, is_named) = (vault.posted()?, !flags.runs.is_empty());
    cx.update(|change| {
        let mut exported: Exported = change.load()?;
        let (mut texts, mut left_out) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
        let sections =
            notes.iter().flat_map(|note| note.sections.iter().map(move |it| (&note.id, it)));
        for (id, section) in sections {
            let (platform, key) = (section.platform, (id.clone(), section.platform));
            let is_done =
                exported.posts.contains(&key) || posted.iter().any(|post| post.is(id, platform));
            if (is_done && !is_named)
                || !(flags.platform.is_empty() || flags.platform.contains(&platform))
            {
                continue;
            }
            let reason = match text_of(section) {
                Err(reason) => reason,
                Ok(_) if section.has_warning && !is_named => LeftOut::Warning,
                Ok(_) if texts.get(&platform).is_some_and(|all| all.len() == MOST_ROWS) => {
                    LeftOut::Full
                }
                Ok(text) => {
                    texts.entry(platform).or_default().push(text);
                    exported.posts.insert(key);
                    continue;
                }
            };
            *left_out.entry((reason, platform)).or_default() += 1;
        }
        let mut files = Vec::new();
        for (platform, texts) in texts {
            let stem = format!("buffer-{platform}-{}", cx.now().day()).to_lowercase();
            let names = (1..)
                .map(|n| if n == 1 { format!("{stem}.csv") } else { format!("{stem}-{n}.csv") });
            let path =
                names.map(|name| folder.join(name)).find(|path| !path.exists()).unwrap_or_default();
            change.write(&path, table(&texts).map_err(|cause| Error::io("write", &path, cause))?);
            change.log(Event::new(
                EventKind::Exported,
                "",
                format!("{}, in {}", count(texts.len(), "post"), path.display()),
            ));
            files.push(File { platform, path, posts: texts.len(), advice: advice(platform) });
        }
        if !files.is_empty() {
            change.save(&exported)?;
        }
        let left_out = left_out.into_iter().map(|((reason, platform), n)| {
            format!("{} for {platform}: {reason}", count(n, "post"))
        });
        reply(&files, &left_out.collect::<Vec<_>>())
    })
}

fn reply(files: &[File], left_out: &[String]) -> Result<Reply> {
    let mut lines = Vec::new();
    for File { platform, path, posts, advice } in files {
        lines.push(format!("{}: {} for {platform}", path.display(), count(*posts, "post")));
        lines.extend(advice.map(|advice| format!("    {advice}")));
    }
    if files.is_empty() {
        lines.push("There is no new post to export. Name a run to export it again.".to_owned());
    }
    lines.extend(left_out.iter().map(|line| format!("Left out {line}.")));
    Reply::new(lines.join("\n"), &json!({ "files": files, "left_out": left_out }))
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
enum LeftOut {
    #[error("Buffer's upload takes no video or newsletter")]
    Unsupported,
    #[error("the run stopped at its hook")]
    Unwritten,
    #[error("the note has a warning; delete it once seen to, or name the run")]
    Warning,
    #[error("a file takes {MOST_ROWS}, so run this again")]
    Full,
}

/// What one row can hold of a post.
fn text_of(Section { platform, post, .. }: &Section) -> Result<String, LeftOut> {
    let first = post.parts.first().filter(|part| part.name != "hook").ok_or(LeftOut::Unwritten)?;
    let whole = post.text();
    match (platform, urls(&whole).last().filter(|link| !first.text.contains(link))) {
        (Platform::YouTube | Platform::TikTok | Platform::Newsletter, _) => {
            Err(LeftOut::Unsupported)
        }
        (Platform::X | Platform::LinkedIn, Some(link)) => {
            let linked = format!("{}\n\n{link}", first.text);
            let fits = if *platform == Platform::X {
                x_length(&linked) <= 280
            } else {
                linked.chars().count() <= 3_000
            };
            Ok(if fits { linked } else { first.text.clone() })
        }
        _ => Ok(first.text.clone()),
    }
}

fn advice(platform: Platform) -> Option<&'static str> {
    match platform {
        Platform::X => {
            Some("The upload takes no threads, so each row is a thread's first post and its link.")
        }
        Platform::LinkedIn => Some("The upload takes no first comment, so its link ends the post."),
        Platform::Instagram => {
            Some("Each row is a caption. Fill in its Image URL before you upload it.")
        }
        _ => None,
    }
}

/// With the mark by which Excel knows UTF-8.
fn table(texts: &[String]) -> std::io::Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    table.write_record(HEADER)?;
    for text in texts {
        // A spreadsheet would run such a cell. An apostrophe before it would be posted, and the
        // word joiner is not seen.
        let guard =
            if text.trim_start().starts_with(['=', '+', '-', '@']) { "\u{2060}" } else { "" };
        table.write_record([&format!("{guard}{text}"), "", "", ""])?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}
