//! The one loop that owns the records. Everything that can change one arrives here as an [`Event`] or a
//! [`Call`], and nothing here waits. Output and keystrokes never pass through it.

mod automation;
mod away;
mod budget;
mod callers;
mod channel;
mod control;
mod forge;
mod guests;
mod hosts;
mod inbox;
mod launch;
mod memory;
mod messages;
mod navi;
mod notes;
mod notify;
mod observed;
mod parking;
mod recovery;
mod reports;
mod requests;
mod skills;
mod states;
mod stored;
mod survey;
mod team;
mod train;
mod usage;
mod vault;
mod waiters;
mod watching;
mod web;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use fleet::activity::Sign;
use fleet::message::{Message, MessageId};
use fleet::notices::Notices;
use fleet::request::{Content, RequestId};
use fleet::{Ending, Session, SessionId, Settings};
use jiff::Timestamp;
use protocol::handshake::Control;
use protocol::offer::Offer;
use protocol::{Request, Response, settings_file};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;

use self::control::Phase;
pub use self::forge::Delivery;
use self::inbox::{Inbox, RuleChange};
use self::launch::Starting;
use self::messages::Progress;
pub use self::stored::StoredFeatures;
use self::survey::{Findings, Surveys};
pub use self::team::Receipt;
use self::team::Team;
use self::waiters::Waiter;
use self::watching::Watchers;
use super::history::{Job, Stored};
use super::keeper_link::KeeperLink;
use super::login_shell::Environment;
use super::offers::Line;
use super::session::Live;
use super::wire::Wire;
use super::{Shared, folders};
use crate::link::{self, Commons};

pub enum Event {
    Keeper(link::Message),
    KeeperLost,
    /// A process that no keeper is the parent of has ended.
    OrphanEnded(SessionId, u32),
    /// The end of a session's process has been committed.
    EndSaved(SessionId, u32),
    /// The store opened late, or is a new one.
    StoreOpened(Box<Stored>),
    SocketRemoved,
    SettingsChanged,
    /// Hooks have left events.
    Spooled,
    /// A plain `claude` has written its status.
    StatusFiles,
    /// From a session's status reports or screen, with the words of a dialog or an error.
    Sign {
        id: SessionId,
        pid: u32,
        at: Timestamp,
        sign: Sign,
        words: Option<String>,
    },
    PermissionMode(SessionId, &'static str),
    ClientLeft(SessionId),
    SurveyDue(SessionId),
    Surveyed(SessionId, Box<Findings>),
    Message(MessageId, Progress),
    /// From a hook, with a line to it if it waits.
    Offered(Box<(Offer, Content)>, Option<Line>),
    HookLeft {
        nonce: Timestamp,
        has_answered: bool,
    },
    RequestStored(RequestId),
    AnswerCommitted(RequestId),
    AnswerConcluded(Box<inbox::Concluded>),
    PopupAllowed(RequestId),
    /// With whether the file changed.
    RuleChanged(RuleChange, anyhow::Result<bool>),
    /// Whether a session that is to be parked has left processes of its own running.
    StraysChecked {
        id: SessionId,
        ending: Ending,
        has_strays: bool,
        is_automatic: bool,
    },
    /// For resuming a session that has no environment of its own.
    LoginEnvironment(SessionId, Environment),
    /// The processes of a session that is being parked or relaunched have been ended.
    Swept(SessionId),
    Team(Box<team::Done>),
    Train(Box<train::Done>),
    /// A turn has been interrupted for a message.
    Interrupted(SessionId),
    /// Stopping has ended what processes it could.
    TreesEnded,
    /// All is saved and the client has its answer.
    Finished,
}

pub type Events = mpsc::UnboundedSender<Event>;

pub enum Call {
    Request(Request, Rc<Wire>, oneshot::Sender<Answer>),
    Control(Control, Rc<Wire>),
    /// Work that took a while is back, and this takes in its outcome.
    Then(Box<dyn FnOnce(&mut Core)>),
}

enum Input {
    Event(Event),
    Call(Call),
    Deadline,
}

pub enum Answer {
    Reply(Response),
    /// Reply so once the store has the change.
    Commit(Response),
    /// The core has taken the connection over.
    Kept,
    /// The caller has been added to this session's clients.
    Attached(Rc<Live>),
    /// The session that the request is about, for the connection to work on.
    Found(Box<Session>, Option<Rc<Live>>),
    /// The events of this session, or of all.
    Events(Option<SessionId>),
    Watch(Rc<super::watcher::Watcher>),
    Tunnel(Rc<super::hosts::Link>, protocol::hosts::Service),
}

impl<E: std::fmt::Display> From<E> for Answer {
    fn from(why: E) -> Answer {
        Answer::Reply(Response::Refused(format!("{why:#}")))
    }
}

struct Running {
    live: Rc<Live>,
    /// The keeper that started it.
    parent: u32,
}

pub struct Core {
    shared: Rc<Shared>,
    commons: Commons,
    keeper: KeeperLink,
    phase: Phase,
    settings: Settings,
    /// The sessions that have not ended: running, parked or observed.
    present: BTreeMap<SessionId, Session>,
    ended: BTreeMap<SessionId, Session>,
    /// Those of `present` that have a PTY.
    starting: HashMap<SessionId, Starting>,
    running: HashMap<SessionId, Running>,
    /// Sessions whose process tree is being ended, with the exit code once there is one. A new process has to
    /// wait for that, or it would be taken for part of the old tree.
    sweeping: HashMap<SessionId, Option<Option<i32>>>,
    /// When each session is to be looked at again if nothing happens to it.
    deadlines: HashMap<SessionId, Timestamp>,
    waiters: Vec<Waiter>,
    messages: BTreeMap<MessageId, Message>,
    /// Whether the store has been read. Until then no message can be told from a repeat, or given an id.
    knows_messages: bool,
    /// The open messages of each session, in order.
    queues: HashMap<SessionId, Vec<MessageId>>,
    /// When each submitted message's receipt is given up on.
    receipts_due: HashMap<MessageId, Timestamp>,
    /// Automatic parking leaves a session alone until it has been idle since this, too.
    in_use_at: HashMap<SessionId, Timestamp>,
    /// The sessions whose turn is being interrupted for a message.
    interrupting: HashSet<SessionId>,
    inbox: Inbox,
    team: Team,
    away: away::State,
    guests: guests::State,
    yard: train::Yard,
    forge: forge::Forge,
    vault: vault::State,
    memory: memory::State,
    skills: skills::State,
    navi: navi::State,
    notes: notes::State,
    automations: automation::State,
    budget: budget::State,
    usage: usage::State,
    web: web::State,
    hosts: hosts::State,
    watchers: Watchers,
    notices: Notices,
    surveys: Surveys,
    /// The files in the spool that have been taken, and wait for their commit.
    taken: HashSet<OsString>,
    status_folders: HashMap<PathBuf, AbortHandle>,
    /// The last ssh agent that a caller had.
    ssh_agent: Option<PathBuf>,
}

impl Core {
    pub fn new(shared: Rc<Shared>, commons: Commons, keeper: KeeperLink) -> Core {
        let (present, ended, starting, running, deadlines, waiters) = Default::default();
        let (messages, queues, receipts_due, in_use_at, notices, surveys, taken, status_folders) =
            Default::default();
        let settings = settings_file::load(&shared.paths).0;
        Core {
            shared,
            commons,
            keeper,
            phase: Phase::Serving,
            settings,
            present,
            ended,
            starting,
            running,
            deadlines,
            waiters,
            messages,
            queues,
            receipts_due,
            in_use_at,
            notices,
            surveys,
            taken,
            status_folders,
            interrupting: HashSet::new(),
            inbox: Inbox::default(),
            team: Team::default(),
            away: Default::default(),
            guests: Default::default(),
            yard: train::Yard::default(),
            forge: forge::Forge::default(),
            vault: Default::default(),
            memory: Default::default(),
            skills: Default::default(),
            navi: Default::default(),
            notes: Default::default(),
            automations: Default::default(),
            budget: Default::default(),
            usage: Default::default(),
            web: Default::default(),
            hosts: Default::default(),
            watchers: Watchers::default(),
            sweeping: HashMap::new(),
            ssh_agent: None,
            knows_messages: false,
        }
    }

    pub async fn run(
        &mut self,
        mut events: mpsc::UnboundedReceiver<Event>,
        mut calls: mpsc::UnboundedReceiver<Call>,
        mut alarm: crate::os::Alarm,
    ) {
        let paths = &self.shared.paths;
        self.watch_folder(&paths.state, folders::Change::Removed, || Event::SocketRemoved);
        self.watch_folder(&paths.spool(), folders::Change::Delivered, || Event::Spooled);
        self.watch_folder(&paths.settings.with_file_name(""), folders::Change::Written, || {
            Event::SettingsChanged
        });
        self.keeper.send(link::Message::Serving, Vec::new());
        loop {
            self.settle_team();
            self.shared.archive.release();
            self.publish();
            let others = [self.notices.next_due(), self.team.due].into_iter().flatten();
            let deadline = self.deadlines.values().copied().chain(others).min();
            let input = tokio::select! {
                biased;
                Some(event) = events.recv() => Input::Event(event),
                Some(call) = calls.recv() => Input::Call(call),
                () = alarm.ring_at(deadline) => Input::Deadline,
            };
            // All that one input changes is committed together or not at all.
            self.shared.archive.hold();
            match input {
                Input::Event(Event::Finished) if matches!(self.phase, Phase::Leaving) => return,
                Input::Event(event) => self.handle(event),
                Input::Call(Call::Request(request, wire, answer)) => self.take_request(request, wire, answer),
                Input::Call(Call::Control(control, wire)) => self.control(control, wire),
                Input::Call(Call::Then(sequel)) => sequel(self),
                Input::Deadline => self.meet_deadlines(),
            }
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Keeper(link::Message::Spawned { id, pid }) => self.spawned(id, Ok(pid)),
            Event::Keeper(link::Message::NotSpawned { id, why }) => self.spawned(id, Err(why)),
            Event::Keeper(link::Message::Exited { id, code }) => self.process_ended(id, Some(code)),
            Event::Keeper(link::Message::Empty { keeper }) => self.hand_over(keeper),
            Event::Keeper(link::Message::Upgraded) => self.keeper_is_upgraded(),
            Event::Keeper(link::Message::NotUpgraded { why }) => self.give_up_restart(why),
            Event::KeeperLost => self.replace_keeper(),
            Event::OrphanEnded(id, pid) if self.has_process(id, pid) => self.process_ended(id, None),
            Event::EndSaved(id, pid) => self.keeper.send(link::Message::Forget { id, pid }, Vec::new()),
            Event::StoreOpened(stored) => {
                self.knows_messages = true;
                self.reconcile(*stored);
            }
            Event::SocketRemoved => self.listen_again(),
            Event::SettingsChanged => {
                // A mistake, or its mending, is news that changes no setting.
                self.watchers.tell(|pending| pending.rest.has_new_settings = true);
                self.reload_settings();
                self.reload_tiers();
            }
            Event::Spooled => self.read_spool(),
            Event::StatusFiles => self.read_status_files(),
            Event::Sign { id, pid, at, sign, words } if self.has_process(id, pid) => {
                self.take_sign(id, at, sign, words)
            }
            Event::PermissionMode(id, mode) => self.take_permission_mode(id, mode),
            Event::ClientLeft(id) => {
                self.watchers.touch(id);
                self.note_use(id);
            }
            Event::SurveyDue(id) => self.survey_due(id),
            Event::Surveyed(id, findings) => self.surveyed(id, *findings),
            Event::Message(id, progress) => self.message_progress(id, progress),
            Event::Offered(offered, line) => self.take_offer(offered.0, offered.1, line),
            Event::HookLeft { nonce, has_answered } => self.hook_left(nonce, has_answered),
            Event::RequestStored(id) => self.request_stored(id),
            Event::AnswerCommitted(id) => self.answer_committed(id),
            Event::AnswerConcluded(concluded) => self.answer_concluded(*concluded),
            Event::PopupAllowed(id) => {
                self.begin_answer(id, fleet::request::answer::Answer::ROUTINE, fleet::audit::By::Popup, None)
            }
            Event::RuleChanged(change, outcome) => self.rule_changed(change, outcome),
            Event::StraysChecked { id, ending, has_strays, is_automatic } => {
                self.strays_checked(id, ending, has_strays, is_automatic)
            }
            Event::LoginEnvironment(id, environment) => self.resume_with(id, environment),
            Event::Swept(id) => {
                self.sweeping.remove(&id).flatten().into_iter().for_each(|code| self.process_ended(id, code))
            }
            Event::Train(done) => self.train_hears(*done),
            Event::Team(done) => self.team_hears(*done),
            Event::Interrupted(id) => {
                self.interrupting.remove(&id);
                self.refresh(id);
            }
            Event::TreesEnded => self.trees_ended(),
            Event::Keeper(_) | Event::OrphanEnded(..) | Event::Sign { .. } | Event::Finished => {}
        }
    }

    fn meet_deadlines(&mut self) {
        let now = Timestamp::now();
        let due: Vec<SessionId> = self.deadlines.extract_if(|_, at| *at <= now).map(|(id, _)| id).collect();
        due.into_iter().for_each(|id| self.refresh(id));
        self.send_due_notices(now);
    }

    fn reload_settings(&mut self) {
        let settings = settings_file::load(&self.shared.paths).0;
        if std::mem::replace(&mut self.settings, settings) != self.settings {
            self.reschedule();
            self.stir_train();
            self.budgets_changed();
            self.settle_listener();
            self.present.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.refresh(id));
        }
    }

    fn watch_folder(
        &self,
        dir: &std::path::Path,
        change: folders::Change,
        event: fn() -> Event,
    ) -> AbortHandle {
        let (shared, _) = (self.shared.clone(), std::fs::create_dir_all(dir));
        folders::watch(dir, change, move || shared.tell(event()))
    }

    /// Does work that waits, and takes its outcome as an event.
    fn later(&self, work: impl Future<Output = Event> + 'static) {
        let shared = self.shared.clone();
        tokio::task::spawn_local(async move { shared.tell(work.await) });
    }

    /// Does work that waits, and goes on with its outcome.
    fn then<T: 'static>(
        &self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(&mut Core, T) + 'static,
    ) {
        let shared = self.shared.clone();
        tokio::task::spawn_local(async move {
            let outcome = work.await;
            let _ = shared.calls.send(Call::Then(Box::new(|core| then(core, outcome))));
        });
    }

    /// Likewise for work that blocks.
    fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
        then: impl FnOnce(&mut Core, anyhow::Result<T>) + 'static,
    ) {
        let work = tokio::task::spawn_blocking(work);
        self.then(
            async { work.await.unwrap_or_else(|_| anyhow::bail!("deckd failed at it; see its log")) },
            then,
        );
    }

    /// Does work that blocks, and takes its outcome as an event.
    fn elsewhere(&self, work: impl FnOnce() -> Event + Send + 'static) {
        let events = self.shared.events.clone();
        tokio::task::spawn_blocking(move || drop(events.send(work())));
    }

    fn record(&self, id: SessionId) -> Option<&Session> {
        self.present.get(&id).or_else(|| self.ended.get(&id))
    }

    fn record_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.present.get_mut(&id).or_else(|| self.ended.get_mut(&id))
    }

    fn live(&self, id: SessionId) -> Option<&Rc<Live>> {
        self.running.get(&id).map(|it| &it.live)
    }

    fn has_process(&self, id: SessionId, pid: u32) -> bool {
        self.present.get(&id).is_some_and(|record| record.pid == Some(pid))
    }

    fn save(&self, id: SessionId) {
        self.watchers.touch(id);
        self.record(id)
            .into_iter()
            .for_each(|record| self.shared.archive.send(Job::Save(record.clone().into())));
    }
}
