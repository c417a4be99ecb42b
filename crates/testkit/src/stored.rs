//! The archives in `fixtures/stored`: what each version of fm left on disk, for later ones to open.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{Output, World};

/// Records hold absolute paths, and some keys are hashes of them. So every archive is written and opened here.
const PARENT: &str = "/tmp";
const NAME: &str = "fm-stored";

/// The one world that may be at that place. Another waits until this is dropped.
pub struct Site {
    pub world: World,
    _turn: File,
}

impl Site {
    pub fn new(fm: impl AsRef<Path>) -> Site {
        // A lock file would be left behind, and belong to one user.
        let turn = File::open(PARENT).and_then(|it| it.lock().map(|()| it)).expect("lock /tmp");
        // What a run that was killed has left.
        let _ = fs::remove_dir_all(Path::new(PARENT).join(NAME));
        let folder = tempfile::Builder::new().prefix(NAME).rand_bytes(0).tempdir_in(PARENT);
        let mut world = World::within(folder.expect("create /tmp/fm-stored"), fm);
        // Environments are stored too, and must name nothing of the machine's.
        world.set_env("PATH", format!("{}:/usr/bin:/bin", world.path("bin").display()));
        Site { world, _turn: turn }
    }
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/stored")
}

/// One for each version, and at least one.
pub fn archives() -> Vec<PathBuf> {
    let files = fs::read_dir(folder()).expect("list fixtures/stored").flatten().map(|it| it.path());
    let archives: Vec<PathBuf> = files.filter(|it| it.extension().is_some_and(|it| it == "xz")).collect();
    assert!(!archives.is_empty(), "fixtures/stored has no archive; run `cargo xtask fixture`");
    archives
}

/// Where this version's belongs.
pub fn own_archive() -> PathBuf {
    folder().join(concat!(env!("CARGO_PKG_VERSION"), ".tar.xz"))
}

pub fn unpack(archive: &Path, into: &Path) {
    Output::of(Command::new("tar").args(["--no-same-owner", "-xf"]).arg(archive).arg("-C").arg(into))
        .success();
}

/// The first part of `old` that `new` lacks or has otherwise. `new` may have more fields, and a null may go.
pub fn loss(old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => {
            old.iter().find_map(|(key, old)| Some(format!(".{key}{}", loss(old, &new[key])?)))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => old
            .iter()
            .zip(new)
            .enumerate()
            .find_map(|(at, (old, new))| Some(format!("[{at}]{}", loss(old, new)?))),
        _ => (old != new).then(|| format!(" was {old}, and is {new}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_may_be_gained_and_not_lost() {
        let old = json!({"a": [{"b": 1}]});
        assert_eq!(loss(&old, &json!({"a": [{"b": 1, "c": 2}], "d": 3})), None);
        assert_eq!(loss(&old, &json!({"a": [{"c": 1}]})).unwrap(), ".a[0].b was 1, and is null");
        assert!(loss(&old, &json!({"a": []})).is_some());
    }
}
