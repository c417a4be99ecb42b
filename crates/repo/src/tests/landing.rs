//! Moving a target, and clearing away afterwards.

use fleet::train::Style;
use fleet::train::lane::{Assembly, Landing};

use super::Yard;
use super::merging::{assemble, land, sh, shop};
use super::worktrees::with_workshop;
use crate::train::{self, obstacle};
use crate::worktree::{Prepare, Safe};

fn batch() -> (Yard, Assembly) {
    let yard =
        shop("on a main 'perl -pi -e s/1/one/ f; mkdir d; echo new >d/new; echo new >x.o; git add -f x.o'");
    let batch = assemble(&yard, Style::Squash, &["a"]);
    (yard, batch)
}

#[test]
fn a_target_moves_only_from_its_base() {
    for place in ["", "git checkout -q --detach", "git checkout -q a; git worktree add -q ../other main"] {
        let (yard, batch) = batch();
        sh(&yard, &format!("touch unrelated; {place}"));
        let set = |commit: &str| sh(&yard, &format!("git update-ref refs/heads/main {commit}"));
        set("a");
        assert_eq!(land(&yard, &batch), Landing::Moved);
        set(&batch.base);
        assert_eq!([land(&yard, &batch), land(&yard, &batch)], [Landing::Done, Landing::Done]);
        assert_eq!(sh(&yard, "git rev-parse main; cd ../other || true; git status -suno"), batch.tip);
    }
}

#[test]
fn nothing_of_the_persons_is_overwritten() {
    let refuse = "hook reference-transaction 'if grep -q heads/main; then echo not today >&2; exit 1; fi'";
    let refuse_late = "hook reference-transaction 'if grep -q heads/main && [ -e d ]; then exit 1; fi'";
    for (script, words, mend) in [
        ("echo mine >>.gitignore", "edits to .gitignore", "git stash -q"),
        ("echo mine >f; git add f; git show a:f >f", "edits to f", "git reset -q --hard"),
        ("echo mine >x.o", "overwrite x.o", "rm x.o"),
        ("echo mine >d", "overwrite d ", "rm d"),
        ("mkdir -p d/new; echo mine >d/new/deep", "overwrite d/new/deep", "rm -r d"),
        ("git bisect start; git checkout -q --detach", "a bisect", "git bisect reset"),
        ("git rebase -q --root -x false || true", "a rebase", "git rebase --abort"),
        ("git merge -q --no-ff --no-commit a", "a merge", "git merge --abort"),
        ("git worktree add -qf ../other main", "switch one", "git worktree remove ../other"),
        (
            "git checkout -q a; git worktree add -q ../other main; rm -r ../other",
            "gone",
            "git worktree prune",
        ),
        ("touch .git/index.lock", "index.lock", "rm .git/index.lock"),
        ("touch .git/refs/heads/main.lock", "put right", "rm .git/refs/heads/main.lock"),
        (refuse, "not today", "rm .git/hooks/ref*"),
        (refuse_late, "put right", "rm .git/hooks/ref*"),
    ] {
        let (yard, batch) = batch();
        let look =
            || sh(&yard, "git rev-parse main; git --no-optional-locks status -s --ignored; grep -r . *");
        sh(&yard, script);
        let (before, landing) = (look(), land(&yard, &batch));
        let Landing::Blocked(why) = landing else { panic!("{script}: {landing:?}") };
        assert!(why.contains(words), "{script}: {why}");
        assert_eq!(obstacle(&yard.path("shop"), "main"), Some(why).filter(|it| !it.contains("put right")));
        assert_eq!(look(), before, "{script}");
        sh(&yard, mend);
        assert_eq!(
            (obstacle(&yard.path("shop"), "main"), land(&yard, &batch)),
            (None, Landing::Done),
            "{script}"
        );
    }
}

#[test]
fn a_checkout_that_was_left_halfway_is_finished() {
    for script in ["git read-tree -m -u main a", "git show a:f >f; mkdir d; git show a:d/new >d/new"] {
        let (yard, batch) = batch();
        sh(&yard, script);
        assert_eq!(land(&yard, &batch), Landing::Done, "{script}");
        assert_eq!(sh(&yard, "git status -s; git rev-parse HEAD"), batch.tip);
    }
}

#[test]
fn a_checkout_follows_in_the_newer_formats() {
    for format in ["--ref-format=reftable", "--object-format=sha256"] {
        if !Yard::new("").sh(&format!("git init -q {format} ../new && echo known || true")).contains("known")
        {
            eprintln!("skipped: this git has no {format}");
            continue;
        }
        for (place, top) in [(":", "."), ("git checkout -q a; git worktree add -q ../other main", "../other")]
        {
            let start =
                format!("rm -rf .git; git init -qb main {format}; commit; on a main 'echo new | tee f >g'");
            let yard = shop(&format!("{start}; {place}"));
            let batch = assemble(&yard, Style::Squash, &["a"]);
            sh(&yard, &format!("cd {top}; git update-ref CHERRY_PICK_HEAD a"));
            assert!(
                obstacle(&yard.path("shop"), "main").is_some_and(|it| it.contains("cherry-pick")),
                "{format} {top}"
            );
            sh(&yard, &format!("cd {top}; git update-ref -d CHERRY_PICK_HEAD; echo new >g"));
            assert_eq!(land(&yard, &batch), Landing::Done, "{format}");
            assert_eq!(sh(&yard, &format!("cd {top}; git status -s; git rev-parse HEAD")), batch.tip);
        }
    }
}

#[test]
fn only_what_has_merged_is_cleared_away_and_it_can_come_back() {
    let yard = shop("git branch fm/t7; on b main 'touch b'");
    let repo = &yard.path("shop");
    let (start, merge) = (&train::resolve(repo, "main").unwrap(), &[train::resolve(repo, "b").unwrap()]);
    let order = Prepare { repo, subject: "T7", token: "a", start, merge, is_detached: false };
    with_workshop(&yard, |workshop| {
        let worktree = workshop.prepare(&order).unwrap().worktree;
        let inside = |script: &str| sh(&yard, &format!("cd {}; {script}", worktree.path.display()));
        let first = inside("rm b; commit; git rev-parse HEAD");
        train::pin(repo, 1, &first).unwrap();
        assert_eq!(workshop.losses(&worktree, Safe::Elsewhere { changes: &[] }).unwrap().commits.len(), 1);
        assert!(!workshop.clear_away(&worktree, None).unwrap());
        inside("touch more");
        assert!(!workshop.clear_away(&worktree, Some(&first)).unwrap());
        let second = inside("commit; git rev-parse HEAD");
        assert!(!workshop.clear_away(&worktree, Some(&first)).unwrap());
        for _ in 0..2 {
            assert!(workshop.clear_away(&worktree, Some(&second)).unwrap());
        }
        assert!(!worktree.path.exists() && !crate::has_branch(repo, &worktree.branch));

        assert!(!workshop.clear_branch(repo, "b", "b").unwrap());
        sh(&yard, "git branch -f fm/t7 b");
        assert!(!workshop.clear_branch(repo, "fm/t7", start).unwrap());
        assert!(
            workshop.clear_branch(repo, "fm/t7", &merge[0]).unwrap() && !crate::has_branch(repo, "fm/t7")
        );

        let again = workshop.prepare(&Prepare { merge: &[], ..order }).unwrap();
        assert_eq!((&again.worktree, &again.commit), (&worktree, start));
        assert!(workshop.clear_away(&worktree, None).unwrap());
    });
}
