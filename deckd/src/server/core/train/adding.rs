//! How changes come onto the train, and start over.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use fleet::team::{Actor, Mover, OrderId, Role, Task, TaskId, TaskKind};
use fleet::text::one_line;
use fleet::train::{Change, ChangeId, ChangeState, MAX_OPEN, Reviewer, Source};
use fleet::{Session, SessionId};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::team::Origin;
use protocol::train::Act;
use repo::train::{branch_tip, contains, resolve};
use tokio::sync::oneshot;

use crate::server::core::forge::is_pull;
use crate::server::core::{Answer, Core};

/// What is asked for, beyond the subject.
#[derive(Default)]
pub struct Wish {
    pub onto: Option<String>,
    /// Its integration branch is the target, unless `onto` is given.
    pub order: Option<OrderId>,
    pub after: Vec<String>,
    pub skips_review: bool,
    /// A draft of each subject that is a pull request.
    pub pulls: Vec<Change>,
}

/// The id that `text` is, letter and all.
pub fn id_in<T: std::str::FromStr>(text: &str, letter: char) -> Option<T> {
    text.starts_with([letter, letter.to_ascii_lowercase()]).then(|| text.parse().ok())?
}

impl Core {
    /// It is answered once any pull requests have been looked up.
    pub(in crate::server::core) fn take_steer(
        &mut self,
        act: Act,
        origin: Option<Origin>,
        answer: oneshot::Sender<Answer>,
    ) {
        let project = origin.as_ref().map(|it| it.project.clone());
        let person = Actor { role: Role::Lead, session: None, task: None, project };
        let subjects = if let Act::Add { subjects, .. } = &act { subjects.clone() } else { Vec::new() };
        self.draft_pulls(&person.clone(), &subjects, origin.clone(), move |core, pulls| {
            let steered = pulls.and_then(|pulls| core.steer(&person, act, pulls, origin));
            let _ = answer.send(steered.unwrap_or_else(Answer::from));
        });
    }

    fn steer(
        &mut self,
        person: &Actor,
        act: Act,
        pulls: Vec<Change>,
        origin: Option<Origin>,
    ) -> anyhow::Result<Answer> {
        ensure!(
            self.knows_messages,
            "the train stands still while the store cannot be opened; see `fm status`"
        );
        let now = Timestamp::now();
        let ids = match act {
            Act::Add { subjects, onto, after, skips_review } => {
                self.enqueue(person, &subjects, &Wish { onto, order: None, after, skips_review, pulls })?
            }
            Act::Retry(id) => self.retry(id, Mover::Person).map(|()| vec![id])?,
            Act::Withdraw(id) => self.withdraw(id, "withdrawn by the person", now).map(|()| vec![id])?,
            Act::Approve { id, commit } => {
                self.give_verdict(id, Reviewer::Person, commit.as_deref(), None).map(|()| vec![id])?
            }
            Act::Reject { id, reason } => {
                self.give_verdict(id, Reviewer::Person, None, Some(&reason)).map(|()| vec![id])?
            }
        };
        self.keep_environment(&ids, origin);
        self.settle_train(now);
        Ok(Answer::Commit(self.train_of(&ids)))
    }

    /// Git, checks and reviewers run in the environment of whoever brought the change.
    pub(super) fn keep_environment(&mut self, ids: &[ChangeId], origin: Option<Origin>) {
        let changes = ids.iter().filter_map(|&id| self.yard.train.get(id));
        let projects: std::collections::BTreeSet<PathBuf> = changes.map(|it| it.project.clone()).collect();
        for project in projects {
            self.environment_for(&project, origin.clone())
                .into_iter()
                .for_each(|it| self.keep_recipe(&project, it));
        }
    }

    pub(super) fn withdraw(&mut self, id: ChangeId, why: &str, now: Timestamp) -> anyhow::Result<()> {
        let change = self.change(id)?;
        let news =
            change.order.map(|_| (change.project.clone(), fleet::train::words::withdrawn(change, why)));
        self.yard.train.withdraw(id, Mover::Person, why, now).map_err(anyhow::Error::msg)?;
        news.into_iter().for_each(|(project, text)| self.tell_lead(&project, text));
        Ok(())
    }

    fn retry(&mut self, id: ChangeId, by: Mover) -> anyhow::Result<()> {
        let Change { repo, branch, target, commit, held_at, after, .. } = self.change(id)?.clone();
        let is_pull = self.change(id)?.pull().is_some();
        self.renew(id, &branch_tip(&repo, &branch).filter(|_| !is_pull).unwrap_or(commit), by)?;
        let is_coming =
            |it: &ChangeId| self.yard.train.get(*it).is_some_and(|it| it.state != ChangeState::Withdrawn);
        let after = after.into_iter().filter(is_coming).collect();
        self.yard.train.edit(id, |change| change.after = after);
        if held_at.is_some() {
            let lane = self.yard.train.lane_for(&repo, &target);
            self.yard.train.forget_red(lane);
        }
        Ok(())
    }

    pub(in crate::server::core) fn renew(
        &mut self,
        id: ChangeId,
        commit: &str,
        by: Mover,
    ) -> anyhow::Result<()> {
        let change = self.change(id)?;
        let needs_approval = !change.keeps_consent(commit, by)
            && self.order_with_branch(&change.repo, &change.target).is_none();
        repo::train::pin(&change.repo, id.0, commit)?;
        self.yard.train.renew(id, commit, by, Timestamp::now()).map_err(anyhow::Error::msg)?;
        self.yard.train.edit(id, |change| {
            change.needs_approval |= needs_approval;
            change.returns = if by == Mover::Person { 0 } else { change.returns };
        });
        Ok(())
    }

    /// Pins its commit, and gives it its id.
    pub(in crate::server::core) fn add_change(&mut self, change: Change) -> anyhow::Result<ChangeId> {
        ensure!(
            self.yard.train.open().filter(|it| it.repo == change.repo).count() < MAX_OPEN,
            "{MAX_OPEN} changes are on this repository's train, which is the limit; withdraw some"
        );
        let id = self.yard.train.next_id();
        repo::train::pin(&change.repo, id.0, &change.commit)?;
        self.yard.train.add(Change { id, ..change }, Timestamp::now());
        Ok(id)
    }

    /// Every subject is looked up before any is added.
    pub(super) fn enqueue(
        &mut self,
        actor: &Actor,
        subjects: &[String],
        wish: &Wish,
    ) -> anyhow::Result<Vec<ChangeId>> {
        let after = wish
            .after
            .iter()
            .map(|it| Ok(self.find_change(actor, it)?.id))
            .collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(
            wish.pulls.is_empty() || wish.onto.is_none(),
            "a pull request lands on its own base; leave --onto out"
        );
        let pulls = wish.pulls.iter().map(|it| Ok(Change { skips_review: wish.skips_review, ..it.clone() }));
        let mut drafts = Vec::new();
        for draft in
            pulls.chain(subjects.iter().filter(|it| !is_pull(it)).map(|it| self.draft(actor, it, wish)))
        {
            let draft = Change { after: after.clone(), ..draft? };
            let known = self.yard.train.of_branch(&draft.repo, &draft.branch, &draft.target).map(|it| it.id);
            if let Some(id) =
                known.filter(|&id| after.iter().any(|&other| self.yard.train.would_circle(id, other)))
            {
                bail!("{id} would wait for itself; take that change out of after");
            }
            drafts.push(draft);
        }
        let ids = drafts.into_iter().map(|it| self.add_or_renew(it)).collect::<anyhow::Result<Vec<_>>>()?;
        ids.iter().for_each(|&id| self.ask_to_merge(id));
        Ok(ids)
    }

    fn add_or_renew(&mut self, draft: Change) -> anyhow::Result<ChangeId> {
        let train = &self.yard.train;
        let Some(known) = train.of_branch(&draft.repo, &draft.branch, &draft.target) else {
            let is_same = |it: &&Change| {
                it.state == ChangeState::Merged
                    && it.commit == draft.commit
                    && it.repo == draft.repo
                    && it.target == draft.target
            };
            let tip = branch_tip(&draft.repo, &draft.target).unwrap_or_default();
            let is_still_there =
                |it: &&Change| it.merged_as.as_ref().is_some_and(|it| contains(&draft.repo, &tip, it));
            let merged = train.all().rfind(is_same).filter(is_still_there).map(|it| it.id);
            return merged.map_or_else(|| self.add_change(draft), Ok);
        };
        let (id, has_more_after) = (known.id, draft.after.iter().any(|it| !known.after.contains(it)));
        if known.commit != draft.commit
            || !known.state.is_moving()
            || has_more_after
            || draft.skips_review && !known.skips_review
        {
            self.renew(id, &draft.commit, draft.by)?;
            self.yard.train.edit(id, |change| {
                change.after.extend(
                    draft.after.into_iter().filter(|it| !change.after.contains(it)).collect::<Vec<_>>(),
                );
                change.skips_review = draft.skips_review;
                change.doubt = draft.doubt.or(change.doubt.take());
            });
        }
        Ok(id)
    }

    /// A change by its id, or by its task, branch or pull request.
    pub(super) fn find_change(&self, actor: &Actor, wanted: &str) -> anyhow::Result<&Change> {
        let (train, wanted) = (&self.yard.train, wanted.trim());
        let is_named = |it: &&Change| {
            let is_its_pull = it.pull().is_some_and(|pull| {
                pull.url == wanted || wanted.trim_start_matches('#').parse() == Ok(pull.number)
            });
            (it.branch == wanted || is_its_pull) && Some(&it.project) == actor.project.as_ref()
        };
        let found =
            id_in(wanted, 'C').and_then(|id| train.get(id)).or_else(|| train.of_task(id_in(wanted, 'T')?));
        let found = found.or_else(|| train.all().rfind(is_named)).filter(|it| actor.reaches(&it.project));
        found.with_context(|| {
            format!("{} is not on this project's train; `fm train --all` lists what is", one_line(wanted))
        })
    }

    pub(super) fn order_with_branch(&self, repo: &Path, branch: &str) -> Option<OrderId> {
        self.team
            .roster
            .orders()
            .rfind(|it| it.cut(repo).is_some_and(|cut| cut.branch == branch))
            .map(|it| it.id)
    }

    fn draft(&self, actor: &Actor, subject: &str, wish: &Wish) -> anyhow::Result<Change> {
        let roster = &self.team.roster;
        let named =
            wish.order.map(|id| roster.find_open_order(actor, id)).transpose().map_err(anyhow::Error::msg)?;
        let is_branch = actor.project.as_ref().is_some_and(|repo| repo::has_branch(repo, subject));
        let mut draft = if let Some(id) = id_in(subject, 'T').filter(|_| !is_branch) {
            self.draft_of_task(roster.find_task(actor, id).map_err(anyhow::Error::msg)?)?
        } else if let Some(id) = id_in(subject, 'W').filter(|_| !is_branch) {
            let order = roster.find_order(actor, id).map_err(anyhow::Error::msg)?;
            self.draft_of_order(id, &order.project)?
        } else if let Some(record) =
            self.find(subject).ok().filter(|it| !is_branch && actor.is_person() && it.worktree.is_some())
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
        let has_nothing = matches!(draft.source, Source::Session(_))
            && branch_tip(repo, target).is_some_and(|tip| contains(repo, &tip, &draft.commit))
            && !self.yard.train.all().any(|it| it.source == draft.source && it.commit == draft.commit);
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
            self.present.values().chain(self.ended.values()).filter(is_its).max_by_key(|it| it.started_at);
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

    fn draft_of_task(&self, task: &Task) -> anyhow::Result<Change> {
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

    fn draft_of_order(&self, id: OrderId, repo: &Path) -> anyhow::Result<Change> {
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

    /// Puts an order's integration branch on the train for its base.
    pub(in crate::server::core) fn deliver_locally(
        &mut self,
        order: OrderId,
        repo: &Path,
        by: Mover,
    ) -> anyhow::Result<ChangeId> {
        let draft = self.draft_of_order(order, repo)?;
        self.add_or_renew(Change { by, needs_approval: true, ..draft })
    }

    /// Makes a change of what a writer has committed, or moves its change on to that.
    pub(in crate::server::core) fn submit(&mut self, id: TaskId) -> anyhow::Result<ChangeId> {
        let task = self
            .team
            .roster
            .task(id)
            .filter(|it| it.kind == TaskKind::Write)
            .context("only a writer has work to review")?;
        let draft = self.draft_of_task(task)?;
        match self.yard.train.of_task(id).map(|it| (it.id, it.state, it.commit == draft.commit)) {
            Some((id, state, true)) if state.is_moving() || state.has_ended() => Ok(id),
            // One that is landing just now is followed by another.
            Some((id, state, _))
                if !state.has_ended() && self.renew(id, &draft.commit, Mover::Task).is_ok() =>
            {
                Ok(id)
            }
            _ => self.add_change(draft),
        }
    }

    /// A session's change that was sent back starts over when a turn leaves a new commit.
    pub(in crate::server::core) fn turn_ended(&mut self, session: SessionId) {
        let own = self
            .yard
            .train
            .open()
            .filter(|it| it.source == Source::Session(session) && !it.state.is_moving());
        let moved = own.filter_map(|it| {
            Some((it.id, branch_tip(&it.repo, &it.branch).filter(|tip| *tip != it.commit)?))
        });
        for (id, commit) in moved.collect::<Vec<_>>() {
            if let Err(why) = self.renew(id, &commit, Mover::Task) {
                self.yard.train.explain(id, Some(format!("{why:#}")));
            }
        }
    }
}
