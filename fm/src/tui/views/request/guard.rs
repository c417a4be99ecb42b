//! When a key may answer a request: once that has been in view for a moment, and unless the key is held down.

use fleet::actions::Action;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Position;

use crate::attach::GUARD;

/// A key that is held down repeats within the first, and from then on within the second.
const REPEAT: (SignedDuration, SignedDuration) =
    (SignedDuration::from_millis(700), SignedDuration::from_millis(200));

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Of(Action),
    Digit(usize),
}

/// Where a request is drawn and with which options, each with since when. The options may come later.
#[derive(Default)]
pub struct Sight {
    place: Option<(Position, Timestamp)>,
    options: Option<(Vec<String>, Timestamp)>,
}

impl Sight {
    pub fn note(&mut self, place: Position, options: &[&str], now: Timestamp) {
        if self.place.is_none_or(|(old, _)| old != place) {
            self.place = Some((place, now));
        }
        if self.options.as_ref().is_none_or(|(old, _)| old != options) {
            self.options = Some((options.iter().map(|&it| it.to_owned()).collect(), now));
        }
    }

    /// From when the person knows what this key does. Never, while that has not been drawn.
    pub fn seen_at(&self, key: Key, options: &[&str]) -> Option<Timestamp> {
        let since = match key {
            Key::Of(_) => self.place?.1,
            Key::Digit(_) => self.options.as_ref().filter(|(old, _)| old == options)?.1.max(self.place?.1),
        };
        Some(since + GUARD)
    }
}

/// The last key, and until when another like it may be the same press.
#[derive(Default)]
pub struct Repeats(Option<(Key, Timestamp)>);

impl Repeats {
    pub fn admits(&mut self, key: Key, is_seen: bool, now: Timestamp) -> bool {
        let until = self.0.filter(|(last, _)| *last == key).map_or(now, |(_, until)| until);
        let is_admitted = is_seen && until <= now;
        self.0 = Some((key, if is_admitted { now } else { until.max(now + REPEAT.1) }));
        is_admitted
    }

    /// The last key has answered.
    pub fn note_answer(&mut self, now: Timestamp) {
        self.0 = self.0.map(|(key, _)| (key, now + REPEAT.0));
    }

    pub fn until(&self) -> Option<Timestamp> {
        self.0.map(|(_, until)| until)
    }
}
