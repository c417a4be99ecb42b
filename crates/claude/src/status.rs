//! What Claude Code says of itself in OSC 7501 reports.

use base64::Engine;
use fleet::activity::{Failure, Need, Status};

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
            // A lost login. The input box is there, and no dialog.
            "blocked" if field("kind") == Some("auth") => (Status::Failed(Failure::Other), message),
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
            (vec!["state=error:msg=Q3JlZGl0IGJhbGFuY2UgaXMgdG9vIGxvdw=="], Status::Failed(Failure::Limit)),
        ] {
            assert_eq!(from_reports(reports).map(|(status, _)| status), Some(status));
        }
        assert_eq!(from_reports([shell, "state=unheard-of"]), None);
    }
}
