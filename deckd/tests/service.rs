//! The `deckd` program, as a service manager runs it.

use protocol::client::Connection;
use protocol::handshake::Control;
use protocol::{Paths, Request};
use testkit::{Signal, Size, Terminal, World, process, wait_until};

const DECKD: &str = env!("CARGO_BIN_EXE_deckd");

fn serve() -> (World, Paths, Terminal) {
    let world = World::new(DECKD);
    let service = Terminal::spawn(world.command(DECKD), Size { rows: 24, cols: 200 });
    service.wait_for_text("listening");
    let paths = Paths { state: world.fm_home(), settings: world.fm_home().join("config.toml") };
    (world, paths, service)
}

#[test]
fn it_outlasts_its_keeper_and_ends_when_deckd_stops() {
    let (world, paths, mut service) = serve();
    let keeper = || Connection::request(&paths, &Request::Status).unwrap().welcome.keeper_pid;
    let first = keeper();
    world.signal(first, Signal::KILL);
    wait_until("a new keeper", || keeper() != first && process::is_alive(keeper()));
    assert_eq!(world.processes().len(), 3);

    let mut stop = Connection::control(&paths, Control::Stop { only_if_empty: false }).unwrap();
    assert_eq!(stop.receive::<Result<(), String>>().unwrap(), Ok(()));
    assert_eq!(service.wait_for_exit(), 0);
}

#[test]
fn sigterm_stops_a_deckd_that_has_no_sessions() {
    let (world, _, mut service) = serve();
    service.signal(Signal::TERM);
    assert_eq!(service.wait_for_exit(), 0);
    wait_until("every process to end", || world.processes().is_empty());
}
