//! `fm new --worktree`, and `fm rm` and `fm gc` of what it made.

use std::collections::BTreeSet;
use std::path::PathBuf;

use testkit::{Signal, World, process, wait_for, wait_until};

use crate::support::*;

/// A world with one committed file, whose `claude` is a script that reports its variables and ends.
fn shop() -> World {
    let world = world();
    world.script("claude", "echo \"$FM_PORT $FM_WORKTREE $FM_REPO\" >\"$HOME/$FM_SESSION\"");
    sh(&world, "mkdir src; echo 1 >src/a; echo .env >.gitignore; git add -A; git commit -qm files");
    world
}

#[track_caller]
fn sh(world: &World, script: &str) -> String {
    shell(world, &format!("set -e; {script}")).success()
}

/// Runs a session in a new worktree to its end, and returns its folder.
#[track_caller]
fn finished(world: &World, name: &str) -> PathBuf {
    world.ok(&["new", "--worktree", "--name", name]);
    wait_for_end(world, name).cwd
}

#[track_caller]
fn assert_nothing_left(world: &World) {
    assert_eq!(sh(world, "git branch --list 'fm/*'; git worktree list | sed 1d"), "");
    assert_eq!(sh(world, "find \"$FM_HOME\" -path '*/worktrees/*/*' ! -regex '.*/.records/[^/]*'"), "");
    assert_eq!(world.sessions().len(), 0);
}

#[test]
fn a_worktree_is_filled_set_up_and_torn_down() {
    let world = shop();
    world.write("repo/.env", "SECRET=1\n");
    world.write("repo/.worktreeinclude", "\u{feff}.env\r\n");
    world.write("repo/src/a", "uncommitted\n");
    let report = "echo \"$FM_PORT $FM_WORKTREE $FM_REPO\"";
    world.ok(&["config", "set", "--project", "setup", &format!("cat .env src/a; {report} >~/setup")]);
    world.ok(&["config", "set", "--project", "teardown", &format!("test -f .env && {report} >~/teardown")]);

    let output = world.run(&["new", "--worktree", "--name", "Fix it", "--repo", "src"]);
    assert_contains(&output.stderr, "SECRET=1\n1\n");
    let session = wait_for_end(&world, &output.success());
    let root = world.fm_home().join("worktrees/repo/fix-it");
    assert_eq!((&session.cwd, session.repo.as_deref()), (&root.join("src"), Some("repo")));
    assert_eq!(sh(&world, &format!("git -C {root:?} branch --show-current")), "fm/fix-it");
    let variables = world.read(format!("home/{}", session.id));
    assert_contains(&variables, &format!(" {} {}\n", root.display(), world.repo().display()));
    assert_eq!(world.read("home/setup"), variables);

    world.ok(&["daemon", "restart"]);
    world.ok(&["rm", "Fix it"]);
    assert_eq!(world.read("home/teardown"), variables);
    assert_nothing_left(&world);
}

#[test]
fn ten_at_once_each_get_a_branch_a_folder_and_a_port() {
    let world = shop();
    sh(&world, "git clone -q . ../clone; cd ../clone; git config branch.autoSetupMerge always");
    let launches = "for n in $(seq 10); do (fm new --repo ../clone --worktree || echo failed) & done; wait";
    let ids = sh(&world, launches);
    let sessions: Vec<_> = ids.lines().map(|id| wait_for_end(&world, id)).collect();
    let folders: BTreeSet<_> = sessions.iter().map(|session| &session.cwd).collect();
    let port = |id: &str| world.read(format!("home/{id}")).split(' ').next().unwrap().parse::<u16>().unwrap();
    let ports: BTreeSet<u16> = ids.lines().map(port).collect();
    assert_eq!((folders.len(), ports.len()), (10, 10));
    assert_eq!(sh(&world, "git -C ../clone branch --list 'fm/*'").lines().count(), 10);

    let removals: String = ids.lines().map(|id| format!("fm rm {id} & ")).collect();
    sh(&world, &format!("{removals} wait"));
    assert_eq!(sh(&world, "git -C ../clone branch --list 'fm/*'"), "");
    assert_nothing_left(&world);
}

#[test]
fn a_launch_that_fails_says_why_and_leaves_nothing() {
    let world = shop();
    let fails = |args: &[&str], why: &str| {
        assert_contains(&world.run(&[&["new", "--worktree"], args].concat()).failure(1), why);
        assert_nothing_left(&world);
    };
    world.ok(&["daemon", "start"]);
    fails(&["--name", "a:b"], "a name has");
    fails(&["--repo", "missing"], "missing");
    fails(&["--repo", "../home"], "not in a git repository");
    sh(&world, "git init -q ../empty");
    fails(&["--repo", "../empty"], "no commit");

    let hook = world.script("hook", "echo the hook refuses >&2; exit 1");
    std::fs::rename(hook, world.path("repo/.git/hooks/post-checkout")).unwrap();
    fails(&[], "the hook refuses");
    sh(&world, "rm .git/hooks/post-checkout");

    world.ok(&["config", "set", "--project", "teardown", "touch ~/torn"]);
    world.ok(&["config", "set", "--project", "setup", "touch half; echo no network; exit 3"]);
    fails(&[], "no network\n");
    assert!(world.path("home/torn").exists());
}

#[test]
fn a_claude_that_rejects_its_arguments_leaves_nothing() {
    let world = world().with_claude();
    // Warm, so that it fails well within the time that `fm new` watches it.
    sh(&world, "claude --version");
    assert_contains(&world.run(&["new", "--worktree", "--", "--no-such"]).failure(1), "unknown option");
    assert_nothing_left(&world);
}

#[test]
fn ctrl_c_ends_setup_and_leaves_nothing() {
    let world = shop();
    world.ok(&["config", "set", "--project", "setup", "sleep 3600 & echo $! >~/pid; wait"]);
    let mut terminal = world.terminal(&["new", "--worktree"], SIZE);
    let pid = wait_for("setup", || world.read("home/pid").trim().parse().ok());
    terminal.write("\x03");
    assert_eq!(terminal.wait_for_exit(), 1);
    wait_until("setup's child to end", || !process::is_alive(pid));
    assert_nothing_left(&world);
}

#[test]
fn a_server_that_setup_leaves_running_holds_nothing_up() {
    let world = shop();
    world.ok(&["config", "set", "--project", "setup", "sleep 3600 & echo $! >~/pid"]);
    finished(&world, "s");
    world.signal(world.read("home/pid").trim().parse().unwrap(), Signal::TERM);
}

#[test]
fn work_goes_only_after_a_confirmation_that_names_it() {
    let world = shop();
    world.ok(&["config", "set", "--project", "teardown", "touch ~/torn"]);
    let folder = finished(&world, "s");
    sh(
        &world,
        &format!("cd {folder:?}; git commit -qm 'Add carts' --allow-empty; echo 2 >src/a; touch notes"),
    );
    world.ok(&["daemon", "restart"]);

    let refusal = world.run(&["rm", "s"]).failure(1);
    for part in ["src/a", "notes", "Add carts", "--force", "--keep-worktree"] {
        assert_contains(&refusal, part);
    }
    let answer = |keys: &str| {
        let mut terminal = world.terminal(&["rm", "s"], LARGE);
        terminal.wait_for_text("[y/N]");
        terminal.wait_for_text("Add carts");
        terminal.write(keys);
        terminal.wait_for_exit()
    };
    assert_eq!((answer("\r"), answer("\x03")), (1, 130));
    assert!(folder.join("notes").exists() && !world.path("home/torn").exists());
    assert_eq!(answer("y\r"), 0);
    assert_nothing_left(&world);
}

#[test]
fn force_and_keep_worktree() {
    let world = shop();
    world.ok(&["config", "set", "--project", "teardown", "exit 1"]);
    let folder = finished(&world, "forced");
    assert_contains(&world.run(&["rm", "forced"]).failure(1), "teardown");
    world.write(folder.join("notes"), "mine");
    world.ok(&["rm", "--force", "forced"]);
    assert_nothing_left(&world);

    let notes = world.write(finished(&world, "kept").join("notes"), "mine");
    world.ok(&["rm", "--keep-worktree", "kept"]);
    assert_eq!((world.read(notes).as_str(), world.sessions().len()), ("mine", 0));
}

#[test]
fn a_worktree_in_use_stays_even_by_force() {
    let world = shop();
    let folder = finished(&world, "ended");
    sh(&world, &format!("cd {folder:?}/src; fm run -d -n guest -- sleep 3600"));
    assert_contains(&world.run(&["rm", "--force", "ended"]).failure(1), "guest");

    world.script("claude", "exec sleep 3600");
    let live = world.session(&world.ok(&["new", "--worktree"]));
    world.run(&["rm", "--force", &live.id]).failure(1);
    assert!(folder.exists() && live.cwd.exists());
}

#[test]
fn a_worktree_whose_repository_is_gone_needs_force() {
    let world = shop();
    sh(&world, "git clone -q . ../clone; fm new --repo ../clone --worktree --name s");
    let folder = wait_for_end(&world, "s").cwd;
    sh(&world, "rm -rf ../clone");
    assert_contains(&world.run(&["rm", "s"]).failure(1), "cannot tell");
    world.ok(&["rm", "--force", "s"]);
    assert!(!folder.exists());
}

#[test]
fn gc_removes_only_what_is_merged_and_unused() {
    let world = shop();
    world.ok(&["config", "set", "--project", "teardown", "basename $PWD >>~/torn"]);
    let [merged, forgotten, deleted, pushed, edited, locked] =
        ["merged", "forgotten", "deleted", "pushed", "edited", "locked"].map(|name| finished(&world, name));
    let commit = "git commit -qm 'Add carts' --allow-empty";
    sh(&world, &format!("(cd {merged:?}; {commit}); git merge -q fm/merged; rm -r {deleted:?}"));
    sh(&world, &format!("cd {pushed:?}; {commit} -m x; git update-ref refs/remotes/origin/fm/pushed HEAD"));
    sh(
        &world,
        &format!("seq 200000 >{edited:?}/notes; git worktree lock {locked:?}; mkdir {edited:?}/../stray"),
    );
    world.ok(&["rm", "--keep-worktree", "forgotten"]);
    world.script("claude", "exec sleep 3600");
    world.ok(&["new", "--worktree", "--name", "live"]);

    let expected = "deleted goes: nothing unmerged
edited stays: 1 uncommitted file
forgotten goes: nothing unmerged
live stays: live is in the worktree
locked stays: it is locked
merged goes: nothing unmerged
pushed stays: 1 unmerged commit
stray stays: fm has no record of it";
    assert_eq!(gc(&world, &["--dry-run"]), expected);
    assert_contains(&world.ok(&["gc", "-n"]), "1.3 MB");
    assert!(merged.exists() && !world.path("home/torn").exists());
    assert_eq!(gc(&world, &[]), expected.replace("goes", "removed"));
    assert!(!merged.exists() && !forgotten.exists());
    assert_eq!(world.read("home/torn"), "forgotten\nmerged\n");
    assert_eq!(
        sh(&world, "git for-each-ref --format='%(refname:lstrip=3)' refs/heads/fm | xargs"),
        "edited live locked pushed"
    );

    // The session outlives its worktree, and takes no namesake with it.
    world.script("claude", "true");
    let old = world.session("merged").id;
    wait_for_end(&world, &world.ok(&["new", "--worktree", "merged"]));
    world.ok(&["rm", &old]);
    assert!(merged.exists());
}

#[test]
fn gc_discards_work_only_after_a_confirmation_that_names_it() {
    let world = shop();
    let (given_up, other) = (finished(&world, "a"), finished(&world, "b"));
    sh(&world, &format!("cd {given_up:?}; git commit -qm 'Add carts' --allow-empty"));
    assert_contains(&world.run(&["gc", "--discard", "a", "typo"]).failure(1), "\"typo\" has no worktree");
    assert_contains(&world.run(&["gc", "--discard", "repo/a"]).failure(1), "Add carts");
    let answer = |meanwhile: &str, keys: &str| {
        let mut terminal = world.terminal(&["gc", "--discard", "a"], LARGE);
        terminal.wait_for_text("[y/N]");
        sh(&world, meanwhile);
        terminal.write(keys);
        terminal.wait_for_exit()
    };
    assert_eq!((answer("true", "\r"), answer(&format!("touch {given_up:?}/late"), "y\r")), (1, 1));
    assert!(given_up.join("late").exists());
    assert_eq!(answer("true", "y\r"), 0);
    assert!(!given_up.exists() && other.exists());
}

#[test]
fn gc_leaves_a_worktree_that_is_being_set_up() {
    let world = shop();
    world.ok(&["config", "set", "--project", "setup", "fm gc >~/said"]);
    assert!(finished(&world, "s").exists());
    assert_contains(&world.read("home/said"), "`fm new` is setting it up");
}

#[test]
fn project_settings_follow_the_main_checkout() {
    let world = shop();
    sh(&world, "git worktree add -q ../linked; git init -q ../other");
    sh(&world, "cd ../linked/src; fm config set --project setup 'make \"all\"'");
    assert_eq!(world.ok(&["config", "get", "--project", "setup"]), "make \"all\"");
    assert_eq!(sh(&world, "cd ../other; fm config get --project setup"), "");
    assert_contains(&world.read("fm/config.toml"), &format!("[project.{:?}]", world.repo()));
    assert_eq!(sh(&world, "git status --porcelain --ignored"), "");

    sh(&world, "ln -s ../repo ~/shop");
    world.write("fm/config.toml", "[project.'~/shop/']\nsetup = 'old' # mine\n");
    world.ok(&["config", "set", "--project", "setup", "new"]);
    assert_eq!(world.read("fm/config.toml"), "[project.'~/shop/']\nsetup = \"new\" # mine\n");

    assert_contains(&world.run(&["config", "set", "setup", "x"]).failure(1), "--project");
    assert_contains(&shell(&world, "cd; fm config get --project").failure(1), "not in a git repository");
}
