//! The calendar page, as Chromium shows it.

use substrate::testing::Run;

use crate::site::{Site, paper};

/// Loads the page in frames of two widths, presses a button in each, and prints what it found.
const PROBE: &str = r#"<!doctype html><meta charset="utf-8"><pre></pre>
<iframe src="home/state/xpost/calendar.html" width="1280"></iframe>
<iframe src="home/state/xpost/calendar.html" width="360"></iframe>
<script>
  onload = () => {
    const found = [...document.querySelectorAll("iframe")].map(({ contentWindow: page }) => {
      const all = (selector) => [...page.document.querySelectorAll(selector)];
      let copied;
      Object.defineProperty(page.navigator, "clipboard", { value: { writeText: (text) => { copied = text; } } });
      all("li button")[0].click();
      const root = page.document.documentElement;
      return { parts: all(".text").map((part) => part.textContent), copied, images: all("img").length, overflows: root.scrollWidth > root.clientWidth };
    });
    document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify(found));
  };
</script>"#;

#[test]
fn the_page_shows_and_copies_each_part_as_text_at_desktop_and_phone_widths() {
    let site = Site::new(1, "");
    let awkward = format!("`<img src=a>` \"tides\" {}", "w".repeat(70));
    site.repo.commit_paper(
        "awkward",
        paper(2).replace("Newlyn", &awkward).replace("Tides at", "<img src=b> at"),
    );
    site.settle();
    site.xpost("calendar").says("calendar.html");
    let parts = [site.parts("awkward"), site.parts("gauge-1")].concat();
    assert!(parts.concat().contains("<img src=a>"));

    let mut browser = site.sealed(substrate::testing::browser());
    browser.env("PATH", std::env::var_os("PATH").unwrap()).env_remove("TMPDIR");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    browser
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .arg(format!("--user-data-dir={}", site.path("browser").display()));
    let is_root = std::os::unix::fs::MetadataExt::uid(&site.root().metadata().unwrap()) == 0;
    browser.args(is_root.then_some("--no-sandbox")).arg(site.write("probe.html", PROBE));
    let dom = Run::of(browser, "").ok().stdout;

    let encoded = dom.split("<pre>").nth(1).unwrap().split("</pre>").next().unwrap();
    let carrier = substrate::net::Url::parse(&format!("about:blank?found={encoded}")).unwrap();
    let found: serde_json::Value =
        serde_json::from_str(&carrier.query_pairs().next().unwrap().1).unwrap();
    let expected =
        serde_json::json!({ "parts": parts, "copied": parts[0], "images": 0, "overflows": false });
    assert_eq!(found, serde_json::json!([expected, expected]));
}
