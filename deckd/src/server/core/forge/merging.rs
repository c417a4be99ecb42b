//! A queued change that is a pull request. The forge's checks stand in for the project's, and the forge merges it.

use std::path::{Path, PathBuf};

use fleet::team::Mover;
use fleet::train::{Change, ChangeId, ChangeState};
use forge::verdict::{Reviewed, Verdict, verdict};
use forge::{Error, Site};
use jiff::Timestamp;
use protocol::settings_file;

use super::{Job, first_pause};
use crate::server::core::Core;

impl Core {
    pub(super) fn lacks_setting(&self, change: &Change) -> bool {
        change.pull().is_some() && change.by != Mover::Person && !self.may_push(&change.project)
    }

    /// Why a queued pull request may not go on, whatever its forge says.
    fn holds_pull_up(&self, change: &Change) -> Option<String> {
        let setting = self
            .lacks_setting(change)
            .then(|| "waits until the project's pull_requests setting is on".into());
        self.yard.train.blocker(change).or(setting)
    }

    pub(super) fn merge_jobs(&mut self) -> Vec<(Job, PathBuf)> {
        let queued =
            self.yard.train.open().filter(|it| it.pull().is_some() && it.state == ChangeState::Queued);
        let queued: Vec<_> =
            queued.map(|it| (it.id, it.state_since, it.repo.clone(), self.holds_pull_up(it))).collect();
        let mut jobs = Vec::new();
        for (id, since, repo, hold) in queued {
            match hold {
                Some(why) => self.yard.train.explain(id, Some(why)),
                None => jobs.push((Job::Merge(id, since), repo)),
            }
        }
        jobs
    }

    pub(super) fn withdraw_leads_pulls(&mut self, project: &Path, why: &str) {
        let is_meant = |it: &&Change| it.project == project && self.lacks_setting(it);
        let own: Vec<Change> = self.yard.train.open().filter(is_meant).cloned().collect();
        own.iter().for_each(|change| self.withdraw_pull(change, why));
    }

    fn withdraw_pull(&mut self, change: &Change, why: &str) {
        if self.yard.train.withdraw(change.id, Mover::Deckd, why, Timestamp::now()).is_ok()
            && change.by != Mover::Person
        {
            self.tell_lead(&change.project, format!("[fm] Change {} is off the train: {why}.", change.id));
        }
    }

    pub(super) fn judge_pull(&mut self, id: ChangeId) {
        let Some(change) = self.yard.train.get(id).cloned() else { return };
        let Some(pull) = change.pull().cloned() else { return };
        let is_fresh = Timestamp::now() < change.state_since + first_pause();
        let reviewed = Reviewed { commit: change.commit.clone(), target: change.target.clone(), is_fresh };
        let judge = move |site: &Site| {
            let request = site.pull_request(&pull)?;
            let found = verdict(&request, &site.checks(&pull, &reviewed.commit)?, &reviewed);
            if matches!(found, Verdict::Moved { .. }) {
                site.fetch_again(&pull, &request)?;
            }
            Ok(found)
        };
        let (project, repo) = (change.project.clone(), change.repo.clone());
        self.begin_job(&project, &repo, judge, move |core, found| core.pull_judged(change, found));
    }

    /// Whether nothing has happened to it since it was as `before`.
    fn is_unmoved(&self, before: &Change) -> bool {
        self.yard.train.get(before.id).is_some_and(|it| it.state_since == before.state_since)
    }

    fn pull_judged(&mut self, change: Change, found: Result<Verdict, Error>) {
        let (id, now) = (change.id, Timestamp::now());
        match found {
            Ok(Verdict::Merged { commit, head }) if head == change.commit => {
                self.pull_merged(id, &commit, "")
            }
            Ok(Verdict::Merged { commit, head }) => {
                self.pull_merged(id, &commit, &format!(", by somebody else and from {head:.8}"))
            }
            _ if !self.is_unmoved(&change) => {}
            Ok(Verdict::Merge) => self.merge_pull(change),
            Ok(Verdict::Moved { head, doubt }) => match self.renew(id, &head, Mover::Deckd) {
                Ok(()) => self.yard.train.edit(id, |change| change.doubt = doubt),
                Err(why) => self.fail_pull(id, &format!("{why:#}"), String::new()),
            },
            Ok(Verdict::Closed) => self.withdraw_pull(&change, "its pull request was closed"),
            Ok(Verdict::Conflict) => {
                self.yard.train.fail(id, ChangeState::Conflict, "it conflicts with its base", "", now)
            }
            Ok(Verdict::Failed(why, details)) => self.fail_pull(id, &why, details),
            Ok(Verdict::Wait(why)) => self.put_pull_off(&change, why),
            Err(why @ (Error::Lasting(_) | Error::Refused { .. })) => {
                self.fail_pull(id, &why.to_string(), String::new())
            }
            Err(why) => self.put_pull_off(&change, format!("will be tried again: {why}")),
        }
    }

    fn put_pull_off(&mut self, change: &Change, why: String) {
        self.forge.rest(Job::Merge(change.id, change.state_since));
        self.yard.train.explain(change.id, Some(why));
    }

    fn fail_pull(&mut self, id: ChangeId, why: &str, details: String) {
        self.yard.train.fail(id, ChangeState::Failed, why, &details, Timestamp::now());
        self.yard.train.edit(id, |change| change.log = details);
    }

    fn merge_pull(&mut self, change: Change) {
        let Some(pull) = change.pull().cloned().filter(|_| self.holds_pull_up(&change).is_none()) else {
            return;
        };
        let (commit, style) =
            (change.commit.clone(), settings_file::project(&self.settings, &change.repo).train.style);
        let (project, repo) = (change.project.clone(), change.repo.clone());
        self.yard.train.explain(change.id, Some("is being merged on GitHub".into()));
        let merge = move |site: &Site| site.merge(&pull, &commit, style);
        self.begin_job(&project, &repo, merge, move |core, merged| match merged {
            Ok(commit) => core.pull_merged(change.id, &commit, ""),
            Err(why) => core.pull_judged(change, Err(why)),
        });
    }

    /// Also if it was withdrawn too late.
    fn pull_merged(&mut self, id: ChangeId, commit: &str, how: &str) {
        self.yard.train.mark_merged(
            id,
            commit,
            &format!("merged on GitHub as {commit:.8}{how}"),
            Timestamp::now(),
        );
    }
}
