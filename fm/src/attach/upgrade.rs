//! When deckd restarts onto a new program, an attached client becomes that program too, without
//! letting go of the terminal.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use fleet::SessionId;
use protocol::Attach;
use protocol::handshake::Welcome;
use protocol::paths::identity;
use protocol::program;
use serde::{Deserialize, Serialize};

use super::relay::Relay;
use super::tty::{Tty, TtyState};
use crate::daemon::Daemon;
use crate::failure::Outcome;

const VARIABLE: &str = "FM_ATTACHED";

/// Read by later versions, so it only ever gains fields.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub id: SessionId,
    pub name: String,
    pub attach: Attach,
    pub tty: TtyState,
    /// Frames that deckd has not had yet.
    pub unsent: Vec<u8>,
}

/// The `fm` that deckd now runs as, if that is a change and this process is not it.
pub fn newer_program(before: Option<(u64, u64)>, now: &Welcome) -> Option<PathBuf> {
    let path = now.program.as_path();
    // On macOS its own path may lead to the new file by now, so it cannot tell.
    let is_this = cfg!(target_os = "linux") && identity(program::own()) == now.program_identity;
    let is_new = before.is_some() && before != now.program_identity && !is_this;
    (is_new && identity(path) == now.program_identity && !path.ends_with("deckd")).then(|| path.to_owned())
}

/// Returns only if that failed.
pub fn exec(program: PathBuf, handover: &Handover) {
    if let Ok(json) = serde_json::to_string(handover) {
        let _ = Command::new(program).args(["attach", &handover.id.to_string()]).env(VARIABLE, json).exec();
    }
}

pub fn is_upgraded() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// Goes on with the attachment that an older `fm` handed over, if this process is one.
pub fn carry_on_if_upgraded(daemon: &Daemon) -> Option<Outcome> {
    let Handover { id, name, attach, tty, unsent } =
        serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
    Some(Tty::take_over(tty).map_err(Into::into).and_then(|tty| {
        let mut relay = Relay::new(daemon, None, id, name, attach)?;
        relay.unsent = unsent;
        super::stay(relay, tty)
    }))
}
