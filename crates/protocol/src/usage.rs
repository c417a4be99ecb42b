//! What the person's commands for usage carry.

use fleet::caller::Privilege;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Show,
    Resume,
}

/// From before a `Resume`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub standing: fleet::usage::Standing,
    /// How many sessions wait to be continued.
    pub waiting: usize,
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        matches!(self, Ask::Resume).then_some(Privilege::Budgets)
    }
}

/// The time of a reset, which is at most a week away.
pub fn clock(at: jiff::Timestamp) -> String {
    crate::local(at).strftime("%a %H:%M").to_string()
}
