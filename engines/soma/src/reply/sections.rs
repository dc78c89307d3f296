//! Hooks and posts in labelled lines and in Markdown, where each follows its platform's name.

use substrate::pattern;

use super::{Hook, Hooks, Part, Post, Posts, break_before, cells, unwrapped};
use crate::platform::{Pattern, Platform, Scores};

/// The lines from one platform's label to the next.
struct Section<'a> {
    platform: Platform,
    /// The depth of the label, if it is a heading.
    heading: Option<usize>,
    label: &'a str,
    lines: Vec<&'a str>,
}

pub fn hooks(reply: &str) -> Hooks {
    let reply = &one_label_a_line(reply);
    let mut hooks: Hooks = reply.lines().rev().filter_map(tabled_hook).collect();
    let labelled = sections(reply, false).into_iter().rev();
    hooks.extend(labelled.filter_map(|section| Some((section.platform, hook(&section)?))));
    for found in pattern!(r"(?mi-u)^pattern_([a-z]+):(?u:(.*))").captures_iter(reply) {
        if let Some(hook) = Platform::named(&found[1]).and_then(|platform| hooks.get_mut(&platform))
        {
            hook.pattern = Pattern::mentioned(&found[2]);
        }
    }
    hooks
}

pub fn posts(reply: &str) -> Posts {
    let reply = &one_label_a_line(reply);
    // Under headings, a line such as "TikTok: up again" belongs to a post.
    let headed = sections(reply, true);
    let found = if headed.len() > 1 { headed } else { sections(reply, false) };
    let post = |section: Section| {
        let lines =
            section.lines.iter().filter(|line| !is_remark(line) && !line.starts_with("```"));
        let text = lines.copied().collect::<Vec<_>>().join("\n");
        let parts = parts(section.platform, text.trim().trim_end_matches("---"));
        (!parts.is_empty())
            .then_some((section.platform, Post { hook: None, parts, flags: Vec::new() }))
    };
    found.into_iter().rev().filter_map(post).collect()
}

/// A post that came as one text. A thread is split where its posts are numbered or ruled off.
pub fn parts(platform: Platform, text: &str) -> Vec<Part> {
    let text = text.trim();
    let mut pieces = vec![text];
    if platform == Platform::X {
        let breaks =
            pattern!(r"(?m)^(?:---+$|[*\[(]*(?:[0-9]{1,2}/[0-9]{0,2}[\s*\])]|(?i-u:tweet) [0-9]))");
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(breaks.find_iter(text).map(|at| at.start()))
            .chain([text.len()])
            .collect();
        pieces = starts
            .windows(2)
            .map(|span| text[span[0]..span[1]].trim_start_matches("---").trim())
            .collect();
    }
    pieces.retain(|piece| !piece.is_empty());
    let name =
        |index| if pieces.len() == 1 { "post".to_owned() } else { format!("thread {}", index + 1) };
    pieces
        .iter()
        .enumerate()
        .map(|(index, text)| Part { name: name(index), text: (*text).to_owned() })
        .collect()
}

/// Starts a new line at each `HOOK_X:` or `POST_X:`, and at a score line that follows copy.
fn one_label_a_line(reply: &str) -> String {
    let reply = break_before(pattern!(r"(?: +\|)? +((?:HOOK|POST|PATTERN)_[A-Z]+:)"), reply);
    let lead_in = pattern!(r"(?: +\**(?i-u:scores?)\**:\**)?[ |(\[-]*$");
    let split = |line: &str| match Scores::line().find(line).filter(|_| label(line).is_some()) {
        Some(scores) => {
            let (copy, scores) = line.split_at(scores.start());
            format!("{}\n{scores}\n", lead_in.replace(copy, ""))
        }
        None => format!("{line}\n"),
    };
    reply.lines().map(split).collect()
}

fn sections(reply: &str, headings_only: bool) -> Vec<Section<'_>> {
    let (mut all, mut open): (Vec<Section>, bool) = (Vec::new(), false);
    for line in reply.lines() {
        if let Some(section) = label(line).filter(|found| found.heading.is_some() || !headings_only)
        {
            open = true;
            all.push(section);
        } else if let Some(section) = all.last_mut().filter(|_| open) {
            let is_outside = depth(line).is_some_and(|depth| depth <= section.heading.unwrap_or(2));
            open = !is_outside && !Scores::line().is_match(line);
            section.lines.extend(open.then_some(line));
        }
    }
    all
}

fn depth(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches('#');
    Some(line.len() - rest.len()).filter(|depth| *depth > 0 && rest.starts_with(' '))
}

/// `HOOK_LINKEDIN:`, `**LinkedIn (P1):**`, `LinkedIn hook:`, `### 💼 LinkedIn` and the like.
fn label(line: &str) -> Option<Section<'_>> {
    let named = pattern!(
        r"(?x)^[^A-Za-z|]*(?i-u:(?:hook|post)(?:\ for\ |[_\ ])([a-z]+)
        |(linkedin|twitter|youtube|instagram|tiktok|x|bluesky|threads|facebook|newsletter))(?-u:\b|_)"
    );
    let found = named.captures(line)?;
    let platform = Platform::named(found.get(1).or(found.get(2))?.as_str())?;
    let (tail, heading) = (&line[found.get(0)?.end()..], depth(line));
    let qualifiers = pattern!(
        r"(?x)^(?:[^A-Za-z:(\[]|\([^)]*\)|\[[^\]]*\]|(?i-u:twitter|hook|post|thread|caption|script
        |shorts?|reels?|video|carousel|pattern|score|P[1-6][a-z]?|x))*"
    );
    let (label, rest) = tail.split_at(qualifiers.find(tail)?.end());
    let stands_out = line.trim_start().starts_with(['*', '[', '=']) || line == line.to_uppercase();
    let (label, first) = match rest.strip_prefix(':') {
        Some(text) if line[..line.len() - text.len()].matches("**").count() == 1 => {
            (label, text.strip_prefix("**").unwrap_or(text.trim_end_matches('*')))
        }
        Some(text) => (label, text),
        None if heading.is_some() || (rest.is_empty() && stands_out && !line.starts_with('#')) => {
            (tail, "")
        }
        None => return None,
    };
    Some(Section { platform, heading, label, lines: vec![first.trim()] })
}

/// A line about the copy, such as its pattern or its length.
fn is_remark(line: &str) -> bool {
    let remark = pattern!(
        r"(?x)^[^A-Za-z]*(?i-u:pattern(?:[_\ ][a-z]+)?|scores?|(?:char(?:acter)?|word)(?:s|[_\ ]count)
        |length|duration|quality[_\ ]flags|(?-i:FLAGS?|WINNER(?:[_\ ](?:PLATFORM|SCORE))?))\**:"
    );
    remark.is_match(line)
}

/// A line under a hook that comments on it or hands it over, and so ends it.
fn is_comment(line: &str) -> bool {
    let comment = pattern!(
        r"(?x)^[^A-Za-z]*(?i-u:why(?:\ (?:it|this)\ works)?|rationale|reason(?:ing)?|notes?|flags?
        |winner|best\ hook|content\ repurposer)\**:"
    );
    comment.is_match(line)
}

fn hook(section: &Section) -> Option<Hook> {
    let (remarks, lines): (Vec<&str>, Vec<&str>) =
        section.lines.iter().partition(|line| is_remark(line));
    let named = pattern!(r"^[^A-Za-z]*(?i-u:hook(?:[_ ]text)?)\**:\**");
    let start = lines.iter().position(|line| named.is_match(line)).unwrap_or(0);
    let lines = lines[start..].iter().map(|line| {
        line[named.find(line).map_or(0, |name| name.end())..]
            .trim_start_matches(['>', ' '])
            .trim_end()
    });
    let is_gap = |line: &&str| !line.contains(char::is_alphanumeric) || line.starts_with("```");
    let is_own = |(at, line): &(usize, &str)| !is_gap(line) && (*at == 0 || !is_comment(line));
    let lines = lines.skip_while(is_gap).enumerate().take_while(is_own);
    let text = lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n");

    let tags = pattern!(
        r"(?x)\ *[(\[](?:(?i-u:pattern):?\ *)?P[1-6][a-z]?(?-u:\b)[^)\]]*[)\]]
        |^P[1-6][a-z]?(?::|\ +[|—–-])\ +
        |\ *[(\[](?:(?i-u:score):?\ *)?[0-9]{1,2}/20[)\]]
        |(?:\ +[|—–-]\ +(?:(?i-u:pattern|score):?\ *)?(?:P[1-6][a-z]?|[0-9]{1,2}/20))+$"
    );
    let tagged = tags.find_iter(&text).map(|tag| tag.as_str());
    let pattern =
        [section.label].into_iter().chain(tagged).chain(remarks).find_map(Pattern::mentioned);
    let text = unwrapped(&tags.replace_all(&text, "")).to_owned();
    text.contains(char::is_alphabetic).then_some(Hook { text, pattern })
}

/// A row such as `| LinkedIn | P1 | the hook | 19 |`.
fn tabled_hook(line: &str) -> Option<(Platform, Hook)> {
    let mut cells = cells(line)?;
    let longest = (0..cells.len()).max_by_key(|at| cells[*at].len())?;
    let text = unwrapped(&cells.remove(longest)).to_owned();
    let platform = cells.iter().find_map(|cell| Platform::named(cell))?;
    let pattern = cells.iter().find_map(|cell| Pattern::mentioned(cell));
    (text.split(' ').count() > 3).then_some((platform, Hook { text, pattern }))
}
