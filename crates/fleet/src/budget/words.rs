//! What the person and a lead are told of budgets.

use super::{Gauge, Period, Raise, Scope};
use crate::request::{Content, Format, Kind};
use crate::team::OrderId;
use crate::text::{dollars, one_line};

pub const ONLY_A_MEASURE: &str =
    "On your subscription dollars are only a measure: what this use would have cost at API prices.";
pub const OTHER_WORK: &str =
    "[fm] An order is held at its budget. Leave that one, and go on with your other work.";

fn when(period: Period) -> &'static str {
    match period {
        Period::Day => "today",
        Period::Month => "this month",
        Period::Total => "in all",
    }
}

/// `name` is the scope's.
pub fn budget(scope: &Scope, name: &str, gauge: &Gauge) -> String {
    let kind = match gauge.period {
        Period::Day => "daily ",
        Period::Month => "monthly ",
        Period::Total => "",
    };
    let whose = match scope {
        Scope::All => "all agents".to_owned(),
        _ => format!("the {} {}", scope.word(), one_line(name)),
    };
    format!("the {kind}budget of {} for {whose}", dollars(gauge.limit_usd.unwrap_or_default()))
}

/// A limit of zero is none.
pub fn of_limit(spent: f64, limit: f64) -> String {
    if limit > 0.0 { format!("{} of {}", dollars(spent), dollars(limit)) } else { dollars(spent) }
}

pub fn used_up(scope: &Scope, name: &str, gauge: &Gauge) -> String {
    format!("{} is used up", budget(scope, name, gauge))
}

pub fn near(scope: &Scope, name: &str, gauge: &Gauge) -> String {
    format!("{} of {} is spent", dollars(gauge.spent_usd), budget(scope, name, gauge))
}

pub fn tripped(project: &str) -> String {
    format!("the agents of {} keep waking each other with no progress", one_line(project))
}

pub(super) fn too_low(period: Period, spent_usd: f64, floor: f64) -> String {
    format!("{} is spent {}, so give a limit above {}", dollars(spent_usd), when(period), dollars(floor))
}

pub fn released(order: OrderId) -> String {
    format!("[fm] {order} was held at its budget, and may go on. Carry on from where you were.")
}

/// `why` is [`used_up`].
pub fn request(raise: Raise, why: String, gauge: &Gauge, is_subscription: bool) -> Content {
    let until = match gauge.period {
        Period::Day => "until tomorrow, or ",
        Period::Month => "until next month, or ",
        Period::Total => "",
    };
    let (more, period) = (dollars(gauge.more_usd), when(gauge.period));
    let mut body = format!(
        "Its agents stop at the end of their step, and nothing new starts.\n\
         Allow lets them spend {more} more {period}. An amount as your answer is the new limit instead. The setting \
         stays as it is.\n\
         Deny leaves them held {until}until you change the setting or run `fm budget raise`."
    );
    if is_subscription {
        body += &format!("\n{ONLY_A_MEASURE}");
    }
    content(raise, format!("{why}; allow {more} more?"), body)
}

/// `why` is [`tripped`].
pub fn breaker_request(raise: Raise, why: String, wakes: u32) -> Content {
    let body = format!(
        "They have done so {wakes} times with no new commit, landed change, closed order or newly finished task, and \
         are held.\n\
         Allow lets them go on, and starts the count over. So does a message from you to one of them.\n\
         Deny leaves them held until then, or until you run `fm budget raise`."
    );
    content(raise, why, body)
}

fn content(raise: Raise, summary: String, body: String) -> Content {
    let body = format!("{summary}\n\n{body}");
    Content { kind: Kind::Budget(raise.into()), summary, body, format: Format::Text, notes: Vec::new() }
}
