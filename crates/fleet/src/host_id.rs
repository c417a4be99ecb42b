//! Whose an id is, for a client that holds the records of several hosts at once.
//!
//! The top bits of an id name its host, and are zero for this machine. No text parses to an id that has them set, so
//! they are neither stored nor sent, and neither a host nor a caller of deckd can choose them.

use std::cell::Cell;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

const SHIFT: u32 = 40;
/// The highest number that an id can have.
pub const MAX_NUMBER: u64 = (1 << SHIFT) - 1;

/// Every host that this process has heard of, from its own deckd. None is forgotten, so no id changes hands.
static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());

thread_local! {
    static READING: Cell<HostId> = const { Cell::new(HostId::LOCAL) };
}

/// It means nothing to another process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(usize);

fn names() -> MutexGuard<'static, Vec<&'static str>> {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl HostId {
    pub const LOCAL: HostId = HostId(0);

    pub fn named(name: &str) -> HostId {
        let mut names = names();
        let index = names.iter().position(|it| *it == name).unwrap_or_else(|| {
            names.push(name.to_owned().leak());
            names.len() - 1
        });
        HostId(index + 1)
    }

    /// Of `box:/path`. Any other path is this machine's.
    pub fn of_path(path: impl AsRef<Path>) -> HostId {
        let name = path.as_ref().to_str().and_then(crate::host::split).map(|it| it.0);
        HostId(name.and_then(|name| names().iter().position(|it| *it == name)).map_or(0, |index| index + 1))
    }

    pub fn of_number(number: u64) -> HostId {
        HostId((number >> SHIFT) as usize)
    }

    /// `number` as one of this host's, whoever's it was.
    pub fn number(self, number: u64) -> u64 {
        (self.0 as u64) << SHIFT | number & MAX_NUMBER
    }

    pub fn is_local(self) -> bool {
        self == HostId::LOCAL
    }

    /// This machine has none.
    pub fn name(self) -> Option<&'static str> {
        let index = self.0.checked_sub(1)?;
        names().get(index).copied()
    }

    /// `box:what`, and on this machine `what`.
    pub fn qualify(self, what: impl Display) -> String {
        self.name().map_or_else(|| what.to_string(), |name| format!("{name}:{what}"))
    }

    /// A copy in which every id, in whatever field, is this host's.
    pub fn claim<T: Serialize + DeserializeOwned>(self, records: &T) -> serde_json::Result<T> {
        let json = serde_json::to_vec(records)?;
        READING.set(self);
        let copy = serde_json::from_slice(&json);
        READING.set(HostId::LOCAL);
        copy
    }

    /// Whose the ids are that are being deserialized.
    pub(crate) fn reading() -> HostId {
        READING.get()
    }

    pub(crate) fn write_prefix(self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().map_or(Ok(()), |name| write!(f, "{name}:"))
    }
}

/// For an id that is a `u64` and has `FromStr` and `Display`.
macro_rules! hosted_id {
    ($name:ident) => {
        impl $name {
            pub fn host(self) -> $crate::HostId {
                $crate::HostId::of_number(self.0)
            }

            /// The id with the same number on that host.
            pub fn on(self, host: $crate::HostId) -> $name {
                $name(host.number(self.0))
            }

            /// As its own host knows it.
            pub fn bare(self) -> $name {
                self.on($crate::HostId::LOCAL)
            }
        }

        impl TryFrom<String> for $name {
            type Error = <$name as std::str::FromStr>::Err;

            fn try_from(text: String) -> Result<$name, Self::Error> {
                text.parse().map(|id: $name| id.on($crate::HostId::reading()))
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }
    };
}

pub(crate) use hosted_id;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SessionId;
    use crate::request::RequestId;

    #[test]
    fn only_a_claim_puts_an_id_on_a_host() {
        let (host, ids) = (HostId::named("box"), (RequestId(7), vec![Some(SessionId(0xffff_ffff))]));
        let (request, sessions) = host.claim(&ids).unwrap();
        let session = sessions[0].unwrap();
        assert_eq!(format!("{request} {session} {}", request.bare()), "box:Q7 box:ffffffff Q7");
        assert_eq!((request.host(), HostId::of_path("box:/a")), (host, host));
        assert_eq!(["/box:/a", "unheard:/a"].map(HostId::of_path), [HostId::LOCAL; 2]);

        for text in [request.to_string(), format!("Q{}", request.0)] {
            assert!(serde_json::from_value::<RequestId>(text.into()).is_err());
        }
        for text in [session.to_string(), format!("{:x}", session.0)] {
            assert!(serde_json::from_value::<SessionId>(text.into()).is_err());
        }
        assert!(HostId::named("other").claim(&request).is_err());
        assert_eq!(serde_json::from_str::<RequestId>("\"Q7\"").unwrap(), RequestId(7));
    }
}
