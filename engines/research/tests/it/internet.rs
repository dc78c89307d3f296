//! One loopback server that plays the five search providers and the sites that they list.
//!
//! Each provider has the same three documents, on two pages of results.

use serde_json::{Value, json};
use substrate::testing::{Received, Response, Server};

use crate::home::{Home, NOTES};

pub const PROVIDERS: [&str; 5] = ["wikipedia", "arxiv", "openalex", "searxng", "brave"];
const TITLES: [&str; 3] = ["Tides of Fundy", "Tides of the Rance", "Tides and the Moon"];

/// A home with no folder, on which every provider's address is the server's.
pub fn online(server: &Server, search: &str) -> Home {
    let home = Home::new();
    let addresses =
        PROVIDERS.map(|name| format!("sources.{name}_url = \"{}/{name}\"\n", server.url()));
    let rest = format!("repo = {}\nsources.allow_private = true\n", json!(home.site.path()));
    home.config(format!("{}{search}\n{rest}", addresses.concat()));
    home.secrets("BRAVE_API_KEY=brave-key-1234\nOPENALEX_API_KEY=alex-key-1234\n");
    home
}

pub fn text(at: usize) -> String {
    NOTES[at].1.lines().filter(|line| line.ends_with('.')).collect::<Vec<_>>().join(" ")
}

pub fn page(at: usize) -> String {
    format!("<title>{}</title><nav>Sign in</nav><article><p>{}</p></article>", TITLES[at], text(at))
}

/// `found` is false for a search that matches nothing.
pub fn serve(request: &Received, found: bool) -> Response {
    let asked = |name: &str| request.query(name).unwrap_or_default();
    let listed = |page: &str, first: &str, second: &str| match page {
        _ if !found => 0..0,
        page if page == first => 0..2,
        page if page == second => 2..3,
        _ => 0..0,
    };
    let link = |at| json!({ "url": format!("http://{}/page/{at}", request.header("host").unwrap()), "title": "A snippet" });
    let reply = match request.path.as_str() {
        "/wikipedia/w/api.php" if asked("list") == "search" => {
            let hits = listed(&asked("sroffset"), "0", "2");
            let more = (hits.end == 2).then(|| json!({ "sroffset": 2, "continue": "-||" }));
            let hits: Value = hits.map(|at| json!({ "title": TITLES[at], "pageid": at })).collect();
            json!({ "query": { "search": hits }, "continue": more })
        }
        "/wikipedia/w/api.php" => {
            let at = TITLES.iter().position(|title| *title == asked("titles")).unwrap();
            let extract = format!("{}\n\n== See also ==\nSeiche", text(at));
            json!({ "query": { "pages": [{ "title": TITLES[at], "extract": extract }] } })
        }
        "/arxiv/api/query" => {
            // A page is full at ten entries, so the first repeats its two.
            let hits = listed(&asked("start"), "0", "10");
            let entries = hits.clone().cycle().take(if hits.len() == 2 { 10 } else { 1 });
            let entry = |at| (format!("abs/2601.0000{at}v1"), TITLES[at], text(at));
            return atom(entries.map(entry));
        }
        "/openalex/works" if asked("search").contains(['?', '*']) => {
            return Response::json(400, json!({ "error": "Invalid query parameters error." }));
        }
        "/searxng/search"
            if ["accept-encoding", "accept-language"]
                .iter()
                .any(|name| request.header(name).is_none()) =>
        {
            return Response::text(429, "").header("retry-after", "0");
        }
        "/openalex/works" => {
            let hits = listed(&asked("cursor"), "*", "next");
            let meta = json!({ "next_cursor": (hits.end == 2).then_some("next") });
            let bare = json!({ "id": "https://openalex.org/W9", "title": null, "abstract_inverted_index": null });
            let works = hits.map(|at| work(at, TITLES[at], &text(at)));
            json!({ "meta": meta, "results": works.chain([bare]).collect::<Value>() })
        }
        "/searxng/search" => {
            json!({ "results": listed(&asked("pageno"), "1", "2").map(link).collect::<Value>() })
        }
        "/brave/res/v1/web/search" => match listed(&asked("offset"), "0", "1") {
            _ if request.header("x-subscription-token") != Some("brave-key-1234") => {
                return Response::text(422, "");
            }
            hits if hits.is_empty() => json!({ "type": "search" }),
            hits => json!({ "web": { "results": hits.map(link).collect::<Value>() } }),
        },
        path => {
            return match path.strip_prefix("/page/") {
                Some(at) => Response::bytes(200, "text/html", page(at.parse().unwrap())),
                None => Response::text(404, ""),
            };
        }
    };
    Response::json(200, reply)
}

/// Each entry is a path on arXiv, a title and a summary.
pub fn atom(entries: impl Iterator<Item = (String, &'static str, String)>) -> Response {
    let entry = |(path, title, summary)| {
        format!(
            "<entry><id>http://arxiv.org/{path}</id><title>{title}</title><summary>\n {summary}</summary>\
             <published>2026-01-02T00:00:00Z</published><author><name>Harbour Board</name></author></entry>"
        )
    };
    let entries: String = entries.map(entry).collect();
    let feed = format!("<feed xmlns=\"http://www.w3.org/2005/Atom\">{entries}</feed>");
    Response::bytes(200, "application/atom+xml", feed)
}

pub fn work(at: usize, title: &str, text: &str) -> Value {
    let mut index = std::collections::BTreeMap::<String, Vec<usize>>::new();
    for (place, word) in text.split(' ').enumerate() {
        index.entry(word.to_owned()).or_default().push(place);
    }
    json!({
        "id": format!("https://openalex.org/W{at}"),
        "doi": format!("https://doi.org/10.5555/{at}"),
        "title": title,
        "publication_date": "2026-01-02",
        "authorships": [{ "author": { "display_name": "Harbour Board" } }],
        "abstract_inverted_index": index,
    })
}

/// A PDF of one page. `trailer` goes into its trailer's dictionary.
pub fn pdf(text: &str, trailer: &str) -> String {
    let lines: String = text.split_inclusive(". ").map(|line| format!("({line}) Tj T* ")).collect();
    let content = format!("BT /F 8 Tf 10 TL 20 700 Td {lines}ET");
    format!(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
         2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
         3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R\
         /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n\
         4 0 obj <</Length {}>> stream\n{content}\nendstream endobj\n\
         trailer <</Root 1 0 R/Size 5{trailer}>>\n%%EOF\n",
        content.len()
    )
}
