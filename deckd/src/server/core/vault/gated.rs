//! Asking for a gated command.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fleet::request::RequestId;
use fleet::team::{Actor, words};
use fleet::text::{printable, shorten};
use fleet::tools::args::{GatedRun, SecretEnv};
use fleet::vault::{Gated, Outcome, Passed, check_variable};
use fleet::{Launch, SessionId};
use protocol::team::Origin;
use protocol::vault::job::{Stamp, stamp};
use serde::{Deserialize, Serialize};

use crate::server::core::Core;
use crate::server::core::team::Pending;

/// A gated command from its request to its outcome. It holds an environment, so it is never sent to a client.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: RequestId,
    pub gated: Gated,
    /// The project's, in which the program was found.
    pub launch: Launch,
    pub stamp: Option<Stamp>,
    /// From its confirmation on. Only the server that took that may start it.
    pub session: Option<SessionId>,
    /// Why deckd ended it, or could not start it.
    pub stopped: Option<Outcome>,
}

impl Core {
    pub(in crate::server::core) fn gated_run(
        &mut self,
        args: GatedRun,
        origin: Option<Origin>,
        call: Pending,
    ) {
        let result = self.ask_to_run(args, origin, &call.actor).map(super::waiting);
        self.conclude_call(call, result);
    }

    fn ask_to_run(
        &mut self,
        args: GatedRun,
        origin: Option<Origin>,
        actor: &Actor,
    ) -> anyhow::Result<RequestId> {
        let project = actor.project().map_err(anyhow::Error::msg)?.to_owned();
        self.check_order_is_open(actor, args.workstream_id)?;
        let cwd = folder(args.cwd.as_deref().map_or(&project, Path::new))?;
        let recipe =
            self.environment_for(&project, origin).context("the project's environment is not known")?;
        let launch = recipe.in_folder(&cwd).launch;
        let name = args.argv.first().map_or("", String::as_str);
        let program = which::which_in(name, launch.variable("PATH").map(|it| &**it), &cwd).ok();
        let program = program.map(|it| cwd.join(it)).filter(|it| it.to_str().is_some()).with_context(|| {
            format!(
                "argv: there is no program \"{}\" that can be run; give the program and each argument as an item of \
                 its own, or [\"sh\", \"-c\", SCRIPT]",
                printable(&shorten(name, 100))
            )
        })?;
        let gated = Gated {
            secrets: self.secrets_to_pass(&project, args.secret_env)?,
            project,
            order: args.workstream_id,
            argv: args.argv,
            program,
            cwd,
            class: args.class,
            reason: args.reason,
            seconds: args.timeout_sec.unwrap_or(GatedRun::DEFAULT_SECONDS),
        };
        let stamp = stamp(&gated.program);
        let outdated = self
            .vault
            .runs
            .values()
            .find(|it| it.session.is_none() && it.gated == gated && it.stamp != stamp);
        outdated.map(|it| it.id).into_iter().for_each(|id| self.expire(id, "its program has changed"));
        let id = self.ask_once(actor, gated.clone().content())?;
        self.vault.runs.entry(id).or_insert(Run { id, gated, launch, stamp, session: None, stopped: None });
        self.save_run(id);
        Ok(id)
    }

    fn secrets_to_pass(&self, project: &Path, wanted: Vec<SecretEnv>) -> anyhow::Result<Vec<Passed>> {
        let mut passed: Vec<Passed> = Vec::new();
        for SecretEnv { name, secret_key: key } in wanted {
            check_variable(&name).map_err(|why| anyhow::anyhow!("secretEnv: {why}"))?;
            ensure!(passed.iter().all(|it| it.name != name), "secretEnv has {name} twice; give it once");
            let newest = self.secrets_of(project).filter(|it| it.key == key).max_by_key(|it| it.at);
            let secret = newest.with_context(|| {
                let keys: Vec<_> = self.secrets_of(project).map(|it| &it.key).collect();
                let others =
                    if keys.is_empty() { String::new() } else { format!(", only {}", words::listed(&keys)) };
                format!(
                    "secretEnv: the project has no secret {key}{others}; ask for it with request_secret first"
                )
            })?;
            passed.push(Passed { name, key, sink: secret.sink.clone() });
        }
        Ok(passed)
    }
}

fn folder(given: &Path) -> anyhow::Result<PathBuf> {
    let shown = printable(&given.to_string_lossy());
    ensure!(
        given.is_absolute(),
        "cwd is {shown}; give an absolute path, or leave it out for the project's folder"
    );
    let real = given.canonicalize().ok().filter(|it| it.is_dir() && it.to_str().is_some());
    real.with_context(|| format!("cwd: there is no folder {shown}"))
}
