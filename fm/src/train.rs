//! The train and its changes, as the commands and the board tell of them. All text here is still its authors' own.

use std::collections::BTreeMap;
use std::path::Path;

use fleet::SessionId;
use fleet::team::{OrderId, TaskId};
use fleet::text::{counted, one_line};
use fleet::train::lane::{Lane, Red, Stage};
use fleet::train::{Awaited, Change, ChangeId, ChangeState, Review, Source, words};
use jiff::tz::TimeZone;

use crate::table;
use crate::team::{self, Sheet};

/// Starts the line of `fm train add --dry-run` that names the target.
pub const LANDS_ON: &str = "Onto  ";

#[derive(Default)]
pub struct Train {
    pub changes: BTreeMap<ChangeId, Change>,
    pub lanes: Vec<Lane>,
}

impl Train {
    pub fn extend(&mut self, changes: Vec<Change>, lanes: Option<Vec<Lane>>) {
        self.changes.extend(changes.into_iter().map(|it| (it.id, it)));
        lanes.into_iter().for_each(|lanes| self.lanes = lanes);
    }

    /// Its newest.
    pub fn of_task(&self, task: TaskId) -> Option<&Change> {
        let (first, last) = (ChangeId(0).on(task.host()), ChangeId(u64::MAX).on(task.host()));
        self.changes.range(first..=last).map(|it| it.1).rfind(|it| it.task() == Some(task))
    }

    fn lane(&self, change: &Change) -> Option<&Lane> {
        let is_its = |it: &&Lane| it.repo == change.repo && it.target == change.target;
        self.lanes.iter().find(is_its).filter(|_| !change.state.has_ended() && change.pull().is_none())
    }

    /// The failed check of the target that it has yet to land on.
    pub fn red(&self, change: &Change) -> Option<&Red> {
        self.lane(change)?.red.as_ref()
    }

    /// Its newest.
    pub fn of_session(&self, session: SessionId) -> Option<&Change> {
        self.changes.values().rfind(|it| it.source == Source::Session(session))
    }

    /// The newest that takes the whole of it to its base.
    pub fn of_order(&self, order: OrderId) -> Option<&Change> {
        self.changes.values().rfind(|it| it.order == Some(order) && it.source == Source::Order)
    }

    /// Its own or, while it waits in the queue, that of what is ahead of it.
    pub fn check(&self, change: &Change) -> Option<SessionId> {
        change.check.or_else(|| match self.lane(change)?.batch.as_ref()?.stage {
            Stage::Checking { session, .. } if change.state == ChangeState::Queued => Some(session),
            _ => None,
        })
    }

    /// Whether it is ready to land, and its target cannot be moved.
    pub fn is_blocked(&self, change: &Change) -> bool {
        let batch = self.lane(change).and_then(|it| it.batch.as_ref());
        batch.is_some_and(|it| matches!(it.stage, Stage::Blocked(_)) && it.members.contains(&change.id))
    }

    pub fn sheet(&self, change: &Change, home: Option<&Path>, zone: &TimeZone) -> Sheet {
        let why = change.why.iter().map(|why| format!(": {why}"));
        let history = change.history.iter().map(|it| team::step(it.at, it.to.word(), it.by, &it.note, zone));
        let repo = table::folder(&change.repo.to_string_lossy(), home);
        let awaited = change.awaited.map(|it| match it {
            Awaited::Reviewer(task) => format!("the verdict of {task}"),
            Awaited::Lead => "the lead's verdict".to_owned(),
            Awaited::Person(request) => format!("your verdict, as {request}"),
        });
        team::sheet([
            ("State", vec![format!("{}{}", change.state.word(), String::from_iter(why))]),
            ("Red", self.red(change).map(|it| red(&change.target, it)).into_iter().collect()),
            (
                "Needs",
                awaited
                    .into_iter()
                    .chain(change.doubt.clone().filter(|_| !change.state.has_ended()))
                    .collect(),
            ),
            ("Conflicts", change.conflicts.iter().map(|it| one_line(it)).collect()),
            ("From", vec![format!("{} at {:.8}{}", change.branch, change.commit, whose(change))]),
            ("Onto", vec![format!("{}, in {repo}", change.target)]),
            ("Merged as", change.merged_as.iter().map(|it| format!("{it:.8}")).collect()),
            ("After", vec![team::ids(&change.after)]),
            ("Reviews", change.reviews.iter().rev().map(|it| review(change, it)).collect()),
            ("Output", self.output(change).map(String::from).into_iter().collect()),
            ("History", history.collect()),
        ])
    }

    /// The end of the failed check that holds it up: its own, or its target's.
    pub fn output<'a>(&'a self, change: &'a Change) -> Option<&'a str> {
        Some(&*change.log).filter(|it| !it.is_empty()).or(self.red(change).map(|it| &*it.log))
    }
}

pub fn red(target: &str, red: &Red) -> String {
    format!("{} fails its check at {:.8}; only a change that mends it can land", one_line(target), red.commit)
}

fn whose(change: &Change) -> String {
    match (&change.source, change.order) {
        (Source::Task(task), Some(order)) => format!(", by {task} of {order}"),
        (Source::Order, Some(order)) => format!(", the whole of {order}"),
        (Source::Pull(pull), _) => format!(", {}", pull.url),
        _ => String::new(),
    }
}

/// A heading, with the reviewer's own words set in below it.
fn review(change: &Change, review: &Review) -> String {
    let verdict = match review.blocking {
        0 => "approved".to_owned(),
        count => format!("sent back with {}", counted(count as usize, "blocking finding")),
    };
    let age = if review.commit == change.commit { "" } else { ", an earlier commit" };
    let text = words::review_text(review);
    let lines = text.lines().filter(|it| !it.trim().is_empty()).map(|it| format!("\n  {it}"));
    format!("{verdict}, by {} at {:.8}{age}{}", review.by, review.commit, String::from_iter(lines))
}

/// Such as `C2 checking`.
pub fn stage(change: &Change) -> String {
    format!("{} {}", change.id, change.state.word())
}

/// Its [`stage`], and what it waits for or why it failed.
pub fn note(change: &Change) -> String {
    stage(change) + &change.why.as_ref().map(|why| format!(": {}", one_line(why))).unwrap_or_default()
}
