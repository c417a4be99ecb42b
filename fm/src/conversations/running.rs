//! The Claude Code processes that have a conversation open.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, ensure};
use claude::presence::Presence;
use deckd::Process;
use rustix::process::Signal;

use super::{claude_folder, entries};

/// How long Claude Code may take to save its conversation and leave.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Running {
    pub presence: Presence,
    /// The file that tells of it.
    pub file: PathBuf,
    /// `None` if its pid cannot be shown to be that process's, so that it must not be signalled.
    handle: Option<Process>,
}

/// Those that run, or may.
pub fn all() -> anyhow::Result<Vec<Running>> {
    let files = entries(&claude_folder()?.join("sessions")).map(|entry| entry.path());
    Ok(files
        .filter(|file| file.extension().is_some_and(|it| it == "json"))
        .filter_map(Running::read)
        .collect())
}

pub fn with(conversation: &str) -> anyhow::Result<impl Iterator<Item = Running>> {
    Ok(all()?.into_iter().filter(move |it| it.presence.session_id == conversation))
}

impl Running {
    fn read(file: PathBuf) -> Option<Running> {
        let presence = Presence::parse(&fs::read(&file).ok()?)?;
        if presence.is_foreign_to(&deckd::pid_namespace()) {
            return Some(Running { presence, file, handle: None });
        }
        // The handle comes first: whatever is then read of the pid is true of the process that it holds.
        let pid = i32::try_from(presence.pid).ok()? as u32;
        let handle = Process::open(pid).ok();
        let start = deckd::start_of(pid)?;
        let is_same = presence.start().map(|it| it == start);
        let handle = handle.filter(|_| is_same.is_some());
        (is_same != Some(false)).then_some(Running { presence, file, handle })
    }

    pub fn can_be_ended(&self) -> bool {
        self.handle.is_some()
    }

    /// Asks it to leave, and returns once it has.
    pub fn end(&self) -> anyhow::Result<()> {
        let pid = self.presence.pid;
        let handle = self.handle.as_ref().with_context(|| format!("cannot reach process {pid}"))?;
        match handle.signal(Signal::TERM) {
            Ok(()) | Err(rustix::io::Errno::SRCH) => {}
            Err(error) => anyhow::bail!("cannot end process {pid}: {}", io::Error::from(error)),
        }
        // One that was suspended with Ctrl-Z acts on the signal only once it runs.
        let _ = handle.signal(Signal::CONT);
        ensure!(
            handle.wait(Instant::now() + PATIENCE),
            "claude (pid {pid}) did not end within {} seconds; end it yourself, then try again",
            PATIENCE.as_secs()
        );
        Ok(())
    }
}
