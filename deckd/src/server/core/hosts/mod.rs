//! Other machines: which there are, and what each last said.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, ensure};
use fleet::caller::Caller;
use fleet::host::{self, Host, MAX_HOSTS, Reach};
use jiff::{SignedDuration, Timestamp};
use protocol::Response;
use protocol::hosts::{Ask, Known, News, Service};
use protocol::watch::Update;
use serde::{Deserialize, Serialize};
use store::Table;
use tokio::task::{AbortHandle, spawn_local};
use tokio::time::timeout;

use super::requests::Step;
use super::{Answer, Core};
use crate::log::log;
use crate::server::history::tables::sound;
use crate::server::hosts::{FIRST_PATIENCE, Link};
use crate::server::merged::Merged;
use crate::server::watcher::{Audience, Watcher};
use crate::server::wire::Wire;

const HOSTS: Table<Record> = Table::new("hosts", 1);
/// Only a copy. One that a later version cannot read is asked for again.
const MIRRORS: Table<Snapshot> = Table::new("mirrors", 1);
/// How many notifications a host may raise in that time. The rest are dropped.
const NOTICES: (usize, SignedDuration) = (12, SignedDuration::from_mins(1));

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    key: u64,
    name: String,
    command: Vec<String>,
    env: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Snapshot {
    key: u64,
    at: Timestamp,
    version: Option<String>,
    update: Update,
}

struct Kept {
    record: Record,
    /// As the core last heard.
    host: Host,
    mirror: Merged,
    link: Rc<Link>,
    task: AbortHandle,
    noticed_at: Vec<Timestamp>,
}

#[derive(Default)]
pub struct State(BTreeMap<String, Kept>);

#[derive(Default)]
pub struct Stored(Vec<Record>, Vec<Snapshot>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored(sound(store, HOSTS)?, sound(store, MIRRORS)?))
    }
}

impl Kept {
    fn known(&self, with_rows: bool) -> Known {
        let rows = self.mirror.rows.values().take_while(|_| with_rows);
        let mut sessions: Vec<_> = rows.cloned().collect();
        sessions.sort_by_key(|it| it.session.started_at);
        let inbox = self.mirror.rest.inbox.iter().flatten().take_while(|_| with_rows).cloned().collect();
        Known { host: self.link.host.borrow().clone(), sessions, inbox }
    }
}

impl Core {
    pub(super) fn take_up_hosts(&mut self, Stored(records, mut snapshots): Stored) {
        // The store may be a new one.
        self.hosts
            .0
            .values()
            .for_each(|it| self.shared.archive.put(HOSTS, it.record.key, Some(it.record.clone())));
        for record in records {
            let snapshot = snapshots.extract_if(.., |it| it.key == record.key).next();
            if !self.hosts.0.contains_key(&record.name) {
                self.keep_host(record, snapshot);
            }
        }
    }

    fn keep_host(&mut self, record: Record, snapshot: Option<Snapshot>) {
        let (name, command, mut mirror) = (record.name.clone(), record.command.clone(), Merged::default());
        let mut host = Host { name, command, reach: Reach::Connecting, stale_since: None, version: None };
        if let Some(Snapshot { at, version, update, .. }) = snapshot {
            (host.stale_since, host.version) = (Some(at), version);
            mirror.absorb(update);
        }
        let link = Link::new(self.shared.clone(), host.clone(), record.env.clone());
        let (name, task) = (host.name.clone(), spawn_local(link.clone().keep()).abort_handle());
        let update = mirror.for_board();
        self.hosts.0.insert(name.clone(), Kept { record, host, mirror, link, task, noticed_at: Vec::new() });
        self.show_whether_hosts();
        self.tell_boards(&name, &update, true);
    }

    fn show_whether_hosts(&self) {
        let (has_hosts, file) = (!self.hosts.0.is_empty(), self.shared.paths.has_hosts());
        if let Err(error) = if has_hosts { std::fs::write(&file, "") } else { std::fs::remove_file(&file) } {
            log!("cannot change {}: {error}", file.display());
        }
    }

    pub(super) fn take_hosts_ask(&mut self, ask: Ask, wire: &Wire) -> anyhow::Result<Step> {
        Ok(match ask {
            Ask::List { .. } if !self.sees_hosts(wire) => Response::Hosts(Vec::new()).into(),
            Ask::List { with_rows } => {
                Response::Hosts(self.hosts.0.values().map(|it| it.known(with_rows)).collect()).into()
            }
            Ask::Add { name, command, env, ssh_agent } => {
                self.note_ssh_agent(ssh_agent.as_ref());
                self.add_host(Record { key: fastrand::u64(..), name, command, env })?
            }
            Ask::Remove(name) => {
                let name = self.kept(&name)?.host.name.clone();
                self.remove_host(&name);
                Step::Now(Answer::Commit(Response::Done))
            }
            Ask::Open { host, service, ssh_agent } => {
                self.note_ssh_agent(ssh_agent.as_ref());
                Step::Now(Answer::Tunnel(self.kept(&host)?.link.clone(), service))
            }
        })
    }

    /// An agent sees only its own machine.
    pub(super) fn sees_hosts(&mut self, wire: &Wire) -> bool {
        matches!(self.caller(wire), Ok(Caller::Person))
    }

    fn kept(&self, name: &str) -> anyhow::Result<&Kept> {
        self.hosts.0.get(name).with_context(|| host::unknown(name))
    }

    /// Adding one again tries it at once.
    fn add_host(&mut self, mut record: Record) -> anyhow::Result<Step> {
        let name = record.name.clone();
        host::check_name(&name).map_err(anyhow::Error::msg)?;
        self.need_store("no host can be added")?;
        let earlier = self.host_like(&name).and_then(|it| self.hosts.0.get(&it.name));
        let (is_new, is_live) = (earlier.is_none(), earlier.is_some_and(|it| it.host.is_live()));
        if let Some(Record { key, name: own, command, .. }) = earlier.map(|it| &it.record) {
            ensure!(
                (own, command) == (&name, &record.command),
                "there is a host {own} already; `fm host rm {own}` makes room for another"
            );
            record.key = *key;
        }
        ensure!(!is_new || self.hosts.0.len() < MAX_HOSTS, "there are {MAX_HOSTS} hosts, which is the limit");
        if !is_live {
            let snapshot = self.snapshot(&name);
            self.hosts.0.remove(&name).inspect(|it| it.task.abort());
            self.shared.archive.put(HOSTS, record.key, Some(record.clone()));
            self.keep_host(record, snapshot);
        }
        let (link, shared) = (self.kept(&name)?.link.clone(), self.shared.clone());
        Ok(Step::Later(Box::pin(async move {
            let mut news = link.host.subscribe();
            let _ =
                timeout(FIRST_PATIENCE * 11 / 10, news.wait_for(|it| it.reach != Reach::Connecting)).await;
            let (host, fault) = (link.host.borrow().clone(), link.fault.borrow().clone());
            let response = match fault.filter(|it| is_new && it.is_mistake()) {
                Some(fault) => {
                    link.ask(Core::remove_host).await;
                    Response::Refused(format!("{name} was not added: {}", fault.words(&host)))
                }
                None => Response::Hosts(
                    link.ask(|core, name| core.hosts.0[name].known(true)).await.into_iter().collect(),
                ),
            };
            shared.once_stored(response).await
        })))
    }

    fn remove_host(&mut self, name: &str) {
        let Some(Kept { record, task, .. }) = self.hosts.0.remove(name) else { return };
        task.abort();
        self.shared.archive.put(HOSTS, record.key, None);
        self.shared.archive.put(MIRRORS, record.key, None);
        self.show_whether_hosts();
        self.watchers.of(Audience::Board).for_each(|it| it.tell_of_host(name, None));
        self.host_changed(name);
    }

    pub(in crate::server) fn has_link(&self, link: &Rc<Link>) -> bool {
        self.hosts.0.get(&link.name()).is_some_and(|it| Rc::ptr_eq(&it.link, link))
    }

    pub(in crate::server) fn last_ssh_agent(&self) -> Option<PathBuf> {
        self.ssh_agent.clone().filter(|it| it.exists())
    }

    pub(in crate::server) fn link_changed(&mut self, name: &str, host: Host) {
        let Some(kept) = self.hosts.0.get_mut(name) else { return };
        let (was_live, is_live) = (kept.host.is_live(), host.is_live());
        kept.host = host;
        self.tell_boards(name, &Update::default(), false);
        if was_live != is_live {
            log!("the link to {name} is {}", if is_live { "up" } else { "down" });
            self.snapshot(name).into_iter().for_each(|it| self.shared.archive.put(MIRRORS, it.key, Some(it)));
            self.host_changed(name);
        }
    }

    /// It has become live or stale, or has been removed.
    fn host_changed(&mut self, _name: &str) {
        self.reschedule();
    }

    fn snapshot(&self, name: &str) -> Option<Snapshot> {
        let Kept { record, host, mirror, .. } = self.hosts.0.get(name)?;
        let at = host.stale_since.or(host.is_live().then(Timestamp::now))?;
        Some(Snapshot { key: record.key, at, version: host.version.clone(), update: mirror.clone().into() })
    }

    pub(in crate::server) fn host_says(&mut self, name: &str, mut update: Update, is_whole: bool) {
        let (now, Some(kept)) = (Timestamp::now(), self.hosts.0.get_mut(name)) else { return };
        let mut notices = std::mem::take(&mut update.notices);
        kept.noticed_at.retain(|&at| now < at + NOTICES.1);
        notices.truncate(NOTICES.0 - kept.noticed_at.len());
        kept.noticed_at.extend(notices.iter().map(|_| now));
        if is_whole {
            kept.mirror = Merged::default();
        }
        kept.mirror.absorb(update.clone());
        update.rows.clear();
        self.tell_boards(name, &update, is_whole);
        notices.iter().for_each(|notice| self.tell_of_notice(name, notice));
    }

    fn tell_boards(&self, name: &str, update: &Update, is_whole: bool) {
        for (board, host) in self.watchers.of(Audience::Board).zip(self.host(name).into_iter().cycle()) {
            board.tell_of_host(name, Some(News { host: host.clone(), is_whole, update: update.clone() }));
        }
    }

    /// For a new board.
    pub(super) fn tell_of_hosts(&self, board: &Watcher) {
        for (name, Kept { host, mirror, .. }) in &self.hosts.0 {
            board.tell_of_host(
                name,
                Some(News { host: host.clone(), is_whole: true, update: mirror.for_board() }),
            );
        }
    }

    pub(super) fn host(&self, name: &str) -> Option<&Host> {
        self.hosts.0.get(name).map(|it| &it.host)
    }

    /// No two differ only in letter case.
    pub(super) fn host_like(&self, name: &str) -> Option<&Host> {
        self.hosts.0.values().map(|it| &it.host).find(|it| it.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn mirror(&self, name: &str) -> Option<&Merged> {
        self.hosts.0.get(name).map(|it| &it.mirror)
    }

    /// Our end of a new tunnel, which blocks. The error says why there is none.
    pub(super) fn tunnel(&self, name: &str, service: Service) -> Result<UnixStream, String> {
        self.kept(name).map_err(|it| it.to_string())?.link.tunnel(service)
    }
}
