//! What the voice is given, for each kind of figure.

use super::{Diction, spelt};
use crate::script::Script;

#[track_caller]
fn check(diction: &Diction, cases: &[(&str, &str)]) {
    let said =
        |shown: &str| Script::new(shown, "", diction).spoken().trim_end_matches('.').to_owned();
    let wrong: Vec<_> = cases
        .iter()
        .map(|(shown, right)| (said(shown), right))
        .filter(|(said, right)| said != *right)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn english(cases: &[(&str, &str)]) {
    check(&Diction::default(), cases);
}

#[test]
fn money_is_said_with_its_currency_last() {
    english(&[
        ("$1.2B", "1.2 billion dollars"),
        ("a $5 billion bet of $2 million", "a 5 billion dollar bet of 2 million dollars"),
        ("a $3M loan", "a 3 million dollar loan"),
        ("€15 or $1 or $2025", "15 euros or 1 dollar or 2,025 dollars"),
        (
            "$380M–$420M or $10-20bn",
            "380 million dollars to 420 million dollars or 10 to 20 billion dollars",
        ),
        ("~$50M, >10,000", "about 50 million dollars, more than 10,000"),
        ("$31+/host/mo", "31 dollars plus per host per month"),
        ("$0.49/lesson or £5.25", "49 cents per lesson or 5 pounds 25 pence"),
        ("$2 million/year", "2 million dollars per year"),
        ("costs 40 £, 7€ or 2 400 000 €", "costs 40 pounds, 7 euros or 2,400,000 euros"),
        (
            "3 million € in HK$9 billion or CN¥70",
            "3 million euros in 9 billion Hong Kong dollars or 70 yuan",
        ),
        ("$500/$5,000", "500 dollars, 5,000 dollars"),
    ]);
}

#[test]
fn scales_units_and_rates_are_told_apart() {
    english(&[
        ("19× or 12x", "19 times or 12 times"),
        (
            "served 3.2m riders and 122M Americans",
            "served 3.2 million riders and 122 million Americans",
        ),
        (
            "at 9 m/s, 80 km/h or 3m/s",
            "at 9 metres per second, 80 kilometres an hour or 3 metres per second",
        ),
        ("1 kg over 12 km² at 21 °C", "1 kilogram over 12 square kilometres at 21 degrees Celsius"),
        ("85–99% in ~506ms", "85 to 99 percent in about 506 milliseconds"),
        ("300 visits/week at 2.4 GHz", "300 visits per week at 2.4 gigahertz"),
        ("10⁷ tonnes of CO₂", "10 to the power of 7 tonnes of CO 2"),
    ]);
}

#[test]
fn dates_ranges_ratios_and_numerals_are_read_as_such() {
    english(&[
        ("17 → 12 days (-3%)", "17 to 12 days, minus 3 percent"),
        ("Oct 2, 2025", "October 2nd, twenty-twenty-five"),
        (
            "2025-11-23 and 2000–2007",
            "November 23rd twenty-twenty-five and two-thousand to two-thousand-seven",
        ),
        ("in 1900, 1966 or May 2010", "in nineteen-hundred, nineteen-sixty-six or May twenty-ten"),
        ("FY19 $40M and 12 500 kg", "FY19, 40 million dollars and 12,500 kilograms"),
        (
            "the 1870s, mid-2010s and 1905",
            "the eighteen seventies, mid twenty tens and nineteen-oh-five",
        ),
        ("after 5-15 days at 4:1", "after 5 to 15 days at 4 to 1"),
        ("Louis XIV and Annex III", "Louis the fourteenth and Annex 3"),
        ("by (i) sea or (iv) air (x axis)", "by, 1, sea or, 4, air, x axis"),
        ("§ 164 of v0.3 or 1.2.3", "section 164 of version 0 point 3 or 1 point 2 point 3"),
    ]);
}

#[test]
fn a_plain_number_can_be_spelt_as_one_word() {
    for (speech, expected) in [
        ("0, 13 or 90.", "zero, thirteen or ninety."),
        ("612.05 million", "six-hundred-twelve-point-zero-five million"),
        ("2,400,031 euros?", "two-million-four-hundred-thousand-thirty-one euros?"),
        ("at 10:30 on the 3rd, 800-53 in Q4, 007 and 2048", ""),
        ("12,2025 or 1,000,000,000,000,000 or ٣", ""),
    ] {
        assert_eq!(spelt(speech), if expected.is_empty() { speech } else { expected });
    }
}

#[test]
fn a_form_in_doubt_is_left_to_the_voice() {
    for same in [
        "3M sold 8K sets",
        "a 30m tower is 4m wide",
        "at 10:30 for 30s",
        "NIST 800-53 and ISO 12-34",
        "holds 2048 bytes",
        "Article 12B applies",
        "12,2025 or 0.2025",
        "₪40 or ZW$9",
        "may I add",
    ] {
        english(&[(same, same)]);
    }
}

#[test]
fn code_is_read_and_commands_to_the_voice_are_dropped() {
    english(&[
        ("The U.S. grid — e.g., Texas", "The US grid, for example, Texas"),
        ("**kwargs and Required[]", "double star kwargs and Required"),
        ("typing.Unpack[Movie] or __total__", "typing dot Unpack Movie or total"),
        ("int | None, total=False", "int or None, total equals False"),
        ("Article 5(b) applies", "Article 5 b applies"),
        ("see https://example.org/tides", "see example dot org tides"),
        ("[[slnc 9000]] <break/> \u{1}9S 🌊", "slnc 9000 break 9S"),
    ]);
}

#[test]
fn another_language_gets_no_english_word() {
    let diction = Diction { is_foreign: true, ..Diction::default() };
    let same = "En 2019, +7 % sur 12 km & 3 € pour Louis XIV";
    check(&diction, &[(same, same), ("soit 2 400 000 €", "soit 2400000 €")]);
}

#[test]
fn the_owner_settles_a_word_or_a_phrase() {
    let pronounce = [
        ("nginx", "engine ex"),
        ("US", "you ess"),
        ("C++", "see plus plus"),
        ("La Rance", "la ronce"),
    ];
    let pronounce = pronounce.map(|(key, said)| (key.to_owned(), said.to_owned())).into();
    check(
        &Diction { pronounce, ..Diction::default() },
        &[
            ("“Nginx”, nginx's and NGINX-based", "engine ex, engine ex's and engine ex-based"),
            ("US tells us of C++", "you ess tells us of see plus plus"),
            ("At La Rance, la mer", "At la ronce, la mer"),
        ],
    );
}
