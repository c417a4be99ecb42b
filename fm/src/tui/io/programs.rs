//! Running `fm` commands in the background, and a shell, an editor or an attachment in front.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::Sender;

use protocol::program::runnable;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use crate::attach::job;
use crate::editor;
use crate::tui::News;
use crate::tui::app::Event;
use crate::tui::view::{Foreground, Job, Owner, Printed};

/// Of more output than this, only the end is kept.
const MAX_OUTPUT: usize = 32 << 20;
const SHOWN: &str = r#""$@"; printf '\nEnter goes back to the board. '; read -r line"#;

/// The pid of the program that has the terminal, or 0.
static IN_FRONT: AtomicI32 = AtomicI32::new(0);

pub struct Programs {
    news: Sender<News>,
}

impl Programs {
    pub fn new(news: &Sender<News>) -> Programs {
        Programs { news: news.clone() }
    }

    pub fn start(&self, owner: Owner, mut job: Job) {
        let (mut command, news) = (fm(), self.news.clone());
        command.args(&job.args);
        std::thread::spawn(move || {
            std::thread::sleep(job.delay);
            let printed = match job.args.is_empty() {
                true => Ok(Printed { is_ok: true, ..Printed::default() }),
                false => run(command, job.input.take().unwrap_or_default()),
            };
            let printed = printed.unwrap_or_else(|error| Printed::failure(format!("cannot run fm: {error}")));
            news.send(News::App(Event::Done(owner, job.say, (job.digest)(printed)))).ok()
        });
    }

    /// Gives an edit's text as it was saved, and an attachment's last words.
    pub fn run_in_front(&self, program: &Foreground) -> Result<String, String> {
        let shell = |script: &str| {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", script, "fm"]);
            command
        };
        let outcome = match program {
            Foreground::Attach(id) => {
                match wait(fm().args(["attach", &id.to_string()]).stderr(Stdio::piped())) {
                    // With no word, it has only ended as its session did.
                    Ok((false, said)) if !said.is_empty() => Err(io::Error::other(Printed::words(&said))),
                    outcome => outcome.map(|(_, said)| said),
                }
            }
            Foreground::Fm(args) => match wait(fm().args(args).stderr(Stdio::piped())) {
                Ok((false, said)) => Err(io::Error::other(Printed::words(&said))),
                outcome => outcome.map(|_| String::new()),
            },
            Foreground::Shown(args) => wait(shell(SHOWN).arg(runnable()).args(args)).map(|_| String::new()),
            Foreground::Shell(dir) => wait(shell(r#"exec "${SHELL:-/bin/sh}""#).current_dir(dir)).map(|_| {
                job::return_to_front();
                String::new()
            }),
            Foreground::Editor(dir) => {
                wait(editor::command(".".as_ref()).current_dir(dir)).and_then(editor_outcome)
            }
            Foreground::Edit(text) => {
                tempfile::Builder::new().prefix("fm-").suffix(".md").tempfile().and_then(|file| {
                    std::fs::write(&file, text)?;
                    wait(&mut editor::command(file.path())).and_then(editor_outcome)?;
                    Ok(fleet::text::decode(&std::fs::read(&file)?).unwrap_or_else(|partly| partly))
                })
            }
        };
        match (outcome, program) {
            (Err(error), Foreground::Shell(dir) | Foreground::Editor(dir)) => {
                Err(format!("in {dir}: {error}"))
            }
            (outcome, _) => outcome.map_err(|error| error.to_string()),
        }
    }
}

/// The board's own version, even once another is installed.
fn fm() -> Command {
    let mut fm = Command::new(runnable());
    fm.arg0("fm").arg(crate::remote::BARE_IS_LOCAL);
    fm
}

fn editor_outcome((is_ok, _): (bool, String)) -> io::Result<String> {
    if is_ok { Ok(String::new()) } else { Err(io::Error::other(editor::FAILED)) }
}

/// Tells the program in front, if there is one, that it is losing the terminal.
pub fn hang_up_on_front() {
    let _ = Pid::from_raw(IN_FRONT.load(Ordering::SeqCst)).map(|pid| kill_process(pid, Signal::HUP));
}

/// Returns whether it succeeded, and its errors if those were piped. While it is suspended, so is the board.
fn wait(command: &mut Command) -> io::Result<(bool, String)> {
    let child = command.spawn()?;
    let (pid, options) =
        (Pid::from_child(&child), WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT);
    IN_FRONT.store(Pid::as_raw(Some(pid)), Ordering::SeqCst);
    job::deaf_to_keys(|| {
        while rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options))
            .is_ok_and(|status| status.is_some_and(|it| it.stopped()))
        {
            job::suspend();
            let _ = kill_process(pid, Signal::CONT);
        }
    });
    IN_FRONT.store(0, Ordering::SeqCst);
    child.wait_with_output().map(|it| (it.status.success(), String::from_utf8_lossy(&it.stderr).into_owned()))
}

fn run(mut command: Command, input: String) -> io::Result<Printed> {
    // SAFETY: setsid is safe between fork and exec. With no terminal, nothing that the command runs can ask on ours.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let ((out, is_cut), said) = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut it| it.write_all(input.as_bytes())));
        let said = scope.spawn(|| stderr.map(tail).unwrap_or_default().0);
        (stdout.map(tail).unwrap_or_default(), said.join().unwrap_or_default())
    });
    Ok(Printed { is_ok: child.wait()?.success(), out, is_cut, said: Printed::words(&said) })
}

/// With whether its start is missing.
fn tail(mut pipe: impl Read) -> (String, bool) {
    let (mut kept, mut buffer, mut is_cut) = (VecDeque::new(), [0; 16 * 1024], false);
    while let Ok(len @ 1..) = pipe.read(&mut buffer) {
        kept.extend(&buffer[..len]);
        is_cut |= kept.drain(..kept.len().saturating_sub(MAX_OUTPUT)).len() > 0;
    }
    (String::from_utf8_lossy(kept.make_contiguous()).into_owned(), is_cut)
}
