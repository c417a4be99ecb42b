//! Following a host's sessions, for as long as its link is up.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use fleet::host::backoff;
use fleet::host::fault::Fault;
use protocol::handshake::{PROTOCOL, Welcome};
use protocol::hosts::Service;
use protocol::watch::Update;
use protocol::{Request, Response, client, frame};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, timeout};

use super::{Line, Link};
use crate::tunnels::Stream;

/// After this much, or this long, all is asked for afresh. That bounds what a host can make us keep, and drops what
/// has ended there.
const MAX_BYTES: usize = MAX_MB << 20;
/// Also of one update, as what all hosts have said has to fit into one answer to a client.
const MAX_MB: usize = 8;
const MAX_AGE: Duration = Duration::from_hours(12);
/// A server that has crashed is back sooner than this many tries take.
const TRIES: u32 = 2;

/// Returns only if the link is of no use.
pub async fn follow(link: &Rc<Link>, line: &Line) -> Fault {
    let mut failures = 0;
    loop {
        let mut is_whole = true;
        match mirror(link, line, &mut is_whole).await {
            Ok(Some(fault)) => return fault,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Fault::Garbled,
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Fault::Broke(format!(
                    "what it says of its sessions is over {MAX_MB} MB; run `fm gc` or `fm rm` there"
                ));
            }
            Ok(None) | Err(_) => failures = if is_whole { failures + 1 } else { 0 },
        }
        // The person has stopped it, so it is not started for them.
        if failures == TRIES {
            let problems = Some(vec!["its deckd is not running".to_owned()]);
            take(link, line, Update { problems, ..Update::default() }, true).await;
        }
        let _ = timeout(backoff(failures), line.ran.notified()).await;
    }
}

async fn mirror(link: &Rc<Link>, line: &Line, is_whole: &mut bool) -> io::Result<Option<Fault>> {
    let (mut stream, began, mut bytes) = (line.open(Some(&Service::Deckd)).await?, Instant::now(), 0);
    stream.write_all(&client::opening(&Request::Mirror)).await?;
    let welcome: Welcome = receive(&mut stream, &mut bytes).await?;
    if welcome.protocol != PROTOCOL {
        // The next greeting says which side to update.
        return Ok(Some(Fault::Broke("its deckd has changed its version".into())));
    } else if link.shared.is_own(&welcome) {
        return Ok(Some(Fault::Itself));
    }
    while *is_whole || bytes < MAX_BYTES && began.elapsed() < MAX_AGE {
        let Response::Update(update) = receive(&mut stream, &mut bytes).await? else {
            return Ok(Some(Fault::Garbled));
        };
        take(link, line, *update, std::mem::take(is_whole)).await;
    }
    Ok(None)
}

/// It waits for the core, so that a host can fill no queue.
async fn take(link: &Rc<Link>, line: &Line, update: Update, is_whole: bool) {
    link.ask(move |core, name| core.host_says(name, update, is_whole)).await;
    line.is_mirrored.set(true);
    link.regain(line);
}

async fn receive<T: DeserializeOwned>(stream: &mut Stream, count: &mut usize) -> io::Result<T> {
    let mut header = [0; frame::HEADER];
    stream.read_exact(&mut header).await?;
    let len = Some(frame::payload_len(header)?).filter(|&len| len <= MAX_BYTES);
    let mut payload = vec![0; len.ok_or(io::ErrorKind::FileTooLarge)?];
    *count += stream.read_exact(&mut payload).await?;
    frame::json(&payload)
}
