//! Starting a project's lead, or bringing it back. The Navi is the lead of its own folder.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use claude::transcript::Record;
use fleet::team::desk::Wake;
use fleet::team::{Post, Role};
use fleet::{Kind, Recipe, Session, SessionId, State, message, names};
use jiff::Timestamp;
use protocol::Response;
use protocol::team::Origin;

use crate::server::core::requests::Step;
use crate::server::core::waiters::Until;
use crate::server::core::{Answer, Core};

/// A transcript has its first prompt within these.
const FIRST_LINES: usize = 200;

fn leads(record: &Session, project: &Path) -> bool {
    record.post.as_ref().is_some_and(|post| post.role.leads() && post.project == project)
}

/// Whether Claude Code could go on with its conversation. One that was killed at once has saved no prompt.
pub fn can_resume(record: &Session) -> bool {
    let has_prompt = |file: File| {
        let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok).take(FIRST_LINES);
        lines.any(|line| Record::parse(&line).is_some())
    };
    let conversation = record.agent.as_ref().and_then(|agent| agent.conversation());
    conversation.is_some_and(|it| it.prompted && File::open(&it.transcript).is_ok_and(has_prompt))
}

impl Core {
    pub(in crate::server::core) fn lead_of(&self, project: &Path) -> Option<&Session> {
        self.present.values().find(|it| leads(it, project))
    }

    /// Of those that have ended.
    pub(in crate::server::core) fn last_lead_of(&self, project: &Path) -> Option<&Session> {
        self.ended.tied().filter(|it| leads(it, project)).max_by_key(|it| it.ended_at)
    }

    /// A project has one lead at a time.
    pub(in crate::server::core) fn check_is_only_lead(&self, record: &Session) -> anyhow::Result<()> {
        let post = record.post.as_ref().filter(|it| it.role.leads());
        let other = post.and_then(|it| self.lead_of(&it.project)).filter(|it| it.id != record.id);
        ensure!(
            other.is_none(),
            "its project has another lead now; `fm kill {}` ends that one",
            other.unwrap_or(record).id
        );
        Ok(())
    }

    pub(in crate::server::core) fn take_lead(
        &mut self,
        origin: Origin,
        text: Option<String>,
        skips_plan: bool,
        asked_at: Timestamp,
    ) -> anyhow::Result<Step> {
        self.need_store("no lead starts")?;
        let (project, text) = (origin.project.clone(), text.as_deref().map(message::clean).transpose()?);
        let recipe = self.take_origin(origin);
        let present = self.lead_of(&project).map(|it| (it.id, it.state, it.started_at));
        if text.is_some() || skips_plan || present.is_none() {
            self.team.roster.desk_mut(&project).skips_plan = skips_plan;
        }
        let recipe = || anyhow::Ok(with_claude(recipe)?.in_folder(&project));
        let id = match (present, self.lead_to_bring_back(&project)) {
            // The server died under the request that started it.
            (Some((id, _, started_at)), _) if started_at == asked_at => {
                return Ok(Step::Wait(id, Until::Started(None)));
            }
            (Some((id, state, _)), _) if state != State::Parked => id,
            (Some((id, ..)), _) | (None, Some(id)) => self.revive(id, recipe()?).map(|()| id)?,
            (None, None) => {
                return Ok(Step::Wait(
                    self.start_lead(&project, recipe()?, text, asked_at)?,
                    Until::Started(None),
                ));
            }
        };
        text.map(|text| self.send(id, &text, false, asked_at)).transpose()?;
        Ok(Step::Now(Answer::Commit(Response::Started(id))))
    }

    /// Gives the project's lead a wake that is not the person's, and starts or brings back a lead if it has none.
    /// `recipe` is for a project with no environment of its own. On an error no wake is left.
    pub(in crate::server::core) fn summon_lead(
        &mut self,
        project: &Path,
        wake: Wake,
        recipe: Option<Arc<Recipe>>,
    ) -> anyhow::Result<()> {
        if self.lead_of(project).is_none() {
            let own = self.environment_for(project, None);
            let recipe = with_claude(own).or_else(|_| with_claude(recipe))?.in_folder(project);
            // Nobody is there to hear of a start that fails later.
            let program = Path::new(&*recipe.launch.program);
            ensure!(
                program.exists(),
                "Claude Code is no longer at {}; in a shell that finds it, go to the project and `fm auto resume` \
                 one of its automations, or `fm token add` anew",
                program.display()
            );
            match self.lead_to_bring_back(project) {
                Some(id) => self.revive(id, recipe)?,
                None => drop(self.start_lead(project, recipe, None, wake.at)?),
            }
        }
        let desk = self.team.roster.desk_mut(project);
        // `--no-plan` was for what the person asked for, and a lead need not say whose work an order is.
        desk.skips_plan = false;
        desk.add(wake);
        Ok(())
    }

    /// The last one, if it left orders open or is the Navi.
    fn lead_to_bring_back(&self, project: &Path) -> Option<SessionId> {
        let last = self.last_lead_of(project)?;
        let is_needed = project == self.shared.paths.navi()
            || self.team.roster.open_orders().any(|it| it.project == project);
        (is_needed && can_resume(last)).then_some(last.id)
    }

    fn start_lead(
        &mut self,
        project: &Path,
        recipe: Recipe,
        text: Option<String>,
        asked_at: Timestamp,
    ) -> anyhow::Result<SessionId> {
        let (role, repo) = match project == self.shared.paths.navi() {
            true => (Role::Navi, None),
            false => (Role::Lead, repo::name(project)),
        };
        let mut record = self.blank_record(Kind::Claude, repo, project, asked_at);
        let wanted =
            [role.word().to_owned(), format!("{}-{}", record.repo.as_deref().unwrap_or("fm"), role.word())];
        let free = wanted.into_iter().find(|name| names::check_name(name, self.present.values()).is_ok());
        record.name = free.unwrap_or(record.name);
        record.post =
            Some(Post { project: project.to_owned(), role, order: None, task: None, profile: None });
        self.begin(record, recipe, text)
    }

    fn take_origin(&mut self, Origin { recipe, fm, .. }: Origin) -> Option<Arc<Recipe>> {
        self.note_ssh_agent(recipe.as_ref().and_then(|it| it.launch.variable("SSH_AUTH_SOCK")));
        fm.into_iter().for_each(|fm| crate::kept::ensure(&self.shared.paths, fm.as_path()));
        recipe.map(Arc::new)
    }

    pub(in crate::server::core) fn recipe_from(&mut self, origin: Origin) -> anyhow::Result<Arc<Recipe>> {
        with_claude(self.take_origin(origin))
    }

    /// How the project's tasks, checks and git start: as its lead did, or else as from the person's own shell.
    pub(in crate::server::core) fn environment_for(
        &mut self,
        project: &Path,
        origin: Option<Origin>,
    ) -> Option<Arc<Recipe>> {
        let of_lead = self.lead_of(project).and_then(|it| it.recipe.clone());
        of_lead
            .or_else(|| self.take_origin(origin?))
            .or_else(|| self.team.roster.desk(project)?.recipe.clone())
    }

    /// The same, if it has a Claude Code to start.
    pub(in crate::server::core) fn recipe_for(
        &mut self,
        project: &Path,
        origin: Option<Origin>,
    ) -> anyhow::Result<Arc<Recipe>> {
        with_claude(self.environment_for(project, origin))
    }

    /// For its queued tasks, which start also if the lead has ended by then.
    pub(in crate::server::core) fn keep_recipe(&mut self, project: &Path, recipe: Arc<Recipe>) {
        if self.team.roster.desk(project).and_then(|it| it.recipe.as_ref()) != Some(&recipe) {
            self.team.roster.desk_mut(project).recipe = Some(recipe);
        }
    }
}

fn with_claude(recipe: Option<Arc<Recipe>>) -> anyhow::Result<Arc<Recipe>> {
    recipe.filter(|it| !it.launch.program.is_empty()).with_context(|| {
        format!(
            "cannot find Claude Code from here; run this in the project's folder, or {}",
            claude::INSTALL_HINT
        )
    })
}
