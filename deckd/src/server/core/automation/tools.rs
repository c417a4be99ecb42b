//! A lead's tools for automations. They give it nothing that the person has not: no rules, secrets, hosts or budget, and
//! no way around a plan gate.

use anyhow::{Context, bail, ensure};
use fleet::automation::{Automation, AutomationId, Definition, RunId, Terms, Trigger};
use fleet::settings::automation::edit;
use fleet::team::{Actor, Mover};
use fleet::tools::args::{
    AutomationCreate, AutomationDelete, AutomationPause, AutomationRun, AutomationRuns, AutomationUpdate,
    Stop, When,
};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::team::Origin;
use serde_json::{Value, json};

use super::{REVISIONS, RUNS, key, keys};
use crate::server::core::Core;
use crate::server::core::team::{Pending, lean};

/// For one project, as each comes with a budget of its own.
const MAX_BY_LEADS: usize = 20;
const MAX_LISTED: usize = 100;
const RUNS_LISTED: usize = 20;
const PAGE_CHARS: usize = 40_000;

type Edits = Vec<(&'static str, String)>;

fn edits(name: Option<String>, prompt: Option<String>, schedule: Option<When>, stop: Option<Stop>) -> Edits {
    let schedule = schedule.into_iter().flat_map(|it| [("schedule.cron", it.cron), ("schedule.tz", it.tz)]);
    let stop = stop.into_iter().flat_map(|Stop { at, runs, when_done }| {
        [
            ("stop.at", at.unwrap_or_default()),
            ("stop.runs", runs.unwrap_or(0).to_string()),
            ("stop.when_done", when_done.to_string()),
        ]
    });
    name.map(|it| ("name", it))
        .into_iter()
        .chain(prompt.map(|it| ("prompt", it)))
        .chain(schedule)
        .chain(stop)
        .collect()
}

fn edited(text: String, edits: Edits) -> anyhow::Result<String> {
    Ok(edits.into_iter().try_fold(text, |text, (key, value)| edit(&text, key, &value))?)
}

impl Core {
    fn check_may_automate(&self, actor: &Actor) -> anyhow::Result<()> {
        let project = actor.project().map_err(anyhow::Error::msg)?;
        ensure!(
            actor.is_person() || settings_file::project(&self.settings, project).lead_automations,
            "the automation tools are off in this project; the person allows them with \
             `fm config set --project lead_automations true`, or makes one with `fm auto add`"
        );
        Ok(())
    }

    fn own_automation(&self, actor: &Actor, id: AutomationId) -> anyhow::Result<&Automation> {
        self.check_may_automate(actor)?;
        let own = self.automations.get(id).filter(|it| actor.reaches(&it.project));
        own.with_context(|| format!("there is no automation {id} in this project; automation_list has them"))
    }

    /// Whether its runs may do more than an order that the lead opens. The person has allowed that for their own prompt
    /// and triggers, so where a lead chooses what runs or when, there is a plan gate.
    pub(super) fn is_guarded(&self, Automation { project, definition, .. }: &Automation) -> bool {
        let Terms { tools, secrets, hosts, .. } = &definition.terms;
        !settings_file::project(&self.settings, project).skips_plan
            || tools.len() + secrets.len() + hosts.len() > 0
    }

    fn shown_to_lead(&self, id: AutomationId) -> anyhow::Result<Value> {
        let automation = self.automation(id)?;
        let (row, definition) = (self.automation_row(automation, Timestamp::now()), &automation.definition);
        let last = row
            .last_run
            .map(|it| json!({"runId": it.id, "at": it.started_at, "outcome": it.outcome, "note": it.note}));
        let shown = json!({
            "automationId": id, "name": row.name, "state": row.state, "why": row.why, "schedule": row.schedule,
            "nextRunAt": row.next_run_at, "lastRun": last, "plansNeedApproval": definition.terms.plan_gate,
            "prompt": fleet::text::shorten(&definition.prompt, 300),
        });
        Ok(lean(shown, ""))
    }

    pub(in crate::server::core) fn automation_create(
        &mut self,
        actor: &Actor,
        args: AutomationCreate,
        origin: Option<Origin>,
    ) -> anyhow::Result<Value> {
        self.check_may_automate(actor)?;
        let project = actor.project().map_err(anyhow::Error::msg)?;
        let mut edits = edits(Some(args.name), Some(args.prompt), args.schedule, args.stop);
        if !actor.is_person() {
            let made =
                self.automations.all.values().filter(|it| it.project == project && it.author == Mover::Lead);
            ensure!(
                made.count() < MAX_BY_LEADS,
                "leads have made {MAX_BY_LEADS} here, which is the limit; delete one"
            );
            edits.push((
                "plan_gate",
                (!settings_file::project(&self.settings, project).skips_plan).to_string(),
            ));
        }
        let recipe = self.recipe_for(project, origin)?;
        let id =
            self.add_automation(project, edited(Definition::template(), edits)?, actor.mover(), recipe)?;
        self.shown_to_lead(id)
    }

    pub(in crate::server::core) fn automation_list(&self, actor: &Actor) -> anyhow::Result<Value> {
        self.check_may_automate(actor)?;
        let mut own = self.automations.all.values().filter(|it| Some(&it.project) == actor.project.as_ref());
        let listed = own
            .by_ref()
            .take(MAX_LISTED)
            .map(|it| self.shown_to_lead(it.id))
            .collect::<anyhow::Result<Vec<_>>>()?;
        Ok(lean(
            json!({"automations": listed, "more": own.next().map(|_| "`fm auto ls` has them all.")}),
            "automations",
        ))
    }

    pub(in crate::server::core) fn automation_update(&mut self, args: AutomationUpdate, call: Pending) {
        let id = args.automation_id;
        let automation = match self.own_automation(&call.actor, id) {
            Ok(automation) => automation,
            Err(why) => return call.show(Err(why)),
        };
        let steers = args.prompt.as_ref().is_some_and(|it| *it != automation.definition.prompt)
            || args.schedule.is_some()
            || args.stop.is_some();
        let needs_gate = steers && !call.actor.is_person() && self.is_guarded(automation);
        let mut edits = edits(args.name, args.prompt, args.schedule, args.stop);
        edits.extend(args.remove_schedule.then(|| ("schedule.cron", String::new())));
        edits.extend(needs_gate.then(|| ("plan_gate", true.to_string())));
        self.then(self.read_records(REVISIONS, keys(id), 1), move |core, last| {
            let result = last.and_then(|mut last| {
                let last = last.pop().context("its definition is not in the store")?;
                core.save_automation(id, edited(last.text, edits)?, last.number, call.actor.mover())?;
                core.shown_to_lead(id)
            });
            core.conclude_call(call, result);
        });
    }

    pub(in crate::server::core) fn automation_pause(
        &mut self,
        actor: &Actor,
        args: AutomationPause,
    ) -> anyhow::Result<Value> {
        let id = self.own_automation(actor, args.automation_id)?.id;
        self.pause_automation(id, args.paused)?;
        self.shown_to_lead(id)
    }

    pub(in crate::server::core) fn automation_delete(
        &mut self,
        actor: &Actor,
        args: AutomationDelete,
    ) -> anyhow::Result<Value> {
        let automation @ &Automation { id, .. } = self.own_automation(actor, args.automation_id)?;
        // Its budget would go with it, and the order would go on with none.
        if let Some(run) = automation.open_runs().next().filter(|_| !actor.is_person()) {
            bail!("{id} has an open run, {}; close that run's order first, or pause {id}", run.id);
        }
        self.remove_automation(id);
        Ok(json!({"automationId": id, "state": "deleted"}))
    }

    pub(in crate::server::core) fn automation_run(
        &mut self,
        actor: &Actor,
        args: AutomationRun,
    ) -> anyhow::Result<Value> {
        let id = self.own_automation(actor, args.automation_id)?.id;
        self.check_not_killed(id)?;
        let run = self.trigger_automation(
            id,
            if actor.is_person() { Trigger::Person } else { Trigger::Lead },
            String::new(),
        )?;
        Ok(json!({"runId": run.id, "outcome": run.outcome, "note": run.note}))
    }

    pub(in crate::server::core) fn automation_runs(&mut self, args: AutomationRuns, call: Pending) {
        let AutomationRuns { automation_id: id, run_id, offset } = args;
        // A lead needs no leave to read the whole of an order that it has been given.
        let is_given = |run: RunId| {
            self.open_run(id, run).is_some()
                && self.automations.get(id).is_some_and(|it| call.actor.reaches(&it.project))
        };
        if let Some(why) =
            self.own_automation(&call.actor, id).err().filter(|_| !run_id.is_some_and(is_given))
        {
            return call.show(Err(why));
        }
        let one = run_id.map(|run| key(id, run.0 as u32));
        let runs = self.read_records(RUNS, one.map_or(keys(id), |key| key..key + 1), RUNS_LISTED);
        let payload = run_id.map(|run| self.read_payload(id, run));
        let read = async {
            anyhow::Ok((runs.await?, if let Some(payload) = payload { payload.await? } else { None }))
        };
        self.then(read, move |core, read| {
            call.show(read.and_then(|(runs, body)| {
                ensure!(run_id.is_none() || !runs.is_empty(), "{id} has no such run; leave runId out to list them");
                let rows = runs.iter().rev().map(|it| core.run_row(id, it)).map(|it| {
                    let row = json!({
                        "runId": it.id, "at": it.started_at, "trigger": it.trigger, "outcome": it.outcome, "note": it.note,
                        "workstreamId": it.order, "costUsd": it.cost_usd, "seconds": it.duration_secs,
                    });
                    lean(row, "")
                });
                let offset = offset.unwrap_or(0) as usize;
                let page = body.as_ref().map(|it| it.chars().skip(offset).take(PAGE_CHARS).collect::<String>());
                let next = body.and_then(|it| it.chars().nth(offset + PAGE_CHARS)).map(|_| offset + PAGE_CHARS);
                Ok(lean(json!({"runs": rows.collect::<Value>(), "untrustedBody": page, "nextOffset": next}), "runs"))
            }))
        });
    }
}
