//! `fm gated`, which deckd starts as a session to run a command that the person has confirmed. It reads the
//! secrets, keeps the time and masks the output by itself, so deckd sees no value and need not stay up.

mod mask;
mod tree;

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use fleet::vault::Outcome;
use protocol::vault::job::{Job, Masked, Ticket, stamp};
use protocol::vault::sinks;
use rustix::process::Signal;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use self::mask::{Forms, Masker};
use crate::failure::{self, print, say, usage};

/// How long the last output may take, if a process that cannot be ended still has the pipes.
const DRAIN: Duration = Duration::from_secs(10);

pub fn run(args: &[OsString]) -> failure::Outcome {
    let job = Job::from_args(args).ok_or(usage("only deckd runs `fm gated`, for a lead's gated_run"))?;
    let ticket = Ticket::of(&job.state, job.session);
    let (ends, ended) = mpsc::channel();
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP])?;
    let interrupts = ends.clone();
    thread::spawn(move || {
        for signal in signals.forever().filter(|&it| it != SIGTSTP) {
            let passed_on = if signal == SIGINT { Signal::INT } else { Signal::TERM };
            let _ = interrupts.send((Outcome::Interrupted, passed_on));
        }
    });

    ticket.claim().context("this command has been started or given up already")?;
    let (is_copying, copied) = mpsc::channel::<()>();
    let started = start(&job, is_copying);
    let command = started.as_ref().ok().copied();
    let (outcome, signal) = match started {
        Ok(pid) => {
            thread::spawn(move || tree::reap(pid, |outcome| drop(ends.send((outcome, Signal::TERM)))));
            let limit = Duration::from_secs(job.seconds.into());
            ended.recv_timeout(limit).unwrap_or((Outcome::TimedOut, Signal::TERM))
        }
        Err(why) => (Outcome::NotRun(format!("{why:#}")), Signal::TERM),
    };
    let told = ticket.tell(&outcome);
    tree::end(command, job.session, signal);
    let _ = copied.recv_timeout(DRAIN);
    told.context("cannot record the command's outcome")?;
    Ok(ExitCode::from(match outcome {
        Outcome::Ran(status) => status as u8,
        Outcome::TimedOut => 124,
        Outcome::Interrupted => 130,
        Outcome::NotRun(_) | Outcome::Unknown => {
            say(format_args!("the command {}", outcome.words()));
            126
        }
    }))
}

/// Returns its pid. `is_copying` is dropped when all its output has been passed on.
fn start(job: &Job, is_copying: mpsc::Sender<()>) -> anyhow::Result<u32> {
    ensure!(stamp(&job.program) == job.stamp, "{} has changed since it was asked for", job.program.display());
    ensure!(std::env::current_dir()? == job.cwd, "{} has become a link", job.cwd.display());
    let (name, args) = job.argv.split_first().context("it has no program")?;
    let (mut command, mut values) = (Command::new(&job.program), Vec::new());
    for Masked { key, sink, names } in &job.secrets {
        let value = sinks::read(&job.state, sink).with_context(|| {
            format!("the secret {key} could not be masked, as {} cannot be read", sink.place())
        })?;
        ensure!(value.is_some() || names.is_empty(), "the secret {key} is no longer in {}", sink.place());
        command.envs(names.iter().filter_map(|name| Some((name, value.as_ref()?.expose()))));
        values.extend(value);
    }
    let forms = Arc::new(Forms::of(values.iter().map(|it| it.expose()))?);

    command.arg0(name).args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        tree::spawn(&mut command).with_context(|| format!("cannot start {}", job.program.display()))?;
    let stdout = child.stdout.take().map(|it| Box::new(it) as Box<dyn Read + Send>);
    for stream in stdout.into_iter().chain(child.stderr.take().map(|it| Box::new(it) as _)) {
        let (forms, is_copying) = (forms.clone(), is_copying.clone());
        thread::spawn(move || {
            copy(stream, Masker::new(&forms));
            drop(is_copying);
        });
    }
    Ok(child.id())
}

/// A terminal that has gone is no reason to break the command's pipe.
fn copy(mut stream: impl Read, mut masker: Masker) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match stream.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return drop(print(masker.finish())),
            Ok(count) => drop(print(masker.push(&buffer[..count]))),
        }
    }
}
