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
mod inputs;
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
mod sequels;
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

use fleet::message::{Message, MessageId};
use fleet::notices::Notices;
use fleet::{Session, SessionId, Settings};
use jiff::Timestamp;
use protocol::settings_file;
use tokio::task::AbortHandle;

use self::control::Phase;
pub use self::forge::Delivery;
use self::inbox::Inbox;
pub use self::inputs::{Call, Event, Events};
use self::launch::Starting;
pub use self::requests::Answer;
pub use self::stored::StoredFeatures;
use self::survey::Surveys;
pub use self::team::Receipt;
use self::team::Team;
use self::waiters::Waiter;
use self::watching::Watchers;
use super::Shared;
use super::history::Job;
use super::keeper_link::KeeperLink;
use super::session::Live;
use crate::link::Commons;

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
    ended: fleet::ended::Ended,
    /// Those of `present` that have a PTY.
    starting: HashMap<SessionId, Starting>,
    running: HashMap<SessionId, Running>,
    /// Sessions whose process tree is being ended, with the exit code once there is one. A new process has to
    /// wait for that, or it would be taken for part of the old tree.
    sweeping: HashMap<SessionId, Option<Option<i32>>>,
    /// When each session is to be looked at again if nothing happens to it.
    deadlines: HashMap<SessionId, Timestamp>,
    /// When there is something else to do unprompted.
    due: Option<Timestamp>,
    waiters: Vec<Waiter>,
    messages: BTreeMap<MessageId, Message>,
    /// Whether the store has been read. Until then nothing can be told from a repeat, or given an id.
    has_store: bool,
    /// The open messages of each session, in order.
    queues: HashMap<SessionId, Vec<MessageId>>,
    /// When each submitted message's receipt is given up on.
    receipts_due: HashMap<MessageId, Timestamp>,
    /// Until then fm's own messages wait, as the last one found the disk full.
    unsaved_until: Timestamp,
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
            unsaved_until: Timestamp::MIN,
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
            due: None,
            ssh_agent: None,
            has_store: false,
        }
    }

    /// `lack` says what cannot be had without it.
    fn need_store(&self, lack: &str) -> anyhow::Result<()> {
        anyhow::ensure!(self.has_store, "{lack} while the store cannot be opened; see `fm status`");
        Ok(())
    }

    fn record(&self, id: SessionId) -> Option<&Session> {
        self.present.get(&id).or_else(|| self.ended.get(id))
    }

    fn record_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.present.get_mut(&id).or_else(|| self.ended.get_mut(id))
    }

    /// For its name and its worktree, by which an ended one is indexed.
    fn edit_record(&mut self, id: SessionId, edit: impl FnOnce(&mut Session)) {
        if let Some(mut record) = self.ended.remove(id) {
            edit(&mut record);
            self.ended.insert(record);
        } else if let Some(record) = self.present.get_mut(&id) {
            edit(record);
        }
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
