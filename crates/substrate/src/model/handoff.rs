//! The `files` provider: a request is a file, and a person or an agent saves the reply beside it.

use std::collections::BTreeSet;
use std::sync::PoisonError;
use std::time::Duration;

use serde_json::Value;

use super::Client;
use super::call::Call;
use super::journal::{self, REPLY, REQUEST, Receipt};
use super::provider::Completion;
use super::reply::{Flaw, Shape, without_thinking};
use crate::text::decode::{TEXT_LIMIT, decode};
use crate::{Error, Event, Result, count, files, store::EventKind, system::secret::without_keys};

/// Turns a finished reply into a receipt, which then stands for both files.
pub(super) fn collect(cx: &Client, call: &Call) -> Result<Option<Receipt>> {
    let Some(Ok(text)) = saved_reply(cx, call)? else {
        return Ok(None);
    };
    let completion = Completion { text, ..Completion::default() };
    let receipt = Receipt::new(call, completion, Duration::ZERO, cx.now());
    cx.update(|tx| {
        tx.remove(journal::path(&call.id, REQUEST));
        tx.remove(journal::path(&call.id, REPLY));
        receipt.store(tx, call)
    })?;
    Ok(Some(receipt))
}

/// The reply, or why it looks half saved; `None` if there is no file.
fn saved_reply(cx: &Client, call: &Call) -> Result<Option<Result<String, Flaw>>> {
    let path = cx.dir().join(journal::path(&call.id, REPLY));
    Ok(files::read_if_present(&path, TEXT_LIMIT)?.map(|bytes| {
        let text = decode(&bytes).map_err(|cause| Flaw::Wrong(cause.to_string()))?.text;
        let flaw = match without_thinking(&text) {
            Ok(reply) if call.request.schema.is_some() => Value::read(reply, &Value::Null).err(),
            other => other.err(),
        };
        match flaw {
            Some(flaw @ Flaw::Unfinished(_)) => Err(flaw),
            _ => Ok(text),
        }
    }))
}

/// Writes the requests that are not there yet, each with the event that led to it, and returns
/// the error that names them all.
pub(super) fn post(cx: &Client, calls: &[(&Call, Option<&Event>)]) -> Error {
    write(cx, calls).and_then(|()| waiting(cx, calls)).unwrap_or_else(|error| error)
}

fn write(cx: &Client, calls: &[(&Call, Option<&Event>)]) -> Result<()> {
    let mut wanted = cx.calls.wanted.lock().unwrap_or_else(PoisonError::into_inner);
    wanted.extend(calls.iter().map(|(call, _)| call.id.clone()));
    cx.update(|tx| {
        let mut units = BTreeSet::new();
        for (call, reason) in calls {
            let (path, unit) = (journal::path(&call.id, REQUEST), &call.request.unit);
            if tx.read(&path)?.is_some() {
                continue;
            }
            reason.iter().for_each(|&reason| tx.log(reason.clone()));
            tx.log(Event::new(
                EventKind::Requested,
                call.request.subject(),
                format!("{}, {}", call.request.who(), path.display()),
            ));
            tx.write(path, without_keys(&call.prompt()));
            units.insert(unit);
        }
        // The work has moved on, so what this run has not asked for will never be read.
        units
            .into_iter()
            .try_for_each(|unit| journal::withdraw(tx, unit, |id| !wanted.contains(id)).map(drop))
    })
}

fn waiting(cx: &Client, calls: &[(&Call, Option<&Event>)]) -> Result<Error> {
    const MOST_NAMED: usize = 3;
    // A reply that is half saved is named first.
    let mut names = BTreeSet::new();
    for (call, _) in calls {
        let path = cx.dir().join(journal::path(&call.id, REQUEST)).display().to_string();
        names.insert(match saved_reply(cx, call)? {
            Some(Err(reason)) => (0, format!("{path} (its reply looks half saved: {reason})")),
            _ => (1, path),
        });
    }
    let (what, hint) = match calls {
        [(call, _)] => {
            ("a reply to".to_owned(), format!("save the answer beside it as {}{REPLY}", call.id))
        }
        _ => (
            format!("replies to {}:", count(names.len(), "request")),
            format!("save the answer to each ID{REQUEST} beside it as ID{REPLY}"),
        ),
    };
    let others = names.len().saturating_sub(MOST_NAMED);
    let others = (others > 0).then(|| format!("{others} more there, which `status` lists"));
    let names = names.into_iter().take(MOST_NAMED).map(|(_, name)| name).chain(others);
    let names = names.collect::<Vec<_>>().join(" and ");
    Ok(Error::waiting(format!("waiting for {what} {names}"))
        .hint(format!("{hint}; the next run goes on")))
}
