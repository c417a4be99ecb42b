use std::sync::atomic::AtomicBool;

use fleet::Worktree;

use super::Yard;
use crate::Error;
use crate::worktree::{Safe, Workshop};

pub fn with_workshop<T>(yard: &Yard, work: impl FnOnce(&Workshop) -> T) -> T {
    let env = vec![("PATH".into(), std::env::var_os("PATH").unwrap()), ("HOME".into(), yard.path("").into())];
    let (home, interrupt) = (&yard.path("trees"), &AtomicBool::new(false));
    work(&Workshop { home, env, setup: "", teardown: "", mark: None, interrupt, report: &|_| {} })
}

fn create(yard: &Yard) -> Worktree {
    with_workshop(yard, |workshop| workshop.create(&yard.path("shop"), "fix")).unwrap()
}

/// The files and links in the new worktree of a repository that `script` fills.
fn copied(script: &str) -> String {
    let yard = Yard::new(&format!("printf '.*\\nlocal/\\n*.key\\n' >.gitignore; commit; {script}"));
    create(&yard);
    yard.sh("cd ../trees/shop/fix; find . ! -type d ! -name .git -printf '%P%l ' | tr ' ' '\\n' | LC_ALL=C sort | xargs")
}

#[test]
fn only_files_both_named_and_ignored_are_copied() {
    let script =
        "mkdir -p local/deep; touch .env .other untracked a.key b.key local/deep/x; git init -q local/inner
        printf '# mine\\n.env\\nuntracked\\n*.key\\n!b.key\\nlocal/\\n' >.worktreeinclude";
    assert_eq!(copied(script), ".env a.key local/deep/x\n");
}

#[test]
fn the_list_reads_alike_however_it_was_saved() {
    for save in [
        "printf '\\357\\273\\277.env\\r\\na.key  \\r\\n'",
        "printf '.env\\ra.key'",
        "printf '.env\\na.key\\n' | iconv -t UTF-16",
    ] {
        assert_eq!(copied(&format!("touch .env a.key; {save} >.worktreeinclude")), ".env a.key\n", "{save}");
    }
}

#[test]
fn no_link_leads_a_copy_out_of_either_checkout() {
    let script = "mkdir ../out local; touch ../out/a.key local/real .unnamed; mkfifo local/pipe
        ln -s ../out was-link; commit; rm was-link; mkdir was-link; touch was-link/b.key
        ln -s ../out/a.key out.key; ln -s ../../out local/dir; ln -s $PWD/local/real in.key; ln -s .unnamed solo.key
        printf '*.key\\nlocal\\n../out/*\\n' >.worktreeinclude";
    assert_eq!(copied(script), "in.keylocal/real local/real solo.key was-link../out\n");
}

/// What would be lost after `script` has run in a new worktree.
fn losses(before: &str, script: &str) -> Vec<String> {
    let yard = Yard::new(&format!(
        "echo 1 | tee a >.env; printf '.env\\nbuild\\n' >.gitignore; echo .env >.worktreeinclude; {before} commit"
    ));
    let worktree = create(&yard);
    yard.sh(&format!(
        "touch -t 202001020000 ../trees/.ports/*; cd ../trees/shop/fix; touch -t 202001010000 .env; {script}"
    ));
    let losses =
        with_workshop(&yard, |workshop| workshop.losses(&worktree, Safe::Elsewhere { changes: &[] }))
            .unwrap();
    with_workshop(&yard, |workshop| workshop.remove(&worktree, false)).unwrap();
    assert_eq!(yard.sh("git branch --list fm/fix; git worktree list | sed 1d; ls ../trees/shop ../trees/.ports | grep -v '[:]' | xargs"), "\n");
    let files = losses.files.iter().map(|path| path.display().to_string());
    files.chain(losses.commits.iter().map(|commit| commit[9..].to_owned())).collect()
}

#[test]
fn what_exists_nowhere_else_is_a_loss() {
    for (script, lost) in [
        ("touch a; mkdir -p build/x; chmod -R a-w build", &[][..]),
        ("echo 2 >a; touch b; echo 2 >.env", &[".env", "a", "b"]),
        ("echo 2 >a; git add a; echo 1 >a", &["a"]),
        ("git update-index --assume-unchanged a", &[]),
        ("git update-index --assume-unchanged a; echo 2 >a", &["a"]),
        ("git update-index --skip-worktree a; echo 2 >a", &["a"]),
        ("git init -q inner", &["inner"]),
        ("commit", &["work"]),
        ("commit; git -C ../../../shop merge -q fm/fix", &[]),
        ("commit; git update-ref refs/remotes/origin/fix HEAD", &[]),
        ("git checkout -q --detach; commit", &["work"]),
        ("git branch -m renamed; commit", &[]),
        ("commit; rm -rf $PWD", &["work"]),
    ] {
        assert_eq!(losses("", script), lost, "{script}");
    }
}

#[test]
fn a_submodules_unpushed_commit_is_a_loss() {
    let before = "git init -q ../lib; (cd ../lib; commit); git submodule -q add $PWD/../lib;";
    assert!(losses(before, "git submodule -q update --init").is_empty());
    let script = "git submodule -q update --init; (cd lib; commit); commit; git branch kept";
    assert_eq!(losses(before, script), ["work (in lib)"]);
}

#[test]
fn a_name_in_use_is_passed_over() {
    let yard = Yard::new("commit; git branch fm/fix");
    assert_eq!(create(&yard).branch, "fm/fix-2");
    yard.sh("git worktree remove ../trees/shop/fix-2; git branch -D fm/fix-2");
    assert_eq!(create(&yard).branch, "fm/fix-3");
    assert_eq!(create(&Yard::new("commit; git branch fm")).branch, "fm-fix");
}

#[test]
fn a_locked_worktree_and_a_foreign_folder_stay() {
    let yard = Yard::new("commit");
    let worktree = create(&yard);
    yard.sh("git worktree lock ../trees/shop/fix");
    let remove = |worktree: &Worktree| with_workshop(&yard, |workshop| workshop.remove(worktree, true));
    assert!(matches!(remove(&worktree), Err(Error::Locked(_))));
    assert!(matches!(remove(&Worktree { path: yard.path("shop"), ..worktree }), Err(Error::NotOurs(_))));
    yard.sh("test -d ../trees/shop/fix");
}
