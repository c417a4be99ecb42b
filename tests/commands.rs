//! The commands as scripts use them: output, names and exit codes.

use testkit::{Value, json, process, wait_until};

use crate::support::*;

#[test]
fn ls_has_the_fields_that_scripts_rely_on() {
    let world = world();
    let id = world.ok(&["run", "--detach", "--", "sleep", "3600"]);
    let [row]: [Value; 1] = world.json(&["ls", "--json"]);
    let expected = json!({
        "id": id, "name": "sleep-1", "host": "local", "cwd": world.repo(), "state": "running", "clients": 0,
        "exit_code": null, "cost_usd": null, "rows": 40, "cols": 120,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(row.get(field), Some(value), "{field} in {row}");
    }
    assert!(row["repo"].as_str().unwrap().ends_with("repo") && row["started_at"].is_string(), "{row}");
    assert!(world.processes().contains(&world.session(&id).pid.unwrap()));
    assert_contains(&world.ok(&["ls"]), "sleep-1");
}

#[test]
fn ended_sessions_are_listed_only_with_all() {
    let world = world();
    assert_eq!(run_to_end(&world, "failed", "exit 42").exit_code, Some(42));
    assert_eq!(run_to_end(&world, "killed", "kill -TERM $$").exit_code, Some(143));
    assert_eq!(world.json::<Value>(&["ls", "--json"]), json!([]));
    assert_contains(&world.ok(&["ls", "--all"]), "failed");
}

#[test]
fn run_exits_with_the_programs_status() {
    let world = world();
    for (script, code) in [("true", 0), ("exit 42", 42), ("kill -KILL $$", 137)] {
        let args = ["run", "--", "sh", "-c", script];
        assert_eq!(world.terminal(&args, SIZE).wait_for_exit(), code, "{script}, in a terminal");
        assert_eq!(world.run(&args).code, code, "{script}");
    }
}

#[test]
fn run_without_a_terminal_prints_plain_lines() {
    let script = r"test -t 0 && printf '\033[31mred\033[m\nxxx\ryyy\n'; seq 3";
    assert_eq!(world().ok(&["run", "--", "sh", "-c", script]), "red\nyyy\n1\n2\n3");
}

#[test]
fn a_detached_run_is_sized_like_the_callers_terminal() {
    let world = world();
    let mut terminal = world.terminal(&["run", "--detach", "--name", "s", "--", "stty", "size"], SMALL);
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_for_screen(&world, "s", "12 40");
}

#[test]
fn a_program_that_cannot_start_is_named_and_leaves_no_session() {
    let world = world();
    world.write("repo/not-executable", "");
    for program in ["no-such-program", "./not-executable"] {
        assert_contains(&world.run(&["run", "--detach", "--", program]).failure(1), program);
    }
    world.ok(&["daemon", "start"]);
    assert!(world.sessions().is_empty());
}

#[test]
fn wrong_usage_exits_with_2_and_an_unknown_session_with_1() {
    let world = world();
    start_idle(&world, "s");
    for args in [&["no-such-command"][..], &["run"], &["ls", "--no-such-flag"], &["rename", "s"]] {
        assert!(!world.run(args).failure(2).is_empty());
    }
    for command in ["screen", "logs", "kill", "rm"] {
        assert_contains(&world.run(&[command, "nobody"]).failure(1), "nobody");
    }
}

#[test]
fn a_session_is_found_by_id_prefix_name_or_repository() {
    let world = world();
    let session = start(&world, "worker", "echo found; exec sleep 3600");
    for key in [&session.id, &session.id[..3], "worker", "repo"] {
        wait_for_screen(&world, key, "found");
    }
}

#[test]
fn an_ambiguous_session_is_refused_with_the_candidates() {
    let world = world();
    let sessions = [start_idle(&world, "one"), start_idle(&world, "two")];
    let message = world.run(&["kill", "repo"]).failure(1);
    for session in sessions {
        assert_contains(&message, &session.name);
        assert_eq!(world.session(&session.id).state, "running");
    }
}

#[test]
fn default_names_count_up_and_a_name_in_use_is_refused() {
    let world = world();
    let run = || world.session(&world.ok(&["run", "--detach", "--", "/bin/sleep", "3600"])).name;
    assert_eq!([run(), run()], ["sleep-1", "sleep-2"]);
    assert_contains(
        &world.run(&["run", "--detach", "--name", "sleep-1", "--", "true"]).failure(1),
        "sleep-1",
    );
    assert_contains(&world.run(&["rename", "sleep-2", "sleep-1"]).failure(1), "sleep-1");
    assert_eq!(world.sessions().len(), 2);
}

#[test]
fn rename_changes_the_name_for_good() {
    let world = world();
    let id = start_idle(&world, "old").id;
    world.ok(&["rename", "old", "new"]);
    world.kill_server();
    assert_eq!(world.session(&id).name, "new");
    world.run(&["screen", "old"]).failure(1);
}

#[test]
fn rm_forgets_only_an_ended_session() {
    let world = world();
    start_idle(&world, "s");
    world.run(&["rm", "s"]).failure(1);
    world.ok(&["kill", "s"]);
    world.ok(&["rm", "s"]);
    world.kill_server();
    assert!(world.sessions().is_empty());
    world.run(&["logs", "s"]).failure(1);
}

#[test]
fn keys_takes_tmux_names_and_text() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    world.ok(&["keys", "s", "two words", "Enter", "Escape", "C-c", "Tab", "BSpace", "Space", "M-x", "Up"]);
    stub.expect_input("two words\r\x1b\x03\t\x7f \x1bx\x1b[A");

    stub.print("\x1b[?1happlication keys");
    wait_for_screen(&world, "s", "application keys");
    world.ok(&["keys", "s", "Up"]);
    stub.expect_input("\x1bOA");

    world.ok(&["kill", "s"]);
    world.run(&["keys", "s", "Enter"]).failure(1);
}

#[test]
fn kill_returns_when_the_whole_tree_is_gone() {
    let world = world();
    world.script("stubborn", "trap '' TERM HUP INT; echo $$ >>pids; exec sleep 3600");
    let bystander = start_idle(&world, "bystander");
    // A child, a child in a process session of its own, an orphan, and the leader.
    start(&world, "s", "stubborn & setsid stubborn & (stubborn &); exec stubborn");
    wait_until("four processes", || world.read("repo/pids").lines().count() == 4);

    world.ok(&["kill", "s"]);
    for pid in world.read("repo/pids").lines() {
        assert!(!process::is_alive(pid.parse().unwrap()), "{pid} is left of {}", world.read("repo/pids"));
    }
    assert_eq!(world.session("s").state, "exited");
    assert!(process::is_alive(bystander.pid.unwrap()));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let world = world();
    run_to_end(&world, "s", "seq 100000");
    let output = shell(&world, "fm logs s | head -n 1");
    assert_eq!((&*output.stdout, &*output.stderr), ("1\n", ""));
}
