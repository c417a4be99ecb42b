//! What a run's tasks are given.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use claude::outfit::sandbox;
use fleet::SessionId;
use fleet::automation::{Charter, Terms};
use fleet::team::Role;
use fleet::text::one_line;
use fleet::vault::{Secret, Sink};
use protocol::Launch;
use protocol::vault::sinks;

use crate::server::core::Core;

impl Core {
    /// For a definition that is being saved.
    pub(super) fn check_terms(&self, project: &Path, terms: &Terms) -> anyhow::Result<()> {
        for (at, (name, key)) in terms.secrets.iter().enumerate() {
            ensure!(
                Sink::parse("order:local:W1", key, Some(name)).is_ok(),
                "secrets: {name} steers Claude Code or what it runs, so it cannot hold a secret; use another variable"
            );
            ensure!(
                terms.secrets[..at].iter().all(|it| it.0 != *name),
                "secrets has {name} twice; give it once"
            );
            self.lasting_secret(project, key).with_context(|| {
                format!("secrets: the project has no secret {key} in a file; {}", how_to_give(key))
            })?;
        }
        if !sandbox::is_asked_by(terms) {
            return Ok(());
        }
        if let Some(rule) = terms.tools.iter().find(|it| sandbox::opens_hosts(it)) {
            bail!(
                "tools: in the sandbox only `hosts` says what is reached; name the host there in place of {rule}"
            );
        }
        let recipe = self.team.roster.desk(project).and_then(|it| it.recipe.as_ref());
        let path = recipe.and_then(|it| it.launch.variable("PATH"));
        let mut probe = Command::new(sandbox::PROBE[0]);
        probe.args(&sandbox::PROBE[1..]).envs(path.map(|it| ("PATH", &**it))).stdin(Stdio::null());
        let why = match probe.output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => one_line(String::from_utf8_lossy(&output.stderr).trim()),
            Err(error) => format!("{}: {error}", sandbox::PROBE[0]),
        };
        bail!(
            "Claude Code's sandbox cannot run here ({why}); {}, or leave out hosts and sandbox",
            sandbox::REMEDY
        )
    }

    /// The newest with this key, of those that are not some order's own.
    fn lasting_secret<'a>(&'a self, project: &'a Path, key: &str) -> Option<&'a Secret> {
        let all = self.secrets_of(project).filter(|it| it.sink.order().is_none());
        all.filter(|it| it.key.eq_ignore_ascii_case(key)).max_by_key(|it| it.at)
    }

    /// As much of its order's terms as holds for this session's task, whose record then names the profile that it has.
    pub(in crate::server::core) fn take_up_terms(&mut self, id: SessionId) -> Option<Charter> {
        let post = self.present.get(&id)?.post.as_ref()?;
        let (order, task) = (self.team.roster.order(post.order?)?, self.team.roster.task(post.task?)?);
        let mut charter = Charter::clone(order.charter.as_ref()?);
        if post.role != Role::Writer || !order.is_open() {
            charter.terms.secrets.clear();
        }
        // A cheap model for the work does not weaken the train's review of it.
        if task.run.judges.is_some() {
            charter.terms.profile.clear();
        }
        if !charter.terms.profile.is_empty() {
            self.team.roster.edit(task.id, |task| task.profile = Some(charter.terms.profile.clone()));
        }
        Some(charter)
    }

    /// For a launch on its way to the keeper, which is stored nowhere.
    pub(in crate::server::core) fn add_run_secrets(
        &self,
        project: &Path,
        Charter { automation, terms, .. }: &Charter,
        launch: &mut Launch,
    ) -> anyhow::Result<()> {
        for (name, key) in &terms.secrets {
            let read =
                self.lasting_secret(project, key).map(|it| sinks::read(&self.shared.paths.state, &it.sink));
            let value = read.transpose().with_context(|| format!("cannot read the secret {key}"))?;
            let value = value.flatten().with_context(|| {
                format!(
                    "the secret {key} of {automation} has gone; {}; then retry the task",
                    how_to_give(key)
                )
            })?;
            launch.env.retain(|(other, _)| **other != **name);
            launch.env.push((name.as_str().into(), value.expose().into()));
        }
        Ok(())
    }
}

fn how_to_give(key: &str) -> String {
    format!("give it with `fm secret set {key} --file PATH`")
}
