//! One race: open the dialog, let `fm` and its rival loose on it, and see what is left.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use testkit::{Size, scripted};

use super::lane::{self, Lane};
use super::oracle::{self, Call, Claim, Record};
use super::plan::{Answer, DONE, Next, Plan, Rival, Tool};
use super::sight;
use crate::{seeded, wait};

/// The first piece is pasted, since an open dialog ignores letters. It has no digit, so any is a stray one.
const DRAFT: [&str; 5] = ["merge-", "i", "f", "o", "k"];
/// A person who has been held up for longer than this looks again before pressing a key.
const SLOWEST_REACTION: Duration = Duration::from_millis(350);
/// A dialog that stays this long after the race is open, and takes keys.
const STAYS: Duration = Duration::from_millis(600);
/// How long a dialog may take to close after a key, or the screen or the inbox to catch up.
const LAG: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(40);

pub struct Race<'a> {
    pub lane: &'a Lane<'a>,
    pub plan: &'a Plan,
    pub id: String,
    pub record: Record,
}

/// Returns whether the condition came to hold in that time.
fn within(time: Duration, mut condition: impl FnMut() -> bool) -> Result<bool> {
    let end = Instant::now() + time;
    while !condition() {
        if Instant::now() > end {
            return Ok(false);
        }
        wait::sleep(TICK)?;
    }
    Ok(true)
}

fn sleep_until(time: Instant) -> Result<()> {
    wait::sleep(time.saturating_duration_since(Instant::now()))
}

impl Race<'_> {
    pub fn run(&mut self) -> Result<()> {
        self.open()?;
        let (lane, plan, id, start) = (self.lane, self.plan, self.id.clone(), Instant::now());
        let give = |answer: Answer| {
            let output = lane.world.run(&answer.args(&id));
            (answer, Claim::of(&output), output.stderr)
        };
        let claim = thread::scope(|scope| {
            let fm = scope.spawn(|| sleep_until(start + plan.fm_at).map(|()| give(plan.answer)));
            let head_start = if plan.rival == Rival::Person { plan.reaction } else { Duration::ZERO };
            sleep_until(start + plan.rival_at.saturating_sub(head_start))?;
            match plan.rival {
                Rival::Draft => self.type_draft(&DRAFT[1..])?,
                Rival::LateDraft => self.type_draft(&DRAFT)?,
                Rival::Person => self.answer_in_terminal()?,
                Rival::Client => self.record.claims.push(give(plan.rival_answer)),
                Rival::Next(_) => {}
                Rival::Resize => lane.terminal.resize(Size { cols: plan.cols, ..seeded::SIZE }),
                Rival::ServerKill => drop(lane.world.kill_server()),
                Rival::KeeperKill => drop(lane.world.kill_keeper()),
            }
            fm.join().expect("fm ends")
        })?;
        self.record.claims.push(claim);
        self.clear_up()?;
        lane.terminal.resize(seeded::SIZE);
        Ok(())
    }

    fn open(&mut self) -> Result<()> {
        let (lane, names) = (self.lane, self.plan.names());
        self.record.calls = vec![Call::default(); names.len()];
        names.iter().for_each(|name| drop(lane.world.write(format!("files/{name}"), DONE)));
        lane.prompt(&self.plan.prompt(&lane.world.path("files")))?;
        lane.world.model().wait_for_hold(&names[0]);
        if self.plan.rival == Rival::Draft {
            self.type_draft(&DRAFT[..1])?;
            ensure!(within(PATIENCE, || lane.look().draft == DRAFT[0])?, "the draft did not begin");
        }
        lane.world.model().release(&names[0]);
        within(PATIENCE, || {
            thread::sleep(TICK);
            self.id = lane.listed(&names[0]).pop().unwrap_or_default();
            !self.id.is_empty()
        })?;
        ensure!(!self.id.is_empty(), "the request was never listed");
        ensure!(lane::number(&self.id) > lane.last_id, "{} has been another request's id", self.id);
        Ok(())
    }

    fn type_draft(&mut self, pieces: &[&str]) -> Result<()> {
        for &piece in pieces {
            if piece.len() > 1 {
                self.lane.terminal.paste(piece)
            } else {
                self.lane.terminal.write(piece)
            }
            self.record.typed += piece;
            wait::sleep(self.plan.reaction / 2)?;
        }
        Ok(())
    }

    fn answer_in_terminal(&mut self) -> Result<()> {
        let seen_at = Instant::now();
        let dialog = self.dialog().filter(|(call, _)| *call == 0);
        let key = dialog.and_then(|(_, text)| sight::key(&text, self.plan.rival_answer));
        sleep_until(seen_at + self.plan.reaction)?;
        self.record.pressed = key.filter(|_| seen_at.elapsed() < SLOWEST_REACTION);
        self.record.pressed.iter().for_each(|key| self.lane.terminal.write(key));
        Ok(())
    }

    /// What the model has been told of each call.
    fn results(&self) -> Vec<Option<Answer>> {
        let (names, model) = (self.plan.names(), self.lane.world.model());
        let result = |(at, name): (usize, &String)| {
            let twins = names[..at].iter().filter(|it| *it == name).count();
            model.results(self.plan.tool_name(), name).get(twins).map(|it| Answer::behind(it))
        };
        names.iter().enumerate().map(result).collect()
    }

    /// Which call's dialog takes keys, and its text. An identical one opens only after the first's result.
    fn dialog(&self) -> Option<(usize, String)> {
        let text = self.lane.look().dialog?;
        let call = self.plan.names().iter().position(|name| text.contains(name))?;
        let is_twin = self.plan.next == Some(Next::Identical) && self.results()[0].is_some();
        Some((if is_twin { 1 } else { call }, text))
    }

    /// Plays a person who empties the input box and says yes to whatever stays open, until the turn is over.
    fn clear_up(&mut self) -> Result<()> {
        let (lane, plan, start) = (self.lane, self.plan, Instant::now());
        within(LAG, || lane.look().draft.starts_with(&self.record.typed))?;
        let (mut last, mut since) = (None, Instant::now());
        loop {
            wait::sleep(TICK)?;
            ensure!(start.elapsed() < PATIENCE, "the turn did not end");
            let (sight, dialog, results) = (lane.look(), self.dialog(), self.results());
            let now = Some((sight.draft.clone(), sight.is_idle, dialog.clone(), results.clone()));
            if last != now {
                (last, since) = (now, Instant::now());
            }
            // Of a turn that was stopped, the model hears nothing.
            let rest = match results.iter().all(Option::is_some) {
                true => STAYS / 3,
                false if plan.by_subagent || results[0].is_some() => LAG,
                false => STAYS,
            };
            if !sight.draft.is_empty() && since.elapsed() > STAYS / 3 {
                self.record.found += &sight.draft;
                lane.terminal.write("\x15");
                within(LAG, || lane.look().draft.is_empty())?;
            } else if let Some((call, text)) = dialog.filter(|_| since.elapsed() > STAYS) {
                self.answer_last(call, &text)?;
            } else if sight.is_idle && since.elapsed() > rest {
                return self.read_effects();
            }
        }
    }

    fn answer_last(&mut self, call: usize, text: &str) -> Result<()> {
        let has_changed = || self.dialog().is_none_or(|now| (now.0, &*now.1) != (call, text));
        // On a busy machine, a dialog that has been answered can stay on the screen for a while.
        let has_landed = call == 0 && self.record.claims.iter().any(|it| it.1 != Claim::NotSent);
        let is_doubtful = has_landed || call == 0 && self.record.pressed.is_some();
        if within(if is_doubtful { LAG / 2 } else { Duration::ZERO }, has_changed)? {
            return Ok(());
        }
        let name = &self.plan.names()[call];
        let is_listed = || matches!(&self.lane.listed(name)[..], [id] if (*id == self.id) == (call == 0));
        if !has_landed && !within(LAG, || is_listed() || has_changed())? {
            bail!("the open dialog of {name} is not in the inbox under an id of its own that has lasted");
        }
        if has_changed() {
            return Ok(());
        }
        let is_at_top = text.contains("❯ 1. ");
        let key = match is_at_top {
            true => sight::key(text, oracle::last_answer(self.plan)).context("the dialog has no yes")?,
            // A field would take the digit for text.
            false => "\x1b[A".to_owned(),
        };
        self.lane.terminal.write(key);
        within(LAG, has_changed)?;
        self.record.calls[call].was_left |= is_at_top;
        Ok(())
    }

    fn read_effects(&mut self) -> Result<()> {
        // A read leaves no mark, so the model has to be told.
        if self.plan.tool == Tool::Read && self.results().contains(&None) {
            self.lane.prompt(&scripted("and?", json!([])))?;
            let is_told = || !self.results().contains(&None) && self.lane.look().is_idle;
            ensure!(within(PATIENCE, is_told)?, "the model was not told of the reads");
        }
        let (names, mut effects) = (self.plan.names(), self.results());
        for name in names.iter().take(if self.plan.next == Some(Next::Identical) { 1 } else { 2 }) {
            let marks = self.lane.world.read(format!("tmp/{name}.ran")).len();
            let own = effects.iter_mut().zip(&names).filter(|(_, it)| *it == name).map(|(effect, _)| effect);
            let (told, others): (Vec<_>, Vec<_>) = own.partition(|it| **it == Some(Answer::Allow));
            let untold = marks.saturating_sub(told.len());
            self.record.extra_marks += untold.saturating_sub(others.len());
            others.into_iter().take(untold).for_each(|effect| *effect = Some(Answer::Allow));
        }
        self.record.calls.iter_mut().zip(effects).for_each(|(call, effect)| call.effect = effect);
        Ok(())
    }
}
