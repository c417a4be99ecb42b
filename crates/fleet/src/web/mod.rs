//! Webhooks, and tokens for MCP over HTTP: their records, and what is made of a request.

mod allowance;
pub mod delivery;
mod seen;
#[cfg(test)]
mod tests;
pub mod tools;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::allowance::Allowance;
pub use self::seen::{Marks, Seen, Sighting};
use crate::Recipe;
use crate::automation::AutomationId;
use crate::numbered::numbered_id;
use crate::text::is_hidden;

numbered_id!(HookId, 'H', "a webhook's id looks like H1; `fm auto hook ls` lists them");

pub const MAX_HOOKS: usize = 1000;
pub const MAX_TOKENS: usize = 100;
const MAX_FILTERS: usize = 50;
const MAX_NAME_CHARS: usize = 64;

/// The SHA-256 of a bearer token.
pub type Digest = [u8; 32];

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub id: HookId,
    pub automation: AutomationId,
    /// `None` for GitHub's scheme, whose secret is in a file.
    pub bearer: Option<Digest>,
    /// Each is `event` or `event.action`. With none, every event starts a run.
    pub events: Vec<String>,
    pub last_at: Option<Timestamp>,
}

/// It is stored as JSON, and never sent to a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// Its key in the store.
    pub key: u64,
    pub name: String,
    pub digest: Digest,
    pub added_at: Timestamp,
    pub last_at: Option<Timestamp>,
    /// Where it was made, and how a lead starts in a project that has no environment of its own.
    pub project: Option<PathBuf>,
    pub recipe: Option<Arc<Recipe>>,
}

impl Hook {
    pub fn wants(&self, event: &str, action: &str) -> bool {
        let names = [event.to_lowercase(), format!("{event}.{action}").to_lowercase()];
        self.events.is_empty() || self.events.iter().any(|it| names.contains(it))
    }
}

/// As a [`Hook`] keeps them.
pub fn filters(given: &[String]) -> Result<Vec<String>, String> {
    let mut all: Vec<String> = given.iter().map(|it| it.trim().to_lowercase()).collect();
    all.sort();
    all.dedup();
    let is_sound = |it: &String| {
        it.chars().count() < delivery::MAX_EVENT_CHARS
            && !it.split('.').any(str::is_empty)
            && !it.contains(|c| is_hidden(c) || c == '*')
    };
    if !all.iter().all(is_sound) {
        Err("an event is a name such as push, or a name and an action such as issues.opened; \
             for every event, leave --event out"
            .into())
    } else if all.iter().any(|it| it == delivery::PING) {
        Err("a ping is answered and never starts a run; name another event".into())
    } else if all.len() > MAX_FILTERS {
        Err(format!("a webhook has at most {MAX_FILTERS} events; for every event, leave --event out"))
    } else {
        Ok(all)
    }
}

pub fn check_token_name(name: &str) -> Result<(), String> {
    let is_sound = name.chars().count() <= MAX_NAME_CHARS
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    is_sound.then_some(()).ok_or(format!(
        "a token's name has up to {MAX_NAME_CHARS} letters, digits, dots, dashes and underscores, such as laptop"
    ))
}

/// How a program on this machine reaches a listener there.
pub fn url(mut at: SocketAddr, path: &str) -> String {
    if at.ip().is_unspecified() {
        at.set_ip(if at.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    format!("http://{at}{path}")
}

pub fn warning(at: SocketAddr) -> Option<String> {
    (!at.ip().to_canonical().is_loopback()).then(|| {
        format!(
            "web.listen is {at}, which other machines can reach, and deckd has no TLS, so tokens and bodies travel \
             in the clear; listen on 127.0.0.1 behind a reverse proxy or a tunnel"
        )
    })
}

/// Whether a request with these headers cannot be from another site's page. Rebinding needs a name in the DNS, so
/// any address will do as `host`.
pub fn is_direct(host: &str, origin: Option<&str>) -> bool {
    let is_local = |origin: &str| {
        origin.split_once("://").and_then(|(_, rest)| address_in(rest)).is_some_and(|it| it.is_loopback())
    };
    address_in(host).is_some() && origin.is_none_or(is_local)
}

fn address_in(authority: &str) -> Option<IpAddr> {
    let host = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    match host.map_or(authority, |(host, _)| host) {
        host if host.eq_ignore_ascii_case("localhost") => Some(Ipv4Addr::LOCALHOST.into()),
        host => host.trim_start_matches('[').trim_end_matches(']').parse().ok(),
    }
}
