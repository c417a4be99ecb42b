//! `fm logs` and `fm screen`, and what becomes of history when the disk fails it.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use testkit::{World, process, wait_until};

use crate::support::*;

#[test]
fn logs_joins_wrapped_rows_and_screen_does_not() {
    let world = world();
    let long = "0123456789".repeat(13);
    run_to_end(&world, "s", &format!(r"printf '\033[1m{long}\033[m\n10%%\r100%%\n日本語'"));
    assert_eq!(world.ok(&["logs", "s"]), format!("{long}\n100%\n日本語"));
    assert_eq!(world.ok(&["screen", "s"]), format!("{}\n{}\n100%\n日本語", &long[..120], &long[120..]));
}

#[test]
fn it_is_readable_after_the_session_and_the_daemon_have_ended() {
    let world = world();
    run_to_end(&world, "ended", "seq 50000; exit 4");
    Stub::detached(&world, "stopped").run("seq 50000");
    assert_numbered(&world.ok(&["logs", "ended"]), 1..=50_000);

    world.ok(&["daemon", "stop"]);
    for name in ["ended", "stopped"] {
        assert_numbered(&world.ok(&["logs", name]), 1..=50_000);
        assert_numbered(&world.ok(&["screen", name]), 49_962..=50_000);
    }
    assert_eq!(world.session("ended").exit_code, Some(4));
}

#[test]
fn resizes_neither_lose_nor_repeat_lines() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    for (round, size) in [SMALL, LARGE, SIZE].into_iter().enumerate() {
        let last = round * 100 + 100;
        stub.run(&format!("seq {} {last}", last - 99));
        terminal.wait_for_text(&last.to_string());
        terminal.resize(size);
        stub.wait_for_size(size);
    }
    assert_numbered(&world.ok(&["logs", "s"]), 1..=300);
}

#[test]
fn follow_prints_each_line_once_through_a_crash_and_ends_with_the_session() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    stub.run("seq 100");
    let output = File::create(world.path("followed")).unwrap();
    let mut follower = world.fm(&["logs", "--follow", "s"]).stdout(output).spawn().unwrap();
    let wait_for_line = |line: &str| wait_until(line, || world.read("followed").lines().any(|it| it == line));
    wait_for_line("100");
    stub.run("echo 101");
    wait_for_line("101");

    world.kill_server();
    stub.begin("seq 102 5000; exit");
    wait_until("the follower to end", || follower.try_wait().unwrap().is_some());
    assert!(follower.wait().unwrap().success());
    assert_numbered(&world.read("followed"), 1..=5000);
}

#[test]
fn the_cap_drops_the_oldest_output_of_that_session_only() {
    let world = world();
    world.ok(&["config", "set", "history.max_mb", "1"]);
    run_to_end(&world, "small", "seq 1000");
    run_to_end(&world, "large", &format!("seq -f '%.0f {}' 80000", "x".repeat(92)));

    world.ok(&["daemon", "stop"]);
    let logs = world.run(&["logs", "large"]);
    assert_contains(&logs.stderr, "history.max_mb");
    let kept = logs.success();
    assert!((500_000..2_000_000).contains(&kept.len()), "{} of 8,000,000 bytes are left", kept.len());
    // The cut may fall inside a line.
    let whole: Vec<&str> = kept.lines().skip(1).collect();
    assert_numbered(&whole.join("\n"), 80_001 - whole.len()..=80_000);
    assert_numbered(&world.ok(&["logs", "small"]), 1..=1000);
}

#[test]
fn old_output_is_dropped_and_the_row_kept() {
    let world = world();
    let sessions = [("old", 31), ("recent", 29)].map(|(name, days)| {
        let id = start(&world, name, "echo some output; exec sleep 3600").id;
        wait_until("history", || world.ok(&["logs", name]) == "some output");
        (id, days)
    });
    world.ok(&["daemon", "restart"]);
    world.kill_deckd();
    // Output is as old as the journal file that it waits in.
    for (id, days) in sessions {
        let journal = File::open(world.path(format!("fm/journal/{id}.0"))).unwrap();
        journal.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
    }

    wait_until("the old output to go", || world.ok(&["logs", "old"]).is_empty());
    assert_eq!(world.session("old").state, "exited");
    assert_eq!(world.ok(&["logs", "recent"]), "some output");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_history_and_not_the_session() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.run("echo from before");
    wait_until("the first line of history", || world.ok(&["logs", "s"]) == "from before");
    let server = world.status().server_pid;

    process::limit_file_size(server, Some(1));
    stub.run(&format!("{} | head -n 40000", noise(76)));
    stub.expect_connected(&terminal);
    let status = world.wait_for_status("a problem", |status| !status.problems.is_empty());
    assert_contains(&status.problems.join("\n").to_lowercase(), "history");
    assert_contains(&world.run(&["ls"]).stderr, &status.problems[0]);

    process::limit_file_size(server, None);
    world.wait_for_status("the problem to clear", |status| {
        stub.run("echo more");
        status.problems.is_empty()
    });
    stub.run("seq -f 'after %g' 1000");
    assert_eq!(world.status().server_pid, server);
    world.ok(&["daemon", "stop"]);
    let logs = world.ok(&["logs", "s"]);
    assert_eq!(logs.lines().next(), Some("from before"));
    assert_numbered(
        &logs.lines().filter_map(|it| it.strip_prefix("after ")).collect::<Vec<_>>().join("\n"),
        1..=1000,
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_silent_session_is_saved_again_after_a_full_disk_and_a_crash_on_one_leaves_a_marked_gap() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let print_unsaved = |word: &str| {
        let server = world.status().server_pid;
        process::limit_file_size(server, Some(1));
        stub.run(&format!("echo {word}"));
        terminal.wait_for_text(word);
        world.wait_for_status("a problem", |it| it.problems.iter().any(|it| it.contains("was not saved")));
        server
    };
    process::limit_file_size(print_unsaved("first"), None);
    world.wait_for_status("the problem to clear", |status| status.problems.is_empty());
    world.kill_server();
    assert_contains(&world.ok(&["screen", "s"]), "first");

    print_unsaved("second");
    world.kill_server();
    stub.run("echo third");
    wait_until("the gap to be marked", || {
        let logs = world.run(&["logs", "s"]);
        (logs.stdout + &logs.stderr).contains("before deckd's server ended")
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_can_start_and_end_on_a_full_disk() {
    let world = world();
    world.ok(&["daemon", "start"]);
    process::limit_file_size(world.status().server_pid, Some(1));
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&terminal);
    stub.begin("exit 6");
    assert_eq!(terminal.wait_for_exit(), 6);
}

const DAMAGE: &str = "These bytes are no database. ";

#[track_caller]
fn assert_set_aside(world: &World, contents: &[u8]) {
    assert_contains(&world.status().problems.join("\n"), "store.redb.damaged-");
    let files = fs::read_dir(world.fm_home()).unwrap().map(|entry| entry.unwrap().path());
    let aside: Vec<_> = files.filter(|path| path.to_str().unwrap().contains("store.redb.damaged-")).collect();
    assert_eq!(aside.len(), 1, "{aside:?}");
    assert!(fs::read(&aside[0]).unwrap() == contents, "the damaged file was changed");
}

#[test]
fn a_damaged_store_is_set_aside_and_a_new_one_works() {
    let world = world();
    run_to_end(&world, "old", "seq 1000");
    world.ok(&["daemon", "stop"]);
    world.write("fm/store.redb", DAMAGE.repeat(1000));

    run_to_end(&world, "new", "seq 1000");
    assert_set_aside(&world, DAMAGE.repeat(1000).as_bytes());
    world.ok(&["daemon", "stop"]);
    assert_numbered(&world.ok(&["logs", "new"]), 1..=1000);
}

#[test]
fn a_truncated_store_is_set_aside() {
    let world = world();
    run_to_end(&world, "old", &format!("{} | head -n 5000", noise(76)));
    world.ok(&["daemon", "stop"]);
    let mut contents = fs::read(world.path("fm/store.redb")).unwrap();
    contents.truncate(10_000);
    world.write("fm/store.redb", &contents);

    run_to_end(&world, "new", "true");
    assert_set_aside(&world, &contents);
}

#[test]
fn a_running_session_outlives_a_damaged_store() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let session = world.session("s");
    // The server that is about to die keeps the old file, so only its successor meets the damage.
    fs::rename(world.write("damaged", DAMAGE.repeat(1000)), world.path("fm/store.redb")).unwrap();
    world.kill_server();

    assert_set_aside(&world, DAMAGE.repeat(1000).as_bytes());
    assert_eq!(world.session(&session.id).pid, session.pid);
    stub.expect_connected(&terminal);
}
