//! Webhooks and tokens. `listening` opens and closes the port; `hooks` and `tokens` have the person's commands and
//! what senders bring; `tools` is what a token's client can do.

mod hooks;
mod listening;
mod tokens;
mod tools;

use fleet::web::{Hook, HookId, Seen, Sighting, Token};
use protocol::Response;
use protocol::web::{Ask, HookRow, Reply, TokenRow};
use serde::{Deserialize, Serialize};
use store::Table;

use super::Core;
use super::requests::Step;
use crate::server::history::tables::{ONLY, sound};
use crate::server::http::{HookKey, SharedKeys, TokenKey};

const HOOKS: Table<Hook> = Table::new("webhooks", 1);
/// A ring for each webhook.
const SIGHTINGS: Table<(HookId, Sighting)> = Table::new("sightings", 1);
const TOKENS: Table<Token> = Table::new("tokens", 1);
const KEPT: Table<Kept> = Table::new("web", 1);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Kept {
    last_hook: u64,
    last_token: u64,
    /// The one that was picked for a `web.listen` with port 0.
    port: Option<u16>,
}

#[derive(Default)]
pub struct State {
    keys: SharedKeys,
    kept: Kept,
    listener: listening::Listener,
    has_read_store: bool,
}

#[derive(Default)]
pub struct Stored {
    hooks: Vec<Hook>,
    sightings: Vec<(HookId, Sighting)>,
    tokens: Vec<Token>,
    kept: Kept,
}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored {
            hooks: sound(store, HOOKS)?,
            sightings: sound(store, SIGHTINGS)?,
            tokens: sound(store, TOKENS)?,
            kept: sound(store, KEPT)?.pop().unwrap_or_default(),
        })
    }
}

impl Core {
    pub(super) fn take_up_web(&mut self, Stored { hooks, sightings, tokens, kept }: Stored) {
        if std::mem::replace(&mut self.web.has_read_store, true) {
            return self.store_web_again();
        }
        self.web.kept = kept;
        let mut keys = self.web.keys.lock();
        for hook in hooks {
            let secret = hook.bearer.is_none().then(|| self.read_secret(hook.id)).flatten();
            keys.hooks.insert(hook.id, HookKey::new(hook, secret));
        }
        for (id, sighting) in sightings {
            keys.hooks.entry(id).and_modify(|it| it.seen.insert(sighting));
        }
        keys.tokens.extend(tokens.into_iter().map(|it| (it.key, TokenKey::new(it))));
        drop(keys);
        self.hooks_changed();
    }

    /// The store may be a new one.
    fn store_web_again(&self) {
        let (keys, archive) = (self.web.keys.lock(), &self.shared.archive);
        for (&id, it) in &keys.hooks {
            archive.put(HOOKS, id.0, Some(it.hook.clone()));
            it.seen.iter().for_each(|sighting| self.store_sighting(id, sighting));
        }
        keys.tokens.iter().for_each(|(&key, it)| archive.put(TOKENS, key, Some(it.token.clone())));
        archive.put(KEPT, ONLY, Some(self.web.kept));
    }

    fn store_sighting(&self, id: HookId, sighting: Sighting) {
        self.shared.archive.put(
            SIGHTINGS,
            (id.0 << 32) | (sighting.number % Seen::MAX),
            Some((id, sighting)),
        );
    }

    fn edit_kept(&mut self, edit: impl FnOnce(&mut Kept)) -> Kept {
        edit(&mut self.web.kept);
        self.shared.archive.put(KEPT, ONLY, Some(self.web.kept));
        self.web.kept
    }

    pub(super) fn take_web_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        self.need_store("webhooks and tokens are not known")?;
        self.settle_listener();
        match ask {
            Ask::AddHook { of, scheme, events } => self.add_hook(self.find_automation(&of)?, scheme, &events),
            Ask::Hooks(of) => Ok(self.list_hooks(of.map(|it| self.find_automation(&it)).transpose()?).into()),
            Ask::RemoveHook(id) => self.remove_hook(id),
            Ask::AddToken { name, origin } => self.add_token(name, *origin),
            Ask::Tokens => Ok(self.list_tokens().into()),
            Ask::RemoveToken(name) => self.remove_token(&name),
        }
    }

    fn web_reply(&self, hooks: Vec<HookRow>, tokens: Vec<TokenRow>) -> Response {
        let warning = fleet::web::warning(self.web_address()).filter(|_| hooks.len() + tokens.len() > 0);
        Response::Web(Reply { hooks, tokens, warning })
    }
}
