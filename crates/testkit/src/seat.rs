//! A limit on how many tests run Claude Code at once, whatever `--test-threads` says.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};

static SEATED: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
static FREED: Condvar = Condvar::new();

/// There is one for each core, and at least two. A thread that has one never waits for another.
pub(crate) struct Seat(ThreadId);

impl Seat {
    pub(crate) fn take() -> Seat {
        let seats = thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        let me = thread::current().id();
        let is_full = |seated: &mut Vec<ThreadId>| {
            !seated.contains(&me) && seated.iter().collect::<HashSet<_>>().len() >= seats
        };
        FREED.wait_while(SEATED.lock().unwrap(), is_full).unwrap().push(me);
        Seat(me)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut seated = SEATED.lock().unwrap();
        if let Some(at) = seated.iter().position(|&thread| thread == self.0) {
            seated.swap_remove(at);
        }
        FREED.notify_all();
    }
}
