//! Running gh and git with a time limit, and with no way to ask anything.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use fleet::text::one_line;
use repo::worktree::{POLL, end_group};

use crate::{Error, Site};

pub const BRIEF: Duration = Duration::from_secs(60);
/// For a fetch, or a push with its hook.
pub const LONG: Duration = Duration::from_secs(15 * 60);
/// A hundred of the longest comments fit.
const MAX_OUTPUT: u64 = 32 << 20;
const COMPLAINT_CHARS: usize = 1000;

/// These would change what gh prints.
const UNSET: [&str; 4] = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"];
const QUIET: [(&str, &str); 6] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    stderr: String,
}

impl Ran {
    pub fn is_ok(&self) -> bool {
        self.code == Some(0)
    }

    /// The end of what it said was wrong, without git's hints.
    pub fn complaint(&self) -> String {
        let lines = self.stdout.lines().chain(self.stderr.lines()).filter(|it| !it.starts_with("hint:"));
        let said: Vec<char> = one_line(&lines.collect::<Vec<_>>().join(" ")).chars().collect();
        said[said.len().saturating_sub(COMPLAINT_CHARS)..].iter().collect()
    }
}

impl Site<'_> {
    pub(crate) fn run(
        &self,
        program: &str,
        args: &[&str],
        input: &str,
        limit: Duration,
    ) -> Result<Ran, Error> {
        let mut command = self.workshop.command(program, self.repo);
        UNSET.into_iter().for_each(|name| _ = command.env_remove(name));
        match finish(command.args(args).envs(QUIET), input, limit) {
            Ok(Some(ran)) => Ok(ran),
            Ok(None) => {
                Err(Error::Passing(format!("{program} did not finish within {} seconds", limit.as_secs())))
            }
            Err(_) if !self.repo.is_dir() => {
                Err(Error::Lasting(format!("{} is gone", one_line(&self.repo.to_string_lossy()))))
            }
            Err(why) if why.kind() == io::ErrorKind::NotFound && program == "gh" => Err(Error::NoGh),
            Err(why) => Err(Error::Lasting(format!("cannot run {program}: {why}"))),
        }
    }

    /// What a program on this machine printed, or `None` if it failed or printed nothing.
    pub(crate) fn ask(&self, program: &str, args: &[&str]) -> Option<String> {
        let ran = self.run(program, args, "", BRIEF).ok().filter(Ran::is_ok)?;
        Some(ran.stdout.trim().to_owned()).filter(|it| !it.is_empty())
    }

    /// For a git command that answers with its exit code.
    pub(crate) fn holds(&self, args: &[&str]) -> Result<bool, Error> {
        let ran = self.run("git", args, "", BRIEF)?;
        match ran.code {
            Some(0 | 1) => Ok(ran.is_ok()),
            _ => Err(Error::Lasting(format!("`git {}` failed: {}", args[0], ran.complaint()))),
        }
    }
}

/// `None` if it was ended for taking too long.
fn finish(command: &mut Command, input: &str, limit: Duration) -> io::Result<Option<Ran>> {
    // Not pipes, which an ssh that stays behind would hold open.
    let scratch = || tempfile::tempfile().map_err(io::Error::other);
    let (mut stdin, stdout, stderr) = (scratch()?, scratch()?, scratch()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // SAFETY: setsid is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let (mut child, deadline) = (command.spawn()?, Instant::now() + limit);
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(Ran { code: status.code(), stdout: text(stdout)?, stderr: text(stderr)? }));
        }
        std::thread::sleep(POLL);
    }
    end_group(&mut child);
    Ok(None)
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_ended_and_one_that_does_not_is_heard() {
        let sh = |script, limit| finish(Command::new("sh").args(["-c", script]), "in", limit).unwrap();
        assert!(sh("exec sleep 600", Duration::from_millis(20)).is_none());
        let ran = sh("cat; printf 'hint: no\\nbad\\033' >&2; exit 3", BRIEF).unwrap();
        assert_eq!((ran.code, ran.complaint().as_str()), (Some(3), "in bad\\u{1b}"));
    }
}
