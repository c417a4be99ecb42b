//! The thread that writes to the store. A commit waits for the disk, so none happens on the thread
//! that serves PTYs. While the store cannot be written, work waits here and blocks stay in the journal.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use fleet::{Session, SessionId, Settings, event};
use jiff::Timestamp;
use protocol::{Paths, settings_file};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::{Changes, Store, Table};
use tokio::sync::oneshot;

use super::BlockId;
use super::tables::{AUDIT, EVENTS, MESSAGES, REQUESTS, SESSIONS, Stored};
use crate::os;
use crate::server::core::{Event, Events};
use crate::server::problems::{Problems, Topic};

/// While the store cannot be written, events beyond this many are dropped.
const MAX_WAITING_EVENTS: usize = 50_000;
/// How long work that nobody waits for gathers, to share one commit.
const LINGER: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_secs(5);
const LOCK_PATIENCE: Duration = Duration::from_secs(5);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub enum Job {
    Save(Box<Session>),
    /// The record, with its history and its events, which are among these keys.
    Remove(SessionId, Range<u64>),
    /// Of the writes to one table and key, only the last is made.
    Row((&'static str, u64), Write),
    Event(event::Event),
    /// Delete this file once the jobs before this one are committed.
    Discard(PathBuf),
    /// Move this closed block from the journal to the store.
    Block(BlockId),
    /// Say when the jobs before this one have been tried, and why they failed if they did.
    Confirm {
        at_once: bool,
        done: oneshot::Sender<Result<(), String>>,
    },
    /// Memory was freed. It goes back to the system after each batch of jobs.
    TrimHeap,
    /// No commit comes between these.
    Together(Vec<Job>),
}

impl Job {
    fn is_urgent(&self) -> bool {
        match self {
            Job::Together(jobs) => jobs.iter().any(Job::is_urgent),
            job => matches!(job, Job::Confirm { at_once: true, .. }),
        }
    }
}

type Write = Box<dyn Fn(&Changes) -> store::Result<()> + Send>;

/// The store, while it is open. Readers take it for a moment at a time.
pub type OpenStore = Arc<Mutex<Option<Arc<Store>>>>;

pub struct Archive {
    jobs: mpsc::Sender<Job>,
    held: RefCell<Option<Vec<Job>>>,
    pub(super) store: OpenStore,
}

impl Archive {
    /// Also gives what is stored. If the store opens only later, that comes as an event.
    pub fn open(paths: Paths, problems: Problems, events: Events) -> io::Result<(Archive, Option<Stored>)> {
        let store = OpenStore::default();
        let mut writer = Writer {
            paths,
            problems,
            events,
            store: store.clone(),
            work: Work::default(),
            waiting: Vec::new(),
            swept: None,
        };
        // A server that was killed closes its link a moment before it lets go of the store.
        let deadline = Instant::now() + LOCK_PATIENCE;
        let stored = loop {
            match writer.open() {
                Err(store::Error::Busy) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(2))
                }
                opened => break opened.inspect_err(|error| drop(writer.fail(error))).ok(),
            }
        };
        let (jobs, queue) = mpsc::channel();
        std::thread::Builder::new().spawn(move || writer.run(&queue))?;
        Ok((Archive { jobs, held: RefCell::default(), store }, stored))
    }

    pub fn send(&self, job: Job) {
        match &mut *self.held.borrow_mut() {
            Some(held) => held.push(job),
            None => drop(self.jobs.send(job)),
        }
    }

    /// The jobs from here to [`Archive::release`] go into one commit.
    pub fn hold(&self) {
        self.held.borrow_mut().get_or_insert_default();
    }

    pub fn release(&self) {
        self.held
            .take()
            .filter(|jobs| !jobs.is_empty())
            .into_iter()
            .for_each(|jobs| self.send(Job::Together(jobs)));
    }

    /// `None` removes.
    pub fn put<R: Serialize + Clone + Send + 'static>(&self, table: Table<R>, key: u64, record: Option<R>) {
        let place = (table.name, key);
        let write = move |changes: &Changes| match &record {
            Some(record) => changes.put(table.clone(), key, record),
            None => changes.remove(table.clone(), key),
        };
        self.send(Job::Row(place, Box::new(write)));
    }

    /// After any other write to one of these keys that is waiting.
    pub fn remove_all<R: Clone + Send + 'static>(&self, table: Table<R>, keys: Range<u64>) {
        let place = (table.name, keys.end - 1);
        self.send(Job::Row(place, Box::new(move |changes| changes.remove_all(table.clone(), keys.clone()))));
    }

    /// The last `limit` records with these keys that are `wanted`.
    pub async fn last<R: DeserializeOwned + Send + 'static>(
        &self,
        table: Table<R>,
        keys: Range<u64>,
        limit: usize,
        wanted: impl Fn(&R) -> bool + Send + 'static,
    ) -> anyhow::Result<Vec<R>> {
        if limit == 0 {
            return Ok(Vec::new());
        }
        let _ = self.confirm(true).await;
        let store =
            current(&self.store).ok_or(anyhow::anyhow!("the store cannot be read; see `fm status`"))?;
        let read = move || store.last(table, keys, limit, wanted);
        Ok(tokio::task::spawn_blocking(read).await??.into_iter().flatten().collect())
    }

    /// Resolves once every job so far has been tried.
    pub fn confirm(&self, at_once: bool) -> impl Future<Output = Result<(), String>> + use<> {
        let (done, outcome) = oneshot::channel();
        self.send(Job::Confirm { at_once, done });
        async { outcome.await.unwrap_or_else(|_| Err("the store's thread has ended".into())) }
    }
}

/// What is yet to be committed.
#[derive(Default)]
struct Work {
    /// An error removes, and has the keys among which the session's events are.
    records: BTreeMap<SessionId, Result<Box<Session>, Range<u64>>>,
    rows: BTreeMap<(&'static str, u64), Write>,
    events: Vec<event::Event>,
    blocks: BTreeSet<BlockId>,
    discards: Vec<PathBuf>,
}

impl Work {
    fn is_empty(&self) -> bool {
        let Work { records, rows, events, blocks, discards } = self;
        records.is_empty() && rows.is_empty() && events.is_empty() && blocks.is_empty() && discards.is_empty()
    }
}

struct Writer {
    paths: Paths,
    problems: Problems,
    events: Events,
    store: OpenStore,
    work: Work,
    waiting: Vec<oneshot::Sender<Result<(), String>>>,
    /// When old history was last dropped.
    swept: Option<Instant>,
}

impl Writer {
    fn run(&mut self, queue: &mpsc::Receiver<Job>) {
        os::give_way();
        let mut due = Instant::now() + LINGER;
        let mut pause = LINGER;
        loop {
            match queue.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(job) => {
                    let at_once = job.is_urgent();
                    self.take(job);
                    due = due.min(Instant::now() + if at_once { Duration::ZERO } else { pause });
                    if Instant::now() < due {
                        continue;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            queue.try_iter().for_each(|job| self.take(job));
            let is_sound = pause == LINGER && self.current().is_some();
            let is_done = is_sound && self.work.is_empty() && !self.is_sweep_due();
            let outcome = if is_done { Ok(()) } else { self.commit() };
            pause = if outcome.is_ok() { LINGER } else { RETRY };
            due = Instant::now() + if outcome.is_ok() { DAY } else { RETRY };
            self.waiting.drain(..).for_each(|done| drop(done.send(outcome.clone())));
            os::trim_heap();
        }
    }

    fn take(&mut self, job: Job) {
        match job {
            Job::Save(session) => drop(self.work.records.insert(session.id, Ok(session))),
            Job::Remove(id, keys) => drop(self.work.records.insert(id, Err(keys))),
            Job::Row(place, write) => drop(self.work.rows.insert(place, write)),
            Job::Event(_) if self.work.events.len() >= MAX_WAITING_EVENTS => {}
            Job::Event(event) => self.work.events.push(event),
            Job::Discard(path) => self.work.discards.push(path),
            Job::TrimHeap => {}
            Job::Block(block) => drop(self.work.blocks.insert(block)),
            Job::Confirm { done, .. } => self.waiting.push(done),
            Job::Together(jobs) => jobs.into_iter().for_each(|job| self.take(job)),
        }
    }

    fn commit(&mut self) -> Result<(), String> {
        let (settings, _) = settings_file::load(&self.paths);
        let mut outcome = self.write(&settings);
        if let Err(error @ store::Error::Damaged(_)) = &outcome {
            outcome = self.set_aside(error).and_then(|()| self.write(&settings));
        }
        match outcome {
            Ok(()) => {
                let Work { blocks, discards, .. } = std::mem::take(&mut self.work);
                blocks
                    .iter()
                    .map(|block| block.path(&self.paths))
                    .chain(discards)
                    .for_each(|path| drop(fs::remove_file(path)));
                // What kept the store from being written will have been what stopped the journal too.
                if self.problems.clear(Topic::Store) {
                    self.problems.clear(Topic::Journal);
                }
                Ok(())
            }
            Err(error) => {
                self.cap_backlog(&settings);
                Err(self.fail(&error))
            }
        }
    }

    fn write(&mut self, settings: &Settings) -> store::Result<()> {
        if self.current().is_none() {
            let mut stored = self.open()?;
            stored.sessions.retain(|session| !self.work.records.contains_key(&session.id));
            stored.messages.retain(|message| !self.work.rows.contains_key(&(MESSAGES.name, message.id.0)));
            stored.requests.retain(|request| !self.work.rows.contains_key(&(REQUESTS.name, request.id.0)));
            let _ = self.events.send(Event::StoreOpened(stored.into()));
        }
        let Some(store) = self.current() else { return Ok(()) };
        let sweep = self.is_sweep_due();
        store.write(|changes| self.apply(changes, settings, sweep))?;
        self.swept = self.swept.filter(|_| !sweep).or(Some(Instant::now()));
        Ok(())
    }

    fn is_sweep_due(&self) -> bool {
        self.swept.is_none_or(|at| at.elapsed() >= DAY)
    }

    fn apply(&self, changes: &Changes, settings: &Settings, sweep: bool) -> store::Result<()> {
        for block in &self.work.blocks {
            let file = match block.open(&self.paths) {
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof) =>
                {
                    continue;
                }
                file => file?,
            };
            changes.add_block(key(block.session), block.number, file.metadata()?.mtime(), file)?;
            changes.trim_blocks(key(block.session), settings.history_max_bytes())?;
        }
        let event_key = event::Event::key_at;
        self.work.events.iter().try_for_each(|event| changes.put(EVENTS, event_key(event.at), event))?;
        self.work.rows.values().try_for_each(|write| write(changes))?;
        for (&id, record) in &self.work.records {
            match record {
                Ok(session) => changes.put(SESSIONS, key(id), session)?,
                Err(keys) => {
                    changes.remove(SESSIONS, key(id))?;
                    changes.trim_blocks(key(id), 0)?;
                    let its = EVENTS.mentioning(&id.to_string());
                    changes.remove_where(its, keys.clone(), |event| event.session == id)?;
                }
            }
        }
        if sweep {
            let oldest = settings.oldest_kept(Timestamp::now());
            changes.expire_blocks(oldest.as_second())?;
            changes.remove_where(EVENTS, 0..event_key(oldest), |_| true)?;
            changes.remove_where(AUDIT, 0..event_key(oldest), |row| !row.action.is_kept())?;
        }
        Ok(())
    }

    fn current(&self) -> Option<Arc<Store>> {
        current(&self.store)
    }

    fn replace(&self, store: Option<Store>) {
        let old = std::mem::replace(
            &mut *self.store.lock().unwrap_or_else(PoisonError::into_inner),
            store.map(Arc::new),
        );
        // Closing a damaged file may panic too.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(old)));
    }

    fn open(&mut self) -> store::Result<Stored> {
        let open = || {
            self.replace(Some(Store::open(&self.paths.store())?));
            self.current().map_or(Ok(Stored::default()), |store| Stored::read(&store))
        };
        match open() {
            Err(error @ store::Error::Damaged(_)) => self.set_aside(&error).and_then(|()| open()),
            opened => opened,
        }
    }

    fn set_aside(&self, error: &store::Error) -> store::Result<()> {
        self.replace(None);
        let aside = self
            .paths
            .store()
            .with_added_extension(Timestamp::now().strftime("damaged-%Y%m%d-%H%M%S%3f").to_string());
        fs::rename(self.paths.store(), &aside)?;
        let message = format!(
            "earlier history is lost: the store was set aside as {} because {error}; sessions run on",
            aside.display()
        );
        self.problems.set(Topic::SetAside, message);
        Ok(())
    }

    /// Closes the store, as redb requires after an I/O error. A full disk can still be read, so one that
    /// was open is opened again.
    fn fail(&self, error: &store::Error) -> String {
        let was_open = self.current().is_some() && !matches!(error, store::Error::Newer);
        self.replace(None);
        self.replace(was_open.then(|| Store::open(&self.paths.store()).ok()).flatten());
        let message = format!(
            "history is not being saved to {}: {error}; sessions run on",
            self.paths.store().display()
        );
        self.problems.set(Topic::Store, message.clone());
        message
    }

    /// Keeps what waits in the journal within the limit on history.
    fn cap_backlog(&mut self, settings: &Settings) {
        let mut totals: BTreeMap<SessionId, u64> = BTreeMap::new();
        for block in self.work.blocks.clone().into_iter().rev() {
            let (total, path) = (totals.entry(block.session).or_default(), block.path(&self.paths));
            *total += fs::metadata(&path).map_or(0, |file| file.len());
            if *total > settings.history_max_bytes() && fs::remove_file(path).is_ok() {
                self.work.blocks.remove(&block);
            }
        }
    }
}

pub fn current(store: &OpenStore) -> Option<Arc<Store>> {
    store.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub fn key(id: SessionId) -> u64 {
    id.0
}
