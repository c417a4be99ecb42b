//! The record of who allowed what.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::request::answer::Answer;
use crate::request::route::Via;
use crate::request::{Format, Request, RequestId};
use crate::secrets::mask;
use crate::settings::agents::Ground;
use crate::text::{one_line, shorten};
use crate::tier::Tier;
use crate::{Session, SessionId};

/// What is kept of a command, and of the person's words.
const MAX_CHARS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Allow,
    Deny,
    Answer,
    /// An answer is on its way. The row stays so only if deckd died before it knew the outcome.
    Sending,
    /// An answer was delivered, and may have come second.
    Unverified,
    Refused,
    /// An answer was not delivered, or did not land.
    Missed,
    /// It was answered in its terminal, or by something else than fm.
    Closed,
    /// Its session or its turn ended first.
    Expired,
    /// Its lead took it back.
    Withdrawn,
    /// These five are the [`crate::vault::Outcome`]s of a gated command that was allowed.
    Ran,
    TimedOut,
    Interrupted,
    NotRun,
    Unknown,
    SecretRemoved,
    RuleAdded,
    RuleRevoked,
    TiersLoaded,
    TiersRejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum By {
    Person,
    /// The person, with a popup's button.
    Popup,
    /// The project's `allow_safe`.
    Setting,
    /// An earlier `fm allow --session`.
    Grant,
    /// An earlier `fm allow --order`.
    Order,
    /// These three are the [`Ground`]s of leads and tasks.
    Safe,
    Project,
    Worktree,
    Agent,
    Deckd,
}

impl Action {
    pub fn of(answer: &Answer) -> Action {
        match answer {
            Answer::Allow(_) => Action::Allow,
            Answer::Deny(_) => Action::Deny,
            Answer::Reply(_) => Action::Answer,
        }
    }

    pub fn word(self) -> String {
        word(self)
    }

    /// Whether its rows outlive `history.days`.
    pub fn is_kept(self) -> bool {
        matches!(self, Action::RuleAdded | Action::RuleRevoked | Action::TiersLoaded | Action::TiersRejected)
    }
}

impl By {
    pub fn word(self) -> String {
        word(self)
    }

    pub fn is_automatic(self) -> bool {
        matches!(self, By::Setting | By::Grant | By::Order | By::Safe | By::Project | By::Worktree)
    }
}

impl From<Ground> for By {
    fn from(ground: Ground) -> By {
        match ground {
            Ground::Safe => By::Safe,
            Ground::Project => By::Project,
            Ground::Worktree => By::Worktree,
        }
    }
}

fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(String::from)).unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// To the nanosecond. It is also the row's key.
    pub at: Timestamp,
    pub request: Option<RequestId>,
    pub action: Action,
    pub by: By,
    pub via: Option<Via>,
    pub session: Option<SessionId>,
    pub repo: Option<String>,
    pub kind: Option<String>,
    pub tier: Option<Tier>,
    pub tool: Option<String>,
    summary: String,
    detail: String,
}

impl Row {
    pub fn new(at: Timestamp, action: Action, by: By, summary: &str) -> Row {
        let (request, via, session, repo, kind, tier, tool, detail) = Default::default();
        Row { at, request, action, by, via, session, repo, kind, tier, tool, summary: kept(summary), detail }
    }

    pub fn about(at: Timestamp, action: Action, by: By, request: &Request) -> Row {
        let content = &request.content;
        let summary = if content.format == Format::Command { &content.body } else { &content.summary };
        Row {
            request: Some(request.id),
            session: Some(request.session),
            kind: Some(content.kind.word().into()),
            tier: Some(request.verdict.tier),
            tool: request.tool().map(String::from),
            ..Row::new(at, action, by, summary)
        }
    }

    pub fn in_session(self, session: Option<&Session>) -> Row {
        let (id, repo) = (session.map(|it| it.id), session.and_then(|it| it.repo.clone()));
        Row { session: id.or(self.session), repo: self.repo.clone().or(repo), ..self }
    }

    pub fn saying(self, detail: &str) -> Row {
        Row { detail: kept(detail), ..self }
    }

    /// As [`Row::saying`], without the tier's reason. That quotes arguments apart from the names that would
    /// show them to be secrets.
    pub fn saying_of(self, request: &Request, detail: &str) -> Row {
        self.saying(&detail.replace(&format!(" ({})", one_line(&request.verdict.why)), ""))
    }

    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The person's words, or why it was refused, missed or expired.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

/// Masked before it is cut, as half a secret would not be known for one.
fn kept(text: &str) -> String {
    shorten(&mask(&shorten(text, 4 * MAX_CHARS)), MAX_CHARS)
}
