//! What the person's commands for web carry.

use fleet::caller::Privilege;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        match *self {}
    }

    /// Whether it only lists, and so starts no deckd.
    pub fn is_listing(&self) -> bool {
        match *self {}
    }
}
