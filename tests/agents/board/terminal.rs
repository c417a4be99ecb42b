//! The board and its terminal, whatever becomes of either, or of deckd.

use testkit::Color;

use super::*;

#[cfg(target_os = "linux")]
#[test]
fn every_way_out_gives_the_terminal_back() {
    let world = world();
    start_idle(&world, "idler");
    for signal in [None, Some(Signal::TERM), Some(Signal::HUP), Some(Signal::INT)] {
        let mut board = open(&world);
        signal.map_or_else(|| board.write("q"), |signal| board.signal(signal));
        assert_eq!(board.wait_for_exit(), signal.map_or(0, |signal| 128 + signal.as_raw()));
        assert_clean(&board);
        // The title was kept, and is put back.
        assert_eq!(
            board.screen(|it| ["\x1b[22;0t", "\x1b[23;0t"].map(|sent| it.times_received(sent))),
            [1, 1]
        );
    }
    let mut board = open(&world);
    board.hang_up();
    board.wait_for_exit();

    // It is stuck in a write, as over a dead ssh link.
    let mut board = open(&world);
    board.set_reading(false);
    wait_until("the board to block", || {
        let written = || process::inspect(board.pid()).io().unwrap().wchar;
        let before = written();
        board.write("\x0c");
        (0..20).all(|_| {
            thread::sleep(Duration::from_millis(if written() == before { 20 } else { 0 }));
            written() == before
        })
    });
    board.signal(Signal::TERM);
    wait_until("the board to end", || !board.is_running());
    assert!(board.has_initial_termios());
    assert_eq!(world.session("idler").state, "running");
}

#[test]
fn ctrl_z_goes_to_the_shell_and_fg_comes_back() {
    let world = claude_world();
    world.ok(&["new", "--name", "napper"]);
    // The script around it has to stop too.
    let board = open_from_shell(&world, "sh -c 'fm; true'");
    let suspend = |times| {
        board.write("\x1a");
        board.wait_until("the shell", |screen| screen.times_received("Stopped") == times);
        assert_clean(&board);
        board.write("fg\r");
    };
    suspend(1);
    wait_for_board(&board);
    board.write("\r");
    wait_for_clients(&world, "napper", 1);
    board.wait_until("Claude Code alone", |screen| !screen.modes().no_autowrap);
    claude_code::wait_until_idle(&board);
    suspend(2);
    claude_code::complete_turn(&board, "alpha");
    board.write(DETACH);
    wait_for_board(&board);

    // Beside the list there is no shell to go to, and Claude Code must not stay stopped.
    board.write("\t\x1a");
    thread::sleep(A_WHILE);
    world.ok(&["send", "napper", &scripted("go", json!([say("omega")]))]);
    board.wait_for_text("omegaomega");
    board.write(format!("{DETACH}q"));
    board.wait_until("the shell", |screen| !screen.modes().alternate_screen && !board.is_raw());
    assert_clean(&board);
}

#[test]
fn ctrl_z_with_no_shell_above_does_not_strand_the_board() {
    let world = world();
    let board = open(&world);
    board.write("\x1a");
    board.wait_until("it to come back", |screen| screen.times_received("\x1b[?1049h") > 1);
    press(&board, "n", "Repository");
}

#[test]
fn it_outlasts_deckd() {
    let world = world();
    let stub = Stub::detached(&world, "stub");
    let mut board = open(&world);
    board.write("\t");
    stub.expect_connected(&board);
    world.kill_server();
    stub.expect_connected(&board);
    board.write(DETACH);

    world.ok(&["daemon", "stop"]);
    board.wait_for_text("reach deckd");
    start_idle(&world, "newcomer");
    board.wait_for_text("newcomer");
    wait_for_no(&board, "reach deckd");

    select(&board, "newcomer");
    world.signal(world.status().server_pid, Signal::STOP);
    press(&board, "\t", "typing");
    board.paste(&"x".repeat(1 << 20));
    press(&board, &format!("{DETACH}n"), "Repository");
    board.write(format!("{ESCAPE}q"));
    assert_eq!(board.wait_for_exit(), 0);
    assert_clean(&board);
    // Nor does it need an answer in order to open.
    let mut board = world.terminal(&[], WIDE);
    board.wait_for_text("deckd");
    board.write("q");
    assert_eq!(board.wait_for_exit(), 0);
}

#[test]
fn settings_hold_as_soon_as_they_are_saved() {
    let world = world();
    start(&world, "painter", "echo '✓ caf''é'; exec sleep 3600");
    let board = open(&world);
    board.wait_for_text("✓ café");
    assert_ne!(board.screen(Screen::modes).mouse, Default::default());
    let file = "fm/config.toml";
    world.write(file, "\u{feff}[board]\r\nkeys = 'new=+'\r\nmouse = false\r\nascii = true\r\n");
    board.wait_until("the new settings", |screen| {
        footer(screen).contains("+ new")
            && screen.modes().mouse == Default::default()
            && screen.text().is_ascii()
    });
    press(&board, "n+typed", "typed");
    assert!(!board.screen(|screen| screen.contains("+typed")));
    board.write(ESCAPE);
    world.write(file, "[board]\nkeys = 'nwe=+'\n");
    board.wait_for_text("nwe");
}

#[test]
fn colours_are_those_that_the_terminal_has() {
    let world = world();
    start(&world, "painter", r"printf '\033[38;2;250;10;10m\046\033[m'; exec sleep 3600");
    let colours = |variables: &str| {
        let board = shell_in_terminal(&world, &format!("{variables} exec fm"), WIDE);
        board.wait_for_text("&");
        let cells = board.screen(Screen::appearance).cells.concat();
        let own = cells.iter().find(|cell| cell.text == "&").unwrap().foreground;
        (own, cells.into_iter().flat_map(|cell| [cell.foreground, cell.background]))
    };
    assert_eq!(colours("").0, Color::Rgb(250, 10, 10));
    assert!(colours("NO_COLOR=1").1.all(|it| it == Color::Default));
    let (own, mut all) = colours("COLORTERM= TERM=xterm");
    assert!(matches!(own, Color::Idx(1 | 9)), "{own:?}");
    assert!(all.all(|it| matches!(it, Color::Default | Color::Idx(0..16))));
}

#[test]
fn it_fits_any_size() {
    let world = world();
    start(&world, "日本語", "echo 'wide 語'; exec sleep 3600");
    let board = open(&world);
    for (rows, cols) in [(12, 40), (2, 2), (70, 300), (24, 80)] {
        let before = board.screen(|screen| screen.times_received("\x1b[2J"));
        board.resize(Size { rows, cols });
        board.wait_until("a new frame", |screen| screen.times_received("\x1b[2J") > before);
        if cols >= 40 {
            wait_for_board(&board);
            board.wait_for_text("日本語");
        }
    }
}

#[test]
fn an_idle_board_writes_nothing_and_does_not_wake() {
    let world = world();
    start_idle(&world, "idler");
    run_to_end(&world, "ender", "true");
    let board = open(&world);
    let server = world.status().server_pid;
    let count = || (board.screen(|screen| screen.raw().len()), [board.pid(), server].map(process::wake_ups));
    wait_until("three quiet seconds", || {
        let before = count();
        thread::sleep(Duration::from_secs(3));
        count() == before
    });
}

#[test]
fn with_no_terminal_it_lists() {
    let world = world();
    start_idle(&world, "idler");
    assert_contains(&world.ok(&[]), "idler");
    let mut piped = shell_in_terminal(&world, "fm | cat", WIDE);
    assert_eq!(piped.wait_for_exit(), 0);
    assert!(piped.screen(|screen| screen.contains("idler") && !screen.raw().contains(&0x1b)));
}
