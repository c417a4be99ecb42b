//! How hooks reach deckd: each leaves a file in a folder that deckd watches. So a hook never waits,
//! whatever state deckd is in, and an event outlives any crash, as its file goes only once it is stored.
//! Only with a full disk does it go to deckd itself.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::mpsc;
use std::time::Duration;

use fleet::SessionId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Paths;
use crate::client::Connection;
use crate::handshake::Control;
use crate::paths::make_private;

/// While deckd is not running, the oldest events beyond this many are dropped.
const MAX_FILES: usize = 10_000;
/// One hook in this many counts them.
const COUNT_EVERY: u32 = 64;
/// Well within a hook's timeout, past which Claude Code would go on without its decision.
const PATIENCE: Duration = Duration::from_millis(800);

/// Hooks of one version are read by a deckd of another, so this only ever gains fields.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope<T> {
    /// When the hook started.
    pub at: Timestamp,
    /// `None` for a plain `claude`.
    pub session: Option<SessionId>,
    /// Claude Code's process.
    pub pid: Option<u32>,
    pub hook: T,
}

pub fn put(paths: &Paths, envelope: &Envelope<impl Serialize>) -> io::Result<()> {
    let name = format!("{:020}-{}", envelope.at.as_nanosecond(), std::process::id());
    let (unfinished, path) = (paths.spool().join(format!("{name}.new")), paths.spool().join(name));
    let create = || File::options().write(true).create_new(true).mode(0o600).open(&unfinished);
    let mut file = create().or_else(|_| make_private(&paths.spool()).and_then(|()| create()))?;
    let written = file.write_all(&serde_json::to_vec(envelope)?).and_then(|()| fs::rename(&unfinished, path));
    if written.is_err() {
        fs::remove_file(unfinished)?;
    }
    if envelope.at.subsec_microsecond().unsigned_abs().is_multiple_of(COUNT_EVERY) {
        names(paths)
            .iter()
            .rev()
            .skip(MAX_FILES)
            .try_for_each(|name| fs::remove_file(paths.spool().join(name)))?;
    }
    written
}

/// For an event that could not be [`put`]. Returns once deckd has taken it, so that it still comes before what
/// it announces, or has not in time.
pub fn hand_over(paths: &Paths, envelope: &Envelope<impl Serialize>) {
    let Ok(envelope) = serde_json::to_value(envelope) else { return };
    let (paths, (done, is_done)) = (paths.clone(), mpsc::channel());
    let tell = move || {
        let mut connection = Connection::control(&paths, Control::Hear(envelope)).ok()?;
        done.send(connection.receive::<Result<(), String>>()).ok()
    };
    let _ = std::thread::Builder::new().spawn(tell);
    let _ = is_done.recv_timeout(PATIENCE);
}

/// The files that are there, the oldest first.
pub fn names(paths: &Paths) -> Vec<OsString> {
    let entries = fs::read_dir(paths.spool()).into_iter().flatten().flatten();
    let mut names: Vec<OsString> = entries
        .map(|entry| entry.file_name())
        .filter(|name| !name.as_encoded_bytes().ends_with(b".new"))
        .collect();
    names.sort_unstable();
    names
}
