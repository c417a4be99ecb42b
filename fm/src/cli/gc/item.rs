//! The things that `fm gc` looks at.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use fleet::Worktree;
use fleet::team::{Cut, OrderId, Task, TaskId};
use fleet::text::printable;
use repo::worktree::{Found, Losses, Safe, Workshop};

use crate::worktree::removal;
use crate::worktree::uses::{Hold, Uses};

pub struct Item {
    pub thing: Thing,
    pub order: Option<OrderId>,
    pub task: Option<TaskId>,
    pub session: Option<String>,
}

pub enum Thing {
    Worktree(Found),
    /// The branch that a task's commits came back to from a host, and where they began.
    Fetched {
        repo: PathBuf,
        branch: String,
        start: String,
    },
    Branch(OrderId, Cut),
    /// Of another machine's repository, for its tasks here.
    Copy(PathBuf),
}

/// The worktrees, and then the branches that still exist, and the copies in the folder `copies`.
pub fn all(found: Vec<Found>, uses: &Uses, copies: &Path) -> Vec<Item> {
    let worktrees = found.into_iter().map(|mut found| {
        let task = uses.task(&found.worktree).filter(|_| found.is_tasks);
        let session = uses.session(&found.worktree).map(|it| it.name.clone());
        found.is_new &= session.is_none();
        Item {
            thing: Thing::Worktree(found),
            order: task.map(|it| it.order),
            task: task.map(|it| it.id),
            session,
        }
    });
    let cuts = uses.orders.iter().flat_map(|order| order.cuts.iter().map(|cut| (order.id, cut)));
    let branches = cuts.filter(|(_, cut)| repo::has_branch(&cut.repo, &cut.branch)).map(|(id, cut)| Item {
        thing: Thing::Branch(id, cut.clone()),
        order: Some(id),
        task: None,
        session: None,
    });
    let copies = walkdir::WalkDir::new(copies).min_depth(2).max_depth(2).sort_by_file_name();
    let copies = copies.into_iter().flatten().filter_map(|it| it.path().canonicalize().ok());
    let copies = copies.map(|it| Item { thing: Thing::Copy(it), order: None, task: None, session: None });
    worktrees.chain(uses.tasks.iter().filter_map(fetched)).chain(branches).chain(copies).collect()
}

/// One that has gone on here has left that branch behind.
fn fetched(task: &Task) -> Option<Item> {
    let branch = task.branch().filter(|_| task.host.is_some()).or(task.run.left.as_deref());
    let (repo, branch) =
        (task.repo.clone(), branch.filter(|it| repo::has_branch(&task.repo, it))?.to_owned());
    let start = if task.run.left.is_some() { String::new() } else { task.run.since.clone() };
    let thing = Thing::Fetched { repo, branch, start };
    Some(Item { thing, order: Some(task.order), task: Some(task.id), session: None })
}

/// Those that `names` stand for. An order's id stands for its tasks too.
pub fn named<'a>(items: &'a [Item], names: &[String]) -> anyhow::Result<Vec<&'a Item>> {
    let has_id = |item: &Item, name: &str| {
        let ids = [item.task.map(String::from), item.order.map(String::from)];
        ids.iter().flatten().any(|id| id.eq_ignore_ascii_case(name))
    };
    let has_name = |item: &Item, name: &str| {
        item.name() == name
            || item.session.as_deref() == Some(name)
            || item.branch() == name && !name.is_empty()
    };
    for name in names {
        let namesakes: Vec<_> = items.iter().filter(|it| has_name(it, name)).map(Item::name).collect();
        let (is_id, name) = (items.iter().any(|it| has_id(it, name)), printable(name));
        ensure!(
            is_id || !namesakes.is_empty(),
            "\"{name}\" has no worktree or branch; `fm gc --dry-run` lists them"
        );
        ensure!(
            namesakes.len() + usize::from(is_id) == 1,
            "\"{name}\" stands for more than one thing; use a name from the first column of `fm gc --dry-run`"
        );
    }
    Ok(items.iter().filter(|it| names.iter().any(|name| has_id(it, name) || has_name(it, name))).collect())
}

/// A worktree's `REPOSITORY/NAME`.
pub fn name_of(path: &Path) -> String {
    let home = path.ancestors().nth(2).unwrap_or(path);
    path.strip_prefix(home).unwrap_or(path).display().to_string()
}

impl Item {
    pub fn worktree(&self) -> Option<&Worktree> {
        match &self.thing {
            Thing::Worktree(found) => Some(&found.worktree),
            Thing::Fetched { .. } | Thing::Branch(..) | Thing::Copy(_) => None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Thing::Copy(path) = &self.thing { Some(path) } else { self.worktree().map(|it| &*it.path) }
    }

    pub fn repo(&self) -> &Path {
        match &self.thing {
            Thing::Worktree(found) => &found.worktree.repo,
            Thing::Branch(_, cut) => &cut.repo,
            Thing::Fetched { repo, .. } | Thing::Copy(repo) => repo,
        }
    }

    /// Empty for a detached worktree and for a copy.
    pub fn branch(&self) -> &str {
        match &self.thing {
            Thing::Worktree(found) => &found.worktree.branch,
            Thing::Branch(_, cut) => &cut.branch,
            Thing::Fetched { branch, .. } => branch,
            Thing::Copy(_) => "",
        }
    }

    pub fn name(&self) -> String {
        self.folder().map_or_else(|| self.branch().to_owned(), name_of)
    }

    pub fn place(&self) -> String {
        match &self.thing {
            Thing::Worktree(found) => removal::place(&found.worktree),
            Thing::Copy(path) => printable(&path.to_string_lossy()),
            Thing::Fetched { .. } | Thing::Branch(..) => printable(&format!("branch {}", self.branch())),
        }
    }

    pub fn hold(&self, uses: &Uses) -> Option<Hold> {
        let Found { worktree, lane, is_new, .. } = match &self.thing {
            Thing::Worktree(found) => found,
            Thing::Branch(order, cut) => return uses.hold_on_cut(*order, cut),
            Thing::Fetched { repo, branch, .. } => return uses.hold_on_work(self.task, repo, branch),
            Thing::Copy(path) => return uses.hold_on_copy(path),
        };
        let by_lane = lane.as_ref().and_then(|target| uses.hold_on_lane(&worktree.repo, target));
        by_lane.or_else(|| uses.hold(worktree)).or_else(|| {
            let (why, remedy) = if *is_new {
                ("`fm new` is setting it up", "wait for that")
            } else if std::env::current_dir().is_ok_and(|it| it.starts_with(&worktree.path)) {
                ("you are in it", "run this in another folder")
            } else if repo::worktree::is_locked(worktree) {
                ("it is locked", "`git worktree unlock` frees it")
            } else {
                return None;
            };
            Some(Hold { why: why.to_owned(), remedy: remedy.to_owned() })
        })
    }

    pub fn losses(&self, workshop: &Workshop, safe: Safe) -> Result<Losses, repo::Error> {
        match &self.thing {
            // All that is in it comes from pinned commits, or from a check.
            Thing::Worktree(Found { lane: Some(_), .. }) => Ok(Losses::default()),
            Thing::Worktree(found) => workshop.losses(&found.worktree, safe),
            Thing::Branch(_, cut) => workshop.losses_of_branch(&cut.repo, &cut.branch, &cut.commit, safe),
            Thing::Fetched { repo, branch, start } => workshop.losses_of_branch(repo, branch, start, safe),
            // Its work is in its worktrees, and the rest is at its home.
            Thing::Copy(_) => Ok(Losses::default()),
        }
    }

    pub fn remove(&self, workshop: &Workshop, force: bool) -> Result<(), repo::Error> {
        match &self.thing {
            // Another command was quicker.
            Thing::Worktree(found) if !repo::worktree::is_there(&found.worktree) => Ok(()),
            Thing::Worktree(found) => workshop.remove(&found.worktree, force),
            Thing::Fetched { .. } | Thing::Branch(..) => workshop.delete_branch(self.repo(), self.branch()),
            Thing::Copy(path) => workshop.remove_copy(path),
        }
    }
}
