//! `<slug>.md`: the reel's note, for Obsidian or any Markdown reader, with each platform's caption.

use substrate::text::{code_block, escape_segment, yaml_quoted};

use super::captions::Captions;
use super::record::{Record, minutes};

pub fn note(record: &Record) -> String {
    let yaml = |text: &str| yaml_quoted(&text.replace(char::is_control, " "));
    let file = escape_segment(&record.slug);
    let section =
        |(heading, text): (&str, &mut String)| format!("### {heading}\n\n{}\n\n", code_block(text));
    let captions = Captions::of(record).sections().map(section).concat();
    let paper = web_address(record.link.as_deref())
        .map(|link| format!("[Paper](<{link}>) · "))
        .unwrap_or_default();
    let mut note = format!(
        "---\ntitle: {}\ntags: [reel]\npaper: {}\ncommit: {}\nrendered: {}\nduration: {:.1}\n---\n\n\
         # {}\n\n![]({file}.mp4)\n\n{paper}[Poster]({file}.jpg) · [Subtitles]({file}.srt)\n\n\
         ## Captions\n\n{captions}## Transcript\n\n",
        yaml(&record.title),
        yaml(&record.slug),
        yaml(&record.commit),
        record.rendered.day(),
        record.duration,
        escape(&record.title),
    );
    note.extend(record.opening.iter().map(|opening| format!("- **0:00** {}\n", escape(opening))));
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
