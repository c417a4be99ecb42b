//! Making changes of pull requests.

use std::path::PathBuf;

use anyhow::Context;
use fleet::team::{Actor, Mover};
use fleet::text::{one_line, shorten};
use fleet::train::{Change, ChangeId, Source};
use forge::{Error, Site, Subject};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::team::Origin;

use crate::server::core::Core;

/// Each takes a few requests, and its caller waits.
const MAX_AT_ONCE: usize = 20;

/// Whether it is meant as a pull request. No branch's name has a colon.
pub fn is_pull(subject: &str) -> bool {
    subject.trim_start().starts_with('#') || subject.contains("://")
}

fn read(subjects: &[String]) -> anyhow::Result<Vec<Subject>> {
    let read = |text: &String| {
        let shown = shorten(&one_line(text), 200);
        Subject::parse(text)
            .with_context(|| format!("{shown} is not a pull request; give its address or #NUMBER"))
    };
    let all = subjects.iter().filter(|it| is_pull(it)).map(read).collect::<anyhow::Result<Vec<_>>>()?;
    anyhow::ensure!(all.len() <= MAX_AT_ONCE, "add at most {MAX_AT_ONCE} pull requests at a time");
    Ok(all)
}

/// `repos` are the project's others, which only an address can name.
fn draft(own: &Site, repos: &[PathBuf], base: &str, subject: &Subject, by: Mover) -> Result<Change, Error> {
    let sites = [*own].into_iter().chain(repos.iter().map(|repo| Site { repo, ..*own }));
    let has_it =
        |site: &Site| site.remotes(base).iter().any(|it| Some(&it.address) == subject.address.as_ref());
    let site = sites.filter(|_| !repos.is_empty()).find(has_it).unwrap_or(*own);
    let (remote, request) = site.look_up(subject, base)?;
    let (name, target) = (format!("#{}", request.number), format!("{}/{}", remote.name, request.base.branch));
    Ok(Change {
        project: own.repo.to_owned(),
        title: shorten(&one_line(&request.title), 200),
        source: Source::Pull(request.pull()),
        by,
        needs_approval: by != Mover::Person,
        doubt: request.doubt().filter(|_| by != Mover::Person),
        ..Change::new(ChangeId(0), site.repo.to_owned(), &name, &request.head.sha, &target, Timestamp::now())
    })
}

impl Core {
    /// Looks up and fetches those of `subjects` that are pull requests, and gives `then` a draft of each.
    pub(in crate::server::core) fn draft_pulls(
        &mut self,
        actor: &Actor,
        subjects: &[String],
        origin: Option<Origin>,
        then: impl FnOnce(&mut Core, anyhow::Result<Vec<Change>>) + 'static,
    ) {
        let (subjects, project) = match (read(subjects), actor.project()) {
            (Ok(subjects), _) if subjects.is_empty() => return then(self, Ok(Vec::new())),
            (Ok(subjects), Ok(project)) => (subjects, project),
            (Err(why), _) => return then(self, Err(why)),
            (_, Err(why)) => return then(self, Err(anyhow::Error::msg(why))),
        };
        let (settings, by) = (settings_file::project(&self.settings, project), actor.mover());
        let look_up = move |site: &Site| {
            let repos =
                settings.repos.iter().filter_map(|path| repo::main_path(&settings_file::expand(path)?));
            let repos: Vec<PathBuf> = repos.collect();
            subjects.iter().map(|it| draft(site, &repos, &settings.base, it, by)).collect()
        };
        let bench = self.project_bench(project, project, origin);
        self.at_site(bench, look_up, |core, drafts| then(core, drafts.map_err(Into::into)));
    }

    /// Proposes the setting, if this change is a lead's pull request and that is off.
    pub(in crate::server::core) fn ask_to_merge(&mut self, id: ChangeId) {
        let change = self.yard.train.get(id).filter(|it| self.lacks_setting(it));
        if let Some(Change { project, branch, .. }) = change.cloned() {
            self.ask_to_push(&project, &format!("allow pull requests, so that {branch} can be merged?"));
        }
    }
}
