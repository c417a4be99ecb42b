use super::Yard;
use crate::checkout::Checkout;
use crate::{Error, changes, diff, snapshot};

/// What `during` changes in `dir`, as `path +added -removed`.
fn changed_in(yard: &Yard, dir: &str, during: &str) -> Vec<String> {
    let (dir, objects) = (yard.path(dir), yard.path("objects"));
    let baseline = snapshot(&dir, &objects).unwrap();
    assert_eq!(changes(&dir, &objects, &baseline).unwrap().files, []);
    yard.sh(during);
    let files = changes(&dir, &objects, &baseline).unwrap().files;
    files.iter().map(|file| format!("{} +{} -{}", file.path, file.added, file.removed)).collect()
}

fn changed(before: &str, during: &str) -> Vec<String> {
    changed_in(&Yard::new(before), "shop", during)
}

#[test]
fn earlier_edits_are_not_blamed_and_commits_still_show() {
    let before = "seq 3 | tee a b c >d; echo log >.gitignore; commit; echo 4 | tee -a a b >new; rm d";
    let during = "echo 5 >>b; rm c; commit; mkdir sub; seq 2 >sub/e; echo x >log";
    assert_eq!(changed(before, during), ["b +1 -0", "c +0 -3", "sub/e +2 -0"]);
}

#[test]
fn unborn_branches_and_linked_worktrees() {
    assert_eq!(changed("echo 1 >a", "echo 2 >b; commit"), ["b +1 -0"]);
    let yard = Yard::new("echo 1 >a; commit; git worktree add -q ../fix");
    assert_eq!(changed_in(&yard, "fix", "echo 2 >>../fix/a; echo 3 >b"), ["a +1 -0"]);
    let baseline = snapshot(&yard.path("fix"), &yard.path("objects")).unwrap();
    let branch = changes(&yard.path("fix"), &yard.path("objects"), &baseline).unwrap().branch;
    assert_eq!(branch.as_deref(), Some("fix"));
}

#[test]
fn binary_files_links_modes_and_pipes() {
    let before =
        "printf 'a\\0' >bin; ln -s bin link; mkdir dir ../out; echo 1 | tee run dir/f ../out/f; commit";
    let during =
        "printf 'b\\0' >bin; ln -sf run link; chmod +x run; mkfifo pipe; rm -r dir; ln -s ../out dir";
    assert_eq!(changed(before, during), ["bin +0 -0", "dir +1 -0", "dir/f +0 -1", "link +1 -1", "run +0 -0"]);
}

#[test]
fn submodules_show_their_commit_and_their_edits() {
    let before = "git init -q ../lib; (cd ../lib; echo 1 >f; commit); git submodule -q add ../lib; commit";
    assert_eq!(changed(before, "cd lib; commit"), ["lib +1 -1"]);
    assert_eq!(changed(before, "echo 2 >lib/f"), ["lib +1 -0"]);
    assert_eq!(changed("commit", "git init -q inner; echo 1 >inner/f"), ["inner +1 -0"]);
}

#[test]
fn huge_files_are_not_copied() {
    let yard = Yard::new("truncate -s 3M same grows");
    assert_eq!(changed_in(&yard, "shop", "echo 1 >>grows; commit"), ["grows +0 -0"]);
    assert_eq!(yard.sh("find ../objects -type f | wc -l").trim(), "1");
}

#[test]
fn other_layouts_of_a_repository() {
    let files = "mkdir in out; seq 3 | tee in/a >out/b; commit";
    for before in [
        format!("{files}; git update-index --split-index"),
        format!("{files}; git sparse-checkout set in"),
        format!("{files}; git sparse-checkout set --sparse-index in"),
        format!("{files}; git config core.autocrlf true; rm in/a; git checkout -q in/a"),
        format!("{files}; git checkout -q --detach"),
        format!("rm -rf .git; git init -q --object-format=sha256; {files}"),
    ] {
        assert_eq!(changed(&before, "echo 4 >>in/a"), ["in/a +1 -0"], "{before}");
    }
}

#[test]
fn an_index_that_libgit2_cannot_read_still_counts() {
    let files = "mkdir in out; seq 3 | tee in/a >out/b; echo '*.gen' >.gitignore; commit";
    let split = format!("{files}; git update-index --split-index");
    assert_eq!(changed(&split, "echo 1 >x.gen; git add -f x.gen"), ["x.gen +1 -0"]);
    let sparse = Yard::new(&format!("{files}; git sparse-checkout set --sparse-index in"));
    let checkout = crate::checkout::Checkout::open(&sparse.path("shop")).unwrap();
    assert_eq!(checkout.suspects(checkout.head().unwrap().as_ref()).unwrap(), [].into());
}

#[test]
fn a_sweep_finds_just_what_a_walk_finds() {
    let yard = Yard::new(
        "mkdir -p a/b/c a/b.c d 'e f' built; echo 1 | tee a/b/c/x a/b/y a/b.a a/b.c/z d/x 'e f/x' built/kept >top
         ln -s top link; commit; printf '*.o\\nbuilt\\n' >.gitignore; commit; cp -a . ../clean",
    );
    let usual = [
        ":",
        "touch top",
        "cp -p top ../was; echo 2 >top; touch -r ../was top",
        "chmod +x a/b.a; ln -sf d link",
        "git update-index --chmod=+x top; git commit -qm mode",
        "rm -r a/b; echo 2 >a/b.a; echo 2 >a/b.c/z",
        "rm -r d top; mkdir -p top/in; echo 1 >top/in/x",
        "mkdir -p a/n/m a/n.m empty; touch a/n/m/x a/n/m/x.o a/n.m/x a/n.a 'e f/*' é",
        "touch d/x.o built/new; echo 2 >built/kept; mkdir built/more; touch built/more/x",
        "echo y >d/.gitignore; touch d/y d/z; mkfifo d/pipe",
        "git init -q a/inner; git init -q 'a/in ner'; mkdir new; git init -q new/inner; touch new/inner/x",
        "touch new; git add -N new; git rm -q --cached d/x",
        "git update-index --assume-unchanged top; git update-index --skip-worktree d/x; echo 2 | tee top >d/x",
    ];
    let unusual = [
        "mv a ../a; ln -s ../a a",
        "rm -r d; touch d",
        "git init -q d",
        "git init -q '!x'",
        "git init -q 'a/[x]'",
    ];
    for (script, is_usual) in usual.map(|it| (it, true)).into_iter().chain(unusual.map(|it| (it, false))) {
        // An index from the future trusts each file's times, however quick this is.
        yard.sh("cd ..; rm -rf copy a; cp -a clean copy; cd copy; git update-index -q --refresh");
        yard.sh(&format!("cd ../copy; {script}; touch -t 203701010000 .git/index"));
        let (swept, walked) = Checkout::open(&yard.path("copy")).unwrap().swept_and_walked();
        assert_eq!(swept, is_usual.then_some(walked), "{script}");
    }
}

#[test]
fn reading_runs_nothing_and_writes_nothing() {
    let yard = Yard::new(
        "echo 1 | tee a >b; echo '* filter=x diff=x' >.gitattributes; commit; cp a copy; echo 2 >>a
         for key in filter.x.clean diff.x.textconv core.fsmonitor; do git config $key 'touch ../ran'; done
         touch -t 202001020000 b",
    );
    // With a new time and the same content, `b` invites a refresh of the index.
    let list = "ls -ilAR --full-time .git";
    let before = yard.sh(list);
    assert_eq!(changed_in(&yard, "shop", "echo 3 >>a"), ["a +1 -0"]);
    assert_eq!(yard.sh(list), before);
    assert!(!yard.path("ran").exists());
}

#[test]
fn git_applies_the_diff() {
    let yard = Yard::new("seq 30 | tee a gone >run; commit; echo 31 >>a; cp -r . ../copy");
    let (dir, objects) = (yard.path("shop"), yard.path("objects"));
    let baseline = snapshot(&dir, &objects).unwrap();
    yard.sh("seq 2 32 >a; rm gone; chmod +x run; printf x >'no end'; echo 1 >'odd\n\"'; touch empty");
    std::fs::write(yard.path("patch"), diff(&dir, &objects, &baseline).unwrap()).unwrap();
    yard.sh("cd ../copy; git apply ../patch; diff -r -x .git . ../shop; test -x run");
    yard.sh("rm -r ../objects");
    assert!(matches!(changes(&dir, &objects, &baseline), Err(Error::BaselineGone)));
}
