//! Looking at a session's checkout and transcripts, on another thread: its branch, changes and tokens.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::ensure;
use claude::transcript::Tally;
use fleet::agent::{Checkout, Tokens};
use fleet::{Kind, SessionId};
use jiff::{SignedDuration, Timestamp};

use super::Core;
use super::requests::Step;
use super::waiters::Until;

/// How often a session is surveyed while a turn is running.
const PACE: SignedDuration = SignedDuration::from_secs(2);
/// Or, up to a limit, once in this many times what the last survey took, so that large repositories leave time for
/// the turns that end.
const REST: (i32, SignedDuration) = (10, SignedDuration::from_secs(30));
/// Claude Code writes its transcript a moment after its hooks.
const LAG: std::time::Duration = std::time::Duration::from_millis(500);
/// Repositories are read one at a time.
static GIT: Mutex<()> = Mutex::new(());

pub type Surveys = HashMap<SessionId, Survey>;

#[derive(Default)]
pub struct Survey {
    /// `None` while it is being done.
    tallies: Option<Tallies>,
    started_at: Timestamp,
    /// With the wait for its turn.
    took: SignedDuration,
    /// Something has happened since it began.
    is_stale: bool,
    is_scheduled: bool,
    moves_baseline: bool,
}

/// For each transcript, how much has been read and what that held.
type Tallies = HashMap<PathBuf, (u64, Tally)>;

struct Findings {
    moved_baseline: bool,
    cwd: String,
    /// With the baseline. `None` outside a repository.
    checkout: Option<Result<(String, Checkout), String>>,
    /// Those that have changed.
    files: Vec<String>,
    /// Of the current conversation.
    conversation: Option<(String, Tokens, Tally)>,
    tallies: Tallies,
}

impl Core {
    pub(super) fn review(&mut self, id: SessionId) -> anyhow::Result<Step> {
        let has_baseline = self
            .record(id)
            .and_then(|record| record.agent.as_ref())
            .is_some_and(|agent| agent.baseline.is_some());
        ensure!(has_baseline, "only a Claude session in a git repository has changes to review");
        let now = Timestamp::now();
        self.survey_of(id).moves_baseline = true;
        self.survey(id);
        Ok(Step::Wait(id, Until::ReviewedSince(now)))
    }

    fn survey_of(&mut self, id: SessionId) -> &mut Survey {
        self.surveys
            .entry(id)
            .or_insert_with(|| Survey { tallies: Some(Tallies::new()), ..Survey::default() })
    }

    /// For each hook: makes sure that a survey follows, but not one for every hook.
    pub(super) fn survey_now_and_then(&mut self, id: SessionId) {
        let survey = self.survey_of(id);
        if !std::mem::replace(&mut survey.is_scheduled, true) {
            let pause = (survey.started_at + (survey.took * REST.0).clamp(PACE, REST.1))
                .duration_since(Timestamp::now())
                .try_into()
                .unwrap_or(LAG)
                .max(LAG);
            self.then(tokio::time::sleep(pause), move |core, ()| {
                core.survey_of(id).is_scheduled = false;
                core.survey(id);
            });
        }
    }

    pub(super) fn survey(&mut self, id: SessionId) {
        let Some((cwd, agent)) =
            self.record(id).and_then(|record| Some((record.cwd.clone(), record.agent.as_ref()?)))
        else {
            return drop(self.surveys.remove(&id));
        };
        let (baseline, conversation) =
            (agent.baseline.clone(), agent.conversation().map(|it| (it.id.clone(), it.transcript.clone())));
        let objects = self.shared.paths.baseline(id);
        // What changes in the person's checkout is not its lead's doing.
        let is_lead = self.record(id).and_then(|it| it.post.as_ref()).is_some_and(|post| post.role.leads());
        let survey = self.survey_of(id);
        let Some(mut tallies) = survey.tallies.take() else { return survey.is_stale = true };
        let moved_baseline = std::mem::take(&mut survey.moves_baseline);
        (survey.started_at, survey.is_stale) = (Timestamp::now(), false);
        let read = move || {
            let (baseline, mut files) = (baseline.filter(|_| !moved_baseline), Vec::new());
            let checkout =
                (!is_lead).then(|| read_checkout(cwd.as_ref(), &objects, baseline, &mut files)).flatten();
            let conversation = conversation.map(|(conversation, transcript)| {
                let (tokens, tally) = read_transcripts(transcript.as_ref(), &mut tallies);
                (conversation, tokens, tally)
            });
            Ok(Findings { moved_baseline, cwd, checkout, files, conversation, tallies })
        };
        self.on_thread(read, move |core, findings| match findings {
            Ok(findings) => core.surveyed(id, findings),
            Err(_) => drop(core.surveys.remove(&id)),
        });
    }

    fn surveyed(
        &mut self,
        id: SessionId,
        Findings { moved_baseline, cwd, checkout, files, conversation, tallies }: Findings,
    ) {
        let survey = self.survey_of(id);
        (survey.tallies, survey.took) = (Some(tallies), Timestamp::now().duration_since(survey.started_at));
        let (at, is_stale) = (survey.started_at, survey.is_stale);
        if let Some(Err(why)) = checkout.as_ref().filter(|_| moved_baseline) {
            self.refuse_waiters(id, why, |until| matches!(until, Until::ReviewedSince(_)));
        }
        if matches!(checkout, Some(Ok(_))) {
            self.guest_has_changed(id, &files);
            self.task_has_changed(id, files);
        }
        let Some(record) = self.record_mut(id) else { return drop(self.surveys.remove(&id)) };
        let (is_observed, is_same_folder, has_process) =
            (record.kind == Kind::Observed, record.cwd == cwd, record.pid.is_some());
        let Some(agent) = &mut record.agent else { return };
        agent.surveyed_at = Some(at);
        if let Some(Ok((baseline, checkout))) = checkout.filter(|_| is_same_folder) {
            (agent.baseline, agent.checkout) = (Some(baseline), Some(checkout));
        }
        if moved_baseline {
            agent.reviewed_at = Some(at);
        }
        let before = (agent.cost_usd().unwrap_or_default(), agent.tokens());
        if let Some((id, tokens, tally)) = conversation {
            agent.conversations.iter_mut().filter(|it| it.id == id).for_each(|it| it.tokens = tokens);
            // A managed session's status line is more current.
            agent.count(&id, at, protocol::local(at).date(), tally.cost_usd.filter(|_| is_observed));
            // But one that ends just after its turn has had no time for a last.
            agent.count_last(&id, at, protocol::local(at).date(), tally.cost_usd.filter(|_| !has_process));
            agent.model = agent.model.take().or(tally.model.map(|what| fleet::activity::Seen { at, what }));
        }
        let (usd, tokens) = (agent.cost_usd().unwrap_or_default() - before.0, agent.tokens().since(before.1));
        self.book_spend(id, at, usd, tokens);
        self.save(id);
        if is_stale {
            self.survey(id);
        } else if !has_process {
            self.surveys.remove(&id);
        }
        self.refresh(id);
    }
}

/// With no baseline, takes the files as they are now for one.
fn read_checkout(
    cwd: &Path,
    objects: &Path,
    baseline: Option<String>,
    paths: &mut Vec<String>,
) -> Option<Result<(String, Checkout), String>> {
    let top = repo::top(cwd)?;
    let _turn = GIT.lock();
    let read = || {
        let (repo::Changes { branch, files }, baseline) = match baseline {
            Some(baseline) => (repo::changes(&top, objects, &baseline)?, baseline),
            None => (
                repo::Changes { branch: repo::branch(&top), files: Vec::new() },
                repo::snapshot(&top, objects)?,
            ),
        };
        paths.extend(files.iter().map(|it| it.path.clone()));
        let (added, removed) =
            files.iter().fold((0, 0), |(added, removed), file| (added + file.added, removed + file.removed));
        Ok((
            baseline,
            Checkout { top: top.to_string_lossy().into_owned(), branch, files: files.len(), added, removed },
        ))
    };
    Some(read().map_err(|error: repo::Error| error.to_string()))
}

/// The tokens of a conversation with its subagents, and the tally of its own transcript.
fn read_transcripts(transcript: &Path, tallies: &mut Tallies) -> (Tokens, Tally) {
    let subagents = transcript
        .with_extension("")
        .join("subagents")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let paths: Vec<PathBuf> = subagents
        .filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
        .chain([transcript.to_owned()])
        .collect();
    tallies.retain(|path, _| paths.contains(path));
    for path in paths.into_iter().filter(|path| path.is_file()) {
        let Ok(mut file) = File::open(&path).map(BufReader::new) else { continue };
        let (offset, tally) = tallies.entry(path).or_default();
        let (mut line, _) = (Vec::new(), file.seek(SeekFrom::Start(*offset)));
        while file.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            tally.add(&line);
            *offset += line.len() as u64;
            line.clear();
        }
    }
    let tokens = tallies.values().map(|(_, it)| Tokens {
        input: it.input,
        output: it.output,
        cache_read: it.cache_read,
        cache_write: it.cache_write,
    });
    (tokens.sum(), tallies.get(transcript).map(|(_, tally)| tally.clone()).unwrap_or_default())
}
