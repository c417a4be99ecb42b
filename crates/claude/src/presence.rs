//! `sessions/<pid>.json`, in which a running Claude Code says what it has open. A kill leaves it behind.

use std::path::{Path, PathBuf};

use fleet::activity::{Need, Status};
use jiff::Timestamp;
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
    status_updated_at: Option<i64>,
    waiting_for: Option<String>,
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

    /// What it says that it is doing, and since when.
    pub fn status(&self) -> Option<(Timestamp, Status)> {
        let status = match (self.status.as_deref()?, self.waiting_for.as_deref()) {
            ("busy", _) => Status::Working,
            ("shell", _) => Status::Background,
            ("idle", _) => Status::Idle,
            ("waiting", Some("input needed")) => Status::Blocked(Need::Answer),
            ("waiting", _) => Status::Blocked(Need::Approval),
            _ => return None,
        };
        Some((Timestamp::from_millisecond(self.status_updated_at?).ok()?, status))
    }

    /// Whether no turn runs and no dialog is open; `None` if this version does not say.
    pub fn is_idle(&self) -> Option<bool> {
        Some(self.status.as_ref()? == "idle")
    }
}

/// The folder of these files, from the path of a transcript.
pub fn folder(transcript: &str) -> Option<PathBuf> {
    Some(Path::new(transcript).ancestors().nth(3)?.join("sessions"))
}
