//! The files that hold the person's secrets, which are neither copied nor shown.

use std::path::Path;

use fleet::vault::{Sink, listing};

/// Those that deckd has listed in fm's state folder. It lists each before it writes it, so ask after reading a file.
pub(crate) fn listed(state: Option<&Path>) -> Vec<Sink> {
    let json = state.and_then(|it| std::fs::read(it.join(listing::FILE)).ok());
    listing::parse(&json.unwrap_or_default())
}

/// For the folder of one baseline, which is two below fm's state folder.
pub(crate) fn beside(objects: &Path) -> Vec<Sink> {
    listed(objects.ancestors().nth(2))
}
