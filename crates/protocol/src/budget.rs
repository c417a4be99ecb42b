//! What the commands for budgets carry, and how a hook learns whether its agent may take another step.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use fleet::SessionId;
use fleet::budget::{Period, Scope, State};
use fleet::caller::Privilege;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::client::Connection;
use crate::{Paths, Request, Response};

/// Within a hook's timeout, and longer than deckd waits for a step's cost.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// With `all`, also closed orders and automations that have spent nothing this month.
    List { all: bool },
    /// With no period, whatever holds the scope's agents.
    Raise { scope: Scope, period: Option<Period>, to_usd: Option<f64> },
    /// From the hook of a step that ended at `at`. The reply comes once its cost is counted.
    Step { session: SessionId, at: Timestamp },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Rows {
        rows: Vec<Row>,
        is_subscription: bool,
    },
    /// A line for each limit.
    Raised(Vec<String>),
    /// Why the agent is held, if it is.
    Step(Option<String>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    pub scope: Scope,
    pub name: String,
    /// `None` is a breaker that has tripped, with the day's spend.
    pub period: Option<Period>,
    pub spent_usd: f64,
    pub limit_usd: Option<f64>,
    pub state: State,
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        matches!(self, Ask::Raise { .. }).then_some(Privilege::Budgets)
    }
}

/// It has a file for each agent that is under a limit or held, named by its session. The file says why it is held.
pub fn gates(paths: &Paths) -> PathBuf {
    paths.state.join("gates")
}

/// Why an agent that ended a step at `at` may take no other. Only one with a gate asks deckd, and its gate answers if
/// deckd does not.
pub fn hold_after_step(paths: &Paths, session: SessionId, at: Timestamp) -> Option<String> {
    let read = || std::fs::read_to_string(gates(paths).join(session.to_string())).ok();
    read()?;
    let (paths, (reply, replied)) = (paths.clone(), mpsc::channel());
    let ask = move || {
        let request = Request::Budget(Ask::Step { session, at });
        reply.send(Connection::request(&paths, &request).ok()?.receive().ok()?).ok()
    };
    let _ = std::thread::Builder::new().spawn(ask);
    match replied.recv_timeout(PATIENCE) {
        Ok(Response::Budget(Reply::Step(why))) => why,
        _ => read().filter(|why| !why.is_empty()),
    }
}

/// A number that stands for a project in the store.
pub fn key_of(project: &std::path::Path) -> u64 {
    twox_hash::XxHash64::oneshot(0, project.as_os_str().as_encoded_bytes())
}
