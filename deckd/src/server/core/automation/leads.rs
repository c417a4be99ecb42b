//! The leads that runs start. One that the person has not used ends with its work, or each later run would pay for a
//! conversation that only grows.

use std::path::Path;

use fleet::team::desk::{Topic, Wake};
use fleet::{Ending, SessionId, State};
use jiff::{SignedDuration, Timestamp};

use super::OWN_LEADS;
use crate::server::core::Core;

/// Claude Code tells what its last turn cost only a moment after that has ended.
const LINGER: SignedDuration = SignedDuration::from_secs(5);

impl Core {
    pub(super) fn rouse_for_run(&mut self, project: &Path, text: String) -> anyhow::Result<()> {
        let had_lead = self.lead_of(project).is_some();
        self.summon_lead(project, Wake { at: Timestamp::now(), topic: Topic::News, text }, None)?;
        // One that is brought back for its open orders may be the person's.
        if let Some(id) = self.lead_of(project).filter(|it| !had_lead && it.run == 0).map(|it| it.id) {
            self.automations.own_leads.insert(id);
            self.shared.archive.put(OWN_LEADS, id.0, Some(id));
        }
        Ok(())
    }

    /// Returns when to look again unprompted.
    pub(super) fn retire_leads(&mut self, now: Timestamp) -> Option<Timestamp> {
        self.automations.own_leads.clone().into_iter().filter_map(|id| self.retire_lead(id, now)).min()
    }

    fn retire_lead(&mut self, id: SessionId, now: Timestamp) -> Option<Timestamp> {
        let is_used = self.live(id).is_some_and(|it| it.clients() > 0 || it.typed_at().is_some());
        let Some(lead) = self.present.get(&id).filter(|_| !is_used) else { return self.disown_lead(id) };
        let (project, is_parked) = (&lead.post.as_ref()?.project, lead.state == State::Parked);
        let is_needed = || {
            self.team.roster.desk(project).is_some_and(|it| it.has_wakes() || it.posted.is_some())
                || self.queues.contains_key(&id)
                || self.inbox.requests().any(|it| it.session == id)
                || self.has_gated_running(project)
                || self
                    .automations
                    .open
                    .iter()
                    .any(|&it| self.automations.get(it).is_some_and(|it| it.project == *project))
                || self.team.roster.open_orders().any(|it| it.project == *project)
        };
        if lead.ending.is_some() || !(is_parked || lead.state.is_at_rest()) || is_needed() {
            return None;
        } else if self.messages.values().any(|it| it.session == id && !it.text.starts_with("[fm] ")) {
            return self.disown_lead(id);
        } else if is_parked {
            self.end(id, None);
            return self.disown_lead(id);
        } else if now < lead.state_since + LINGER {
            return Some(lead.state_since + LINGER);
        }
        self.begin_ending(id, Ending::Park);
        None
    }

    fn disown_lead(&mut self, id: SessionId) -> Option<Timestamp> {
        self.automations.own_leads.remove(&id);
        self.shared.archive.put(OWN_LEADS, id.0, None);
        None
    }
}
