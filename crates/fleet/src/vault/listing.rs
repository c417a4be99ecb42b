//! The list of the sinks that have a path, for those that must keep out of them and cannot ask deckd.

use std::path::Path;

use super::Sink;

/// In fm's state folder.
pub const FILE: &str = "sinks.json";
/// A sink's new text has this name, beside it, until it is whole.
pub const DRAFT: &str = ".fm-secret.tmp";

/// deckd writes a damaged list again when it starts.
pub fn parse(json: &[u8]) -> Vec<Sink> {
    serde_json::from_slice(json).unwrap_or_default()
}

/// Whether a secret may be in this file.
pub fn covers(sinks: &[Sink], file: &Path) -> bool {
    sinks.iter().filter_map(Sink::path).any(|it| file == it || file == it.with_file_name(DRAFT))
}
