//! Budgets.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A request to let agents go on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Raise {
    pub project: Option<PathBuf>,
}
