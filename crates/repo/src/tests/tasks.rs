//! Integration branches and tasks' worktrees.

use std::fs;

use super::Yard;
use super::worktrees::with_workshop;
use crate::Error;
use crate::worktree::{Prepare, Prepared, Safe, Workshop, work};

fn cut(yard: &Yard, base: &str) -> Result<fleet::team::Cut, Error> {
    with_workshop(yard, |workshop| workshop.cut(&yard.path("shop"), base, "W3 Rate limits"))
}

/// Prepares a writer from `main`, with this setup and after `change` to the order.
fn prepare_with(
    yard: &Yard,
    setup: &str,
    change: impl for<'a> FnOnce(Prepare<'a>) -> Prepare<'a>,
    merge: &[&str],
) -> Result<Prepared, Error> {
    let (repo, merge) = (&yard.path("shop"), &merge.iter().map(|it| it.to_string()).collect::<Vec<_>>());
    let order =
        change(Prepare { repo, subject: "T7 Limiter", token: "a", start: "main", merge, is_detached: false });
    with_workshop(yard, |it| {
        Workshop { setup, teardown: "echo down >>$HOME/log", env: it.env.clone(), ..*it }.prepare(&order)
    })
}

fn prepare(yard: &Yard, setup: &str) -> Result<Prepared, Error> {
    prepare_with(yard, setup, |order| order, &[])
}

const INSIDE: &str = "cd ../trees/shop/t7-limiter";

#[test]
fn the_base_is_the_setting_or_the_default_branch() {
    let origin = "git branch trunk; git update-ref refs/remotes/origin/trunk HEAD
        git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk";
    for (script, setting, base) in [
        ("git checkout -qb topic", "", "main"),
        ("git branch -m master; git checkout -qb topic", "", "master"),
        ("git branch -m dev", "", "dev"),
        (origin, "", "trunk"),
        (origin, "main", "main"),
    ] {
        let cut = cut(&Yard::new(&format!("commit; {script}")), setting).unwrap();
        assert_eq!((&*cut.base, &*cut.branch, cut.notes.len()), (base, "fm/w3-rate-limits", 0), "{script}");
    }
    assert!(matches!(cut(&Yard::new("rm -rf .git"), ""), Err(Error::NeedsGit(_))));
    assert!(matches!(cut(&Yard::new(""), ""), Err(Error::NoCommit(_))));
    assert!(matches!(cut(&Yard::new("commit"), "--x"), Err(Error::NoBase { .. })));
}

#[test]
fn a_cut_can_be_repeated_and_tells_what_it_lacks() {
    let yard = Yard::new(
        "commit; git checkout -qb up; commit; commit; git branch fm/w3-rate-limits; git branch -q -u up main; touch a",
    );
    let first = cut(&yard, "").unwrap();
    assert_eq!(first.branch, "fm/w3-rate-limits-2");
    assert_eq!(
        first.notes,
        [
            "The checkout has uncommitted changes in 1 file, which tasks will not see.",
            "The checkout is on `up`, with 2 commits that `main` lacks and tasks will not see.",
            "`main` is 2 commits behind `up`, as last fetched, and tasks start from `main`."
        ]
    );
    assert_eq!(cut(&yard, "").unwrap(), first);
    assert_eq!(yard.sh("git rev-parse fm/w3-rate-limits-2").trim(), first.commit);
}

#[test]
fn branches_are_merged_before_setup_with_no_identity() {
    let yard = Yard::new(
        "commit; for it in a:a b:b c:a; do git checkout -qb ${it%:*} main; echo $it >${it#*:}; commit; done
        git checkout -q main; echo .env | tee .git/info/exclude .env >.worktreeinclude
        printf '[user]\\nuseConfigOnly = true\\n[merge]\\nff = only\\n[commit]\\ngpgSign = true' >../.gitconfig",
    );
    let made = prepare_with(&yard, "cat a b .env >$HOME/log", |it| it, &["a", "c", "gone", "b"]).unwrap();
    assert_eq!(made.unmerged, ["c", "gone"]);
    assert_eq!(yard.sh("cat ../log"), "a:a\nb:b\n.env\n");
    assert_eq!(yard.sh(&format!("{INSIDE}; git status -s; git rev-parse HEAD")).trim(), made.commit);
    assert_eq!(yard.sh("git rev-parse fm/t7-limiter^1"), yard.sh("git rev-parse a"));
}

#[test]
fn a_token_keeps_its_worktree_and_its_work() {
    let yard = Yard::new("touch old; commit");
    let made = prepare(&yard, "echo up >>$HOME/log").unwrap();
    yard.sh(&format!("{INSIDE}; touch a; commit; touch b; git rm -q old"));
    assert_eq!(prepare(&yard, "false").unwrap(), made);
    let done = work(&made.worktree, &made.commit).unwrap();
    assert_eq!((done.commits, done.is_on_branch), (1, true));
    assert_eq!((done.files.join(" "), done.uncommitted.join(" ")), ("a b old".into(), "b old".into()));

    yard.sh("rm -r ../trees/shop/t7-limiter");
    let other = prepare_with(&yard, "", |it| Prepare { token: "b", ..it }, &[]).unwrap();
    assert_eq!(other.worktree.branch, "fm/t7-limiter-2");
    let error = prepare(&yard, "seq 100; exit 3").unwrap_err().to_string();
    assert!(error.contains("exit status: 3") && error.ends_with("\n99\n100"), "{error}");
    assert_eq!(prepare(&yard, "test -f a").unwrap(), made);
}

#[test]
fn a_first_setup_that_fails_leaves_nothing() {
    let yard = Yard::new("commit");
    prepare(&yard, "false").unwrap_err();
    assert_eq!(yard.sh("cat ../log; git branch --list 'fm/*'; find ../trees -type f"), "down\n");
}

#[test]
fn a_detached_worktree_has_no_branch() {
    let yard = Yard::new("commit");
    let made = prepare_with(&yard, "", |it| Prepare { is_detached: true, ..it }, &[]).unwrap();
    assert_eq!(made.worktree.branch, "");
    assert!(work(&made.worktree, &made.commit).unwrap().is_on_branch);
    yard.sh(&format!("{INSIDE}; commit"));
    assert_eq!(
        with_workshop(&yard, |it| it.losses(&made.worktree, Safe::Elsewhere { changes: &[] }))
            .unwrap()
            .commits
            .len(),
        1
    );
    with_workshop(&yard, |it| it.remove(&made.worktree, false)).unwrap();
    assert_eq!(yard.sh("git branch; git worktree list | sed 1d; find ../trees -type f"), "* main\n");
}

#[test]
fn a_half_made_worktree_is_finished() {
    let check = "git status -s; git branch --show-current; cat $HOME/log";
    for (stage, script, expected) in [
        ("adding", "git worktree lock .; rm a", ""),
        ("adding", "git worktree remove .; mkdir $PWD; git -C $HOME/shop branch -D fm/t7-limiter", ""),
        ("adding", "touch mine", "?? mine\n"),
        ("setting_up", "touch mine", "?? mine\n"),
        ("removing", "rm a", ""),
    ] {
        let yard = Yard::new("touch a; commit");
        let made = prepare(&yard, "").unwrap();
        let record = yard.path("trees/.records/shop/t7-limiter");
        let text = fs::read_to_string(&record).unwrap().replace("\"ready\"", &format!("{stage:?}"));
        fs::write(record, text.replace("true", "false")).unwrap();
        yard.sh(&format!("{INSIDE}; {script}"));
        assert_eq!(prepare(&yard, "echo up >>$HOME/log").unwrap(), made, "{script}");
        let log = if expected.is_empty() { "up" } else { "down\nup" };
        assert_eq!(
            yard.sh(&format!("{INSIDE}; {check}")),
            format!("{expected}fm/t7-limiter\n{log}\n"),
            "{script}"
        );
    }
}

/// The test runs itself as the server, which its git hook or its setup kills before going on.
#[test]
fn what_a_killed_caller_left_running_is_waited_for() {
    const NAME: &str = "tests::tasks::what_a_killed_caller_left_running_is_waited_for";
    let killer = "kill -9 $(cat $HOME/pid); sleep 0.3; echo late >>$HOME/log";
    if let Some(home) = std::env::var_os("KILLED_IN").map(std::path::PathBuf::from) {
        fs::write(home.join("pid"), std::process::id().to_string()).unwrap();
        let (repo, merge) = (&home.join("shop"), &[]);
        let order =
            Prepare { repo, subject: "T7 Limiter", token: "a", start: "main", merge, is_detached: false };
        let (env, interrupt) = (std::env::vars_os().collect(), &false.into());
        let workshop = Workshop {
            mark: None,
            home: &home.join("trees"),
            env,
            setup: killer,
            teardown: "",
            interrupt,
            report: &|_| {},
        };
        panic!("it outlived its setup: {:?}", workshop.prepare(&order));
    }
    let hook = format!(
        "printf '#!/bin/sh\\nrm $0; {killer}' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout"
    );
    for (script, log) in [("", "late\ndown\nup\n"), (&hook, "late\nup\n")] {
        let yard = Yard::new(&format!("commit; {script}"));
        let me = std::env::current_exe().unwrap();
        yard.sh(&format!("KILLED_IN={:?} {me:?} --exact {NAME} || test $? = 137", yard.path("")));
        assert_eq!(prepare(&yard, "echo up >>$HOME/log").unwrap().worktree.branch, "fm/t7-limiter");
        assert_eq!(yard.sh("cat ../log"), log);
    }
}

#[test]
fn no_series_of_removals_loses_an_unmerged_commit() {
    let yard = Yard::new(
        "commit; for it in a b; do git checkout -qb fm/$it main; touch $it; commit; done; git checkout -q main",
    );
    let made = prepare_with(&yard, "", |it| it, &["fm/a", "fm/b"]).unwrap();
    let lost = |going: &[String]| {
        with_workshop(&yard, |it| it.losses(&made.worktree, Safe::Merged { going, changes: &[] }))
            .unwrap()
            .commits
            .len()
    };
    assert_eq!((lost(&[]), lost(&["fm/a".into()])), (0, 1));
    for (script, count) in [
        ("git branch -D fm/a", 1),
        (&format!("{INSIDE}; commit"), 2),
        ("git branch fm/w1 fm/t7-limiter; git update-ref refs/remotes/origin/fm/t7-limiter fm/w1", 1),
        ("git update-ref refs/remotes/origin/main fm/w1", 0),
    ] {
        yard.sh(script);
        assert_eq!(lost(&[]), count, "{script}");
    }
}
