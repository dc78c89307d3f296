//! The faithful-text check on restatements, good and bad.

use super::*;

const SOURCE: &str = "# Harbour report

Maersk spent **$1.2B** on 1,000 cranes in Rotterdam on 2024-02-10.[^1] Automation cut waiting by
40% over 30 days. Up to 70% of berths stay empty at night. The new lock may reduce flooding in the
old town. Dredging does not harm the oyster beds. There is no evidence that noise drives seals away.
The United States Coast Guard called the plan \"a bold and careful step\". Pilots board every tanker.
Sherlock Holmes tested the GPT-4 planner, version 3.10. John Watson counted 5 tugs and about 300
barges. Ferries run in winter, but hydrofoils do not run in winter. The port reportedly lost a
dredger. The canal opened in May and carries grain.";

fn findings(sentence: &str) -> Vec<Finding> {
    Source::new(SOURCE).check(sentence).findings
}

#[test]
fn faithful_restatements_pass() {
    let source = Source::new(SOURCE);
    for sentence in [
        "Maersk spent 1.2 billion dollars on 1000 cranes in February 2024.[^7]",
        "Waiting fell 40 percent with automation.",
        "As many as 70% of berths are empty at night.",
        "The new lock could reduce flooding.",
        "Dredging doesn’t harm oyster beds.",
        "Oyster beds are not harmed by dredging.",
        "The US Coast Guard called it “a bold … step”.",
        "Watson counted five tugs and roughly 300 barges.",
        "Ferries run in winter.",
        "Hydrofoils never run in winter.",
        "The canal carries grain.",
        "Not only do pilots board every tanker.",
    ] {
        let check = source.check(sentence);
        assert!(check.is_supported(), "{sentence}: {check:?}");
    }
}

#[test]
fn a_number_that_ends_a_name_is_not_a_moved_amount() {
    let source =
        Source::new("Pier 9 opened late. The 233 rules never mention cranes, tugs or pilots.");
    assert_eq!(source.check("Pier 9 rules never mention cranes, tugs or pilots.").findings, []);
    assert!(!source.check("The 9 rules never mention cranes, tugs or pilots.").is_faithful());
}

#[test]
fn inventions_are_named() {
    use Finding::*;
    type Kind = fn(String) -> Finding;
    let cases: [(&str, Kind, &str); 19] = [
        ("Maersk spent $1B on cranes.", Number, "$1B"),
        ("Maersk spent €1.2B on cranes.", Number, "€1.2B"),
        ("Automation cut waiting over 30 weeks.", Number, "30 weeks"),
        ("Automation cut waiting for 40 ships.", Number, "40"),
        ("Automation cut waiting by 70% over 30 days.", Number, "70%"),
        ("Watson counted six tugs.", Number, "six"),
        ("Holmes tested version 3.1.", Number, "3.1"),
        ("Maersk bought cranes in Antwerp.", Name, "Antwerp"),
        ("Bosch AG bought cranes.", Name, "Bosch AG"),
        ("Cosco spent $1.2B on cranes.", Name, "Cosco"),
        ("Holmes tested the GPT-5 planner.", Name, "GPT-5"),
        ("The planner was tested by Sherlock Watson.", Name, "Sherlock Watson"),
        ("The plan is \"a careful and bold step\".", Quotation, "a careful and bold step"),
        ("70% of berths stay empty at night.", DroppedHedge, "up to 70%"),
        ("At least 70% of berths stay empty.", DroppedHedge, "up to 70%"),
        ("The new lock reduces flooding.", DroppedHedge, "may"),
        ("The port lost a dredger.", DroppedHedge, "reportedly"),
        (
            "Dredging harms the oyster beds.",
            ReversedNegation,
            "Dredging does not harm the oyster beds",
        ),
        ("Pilots do not board every tanker.", ReversedNegation, "Pilots board every tanker"),
    ];
    for (sentence, kind, words) in cases {
        assert_eq!(findings(sentence), [kind(words.into())], "{sentence}");
    }
    for sentence in ["Noise drives seals away.", "Hydrofoils run in winter."] {
        assert!(matches!(findings(sentence)[..], [ReversedNegation(_)]), "{sentence}");
    }
}

#[test]
fn a_negation_is_compared_clause_by_clause() {
    for (source, sentence, reversed) in [
        ("The pump, fitted in May, did not work.", "The pump worked.", true),
        ("The pump never failed.", "The pump failed.", true),
        ("Keys are not required by default.", "Keys are required by default.", true),
        ("No pilot boarded the tanker.", "A pilot boarded the tanker.", true),
        (
            "A lock with no gate is not safe at night.",
            "A lock with no gate is safe at night.",
            true,
        ),
        (
            "Pumps that do not leak were fitted in May.",
            "Pumps that do not leak were not fitted in May.",
            true,
        ),
        ("The tug could not tow the barge.", "The tug was unable to tow the barge.", false),
        ("Watch the tides, not the clocks.", "Clocks matter less to those who watch tides.", false),
        ("The pump is cheap, and does not leak.", "The pump is cheap.", false),
    ] {
        let check = Source::new(source).check(sentence);
        assert_eq!(!check.is_faithful(), reversed, "{sentence}: {check:?}");
    }
}

#[test]
fn a_negation_or_a_hedge_may_be_put_in_other_words_but_not_lost() {
    for (source, kept, lost) in [
        (
            "The port does not provide a way to moor tankers when the tide is low.",
            "When the tide is low, the port offers no way to moor tankers.",
            "The port provides a way to moor tankers when the tide is low.",
        ),
        (
            "There is no way for a pilot to board a tanker at night.",
            "A pilot cannot board a tanker at night.",
            "A pilot can currently board a tanker at night.",
        ),
        (
            "The port will not ban old tugs since they can still tow small barges.",
            "Old tugs were accepted because they can still tow small barges.",
            "The port will ban old tugs since they can still tow small barges.",
        ),
        (
            "Pilots can board large tankers at night even with no access to a launch.",
            "Pilots can access and board large tankers at night.",
            "Pilots can board large tankers at night with access to a launch.",
        ),
        (
            "Like Dover, Calais does not charge pilot fees.",
            "Neither Dover nor Calais charges pilot fees.",
            "Like Dover, Calais charges pilot fees.",
        ),
        (
            "The fee is paid to the port and not the pilot.",
            "The fee is not paid to the pilot but to the port.",
            "The fee is not paid to the port.",
        ),
        (
            "The north channel is not safe for tankers.",
            "The north channel is unsafe for tankers.",
            "The north channel is safe for tankers.",
        ),
        (
            "Locks can only be filled after the gate is shut.",
            "Locks cannot be filled until the gate is shut.",
            "Locks cannot be filled after the gate is shut.",
        ),
        (
            "Tugs do not have to use the same berth.",
            "Tugs can use different berths.",
            "Tugs have to use the same berth.",
        ),
        (
            "Booking without naming a berth assigns Pier Head by default.",
            "If the berth is omitted in booking, Pier Head is assigned by default.",
            "Booking and naming a berth assigns Pier Head by default.",
        ),
        (
            "Tankers may not be moored at the quay.",
            "Tankers must never be moored at the quay.",
            "Tankers are not moored at the quay.",
        ),
        (
            "The harbour fees may change next year.",
            "The harbour fees are subject to change next year.",
            "The harbour fees will change next year.",
        ),
    ] {
        let source = Source::new(source);
        assert_eq!(source.check(kept).findings, [], "{kept}");
        assert!(!source.check(lost).is_faithful(), "{lost}");
    }
}

#[test]
fn one_hedge_does_not_excuse_dropping_another() {
    let source = Source::new("If the gate can close, the lock may reduce flooding.");
    let check = source.check("If the gate can close, the lock reduces flooding.");
    assert_eq!(check.findings, [Finding::DroppedHedge("may".into())]);
}

#[test]
fn the_sources_own_sentences_always_pass() {
    let source = Source::new(SOURCE);
    for (range, check) in source.check_all(SOURCE) {
        assert!(check.verbatim && check.is_supported(), "{}", &SOURCE[range]);
    }
    assert!(source.check("“Pilots board every tanker.”[^3]").verbatim);
}

#[test]
fn the_score_tells_restatement_from_new_matter() {
    let source = Source::new(SOURCE);
    let close = source.check("Every tanker is boarded by pilots.");
    assert!(close.score > 0.99);
    assert_eq!(&SOURCE[close.passages[0].range.clone()], "Pilots board every tanker.");
    let far = source.check("Pilots earn generous pensions and retire early.");
    assert!(far.is_faithful() && !far.is_supported(), "{far:?}");
    assert!(!Source::new("").check("Anything at all.").is_supported());
}

#[test]
fn text_without_stops_is_compared_in_pieces() {
    let transcript: String = (100..900).map(|n| format!("so gate {n} may not shut and ")).collect();
    let source = Source::new(&transcript);
    let whole = source.check(&transcript);
    assert!(whole.verbatim && whole.is_supported());
    let check = source.check("Gate 500 may not shut.");
    assert!(check.is_supported(), "{check:?}");
    assert!(check.passages[0].text.contains("gate 500") && check.passages[0].text.len() <= 4_000);
}

#[test]
fn only_what_the_source_surely_lacks_is_a_veto() {
    let source = Source::new(&format!("{SOURCE} The port sent a request for proposals."));
    for (sentence, is_certain) in [
        ("Maersk spent $1B on cranes.", true),
        ("Maersk bought cranes in Antwerp.", true),
        ("Pilots board. Holmes tested the GPT-5 planner.", true),
        ("The plan is \"a careful and bold step\".", true),
        ("The port sent an XYZ.", true),
        ("The port sent an RFP.", false),
        ("Waiting fell by 40 and 70%.", false),
        ("The port set a one-week deadline.", false),
        ("Plan ahead: Consult Maersk on cranes.", false),
        ("Plan ahead: Consult Hapag on cranes.", true),
        ("The report names six kinds of craft.", false),
        ("Automation cut waiting by 70% over 30 days.", false),
        ("Congestion fell with automation.", false),
        ("The new lock reduces flooding.", false),
        ("Dredging harms the oyster beds.", false),
    ] {
        let check = source.check(sentence);
        assert_eq!(!check.vetoes.is_empty(), is_certain, "{sentence}: {check:?}");
        assert_eq!(check.vetoes.len() + check.notes().count(), check.findings.len());
    }
}

#[test]
fn a_comment_is_no_evidence() {
    let text = "Tugs tow. %%The fee is $900.%% <!-- Ask Ines. --> Pilots board.";
    let source = Source::new(text);
    assert_eq!(source.check("The fee is $900, says Ines.").vetoes.len(), 2);
    assert_eq!(&text[source.check("Pilots board.").passages[0].range.clone()], "Pilots board.");
}

#[test]
fn a_name_made_from_one_of_the_sources_is_only_a_guess() {
    let source = Source::new("Ports in East Asia, Mexico and Australia grew.");
    let vetoes = |place| source.check(&format!("Several {place} ports grew.")).vetoes.len();
    assert_eq!(["East Asian", "Mexican", "Austrian", "Peruvian"].map(vetoes), [0, 0, 1, 1]);
}
