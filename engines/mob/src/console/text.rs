//! Styled text, wrapped to a width. Outside text is made printable here.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Strong,
    Faint,
    Speaker,
    Source,
    Warning,
    Removed,
    Added,
}

#[derive(Debug, Clone, Default)]
pub struct Line(Vec<(Style, String)>);

impl Line {
    pub fn of(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().then(style, text)
    }

    #[must_use]
    pub fn then(mut self, style: Style, text: impl AsRef<str>) -> Self {
        if !text.as_ref().is_empty() {
            self.0.push((style, substrate::printable(text.as_ref())));
        }
        self
    }

    /// Without colour, removed words are `[-so-]` and added ones `{+so+}`.
    pub fn render(&self, indent: usize, width: usize, colour: bool) -> String {
        let mut cells: Vec<(Style, char)> = Vec::new();
        for (style, text) in &self.0 {
            if *style == Style::Added && matches!(cells.last(), Some((Style::Removed, _))) {
                cells.push((Style::Plain, ' '));
            }
            let text = match style {
                Style::Removed if !colour => &format!("[-{text}-]"),
                Style::Added if !colour => &format!("{{+{text}+}}"),
                _ => text,
            };
            cells.extend(text.chars().map(|c| (if colour { *style } else { Style::Plain }, c)));
        }
        let rows = cells.split(|(_, c)| *c == '\n').flat_map(|row| wrapped(row, width - indent));
        let row = |row: &[(Style, char)]| {
            let runs = row.chunk_by(|a, b| a.0 == b.0);
            let runs: String =
                runs.map(|run| painted(run[0].0, run.iter().map(|(_, c)| c).collect())).collect();
            format!("{}{runs}", " ".repeat(if row.is_empty() { 0 } else { indent }))
        };
        rows.map(row).collect::<Vec<_>>().join("\n")
    }
}

fn wrapped(mut rest: &[(Style, char)], width: usize) -> Vec<&[(Style, char)]> {
    let mut rows = Vec::new();
    while rest.len() > width {
        let is_space = |(_, c): &(Style, char)| *c == ' ';
        let within = rest[..=width].iter().rposition(is_space);
        let Some(space) = within.or_else(|| rest.iter().position(is_space)) else { break };
        rows.push(&rest[..space]);
        rest = &rest[space + 1..];
    }
    rows.push(rest);
    rows
}

fn painted(style: Style, text: String) -> String {
    let code = match style {
        Style::Plain => return text,
        Style::Strong => "1",
        Style::Faint => "2",
        Style::Speaker => "1;35",
        Style::Source => "36",
        Style::Warning => "33",
        Style::Removed => "9;31",
        Style::Added => "32",
    };
    format!("\u{1b}[{code}m{text}\u{1b}[0m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_style_is_wrapped_and_outside_codes_are_dropped() {
        let line = Line::of(Style::Plain, "the \u{1b}[2Jtide ").then(Style::Added, "turns at nine");
        assert_eq!(
            line.render(2, 20, true),
            "  the [2Jtide \u{1b}[32mturns\u{1b}[0m\n  \u{1b}[32mat nine\u{1b}[0m"
        );
        assert_eq!(line.render(0, 80, false), "the [2Jtide {+turns at nine+}");
    }
}
