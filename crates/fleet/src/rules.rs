//! Allowing a command more than once: by a rule in its repository, or for the rest of a session or an order.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::request::Call;
use crate::team::OrderId;
use crate::{Session, SessionId};

/// Beyond this many counts, those that grew longest ago are forgotten.
const MAX_TALLIES: usize = 1000;
/// A longer command is not the kind that is run again and again.
pub const MAX_COMMAND: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The one that grew last is last.
    tallies: Vec<Tally>,
    /// The rules that fm wrote. Any other was written by hand, or by Claude Code.
    pub written: Vec<(PathBuf, String)>,
    pub grants: Vec<Grant>,
    /// The fingerprint of the tiers that the audit last told of.
    pub tiers: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tally {
    repo: PathBuf,
    command: String,
    allows: u32,
    was_offered: bool,
}

/// One exact command, in one folder, that a session need not ask for again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub session: SessionId,
    pub cwd: String,
    pub command: String,
    pub is_unsandboxed: bool,
    /// With this it is for every task of that order instead, at this place in its own worktree.
    #[serde(default)]
    pub order: Option<(OrderId, PathBuf)>,
    /// The order is of the machine that this stands for, and its tasks are guests here.
    #[serde(default)]
    pub home: Option<u64>,
}

impl Grant {
    pub fn of(session: SessionId, call: &Call) -> Option<Grant> {
        let is_unsandboxed = call.input["dangerouslyDisableSandbox"] == true;
        Some(Grant {
            session,
            cwd: call.cwd.clone(),
            command: call.command()?.to_owned(),
            is_unsandboxed,
            order: None,
            home: None,
        })
    }

    /// For a task's session. `None` unless the call is in its own worktree.
    pub fn for_order(session: &Session, call: &Call, order: OrderId, home: Option<u64>) -> Option<Grant> {
        let tops = [&session.worktree.as_ref()?.path, Path::new(&session.cwd)];
        let place = tops.into_iter().find_map(|top| Path::new(&call.cwd).strip_prefix(top).ok())?;
        Some(Grant { order: Some((order, place.into())), home, ..Grant::of(session.id, call)? })
    }

    pub fn order_id(&self) -> Option<OrderId> {
        self.order.as_ref().map(|(id, _)| *id)
    }

    pub fn covers(&self, other: &Grant) -> bool {
        (&self.command, self.is_unsandboxed, &self.order, self.home)
            == (&other.command, other.is_unsandboxed, &other.order, other.home)
            && (self.order.is_some() || self == other)
    }
}

/// A row of `fm rules`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub repo: PathBuf,
    /// As Claude Code's settings have it.
    pub rule: String,
    pub by_hand: bool,
    /// The session, for one that ends with it and is in no file.
    pub session: Option<SessionId>,
    /// Likewise.
    #[serde(default)]
    pub order: Option<OrderId>,
}

impl Ledger {
    /// Counts an allow, and returns whether a rule is now to be offered. That happens once for a command.
    pub fn count(&mut self, repo: &Path, command: &str, offer_after: u32) -> bool {
        let known = self.tallies.iter().position(|it| it.repo == repo && it.command == command);
        let new = || Tally { repo: repo.into(), command: command.into(), allows: 0, was_offered: false };
        let mut tally = known.map_or_else(new, |index| self.tallies.remove(index));
        tally.allows = tally.allows.saturating_add(1);
        let offers = offer_after > 0 && tally.allows >= offer_after && !tally.was_offered;
        tally.was_offered |= offers;
        self.tallies.push(tally);
        self.tallies.drain(..self.tallies.len().saturating_sub(MAX_TALLIES));
        offers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_offered_once_for_one_command_in_one_repository() {
        let mut ledger = Ledger::default();
        let allows = [("/a", "ls"), ("/b", "ls"), ("/a", "ls -l"), ("/a", "ls"), ("/a", "ls")];
        let offers = allows.map(|(repo, command)| ledger.count(Path::new(repo), command, 2));
        assert_eq!(offers, [false, false, false, true, false]);
        assert!(!ledger.count(Path::new("/b"), "ls", 0));
    }
}
