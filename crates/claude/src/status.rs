//! What Claude Code says of itself: in OSC 7501 reports, and in a file for each process.

use base64::Engine;
use fleet::activity::{Need, Status};
use jiff::Timestamp;
use serde::Deserialize;

use crate::hooks::failure;

/// The status that the newest report for the session, and for each of its subagents and shells, add up
/// to, with the words of a dialog or an error.
pub fn from_reports<'a>(reports: impl IntoIterator<Item = &'a str>) -> Option<(Status, Option<String>)> {
    let mut own = None;
    for report in reports {
        let field =
            |name: &str| report.split(':').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let message = field("msg").and_then(|text| base64::prelude::BASE64_STANDARD.decode(text).ok());
        let message = message.map(|bytes| fleet::text::shorten(&String::from_utf8_lossy(&bytes), 300));
        // The same words then do for the dialog and for the work that follows it.
        let message =
            message.map(|text| text.trim_start_matches("approve ").trim_start_matches("answer: ").to_owned());
        let words = message.as_deref().unwrap_or_default();
        let status = match field("state")? {
            "blocked" if field("kind") == Some("question") => {
                return Some((Status::Blocked(Need::Answer), message));
            }
            "blocked" => return Some((Status::Blocked(Need::Approval), message)),
            "error" => (Status::Failed(failure(words)), message),
            "working"
                if words.ends_with(" still running") && words.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (Status::Background, None)
            }
            "working" => (Status::Working, None),
            "idle" | "done" => (Status::Idle, None),
            _ => continue,
        };
        if field("id").is_none() {
            own = Some(status);
        }
    }
    own
}

/// The status in `sessions/<pid>.json`, and since when.
pub fn from_file(json: &[u8]) -> Option<(Timestamp, Status)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        status: String,
        status_updated_at: i64,
        waiting_for: Option<String>,
    }
    let file: File = serde_json::from_slice(json).ok()?;
    let status = match (&*file.status, file.waiting_for.as_deref()) {
        ("busy", _) => Status::Working,
        ("shell", _) => Status::Background,
        ("idle", _) => Status::Idle,
        ("waiting", Some("input needed")) => Status::Blocked(Need::Answer),
        ("waiting", _) => Status::Blocked(Need::Approval),
        _ => return None,
    };
    Some((Timestamp::from_millisecond(file.status_updated_at).ok()?, status))
}

/// The folder of those files, from the path of a transcript.
pub fn folder(transcript: &str) -> Option<std::path::PathBuf> {
    Some(std::path::Path::new(transcript).ancestors().nth(3)?.join("sessions"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_add_up() {
        let (working, shell) = ("state=working:app=claude-code", "state=working:id=b9:title=eA==");
        for (reports, status) in [
            (vec!["state=done:app=claude-code", shell], Status::Idle),
            (vec!["state=working:msg=MSBzaGVsbCBzdGlsbCBydW5uaW5n", shell], Status::Background),
            (vec![working, "state=blocked:id=a1:kind=question"], Status::Blocked(Need::Answer)),
            (
                vec!["state=error:msg=Q3JlZGl0IGJhbGFuY2UgaXMgdG9vIGxvdw=="],
                Status::Failed(fleet::activity::Failure::Limit),
            ),
        ] {
            assert_eq!(from_reports(reports).map(|(status, _)| status), Some(status));
        }
        assert_eq!(from_reports([shell, "state=unheard-of"]), None);
    }
}
