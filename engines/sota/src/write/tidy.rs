//! Makes a model's Markdown fit under a section heading, with nothing in it that acts.

use substrate::{pattern, text::front_matter};

use crate::text::outside_code;

/// The text with H3 as its only heading, and without a title, links, HTML or a reference list.
pub fn prose(reply: &str) -> String {
    let reply = substrate::printable(reply.trim());
    let wrapped = pattern!(r"(?s)\A`{3,}(?:markdown|md|text)?\n(.*)\n`{3,}\z").captures(&reply);
    let reply =
        wrapped.as_ref().and_then(|found| found.get(1)).map_or(&*reply, |inner| inner.as_str());
    let body = front_matter::split(reply).1.trim();
    let body = pattern!(r"\A#{1,2} .*\n").replace(body, "");

    let references = pattern!(
        r"(?i)^(?:#+ *|\*\*)(?:references?|bibliography|sources|works cited|referencias|bibliografía|fuentes)[:* ]*$"
    );
    // Rules, fences and definitions would reach beyond the section.
    let structure =
        pattern!(r"^\s*(?:[-=*_ ]{3,}$|`{3,}|~{3,}|:{3,}|\[\^[^\]]+\]:|\[[^\]]+\]: *\S+$)");
    let (mut lines, mut in_references) = (Vec::new(), false);
    for line in body.lines().map(str::trim_end) {
        let heading = pattern!(r"^ {0,3}#{1,6} +(.*?)[ #]*$").captures(line);
        in_references = references.is_match(line) || (in_references && heading.is_none());
        match heading {
            _ if in_references || structure.is_match(line) => {}
            Some(found) => lines.push(format!("\n### {}\n", inline(&found[1]))),
            None => lines.push(inline(line)),
        }
    }
    pattern!(r"\n{3,}").replace_all(lines.join("\n").trim(), "\n\n").into_owned()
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
