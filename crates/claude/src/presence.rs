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
    /// When the process started, in the clock ticks of `/proc/<pid>/stat`, or on macOS as `ps` prints it in UTC.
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

    /// In clock ticks since boot, or on macOS in seconds since 1970.
    pub fn start(&self) -> Option<u64> {
        let text = self.proc_start.as_ref()?;
        text.parse().ok().or_else(|| {
            let time = jiff::civil::DateTime::strptime("%a %b %e %H:%M:%S %Y", text.trim()).ok()?;
            jiff::tz::Offset::UTC.to_timestamp(time).ok()?.as_second().try_into().ok()
        })
    }

    /// Whether its pid means something else in this pid namespace, as one from a container does. On macOS the
    /// namespace is empty.
    pub fn is_foreign_to(&self, namespace: &str) -> bool {
        self.pid_domain.as_ref().is_some_and(|domain| match namespace {
            "" => domain.contains("pid:["),
            _ => !domain.ends_with(namespace),
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn presence(start: &str, domain: &str) -> Presence {
        let file = serde_json::json!({"pid": 7, "sessionId": "a", "procStart": start, "pidDomain": domain});
        Presence::parse(file.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_start_is_read_as_linux_and_macos_write_it() {
        let starts = ["1234", "Fri Jan  2 00:00:01 1970", "Mon Aug 17 05:43:19 2026", "soon"];
        assert_eq!(
            starts.map(|it| presence(it, "").start()),
            [Some(1234), Some(86401), Some(1786945399), None]
        );
    }

    #[test]
    fn a_container_is_foreign_to_another_namespace_and_to_macos() {
        let contained = presence("1", "linux:0:pid:[1]");
        assert_eq!(["pid:[1]", "pid:[2]", ""].map(|it| contained.is_foreign_to(it)), [false, true, true]);
        assert!(!presence("1", "darwin").is_foreign_to(""));
    }
}
