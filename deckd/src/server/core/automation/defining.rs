//! Adding, changing, pausing and ending automations.

use std::path::Path;
use std::sync::Arc;

use anyhow::{bail, ensure};
use fleet::Recipe;
use fleet::automation::{Automation, AutomationId, Definition, Outcome, Revision, Standing};
use fleet::team::Mover;
use fleet::text::one_line;
use jiff::Timestamp;
use protocol::settings_file;

use super::{AUTOMATIONS, MAX_REVISIONS, OPENINGS, PAYLOADS, REVISIONS, RUNS, key, keys};
use crate::server::core::Core;

const MAX_AUTOMATIONS: usize = 10_000;

impl Core {
    /// `own` is the automation that it is for, unless that is new.
    fn read_definition(
        &self,
        text: &str,
        project: &Path,
        own: Option<AutomationId>,
    ) -> anyhow::Result<Definition> {
        let definition = Definition::parse(text)?;
        let Definition { name, terms, .. } = &definition;
        let mut others =
            self.automations.all.values().filter(|it| it.project == project && Some(it.id) != own);
        if let Some(twin) = others.find(|it| it.definition.name.to_lowercase() == name.to_lowercase()) {
            let verb = if twin.standing == Standing::Killed { "rm" } else { "edit" };
            bail!(
                "this project has an automation {} already, {id}; choose another name, or `fm auto {verb} {id}`",
                one_line(name),
                id = twin.id
            );
        }
        let profile = Some(&*terms.profile).filter(|it| !it.is_empty());
        self.settings
            .profile(&settings_file::project(&self.settings, project), profile)
            .map_err(anyhow::Error::msg)?;
        self.check_terms(project, terms)?;
        Ok(definition)
    }

    /// Its runs start the project's lead from `recipe`.
    pub(super) fn add_automation(
        &mut self,
        project: &Path,
        text: String,
        by: Mover,
        recipe: Arc<Recipe>,
    ) -> anyhow::Result<AutomationId> {
        ensure!(
            self.automations.all.len() < MAX_AUTOMATIONS,
            "the limit is {MAX_AUTOMATIONS} automations; `fm auto rm` removes one"
        );
        let (definition, now) = (self.read_definition(&text, project, None)?, Timestamp::now());
        let id = self.next_automation();
        self.automations.insert(Automation::new(id, project.to_owned(), definition, by, now));
        self.keep_recipe(project, recipe);
        self.keep_revision(id, Revision { number: 1, at: now, by, text });
        self.edit_automation(id, |_| id)
    }

    pub(super) fn save_automation(
        &mut self,
        id: AutomationId,
        text: String,
        over: u32,
        by: Mover,
    ) -> anyhow::Result<()> {
        let Automation { project, revision, .. } = self.automation(id)?;
        ensure!(
            *revision == over,
            "{id} is at revision {revision}, and this would replace {over}; `fm auto history {id}` says who changed it"
        );
        let (definition, now) = (self.read_definition(&text, project, Some(id))?, Timestamp::now());
        // A moment that has come is not lost to the new plan.
        self.meet_schedule(id, now);
        self.keep_revision(id, Revision { number: over + 1, at: now, by, text });
        self.edit_automation(id, |it| {
            if it.definition.prompt != definition.prompt {
                (it.author, it.has_nothing_left) = (by, false);
            }
            (it.definition, it.revision) = (definition, over + 1);
            it.plan_from(now);
        })?;
        self.budgets_changed();
        Ok(())
    }

    fn keep_revision(&self, id: AutomationId, revision: Revision) {
        let archive = &self.shared.archive;
        revision.number.checked_sub(MAX_REVISIONS).inspect(|&old| archive.put(REVISIONS, key(id, old), None));
        archive.put(REVISIONS, key(id, revision.number), Some(revision));
    }

    pub(in crate::server::core) fn check_not_killed(&self, id: AutomationId) -> anyhow::Result<()> {
        ensure!(
            self.automation(id)?.standing != Standing::Killed,
            "{id} was killed, which is for good; `fm auto show --toml {id}` prints it, for `fm auto add NEW_NAME --file`"
        );
        Ok(())
    }

    pub(super) fn pause_automation(&mut self, id: AutomationId, is_paused: bool) -> anyhow::Result<()> {
        self.check_not_killed(id)?;
        let now = Timestamp::now();
        let resumed = Automation { has_nothing_left: false, ..self.automation(id)?.clone() };
        if let Some(why) = resumed.finished(now).filter(|_| !is_paused) {
            bail!("{id} is finished, as {why}; change that with `fm auto edit {id}`");
        }
        self.edit_automation(id, |it| {
            it.standing = if is_paused { Standing::Paused } else { Standing::Active };
            it.has_nothing_left &= is_paused;
            it.plan_from(now);
        })
    }

    /// It keeps its records, its open orders are closed, and it never runs again.
    pub(super) fn kill_automation(&mut self, id: AutomationId) -> anyhow::Result<()> {
        const WHY: &str = "its automation was killed";
        let now = Timestamp::now();
        let open = self.edit_automation(id, |it| {
            (it.standing, it.next_at) = (Standing::Killed, None);
            it.open_runs().cloned().collect::<Vec<_>>()
        })?;
        for mut run in open {
            match run.order {
                Some(order) => self.call_off_order(order, WHY, now),
                None => {
                    run.end(Outcome::Stopped, WHY, now);
                    self.keep_run(id, run);
                }
            }
        }
        Ok(())
    }

    /// The orders that it opened stay.
    pub(super) fn remove_automation(&mut self, id: AutomationId) {
        let archive = &self.shared.archive;
        archive.put(AUTOMATIONS, id.0, None);
        archive.remove_all(REVISIONS, keys(id));
        archive.remove_all(RUNS, keys(id));
        archive.remove_all(OPENINGS, keys(id));
        archive.remove_all(PAYLOADS, keys(id));
        self.automations.remove(id);
        self.drop_webhooks_of(id);
        self.budgets_changed();
        self.touch_automations();
        // Its project's environment may no longer be needed.
        self.reschedule();
    }
}
