//! A scripted stand-in for the Messages API, on loopback.
//!
//! The prompt carries the script, as `@@` and a JSON list of [`Step`]s:
//!
//! ```text
//! fix it @@[{"tool":"Bash","input":{"command":"touch x"}},{"text":"done"}]
//! ```
//!
//! The newest script in a conversation gives one step for each reply after it. Past its end, or without one,
//! the reply is "ok". Requests that Claude Code makes on its own account get a fixed reply and use no step.
//! [`Model::direct`] takes the place of scripts, where a person will see the prompts.

mod heard;
mod holds;
mod reply;
mod script;

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::SystemTime;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use self::holds::Holds;
use self::script::ToolResult;

pub use heard::Heard;
pub use script::{Call, Kind, Step, scripted};

/// Dropping it stops the server.
pub struct Model {
    address: SocketAddr,
    memory: Arc<Mutex<Memory>>,
    _stop: oneshot::Sender<()>,
}

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Request {
    pub kind: Kind,
    pub path: String,
    pub headers: HeaderMap,
    /// Null if it was not JSON.
    pub body: Value,
}

type Director = fn(&[Heard]) -> Step;
type Listener = Box<dyn Fn(&str, &[Heard]) -> Option<Step> + Send>;

#[derive(Default)]
struct Memory {
    director: Option<Director>,
    listener: Option<Listener>,
    requests: Vec<Request>,
    /// How often each step with an `error` has been asked for, by conversation and place.
    attempts: HashMap<String, u32>,
    results: Vec<ToolResult>,
    suggestion: String,
    suggestion_hold: Option<String>,
    holds: Holds,
    limited_until: Option<SystemTime>,
}

/// Runs a server on a thread of its own, for as long as the result is kept.
pub(crate) fn serve_until_dropped(
    server: impl Future<Output = std::io::Result<()>> + Send + 'static,
) -> oneshot::Sender<()> {
    let (stop, stopped) = oneshot::channel();
    thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.expect("start a runtime").block_on(async {
            tokio::spawn(server);
            let _ = stopped.await;
        });
    });
    stop
}

impl Model {
    pub fn start() -> Model {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("listen on loopback");
        listener.set_nonblocking(true).expect("make the socket non-blocking");
        let address = listener.local_addr().expect("the socket's address");
        let memory = Arc::<Mutex<Memory>>::default();
        let app =
            Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(memory.clone());
        let stop = serve_until_dropped(async move {
            let listener = tokio::net::TcpListener::from_std(listener).expect("register the socket");
            axum::serve(listener, app).await
        });
        Model { address, memory, _stop: stop }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The value for `ANTHROPIC_BASE_URL`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Has `director` choose each reply from now on, given what came before each earlier one and before this one.
    pub fn direct(&self, director: Director) {
        self.memory.lock().unwrap().director = Some(director);
    }

    /// For a run too long to keep its requests. From now on none is kept: `listener` hears each turn, with the
    /// name of its conversation, and may choose the reply in place of a script.
    pub fn listen(&self, listener: impl Fn(&str, &[Heard]) -> Option<Step> + Send + 'static) {
        self.memory.lock().unwrap().listener = Some(Box::new(listener));
    }

    /// Refuses every turn until then, as for a subscription whose five-hour limit is used up.
    pub fn limit_until(&self, reset: Option<SystemTime>) {
        self.memory.lock().unwrap().limited_until = reset;
    }

    /// Sets the next prompt that Claude Code is told to suggest. By default there is none.
    pub fn suggest(&self, text: &str) {
        self.memory.lock().unwrap().suggestion = text.to_owned();
    }

    /// Holds suggestions under this name. Claude Code can drop one that comes before its turn has quite ended.
    pub fn hold_suggestions(&self, name: &str) {
        self.memory.lock().unwrap().suggestion_hold = Some(name.to_owned());
    }

    /// Whether a reply has come to a hold of this name.
    pub fn has_reached(&self, name: &str) -> bool {
        self.memory.lock().unwrap().holds.is_reached(name)
    }

    /// Waits until a reply is being held under this name.
    #[track_caller]
    pub fn wait_for_hold(&self, name: &str) {
        crate::wait_until(&format!("the model to hold {name:?}"), || self.has_reached(name));
    }

    /// Lets replies that are held under this name go on, now and later.
    pub fn release(&self, name: &str) {
        self.memory.lock().unwrap().holds.release(name);
    }

    /// How often the model has been told `word`, which must need no escape in JSON. History that comes
    /// with a later request does not count, and neither does a retry.
    pub fn times_told(&self, word: &str) -> usize {
        let mut places = HashMap::new();
        for request in self.memory.lock().unwrap().requests.iter().filter(|it| it.kind == Kind::Turn) {
            let (place, count) = script::news(&request.body, word);
            let most = places.entry(place).or_default();
            *most = count.max(*most);
        }
        places.values().sum()
    }

    /// What the model has been told came of each call of `tool` with `word` in its input, oldest first.
    pub fn results(&self, tool: &str, word: &str) -> Vec<String> {
        let results = &self.memory.lock().unwrap().results;
        results
            .iter()
            .filter(|it| it.tool == tool && it.input.contains(word))
            .map(|it| it.text.clone())
            .collect()
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.memory.lock().unwrap().requests.clone()
    }

    /// The text of the last user message in each request of a conversation proper.
    pub fn prompts(&self) -> Vec<String> {
        let requests = self.requests().into_iter().filter(|request| request.kind == Kind::Turn);
        requests.map(|request| script::last_user_text(&request.body)).collect()
    }
}

async fn answer(
    State(memory): State<Arc<Mutex<Memory>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let kind = match (method, uri.path()) {
        (Method::POST, "/v1/messages") => Kind::of_message(&body),
        (Method::POST, "/v1/messages/count_tokens") => Kind::CountTokens,
        _ => Kind::Unknown,
    };
    let step = {
        let mut memory = memory.lock().unwrap();
        if memory.listener.is_none() {
            memory.requests.push(Request { kind, path: uri.path().to_owned(), headers, body: body.clone() });
            script::note_results(&body, &mut memory.results);
        }
        match kind {
            Kind::Unknown => Step::failing(404, "the scripted model has no such endpoint"),
            _ if body.is_null() => Step::failing(400, "the body is not JSON"),
            Kind::CountTokens => return reply::json(json!({"input_tokens": bytes.len() / 4})),
            Kind::Suggestion => {
                Step { hold: memory.suggestion_hold.clone(), ..Step::saying(&memory.suggestion) }
            }
            Kind::Compaction => Step::saying("<summary>A scripted summary.</summary>"),
            Kind::Side if body["output_config"]["format"].is_null() => Step::default(),
            // With no title from the model, a session goes by its prompt.
            Kind::Side if memory.director.is_some() => Step::saying("{}"),
            Kind::Side => Step::saying(r#"{"title":"Scripted title"}"#),
            Kind::Turn if let Some(reset) = memory.limited_until.filter(|it| SystemTime::now() < *it) => {
                Step::limited(reset)
            }
            Kind::Turn
                if let Some(listener) = &memory.listener
                    && let Some(step) = listener(&body["metadata"].to_string(), &heard::all(&body)) =>
            {
                step
            }
            Kind::Turn => match memory.director {
                Some(director) => director(&heard::all(&body)),
                None => script::next_step(&body, &mut memory.attempts),
            },
        }
    };
    let holds = memory.lock().unwrap().holds.clone();
    reply::play(&step, &body, holds).await
}
