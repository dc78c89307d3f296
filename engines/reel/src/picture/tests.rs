//! Checks on whole frames: what is drawn, where, and how often.

use super::canvas::{Mark, SAFE};
use super::sprite::Rect;
use super::*;
use crate::film::{Source, Take};
use crate::script::Script;
use crate::voice::Speech;

fn film(title: &str, texts: &[&str]) -> Film {
    let take = |text: &&str| {
        let script = Script::new(text, "");
        let source =
            Source { name: title.to_owned(), url: Some("https://www.example.org/a".into()) };
        Take { number: 1, speech: Speech::silent(&script), script, source: Some(source) }
    };
    Film::assemble(title, texts.iter().map(take).collect()).unwrap()
}

fn theme(name: ThemeName) -> Theme {
    Theme::new(name, Style::default())
}

/// Where a mark would put ink if the canvas did not clip to the safe area.
fn reach(mark: &Mark) -> Rect {
    match *mark {
        Mark::Block { area, .. } => area,
        Mark::Stamp { sprite, pose, .. } => {
            let area = pose
                .zoom
                .map_or(sprite.area, |(scale, centre)| sprite.area.zoomed(scale, centre))
                .shifted(pose.shift);
            if pose.clip == SAFE {
                area
            } else {
                Rect { bottom: area.bottom.min(pose.clip.bottom), ..area }
            }
        }
    }
}

fn inked(canvas: &Canvas) -> Rect {
    let luma = &canvas.bytes()[..WIDTH * HEIGHT];
    let rows = luma.chunks(WIDTH).enumerate().filter_map(|(y, row)| {
        let (left, right) =
            (row.iter().position(|l| *l != luma[0])?, row.iter().rposition(|l| *l != luma[0])?);
        Some(Rect::sized(left as i32, y as i32, (right - left + 1) as i32, 1))
    });
    Rect::round(rows)
}

#[test]
fn awkward_text_stays_in_the_safe_area_on_every_frame() {
    let token = "W".repeat(62);
    let texts = [
        &token,
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "潮汐发电站利用海水涨落发电，2030年建成。",
        "محطة Rance تنتج 240 MW من الطاقة",
        "jiggly pygmy quay ÅÉÎÕ Ǻ gjpqy",
        "$1,234,567,890.25 🌊🌊🌊 9 waves 👩‍🔬",
    ];
    for name in [ThemeName::Night, ThemeName::Paper, ThemeName::Signal] {
        let theme = theme(name);
        let mut painter = Painter::new(&theme).unwrap();
        let mut canvas = Canvas::new(theme.background);
        for text in texts {
            let film = film(&text.repeat(4), &[text, "The end."]);
            let checked = painter.scenes(&film, |scene| {
                for frame in scene.frames.clone() {
                    for area in scene.marks(frame).iter().map(reach).filter(|area| !area.is_empty())
                    {
                        assert_eq!(area.within(SAFE), area, "{text} on frame {frame}");
                    }
                }
                canvas.draw(&scene.stills().next().unwrap());
                let ink = inked(&canvas);
                assert!(
                    ink.left >= 65 && ink.right <= 1015 && ink.top >= 269 && ink.bottom <= 1248,
                    "{text}: {ink:?}"
                );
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
    let drawn = Painter::new(&theme).unwrap().changed_frames(&film, |number, canvas| {
        if number == 0 {
            let stage = &canvas.bytes()
                [card::STAGE.top as usize * WIDTH..card::STAGE.bottom as usize * WIDTH];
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
    let checked = Painter::new(&theme).unwrap().scenes(&film, |scene| {
        let passage = &film.passages[0];
        for (word, heard) in passage.words.iter().enumerate() {
            let marks = scene.marks((heard.start * 30.0) as i32 + 10);
            let marker = marks
                .iter()
                .position(
                    |mark| matches!(mark, Mark::Block { colour, .. } if *colour == theme.highlight),
                )
                .unwrap();
            let card = passage.script.cards.iter().find(|card| card.contains(&word)).unwrap();
            let ink = reach(&marks[marker + 1 + word - card.start]);
            assert_eq!(ink.within(reach(&marks[marker])), ink, "word {word}");
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn a_character_that_no_font_has_is_named() {
    let theme = theme(ThemeName::Night);
    let error = Painter::new(&theme)
        .unwrap()
        .contact_sheet(&film("Tides", &["high \u{10FFFD} water"]))
        .unwrap_err();
    assert!(error.message().contains("U+10FFFD"), "{error}");
    assert_eq!(error.kind(), ErrorKind::BadItem);
}
