//! The things that `fm gc` looks at.

use std::path::Path;

use anyhow::ensure;
use fleet::Worktree;
use fleet::team::{Cut, OrderId, TaskId};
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
    Branch(OrderId, Cut),
}

/// The worktrees, and then the integration branches that still exist.
pub fn all(found: Vec<Found>, uses: &Uses) -> Vec<Item> {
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
    worktrees.chain(branches).collect()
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
            Thing::Branch(..) => None,
        }
    }

    pub fn repo(&self) -> &Path {
        match &self.thing {
            Thing::Worktree(found) => &found.worktree.repo,
            Thing::Branch(_, cut) => &cut.repo,
        }
    }

    /// Empty for a detached worktree.
    pub fn branch(&self) -> &str {
        match &self.thing {
            Thing::Worktree(found) => &found.worktree.branch,
            Thing::Branch(_, cut) => &cut.branch,
        }
    }

    pub fn name(&self) -> String {
        self.worktree().map_or_else(|| self.branch().to_owned(), |it| name_of(&it.path))
    }

    pub fn place(&self) -> String {
        self.worktree().map_or_else(|| printable(&format!("branch {}", self.branch())), removal::place)
    }

    pub fn hold(&self, uses: &Uses) -> Option<Hold> {
        let Found { worktree, lane, is_new, .. } = match &self.thing {
            Thing::Worktree(found) => found,
            Thing::Branch(order, cut) => return uses.hold_on_cut(*order, cut),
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
            Thing::Branch(_, cut) => workshop.losses_of_cut(cut, safe),
        }
    }

    pub fn remove(&self, workshop: &Workshop, force: bool) -> Result<(), repo::Error> {
        match &self.thing {
            // Another command was quicker.
            Thing::Worktree(found) if !repo::worktree::is_there(&found.worktree) => Ok(()),
            Thing::Worktree(found) => workshop.remove(&found.worktree, force),
            Thing::Branch(_, cut) => workshop.remove_cut(cut),
        }
    }
}
