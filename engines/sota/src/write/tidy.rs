//! Makes a model's Markdown fit under a section heading, with nothing in it that acts.

use substrate::{pattern, text::front_matter};

use crate::text::outside_code;

/// The text with H3 as its only heading, and without a title, links, HTML or a reference list.
pub fn prose(reply: &str) -> String {
    let reply = substrate::printable(reply.trim());
    let is_fence = |line: &str| {
        ["", "markdown", "md", "text"].iter().any(|kind| {
            line.strip_suffix(kind)
                .is_some_and(|ticks| ticks.len() > 2 && ticks.trim_matches('`').is_empty())
        })
    };
    let inner = reply.split_once('\n').filter(|(first, _)| is_fence(first));
    let body = front_matter::split(inner.map_or(&*reply, |(_, rest)| rest)).1.trim();
    let is_title = body.starts_with("# ") || body.starts_with("## ");
    let body = body.split_once('\n').filter(|_| is_title).map_or(body, |(_, rest)| rest);

    let references = pattern!(
        r"(?i)^(?:#+ *|\*\*)(?:references?|bibliography|sources|works cited|referencias|bibliografía|fuentes)[:* ]*$"
    );
    // Rules, fences and definitions would reach beyond the section.
    let structure =
        pattern!(r"^\s*(?:[-=*_ ]{3,}$|`{3,}|~{3,}|:{3,}|\[\^[^\]]+\]:|\[[^\]]+\]: *\S+$)");
    let (mut lines, mut in_references) = (Vec::new(), false);
    for line in body.lines().map(str::trim_end) {
        let heading = line
            .trim_start()
            .strip_prefix('#')
            .and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        in_references = references.is_match(line) || (in_references && heading.is_none());
        match heading {
            _ if in_references || structure.is_match(line) => {}
            Some(words) => lines.extend([
                String::new(),
                format!("### {}", inline(words.trim_matches([' ', '#']))),
                String::new(),
            ]),
            None => lines.push(inline(line)),
        }
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.join("\n").trim().to_owned()
}

/// One line, with links reduced to their text and with active characters escaped.
pub fn inline(line: &str) -> String {
    let link =
        pattern!(r"\^?!?\[((?:[^\[\]`]|`[^`]*`)*)\]\((?:[^()\s]|\([^()\s]*\))*(?: [^()]*)?\)\^?");
    let in_code = |at: usize| line[..at].matches('`').count() % 2 == 1;
    let line = link.replace_all(line, |found: &regex::Captures| {
        let is_citation = !crate::cite::scan::forms(&format!("[{}]", &found[1])).is_empty();
        match found.get(0) {
            Some(whole) if in_code(whole.start()) => whole.as_str().to_owned(),
            _ if is_citation || found[1].parse::<u32>().is_ok() => format!("[{}]", &found[1]),
            _ => found[1].to_owned(),
        }
    });
    outside_code(&line, |plain| {
        let active = pattern!(r"\\[[:punct:]]|[\\`<@^${}]|\]\(");
        let escaped = active.replace_all(plain, |found: &regex::Captures| match &found[0] {
            "](" => "] (".to_owned(),
            escaped if escaped.len() > 1 => escaped.to_owned(),
            c => format!("\\{c}"),
        });
        escaped.into_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_cannot_bring_its_own_references_links_or_markup() {
        let reply = "```markdown\n## Title\nSee [this](https://example.org) ^[3](#ref-3)^ [A 2020](x).\n\
                     # Pole {#ref-1}\n<script>@key `a[0](b) <T>` \\input{x}\n---\n\
                     ### References\nInvented, A. (2099).\n### Summary\n[^1]: Note.\nEnd.\n```";
        assert_eq!(
            prose(reply),
            "See this [3] [A 2020].\n\n### Pole \\{#ref-1\\}\n\n\
             \\<script>\\@key `a[0](b) <T>` \\\\input\\{x\\}\n\n### Summary\n\nEnd."
        );
    }
}
