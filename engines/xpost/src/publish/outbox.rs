//! No service at all: each post waits in a file, and a person pastes it into X.

use substrate::View;

use super::{Fault, Publisher, Service, Timing};
use crate::network::Network;

pub struct Outbox;

impl Publisher for Outbox {
    fn name(&self) -> &'static str {
        "outbox"
    }

    fn network(&self) -> Network {
        Network::X
    }

    fn timing(&self) -> Timing {
        Timing::ByHand
    }

    fn connect(&self, _: &View) -> Result<Option<Box<dyn Service>>, Fault> {
        Ok(None)
    }
}
