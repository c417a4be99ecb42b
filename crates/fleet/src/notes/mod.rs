//! What a project shows the person beside its orders. None of it waits for an answer.

mod acts;
pub mod recall;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::acts::image_ending;
use crate::memory::EditId;
use crate::numbered::numbered_id;
use crate::team::{OrderId, TaskId};

numbered_id!(ImageId, 'F', "an image's id looks like F12; `fm image ls` lists them");

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// Its key in the store.
    pub key: u64,
    pub project: PathBuf,
    pub checklist: Vec<Item>,
    /// The highest id that an item has had.
    pub last_item: u64,
    /// Those that the person has not seen, oldest first.
    pub marks: Vec<Mark>,
    /// Oldest first.
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: u64,
    pub text: String,
    pub state: ItemState,
    pub pr: Option<String>,
    pub task: Option<TaskId>,
    pub order: Option<OrderId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    #[default]
    Todo,
    Doing,
    Done,
}

/// Something that is worth a look. It makes no notification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub at: Timestamp,
    /// One line, in an agent's words.
    pub text: String,
    /// The change to memory that it tells of, which can be undone. A nudge has none.
    pub edit: Option<EditId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub id: ImageId,
    pub at: Timestamp,
    /// The name of the file that it is a copy of.
    pub name: String,
    /// fm's copy.
    pub path: PathBuf,
    pub order: Option<OrderId>,
    pub task: Option<TaskId>,
}

impl ItemState {
    pub fn word(self) -> &'static str {
        match self {
            ItemState::Todo => "todo",
            ItemState::Doing => "doing",
            ItemState::Done => "done",
        }
    }
}

impl Item {
    pub fn links(&self) -> Vec<String> {
        [self.order.map(String::from), self.task.map(String::from), self.pr.clone()]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn line(&self) -> String {
        let links = Some(self.links().join(", ")).filter(|it| !it.is_empty());
        let links = links.map(|it| format!(" ({it})")).unwrap_or_default();
        crate::text::one_line(&format!("{} {}: {}{links}", self.id, self.state.word(), self.text))
    }
}

impl Mark {
    /// A nudge is shown for a day, and a change to memory until it is seen.
    pub fn is_shown(&self, now: Timestamp) -> bool {
        self.edit.is_some() || now.duration_since(self.at).as_hours() < 24
    }
}
