//! Git for orders and tasks. It blocks, so it is done on other threads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use fleet::Recipe;
use fleet::settings::project::Project;
use fleet::team::Cut;
use fleet::text::one_line;
use protocol::settings_file;
use repo::worktree::{Prepare, Prepared, Workshop};

use crate::server::core::Core;

/// Of Claude Code's own state file.
const MAX_STATE_MB: u64 = 256;

/// All that a [`Workshop`] borrows, for one repository.
pub struct Bench {
    pub repo: PathBuf,
    home: PathBuf,
    env: Vec<(OsString, OsString)>,
    settings: Project,
    mark: u64,
    pub interrupt: Arc<AtomicBool>,
}

impl Core {
    pub(in crate::server::core) fn bench(&self, repo: &Path, recipe: Option<&Recipe>) -> Bench {
        let own = |it: &Recipe| {
            it.launch.env.iter().map(|(name, value)| (name.to_os_string(), value.to_os_string())).collect()
        };
        Bench {
            repo: repo.to_owned(),
            home: self.shared.paths.worktrees(),
            env: recipe.map_or_else(|| std::env::vars_os().collect(), own),
            settings: settings_file::project(&self.settings, repo),
            // A setup runs what other agents have committed.
            mark: crate::mark::limit(&self.shared.paths),
            interrupt: Arc::default(),
        }
    }
}

impl Bench {
    /// For a repository whose settings are another machine's.
    pub fn with_commands(mut self, setup: &str, teardown: &str) -> Bench {
        (self.settings.setup, self.settings.teardown) = (setup.to_owned(), teardown.to_owned());
        self
    }

    pub fn workshop(&self) -> Workshop<'_> {
        let (Project { setup, teardown, .. }, env, mark) =
            (&self.settings, self.env.clone(), Some(self.mark));
        Workshop { home: &self.home, env, setup, teardown, mark, interrupt: &self.interrupt, report: &|_| () }
    }

    /// By the Claude Code that runs in this environment.
    pub fn is_trusted(&self) -> bool {
        let file =
            claude::trust::file(|name| Some(self.env.iter().rfind(|it| it.0 == name)?.1.clone().into()));
        let state = file.and_then(|it| protocol::files::read(&it, MAX_STATE_MB).ok()?);
        state.is_some_and(|it| claude::trust::is_given(&it, &self.repo))
    }

    pub fn cut(&self, subject: &str) -> Result<Cut, String> {
        self.workshop().cut(&self.repo, &self.settings.base, subject).map_err(|error| error.to_string())
    }

    pub fn prepare(&self, order: &Prepare) -> Result<Prepared, String> {
        self.workshop().prepare(order).map_err(|error| error.to_string())
    }
}

/// The main checkout of the project's repository with this name. `more` is its `repos` setting.
pub fn find_repo(project: &Path, more: &[String], name: Option<&str>) -> anyhow::Result<PathBuf> {
    let Some(name) = name else { return Ok(project.to_owned()) };
    let more = more.iter().filter_map(|path| repo::main_path(&settings_file::expand(path)?));
    let all: Vec<(String, PathBuf)> = [project.to_owned()]
        .into_iter()
        .chain(more)
        .filter_map(|path| Some((repo::name(&path)?, path)))
        .collect();
    let found = all.iter().find(|(own, path)| own.eq_ignore_ascii_case(name) || path == Path::new(name));
    found.map(|(_, path)| path.clone()).with_context(|| {
        let names: Vec<&str> = all.iter().map(|(name, _)| name.as_str()).collect();
        format!(
            "repo: the project has no repository {}, only {}; the person adds one with `fm config set --project repos PATH`",
            one_line(name),
            one_line(&names.join(", "))
        )
    })
}
