//! The five questions of `new`. A flag and a typed answer are read in the same way.

use std::io::{self, BufRead, IsTerminal, Write};

use substrate::{Error, Result, pattern, say, text::one_line};

use crate::rules::{Cadence, Dimension, Rules, Scale, Scoring, Selection, Structure};

#[derive(clap::Args)]
pub struct Answers {
    /// What one candidate is, such as "tagline" [default: candidate]
    #[arg(long, value_name = "TEXT")]
    noun: Option<String>,
    /// Required headings and length, such as "Name, Pitch, 20-80 words" [default: any]
    #[arg(long, value_name = "LIST")]
    structure: Option<String>,
    /// single-winner or shortlist [default: single-winner; shortlist if --scale has dimensions]
    #[arg(long, value_name = "MODE")]
    selection: Option<String>,
    /// The scale and any weighted dimensions, such as "1..10, clarity=2, wit=1" [default: 0..100]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    scale: Option<String>,
    /// Minutes between turns: "60" or "1h" for both roles, or "60, 15" for creator and evaluator [default: 0, every tick]
    #[arg(long, value_name = "MINUTES")]
    cadence: Option<String>,
    /// Take the default for each question that no flag answers
    #[arg(long, short)]
    yes: bool,
}

struct Question<'a> {
    flag: &'static str,
    given: &'a Option<String>,
    text: &'static str,
    default: &'static str,
    apply: fn(&mut Rules, &str) -> Result<()>,
}

impl Answers {
    pub fn rules(&self, name: &str) -> Result<Rules> {
        let mut rules = Rules::named(name);
        let asking = !self.yes && io::stdin().is_terminal();
        for question in self.questions() {
            let mut answer = |text: &str| {
                let mut changed = rules.clone();
                (question.apply)(&mut changed, text.trim())?;
                changed.check().map_err(|(key, cause)| Error::usage(format!("`{key}` {cause}")))?;
                rules = changed;
                Ok::<_, Error>(())
            };
            if asking && question.given.is_none() {
                while let Err(cause) = answer(&ask(&question)?) {
                    say(format!("  {}", cause.message()));
                }
                continue;
            }
            answer(question.given.as_deref().unwrap_or(question.default)).map_err(|cause| {
                cause.context(format!("--{}", question.flag)).hint("see `loop new --help`")
            })?;
        }
        Ok(rules)
    }

    fn questions(&self) -> [Question<'_>; 5] {
        let scoring = self.scale.as_deref().and_then(|text| scoring(text).ok());
        let weighted = scoring.is_some_and(|scoring| !scoring.dimensions.is_empty());
        [
            Question {
                flag: "noun",
                given: &self.noun,
                text: "1/5 What is one candidate? For example: tagline, product name, trip plan.",
                default: "candidate",
                apply: |rules, text| noun(text).map(|noun| rules.noun = noun),
            },
            Question {
                flag: "structure",
                given: &self.structure,
                text: "2/5 Which headings and length must it have? For example: Name, Pitch, 20-80 words.",
                default: "any",
                apply: |rules, text| structure(text).map(|structure| rules.structure = structure),
            },
            Question {
                flag: "selection",
                given: &self.selection,
                text: "3/5 Keep a single-winner, or a shortlist of five?",
                default: if weighted { "shortlist" } else { "single-winner" },
                apply: |rules, text| selection(text).map(|mode| rules.selection = mode),
            },
            Question {
                flag: "scale",
                given: &self.scale,
                text: "4/5 Which scale? Only a strictly higher score promotes. Weighted dimensions may\n    \
                       follow, for example: 1..10, clarity=2, wit=1.",
                default: "0..100",
                apply: |rules, text| self::scoring(text).map(|scoring| rules.scoring = scoring),
            },
            Question {
                flag: "cadence",
                given: &self.cadence,
                text: "5/5 How many minutes between turns? One number, or the creator's and then the\n    \
                       evaluator's. 0 is every tick.",
                default: "0",
                apply: |rules, text| cadence(text).map(|cadence| rules.cadence = cadence),
            },
        ]
    }
}

fn ask(question: &Question<'_>) -> Result<String> {
    let _ = write!(io::stderr(), "\n{}\n[{}] ", question.text, question.default);
    let mut line = String::new();
    match io::stdin().lock().read_line(&mut line) {
        Ok(1..) if line.trim().is_empty() => Ok(question.default.to_owned()),
        Ok(1..) => Ok(line),
        _ => Err(Error::usage("the questions were not answered, so nothing was written")
            .hint("run it again, or pass --yes for the defaults")),
    }
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';']).map(str::trim).filter(|part| !part.is_empty())
}

/// "One witty sentence" is a "witty sentence".
fn noun(text: &str) -> Result<String> {
    let noun = pattern!(r"(?i)^(one|an?)\s+").replace(text, "");
    let noun = one_line(&noun);
    if noun.is_empty() { Err(Error::usage("give it a name")) } else { Ok(noun) }
}

fn selection(text: &str) -> Result<Selection> {
    Selection::named(text).ok_or_else(|| {
        Error::usage(format!("`{text}` is neither \"single-winner\" nor \"shortlist\""))
    })
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.trim()
        .parse()
        .map_err(|_| Error::usage(format!("`{}` is not a usable number", text.trim())))
}

fn structure(text: &str) -> Result<Structure> {
    let length = pattern!(
        r"(?i)^(?:(at least)|at most|up to|max)?\s*(?:(\d+)\s*(?:-|–|\.\.|to)\s*)?(\d+)\s*(words?|char\w*)$"
    );
    let mut structure = Structure::default();
    // The comma in "1,000 words" separates nothing.
    let text = pattern!(r"(\d),(\d{3})\b").replace_all(text, "$1$2");
    let mut characters = None;
    for part in parts(&text).filter(|part| !["any", "none"].contains(&part.to_lowercase().as_str()))
    {
        let Some(found) = length.captures(part) else {
            structure.headings.push(part.trim_matches(['#', ' ']).to_owned());
            continue;
        };
        let last = number(&found[3])?;
        let in_words = found[4].to_lowercase().starts_with('w');
        match (in_words, found.get(1), found.get(2)) {
            (true, Some(_), _) => structure.min_words = last,
            (true, None, first) => {
                structure.min_words =
                    first.map_or(Ok(structure.min_words), |n| number(n.as_str()))?;
                structure.max_words = Some(last);
            }
            (false, None, None) => characters = Some(last),
            (false, ..) => {
                return Err(Error::usage("characters take only a limit, such as 280 characters"));
            }
        }
    }
    let roomy = structure.max_words.unwrap_or(structure.min_words).saturating_mul(12);
    structure.max_characters = characters.unwrap_or(structure.max_characters.max(roomy));
    Ok(structure)
}

fn scoring(text: &str) -> Result<Scoring> {
    let mut scoring = Scoring::default();
    for part in parts(text) {
        if let Some(ends) = pattern!(r"^(-?\d+)\s*(?:\.\.|-|–|to)\s*(-?\d+)$").captures(part) {
            scoring.scale = Scale { min: number(&ends[1])?, max: number(&ends[2])? };
            continue;
        }
        let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
        if !name.starts_with(char::is_alphabetic) {
            return Err(Error::usage(format!(
                "`{part}` is neither a scale like 0..100 nor a dimension like wit=2"
            )));
        }
        scoring
            .dimensions
            .push(Dimension { name: name.trim().to_owned(), weight: number(weight)? });
    }
    Ok(scoring)
}

fn cadence(text: &str) -> Result<Cadence> {
    match parts(text).map(minutes).collect::<Result<Vec<u32>, _>>()?[..] {
        [both] => Ok(Cadence { creator: both, evaluator: both }),
        [creator, evaluator] => Ok(Cadence { creator, evaluator }),
        _ => Err(Error::usage("give one number of minutes, or two")),
    }
}

/// "15", "15m", "every 2 hours" or "daily".
fn minutes(text: &str) -> Result<u32> {
    let span = pattern!(
        r"(?i)^(?:every\s+)?([0-9]+)?\s*(?:m|mins?|minutes?|(h|hours?|hourly)|(d|days?|daily))?$"
    );
    let read = || {
        let found = span.captures(text)?;
        let count = found.get(1).map_or(Some(1), |count| count.as_str().parse::<u32>().ok())?;
        count.checked_mul(found.get(2).map(|_| 60).or(found.get(3).map(|_| 24 * 60)).unwrap_or(1))
    };
    read().ok_or_else(|| Error::usage(format!("`{text}` is not a time such as 15, 15m or 2h")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_structure_is_read_as_people_type_it() {
        for (text, headings, min_words, max_words, max_characters) in [
            ("Any", "", 1, None, 20_000),
            ("## Name, Pitch, 20-80 words", "Name|Pitch", 20, Some(80), 20_000),
            ("at most 280 characters; 3 reasons", "3 reasons", 1, None, 280),
            ("at least 5 words, up to 9 words", "", 5, Some(9), 20_000),
            ("2,000 to 3,000 words", "", 2_000, Some(3_000), 36_000),
        ] {
            let headings = headings.split_terminator('|').map(str::to_owned).collect();
            assert_eq!(
                structure(text).unwrap(),
                Structure { headings, min_words, max_words, max_characters }
            );
        }
    }

    #[test]
    fn a_cadence_may_have_a_unit() {
        for (text, expected) in
            [("0", 0), ("15m", 15), ("every 2 Hours", 120), ("hourly", 60), ("1d", 1_440)]
        {
            assert_eq!(minutes(text).unwrap(), expected, "{text}");
        }
        for text in ["-5", "1.5h", "soon", "99999999d"] {
            assert!(minutes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_scale_may_have_dimensions() {
        let read = scoring("-5 to 5, first read=2.5, wit").unwrap();
        let weights: Vec<_> = read.dimensions.iter().map(|d| (d.name.as_str(), d.weight)).collect();
        assert_eq!(
            (read.scale, weights),
            (Scale { min: -5, max: 5 }, vec![("first read", 2.5), ("wit", 1.0)])
        );
        assert!(scoring("10").is_err() && scoring("wit=much").is_err());
    }
}
