//! `fm bridge`: the far end of a link, on standard input and output. It only answers; it asks nothing of the
//! machine that called.

use std::cell::RefCell;
use std::future::poll_fn;
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::rc::Rc;
use std::time::{Duration, Instant};

use protocol::client::{self, Connection};
use protocol::handshake::{PROTOCOL, VERSION};
use protocol::hosts::Service;
use protocol::{Paths, Request, frame};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::timeout;
use tokio_util::compat::FuturesAsyncReadCompatExt;

use crate::os;
use crate::server::login_shell::{self, Environment};
use crate::tunnels::{self, BRIDGE_PATIENCE, GREETING_MARK, Greeting, HEARTBEAT, Stream};

/// A login shell can take a second, so what it gave is used for this long.
const ENVIRONMENT_LIFE: Duration = Duration::from_secs(300);

struct Bridge {
    paths: Paths,
    /// By its path, so that an upgrade takes effect on a link that is up.
    fm: PathBuf,
    environment: RefCell<Option<(Instant, Environment)>>,
}

pub fn bridge(paths: Paths) -> anyhow::Result<()> {
    let problem = reach_deckd(&paths).err().map(|why| format!("{why:#}"));
    let greeting = Greeting { protocol: PROTOCOL, version: VERSION.to_owned(), problem };
    writeln!(io::stdout(), "\n{GREETING_MARK}{}", serde_json::to_string(&greeting)?)?;
    let bridge = Rc::new(Bridge { paths, fm: protocol::program::installed()?, environment: None.into() });
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default())?;
    let outcome = runtime.block_on(serve(bridge));
    runtime.shutdown_background();
    Ok(outcome?)
}

fn reach_deckd(paths: &Paths) -> anyhow::Result<()> {
    crate::start(paths)?;
    Ok(Connection::request(paths, &Request::Status).map(drop)?)
}

async fn serve(bridge: Rc<Bridge>) -> io::Result<()> {
    let unblocked = |fd: &dyn AsFd| -> io::Result<OwnedFd> {
        rustix::io::ioctl_fionbio(fd.as_fd(), true)?;
        fd.as_fd().try_clone_to_owned()
    };
    // Unchecked, as sshd may give sockets.
    let stdio = tokio::io::join(
        pipe::Receiver::from_owned_fd_unchecked(unblocked(&io::stdin())?)?,
        pipe::Sender::from_owned_fd_unchecked(unblocked(&io::stdout())?)?,
    );
    let (mut link, heard) = tunnels::multiplex(stdio, yamux::Mode::Server);
    loop {
        let stream = tokio::select! {
            biased;
            () = heard.silence(BRIDGE_PATIENCE) => return Ok(()),
            stream = poll_fn(|context| link.poll_next_inbound(context)) => stream,
        };
        let Some(Ok(stream)) = stream else { return Ok(()) };
        spawn_local(bridge.clone().take(stream.compat()));
    }
}

impl Bridge {
    async fn take(self: Rc<Self>, stream: Stream) -> io::Result<()> {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        (&mut stream).take(frame::MAX_PAYLOAD as u64).read_until(b'\n', &mut line).await?;
        let service = match frame::json(&line)? {
            None => return answer_heartbeats(stream).await,
            Some(Service::Deckd) => client::connect(&self.paths).map_err(io::Error::other)?,
            Some(Service::Program(args)) => self.run(args).await?,
        };
        service.set_nonblocking(true)?;
        tunnels::splice(stream, tokio::net::UnixStream::from_std(service)?).await;
        Ok(())
    }

    async fn run(&self, args: Vec<String>) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let fm = if self.fm.exists() { self.fm.clone() } else { protocol::program::runnable() };
        let mut command = tokio::process::Command::new(fm);
        command.args(args).envs(self.environment().await?);
        command.current_dir(os::home_or_root());
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).stderr(Stdio::null());
        os::leave_terminal(command.as_std_mut());
        let mut child = command.spawn()?;
        spawn_local(async move { child.wait().await });
        Ok(ours)
    }

    async fn environment(&self) -> io::Result<Environment> {
        if let Some((_, known)) =
            self.environment.borrow().as_ref().filter(|it| it.0.elapsed() < ENVIRONMENT_LIFE)
        {
            return Ok(known.clone());
        }
        let environment = spawn_blocking(login_shell::additions).await?;
        self.environment.replace(Some((Instant::now(), environment.clone())));
        Ok(environment)
    }
}

/// It also beats unasked, since the other end's may be stuck behind what that is sending.
async fn answer_heartbeats(mut stream: BufReader<Stream>) -> io::Result<()> {
    loop {
        stream.write_u8(0).await?;
        timeout(HEARTBEAT + HEARTBEAT / 5, stream.read_u8()).await.unwrap_or(Ok(0))?;
    }
}
