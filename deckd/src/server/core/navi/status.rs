//! The projects that fm knows, and how each stands.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use fleet::ended::project_folder;
use fleet::navi::Ask;
use fleet::navi::projects::{self, Standing};
use fleet::notes::ItemState;
use fleet::team::Order;
use fleet::text::{one_line, shorten};
use fleet::tools::args::FactoryStatus;
use fleet::{Kind, Session};
use jiff::Timestamp;
use protocol::settings_file;
use serde_json::{Value, json};

use crate::server::core::Core;
use crate::server::core::team::{Pending, lean};

/// In each list of a project that is shown alone, and of one among others.
const MAX_ROWS: usize = 50;
const MAX_BRIEF_ROWS: usize = 5;
/// Claude Code would put a longer result in a file, out of the Navi's reach.
const MAX_BYTES: usize = 40_000;

/// Each main checkout, with the folders that led to it.
type Projects = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

impl Core {
    /// Goes on with every project, or with only the one that is `wanted`.
    pub(super) fn with_projects(
        &self,
        wanted: Option<String>,
        then: impl FnOnce(&mut Core, anyhow::Result<Projects>) + 'static,
    ) {
        let (roster, own) = (&self.team.roster, self.shared.paths.navi());
        // Paths are slow to compare, and the orders are many.
        let folders: HashSet<&OsStr> =
            (self.present.values().chain(self.ended.last_in_each_folder()).filter_map(project_folder))
                .chain(roster.desks().map(|it| &*it.project))
                .chain(roster.orders().map(|it| &*it.project))
                .map(Path::as_os_str)
                .collect();
        let folders: Vec<PathBuf> =
            folders.into_iter().map(PathBuf::from).filter(|it| !it.starts_with(&own)).collect();
        let find = move || {
            let (mut all, main_path) =
                (Projects::new(), |it: &Path| repo::main_path(it).filter(|_| it.is_dir()));
            for (project, folder) in folders.into_iter().filter_map(|it| Some((main_path(&it)?, it))) {
                all.entry(project).or_default().insert(folder);
            }
            if let Some(wanted) = wanted {
                let path = settings_file::expand(wanted.trim()).filter(|it| it.is_absolute());
                let path = path.and_then(|it| main_path(&it));
                let found = projects::find(&Vec::from_iter(all.keys()), &wanted, path.as_deref());
                let found = found.map_err(anyhow::Error::msg)?.clone();
                all.retain(|it, _| *it == found);
            }
            Ok(all)
        };
        self.on_thread(find, then);
    }

    pub(in crate::server::core) fn factory_status(&mut self, args: FactoryStatus, call: Pending) {
        let max = if args.project.is_some() { MAX_ROWS } else { MAX_BRIEF_ROWS };
        self.with_projects(args.project, move |core, found| {
            call.show(found.map(|projects| {
                let mut rows: Vec<_> =
                    projects.iter().map(|(it, folders)| core.status(it, folders, max)).collect();
                rows.sort_by_key(|(standing, _)| std::cmp::Reverse(*standing));
                let mut bytes = 0;
                let fit = |(_, row): (Standing, Value)| {
                    let has_room = bytes < MAX_BYTES;
                    bytes += row.to_string().len();
                    if has_room { row } else { json!({"name": row["name"], "state": row["state"]}) }
                };
                json!({"projects": rows.into_iter().map(fit).collect::<Value>()})
            }))
        });
    }

    fn status(&self, project: &Path, folders: &BTreeSet<PathBuf>, max: usize) -> (Standing, Value) {
        let (roster, train) = (&self.team.roster, &self.yard.train);
        let is_its = |it: &&Session| {
            it.kind != Kind::Program && project_folder(it).is_some_and(|it| folders.contains(it))
        };
        let sessions: Vec<Standing> =
            self.present.values().filter(is_its).map(|it| Standing::of_session(it.state)).collect();
        let orders: Vec<&Order> = roster.open_orders().filter(|it| it.project == project).collect();
        let repos = settings_file::repos(&self.settings, project);
        let red = train.lanes().filter(|it| it.red.is_some() && repos.contains(&it.repo));
        let red: Vec<&str> = red
            .filter(|it| self.order_with_branch(&it.repo, &it.target).is_none())
            .map(|it| &*it.target)
            .collect();
        let is_asking = self.inbox.requests().any(|it| it.content.kind.project() == Some(project));
        let standing = (sessions.iter().copied())
            .chain(orders.iter().map(|it| Standing::of_order(it)))
            .chain(orders.iter().flat_map(|it| roster.tasks_of(it.id)).map(|it| Standing::of_task(it.state)))
            .chain(train.open().filter(|it| it.project == project).map(Standing::of_change))
            .chain(red.first().map(|_| Standing::Blocked))
            .chain(is_asking.then_some(Standing::WaitingOnPerson))
            .fold(Standing::Idle, Standing::max);

        let items = self.notes_of(project).into_iter().flat_map(|it| &it.checklist);
        let items = items.filter(|it| it.state != ItemState::Done);
        let items = items.map(|it| json!({"text": shorten(&it.text, 200), "state": it.state}));
        let merges = roster.desk(project).map(|it| &it.merges);
        let row = json!({
            "name": projects::name(project),
            "path": project,
            "state": standing,
            "redBranches": red,
            "runningAgents": sessions.iter().filter(|it| **it == Standing::Working).count(),
            "openOrders": first(orders.iter().rev().map(|it| order_row(it)), max),
            "checklist": first(items, max),
            "lastMerge": merges.and_then(|it| it.last.as_ref()).map(|(at, title)| json!({"at": at, "title": title})),
            "mergesIn7Days": merges.map_or(0, |it| it.in_week(Timestamp::now())),
            "asks": first(self.navi.asks.to(project).rev().map(|it| self.ask_row(it)), max),
        });
        (standing, lean(row, ""))
    }

    fn ask_row(&self, ask: &Ask) -> Value {
        let orders: Value =
            ask.orders.iter().filter_map(|&id| self.team.roster.order(id)).map(order_row).collect();
        let text = shorten(&one_line(&ask.text), 120);
        lean(
            json!({"askId": ask.id, "at": ask.at, "state": ask.stage.word(), "text": text, "orders": orders}),
            "",
        )
    }
}

fn order_row(order: &Order) -> Value {
    let delivery = order.cuts.iter().find_map(|it| it.delivery.as_deref());
    lean(
        json!({"workstreamId": order.id, "title": order.title, "state": order.state(), "delivery": delivery}),
        "",
    )
}

/// With a last element that says how many are left out.
fn first(mut rows: impl Iterator<Item = Value>, max: usize) -> Vec<Value> {
    let mut shown: Vec<Value> = rows.by_ref().take(max).collect();
    shown.extend(Some(rows.count()).filter(|&left| left > 0).map(|left| json!(format!("{left} more"))));
    shown
}
