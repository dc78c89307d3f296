//! Which Quotables make the reel: a ranking, then as many from its top as the speech has room for.

use substrate::Result;
use substrate::artifact::{Credit, Paper, Quotable};
use substrate::text::{appeal, varied};

use crate::film::Film;

/// A longer Quotable, in characters, is a pasted section rather than a line to read out.
pub const LONGEST_QUOTABLE: usize = 2000;
pub const FEWEST: usize = 3;
pub const MOST: usize = 5;
/// What the opening and the end card leave of 30 to 90 seconds.
const SHORTEST_SECONDS: f64 = 27.0;
const LONGEST_SECONDS: f64 = 78.0;
/// Code adds no further Quotable to a reel this long.
const AMPLE_SECONDS: f64 = 38.0;
/// How far down the ranking is worth speaking.
const SHORTLIST: usize = 20;

/// Indices into the paper's Quotables, best first. One that repeats another comes only to make up the number.
pub fn rank(paper: &Paper) -> Vec<usize> {
    let usable: Vec<usize> =
        (0..paper.quotables.len()).filter(|at| is_usable(&paper.quotables[*at])).collect();
    let scored = usable.iter().map(|at| {
        let quotable = &paper.quotables[*at];
        // Code and long sentences are harder on the ear than on the eye.
        let length = quotable.text.split_whitespace().count().saturating_sub(26) as f64;
        let strain = 0.12 * length + if quotable.code { 2.0 } else { 0.0 };
        (quotable.text.as_str(), appeal(&quotable.text, &paper.title).score - strain)
    });
    let mut ranked: Vec<usize> =
        varied(scored, SHORTLIST).into_iter().map(|place| usable[place]).collect();
    let repeats: Vec<usize> = usable.into_iter().filter(|at| !ranked.contains(at)).collect();
    ranked.extend(repeats.into_iter().take(FEWEST.saturating_sub(ranked.len())));
    ranked
}

/// A quotation whose speaker is not known would pass for the author's words.
pub fn is_usable(quotable: &Quotable) -> bool {
    quotable.credit != Credit::UnknownSpeaker && quotable.text.chars().count() <= LONGEST_QUOTABLE
}

/// Takes Quotables from the top of `ranked` for a reel of 30 to 90 seconds, as far as the paper allows.
///
/// The first `wanted` are taken whenever they fit. `seconds` is asked only about those that are considered.
pub fn fit(
    ranked: &[usize],
    wanted: Option<usize>,
    mut seconds: impl FnMut(usize) -> Result<f64>,
) -> Result<Vec<usize>> {
    let length = |set: &[(usize, f64)]| Film::length_of(set.iter().map(|(_, seconds)| *seconds));
    let fewest = FEWEST.min(ranked.len());
    let mut chosen: Vec<(usize, f64)> = Vec::new();
    for (place, &candidate) in ranked.iter().enumerate() {
        let in_range = chosen.len() >= fewest
            && (SHORTEST_SECONDS..=LONGEST_SECONDS).contains(&length(&chosen));
        let enough = wanted
            .map_or(length(&chosen) >= AMPLE_SECONDS || place > MOST, |wanted| place >= wanted);
        if in_range && (enough || chosen.len() == MOST) {
            break;
        }
        chosen.push((candidate, seconds(candidate)?));
        let by_length = |a: &usize, b: &usize| chosen[*a].1.total_cmp(&chosen[*b].1);
        let dropped = if chosen.len() > fewest && length(&chosen) > LONGEST_SECONDS {
            let was_sound = length(&chosen[..chosen.len() - 1]) <= LONGEST_SECONDS;
            if was_sound { Some(chosen.len() - 1) } else { (0..chosen.len()).max_by(by_length) }
        } else if chosen.len() > MOST {
            (0..chosen.len()).rev().min_by(by_length)
        } else {
            None
        };
        if let Some(at) = dropped {
            chosen.remove(at);
        }
    }
    Ok(chosen.into_iter().map(|(index, _)| index).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_speech_decides_how_many_fit() {
        for (seconds, wanted, expected) in [
            (&[4.0, 5.0][..], None, &[0, 1][..]),
            (&[20.0; 6], None, &[0, 1, 2]),
            (&[8.0; 7], None, &[0, 1, 2, 3, 4]),
            (&[14.0; 7], Some(5), &[0, 1, 2, 3, 4]),
            (&[11.0; 7], Some(3), &[0, 1, 2]),
            (&[7.0; 7], Some(3), &[0, 1, 2, 3]),
            (&[35.0, 45.0, 30.0, 10.0], None, &[0, 2, 3]),
            (&[10.0, 10.0, 10.0, 70.0, 10.0], None, &[0, 1, 2, 4]),
            (&[4.0, 3.0, 4.0, 4.0, 4.0, 2.0, 11.0, 20.0], None, &[0, 2, 3, 4, 6]),
            (&[2.0; 7], None, &[0, 1, 2, 3, 4]),
            (&[50.0; 3], None, &[0, 1, 2]),
        ] {
            let ranked: Vec<usize> = (0..seconds.len()).collect();
            assert_eq!(
                fit(&ranked, wanted, |index| Ok(seconds[index])).unwrap(),
                expected,
                "{seconds:?}"
            );
        }
    }

    #[test]
    fn figures_and_variety_come_before_repeats_and_dangling_lines() {
        let text = "## Quotables\n\n\
            - This shows why it matters so much to everyone who lives there.\n\
            - In trials the Orkney turbine met 40% of winter demand on the island.\n\
            - In trials the Orkney turbine met 45% of summer demand on the island.\n\
            - Engineers at La Rance have kept 24 generators turning since they opened it.\n";
        assert_eq!(rank(&Paper::parse("tides", text).unwrap())[..2], [1, 3]);
    }
}
