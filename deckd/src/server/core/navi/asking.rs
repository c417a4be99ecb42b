//! An ask's way to its lead, and the answer's way back.

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use fleet::SessionId;
use fleet::navi::{LastWords, Stage, words};
use fleet::team::desk::{Topic, Wake};
use fleet::team::{Actor, Order, Role};
use fleet::tools::args::ProjectMessage;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::server::core::Core;
use crate::server::core::team::{Pending, last_entries};

/// Claude Code writes its transcript a moment after its hooks.
const PAUSE: Duration = Duration::from_millis(200);
const MAX_LOOKS: usize = 25;
/// The lead may have begun another turn since.
const LAST_ENTRIES: usize = 200;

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
        let ids = wakes.iter().filter_map(|it| if let Topic::Ask(id) = it.topic { Some(id) } else { None });
        let ids: Vec<_> = ids.collect();
        if project == self.shared.paths.navi() {
            let round = ids.iter().filter_map(|&id| self.navi.asks.get(id)).map(|it| it.round).max();
            self.team.roster.desk_mut(project).round = self.prompted_at(project).zip(round);
        } else if !ids.is_empty() {
            self.navi.asks.advance(|it| it.stage == Stage::Unread && ids.contains(&it.id), &Stage::Read);
        }
    }

    /// For the end of any session's turn.
    pub(in crate::server::core) fn answer_asks(&mut self, session: SessionId) {
        let Some(record) = self.record(session) else { return };
        let Some(post) = record.post.clone().filter(|it| it.role == Role::Lead) else { return };
        let transcript =
            record.agent.as_ref().and_then(|it| it.conversation()).map(|it| it.transcript.clone());
        let start = record.doing().unwrap_or_default().to_owned();
        let stage = Stage::Answering(LastWords { transcript: transcript.unwrap_or_default(), start });
        self.confirm_wakes(&post.project);
        self.navi.asks.advance(|it| it.stage == Stage::Read && it.project == post.project, &stage);
        self.fetch_answers();
    }

    /// One at a time. A new server begins again.
    pub(super) fn fetch_answers(&mut self) {
        let next = self.navi.asks.all().find_map(|it| match &it.stage {
            Stage::Answering(last) => Some((it.project.clone(), last.clone())),
            _ => None,
        });
        let Some((project, last)) = next.filter(|_| !self.navi.is_fetching) else { return };
        self.navi.is_fetching = true;
        let (stage, start) = (Stage::Answering(last.clone()), last.start.clone());
        self.on_thread(
            move || whole(&last).context("they are not in the transcript"),
            move |core, said| {
                let ids =
                    core.navi.asks.advance(|it| it.stage == stage && it.project == project, &Stage::Answered);
                let text = words::answer(&ids, &project, &said.unwrap_or(start));
                core.tell_navi(core.topic_of(&ids), text);
                core.navi.is_fetching = false;
                core.fetch_answers();
            },
        );
    }
}

fn whole(LastWords { transcript, start }: &LastWords) -> Option<String> {
    let letters = |text: &str| -> String { text.chars().filter(|c| c.is_alphanumeric()).collect() };
    let start = letters(start);
    (0..MAX_LOOKS).find_map(|_| {
        std::thread::sleep(PAUSE);
        let entries = last_entries(transcript, LAST_ENTRIES).ok()?;
        let mut said = entries.iter().filter(|it| it["who"] == "claude").filter_map(|it| it["text"].as_str());
        said.rfind(|it| letters(it).starts_with(&start)).map(String::from)
    })
}
