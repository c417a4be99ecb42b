//! The one loop that owns the sessions' records. Everything that can change one arrives here as an
//! [`Event`] or a [`Call`]. Output and keystrokes never do.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use fleet::names::{self, NameError};
use fleet::{Session, SessionId};
use jiff::Timestamp;
use protocol::handshake::Control;
use protocol::{Attach, Listed, Request, Response};
use tokio::sync::{mpsc, oneshot};

use super::Shared;
use super::control::Phase;
use super::history::Job;
use super::keeper_link::KeeperLink;
use super::launch::Starting;
use super::session::Live;
use super::wire::Wire;
use crate::link::{Commons, Message};
use crate::log::log;

pub enum Event {
    Keeper(Message),
    KeeperLost,
    /// A session whose keeper had died has ended.
    OrphanEnded(SessionId),
    /// A session's end has been committed.
    EndSaved(SessionId, u32),
    /// The store opened late, or is a new one. These are the records in it.
    StoreOpened(Vec<Session>),
    SocketRemoved,
    /// Stopping has ended what processes it could.
    TreesEnded,
    /// All is saved and the client has its answer.
    Finished,
}

pub type Events = mpsc::UnboundedSender<Event>;

pub enum Call {
    Request(Request, Rc<Wire>, oneshot::Sender<Answer>),
    Control(Control, Rc<Wire>),
}

pub enum Answer {
    Reply(Response),
    /// Reply `Done` once the store has the change.
    Commit,
    /// The caller has been added to this session's clients.
    Attached(Rc<Live>),
    /// The session that the request is about, for the connection to work on.
    Found(Box<Session>, Option<Rc<Live>>),
}

impl<E: std::fmt::Display> From<E> for Answer {
    fn from(why: E) -> Answer {
        Answer::Reply(Response::Refused(format!("{why:#}")))
    }
}

pub struct Running {
    pub record: Session,
    pub live: Rc<Live>,
    /// The keeper that started it.
    pub parent: u32,
}

pub struct Core {
    pub shared: Rc<Shared>,
    pub commons: Commons,
    pub keeper: KeeperLink,
    pub events: Events,
    pub phase: Phase,
    pub starting: HashMap<SessionId, Starting>,
    pub running: BTreeMap<SessionId, Running>,
    pub ended: BTreeMap<SessionId, Session>,
}

impl Core {
    pub fn new(shared: Rc<Shared>, commons: Commons, keeper: KeeperLink, events: Events) -> Core {
        let (starting, running, ended) = Default::default();
        Core { shared, commons, keeper, events, phase: Phase::Serving, starting, running, ended }
    }

    pub async fn run(
        &mut self,
        mut events: mpsc::UnboundedReceiver<Event>,
        mut calls: mpsc::UnboundedReceiver<Call>,
    ) {
        self.keeper.send(Message::Serving, Vec::new());
        loop {
            tokio::select! {
                biased;
                Some(event) = events.recv() => if self.handle(event).is_break() { return },
                Some(call) = calls.recv() => match call {
                    Call::Request(Request::Start(start), wire, answer) => self.start(*start, wire, answer),
                    Call::Request(request, wire, answer) => drop(answer.send(self.answer(request, wire).unwrap_or_else(Answer::from))),
                    Call::Control(control, wire) => self.control(control, wire),
                },
            }
        }
    }

    fn handle(&mut self, event: Event) -> ControlFlow<()> {
        match event {
            Event::Keeper(Message::Spawned { id, pid }) => self.spawned(id, Ok(pid)),
            Event::Keeper(Message::NotSpawned { id, why }) => self.spawned(id, Err(why)),
            Event::Keeper(Message::Exited { id, code }) => self.end(id, Some(code)),
            Event::Keeper(Message::Empty { keeper }) => self.hand_over(keeper),
            Event::Keeper(Message::Upgraded) => self.keeper_is_upgraded(),
            Event::Keeper(Message::NotUpgraded { why }) => self.give_up_restart(why),
            Event::Keeper(_) => {}
            Event::KeeperLost => self.replace_keeper(),
            Event::OrphanEnded(id) => self.end(id, None),
            Event::SocketRemoved => self.listen_again(),
            Event::EndSaved(id, pid) => self.keeper.send(Message::Forget { id, pid }, Vec::new()),
            Event::StoreOpened(records) => self.reconcile(records),
            Event::TreesEnded => self.trees_ended(),
            Event::Finished if matches!(self.phase, Phase::Leaving) => return ControlFlow::Break(()),
            Event::Finished => {}
        }
        ControlFlow::Continue(())
    }

    fn answer(&mut self, request: Request, wire: Rc<Wire>) -> anyhow::Result<Answer> {
        Ok(match request {
            Request::Status => {
                let clients = self.running.values().map(|it| it.live.clients()).sum();
                Answer::Reply(Response::Status { sessions: self.running.len(), clients })
            }
            Request::List { all } => Answer::Reply(Response::Sessions(self.list(all))),
            Request::Attach { session, attach } => self.attach(self.find(&session)?.id, attach, wire),
            Request::Rename { session, name } => self.rename(self.find(&session)?.id, name)?,
            Request::Remove { session } => self.remove(&session)?,
            Request::Screen { session }
            | Request::Logs { session, .. }
            | Request::Keys { session, .. }
            | Request::Kill { session } => self.found(self.find(&session)?.id),
            Request::Start(_) => anyhow::bail!("a session is started by `Core::start`"),
        })
    }

    pub fn live_records(&self) -> impl Iterator<Item = &Session> + Clone {
        self.running.values().map(|it| &it.record).chain(self.starting.values().map(|it| &it.record))
    }

    fn find(&self, wanted: &str) -> Result<&Session, NameError> {
        names::resolve(wanted, self.running.values().map(|it| &it.record), self.ended.values())
    }

    fn record(&mut self, id: SessionId) -> Option<&mut Session> {
        self.running.get_mut(&id).map(|it| &mut it.record).or(self.ended.get_mut(&id))
    }

    fn found(&self, id: SessionId) -> Answer {
        match (self.running.get(&id), self.ended.get(&id)) {
            (Some(it), _) => Answer::Found(it.record.clone().into(), Some(it.live.clone())),
            (_, Some(record)) => Answer::Found(record.clone().into(), None),
            _ => NameError::Unknown(id.to_string()).into(),
        }
    }

    fn list(&self, all: bool) -> Vec<Listed> {
        let running = self.running.values();
        let running = running.map(|it| Listed {
            session: it.record.clone(),
            clients: it.live.clients(),
            size: Some(it.live.size()),
        });
        let ended = self.ended.values().take_while(|_| all).map(|it| Listed {
            session: it.clone(),
            clients: 0,
            size: None,
        });
        let mut rows: Vec<Listed> = running.chain(ended).collect();
        rows.sort_by_key(|row| row.session.started_at);
        rows
    }

    pub fn attach(&self, id: SessionId, attach: Attach, wire: Rc<Wire>) -> Answer {
        match self.running.get(&id) {
            Some(_) if attach.inside == Some(id) => {
                "this terminal is inside that session, so it cannot show it".into()
            }
            Some(Running { record, live, .. }) => {
                live.attach(wire, attach, record.name.clone(), false);
                Answer::Attached(live.clone())
            }
            None => self.found(id),
        }
    }

    fn rename(&mut self, id: SessionId, name: String) -> Result<Answer, NameError> {
        names::check_name(&name, self.live_records().filter(|other| other.id != id))?;
        if let Some(record) = self.record(id) {
            record.name = name;
            let record = record.clone();
            self.shared.archive.send(Job::Save(record));
        }
        Ok(Answer::Commit)
    }

    fn remove(&mut self, wanted: &str) -> anyhow::Result<Answer> {
        let Session { id, name, .. } =
            names::resolve(wanted, self.ended.values(), self.running.values().map(|it| &it.record))?;
        anyhow::ensure!(
            self.ended.contains_key(id),
            "{name} is still running; end it first with `fm kill {id}`"
        );
        let id = *id;
        self.ended.remove(&id);
        self.shared.archive.send(Job::Remove(id));
        Ok(Answer::Commit)
    }

    pub fn end(&mut self, id: SessionId, exit_code: Option<i32>) {
        let Some(Running { mut record, live, .. }) = self.running.remove(&id) else { return };
        live.end(exit_code);
        log!("session {id} ended with status {exit_code:?}");
        record.end(exit_code, Timestamp::now());
        record.history_gap = live.sync_history().1;
        self.shared.archive.send(Job::Save(record.clone()));
        self.ended.insert(id, record);
        // Until then the keeper remembers the status, for the next server if this one dies.
        let (shared, events, pid) = (self.shared.clone(), self.events.clone(), live.pid);
        tokio::task::spawn_local(async move {
            while shared.archive.confirm(false).await.is_err() {}
            events.send(Event::EndSaved(id, pid))
        });
        self.finish_stop_if_ready();
    }

    /// Takes in the stored sessions that are not known here, and stores those that are missing there.
    pub fn reconcile(&mut self, stored: Vec<Session>) {
        let in_store: HashSet<SessionId> = stored.iter().map(|record| record.id).collect();
        let known = self.running.values().map(|it| &it.record).chain(self.ended.values());
        known
            .filter(|record| !in_store.contains(&record.id))
            .for_each(|record| self.shared.archive.send(Job::Save(record.clone())));
        for mut record in stored {
            if self.record(record.id).is_none() {
                // No keeper holds it: the machine restarted, or both processes died at once.
                if record.is_live() {
                    record.end(None, Timestamp::now());
                    self.shared.archive.send(Job::Save(record.clone()));
                }
                self.ended.insert(record.id, record);
            }
        }
    }
}
