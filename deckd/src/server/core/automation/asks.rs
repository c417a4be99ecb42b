//! What the person's commands do, and the rows that they and the tools give back.

use std::ops::Range;

use anyhow::{Context, bail};
use fleet::automation::{Automation, AutomationId, Outcome, Run, RunId, Trigger};
use fleet::team::Mover;
use fleet::text::one_line;
use jiff::Timestamp;
use protocol::Response;
use protocol::automation::{Act, Ask, Named, Reply, Row, RunRow};
use protocol::team::Origin;
use serde::de::DeserializeOwned;
use store::Table;

use super::{MAX_PAYLOADS, PAYLOADS, REVISIONS, RUNS, keys};
use crate::server::core::requests::Step;
use crate::server::core::{Answer, Core};

impl Core {
    pub(in crate::server::core) fn take_automation_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        self.need_store("automations are not known")?;
        let (now, reply) = (Timestamp::now(), Response::Automation);
        Ok(match ask {
            Ask::List { all } => {
                let is_listed = |it: &&Automation| {
                    all || matches!(it.state(now), "active" | "paused") || it.open_runs().next().is_some()
                };
                let listed = self.automations.all.values().filter(is_listed);
                reply(Reply::Automations(listed.map(|it| self.automation_row(it, now)).collect())).into()
            }
            Ask::Describe(of) => self.describe_automation(self.find_automation(&of)?)?.into(),
            Ask::Revisions { of, limit } => {
                let read = self.read_records(REVISIONS, keys(self.find_automation(&of)?), limit);
                self.answer_after(read, move |_, all| Ok(reply(Reply::Revisions(all?))))
            }
            Ask::Runs { of, limit } => {
                let id = self.find_automation(&of)?;
                self.answer_after(self.read_records(RUNS, keys(id), limit), move |core, runs| {
                    Ok(reply(Reply::Runs(runs?.iter().map(|it| core.run_row(id, it)).collect())))
                })
            }
            Ask::Payload(of, run) => {
                let read = self.read_payload(self.find_automation(&of)?, run);
                let gone = format!(
                    "{run} had no body or follow-up, or is not among the last {MAX_PAYLOADS} that started"
                );
                self.answer_after(read, |_, payload| payload?.map(Response::Text).context(gone))
            }
            Ask::Add { text, origin } => {
                let (project, recipe) = (origin.project.clone(), self.recipe_from(*origin)?);
                let id = self.add_automation(&project, text, Mover::Person, recipe)?;
                Step::Now(Answer::Commit(self.describe_automation(id)?))
            }
            Ask::Act { of, act, origin } => Step::Now(Answer::Commit(self.act_on_automation(
                self.find_automation(&of)?,
                act,
                origin.map(|it| *it),
            )?)),
        })
    }

    fn act_on_automation(
        &mut self,
        id: AutomationId,
        act: Act,
        origin: Option<Origin>,
    ) -> anyhow::Result<Response> {
        let project = self.automation(id)?.project.clone();
        let renews = matches!(act, Act::Save { .. } | Act::Resume);
        let before = self.describe_automation(id)?;
        match act {
            Act::Save { text, over } => self.save_automation(id, text, over, Mover::Person)?,
            Act::Pause => self.pause_automation(id, true)?,
            Act::Resume => self.pause_automation(id, false)?,
            Act::Kill => self.kill_automation(id)?,
            Act::Remove => {
                self.remove_automation(id);
                return Ok(before);
            }
            Act::Run | Act::FollowUp(_) => {
                self.check_not_killed(id)?;
                let run = match act {
                    Act::FollowUp(text) => self.follow_up(id, &text)?,
                    _ => self.trigger_automation(id, Trigger::Person, String::new())?,
                };
                return Ok(Response::Automation(Reply::Runs(vec![self.run_row(id, &run)])));
            }
        }
        let recipe =
            origin.filter(|it| renews && it.project == project).and_then(|it| self.recipe_from(it).ok());
        recipe.into_iter().for_each(|it| self.keep_recipe(&project, it));
        self.describe_automation(id)
    }

    pub(in crate::server::core) fn find_automation(
        &self,
        Named { name, near }: &Named,
    ) -> anyhow::Result<AutomationId> {
        if let Some(id) = AutomationId::spelled(name) {
            return self.automation(id).map(|it| it.id);
        }
        let wanted = name.trim().to_lowercase();
        let all: Vec<_> =
            self.automations.all.values().filter(|it| it.definition.name.to_lowercase() == wanted).collect();
        match (&all[..], all.iter().find(|it| Some(&it.project) == near.as_ref())) {
            ([only], _) | (_, Some(only)) => Ok(only.id),
            ([], _) => bail!("there is no automation {}; `fm auto ls --all` lists them", one_line(name)),
            _ => {
                let each: Vec<_> =
                    all.iter().map(|it| format!("{} in {}", it.id, it.project.display())).collect();
                bail!(
                    "several are called {}: {}; give an id",
                    one_line(name),
                    fleet::team::words::listed(&each)
                )
            }
        }
    }

    fn describe_automation(&self, id: AutomationId) -> anyhow::Result<Response> {
        Ok(Response::Automation(Reply::Automations(vec![
            self.automation_row(self.automation(id)?, Timestamp::now()),
        ])))
    }

    pub(super) fn automation_row(&self, it: &Automation, now: Timestamp) -> Row {
        let (definition, (spent_today_usd, spent_month_usd)) =
            (&it.definition, self.spent_by_automation(it.id));
        let schedule = it.schedule.clone().transpose();
        Row {
            id: it.id,
            name: definition.name.clone(),
            state: it.state(now).into(),
            next_run_at: it.next_at,
            project: it.project.clone(),
            revision: it.revision,
            why: it
                .finished(now)
                .or(schedule.as_ref().err().cloned())
                .or_else(|| self.budget_refusal(&it.project, Some(it.id))),
            schedule: schedule.ok().flatten(),
            cron: Some(definition.cron.clone()).filter(|it| !it.is_empty()),
            tz: definition.tz.clone(),
            last_run: it.open_runs().next_back().or(it.runs.last()).map(|run| self.run_row(it.id, run)),
            abandoned: it.open_runs().filter(|run| run.outcome == Outcome::Abandoned).count(),
            spent_today_usd,
            spent_month_usd,
            daily_usd: definition.daily_usd,
            monthly_usd: definition.monthly_usd,
        }
    }

    pub(super) fn run_row(&self, id: AutomationId, run: &Run) -> RunRow {
        RunRow::of(id, run, run.order.map(|it| self.spent_on_order(it)).unwrap_or_default(), Timestamp::now())
    }

    /// The last `limit` with these keys.
    pub(super) fn read_records<R: DeserializeOwned + Send + 'static>(
        &self,
        table: Table<R>,
        keys: Range<u64>,
        limit: usize,
    ) -> impl Future<Output = anyhow::Result<Vec<R>>> + use<R> {
        let shared = self.shared.clone();
        async move { shared.archive.last(table, keys, limit, |_| true).await }
    }

    pub(super) fn read_payload(
        &self,
        id: AutomationId,
        run: RunId,
    ) -> impl Future<Output = anyhow::Result<Option<String>>> + use<> {
        let shared = self.shared.clone();
        async move {
            Ok(shared.archive.last(PAYLOADS, keys(id), 1, move |it| it.0 == run).await?.pop().map(|it| it.1))
        }
    }
}
