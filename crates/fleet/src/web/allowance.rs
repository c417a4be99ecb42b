//! How often one sender may ask.

use std::time::Duration;

const BURST: u32 = 120;
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Allowance {
    /// When it is whole again.
    whole_at: Duration,
}

impl Allowance {
    /// Whether there was one to take. `now` is counted from any fixed moment.
    pub fn take(&mut self, now: Duration) -> bool {
        let whole_at = self.whole_at.max(now) + INTERVAL;
        let is_left = whole_at <= now + INTERVAL * BURST;
        if is_left {
            self.whole_at = whole_at;
        }
        is_left
    }
}
