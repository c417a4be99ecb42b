//! Sharing out work, where one thread would mostly wait.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Does `work` for each item, on at most that many threads, of which this is one. The results are in no order.
pub fn share<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || items.get(next.fetch_add(1, Ordering::Relaxed));
    let shift = || Vec::from_iter(std::iter::from_fn(take).map(&work));
    thread::scope(|scope| {
        let hire = |_| thread::Builder::new().spawn_scoped(scope, shift).ok();
        let others = Vec::from_iter((1..threads.min(items.len())).filter_map(hire));
        let mut results = shift();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
