//! Running a host's command, as far as the bridge's greeting.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use fleet::host::fault::Fault;
use fleet::text::{one_line, shorten};
use protocol::handshake::{PROTOCOL, VERSION};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::watch;
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::Link;
use crate::tunnels::{GREETING_MARK, Greeting};

/// Of what a login prints before the greeting.
const MAX_NOISE: u64 = 1 << 20;
/// Of the command's errors, the end is kept.
const MAX_ERRORS: usize = 2048;
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

pub type Pipe = BufReader<tokio::net::UnixStream>;

/// Dropping it ends the command.
pub struct Call {
    child: Child,
    pipe: Option<Pipe>,
    errors: watch::Receiver<Vec<u8>>,
}

impl Call {
    pub async fn make(link: &Rc<Link>) -> Result<Call, Fault> {
        let ssh_agent = link.ask(|core, _| core.last_ssh_agent()).await.flatten();
        let words = link.host.borrow().bridge_command();
        let spawn = || -> io::Result<Call> {
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).envs(link.env.iter().cloned()).env("SSH_ASKPASS_REQUIRE", "never");
            command.envs(ssh_agent.map(|it| ("SSH_AUTH_SOCK", it))).process_group(0);
            command.current_dir(crate::os::home_or_root());
            command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
            let (mut child, (kept, errors)) =
                (command.stderr(Stdio::piped()).spawn()?, watch::channel(Vec::new()));
            spawn_local(keep_end(child.stderr.take(), kept));
            ours.set_nonblocking(true)?;
            Ok(Call { child, pipe: Some(BufReader::new(tokio::net::UnixStream::from_std(ours)?)), errors })
        };
        spawn().map_err(|error| Fault::NoCommand(error.to_string()))
    }

    /// The host's version, and the link.
    pub async fn greeting(&mut self) -> Result<(String, Pipe), Fault> {
        let mut pipe = self.pipe.take().ok_or(Fault::Silent)?;
        let Some(Greeting { protocol, version, problem }) = find_greeting(&mut pipe).await else {
            drop(pipe);
            let (status, errors) = self.last_words().await;
            return Err(Fault::of_exit(status, &errors));
        };
        let version = shorten(&one_line(&version), 40);
        match problem {
            _ if protocol != PROTOCOL => Err(Fault::Version {
                is_older: protocol < PROTOCOL,
                both: format!(
                    "{version} (protocol {protocol}) there and {VERSION} (protocol {PROTOCOL}) here"
                ),
            }),
            Some(problem) => Err(Fault::Deckd(problem)),
            None => Ok((version, pipe)),
        }
    }

    /// The exit status and the errors of a command that is ending.
    pub async fn last_words(&mut self) -> (Option<i32>, String) {
        let _ = timeout(EXIT_PATIENCE, self.errors.wait_for(|_| false)).await;
        let status = timeout(EXIT_PATIENCE, self.child.wait()).await.ok().and_then(|it| it.ok()?.code());
        (status, String::from_utf8_lossy(&self.errors.borrow()).into_owned())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        // With a ProxyCommand. There is an id only until the command has been waited for.
        let _ =
            self.child.id().and_then(|id| kill_process_group(Pid::from_raw(id as i32)?, Signal::KILL).ok());
    }
}

async fn find_greeting(pipe: &mut Pipe) -> Option<Greeting> {
    let mut lines = pipe.take(MAX_NOISE).split(b'\n');
    loop {
        if let Some(json) = lines.next_segment().await.ok()??.strip_prefix(GREETING_MARK.as_bytes()) {
            return serde_json::from_slice(json).ok();
        }
    }
}

async fn keep_end(errors: Option<ChildStderr>, kept: watch::Sender<Vec<u8>>) -> Option<()> {
    let (mut errors, mut buffer) = (errors?, [0; 512]);
    loop {
        let len = errors.read(&mut buffer).await.ok().filter(|&len| len > 0)?;
        kept.send_modify(|kept| {
            kept.extend(&buffer[..len]);
            kept.drain(..kept.len().saturating_sub(MAX_ERRORS));
        });
    }
}
