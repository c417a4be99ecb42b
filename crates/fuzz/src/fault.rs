//! Running a target. Any panic is a fault, also one that the product itself contains.

use std::cell::Cell;
use std::panic;

use crate::Target;
use crate::input::Input;

/// How many shorter inputs are tried.
const MAX_TRIES: usize = 3000;

pub struct Fault {
    pub place: String,
    pub message: String,
}

thread_local! {
    static IS_CHECKING: Cell<bool> = const { Cell::new(false) };
    static FIRST: Cell<Option<Fault>> = const { Cell::new(None) };
}

/// Call it once, before [`Target::fault`].
pub fn watch_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !IS_CHECKING.get() {
            return usual(info);
        }
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let message = fleet::text::shorten(info.payload_as_str().unwrap_or_default(), 1500);
        FIRST.set(FIRST.take().or(Some(Fault { place, message })));
    }));
}

impl Target {
    pub fn fault(&self, input: &[u8]) -> Option<Fault> {
        IS_CHECKING.set(true);
        let _ = panic::catch_unwind(|| (self.check)(&Input::new(input)));
        IS_CHECKING.set(false);
        FIRST.take()
    }

    /// A short input that fails in the same place.
    pub fn shrink(&self, input: &[u8], mut fault: Fault) -> (Vec<u8>, Fault) {
        let (mut input, mut tries) = (input.to_vec(), 0);
        let halves = std::iter::successors(Some(input.len() / 2), |len| Some(len / 2).filter(|&it| it > 8));
        for len in halves.chain((1..=8).rev()).chain([1]).filter(|&len| len > 0) {
            let mut at = 0;
            while at + len <= input.len() && tries < MAX_TRIES {
                let shorter = [&input[..at], &input[at + len..]].concat();
                tries += 1;
                match self.fault(&shorter).filter(|it| it.place == fault.place) {
                    Some(same) => (input, fault) = (shorter, same),
                    None => at += if len > 8 { len } else { 1 },
                }
            }
        }
        (input, fault)
    }
}
