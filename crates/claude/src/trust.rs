//! Which repositories the person has told Claude Code to trust.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use fleet::Worktree;
use fleet::request::{Content, Kind};
use serde::Deserialize;

use crate::dialog::squeeze;

#[derive(Deserialize)]
struct State {
    projects: HashMap<PathBuf, Project>,
}

#[derive(Deserialize)]
struct Project {
    #[serde(default, rename = "hasTrustDialogAccepted")]
    is_trusted: bool,
}

/// Where Claude Code keeps that, for a process with these variables.
pub fn file(variable: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    let set = |name| variable(name).filter(|value| !value.as_os_str().is_empty());
    Some(set("CLAUDE_CONFIG_DIR").or_else(|| set("HOME"))?.join(".claude.json"))
}

/// `state` is that file, and `repo` a main checkout. Trust in a folder does not cover a repository inside it.
pub fn is_given(state: &[u8], repo: &Path) -> bool {
    serde_json::from_slice(state).is_ok_and(|it: State| it.projects.get(repo).is_some_and(|it| it.is_trusted))
}

/// Whether this is the dialog that asks for trust in the repository of `worktree`, and no other.
pub fn is_asked(dialog: &Content, Worktree { repo, path, .. }: &Worktree) -> bool {
    let words = format!("Trust this repository? {} Opened from {}", repo.display(), path.display());
    dialog.kind == (Kind::Dialog { is_known: true }) && squeeze(&dialog.body).starts_with(&squeeze(&words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_accepted_repository_is_trusted() {
        let state = br#"{"projects": {"/a": {"hasTrustDialogAccepted": true}, "/b": {},
            "/c": {"hasTrustDialogAccepted": false}}}"#;
        let given = ["/a", "/a/nested", "/b", "/c", "/d"].map(|it| is_given(state, Path::new(it)));
        assert_eq!(given, [true, false, false, false, false]);
        assert!(!is_given(b"{", Path::new("/a")));
    }

    #[test]
    fn the_dialog_has_to_name_the_repository() {
        let worktree = Worktree { path: "/t1".into(), branch: "".into(), repo: "/copy/shop".into(), port: 0 };
        let asks = |body: &str| {
            let dialog = Content { kind: Kind::Dialog { is_known: true }, ..Content::plan(body.into()) };
            is_asked(&dialog, &worktree)
        };
        assert!(asks("Trust this repository?\n│ /copy/s\n│ hop\n│ Opened from /t1\nFiles here can run code"));
        assert!(!asks("Trust this repository?\n/copy/shop/vendor\nOpened from /t1"));
        assert!(!asks("Trust this folder?\n/home/me"));
    }
}
