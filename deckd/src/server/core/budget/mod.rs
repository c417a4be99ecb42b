//! Budgets and the breaker. `booking` keeps the ledger, `limits` holds agents and asks the person, `gating` answers
//! hooks, and `asks` is for the person's commands.

mod asks;
mod booking;
mod gating;
mod limits;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use fleet::SessionId;
use fleet::agent::Tokens;
use fleet::automation::AutomationId;
use fleet::budget::{Account, Breaker, Period, Scope, Turn};
use fleet::team::OrderId;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use store::Table;

use super::Core;
use crate::server::history::tables::sound;

/// These two are keyed by [`key`].
const ACCOUNTS: Table<Account> = Table::new("accounts", 1);
const CREWS: Table<Crew> = Table::new("crews", 1);

/// What a project's agents are at.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Crew {
    project: PathBuf,
    /// Its lead's.
    turn: Turn,
    /// The orders whose holds have stopped its lead, which is woken for each once that has gone.
    left: BTreeSet<OrderId>,
    breaker: Breaker,
}

#[derive(Default)]
pub struct State {
    accounts: BTreeMap<Scope, Account>,
    crews: BTreeMap<PathBuf, Crew>,
    open_orders: BTreeSet<OrderId>,
    /// The day that `standing` is for, and its end.
    today: Date,
    midnight: Timestamp,
    /// The scopes that have a limit or are held, and why they are.
    standing: BTreeMap<Scope, Option<String>>,
    /// Those that are to be looked at again.
    stale: BTreeSet<Scope>,
    meters: HashMap<SessionId, gating::Meter>,
    /// What the gates' files say.
    gates: HashMap<SessionId, Option<String>>,
    steps: Vec<gating::Waiting>,
}

#[derive(Default)]
pub struct Stored {
    accounts: Vec<Account>,
    crews: Vec<Crew>,
}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored { accounts: sound(store, ACCOUNTS)?, crews: sound(store, CREWS)? })
    }
}

fn key(scope: &Scope) -> u64 {
    match scope {
        Scope::All => 0,
        Scope::Project(path) => protocol::budget::key_of(path) << 2 | 1,
        Scope::Automation(id) => id.0 << 2 | 2,
        Scope::Order(id) => id.0 << 2 | 3,
    }
}

impl State {
    fn hold(&self, scope: &Scope) -> Option<String> {
        self.standing.get(scope)?.clone()
    }

    fn spent(&self, scope: &Scope, period: Period) -> f64 {
        self.accounts.get(scope).map_or(0.0, |it| it.spent(period, self.today))
    }
}

impl Core {
    pub(super) fn take_up_budget(&mut self, Stored { accounts, crews }: Stored) {
        let (budget, archive) = (&mut self.budget, &self.shared.archive);
        // The store may be a new one, or have opened late.
        let known = !budget.accounts.is_empty() || !budget.crews.is_empty();
        budget.accounts.extend(accounts.into_iter().map(|it| (it.scope.clone(), it)));
        budget.crews.extend(crews.into_iter().map(|it| (it.project.clone(), it)));
        if known {
            budget.accounts.values().for_each(|it| archive.put(ACCOUNTS, key(&it.scope), Some(it.clone())));
            for crew in budget.crews.values() {
                archive.put(CREWS, key(&Scope::Project(crew.project.clone())), Some(crew.clone()));
            }
        }
        budget.open_orders = self.team.roster.open_orders().map(|it| it.id).collect();
        budget.midnight = Timestamp::MIN;
        self.take_up_gates();
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_budget(&mut self, now: Timestamp) -> Option<Timestamp> {
        if now >= self.budget.midnight {
            self.begin_day(now);
        }
        if !self.budget.stale.is_empty() {
            self.review_stale(now);
        }
        let midnight = self.budget.standing.values().any(Option::is_some).then_some(self.budget.midnight);
        self.answer_steps(now).into_iter().chain(midnight).min()
    }

    fn begin_day(&mut self, now: Timestamp) {
        let today = protocol::local(now).date();
        let midnight = today.tomorrow().and_then(|it| it.to_zoned_datetime(jiff::tz::TimeZone::system()));
        (self.budget.today, self.budget.midnight) =
            (today, midnight.map_or(Timestamp::MAX, |it| it.timestamp()));
        self.budgets_changed();
        self.touch_automations();
    }

    /// A setting or an automation's definition has changed.
    pub(super) fn budgets_changed(&mut self) {
        let scopes = self.current_scopes();
        let asked: Vec<Scope> = self.budget_requests().map(|(_, it)| it.scope.clone()).collect();
        self.budget.stale.extend(scopes.into_iter().chain(asked).chain(self.budget.standing.keys().cloned()));
    }

    /// All but the closed orders that no lead is at, and the automations that have never spent anything.
    fn current_scopes(&self) -> BTreeSet<Scope> {
        let budget = &self.budget;
        let lasting = budget.accounts.range(..Scope::Order(OrderId(0))).map(|(scope, _)| scope.clone());
        let leads = self.present.values().filter_map(|it| Some(&it.post.as_ref()?.project));
        let projects = leads.chain(budget.crews.keys()).cloned().map(Scope::Project);
        let orders = budget.crews.values().flat_map(|it| it.turn.orders.iter().chain(&it.left));
        let orders = orders.chain(&budget.open_orders).flat_map(|&id| self.scopes_of_order(id));
        [Scope::All].into_iter().chain(lasting).chain(projects).chain(orders).collect()
    }

    /// Its own, and its automation's.
    fn scopes_of_order(&self, id: OrderId) -> impl Iterator<Item = Scope> + use<> {
        [Scope::Order(id)].into_iter().chain(self.automation_of(id).map(Scope::Automation))
    }

    /// The order of a run whose terms hold its tasks in, if the turn of this project's lead is for nothing but runs.
    pub(super) fn confined_run_of_turn(&self, project: &Path) -> Option<OrderId> {
        let turn = &self.budget.crews.get(project)?.turn;
        turn.sponsor(|id| self.automation_of(id))?;
        let mut orders = turn.orders.iter().filter_map(|&id| self.team.roster.order(id));
        let is_confined = |it: &fleet::automation::Terms| it.plan_gate || it.sandbox || !it.hosts.is_empty();
        orders.find(|it| it.charter.as_ref().is_some_and(|it| is_confined(&it.terms))).map(|it| it.id)
    }

    /// The one that pays for it.
    fn automation_of(&self, id: OrderId) -> Option<AutomationId> {
        let charter = self.team.roster.order(id)?.charter.as_ref();
        charter.map(|it| it.automation).or_else(|| self.budget.accounts.get(&Scope::Order(id))?.sponsor)
    }

    fn order_hold(&self, id: OrderId) -> Option<String> {
        self.scopes_of_order(id).find_map(|scope| self.budget.hold(&scope))
    }

    /// Why nothing new may start in this project, or for this automation of it.
    pub(super) fn budget_refusal(&self, project: &Path, automation: Option<AutomationId>) -> Option<String> {
        self.budget_hold(project, None).or_else(|| self.budget.hold(&Scope::Automation(automation?)))
    }

    /// Why the agents of this order may not work, or with no order the project's lead. It completes "held, as".
    pub(super) fn budget_hold(&self, project: &Path, order: Option<OrderId>) -> Option<String> {
        (self.budget.hold(&Scope::All))
            .or_else(|| self.budget.hold(&Scope::Project(project.to_owned())))
            .or_else(|| self.order_hold(order?))
    }

    /// Today, and this month.
    pub(super) fn spent_by_automation(&self, id: AutomationId) -> (f64, f64) {
        let (account, today) = (self.budget.accounts.get(&Scope::Automation(id)), today());
        account.map_or((0.0, 0.0), |it| (it.spent(Period::Day, today), it.spent(Period::Month, today)))
    }

    /// With its share of its lead's.
    pub(super) fn spent_on_order(&self, id: OrderId) -> (f64, Tokens) {
        let scope = Scope::Order(id);
        let tokens = self.budget.accounts.get(&scope).map(|it| it.tokens);
        (self.budget.spent(&scope, Period::Total), tokens.unwrap_or_default())
    }

    fn edit_account<T>(&mut self, scope: &Scope, edit: impl FnOnce(&mut Account) -> T) -> T {
        let known = self.budget.accounts.get(scope).cloned().unwrap_or_else(|| Account::new(scope.clone()));
        let mut account = known.clone();
        let outcome = edit(&mut account);
        if account != known {
            self.shared.archive.put(ACCOUNTS, key(scope), Some(account.clone()));
            self.budget.accounts.insert(scope.clone(), account);
            self.budget.stale.insert(scope.clone());
        }
        outcome
    }

    fn edit_crew(&mut self, project: &Path, edit: impl FnOnce(&Core, &mut Crew)) {
        let known = self.budget.crews.get(project).cloned();
        let known = known.unwrap_or_else(|| Crew { project: project.to_owned(), ..Crew::default() });
        let mut crew = known.clone();
        edit(self, &mut crew);
        if crew != known {
            let scope = Scope::Project(project.to_owned());
            self.shared.archive.put(CREWS, key(&scope), Some(crew.clone()));
            self.budget.crews.insert(project.to_owned(), crew);
            self.budget.stale.insert(scope);
        }
    }
}

/// Unlike [`State::today`], it is right also for the first event after midnight.
fn today() -> Date {
    protocol::local(Timestamp::now()).date()
}
