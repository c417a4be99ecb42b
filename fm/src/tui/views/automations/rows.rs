//! How automations and their runs look.

use fleet::automation::{Definition, Outcome};
use fleet::text::{counted, one_line};
use jiff::{SignedDuration, Timestamp};
use protocol::automation::{Row, RunRow};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde::Deserialize;

use crate::table::dollars;
use crate::team::{self, project_name};
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row};
use crate::tui::parts::feed::Feed;
use crate::tui::parts::sheet::labelled;
use crate::tui::parts::text::{HANG, Lines, padded, plain};
use crate::tui::parts::{look, spend};

/// How many of its runs an automation's page has.
const RECENT: usize = 5;

/// A row of `fm auto hook ls --json`.
#[derive(Deserialize)]
pub struct Webhook {
    id: String,
    url: String,
    scheme: String,
    events: Vec<String>,
    last_at: Option<Timestamp>,
}

pub fn heading(it: &Row) -> String {
    if has_ended(it) { "Ended".into() } else { one_line(&project_name(&it.project)) }
}

pub fn has_ended(it: &Row) -> bool {
    matches!(&*it.state, "finished" | "killed")
}

/// What `/` looks at.
pub fn words(it: &Row) -> String {
    format!("{} {} {} {} {}", it.id, it.name, project_name(&it.project), it.state, outcome(it).1)
}

/// As [`look::state`]. An abandoned run counts for more than those that came after it.
fn outcome(it: &Row) -> (&'static str, &'static str, Style) {
    match (it.abandoned, &it.last_run) {
        (1.., _) => look::run(Outcome::Abandoned),
        (_, Some(run)) => look::run(run.outcome),
        (_, None) => ("○", "", look::DIM),
    }
}

pub fn draw_automation(canvas: &mut Canvas, area: Rect, it: &Row) {
    let (sign, word, style) = outcome(it);
    let outlook = match it.next_run_at {
        _ if it.state != "active" => one_line(&it.state).dim(),
        _ if it.why.is_some() => Span::styled("held", look::WARN),
        Some(at) => format!("next {}", canvas.model.when(at)).into(),
        None => "active".into(),
    };
    let name = vec![Span::styled(sign, style), format!(" {}", one_line(&it.name)).into()];
    canvas.sides(row(area, 0), name.into(), outlook.into());
    let schedule = one_line(it.schedule.as_deref().unwrap_or("no schedule"));
    let gap = if word.is_empty() { "" } else { " · " };
    let spent = spend::against(it.spent_today_usd, it.daily_usd);
    canvas.sides(
        row(area, 1),
        vec!["  ".into(), Span::styled(word, style), format!("{gap}{schedule}").dim()].into(),
        if spent.style == Style::new() { spent.dim() } else { spent }.into(),
    );
}

fn trigger(run: &RunRow) -> String {
    one_line(&run.trigger).replace('_', "-")
}

fn took(run: &RunRow) -> Option<String> {
    run.order.and(run.ended_at).map(|_| format!("{:#}", SignedDuration::from_secs(run.duration_secs)))
}

fn cost(run: &RunRow) -> Option<String> {
    run.order.map(|_| dollars(run.cost_usd))
}

pub fn draw_run(canvas: &mut Canvas, area: Rect, run: &RunRow) {
    let (sign, word, style) = look::run(run.outcome);
    let name = format!(" {} {}", run.id, canvas.model.when(run.started_at));
    let name = vec![Span::styled(sign, style), name.into(), format!(" {}", trigger(run)).dim()];
    canvas.sides(row(area, 0), name.into(), Span::styled(word, style).into());
    let facts: Vec<String> = took(run).into_iter().chain(cost(run)).collect();
    canvas.sides(
        row(area, 1),
        format!("  {}", one_line(&run.note)).dim().into(),
        facts.join(" ").dim().into(),
    );
}

fn measure(model: &Model) -> Option<String> {
    model.usage.is_subscription.then(|| spend::MEASURE.into())
}

pub fn of_run(run: &RunRow, model: &Model) -> Lines {
    let cause = run.cause.iter().filter(|it| !it.is_empty()).map(|it| match it.parse() {
        Ok(moment) if run.trigger == "schedule" => format!(", for {}", model.when(moment)),
        _ => format!(", {}", one_line(it)),
    });
    let tokens = run.order.map(|_| {
        let fleet::agent::Tokens { input, output, cache_read, cache_write } = run.tokens;
        vec![format!("{input} in, {output} out"), format!("cache: {cache_read} read, {cache_write} written")]
    });
    labelled(&team::sheet([
        ("Outcome", [run.outcome.word()].into_iter().chain(run.note.lines()).map(String::from).collect()),
        ("Trigger", vec![trigger(run) + &String::from_iter(cause)]),
        ("Order", run.order.into_iter().map(String::from).collect()),
        ("Started", vec![model.when(run.started_at)]),
        ("Took", took(run).into_iter().collect()),
        ("Tokens", tokens.unwrap_or_default()),
        ("Cost", cost(run).into_iter().chain(run.order.and(measure(model))).collect()),
        ("Revision", vec![run.revision.to_string()]),
    ]))
}

pub fn of_automation(
    it: &Row,
    (definition, webhooks, runs): (&Feed<Definition>, &Feed<Vec<Webhook>>, &Feed<Vec<RunRow>>),
    model: &Model,
) -> Lines {
    let spent =
        [(it.spent_today_usd, it.daily_usd, "today"), (it.spent_month_usd, it.monthly_usd, "this month")];
    let spent = spent.map(|(spent, limit, when)| format!("{} {when}", spend::against(spent, limit)));
    let webhook = |it: &Webhook| {
        let events = if it.events.is_empty() { "any event".into() } else { it.events.join(", ") };
        let last = it.last_at.map_or("not called yet".into(), |at| format!("last {}", model.when(at)));
        [format!("{} {}", it.id, it.url), format!("{}; {events}; {last}", it.scheme)]
    };
    let abandoned =
        (it.abandoned > 0).then(|| format!("{} left open", counted(it.abandoned, "abandoned run")));
    let mut lines = labelled(&team::sheet([
        (if has_ended(it) { "Ended" } else { "Held" }, it.why.iter().cloned().collect()),
        ("Note", abandoned.into_iter().collect()),
        ("Project", vec![model.folder(&it.project.to_string_lossy())]),
        ("Schedule", it.schedule.iter().cloned().collect()),
        ("Next", it.next_run_at.into_iter().map(|at| model.when(at)).collect()),
        ("Spent", spent.into_iter().chain(measure(model)).collect()),
        ("Webhooks", webhooks.get().into_iter().flatten().flat_map(webhook).collect()),
    ]));
    let run = |run: &RunRow| {
        let (sign, word, style) = look::run(run.outcome);
        let facts = [Some(model.when(run.started_at)), Some(trigger(run)), took(run), cost(run)];
        let facts: Vec<String> = facts.into_iter().flatten().collect();
        let lead = Span::styled(padded(&format!("{sign} {} {word}", run.id), 15) + " ", style);
        Line::from(vec![lead, HANG, facts.join(" · ").dim()])
    };
    let failures = [definition.failure(), webhooks.failure(), runs.failure()].into_iter().flatten();
    let sections: [(_, Lines); 3] = [
        ("Last runs", runs.get().into_iter().flatten().rev().take(RECENT).map(run).collect()),
        ("Prompt", definition.get().map(|it| plain(&it.prompt, Style::new())).unwrap_or_default()),
        ("Not shown", failures.flat_map(|why| plain(why, look::BAD)).collect()),
    ];
    for (title, rows) in sections.into_iter().filter(|it| !it.1.is_empty()) {
        lines.extend([Line::default(), title.bold().into()].into_iter().chain(rows));
    }
    lines
}
