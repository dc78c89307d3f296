//! Finding a work's passages: by page, by phrase, and by what a sentence says.

use super::{Passage, Work, passage::Page};

/// A paragraph that has a phrase within its first words is named after it.
const LEADING_WORDS: usize = 4;

impl Work {
    /// The sheets that a locator such as "pp. 4–5" names. `None` if it does not speak of pages.
    pub fn sheets(&self, locator: &str) -> Option<Vec<usize>> {
        let of_sheets = locator.strip_prefix("PDF sheet").map(|rest| rest.trim_start_matches('s'));
        let labels = ["pp.", "p.", "págs.", "pág.", "pages ", "page ", "pp ", "p "];
        let numbers = of_sheets.or_else(|| labels.iter().find_map(|l| locator.strip_prefix(l)))?;
        let sheet = |number: &str| {
            let number = number.split_whitespace().next()?.trim_end_matches('.');
            let is_named = |page: &&Page| match of_sheets {
                Some(_) => page.sheet.to_string() == number,
                None => page.printed.as_deref() == Some(number),
            };
            self.passages.iter().flat_map(|p| &p.page).find(is_named).map(|page| page.sheet)
        };
        let span = |piece: &str| {
            let ends: Vec<_> = piece.split(['–', '-']).filter_map(sheet).collect();
            Some(*ends.first()?..=*ends.last()?)
        };
        Some(numbers.split(',').filter_map(span).flatten().collect())
    }

    /// Up to `most` of the passages that `among` admits: by turns the best for the whole query,
    /// and the best for what those so far lack.
    pub fn backing(
        &self,
        query: &str,
        most: usize,
        among: impl Fn(&Passage) -> bool,
    ) -> Vec<usize> {
        let ranked = |query: &str| {
            Vec::from_iter(self.ranker().rank(query, usize::MAX).into_iter().map(|hit| hit.index))
        };
        let (best, mut chosen) = (ranked(query), Vec::new());
        let words = self.language.content_words(query).into_iter();
        let mut lacking = Vec::from_iter(words.map(|word| (self.language.stem(&word), word)));
        while chosen.len() < most {
            let rest = Vec::from_iter(lacking.iter().map(|(_, word)| word.as_str()));
            let for_rest = (chosen.len() % 2 == 1).then(|| ranked(&rest.join(" ")));
            let places = for_rest.into_iter().flatten().chain(best.iter().copied());
            let is_open = |at: &usize| among(&self.passages[*at]) && !chosen.contains(at);
            let Some(at) = places.chain(0..self.passages.len()).find(is_open) else { break };
            lacking.retain(|(stem, _)| !self.stems(at).contains(stem));
            chosen.push(at);
        }
        chosen
    }

    /// The passage that says most of a phrase, if any has it word for word, and how telling it is.
    pub fn on_phrase(&self, phrase: &str) -> Option<(usize, f64)> {
        let stems = self.language.terms(phrase);
        let place =
            |among: &[String]| among.windows(stems.len().max(1)).position(|run| run == stems);
        let scored = self.ranker().rank(phrase, 12).into_iter().filter_map(|hit| {
            let passage = &self.passages[hit.index];
            let is_titled =
                place(&self.language.terms(passage.heading.rsplit(" > ").next()?)).is_some();
            let worth = match place(self.stems(hit.index)) {
                at if is_titled || at.is_some_and(|at| at < LEADING_WORDS) => 2.0,
                at => at.map(|_| 1.0)?,
            };
            Some((hit.index, hit.score * if passage.is_prose { worth } else { worth / 2.0 }))
        });
        scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locator_names_printed_pages_or_sheets_and_never_one_for_the_other() {
        let mut work = Work::sample("", "One.\n\nTwo.\n\nThree.\n\nFour.");
        let printed = [None, Some("iv"), Some("11"), Some("12")];
        for ((sheet, passage), printed) in (1..).zip(&mut work.passages).zip(printed) {
            passage.page = Some(Page { sheet, printed: printed.map(str::to_owned) });
        }
        for (locator, sheets) in [
            ("p. 11", Some(vec![3])),
            ("pp. iv–12", Some(vec![2, 3, 4])),
            ("pp.\u{a0}iv, 12", Some(vec![2, 4])),
            ("PDF sheet 1", Some(vec![1])),
            ("p. 1", Some(vec![])),
            ("§ 2", None),
        ] {
            assert_eq!(work.sheets(locator), sheets, "{locator}");
        }
    }

    #[test]
    fn a_paragraph_named_after_a_phrase_beats_those_that_only_have_its_words() {
        let work = Work::sample(
            "",
            "The pilot is strong, and a strong tide needs a pilot.\n\n\
             Ships that come in at night or in fog ask for a strong pilot.\n\n\
             Strong pilot: here one person alone gives every order to the ships in the roads.",
        );
        assert_eq!(work.on_phrase("strong pilots").map(|(at, _)| at), Some(2));
        assert_eq!(work.on_phrase("pilot ships"), None);
    }
}
