//! A host's side of a call: `fm call` runs the command as `fm called`, and frames what it prints.
//!
//! A call that acts has a record, named by its key and locked while it runs. Whoever finds the record empty runs the
//! command, and any later try is given what the record holds. Standard input is never in it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use anyhow::{Context, ensure};
use protocol::call::{Call, End, INPUT, INTERRUPT, Once, REMEMBERED, STDERR, STDOUT};
use protocol::frame::{self, Frames};
use protocol::paths::make_private;
use protocol::{Paths, frame::JSON};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::failure::Outcome;

pub const CALL: &str = "call";
pub const CALLED: &str = "called";

/// Only in a record: its first frame, and then the command's process group.
const CLAIM: u8 = 100;
const GROUP: u8 = 101;
const MAX_KEPT: usize = 256 << 10;
const MAX_RECORDS: usize = 20_000;
const FOLLOW_PACE: Duration = Duration::from_millis(50);

enum Event {
    Output(u8, Vec<u8>),
    Closed,
    Interrupt,
    HangUp,
}

pub fn call() -> Outcome {
    let mut frames = Frames::default();
    let call: Call = frame::json(&next(&mut frames, JSON)?)?;
    let input = next(&mut frames, INPUT)?;
    let (sender, events) = mpsc::sync_channel(4);
    let from_caller = sender.clone();
    std::thread::spawn(move || {
        while next(&mut frames, INTERRUPT).is_ok() && from_caller.send(Event::Interrupt).is_ok() {}
        from_caller.send(Event::HangUp).is_ok()
    });
    let claim = |once| claim(&Paths::from_env()?.state.join("calls"), once);
    let end = match call.once.map(claim).transpose() {
        Ok(Some(Claim::Taken(record))) => repeat(record, &events),
        Ok(Some(Claim::Forgotten)) => End::Unknown,
        Ok(Some(Claim::Ours(record))) => run(call, input, Some(record), sender, &events),
        Ok(None) => run(call, input, None, sender, &events),
        Err(error) => {
            send(STDERR, format!("fm: this was not run, as it cannot be recorded: {error:#}\n").as_bytes());
            End::Exited(1)
        }
    };
    send(JSON, &serde_json::to_vec(&end)?);
    Ok(ExitCode::SUCCESS)
}

/// Takes note of the caller, and returns the command line.
pub fn called(args: &[OsString]) -> anyhow::Result<Vec<OsString>> {
    let (caller, words) = args.split_first().context("this command is for fm's own use")?;
    let _ = super::CALLER.set(frame::json(caller.as_encoded_bytes())?);
    Ok(["fm".into()].into_iter().chain(words.iter().cloned()).collect())
}

fn next(frames: &mut Frames, wanted: u8) -> io::Result<Vec<u8>> {
    loop {
        match frames.take()? {
            Some((kind, payload)) if kind == wanted => return Ok(payload.to_vec()),
            Some(_) => return Err(ErrorKind::InvalidData.into()),
            None => frames.fill(rustix::stdio::stdin())?,
        }
    }
}

fn framed(kind: u8, payload: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::put(&mut bytes, kind, payload);
    bytes
}

/// If the caller is gone, reading finds that out.
fn send(kind: u8, payload: &[u8]) {
    let _ = crate::attach::write_all(&framed(kind, payload));
}

enum Claim {
    Ours(File),
    Taken(File),
    Forgotten,
}

fn claim(folder: &Path, Once { key, may_start, .. }: Once) -> anyhow::Result<Claim> {
    make_private(folder)?;
    let path = folder.join(format!("{key:032x}"));
    if !path.exists() {
        ensure!(
            sweep(folder)? < MAX_RECORDS,
            "{MAX_RECORDS} commands have come within an hour; wait a while"
        );
    }
    let mut record = File::options().read(true).append(true).create(true).mode(0o600).open(path)?;
    if record.try_lock().is_err() || record.metadata()?.len() > 0 {
        return Ok(Claim::Taken(record));
    }
    // Also with no right to start it, so that an earlier try that is slow to come never does.
    record.write_all(&framed(CLAIM, &[]))?;
    // The next try may come after this machine has lost power.
    record.sync_all()?;
    Ok(if may_start { Claim::Ours(record) } else { Claim::Forgotten })
}

/// Removes the records of calls that ended long ago, and counts the others.
fn sweep(folder: &Path) -> io::Result<usize> {
    let is_kept = |entry: &fs::DirEntry| {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        let has_ended = || File::open(entry.path()).is_ok_and(|it| it.try_lock().is_ok());
        !(age > Some(REMEMBERED) && has_ended() && fs::remove_file(entry.path()).is_ok())
    };
    Ok(fs::read_dir(folder)?.flatten().filter(is_kept).count())
}

fn run(
    call: Call,
    input: Vec<u8>,
    mut record: Option<File>,
    sender: SyncSender<Event>,
    events: &mpsc::Receiver<Event>,
) -> End {
    let mut keep =
        |kind, payload: &[u8]| record.as_mut().is_some_and(|it| it.write_all(&framed(kind, payload)).is_ok());
    let mut child = match spawn(&call) {
        Ok(child) => child,
        Err(error) => {
            send(STDERR, format!("fm: cannot run the command: {error}\n").as_bytes());
            return End::Exited(1);
        }
    };
    let group = Pid::from_child(&child);
    keep(GROUP, &child.id().to_le_bytes());
    let stdin = child.stdin.take();
    std::thread::spawn(move || stdin.map(|mut it| it.write_all(&input)));
    child.stdout.take().into_iter().for_each(|it| read(STDOUT, it, sender.clone()));
    child.stderr.take().into_iter().for_each(|it| read(STDERR, it, sender.clone()));

    let (mut open, mut size, mut is_whole) = (2, 0, true);
    let prints_secret = call.once.is_some_and(|it| it.prints_secret);
    while let Some(event) = (open > 0).then(|| events.recv().ok()).flatten() {
        match event {
            Event::Output(kind, bytes) => {
                size += bytes.len();
                let is_secret = prints_secret && kind == STDOUT;
                is_whole &= !is_secret && size <= MAX_KEPT && keep(kind, &bytes);
                send(kind, &bytes);
            }
            Event::Closed => open -= 1,
            Event::HangUp if call.once.is_some() => {}
            Event::HangUp | Event::Interrupt => drop(kill_process_group(group, Signal::TERM)),
        }
    }
    let Ok(status) = child.wait() else { return End::Unknown };
    let status = status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8;
    let kept = if is_whole { End::Exited(status) } else { End::ExitedUnheard(status) };
    keep(JSON, &serde_json::to_vec(&kept).unwrap_or_default());
    End::Exited(status)
}

fn spawn(call: &Call) -> io::Result<std::process::Child> {
    let fm = protocol::program::runnable();
    let mut command = Command::new(&fm);
    command.arg(CALLED).arg(serde_json::to_string(&call.caller)?);
    if call.in_session {
        command.args(["run", "--"]).arg(fm).arg("--host=local");
    }
    command.args(call.args.iter().map(|it| &**it)).envs(call.env.iter().cloned()).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

fn read(kind: u8, mut pipe: impl Read + Send + 'static, sender: SyncSender<Event>) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(len @ 1..) = pipe.read(&mut buffer) {
            let _ = sender.send(Event::Output(kind, buffer[..len].to_vec()));
        }
        sender.send(Event::Closed).is_ok()
    });
}

/// Sends what the first try has printed, and follows it to its end.
fn repeat(record: File, events: &mpsc::Receiver<Event>) -> End {
    let (mut frames, mut group) = (Frames::default(), None);
    loop {
        let is_running = record.try_lock().is_err();
        while frames.fill(&record).is_ok() {}
        while let Ok(Some((kind, payload))) = frames.take() {
            match kind {
                JSON => return frame::json(payload).unwrap_or(End::Unknown),
                GROUP => group = payload.try_into().ok().map(i32::from_le_bytes).and_then(Pid::from_raw),
                CLAIM => {}
                _ => send(kind, payload),
            }
        }
        match is_running.then(|| events.recv_timeout(FOLLOW_PACE)) {
            None | Some(Ok(Event::HangUp)) => return End::Unknown,
            Some(Ok(Event::Interrupt)) => drop(group.map(|it| kill_process_group(it, Signal::TERM))),
            Some(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_claimed_once_and_old_records_go() {
        let folder = tempfile::tempdir().unwrap();
        let claim =
            |key, may_start| claim(folder.path(), Once { key, may_start, prints_secret: false }).unwrap();
        let age = |it: &File| it.set_modified(std::time::SystemTime::now() - 2 * REMEMBERED).unwrap();
        let Claim::Ours(running) = claim(1, true) else { panic!("it is new") };
        assert!(matches!(claim(1, true), Claim::Taken(_)));
        assert!(matches!(claim(2, false), Claim::Forgotten));
        let Claim::Taken(ended) = claim(2, true) else { panic!("it is barred") };
        age(&running);
        age(&ended);
        ended.unlock().unwrap();
        assert_eq!(sweep(folder.path()).unwrap(), 1);
        assert!(matches!(claim(1, true), Claim::Taken(_)));
    }
}
