//! Adding and removing tokens for MCP.

use anyhow::{Context, ensure};
use fleet::text::one_line;
use fleet::web::{self, MAX_TOKENS, Token};
use jiff::{SignedDuration, Timestamp};
use protocol::Response;
use protocol::team::Origin;
use protocol::web::TokenRow;

use super::TOKENS;
use crate::server::core::requests::Step;
use crate::server::core::{Answer, Core};
use crate::server::http::{TokenKey, digest, new_secret};

/// A token's last use is kept no more exactly, so that looking writes next to nothing.
const USE_GRAIN: SignedDuration = SignedDuration::from_mins(1);

impl Core {
    pub(super) fn add_token(&mut self, name: String, origin: Origin) -> anyhow::Result<Step> {
        web::check_token_name(&name).map_err(anyhow::Error::msg)?;
        ensure!(
            self.find_token(&name).is_none(),
            "there is a token {name} already; choose another name, or `fm token rm {name}` first"
        );
        ensure!(
            self.web.keys.lock().tokens.len() < MAX_TOKENS,
            "there are {MAX_TOKENS} tokens already; `fm token rm` removes one"
        );
        let secret = new_secret("fmt")?;
        self.listen()?;
        let token = Token {
            key: self.edit_kept(|it| it.last_token += 1).last_token,
            name,
            digest: digest(&secret),
            added_at: Timestamp::now(),
            last_at: None,
            project: Some(origin.project.clone()).filter(|it| it.is_absolute()),
            recipe: self.recipe_from(origin).ok(),
        };
        let row = TokenRow { token: Some(secret), ..self.token_row(&token) };
        self.shared.archive.put(TOKENS, token.key, Some(token.clone()));
        self.web.keys.lock().tokens.insert(token.key, TokenKey::new(token));
        Ok(Step::Now(Answer::Commit(self.web_reply(Vec::new(), vec![row]))))
    }

    fn find_token(&self, name: &str) -> Option<u64> {
        let (keys, name) = (self.web.keys.lock(), name.trim().to_lowercase());
        keys.tokens.values().find(|it| it.token.name.to_lowercase() == name).map(|it| it.token.key)
    }

    pub(super) fn list_tokens(&self) -> Response {
        let rows = self.web.keys.lock().tokens.values().map(|it| self.token_row(&it.token)).collect();
        self.web_reply(Vec::new(), rows)
    }

    fn token_row(&self, token: &Token) -> TokenRow {
        TokenRow {
            name: token.name.clone(),
            url: web::url(self.web_address(), "/mcp"),
            project: token.project.clone(),
            added_at: token.added_at,
            last_at: token.last_at,
            token: None,
        }
    }

    pub(super) fn remove_token(&mut self, name: &str) -> anyhow::Result<Step> {
        let unknown = || format!("there is no token {}; `fm token ls` lists them", one_line(name));
        let key = self.find_token(name).with_context(unknown)?;
        self.web.keys.lock().tokens.remove(&key);
        self.shared.archive.put(TOKENS, key, None);
        self.settle_listener();
        Ok(Step::Now(Answer::Commit(Response::Done)))
    }

    pub(super) fn use_token(&self, key: u64) -> anyhow::Result<Token> {
        let (mut keys, now) = (self.web.keys.lock(), Timestamp::now());
        let token = &mut keys.tokens.get_mut(&key).context("this token has been removed")?.token;
        if token.last_at.is_none_or(|at| now.duration_since(at).abs() >= USE_GRAIN) {
            token.last_at = Some(now);
            self.shared.archive.put(TOKENS, key, Some(token.clone()));
        }
        Ok(token.clone())
    }
}
