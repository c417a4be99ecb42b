//! What the person's commands for secrets carry, and the files that deckd and `fm gated` share.

pub mod job;
pub mod sinks;

use std::path::PathBuf;

use fleet::caller::Privilege;
use fleet::request::RequestId;
use fleet::vault::{Secret, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Of one project, or of all.
    List {
        project: Option<PathBuf>,
    },
    Give {
        id: RequestId,
        value: Value,
    },
    Remove {
        project: PathBuf,
        key: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Secrets(Vec<Secret>),
    Given(Box<Secret>),
    /// With those whose sink had something else by now, which is left there.
    Removed {
        left: Vec<Secret>,
    },
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        match self {
            Ask::List { .. } => None,
            Ask::Give { .. } => Some(Privilege::Answer),
            Ask::Remove { .. } => Some(Privilege::Secrets),
        }
    }
}
