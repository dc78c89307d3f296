//! `refresh`: puts a shipped paper back in flight, to be gathered again and revised.

use substrate::{Context, Error, Event, Reply, Result, model};

use crate::config::has_writer;
use crate::events::EventKind;
use crate::progress::PaperDir;
use crate::roadmap::{Entry, Roadmap, Status};

pub fn run(cx: &Context, name: &str) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Entry { slug, status, .. } = roadmap.require(name)?.clone();
        if status != Status::Shipped {
            return Err(Error::usage(format!("only a shipped paper can be refreshed, and the status of {slug} is {status}"))
                .hint(format!("see where it stands with `research show {slug}`")));
        }
        let shipped = PaperDir::of_shipped(cx, &slug);
        if !shipped.dossier_path().exists() || !shipped.draft_path().exists() {
            return Err(Error::attention(format!("the dossier or the draft of {slug} is not in this home"))
                .hint(format!("restore {}, or add the topic with another --slug", shipped.dossier_path().display())));
        }
        if shipped.has_manuscript() && !has_writer(cx) {
            return Err(Error::usage(format!("a model wrote {slug}, and none is set to revise it"))
                .hint("name one with `research init --set model=…`"));
        }
        shipped.begin_refresh(tx)?;
        tx.reset_attempts(slug.as_str())?;
        model::ask_afresh(tx, slug.as_str())?;
        roadmap.change(&slug, |entry| entry.status = Status::InFlight);
        tx.log(Event::new(EventKind::Refreshed, &slug, "its sources will be gathered again"));
        roadmap.save(tx)?;
        Ok(Reply::done(format!("Refreshing {slug}. Next: `research tick` revises it, and it then waits for your approval.")))
    })
}
