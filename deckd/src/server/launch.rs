//! How sessions come to be running under this server: started now, or taken up from the one before.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::rc::Rc;

use anyhow::{Context, ensure};
use fleet::text::printable;
use fleet::{Kind, Session, SessionId, State, names};
use protocol::{Attach, Launch, OsText, Response, SESSION_VARIABLE, Start};
use terminal::Terminal;
use tokio::sync::oneshot;

use super::agent_link;
use super::control::Phase;
use super::core::{Answer, Core, Running};
use super::history::{BlockId, Job, Journal, Source, blocks_in_journal};
use super::session::{Live, Pty};
use super::wire::Wire;
use crate::link::{Held, Message};
use crate::log::log;

/// Half of the PTYs that Linux allows a machine by default.
const MAX_SESSIONS: usize = 2000;

/// A session that the keeper has been asked to start.
pub struct Starting {
    pub record: Session,
    pty: Pty,
    journal: Journal,
    terminal: Terminal,
    attach: Option<Attach>,
    wire: Rc<Wire>,
    answer: oneshot::Sender<Answer>,
}

impl Core {
    pub fn start(&mut self, mut start: Start, wire: Rc<Wire>, answer: oneshot::Sender<Answer>) {
        if matches!(self.phase, Phase::Restarting(_) | Phase::Quitting(_) | Phase::Leaving) {
            // Hang up in a moment, and the client asks whichever deckd there is by then.
            return drop(tokio::task::spawn_local(async move {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                drop(answer);
            }));
        }
        let earlier = || self.live_records().chain(self.ended.values()).take_while(|_| start.again);
        if let Some(id) =
            { earlier().find(|record| record.started_at == start.asked_at).map(|record| record.id) }
        {
            let started = Answer::Reply(Response::Started(id));
            return drop(answer.send(start.attach.map_or(started, |attach| self.attach(id, attach, wire))));
        }
        let prepared = self.new_record(&start).and_then(|record| {
            let pty = Pty::open(start.size)
                .context("cannot open a PTY; end some sessions, or raise the limit on open files")?;
            Ok((serde_json::to_string(&record)?, record, pty))
        });
        let (json, record, pty) = match prepared {
            Ok(prepared) => prepared,
            Err(why) => return drop(answer.send(why.into())),
        };
        let id = record.id;
        self.set_environment(id, &mut start.launch);
        self.keeper.send(Message::Spawn { id, record: json, launch: start.launch }, vec![pty.share()]);
        let mut terminal = Terminal::new(start.size);
        let journal = Journal::create(&self.shared, &record, &mut terminal, None);
        self.starting
            .insert(id, Starting { record, pty, journal, terminal, attach: start.attach, wire, answer });
    }

    fn new_record(&self, start: &Start) -> anyhow::Result<Session> {
        ensure!(!matches!(self.phase, Phase::Stopping { .. }), "deckd is stopping; try again");
        ensure!(
            self.running.len() + self.starting.len() < MAX_SESSIONS,
            "deckd is at its limit of {MAX_SESSIONS} sessions; end some"
        );
        let Launch { program, args, cwd, .. } = &start.launch;
        let last_part =
            |path: &OsText| path.as_path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = match (&start.name, start.kind) {
            (Some(name), _) => names::check_name(name, self.live_records()).map(|()| name.clone())?,
            (None, kind) => {
                let subject = if kind == Kind::Claude {
                    start.repo.clone().unwrap_or(last_part(cwd))
                } else {
                    last_part(program)
                };
                names::default_name(&subject, self.live_records().chain(self.ended.values()))
            }
        };
        let is_free = |id: &_| {
            !(self.running.contains_key(id) || self.starting.contains_key(id) || self.ended.contains_key(id))
        };
        Ok(Session {
            id: std::iter::repeat_with(|| SessionId(fastrand::u32(..)))
                .find(is_free)
                .context("no id is free")?,
            name,
            kind: start.kind,
            repo: start.repo.clone(),
            cwd: cwd.to_string_lossy().into_owned(),
            command: Session::describe_command(args.iter().map(|arg| arg.to_string_lossy())),
            pid: None,
            state: State::Running,
            started_at: start.asked_at,
            ended_at: None,
            exit_code: None,
            history_gap: None,
        })
    }

    /// The caller's environment, but for what has to hold from one terminal to the next.
    fn set_environment(&self, id: SessionId, Launch { env, .. }: &mut Launch) {
        let value = |wanted: &str| env.iter().find(|(name, _)| **name == *wanted).map(|(_, value)| value);
        // Programs pick features by the terminal's name, and the next terminal to attach may be another.
        let mut ours: Vec<(&str, OsText)> = vec![
            (SESSION_VARIABLE, id.to_string().into()),
            ("TERM_PROGRAM", "fm".into()),
            ("TERM_PROGRAM_VERSION", protocol::handshake::VERSION.into()),
        ];
        if value("TERM").is_none_or(|term| term.is_empty() || **term == *"dumb") {
            ours.push(("TERM", "xterm-256color".into()));
        }
        let link = agent_link::path(&self.shared.paths, id);
        if value("SSH_AUTH_SOCK").is_some_and(|agent| agent_link::point(&link, agent.as_path()).is_ok()) {
            ours.push(("SSH_AUTH_SOCK", link.into()));
        }
        env.retain(|(name, value)| {
            !claude::is_session_variable(name, value) && ours.iter().all(|(set, _)| **name != **set)
        });
        env.extend(ours.into_iter().map(|(name, value)| (name.into(), value)));
    }

    /// Takes the keeper's word on a session that it was asked to start.
    pub fn spawned(&mut self, id: SessionId, outcome: Result<u32, String>) {
        let Some(Starting { mut record, pty, mut journal, terminal, attach, wire, answer }) =
            self.starting.remove(&id)
        else {
            return;
        };
        let pid = match outcome {
            Ok(pid) => pid,
            Err(why) => {
                journal.close(&self.shared);
                self.shared.archive.send(Job::Remove(id));
                let _ = std::fs::remove_file(agent_link::path(&self.shared.paths, id));
                let _ = answer.send(
                    format!(
                        "cannot start {} in {}: {why}",
                        printable(&record.command),
                        printable(&record.cwd)
                    )
                    .into(),
                );
                return self.finish_stop_if_ready();
            }
        };
        record.pid = Some(pid);
        let live = Live::new(self.shared.clone(), &record, pty, journal, terminal);
        let reply = attach.map_or(Answer::Reply(Response::Started(id)), |attach| {
            live.attach(wire, attach, record.name.clone(), true);
            Answer::Attached(live.clone())
        });
        let _ = answer.send(reply);
        // The keeper has the record already, so nothing waits for this commit.
        self.shared.archive.send(Job::Save(record.clone()));
        self.running.insert(id, Running { record, live, parent: self.shared.keeper_pid.get() });
        log!("session {id} started as process {pid}");
    }

    /// Takes up what the keeper holds, what the store has, and what the last server left in the journal.
    pub fn take_up(&mut self, held: Vec<(Held, OwnedFd)>, mut stored: Vec<Session>) -> anyhow::Result<()> {
        let mut blocks: HashMap<SessionId, Vec<BlockId>> = HashMap::new();
        blocks_in_journal(&self.shared.paths)
            .into_iter()
            .for_each(|block| blocks.entry(block.session).or_default().push(block));
        let by_id: HashMap<SessionId, &Session> = stored.iter().map(|record| (record.id, record)).collect();
        let mut exits = Vec::new();
        for (Held { id, pid, parent, record, exit_code }, master) in held {
            let record = match by_id.get(&id) {
                Some(&record) if record.is_live() => record.clone(),
                Some(_) => {
                    self.keeper.send(Message::Forget { id, pid }, Vec::new());
                    continue;
                }
                None => Session {
                    pid: Some(pid),
                    ..serde_json::from_str(&record).ok().context("the keeper's record is unreadable")?
                },
            };
            let live = self.resume(&record, Pty::adopt(master)?, blocks.entry(id).or_default());
            self.running.insert(id, Running { record, live, parent });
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
        stored.extend(young);
        blocks.into_values().flatten().for_each(|block| self.shared.archive.send(Job::Block(block)));
        self.reconcile(stored);
        exits.into_iter().for_each(|(id, code)| self.end(id, Some(code)));
        Ok(())
    }

    /// Carries on from the newest whole block in `blocks`, and takes it out.
    fn resume(&self, record: &Session, pty: Pty, blocks: &mut Vec<BlockId>) -> Rc<Live> {
        while let Some(block) = blocks.pop() {
            match Journal::resume(&self.shared, block) {
                Ok((journal, terminal)) => {
                    return Live::new(self.shared.clone(), record, pty, journal, terminal);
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
        let last = Source::new(&self.shared, record.id).range(0).map(|(_, last)| last);
        let journal = Journal::create(&self.shared, record, &mut terminal, last);
        let live = Live::new(self.shared.clone(), record, pty, journal, terminal);
        if last.is_some() {
            live.ask_for_repaint();
        }
        live
    }
}
