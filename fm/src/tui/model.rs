//! What the board knows, for every view to draw from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use fleet::card::{self, Card};
use fleet::notes::{Mark, Notes};
use fleet::request::{Request, RequestId};
use fleet::team::{Order, Role, Task, TaskState};
use fleet::train::{Change, Reviewer, Source};
use fleet::usage::Standing;
use fleet::{SessionId, Settings, State};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use protocol::Waiting;
use protocol::watch::{Screen, Update};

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

    pub fn apply(&mut self, update: Update) {
        if std::mem::replace(&mut self.reach, Reach::Live) != Reach::Live {
            (self.cards, self.checks, self.teams, self.train, self.notes, self.usage) = Default::default();
            self.automation_news += 1;
        }
        self.automation_news += u64::from(update.has_new_automations || update.has_new_settings);
        self.usage = update.usage.unwrap_or(std::mem::take(&mut self.usage));
        for card in update.cards {
            if card.is_check { &mut self.checks } else { &mut self.cards }.insert(card.id, card);
        }
        for id in update.removed {
            self.cards.remove(&id);
            self.checks.remove(&id);
        }
        self.teams.extend(update.orders, update.tasks);
        self.train.extend(update.changes, update.lanes);
        self.notes.extend(update.notes.into_iter().map(|it| (it.key, it)));
        self.teams.take_costs(|id| self.cards.get(&id)?.cost_usd);
        for (id, screen) in update.screens {
            let before = self.screens.remove(&id);
            self.screens.insert(id, screen.completed(before));
        }
        self.screens.retain(|id, _| self.cards.contains_key(id) || self.checks.contains_key(id));
        self.inbox = update.inbox.unwrap_or(std::mem::take(&mut self.inbox));
        self.problems = update.problems.unwrap_or(std::mem::take(&mut self.problems));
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
        let task = self.teams.tasks.get(&card.post.as_ref()?.task?)?;
        (task.session == Some(card.id) && self.teams.orders.get(&task.order)?.is_open()).then_some(task)
    }

    /// The open ones, unless it has ended.
    pub fn orders_led_by(&self, card: &Card) -> Vec<&Order> {
        let post = card.post.iter().filter(|it| it.role == Role::Lead && card.state != State::Exited);
        post.flat_map(|post| self.teams.open_orders().filter(|it| it.project == post.project)).collect()
    }

    /// Unless it has ended.
    pub fn navi(&self) -> Option<&Card> {
        self.cards.values().find(|it| is_navi(it) && it.state != State::Exited)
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

    /// Whom `.` goes to. A request with no session comes after the sessions that wait.
    pub fn next_in_need(&self, current: Option<SessionId>) -> Option<SessionId> {
        let next = card::next_in_need(self.cards.values(), current);
        let stray = self.strays().map(|it| it.request.session).find(|&id| Some(id) != current);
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

    pub fn spent_today(&self) -> f64 {
        let today = self.local(self.now).date();
        self.cards
            .values()
            .filter_map(|it| it.last_spend.filter(|(day, _)| *day == today))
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
