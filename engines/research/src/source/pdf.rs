//! A PDF as a source.

use substrate::{Stamp, document::Document};

use super::{Origin, Source};

impl Source {
    pub fn from_pdf(name: &str, pdf: Document, now: Stamp) -> Self {
        let origin = Origin::Folder { file: name.to_owned() };
        Self::new(origin, &pdf.title_from_name(), pdf.text, now).with(pdf.shown)
    }
}
