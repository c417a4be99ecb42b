//! Running a command to its end.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;

use crate::PATIENCE;

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// The exit code as a shell shows it: 128 + n for signal n.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs `command` with no terminal and no input. Like `$(…)` in a shell, this also waits for its pipes to
    /// close, so a daemon that keeps one open fails the test.
    #[track_caller]
    pub fn of(command: &mut Command) -> Output {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait_with_output()));
        let Ok(output) = receiver.recv_timeout(PATIENCE) else {
            panic!("timed out running {:?} {:?}", command.get_program(), command.get_args());
        };
        let output = output.expect("read the command's output");
        Output {
            code: exit_code(output.status),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The standard output of a command that must have succeeded, without its final newlines.
    #[track_caller]
    pub fn success(mut self) -> String {
        assert_eq!(self.code, 0, "the command failed: {self:#?}");
        self.stdout.truncate(self.stdout.trim_end_matches('\n').len());
        self.stdout
    }

    /// The standard error of a command that must have exited with `code`.
    #[track_caller]
    pub fn failure(self, code: i32) -> String {
        assert_eq!(self.code, code, "wrong exit code: {self:#?}");
        self.stderr
    }
}

pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).expect("an exit or a signal")
}
