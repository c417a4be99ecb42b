//! Who reviews a change, and what follows from a verdict.

use jiff::Timestamp;

use super::{Change, ChangeId, ChangeState, News, Review, Reviewer, Source, Train, words};
use crate::team::Mover;

const MAX_REVIEWS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReviewMode {
    #[default]
    Agent,
    /// A reviewer that runs the software too.
    Qa,
    Lead,
    None,
}

/// What a change under review needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Reviewer,
    Lead,
    Person,
    Queue,
}

impl Change {
    /// Whether the person's adding it still stands when `by` moves it on to `commit`. That was for the commit
    /// that they added, and for what a session of theirs mends, unless they sent it back themselves.
    pub fn keeps_consent(&self, commit: &str, by: Mover) -> bool {
        let is_mended = by == Mover::Task && matches!(self.source, Source::Session(_));
        let is_rejected =
            |it: &Review| it.commit == self.commit && it.by == Reviewer::Person && it.blocking > 0;
        by == Mover::Person || commit == self.commit || is_mended && !self.reviews.iter().any(is_rejected)
    }

    pub fn need(&self, mode: ReviewMode, has_lead: bool) -> Need {
        let passed = self.last_review().filter(|it| it.blocking == 0);
        let is_exempt = self.skips_review || mode == ReviewMode::None;
        match mode {
            _ if self.state != ChangeState::Reviewing || self.awaited.is_some() => Need::Nothing,
            _ if passed.is_some_and(|it| it.by == Reviewer::Person) => Need::Queue,
            _ if self.doubt.is_some() => Need::Person,
            _ if (passed.is_some() || is_exempt) && self.needs_approval => Need::Person,
            _ if passed.is_some() || is_exempt => Need::Queue,
            ReviewMode::Lead if has_lead => Need::Lead,
            ReviewMode::Lead => Need::Person,
            _ => Need::Reviewer,
        }
    }
}

impl Train {
    /// Takes a verdict. After `max_rounds` that were sent back, the next goes to the person instead.
    pub fn judge(
        &mut self,
        id: ChangeId,
        review: Review,
        max_rounds: u32,
        now: Timestamp,
    ) -> Result<(), String> {
        let Some(change) = self.get(id) else { return Ok(()) };
        if change.state.has_ended() {
            return Err(format!("{id} is {} already, so it takes no verdict", change.state.word()));
        } else if change.commit != review.commit {
            return Err(format!(
                "{id} has moved on from {:.8} to {:.8}, so a verdict on what you read does not count",
                review.commit, change.commit
            ));
        } else if change.task().is_some_and(|task| review.by == Reviewer::Task(task)) {
            return Err("nobody reviews their own work".into());
        } else if review.blocking == 0
            && review.by != Reviewer::Person
            && change.state != ChangeState::Reviewing
            && let Some(last) = change.last_review().filter(|it| it.blocking > 0)
        {
            return Err(format!("{id} has been sent back by {}, and that stands", last.by));
        }
        let rounds =
            change.reviews.iter().filter(|it| it.blocking > 0 && it.by != Reviewer::Person).count() as u32;
        let (is_blocking, state, by) = (review.blocking > 0, change.state, review.by);
        let (mover, text) = (by.mover(), words::findings(change, &review));
        if is_blocking {
            self.leave_lane(id, now)?;
        }
        self.edit(id, |change| {
            change.reviews.drain(..change.reviews.len().saturating_sub(MAX_REVIEWS - 1));
            change.reviews.push(review);
        });
        if !is_blocking {
            // It lifts no failure but a review's, and only the person's lifts that.
            let lifts = by == Reviewer::Person && self.get(id).is_some_and(|it| it.log.is_empty());
            if state == ChangeState::Reviewing || state == ChangeState::Failed && lifts {
                self.step(id, ChangeState::Reviewing, mover, &format!("approved by {by}"), now);
            }
        } else if by != Reviewer::Person && rounds >= max_rounds {
            self.step(id, ChangeState::Reviewing, mover, &format!("blocked by {by}"), now);
            let doubt = format!("its review still blocks after {rounds} rounds of fixes");
            // With the log of an earlier check, it could not be approved.
            self.edit(id, |change| (change.doubt, change.log) = (Some(doubt), String::new()));
        } else {
            let why = format!("sent back by {by}");
            self.step(id, ChangeState::Failed, mover, &why, now);
            self.explain(id, Some(why));
            self.news.push(News::SentBack(id, text));
        }
        Ok(())
    }

    /// For a verdict that is not going to come.
    pub fn leave_to_person(&mut self, id: ChangeId, why: &str) {
        self.edit(id, |change| (change.awaited, change.doubt) = (None, Some(why.to_owned())));
    }
}

impl Reviewer {
    fn mover(self) -> Mover {
        match self {
            Reviewer::Task(_) => Mover::Task,
            Reviewer::Lead => Mover::Lead,
            Reviewer::Person => Mover::Person,
        }
    }
}
