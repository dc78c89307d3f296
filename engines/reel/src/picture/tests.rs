//! Checks on whole frames: what is drawn, where, and how often.

use super::canvas::Mark;
use super::sprite::Rect;
use super::*;
use crate::film::{Source, Take, Takes};
use crate::script::Script;
use crate::voice::Speech;

/// It opens on its title.
fn film(title: &str, texts: &[&str]) -> Film {
    let take = |text: &&str| {
        let script = Script::plain(text);
        let source =
            Source { name: title.to_owned(), url: Some("https://www.example.org/a".into()) };
        Take { number: 1, speech: Speech::silent(&script), script, source: Some(source) }
    };
    let takes = Takes {
        opening: take(&title),
        quotables: texts.iter().map(take).collect(),
        closing: Some(take(&"Read")),
    };
    let link = format!("https://research.a-long-name.example.org/{}", "long-slug-".repeat(14));
    Film::assemble(title, Some(&link), takes).unwrap()
}

fn theme(name: ThemeName) -> Theme {
    Theme::new(name, Aspect::Tall, Style::default())
}

#[test]
fn awkward_text_stays_in_the_safe_area_on_every_frame() {
    let token = "W".repeat(62);
    let texts = [
        &token,
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "潮汐发电站利用海水涨落发电，2030年建成。",
        "محطة Rance تنتج 240 MW من الطاقة",
        "Fees went from $1,234,567,890.25 to $9,234,567,890.25 overall",
        "jiggly pygmy quay ÅÉÎÕ Ǻ gjpqy",
        "$1,234,567,890.25 🌊🌊🌊 9 waves 👩‍🔬",
    ];
    for (name, aspect) in [
        (ThemeName::Night, Aspect::Tall),
        (ThemeName::Paper, Aspect::Square),
        (ThemeName::Signal, Aspect::Wide),
    ] {
        let theme = Theme::new(name, aspect, Style::default());
        let mut painter = Painter::new(&theme, None).unwrap();
        for text in texts {
            let film = film(&[text; 3].join(" "), &[text, "The end."]);
            let checked = painter.scenes(&film, |scene| {
                for frame in scene.frames.clone() {
                    for area in
                        scene.marks(frame).iter().map(Mark::reach).filter(|area| !area.is_empty())
                    {
                        assert_eq!(
                            area.within(theme.layout.safe),
                            area,
                            "{text} on frame {frame} of {aspect:?}"
                        );
                    }
                }
                Ok(())
            });
            // Only Latin is bundled. On a machine with no font for the rest, the named error is right.
            if let Err(error) = checked {
                assert!(text.contains(['潮', 'م', '🌊']), "{error}");
                assert!(error.message().starts_with("no font can draw"), "{error}");
            }
        }
    }
}

#[test]
fn the_first_frame_shows_a_card_and_repeats_are_not_drawn() {
    let theme = theme(ThemeName::Night);
    let film = film("Tides", &["Turbines turned throughout September.", "Nobody objected."]);
    let mut numbers = Vec::new();
    let drawn = Painter::new(&theme, None).unwrap().changed_frames(&film, |number, canvas| {
        if number == 0 {
            let [stage, ..] = canvas.rows(&(462..1102));
            assert!(stage.iter().filter(|luma| **luma > 200).count() > 20_000);
        }
        numbers.push(number);
        Ok(())
    });
    drawn.unwrap();
    assert!(numbers[0] == 0 && numbers[numbers.len() - 1] < film.frames());
    assert!(numbers.windows(2).all(|pair| pair[0] < pair[1]));
    assert!(numbers.len() < film.frames() as usize / 2, "{} of {}", numbers.len(), film.frames());
}

#[test]
fn the_marker_is_behind_each_word_as_it_is_said() {
    let theme = theme(ThemeName::Night);
    let film = film("Tides", &["Seventeen turbines generated electricity throughout September"]);
    let checked = Painter::new(&theme, None).unwrap().scenes(&film, |scene| {
        let passage = &film.passages[0];
        if !scene.frames.contains(&cue(passage.start())) {
            return Ok(());
        }
        for (word, heard) in passage.words.iter().enumerate() {
            let marks = scene.marks((heard.start * 30.0) as i32 + 10);
            let marker = marks
                .iter()
                .position(
                    |mark| matches!(mark, Mark::Block { colour, .. } if *colour == theme.highlight),
                )
                .unwrap();
            let card = passage.script.cards.iter().find(|card| card.contains(&word)).unwrap();
            let ink = marks[marker + 1 + word - card.start].reach();
            assert_eq!(ink.within(marks[marker].reach()), ink, "word {word}");
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn drawing_only_what_changed_gives_the_same_frames() {
    let theme = theme(ThemeName::Paper);
    let mut painter = Painter::new(&theme, None).unwrap();
    let (mut whole, mut updated) = (painter.canvas(), painter.canvas());
    let checked = painter.scenes(&film("Tides", &["Now 45% of berths dry."]), |scene| {
        updated.draw(&[]);
        let mut shown = Vec::new();
        for marks in scene.frames.clone().step_by(5).map(|frame| scene.marks(frame)) {
            whole.draw(&marks);
            updated.update(&std::mem::replace(&mut shown, marks), &shown);
            assert!(whole.bytes() == updated.bytes());
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn bars_are_as_long_as_their_figures() {
    let theme = theme(ThemeName::Night);
    let mut widths = Vec::new();
    let checked = Painter::new(&theme, None).unwrap().scenes(&film("Tides", &["Ferries carry 80% versus 20% by bus."]), |scene| {
        let is_bar = |mark: &&Mark| matches!(mark, Mark::Block { area, .. } if area.within(theme.layout.chart()) == *area);
        widths.extend(scene.stills().last().unwrap().iter().filter(is_bar).map(|bar| bar.reach().width()));
        Ok(())
    });
    checked.unwrap();
    assert!(widths.len() == 2 && (widths[0] - 4 * widths[1]).abs() <= 2, "{widths:?}");
}

#[test]
fn a_long_word_on_the_poster_shrinks_and_is_not_cut() {
    let theme = theme(ThemeName::Night);
    let mut painter = Painter::new(&theme, None).unwrap();
    // Besides the rule, there is one label for each line.
    for (title, lines) in [
        ("Kraftfahrzeughaftpflichtversicherungsunternehmen", 1),
        ("Instrumentation-Led", 2),
        ("3 500 000", 1),
    ] {
        let labels = painter.printer().cover(title).unwrap();
        let block = Rect::round(labels.iter().map(|label| label.area()));
        assert_eq!((labels.len() - 1, block.within(theme.layout.safe)), (lines, block), "{title}");
    }
}

#[test]
fn a_character_that_no_font_has_is_named() {
    let theme = theme(ThemeName::Night);
    let error = Painter::new(&theme, None)
        .unwrap()
        .contact_sheet(&film("Tides", &["high \u{10FFFD} water"]))
        .unwrap_err();
    assert!(error.message().contains("U+10FFFD"), "{error}");
    assert_eq!(error.kind(), ErrorKind::BadItem);
}
