//! `export`: a paper as one HTML file, in which each claim opens its evidence.

use minijinja::{Environment, Value, context};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, TextMergeStream, html};
use serde_json::json;
use substrate::{Context, Error, Reply, Result, artifact::Paper, files, text::escape_html};

use crate::{
    config::Config,
    evidence::{Backing, Cited, Claim, Evidence, Support},
    gates::Verified,
    progress::PaperDir,
    prose::plain,
    roadmap::Roadmap,
};

pub fn run(cx: &Context, config: &Config, name: &str) -> Result<Reply> {
    let entry = Roadmap::load(cx)?.require(name)?.clone();
    let (slug, dir) = (entry.slug.as_str(), PaperDir::of(cx, &entry.slug));
    let unready = |why: String| {
        Error::attention(format!("cannot export {slug}: {why}"))
            .hint(format!("see where it stands with `research show {slug}`"))
    };
    let text = dir.draft_if_present()?.ok_or_else(|| unready("it has no draft".to_owned()))?;
    let shipped: Option<Evidence> = cx.load_at(dir.evidence_path())?;
    let evidence = match shipped.filter(|evidence| evidence.paper_sha256 == files::digest(&text)) {
        Some(evidence) => evidence,
        None => {
            let dossier = dir.dossier(cx)?;
            let rules = config.rules(cx, Some((entry.profile, &dossier)));
            let fails = |report: crate::gates::Report| unready(report.first_faults());
            Verified::new(slug, &text, &rules).map_err(fails)?.evidence().clone()
        }
    };
    let paper = Paper::parse(slug, &text).map_err(Error::bad_item)?;
    let values = context! {
        title => paper.title.as_str(),
        subtitle => paper.subtitle.clone().unwrap_or_default(),
        authors => paper.authors.join(", "),
        date => paper.date.as_ref().map(ToString::to_string).unwrap_or_default(),
        claims => evidence.claims.len(),
        sources => evidence.sources.len(),
        overruled => evidence.overruled.join(", "),
        judge_model => &evidence.judged.judge_model,
        body => Value::from_safe_string(body(paper.body(), &evidence)),
    };
    let page = Environment::new()
        .render_named_str("paper.html", include_str!("../../templates/paper.html"), values)
        .map_err(|cause| Error::attention(format!("cannot lay out {slug}: {cause}")))?;
    let path = dir.export_path();
    cx.update(|tx| {
        tx.write(&path, page);
        Ok(())
    })?;
    Reply::new(path.display(), &json!({ "file": path.to_string_lossy() }))
}

fn body(markdown: &str, evidence: &Evidence) -> String {
    let options = Options::ENABLE_OLD_FOOTNOTES | Options::ENABLE_TABLES;
    let (mut events, mut opened) = (Vec::new(), 0);
    let mut parser = TextMergeStream::new(Parser::new_ext(markdown, options)).peekable();
    while let Some(event) = parser.next() {
        let Event::FootnoteReference(id) = &event else {
            events.extend(inert(event));
            continue;
        };
        let Some(claim) = evidence.claims.iter().find(|claim| {
            claim.support.iter().any(|support| support.source == **id) && ends_with(&events, claim)
        }) else {
            let is_followed = matches!(parser.peek(), Some(Event::FootnoteReference(_)));
            let comma = if is_followed { "," } else { "" };
            events.push(raw(format!("<sup>{}{comma}</sup>", escape_html(id))));
            continue;
        };
        let mut notes = vec![escape_html(id)];
        while let Some(Event::FootnoteReference(next)) = parser.peek() {
            notes.push(escape_html(next));
            parser.next();
        }
        opened += 1;
        open_label(&mut events, claim.text.len(), opened);
        events.push(raw(disclosure(&notes, claim, evidence)));
    }
    // The template has the title.
    let title_end = events.iter().position(|event| matches!(event, Event::End(_)));
    let is_title =
        |at: &usize| events[*at] == Event::End(TagEnd::Heading(pulldown_cmark::HeadingLevel::H1));
    let start = title_end.filter(is_title).map_or(0, |at| at + 1);
    let mut page = String::new();
    html::push_html(&mut page, events.into_iter().skip(start));
    page
}

/// Markup in the paper stays text, nothing is loaded, and only web links are live.
fn inert(event: Event) -> Option<Event> {
    Some(match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::SoftBreak => Event::Text(" ".into()),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
        Event::Start(Tag::Link { dest_url, .. }) => raw(anchor(Some(&dest_url))),
        other => other,
    })
}

fn ends_with(events: &[Event], claim: &Claim) -> bool {
    let mut rest = claim.text.as_str();
    for event in events.iter().rev() {
        let (Event::Text(text) | Event::Code(text)) = event else { continue };
        match rest.strip_suffix(&**text) {
            Some(before) if !before.is_empty() => rest = before,
            _ => return text.ends_with(rest),
        }
    }
    false
}

/// Opens the label `length` bytes of text back, or as near to that as other markup allows.
fn open_label(events: &mut Vec<Event>, mut length: usize, number: usize) {
    let (mut inside, mut unopened) = (Vec::new(), 0);
    while length > 0 || unopened > 0 {
        let Some(event) = events.pop() else { break };
        match &event {
            Event::Text(text) if text.len() > length && unopened == 0 => {
                let (before, own) = text.split_at(text.len() - length);
                events.push(Event::Text(before.to_owned().into()));
                inside.push(Event::Text(own.to_owned().into()));
                break;
            }
            Event::Text(text) | Event::Code(text) => length = length.saturating_sub(text.len()),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => unopened += 1,
            Event::Start(Tag::Strong | Tag::Emphasis) if unopened > 0 => unopened -= 1,
            // The marker of an earlier clause.
            Event::InlineHtml(html) if html.ends_with("</sup>") => {}
            _ if unopened > 0 => {}
            _ => {
                events.push(event);
                break;
            }
        }
        inside.push(event);
    }
    events.push(raw(format!(
        r#"<input type="checkbox" id="claim-{number}"><label for="claim-{number}">"#
    )));
    events.extend(inside.into_iter().rev());
}

/// `notes` are the markers that end the claim.
fn disclosure(notes: &[String], claim: &Claim, evidence: &Evidence) -> String {
    let exhibit = |Support { source, passage, verdict }: &Support| {
        let Cited { title, url, .. } = evidence.sources.iter().find(|one| one.id == *source)?;
        let how = match verdict {
            Backing::Quoted => "Quoted from",
            Backing::Supported => "Supported by",
            Backing::Owner => "Unchecked, on the owner’s word. The closest passage of",
        };
        let (passage, title) = (escape_html(passage), escape_html(&plain(title)));
        Some(format!("<q>{passage}</q><small>{how} {}{title}</a></small>", anchor(url.as_deref())))
    };
    let exhibits: String = claim.support.iter().filter_map(exhibit).collect();
    format!(r#"<sup>{}</sup></label><span class="evidence">{exhibits}</span>"#, notes.join(","))
}

fn anchor(url: Option<&str>) -> String {
    match url.and_then(|url| substrate::net::parse_url(url).ok()) {
        Some(url) => format!(r#"<a href="{}">"#, escape_html(url.as_str())),
        None => "<a>".to_owned(),
    }
}

fn raw<'a>(html: String) -> Event<'a> {
    Event::InlineHtml(CowStr::from(html))
}
