//! The person's commands, and their answers to requests.

use anyhow::{anyhow, ensure};
use fleet::budget::{Account, Period, Scope, parse_limit, words};
use fleet::request::Kind;
use fleet::request::answer::Answer;
use jiff::Timestamp;
use protocol::Response;
use protocol::budget::{Ask, Reply, Row};

use super::today;
use crate::server::core::requests::Step;
use crate::server::core::{self, Core};

impl Core {
    pub(in crate::server::core) fn take_budget_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        self.need_store("budgets are not known")?;
        Ok(match ask {
            Ask::List { all } => {
                let (rows, is_subscription) = (self.list_budgets(all), self.usage.standing().is_subscription);
                Response::Budget(Reply::Rows { rows, is_subscription }).into()
            }
            Ask::Raise { scope, period, to_usd } => {
                let raised = self.raise_budgets(&scope, period, to_usd)?;
                Step::Now(core::Answer::Commit(Response::Budget(Reply::Raised(raised))))
            }
            Ask::Step { session, at } => self.take_step(session, at),
        })
    }

    fn account(&self, scope: &Scope) -> Account {
        self.budget.accounts.get(scope).cloned().unwrap_or_else(|| Account::new(scope.clone()))
    }

    fn list_budgets(&self, all: bool) -> Vec<Row> {
        let (mut scopes, mut rows, today) = (self.current_scopes(), Vec::new(), today());
        scopes.extend(all.then(|| self.budget.accounts.keys().cloned()).into_iter().flatten());
        for scope in scopes {
            let (account, name) = (self.account(&scope), self.name_of_scope(&scope));
            let is_current = match &scope {
                Scope::All => true,
                Scope::Order(id) => {
                    self.budget.open_orders.contains(id) || self.budget.hold(&scope).is_some()
                }
                Scope::Automation(_) => account.spent(Period::Month, today) > 0.0,
                Scope::Project(_) => {
                    account.spent(Period::Month, today) > 0.0 || self.budget.standing.contains_key(&scope)
                }
            };
            let row = |period, spent_usd, limit_usd, state| Row {
                scope: scope.clone(),
                name: name.clone(),
                period,
                spent_usd,
                limit_usd,
                state,
            };
            let gauges = self
                .limits(&scope)
                .into_iter()
                .filter(|_| all || is_current)
                .map(|it| account.gauge(it, today));
            rows.extend(gauges.map(|it| row(Some(it.period), it.spent_usd, it.limit_usd, it.state)));
            let tripped = self.breaker_state(&scope).filter(|it| it.holds());
            rows.extend(tripped.map(|state| row(None, account.spent(Period::Day, today), None, state)));
        }
        rows
    }

    fn breaker_state(&self, scope: &Scope) -> Option<fleet::budget::State> {
        let Scope::Project(project) = scope else { return None };
        Some(self.budget.crews.get(project)?.breaker.state())
    }

    /// All of them or none.
    fn raise_budgets(
        &mut self,
        scope: &Scope,
        period: Option<Period>,
        to_usd: Option<f64>,
    ) -> anyhow::Result<Vec<String>> {
        let (mut account, name, today) = (self.account(scope), self.name_of_scope(scope), today());
        let mut limits = self.limits(scope);
        limits.retain(|&(own, setting)| setting > 0.0 && period.is_none_or(|it| it == own));
        let is_tripped = period.is_none() && self.breaker_state(scope).is_some_and(|it| it.holds());
        let is_used_up = |limit: &_| account.gauge(*limit, today).state.holds();
        if is_tripped || limits.iter().any(is_used_up) {
            limits.retain(is_used_up);
            ensure!(
                to_usd.is_none() || limits.len() < 2,
                "both budgets of {name} are used up; say which that amount is for, with --period"
            );
        } else {
            ensure!(!limits.is_empty(), "{name} has no such limit; `fm budget` lists them");
            ensure!(limits.len() == 1, "no budget of {name} is used up; say which to raise, with --period");
        }
        let mut raised = Vec::new();
        for limit in limits {
            account.raise(limit, today, to_usd).map_err(|why| anyhow!(why))?;
            raised.push(format!("raised: {}", words::budget(scope, &name, &account.gauge(limit, today))));
        }
        self.edit_account(scope, |it| *it = account);
        if let (Scope::Project(project), true) = (scope, is_tripped) {
            self.edit_crew(project, |_, crew| crew.breaker.reset(Timestamp::now()));
            raised.push(format!("reset: the breaker of {name}"));
        }
        Ok(raised)
    }

    /// On an error the request stays open.
    pub(in crate::server::core) fn budget_answered(
        &mut self,
        kind: &Kind,
        answer: &Answer,
    ) -> anyhow::Result<()> {
        let Kind::Budget(raise) = kind else { return Ok(()) };
        // If it is still held afterwards, it asks again.
        self.budget.stale.insert(raise.scope.clone());
        let limit = self.limits(&raise.scope).into_iter().find(|(period, _)| Some(*period) == raise.period);
        match (limit, &raise.scope, answer) {
            (Some(limit), scope, Answer::Deny(_)) => self.edit_account(scope, |it| it.deny(limit, today())),
            (Some((period, _)), scope, Answer::Reply(replies)) => {
                let to_usd = parse_limit(&replies.concat()).map_err(|why| anyhow!(why))?;
                self.raise_budgets(scope, Some(period), Some(to_usd))?;
            }
            (Some((period, _)), scope, Answer::Allow(_)) => {
                _ = self.raise_budgets(scope, Some(period), None)?
            }
            (None, Scope::Project(project), Answer::Deny(_)) => {
                self.edit_crew(project, |_, crew| crew.breaker.is_denied = true)
            }
            (None, Scope::Project(project), _) => {
                self.edit_crew(project, |_, crew| crew.breaker.reset(Timestamp::now()))
            }
            (None, ..) => {}
        }
        Ok(())
    }
}
