//! A connection to a deckd, ours or a host's, that is made again whenever it is lost, and that its owner never waits for.

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fleet::HostId;
use protocol::client::Connection;
use protocol::{Paths, Request, frame};
use serde::Serialize;

use crate::tui::News;

const RETRY: Duration = Duration::from_millis(500);
/// Keys for a host wait no longer than this for their link to be made.
const FRESH: Duration = Duration::from_secs(2);
/// Between two of a host's messages, so that it cannot flood the board.
const BREATH: Duration = Duration::from_millis(5);

pub struct Link {
    pub number: u64,
    orders: Sender<Order>,
    /// The reader knows by it whether anybody listens.
    _owner: Arc<()>,
}

enum Order {
    Write(Vec<u8>),
    Use(Option<UnixStream>),
    Close,
}

impl Link {
    pub fn open(paths: &Paths, host: HostId, request: Request, news: &Sender<News>) -> Link {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (number, (orders, taken)) = (COUNT.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        let (paths, writer, news) = (paths.clone(), orders.clone(), news.clone());
        let (owner, may_spoil) =
            (Arc::new(()), !host.is_local() && matches!(request, Request::Attach { .. }));
        let listener = Arc::downgrade(&owner);
        let tell = move |heard| {
            // A host may never hang up.
            (host.is_local() || listener.strong_count() > 0).then_some(())?;
            news.send(News::Link(number, heard)).ok()?;
            thread::sleep(if host.is_local() { Duration::ZERO } else { BREATH });
            Some(())
        };
        thread::spawn(move || read(&paths, host, request, &writer, tell));
        thread::spawn(move || write(&taken, may_spoil));
        Link { number, orders, _owner: owner }
    }

    /// At most once. While the link is down it waits, unless it is keys for a host.
    pub fn send(&self, message: &impl Serialize) {
        let mut bytes = Vec::new();
        frame::put_json(&mut bytes, message);
        let _ = self.orders.send(Order::Write(bytes));
    }

    pub fn close(&self) {
        let _ = self.orders.send(Order::Close);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}

/// Ends once the writer has.
fn read(
    paths: &Paths,
    host: HostId,
    mut request: Request,
    writer: &Sender<Order>,
    tell: impl Fn(Result<protocol::Response, String>) -> Option<()>,
) -> Option<()> {
    loop {
        let began = Instant::now();
        let why = match Connection::request_at(paths, host.name(), &request) {
            Ok(mut connection) => {
                writer.send(Order::Use(connection.stream.try_clone().ok())).ok()?;
                while let Ok(response) = connection.receive() {
                    tell(Ok(response))?;
                }
                "deckd has hung up".to_owned()
            }
            Err(error) => error.to_string(),
        };
        writer.send(Order::Use(None)).ok()?;
        tell(Err(why))?;
        // Only the person's first choice may resume a parked session.
        if let Request::Attach { attach, .. } = &mut request {
            attach.again = true;
        }
        thread::sleep(RETRY.saturating_sub(began.elapsed()));
        writer.send(Order::Use(None)).ok()?;
    }
}

/// What `may_spoil` goes only by the first connection or by one that stands, and only while it is fresh.
fn write(orders: &Receiver<Order>, may_spoil: bool) {
    let (mut stream, mut unsent, mut is_closed) = (None, Vec::new(), false);
    let began = Instant::now();
    let mut fresh_until = began + FRESH;
    for order in orders {
        let (is_last_chance, is_closing) =
            (is_closed && matches!(order, Order::Use(_)), matches!(order, Order::Close));
        match order {
            Order::Write(bytes) => unsent.extend(bytes),
            Order::Use(new) => {
                if may_spoil && (new.is_none() || Instant::now() >= fresh_until) {
                    unsent.clear();
                }
                (stream, fresh_until) = (new, Instant::now());
            }
            Order::Close => is_closed = true,
        }
        if let Some(stream) = &mut stream {
            let mut bytes = Vec::new();
            // By this the host drops what a frozen link has held up.
            if may_spoil && !is_closing {
                frame::put(&mut bytes, frame::STAMP, &(began.elapsed().as_millis() as i64).to_le_bytes());
            }
            bytes.append(&mut unsent);
            let _ = stream.write_all(&bytes);
        }
        // Keys that were typed before the connection was made get one try.
        if is_last_chance || is_closed && unsent.is_empty() {
            break;
        }
    }
    // deckd hangs up in turn, once it has read all. It would not read on after a failed write.
    stream.inspect(|stream| drop(stream.shutdown(Shutdown::Write)));
}
