use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use super::Yard;
use super::worktrees::with_workshop;
use crate::worktree::{Prepare, Workshop, offer};

/// With a host's git at the other end of the socket.
fn talk<T>(yard: &Yard, receives: bool, work: impl FnOnce(&Workshop, UnixStream) -> T) -> T {
    with_workshop(yard, |workshop| {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let mut git = workshop.serve(&yard.path("copy"), receives).unwrap();
        git.stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs));
        let mut child = git.stderr(std::process::Stdio::null()).spawn().unwrap();
        drop(git);
        let outcome = work(workshop, ours);
        child.wait().unwrap();
        outcome
    })
}

#[test]
fn only_a_tasks_own_sound_commits_come_back() {
    let hooks = "for it in pre-push reference-transaction; do \
        printf '#!/bin/sh\\nexit 1' >.git/hooks/$it; chmod +x .git/hooks/$it; done";
    let yard = Yard::new(&format!("commit; git branch private; git tag v1; {hooks}"));
    let (shop, copy, main) = (yard.path("shop"), yard.path("copy"), ["main".to_owned()]);
    talk(&yard, true, |it, socket| it.send(&shop, socket, &main, &main)).unwrap();
    let references =
        |folder| yard.sh(&format!("git -C {folder} for-each-ref --format='%(refname:short)' | xargs"));
    assert_eq!(references("../copy"), "fm-sent/main main\n");

    let order = Prepare {
        repo: &copy,
        subject: "T7",
        token: "a",
        start: "fm-sent/main",
        merge: &[],
        is_detached: false,
    };
    offer(&copy, 7, Some(&with_workshop(&yard, |it| it.prepare(&order)).unwrap().worktree)).unwrap();
    let there =
        |script| yard.sh(&format!("cd ../trees/copy/t7; {script}; git rev-parse HEAD")).trim().to_owned();
    let back = |last| talk(&yard, false, |it, socket| it.bring_back(&shop, socket, 7, "fm/t7", last, 1));
    let first = there("echo a >a; commit; git tag v2; git branch -f main");
    assert_eq!(back(None).unwrap(), first);
    assert_eq!(references("."), "fm/t7 main private v1\n");

    // It may rewrite its own commits, but none that somebody has put on the branch here.
    let second = there("git commit -q --amend -m other");
    assert!(back(Some("another")).is_err());
    assert_eq!(back(Some(&first)).unwrap(), second);

    // Each of these is under the limit.
    there("for it in b c d; do head -c 500000 /dev/urandom >$it; done; commit");
    assert!(back(Some(&second)).unwrap_err().to_string().contains("over the limit of 1 MB"));
    assert_eq!(yard.sh("find .git/objects -size +100k"), "");

    there(
        "git reset -q --hard HEAD^; tree=$(printf '100644 blob %s\\t.git\\n' $(git rev-parse HEAD:a) | git mktree); \
         git update-ref HEAD $(git commit-tree -p HEAD -m unsound $tree)",
    );
    assert!(back(Some(&second)).unwrap_err().to_string().contains("hasDotgit"));
    assert_eq!(yard.sh("git rev-parse fm/t7").trim(), second);
}
