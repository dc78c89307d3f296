//! Writes a new loop's commented `loop.toml`.

use substrate::model::fill;
use toml_edit::{Array, Key, Value};

use super::Rules;

const TEMPLATE: &str = include_str!("../../templates/loop.toml");

impl Rules {
    /// Holds the answers to the five questions, and `allow_mutation`; every other key has its default.
    pub fn to_toml(&self) -> String {
        let (structure, scoring) = (&self.structure, &self.scoring);
        let max_words = match structure.max_words {
            Some(most) => format!("max_words = {most}"),
            None => "# max_words = 200".to_owned(),
        };
        let weights = scoring.dimensions.iter();
        let weights: Vec<_> =
            weights.map(|d| format!("{} = {}", Key::new(&d.name), d.weight)).collect();
        let dimensions = match weights[..] {
            [] => "# dimensions = { clarity = 2, wit = 1 }".to_owned(),
            _ => format!("dimensions = {{ {} }}", weights.join(", ")),
        };
        let values = [
            ("name", Value::from(&self.name).to_string()),
            ("noun", Value::from(&self.noun).to_string()),
            ("headings", structure.headings.iter().collect::<Array>().to_string()),
            ("min_words", structure.min_words.to_string()),
            ("max_words", max_words),
            ("max_characters", structure.max_characters.to_string()),
            ("selection", self.selection.to_string()),
            ("min", scoring.scale.min.to_string()),
            ("max", scoring.scale.max.to_string()),
            ("dimensions", dimensions),
            ("allow_mutation", self.allow_mutation.to_string()),
            ("creator", self.cadence.creator.to_string()),
            ("evaluator", self.cadence.evaluator.to_string()),
        ];
        let values: Vec<_> = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
        fill(TEMPLATE, &values).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        let text = "noun = 'a \"pun\"'\nheadings = ['Set-up', 'It’s {{name}}']\nmax_words = 9\n\
            scale = [-5, 5]\ndimensions = { 'first read' = 0.5, wit = 2 }\ncreator_every_minutes = 60";
        for rules in [Rules::named("café"), Rules::parse(text, "puns").unwrap()] {
            assert_eq!(Rules::parse(&rules.to_toml(), "other").unwrap(), rules);
        }
    }

    #[test]
    fn every_commented_key_works() {
        let uncommented = substrate::pattern!(r"(?m)^# (\w+ = )");
        let text = Rules::named("x").to_toml();
        let rules = Rules::parse(&uncommented.replace_all(&text, "$1"), "x").unwrap();
        assert_eq!((rules.stops.max_rounds, rules.stops.target_score), (Some(200), Some(100.0)));
    }
}
