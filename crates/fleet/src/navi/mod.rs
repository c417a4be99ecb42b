//! The Navi: one assistant above all projects. Its messages to their leads are *asks*.

pub mod chat;
pub mod projects;
#[cfg(test)]
mod tests;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::numbered::numbered_id;
use crate::team::OrderId;
use crate::train::ChangeId;

numbered_id!(AskId, 'N', "the id of a message of the Navi's looks like N3");

/// To one project, within [`RATE_SPAN`].
const MAX_SENT: usize = 10;
const RATE_SPAN: SignedDuration = SignedDuration::from_mins(10);
/// That one project's lead has yet to read.
const MAX_UNREAD: usize = 20;
/// Asks in a row, each made on news of the one before, with no word from the person between them.
const MAX_ROUNDS: u32 = 4;
/// Beyond this many, the oldest that are no longer open are forgotten.
const MAX_KEPT: usize = 500;

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub id: AskId,
    pub at: Timestamp,
    pub project: PathBuf,
    pub text: String,
    /// 1 in a turn that the person began, and otherwise one more than the ask whose news began it.
    pub round: u32,
    pub stage: Stage,
    /// Those that were opened for it.
    pub orders: Vec<OrderId>,
    /// The last step that the Navi was told of, for each change that delivers one of them.
    pub told: Vec<(ChangeId, Timestamp)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Unread,
    /// The turn that read it goes on.
    Read,
    Answered,
}

impl Stage {
    pub fn word(self) -> &'static str {
        match self {
            Stage::Unread => "unread",
            Stage::Read => "read",
            Stage::Answered => "answered",
        }
    }
}

impl Ask {
    pub fn is_open(&self, is_order_open: impl Fn(OrderId) -> bool) -> bool {
        self.stage != Stage::Answered || self.orders.iter().copied().any(is_order_open)
    }
}

#[derive(Default)]
pub struct Asks {
    all: BTreeMap<AskId, Ask>,
    /// Those that are yet to be stored, or removed from the store.
    changed: BTreeSet<AskId>,
}

impl Asks {
    /// Takes in the stored ones that are not known here. Those that were known are stored again.
    pub fn take_up(&mut self, stored: Vec<Ask>) {
        self.changed.extend(self.all.keys());
        stored.into_iter().for_each(|it| _ = self.all.entry(it.id).or_insert(it));
    }

    pub fn take_changed(&mut self) -> BTreeSet<AskId> {
        std::mem::take(&mut self.changed)
    }

    pub fn get(&self, id: AskId) -> Option<&Ask> {
        self.all.get(&id)
    }

    pub fn get_mut(&mut self, id: AskId) -> Option<&mut Ask> {
        self.all.get_mut(&id).inspect(|_| _ = self.changed.insert(id))
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Ask> {
        self.all.values()
    }

    pub fn to(&self, project: &Path) -> impl DoubleEndedIterator<Item = &Ask> {
        self.all().filter(move |it| it.project == project)
    }

    pub fn for_order(&self, order: OrderId) -> impl DoubleEndedIterator<Item = &Ask> {
        self.all().filter(move |it| it.orders.contains(&order))
    }

    /// Moves those that are `wanted` to `stage`, and returns them.
    pub fn advance(&mut self, wanted: impl Fn(&Ask) -> bool, stage: Stage) -> Vec<AskId> {
        let ids: Vec<AskId> = self.all().filter(|it| wanted(it)).map(|it| it.id).collect();
        for &id in &ids {
            self.get_mut(id).into_iter().for_each(|ask| ask.stage = stage);
        }
        ids
    }

    /// The next ask, if it is within the limits.
    pub fn draft(&self, project: &Path, text: String, round: u32, at: Timestamp) -> Result<Ask, String> {
        if round > MAX_ROUNDS {
            return Err(format!(
                "you and the leads have gone {MAX_ROUNDS} rounds with no word from the person, which is the limit; \
                 tell them how things stand, and end your turn"
            ));
        } else if self.to(project).filter(|it| at.duration_since(it.at) < RATE_SPAN).count() >= MAX_SENT {
            return Err(format!(
                "that project has had {MAX_SENT} messages from you in {} minutes, which is the limit; end your turn, \
                 and its lead's answers will wake you",
                RATE_SPAN.as_mins()
            ));
        } else if self.to(project).filter(|it| it.stage == Stage::Unread).count() >= MAX_UNREAD {
            return Err(format!(
                "its lead has yet to read {MAX_UNREAD} of your messages, which is the limit; ask the person to look \
                 at it with `fm lead`"
            ));
        }
        let id = AskId(self.all.keys().next_back().map_or(1, |last| last.0 + 1));
        let (project, stage) = (project.to_owned(), Stage::Unread);
        Ok(Ask { id, at, project, text, round, stage, orders: Vec::new(), told: Vec::new() })
    }

    pub fn add(&mut self, ask: Ask, is_order_open: impl Fn(OrderId) -> bool) {
        let over = (self.all.len() + 1).saturating_sub(MAX_KEPT);
        let old = self.all.extract_if(.., |_, it| !it.is_open(&is_order_open)).take(over);
        self.changed.extend(old.map(|(id, _)| id).chain([ask.id]));
        self.all.insert(ask.id, ask);
    }

    /// The ask that a lead's `asked` names.
    pub fn find(&self, project: &Path, asked: &str) -> Result<AskId, String> {
        let found = asked.parse().ok().and_then(|id| self.get(id)).filter(|it| it.project == project);
        found.map(|it| it.id).ok_or_else(|| {
            format!(
                "asked: the Navi has sent this project no message {}; give the id that came with it, such as N3, or \
                 leave asked out",
                crate::text::one_line(asked)
            )
        })
    }
}
