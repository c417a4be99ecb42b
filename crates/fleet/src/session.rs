//! The record of a session.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terminal::Size;

use crate::Launch;
use crate::activity::Phase;
use crate::agent::Agent;
use crate::team::Post;

/// 32 bits, shown as eight hexadecimal digits. The rest are for [`crate::HostId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SessionId(pub u64);

impl std::fmt::Display for SessionId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.host().write_prefix(f)?;
        write!(f, "{:08x}", self.bare().0)
    }
}

impl std::str::FromStr for SessionId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<SessionId, Self::Err> {
        u32::from_str_radix(text, 16).map(|it| SessionId(it.into()))
    }
}

crate::host_id::hosted_id!(SessionId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Claude Code in a PTY of deckd's.
    Claude,
    /// A plain `claude`, known only by its hooks.
    Observed,
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Starting,
    Running,
    NeedsApproval,
    AskedYou,
    Idle,
    NoActivity,
    /// A finished turn, with changes that are not yet reviewed.
    Done,
    Reviewed,
    Limited,
    Failed,
    Parked,
    Exited,
}

impl State {
    #[rustfmt::skip]
    pub const ALL: [State; 12] = [
        State::Starting, State::Running, State::NeedsApproval, State::AskedYou, State::Idle, State::NoActivity,
        State::Done, State::Reviewed, State::Limited, State::Failed, State::Parked, State::Exited,
    ];

    pub fn word(self) -> &'static str {
        match self {
            State::Starting => "starting",
            State::Running => "running",
            State::NeedsApproval => "needs_approval",
            State::AskedYou => "asked_you",
            State::Idle => "idle",
            State::NoActivity => "no_activity",
            State::Done => "done",
            State::Reviewed => "reviewed",
            State::Limited => "limited",
            State::Failed => "failed",
            State::Parked => "parked",
            State::Exited => "exited",
        }
    }

    /// At its input box, with no turn running.
    pub fn is_at_rest(self) -> bool {
        matches!(self, State::Idle | State::Done | State::Reviewed | State::Limited | State::Failed)
    }

    pub fn has_dialog(self) -> bool {
        matches!(self, State::NeedsApproval | State::AskedYou)
    }
}

/// Why deckd is ending a session's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Park,
    Relaunch,
}

/// How to start a session's Claude Code again. It holds the environment, so it is never sent to a client,
/// and the environment is dropped when the session ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub launch: Launch,
    /// How many of the arguments are the `claude.command` setting's, and not the person's.
    pub command_words: usize,
    pub size: Size,
}

impl Recipe {
    pub fn in_folder(&self, dir: &Path) -> Recipe {
        let mut recipe = self.clone();
        recipe.launch.move_to(dir);
        recipe
    }
}

/// A git worktree that fm made for a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    pub path: PathBuf,
    /// Empty if it is detached.
    pub branch: String,
    /// The main checkout.
    pub repo: PathBuf,
    pub port: u16,
}

impl Worktree {
    /// What the session and the project's commands find in their environment.
    pub fn variables(&self) -> [(&'static str, OsString); 3] {
        [
            ("FM_PORT", self.port.to_string().into()),
            ("FM_WORKTREE", self.path.clone().into()),
            ("FM_REPO", self.repo.clone().into()),
        ]
    }
}

/// The summary that is kept of every session until the person removes it. It is stored as JSON, so a
/// new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub name: String,
    pub kind: Kind,
    /// The name of the git repository that `cwd` is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
    pub cwd: String,
    /// The command line, for showing; a long one is cut.
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    pub state: State,
    pub started_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// 128 plus the signal if one ended it; `None` if the status could not be collected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Why the end of its history was not saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_gap: Option<String>,
    pub state_since: Timestamp,
    /// How many processes have been started for it.
    pub run: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Arc<Recipe>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<Worktree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Box<Agent>>,
    /// It has finished, and the person has not looked at it since.
    #[serde(default)]
    pub is_unseen: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post: Option<Post>,
    /// The key of the train's lane whose check it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<u64>,
    /// The request whose gated command it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gated: Option<crate::request::RequestId>,
    /// When a hook last told of the newest turn that was cut short, once that has been dealt with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_at: Option<Timestamp>,
}

/// A command line may hold a whole prompt.
const MAX_COMMAND_CHARS: usize = 300;

impl Session {
    pub fn new(id: SessionId, name: String, kind: Kind, started_at: Timestamp) -> Session {
        Session {
            id,
            name,
            kind,
            repo: None,
            cwd: String::new(),
            command: String::new(),
            pid: None,
            state: if kind == Kind::Program { State::Running } else { State::Starting },
            started_at,
            ended_at: None,
            exit_code: None,
            history_gap: None,
            state_since: started_at,
            run: 0,
            ending: None,
            recipe: None,
            worktree: None,
            is_unseen: false,
            post: None,
            lane: None,
            gated: None,
            cut_at: None,
            agent: (kind != Kind::Program).then(Box::default),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.state == State::Exited
    }

    pub fn doing(&self) -> Option<&str> {
        Some(self.agent.as_ref()?.doing.as_ref()?.what.as_str()).filter(|doing| !doing.is_empty())
    }

    /// The id of Claude Code's current conversation.
    pub fn conversation(&self) -> Option<&str> {
        Some(&self.agent.as_ref()?.conversation()?.id)
    }

    /// Whether Escape would interrupt a turn. It would close Claude Code at its trust dialog, and twice at rest
    /// opens a menu.
    pub fn is_in_turn(&self, phase: Phase) -> bool {
        let has_turn = self.agent.as_ref().is_some_and(|agent| agent.witnesses.turn.is_some());
        matches!(phase, Phase::Running | Phase::Silent) || matches!(phase, Phase::Needs(_)) && has_turn
    }

    /// Notes that its process has gone.
    pub fn lose_process(&mut self) {
        (self.pid, self.ending) = (None, None);
        self.agent.iter_mut().for_each(|agent| agent.forget_process());
    }

    /// Notes how it ended. The state is the caller's to change.
    pub fn end(&mut self, exit_code: Option<i32>, now: Timestamp) {
        self.lose_process();
        (self.exit_code, self.ended_at) = (exit_code, Some(now));
        self.recipe.iter_mut().for_each(|recipe| Arc::make_mut(recipe).launch.env = Vec::new());
    }

    /// A copy for a client.
    pub fn public(&self) -> Session {
        Session { recipe: None, ..self.clone() }
    }

    pub fn describe_command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        // Settings given as JSON often hold a token.
        let words = words.into_iter().map(|word| {
            let word = word.as_ref();
            let json = word.match_indices('{').find(|(at, _)| word[at + 1..].trim_start().starts_with('"'));
            json.map_or_else(|| word.to_owned(), |(at, _)| format!("{}{{…}}", &word[..at]))
        });
        crate::text::shorten(&shell_words::join(words), MAX_COMMAND_CHARS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_in_a_command_is_hidden_however_it_is_spaced() {
        for json in [r#"{"token":"x"}"#, r#"{ "token": "x" }"#, "{\r\n  \"token\": \"x\"\r\n}"] {
            let shown = Session::describe_command(["claude", &format!("--settings={json}")]);
            assert_eq!(shown, "claude '--settings={…}'");
        }
        assert!(Session::describe_command(["echo", "{a,b}"]).contains("{a,b}"));
    }
}
