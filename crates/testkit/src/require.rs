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
    let test = thread::current();
    // Not eprintln!, which the test harness hides for a test that passes.
    let _ = writeln!(io::stderr(), "skipped {}: `{program}` is not installed", test.name().unwrap_or("test"));
    false
}
