//! Asking another program something, with a time limit.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use fleet::text::{printable, shorten};
use rustix::process::{Pid, Signal, kill_process_group};

/// Enough for a cold start of Claude Code on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(10);
const MAX_OUTPUT: u64 = 64 * 1024;

/// What a command printed, if it succeeded in time.
pub fn run(command: &mut Command) -> anyhow::Result<String> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let name = shell_words::join(words.map(|word| word.to_string_lossy()));
    // Files and not pipes, which something that it leaves running could hold open.
    let scratch = || tempfile::tempfile().context("cannot make a temporary file; check TMPDIR");
    let (stdout, stderr) = (scratch()?, scratch()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot run `{name}`"))?;
    let in_time = deckd::wait_for_exit(child.id(), Instant::now() + PATIENCE);
    if !in_time {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let status = child.wait()?;
    ensure!(in_time, "`{name}` did not answer within {} seconds", PATIENCE.as_secs());
    let complaint = printable(&shorten(text(stderr)?.lines().next().unwrap_or(&status.to_string()), 300));
    ensure!(status.success(), "`{name}` failed: {complaint}");
    text(stdout)
}

fn text(mut file: File) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}
