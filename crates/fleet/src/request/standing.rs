//! Whether a request's dialog is still open. Claude Code does not say when the person has answered one.

use jiff::{SignedDuration, Timestamp};
use terminal::Size;

/// There can be a gap between one dialog and the next in its queue.
const GAP: SignedDuration = SignedDuration::from_millis(400);
/// A dialog that has just appeared may be read half painted, before any witness has told of it.
const SETTLING: SignedDuration = SignedDuration::from_millis(300);
/// A dialog that has not opened in this time was answered by some other hook.
const OPENING: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    This,
    Another,
    /// No dialog that can be read, or no screen of ours.
    Nothing,
}

/// Its session, just now.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub has_dialog: bool,
    pub shown: Shown,
    pub size: Option<Size>,
    /// When the last key was pressed, by anyone.
    pub keyed_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// With the time to look again.
    Open(Option<Timestamp>),
    Gone,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// When it was first on the screen, and the size at which it last was.
    seen: Option<(Timestamp, Option<Size>)>,
    had_dialog: bool,
    absent_since: Option<Timestamp>,
}

impl Standing {
    /// For a request that an earlier server opened.
    pub fn recovered() -> Standing {
        Standing { had_dialog: true, ..Standing::default() }
    }

    /// Whether its dialog seems to have closed, though it is too soon to be sure.
    pub fn is_fading(&self) -> bool {
        self.had_dialog && self.absent_since.is_some()
    }

    pub fn review(&mut self, scene: Scene, now: Timestamp) -> Fate {
        let was_keyed = self.seen.is_some_and(|(at, _)| scene.keyed_at > Some(at));
        let was_resized = self.seen.is_some_and(|(_, size)| size != scene.size);
        let settled_at = self.seen.map(|(at, _)| at + SETTLING).filter(|&at| now < at);
        match scene.shown {
            Shown::This => self.seen = Some((self.seen.map_or(now, |(at, _)| at), scene.size)),
            _ if was_keyed && settled_at.is_some() => {
                self.absent_since.get_or_insert(now);
                return Fate::Open(settled_at);
            }
            Shown::Another if was_keyed && !was_resized => return Fate::Gone,
            _ if was_keyed && !scene.has_dialog => return Fate::Gone,
            _ => {}
        }
        if scene.has_dialog || scene.shown == Shown::This {
            (self.had_dialog, self.absent_since) = (true, None);
            return Fate::Open(None);
        }
        let until = *self.absent_since.get_or_insert(now) + if self.had_dialog { GAP } else { OPENING };
        if now < until { Fate::Open(Some(until)) } else { Fate::Gone }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::at;
    use super::*;

    const UP: Scene =
        Scene { has_dialog: true, shown: Shown::This, size: Some(Size::DEFAULT), keyed_at: None };
    const DOWN: Scene = Scene { has_dialog: false, shown: Shown::Nothing, ..UP };

    /// The time of the first scene at which it is gone.
    fn gone_at(scenes: &[(i64, Scene)]) -> Option<i64> {
        let mut standing = Standing::default();
        scenes
            .iter()
            .find(|(millis, scene)| standing.review(*scene, at(*millis)) == Fate::Gone)
            .map(|it| it.0)
    }

    #[test]
    fn a_key_and_then_no_dialog_or_the_next_one_closes_it_at_once() {
        let keyed_at = Some(at(5));
        assert_eq!(gone_at(&[(0, UP), (310, Scene { keyed_at, ..DOWN })]), Some(310));
        assert_eq!(gone_at(&[(0, UP), (310, Scene { keyed_at, shown: Shown::Another, ..UP })]), Some(310));
    }

    #[test]
    fn a_key_during_its_first_paint_does_not_close_it() {
        let (first, keyed_at) = (Scene { has_dialog: false, ..UP }, Some(at(5)));
        for shown in [Shown::Nothing, Shown::Another] {
            let (torn, whole) = (Scene { shown, keyed_at, ..DOWN }, Scene { keyed_at, ..UP });
            assert_eq!(gone_at(&[(0, first), (10, torn), (25, whole), (900, whole)]), None);
            assert_eq!(gone_at(&[(0, first), (10, torn), (300, torn)]), Some(300));
        }
    }

    #[test]
    fn a_dialog_that_only_looks_different_is_still_open() {
        let other = Scene { shown: Shown::Another, ..UP };
        let resized = Scene { size: Some(Size::new(10, 60)), keyed_at: Some(at(5)), ..other };
        assert_eq!(gone_at(&[(0, UP), (10, other), (20, resized), (60_000, resized)]), None);
    }

    #[test]
    fn it_outlasts_a_gap_in_the_queue_and_a_late_first_paint() {
        let queued = Scene { shown: Shown::Another, keyed_at: Some(at(5)), ..UP };
        assert_eq!(gone_at(&[(0, queued), (10, DOWN), (300, UP), (400, DOWN), (800, DOWN)]), Some(800));
        assert_eq!(gone_at(&[(0, DOWN), (9_000, DOWN), (10_000, DOWN)]), Some(10_000));
    }
}
