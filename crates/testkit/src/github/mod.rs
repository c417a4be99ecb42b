//! A stand-in for GitHub, for the real `gh`: its REST API for one repository, over a bare remote.
//!
//! gh's `http_unix_socket` setting sends all its requests here, and git is allowed no protocol but files, so
//! neither can reach the network.

mod api;

use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use self::api::Hub;
use crate::{Output, World, wait_until};

const TOKEN: &str = "dummy-token";
const HOSTS: &str = "home/.config/gh/hosts.yml";

/// Dropping it stops the server.
pub struct GitHub {
    hub: Arc<Mutex<Hub>>,
    _stop: oneshot::Sender<()>,
}

/// What happens to a request in place of its usual answer.
#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16, &'static str),
    /// It and all others are refused for so many seconds.
    RateLimit(u64),
    /// It takes effect, and is not answered for as long as the stand-in lasts.
    Silence,
}

impl GitHub {
    pub const URL: &str = "http://github.localhost/acme/shop";

    /// Makes it `origin` of the world's repository, with `main` pushed and gh logged in.
    pub fn start(world: &mut World) -> GitHub {
        world.set_env("GIT_ALLOW_PROTOCOL", "file");
        let (socket, bare) = (world.path("github.sock"), world.path("remote.git"));
        world.write("home/.config/gh/config.yml", format!("http_unix_socket: {}\n", socket.display()));
        let script = r#"git init --quiet --bare --initial-branch=main "$0" && git remote add origin "$1" &&
                        git config --global "url.$0.insteadOf" "$1" && git push --quiet -u origin main"#;
        Output::of(world.command("sh").args(["-c", script]).arg(&bare).arg(GitHub::URL)).success();
        let hub = Arc::new(Mutex::new(Hub::new(bare, world.path("home"))));
        let github = GitHub { _stop: serve(&socket, hub.clone()), hub };
        github.log_in(world, true);
        github
    }

    pub fn log_in(&self, world: &World, is_in: bool) {
        let account = format!("github.localhost:\n  user: me\n  oauth_token: {TOKEN}\n");
        world.write(HOSTS, if is_in { &account } else { "" });
    }

    fn hub(&self) -> MutexGuard<'_, Hub> {
        self.hub.lock().unwrap()
    }

    /// Runs git in the bare remote.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.hub().git(args).expect("git to succeed")
    }

    /// Opens a pull request onto `main` from a branch of the remote, and gives its number.
    pub fn open(&self, branch: &str) -> u64 {
        self.hub().open(branch, "main", json!({"title": format!("Add {branch}")}))
    }

    /// As the API shows them.
    pub fn pulls(&self) -> Vec<Value> {
        self.hub().pulls()
    }

    /// Sets a field of a pull request.
    pub fn set(&self, number: u64, field: &str, value: impl Into<Value>) {
        self.hub().pulls[number as usize - 1][field] = value.into();
    }

    /// As somebody would on its page.
    pub fn merge(&self, number: u64) {
        assert_eq!(self.hub().merge(number as usize - 1, &json!({})).0, 200);
    }

    /// Adds to the list at a path such as `issues/1/comments`. An item of the same name is replaced.
    pub fn add(&self, path: &str, mut item: Value) {
        let mut hub = self.hub();
        hub.last_id += 1;
        (item["id"], item["node_id"]) = (hub.last_id.into(), format!("N{}", hub.last_id).into());
        let list = hub.lists.entry(path.to_owned()).or_default();
        list.retain(|it| it["name"].is_null() || it["name"] != item["name"]);
        list.push(item);
    }

    /// A check run on the tip of a branch. With no conclusion it is still running.
    pub fn check(&self, branch: &str, name: &str, conclusion: Option<&str>) {
        let path = format!("commits/{}/check-runs", self.git(&["rev-parse", branch]));
        let status = if conclusion.is_some() { "completed" } else { "in_progress" };
        self.add(&path, json!({"name": name, "status": status, "conclusion": conclusion}));
    }

    /// For the next request that starts so, as in `PUT pulls/1/merge`.
    pub fn fail(&self, request: &str, fault: Fault) {
        self.hub().faults.push((request.to_owned(), fault));
    }

    /// How many requests have started so. One that came during a rate limit starts with `early`.
    pub fn count(&self, request: &str) -> usize {
        self.hub().log.iter().filter(|it| it.starts_with(request)).count()
    }

    /// Waits for so many further requests that start so.
    #[track_caller]
    pub fn wait_for_more(&self, request: &str, more: usize) {
        let count = self.count(request) + more;
        wait_until(&format!("{more} more of {request:?}"), || self.count(request) >= count);
    }
}

fn serve(socket: &Path, hub: Arc<Mutex<Hub>>) -> oneshot::Sender<()> {
    let listener = UnixListener::bind(socket).expect("listen on a socket");
    listener.set_nonblocking(true).expect("make the socket non-blocking");
    let app = Router::new().fallback(answer).with_state(hub);
    crate::model::serve_until_dropped(async move {
        let listener = tokio::net::UnixListener::from_std(listener).expect("register the socket");
        axum::serve(listener, app).await
    })
}

async fn answer(
    State(hub): State<Arc<Mutex<Hub>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let is_known = headers.get("authorization").is_some_and(|it| *it == format!("token {TOKEN}"));
    let body = serde_json::from_str(&body).unwrap_or_default();
    let response = hub.lock().unwrap().answer(method.as_str(), &uri, is_known, &body);
    match response {
        Some(response) => response.into_response(),
        None => std::future::pending().await,
    }
}
