//! The train against a model of git, in which a commit is the list of what has been applied.

use std::collections::HashSet;

use jiff::Timestamp;
use proptest::prelude::*;

use super::lane::{Assembly, Batch, Fate, Landing, Stage};
use super::*;
use crate::{SessionId, Worktree};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Each is a word in a commit, with its change's number.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Good,
    Bad,
    /// Any two of these fail together.
    Half,
    /// Any two of these conflict.
    Clash,
    /// It makes up for an outside commit that broke the target.
    Mend,
}

#[derive(Clone, Debug)]
enum Move {
    Add(Work, Option<prop::sample::Index>),
    Work,
    /// The stage's work is done, and the server dies before it hears of that.
    Crash,
    Push {
        breaks: bool,
    },
    Edit(bool),
    Withdraw(prop::sample::Index),
    Fix(prop::sample::Index),
}

#[derive(Default)]
struct World {
    train: Train,
    target: String,
    has_edits: bool,
    passed: HashSet<String>,
    checks: usize,
    pushes: usize,
}

fn count(commit: &str, word: &str) -> usize {
    commit.matches(word).count()
}

fn is_green(commit: &str) -> bool {
    count(commit, "Bad") == 0
        && count(commit, "Half") < 2
        && (count(commit, "Break") == 0 || count(commit, "Mend") > 0)
}

impl World {
    fn add(&mut self, work: Work, after: Option<ChangeId>) -> ChangeId {
        let id = self.train.next_id();
        let change = Change::new(id, "/shop".into(), "topic", &format!("<{work:?}{id}>"), "main", NOW);
        self.train.add(Change { after: after.into_iter().collect(), ..change }, NOW);
        self.train.step(id, ChangeState::Queued, Mover::Deckd, "", NOW);
        id
    }

    fn assemble(&self, members: &[ChangeId]) -> Assembly {
        let mut tip = self.target.clone();
        let fate = |id: &ChangeId| match &self.train.get(*id).unwrap().commit {
            commit if commit.contains("Clash") && tip.contains("Clash") => {
                Fate::Conflict(vec!["a.rs".into()])
            }
            // Like a squash, this would apply a change twice if it were asked to.
            commit => {
                tip += commit;
                Fate::Merged(tip.clone())
            }
        };
        let fates = members.iter().map(fate).collect();
        let worktree = Worktree { path: "/w".into(), branch: String::new(), repo: "/shop".into(), port: 1 };
        Assembly { base: self.target.clone(), tip, fates, worktree: Some(worktree) }
    }

    /// Does one stage. Returns whether there was one that could be done.
    fn work(&mut self, is_heard: bool) -> bool {
        let key = self.train.lane_for("/shop".as_ref(), "main");
        self.train.advance(key, &self.target, "make test", NOW);
        let Some(Batch { members, stage, .. }) = self.train.lane(key).unwrap().batch.clone() else {
            return false;
        };
        let stored = (!is_heard).then(|| {
            (Vec::from_iter(self.train.all().cloned()), Vec::from_iter(self.train.lanes().cloned()))
        });
        match stage {
            Stage::Assembling => self.train.assembled(key, Ok(self.assemble(&members)), SessionId(1), NOW),
            Stage::Checking { merge, .. } => {
                self.checks += 1;
                self.passed.extend(is_green(&merge.tip).then(|| merge.tip.clone()));
                self.train.checked(key, if is_green(&merge.tip) { Ok(()) } else { Err("red".into()) }, NOW);
            }
            Stage::Landing(merge) => {
                let landing = match &self.target {
                    target if target.starts_with(&merge.tip) => Landing::Done,
                    target if *target != merge.base => Landing::Moved,
                    _ if self.has_edits => Landing::Blocked("edits".into()),
                    _ => {
                        assert!(self.passed.contains(&merge.tip), "{} was not checked", merge.tip);
                        self.target = merge.tip;
                        Landing::Done
                    }
                };
                self.train.landed(key, landing, NOW);
            }
            Stage::Blocked(_) if self.has_edits => return false,
            Stage::Blocked(_) => self.train.unblock(key),
        }
        if let Some((changes, lanes)) = stored {
            self.train = Train::default();
            self.train.take_up(changes, lanes);
        }
        true
    }

    fn run(&mut self) {
        assert!((0..2000).any(|_| !self.work(true)), "it never comes to rest");
    }

    fn pick(&self, index: prop::sample::Index) -> Option<ChangeId> {
        let ids: Vec<ChangeId> = self.train.all().map(|it| it.id).collect();
        (!ids.is_empty()).then(|| *index.get(&ids))
    }

    fn play(&mut self, play: Move) {
        match play {
            Move::Add(work, after) => drop(self.add(work, after.and_then(|it| self.pick(it)))),
            Move::Work | Move::Crash => drop(self.work(matches!(play, Move::Work))),
            Move::Push { breaks } => {
                self.pushes += 1;
                self.target += &format!("<{}{}>", if breaks { "Break" } else { "Push" }, self.pushes);
            }
            Move::Edit(has_edits) => self.has_edits = has_edits,
            Move::Withdraw(index) => {
                drop(self.pick(index).map(|id| self.train.withdraw(id, Mover::Person, "", NOW)))
            }
            Move::Fix(index) => {
                let Some(id) = self.pick(index) else { return };
                if self.train.renew(id, &format!("<Fixed{id}>"), Mover::Task, NOW).is_ok() {
                    self.train.step(id, ChangeState::Queued, Mover::Deckd, "", NOW);
                }
            }
        }
    }

    fn states(&self) -> Vec<&str> {
        self.train.all().map(|it| it.state.word()).collect()
    }
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let work = prop::sample::select(vec![
        Work::Good,
        Work::Good,
        Work::Good,
        Work::Bad,
        Work::Half,
        Work::Clash,
        Work::Mend,
    ]);
    let one = prop_oneof![
        6 => (work, prop::option::weighted(0.2, any::<prop::sample::Index>())).prop_map(|(work, after)| Move::Add(work, after)),
        12 => Just(Move::Work),
        5 => Just(Move::Crash),
        2 => prop::bool::weighted(0.2).prop_map(|breaks| Move::Push { breaks }),
        1 => any::<bool>().prop_map(Move::Edit),
        1 => any::<prop::sample::Index>().prop_map(Move::Withdraw),
        1 => any::<prop::sample::Index>().prop_map(Move::Fix),
    ];
    prop::collection::vec(one, 0..80)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_is_lost_doubled_unchecked_or_wrongly_blamed(moves in moves()) {
        let mut world = World::default();
        moves.into_iter().for_each(|it| world.play(it));
        world.has_edits = false;
        world.run();
        let (target, train) = (&world.target, &world.train);
        prop_assert_eq!(count(target, "<Push") + count(target, "<Break"), world.pushes);
        for change in train.all() {
            let is_merged = change.state == ChangeState::Merged;
            prop_assert_eq!(count(target, &format!("{}>", change.id)), usize::from(is_merged), "{:?} in {}", change, target);
            prop_assert_eq!(train.merged(&change.commit).any(|it| it.id == change.id), is_merged);
            let is_sound = ["Good", "Fixed", "Mend"].iter().any(|it| change.commit.contains(it));
            match change.state {
                ChangeState::Merged => {
                    prop_assert!(target.starts_with(change.merged_as.as_ref().unwrap()) && target.contains(&change.commit));
                    let is_in_order = change.after.iter().all(|it| target.find(&format!("{it}>")).is_some_and(|at| Some(at) < target.find(&change.commit)));
                    prop_assert!(is_in_order);
                }
                ChangeState::Failed | ChangeState::Conflict => prop_assert!(!is_sound, "{:?}", change),
                ChangeState::Queued => prop_assert!(train.blocker(change).is_some() || !is_green(target), "{:?}", change),
                state => prop_assert_eq!(state, ChangeState::Withdrawn),
            }
        }
    }
}

#[test]
fn sixteen_take_one_check_and_with_a_bad_one_at_most_seven() {
    for bad in 0..=16 {
        let mut world = World::default();
        for number in 1..=16 {
            world.add(if number == bad { Work::Bad } else { Work::Good }, None);
        }
        world.run();
        assert!(world.checks <= if bad == 0 { 1 } else { 7 }, "{bad}: {}", world.checks);
        assert_eq!(count(&world.target, "Good"), if bad == 0 { 16 } else { 15 });
        assert_eq!(
            world.train.take_news().iter().filter(|it| matches!(it, News::SentBack(..))).count(),
            usize::from(bad > 0)
        );
    }
}

#[test]
fn a_red_target_blames_nobody_and_takes_the_change_that_mends_it() {
    let mut world = World { target: "<Break>".into(), ..World::default() };
    world.add(Work::Good, None);
    world.add(Work::Good, None);
    world.run();
    assert_eq!(world.states(), ["queued", "queued"]);
    assert!(
        matches!(&world.train.take_news()[..], [News::ForLead(_, text)] if text.contains("no change is blamed"))
    );
    world.add(Work::Mend, None);
    world.run();
    assert_eq!(world.states(), ["merged"; 3]);
}

#[test]
fn a_verdict_holds_for_its_commit_and_rounds_end_with_the_person() {
    let mut train = Train::default();
    let id = train.next_id();
    train.add(
        Change {
            source: Source::Task(TaskId(1)),
            ..Change::new(id, "/shop".into(), "topic", "0", "main", NOW)
        },
        NOW,
    );
    let judge = |train: &mut Train, by, commit: u32, blocking| {
        let (commit, summary, findings) = (commit.to_string(), String::new(), Vec::new());
        train.judge(
            id,
            Review { at: NOW, commit, by, blocking, non_blocking: 0, summary, findings },
            2,
            NOW,
        )?;
        Ok::<_, String>(train.get(id).unwrap().need(ReviewMode::Agent, true))
    };
    let reviewer = Reviewer::Task(TaskId(2));
    assert!(judge(&mut train, Reviewer::Task(TaskId(1)), 0, 0).unwrap_err().contains("their own work"));
    assert_eq!(judge(&mut train, reviewer, 0, 0), Ok(Need::Queue));
    for commit in 1..=3 {
        train.renew(id, &commit.to_string(), Mover::Task, NOW).unwrap();
        assert_eq!(train.get(id).unwrap().need(ReviewMode::Agent, true), Need::Reviewer);
        assert!(judge(&mut train, reviewer, commit - 1, 0).unwrap_err().contains("moved on"));
        assert_eq!(
            judge(&mut train, reviewer, commit, 1),
            Ok(if commit < 3 { Need::Nothing } else { Need::Person })
        );
    }
    assert_eq!(train.take_news().len(), 2);
    assert_eq!(judge(&mut train, Reviewer::Person, 3, 0), Ok(Need::Queue));
}

fn review(by: Reviewer, blocking: u32) -> Review {
    let (summary, findings) = Default::default();
    Review { at: NOW, commit: "0".into(), by, blocking, non_blocking: 0, summary, findings }
}

#[test]
fn no_agent_gets_a_rejected_commit_past_the_person() {
    let (mut train, id) = (Train::default(), ChangeId(1));
    train.add(Change::new(id, "/shop".into(), "topic", "0", "main", NOW), NOW);
    train.judge(id, review(Reviewer::Person, 1), 2, NOW).unwrap();
    let late = train.judge(id, review(Reviewer::Task(TaskId(2)), 0), 2, NOW);
    assert_eq!(late.unwrap_err(), "C1 has been sent back by the person, and that stands");
    let mut renew = |commit, by| {
        train.renew(id, commit, by, NOW).unwrap();
        train.get(id).unwrap().need(ReviewMode::None, true)
    };
    assert_eq!(renew("0", Mover::Lead), Need::Person);
    assert_eq!(renew("1", Mover::Task), Need::Queue);
    assert_eq!(renew("0", Mover::Task), Need::Person);
    assert_eq!(renew("0", Mover::Person), Need::Queue);
}

#[test]
fn only_a_session_itself_mends_its_change_unasked() {
    let mut change = Change::new(ChangeId(1), "/shop".into(), "topic", "0", "main", NOW);
    let kept =
        |change: &Change| [Mover::Person, Mover::Task, Mover::Lead].map(|by| change.keeps_consent("1", by));
    assert_eq!(kept(&change), [true, false, false]);
    change.source = Source::Session(SessionId(1));
    assert_eq!(kept(&change), [true, true, false]);
    change.reviews.push(review(Reviewer::Person, 1));
    assert_eq!(kept(&change), [true, false, false]);
}
