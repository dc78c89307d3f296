//! Stands in for the network in a build without the feature `nli`.

use super::folder::Folder;
use super::{Odds, Pair};

pub enum Network {}

impl Network {
    pub fn load(folder: &Folder) -> Result<Self, String> {
        Err(format!("this build cannot run {:?}", folder.card.family))
    }

    pub fn threads(&self) -> usize {
        match *self {}
    }

    pub fn odds(&self, _: &Pair) -> Result<Odds, String> {
        match *self {}
    }
}
