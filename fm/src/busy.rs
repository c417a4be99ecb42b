//! The warning for a second Claude session in one checkout.

use std::ffi::OsString;

use claude::args::Resumes;
use fleet::text::{printable, shorten};
use fleet::{Kind, Session};
use protocol::Start;

use crate::daemon::Daemon;
use crate::failure::say;

/// Says so if `start` would edit the same files as a Claude that is running.
pub fn warn(daemon: &Daemon, start: &Start) {
    let launch = &start.launch;
    let args: Vec<OsString> =
        launch.args.iter().skip(start.command_words).map(|it| it.to_os_string()).collect();
    let has_own_worktree = claude::args::value(&args, &["-w", "--worktree"]).is_some();
    let Some(top) = repo::top(launch.cwd.as_path()).filter(|_| !has_own_worktree) else { return };
    let sessions = daemon.list(false).unwrap_or_default();
    let live =
        sessions.iter().map(|it| &it.session).filter(|it| it.kind != Kind::Program && it.pid.is_some());
    let here: Vec<&Session> = live.filter(|it| repo::top(it.cwd.as_ref()).as_ref() == Some(&top)).collect();
    // Resuming a live conversation attaches to it, and starts no second one.
    let is_resumed = |session: &&Session| match claude::args::resumes(&args) {
        Some(Resumes::Conversation(id)) => session.conversation() == Some(&id),
        Some(Resumes::Latest) => *launch.cwd == *session.cwd,
        None => false,
    };
    // A lead only reads.
    let editors = here.iter().filter(|it| it.post.as_ref().is_none_or(|post| post.task.is_some()));
    let names = editors.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
    if names.is_empty() || here.iter().any(is_resumed) {
        return;
    }
    say(format_args!(
        "Claude is already running in this checkout ({}), so edits may collide; \
         `fm new --worktree` gives a session its own",
        printable(&shorten(&names, 100))
    ));
}
