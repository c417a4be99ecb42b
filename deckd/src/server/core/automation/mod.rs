//! Automations. `defining` changes them, `starting` begins their runs, and `following` sees those to their end.

mod asks;
mod defining;
mod following;
mod leads;
mod starting;
mod terms;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use anyhow::Context;
use fleet::SessionId;
use fleet::automation::words::Opening;
use fleet::automation::{Automation, AutomationId, Revision, Run, RunId};
use jiff::Timestamp;
use store::Table;

use super::Core;
use crate::server::history::tables::{ONLY, sound};

const AUTOMATIONS: Table<Automation> = Table::new("automations", 1);
const LAST_AUTOMATION: Table<u64> = Table::new("last_automation", 1);
const OWN_LEADS: Table<SessionId> = Table::new("own_leads", 1);
/// These four are keyed by [`key`].
const REVISIONS: Table<Revision> = Table::new("revisions", 1);
const RUNS: Table<Run> = Table::new("runs", 1);
/// Of the runs that are starting.
const OPENINGS: Table<(AutomationId, RunId, Opening)> = Table::new("openings", 1);
/// Of an automation's last runs, in a ring.
const PAYLOADS: Table<(RunId, String)> = Table::new("payloads", 1);
/// What is kept for each automation.
const MAX_RUNS: u64 = 1000;
const MAX_REVISIONS: u32 = 100;
const MAX_PAYLOADS: u32 = 20;

fn key(id: AutomationId, number: impl Into<u64>) -> u64 {
    id.0 << 32 | number.into()
}

fn keys(id: AutomationId) -> Range<u64> {
    id.0 << 32..(id.0 + 1) << 32
}

#[derive(Default)]
pub struct State {
    all: BTreeMap<AutomationId, Automation>,
    last_id: u64,
    /// The next moment of each schedule.
    due: BTreeSet<(Timestamp, AutomationId)>,
    /// Those that have an open run.
    open: BTreeSet<AutomationId>,
    /// The runs that are starting, and whose branch is not being cut yet.
    uncut: HashMap<(AutomationId, RunId), Opening>,
    /// The leads that runs have started, and the person has not used.
    own_leads: BTreeSet<SessionId>,
    /// What the person was last told.
    last_failure: HashMap<AutomationId, String>,
}

#[derive(Default)]
pub struct Stored {
    all: Vec<Automation>,
    last_id: u64,
    openings: Vec<(AutomationId, RunId, Opening)>,
    own_leads: Vec<SessionId>,
}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        let last_id = sound(store, LAST_AUTOMATION)?.pop().unwrap_or_default();
        Ok(Stored {
            all: sound(store, AUTOMATIONS)?,
            last_id,
            openings: sound(store, OPENINGS)?,
            own_leads: sound(store, OWN_LEADS)?,
        })
    }
}

impl State {
    pub fn get(&self, id: AutomationId) -> Option<&Automation> {
        self.all.get(&id)
    }

    pub fn has_any_in(&self, project: &Path) -> bool {
        self.all.values().any(|it| it.project == project)
    }

    fn insert(&mut self, automation: Automation) {
        self.due.extend(automation.next_at.map(|at| (at, automation.id)));
        self.open.extend(automation.open_runs().next().map(|_| automation.id));
        self.all.insert(automation.id, automation);
    }

    fn remove(&mut self, id: AutomationId) -> Option<Automation> {
        let automation = self.all.remove(&id)?;
        automation.next_at.map(|at| self.due.remove(&(at, id)));
        self.open.remove(&id);
        Some(automation)
    }
}

impl Core {
    pub(super) fn take_up_automations(&mut self, Stored { all, last_id, openings, own_leads }: Stored) {
        let known: BTreeSet<AutomationId> = self.automations.all.keys().copied().collect();
        known.iter().for_each(|&id| drop(self.edit_automation(id, |_| ())));
        all.into_iter().filter(|it| !known.contains(&it.id)).for_each(|it| self.automations.insert(it));
        let openings = openings.into_iter().filter(|(id, ..)| !known.contains(id));
        self.automations.uncut.extend(openings.map(|(id, run, opening)| ((id, run), opening)));
        self.automations.own_leads.extend(own_leads);
        self.automations.last_id = self.automations.last_id.max(last_id);
    }

    /// After each event. Returns when there is something to do unprompted.
    pub(super) fn settle_automations(&mut self, now: Timestamp) -> Option<Timestamp> {
        let look_at = [self.follow_runs(now), self.retire_leads(now)];
        while let Some(&(_, id)) = self.automations.due.first().filter(|(at, _)| *at <= now) {
            self.meet_schedule(id, now);
        }
        self.cut_for_runs();
        look_at.into_iter().flatten().chain(self.automations.due.first().map(|(at, _)| *at)).min()
    }

    fn automation(&self, id: AutomationId) -> anyhow::Result<&Automation> {
        self.automations
            .get(id)
            .with_context(|| format!("there is no automation {id}; `fm auto ls` lists them"))
    }

    fn next_automation(&mut self) -> AutomationId {
        self.automations.last_id += 1;
        self.shared.archive.put(LAST_AUTOMATION, ONLY, Some(self.automations.last_id));
        AutomationId(self.automations.last_id)
    }

    fn edit_automation<T>(
        &mut self,
        id: AutomationId,
        edit: impl FnOnce(&mut Automation) -> T,
    ) -> anyhow::Result<T> {
        let mut automation = self.automations.remove(id).with_context(|| format!("{id} has been deleted"))?;
        let outcome = edit(&mut automation);
        self.shared.archive.put(AUTOMATIONS, id.0, Some(automation.clone()));
        self.automations.insert(automation);
        self.touch_automations();
        Ok(outcome)
    }

    pub(super) fn touch_automations(&self) {
        self.watchers.tell(|pending| pending.rest.has_new_automations = true);
    }

    fn keep_run(&mut self, id: AutomationId, run: Run) {
        if self.edit_automation(id, |it| it.keep(run.clone())).is_ok() {
            run.id.0.checked_sub(MAX_RUNS).inspect(|&old| self.shared.archive.put(RUNS, key(id, old), None));
            self.shared.archive.put(RUNS, key(id, run.id.0), Some(run));
        }
    }

    fn open_run(&self, id: AutomationId, run: RunId) -> Option<Run> {
        self.automations.get(id)?.open_runs().find(|it| it.id == run).cloned()
    }
}
