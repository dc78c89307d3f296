//! Whole posts made without a model.

use super::*;
use crate::check::blocklist::{BUILT_IN, Tier};

const LINK: &str = "https://example.org/p/tides";

fn compose(
    format: Format,
    title: &str,
    quotables: &[String],
    posted: &[&String],
) -> Result<Composed, NoPost> {
    let items: String = quotables.iter().map(|text| format!("- {text}\n")).collect();
    let references = "[^1]: NOAA (2021), *Trends*. https://example.org/a\n[^2]: Met Office (2020), *Surges*. https://example.org/b\n";
    let paper = Paper::parse(
        "tides",
        &format!("# {title}\n\n## Quotables\n\n{items}\n## References\n\n{references}"),
    )
    .unwrap();
    let blocklist = Blocklist::parse(BUILT_IN, Tier::Medium).unwrap();
    let posted_in = |found: &str| posted.iter().any(|quote| *quote == found).then(|| "old".into());
    let (network, link) = (Network::X, Some(LINK.into()));
    let rules = Rules {
        network,
        format,
        blocklist: &blocklist,
        link,
        sequels: None,
        posted_in: &posted_in,
    };
    Material::new(&paper, rules)?.plain_post()
}

/// A finding of about `length` characters that shares few words with any other.
fn finding(n: usize, length: usize) -> String {
    let letter = char::from(b'a' + n as u8);
    let words: Vec<String> = (b'a'..=b'z')
        .cycle()
        .take(length / 10)
        .map(|other| format!("{letter}{}mark of", char::from(other)))
        .collect();
    format!("Gauges show {} it.", words.join(" "))
}

#[test]
fn the_strongest_leads_and_what_x_or_the_blocklist_would_act_on_is_passed_over() {
    let quotables = [
        "This is why the second gauge was moved to the pier.",
        "A stone quay has stood beside an old fish market for a long time.",
        "Only 12% of the gauges run by NOAA have radar, against 61% in Japan.",
        "Tides.com lists 400 gauges, more than 90% of those on the coast.",
        "The @noaa account reports 80% of surges within an hour of their peak.",
        "Ports must survey 70% of their quays before it's too late.",
        "Floats clog with weed in 30% of the harbours that Trinity House surveyed.",
        "Dredging cost $4 million in 2019, and it has fallen in each year since.",
    ]
    .map(String::from);
    let post = compose(Format::Thread, "Tides", &quotables, &[&quotables[7]]).unwrap().post;
    assert_eq!(post.quotes, [2, 1, 6].map(|at| quotables[at].clone()));
    assert_eq!(post.parts[0], format!("{}\n\nFrom “Tides”", quotables[2]));
}

#[test]
fn sources_are_named_where_they_add_something_and_quotation_marks_are_never_added() {
    for (item, expected) in [
        (
            "\"Surges rose by 4% at the pier.\"[^1]",
            "\"Surges rose by 4% at the pier.\"\n— NOAA\n\n",
        ),
        ("Surges rose by 4%.[^1][^2]", "Surges rose by 4%.\n\nSource: NOAA\n\n"),
        (
            "Surges rose by 4%[^1]; we blame the council.",
            "Surges rose by 4%; we blame the council.\n\n",
        ),
        ("NOAA saw surges rise by 4%.[^1]", "NOAA saw surges rise by 4%.\n\n"),
        ("Surges rose by 4%.[^9]", "Surges rose by 4%.\n\n"),
    ] {
        let post = compose(Format::Thread, "The \"king\" tide", &[item.into()], &[]).unwrap().post;
        assert_eq!(post.parts[0], format!("{expected}From The \"king\" tide"));
    }
}

#[test]
fn a_title_that_cannot_be_posted_is_shortened_or_left_out() {
    for (title, close) in [
        (format!("Tides: {}", "long ".repeat(60)), format!("Full paper: Tides\n{LINK}")),
        ("Inside Tides.com".into(), format!("Full paper: {LINK}")),
    ] {
        assert_eq!(
            compose(Format::Thread, &title, &[finding(0, 100)], &[]).unwrap().post.parts[1],
            close
        );
    }
}

#[test]
fn a_long_quotable_is_used_only_when_none_fits_and_then_whole() {
    let long = finding(9, 400);
    for (fitting, used) in [(3, false), (1, false), (0, true)] {
        let quotables: Vec<String> =
            (0..fitting).map(|n| finding(n, 150)).chain([long.clone()]).collect();
        let post = compose(Format::Thread, "Tides", &quotables, &[]).unwrap().post;
        assert_eq!(
            post.parts.concat().replace(" ……", "").contains(&long),
            used,
            "{:?}",
            post.parts
        );
    }
}

#[test]
fn a_long_post_reaches_its_range_whenever_the_paper_can() {
    for (lengths, range) in [
        (vec![400; 12], 1_500..=2_200),
        ([vec![130; 8], vec![450; 3]].concat(), 1_500..=2_200),
        (vec![100; 2], 1..=1_499),
    ] {
        let quotables: Vec<String> =
            lengths.iter().enumerate().map(|(n, length)| finding(n, *length)).collect();
        let post = compose(Format::Long, "Tides", &quotables, &[]).unwrap().post;
        assert!(
            range.contains(&post.parts[0].chars().count()) && post.quotes.len() <= 7,
            "{lengths:?}: {post:?}"
        );
        assert!(post.parts.len() == 1 && post.parts[0].ends_with(LINK));
    }
}

#[test]
fn a_quotable_that_points_back_after_its_opening_phrase_is_passed_over() {
    let mut quotables: Vec<_> = (0..3).map(|n| finding(n, 120)).collect();
    quotables.push("By 2020, that gauge had lost 40% of its readings, more than Dover.".into());
    let post = compose(Format::Thread, "Tides", &quotables, &[]).unwrap().post;
    assert!(!post.quotes.contains(&quotables[3]), "{:?}", post.quotes);
}

#[test]
fn a_post_with_no_good_opener_is_short_and_says_why_it_waits() {
    for (item, why) in [
        ("This is why the second gauge was moved to the pier.", "leans on text"),
        ("Newlyn 43% / Dover 12% / Brest 9%; radar + float", "a fragment"),
        ("“We should have raised the wall by 2 m years ago.”", "not named"),
    ] {
        let quotables = [item.into(), "It fell again.".into()];
        let Composed { post, caution } =
            compose(Format::Thread, "Tides", &quotables[..1], &[]).unwrap();
        assert!(caution.as_ref().is_some_and(|caution| caution.contains(why)), "{caution:?}");
        assert_eq!(
            compose(Format::Thread, "Tides", &quotables, &[]).unwrap().post.parts.len(),
            post.parts.len()
        );
    }
}
