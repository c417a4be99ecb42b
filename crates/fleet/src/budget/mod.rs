//! Budgets: what has been spent, what a lead spends it on, and when agents are held.

mod account;
mod breaker;
#[cfg(test)]
mod tests;
mod turn;
pub mod words;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::account::{Account, Gauge, Limits, State};
pub use self::breaker::{Breaker, Word};
pub use self::turn::{Turn, named};
use crate::automation::AutomationId;
use crate::team::OrderId;

/// What a budget is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    All,
    Project(PathBuf),
    Automation(AutomationId),
    Order(OrderId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day,
    Month,
    /// An order's whole life.
    Total,
}

/// A request to let agents go on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Raise {
    pub project: Option<PathBuf>,
    pub scope: Scope,
    /// `None` is the project's breaker.
    pub period: Option<Period>,
    /// The limit that was reached.
    pub limit_usd: f64,
}

impl Scope {
    pub fn word(&self) -> &'static str {
        match self {
            Scope::All => "all",
            Scope::Project(_) => "project",
            Scope::Automation(_) => "automation",
            Scope::Order(_) => "order",
        }
    }
}

impl Period {
    pub fn word(self) -> &'static str {
        match self {
            Period::Day => "day",
            Period::Month => "month",
            Period::Total => "total",
        }
    }
}

/// A new limit, as the person typed it.
pub fn parse_limit(text: &str) -> Result<f64, String> {
    let amount = crate::settings::dollars(text).ok().filter(|&usd| usd > 0.0);
    amount.ok_or("give the new limit in dollars, such as 20 or 7.5".into())
}
