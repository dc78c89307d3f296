//! A post as plain text that a person pastes from, or edits.

use std::path::PathBuf;

use substrate::pattern;

use crate::queue::files;

/// Where a post waits, inside the state folder.
pub fn path(slug: &str) -> PathBuf {
    files::named("outbox", slug, "txt")
}

/// The parts, with a rule between each and the next.
pub fn render(parts: &[String]) -> String {
    parts.join("\n\n---\n\n") + "\n"
}

/// The parts of what [`render`] wrote, after an editor has saved it, perhaps with smart dashes.
pub fn parse(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let parts = pattern!(r"(?m)^[ \t]*(?:-{3,}|-*[–—][-–—]*)$").split(&text);
    parts.map(str::trim).filter(|part| !part.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_survive_an_editor() {
        let parts = ["Tides --- rise.\n\nSource: NOAA".to_string(), "They fall.".to_string()];
        let text = render(&parts);
        for saved in
            [text.clone(), text.replace('\n', " \r\n"), format!("---\n{}\n-----", text.trim())]
        {
            assert_eq!(parse(&saved), parts, "{saved:?}");
        }
    }
}
