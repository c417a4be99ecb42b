//! What fm knows of git repositories. It only reads files, so it never runs a repository's hooks or
//! takes its locks.

use std::fs;
use std::path::Path;

/// The name of the repository that `dir` is in. A linked worktree has its main checkout's name.
pub fn name(dir: &Path) -> Option<String> {
    let top = dir.ancestors().find(|dir| dir.join(".git").exists())?;
    let main = common_dir(top).filter(|common| common.is_dir());
    let folder = match &main {
        Some(common) if common.file_name()?.as_encoded_bytes().starts_with(b".") => common.parent()?,
        Some(bare) => bare,
        None => top,
    };
    let name = folder.file_name()?.to_string_lossy();
    Some(name.strip_suffix(".git").unwrap_or(&name).to_owned())
}

/// The git folder that the worktree at `top` shares, if it is a linked one.
fn common_dir(top: &Path) -> Option<std::path::PathBuf> {
    let read = |path: std::path::PathBuf| path.is_file().then(|| fs::read_to_string(path).ok())?;
    let own = top.join(read(top.join(".git"))?.strip_prefix("gitdir:")?.trim());
    own.join(read(own.join("commondir"))?.trim()).canonicalize().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subfolders_and_worktrees_have_the_repositorys_name() {
        let dir = tempfile::tempdir().unwrap();
        let script = "git init -q shop && mkdir shop/src && cd shop \
            && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one && git worktree add -q ../fix";
        let mut git = std::process::Command::new("sh");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", dir.path());
        assert!(git.args(["-c", script]).current_dir(&dir).status().unwrap().success());
        for inside in ["shop", "shop/src", "fix"] {
            assert_eq!(name(&dir.path().join(inside)).as_deref(), Some("shop"));
        }
    }
}
