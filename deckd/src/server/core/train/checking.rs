//! A batch's check. It is a session, so it can be watched, and runs on through a crash of the server.

use std::sync::Arc;

use anyhow::Context;
use fleet::text::printable_lines;
use fleet::train::lane::Lane;
use fleet::{Kind, Recipe, Session, SessionId, Worktree, names};
use jiff::{SignedDuration, Timestamp};
use protocol::{Response, settings_file};
use terminal::Size;

use crate::server::core::Core;
use crate::server::history::{Reader, Source};

/// What an agent is sent of the output of a failed check or a gated command.
const MAX_LOG_BYTES: usize = 8000;
/// Of one lane's ended checks.
const MAX_KEPT: usize = 8;
/// The status after Ctrl-C. It counts the second time in a row, as a check may end so by itself.
const INTERRUPTED: i32 = 130;
/// Setup goes first each time, as a batch may have changed what the project depends on.
const SCRIPT: &str = r#"/bin/sh -c "$1" && /bin/sh -c "$2""#;

impl Core {
    pub(super) fn start_check(
        &mut self,
        lane: &Lane,
        id: SessionId,
        check: &str,
        worktree: Worktree,
        recipe: Option<Arc<Recipe>>,
    ) -> anyhow::Result<()> {
        let mut launch = recipe
            .context("the environment that it is to run in is not known")?
            .in_folder(&worktree.path)
            .launch;
        let setup = settings_file::project(&self.settings, &lane.repo).setup;
        (launch.program, launch.args) =
            ("/bin/sh".into(), ["sh", "-c", SCRIPT, "check", &setup, check].map(Into::into).into());
        // Nobody is there to page, or to end a watch mode.
        let ours = [("CI", "true".into()), ("PAGER", "cat".into()), ("GIT_PAGER", "cat".into())];
        for (name, value) in worktree.variables().into_iter().chain(ours) {
            launch.env.retain(|(other, _)| **other != *name);
            launch.env.push((name.into(), value.into()));
        }
        self.forget_old_checks(lane.key);
        let name = names::default_name("check", self.present.values().chain(self.ended.highest_numbered()));
        let record = Session {
            repo: repo::name(&lane.repo),
            lane: Some(lane.key),
            ..Session::new(id, name, Kind::Program, Timestamp::now())
        };
        self.begin(record, Recipe { launch, command_words: 1, size: Size::DEFAULT }, None)?;
        self.present.entry(id).and_modify(|record| record.command = fleet::text::shorten(check, 300));
        Ok(())
    }

    fn forget_old_checks(&mut self, key: u64) {
        let mut old: Vec<_> =
            self.ended.tied().filter(|it| it.lane == Some(key)).map(|it| (it.started_at, it.id)).collect();
        old.sort();
        for &(_, id) in old.iter().rev().skip(MAX_KEPT) {
            if !self.yard.train.open().any(|it| it.check == Some(id)) {
                self.forget(id);
            }
        }
    }

    /// The status of the lane's check before this one.
    fn last_check_before(&self, key: u64, id: SessionId) -> Option<i32> {
        let earlier = self.ended.tied().filter(|it| it.lane == Some(key) && it.id != id);
        earlier.max_by_key(|it| it.started_at)?.exit_code
    }

    /// That says nothing of its tree, so nobody is sent to mend it.
    pub(in crate::server::core) fn check_not_started(&mut self, id: SessionId, why: &str) {
        if let Some(key) = self.lane_checking_in(id) {
            self.yard.train.assembled(
                key,
                Err(format!("its check could not be started: {why}")),
                id,
                Timestamp::now(),
            );
        }
    }

    /// For a check that the person ends. It is run again.
    pub(in crate::server::core) fn abandon_check(&mut self, id: SessionId) {
        self.lane_checking_in(id).into_iter().for_each(|key| self.yard.train.abandon(key, Timestamp::now()));
    }

    pub(super) fn end_stale_checks(&mut self) {
        let stale =
            self.present.values().filter(|it| it.lane.is_some() && self.lane_checking_in(it.id).is_none());
        stale.map(|it| it.id).collect::<Vec<_>>().into_iter().for_each(|id| self.end_process(id));
    }

    /// How long the machine has slept during this check, in whole seconds.
    fn time_asleep(&mut self, key: u64, id: SessionId) -> SignedDuration {
        let now = (id, Timestamp::now(), std::time::Instant::now());
        let first = self.yard.clocks.entry(key).or_insert(now);
        if first.0 != id {
            *first = now;
        }
        let awake = SignedDuration::try_from(now.2 - first.2).unwrap_or_default();
        SignedDuration::from_secs((now.1.duration_since(first.1) - awake).as_secs().max(0))
    }

    /// What reads the end of a session's output. That blocks.
    pub(in crate::server::core) fn tail_of(&self, id: SessionId) -> impl FnOnce() -> String + Send + use<> {
        let source = Source::new(&self.shared, id);
        || tail(source)
    }

    /// Returns when its time is up.
    pub(super) fn follow_check(
        &mut self,
        lane: &Lane,
        id: SessionId,
        limit: SignedDuration,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (&Session { started_at, ended_at, exit_code, .. }, &Lane { key, turn, .. }) =
            (self.record(id)?, lane);
        let (deadline, source) =
            (started_at + limit + self.time_asleep(key, id), Source::new(&self.shared, id));
        let verdict = match (ended_at, exit_code) {
            (None, _) if now < deadline => return Some(deadline),
            (None, _) => {
                self.end_process(id);
                return None;
            }
            (Some(_), None) => {
                self.abandon_check(id);
                return Some(now);
            }
            (Some(at), _) if at >= deadline => {
                format!("The check was ended after {limit:#}, which is its check_minutes.")
            }
            (Some(_), Some(0)) => {
                self.yard.train.checked(key, Ok(()), now);
                return Some(now);
            }
            (Some(_), Some(INTERRUPTED)) if self.last_check_before(key, id) != Some(INTERRUPTED) => {
                self.abandon_check(id);
                return Some(now);
            }
            (Some(_), Some(code)) => format!("The check ended with status {code}."),
        };
        let report = move || format!("{}\n{verdict}", tail(source)).trim().to_owned();
        self.work_on_lane(key, turn, report, move |core, _, report| {
            core.yard.train.checked(key, Err(report), Timestamp::now())
        });
        None
    }
}

fn tail(source: Source) -> String {
    let (mut reader, mut log) = (Reader::new(source, false, None), String::new());
    let mut take = |response| {
        if let Response::Lines { text, .. } | Response::Text(text) = response {
            log += &text;
            log.drain(..log.ceil_char_boundary(log.len().saturating_sub(MAX_LOG_BYTES)));
        }
    };
    while let Some(responses) = Some(reader.step(None)).filter(|it| !it.is_empty()) {
        responses.into_iter().for_each(&mut take);
    }
    take(reader.finish());
    printable_lines(log.trim_end()).collect::<Vec<_>>().join("\n")
}
