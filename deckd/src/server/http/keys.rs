//! What the port's thread needs to know a sender. The core changes it, and neither holds it for long.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fleet::web::{Allowance, Digest, Hook, HookId, Seen, Token};

#[derive(Default)]
pub struct Keys {
    pub hooks: BTreeMap<HookId, HookKey>,
    pub tokens: BTreeMap<u64, TokenKey>,
}

pub struct HookKey {
    pub hook: Hook,
    /// For GitHub's scheme, if its file could be read.
    pub secret: Option<String>,
    pub seen: Seen,
    /// Anyone who has captured a request can repeat it, so repeats have their own.
    pub(super) for_new: Allowance,
    pub(super) for_repeats: Allowance,
}

pub struct TokenKey {
    pub token: Token,
    pub(super) allowance: Allowance,
}

impl HookKey {
    pub fn new(hook: Hook, secret: Option<String>) -> HookKey {
        let (seen, for_new, for_repeats) = Default::default();
        HookKey { hook, secret, seen, for_new, for_repeats }
    }
}

impl TokenKey {
    pub fn new(token: Token) -> TokenKey {
        TokenKey { token, allowance: Allowance::default() }
    }
}

#[derive(Clone, Default)]
pub struct SharedKeys(Arc<Mutex<Keys>>);

impl SharedKeys {
    pub fn lock(&self) -> MutexGuard<'_, Keys> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// 256 random bits.
pub fn new_secret(prefix: &str) -> anyhow::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(anyhow::Error::msg)?;
    Ok(format!("{prefix}_{}", hex::encode(bytes)))
}

pub fn digest(text: &str) -> Digest {
    hmac_sha256::Hash::hash(text.as_bytes())
}

/// In constant time.
pub(super) fn is_token(given: &Digest, kept: &Digest) -> bool {
    hmac_sha256::Hash::verify(given, &hmac_sha256::Hash::hash(kept))
}

/// For allowances, which setting the clock must not touch.
pub(super) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
