//! The fixed words of a plan and a report, in each built-in language.

use substrate::text::Language;

/// `{name}` stands for a value that the caller supplies.
pub struct Wording {
    pub and: &'static str,
    pub title: &'static str,
    pub map_title: &'static str,
    pub introduction: &'static str,
    pub summary: &'static str,
    pub closing: &'static str,
    /// Phrases with which authors own up to a limit, or leave a question open.
    pub admissions: &'static [&'static str],
    pub unsupported: &'static str,
    pub matrix: &'static str,
    pub references: &'static str,
    pub approach: &'static str,
    pub work: &'static str,
    pub incomplete: &'static str,
    pub no_date: &'static str,
    pub stub: &'static str,
    pub assembly_failed: &'static str,
    pub legend: &'static str,
    pub map_introduction: &'static str,
    pub map_closing: &'static str,
    pub map_at_length: &'static str,
    pub map_in_part: &'static str,
    pub map_legend: &'static str,
    pub map_rows: &'static str,
    pub map_left_out: &'static str,
    pub theme_axis: &'static str,
    pub theme_axis_alone: &'static str,
    pub theme_why: &'static str,
    pub theme_why_unheaded: &'static str,
    pub angle_why: &'static str,
    pub plan: PlanWording,
}

pub struct PlanWording {
    pub title: &'static str,
    pub question: &'static str,
    pub lacking: &'static str,
    pub cited_by: &'static str,
    pub corpus: &'static str,
    pub works: &'static str,
    pub dimensions: &'static str,
    pub axis: &'static str,
    pub sources: &'static str,
    pub why: &'static str,
    pub structure: &'static str,
    pub review_outline: &'static str,
    pub map_outline: &'static str,
    pub destination: &'static str,
    pub how_to_edit: &'static str,
}

/// The built-in language of an ISO 639-1 code, with or without a region.
pub fn language(code: &str) -> Option<Language> {
    match code.split(['-', '_']).next()?.to_ascii_lowercase().as_str() {
        "en" => Some(Language::English),
        "es" => Some(Language::Spanish),
        _ => None,
    }
}

/// English for a language that is not built in.
pub fn of(code: &str) -> &'static Wording {
    match language(code) {
        Some(Language::Spanish) => &SPANISH,
        _ => &ENGLISH,
    }
}

pub const ENGLISH: Wording = Wording {
    and: "and",
    title: "State of the art",
    map_title: "Evidence map",
    introduction: "Introduction",
    summary: "Summary",
    closing: "Disagreements and gaps",
    admissions: &[
        "limitation",
        "future work",
        "open question",
        "open problem",
        "drawback",
        "shortcoming",
    ],
    unsupported: "**(unsupported)**",
    matrix: "Comparison matrix",
    references: "Notes and References",
    approach: "Approach",
    work: "Work",
    incomplete: "metadata incomplete",
    no_date: "n.d.",
    stub: "This dimension could not be written.",
    legend: "A dash means that the approach is not discussed under that dimension.",
    assembly_failed: "Assembly step failed; intro and matrix not generated.",
    map_introduction: "This map arranges {works} works on {topic} along {count} dimensions:\n\n\
        {dimensions}\n\nUnder each stands the passage of each work that bears on it most, in the \
        work's own words. Passages were chosen by their wording, so read one in its context before \
        relying on it.",
    map_closing: "Where the works speak of a limit, or of a question that is still open.",
    map_at_length: "Central to the work",
    map_in_part: "Treated along the way",
    map_legend: "● central to the work; ○ treated along the way; — not among the dimension's sources.",
    map_rows: "The rows are the {rows} works, of {works}, that span the most dimensions.",
    map_left_out: "Also in the corpus, but quoted under no dimension: {titles}.",
    theme_axis: "How the works treat {theme}, in connection with {related}",
    theme_axis_alone: "How the works treat {theme}",
    theme_why: "It recurs in {works} works, and in the title or a heading of {headed}.",
    theme_why_unheaded: "It recurs in {works} works.",
    angle_why: "A usual angle of a review; {works} works take it, going by: {terms}.",
    plan: PlanWording {
        title: "SOTA plan",
        question: "Question",
        lacking: "Most cited by these works, and not among them",
        cited_by: "cited by {works}",
        corpus: "Corpus",
        works: "{works} works in {corpus}:",
        dimensions: "Proposed dimensions",
        axis: "Axis",
        sources: "Contributing sources",
        why: "Why this dimension",
        structure: "Structure of the report",
        review_outline: "- An introduction of about 250 words\n- One section of {words} words for \
            each dimension\n- A matrix of approaches against dimensions\n- A closing section on \
            disagreements and gaps\n- A bibliography of the cited works",
        map_outline: "- An evidence map, since no model is set: for each dimension, the most \
            relevant passage of each work\n- A matrix of works against dimensions\n- A bibliography \
            of the cited works",
        destination: "Destination",
        how_to_edit: "The plan is the front matter above, and can be edited by hand. It needs 4 to \
            7 dimensions, each with an `id`, a `name`, an `axis` and at least two `sources`. `terms` \
            are words to find passages by, in the language of the sources.\n\nRun `sota approve` \
            when it is right. An edit after that withdraws the approval.",
    },
};

pub const SPANISH: Wording = Wording {
    and: "y",
    title: "Estado del arte",
    map_title: "Mapa de evidencias",
    introduction: "Introducción",
    summary: "Resumen",
    closing: "Desacuerdos y lagunas",
    admissions: &[
        "limitación",
        "limitaciones",
        "trabajo futuro",
        "pregunta abierta",
        "problema abierto",
        "desventaja",
    ],
    unsupported: "**(sin respaldo)**",
    matrix: "Matriz comparativa",
    references: "Notas y Referencias",
    approach: "Enfoque",
    work: "Obra",
    incomplete: "metadatos incompletos",
    no_date: "s. f.",
    stub: "No se pudo redactar esta dimensión.",
    legend: "Una raya indica que el enfoque no se examina en esa dimensión.",
    assembly_failed: "Falló el ensamblado; no se generaron la introducción ni la matriz.",
    map_introduction: "Este mapa ordena {works} obras sobre {topic} en {count} dimensiones:\n\n\
        {dimensions}\n\nBajo cada una figura el pasaje más pertinente de cada obra, citado \
        textualmente. Los pasajes se eligieron por su vocabulario, de modo que conviene leerlos en \
        su contexto antes de apoyarse en ellos.",
    map_closing: "Pasajes en que las obras hablan de un límite o de una cuestión aún abierta.",
    map_at_length: "Tema central de la obra",
    map_in_part: "Tema secundario de la obra",
    map_legend: "● tema central de la obra; ○ tema secundario; — no figura entre las fuentes de la \
        dimensión.",
    map_rows: "Las filas son las {rows} obras, de {works}, que abarcan más dimensiones.",
    map_left_out: "También en el corpus, aunque sin cita en ninguna dimensión: {titles}.",
    theme_axis: "Cómo tratan las obras el tema «{theme}», en relación con {related}",
    theme_axis_alone: "Cómo tratan las obras el tema «{theme}»",
    theme_why: "Reaparece en {works} obras, y en el título o un encabezado de {headed}.",
    theme_why_unheaded: "Reaparece en {works} obras.",
    angle_why: "Ángulo habitual de una revisión; lo adoptan {works} obras, a juzgar por: {terms}.",
    plan: PlanWording {
        title: "Plan SOTA",
        question: "Pregunta",
        lacking: "Lo más citado por estas obras que no figura entre ellas",
        cited_by: "citado por {works}",
        corpus: "Corpus detectado",
        works: "{works} obras en {corpus}:",
        dimensions: "Dimensiones propuestas",
        axis: "Eje",
        sources: "Fuentes contributivas",
        why: "Por qué esta dimensión",
        structure: "Estructura del reporte",
        review_outline: "- Una introducción de unas 250 palabras\n- Una sección de {words} palabras \
            por dimensión\n- Una matriz de enfoques por dimensiones\n- Un cierre sobre desacuerdos y \
            lagunas\n- La bibliografía de las obras citadas",
        map_outline: "- Un mapa de evidencias, pues no hay modelo configurado: para cada dimensión, \
            el pasaje más pertinente de cada obra\n- Una matriz de obras por dimensiones\n- La \
            bibliografía de las obras citadas",
        destination: "Destino del reporte",
        how_to_edit: "El plan es la cabecera YAML de arriba y puede editarse a mano. Necesita de 4 \
            a 7 dimensiones, cada una con `id`, `name`, `axis` y al menos dos `sources`. `terms` son \
            palabras para buscar pasajes, en el idioma de las fuentes.\n\nEjecuta `sota approve` \
            cuando esté listo. Cualquier cambio posterior retira la aprobación.",
    },
};

/// The words of the language that a work is written in.
pub fn in_language(language: Language) -> &'static Wording {
    if language == Language::Spanish { &SPANISH } else { &ENGLISH }
}

/// Fills a sentence's `{name}` places in one pass.
pub fn fill(sentence: &str, values: &[(&str, &dyn std::fmt::Display)]) -> String {
    let piece = |piece: &str| {
        let Some((name, rest)) = piece.split_once('}') else { return piece.to_owned() };
        let value = values.iter().find(|(known, _)| *known == name);
        value.map(|(_, value)| value.to_string()).unwrap_or_default() + rest
    };
    sentence.split('{').map(piece).collect()
}
