//! The core's part of budget.
#![allow(unused)]

use std::path::Path;

use jiff::Timestamp;

use super::Core;
use super::requests::Step;

#[derive(Default)]
pub struct State {}

#[derive(Default)]
pub struct Stored {}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored {})
    }
}

impl Core {
    pub(super) fn take_up_budget(&mut self, stored: Stored) {
        let _ = &self.budget;
    }

    pub(super) fn take_budget_ask(&mut self, ask: protocol::budget::Ask) -> anyhow::Result<Step> {
        match ask {}
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_budget(&mut self, now: Timestamp) -> Option<Timestamp> {
        None
    }

    /// A setting or an automation's definition has changed.
    pub(super) fn budgets_changed(&mut self) {}

    /// Why nothing new may start in this project, or for this automation of it.
    pub(super) fn budget_refusal(
        &self,
        project: &Path,
        automation: Option<fleet::automation::AutomationId>,
    ) -> Option<String> {
        None
    }

    /// Why the agents of this order may not work, or with no order the project's lead. It completes "held, as".
    pub(super) fn budget_hold(&self, project: &Path, order: Option<fleet::team::OrderId>) -> Option<String> {
        None
    }

    /// Today, and this month.
    pub(super) fn spent_by_automation(&self, id: fleet::automation::AutomationId) -> (f64, f64) {
        (0.0, 0.0)
    }

    /// With its share of its lead's.
    pub(super) fn spent_on_order(&self, id: fleet::team::OrderId) -> (f64, fleet::agent::Tokens) {
        Default::default()
    }
}
