//! Looking at an order's pull request for as long as it is open.

use forge::watch::Sight;
use forge::{Error, Site};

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
}
