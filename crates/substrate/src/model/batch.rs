//! Takes a batch of requests to their answers.
//!
//! Worker threads only send. Reserving, storing, checking and deciding to ask again all happen on
//! the engine's thread, and whatever is ready at one moment shares one write to disk.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::budget::Ledger;
use super::call::Call;
use super::failure::BadReply;
use super::journal::{self, Generations, Receipt};
use super::provider::{Charge, Completion, Fault, Route, Stop, refused};
use super::reply::{Flaw, without_thinking};
use super::{Answer, Client, Model, Request, Shape, Usage, handoff};
use crate::{Error, ErrorKind, Event, Progress, Result, count, net, store::EventKind};

/// Reads and checks the reply to the request at an index, given its schema.
type Reader<'a, U> = &'a mut dyn FnMut(usize, &str, &Value) -> Result<U, Flaw>;

/// How often a wait for a retry looks at the deadline and SIGTERM.
const POLL: Duration = Duration::from_millis(200);

/// `checkpoint` says whether another call may start. The caller holds `tick.lock`.
pub(crate) fn ask_all<T: Shape, U, E: Display>(
    cx: &Client,
    checkpoint: &dyn Fn() -> Result<()>,
    requests: &[Request],
    mut check: impl FnMut(usize, T) -> Result<U, E>,
) -> Vec<Result<Answer<U>>> {
    let (schema, generations) = (T::schema(), cx.load::<Generations>());
    let calls = requests.iter().map(|request| {
        let schema = request.schema.clone().or_else(|| schema.clone());
        let generation = generations.as_ref().map_err(Error::clone)?.of(&request.unit);
        cx.after_cut_offs(cx.call(Request { schema, ..request.clone() }, generation)?)
    });
    run(cx, checkpoint, calls.collect(), &mut |index, reply, schema| {
        check(index, T::read(reply, schema)?).map_err(|why| Flaw::Wrong(why.to_string()))
    })
}

fn run<U>(
    cx: &Client,
    checkpoint: &dyn Fn() -> Result<()>,
    calls: Vec<Result<Call>>,
    read: Reader<U>,
) -> Vec<Result<Answer<U>>> {
    let (jobs, answers) = Default::default();
    let mut batch =
        Batch { cx, checkpoint, read, jobs, answers, answered: Vec::new(), progress: None };
    for (index, call) in calls.into_iter().enumerate() {
        match call {
            Ok(call) => drop(batch.jobs.insert(index, Job::new(call))),
            Err(error) => drop(batch.answers.insert(index, Err(error))),
        }
    }
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            batch.use_receipts();
            for (index, call, route) in batch.reserve() {
                let sender = sender.clone();
                let span = tracing::info_span!("call", who = call.who(), id = call.id);
                scope.spawn(move || {
                    let started = Instant::now();
                    let result = span.in_scope(|| route.send(&call));
                    let _ = sender.send(Outcome { index, result, took: started.elapsed() });
                });
            }
            let Some(patience) = batch.patience() else { break };
            let first = outcomes.recv_timeout(patience).ok();
            batch.settle(first.into_iter().chain(outcomes.try_iter()).collect());
        }
    });
    let unanswered: Vec<_> =
        batch.jobs.values().map(|job| (&job.call, job.reasons.last())).collect();
    if !unanswered.is_empty() {
        let waiting = handoff::post(cx, &unanswered);
        batch.fail_queued(|_| true, &waiting);
    }
    batch.answers.into_values().collect()
}

struct Batch<'a, U> {
    cx: &'a Client<'a>,
    checkpoint: &'a dyn Fn() -> Result<()>,
    read: Reader<'a, U>,
    /// Each request is in one of these two, under its index.
    jobs: BTreeMap<usize, Job>,
    answers: BTreeMap<usize, Result<Answer<U>>>,
    /// The requests that a provider has replied to, and whose prefixes it has therefore cached.
    answered: Vec<Request>,
    progress: Option<Progress>,
}

/// A request that has no answer yet.
struct Job {
    call: Call,
    state: State,
    retries: u32,
    /// Why this call follows others. They are logged with its receipt, so that the ticks of an
    /// outage do not each log the same again.
    reasons: Vec<Event>,
    usage: Usage,
    duration: Duration,
}

enum State {
    Queued { until: Instant },
    Sent { day: String },
}

struct Outcome {
    index: usize,
    result: Result<Completion, Fault>,
    took: Duration,
}

impl Job {
    fn new(call: Call) -> Self {
        let state = State::Queued { until: Instant::now() };
        Self {
            call,
            state,
            retries: 0,
            reasons: Vec::new(),
            usage: Usage::default(),
            duration: Duration::ZERO,
        }
    }

    fn is_sent(&self) -> bool {
        matches!(self.state, State::Sent { .. })
    }

    /// When it may be sent; never, if it has been or is for a person.
    fn due(&self) -> Option<Instant> {
        match self.state {
            State::Queued { until } if self.call.endpoint.model != Model::Files => Some(until),
            _ => None,
        }
    }

    /// Follows the stored replies as far as they go. `None` means that a call is needed.
    fn replay<U>(
        &mut self,
        cx: &Client,
        index: usize,
        read: Reader<U>,
    ) -> Result<Option<Answer<U>>> {
        let mut refusal = None;
        loop {
            let receipt =
                match cx.load_at::<Receipt>(journal::path(&self.call.id, journal::RECEIPT))? {
                    None if self.call.endpoint.model == Model::Files => {
                        handoff::collect(cx, &self.call)?
                    }
                    stored => stored,
                };
            let Some(receipt) = receipt else {
                if self.call.number == 1 {
                    self.call.check_size()?;
                }
                // A refusal is not asked again, though an answer stored after one is used.
                return refusal.map_or(Ok(None), Err);
            };
            self.usage += receipt.usage;
            self.duration =
                self.duration.saturating_add(Duration::from_millis(receipt.duration_ms));
            let text = without_thinking(&receipt.reply);
            let schema = self.call.request.schema.as_ref().unwrap_or(&Value::Null);
            let reason = match (receipt.stop, text.clone()) {
                (Stop::CutOff, _) => "it was cut off at the length limit".to_owned(),
                (Stop::Refused, _) => "the model refused the request".to_owned(),
                (Stop::OffSchema, _) => "it did not keep to the schema".to_owned(),
                (Stop::Done, Err(flaw)) => flaw.to_string(),
                (Stop::Done, Ok(text)) => match read(index, text, schema) {
                    Ok(value) => return Ok(Some(self.answer(value, text))),
                    Err(flaw) => flaw.to_string(),
                },
            };
            let cut_off = receipt.stop == Stop::CutOff;
            refusal = (receipt.stop == Stop::Refused).then(|| refused(&self.call, &receipt.notes));
            if self.call.number >= self.call.request.tries {
                let calls = count(self.call.number as usize, "call");
                let remedy = if cut_off {
                    ", which `max_output_tokens` can raise and a lower `thinking` spares"
                } else {
                    ""
                };
                let message = format!("no usable reply in {calls}: {reason}{remedy}");
                return Err(refusal.unwrap_or(Error::of_reply(BadReply::Unusable, message)));
            }
            let detail = format!("{}: {reason}", self.call.request.who());
            self.reasons =
                vec![Event::new(EventKind::AskedAgain, self.call.request.subject(), detail)];
            self.call = self.call.again(text.unwrap_or_default(), &reason, cut_off);
            self.retries = 0;
        }
    }

    fn answer<U>(&self, value: U, text: &str) -> Answer<U> {
        let (model, calls) = (self.call.endpoint.model.clone(), self.call.number);
        Answer {
            value,
            text: text.to_owned(),
            model,
            usage: self.usage,
            duration: self.duration,
            calls,
        }
    }
}

impl<U> Batch<'_, U> {
    fn use_receipts(&mut self) {
        for index in self.indices(|job| !job.is_sent()) {
            let Some(job) = self.jobs.get_mut(&index) else { continue };
            if let Some(result) = job.replay(self.cx, index, self.read).transpose() {
                self.close(index, result);
            }
        }
    }

    /// Charges the budget for as many calls as may start now, and returns them.
    fn reserve(&mut self) -> Vec<(usize, Call, Route)> {
        // A run's first call always goes, so that every tick makes progress.
        if self.jobs.values().any(|job| job.due().is_some())
            && self.cx.calls.any_sent.load(Relaxed)
            && let Err(stop) = (self.checkpoint)()
        {
            self.fail_queued(|job| job.due().is_some(), &stop);
        }
        self.try_reserve().unwrap_or_else(|error| {
            self.fail_queued(|_| true, &error);
            Vec::new()
        })
    }

    fn try_reserve(&mut self) -> Result<Vec<(usize, Call, Route)>> {
        let (now, day) = (Instant::now(), self.cx.now().day());
        let due = self.indices(|job| job.due().is_some_and(|due| due <= now));
        if due.is_empty() {
            return Ok(Vec::new());
        }
        // A change that a full disk held up has a ledger staged, which this must not write over.
        self.cx.recover()?;
        // Only the holder of the tick lock writes the ledger, so it cannot change meanwhile.
        let mut ledger: Ledger = self.cx.load()?;
        let mut starting: Vec<(usize, Call, Route)> = Vec::new();
        for index in due {
            let Some(Job { call, .. }) = self.jobs.get(&index) else { continue };
            let sent = self.jobs.values().filter(|job| job.is_sent()).map(|job| &job.call);
            let busy: Vec<_> = sent.chain(starting.iter().map(|(_, call, _)| call)).collect();
            let local = call.endpoint.local;
            let alike = busy.iter().filter(|other| other.endpoint.local == local).count();
            let twin = busy.iter().any(|other| other.id == call.id);
            // A cache entry exists only once a first reply has begun.
            let is_cold = busy.iter().any(|other| call.shares_a_cache_with(&other.request))
                && !self.answered.iter().any(|other| call.shares_a_cache_with(other));
            if twin || is_cold || alike >= self.cx.settings.parallel_calls(local) {
                continue;
            }
            let admitted = Route::open(self.cx, &call.endpoint).and_then(|route| {
                self.cx.settings.check_priced(&call.endpoint)?;
                self.cx.settings.budget.admit(ledger.on(&day), call.most()).map(|()| route)
            });
            match admitted {
                Ok(route) => {
                    ledger.correct(&day, Usage::default(), call.most());
                    starting.push((index, call.clone(), route));
                }
                // The calls in flight will give back what they do not use.
                Err(error) if error.kind() == ErrorKind::Waiting && !busy.is_empty() => {}
                Err(error) => self.close(index, Err(error)),
            }
        }
        let Some((_, first, _)) = starting.first() else { return Ok(starting) };
        ledger.replace_in(self.cx.dir())?;
        self.cx.calls.any_sent.store(true, Relaxed);
        let label = format!("Asking {} about {}", first.who(), first.request.subject());
        self.progress.get_or_insert_with(|| Progress::new(label, self.jobs.len() as u64));
        for (index, ..) in &starting {
            self.jobs.entry(*index).and_modify(|job| job.state = State::Sent { day: day.clone() });
        }
        Ok(starting)
    }

    /// How long to wait for a reply before looking again; `None` when there is nothing to wait for.
    fn patience(&self) -> Option<Duration> {
        let now = Instant::now();
        let next = self.jobs.values().filter_map(Job::due).filter(|due| *due > now).min();
        if self.jobs.values().any(Job::is_sent) {
            return Some(next.map_or(POLL, |due| POLL.min(due - now)));
        }
        let next = self.jobs.values().filter_map(Job::due).min()?;
        Some(POLL.min(next.saturating_duration_since(now)))
    }

    /// Stores the receipts, corrects the ledger, and retries or reports the faults.
    fn settle(&mut self, outcomes: Vec<Outcome>) {
        let (mut charges, mut receipts, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for Outcome { index, result, took } in outcomes {
            let Some(job) = self.jobs.get_mut(&index) else { continue };
            let queued = State::Queued { until: Instant::now() };
            let State::Sent { day } = std::mem::replace(&mut job.state, queued) else { continue };
            match result {
                Ok(completion) => {
                    let receipt = Receipt::new(&job.call, completion, took, self.cx.now());
                    charges.push((day, job.call.most(), receipt.usage));
                    self.answered.push(job.call.request.clone());
                    receipts.push((std::mem::take(&mut job.reasons), receipt, job.call.clone()));
                }
                Err(fault) => {
                    let most = job.call.most();
                    let used = match fault.charge {
                        Charge::Nothing => Usage::default(),
                        Charge::Prompt => Call { max_output_tokens: 0, ..job.call.clone() }.most(),
                        Charge::Most => most,
                    };
                    charges.push((day, most, used));
                    faults.push((index, fault));
                }
            }
        }
        if !charges.is_empty() {
            let stored = self.cx.update(|tx| {
                let mut ledger: Ledger = tx.load()?;
                charges
                    .iter()
                    .for_each(|(day, reserved, used)| ledger.correct(day, *reserved, *used));
                for (reasons, receipt, call) in receipts {
                    reasons.into_iter().for_each(|reason| tx.log(reason));
                    receipt.store(tx, &call)?;
                }
                tx.save(&ledger)
            });
            if let Err(error) = stored {
                return self.fail_queued(|_| true, &error);
            }
        }
        // A reply in hand is used even if its model has just failed another call.
        self.use_receipts();
        for (index, fault) in faults {
            self.recover(index, fault);
        }
    }

    fn recover(&mut self, index: usize, fault: Fault) {
        let Some(job) = self.jobs.get_mut(&index) else { return };
        let allowed = if job.call.request.retries { self.cx.settings.retries() } else { 0 };
        let wait = net::backoff(job.retries, fault.retry_after);
        if let Some(wait) = wait.filter(|_| fault.passing && job.retries < allowed) {
            let (who, cause) = (job.call.who(), fault.error.message());
            let detail = format!("{who} after {:.1} s: {cause}", wait.as_secs_f32());
            job.reasons.push(Event::new(EventKind::Retried, job.call.request.subject(), detail));
            job.state = State::Queued { until: Instant::now() + wait };
            job.retries += 1;
            return;
        }
        // What has not been sent to a failing model would fail too, and waits for the next run.
        let endpoint = job.call.endpoint.clone();
        let error = match job.retries {
            0 => fault.error,
            retries => fault.error.context(format!("tried {} times", retries + 1)),
        };
        self.close(index, Err(error.clone()));
        if !fault.this_call_only {
            self.fail_queued(|job| job.call.endpoint.is_same_as(&endpoint), &error);
        }
    }

    fn fail_queued(&mut self, which: impl Fn(&Job) -> bool, error: &Error) {
        for index in self.indices(|job| !job.is_sent() && which(job)) {
            self.close(index, Err(error.clone()));
        }
    }

    fn close(&mut self, index: usize, result: Result<Answer<U>>) {
        let Some(Job { call, .. }) = self.jobs.remove(&index) else { return };
        let result = result.map_err(|error| match error.kind() {
            ErrorKind::Deadline | ErrorKind::Waiting => error,
            _ => error.context(call.who()),
        });
        self.answers.insert(index, result.map_err(|error| error.about(call.request.subject())));
        self.progress.iter().for_each(|progress| progress.advance(1));
    }

    fn indices(&self, which: impl Fn(&Job) -> bool) -> Vec<usize> {
        self.jobs.iter().filter(|(_, job)| which(job)).map(|(index, _)| *index).collect()
    }
}
