//! Orders and their tasks, as the commands and the board tell of them. All text here is still the agents' own.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use fleet::SessionId;
use fleet::team::{Gate, Mover, Order, OrderId, Task, TaskId, TaskState};
use fleet::text::one_line;
use fleet::train::Change;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::table;

/// Labels, each with its lines.
pub type Sheet = Vec<(&'static str, Vec<String>)>;

#[derive(Default)]
pub struct Teams {
    pub orders: BTreeMap<OrderId, Order>,
    pub tasks: BTreeMap<TaskId, Task>,
    /// As in [`protocol::Response::Team`].
    pub guests: Vec<(TaskId, std::path::PathBuf)>,
}

impl Teams {
    pub fn extend(&mut self, orders: Vec<Order>, tasks: Vec<Task>) {
        self.orders.extend(orders.into_iter().map(|it| (it.id, it)));
        self.tasks.extend(tasks.into_iter().map(|it| (it.id, it)));
    }

    /// A task's own record has its cost only as of its last move.
    pub fn take_costs(&mut self, of_session: impl Fn(SessionId) -> Option<f64>) {
        for task in self.tasks.values_mut() {
            task.cost_usd = task.local_session().and_then(&of_session).or(task.cost_usd);
        }
    }

    pub fn open_orders(&self) -> impl DoubleEndedIterator<Item = &Order> {
        self.orders.values().filter(|it| it.is_open())
    }

    pub fn tasks_of(&self, order: OrderId) -> impl Iterator<Item = &Task> {
        let (first, last) = (TaskId(0).on(order.host()), TaskId(u64::MAX).on(order.host()));
        self.tasks.range(first..=last).map(|it| it.1).filter(move |it| it.order == order)
    }

    pub fn progress(&self, order: OrderId) -> Progress {
        Progress::of(self.tasks_of(order))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub done: usize,
    /// Without those that were stopped.
    pub total: usize,
    pub cost_usd: Option<f64>,
}

impl Progress {
    pub fn of<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Progress {
        tasks.into_iter().fold(Progress::default(), Progress::with)
    }

    pub fn with(self, task: &Task) -> Progress {
        // The train's reviewers are no part of the plan, but do cost.
        let state = Some(task.state).filter(|it| *it != TaskState::Cancelled && task.run.judges.is_none());
        Progress {
            done: self.done + usize::from(state == Some(TaskState::Done)),
            total: self.total + usize::from(state.is_some()),
            cost_usd: self.cost_usd.into_iter().chain(task.cost_usd).reduce(|a, b| a + b),
        }
    }
}

impl Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.done, self.total)
    }
}

pub fn project_name(project: &Path) -> String {
    project.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn ids(all: &[impl ToString]) -> String {
    all.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// What it waits for or, once it has ended, its last words.
pub fn news(task: &Task) -> Option<&str> {
    if task.state.is_open() { task.why.as_deref() } else { task.result.as_deref() }
}

pub fn overlap(task: &Task) -> Option<String> {
    (!task.overlaps.is_empty()).then(|| format!("overlaps {}", ids(&task.overlaps)))
}

/// `Err` has what to do instead.
pub fn may_retry(task: &Task) -> Result<(), String> {
    match task.state {
        TaskState::Failed | TaskState::Cancelled | TaskState::Idle => Ok(()),
        TaskState::Done => Err(format!("{} is done; a message continues it", task.id)),
        state => Err(format!("{} is still {}", task.id, state.word())),
    }
}

pub fn gate(order: &Order) -> String {
    match order.gate {
        Gate::Off => "needs no approval".into(),
        Gate::Waiting(request) => format!("waits for your approval, as {request}"),
        Gate::Needed => "is yet to be written, so no writer starts".into(),
        Gate::Approved => "approved".into(),
        Gate::Denied => "refused, so no writer starts".into(),
    }
}

/// Without the parts that are empty.
pub fn sheet<const N: usize>(parts: [(&'static str, Vec<String>); N]) -> Sheet {
    parts.into_iter().filter(|(_, lines)| lines.iter().any(|it| !it.trim().is_empty())).collect()
}

/// Without its plan and its tasks.
pub fn order_sheet(order: &Order, home: Option<&Path>) -> Sheet {
    let (brief, listed) = (&order.brief, |all: &[String]| all.iter().map(|it| format!("- {it}")).collect());
    let cuts = order.cuts.iter().map(|it| {
        let repo = table::folder(&it.repo.to_string_lossy(), home);
        format!("{}, from {} at {:.8}, in {repo}", it.branch, it.base, it.commit)
    });
    sheet([
        ("Closed", order.closed.iter().map(|(_, why)| why.clone()).collect()),
        (
            "Run",
            order
                .charter
                .iter()
                .map(|it| format!("{} of the automation {}", it.run, it.automation))
                .collect(),
        ),
        ("Asked", vec![order.text.clone()]),
        ("Goal", vec![brief.goal.clone()]),
        ("Why", vec![brief.why.clone()]),
        ("Pointers", listed(&brief.pointers)),
        ("Limits", listed(&brief.constraints)),
        ("Done when", listed(&brief.done_when)),
        ("Branch", cuts.collect()),
        ("Delivered", order.cuts.iter().filter_map(|it| Some(it.pull.as_ref()?.url.clone())).collect()),
        ("Delivery", order.cuts.iter().filter_map(|it| it.delivery.clone()).collect()),
        ("Note", order.cuts.iter().flat_map(|it| it.notes.clone()).collect()),
    ])
}

/// For its pull request, unless the person writes one.
pub fn description(order: &Order) -> String {
    format!("{}\n\n{}", order.brief.goal, order.brief.why).trim().to_owned()
}

/// A line of a history.
pub fn step(at: Timestamp, state: &str, by: Mover, note: &str, zone: &TimeZone) -> String {
    let at = zone.to_datetime(at).strftime("%m-%d %H:%M:%S");
    let note = if note.is_empty() { String::new() } else { format!(": {}", one_line(note)) };
    format!("{at} {state}, by {}{note}", by.word())
}

pub fn task_sheet(task: &Task, change: Option<&Change>, home: Option<&Path>, zone: &TimeZone) -> Sheet {
    let why = task.why.iter().filter(|_| task.state.is_open()).map(|why| format!(": {why}"));
    let history = task.history.iter().map(|it| step(it.at, it.to.word(), it.by, &it.note, zone));
    let change = change.map(|it| format!("{}, onto {}", crate::train::note(it), it.target));
    let folder = |path: &str| {
        task.host.as_ref().map_or_else(|| table::folder(path, home), |it| format!("{it}:{path}"))
    };
    let profile = task.profile.iter().map(|it| format!(", profile {it}"));
    sheet([
        ("State", vec![format!("{}{}", task.state.word(), String::from_iter(why))]),
        ("Change", change.into_iter().collect()),
        ("Overlaps", vec![ids(&task.overlaps)]),
        ("Result", task.result.iter().cloned().collect()),
        ("Kind", vec![format!("{}{}", task.kind.word(), String::from_iter(profile))]),
        ("After", vec![ids(&task.depends_on)]),
        ("Branch", task.branch().into_iter().map(String::from).collect()),
        ("Worktree", task.worktree.iter().map(|it| folder(&it.path.to_string_lossy())).collect()),
        ("Paths", vec![task.paths.join(", ")]),
        ("Changed", task.files.clone()),
        ("Cost", task.cost_usd.into_iter().map(table::dollars).collect()),
        ("Prompt", vec![task.prompt.clone()]),
        ("History", history.collect()),
    ])
}

/// A sheet's rows, made safe, each with its label or with as much space.
pub fn rows(sheet: &Sheet) -> impl Iterator<Item = (String, String)> {
    sheet.iter().flat_map(|(label, parts)| {
        let lines = parts.iter().flat_map(|it| fleet::text::printable_lines(it));
        lines
            .enumerate()
            .map(move |(index, line)| (format!("{:11}", if index == 0 { label } else { "" }), line))
    })
}

pub fn text(sheet: &Sheet) -> String {
    rows(sheet).map(|(label, line)| format!("{}\n", (label + &line).trim_end())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_agents_lines_stay_text_and_cannot_pass_for_a_label() {
        let sheet = vec![("Result", vec!["a\x1b[2J\nState      done".to_owned()])];
        assert_eq!(super::text(&sheet), "Result     a\\u{1b}[2J\n           State      done\n");
    }
}
