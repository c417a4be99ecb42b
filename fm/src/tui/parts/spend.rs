//! Budgets and usage limits, in words.

use std::hash::{DefaultHasher, Hash, Hasher};

use fleet::budget::State;
use fleet::budget::words::of_limit;
use fleet::request::Kind;
use fleet::text::one_line;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde::Deserialize;

use super::feed::Feed;
use super::look;
use super::text::{HANG, Lines, padded};
use crate::table::dollars;
use crate::tui::model::Model;
use crate::tui::view::{Job, Printed};

pub const MEASURE: &str = "On your subscription, dollars are only a measure.";

/// A row of `fm budget --json`.
#[derive(Deserialize)]
pub struct Budget {
    scope: String,
    name: String,
    period: String,
    spent_usd: f64,
    limit_usd: Option<f64>,
    state: State,
}

pub fn follow(budgets: &mut Feed<Vec<Budget>>, model: &Model) -> Vec<Job> {
    let mut news = DefaultHasher::new();
    (model.automation_news, model.spent_today().to_bits(), model.local(model.now).date()).hash(&mut news);
    model.teams.open_orders().for_each(|it| it.id.hash(&mut news));
    // An answer to one of these moves a limit.
    let requests = model.inbox.iter().filter(|it| matches!(it.request.content.kind, Kind::Budget(_)));
    requests.for_each(|it| it.request.id.hash(&mut news));
    budgets.follow("budget --json", news.finish(), Printed::json)
}

fn fullness(share: f64) -> Style {
    match share {
        1.0.. => look::BAD,
        0.8.. => look::WARN,
        _ => Style::new(),
    }
}

/// A limit of zero is none.
pub fn against(spent: f64, limit: f64) -> Span<'static> {
    match limit > 0.0 {
        true => {
            Span::styled(of_limit(spent, limit).trim_end_matches(".00").to_owned(), fullness(spent / limit))
        }
        false => dollars(spent).into(),
    }
}

impl Budget {
    fn amount(&self) -> Span<'static> {
        let amount = against(self.spent_usd, self.limit_usd.unwrap_or_default());
        if self.state.holds() { amount.style(look::BAD) } else { amount }
    }

    fn period(&self) -> &str {
        match &*self.period {
            "day" => "today",
            "month" => "this month",
            "breaker" => "today; its breaker has tripped",
            _ => "in all",
        }
    }
}

/// Each under its scope.
pub fn budgets(all: &[Budget], model: &Model) -> Lines {
    let scopes = [
        ("all", "All leads and tasks"),
        ("project", "Projects"),
        ("order", "Orders"),
        ("automation", "Automations"),
    ];
    let line = |it: &Budget| {
        let (amount, name) = (it.amount(), Some(&it.name).filter(|_| it.scope != "all"));
        let name = name.map(|it| format!("{} ", one_line(it))).unwrap_or_default();
        let state = (it.state != State::Ok).then(|| format!("  {}", it.state.word()));
        Line::from(vec![
            Span::styled(padded(&amount.content, 16) + " ", amount.style),
            HANG,
            name.into(),
            it.period().to_owned().dim(),
            Span::styled(state.unwrap_or_default(), amount.style),
        ])
    };
    let mut lines = Vec::from_iter(model.usage.is_subscription.then(|| MEASURE.dim().into()));
    for (scope, heading) in scopes {
        let rows: Lines = all.iter().filter(|it| it.scope == scope).map(line).collect();
        if !rows.is_empty() {
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.extend([Line::styled(heading, look::ACCENT.bold())].into_iter().chain(rows));
        }
    }
    let how = "The budget.* settings set these, and `fm budget raise` lifts one for its period.";
    lines.extend([Line::default(), how.dim().into()]);
    lines
}

/// For the right of the header: the longest wording that fits in `room` columns.
pub fn header(budgets: &[Budget], model: &Model, room: usize) -> Line<'static> {
    let daily = budgets.iter().find(|it| it.scope == "all" && it.period == "day");
    let (who, amount) = match (daily.filter(|_| model.settings.budget.daily_usd > 0.0), model.spent_today()) {
        (Some(daily), _) => ("agents ", Some(daily.amount())),
        (None, spent) => ("", (spent > 0.0).then(|| dollars(spent).into())),
    };
    let (note, bare) =
        if model.usage.is_subscription { (" (a measure)", "$ is a measure") } else { ("", "") };
    let spent = |who: &'static str, when: &'static str| match &amount {
        Some(amount) => vec![who.into(), amount.clone(), when.into(), note.dim()],
        None => vec![bare.dim()],
    };
    let used = model.usage.five_hour.filter(|(_, resets_at)| model.now < *resets_at);
    let limit =
        |label| used.map(|(used, _)| Span::styled(format!("{label} {used:.0}%"), fullness(used / 100.0)));
    let wordings = [
        (limit("5h limit"), spent(who, " today")),
        (limit("5h limit"), spent("", "")),
        (limit("5h"), spent("", "")),
        (limit("5h"), vec![bare.dim()]),
        (None, vec![bare.dim()]),
    ];
    let lines = wordings.into_iter().map(|(limit, spent)| {
        let has_both = limit.is_some() && spent.iter().any(|it| it.width() > 0);
        limit.into_iter().chain(has_both.then(|| " · ".dim())).chain(spent).collect::<Line>()
    });
    lines.into_iter().find(|it| it.width() <= room).unwrap_or_default()
}
