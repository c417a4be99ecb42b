//! `sessions/<pid>.json`, in which a running Claude Code says what it has open. A kill leaves it behind.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub pid: u32,
    /// The conversation.
    pub session_id: String,
    /// When the process started, in the clock ticks of `/proc/<pid>/stat`.
    proc_start: Option<String>,
    /// Ends with the pid namespace, as in `pid:[4026531836]`.
    pid_domain: Option<String>,
    status: Option<String>,
}

impl Presence {
    pub fn parse(file: &[u8]) -> Option<Presence> {
        serde_json::from_slice(file).ok()
    }

    pub fn start_ticks(&self) -> Option<u64> {
        self.proc_start.as_ref()?.parse().ok()
    }

    /// Whether its pid means something else in this pid namespace, as one from a container does.
    pub fn is_foreign_to(&self, namespace: &str) -> bool {
        self.pid_domain.as_ref().is_some_and(|domain| !domain.ends_with(namespace))
    }

    /// Whether no turn runs and no dialog is open; `None` if this version does not say.
    pub fn is_idle(&self) -> Option<bool> {
        Some(self.status.as_ref()? == "idle")
    }
}
