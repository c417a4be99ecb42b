//! The hook that offers deckd a request, and waits to carry its answer. Hooks of one version talk to a deckd
//! of another, so these messages only ever gain fields.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use fleet::SessionId;
use fleet::request::Call;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::frame::{self, Frames};
use crate::handshake::Welcome;
use crate::{Paths, client, socket};

/// A larger call is answered in its terminal.
pub const MAX_CALL_BYTES: usize = 8 << 20;
/// A deckd that has not taken the offer by then is not waited for.
const FIRST_PATIENCE: Duration = Duration::from_millis(500);
/// How long one that had taken it may take to come back from a crash.
const CRASH_PATIENCE: Duration = Duration::from_secs(30);
/// An offer that itself crashes deckd must not do so for ever.
const MAX_OFFERS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// `None` for a plain `claude`.
    pub session: Option<SessionId>,
    pub pid: Option<u32>,
    pub conversation: String,
    pub call: Call,
    /// It has been told to stay, by an earlier server.
    pub is_staying: bool,
}

/// From deckd.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Wait this long, or for as long as it takes.
    Stay(Option<Duration>),
    /// Print this, if anything, and exit.
    Leave(Option<Value>),
}

/// From the hook, once it has done as it was told.
#[derive(Debug, Serialize, Deserialize)]
pub struct Obeyed {}

/// Makes the offer, again after each crash, and returns once the answer is printed or none will come.
pub fn make(paths: &Paths, mut offer: Offer, out: &mut impl Write) {
    let mut deadline = Some(Instant::now() + FIRST_PATIENCE);
    for _ in 0..MAX_OFFERS {
        let Ok(stream) = client::connect(paths) else { return };
        match converse(&stream, &offer, &mut deadline, out) {
            Err(error) if client::is_lost(&error) => offer.is_staying |= deadline.is_none(),
            _ => return,
        }
        deadline = deadline.or(Some(Instant::now() + CRASH_PATIENCE));
    }
}

fn converse(
    mut stream: &UnixStream,
    offer: &Offer,
    deadline: &mut Option<Instant>,
    out: &mut impl Write,
) -> io::Result<()> {
    // A timeout of zero is an error, which is what it should be.
    let left = |deadline: &Option<Instant>| deadline.map(|at| at.saturating_duration_since(Instant::now()));
    let (mut frames, mut obeyed) = (Frames::default(), Vec::new());
    frame::put_json(&mut obeyed, &Obeyed {});
    socket::set_write_timeout(stream, left(deadline))?;
    socket::set_read_timeout(stream, left(deadline))?;
    stream.write_all(&client::hello(None, Some(Box::new(offer.clone()))))?;
    client::receive::<Welcome>(stream, &mut frames)?;
    loop {
        socket::set_read_timeout(stream, left(deadline))?;
        match client::receive(stream, &mut frames)? {
            Order::Stay(time) => *deadline = time.map(|time| Instant::now() + time),
            Order::Leave(None) => return Ok(()),
            Order::Leave(Some(decision)) => {
                writeln!(out, "{decision}").and_then(|()| out.flush()).map_err(io::Error::other)?;
                return stream.write_all(&obeyed).or(Ok(()));
            }
        }
        stream.write_all(&obeyed)?;
    }
}
