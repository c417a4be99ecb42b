//! Looking at an order's pull request for as long as it is open.

use std::path::Path;

use fleet::navi::words::Event;
use fleet::team::OrderId;
use forge::watch::Sight;
use forge::{Error, Site};
use jiff::Timestamp;

use super::{Delivery, Job};
use crate::server::core::Core;

impl Core {
    pub(super) fn look_at_pull(&mut self, key: u64) {
        let Some(Delivery { project, repo, watch: Some(watch), .. }) =
            self.forge.deliveries.get(&key).cloned()
        else {
            return;
        };
        let look = move |site: &Site| site.look_at(&watch.pull);
        self.begin_job(&project, &repo, look, move |core, sight| core.pull_seen(key, sight));
    }

    fn pull_seen(&mut self, key: u64, sight: Result<Sight, Error>) {
        let Some(Delivery { order, project, repo, watch: Some(before), .. }) =
            self.forge.deliveries.get(&key).cloned()
        else {
            return;
        };
        let mut watch = before.clone();
        let wakes = match &sight {
            Ok(sight) => watch.take(order, sight),
            Err(why) if !matches!(why, Error::Passing(_)) && !watch.is_blind => {
                watch.is_blind = true;
                vec![format!(
                    "[fm] {order}'s pull request {} cannot be watched for now: {why}.",
                    watch.pull.url
                )]
            }
            Err(_) => Vec::new(),
        };
        if !wakes.is_empty() {
            self.forge.paces.remove(&Job::Look(key));
        }
        self.forge.rest(Job::Look(key));
        wakes.into_iter().for_each(|text| self.tell_lead(&project, text));
        let ended = sight.ok().map(|it| it.request).filter(|it| !it.is_open());
        if let Some(request) = &ended {
            self.explain_delivery(
                key,
                if request.merged_as().is_some() { "merged" } else { "closed, and not merged" },
            );
            self.pull_ended(order, &repo, request.merged_as().is_some());
        }
        if let Some(request) = ended.as_ref().filter(|it| it.merged_as().is_some()) {
            self.cut_mut(key).into_iter().for_each(|cut| cut.merged = Some(request.head.sha.clone()));
            self.clear_order(order);
        }
        let watch = Some(watch).filter(|_| ended.is_none() && repo.is_dir());
        if watch != Some(before) {
            self.edit_delivery(key, |it| it.watch = watch);
        }
    }

    fn pull_ended(&mut self, id: OrderId, repo: &Path, is_merged: bool) {
        let Some(order) = self.team.roster.order(id).cloned() else { return };
        match order.cut(repo).filter(|_| is_merged) {
            Some(cut) => {
                self.team.roster.desk_mut(&order.project).merges.add(Timestamp::now(), &order.title);
                self.tell_navi_of(id, Event::Landed(&cut.base));
            }
            None => self.tell_navi_of(id, Event::NotDelivered("its pull request was closed")),
        }
    }
}
