//! Finding sources in a small folder on several subjects.

use super::*;
use crate::source::tests::source;

const FOLDER: [(&str, &str); 10] = [
    (
        "Spring tides",
        "Tides are strongest at the full moon. The tide then floods the marsh and the estuary.",
    ),
    (
        "Neap tides",
        "Tides are weakest at the half moon. The tide then leaves the marsh of the estuary dry.",
    ),
    ("Reading a tide table", "A table gives the tides of an estuary. Each tide follows the moon."),
    ("Ebb and flood", "The moon draws the water over the marsh, and the estuary floods."),
    ("Bees in winter", "Bees cluster in the hive. A hive of bees eats its honey."),
    ("Swarming bees", "Bees leave the hive in May. The bees take honey with them."),
    ("Honey", "Bees dry nectar into honey. The hive seals the honey in wax."),
    ("Caxton's press", "The press printed romances in 1477 and a chronicle in 1480."),
    ("The steam press", "The press printed newspapers in 1814 and almanacs in 1820."),
    ("Caxtonian type", "The press used a black letter, cut in 1476."),
];

pub fn request<'a>(title: &'a str, tiers: &'a Tiers) -> Request<'a> {
    Request { title, note: "", profile: Profile::Brief, for_writer: false, tiers }
}

pub fn by_words(request: &Request, sources: impl IntoIterator<Item = Source>) -> Gathered {
    let mut candidates = Candidates::default();
    sources.into_iter().for_each(|source| candidates.add(source, false));
    candidates.choose(request, &mut |_| Ok(Vec::new())).unwrap()
}

fn folder() -> impl Iterator<Item = Source> {
    FOLDER.into_iter().map(|(title, text)| source(&format!("# {title}\n\n{text}\n")))
}

fn gathered(title: &str) -> Gathered {
    by_words(&request(title, &Tiers::default()), folder())
}

fn ranked(found: &Gathered) -> Vec<&str> {
    found.dossier.considered.iter().map(|one| one.title.as_str()).collect()
}

#[test]
fn feedback_finds_the_source_that_lacks_the_topics_word() {
    let found = gathered("What are tides?");
    assert_eq!((&found.refusal, &found.dossier.doubt), (&None, &None));
    assert_eq!(ranked(&found)[3], "Ebb and flood");
    assert!(found.dossier.considered[4..].iter().all(|one| one.choice == Choice::Far));
}

#[test]
fn dates_and_the_operators_note_steer_the_ranking() {
    assert_eq!(ranked(&gathered("The press, 1800–1850"))[0], "The steam press");
    assert_eq!(ranked(&gathered("The press, 1450–1500"))[0], "Caxton's press");
    assert!(ranked(&gathered("Caxtonian"))[..3].contains(&"Caxton's press"));
    let tiers = Tiers::default();
    for (note, first) in [("weakest, neap", "Neap tides"), ("the tables", "Reading a tide table")] {
        assert_eq!(
            ranked(&by_words(&Request { note, ..request("Tides", &tiers) }, folder()))[0],
            first
        );
    }
}

#[test]
fn a_rare_word_that_no_source_has_refuses_the_topic_or_puts_it_in_doubt() {
    let volcanoes = gathered("Volcanoes");
    assert_eq!(volcanoes.refusal.unwrap(), "no document has “volcanoes”");
    assert!(volcanoes.dossier.sources.is_empty());
    let martian = gathered("Martian sandstorm tides").refusal.unwrap();
    assert!(martian.contains("“martian” or “sandstorm”; nearest: “"), "{martian}");
    let headline = gathered("Sweet labour: a beginner's almanac of bees' honey");
    assert!(headline.refusal.is_none() && headline.dossier.doubt.is_some());
}

#[test]
fn a_comparative_that_no_source_has_stands_for_its_adjective() {
    for (title, plain) in [
        ("Which tides are higher?", "high"),
        ("The biggest tides", "big"),
        ("Larger tides", "large"),
    ] {
        let note =
            |n| source(&format!("# Log {n}\n\n{}", format!("The tide was {plain}. ").repeat(5)));
        let found = by_words(&request(title, &Tiers::default()), (1..=3).map(note));
        assert_eq!((found.refusal, found.dossier.doubt), (None, None), "{title}");
    }
}

#[test]
fn meaning_finds_a_topic_whose_words_no_source_has() {
    let mut candidates = Candidates::default();
    folder().for_each(|source| candidates.add(source, false));
    let cosine = |text: &&str| if text.contains("hive") { 0.75 } else { 0.1 };
    let mut nearness = |texts: &[&str]| Ok(texts.iter().map(cosine).collect());
    let found =
        candidates.choose(&request("Apiculture", &Tiers::default()), &mut nearness).unwrap();
    let titles = Vec::from_iter(found.dossier.sources.iter().map(|source| &source.title));
    assert_eq!(titles, ["Bees in winter", "Swarming bees", "Honey"]);
    assert!(found.dossier.doubt.unwrap().starts_with("no document has “apiculture”"));
}

#[test]
fn a_topic_that_only_one_source_dwells_on_is_in_doubt() {
    let filler = "The harbour office opens early and shuts late. ".repeat(40);
    let devoted = source(&format!("# Dredging\n\n{}", "Dredging deepens a channel. ".repeat(40)));
    let passing = (1..=3).map(|n| source(&format!("# Log {n}\n\n{filler}Dredging goes on.")));
    let found = by_words(&request("Dredging", &Tiers::default()), passing.chain([devoted]));
    assert!(found.dossier.doubt.unwrap().starts_with("only one source dwells on “dredging”"));
}

#[test]
fn one_chapter_of_a_long_book_is_found() {
    let chapter =
        |text: &str| format!("## Next\n\n{}", format!("{}\n\n", text.repeat(20)).repeat(30));
    let rest = chapter("The carts went slowly along the old high road. ").repeat(4);
    let book = source(&format!(
        "# Travels\n\n{rest}{}",
        chapter("The glacier calves, and glacier ice melts. ")
    ));
    let note = source("# Diary\n\nWe saw a glacier from the train, and then had lunch at the inn.");
    assert_eq!(
        ranked(&by_words(&request("Glaciers", &Tiers::default()), [note, book]))[0],
        "Travels"
    );
}

#[test]
fn chinese_and_japanese_topics_are_found() {
    for (topic, on, off) in [
        ("潮汐发电", "潮汐发电利用海水涨落推动水轮机。", "蜜蜂在冬天聚集在蜂巢里取暖。"),
        ("潮力発電とは", "潮力発電は海の満ち引きで水車を回す。", "ミツバチは冬に巣の中で集まる。"),
    ] {
        let note = |(n, text): (usize, &str)| source(&format!("# {n}\n\n{}", text.repeat(3)));
        let found = by_words(
            &request(topic, &Tiers::default()),
            [off, on, on, off, on].into_iter().enumerate().map(note),
        );
        let titles =
            Vec::from_iter(found.dossier.sources.iter().map(|source| source.title.as_str()));
        assert_eq!((titles, found.dossier.doubt), (vec!["1", "2", "4"], None), "{topic}");
    }
}
