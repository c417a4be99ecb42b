//! The projects as the Navi sees them.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::team::words::listed;
use crate::text::one_line;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn name(project: &Path) -> String {
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    one_line(name.strip_suffix(".git").unwrap_or(&name))
}

/// The one of `known` that has this name, or is at `path`.
pub fn find<'a>(known: &[&'a PathBuf], wanted: &str, path: Option<&Path>) -> Result<&'a PathBuf, String> {
    let is_meant =
        |it: &&PathBuf| Some(&***it) == path || name(it).to_lowercase() == wanted.trim().to_lowercase();
    let (found, wanted): (Vec<&PathBuf>, _) =
        (known.iter().copied().filter(is_meant).collect(), one_line(wanted));
    match found[..] {
        [only] => Ok(only),
        [] if known.is_empty() => {
            Err("fm knows no project yet; the person makes one known by running `fm lead` in it".into())
        }
        [] => Err(format!(
            "fm knows no project {wanted}, only {}; the person makes one known by running `fm lead` in it",
            listed(&Vec::from_iter(known.iter().map(|it| name(it))))
        )),
        _ => Err(format!(
            "several projects are called {wanted}; give one of these paths: {}",
            listed(&Vec::from_iter(found.iter().map(|it| it.display())))
        )),
    }
}

/// What has been merged into a project's base branches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Merges {
    /// With its title.
    pub last: Option<(Timestamp, String)>,
    /// Within a week of the last.
    recent: Vec<Timestamp>,
}

impl Merges {
    pub fn add(&mut self, at: Timestamp, title: &str) {
        let merge = Some((at, title.to_owned()));
        if self.last != merge {
            self.recent.retain(|&it| at.duration_since(it) < WEEK);
            self.recent.push(at);
            self.last = merge;
        }
    }

    pub fn in_week(&self, now: Timestamp) -> usize {
        self.recent.iter().filter(|&&it| now.duration_since(it) < WEEK).count()
    }
}

/// A project is in the highest state that any part of it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Idle,
    Blocked,
    Working,
    WaitingOnPerson,
}

impl Standing {
    pub fn of_session(state: crate::State) -> Standing {
        use crate::State::*;
        match state {
            NeedsApproval | AskedYou => Standing::WaitingOnPerson,
            Starting | Running => Standing::Working,
            NoActivity | Limited | Failed => Standing::Blocked,
            Idle | Done | Reviewed | Parked | Exited => Standing::Idle,
        }
    }

    /// Of an open order. One that runs counts by its session.
    pub fn of_task(state: crate::team::TaskState) -> Standing {
        use crate::team::TaskState::*;
        match state {
            Queued | Idle | Failed => Standing::Blocked,
            Running | Done | Cancelled => Standing::Idle,
        }
    }

    /// Of an open one.
    pub fn of_change(change: &crate::train::Change) -> Standing {
        match change.awaited {
            Some(crate::train::Awaited::Person(_)) => Standing::WaitingOnPerson,
            _ if change.is_under_way() => Standing::Working,
            _ => Standing::Blocked,
        }
    }

    /// Of an open one.
    pub fn of_order(order: &crate::team::Order) -> Standing {
        match order.gate {
            crate::team::Gate::Waiting(_) => Standing::WaitingOnPerson,
            crate::team::Gate::Denied => Standing::Blocked,
            _ => Standing::Idle,
        }
    }
}
