//! Landing beside the person's own work, settings and hooks.

use super::yard::Yard;
use crate::agents::prelude::*;

#[test]
fn a_target_that_moved_during_the_check_is_taken_in_and_checked() {
    let yard = Yard::new("rebase");
    yard.branch("a");
    yard.arm();
    yard.ok(&["train", "add", "a"]);
    wait_for("the check", || yard.paused());
    yard.sh("git clone -q . ../clone; git config receive.denyCurrentBranch updateInstead; cd ../clone
        touch theirs; git add -A; git commit -qm Theirs; git push -q; git rev-parse HEAD^{tree} >>~/passed");
    yard.disarm();
    yard.ok(&["train", "wait"]);
    assert_eq!(
        yard.sh("git log -3 --format=%s | xargs; ls | xargs"),
        "Write a 2 Write a 1 Theirs\na notes theirs"
    );
    yard.assert_only_checked_trees();
}

#[test]
fn it_waits_for_edits_untracked_files_and_a_hook_that_refuses() {
    let yard = Yard::new("merge");
    yard.branch("a");
    let before = yard.sh("echo mine >>notes; echo mine >a; git rev-parse main");
    yard.hook(
        "reference-transaction",
        "if grep -q heads/main && [ ! -e ~/thawed ]; then echo frozen >&2; exit 1; fi",
    );
    yard.ok(&["train", "add", "a"]);
    for (words, mend) in [
        ("with edits to notes; commit or stash", "grep -q mine notes; git checkout -q notes"),
        ("would overwrite a in", "grep -q mine a; rm a"),
        ("frozen", "test ! -e a; touch ~/thawed"),
    ] {
        yard.wait_for_why("C1", words);
        assert_eq!(yard.sh("git rev-parse main"), before);
        yard.sh(mend);
    }
    yard.ok(&["train", "wait"]);
    assert_eq!(yard.sh("git status --short; cat a; wc -l <~/passed"), "1\n2\n3");
}

#[test]
fn a_red_target_blames_nobody_and_takes_what_mends_it() {
    let yard = Yard::new("merge");
    yard.sh("touch bad; git add -A; git commit -qm Outside");
    yard.branch("a b");
    yard.ok(&["train", "add", "a", "b"]);
    ["C1", "C2"].iter().for_each(|it| yard.wait_for_why(it, "main fails its check with no change on it"));
    assert_contains(&yard.ok(&["train"]), "main (red)");
    yard.sh(
        "git checkout -qb mend; git rm -q bad; git commit -qm Mend; git checkout -q main; fm train add mend",
    );
    yard.wait_for_states("merged merged merged");
    yard.assert_only_checked_trees();
}

#[test]
fn a_check_that_hangs_is_ended_with_all_that_it_started() {
    let yard = Yard::new("merge");
    yard.branch("slow");
    yard.ok(&[
        "config",
        "set",
        "--project",
        "check",
        "if [ -e slow ]; then sleep 3600 & echo $! >~/pid; wait; fi",
    ]);
    yard.ok(&["config", "set", "--project", "check_minutes", "0.05"]);
    yard.ok(&["train", "add", "slow"]);
    yard.wait_for_states("failed");
    assert_contains(&yard.field("C1", "check_output"), "check_minutes");
    wait_until("its child to end", || !process::is_alive(yard.read("home/pid").trim().parse().unwrap()));
    assert_eq!(yard.sh("ls"), "notes");
}

#[test]
fn commits_are_signed_with_the_persons_key_and_pass_their_hooks() {
    if !testkit::require("ssh-keygen") {
        return;
    }
    let yard = Yard::new("squash");
    yard.branch("a secret b c");
    yard.sh(r#"ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" >~/signers
        git config gpg.format ssh; git config user.signingKey ~/key; git config gpg.ssh.allowedSignersFile ~/signers
        git config commit.gpgsign true; fm train add a; fm train wait"#);
    yard.hook("pre-commit", "if [ -e secret ]; then echo no secrets, please; exit 1; fi");
    yard.ok(&["train", "add", "secret", "b"]);
    yard.wait_for_states("merged failed merged");
    assert_contains(&yard.field("C2", "check_output"), "no secrets, please");
    assert_eq!(yard.sh("git log -2 --format='%G? %cn %s'"), "G Test Write b 1\nG Test Write a 1");

    yard.sh("rm .git/hooks/pre-commit; ssh-keygen -q -p -N 'a passphrase' -f ~/key; fm train add c");
    yard.wait_for_states("merged failed merged failed");
    assert_contains(&yard.field("C4", "why"), "passphrase");
}

#[test]
fn gc_keeps_what_a_change_needs_and_knows_what_was_squashed() {
    let yard = Yard::new("squash");
    yard.script("claude", r#"name=$(basename "$PWD"); touch $name; git add -A; git commit -qm $name"#);
    for name in ["good", "bad"] {
        yard.ok(&["new", "--worktree", "--name", name]);
        wait_for_end(&yard, name);
    }
    // An edit keeps it from being cleared away as it merges.
    let edit = yard.write(yard.session("good").cwd.join("draft"), "");
    yard.arm();
    yard.ok(&["train", "add", "good", "bad"]);
    wait_for("the check", || yard.paused());
    let held =
        "bad stays: C2 is on the train\ngood stays: C1 is on the train\ntrain-main stays: C1 is on the train";
    assert_eq!(gc(&yard, &[]), held);
    yard.disarm();
    yard.wait_for_states("merged failed");
    assert_contains(&yard.run(&["rm", "--force", "bad"]).failure(1), "fm train withdraw C2");

    yard.ok(&["train", "withdraw", "C2"]);
    assert_contains(&yard.run(&["rm", "bad"]).failure(1), "unmerged commit");
    let kept =
        "bad stays: 1 unmerged commit\ngood stays: 1 uncommitted file\ntrain-main removed: nothing unmerged";
    assert_eq!(gc(&yard, &[]), kept);
    std::fs::remove_file(edit).unwrap();
    yard.sh("git reset -q --hard HEAD~");
    assert_contains(&gc(&yard, &[]), "good stays: 1 unmerged commit");
    yard.sh("git reset -q --hard ORIG_HEAD");
    assert_contains(&gc(&yard, &[]), "good removed: nothing unmerged");
}

#[test]
fn a_batch_that_waits_is_checked_again_when_the_check_changes() {
    let yard = Yard::new("merge");
    yard.branch("a");
    yard.sh("echo mine >>notes; fm train add a");
    yard.wait_for_why("C1", "with edits to notes");
    yard.ok(&["config", "set", "--project", "check", "! test -e a"]);
    yard.wait_for_states("failed");
}

#[test]
fn a_check_that_is_interrupted_is_run_again_but_not_for_ever() {
    let yard = Yard::new("merge");
    yard.branch("a b");
    let check = "if [ -e b ]; then exit 130; elif mkdir ~/began; then exec sleep 3600; fi";
    yard.ok(&["config", "set", "--project", "check", check]);
    yard.ok(&["train", "add", "a"]);
    wait_until("the check", || yard.path("home/began").exists());
    yard.ok(&["keys", "check-1", "C-c"]);
    yard.ok(&["train", "wait"]);
    yard.ok(&["train", "add", "b"]);
    yard.wait_for_states("merged failed");
}

#[test]
fn what_would_land_something_else_or_nothing_is_refused() {
    let yard = Yard::new("merge");
    yard.script("claude", "touch draft");
    yard.ok(&["new", "--worktree", "--name", "lazy"]);
    wait_for_end(&yard, "lazy");
    assert_contains(&yard.run(&["train", "add", "lazy"]).failure(1), "have it commit first");
    for revision in ["HEAD", "@", "HEAD~1"] {
        assert_contains(&yard.run(&["train", "add", revision]).failure(1), "give the branch's name");
    }
    assert_eq!(yard.states(), "");
}

#[test]
fn a_retry_stops_waiting_for_a_change_that_was_withdrawn() {
    let yard = Yard::new("merge");
    yard.branch("bad a");
    yard.sh("fm train add bad; fm train add a --after C1; fm train withdraw C1");
    yard.wait_for_why("C2", "fm train retry C2");
    yard.ok(&["train", "retry", "C2"]);
    yard.wait_for_states("withdrawn merged");
}

#[test]
fn a_session_is_not_resumed_in_a_worktree_that_is_being_removed() {
    let yard = Yard::new("merge");
    yard.ok(&["config", "set", "--project", "check", "true"]);
    yard.ok(&["config", "set", "--project", "teardown", "pause teardown"]);
    yard.script("claude", "touch new; git add -A; git commit -qm new");
    yard.ok(&["new", "--worktree", "--name", "done"]);
    wait_for_end(&yard, "done");
    yard.arm();
    yard.ok(&["train", "add", "done"]);
    wait_for("the teardown", || yard.paused());
    let refusal = || yard.run(&["resume", "done"]).failure(1);
    assert_contains(&refusal(), "is being removed");
    yard.disarm();
    wait_until("it to say how to go on", || refusal().contains("git worktree add"));
}

#[test]
fn a_target_that_passed_once_and_fails_now_blames_nobody() {
    let yard = Yard::new("merge");
    yard.branch("a b");
    yard.ok(&["config", "set", "--project", "check", "test ! -e ~/down"]);
    yard.sh("fm train add a; fm train wait; touch ~/down; fm train add b");
    yard.wait_for_why("C2", "main fails its check with no change on it");
    yard.sh("rm ~/down; fm train retry C2; fm train wait");
}
