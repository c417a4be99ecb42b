//! Taking up where the last server left off.

use std::collections::{HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use fleet::{Kind, Session, SessionId, State};
use jiff::Timestamp;
use terminal::Terminal;

use super::{Core, Running};
use crate::link::{Held, Message};
use crate::server::history::{BlockId, Job, Journal, Source, Stored, blocks_in_journal};
use crate::server::session::{Live, Pty};

const JOURNAL_RETRY: Duration = Duration::from_millis(500);

impl Core {
    /// Takes up what the keeper holds, what the store has, and what is left in the journal and the spool.
    pub fn take_up(&mut self, held: Vec<(Held, OwnedFd)>, stored: Option<Stored>) -> anyhow::Result<()> {
        self.shared.archive.hold();
        self.has_store = stored.is_some();
        let mut stored = stored.unwrap_or_default();
        let mut blocks: HashMap<SessionId, Vec<BlockId>> = HashMap::new();
        blocks_in_journal(&self.shared.paths)
            .into_iter()
            .for_each(|block| blocks.entry(block.session).or_default().push(block));
        let by_id: HashMap<SessionId, &Session> =
            stored.sessions.iter().map(|record| (record.id, record)).collect();
        let mut exits = Vec::new();
        for (Held { id, pid, parent, record, exit_code }, master) in held {
            let at_start: Session =
                serde_json::from_str(&record).ok().context("the keeper's record is unreadable")?;
            let record = match by_id.get(&id).filter(|stored| stored.run >= at_start.run) {
                Some(&record) if record.pid == Some(pid) => record.clone(),
                Some(_) => {
                    self.keeper.send(Message::Forget { id, pid }, Vec::new());
                    continue;
                }
                None => Session { pid: Some(pid), exit_code: None, ended_at: None, ..at_start },
            };
            let live = self.carry_on(&record, Pty::adopt(master)?, blocks.entry(id).or_default());
            self.present.insert(id, record);
            self.running.insert(id, Running { live, parent });
            if parent != self.shared.keeper_pid.get() {
                self.watch_orphan(id, pid);
            }
            exits.extend(exit_code.map(|code| (id, code)));
        }
        // Sessions so young, when both processes died, that only the journal knows of them.
        let unknown =
            blocks.iter().filter(|(id, _)| !by_id.contains_key(id) && !self.running.contains_key(id));
        let young: Vec<Session> =
            unknown.filter_map(|(_, blocks)| blocks.first()?.record(&self.shared.paths)).collect();
        stored.sessions.extend(young);
        blocks.into_values().flatten().for_each(|block| self.shared.archive.send(Job::Block(block)));

        self.reconcile(stored);
        exits.into_iter().for_each(|(id, code)| self.process_ended(id, Some(code)));
        let unfinished: Vec<SessionId> =
            self.present.values().filter(|it| it.ending.is_some()).map(|it| it.id).collect();
        unfinished.into_iter().for_each(|id| self.end_process(id));
        Ok(())
    }

    /// Carries on from the newest whole block in `blocks`, and takes it out.
    fn carry_on(&self, record: &Session, pty: Pty, blocks: &mut Vec<BlockId>) -> Rc<Live> {
        while let Some(block) = blocks.pop() {
            match Journal::resume(&self.shared, block) {
                Ok((journal, mut terminal)) => {
                    let is_stale = journal.block().is_none();
                    terminal.statuses.is_declined = !self.settings.program_status;
                    let live = Live::new(self.shared.clone(), record, pty, journal, terminal);
                    if is_stale {
                        live.ask_for_repaint();
                    }
                    return live;
                }
                // The last server died while it was starting this one.
                Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                    drop(std::fs::remove_file(block.path(&self.shared.paths)))
                }
                Err(_) => {
                    blocks.push(block);
                    break;
                }
            }
        }
        let mut terminal = Terminal::new(pty.size());
        let last =
            Source::new(&self.shared, record.id).range(0).map(|(_, last)| (last, "the journal was lost"));
        let journal = Journal::create(&self.shared, record, &mut terminal, last);
        let live = Live::new(self.shared.clone(), record, pty, journal, terminal);
        if last.is_some() {
            live.ask_for_repaint();
        }
        live
    }

    /// A session that has gone silent would not try again by itself, and the next server would restore an old screen.
    pub(super) fn retry_journal(&mut self, id: SessionId) {
        self.then(tokio::time::sleep(JOURNAL_RETRY), move |core, ()| {
            if core.live(id).is_some_and(|live| live.sync_history().1.is_some()) {
                core.retry_journal(id);
            }
        });
    }

    /// Takes in the stored records that are not known here, and stores those that are missing there.
    pub(super) fn reconcile(&mut self, stored: Stored) {
        let Stored { sessions, messages, requests, last_request, ledger, team, features } = stored;
        let in_store: HashSet<(SessionId, u32)> =
            sessions.iter().map(|record| (record.id, record.run)).collect();
        self.present
            .values()
            .chain(self.ended.values())
            .filter(|it| !in_store.contains(&(it.id, it.run)))
            .for_each(|it| self.save(it.id));
        let mut unheld = Vec::new();
        for record in sessions {
            if self.record(record.id).is_none() {
                unheld.extend(
                    Some(record.id).filter(|_| !matches!(record.state, State::Exited | State::Parked)),
                );
                match record.has_ended() {
                    true => self.ended.insert(record),
                    false => drop(self.present.insert(record.id, record)),
                }
            }
        }
        // Nothing may be typed or started on the strength of records that the spool has yet to correct.
        let phase = std::mem::replace(&mut self.phase, super::Phase::Recovering);
        self.take_up_messages(messages);
        self.take_up_inbox(requests, last_request, ledger);
        self.take_up_team(team);
        self.take_up_features(features);
        self.read_spool();
        for id in unheld {
            match self.present.get(&id) {
                Some(Session { kind: Kind::Observed, .. }) => self.observe(id),
                // No keeper holds it: the machine restarted, or both processes died at once.
                Some(Session { kind: Kind::Claude, ended_at: None, .. }) => self.set_parked(id),
                Some(record) => self.end(id, record.exit_code),
                None => {}
            }
        }
        self.phase = phase;
        self.present.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.refresh_later(id));
        self.drop_old_baselines();
    }

    fn drop_old_baselines(&self) {
        let oldest = Some(self.settings.oldest_kept(Timestamp::now()));
        let old = self.ended.values().filter(|it| {
            it.ended_at < oldest && it.agent.as_ref().is_some_and(|agent| agent.baseline.is_some())
        });
        let folders: Vec<_> = old.map(|record| self.shared.paths.baseline(record.id)).collect();
        if !folders.is_empty() {
            tokio::task::spawn_blocking(|| {
                folders.into_iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)))
            });
        }
    }
}
