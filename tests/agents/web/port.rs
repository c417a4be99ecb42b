//! When the port is open, and its limits.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use super::*;

/// The status of the answer to these bytes, after which the connection is held open.
fn status(at: &str, request: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(at).unwrap(), [0; 12]);
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_exact(&mut answer).unwrap();
    String::from_utf8_lossy(&answer[9..]).into_owned()
}

/// The ports that the server listens on.
fn ports(world: &World) -> Vec<String> {
    let server = process::inspect(world.status().server_pid);
    let own: Vec<_> = server.fd().unwrap().flatten().map(|it| it.target).collect();
    let sockets = server.tcp().unwrap().into_iter().filter(|it| it.state == procfs::net::TcpState::Listen);
    let sockets = sockets.filter(|it| own.contains(&procfs::process::FDTarget::Socket(it.inode)));
    sockets.map(|it| it.local_address.to_string()).collect()
}

#[test]
fn it_is_open_only_while_it_is_needed_keeps_its_number_and_sleeps() {
    let world = listening(stub_world());
    assert!(ports(&world).is_empty());
    let hook = add_hook(&world, &[]);
    world.ok(&["token", "add", "laptop"]);
    world.ok(&["daemon", "restart"]);
    assert_eq!(deliver(&world, &hook, "ping", "a", "1"), "200 pong");
    world.kill_deckd();
    world.ok(&["daemon", "start"]);
    assert_eq!(world.json::<Value>(&["auto", "hook", "ls", "--json"])[0]["url"], hook["url"]);
    assert_eq!(deliver(&world, &hook, "ping", "b", "2"), "200 pong");
    let server = world.status().server_pid;
    wait_until("the server to sleep", || {
        let before = process::wake_ups(server);
        std::thread::sleep(A_WHILE);
        process::wake_ups(server) == before
    });

    world.ok(&["auto", "rm", "fix"]);
    assert_eq!(world.ok(&["auto", "hook", "ls", "--json"]), "[]");
    assert!(!world.fm_home().join("webhooks/H1.secret").exists());
    assert_eq!(deliver(&world, &hook, "ping", "c", "3"), "401 refused");
    assert_eq!(ports(&world), [address(&hook["url"])]);
    world.ok(&["token", "rm", "Laptop"]);
    assert!(ports(&world).is_empty());
}

#[test]
fn an_address_that_is_taken_refuses_an_addition_and_is_a_problem_until_it_is_free() {
    let (world, taken) = (listening(stub_world()), TcpListener::bind("127.0.0.1:0").unwrap());
    let at = taken.local_addr().unwrap().to_string();
    add_hook(&world, &[]);
    set(&world, "web.listen", &at);
    world.wait_for_status("the problem", |it| {
        it.problems.concat().contains(&format!("cannot listen on {at}"))
    });
    for command in [["auto", "hook", "add", "fix"], ["token", "add", "laptop", "--json"]] {
        assert_contains(&world.run(&command).failure(1), "fm config set web.listen");
    }
    assert_eq!(world.json::<Vec<Value>>(&["auto", "hook", "ls", "--json"]).len(), 1);
    assert_eq!(world.ok(&["token", "ls", "--json"]), "[]");
    drop(taken);
    world.wait_for_status("no problem", |it| it.problems.is_empty());
    assert_eq!(ports(&world), [at]);
}

#[test]
fn strangers_and_replays_keep_no_sender_out_and_a_sender_has_a_limit() {
    let world = listening(stub_world());
    let hook = add_hook(&world, &[]);
    let at = address(&hook["url"]);
    let request = |more: &str| format!("POST /hooks/H1 HTTP/1.1\r\nHost: x\r\nX-Event: ping\r\n{more}");
    assert_eq!(status(&at, &request("Content-Length: 1048577\r\n\r\n")), "413");
    let endless = format!("Transfer-Encoding: chunked\r\n\r\nfffffff\r\n{}", "x".repeat((1 << 20) + 1));
    assert_eq!(status(&at, &request(&endless)), "413");
    assert_eq!(status(&at, &request(&format!("X-Long: {}", "x".repeat(100_000)))), "431");
    assert_eq!(deliver(&world, &hook, "ping", "whole", "x".repeat(1 << 20)), "200 pong");

    (0..200).for_each(|_| assert_eq!(status(&at, &request("\r\n")), "401"));
    let captured = request(&format!("{}\r\n\r\n", signature(&world, &hook["secret"], "")));
    assert!((0..5000).position(|_| status(&at, &captured) == "429").is_some_and(|count| count > 120));
    let mut held: Vec<_> = (0..100).map(|_| TcpStream::connect(&at).unwrap()).collect();
    assert_eq!(deliver(&world, &hook, "push", "real", "{}"), "202 started");
    // The first made room, and the last runs out of time.
    [0, 99].into_iter().for_each(|it| assert_eq!(held[it].read(&mut [0]).unwrap(), 0));

    let other = add_hook(&world, &["--bearer"]);
    let fresh = request(&format!("{}\r\n\r\n", bearer(&other["secret"]))).replacen("H1", "H2", 1);
    assert!((0..5000).position(|_| status(&at, &fresh) == "429").is_some_and(|count| count >= 120));
}
