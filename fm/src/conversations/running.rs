//! The Claude Code processes that have a conversation open.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, ensure};
use claude::presence::Presence;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::{claude_folder, entries};

/// How long Claude Code may take to save its conversation and leave.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Running {
    pub presence: Presence,
    /// The file that tells of it.
    pub file: PathBuf,
    /// `None` if its pid cannot be shown to be that process's, so that it must not be signalled.
    handle: Option<OwnedFd>,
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
        let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
        if presence.is_foreign_to(&namespace.to_string_lossy()) {
            return Some(Running { presence, file, handle: None });
        }
        // The handle comes first: whatever is then read of the pid is true of the process that it holds.
        let pid = Pid::from_raw(presence.pid.try_into().ok()?)?;
        let handle = pidfd_open(pid, PidfdFlags::empty()).ok();
        let stat = procfs::process::Process::new(pid.as_raw_pid()).and_then(|process| process.stat()).ok()?;
        let is_same = presence.start_ticks().map(|ticks| ticks == stat.starttime);
        let handle = handle.filter(|_| is_same.is_some());
        (stat.state != 'Z' && is_same != Some(false)).then_some(Running { presence, file, handle })
    }

    pub fn can_be_ended(&self) -> bool {
        self.handle.is_some()
    }

    /// Asks it to leave, and returns once it has.
    pub fn end(&self) -> anyhow::Result<()> {
        let pid = self.presence.pid;
        let handle = self.handle.as_ref().with_context(|| format!("cannot reach process {pid}"))?;
        match pidfd_send_signal(handle, Signal::TERM) {
            Ok(()) | Err(rustix::io::Errno::SRCH) => {}
            Err(error) => anyhow::bail!("cannot end process {pid}: {}", io::Error::from(error)),
        }
        // One that was suspended with Ctrl-Z acts on the signal only once it runs.
        let _ = pidfd_send_signal(handle, Signal::CONT);
        let deadline = Instant::now() + PATIENCE;
        let wait = || {
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
            poll(&mut [PollFd::new(handle, PollFlags::IN)], left.as_ref())
        };
        ensure!(
            rustix::io::retry_on_intr(wait) == Ok(1),
            "claude (pid {pid}) did not end within {} seconds; end it yourself, then try again",
            PATIENCE.as_secs()
        );
        Ok(())
    }
}
