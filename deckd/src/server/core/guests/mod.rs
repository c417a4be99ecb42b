//! Guests: the tasks that this machine runs for another, their home. Only a guest's session is here, and it goes on
//! while its home is away. `hosting` makes and removes that and its worktree, `tending` watches it, and `relaying`
//! passes its tool calls on.

mod hosting;
mod relaying;
mod tending;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fleet::message::Sender;
use fleet::team::placing::{Placement, Report, Start, Want};
use fleet::team::slots::{self, Offer};
use fleet::team::stay::Stay;
use fleet::team::{OrderId, Task};
use fleet::{Recipe, Session, SessionId, Worktree};
use jiff::Timestamp;
use protocol::guests::Visit;
use serde::{Deserialize, Serialize};
use store::Table;

pub use self::relaying::only_tells;
use super::channel::{Channel, Commission, Down, Up};
use super::requests::Step;
use super::team::SHORTAGE_PACE;
use super::{Answer, Core};
use crate::os;
use crate::server::history::tables::sound;
use crate::server::outfitting::Kit;
use crate::server::wire::Wire;

/// By key.
const GUESTS: Table<Guest> = Table::new("guests", 1);

#[derive(Clone, Serialize, Deserialize)]
struct Guest {
    home: u64,
    stay: Stay,
    start: Start,
    kit: Kit,
    /// What its worktree was last cleared away for, if that was since its last start.
    cleared_for: Option<Want>,
}

#[derive(Default)]
pub struct State {
    all: BTreeMap<u64, Guest>,
    /// Those that are yet to be stored and reported.
    changed: BTreeSet<u64>,
    /// Those that git is at work for, each with what stops that.
    busy: HashMap<u64, Arc<AtomicBool>>,
    /// These two are by home. A recipe outlasts its link, for a start that is under way.
    links: HashMap<u64, Link>,
    recipes: HashMap<u64, Result<Arc<Recipe>, String>>,
    /// When to settle although nothing has changed.
    due: Option<Timestamp>,
}

struct Link {
    channel: Channel<Up>,
    /// What it was last told.
    offer: Option<Offer>,
    reports: HashMap<u64, Report>,
    /// By number.
    asked: BTreeMap<u64, relaying::Asked>,
    last_number: u64,
}

#[derive(Default)]
pub struct Stored(Vec<Guest>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        sound(store, GUESTS).map(Stored)
    }
}

impl State {
    fn edit<T>(&mut self, key: u64, change: impl FnOnce(&mut Stay) -> T) -> Option<T> {
        self.all.get_mut(&key).map(|it| change(&mut it.stay)).inspect(|_| _ = self.changed.insert(key))
    }

    fn of(&self, session: SessionId) -> Option<&Guest> {
        self.all.values().find(|it| it.stay.task.session == Some(session))
    }

    /// The guest that this is the session of.
    pub fn stay_in(&self, session: SessionId) -> Option<&Stay> {
        self.of(session).map(|it| &it.stay)
    }

    /// The worktree of that guest, if its repository is trusted at its home.
    pub fn trusted(&self, session: SessionId) -> Option<&Worktree> {
        self.of(session).filter(|it| it.start.is_trusted)?.stay.task.worktree.as_ref()
    }

    /// The order of the guest that this is the session of, and the home that has it.
    pub fn order_of(&self, session: SessionId) -> Option<(OrderId, Option<u64>)> {
        self.of(session).map(|it| (it.stay.task.order, Some(it.home)))
    }

    /// It is found by its worktree, as a guest learns of its session only once that has been started.
    pub fn kit_for(&self, record: &Session) -> Option<Kit> {
        let is_its = |it: &&Guest| record.worktree.is_some() && it.stay.task.worktree == record.worktree;
        self.of(record.id).or_else(|| self.all.values().find(is_its)).map(|it| it.kit.clone())
    }

    /// Those that have a slot, each with its home.
    pub fn at_work(&self) -> impl Iterator<Item = (u64, &Task)> {
        self.all.values().map(|it| (it.home, &it.stay.task)).filter(|(_, it)| it.state.holds_slot())
    }

    pub fn slots_taken(&self) -> usize {
        self.at_work().count()
    }

    pub fn stir(&mut self) {
        self.due = Some(Timestamp::UNIX_EPOCH);
    }
}

impl Core {
    pub(super) fn take_up_guests(&mut self, Stored(stored): Stored) {
        self.guests.changed.extend(self.guests.all.keys());
        for guest in stored {
            let key = guest.stay.report.key;
            if let std::collections::btree_map::Entry::Vacant(entry) = self.guests.all.entry(key) {
                entry.insert(guest);
                self.take_up_guest(key);
            }
        }
        self.guests.stir();
    }

    pub(super) fn take_visit(
        &mut self,
        Visit { home, recipe, fm }: Visit,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        self.need_store("no task is taken")?;
        fm.into_iter().for_each(|fm| crate::kept::ensure(&self.shared.paths, fm.as_path()));
        self.home_left(home);
        let channel = self.open_channel(wire.clone(), move |core, message| match message {
            Some(message) => core.hear_home(home, message),
            None => core.home_left(home),
        });
        let (reports, asked) = Default::default();
        self.guests.links.insert(home, Link { channel, offer: None, reports, asked, last_number: 0 });
        self.guests.recipes.insert(home, recipe.map(Arc::new));
        Ok(Step::Now(Answer::Kept))
    }

    fn home_left(&mut self, home: u64) {
        let asked = self.guests.links.remove(&home).into_iter().flat_map(|it| it.asked.into_values());
        asked.for_each(|it| self.do_without_home(it, true));
        self.guests.stir();
    }

    fn hear_home(&mut self, home: u64, message: Down) {
        let now = Timestamp::now();
        match message {
            Down::Only(keys) => {
                let left = self.guests.all.iter().filter(|(key, it)| it.home == home && !keys.contains(key));
                for key in left.map(|(&key, _)| key).collect::<Vec<_>>() {
                    self.guests.edit(key, |stay| stay.abandon(now));
                    self.stop_guest(key);
                }
            }
            Down::Place(placement, commission) => self.take_placement(home, placement, commission, now),
            Down::Answer(number, result) => {
                let asked = self.guests.links.get_mut(&home).and_then(|it| it.asked.remove(&number));
                asked.into_iter().for_each(|it| it.answer(result.clone()));
            }
            Down::Read { number, key, last } => self.read_for_home(home, number, key, last),
        }
    }

    fn take_placement(
        &mut self,
        home: u64,
        placement: Placement,
        commission: Option<Box<Commission>>,
        now: Timestamp,
    ) {
        let (key, starts) = (placement.key, placement.asked.starts);
        match (self.guests.all.get_mut(&key), commission.map(|it| *it)) {
            (Some(guest), _) if guest.home != home => return,
            (Some(guest), Some(Commission { start, kit, .. })) if guest.stay.report.taken.starts < starts => {
                (guest.start, guest.kit, guest.cleared_for) = (start, kit, None)
            }
            (Some(_), _) => {}
            (None, Some(Commission { task, copy, start, kit })) if !placement.is_known => {
                let copy = copy.path(&self.shared.paths);
                let copy = copy.canonicalize().unwrap_or(copy);
                let stay = Stay::new(Task { project: copy.clone(), repo: copy, ..task }, key);
                self.guests.all.insert(key, Guest { home, stay, start, kit, cleared_for: None });
            }
            (None, _) => return self.tell_home(home, Up::Gone { key, starts }),
        }
        let limits = |it: &Placement| (it.hold.clone(), it.booked.is_some());
        let take = |stay: &mut Stay| {
            (limits(&stay.placement) != limits(&placement), stay.take(placement, now), stay.task.session)
        };
        let Some((has_new_limits, duties, session)) = self.guests.edit(key, take) else { return };
        duties.stops.then(|| self.stop_guest(key));
        if has_new_limits {
            self.gates_changed();
            self.holds_changed();
        }
        let Some(session) = session else { return };
        for letter in duties.letters {
            let sender = if letter.is_persons { Sender::Person } else { Sender::Fm };
            if let Err(why) = self.post_from(sender, session, letter.text.clone(), letter.is_urgent) {
                self.guest_missed(session, &format!("{why:#}"), &letter.text);
            }
        }
        self.refresh_later(session);
    }

    fn tell_home(&self, home: u64, message: Up) {
        if let Some(link) = self.guests.links.get(&home) {
            link.channel.send(message);
        }
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_guests(&mut self, now: Timestamp) -> Option<Timestamp> {
        let guests = &self.guests;
        let is_stirred = !guests.changed.is_empty() || guests.due.is_some_and(|at| at <= now);
        if !is_stirred && (guests.links.is_empty() || !self.team.roster.has_changed()) {
            return guests.due;
        }
        let keys: Vec<u64> = guests.all.keys().copied().collect();
        let setup_due = keys.into_iter().filter_map(|key| self.host_guest(key, now)).min();
        if !self.guests.changed.is_empty() {
            // A slot may have come free.
            self.team.schedule_soon();
        }
        for Guest { home, stay: Stay { report, .. }, .. } in self.guests.all.values() {
            let link =
                self.guests.links.get_mut(home).filter(|it| it.reports.get(&report.key) != Some(report));
            if let Some(link) = link {
                link.reports.insert(report.key, report.clone());
                link.channel.send(Up::Report(report.clone().into()));
            }
        }
        let State { recipes, links, all, .. } = &mut self.guests;
        recipes.retain(|home, _| {
            links.contains_key(home)
                || all.values().any(|it| it.home == *home && it.stay.task.run.is_starting)
        });
        self.guests.due = setup_due.into_iter().chain(self.offer_slots().then(|| now + SHORTAGE_PACE)).min();
        self.guests.due
    }

    /// Also while deckd stops.
    pub(super) fn save_guests(&mut self) {
        for key in std::mem::take(&mut self.guests.changed) {
            self.shared.archive.put(GUESTS, key, self.guests.all.get(&key).cloned());
        }
    }

    /// Returns whether memory or disk is short, of which no event tells.
    fn offer_slots(&mut self) -> bool {
        if self.guests.links.is_empty() {
            return false;
        }
        let own = self.team.roster.open_tasks().filter(|it| it.state.holds_slot() && it.host.is_none());
        let tasks = own.map(|it| (None, it)).chain(self.guests.at_work().map(|(home, it)| (Some(home), it)));
        let tasks: Vec<(Option<u64>, bool)> = tasks.map(|(home, it)| (home, it.run.is_starting)).collect();
        let (machine, settings) = (os::machine(&self.shared.paths.state), &self.settings);
        let unsettled = tasks.iter().filter(|it| it.1).count();
        let shortage = machine.shortage(tasks.len(), unsettled, settings.agent_disk_gb);
        let hold = self.usage_hold().map(|why| format!("holds its agents, as {why}"));
        for (home, link) in &mut self.guests.links {
            let others = tasks.iter().filter(|it| it.0 != Some(*home)).count();
            let lack = self.guests.recipes.get(home).and_then(|it| it.as_ref().err().cloned());
            let slots = slots::most(&machine, settings.max_agents).saturating_sub(others);
            let offer = Offer { slots, trouble: lack.or(hold.clone()).or(shortage.clone()) };
            if link.offer.replace(offer.clone()).as_ref() != Some(&offer) {
                link.channel.send(Up::Offer(offer));
            }
        }
        shortage.is_some()
    }
}
