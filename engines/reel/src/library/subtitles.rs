//! SubRip and WebVTT. Cards flash by too quickly to be subtitles, so a cue holds a line of them.

use std::ops::Range;

use substrate::pattern;

use super::record::Cue;
use crate::film::Film;

/// The usual limit for one line of subtitles, in characters.
const LINE: usize = 42;

pub fn cues(film: &Film) -> Vec<Cue> {
    let mut cues = Vec::new();
    for passage in film.spoken() {
        let script = &passage.script;
        let length = |words: Range<usize>| script.slice(&words).chars().count();
        let mut lines: Vec<Range<usize>> = Vec::new();
        for card in &script.cards {
            let pauses = |line: &Range<usize>| {
                script.words[line.end - 1].ends_phrase() && length(line.clone()) > LINE / 2
            };
            match lines.last_mut() {
                Some(line) if length(line.start..card.end) <= LINE && !pauses(line) => {
                    line.end = card.end
                }
                _ => lines.push(card.clone()),
            }
        }
        cues.extend(lines.iter().map(|words| Cue::of(passage, words)));
    }
    cues
}

/// SubRip has no escapes, so a word joiner, which is invisible, breaks up whatever a player would take for markup.
pub fn srt(cues: &[Cue]) -> String {
    let cue = |(index, cue): (usize, &Cue)| {
        let text = one_line(&cue.text).replace("-->", "--\u{2060}>");
        let text = pattern!(r"(<)([/A-Za-z])|(\{)(\\|\w:)|(\\)(\w)")
            .replace_all(&text, "$1$3$5\u{2060}$2$4$6");
        format!("{}\n{} --> {}\n{text}\n\n", index + 1, clock(cue.start, ','), clock(cue.end, ','))
    };
    cues.iter().enumerate().map(cue).collect()
}

pub fn vtt(cues: &[Cue]) -> String {
    let cue = |cue: &Cue| {
        let text =
            one_line(&cue.text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("\n{} --> {}\n{text}\n", clock(cue.start, '.'), clock(cue.end, '.'))
    };
    std::iter::once("WEBVTT\n".to_owned()).chain(cues.iter().map(cue)).collect()
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn clock(seconds: f64, point: char) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    format!(
        "{:02}:{:02}:{:02}{point}{:03}",
        millis / 3_600_000,
        millis / 60_000 % 60,
        millis / 1000 % 60,
        millis % 1000
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_paper_stays_text() {
        let cues = [Cue { text: "<i>a --> b\n& {\\an8} < 3".into(), start: 0.2, end: 61.005 }];
        assert_eq!(
            vtt(&cues),
            "WEBVTT\n\n00:00:00.200 --> 00:01:01.005\n&lt;i&gt;a --&gt; b &amp; {\\an8} &lt; 3\n"
        );
        assert_eq!(
            srt(&cues).replace('\u{2060}', "·"),
            "1\n00:00:00,200 --> 00:01:01,005\n<·i>a --·> b & {·\\an8} < 3\n\n"
        );
    }
}
