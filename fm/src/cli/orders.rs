use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use fleet::notes::{Item, Notes};
use fleet::team::{Brief, Cut, Order, OrderId};
use fleet::text::{one_line, shorten};
use jiff::Timestamp;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::table;
use crate::team::{self, Progress, Teams};

/// List the open orders, or show one with its brief, plan and tasks
#[derive(clap::Args)]
pub struct Args {
    /// Also those that are closed
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Only this one, such as W3
    order: Option<OrderId>,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    id: OrderId,
    title: &'a str,
    state: &'a str,
    branch: Option<&'a str>,
    project: &'a Path,
    /// Without those that were stopped.
    tasks: usize,
    done: usize,
    /// Of its tasks. A lead serves many orders.
    cost_usd: Option<f64>,
    opened_at: Timestamp,
    closed_at: Option<Timestamp>,
    text: &'a str,
    brief: &'a Brief,
    plan: Option<&'a str>,
    cuts: &'a [Cut],
}

fn row(order: &Order, progress: Progress) -> Row<'_> {
    Row {
        id: order.id,
        title: &order.title,
        state: order.state(),
        branch: order.branch(),
        project: &order.project,
        tasks: progress.total,
        done: progress.done,
        cost_usd: progress.cost_usd,
        opened_at: order.opened_at,
        closed_at: order.closed.as_ref().map(|it| it.0),
        text: &order.text,
        brief: &order.brief,
        plan: order.plan.as_deref(),
        cuts: &order.cuts,
    }
}

pub fn run(daemon: &Daemon, Args { all, json, order }: Args) -> Outcome {
    let (teams, mut progress) = (daemon.teams(order, all)?, HashMap::<OrderId, Progress>::new());
    for task in teams.tasks.values() {
        let so_far = progress.entry(task.order).or_default();
        *so_far = so_far.with(task);
    }
    let orders = teams.orders.values().map(|it| (it, progress.get(&it.id).copied().unwrap_or_default()));
    if json {
        table::print_json(orders.map(|(order, progress)| row(order, progress)))?;
    } else if let Some(order) = order.and_then(|id| teams.orders.get(&id)) {
        show(order, &teams, daemon.notes(Some(order.project.clone()))?.pop().unwrap_or_default())?;
    } else if teams.orders.is_empty() {
        say(format_args!("no orders{}; `fm lead TEXT` gives one", if all { "" } else { " are open" }));
    } else {
        let cells = |(order, progress): (&Order, Progress)| {
            [
                order.id.to_string(),
                team::project_name(&order.project),
                order.state().to_owned(),
                progress.to_string(),
                progress.cost_usd.map(table::dollars).unwrap_or_default(),
                shorten(order.branch().unwrap_or_default(), 40),
                one_line(&order.title),
            ]
        };
        table::print(["ID", "PROJECT", "STATE", "DONE", "COST", "BRANCH", "TITLE"], orders.map(cells))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show(order: &Order, teams: &Teams, notes: Notes) -> std::io::Result<()> {
    let progress = teams.progress(order.id);
    let cost = progress.cost_usd.map(|usd| format!(", {}", table::dollars(usd))).unwrap_or_default();
    let mut sheet = team::order_sheet(order, std::env::home_dir().as_deref());
    sheet.extend(
        order.plan.iter().map(|plan| ("Plan", vec![format!("({})", team::gate(order)), plan.clone()])),
    );
    let images = notes.images.iter().filter(|it| it.order == Some(order.id));
    sheet.extend(team::sheet([
        ("Next", next(order, progress).into_iter().collect()),
        ("Checklist", notes.checklist.iter().map(Item::line).collect()),
        ("Images", images.map(|it| format!("{} {}", it.id, it.name)).collect()),
    ]));
    let (id, title, state) = (order.id, one_line(&order.title), order.state());
    print(format!("{id} {title}: {state}, {progress} done{cost}\n\n{}", team::text(&sheet)))?;
    if teams.tasks.is_empty() {
        return Ok(());
    }
    print("\n")?;
    super::tasks::list(teams.tasks.values())
}

/// How to get its work out, once that is all that is left.
fn next(order: &Order, progress: Progress) -> Option<String> {
    let is_waiting =
        |cut: &Cut| cut.pull.is_none() && cut.delivery.is_none() && repo::has_branch(&cut.repo, &cut.branch);
    let (id, is_done) = (order.id, order.is_open() && progress.total > 0 && progress.done == progress.total);
    let cut = order.cuts.first().filter(|it| is_done && is_waiting(it))?;
    Some(format!(
        "its lead delivers it once its changes have merged\n`fm order deliver {id}` does that now, and `fm train add {id}` lands it on {}",
        one_line(&cut.base)
    ))
}
