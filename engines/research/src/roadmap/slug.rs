//! A paper's name: safe as a file name, in a URL and as a command's argument.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use substrate::{files, pattern, text::unaccented};

const LONGEST: usize = 80;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Slug(String);

#[derive(Debug, thiserror::Error)]
pub enum SlugError {
    #[error("`{0}` is not a slug: use up to {LONGEST} letters and digits, joined by hyphens")]
    Form(String),
    #[error("`{0}` cannot be a slug, because a README is not read as a paper")]
    Readme(String),
}

impl Slug {
    pub fn from_title(title: &str) -> Self {
        let letters = unaccented(title).replace(['\'', '’'], "");
        let mut slug = String::new();
        for word in pattern!(r"[a-z0-9]{1,40}").find_iter(&letters).map(|word| word.as_str()) {
            if slug.len() + word.len() >= LONGEST {
                break;
            }
            slug.extend([if slug.is_empty() { "" } else { "-" }, word]);
        }
        slug.parse().unwrap_or_else(|_| Self(format!("topic-{}", &files::digest(title)[..8])))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Slug {
    type Err = SlugError;

    fn from_str(text: &str) -> Result<Self, SlugError> {
        let slug = text.trim().to_lowercase();
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
        if !slug.split(['-', '.', '_']).all(is_word) || slug.len() > LONGEST {
            Err(SlugError::Form(text.to_owned()))
        } else if slug == "readme" || slug.starts_with("readme.") {
            Err(SlugError::Readme(text.to_owned()))
        } else {
            Ok(Self(slug))
        }
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl From<Slug> for String {
    fn from(slug: Slug) -> Self {
        slug.0
    }
}

impl TryFrom<String> for Slug {
    type Error = SlugError;

    fn try_from(text: String) -> Result<Self, SlugError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_gives_a_slug() {
        assert_eq!(Slug::from_title("L’été: Crème & brûlée!").as_str(), "lete-creme-brulee");
        assert_eq!(Slug::from_title("Tromsø Straße").as_str(), "tromso-strasse");
        assert_eq!(Slug::from_title("../../etc").as_str(), "etc");
        for title in ["潮汐", "README", &"long ".repeat(99), &"x".repeat(999)] {
            assert!(Slug::from_title(title).as_str().parse::<Slug>().is_ok(), "{title}");
        }
        assert_ne!(Slug::from_title("潮汐"), Slug::from_title("風"));
    }

    #[test]
    fn a_slug_cannot_leave_its_folder_or_look_like_a_flag() {
        for text in ["", "..", "a/b", "-a", ".a", "a b", "a\nb", "readme"] {
            assert!(text.parse::<Slug>().is_err(), "{text}");
        }
    }
}
