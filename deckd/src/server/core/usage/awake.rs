//! Keeping the machine from sleeping while there is work. `systemd-inhibit` or `caffeinate` holds a lock for as long as its
//! `cat` reads a pipe of ours, so the lock goes when that is closed, also by this process's death.

use std::io;
use std::process::{ChildStdin, Command, Output, Stdio};

use fleet::State;
use fleet::team::{Task, TaskState, slots};
use tokio::sync::oneshot;

use crate::log::log;
use crate::os::KEEP_AWAKE;
use crate::server::core::Core;

const PROGRAM: &str = KEEP_AWAKE[0];

#[derive(Default)]
pub struct Awake {
    is_wanted: bool,
    pipe: Option<ChildStdin>,
    /// Counts the locks, to tell the end of this one from that of the last.
    round: u64,
    has_failed: bool,
}

/// Gives the pipe, and what comes of the program.
fn inhibit() -> io::Result<(Option<ChildStdin>, oneshot::Receiver<io::Result<Output>>)> {
    let mut child = Command::new(PROGRAM)
        .args(&KEEP_AWAKE[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let (pipe, (end, ended)) = (child.stdin.take(), oneshot::channel());
    std::thread::Builder::new().spawn(move || end.send(child.wait_with_output()))?;
    Ok((pipe, ended))
}

impl Core {
    pub(super) fn keep_awake(&mut self) {
        let is_wanted = self.settings.keep_awake && self.has_work();
        let awake = &mut self.usage.awake;
        awake.has_failed &= self.settings.keep_awake;
        if std::mem::replace(&mut awake.is_wanted, is_wanted) == is_wanted {
            return;
        }
        (awake.pipe, awake.round) = (None, awake.round + 1);
        let round = awake.round;
        match is_wanted.then(inhibit) {
            Some(Ok((pipe, ended))) => {
                awake.pipe = pipe;
                self.then(ended, move |core, output| {
                    if let (true, Ok(Ok(output))) = (core.usage.awake.round == round, output) {
                        let said = String::from_utf8_lossy(&output.stderr);
                        core.cannot_keep_awake(&format!(
                            "{PROGRAM} ended ({}) {}",
                            output.status,
                            said.trim()
                        ));
                    }
                });
            }
            Some(Err(error)) => self.cannot_keep_awake(&format!("cannot run {PROGRAM}: {error}")),
            None => {}
        }
    }

    fn cannot_keep_awake(&mut self, why: &str) {
        if !std::mem::replace(&mut self.usage.awake.has_failed, true) {
            log!("cannot keep the machine awake: {why}");
            self.tell_person("the machine may sleep in spite of keep_awake", why);
        }
    }

    /// Whether something is at work, or will be with nobody's help.
    fn has_work(&self) -> bool {
        let roster = &self.team.roster;
        let is_due = |task: &Task| {
            (task.run.is_starting
                || task.state == TaskState::Running && task.host.is_some()
                || task.state == TaskState::Queued && slots::blocker(roster, task).is_none())
                && self.budget_hold(&task.project, Some(task.order)).is_none()
        };
        let mut workers = self.present.values().filter(|it| it.agent.is_some() || it.lane.is_some());
        workers.any(|it| matches!(it.state, State::Starting | State::Running))
            || roster.open_tasks().any(is_due)
            || self.awaiting_usage().next().is_some()
            || self.settings.usage_continues_own && !self.usage.record.own.is_empty()
    }
}
