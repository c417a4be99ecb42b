//! Tests on repositories that the real git makes.

mod exchange;
mod landing;
mod merging;
mod review;
mod tasks;
mod worktrees;

use std::path::PathBuf;
use std::process::Command;

/// A throwaway folder with a repository in `shop/`.
struct Yard(tempfile::TempDir);

impl Yard {
    fn new(script: &str) -> Self {
        let yard = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(yard.path("shop")).unwrap();
        let config = "[user]\nname = a\nemail = a@example.com\n[protocol \"file\"]\nallow = always\n";
        std::fs::write(yard.path(".gitconfig"), config).unwrap();
        yard.sh(&format!("git init -qb main; {script}"));
        yard
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    /// Runs `script` in `shop/`, where `commit` commits everything.
    fn sh(&self, script: &str) -> String {
        let mut sh = Command::new("sh");
        sh.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.0.path());
        let script = format!("commit() {{ git add -A; git commit -qm work --allow-empty; }}; {script}");
        let output = sh.args(["-ec", &script]).current_dir(self.path("shop")).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

#[test]
fn subfolders_and_worktrees_belong_to_the_repository() {
    let yard = Yard::new("mkdir src; commit; git worktree add -q ../fix");
    for (inside, top) in [("shop", "shop"), ("shop/src", "shop"), ("fix", "fix")] {
        assert_eq!(crate::name(&yard.path(inside)).as_deref(), Some("shop"));
        assert_eq!(crate::main_path(&yard.path(inside)), Some(yard.path("shop")));
        assert_eq!(crate::top(&yard.path(inside)), Some(yard.path(top)));
    }
}
