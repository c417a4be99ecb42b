//! The train's batches.

use fleet::train::Style;
use fleet::train::lane::{Assembly, Fate, Landing};

use super::Yard;
use super::worktrees::with_workshop;
use crate::Error;
use crate::train::{self, Assemble, Member};

const STYLES: [Style; 3] = [Style::Merge, Style::Squash, Style::Rebase];

/// On `main`, with the file `f`. `on BRANCH FROM SCRIPT` commits what the script does to that branch.
pub fn shop(script: &str) -> Yard {
    let yard = Yard::new("seq 9 >f; echo '*.o' >.gitignore; commit");
    sh(&yard, script);
    yard
}

pub fn sh(yard: &Yard, script: &str) -> String {
    let helpers = r#"on() { git checkout -qB $1 $2; eval "$3"; git add -A; git commit -qm "$3"; git checkout -q main; }
        hook() { printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }"#;
    yard.sh(&format!("{helpers}\n{script}")).trim().to_owned()
}

fn try_assemble(
    yard: &Yard,
    style: Style,
    branches: &[&str],
    needs_checkout: bool,
) -> Result<Assembly, Error> {
    let repo = yard.path("shop");
    let member = |branch: &&str| Member {
        commit: train::resolve(&repo, branch).unwrap(),
        title: format!("Add {branch}"),
        branch: branch.to_string(),
    };
    let members = branches.iter().map(member).collect();
    let job = Assemble { repo, target: "main".into(), style, members, needs_checkout };
    with_workshop(yard, |workshop| workshop.assemble(&job))
}

pub fn assemble(yard: &Yard, style: Style, branches: &[&str]) -> Assembly {
    try_assemble(yard, style, branches, false).unwrap()
}

pub fn land(yard: &Yard, batch: &Assembly) -> Landing {
    with_workshop(yard, |workshop| workshop.land(&yard.path("shop"), "main", &batch.base, &batch.tip))
}

fn merge(yard: &Yard, style: Style, branch: &str) {
    let batch = assemble(yard, style, &[branch]);
    assert_eq!(batch.fates, [Fate::Merged(batch.tip.clone())], "{style:?} {branch}");
    assert_eq!(land(yard, &batch), Landing::Done);
}

#[test]
fn each_style_skips_a_conflict_and_applies_nothing_twice() {
    for (style, log) in STYLES.into_iter().zip([
        "Merge branch 'b'|perl -pi -e s/1/one/ f",
        "Add b|perl -pi -e s/1/one/ f",
        "touch c|touch b|perl -pi -e s/1/one/ f",
    ]) {
        let yard = shop(
            "on a main 'perl -pi -e s/1/one/ f'; on clash main 'perl -pi -e s/1/uno/ f'; on b main 'touch b'; on b b 'touch c'
            on twin main 'perl -pi -e s/1/one/ f; true'; on old main 'touch x'; on old old 'rm x'",
        );
        let batch = assemble(&yard, style, &["a", "clash", "b", "twin", "old", "main"]);
        let last = Fate::Merged(batch.tip.clone());
        let rest = [Fate::Conflict(vec!["f".into()]), last.clone(), last, Fate::Already, Fate::Already];
        assert_eq!(batch.fates[1..], rest, "{style:?}");
        assert_eq!(sh(&yard, "git rev-parse main; git gc -q --prune=now; git status -s"), batch.base);
        assert_eq!(land(&yard, &batch), Landing::Done);
        assert_eq!(sh(&yard, "git log --first-parent --format=%s | paste -sd'|'"), format!("{log}|work"));
        assert_eq!(assemble(&yard, style, &["a", "b"]).fates, [Fate::Already, Fate::Already], "{style:?}");
    }
}

#[test]
fn a_branch_goes_on_after_it_was_merged() {
    for style in STYLES {
        let yard = shop("on a main 'perl -pi -e s/1/one/ f; touch x'; on main main 'touch m'");
        merge(&yard, style, "a");
        sh(&yard, "on main main 'rm x'; on a a 'perl -pi -e s/one/uno/ f'");
        if style != Style::Rebase {
            let diff = train::diff(&yard.path("shop"), "main", "a").unwrap();
            assert!(diff.contains("-one\n+uno\n") && !diff.contains("b/x"), "{diff}");
        }
        merge(&yard, style, "a");
        assert_eq!(sh(&yard, "head -1 f; ls"), "uno\nf\nm", "{style:?}");
    }
}

#[test]
fn a_conflict_that_was_resolved_in_a_merge_stays_resolved() {
    for style in STYLES {
        let yard = shop(
            "on a main 'perl -pi -e s/1/one/ f'; on main main 'perl -pi -e s/1/uno/ f'
            on a a 'git merge -q main || { echo both; seq 2 9; } >f'; on main main 'touch m'",
        );
        merge(&yard, style, "a");
        assert_eq!(sh(&yard, "head -1 f; ls"), "both\nf\nm", "{style:?}");
    }
}

#[test]
fn the_targets_attributes_and_the_persons_drivers_decide() {
    for (driver, config, first) in
        [("union", "", "uno\none"), ("mine", "git config merge.mine.driver 'sh driver.sh %A'", "driven")]
    {
        for style in STYLES {
            let yard = shop(&format!(
                r#"{config}
                on main main 'mkdir d; echo 1 >d/g; echo "echo driven >\$1" >driver.sh'; git branch old HEAD~
                on a main 'echo one >d/g'; on main main 'echo uno >d/g; echo g merge={driver} >d/.gitattributes'
                git checkout -q old"#
            ));
            merge(&yard, style, "a");
            assert_eq!(sh(&yard, "git show main:d/g; git status -s"), first, "{style:?}");
        }
    }
}

#[test]
fn commits_are_signed_and_keep_their_author() {
    for style in STYLES {
        let yard = shop(
            r#"(export GIT_AUTHOR_NAME=Zoë; on a main 'touch a'); on main main 'touch m'
            hook sign 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo seal'
            git config gpg.program "$PWD/.git/hooks/sign"; git config commit.gpgsign yes"#,
        );
        let batch = assemble(&yard, style, &["a"]);
        let commit = sh(&yard, &format!("git cat-file commit {}", batch.tip));
        assert!(commit.contains("gpgsig seal") && commit.contains("committer a <a@"), "{commit}");
        assert_eq!(commit.contains("author Zoë"), style != Style::Merge);
        sh(&yard, "hook sign 'read pin </dev/tty'");
        assert!(matches!(try_assemble(&yard, style, &["a"], false), Err(Error::Git { .. })));
    }
}

#[test]
fn hooks_see_the_files_and_may_refuse_or_amend() {
    for style in STYLES {
        let yard = shop(
            r#"on bad main 'touch fine'; on bad bad 'touch secret'; on a main 'touch a'; on main main 'touch m'
            hook pre-commit 'if [ -e secret ]; then echo no secrets; exit 1; fi'
            cp .git/hooks/pre-commit .git/hooks/pre-merge-commit; hook commit-msg 'echo "Seen: yes" >>$1'
            mv .git/hooks hooks.o; git config core.hooksPath hooks.o"#,
        );
        let batch = assemble(&yard, style, &["bad", "a"]);
        assert!(matches!(&batch.fates[0], Fate::Refused(words) if words.contains("no secrets")), "{batch:?}");
        assert_eq!(land(&yard, &batch), Landing::Done);
        assert_eq!(sh(&yard, "ls; git log -1 --format=%B | grep Seen"), "a\nf\nhooks.o\nm\nSeen: yes");
    }
}

#[test]
fn the_lanes_worktree_is_reset_but_keeps_its_caches() {
    let yard = shop("echo key.o >.worktreeinclude; commit; on a main 'touch a'; echo 1 >key.o");
    let check_out = |branches| try_assemble(&yard, Style::Merge, branches, true).unwrap().worktree.unwrap();
    let first = check_out(&["a"]);
    let inside = |script: &str| sh(&yard, &format!("cd {}; {script}", first.path.display()));
    inside(
        "echo x >f; touch cache.o junk; git init -q nested; git checkout -qb mine; touch $(git rev-parse --git-dir)/index.lock",
    );
    sh(&yard, "echo 2 >key.o");
    assert_eq!(check_out(&[]), first);
    assert_eq!(inside("git status -sb; ls; cat key.o"), "## HEAD (no branch)\ncache.o\nf\nkey.o\n2");
    for damage in ["rm .git", "rm -rf $PWD"] {
        inside(damage);
        assert_eq!(check_out(&["a"]).path, first.path);
        assert_eq!(inside("git status -s; ls"), "a\nf\nkey.o");
    }
    with_workshop(&yard, |it| it.clear_lane(&first.repo, "main")).unwrap();
    assert_eq!(sh(&yard, "git for-each-ref refs/fm; ls ../trees/shop"), "");
}

#[test]
fn pins_outlast_their_branch() {
    let yard = shop("on a main 'touch a'; on b main 'touch b'; git tag a main");
    let repo = &yard.path("shop");
    let [a, b] = ["a", "b"].map(|branch| train::resolve(repo, branch).unwrap());
    [&a, &b, &b].iter().for_each(|commit| train::pin(repo, 1, commit).unwrap());
    sh(&yard, "git branch -qD a b; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert!(
        train::contains(repo, &a, "main") && train::contains(repo, &b, &b) && !train::contains(repo, &a, &b)
    );
    train::unpin(repo, 1).unwrap();
    assert!(!train::is_pinned(repo, 1));
}

#[test]
fn the_diff_is_one_that_git_applies() {
    let yard = shop(
        "on main main 'mkdir d; touch d/x e'; git branch old
        on a main 'rm -r d e; echo 1 >d; mkdir -p e/f; echo 2 >e/f/g; chmod +x f'; on main main 'touch m'
        on big a 'head -c 3000000 /dev/zero >huge; head -c 9 /dev/zero >binary'",
    );
    std::fs::write(yard.path("diff"), train::diff(&yard.path("shop"), "main", "a").unwrap()).unwrap();
    assert_eq!(sh(&yard, "git checkout -q old; git apply --index ../diff; git diff a"), "");
    let diff = train::diff(&yard.path("shop"), "main", "big").unwrap();
    assert!(diff.contains("b/binary differ\n") && diff.contains("b/huge differ (too large"), "{diff}");
}

#[test]
fn the_usual_check_follows_from_the_files() {
    let package = r#"printf '\357\273\277{"scripts": {"test": "jest"}}' >package.json"#;
    for (script, check) in [
        ("", None),
        ("echo '[workspace]' >Cargo.toml; echo 'test := 1' >Makefile", Some("cargo test --workspace")),
        (r"touch go.mod; printf '.PHONY: check\r\nall test: x\r\n' >Makefile", Some("make test")),
        (package, Some("npm test")),
        (&format!("{package}; touch pnpm-lock.yaml"), Some("pnpm test")),
        (r#"echo '{"scripts": {"test": "echo Error: no test specified"}}' >package.json"#, None),
        ("echo '[tool.pytest.ini_options]' >pyproject.toml; touch uv.lock", Some("uv run pytest")),
        ("touch go.mod", Some("go test ./...")),
    ] {
        assert_eq!(train::usual_check(&Yard::new(script).path("shop")).as_deref(), check, "{script}");
    }
}
