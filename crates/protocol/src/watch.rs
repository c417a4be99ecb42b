//! Following the fleet, after [`crate::Request::Watch`]. A client that is slow gets fewer updates, never old ones.

use fleet::SessionId;
use fleet::card::Card;
use fleet::notices::Notice;
use fleet::team::{Order, Task};
use fleet::train::Change;
use fleet::train::lane::Lane;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terminal::Picture;

use crate::Waiting;

/// How many screens one client may follow.
pub const MAX_SHOWN: usize = 64;

/// From deckd. The first has every card, the inbox and the problems.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Update {
    pub cards: Vec<Card>,
    pub removed: Vec<SessionId>,
    /// Those that have changed. The first update has the open orders and all their tasks.
    pub orders: Vec<Order>,
    pub tasks: Vec<Task>,
    /// Likewise; the first has those that have not ended, and the last few that have.
    pub changes: Vec<Change>,
    /// All of them, if any has changed.
    pub lanes: Option<Vec<Lane>>,
    /// Of the projects whose notes have changed. The first update has all that are not empty.
    pub notes: Vec<fleet::notes::Notes>,
    pub inbox: Option<Vec<Waiting>>,
    pub problems: Option<Vec<String>>,
    pub notices: Vec<Notice>,
    pub screens: Vec<(SessionId, Screen)>,
    pub usage: Option<fleet::usage::Standing>,
    /// An automation, one of its runs or its spend has changed.
    pub has_new_automations: bool,
    /// The settings file has changed.
    pub has_new_settings: bool,
    /// Only for a mirror: one for each of `cards`, and for each session whose clients have changed.
    pub rows: Vec<crate::Listed>,
    /// The hosts of which there is news, and those that have been removed.
    pub hosts: Vec<crate::hosts::News>,
    pub removed_hosts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    pub picture: Picture,
    /// The last who typed, and then the other one before them.
    pub typists: Vec<Typist>,
    /// The rows that are left empty, as they are as last sent.
    pub unchanged: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typist {
    pub who: Who,
    pub at: Timestamp,
}

/// A client is known by when it attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Who {
    Terminal(Timestamp),
    Board(Timestamp),
    Script,
}

/// From the client: the screens to follow from now on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Show {
    /// Each with its process, so that a new one is followed afresh.
    pub sessions: Vec<(SessionId, Option<u32>)>,
    /// The least time between two pictures of one.
    pub pace_ms: u16,
}

impl Screen {
    /// Without the rows that `sent` has too.
    pub fn since(&self, sent: Option<&Screen>) -> Screen {
        let mut news = self.clone();
        let rows =
            news.picture.rows.iter_mut().zip(sent.into_iter().flat_map(|it| &it.picture.rows)).enumerate();
        for (index, (row, _)) in rows.filter(|(_, (row, old))| !row.is_empty() && row == old) {
            row.clear();
            news.unchanged.push(index);
        }
        news
    }

    /// Undoes [`Screen::since`].
    pub fn completed(mut self, mut before: Option<Screen>) -> Screen {
        for index in std::mem::take(&mut self.unchanged) {
            let old = before.as_mut().and_then(|it| it.picture.rows.get_mut(index));
            if let Some((row, old)) = self.picture.rows.get_mut(index).zip(old) {
                std::mem::swap(row, old);
            }
        }
        self
    }
}
