//! What the board knows of this machine and of every host, for every view to draw from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use fleet::card::{self, Card};
use fleet::host::Host;
use fleet::notes::{Mark, Notes};
use fleet::request::{Request, RequestId};
use fleet::team::{Order, Role, Task, TaskId, TaskState};
use fleet::train::{Change, Reviewer, Source};
use fleet::usage::Standing;
use fleet::{HostId, SessionId, Settings, State};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use protocol::Waiting;
use protocol::watch::{Screen, Update};

use super::hosts;
use crate::daemon::Daemon;
use crate::team::Teams;
use crate::train::Train;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Connecting,
    Live,
    /// With why, and since when.
    Lost(String, Timestamp),
}

#[derive(Default)]
pub struct Model {
    pub now: Timestamp,
    pub zone: Option<TimeZone>,
    pub home: Option<PathBuf>,
    /// deckd knows this board's typing by it.
    pub started_at: Timestamp,
    pub settings: Settings,
    pub settings_mistake: Option<String>,
    pub reach: Reach,
    pub hosts: BTreeMap<HostId, Host>,
    /// The sessions on hosts that tasks of ours have.
    pub placed: HashMap<SessionId, TaskId>,
    pub cards: BTreeMap<SessionId, Card>,
    /// The train's own sessions, which are shown only with their changes.
    pub checks: BTreeMap<SessionId, Card>,
    /// The open orders, and those that have closed since the board connected.
    pub teams: Teams,
    /// The changes that have not ended, and the last few that have.
    pub train: Train,
    /// By their keys.
    pub notes: BTreeMap<u64, Notes>,
    pub inbox: Vec<Waiting>,
    pub problems: Vec<String>,
    pub usage: Standing,
    /// Goes up whenever an automation or a budget may have changed.
    pub automation_news: u64,
    pub screens: HashMap<SessionId, Screen>,
    /// When the person last left, or stopped using the board, for long enough to have missed something.
    pub away_since: Option<Timestamp>,
}

pub fn is_navi(card: &Card) -> bool {
    card.post.as_ref().is_some_and(|it| it.role == Role::Navi)
}

/// The project that it leads.
pub fn led_by(card: &Card) -> Option<&Path> {
    card.post.as_ref().filter(|it| it.role == Role::Lead).map(|it| &*it.project)
}

impl Model {
    pub fn new(
        daemon: &Daemon,
        home: Option<PathBuf>,
        away_since: Option<Timestamp>,
        now: Timestamp,
    ) -> Model {
        let mut model = Model {
            now,
            zone: Some(TimeZone::system()),
            home,
            started_at: now,
            away_since,
            ..Model::default()
        };
        model.take_settings(daemon);
        model
    }

    pub fn take_settings(&mut self, daemon: &Daemon) {
        (self.settings, self.settings_mistake) = (daemon.settings.clone(), daemon.mistake.clone());
    }

    pub fn is_live(&self) -> bool {
        self.reach == Reach::Live
    }

    /// The next update is a new connection's.
    pub fn expect_all(&mut self) {
        self.reach = Reach::Connecting;
    }

    pub fn is_stale(&self, host: HostId) -> bool {
        !host.is_local() && !self.hosts.get(&host).is_some_and(Host::is_live)
    }

    /// Why a host cannot be used just now.
    pub fn trouble(&self, host: HostId) -> Option<String> {
        let name = host.name()?;
        self.hosts.get(&host).map_or_else(|| Some(format!("{name} is no host any more")), Host::trouble)
    }

    pub fn apply(&mut self, mut update: Update) {
        if std::mem::replace(&mut self.reach, Reach::Live) != Reach::Live {
            (self.cards, self.checks, self.teams, self.train, self.notes, self.usage) = Default::default();
            (self.hosts, self.placed) = Default::default();
            self.inbox.retain(|it| it.request.id.host().is_local());
            self.automation_news += 1;
        }
        self.automation_news += u64::from(update.has_new_automations || update.has_new_settings);
        self.usage = update.usage.take().unwrap_or(std::mem::take(&mut self.usage));
        self.problems = update.problems.take().unwrap_or(std::mem::take(&mut self.problems));
        for host in update.removed_hosts.iter().map(|it| HostId::named(it)) {
            self.hosts.remove(&host);
            self.forget(host);
        }
        for news in std::mem::take(&mut update.hosts) {
            let host = HostId::named(&news.host.name);
            self.hosts.insert(host, news.host);
            if news.is_whole {
                self.forget(host);
            }
            self.take_records(host, hosts::claim(host, news.update));
        }
        for task in &mut update.tasks {
            if let Some((host, session)) = task.host.as_deref().zip(task.session.as_mut()) {
                *session = session.on(HostId::named(host));
                self.placed.insert(*session, task.id);
            }
        }
        let screens = std::mem::take(&mut update.screens);
        self.take_records(HostId::LOCAL, update);
        self.teams.take_costs(|id| self.cards.get(&id)?.cost_usd);
        self.take_screens(HostId::LOCAL, screens);
    }

    fn forget(&mut self, host: HostId) {
        self.cards.retain(|id, _| id.host() != host);
        self.checks.retain(|id, _| id.host() != host);
        self.teams.orders.retain(|id, _| id.host() != host);
        self.teams.tasks.retain(|id, _| id.host() != host);
        self.train.changes.retain(|id, _| id.host() != host);
        self.notes.retain(|key, _| HostId::of_number(*key) != host);
        self.take_records(
            host,
            Update { inbox: Some(Vec::new()), lanes: Some(Vec::new()), ..Update::default() },
        );
    }

    fn take_records(&mut self, host: HostId, update: Update) {
        for card in update.cards {
            if card.is_check { &mut self.checks } else { &mut self.cards }.insert(card.id, card);
        }
        for id in update.removed {
            self.cards.remove(&id);
            self.checks.remove(&id);
        }
        self.teams.extend(update.orders, update.tasks);
        let lanes = update.lanes.map(|own| {
            self.train.lanes.drain(..).filter(|it| HostId::of_path(&it.repo) != host).chain(own).collect()
        });
        self.train.extend(update.changes, lanes);
        self.notes.extend(update.notes.into_iter().map(|it| (it.key, it)));
        if let Some(own) = update.inbox {
            self.inbox.retain(|it| it.request.id.host() != host);
            self.inbox.extend(own);
            self.inbox.sort_by_key(|it| it.request.id.host());
        }
    }

    pub fn take_screens(&mut self, host: HostId, screens: Vec<(SessionId, Screen)>) {
        for (id, screen) in screens.into_iter().map(|(id, screen)| (id.on(host), screen)) {
            let screen = screen.completed(self.screens.remove(&id));
            self.screens.insert(id, if host.is_local() { screen } else { hosts::bound(screen, self.now) });
        }
        self.screens.retain(|id, _| self.cards.contains_key(id) || self.checks.contains_key(id));
    }

    pub fn card(&self, id: Option<SessionId>) -> Option<&Card> {
        self.cards.get(&id?).or(self.checks.get(&id?))
    }

    pub fn every_card(&self) -> impl Iterator<Item = &Card> {
        self.cards.values().chain(self.checks.values())
    }

    pub fn waiting(&self, id: Option<RequestId>) -> Option<&Waiting> {
        self.inbox.iter().find(|it| Some(it.request.id) == id)
    }

    /// Those behind the session's dialogs, the oldest first.
    pub fn requests_of(&self, session: SessionId) -> impl Iterator<Item = &Request> {
        self.inbox.iter().map(|it| &it.request).filter(move |it| it.session == session && !it.is_offer())
    }

    /// The requests that no session is behind, such as the plan of an order with no lead.
    pub fn strays(&self) -> impl Iterator<Item = &Waiting> {
        let is_gone = |id| self.cards.get(&id).is_none_or(|it| it.state == State::Exited);
        self.inbox.iter().filter(move |it| it.request.is_from_tool() && is_gone(it.request.session))
    }

    /// Only while its order is open.
    pub fn task_of(&self, card: &Card) -> Option<&Task> {
        let id = self.placed.get(&card.id).copied().or_else(|| card.post.as_ref()?.task)?;
        let task = self.teams.tasks.get(&id)?;
        (task.session == Some(card.id) && self.teams.orders.get(&task.order)?.is_open()).then_some(task)
    }

    /// The open ones, unless it has ended.
    pub fn orders_led_by(&self, card: &Card) -> Vec<&Order> {
        let post = card.post.iter().filter(|it| it.role == Role::Lead && card.state != State::Exited);
        post.flat_map(|post| self.teams.open_orders().filter(|it| it.project == post.project)).collect()
    }

    /// This machine's, unless it has ended.
    pub fn navi(&self) -> Option<&Card> {
        self.cards.values().find(|it| is_navi(it) && it.id.host().is_local() && it.state != State::Exited)
    }

    pub fn notes_of(&self, project: &Path) -> Option<&Notes> {
        self.notes.values().find(|it| it.project == project)
    }

    /// Those that are shown just now, the newest first.
    pub fn marks<'a>(&self, notes: &'a Notes) -> impl Iterator<Item = &'a Mark> + use<'a> {
        let now = self.now;
        notes.marks.iter().rev().filter(move |it| it.is_shown(now))
    }

    pub fn writer(&self, change: &Change) -> Option<&Card> {
        self.card(match change.source {
            Source::Task(id) => self.teams.tasks.get(&id)?.session,
            Source::Session(id) => Some(id),
            _ => None,
        })
    }

    /// Its writer, or else its order's lead.
    pub fn mender(&self, change: &Change) -> Option<&Card> {
        self.writer(change).or_else(|| self.lead_of(change))
    }

    fn lead_of(&self, change: &Change) -> Option<&Card> {
        let order = change.order?;
        self.cards.values().find(|card| self.orders_led_by(card).iter().any(|it| it.id == order))
    }

    /// The changes that go no further without the person, other than by a request. One stands for all that
    /// its target holds up.
    pub fn stuck(&self) -> Vec<&Change> {
        let is_busy = |it: &Card| {
            matches!(it.state, State::Running | State::Starting)
                || it.needs_person()
                || it.waiting_messages > 0 && it.state != State::Exited
        };
        let is_tended = |change: &Change| {
            let task = change.task().and_then(|id| self.teams.tasks.get(&id));
            task.is_some_and(|it| matches!(it.state, TaskState::Queued | TaskState::Running))
                || self.writer(change).into_iter().chain(self.lead_of(change)).any(is_busy)
        };
        let mut targets = HashSet::new();
        let open = self.train.changes.values().filter(|it| !it.state.has_ended());
        open.filter(|&it| match it.state.is_moving() {
            true => {
                let is_held = it.held_at.is_some() && self.train.red(it).is_some() && !is_tended(it);
                (is_held || self.train.is_blocked(it)) && targets.insert((&it.repo, &it.target))
            }
            false => {
                !is_tended(it)
                    && it.last_review().is_none_or(|it| it.by != Reviewer::Person || it.blocking == 0)
            }
        })
        .collect()
    }

    /// Whom `.` goes to. A request with no session comes after the sessions that wait. Nothing can be done
    /// for those of a stale host.
    pub fn next_in_need(&self, current: Option<SessionId>) -> Option<SessionId> {
        let next = card::next_in_need(self.cards.values().filter(|it| !self.is_stale(it.id.host())), current);
        let mut strays = self.strays().map(|it| it.request.session);
        let stray = strays.find(|&id| Some(id) != current && !self.is_stale(id.host()));
        next.filter(|it| it.needs_person() || stray.is_none()).map(|it| it.id).or(stray)
    }

    pub fn local(&self, at: Timestamp) -> jiff::civil::DateTime {
        self.zone.as_ref().unwrap_or(&TimeZone::UTC).to_datetime(at)
    }

    /// With no more of the date than it takes.
    pub fn when(&self, at: Timestamp) -> String {
        let local = self.local(at);
        let format = match (local.date() - self.local(self.now).date()).get_days() {
            0 => "%H:%M",
            1..7 => "%a %H:%M",
            -300..300 => "%m-%d %H:%M",
            _ => "%Y-%m-%d",
        };
        local.strftime(format).to_string()
    }

    /// A host's day may have turned before ours.
    pub fn spent_today(&self) -> f64 {
        let today = self.local(self.now).date();
        self.cards
            .values()
            .filter_map(|it| it.last_spend.filter(|(day, _)| *day >= today))
            .map(|it| it.1)
            .sum()
    }

    /// The reverse of [`Model::folder`], for a path that the person has typed.
    pub fn path(&self, typed: &str) -> String {
        let inside = Path::new(typed).strip_prefix("~").ok().zip(self.home.as_ref());
        inside.map_or(typed.to_owned(), |(rest, home)| home.join(rest).to_string_lossy().into_owned())
    }

    pub fn folder(&self, path: &str) -> String {
        fleet::text::printable(&crate::table::folder(path, self.home.as_deref()))
    }
}
