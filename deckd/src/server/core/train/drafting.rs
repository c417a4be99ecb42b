//! What a task, an order, a session or a branch would be as a change.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use fleet::Session;
use fleet::team::{Actor, Mover, OrderId, Task, TaskId};
use fleet::text::one_line;
use fleet::train::{Change, ChangeId, Source};
use jiff::Timestamp;
use protocol::settings_file;
use repo::train::{branch_tip, contains, resolve};

use super::adding::Wish;
use crate::server::core::Core;

impl Core {
    pub(in crate::server::core) fn order_with_branch(&self, repo: &Path, branch: &str) -> Option<OrderId> {
        self.team
            .roster
            .orders()
            .rfind(|it| it.cut(repo).is_some_and(|cut| cut.branch == branch))
            .map(|it| it.id)
    }

    pub(super) fn draft(&self, actor: &Actor, subject: &str, wish: &Wish) -> anyhow::Result<Change> {
        let roster = &self.team.roster;
        let named =
            wish.order.map(|id| roster.find_open_order(actor, id)).transpose().map_err(anyhow::Error::msg)?;
        let is_branch = actor.project.as_ref().is_some_and(|repo| repo::has_branch(repo, subject));
        let mut draft = if let Some(id) = TaskId::spelled(subject).filter(|_| !is_branch) {
            self.draft_of_task(roster.find_task(actor, id).map_err(anyhow::Error::msg)?)?
        } else if let Some(id) = OrderId::spelled(subject).filter(|_| !is_branch) {
            let order = roster.find_order(actor, id).map_err(anyhow::Error::msg)?;
            self.draft_of_order(id, &order.project)?
        } else if !is_branch
            && actor.is_person()
            && let Some(record) = self.find(subject).ok().filter(|it| it.worktree.is_some())
        {
            self.draft_of_session(record)?
        } else {
            let repo =
                named.map_or_else(|| actor.project(), |it| Ok(&it.project)).map_err(anyhow::Error::msg)?;
            self.draft_of_branch(repo, subject)?
        };
        let integration = named.filter(|_| draft.source != Source::Order).and_then(|it| it.cut(&draft.repo));
        draft.target = match wish.onto.clone().or(integration.map(|it| it.branch.clone())) {
            Some(target) => target,
            None if draft.target.is_empty() => repo::train::base_branch(
                &draft.repo,
                &settings_file::project(&self.settings, &draft.repo).base,
            )?,
            None => draft.target,
        };
        let Change { repo, branch, target, .. } = &draft;
        ensure!(
            repo::has_branch(repo, target),
            "there is no branch {} to land on; make it, or name another",
            one_line(target)
        );
        ensure!(
            branch != target,
            "{} would land on itself; name another target with --onto",
            one_line(branch)
        );
        let has_nothing = matches!(draft.source, Source::Session(session)
            if !self.yard.train.of_session(session).any(|it| it.commit == draft.commit))
            && branch_tip(repo, target).is_some_and(|tip| contains(repo, &tip, &draft.commit));
        ensure!(
            !has_nothing,
            "{} has no commit that {} lacks; only what is committed can land, so have it commit first",
            one_line(branch),
            one_line(target)
        );
        let order = self.order_with_branch(repo, target);
        (draft.by, draft.order) = (actor.mover(), draft.order.or(order));
        draft.needs_approval = !actor.is_person() && order.is_none();
        draft.skips_review |= wish.skips_review;
        Ok(draft)
    }

    /// With no target yet.
    fn blank_change(&self, repo: &Path, branch: &str) -> anyhow::Result<Change> {
        // It would be read in the main checkout, wherever the caller is.
        let start = branch.split(['~', '^', '@']).next().unwrap_or_default();
        ensure!(
            repo::has_branch(repo, branch) || !(start.is_empty() || start.ends_with("HEAD")),
            "`{}` may be another commit in each checkout; give the branch's name",
            one_line(branch)
        );
        let commit = resolve(repo, branch).with_context(|| {
            format!(
                "there is no branch {} in {}; `git branch` lists them",
                one_line(branch),
                one_line(&repo.to_string_lossy())
            )
        })?;
        Ok(Change::new(self.yard.train.next_id(), repo.to_owned(), branch, &commit, "", Timestamp::now()))
    }

    /// One that fm made is known by whom it was made for, so that it can be sent back.
    fn draft_of_branch(&self, repo: &Path, branch: &str) -> anyhow::Result<Change> {
        let is_its =
            |it: &&Session| it.worktree.as_ref().is_some_and(|it| it.repo == repo && it.branch == branch);
        let session =
            self.present.values().chain(self.ended.tied()).filter(is_its).max_by_key(|it| it.started_at);
        match (session, self.order_with_branch(repo, branch)) {
            (Some(record), _) => self.draft_of_session(record),
            (None, Some(order)) => self.draft_of_order(order, repo),
            (None, None) => self.blank_change(repo, branch),
        }
    }

    fn draft_of_session(&self, record: &Session) -> anyhow::Result<Change> {
        if let Some(task) = record.post.as_ref().and_then(|post| self.team.roster.task(post.task?)) {
            return self.draft_of_task(task);
        }
        let worktree = record.worktree.as_ref().context("that session has no worktree")?;
        let blank = self.blank_change(&worktree.repo, &worktree.branch)?;
        Ok(Change { source: Source::Session(record.id), title: record.name.clone(), ..blank })
    }

    pub(super) fn draft_of_task(&self, task: &Task) -> anyhow::Result<Change> {
        let Task { id, order, .. } = *task;
        let branch = task
            .branch()
            .with_context(|| format!("{id} has no branch; only a writer that has started does"))?;
        if let Some(merged) = self
            .yard
            .train
            .of_task(id)
            .filter(|it| it.merged_as.is_some() && !repo::has_branch(&task.repo, branch))
        {
            bail!("{id} has landed on {} already, as {}", merged.target, merged.id);
        }
        let cut = self.team.roster.order(order).and_then(|it| it.cut(&task.repo));
        let blank = self.blank_change(&task.repo, branch)?;
        ensure!(blank.commit != task.run.since, "{id} has committed nothing on {branch} yet");
        Ok(Change {
            project: task.project.clone(),
            order: Some(order),
            title: task.title.clone(),
            source: Source::Task(id),
            target: cut.map(|it| it.branch.clone()).unwrap_or_default(),
            by: Mover::Task,
            ..blank
        })
    }

    pub(super) fn draft_of_order(&self, id: OrderId, repo: &Path) -> anyhow::Result<Change> {
        let order = self.team.roster.order(id).context("the order has gone")?;
        let cut = order.cut(repo).with_context(|| format!("{id} has no branch in that repository"))?;
        let coming: Vec<ChangeId> = self
            .yard
            .train
            .open()
            .filter(|it| it.repo == repo && it.target == cut.branch && it.state.is_moving())
            .map(|it| it.id)
            .collect();
        ensure!(
            coming.is_empty(),
            "{id} has changes on their way: {}; deliver it when they have landed",
            fleet::team::words::listed(&coming)
        );
        let (tip, base) = (branch_tip(repo, &cut.branch), branch_tip(repo, &cut.base).unwrap_or_default());
        ensure!(
            tip.is_some_and(|tip| !contains(repo, &base, &tip)),
            "{id} has nothing that {} lacks",
            cut.base
        );
        Ok(Change {
            project: order.project.clone(),
            order: Some(id),
            title: order.title.clone(),
            source: Source::Order,
            target: cut.base.clone(),
            // Its parts were reviewed.
            skips_review: true,
            ..self.blank_change(repo, &cut.branch)?
        })
    }
}
