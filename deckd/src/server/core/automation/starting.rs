//! From a trigger to an order on the lead's desk. The run is stored before its branch is cut.

use anyhow::{Context, ensure};
use fleet::automation::words::{self, Opening};
use fleet::automation::{AutomationId, Charter, Due, Outcome, Run, RunId, Trigger};
use fleet::team::{Cut, Gate, Mover, Order, OrderId};
use fleet::text::{counted, one_line};
use jiff::{SignedDuration, Timestamp};

use super::{MAX_PAYLOADS, OPENINGS, PAYLOADS, key};
use crate::server::core::{Core, Phase};

/// A run that starts this long after its moment says so.
const LATE: SignedDuration = SignedDuration::from_secs(60);

impl Core {
    pub(super) fn meet_schedule(&mut self, id: AutomationId, now: Timestamp) {
        let is_due = self.automations.get(id).and_then(|it| it.next_at).is_some_and(|at| at <= now);
        let Some(Due { moment, missed }) =
            is_due.then(|| self.edit_automation(id, |it| it.take_due(now)).ok()?).flatten()
        else {
            return;
        };
        if let Some((first, count)) = missed {
            let note = format!(
                "{} from then on passed while deckd was not running or the machine slept",
                counted(count, "moment")
            );
            let _ = self.record_run(id, Trigger::Schedule(first), Outcome::Missed, note, now);
        }
        let _ = self.trigger_automation(id, Trigger::Schedule(moment), String::new());
    }

    fn record_run(
        &mut self,
        id: AutomationId,
        trigger: Trigger,
        outcome: Outcome,
        note: String,
        now: Timestamp,
    ) -> anyhow::Result<Run> {
        let run = self.edit_automation(id, |it| it.next_run(trigger, outcome, note, now))?;
        self.keep_run(id, run.clone());
        Ok(run)
    }

    /// Records a run, which is starting or else skipped. `payload` is a webhook's body, or the person's follow-up.
    pub(in crate::server::core) fn trigger_automation(
        &mut self,
        id: AutomationId,
        trigger: Trigger,
        payload: String,
    ) -> anyhow::Result<Run> {
        let now = Timestamp::now();
        if let Some(why) = self.why_to_skip(id, &trigger, now)? {
            return self.record_run(id, trigger, Outcome::Skipped, why, now);
        }
        let needs_gate = trigger == Trigger::Lead && self.is_guarded(self.automation(id)?);
        let run = self.record_run(id, trigger, Outcome::Starting, String::new(), now)?;
        let (opening, started) = self.edit_automation(id, |it| {
            it.started += 1;
            if it.at_rest(now).is_some() {
                it.next_at = None;
            }
            let mut definition = it.definition.clone();
            definition.terms.plan_gate |= needs_gate;
            (Opening { definition, author: it.author, payload }, it.started)
        })?;
        let payload = Some(opening.payload.clone()).filter(|it| !it.is_empty());
        self.shared.archive.put(PAYLOADS, key(id, started % MAX_PAYLOADS), payload.map(|it| (run.id, it)));
        self.shared.archive.put(OPENINGS, key(id, run.id.0), Some((id, run.id, opening.clone())));
        self.automations.uncut.insert((id, run.id), opening);
        Ok(run)
    }

    fn why_to_skip(
        &self,
        id: AutomationId,
        trigger: &Trigger,
        now: Timestamp,
    ) -> anyhow::Result<Option<String>> {
        let automation = self.automation(id)?;
        let at_rest = match trigger {
            // One that is only late may be for the last moment before its stop.at.
            Trigger::Schedule(moment) if now.duration_since(*moment) < LATE => automation.at_rest(*moment),
            Trigger::Schedule(_) | Trigger::Webhook { .. } => automation.at_rest(now),
            Trigger::Lead => automation.finished(now),
            Trigger::Person | Trigger::FollowUp => None,
        };
        let busy = automation.open_runs().rfind(|it| it.is_busy());
        Ok(at_rest
            .or(busy.map(|it| format!("{} is still being worked on", it.id)))
            .or_else(|| self.check_room_for_order(&automation.project).err().map(|why| why.to_string()))
            .or_else(|| self.budget_refusal(&automation.project, Some(id))))
    }

    pub(super) fn cut_for_runs(&mut self) {
        for ((id, run), opening) in std::mem::take(&mut self.automations.uncut) {
            self.after_commit(move |core, stored| match stored {
                Ok(()) => core.cut_for_run(id, run, opening),
                Err(why) => {
                    core.run_cut(id, run, opening, Err(anyhow::anyhow!("it could not be stored: {why}")))
                }
            });
        }
    }

    fn cut_for_run(&mut self, id: AutomationId, run: RunId, opening: Opening) {
        let Some(project) = self.open_run(id, run).and(self.automations.get(id)).map(|it| it.project.clone())
        else {
            return self.shared.archive.put(OPENINGS, key(id, run.0), None);
        };
        let (recipe, order) = (self.environment_for(&project, None), self.team.roster.next_order());
        let (bench, subject) =
            (self.bench(&project, recipe.as_deref()), format!("{order} {}", opening.definition.name));
        let cut = move || {
            ensure!(project.is_dir(), "{} has gone; put it back, or `fm auto rm {id}`", project.display());
            bench.cut(&subject).map(|cut| (order, cut)).map_err(anyhow::Error::msg)
        };
        self.on_thread(cut, move |core, cut| core.run_cut(id, run, opening, cut));
    }

    fn run_cut(
        &mut self,
        id: AutomationId,
        run: RunId,
        opening: Opening,
        cut: anyhow::Result<(OrderId, Cut)>,
    ) {
        // The next server does it again.
        if !matches!(self.phase, Phase::Serving) {
            return drop(self.automations.uncut.insert((id, run), opening));
        }
        self.shared.archive.put(OPENINGS, key(id, run.0), None);
        let Some(mut run) = self.open_run(id, run) else { return };
        let opened = cut.and_then(|(order, cut)| {
            (run.order, run.outcome) = (Some(order), Outcome::Running);
            self.open_order_of_run(id, &run, order, cut, &opening)
        });
        let Err(why) = opened else { return self.keep_run(id, run) };
        let (why, order, now) = (format!("{why:#}"), run.order, Timestamp::now());
        // First, or the end of its order would count as a run that is done.
        run.end(Outcome::Failed, &why, now);
        self.keep_run(id, run);
        order.map(|order| self.end_order(order, Mover::Deckd, &why, now));
        self.tell_of_failure(id, &why);
    }

    fn open_order_of_run(
        &mut self,
        id: AutomationId,
        run: &Run,
        order: OrderId,
        cut: Cut,
        opening: &Opening,
    ) -> anyhow::Result<()> {
        let (automation, definition) = (self.automation(id)?, &opening.definition);
        let (project, memory) =
            (automation.project.clone(), self.read_topic(&automation.project, &automation.topic()));
        let wake = words::wake(automation, run, order, opening, &memory);
        self.team.roster.add_order(Order {
            text: definition.prompt.clone(),
            brief: words::brief(definition),
            gate: if definition.terms.plan_gate { Gate::Needed } else { Gate::Off },
            charter: Some(Charter { automation: id, run: run.id, terms: definition.terms.clone() }.into()),
            cuts: vec![cut],
            ..Order::new(order, project.clone(), one_line(&definition.name), Timestamp::now())
        });
        self.rouse_for_run(&project, wake).context("its lead cannot be started")
    }

    /// Once, and not for each run that fails alike.
    fn tell_of_failure(&mut self, id: AutomationId, why: &str) {
        let name = self.automations.get(id).map(|it| it.definition.name.clone()).unwrap_or_default();
        if self.automations.last_failure.insert(id, why.to_owned()).as_deref() != Some(why) {
            self.tell_person(&format!("the automation {name} could not run"), why);
        }
    }
}
