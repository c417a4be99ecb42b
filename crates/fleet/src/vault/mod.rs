//! Secrets, and the commands that only the person may let run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A command that waits for the person's confirmation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gated {
    pub project: PathBuf,
}

/// A secret that the person is asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub project: PathBuf,
}
