//! What a citation opens in the HTML export: its passage, and a link to that page of the file.

use std::path::Path;

use substrate::{
    Result, View,
    text::{escape_html, escape_segment},
};

use crate::{
    cite::marks::Citation,
    edition::Edition,
    examine::{Checker, Claim, Exhibit, judge::Rulings},
    paths::relative,
    plan::Checked,
};

pub struct Passages<'a> {
    checker: Checker<'a>,
    /// Each cited sentence, with where it starts.
    claims: Vec<(usize, Claim<'a>)>,
    rulings: Rulings,
    /// That of the page.
    folder: &'a Path,
    /// The panels so far.
    pub html: Vec<String>,
}

impl<'a> Passages<'a> {
    pub fn new(cx: &View, checked: &'a Checked, body: &str) -> Result<Self> {
        let plan = &checked.plan;
        let checker = Checker::of_chapter(
            checked,
            Edition::of(cx, &plan.place)?.references(body, &checked.works),
        );
        let mut from = 0;
        let claims = checker.claims(body).into_iter().filter_map(|claim| {
            let start = from + body[from..].find(&claim.sentence)?;
            from = start + claim.sentence.len();
            Some((start, claim))
        });
        let (claims, rulings) = (claims.collect(), Rulings::of(cx, &plan.place)?);
        let folder = plan.destination.parent().unwrap_or(plan.place.folder());
        Ok(Self { checker, claims, rulings, folder, html: Vec::new() })
    }

    /// Makes the panel of the citation at this place in the body, and gives its id.
    pub fn open(&mut self, at: usize, citation: &Citation, number: u32) -> Option<String> {
        let work = self.checker.work(&citation.id)?;
        let (_, claim) = self
            .claims
            .iter()
            .find(|(start, claim)| (*start..start + claim.sentence.len()).contains(&at))?;
        let cited = claim
            .cited
            .iter()
            .find(|cited| cited.work == work && cited.locator == citation.locator)?;
        let is_meant = |one: &Exhibit| {
            one.work == work && (cited.sheets.is_empty() || cited.is_of(one.passage))
        };
        let mut shown: Vec<_> =
            self.rulings.backing(claim).into_iter().filter(is_meant).take(3).collect();
        if shown.is_empty() {
            shown.push(claim.evidence.iter().copied().find(is_meant)?);
        }

        let path = relative(work.files.first()?, self.folder);
        let segments: Vec<_> = path.to_string_lossy().split('/').map(escape_segment).collect();
        let address =
            format!("{}{}", if path.is_absolute() { "file://" } else { "" }, segments.join("/"));
        let passage = |Exhibit { passage, .. }: &Exhibit| {
            let page = passage.page.as_ref();
            let anchor = page.map(|page| format!("#page={}", page.sheet)).unwrap_or_default();
            let place = [work.file_name()].into_iter().chain(page.map(|page| page.locator()));
            let heading =
                passage.heading.rsplit(" > ").next().filter(|heading| !heading.is_empty());
            format!(
                "<blockquote>{}</blockquote>\n<p class=\"place\"><a href=\"{address}{anchor}\">{}</a>{}</p>\n",
                escape_html(&passage.text),
                escape_html(&place.collect::<Vec<_>>().join(", ")),
                heading.map(|heading| format!(" · {}", escape_html(heading))).unwrap_or_default(),
            )
        };
        let id = format!("passage-{}", self.html.len() + 1);
        // A link to no element closes the panel, and leaves the page where it is.
        self.html.push(format!(
            "<aside class=\"passage\" id=\"{id}\">\n<a class=\"close\" href=\"#-\" aria-label=\"Close\">×</a>\n\
             <p><a href=\"#ref-{number}\">{number}. {}</a>, <cite>{}</cite></p>\n{}</aside>\n",
            escape_html(&work.form),
            escape_html(&work.title()),
            shown.iter().map(passage).collect::<String>(),
        ));
        Some(id)
    }
}
