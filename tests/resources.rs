//! deckd rests when its sessions do, and gives back what it takes.

use std::thread;
use std::time::Duration;

use testkit::{World, process, wait_until};

use crate::support::*;

fn deckd(world: &World) -> [u32; 2] {
    let status = world.status();
    [status.server_pid, status.keeper_pid.unwrap()]
}

#[test]
fn silent_sessions_wake_nothing() {
    let world = world();
    for number in 0..30 {
        start(&world, &format!("s{number}"), "echo started; exec sleep 3600");
    }
    let terminal = attach(&world, "s0", SIZE);
    let [server, keeper] = deckd(&world);
    let count = || [server, keeper, terminal.pid()].map(process::wake_ups);
    // Any timer that fires more often than this keeps the condition from ever holding.
    wait_until("three seconds without a wake-up", || {
        let before = count();
        thread::sleep(Duration::from_secs(3));
        count() == before
    });
}

/// Runs `work` once to warm up, then 200 times, after which deckd must hold no more than it did.
#[cfg(target_os = "linux")]
#[track_caller]
fn assert_no_leak(world: &World, work: impl Fn()) {
    let held = |pid| {
        let process = process::inspect(pid);
        [process.fd().unwrap().count(), process.tasks().unwrap().count()]
    };
    work();
    let pids = deckd(world);
    let baseline = pids.map(held).concat();
    (0..200).for_each(|_| work());
    wait_until(&format!("descriptors and threads to return to {baseline:?}"), || {
        pids.map(held).concat().iter().zip(&baseline).all(|(now, then)| now <= then)
    });
}

#[cfg(target_os = "linux")]
#[test]
fn sessions_leak_no_descriptors_or_threads() {
    let world = world();
    assert_no_leak(&world, || assert_eq!(world.ok(&["run", "--", "echo", "hi"]), "hi"));
    let [_, keeper] = deckd(&world);
    let children = || process::inspect(keeper).task_main_thread().unwrap().children().unwrap_or_default();
    wait_until("every program to be reaped", || children().len() <= 1);
}

#[cfg(target_os = "linux")]
#[test]
fn attaching_leaks_no_descriptors_or_threads() {
    let world = world();
    start(&world, "s", "echo ready; exec sleep 3600");
    assert_no_leak(&world, || {
        let mut terminal = world.terminal(&["attach", "s"], SIZE);
        terminal.wait_for_text("ready");
        terminal.write(DETACH);
        assert_detached(&mut terminal);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_descriptors_fails_a_launch_and_not_deckd() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let pids = deckd(&world);
    let launch = || world.run(&["run", "--detach", "--", "sleep", "3600"]);
    for pid in pids {
        // Each amount of room makes a different step of the launch the one that fails.
        for room in 0..5 {
            let open = process::inspect(pid).fd().unwrap().count() as u64;
            process::limit_descriptors(pid, Some(open + room));
            let refused =
                (0..20).map(|_| launch()).find(|output| output.code != 0).expect("a launch to fail");
            assert!(!refused.stderr.is_empty(), "{refused:?}");
            stub.expect_connected(&terminal);
            process::limit_descriptors(pid, None);
            launch().success();
        }
    }
    assert_eq!(deckd(&world), pids);
}
