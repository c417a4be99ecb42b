//! What the person's commands for checklists, marks and images carry.

use std::path::PathBuf;

use fleet::caller::Privilege;
use fleet::notes::Notes;
use serde::{Deserialize, Serialize};

/// Each is for the project with this main checkout, or for all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    List(Option<PathBuf>),
    ClearMarks(Option<PathBuf>),
}

pub type Reply = Vec<Notes>;

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        match self {
            Ask::List(_) => None,
            Ask::ClearMarks(_) => Some(Privilege::Review),
        }
    }
}
