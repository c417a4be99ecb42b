//! A connection to deckd that is made again whenever it is lost, and that its owner never waits for.

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use protocol::client::Connection;
use protocol::{Paths, Request, frame};
use serde::Serialize;

use crate::tui::News;

const RETRY: Duration = Duration::from_millis(500);

pub struct Link {
    pub number: u64,
    orders: Sender<Order>,
}

enum Order {
    Write(Vec<u8>),
    Use(Option<UnixStream>),
    Close,
}

impl Link {
    pub fn open(paths: &Paths, request: Request, news: &Sender<News>) -> Link {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (number, (orders, taken)) = (COUNT.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        let (paths, writer, news) = (paths.clone(), orders.clone(), news.clone());
        thread::spawn(move || read(&paths, request, &writer, |it| news.send(News::Link(number, it)).ok()));
        thread::spawn(move || write(&taken));
        Link { number, orders }
    }

    /// At most once. While the link is down, it waits.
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
    mut request: Request,
    writer: &Sender<Order>,
    tell: impl Fn(Result<protocol::Response, String>) -> Option<()>,
) -> Option<()> {
    loop {
        let began = Instant::now();
        let why = match Connection::request(paths, &request) {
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

fn write(orders: &Receiver<Order>) {
    let (mut stream, mut unsent, mut is_closed) = (None, Vec::new(), false);
    for order in orders {
        let is_last_chance = is_closed && matches!(order, Order::Use(_));
        match order {
            Order::Write(bytes) => unsent.extend(bytes),
            Order::Use(new) => stream = new,
            Order::Close => is_closed = true,
        }
        if let Some(stream) = &mut stream {
            let _ = stream.write_all(&std::mem::take(&mut unsent));
        }
        // Keys that were typed before the connection was made get one try.
        if is_last_chance || is_closed && unsent.is_empty() {
            break;
        }
    }
    // deckd hangs up in turn, once it has read all. It would not read on after a failed write.
    stream.inspect(|stream| drop(stream.shutdown(Shutdown::Write)));
}
