//! Starting and stopping deckd, and the files that it keeps.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use testkit::{PATIENCE, World, process, skip, wait_until};

use crate::support::*;

fn deckd_processes(world: &World) -> BTreeSet<u32> {
    let is_deckd =
        |pid: &u32| fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|it| it == "deckd\n");
    world.processes().into_iter().filter(is_deckd).collect()
}

#[test]
fn twenty_commands_at_once_start_one_deckd() {
    let world = world();
    let ids: BTreeSet<String> = thread::scope(|scope| {
        let runs = [(); 20].map(|()| scope.spawn(|| world.ok(&["run", "--detach", "--", "sleep", "3600"])));
        runs.map(|run| run.join().unwrap()).into()
    });
    let sessions = world.sessions();
    assert_eq!(sessions.iter().map(|session| session.id.clone()).collect::<BTreeSet<_>>(), ids);
    assert_eq!(sessions.iter().map(|session| &session.name).collect::<BTreeSet<_>>().len(), 20);
    let status = world.status();
    let pair = BTreeSet::from([status.server_pid, status.keeper_pid.unwrap()]);
    wait_until("one keeper and one server", || deckd_processes(&world) == pair);
}

#[test]
fn commands_that_only_look_do_not_start_it() {
    let world = world();
    for args in [&["ls"][..], &["ls", "--json"], &["status"], &["status", "--json"]] {
        assert_contains(&world.run(args).failure(2), "deckd");
    }
    assert_eq!(world.terminal(&["attach", "s"], SIZE).wait_for_exit(), 2);
    assert!(world.processes().is_empty());
}

#[test]
fn starting_it_twice_changes_nothing() {
    let world = world();
    world.ok(&["daemon", "start"]);
    let server = world.status().server_pid;
    world.ok(&["daemon", "start"]);
    assert_eq!(world.status().server_pid, server);
}

#[test]
fn stop_ends_sessions_and_returns_when_all_is_gone() {
    let world = world();
    start_idle(&world, "s");
    world.ok(&["daemon", "stop"]);
    assert_eq!(world.processes(), [0; 0]);
    world.run(&["status"]).failure(2);

    world.ok(&["daemon", "start"]);
    assert_eq!(world.session("s").state, "exited");
}

#[test]
fn stop_asks_first_on_a_terminal() {
    let world = world();
    start_idle(&world, "s");
    let stop = |answer| {
        let mut terminal = world.terminal(&["daemon", "stop"], SIZE);
        terminal.wait_for_text("?");
        terminal.write(answer);
        terminal.wait_for_exit()
    };
    assert_eq!(stop("n\r"), 1);
    assert_eq!(world.session("s").state, "running");
    assert_eq!(stop("y\r"), 0);
    world.run(&["status"]).failure(2);

    start_idle(&world, "another");
    assert_eq!(world.terminal(&["daemon", "stop", "--yes"], SIZE).wait_for_exit(), 0);
}

#[test]
fn it_works_in_a_folder_too_long_for_a_socket_address() {
    let world = world_with_long_home();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&terminal);
    world.kill_server();
    world.kill_keeper();
    stub.expect_connected(&terminal);
}

#[test]
fn a_relative_fm_home_means_the_same_folder_to_deckd() {
    let world = world();
    let script = "export FM_HOME=../fm; fm run --detach --name s -- sleep 3600";
    shell(&world, script).success();
    world.kill_server();
    assert_eq!(world.session("s").state, "running");
}

#[test]
fn without_fm_home_it_uses_the_xdg_folders_that_outlast_a_login() {
    let world = world();
    let script = "unset FM_HOME; fm config set history.days 7 && fm run --detach --name s -- sleep 3600";
    shell(&world, script).success();
    assert_contains(&world.read("home/.config/fm/config.toml"), "days = 7");
    fs::remove_dir_all(world.path("tmp")).unwrap();
    assert_contains(&shell(&world, "unset FM_HOME; fm ls").success(), "sleep");
}

/// `path` and all below it.
fn tree(path: &Path) -> Vec<PathBuf> {
    let below = fs::read_dir(path).into_iter().flatten().flat_map(|entry| tree(&entry.unwrap().path()));
    below.chain([path.to_owned()]).collect()
}

#[test]
fn its_files_are_private_whatever_the_umask() {
    let world = world();
    shell(
        &world,
        "umask 0; fm config set history.days 7 && fm run --detach --name s -- sh -c 'echo ready; cat'",
    )
    .success();
    wait_for_screen(&world, "s", "ready");
    let paths = tree(&world.fm_home());
    for name in ["deckd.sock", "deckd.log", "store.redb", "config.toml"] {
        assert!(paths.contains(&world.fm_home().join(name)), "no {name} in {paths:#?}");
    }
    // That is a hard link to the program, with its mode.
    for path in paths.into_iter().filter(|path| !path.ends_with("bin/fm")) {
        // A journal file may have moved to the store by now.
        let mode = fs::metadata(&path).map_or(0, |metadata| metadata.mode());
        assert_eq!(mode & 0o077, 0, "{} has mode {mode:o}", path.display());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn another_user_gets_no_answer_even_if_the_socket_lets_them_in() {
    if !rustix::process::geteuid().is_root() {
        return skip("only root can act as another user");
    }
    let world = world();
    let socket = world.fm_home().join("deckd.sock");
    // Learn what `fm ls` says by listening in deckd's place.
    fs::DirBuilder::new().mode(0o700).create(world.fm_home()).unwrap();
    let listener = UnixListener::bind(&socket).unwrap();
    let client = world.terminal(&["ls"], SIZE);
    let mut greeting = vec![0; 4096];
    let length = listener.accept().unwrap().0.read(&mut greeting).unwrap();
    drop((client, listener));
    fs::remove_file(&socket).unwrap();

    start_idle(&world, "s");
    for path in socket.ancestors().take(3) {
        fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
    }
    let is_answered = || {
        let mut stream = UnixStream::connect(&socket).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&greeting[..length]).and_then(|()| stream.read_exact(&mut [0])).is_ok()
    };
    assert!(is_answered());
    thread::scope(|scope| {
        scope.spawn(|| {
            rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(65534)).unwrap();
            assert!(!is_answered());
        });
    });
}

#[test]
fn the_log_holds_no_session_content() {
    let mut world = world();
    world.set_env("TOKEN", "secret-variable");
    let session =
        start(&world, "s", r#": secret-argument; echo "$TOKEN"; printf '\033]0;secret-title\a'; cat"#);
    world.ok(&["keys", "s", "secret-keys", "Enter"]);
    let terminal = attach(&world, "s", SIZE);
    terminal.write("secret-typing\r");
    terminal.wait_for_text("secret-typing");
    world.kill_server();
    world.ok(&["daemon", "stop"]);

    assert!(!process::is_alive(session.pid.unwrap()));
    let log = world.read("fm/deckd.log");
    assert!(!log.is_empty() && !log.contains("secret"), "{log}");
}

#[test]
fn a_log_that_has_grown_large_is_cut() {
    let world = world();
    world.ok(&["daemon", "start"]);
    world.ok(&["daemon", "stop"]);
    let log = world.fm_home().join("deckd.log");
    let large = 1 << 30;
    fs::File::options().write(true).open(&log).unwrap().set_len(large).unwrap();
    run_to_end(&world, "s", "true");
    wait_until("a smaller log", || fs::metadata(&log).is_ok_and(|metadata| metadata.len() < large));
}

#[test]
fn a_follower_does_not_undo_a_stop() {
    let world = world();
    start(&world, "s", "echo ready; exec sleep 3600");
    let mut follower = world.terminal(&["logs", "--follow", "s"], SIZE);
    follower.wait_for_text("ready");
    world.ok(&["daemon", "stop"]);
    assert_eq!((follower.wait_for_exit(), world.run(&["status"]).code), (0, 2));
}
