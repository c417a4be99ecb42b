//! The loop itself: what can arrive, where each thing goes, and what follows every one.

use std::rc::Rc;

use fleet::SessionId;
use fleet::activity::Sign;
use fleet::request::{Content, RequestId};
use jiff::Timestamp;
use protocol::handshake::Control;
use protocol::offer::Offer;
use protocol::{Request, settings_file};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;

use super::{Answer, Core, Phase};
use crate::link;
use crate::server::folders;
use crate::server::history::Stored;
use crate::server::offers::Line;
use crate::server::wire::Wire;

/// News from outside the core. Work that the core itself began comes back as [`Call::Then`].
pub enum Event {
    Keeper(link::Message),
    KeeperLost,
    /// A process that no keeper is the parent of has ended.
    OrphanEnded(SessionId, u32),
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
    /// Its output is no longer being saved.
    JournalFailed(SessionId),
    /// From a hook, with a line to it if it waits.
    Offered(Box<(Offer, Content)>, Option<Line>),
    HookLeft {
        nonce: Timestamp,
        has_answered: bool,
    },
    PopupAllowed(RequestId),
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

impl Core {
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
            self.settle();
            self.shared.archive.release();
            self.publish();
            let others = [self.notices.next_due(), self.due].into_iter().flatten();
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
            Event::StoreOpened(stored) => {
                self.has_store = true;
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
            Event::JournalFailed(id) => self.retry_journal(id),
            Event::Offered(offered, line) => self.take_offer(offered.0, offered.1, line),
            Event::HookLeft { nonce, has_answered } => self.hook_left(nonce, has_answered),
            Event::PopupAllowed(id) => {
                self.begin_answer(id, fleet::request::answer::Answer::ROUTINE, fleet::audit::By::Popup, None)
            }
            Event::TreesEnded => self.trees_ended(),
            Event::Keeper(_) | Event::OrphanEnded(..) | Event::Sign { .. } | Event::Finished => {}
        }
    }

    /// After each event: does what has become possible, and stores what has changed.
    fn settle(&mut self) {
        self.due = None;
        if matches!(self.phase, Phase::Serving) && self.has_store {
            let now = Timestamp::now();
            let guests_due = self.settle_guests(now);
            let (setup_due, mut train_due) = (self.limit_setups(now), self.settle_train(now));
            let unattended_due = [self.settle_usage(now), self.settle_budget(now)];
            let vault_due = self.settle_vault(now);
            let forge_due = self.settle_forge(now);
            if self.yard.train.has_changed() {
                train_due = self.settle_train(now);
            }
            if self.team.roster.has_changed() || self.team.schedule_at.is_some_and(|at| at <= now) {
                self.team.schedule_at = self.schedule(now);
            }
            let away_due = self.settle_away(now);
            let due = [
                guests_due,
                away_due,
                vault_due,
                setup_due,
                train_due,
                forge_due,
                self.team.schedule_at,
                self.answer_tool_waiters(now),
                self.settle_automations(now),
                self.send_wakes(now),
            ];
            self.due = due.into_iter().chain(unattended_due).flatten().min();
        }
        self.carry_news(Timestamp::now());
        self.save_guests();
        self.save_train();
        self.save_asks();
        self.save_team();
    }

    fn meet_deadlines(&mut self) {
        let now = Timestamp::now();
        let due: Vec<SessionId> = self.deadlines.extract_if(|_, at| *at <= now).map(|(id, _)| id).collect();
        due.into_iter().for_each(|id| self.refresh(id));
        self.send_due_notices(now);
    }

    pub(super) fn reload_settings(&mut self) {
        let settings = settings_file::load(&self.shared.paths).0;
        if std::mem::replace(&mut self.settings, settings) != self.settings {
            self.reschedule();
            self.stir_train();
            self.budgets_changed();
            self.settle_listener();
            self.present.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.refresh(id));
        }
    }

    pub(super) fn watch_folder(
        &self,
        dir: &std::path::Path,
        change: folders::Change,
        event: fn() -> Event,
    ) -> AbortHandle {
        let (shared, _) = (self.shared.clone(), std::fs::create_dir_all(dir));
        folders::watch(dir, change, move || shared.tell(event()))
    }
}
