//! What one scope has spent, and how that stands against its limits.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Period, Scope, words};
use crate::agent::Tokens;
use crate::automation::AutomationId;

/// The days with any spend that are kept. They cover this month and the last.
const MAX_DAYS: usize = 62;
const NEAR: f64 = 0.8;
/// Sums of cents are not exact.
const ROUNDING: f64 = 1e-9;

/// A scope's periods, each with its setting. Zero is no limit.
pub type Limits = Vec<(Period, f64)>;

/// It is stored as JSON, and has a bounded size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub scope: Scope,
    /// For an order that a lead opened in the course of a run: that run's automation, which pays for it too.
    pub sponsor: Option<AutomationId>,
    days: BTreeMap<Date, f64>,
    total_usd: f64,
    pub tokens: Tokens,
    marks: BTreeMap<Period, Mark>,
}

/// What has been said of a limit. It lasts for one period, and while the setting stays the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Mark {
    since: Option<Date>,
    setting: f64,
    raised_to: Option<f64>,
    was_noticed: bool,
    is_denied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    pub period: Period,
    pub spent_usd: f64,
    /// The setting, or what that was raised to.
    pub limit_usd: Option<f64>,
    /// What a raise gives, if it names no amount.
    pub more_usd: f64,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Ok,
    Near,
    Held,
    /// Held, and the person has said that it stays so.
    Denied,
}

impl State {
    pub fn holds(self) -> bool {
        matches!(self, State::Held | State::Denied)
    }

    pub fn word(self) -> &'static str {
        match self {
            State::Ok => "ok",
            State::Near => "near",
            State::Held => "held",
            State::Denied => "denied",
        }
    }
}

fn start(period: Period, today: Date) -> Option<Date> {
    match period {
        Period::Day => Some(today),
        Period::Month => Some(today.first_of_month()),
        Period::Total => None,
    }
}

impl Account {
    pub fn new(scope: Scope) -> Account {
        Account { scope, ..Account::default() }
    }

    pub fn book(&mut self, day: Date, usd: f64, tokens: Tokens) {
        *self.days.entry(day).or_default() += usd;
        if self.days.len() > MAX_DAYS {
            self.days.pop_first();
        }
        self.total_usd += usd;
        self.tokens = [self.tokens, tokens].into_iter().sum();
    }

    pub fn spent(&self, period: Period, today: Date) -> f64 {
        let since = |first| self.days.range(first..=today).fold(0.0, |sum, (_, usd)| sum + usd);
        start(period, today).map_or(self.total_usd, since)
    }

    fn mark(&self, (period, setting): (Period, f64), today: Date) -> Mark {
        let since = start(period, today);
        let current = self.marks.get(&period).filter(|it| it.since == since && it.setting == setting);
        current.cloned().unwrap_or(Mark { since, setting, ..Mark::default() })
    }

    pub fn gauge(&self, (period, setting): (Period, f64), today: Date) -> Gauge {
        let (mark, spent_usd) = (self.mark((period, setting), today), self.spent(period, today));
        let limit_usd = Some(mark.raised_to.unwrap_or(setting)).filter(|&usd| usd > 0.0);
        let has_reached = |share: f64| limit_usd.is_some_and(|usd| spent_usd + ROUNDING >= share * usd);
        let state = match (has_reached(1.0), has_reached(NEAR)) {
            (true, _) if mark.is_denied => State::Denied,
            (true, _) => State::Held,
            (_, true) => State::Near,
            _ => State::Ok,
        };
        Gauge { period, spent_usd, limit_usd, more_usd: (setting * 50.0).ceil() / 100.0, state }
    }

    /// Forgets what was said of another period or setting. Returns whether the person is now due their one notice.
    pub fn review(&mut self, limit: (Period, f64), today: Date) -> bool {
        let (mut mark, is_near) = (self.mark(limit, today), self.gauge(limit, today).state == State::Near);
        let is_due = is_near && !std::mem::replace(&mut mark.was_noticed, true);
        if is_due || self.marks.contains_key(&limit.0) {
            self.marks.insert(limit.0, mark);
        }
        is_due
    }

    /// For this period only. Returns the new limit.
    pub fn raise(&mut self, limit: (Period, f64), today: Date, to: Option<f64>) -> Result<f64, String> {
        let Gauge { period, spent_usd, limit_usd, more_usd, .. } = self.gauge(limit, today);
        let floor = limit_usd.unwrap_or_default().max(spent_usd);
        let to = to.unwrap_or(floor + more_usd);
        if to <= floor + ROUNDING {
            return Err(words::too_low(period, spent_usd, floor));
        }
        let mark =
            Mark { since: start(period, today), setting: limit.1, raised_to: Some(to), ..Mark::default() };
        self.marks.insert(period, mark);
        Ok(to)
    }

    pub fn deny(&mut self, limit: (Period, f64), today: Date) {
        self.marks.insert(limit.0, Mark { is_denied: true, ..self.mark(limit, today) });
    }
}
