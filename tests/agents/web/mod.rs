//! Webhooks and MCP over HTTP, with curl as the sender.

mod clients;
mod hooks;
#[cfg(target_os = "linux")]
mod port;

use super::prelude::*;
use super::team::tools::rig::stub_world;

/// It listens on a free port, and has the automation `fix`.
fn listening(world: World) -> World {
    set(&world, "web.listen", "127.0.0.1:0");
    super::automation::add(&world, "fix", "Fix what the event is about", &[]);
    world
}

#[track_caller]
fn add_hook(world: &World, more: &[&str]) -> Value {
    world.json(&[&["auto", "hook", "add", "fix", "--json"], more].concat())
}

fn address(url: &Value) -> String {
    text(url).split('/').nth(2).unwrap().to_owned()
}

/// The status, which is 0 with no answer, and the body.
fn post(world: &World, url: &str, headers: &[&str], body: impl AsRef<[u8]>) -> (u16, Value) {
    let mut curl = world.command("curl");
    curl.args(["--silent", "--write-out", "\n%{http_code}", "--data-binary"]);
    curl.arg(format!("@{}", world.write("tmp/body", body).display())).arg(url);
    let output = Output::of(curl.args(headers.iter().flat_map(|it| ["--header", it]))).stdout;
    let (body, status) = output.rsplit_once('\n').unwrap();
    (status.parse().unwrap(), body.parse().unwrap_or_default())
}

/// The header that GitHub would send with this body.
fn signature(world: &World, secret: &Value, body: impl AsRef<[u8]>) -> String {
    let mut openssl = world.command("openssl");
    openssl.args(["dgst", "-sha256", "-r", "-hmac", &text(secret)]).arg(world.write("tmp/signed", body));
    format!("X-Hub-Signature-256: sha256={}", &Output::of(&mut openssl).success()[..64])
}

/// Signed, and summed up as in `202 started`.
fn deliver(world: &World, hook: &Value, event: &str, id: &str, body: impl AsRef<[u8]>) -> String {
    let headers = [
        signature(world, &hook["secret"], &body),
        format!("X-GitHub-Event: {event}"),
        format!("X-GitHub-Delivery: {id}"),
    ];
    let (status, reply) = post(world, &text(&hook["url"]), &headers.each_ref().map(String::as_str), body);
    format!("{status} {}", reply["result"].as_str().unwrap_or_default())
}

fn bearer(secret: &Value) -> String {
    format!("Authorization: Bearer {}", text(secret))
}

fn is_in_store(world: &World, secret: &Value) -> bool {
    let store = std::fs::read(world.fm_home().join("store.redb")).unwrap();
    memchr::memmem::find(&store, text(secret).as_bytes()).is_some()
}
