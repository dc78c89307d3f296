//! A page's depth, judged before it is parsed: the parser's time grows with the square of it.

use crate::pattern;
use crate::text::{is_in, prose::builder::VOID};

/// As in Chromium.
pub(super) const DEEPEST: usize = 512;

/// Their end tags may be left out.
const IMPLIED: &str = "dd dt li option p td th tr";
const INLINE: &str = "b big code em font i nobr s small span strong sub sup tt u";

/// Whether elements are nested beyond what a browser shows.
pub(super) fn is_too_deep(html: &str) -> bool {
    let tags = pattern!(
        r"(?isx)<!--.*?(?:-->|\z) | <(?:script|style)\s*(?:>|\s).*?(?:</(?:script|style)|\z)
        | </?[a-z][^<>]*>"
    );
    let mut open: Vec<String> = Vec::new();
    for tag in tags.find_iter(html).map(|tag| tag.as_str()) {
        let name = tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_ascii_alphanumeric());
        let name = name.into_iter().next().unwrap_or_default().to_ascii_lowercase();
        // Only in SVG and MathML does `/>` close an element.
        let is_empty = tag.ends_with("/>") && open.iter().any(|name| is_in("svg math", name));
        if tag.starts_with("</") {
            open.truncate(open.iter().rposition(|other| *other == name).unwrap_or(open.len()));
        } else if !(name.is_empty()
            || is_empty
            || is_in("script style a param", &name)
            || is_in(VOID, &name))
        {
            if is_in(IMPLIED, &name) {
                while open.pop_if(|top| is_in(INLINE, top)).is_some() {}
                open.pop_if(|top| is_in(IMPLIED, top));
            }
            open.push(name);
        }
        if open.len() > DEEPEST {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untidy_pages_pass_and_only_real_depth_is_refused() {
        for (piece, passes) in [
            ("<div><b>closed</DIV>", true),
            ("<p><font size=2>unclosed<br><a name=x>", true),
            ("<tr><td>one<td><span>two", true),
            ("<script>for (;i<n;) f('<div>')</script><!-- <div> -->", true),
            ("<svg><path/><g/></svg>", true),
            ("<div>", false),
            ("<div/>", false),
            ("<ul><li>", false),
        ] {
            assert_eq!(!is_too_deep(&piece.repeat(600)), passes, "{piece}");
        }
    }
}
