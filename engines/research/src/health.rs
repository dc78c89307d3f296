//! The engine's part of `status` and `doctor`.

use substrate::document::Format;
use substrate::{Check, Error, Result, Status, View, count};

use crate::{
    config::{Config, has_writer},
    judge::{Judge, nli},
    phases,
    progress::PaperDir,
    roadmap::{self, Entry, Roadmap, Status as Stage},
    ship::{self, Destination},
    source::folder,
    tick,
};

pub fn status(cx: &View, config: &Config) -> Result<Status> {
    let roadmap = Roadmap::load(cx)?;
    let (backlog, mut working, mut awaiting) =
        (roadmap.queue(Stage::Backlog), Vec::new(), Vec::new());
    for entry in roadmap.queue(Stage::InFlight) {
        match PaperDir::of(cx, &entry.slug).progress(cx)? {
            progress if progress.awaits_approval(config.require_approval) => {
                awaiting.push((&entry.slug, progress.caveat()))
            }
            progress => working.push(format!("{}, at its {} phase", entry.slug, progress.phase)),
        }
    }
    let mut status = Status::new(backlog.len() + working.len());
    working.iter().for_each(|paper| status.fact("In flight", paper));
    backlog.iter().take(1).for_each(|entry| status.fact("Next", &entry.slug));
    status.fact("Shipped", count(roadmap.queue(Stage::Shipped).len(), "paper"));

    // A folder that is not mounted has not changed.
    let is_there =
        |root: &&std::path::Path| std::fs::read_dir(root).is_ok_and(|mut all| all.next().is_some());
    if let Some(root) = config.sources.folder.as_deref().filter(is_there) {
        for Entry { slug, .. } in roadmap.queue(Stage::Shipped) {
            let used = PaperDir::of(cx, slug).progress(cx)?.used.into_iter();
            let changed =
                Vec::from_iter(used.filter(|one| one.has_changed(cx, root)).map(|one| one.file));
            if !changed.is_empty() {
                let files = substrate::text::listed(&changed, "and");
                status.fact(
                    "Out of date",
                    format!("{slug}, since {files} changed; `research refresh {slug}` revises it"),
                );
            }
        }
    }

    for (slug, caveat) in awaiting {
        status.awaits(slug, format!("read the draft with `research show {slug}`, then `research approve {slug}` or `research reject {slug}`{caveat}"));
    }
    for entry in roadmap.queue(Stage::Proposed) {
        status.awaits(
            &entry.slug,
            format!(
                "a proposed topic; `research approve {0}` or `research reject {0}`",
                entry.slug
            ),
        );
    }
    for entry in roadmap.queue(Stage::Blocked) {
        let reason = entry.reason.as_deref().unwrap_or("no reason is given");
        let next = phases::unblock(&entry.slug, &PaperDir::of(cx, &entry.slug).progress(cx)?);
        status.fault(&entry.slug, format!("blocked: {reason}. Next: {next}"));
    }
    for entry in backlog.iter().filter(|entry| entry.needs_model && !has_writer(cx)) {
        status.fault(&entry.slug, format!("it {}", tick::wants_model(entry)));
    }
    if !backlog.is_empty() {
        let obstacles = [
            tick::no_repository(cx),
            backlog.iter().find_map(|entry| config.no_sources(Some(entry))),
        ];
        obstacles.into_iter().flatten().for_each(|error| status.fault("", error));
    }
    for problem in &roadmap.problems {
        status.fault(
            "",
            format!("{problem}. Next: correct {}", cx.dir().join(roadmap::FILE).display()),
        );
    }
    match ship::departed(cx, config.push, &roadmap, false) {
        Ok(slugs) => slugs.iter().for_each(|slug| {
            status.fault(slug, format!("it was shipped but is no longer on the branch. Next: restore it, or accept that with `research reject {slug}`"));
        }),
        Err(error) => status.fault("", error),
    }
    Ok(status)
}

pub fn doctor(cx: &View, config: &Config) -> Vec<Check> {
    let roadmap = Roadmap::load(cx).and_then(|roadmap| match roadmap.problems.first() {
        Some(problem) => Err(Error::attention(problem)
            .hint(format!("correct {}", cx.dir().join(roadmap::FILE).display()))),
        None => Ok(count(roadmap.entries().count(), "topic")),
    });
    let mut checks = vec![
        Check::of(
            "commits",
            Destination::find(cx, config.push).and_then(|destination| destination.probe(cx)),
        ),
        Check::of("writer", writer(cx, config)),
        Check::of("roadmap", roadmap),
    ];
    if config.uses_nli(cx) {
        // A brief only quotes, so it leaves the judge nothing to hear.
        let check = nli::check(cx, &config.nli);
        checks.push(if has_writer(cx) { check } else { check.optional() });
    }
    checks.extend(crate::gather::encoder::check(cx, &config.encoder));
    checks.extend(config.no_sources(None).map(|error| Check::failed("sources", &error)));
    checks.extend(config.sources.folder.as_deref().map(|root| sources(cx, root)));
    // Only the settings are checked, since a search may cost money.
    checks.extend(config.sources.providers().into_iter().map(|provider| {
        let address = provider.key(cx).and_then(|_| config.sources.address(provider));
        Check::of("search", address.map(|url| format!("{provider} at {url}")))
    }));
    checks
}

fn writer(cx: &View, config: &Config) -> Result<&'static str> {
    let judge = config.judge(cx);
    if judge == Judge::Model {
        cx.require_model(crate::judge::ROLE)?;
    }
    Ok(match (has_writer(cx), judge) {
        (false, _) => "evidence briefs, with no model",
        (true, Judge::Lexical) => "a model, held to the faithful-text check",
        (true, Judge::Nli) => "a model, held to the faithful-text check and an entailment model",
        (true, Judge::Model) => "a model, held to the faithful-text check and a model judge",
    })
}

fn sources(cx: &View, path: &std::path::Path) -> Check {
    let listing = match folder::list(cx, path) {
        Ok(listing) => listing,
        Err(error) => return Check::failed("sources", &error),
    };
    if listing.files.iter().any(|file| Format::of(file) == Some(Format::Pdf))
        && let Err(error) = substrate::child::locate("pdftotext")
    {
        return Check::warning(
            "sources",
            error.message(),
            "install poppler; until then PDFs are skipped",
        );
    }
    let detail = format!("{} in {}", count(listing.files.len(), "file"), path.display());
    // Pictures and data are named in the log, but are no cause for a warning.
    let is_document = |path: &std::path::Path| {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        substrate::text::is_in("doc docx epub odt rst rtf", &ending) || !path.is_file()
    };
    let skipped = Vec::from_iter(listing.skipped.iter().filter(|one| is_document(&one.path)));
    match skipped.first() {
        _ if listing.files.is_empty() => Check::failed(
            "sources",
            &Error::attention(detail).hint("put Markdown, text, HTML or PDF files there"),
        ),
        Some(first) => Check::warning(
            "sources",
            format!("{detail}, and {} more that are skipped: {first}", skipped.len()),
            "save them as Markdown, text, HTML or PDF",
        ),
        None => Check::ok("sources", detail),
    }
}
