//! This machine's tasks on other hosts. The task, its order, its budgets and its change stay here, and the host
//! runs its session. `hearing` takes what a host says, and `telling` says what should be and moves the commits.

mod hearing;
mod telling;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use fleet::host::{self, LOCAL};
use fleet::settings::project::Project;
use fleet::team::placing::{Cursor, Placement, Report, Want};
use fleet::team::slots::Offer;
use fleet::team::{Actor, Task, TaskId, TaskState};
use fleet::tools::args::RequestReview;
use jiff::Timestamp;
use protocol::guests::{COMMAND, LINK};
use protocol::hosts::Service;
use protocol::settings_file;
use store::Table;

use super::Core;
use super::channel::{Channel, Down};
use super::team::Pending;
use crate::server::history::tables::{ONLY, sound};
use crate::server::wire::Wire;

/// A random number, by which hosts tell this machine from others.
const IDENTITY: Table<u64> = Table::new("identity", 1);

#[derive(Default)]
pub struct State {
    identity: Option<u64>,
    /// The tasks that a host has, by their keys.
    placed: BTreeMap<u64, TaskId>,
    links: HashMap<String, Link>,
    /// How often in a row a host's link has ended, and when to make it again.
    retries: HashMap<String, (u32, Timestamp)>,
    /// The hosts that git is talking to. One at a time, as two would move the same branches.
    busy: BTreeSet<String>,
    /// When to settle although no task has changed.
    due: Option<Timestamp>,
}

/// All of it is said again on a new one.
struct Link {
    channel: Channel<Down>,
    offer: Option<Offer>,
    /// These three are by key.
    sent: HashMap<u64, Placement>,
    reports: HashMap<u64, Report>,
    /// What had been asked when its commits last went out.
    pushed: HashMap<u64, Cursor>,
    /// How often in a row git has failed for a task, and when to try again.
    failures: HashMap<u64, (u32, Timestamp)>,
    readings: HashMap<u64, (TaskId, Pending)>,
    /// By key: the calls that wait for their task's commits.
    submissions: HashMap<u64, (RequestReview, Pending)>,
}

#[derive(Default)]
pub struct Stored(Option<u64>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored(sound(store, IDENTITY)?.pop()))
    }
}

impl Core {
    pub(super) fn take_up_away(&mut self, Stored(identity): Stored) {
        self.away.identity = self.away.identity.or(identity);
        if self.away.identity != identity {
            self.shared.archive.put(IDENTITY, ONLY, self.away.identity);
        }
        self.away.placed = self.team.roster.tasks().filter_map(|it| Some((it.away()?.key, it.id))).collect();
        self.reschedule();
    }

    /// For whatever may matter to a placed task, other than a change to its record.
    pub(super) fn stir_away(&mut self) {
        self.away.due = Some(Timestamp::UNIX_EPOCH);
    }

    fn home_for(&mut self, host: &str) -> u64 {
        let identity = *self.away.identity.get_or_insert_with(|| {
            let identity = fastrand::u64(..);
            self.shared.archive.put(IDENTITY, ONLY, Some(identity));
            identity
        });
        identity ^ protocol::budget::key_of(Path::new(host))
    }

    /// Where a task may start. `None` is this machine.
    pub(super) fn places_for(&self, task: &Task) -> Vec<Option<String>> {
        if let Some(place) = task.begun_at() {
            return vec![place.map(String::from)];
        }
        let project = self.placing_settings(&task.project);
        // No secret travels, and a run's terms are checked against this machine alone.
        let stays = project.hosts.is_empty()
            || self.team.roster.order(task.order).is_some_and(|it| it.charter.is_some())
            || self.secrets_of(&task.project).any(|it| it.sink.order() == Some(task.order));
        let is_here = stays || !project.hosts_only || project.hosts.iter().any(|it| it == LOCAL);
        let hosts = project.hosts.into_iter().filter(|it| !stays && it != LOCAL);
        is_here.then_some(None).into_iter().chain(hosts.map(Some)).collect()
    }

    /// The project's settings, with each host once and as it is really called, whatever its letter case there.
    pub(super) fn placing_settings(&self, project: &Path) -> Project {
        let (mut project, mut seen) = (settings_file::project(&self.settings, project), BTreeSet::new());
        let called = |name: String| self.host_like(&name).map_or(name.to_lowercase(), |it| it.name.clone());
        project.hosts = project.hosts.into_iter().map(called).filter(|it| seen.insert(it.clone())).collect();
        project
    }

    pub(super) fn offer_of(&self, host: &str) -> Offer {
        let offer = self.away.links.get(host).and_then(|it| it.offer.clone());
        match (self.out_of_touch(host), offer) {
            (None, Some(offer)) => offer,
            (trouble, _) => Offer { slots: 0, trouble },
        }
    }

    /// Why nothing can be said to it just now.
    fn out_of_touch(&self, name: &str) -> Option<String> {
        let Some(host) = self.host(name) else { return Some(host::unknown(name)) };
        let has_answered = self.away.links.get(name).is_some_and(|it| it.offer.is_some());
        host.trouble().or_else(|| (!has_answered).then(|| format!("{name} has not answered yet")))
    }

    /// It has been given a slot there.
    pub(super) fn place_task(&mut self, id: TaskId, host: Option<String>) {
        self.team.roster.edit(id, |task| task.place(host, fastrand::u64(..)));
        self.away.placed.extend(self.team.roster.task(id).and_then(Task::away).map(|it| (it.key, id)));
    }

    /// Its change has ended, and `merged` is what of it has landed.
    pub(super) fn clear_placed(&mut self, id: TaskId, merged: Option<String>) {
        self.team.roster.edit_away(id, |away| away.after = Some(Want::Clear(merged)));
    }

    /// Whether it is a task on another host.
    pub(super) fn is_placed(&self, actor: &Actor) -> bool {
        actor.task.and_then(|id| self.team.roster.task(id)).is_some_and(|it| it.host.is_some())
    }

    /// Only a task that is placed on this host can be spoken of by it.
    fn placed_on(&self, host: &str, key: u64) -> Option<&Task> {
        self.team.roster.task(*self.away.placed.get(&key)?).filter(|it| it.host.as_deref() == Some(host))
    }

    fn evict(&mut self, host: &str, key: u64, why: &str) {
        let Some(id) = self.placed_on(host, key).map(|it| it.id) else { return };
        self.away.placed.remove(&key);
        self.team.roster.evict(id, why, Timestamp::now());
        self.reschedule();
        if let Some(link) = self.away.links.get_mut(host) {
            let _ = (link.sent.remove(&key), link.reports.remove(&key), link.pushed.remove(&key));
            link.submissions.remove(&key);
        }
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_away(&mut self, now: Timestamp) -> Option<Timestamp> {
        if !self.team.roster.has_changed() && self.away.due.is_none_or(|at| now < at) {
            return self.away.due;
        }
        self.away.due = None;
        let host_of = |(&key, &id): (&u64, &TaskId)| Some((key, self.team.roster.task(id)?.host.clone()?));
        let placed: Vec<(u64, String)> = self.away.placed.iter().filter_map(host_of).collect();
        self.settle_links(placed.iter().map(|(_, host)| host.clone()).collect(), now);
        for (key, host) in placed {
            match self.host(&host) {
                Some(_) => self.settle_placed(&host, key, now),
                None => self.evict(&host, key, &format!("its host {host} has been removed")),
            }
        }
        self.away.due
    }

    fn look_again_at(&mut self, at: Timestamp) {
        self.away.due = Some(self.away.due.map_or(at, |due| due.min(at)));
    }

    /// A host has a link while it has a task, or its projects have open ones.
    fn settle_links(&mut self, mut wanted: BTreeSet<String>, now: Timestamp) {
        let projects: BTreeSet<&Path> = self.team.roster.open_tasks().map(|it| &*it.project).collect();
        wanted.extend(projects.into_iter().flat_map(|it| self.placing_settings(it).hosts));
        wanted.retain(|name| self.host(name).is_some());
        let unwanted = self.away.links.keys().filter(|it| !wanted.contains(*it));
        unwanted.cloned().collect::<Vec<_>>().into_iter().for_each(|host| self.drop_link(&host));
        self.away.retries.retain(|host, _| wanted.contains(host));
        wanted.retain(|it| !self.away.links.contains_key(it) && self.host(it).is_some_and(|it| it.is_live()));
        for host in wanted {
            match self.away.retries.get(&host).map(|it| it.1).filter(|at| now < *at) {
                Some(at) => self.look_again_at(at),
                None => self.open_link(host),
            }
        }
    }

    fn open_link(&mut self, host: String) {
        let command = vec![COMMAND.into(), LINK.into(), self.home_for(&host).to_string()];
        let Some(wire) = self.tunnel(&host, Service::Program(command)).ok().and_then(|it| Wire::new(it).ok())
        else {
            return self.link_ended(&host);
        };
        let name = host.clone();
        let channel = self.open_channel(wire.into(), move |core, message| match message {
            Some(message) => core.hear_host(&name, message),
            None => core.link_ended(&name),
        });
        let (sent, reports, pushed, failures, readings, submissions) = Default::default();
        self.away.links.insert(
            host,
            Link { channel, offer: None, sent, reports, pushed, failures, readings, submissions },
        );
    }

    fn link_ended(&mut self, host: &str) {
        self.drop_link(host);
        let (failures, at) = self.away.retries.entry(host.to_owned()).or_default();
        (*at, *failures) = (Timestamp::now() + host::backoff(*failures), *failures + 1);
        self.reschedule();
    }

    fn drop_link(&mut self, host: &str) {
        for (_, call) in self.away.links.remove(host).into_iter().flat_map(|it| it.readings.into_values()) {
            call.show(Err(anyhow::anyhow!("the link to {host} broke; try again")));
        }
    }

    /// Keeps the `why` of a running task true.
    fn explain_placed(&mut self, host: &str, key: u64) {
        let Some(task) = self.placed_on(host, key).filter(|it| it.state == TaskState::Running) else {
            return;
        };
        let why = match self.out_of_touch(host) {
            Some(why) => Some(format!("out of touch, as {why}")),
            None if task.run.is_starting => Some(format!("its worktree is being set up on {host}")),
            None => self.away.links.get(host).and_then(|it| it.reports.get(&key)?.why.clone()),
        };
        if task.why != why {
            self.team.roster.edit(task.id, |task| task.why = why);
        }
    }
}
