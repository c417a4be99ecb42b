//! Finding out whether a hook's answer came before the person's, where they may have given one in the terminal.

use std::time::{Duration, Instant};

use claude::transcript::{Receipt, receipt};
use fleet::request::Call;
use fleet::request::answer::Answer;
use protocol::files;

/// A refusal is in the transcript by then. An allowed command may run for much longer before its result is.
const REFUSAL: Duration = Duration::from_secs(1);
/// How long the result is waited for if the answer should bring one at once.
const RESULT: Duration = Duration::from_secs(5);
const PACE: Duration = Duration::from_millis(40);
const TAIL_BYTES: u64 = 1 << 20;

/// Blocks. It is pending only if a result is overdue, which it never is while other calls hold it up.
pub fn await_receipt(transcript: &str, call: &Call, answer: &Answer, is_alone: bool) -> Receipt {
    let (start, is_due) = (Instant::now(), is_alone && !matches!(answer, Answer::Allow(_)));
    loop {
        match receipt(&files::tail(transcript.as_ref(), TAIL_BYTES).unwrap_or_default(), call, answer) {
            Receipt::Pending if is_due && start.elapsed() < RESULT => {}
            Receipt::Pending | Receipt::Missing if start.elapsed() < REFUSAL => {}
            Receipt::Pending if !is_due => return Receipt::Missing,
            receipt => return receipt,
        }
        std::thread::sleep(PACE);
    }
}
