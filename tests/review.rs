//! `fm new` and `fm diff`, with the real Claude Code.

use testkit::{Color, Size, World, claude_code, json, scripted, wait_for, wait_until};

use crate::support::*;

#[track_caller]
fn wait_for_state(world: &World, id: &str, state: &str) {
    wait_until(&format!("{id} to be {state}"), || world.session(id).state == state);
}

/// Starts a session whose task is to run `command`, and waits until it is done.
#[track_caller]
fn have_run(world: &World, options: &[&str], command: &str) -> String {
    let task = scripted("work", json!([{"tool": "Bash", "input": {"command": command}}, {"text": "ok"}]));
    let id = world.ok(&[&["new"], options, &[&task, "--", "--allowedTools", "Bash"]].concat());
    wait_for_state(world, &id, "done");
    id
}

#[test]
fn a_task_arrives_as_text() {
    let world = world().with_claude();
    let task = "--help $(touch ran) 'and'\nsecond line";
    world.write("tmp/task", format!("{task}\n"));
    let id = shell(&world, "fm new --name reader - <../tmp/task").success();
    assert_eq!(world.session("reader").id, id);
    assert_contains(&wait_for("the task", || world.model().prompts().pop()), task);
    assert!(!world.path("repo/ran").exists());

    assert_contains(&world.run(&["new", "-"]).failure(1), "no text");
    assert_contains(&world.run(&["new", "--", "--print"]).failure(2), "conversation");
}

#[test]
fn a_second_session_in_a_checkout_is_offered_a_worktree() {
    let world = world().with_claude();
    let warning = |args: &[&str]| {
        let output = world.run(args);
        assert_eq!(output.code, 0, "{output:?}");
        output.stderr.lines().find(|line| line.contains("fm new --worktree")).map(str::to_owned)
    };
    start_idle(&world, "not-claude");
    world.write("repo/src/a", "");
    assert_eq!(warning(&["new", "--name", "first", "--repo", "src"]), None);
    assert_contains(&warning(&["new", "--name", "second"]).unwrap(), "first");
    world.ok(&["kill", "second"]);
    assert_eq!(warning(&["new", "--worktree", "--name", "apart"]), None);

    let mut terminal = world.terminal(&["claude"], Size { rows: 36, cols: 200 });
    claude_code::wait_until_idle(&terminal);
    terminal.write(DETACH);
    assert_detached(&mut terminal);
    terminal.screen(|screen| assert_contains(&screen.text(), "fm new --worktree"));
}

#[test]
fn the_diff_is_the_sessions_work_until_it_is_reviewed() {
    let world = world().with_claude();
    shell(&world, "seq 3 | tee a >b; git add -A; git commit -qm files; echo mine | tee -a a >draft")
        .success();
    let id = have_run(&world, &[], "echo 4 >>b; git commit -qm four b; printf '\\tx\\033[2J\\n' >new");

    let diff = world.ok(&["diff", &id]);
    assert_eq!(
        diff,
        "diff --git a/b b/b\n--- a/b\n+++ b/b\n@@ -1,3 +1,4 @@\n 1\n 2\n 3\n+4\n\
         diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+\tx\\u{1b}[2J"
    );
    assert_eq!(world.ok(&["diff", "--stat", &id]), "b    +1  -0\nnew  +1  -0\n2 files, +2 -0");
    let mut terminal = world.terminal(&["diff", &id], LARGE);
    assert_eq!(terminal.wait_for_exit(), 0);
    terminal.wait_for_text("+4");
    terminal.screen(|screen| assert_eq!(screen.cell(7, 0).foreground, Color::Idx(2)));

    assert_eq!(world.ok(&["diff", "--mark-reviewed", &id]), diff);
    wait_for_state(&world, &id, "reviewed");
    assert_eq!(world.ok(&["diff", &id]), "");
    world.ok(&["kill", &id]);
    world.write("repo/later", "1\n");
    assert_eq!(world.ok(&["diff", "--stat", &id]), "later  +1  -0\n1 file, +1 -0");

    start_idle(&world, "program");
    assert_contains(&world.run(&["diff", "program"]).failure(1), "no baseline");
}

#[test]
fn claude_works_in_its_worktree_and_keeps_its_port_when_resumed() {
    let world = world().with_claude();
    world.ok(&["config", "set", "--project", "setup", "echo $FM_PORT >by-setup"]);
    let id = have_run(&world, &["--worktree"], "echo $FM_PORT >by-claude");
    let folder = world.session(&id).cwd;
    let port = world.read(folder.join("by-setup"));
    assert_eq!(world.read(folder.join("by-claude")), port);
    assert_eq!(world.ok(&["diff", "--stat", &id]), "by-claude  +1  -0\n1 file, +1 -0");
    assert_eq!(shell(&world, "git status --porcelain").success(), "");

    world.ok(&["kill", &id]);
    world.ok(&["resume", &id]);
    let pid = wait_for("a new process", || world.session(&id).pid);
    assert_contains(&world.read(format!("/proc/{pid}/environ")), &format!("FM_PORT={}", port.trim()));
}

#[test]
fn reading_never_gets_in_the_way_of_git() {
    let world = world().with_claude();
    let id = have_run(&world, &[], "echo 0 >a");
    let script = format!(
        "(until test -e ../tmp/over; do fm diff {id} >/dev/null || echo diff failed; done) &
         for n in $(seq 200); do echo $n >a; git add a && git commit -qm $n || echo git failed; done
         touch ../tmp/over; wait"
    );
    let output = shell(&world, &script);
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("", ""));
}
