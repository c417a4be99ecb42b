//! `kill -9` of the server at every step of the train.

use std::collections::BTreeSet;

use super::yard::Yard;
use crate::agents::prelude::*;

/// Pauses before and after each git that deckd runs.
const WRAPPER: &str = r#"[ "$2" = core.fsmonitor=false ] || exec $REAL "$@"
for word; do case $word in -c | *=*) ;; *) break ;; esac; done
pause before-$word </dev/null
$REAL "$@"; status=$?
pause after-$word </dev/null
exit $status"#;

/// Lands three good changes around a bad one. Returns the steps at which the server was killed.
fn land_through_crashes(style: &str, is_checked_out: bool) -> BTreeSet<String> {
    let yard = Yard::new(style);
    yard.branch("a bad b c");
    yard.sh("echo 10 >>notes; git commit -qam Outside");
    yard.sh(if is_checked_out { "true" } else { "git checkout -q --detach" });
    let tips = yard.sh("git rev-parse a bad b c");
    yard.script("git", &WRAPPER.replace("$REAL", &yard.sh("command -v git")));
    yard.hook("reference-transaction", "if grep -q refs/heads/main; then pause $1; fi");
    yard.hook("post-checkout", "pause post-checkout");
    yard.hook("post-merge", "pause post-merge");
    yard.arm();

    yard.ok(&["train", "add", "a", "bad", "b", "c"]);
    yard.sh("git branch -qD a bad b c");
    let mut steps = BTreeSet::new();
    while let Some(point) = wait_for("a pause, or the end", || match yard.paused() {
        None => (yard.states() == "merged failed merged merged").then_some(None),
        point => Some(point),
    }) {
        // What was paused outlives the server that started it, and meets the next one.
        yard.kill_server();
        yard.release(&point);
        steps.insert(point.split('.').next().unwrap().to_owned());
    }

    yard.assert_only_checked_trees();
    assert_eq!(
        yard.sh("git ls-tree --name-only main | xargs; git show main:a main:b main:c | xargs"),
        "a b c notes\n1 2 1 2 1 2"
    );
    let written = yard.sh("git log --format=%B main | grep -o 'Write.*' | sort | xargs");
    assert_eq!(written, "Write a 1 Write a 2 Write b 1 Write b 2 Write c 1 Write c 2");
    let count =
        [("merge", "12"), ("squash", "6"), ("rebase", "9")].into_iter().find(|it| it.0 == style).unwrap().1;
    assert_eq!(yard.sh("git rev-list --count main; git status --short"), count);
    for change in ["C1", "C3", "C4"] {
        yard.sh(&format!("git merge-base --is-ancestor {} main", yard.field(change, "merged_as")));
    }
    assert_contains(&yard.field("C2", "check_output"), "found a bad file");
    yard.disarm();
    yard.sh("git reflog expire --expire=now --all; git gc -q --prune=now; git fsck --no-dangling");
    yard.sh(&format!("git rev-list {}", tips.replace('\n', " ")));
    steps
}

#[track_caller]
fn assert_killed_at(steps: &BTreeSet<String>, own: &str) {
    let usual = "before-merge-tree after-commit-tree after-worktree post-checkout after-clean check passed \
                 before-update-ref prepared committed";
    for step in usual.split(' ').chain(own.split(' ')) {
        assert!(steps.contains(step), "{step} is not among {steps:?}");
    }
}

#[test]
fn merging_survives_a_crash_at_every_step() {
    assert_killed_at(&land_through_crashes("merge", true), "after-status before-merge post-merge");
}

#[test]
fn squashing_survives_a_crash_at_every_step() {
    assert_killed_at(&land_through_crashes("squash", true), "after-status before-merge after-merge");
}

#[test]
fn rebasing_survives_a_crash_at_every_step() {
    assert_killed_at(&land_through_crashes("rebase", false), "after-rev-list after-update-ref");
}

#[test]
fn a_check_that_a_power_cut_ended_is_run_again() {
    let yard = Yard::new("squash");
    yard.branch("a");
    yard.arm();
    yard.ok(&["train", "add", "a"]);
    wait_for("the check", || yard.paused());
    yard.kill_deckd();
    yard.disarm();
    yard.ok(&["daemon", "start"]);
    yard.wait_for_states("merged");
    yard.assert_only_checked_trees();
}
