//! Sessions of a plain `claude`, known by the hooks that `fm init` adds. With no PTY to read, their status
//! comes from the file that Claude Code keeps for each process.

use std::collections::HashSet;
use std::path::Path;

use claude::hooks::Hook;
use fleet::activity::Sign;
use fleet::{Kind, Session, SessionId};
use jiff::Timestamp;

use super::{Core, Event};
use crate::os;
use crate::server::folders::Change;

impl Core {
    /// The observed session that a hook is from, which may be a new one.
    pub(super) fn observed_for(&mut self, pid: u32, at: Timestamp, hook: &Hook) -> Option<SessionId> {
        if let Some(record) = self.present.values().find(|record| record.pid == Some(pid)) {
            return (record.kind == Kind::Observed).then_some(record.id);
        }
        // A hook that was slower than its process's end.
        let was_from = |record: &&Session| {
            record.kind == Kind::Observed
                && record.ended_at > Some(at)
                && record.conversation() == Some(&hook.conversation)
        };
        if let Some(record) = self.ended.since(at).find(was_from).filter(|_| !os::was_running_at(pid, at)) {
            return Some(record.id);
        }
        let cwd = Path::new(&hook.cwd);
        let record = self.blank_record(Kind::Observed, repo::name(cwd), cwd, at);
        let id = record.id;
        self.present.insert(
            id,
            Session { cwd: hook.cwd.clone(), command: "claude".into(), pid: Some(pid), ..record },
        );
        self.observe(id);
        Some(id)
    }

    /// Two processes must never share a conversation.
    pub(super) fn check_not_observed(&self, conversation: &str) -> anyhow::Result<()> {
        let is_alive = |pid| !os::wait_for_exit(pid, std::time::Instant::now());
        let holds = |it: &&Session| {
            it.kind == Kind::Observed
                && it.conversation() == Some(conversation)
                && it.pid.is_some_and(is_alive)
        };
        self.present.values().find(holds).map_or(Ok(()), |Session { id, name, .. }| {
            anyhow::bail!(
                "that conversation is open in {name}, a plain `claude`; `fm adopt {id}` takes it over"
            )
        })
    }

    /// Watches for the process's end and its status, from the next event on.
    pub(super) fn observe(&mut self, id: SessionId) {
        match self.present.get(&id).and_then(|record| Some((record.pid?, record.started_at))) {
            Some((pid, since)) if os::was_running_at(pid, since) => self.watch_orphan(id, pid),
            Some((pid, _)) => self.shared.tell(Event::OrphanEnded(id, pid)),
            None => {}
        }
        self.shared.tell(Event::StatusFiles);
    }

    fn status_folder(record: &Session) -> Option<std::path::PathBuf> {
        claude::presence::folder(
            &record.agent.as_ref().filter(|_| record.kind == Kind::Observed)?.conversation()?.transcript,
        )
    }

    pub(super) fn watch_status_folders(&mut self) {
        let wanted: HashSet<_> =
            self.present.values().filter_map(Core::status_folder).filter(|dir| dir.is_dir()).collect();
        self.status_folders.extract_if(|dir, _| !wanted.contains(dir)).for_each(|(_, watch)| watch.abort());
        for dir in wanted {
            if !self.status_folders.contains_key(&dir) {
                let watch = self.watch_folder(&dir, Change::Written, || Event::StatusFiles);
                self.status_folders.insert(dir, watch);
            }
        }
    }

    pub(super) fn read_status_files(&mut self) {
        self.watch_status_folders();
        let read = |record: &Session| {
            let json =
                std::fs::read(Core::status_folder(record)?.join(format!("{}.json", record.pid?))).ok()?;
            let (at, status) = claude::presence::Presence::parse(&json)?.status()?;
            let known = record.agent.as_ref()?.witnesses.status.as_ref();
            known.is_none_or(|known| known.at < at).then_some((record.id, at, status))
        };
        let news: Vec<_> = self.present.values().filter_map(read).collect();
        news.into_iter().for_each(|(id, at, status)| self.take_sign(id, at, Sign::Status(status), None));
    }
}
