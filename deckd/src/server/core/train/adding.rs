//! How changes come onto the train, and start over.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use fleet::SessionId;
use fleet::team::{Actor, Mover, OrderId, Role, TaskId, TaskKind};
use fleet::text::one_line;
use fleet::train::{Change, ChangeId, ChangeState, MAX_OPEN, Reviewer, Source};
use jiff::Timestamp;
use protocol::team::Origin;
use protocol::train::Act;
use repo::train::{branch_tip, contains};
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
        self.need_store("the train stands still")?;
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
            let is_same = |it: &&Change| it.repo == draft.repo && it.target == draft.target;
            let tip = branch_tip(&draft.repo, &draft.target).unwrap_or_default();
            let is_still_there =
                |it: &&Change| it.merged_as.as_ref().is_some_and(|it| contains(&draft.repo, &tip, it));
            let merged = train.merged(&draft.commit).rfind(is_same).filter(is_still_there).map(|it| it.id);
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
        let found = ChangeId::spelled(wanted)
            .and_then(|id| train.get(id))
            .or_else(|| train.of_task(TaskId::spelled(wanted)?));
        let found = found.or_else(|| train.all().rfind(is_named)).filter(|it| actor.reaches(&it.project));
        found.with_context(|| {
            format!("{} is not on this project's train; `fm train --all` lists what is", one_line(wanted))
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
