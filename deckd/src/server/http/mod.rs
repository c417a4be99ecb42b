//! The port for webhooks and MCP. It has a thread of its own, which reads each request and checks its secret and its
//! rate, so that only what passes both reaches the core.

mod client;
mod hook;
mod keys;

use std::cell::Cell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use fleet::web::HookId;
use fleet::web::delivery::Delivery;
use fleet::web::tools::Call;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{sleep, timeout};

pub use self::client::Client;
pub use self::keys::{HookKey, SharedKeys, TokenKey, digest, new_secret};

const MAX_CONNECTIONS: usize = 64;
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_BODY_BYTES: usize = 1 << 20;
const HEAD_PATIENCE: Duration = Duration::from_secs(5);
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const CONNECTION_PATIENCE: Duration = Duration::from_secs(60);
const LINGER: Duration = Duration::from_secs(1);

/// What the core is asked. It drops the sender if it cannot take this now.
pub enum Job {
    Deliver(HookId, Delivery, oneshot::Sender<Reply>),
    /// With the key of the token.
    Call(u64, Call, oneshot::Sender<Result<Value, String>>),
}

/// A null body is none.
pub struct Reply(pub StatusCode, pub Value);

impl Reply {
    pub fn refusal(status: StatusCode, why: &str) -> Reply {
        Reply(status, json!({"result": "refused", "why": why}))
    }

    /// The same whether or not there is such a webhook.
    pub fn unauthorized() -> Reply {
        Reply::refusal(StatusCode::UNAUTHORIZED, "the address, signature or token is wrong")
    }

    pub fn unavailable() -> Reply {
        Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, "deckd cannot take this now; send it again")
    }

    fn too_many() -> Reply {
        Reply::refusal(
            StatusCode::TOO_MANY_REQUESTS,
            "over the limit of two requests a second; send it later",
        )
    }

    fn into_response(self) -> hyper::Response<Full<Bytes>> {
        let body = if self.1.is_null() { String::new() } else { format!("{}\n", self.1) };
        let more = match self.0 {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::METHOD_NOT_ALLOWED => Some((header::ALLOW, "POST")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, "5"))
            }
            _ => None,
        };
        let kind = (!body.is_empty()).then_some((header::CONTENT_TYPE, "application/json"));
        let mut response = hyper::Response::new(body.into());
        *response.status_mut() = self.0;
        let headers = kind.into_iter().chain(more).map(|(name, it)| (name, HeaderValue::from_static(it)));
        response.headers_mut().extend(headers);
        response
    }
}

/// It listens until it is dropped.
pub struct Port {
    pub at: SocketAddr,
    socket: std::net::TcpListener,
    _open: oneshot::Sender<()>,
}

impl Port {
    pub fn open(at: SocketAddr, keys: SharedKeys, jobs: mpsc::UnboundedSender<Job>) -> io::Result<Port> {
        let socket = std::net::TcpListener::bind(at)?;
        socket.set_nonblocking(true)?;
        let (copy, (_open, closed), (ready, is_ready)) =
            (socket.try_clone()?, oneshot::channel(), std::sync::mpsc::channel());
        let serve = move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default());
            let listening =
                runtime.and_then(|it| Ok((it.block_on(async { TcpListener::from_std(copy) })?, it)));
            let (listener, runtime) = match listening {
                Ok(listening) => listening,
                Err(why) => return drop(ready.send(why)),
            };
            drop(ready);
            crate::os::give_way();
            runtime.block_on(async {
                spawn_local(accept_all(listener, keys, jobs));
                let _ = closed.await;
            })
        };
        std::thread::Builder::new().spawn(serve)?;
        is_ready.recv().map_or(Ok(()), Err)?;
        Ok(Port { at: socket.local_addr()?, socket, _open })
    }
}

impl Drop for Port {
    /// The address is free at once, though the thread closes its copy later.
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
    }
}

/// One connection, which carries one request.
struct Visit {
    keys: SharedKeys,
    jobs: mpsc::UnboundedSender<Job>,
    /// It has shown a secret, and is within its rate.
    is_admitted: Cell<bool>,
}

async fn accept_all(listener: TcpListener, keys: SharedKeys, jobs: mpsc::UnboundedSender<Job>) {
    let mut open: VecDeque<(Rc<Visit>, JoinHandle<_>)> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors. The client waits in the queue until one is free.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if open.len() >= MAX_CONNECTIONS {
            // The oldest stranger goes, so that holding connections open keeps no sender out.
            let oldest = open.iter().position(|(visit, _)| !visit.is_admitted.get());
            let Some((_, task)) = oldest.and_then(|it| open.remove(it)) else { continue };
            task.abort();
        }
        let visit = Rc::new(Visit { keys: keys.clone(), jobs: jobs.clone(), is_admitted: false.into() });
        open.push_back((visit.clone(), spawn_local(timeout(CONNECTION_PATIENCE, visit.serve(stream)))));
        tokio::task::yield_now().await;
    }
}

impl Visit {
    async fn serve(self: Rc<Visit>, mut stream: TcpStream) {
        let service = hyper::service::service_fn(|request| {
            let visit = self.clone();
            async move { Ok::<_, Infallible>(visit.answer(request).await.unwrap_or_else(|it| it).into_response()) }
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).max_buf_size(MAX_HEAD_BYTES);
        let _ = http
            .keep_alive(false)
            .half_close(true)
            .serve_connection(TokioIo::new(&mut stream), service)
            .await;
        self.is_admitted.set(false);
        // Closing on unread bytes resets the connection, and one who is still sending would miss the refusal.
        let (mut rest, mut nowhere) = (stream.take(4 * MAX_BODY_BYTES as u64), tokio::io::sink());
        let _ = timeout(LINGER, tokio::io::copy(&mut rest, &mut nowhere)).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Reply, Reply> {
        let (head, body) = request.into_parts();
        let path = head.uri.path().trim_end_matches('/');
        match path.strip_prefix("/hooks/") {
            None if path != "/mcp" => {
                Err(Reply::refusal(StatusCode::NOT_FOUND, "there are /hooks/ID and /mcp"))
            }
            _ if head.method != Method::POST => {
                Err(Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "use POST"))
            }
            Some(id) => self.deliver(HookId::spelled(id), &head.headers, &read(body).await?).await,
            None => self.serve_mcp(&head.headers, body).await,
        }
    }

    fn admit(&self, is_within_rate: bool) -> Result<(), Reply> {
        self.is_admitted.set(is_within_rate);
        is_within_rate.then_some(()).ok_or_else(Reply::too_many)
    }
}

async fn read(body: Incoming) -> Result<Bytes, Reply> {
    let too_large = || Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is over the limit of 1 MB");
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    // Into one buffer, as a list of very small chunks would take far more than the limit.
    let (mut body, mut bytes) = (Limited::new(body, MAX_BODY_BYTES), Vec::new());
    let gather = async {
        while let Some(frame) = body.frame().await {
            bytes.extend_from_slice(&frame?.into_data().unwrap_or_default());
        }
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(())
    };
    match timeout(BODY_PATIENCE, gather).await {
        Ok(Ok(())) => Ok(bytes.into()),
        Ok(Err(why)) if why.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => Err(Reply::refusal(StatusCode::BAD_REQUEST, "the body is cut short")),
        Err(_) => Err(Reply::refusal(StatusCode::REQUEST_TIMEOUT, "the body took over 10 seconds")),
    }
}

/// The first of these headers that says anything.
fn first(headers: &HeaderMap, names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|&name| headers.get(name)).filter(|it| !it.is_empty());
    values.next().map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let value = first(headers, &["authorization"])?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}
