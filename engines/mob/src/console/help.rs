//! What `?` says of each answer.

use super::text::{Line, Style};

/// Each answer, what may follow it, another answer that must be offered beside it for this to be
/// its meaning, and that meaning. The first that fits counts.
const MEANINGS: [(&str, &str, &str, &str); 23] = [
    ("accept", "", "adjust", "Take the offer as the text to review."),
    ("accept", "", "revise", "Stage the edit. Nothing is written until you commit."),
    ("accept", "", "", "Add this to the canon."),
    ("adjust", " NOTE", "", "Have the offer made again, as your note asks."),
    ("override", " TEXT", "adjust", "Use your own text instead."),
    ("override", "", "reject", "Accept this, although its citations do not hold."),
    ("override", "", "", "Go past the round limit."),
    ("skip", "", "", "Keep the text that you have."),
    ("reject", " [WHY]", "revise", "Turn it down. It will not come back."),
    ("reject", "", "", "Leave this out."),
    ("revise", " REPLY", "", "Answer the editor, who tries again."),
    ("park", " [NOTE]", "revise", "Put it off until the next review of this text."),
    ("park", "", "", "Stop here, and go on another time."),
    ("edit", "", "", "Open the text in your own editor."),
    ("all", "", "revise", "Accept this person's other tracked changes to the scene as well."),
    ("all", "", "", "Accept this and the rest."),
    ("another", "", "", "Hear the editors again."),
    ("commit", "", "", "Write what you have accepted. `mob undo` takes it back."),
    ("diff", "", "", "Show all that is staged."),
    ("carry", "", "", "Make the accepted edits in your new text."),
    ("ask", " QUESTION", "", "Put a question about the book to the editors."),
    ("back", "", "", "Take back your last ruling."),
    ("no", "", "commit", "Choose what to do instead."),
];

pub fn lines<'a>(offered: &'a [&str]) -> impl Iterator<Item = Line> + 'a {
    offered.iter().map(|word| {
        let fits = MEANINGS.iter().find(|(own, _, beside, _)| {
            own == word && (beside.is_empty() || offered.contains(beside))
        });
        let plain = if *word == "yes" { "Go ahead." } else { "Change nothing." };
        let (more, meaning) = fits.map_or(("", plain), |(_, more, _, meaning)| (more, meaning));
        Line::of(Style::Strong, format!("{:<15}", format!("{word}{more}")))
            .then(Style::Plain, meaning)
    })
}
