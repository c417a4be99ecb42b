//! An ask's way to its lead, and the answer's way back.

use std::path::Path;

use anyhow::Context;
use fleet::SessionId;
use fleet::navi::{Stage, words};
use fleet::team::desk::{Topic, Wake};
use fleet::team::{Actor, Order, Role};
use fleet::tools::args::ProjectMessage;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::server::core::Core;
use crate::server::core::team::Pending;

impl Core {
    pub(in crate::server::core) fn project_message(&mut self, args: ProjectMessage, call: Pending) {
        self.with_projects(Some(args.project), |core, found| {
            let result = found.and_then(|projects| {
                core.send_ask(
                    &call.actor,
                    projects.keys().next().context("there is no such project")?,
                    args.text,
                )
            });
            core.conclude_call(call, result);
        });
    }

    fn send_ask(&mut self, navi: &Actor, project: &Path, text: String) -> anyhow::Result<Value> {
        let (round, now) = (self.round(), Timestamp::now());
        let ask = self.navi.asks.draft(project, text, round, now).map_err(anyhow::Error::msg)?;
        let recipe = navi.session.and_then(|id| self.record(id)?.recipe.clone());
        self.summon_lead(project, words::for_lead(&ask), recipe)?;
        let (id, roster) = (ask.id, &self.team.roster);
        self.navi.asks.add(ask, |id| roster.order(id).is_some_and(Order::is_open));
        Ok(json!({"askId": id, "project": project, "next": "Its answer comes as a message. End your turn."}))
    }

    /// That of an ask which the Navi makes now.
    fn round(&mut self) -> u32 {
        let folder = self.shared.paths.navi();
        self.confirm_wakes(&folder);
        let woken = self.team.roster.desk(&folder).and_then(|it| it.round);
        woken.filter(|&(at, _)| self.prompted_at(&folder) <= Some(at)).map_or(1, |(_, round)| round + 1)
    }

    fn prompted_at(&self, project: &Path) -> Option<Timestamp> {
        self.lead_of(project)?.agent.as_ref()?.prompted_at
    }

    /// The project's lead, or the Navi, has got these.
    pub(in crate::server::core) fn wakes_read(&mut self, project: &Path, wakes: &[Wake]) {
        self.budget_hears_of_wakes(project, wakes);
        let ids = wakes.iter().filter_map(|it| if let Topic::Ask(id) = it.topic { Some(id) } else { None });
        let ids: Vec<_> = ids.collect();
        if project == self.shared.paths.navi() {
            let round = ids.iter().filter_map(|&id| self.navi.asks.get(id)).map(|it| it.round).max();
            self.team.roster.desk_mut(project).round = self.prompted_at(project).zip(round);
        } else if !ids.is_empty() {
            self.navi.asks.advance(|it| it.stage == Stage::Unread && ids.contains(&it.id), Stage::Read);
        }
    }

    /// For the end of any session's turn, with what it `said` last.
    pub(in crate::server::core) fn answer_asks(&mut self, session: SessionId, said: &str) {
        let post = self.record(session).and_then(|it| it.post.as_ref()).filter(|it| it.role == Role::Lead);
        let Some(project) = post.map(|it| it.project.clone()) else { return };
        self.confirm_wakes(&project);
        let ids =
            self.navi.asks.advance(|it| it.stage == Stage::Read && it.project == project, Stage::Answered);
        if !ids.is_empty() {
            self.tell_navi(self.topic_of(&ids), words::answer(&ids, &project, said));
        }
    }
}
