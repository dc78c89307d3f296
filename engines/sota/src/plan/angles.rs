//! The usual angles of a review, which fill a plan when the works share too few themes.

use substrate::text::{Language, capitalised, listed};

use super::{Dimension, Plan};
use crate::{
    text::kebab,
    wording::{self, fill},
    work::Work,
};

/// In English and in Spanish: an angle's name, and the words that show a work takes it.
const ANGLES: [[(&str, &str); 2]; 6] = [
    [
        ("methods", "method approach technique algorithm propose"),
        ("métodos", "método enfoque técnica algoritmo proponemos"),
    ],
    [
        ("evaluation", "evaluation benchmark experiment dataset baseline"),
        ("evaluación", "evaluación experimento prueba medición"),
    ],
    [
        ("results", "result finding improve outperform accuracy"),
        ("resultados", "resultado hallazgo mejora precisión"),
    ],
    [
        ("limitations", "limitation drawback weakness fail risk"),
        ("limitaciones", "limitación desventaja fallo riesgo"),
    ],
    [
        ("applications", "application deployment domain practice"),
        ("aplicaciones", "aplicación despliegue dominio práctica"),
    ],
    [("cost", "cost efficiency latency expensive"), ("coste", "coste costo eficiencia latencia")],
];

/// Each angle that two works or more take, and that no dimension in `taken` is named after.
pub fn propose(plan: &Plan, works: &[Work], taken: &[Dimension], most: usize) -> Vec<Dimension> {
    let wording = wording::of(&plan.language);
    let side = |language: Option<Language>| usize::from(language == Some(Language::Spanish));
    let dimension = |angle: &[(&str, &str); 2]| {
        let name = angle[side(crate::wording::language(&plan.language))].0;
        let (mut terms, mut sources) = (Vec::new(), Vec::new());
        for work in works {
            let cues = angle[side(Some(work.language))].1.split(' ');
            let prose = work.opening().flat_map(|passage| work.language.terms(&passage.text));
            let prose: Vec<_> = prose.collect();
            let is_used = |cue: &&str| work.language.terms(cue).iter().any(|t| prose.contains(t));
            let used: Vec<_> = cues.filter(is_used).map(str::to_owned).collect();
            sources.extend(plan.source(work).filter(|_| !used.is_empty()));
            terms.extend(used);
        }
        terms.sort();
        terms.dedup();
        let is_new = taken.iter().all(|other| kebab(&other.name) != kebab(name));
        (is_new && sources.len() >= 2).then(|| Dimension {
            name: capitalised(name),
            axis: fill(wording.theme_axis_alone, &[("theme", &name)]),
            why: fill(
                wording.angle_why,
                &[("works", &sources.len()), ("terms", &listed(&terms, wording.and))],
            ),
            terms,
            sources,
            ..Dimension::default()
        })
    };
    ANGLES.iter().filter_map(dimension).take(most).collect()
}
