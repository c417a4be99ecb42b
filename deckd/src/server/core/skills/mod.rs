//! A lead's requests for skills. The commit is fetched first and kept until the answer, so that what the
//! person approves is what they were shown.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use fleet::request::answer::Answer;
use fleet::request::{Content, Kind, RequestId};
use fleet::skills::{Offer, Skill, Source, verdict, words};
use fleet::team::desk::{Topic, Wake};
use fleet::tools::args::{SkillInstall, SkillScope};
use jiff::Timestamp;
use protocol::Paths;
use protocol::skills::{Shelf, lint, staging};
use protocol::team::Origin;
use repo::source::Fetched;
use serde_json::{Value, json};

use super::Core;
use super::team::{Bench, Pending};

/// For one project, with those that are being fetched.
const MAX_WAITING: usize = 5;

#[derive(Default)]
pub struct State {
    /// The project of each stage that is being fetched into.
    fetching: HashMap<u64, PathBuf>,
}

/// What a fetch comes back with.
struct Found {
    offer: Offer,
    content: Content,
    findings: Vec<String>,
    is_installed: bool,
}

impl Core {
    fn skill_offers(&self) -> impl Iterator<Item = (RequestId, &Offer)> {
        self.inbox.requests().filter_map(|it| match &it.content.kind {
            Kind::Skill(offer) => Some((it.id, &**offer)),
            _ => None,
        })
    }

    pub(super) fn skill_install(&mut self, args: SkillInstall, origin: Option<Origin>, call: Pending) {
        let (project, source) = match self.admit_skills(&args, &call) {
            Ok(admitted) => admitted,
            Err(why) => return call.show(Err(why)),
        };
        let recipe = self.environment_for(&project, origin);
        let bench = self.bench(&project, recipe.as_deref());
        let (paths, stage) = (self.shared.paths.clone(), fastrand::u64(..));
        self.skills.fetching.insert(stage, project);
        self.on_thread(
            move || fetch(&paths, &bench, source, stage),
            move |core, found| {
                core.skills.fetching.remove(&stage);
                let result = found.map(|found| core.offer_skills(found, &call));
                core.conclude_call(call, result);
                core.sweep_stages();
            },
        );
    }

    fn admit_skills(&self, args: &SkillInstall, call: &Pending) -> anyhow::Result<(PathBuf, Source)> {
        ensure!(
            args.scope == SkillScope::Project,
            "scope: only the person installs skills for every project, with `fm skill add --global SOURCE`; \
             give project"
        );
        let project = call.actor.project().map_err(anyhow::Error::msg)?;
        let source = Source::parse(&args.source, args.skill.as_deref()).map_err(anyhow::Error::msg)?;
        ensure!(
            !source.is_unencrypted(),
            "source: http:// and git:// are only for the person, with `fm skill add`; give an https or ssh URL"
        );
        let waiting = self.skill_offers().map(|(_, it)| &it.project).chain(self.skills.fetching.values());
        ensure!(
            waiting.filter(|it| *it == project).count() < MAX_WAITING,
            "{MAX_WAITING} requests for skills are open, which is the limit; wait, or withdraw one"
        );
        Ok((project.to_owned(), source))
    }

    fn offer_skills(
        &mut self,
        Found { offer, content, findings, is_installed }: Found,
        call: &Pending,
    ) -> Value {
        let Offer { commit, names, .. } = &offer;
        if is_installed {
            return json!({"state": "installed", "skills": names, "commit": commit, "next": "They were installed already."});
        }
        let is_same = |(_, it): &(_, &Offer)| Offer { stage: it.stage, ..offer.clone() } == **it;
        let open = self.skill_offers().find(is_same).map(|(id, _)| id);
        let id = open.unwrap_or_else(|| match verdict(&findings) {
            Some(verdict) => self.open_judged_request(call.actor.session, content, verdict),
            None => self.open_tool_request(call.actor.session, content),
        });
        json!({
            "requestId": id, "state": "waiting", "skills": names, "commit": commit, "findings": findings.len(),
            "next": "The person's answer comes as a message. Go on with what you can, or end your turn.",
        })
    }

    /// For any request from a tool. An error leaves it open, and so does a crash before the answer is committed.
    pub(super) fn skill_answered(
        &mut self,
        id: RequestId,
        kind: &Kind,
        answer: &Answer,
    ) -> anyhow::Result<()> {
        self.sweep_stages();
        let Kind::Skill(offer) = kind else { return Ok(()) };
        let (paths, Offer { project, source, commit, stage, .. }) = (&self.shared.paths, &**offer);
        let text = if matches!(answer, Answer::Allow(_)) {
            let skills = read(&stage_folder(paths, *stage), commit, source).context(
                "what was fetched has been changed or lost, so nothing is installed; deny it, and let the lead \
                 ask again",
            )?;
            let shelf = Shelf::new(paths, Some(project));
            shelf.install(source, commit, &skills).context("cannot install")?;
            words::approved(id, offer, &shelf.files("NAME"))
        } else {
            words::denied(id, offer, &answer.words())
        };
        self.team.roster.desk_mut(project).add(Wake { at: Timestamp::now(), topic: Topic::Answer(id), text });
        Ok(())
    }

    /// Once this event is committed, removes what was fetched for requests that are no longer open.
    pub(super) fn sweep_stages(&mut self) {
        self.after_commit(|core, stored| {
            if stored.is_err() || !core.has_store {
                return;
            }
            let stages =
                core.skill_offers().map(|(_, it)| it.stage).chain(core.skills.fetching.keys().copied());
            let kept: HashSet<_> = stages.map(|it| stage_folder(&core.shared.paths, it)).collect();
            let all = fs::read_dir(staging(&core.shared.paths)).into_iter().flatten().flatten();
            for left in all.map(|it| it.path()).filter(|it| !kept.contains(it)) {
                tokio::task::spawn_blocking(|| fs::remove_dir_all(left));
            }
        });
    }
}

fn stage_folder(paths: &Paths, stage: u64) -> PathBuf {
    staging(paths).join(format!("{stage:016x}"))
}

fn read(dir: &Path, commit: &str, source: &Source) -> anyhow::Result<Vec<Skill>> {
    claude::skills::gather(&Fetched::open(dir, commit)?, source).map_err(|why| anyhow!(why))
}

fn fetch(paths: &Paths, bench: &Bench, source: Source, stage: u64) -> anyhow::Result<Found> {
    let (dir, shelf) = (stage_folder(paths, stage), Shelf::new(paths, Some(&bench.repo)));
    let commit = bench.workshop().fetch_source(&source, &dir)?;
    let skills = read(&dir, &commit, &source)?;
    shelf.check_names(&source, &skills)?;
    let (names, offered): (Vec<_>, _) = (skills.iter().map(|it| it.name.clone()).collect(), shelf.offered());
    let is_installed = names.iter().all(|name| offered.get(name).is_some_and(|it| it.commit == commit));
    let (offer, findings) =
        (Offer { project: bench.repo.clone(), source, commit, stage, names }, lint(&skills));
    Ok(Found { content: words::request(offer.clone(), &skills, &findings), offer, findings, is_installed })
}
