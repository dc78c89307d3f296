//! The sounds of a word in five broad classes, which is as much as timing needs.

/// A class of sounds that look alike in the audio.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phone {
    /// A short or unstressed vowel.
    Vowel,
    /// A long vowel or a diphthong.
    Long,
    /// A nasal, liquid or glide: voiced and a little quieter.
    Hum,
    /// A fricative.
    Hiss,
    /// A plosive: a closure, then a burst.
    Stop,
}

impl Phone {
    /// Its usual length in seconds, at an ordinary speaking pace.
    pub fn seconds(self) -> f64 {
        match self {
            Self::Vowel => 0.07,
            Self::Long => 0.125,
            Self::Hum => 0.065,
            Self::Hiss => 0.09,
            Self::Stop => 0.07,
        }
    }
}

/// Reads espeak-ng's phoneme mnemonics, as printed by `-x --sep=_`.
pub fn from_mnemonics(line: &str) -> Vec<Phone> {
    let mut phones = Vec::new();
    for mnemonic in
        line.split(['_', ' ']).map(|mnemonic| mnemonic.trim_start_matches(['\'', ',', '%', '=']))
    {
        let long = mnemonic.chars().skip(1).any(|c| ":IU@".contains(c));
        match mnemonic.chars().next() {
            _ if matches!(mnemonic, "tS" | "dZ") => phones.extend([Phone::Stop, Phone::Hiss]),
            Some(c) if "aeiouyAEIOUVY03@".contains(c) => {
                phones.push(if long { Phone::Long } else { Phone::Vowel })
            }
            Some(c) if "szSZfTxCh".contains(c) => phones.push(Phone::Hiss),
            Some(c) if "ptkbdgvD?".contains(c) => phones.push(Phone::Stop),
            Some(c) if c.is_alphabetic() => phones.push(Phone::Hum),
            _ => {}
        }
    }
    phones
}

/// Guesses from the spelling, for when no phonemiser is installed.
pub fn from_spelling(spoken: &str) -> Vec<Phone> {
    use Phone::{Hiss, Hum, Long, Stop, Vowel};
    let mut phones = Vec::new();
    for word in
        spoken.split([' ', '-']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
    {
        let letters = word.chars().count();
        let is_initials = letters > 1 && !word.contains(char::is_lowercase);
        let sounded = word.strip_suffix('e').filter(|_| letters > 3).unwrap_or(word);
        let mut previous = ' ';
        for c in sounded.chars().map(|c| c.to_ascii_lowercase()) {
            match c {
                '0' if previous.is_ascii_digit() => phones.extend([Stop, Vowel]),
                '0'..='9' if letters > 2 => phones.extend([Hiss, Long, Hum, Stop, Vowel, Hum]),
                '0'..='9' | '.' => phones.extend([Hiss, Long, Hum, Stop]),
                _ if !c.is_alphabetic() => {}
                _ if is_initials || substrate::text::is_unspaced(c) => phones.extend([Hum, Long]),
                _ if c == previous || (c == 'h' && previous != ' ') => {}
                'a' | 'e' | 'i' | 'o' | 'u' | 'y' => phones.push(Vowel),
                's' | 'z' | 'f' | 'x' | 'j' | 'h' => phones.push(Hiss),
                'p' | 't' | 'k' | 'c' | 'q' | 'b' | 'd' | 'g' | 'v' => phones.push(Stop),
                _ => phones.push(Hum),
            }
            previous = c;
        }
    }
    phones
}

#[cfg(test)]
mod tests {
    use super::Phone::{Hiss, Hum, Long, Stop, Vowel};
    use super::*;

    #[test]
    fn mnemonics_and_spelling_give_the_classes() {
        assert_eq!(
            from_mnemonics("s_t_r_'aI_k a#__: tS"),
            [Hiss, Stop, Hum, Long, Stop, Vowel, Stop, Hiss]
        );
        assert_eq!(from_spelling("ships,"), [Hiss, Vowel, Stop, Hiss]);
        assert!(from_spelling("589").len() > from_spelling("cat").len() * 4);
    }
}
