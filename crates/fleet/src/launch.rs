//! How a process is to be started.

use serde::{Deserialize, Serialize};

use crate::OsText;

/// The keeper reads this, so it only ever gains fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub program: OsText,
    /// Starting with the program's name as it was typed.
    pub args: Vec<OsText>,
    pub cwd: OsText,
    pub env: Vec<(OsText, OsText)>,
    pub umask: u32,
    pub nice: i32,
    /// The soft and hard value of each resource limit, in the order that the system numbers them.
    pub limits: Vec<(u64, u64)>,
}

impl Launch {
    pub fn move_to(&mut self, dir: &std::path::Path) {
        self.cwd = dir.into();
        self.env.retain(|(name, _)| **name != *"PWD");
        self.env.push(("PWD".into(), dir.into()));
    }

    pub fn variable(&self, wanted: &str) -> Option<&OsText> {
        self.env.iter().find(|(name, _)| **name == *wanted).map(|(_, value)| value)
    }
}
