//! Who needs a worktree or an integration branch, whatever it holds.

use std::path::{Path, PathBuf};

use fleet::team::{Cut, Order, OrderId, Task, TaskId, TaskKind};
use fleet::train::Change;
use fleet::train::lane::Lane;
use fleet::{Session, State, Worktree};

use crate::daemon::Daemon;

#[derive(Default)]
pub struct Uses {
    /// Each with the real path of its folder, if it has not ended.
    sessions: Vec<(Session, Option<PathBuf>)>,
    pub orders: Vec<Order>,
    /// In order of id.
    pub tasks: Vec<Task>,
    guests: Vec<(TaskId, PathBuf)>,
    pub changes: Vec<Change>,
    lanes: Vec<Lane>,
}

/// Why something cannot be removed, even by force.
#[derive(Debug)]
pub struct Hold {
    pub why: String,
    pub remedy: String,
}

impl Uses {
    /// All that is going on, which is enough to find every hold.
    pub fn present(daemon: &Daemon) -> anyhow::Result<Uses> {
        Uses::ask(daemon, false)
    }

    /// The past too, to tell whose a worktree is.
    pub fn all(daemon: &Daemon) -> anyhow::Result<Uses> {
        Uses::ask(daemon, true)
    }

    fn ask(daemon: &Daemon, all: bool) -> anyhow::Result<Uses> {
        let teams = daemon.teams(None, all)?;
        let (orders, tasks) = (teams.orders.into_values().collect(), teams.tasks.into_values().collect());
        let sessions = daemon.list(all)?.into_iter().map(|listed| {
            let cwd =
                (!listed.session.has_ended()).then(|| Path::new(&listed.session.cwd).canonicalize().ok());
            (listed.session, cwd.flatten())
        });
        let train = daemon.train(None, all)?;
        let (changes, lanes) = (train.changes.into_values().collect(), train.lanes);
        Ok(Uses { sessions: sessions.collect(), orders, tasks, guests: teams.guests, changes, lanes })
    }

    fn find(&self, id: TaskId) -> Option<&Task> {
        self.tasks.get(self.tasks.binary_search_by_key(&id, |task| task.id).ok()?)
    }

    pub fn task(&self, worktree: &Worktree) -> Option<&Task> {
        let task = self.find(namesake(worktree)?).filter(|it| it.host.is_none())?;
        let is_its = task.worktree.as_ref().is_none_or(|it| it.path == worktree.path) || task.state.is_open();
        (is_its && task.repo == worktree.repo).then_some(task)
    }

    /// The one that it was made for.
    pub fn session(&self, worktree: &Worktree) -> Option<&Session> {
        self.sessions.iter().map(|(session, _)| session).find(|it| it.worktree.as_ref() == Some(worktree))
    }

    pub fn hold(&self, worktree: &Worktree) -> Option<Hold> {
        let task = self.task(worktree);
        let is_inside = |(session, cwd): &&(Session, Option<PathBuf>)| {
            // A finished task is parked, and gets its worktree back if it is asked for more.
            let is_finished =
                session.state == State::Parked && task.is_some_and(|it| it.session == Some(session.id));
            let is_its_own = !session.has_ended() && session.worktree.as_ref() == Some(worktree);
            !is_finished && (is_its_own || cwd.as_ref().is_some_and(|it| it.starts_with(&worktree.path)))
        };
        let by_session = || {
            let (Session { name, id, .. }, _) = self.sessions.iter().find(is_inside)?;
            Some(Hold {
                why: format!("{name} is in the worktree"),
                remedy: format!("end that with `fm kill {id}`"),
            })
        };
        let by_guest = || self.guest(&worktree.repo, |id| Some(id) == namesake(worktree));
        self.hold_on_work(task.map(|it| it.id), &worktree.repo, &worktree.branch)
            .or_else(by_session)
            .or_else(by_guest)
    }

    /// On a branch, and on the worktree that it may have.
    pub fn hold_on_work(&self, task: Option<TaskId>, repo: &Path, branch: &str) -> Option<Hold> {
        let of_task = |task: &Task| match task.state.is_open() {
            true => Some(for_task(task, format!("is {}", task.state.word()))),
            false => self.needed_by(task).or(self.open(task.order).filter(|_| task.kind == TaskKind::Write)),
        };
        let by_branch = || self.reviewed(repo, branch).or_else(|| self.on_train(repo, branch));
        task.and_then(|id| self.find(id)).and_then(of_task).or_else(by_branch)
    }

    pub fn hold_on_cut(&self, order: OrderId, cut: &Cut) -> Option<Hold> {
        self.open(order).or_else(|| self.hold_on_work(None, &cut.repo, &cut.branch))
    }

    /// On a copy of another machine's repository.
    pub fn hold_on_copy(&self, copy: &Path) -> Option<Hold> {
        self.guest(copy, |_| true)
    }

    fn guest(&self, copy: &Path, is_meant: impl Fn(TaskId) -> bool) -> Option<Hold> {
        let (id, _) = self.guests.iter().find(|(id, repo)| repo == copy && is_meant(*id))?;
        Some(Hold {
            why: format!("{id} of another machine works in it"),
            remedy: format!("wait for it or run `fm task stop {id}` there"),
        })
    }

    /// On the worktree in which changes to `target` are checked.
    pub fn hold_on_lane(&self, repo: &Path, target: &str) -> Option<Hold> {
        let is_busy = |it: &Lane| it.repo == repo && it.target == target && it.batch.is_some();
        let waiting =
            self.changes.iter().find(|it| it.state.is_moving() && it.repo == repo && it.target == target);
        waiting.map(for_change).or_else(|| {
            let (why, remedy) = (format!("{target} is being checked"), "wait for that".to_owned());
            self.lanes.iter().any(is_busy).then_some(Hold { why, remedy })
        })
    }

    /// An open change needs its branch for the next commit, and its target.
    fn on_train(&self, repo: &Path, branch: &str) -> Option<Hold> {
        let needs = |it: &&Change| it.repo == repo && (it.branch == branch || it.target == branch);
        self.changes.iter().filter(|it| !it.state.has_ended()).find(needs).map(for_change)
    }

    /// A review of a task depends on it, so this is for one that names a branch.
    fn reviewed(&self, repo: &Path, branch: &str) -> Option<Hold> {
        let reviews =
            |it: &&Task| it.state.is_open() && it.repo == repo && it.run.reviews.as_deref() == Some(branch);
        Some(for_task(self.tasks.iter().find(reviews)?, format!("reviews {branch}")))
    }

    fn open(&self, id: OrderId) -> Option<Hold> {
        self.orders.iter().find(|it| it.id == id && it.is_open())?;
        Some(Hold { why: format!("{id} is open"), remedy: format!("close it with `fm order close {id}`") })
    }

    fn needed_by(&self, task: &Task) -> Option<Hold> {
        let other = self.tasks.iter().find(|it| it.state.is_open() && it.depends_on.contains(&task.id))?;
        Some(for_task(other, format!("depends on {}", task.id)))
    }
}

/// A task's worktree is named after it, from before the task is told of it.
fn namesake(worktree: &Worktree) -> Option<TaskId> {
    let name = worktree.path.file_name()?.to_str()?;
    name.split('-').next().filter(|it| it.starts_with('t'))?.parse().ok()
}

fn for_change(Change { id, .. }: &Change) -> Hold {
    Hold {
        why: format!("{id} is on the train"),
        remedy: format!("wait for it or run `fm train withdraw {id}`"),
    }
}

fn for_task(Task { id, .. }: &Task, what: String) -> Hold {
    Hold { why: format!("{id} {what}"), remedy: format!("wait for it or run `fm task stop {id}`") }
}
