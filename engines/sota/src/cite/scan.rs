//! Finds the citations in Markdown, and nothing that only looks like one.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use substrate::{
    pattern,
    text::{front_matter, is_in, one_line},
};

/// One pair of brackets with at least one citation inside.
#[derive(Debug)]
pub struct Bracket {
    pub range: Range<usize>,
    pub parts: Vec<Part>,
}

/// What stands between two semicolons.
#[derive(Debug, Default)]
pub struct Part {
    /// As written, on one line.
    pub text: String,
    /// `None` for a remark among the citations.
    pub form: Option<String>,
    /// Such as "see".
    pub prefix: Option<String>,
    /// Such as "p. 4".
    pub locator: Option<String>,
}

/// `is_known` admits forms that have no year, if a map lists them.
pub fn brackets(text: &str, is_known: impl Fn(&str) -> bool) -> Vec<Bracket> {
    let protected = protected(text);
    let mut found: Vec<Bracket> = Vec::new();
    for bracket in pattern!(r"\[([^\[\]]{1,1000})\]").find_iter(text) {
        let range = bracket.range();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let inside = &text[range.start + 1..range.end - 1];
        let follows_citation = found.last().is_some_and(|last| last.range.end == range.start);
        // `[text][label]` is a link whose definition may stand in another file.
        let label = after.strip_prefix('[').and_then(|rest| {
            let end = rest.find(['[', ']']).filter(|&end| rest[end..].starts_with(']'))?;
            Some(&rest[..end]).filter(|label| !label.starts_with('^'))
        });
        let is_link_text = label.is_some_and(|label| parts(label, &is_known).is_none());
        let follows_note = || before.rsplit('[').next().is_some_and(|last| last.starts_with('^'));
        let is_label = before.ends_with(']') && !follows_citation && !follows_note();
        let is_other = protected[range.clone()].contains(&true)
            || inside.split_inclusive('\n').skip(1).any(|line| unquoted(line) == "\n")
            || before.ends_with(['\\', '^'])
            || after.starts_with(['(', '{'])
            || is_link_text
            || is_label;
        if !is_other && let Some(parts) = parts(inside, &is_known) {
            found.push(Bracket { range, parts });
        }
    }
    found
}

/// The forms cited in a text, in order and with repeats.
pub fn forms(text: &str) -> Vec<String> {
    let parts = brackets(text, |_| false).into_iter().flat_map(|bracket| bracket.parts);
    parts.filter_map(|part| part.form).collect()
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

fn parts(inside: &str, is_known: &impl Fn(&str) -> bool) -> Option<Vec<Part>> {
    let inside = one_line(&inside.lines().map(unquoted).collect::<Vec<_>>().join(" "));
    let mut parts = Vec::new();
    for text in inside.split(';').map(str::trim).filter(|text| !text.is_empty()) {
        read_part(text, is_known, &mut parts);
    }
    parts.iter().any(|part| part.form.is_some()).then_some(parts)
}

fn read_part(text: &str, is_known: &impl Fn(&str) -> bool, parts: &mut Vec<Part>) {
    if is_known(text) {
        return parts.push(Part { text: text.into(), form: Some(text.into()), ..Part::default() });
    }
    let citation = pattern!(
        r"(?x)^(?:(?<prefix>(?i:see\ also|see|cf\.|e\.g\.,?|véase|ver))\ )?
        (?<form>(?<name>[^@^].*?),?\ (?:(?:1[5-9]|20)\d\d[a-z]{0,2}|(?:n\.\ ?d|s\.\ ?f)\.(?:-?[a-z]{1,2})?))
        (?:(?:[,:]\ ?|\ (?<page>pp?\.\ ?))(?<rest>.+))?$"
    );
    // `[0, 1999]` and `[since 2020]` name nobody.
    let is_cited = |found: &regex::Captures| {
        is_known(&found["form"])
            || (pattern!(r"^(?:(?:\p{Ll}{1,4}[ '’-]){0,2}|\d+\.?|\p{Ll}+)[\p{Lu}\p{Lo}]")
                .is_match(&found["name"])
                && !found["name"]
                    .split_once(' ')
                    .is_some_and(|(first, _)| is_in("in on at by to as of from en the", first)))
    };
    let Some(found) = citation.captures(text).filter(is_cited) else {
        return parts.push(Part { text: text.to_owned(), ..Part::default() });
    };
    let named = |name: &str| found.name(name).map(|text| text.as_str().to_owned());
    let rest = named("rest").map(|rest| named("page").unwrap_or_default() + &rest);
    // A comma may also lead to another year of the same author, or to another author.
    let next = rest.as_ref().and_then(|rest| {
        let is_locator =
            pattern!(r"(?i)^(?:§|(?:pp?|págs?|sec|section|ch|chapter|fig|figure|table)\b)");
        if pattern!(r"^(?:1[5-9]|20)\d\d[a-z]?(?:,|$)").is_match(rest) {
            Some(format!("{} {rest}", &found["name"]))
        } else {
            let is_citation = citation.captures(rest).is_some_and(|found| is_cited(&found));
            (is_citation && !is_locator.is_match(rest)).then(|| rest.clone())
        }
    });
    let (form, prefix) = (named("form"), named("prefix"));
    match next {
        Some(next) => {
            let end = found.name("form").map_or(0, |form| form.end());
            parts.push(Part { text: text[..end].to_owned(), form, prefix, locator: None });
            read_part(&next, is_known, parts);
        }
        None => parts.push(Part { text: text.to_owned(), form, prefix, locator: rest }),
    }
}

/// For each byte, whether it is in front matter, code, maths, HTML, a link or a definition.
fn protected(text: &str) -> Vec<bool> {
    let mut protected = vec![false; text.len()];
    let body = front_matter::split(text).1;
    let start = text.len() - body.len();
    protected[..start].fill(true);
    let mut protect = |range: Range<usize>| protected[start..][range].fill(true);

    let options = Options::ENABLE_MATH | Options::ENABLE_FOOTNOTES | Options::ENABLE_TABLES;
    let events = Parser::new_ext(body, options).into_offset_iter();
    events
        .reference_definitions()
        .iter()
        .for_each(|(_, definition)| protect(definition.span.clone()));
    for (event, range) in events {
        match event {
            // "US$5 and US$6" is money.
            Event::InlineMath(_) if body[range.end..].starts_with(|c: char| c.is_ascii_digit()) => {
            }
            Event::Code(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::CodeBlock(_) | Tag::Link { .. } | Tag::Image { .. }) => {
                protect(range);
            }
            _ => {}
        }
    }
    let others = pattern!(
        r"(?xs)\[\[[^\]\n]*\]\] | <!--.*?--> | <a\s[^>]*href.*?</a> | <code\b.*?</code> | <pre\b.*?</pre> | <\w+\s[^<>\n]*=[^<>\n]*>
        | \\\((?:[^\n]|\n[^\n])*?\\\) | \\\[(?:[^\n]|\n[^\n])*?\\\] | (?m:^\$\$\s*$.*?^\$\$\s*$)
        | (?m:^\ {0,3}\[[^\]\n^]+\]:\ *<?(?:https?:|[./\#])[^\n]*)"
    );
    others.find_iter(body).for_each(|found| protect(found.range()));
    protected
}
