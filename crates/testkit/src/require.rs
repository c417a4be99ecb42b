//! Tests that need another program.

use std::io::Write;
use std::{env, io, thread};

/// Whether `program` is installed; a test returns early if not. With `CI` set, its absence is a failure.
#[must_use]
#[track_caller]
pub fn require(program: &str) -> bool {
    if which::which(program).is_ok() {
        return true;
    }
    assert!(env::var_os("CI").is_none(), "`{program}` is not installed, and no test is skipped in CI");
    skip(&format!("`{program}` is not installed"));
    false
}

/// Says why the running test is about to return early.
pub fn skip(why: &str) {
    // Not eprintln!, which the test harness hides for a test that passes.
    let _ = writeln!(io::stderr(), "skipped {}: {why}", thread::current().name().unwrap_or("a test"));
}
