//! Who is calling, and what only the person may do.

use serde::{Deserialize, Serialize};

use crate::{Kind, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    Person,
    /// With its session, unless it has left that session's process tree.
    Agent(Option<SessionId>),
}

impl Caller {
    /// `nearest` is the first session whose process is the caller or an ancestor of it. Only the person
    /// starts a program's session, so whatever is above one does not count.
    pub fn of(is_marked: bool, nearest: Option<(SessionId, Kind)>) -> Caller {
        match nearest {
            Some((id, Kind::Claude | Kind::Observed)) => Caller::Agent(Some(id)),
            Some((_, Kind::Program)) | None if is_marked => Caller::Agent(None),
            Some((_, Kind::Program)) | None => Caller::Person,
        }
    }
}

/// Something that only the person may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Privilege {
    Answer,
    Rules,
    Type,
    Start,
    End,
    Rename,
    Remove,
    Review,
    Train,
    Quiet,
    Daemon,
    Settings,
    Secrets,
    Memory,
    Skills,
    Automations,
    Budgets,
    Web,
    Hosts,
}

impl Privilege {
    /// Completes "only the person may".
    pub fn words(self) -> &'static str {
        match self {
            Privilege::Answer => "answer a request",
            Privilege::Rules => "add or revoke a rule",
            Privilege::Type => "type into a session",
            Privilege::Start => "start or resume a session",
            Privilege::End => "end, park or relaunch a session",
            Privilege::Rename => "rename a session",
            Privilege::Remove => "remove a session or a worktree",
            Privilege::Review => "mark a session as seen or reviewed",
            Privilege::Train => "steer the train with `fm train`",
            Privilege::Quiet => "turn notifications off or on",
            Privilege::Daemon => "start, restart or stop deckd",
            Privilege::Settings => "change settings",
            Privilege::Secrets => "remove a secret",
            Privilege::Memory => "change or read memory and decisions this way",
            Privilege::Skills => "add, update or remove a skill",
            Privilege::Automations => "change or run an automation this way",
            Privilege::Budgets => "lift a hold on agents",
            Privilege::Web => "see or change webhooks and tokens",
            Privilege::Hosts => "see, add, remove or use another host",
        }
    }

    /// What an agent is told, with the name of its session if that is known.
    pub fn refusal(self, session: Option<&str>) -> String {
        let session = session.map(|name| format!(" ({name})")).unwrap_or_default();
        format!(
            "only the person may {}, and this command comes from a Claude session{session}; \
             ask them to run it in a terminal of their own",
            self.words()
        )
    }
}

/// The mark that an agent's processes carry: a hard resource limit below deckd's own, which they inherit
/// and cannot raise.
///
/// Its upper half is a step below deckd's limit, so a deckd that runs inside another's session has room
/// for marks of its own. Its lower half names the deckd's folder, so that an agent knows its own deckd's
/// mark while that is not running.
#[derive(Clone, Copy)]
pub struct Mark {
    tag: u32,
}

impl Mark {
    /// Carries the limit on macOS, where no process can read those of another.
    pub const VARIABLE: &str = "FM_AGENT_MARK";
    /// Keeps marks clear of "unlimited", and positive for programs that print limits as signed.
    const STEPS: u64 = 1 << 30;

    /// For the deckd whose folder has this device and inode.
    pub fn new((device, inode): (u64, u64)) -> Mark {
        Mark { tag: inode as u32 ^ (device as u32).rotate_left(20) }
    }

    /// The limit for the agents of a deckd whose own is `own`.
    pub fn below(self, own: u64) -> u64 {
        match (own >> 32).min(Mark::STEPS) {
            0 | 1 => own.saturating_sub(1),
            step => (step - 1) << 32 | u64::from(self.tag),
        }
    }

    pub fn is(self, limit: u64) -> bool {
        (1..Mark::STEPS).contains(&(limit >> 32)) && limit as u32 == self.tag
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_or_a_claude_above_makes_an_agent() {
        let id = SessionId(7);
        for (is_marked, nearest, caller) in [
            (false, None, Caller::Person),
            (false, Some(Kind::Program), Caller::Person),
            (false, Some(Kind::Observed), Caller::Agent(Some(id))),
            (false, Some(Kind::Claude), Caller::Agent(Some(id))),
            (true, Some(Kind::Claude), Caller::Agent(Some(id))),
            (true, Some(Kind::Program), Caller::Agent(None)),
            (true, None, Caller::Agent(None)),
        ] {
            assert_eq!(Caller::of(is_marked, nearest.map(|kind| (id, kind))), caller, "{nearest:?}");
        }
    }

    #[test]
    fn each_deckd_within_another_marks_lower_and_knows_only_its_own_mark() {
        let marks = [u64::from(u32::MAX), 0, 1024, 99].map(|inode| Mark::new((0, inode)));
        let mut own = u64::MAX;
        for mark in marks {
            let limit = mark.below(own);
            assert!(limit < own && mark.is(limit) && !mark.is(own), "{own} {limit}");
            assert_eq!(marks.iter().filter(|other| other.is(limit)).count(), 1);
            own = limit;
        }
    }

    #[test]
    fn a_small_limit_is_lowered_by_one_and_is_nobodys_mark() {
        let mark = Mark::new((0, 1024));
        assert_eq!([1 << 32, 1024, 0].map(|own| mark.below(own)), [(1 << 32) - 1, 1023, 0]);
        assert!(!mark.is(1024));
    }
}
