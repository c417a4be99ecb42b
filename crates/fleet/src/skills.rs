//! Skills from git sources.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Skills that wait for the person's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub project: PathBuf,
}
