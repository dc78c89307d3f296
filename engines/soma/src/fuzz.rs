//! The fuzz target: no feed, trend or agent's reply may make its readers panic or hang.

use substrate::{Stamp, net, testing::fuzz};

use crate::{
    agent::Agent,
    gather::feeds,
    reply::{self, Finding},
    trend::{self, Trend},
    validate::Validation,
    vault::Niche,
};

const RSS: &str = r#"<?xml version="1.0" encoding="latin1"?><rss version="2.0"><channel><title>Ports & co</title>
<item><title>Norway bans &lt;b>trawling&lt;/b> in 12 fjords</title><link>/a?b=1&c=2</link>
<pubDate>Sat, 16 May 2026 08:00:02 CET</pubDate><author>Jo Adler</author></item>
<item><description><![CDATA[<p>Fares rose 4% &amp; more today. Why?</p>]]></description></item></channel></rss>"#;

const ATOM: &str = r#"<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">Ferry fares rise on May 2nd</title>
<link href="https://a.example/b"/><updated>2026-05-16T07:00:00+02:00</updated><content type="text">a &lt; b</content></entry></feed>"#;

const TYPED: &str =
    "samo TI i HW: Acme cut fares by $3.5M on 15 May (https://a.example/b_(c)), stop before CR.";

const REPLY: &str = "## Trend Report\n| Trend | Angle |\n|-|-|\n| Fares | Buy |\n\n**CONFIDENCE:** ⭐⭐\n\
    → Hook Writer: Fares\n\nHOOK_X: “Fares rose” [P2] 18/20\n\n### LinkedIn\n\n**Hook:** Up.\n\n\
    1/ First.\n2/ Second.\nSCORES: LI:17 X:18\n{\"posts\": [{\"platform\": \"x\", \"thread\": [\"a\"]}]}";

#[test]
fn a_declaration_inside_a_feed_costs_no_item() {
    let url = net::parse_url("https://a.example/feed").unwrap();
    for inside in [r#"<?xml version="1.0" encoding="latin1"?>"#, "<![CDATA[On the <?xml line]]>"] {
        let feed = RSS.replace("<author>", &format!("{inside}<author>"));
        assert_eq!(feeds::parse(&feed, &url).unwrap().0.len(), 2, "{inside}");
    }
}

#[test]
fn fuzz_feeds_trends_and_replies() {
    let url = net::parse_url("https://a.example/feed").unwrap();
    let now: Stamp = "2026-05-16T09:00:00Z".parse().unwrap();
    let niche = Niche { primary: Some("ferry fares".into()), keywords: vec!["fjords".into()] };
    let items = |text: &str| feeds::parse(text, &url).map(|(items, _)| items).unwrap_or_default();
    assert_eq!([items(RSS).len(), items(ATOM).len()], [2, 1]);
    fuzz(&[RSS, ATOM, TYPED, REPLY], |text| {
        let items = items(text);
        let sources = || items.iter().map(|item| &item.source).take(3);
        let (typed, scope) = trend::without_scope(text);
        let typed = Trend { text: typed, scope: scope.unwrap_or(trend::Scope::Full), body: None };
        drop(feeds::matching(&typed.text, text, sources()));
        for trend in sources().flat_map(Trend::from_item).chain([typed]) {
            assert!(Validation::of(&trend, trend.body.as_ref(), &niche, now).score <= 8);
        }
        drop((Finding::read(text), reply::hooks(text), reply::posts(text)));
        drop((reply::abort_reason(text), reply::research_in(text)));
        Agent::ALL.into_iter().for_each(|agent| _ = reply::scores(agent, text));
    });
}
