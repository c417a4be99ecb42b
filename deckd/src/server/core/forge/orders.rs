//! `open_pull_request`: an order's way to its base branch.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use fleet::navi::words::Event;
use fleet::team::words::listed;
use fleet::team::{Actor, Cut, Mover, Order, OrderId};
use fleet::text::{counted, one_line};
use fleet::tools::args::OpenPullRequest;
use fleet::train::{Change, ChangeId, ChangeState};
use forge::watch::Watch;
use forge::{Error, Parcel, Sent, Site};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::team::Origin;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Job;
use crate::server::core::Core;
use crate::server::core::team::{Pending, find_repo};
use crate::server::history::tables::DELIVERIES;

/// A base that moves during every check would hold an order up for ever.
const MAX_INTAKES: u32 = 3;
/// At a step that fails in a way that may pass.
const MAX_TRIES: u32 = 5;

/// An order's dealings with the forge of one repository. It is stored as JSON, so a new field needs a default.
#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    key: u64,
    pub(super) order: OrderId,
    pub(super) project: PathBuf,
    pub(super) repo: PathBuf,
    errand: Option<Errand>,
    /// While its pull request is open.
    pub(super) watch: Option<Watch>,
}

/// A call that has yet to be carried out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Errand {
    asked_at: Timestamp,
    parcel: Parcel,
    /// The change that is taking the base in, and how many have.
    intake: Option<ChangeId>,
    intakes: u32,
}

impl Core {
    pub(in crate::server::core) fn take_up_deliveries(&mut self, stored: Vec<Delivery>) {
        stored.into_iter().for_each(|it| _ = self.forge.deliveries.entry(it.key).or_insert(it));
        // The store may be a new one.
        Vec::from_iter(self.forge.deliveries.keys().copied())
            .into_iter()
            .for_each(|key| self.edit_delivery(key, |_| ()));
    }

    /// Stores it, or forgets it if nothing is left to do.
    pub(super) fn edit_delivery(&mut self, key: u64, edit: impl FnOnce(&mut Delivery)) {
        let Some(mut delivery) = self.forge.deliveries.remove(&key) else { return };
        edit(&mut delivery);
        let kept = Some(delivery).filter(|it| it.errand.is_some() || it.watch.is_some());
        self.shared.archive.put(DELIVERIES, key, kept.clone());
        self.forge.deliveries.extend(kept.map(|it| (key, it)));
    }

    fn cut_of(&self, key: u64) -> Option<&Cut> {
        let delivery = self.forge.deliveries.get(&key)?;
        self.team.roster.order(delivery.order)?.cut(&delivery.repo)
    }

    pub(super) fn cut_mut(&mut self, key: u64) -> Option<&mut Cut> {
        let delivery = self.forge.deliveries.get(&key)?;
        self.team.roster.order_mut(delivery.order)?.cuts.iter_mut().find(|it| it.repo == delivery.repo)
    }

    /// For `fm orders`.
    pub(super) fn explain_delivery(&mut self, key: u64, line: &str) {
        if self.cut_of(key).is_some_and(|it| it.delivery.as_deref() != Some(line)) {
            self.cut_mut(key).into_iter().for_each(|cut| cut.delivery = Some(line.to_owned()));
        }
    }

    pub(in crate::server::core) fn open_pull_request(
        &mut self,
        args: OpenPullRequest,
        origin: Option<Origin>,
        call: Pending,
    ) {
        let (project, cut) = match self.deliverable(&call.actor, &args) {
            Ok((project, cut, _)) => (project, cut),
            Err(why) => return self.conclude_call(call, Err(why)),
        };
        let recipe = self.environment_for(&project, origin);
        let bench = self.bench(&cut.repo, recipe.as_deref());
        let has_forge = move |site: &Site| {
            let has_forge = !site.remotes(&cut.base).is_empty();
            // What the local base has may still be new to the forge.
            let base = if has_forge { cut.commit.clone() } else { format!("refs/heads/{}", cut.base) };
            site.check_has_news(&cut, &base).map(|_| has_forge)
        };
        self.at_site(bench, has_forge, move |core, found| {
            let result = found.map_err(Into::into).and_then(|it| core.begin_delivery(&call.actor, args, it));
            recipe.filter(|_| result.is_ok()).into_iter().for_each(|it| core.keep_recipe(&project, it));
            core.conclude_call(call, result);
        });
    }

    /// The order's project and branch, and its failed changes that nobody is mending.
    fn deliverable(
        &self,
        actor: &Actor,
        args: &OpenPullRequest,
    ) -> anyhow::Result<(PathBuf, Cut, Vec<ChangeId>)> {
        let order =
            self.team.roster.find_open_order(actor, args.workstream_id).map_err(anyhow::Error::msg)?;
        let (id, more) = (order.id, settings_file::project(&self.settings, &order.project).repos);
        let repo = find_repo(&order.project, &more, args.repo.as_deref())?;
        let cut = order.cut(&repo).with_context(|| format!("{id} has had no task in that repository"))?;
        let is_coming = |it: &&Change| {
            it.state.is_moving()
                || it.task().and_then(|id| self.team.roster.task(id)).is_some_and(|it| it.state.is_open())
        };
        let own = self.yard.train.open().filter(|it| it.repo == repo && it.target == cut.branch);
        let (coming, left): (Vec<_>, Vec<_>) = own.partition(is_coming);
        let coming: Vec<_> = coming.iter().map(|it| format!("{} ({})", it.id, it.state.word())).collect();
        ensure!(
            coming.is_empty(),
            "{id} has changes on their way: {}; a message says when each has landed, so call this again then",
            listed(&coming)
        );
        Ok((order.project.clone(), cut.clone(), left.iter().map(|it| it.id).collect()))
    }

    fn begin_delivery(
        &mut self,
        actor: &Actor,
        args: OpenPullRequest,
        has_forge: bool,
    ) -> anyhow::Result<Value> {
        let (order, (project, Cut { repo, base, .. }, left_out)) =
            (args.workstream_id, self.deliverable(actor, &args)?);
        if !has_forge {
            let change = self.deliver_locally(order, &repo, actor.mover())?;
            let next = format!(
                "The repository has no remote on GitHub, so the order is on the train for {} instead. A message will \
                 say how that ends.",
                one_line(&base)
            );
            return Ok(json!({"workstreamId": order, "changeId": change, "leftOut": left_out, "next": next}));
        }
        let next = if self.may_push(&project) {
            "It is being pushed. A message will bring the pull request's address."
        } else {
            self.ask_to_push(&project, &format!("allow pull requests, so that {order} can be pushed?"));
            "The person is asked to allow pull requests. It then goes on by itself, and a message will say how it ends."
        };
        let all = &mut self.forge.deliveries;
        let known = all.values().find(|it| it.order == order && it.repo == repo).map(|it| it.key);
        // The job of one that has ended may still be under way, so no key is used twice.
        let key = known.unwrap_or_else(|| fastrand::u64(..));
        all.entry(key).or_insert(Delivery { key, order, project, repo, errand: None, watch: None });
        let parcel = Parcel { title: args.title, body: args.body };
        let errand = Errand { asked_at: Timestamp::now(), parcel, intake: None, intakes: 0 };
        self.edit_delivery(key, |it| it.errand = Some(errand));
        self.forge.paces.remove(&Job::Send(key));
        Ok(json!({"workstreamId": order, "leftOut": left_out, "next": next}))
    }

    pub(super) fn delivery_jobs(&mut self) -> Vec<(Job, PathBuf)> {
        let mut jobs = Vec::new();
        for key in Vec::from_iter(self.forge.deliveries.keys().copied()) {
            let is_ready = self.is_ready_to_send(key).unwrap_or_else(|why| {
                self.give_up_errand(key, &why.to_string());
                false
            });
            let Some(Delivery { repo, watch, .. }) = self.forge.deliveries.get(&key) else { continue };
            jobs.extend(is_ready.then(|| (Job::Send(key), repo.clone())));
            jobs.extend(watch.as_ref().map(|_| (Job::Look(key), repo.clone())));
        }
        jobs
    }

    /// An error if it never will be.
    fn is_ready_to_send(&mut self, key: u64) -> anyhow::Result<bool> {
        let Some(Delivery { order, project, repo, errand: Some(errand), .. }) =
            self.forge.deliveries.get(&key)
        else {
            return Ok(false);
        };
        // A push that is under way cannot be called back.
        let is_open = self.team.roster.order(*order).is_some_and(Order::is_open);
        ensure!(is_open || self.forge.busy.contains(repo), "it was closed");
        let intake = errand.intake.and_then(|id| self.yard.train.get(id));
        let line = match intake.filter(|it| it.state != ChangeState::Merged) {
            Some(it) if it.state.is_moving() => {
                format!("waits for {}, which takes {} in", it.id, one_line(&it.branch))
            }
            Some(it) => {
                let (base, how) = (one_line(&it.branch), it.why.as_deref().unwrap_or(it.state.word()));
                bail!(
                    "{base} has moved, and {} could not take it in ({how}); a writer has to merge {base}",
                    it.id
                )
            }
            None if self.may_push(project) => return Ok(true),
            None => "waits until pull requests are allowed: `fm config set --project pull_requests true`"
                .to_owned(),
        };
        self.explain_delivery(key, &line);
        Ok(false)
    }

    pub(super) fn send_order(&mut self, key: u64) {
        self.explain_delivery(key, "is being pushed");
        let (delivery, cut) = (self.forge.deliveries.get(&key).cloned(), self.cut_of(key).cloned());
        let (Some(Delivery { project, repo, errand: Some(errand), .. }), Some(cut)) = (delivery, cut) else {
            return;
        };
        let (parcel, must_be_current) = (errand.parcel.clone(), errand.intakes < MAX_INTAKES);
        let send = move |site: &Site| site.deliver(&cut, &parcel, must_be_current);
        self.begin_job(&project, &repo, send, move |core, sent| core.order_sent(key, errand, sent));
    }

    fn order_sent(&mut self, key: u64, errand: Errand, sent: Result<Sent, Error>) {
        let Some(delivery) = self.forge.deliveries.get(&key).cloned() else { return };
        // It may have been called again meanwhile.
        let (is_current, order) = (delivery.errand == Some(errand), delivery.order);
        match sent {
            Ok(Sent::Proposed { pull, is_new, commit, unpushed }) => {
                let how = if is_new { "has been opened" } else { "has been updated" };
                let mut text = format!(
                    "[fm] {order}'s pull request {} {how}, at {commit:.8}. You will hear of failed checks, comments \
                     and its end.",
                    pull.url
                );
                if unpushed > 0 {
                    let commits = counted(unpushed, "commit");
                    text += &format!(" It also holds {commits} that the person had not pushed; tell them.");
                }
                self.tell_lead(&delivery.project, text);
                self.explain_delivery(key, &format!("pushed at {commit:.8}"));
                self.cut_mut(key).into_iter().for_each(|cut| cut.pull = Some(pull.clone()));
                self.edit_delivery(key, |it| {
                    it.errand.take_if(|_| is_current);
                    it.watch = it.watch.take().filter(|it| it.pull == pull).or(Some(Watch::new(pull)));
                });
                self.forge.paces.remove(&Job::Look(key));
            }
            _ if !is_current => {}
            Ok(Sent::Behind { name, commit }) => match self.take_base_in(&delivery, &name, &commit) {
                Ok(id) => self.edit_delivery(key, |it| {
                    it.errand.iter_mut().for_each(|it| (it.intake, it.intakes) = (Some(id), it.intakes + 1))
                }),
                Err(why) => self.give_up_errand(key, &format!("{why:#}")),
            },
            Err(Error::Passing(why)) if self.forge.rest(Job::Send(key)) < MAX_TRIES => {
                self.explain_delivery(key, &format!("will be tried again: {why}"))
            }
            Err(why) => self.give_up_errand(key, &why.to_string()),
        }
    }

    fn take_base_in(&mut self, delivery: &Delivery, name: &str, commit: &str) -> anyhow::Result<ChangeId> {
        let (id, cut) = (self.yard.train.next_id(), self.cut_of(delivery.key).context("its order has gone")?);
        self.add_change(Change {
            project: delivery.project.clone(),
            order: Some(delivery.order),
            title: format!("Take {} in", one_line(name)),
            by: Mover::Deckd,
            skips_review: true,
            ..Change::new(id, cut.repo.clone(), name, commit, &cut.branch, Timestamp::now())
        })
    }

    fn give_up_errand(&mut self, key: u64, why: &str) {
        let Some(Delivery { order, project, errand: Some(errand), .. }) =
            self.forge.deliveries.get(&key).cloned()
        else {
            return;
        };
        if let Some(id) = errand.intake {
            let _ = self.yard.train.withdraw(id, Mover::Deckd, "its delivery was given up", Timestamp::now());
        }
        self.tell_lead(
            &project,
            format!("[fm] {order} was not delivered: {why}. open_pull_request tries again."),
        );
        self.tell_navi_of(order, Event::NotDelivered(why));
        self.explain_delivery(key, &format!("failed: {why}"));
        self.edit_delivery(key, |it| it.errand = None);
    }

    pub(super) fn end_deliveries_of(&mut self, project: &Path, why: &str) {
        let own = self.forge.deliveries.values().filter(|it| it.project == project).map(|it| it.key);
        own.collect::<Vec<_>>().into_iter().for_each(|key| self.give_up_errand(key, why));
    }
}
