//! What a command prints, kept up to date. It is run again only on news, one at a time, and at a pace.

use std::any::Any;
use std::marker::PhantomData;
use std::time::Duration;

use crate::tui::view::{Job, Printed};

/// The least time between two runs of the same command.
const PACE: Duration = Duration::from_secs(1);

/// The feeds of one owner are told apart by `T`.
pub struct Feed<T> {
    args: Vec<String>,
    /// The news that `args` were last run for.
    stamp: Option<u64>,
    value: Option<Result<T, String>>,
    is_loading: bool,
    is_resting: bool,
}

struct Loaded<T>(Vec<String>, Result<T, String>);
struct Rested<T>(PhantomData<T>);

impl<T> Default for Feed<T> {
    fn default() -> Feed<T> {
        Feed { args: Vec::new(), stamp: None, value: None, is_loading: false, is_resting: false }
    }
}

impl<T: Send + 'static> Feed<T> {
    /// After every event. Returns the jobs to run, if `command` or `stamp` is new.
    pub fn follow(&mut self, command: &str, stamp: u64, read: fn(Printed) -> Result<T, String>) -> Vec<Job> {
        let args: Vec<String> = command.split(' ').map(String::from).collect();
        if args != self.args {
            (self.args, self.stamp, self.value) = (args.clone(), None, None);
        }
        if self.is_loading || self.stamp.is_some_and(|it| it == stamp || self.is_resting) {
            return Vec::new();
        }
        (self.stamp, self.is_loading) = (Some(stamp), true);
        let rest = (!std::mem::replace(&mut self.is_resting, true))
            .then(|| Job::none().after(PACE).then(|_| Rested::<T>(PhantomData)));
        [Job::new(&args).then(move |printed| Loaded(args, read(printed)))].into_iter().chain(rest).collect()
    }

    /// Gives back what is not for it.
    pub fn take(&mut self, digest: Box<dyn Any>) -> Option<Box<dyn Any>> {
        if digest.is::<Rested<T>>() {
            self.is_resting = false;
            return None;
        }
        let Loaded(args, value) = match digest.downcast::<Loaded<T>>() {
            Ok(loaded) => *loaded,
            Err(other) => return Some(other),
        };
        self.is_loading = false;
        if args == self.args {
            self.value = Some(value);
        }
        None
    }

    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()?.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&String> {
        self.value.as_ref()?.as_ref().err()
    }
}
