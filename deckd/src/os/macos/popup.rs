//! Desktop popups, through `osascript`. Only an app's bundle may post one itself, or give it a button.

use std::process::{Command, Stdio};
use std::time::Duration;

use fleet::notices::Notice;

const PATIENCE: Duration = Duration::from_secs(10);
/// The text is passed as arguments, so that none of it is read as AppleScript.
const SCRIPT: [&str; 3] =
    ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

pub async fn show(Notice { title, body }: Notice) {
    let mut command = Command::new("osascript");
    command
        .args(SCRIPT.iter().flat_map(|line| ["-e", line]))
        .args(["--", &title, &body])
        .stdout(Stdio::null());
    let _ = tokio::task::spawn_blocking(move || crate::os::run_for(&mut command, PATIENCE)).await;
}

/// Shows it with no button, so none is ever pressed.
pub async fn ask(notice: Notice, _moot: impl Future) -> bool {
    show(notice).await;
    false
}
