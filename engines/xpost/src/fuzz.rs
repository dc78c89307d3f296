//! Any text, as an edited post, a post at a service, a typed time, a stored gist and a blocklist.

use substrate::artifact::Paper;

use crate::check::blocklist::{Blocklist, Tier};
use crate::gist::{self, Gist};
use crate::network::{Network, links, replace_links};
use crate::publish::{Marks, Trace};
use crate::{post, slots::Slots};

const QUOTE: &str = "Per NOAA, R&D at Tides.com found a rise of 3 mm, or 4%, in 2024.";
const LINK: &str = "https://example.org/mar%C3%A9es";
const EDITED: &str = "Per NOAA, R&D at Tides.com found a rise …\r\n\r\n---\r\n… of 3 mm, or 4%, in 2024.\n\
    —-\n潮 🌊 @noaa $ABC &amp; (https://example.org/mar%C3%A9es), https://www.a.example/b_(c)?utm_d#e.\n";
const TIMES: &str =
    "2026-03-29 02:30\n9999-12-30T22:00:00Z\n-009999-01-02T14:00+05:30[Asia/Kolkata]";
const BLOCKLIST: &str =
    "[[block]]\npattern = \"\\bit’s (é|x)\"\ncategory = 'a'\nreason = 'b'\ntier = “loose”\n";

#[test]
fn fuzz_what_people_and_services_write() {
    let paper = Paper::parse("tides", &format!("# Tides\n\n## Quotables\n\n- {QUOTE}\n")).unwrap();
    let marks = Marks::of(&paper, Some(LINK));
    let slots = Slots::new(&["02:30".into()], "Europe/Madrid", 14).unwrap();
    substrate::testing::fuzz(&[EDITED, TIMES, BLOCKLIST], |text| {
        let parts = post::parse(text);
        assert_eq!(post::parse(&post::render(&parts)), parts, "saving again changes nothing");

        assert!(links(text).into_iter().all(|link| !text[link].contains(char::is_whitespace)));
        assert_eq!(replace_links(text, str::to_owned), text);
        for network in [Network::X, Network::BLUESKY, Network::MASTODON, Network::THREADS] {
            drop((network.fault(text, network.part), network.side_effect(text)));
        }
        marks.are_on(&Trace::of(text, &[text.into()]));

        Gist::read(text).repeats(&Gist::read(&gist::of(text)));
        for at in text.lines().filter_map(|line| slots.parse(line).ok()) {
            drop((slots.show(at), slots.contains(at)));
        }
        drop(Blocklist::parse(text, Tier::Strict));
    });
}
