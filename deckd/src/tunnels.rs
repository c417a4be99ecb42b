//! What both ends of a link between two machines share. The bridge prints its greeting, and the rest is yamux:
//! one stream for heartbeats, and one for each tunnel, which starts with a line that names its service.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufStream, copy, sink, split};
use tokio::time::{Instant, sleep_until};
use tokio_util::compat::{Compat, TokioAsyncReadCompatExt};
use tokio_util::io::InspectReader;

/// Sets the greeting apart from whatever a login prints.
pub const GREETING_MARK: &str = "fm-bridge ";
pub const HEARTBEAT: Duration = Duration::from_secs(5);
/// The bridge leaves after this much silence. That is before deckd gives a link up, so that nothing which was
/// sent on it can arrive after that.
pub const BRIDGE_PATIENCE: Duration = Duration::from_secs(15);
pub const LINK_PATIENCE: Duration = Duration::from_secs(20);
/// At once, on one link.
pub const MAX_TUNNELS: usize = 200;
const MAX_STREAMS: usize = 256;

/// Read by other versions, so it only ever gains fields.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub protocol: u32,
    pub version: String,
    /// Why its deckd cannot be used.
    pub problem: Option<String>,
}

pub type Stream = Compat<yamux::Stream>;

/// When the other end last sent anything. A heartbeat can be stuck behind other data on a slow link.
#[derive(Clone)]
pub struct Heard(Rc<Cell<(Instant, Timestamp)>>);

impl Heard {
    pub fn at(&self) -> Instant {
        self.0.get().0
    }

    /// By the clock that goes on while this machine sleeps.
    pub fn when(&self) -> Timestamp {
        self.0.get().1
    }

    /// Returns once nothing has come for this long.
    pub async fn silence(&self, time: Duration) {
        while self.at().elapsed() < time {
            sleep_until(self.at() + time).await;
        }
    }
}

pub trait Duplex: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Duplex for T {}

pub fn multiplex<T: Duplex>(
    pipe: T,
    mode: yamux::Mode,
) -> (yamux::Connection<Compat<impl Duplex + use<T>>>, Heard) {
    let now = || (Instant::now(), Timestamp::now());
    let heard = Heard(Rc::new(now().into()));
    let (noted, mut config) = (heard.clone(), yamux::Config::default());
    // No window grows, so a flood holds a key up by 256 KB at most.
    config
        .set_max_num_streams(MAX_STREAMS)
        .set_max_connection_receive_window(Some(MAX_STREAMS * yamux::DEFAULT_CREDIT as usize));
    let note = move |bytes: &[u8]| {
        if !bytes.is_empty() {
            noted.0.set(now());
        }
    };
    // Buffered, so that a frame's header and body leave in one packet.
    let pipe = BufStream::new(InspectReader::new(pipe, note));
    (yamux::Connection::new(pipe.compat(), config, mode), heard)
}

/// Passes bytes both ways until `answerer` has said all, even if it stopped listening before that.
pub async fn splice(asker: impl Duplex, answerer: impl Duplex) {
    let ((asked, to_asker), (answered, to_answerer)) = (split(asker), split(answerer));
    let asking = async {
        pass(asked, to_answerer).await;
        std::future::pending().await
    };
    tokio::select! {
        biased;
        () = asking => {}
        () = pass(answered, to_asker) => {}
    }
}

async fn pass(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) {
    // yamux does not tell a writer that its reader has gone, so what it still says has to be taken.
    if copy(&mut from, &mut to).await.is_err() {
        let _ = to.shutdown().await;
        let _ = copy(&mut from, &mut sink()).await;
    }
    let _ = to.shutdown().await;
}
