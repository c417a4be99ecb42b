//! Keeping holds, notices and requests true to the ledger and the settings.

use std::path::{Path, PathBuf};

use fleet::audit::By;
use fleet::budget::{Gauge, Limits, Period, Raise, Scope, State, words};
use fleet::request::{Content, Kind, RequestId};
use fleet::settings::Budget;
use fleet::team::OrderId;
use jiff::Timestamp;
use protocol::settings_file;

use crate::server::core::Core;

impl Core {
    pub(super) fn limits(&self, scope: &Scope) -> Limits {
        let of_project = |project: &Path| settings_file::project(&self.settings, project).budget;
        let periods = |daily, monthly| vec![(Period::Day, daily), (Period::Month, monthly)];
        let of = |it: Budget| periods(it.daily_usd, it.monthly_usd);
        match scope {
            Scope::All => of(self.settings.budget),
            Scope::Project(project) => of(of_project(project)),
            Scope::Automation(id) => (self.automations.get(*id))
                .map_or_else(Vec::new, |it| periods(it.definition.daily_usd, it.definition.monthly_usd)),
            Scope::Order(id) => {
                let Some(order) = self.team.roster.order(*id) else { return Vec::new() };
                let own = order.charter.as_ref().map_or(0.0, |it| it.terms.run_usd);
                let caps = [own, of_project(&order.project).order_usd, self.settings.budget.order_usd];
                vec![(Period::Total, caps.into_iter().find(|&usd| usd > 0.0).unwrap_or_default())]
            }
        }
    }

    pub(super) fn name_of_scope(&self, scope: &Scope) -> String {
        match scope {
            Scope::All => "all".into(),
            Scope::Project(project) => project.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Scope::Automation(id) => {
                self.automations.get(*id).map_or(id.to_string(), |it| it.definition.name.clone())
            }
            Scope::Order(id) => id.to_string(),
        }
    }

    fn project_of_scope(&self, scope: &Scope) -> Option<PathBuf> {
        match scope {
            Scope::All => None,
            Scope::Project(project) => Some(project.clone()),
            Scope::Automation(id) => Some(self.automations.get(*id)?.project.clone()),
            Scope::Order(id) => Some(self.team.roster.order(*id)?.project.clone()),
        }
    }

    pub(super) fn budget_requests(&self) -> impl Iterator<Item = (RequestId, &Raise)> {
        self.inbox.requests().filter_map(|it| match &it.content.kind {
            Kind::Budget(raise) => Some((it.id, &**raise)),
            _ => None,
        })
    }

    pub(super) fn review_stale(&mut self, now: Timestamp) {
        let mut has_changed = false;
        while let Some(scope) = self.budget.stale.pop_first() {
            let before = self.budget.hold(&scope);
            self.review_scope(&scope, now);
            has_changed |= before != self.budget.hold(&scope);
        }
        self.call_back_leads();
        self.write_gates();
        self.stir_away();
        if has_changed {
            self.holds_changed();
            self.touch_automations();
        }
    }

    fn review_scope(&mut self, scope: &Scope, now: Timestamp) {
        let (today, name, project) =
            (self.budget.today, self.name_of_scope(scope), self.project_of_scope(scope));
        let raise =
            |period, limit_usd| Raise { project: project.clone(), scope: scope.clone(), period, limit_usd };
        let (mut is_limited, mut hold, mut requests) = (false, None, Vec::new());
        let (is_awaited, is_in_use) = match *scope {
            Scope::Order(id) => self.use_of_order(id),
            _ => (true, true),
        };
        for limit in self.limits(scope).into_iter().filter(|_| is_in_use) {
            let (is_due, gauge): (bool, Gauge) =
                self.edit_account(scope, |it| (it.review(limit, today), it.gauge(limit, today)));
            is_limited |= gauge.limit_usd.is_some();
            if is_due && is_awaited {
                self.tell_person("a budget is nearly used up", &words::near(scope, &name, &gauge));
            }
            let why = || words::used_up(scope, &name, &gauge);
            hold = gauge.state.holds().then(why).or(hold);
            if gauge.state == State::Held && is_awaited {
                let raise = raise(Some(gauge.period), gauge.limit_usd.unwrap_or_default());
                requests.push(words::request(raise, why(), &gauge, self.usage.standing().is_subscription));
            }
        }
        if let Scope::Project(project) = scope {
            let (state, wakes) = self.review_breaker(project, now);
            hold = hold.or(state.holds().then(|| words::tripped(&name)));
            let request = || words::breaker_request(raise(None, 0.0), words::tripped(&name), wakes);
            requests.extend((state == State::Held).then(request));
        }
        _ = match is_limited || hold.is_some() {
            true => self.budget.standing.insert(scope.clone(), hold),
            false => self.budget.standing.remove(scope),
        };
        self.keep_requests(scope, requests);
    }

    /// Whether any work waits for its cap to be raised, and whether any can still count against that.
    fn use_of_order(&self, id: OrderId) -> (bool, bool) {
        let crew = self.team.roster.order(id).and_then(|it| self.budget.crews.get(&it.project));
        let is_awaited =
            self.budget.open_orders.contains(&id) || crew.is_some_and(|it| it.left.contains(&id));
        (is_awaited, is_awaited || crew.is_some_and(|it| it.turn.orders.contains(&id)))
    }

    fn review_breaker(&mut self, project: &Path, now: Timestamp) -> (State, u32) {
        self.edit_crew(project, |core, crew| {
            let tasks =
                core.team.roster.open_tasks().filter(|it| it.project == project && it.state.holds_slot());
            crew.breaker.review(core.settings.breaker_wakes, tasks.count(), now);
        });
        self.budget.crews.get(project).map_or((State::Ok, 0), |it| (it.breaker.state(), it.breaker.wakes))
    }

    /// Makes these the scope's open requests.
    fn keep_requests(&mut self, scope: &Scope, mut wanted: Vec<Content>) {
        let open = self.budget_requests().filter(|(_, it)| it.scope == *scope);
        for (id, raise) in open.map(|(id, it)| (id, it.clone())).collect::<Vec<_>>() {
            let kind = Kind::Budget(raise.into());
            match wanted.iter().position(|it| it.kind == kind) {
                Some(place) => drop(wanted.remove(place)),
                None => self.take_back_request(id, By::Deckd),
            }
        }
        wanted.into_iter().for_each(|content| _ = self.open_tool_request(None, content));
    }

    /// Wakes each lead for the orders that it had to leave, and that may go on.
    fn call_back_leads(&mut self) {
        let left =
            self.budget.crews.values().flat_map(|it| it.left.iter().map(|&id| (it.project.clone(), id)));
        for (project, id) in left.filter(|&(_, id)| self.order_hold(id).is_none()).collect::<Vec<_>>() {
            self.edit_crew(&project, |_, crew| _ = crew.left.remove(&id));
            self.tell_lead(&project, words::released(id));
        }
    }
}
