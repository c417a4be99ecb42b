//! Telling the person, once for each install, that deckd has yet to move onto it.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;

use protocol::Paths;
use protocol::program;

const NOTICE: &str =
    "deckd is older than the installed fm; `fm daemon restart` updates it, and keeps every session";

/// For a command that has reached deckd. A script or an agent does not use the one time up.
pub fn notice(paths: &Paths) -> Option<&'static str> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let written = |path: &Path| fs::metadata(path).ok()?.modified().ok();
    let (ours, deckds) = (written(&program::own())?, written(&paths.fm())?);
    let (told, stamp) =
        (paths.fm().with_file_name("told"), jiff::Timestamp::try_from(ours).ok()?.to_string());
    if ours <= deckds || fs::read_to_string(&told).is_ok_and(|it| it == stamp) {
        return None;
    }
    let _ = fs::write(told, stamp);
    Some(NOTICE)
}
