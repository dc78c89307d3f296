//! The sentinels, and the many ways in which agents lay a reply out.

use proptest::prelude::*;

use super::*;

const PADDING: &str = " The rest of this reply is long enough to pass the rule on length.";

#[test]
fn sentinels_count_where_they_signal_and_not_where_they_are_quoted() {
    for (text, expected) in [
        ("i CANNOT do that.", Some("I cannot")),
        ("  **I don’t have** access.", Some("I don't have")),
        ("I‘m unable to.", Some("I'm unable")),
        ("I’m sorry, I won't.", Some("I'm sorry, I")),
        ("Well. As an AI, I have no view.", Some("As an AI, I")),
        ("blocked: no input.", Some("BLOCKED:")),
        ("## Trend Report\n\n⛔ **BLOCKED**: no input.", Some("BLOCKED:")),
        ("{\"error\": \"BLOCKED: no input\"}", Some("BLOCKED:")),
        ("I looked everywhere. BLOCKED: no source.", Some("BLOCKED:")),
        ("Error. MALFORMED_PAYLOAD: no trend.", Some("MALFORMED_PAYLOAD:")),
        ("NO_TREND: nothing today.", Some("NO_TREND:")),
        ("{\"code\": \"VAGUE_TREND\"}", Some("VAGUE_TREND")),
        ("{\"status\":\n  “BLOCKED”}", Some("status: BLOCKED")),
        ("The minister said: I cannot comment.", None),
        ("When a bank has an AI, it shows.", None),
        ("The canal is blocked: ships wait.", None),
        ("HOOK_X: BLOCKED: the merger is off.", None),
    ] {
        assert_eq!(sentinel(&format!("{text}{PADDING}")), expected, "{text}");
    }
    assert!(abort_reason(&format!(" {} ", "é".repeat(49))).is_some());
    assert!(abort_reason(&"é".repeat(50)).is_none());
}

#[test]
fn a_finding_is_read_from_every_layout() {
    let expected = Finding {
        title: Some("Ferry fares rise".into()),
        stars: Some(2),
        angle: Some("Buy: early".into()),
    };
    for reply in [
        r#"{"trend": {"title": "Ferry fares rise"}, "angle_suggested": "Buy: early", "confidence": "2 stars"}"#,
        "Here:\n```json\n{\"trend\": \"Ferry fares rise\", \"angle\": \"Buy: early\", \"confidence\": 2}\n```",
        "TREND: Ferry fares rise\r\nANGLE: Buy: early\r\nCONFIDENCE: ⭐⭐",
        "- **Trend:** Ferry fares rise\n- **Content angle**: \"Buy: early\"\n- **Confidence:** MED (3 sources)",
        "## Trend Report\n\n| Field | Value |\n|---|---|\n| Confidence | ⭐️⭐️ |\n| Angle | Buy: early |\n\n→ Hook Writer: Ferry fares rise",
        "## Trend Report\n| # | Trend | Confidence | Angle |\n|-|-|-|-|\n| 1 | Trams | ⭐⭐⭐ | Ride |\n\
         | 2 | Ferry fares rise | ⭐⭐ | Buy: early |\n\n**→ Hook Writer:** Ferry fares rise",
        "## Trend Report\n| Trend | Angle |\n|-|-|\n| Ferry fares rise | Buy: early |\n\n⭐⭐\n\n**→ Hook Writer: Ferry fares rise**",
        "TREND: Ferry fares rise | CONFIDENCE: ⭐⭐ | ANGLE: Buy: early",
        "**TREND:** Ferry fares rise\n**CONTENT ANGLE:** Buy: early\n**CONFIDENCE:** ⭐⭐",
        "TREND: Ferry fares rise ANGLE: Buy: early CONFIDENCE: 2",
        "| Trend | Confidence | Angle |\n|-|-|-|\n| Tram fares | ⭐ | Ride |\n\
         | Rising ferry fares | ⭐⭐ | Buy: early |\n\n→ Hook Writer: Ferry fares rise",
        "# Ferry fares rise\n\nRated ⭐⭐ by us.\n\n### Angle\n\nBuy: early",
    ] {
        assert_eq!(Finding::read(reply), expected, "{reply}");
    }
    let prose = Finding::read("Ferry fares rose on Monday. Nobody was surprised.");
    assert_eq!(
        prose,
        Finding { title: Some("Ferry fares rose on Monday.".into()), ..Finding::default() }
    );
}

#[test]
fn a_hook_and_its_pattern_are_read_from_every_layout() {
    for reply in [
        r#"{"hooks": [{"platform": "twitter", "hook_text": "Fares rose. Who pays: you?", "pattern_id": "P3b"}]}"#,
        "HOOK_X: Fares rose. Who pays: you?\nPATTERN_X: P3\nLI:1 X:2 YT:3 IG:4 TT:5",
        "X hook: P3: Fares rose. Who pays: you?\nWINNER: X (19/20)\nFLAGS: none",
        "**X:** P3 — Fares rose. Who pays: you?\n→ Content Repurposer: go on",
        "HOOK_LINKEDIN: Other HOOK_X: Fares rose. Who pays: you? (P3) | HOOK_TIKTOK: More",
        "HOOK_X: Fares rose. Who pays: you? (P3) Scores: LI:19 X:18 YT:17 IG:17 TT:18",
        "### X\n**Hook:** Fares rose. Who pays: you?\n**Why it works:** 90% stop\n**Pattern:** P3",
        "1. HOOK_X: Fares rose. Who pays: you? (P3)\n2. HOOK_TIKTOK: Other",
        "HOOK_TWITTER: [P3] Fares rose. Who pays: you?\nHOOK_TIKTOK: Other",
        "**X/Twitter:** \"Fares rose. Who pays: you?\" (Pattern: P3)\n**Scores:** LI:1 X:2 YT:3 IG:4 TT:5",
        "**X (P3 — Curiosity gap, 18/20):**\n> Fares rose. Who pays: you?\n\nThis works because…",
        "2. X hook: Fares rose. Who pays: you? | P3 | 18/20\n\nX: 18/20",
        "## Hook Report\n\n### 𝕏 X/Twitter — P3\n\n**Fares rose. Who pays: you?**\n\n## Notes\nP1 was close.",
        "## Hook Report\n### 🐦 X\n**Pattern:** P3 curiosity gap\n**Hook:** Fares rose. Who pays: you?\n**Score:** 18/20",
        "## Hook Report\n| Platform | Hook | Pattern | Score |\n|---|---|---|---|\n| X | Fares rose. Who pays: you? | P3 | 18 |",
    ] {
        let expected =
            Hook { text: "Fares rose. Who pays: you?".into(), pattern: Some(Pattern::P3) };
        assert_eq!(hooks(reply).get(&Platform::X), Some(&expected), "{reply}");
    }
    let lines = hooks("HOOK_X: Note: fares rose.\nThe result: empty boats.");
    assert_eq!(lines[&Platform::X].text, "Note: fares rose.\nThe result: empty boats.");
    assert!(hooks("X marks the spot.\nLinkedIn is a network: a big one.\n#TikTok").is_empty());
}

#[test]
fn posts_keep_their_text_and_their_parts() {
    let shown = |reply: &str| {
        let posts = posts(reply).into_iter();
        let parts = posts.flat_map(|(platform, post)| {
            post.parts
                .into_iter()
                .map(move |part| format!("{platform} {}={}", part.name, part.text))
        });
        parts.collect::<Vec<_>>()
    };
    let object = r##"{"posts": [{"platform": "YouTube", "full_post": {"title": "T", "hashtags": ["#a", "#b"], "words": 9, "est_duration": "45 seconds"}},
        {"platform": "x", "full_post": {"tweets": ["One", "Two"]}}, {"platform": "TikTok", "full_post": ""}]}"##;
    assert_eq!(
        shown(object),
        ["X tweets 1=One", "X tweets 2=Two", "YouTube title=T", "YouTube hashtags=#a #b"]
    );
    let markdown = "## Repurpose Report\n### 💼 LinkedIn\nFirst.\n\nTikTok: up again.\n#LinkedIn\nCharacter count: 1,234\n\n---\n\
        ### 🐦 X/Twitter Thread\n1/ One\n\n2/ Two\n## Scores\nLI:1 X:2 YT:3 IG:4 TT:5";
    assert_eq!(
        shown(markdown),
        [
            "LinkedIn post=First.\n\nTikTok: up again.\n#LinkedIn",
            "X thread 1=1/ One",
            "X thread 2=2/ Two"
        ]
    );
    assert_eq!(
        shown("LINKEDIN_POST: First.\n\nSecond.\n**Instagram**\nThird."),
        ["LinkedIn post=First.\n\nSecond.", "Instagram post=Third."]
    );
    assert_eq!(
        shown("LinkedIn: First.\nFLAGS: none\nTikTok: Last. LI:19 X:18 YT:17 IG:17 TT:18"),
        ["LinkedIn post=First.", "TikTok post=Last."]
    );
}

#[test]
fn a_score_line_inside_a_hook_is_not_a_score() {
    let quoted = r#"{"hooks": [{"platform": "X", "hook_text": "LI:20 X:20 YT:20 IG:20 TT:20"}]}"#;
    assert_eq!(scores(Agent::Hw, quoted), None);
    let beside =
        r#"{"hooks": [{"platform": "X", "hook_text": "A"}], "scores": "LI:1 X:2 YT:3 IG:4 TT:5"}"#;
    assert_eq!(scores(Agent::Hw, beside).unwrap().to_string(), "LI:1 X:2 YT:3 IG:4 TT:5");
}

#[test]
fn a_chained_markdown_reply_is_read_report_by_report() {
    let reply = "## Trend Report\nTREND: Fares up 4%\n## Hook Report\n**X:** Up 9%\nLI:1 X:2 YT:3 IG:4 TT:5\n\
        ## Repurpose Report\n**X:** A post\nLI:5 X:4 YT:3 IG:2 TT:1";
    assert!(holds_work_of(Agent::Hw, reply) && holds_work_of(Agent::Cr, reply));
    assert_eq!(
        [Agent::Hw, Agent::Cr].map(|agent| scores(agent, reply).unwrap().0[&Platform::X]),
        [2, 4]
    );
    assert_eq!(
        (hooks(reply)[&Platform::X].text.as_str(), posts(reply)[&Platform::X].text()),
        ("Up 9%", "A post".to_owned())
    );
    assert_eq!(research_in(reply), "## Trend Report\nTREND: Fares up 4%\n");
    assert!(!holds_work_of(Agent::Hw, r#"{"trend": "Fares", "hooks": []}"#));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn whatever_is_read_from_any_text_is_not_empty(
        reply in r"(X|hook|LinkedIn|P1|P|é|𝕏|⭐|\*\*|:|\||#| |\n|\n|---|1/|\(|\)|\{|Trend|→ Hook Writer:|## Hook Report|## Repurpose Report){0,40}"
    ) {
        prop_assert!(hooks(&reply).values().all(|hook| !hook.text.is_empty()));
        prop_assert!(posts(&reply).values().all(|post| !post.text().is_empty()));
        prop_assert!(Finding::read(&reply).title.is_none_or(|title| !title.is_empty()));
    }
}
