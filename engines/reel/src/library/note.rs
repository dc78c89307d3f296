//! `<slug>.md`: the reel's note, for Obsidian or any Markdown reader, with a caption to paste.

use substrate::text::{code_block, escape_segment, yaml_quoted};

use super::record::{Record, minutes};

/// The longest caption that Instagram and TikTok take, in UTF-16 units.
const CAPTION_LIMIT: usize = 2200;

pub fn note(record: &Record) -> String {
    let yaml = |text: &str| yaml_quoted(&text.replace(char::is_control, " "));
    let file = escape_segment(&record.slug);
    let caption = code_block(&caption(record));
    let mut note = format!(
        "---\ntitle: {}\ntags: [reel]\npaper: {}\ncommit: {}\nrendered: {}\nduration: {:.1}\n---\n\n\
         # {}\n\n![]({file}.mp4)\n\n[Poster]({file}.jpg) · [Subtitles]({file}.srt)\n\n\
         ## Caption\n\n{caption}\n\n## Transcript\n\n",
        yaml(&record.title),
        yaml(&record.slug),
        yaml(&record.commit),
        record.rendered.day(),
        record.duration,
        escape(&record.title),
    );
    for quoted in &record.quotables {
        let start = minutes(quoted.cards.first().map_or(0.0, |card| card.start));
        let source = match (&quoted.source, web_address(quoted.url.as_deref())) {
            (Some(name), Some(url)) => format!(" ([{}](<{url}>))", escape(name)),
            (Some(name), None) => format!(" ({})", escape(name)),
            (None, Some(url)) => format!(" (<{url}>)"),
            (None, None) => String::new(),
        };
        note.push_str(&format!("- **{start}** {}{source}\n", escape(&quoted.text)));
    }
    note
}

/// The opening Quotable, the title and the sources: only the paper's words, within the platforms' limit.
pub fn caption(record: &Record) -> String {
    let mut sources: Vec<&str> = Vec::new();
    for name in record.quotables.iter().filter_map(|quoted| quoted.source.as_deref()) {
        if !sources.contains(&name) {
            sources.push(name);
        }
    }
    let opening = record.quotables.first().map(|quoted| quoted.text.clone());
    let sources = (!sources.is_empty()).then(|| format!("Sources: {}", sources.join("; ")));
    let mut caption = String::new();
    for part in [opening, Some(format!("From “{}”", record.title)), sources].into_iter().flatten()
    {
        if caption.encode_utf16().count() + part.encode_utf16().count() <= CAPTION_LIMIT {
            caption = format!("{caption}{part}\n\n");
        }
    }
    caption.trim_end().to_owned()
}

/// `url`, if it is safe to link to.
pub fn web_address(url: Option<&str>) -> Option<&str> {
    let is_unsafe = |c: char| c.is_whitespace() || "<>\\".contains(c);
    url.filter(|url| substrate::net::parse_url(url).is_ok() && !url.contains(is_unsafe))
}

/// Also covers what Obsidian adds to Markdown: tags, maths, highlights and comments.
fn escape(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    substrate::pattern!(r"[\\`*_\[\]<>#$~&|]|==|%%")
        .replace_all(&text, |mark: &regex::Captures| {
            mark[0].chars().flat_map(|c| ['\\', c]).collect::<String>()
        })
        .into_owned()
}
