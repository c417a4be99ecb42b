//! An `fm` and a deckd of different versions. The other side is played by the test, in the handshake's
//! exact bytes, since those must never change.

use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};

use testkit::{Value, json};

use crate::support::*;

fn send(stream: &mut UnixStream, message: Value) {
    let payload = message.to_string();
    stream
        .write_all(&[&(payload.len() as u32).to_le_bytes()[..], &[0], payload.as_bytes()].concat())
        .unwrap();
}

fn receive(stream: &mut UnixStream) -> Option<Value> {
    let mut header = [0; 5];
    stream.read_exact(&mut header).ok()?;
    let mut payload = vec![0; u32::from_le_bytes(*header.first_chunk()?) as usize];
    stream.read_exact(&mut payload).ok()?;
    String::from_utf8(payload).ok()?.parse().ok()
}

#[test]
fn fm_names_both_versions_and_the_side_to_update() {
    for (protocol, version, advice) in [(0, "0.0.7", "fm daemon restart"), (9999, "88.0.0", "update this fm")]
    {
        let world = world();
        world.write("fm/config.toml", "");
        let listener = UnixListener::bind(world.fm_home().join("deckd.sock")).unwrap();
        let deckd = std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let hello = receive(&mut stream).unwrap();
            let welcome = json!({
                "protocol": protocol, "version": version, "server_pid": 1, "keeper_pid": 1,
                "program": "/opt/fm", "problems": [], "added_later": true,
            });
            send(&mut stream, welcome);
            hello
        });
        let output = world.run(&["ls", "--json"]);
        assert_eq!((output.code, output.stdout.as_str()), (1, ""));
        for part in [env!("CARGO_PKG_VERSION"), version, advice] {
            assert_contains(&output.stderr, part);
        }
        assert_eq!(deckd.join().unwrap()["control"], Value::Null);
    }
}

#[test]
fn deckd_tells_any_fm_its_version_and_lets_it_restart() {
    let world = world();
    let session = start_idle(&world, "s");
    let server = world.status().server_pid;
    let open = |control, messages: &[Value]| {
        let mut stream = UnixStream::connect(world.fm_home().join("deckd.sock")).unwrap();
        send(
            &mut stream,
            json!({"protocol": 9999, "version": "88.0.0", "control": control, "added_later": true}),
        );
        assert_eq!(receive(&mut stream).unwrap()["version"], env!("CARGO_PKG_VERSION"));
        messages.iter().for_each(|message| send(&mut stream, message.clone()));
        receive(&mut stream)
    };
    assert_eq!(open(Value::Null, &[json!("status")]), None);
    // An agent's `fm mcp` may be of any version.
    let mcp = [json!({"mcp": {"added_later": true}}), json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})];
    assert_eq!(open(Value::Null, &mcp).unwrap()["result"], json!({}));

    let greet = |control| open(control, &[]);
    let refusal = greet(json!({"restart": {"program": "/no/such/fm"}})).unwrap();
    assert_contains(refusal["Err"].as_str().unwrap(), "runs on as it was");
    assert_eq!(greet(json!({"restart": {"program": FM}})), Some(json!({"Ok": null})));
    world.wait_for_status("a new server", |status| status.server_pid != server);
    assert_eq!(world.session("s").pid, session.pid);
}
