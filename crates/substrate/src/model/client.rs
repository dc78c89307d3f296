//! The models of one run: which one answers a role, and what has been asked so far.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::call::{self, Call};
use super::journal::{self, Finished, Receipt};
use super::provider::Stop;
use super::{Model, ModelSettings, Request, Usage};
use crate::{Error, Instance, Result};

/// What this run has asked so far.
#[derive(Default)]
pub(crate) struct Calls {
    pub(super) any_sent: AtomicBool,
    /// The ids of its `files` requests.
    pub(super) wanted: Mutex<BTreeSet<String>>,
}

/// All that a model call needs of the engine.
pub(crate) struct Client<'a> {
    pub instance: &'a Instance,
    pub settings: &'a ModelSettings,
    pub roles: &'static [&'static str],
    pub calls: &'a Calls,
}

impl Deref for Client<'_> {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        self.instance
    }
}

impl Client<'_> {
    pub fn model(&self, role: &str) -> Result<Model> {
        let endpoint = self.settings.endpoint(role, None);
        endpoint.map(|endpoint| endpoint.model).ok_or_else(|| self.no_model(role))
    }

    pub fn room(&self, request: &Request) -> Result<usize> {
        Ok(self.call(request.clone(), 0)?.room())
    }

    pub fn most(&self, request: &Request) -> Result<Usage> {
        Ok(self.after_cut_offs(self.call(request.clone(), 0)?)?.most())
    }

    pub fn spent_on(&self, unit: &str) -> Result<Usage> {
        let mut total = Usage::default();
        self.receipts(&call::prefix(unit))?.iter().for_each(|receipt| total += receipt.usage);
        Ok(total)
    }

    /// Removes the receipts of work that finished more than `keep_calls_days` ago.
    pub fn prune(&self, is_clock_right: impl FnOnce() -> bool) -> Result<()> {
        let time = self.now().minus(self.settings.keep_calls());
        if !self.load::<Finished>()?.any_before(time) || !is_clock_right() {
            return Ok(());
        }
        self.update(|tx| journal::prune(tx, time))
    }

    pub(super) fn call(&self, request: Request, generation: u32) -> Result<Call> {
        let endpoint = self.settings.endpoint(&request.role, request.model.as_ref());
        let endpoint = endpoint.ok_or_else(|| self.no_model(&request.role))?;
        Ok(Call::first(request, endpoint, generation))
    }

    /// An engine that counts its own attempts gets twice the room after each cut-off reply too.
    pub(super) fn after_cut_offs(&self, call: Call) -> Result<Call> {
        const MOST_DOUBLINGS: usize = 2;
        if !call.is_a_repeat() {
            return Ok(call);
        }
        let earlier = self.receipts(&call.role_prefix())?;
        let cut_off = earlier.iter().filter(|receipt| receipt.stop == Stop::CutOff);
        Ok(call.doubled(cut_off.take(MOST_DOUBLINGS).count() as u32))
    }

    fn receipts(&self, prefix: &str) -> Result<Vec<Receipt>> {
        let names = journal::names(self.dir(), prefix)?;
        let ids = names.iter().filter_map(|name| name.strip_suffix(journal::RECEIPT));
        ids.filter_map(|id| self.load_at(journal::path(id, journal::RECEIPT)).transpose()).collect()
    }

    fn no_model(&self, role: &str) -> Error {
        Error::attention(format!("the role `{role}` needs a model, and none is set"))
            .hint(line_to_add(self))
    }
}

/// Suggests what this machine seems to have. Finding it is no consent to use it.
pub(super) fn line_to_add(cx: &Instance) -> String {
    let has = |program| crate::child::locate(program).is_ok();
    let is_set = |name| std::env::var_os(name).is_some() || cx.secrets.is_saved(name);
    let example = match () {
        () if is_set("ANTHROPIC_API_KEY") => "anthropic:NAME",
        () if is_set("OPENAI_API_KEY") => "openai:NAME",
        () if has("claude") => "claude-cli",
        () if has("ollama") => "ollama:NAME",
        () => "anthropic:NAME",
    };
    let config = cx.dir().join("config.toml");
    let first =
        if config.exists() { String::new() } else { format!("run `{} init` and ", cx.name()) };
    format!(
        "{first}add a line such as `model = \"{example}\"` to {}, whose comments list the choices",
        config.display()
    )
}
