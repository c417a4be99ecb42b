//! Putting the agents' mark on a process, and finding it there.

use fleet::caller::Mark;
use protocol::paths::identity;
use protocol::{Launch, Paths};

use crate::os;

/// Makes the process, and all that it starts, an agent to this deckd. Keeper and server have the same
/// limit, and keep it through every restart.
pub fn apply(paths: &Paths, launch: &mut Launch) {
    os::put_mark(launch, limit(paths));
}

pub fn limit(paths: &Paths) -> u64 {
    Mark::new(identity(&paths.state).unwrap_or_default()).below(os::own_mark_limit())
}

pub fn is_on(peer: &os::Peer) -> bool {
    peer.mark_limit < os::own_mark_limit()
}

/// Whether this process was marked by the deckd of this folder, which need not be running.
pub fn is_marked(paths: &Paths) -> bool {
    identity(&paths.state).is_some_and(|folder| Mark::new(folder).is(os::own_mark_limit()))
}
