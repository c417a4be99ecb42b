//! What `fm navi` carries.

use fleet::caller::Privilege;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::team::Origin;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// As [`crate::Request::Lead`]. The origin's project counts for nothing.
    Start {
        origin: Box<Origin>,
        text: Option<String>,
        asked_at: Timestamp,
    },
    Asks,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Oldest first.
    Asks(Vec<fleet::navi::Ask>),
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        match self {
            Ask::Start { .. } => Some(Privilege::Start),
            Ask::Asks => None,
        }
    }
}
