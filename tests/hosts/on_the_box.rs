//! `ssh box -t fm`.

use std::process::Command;
use std::time::{Duration, Instant};

use testkit::{Output, Size, Sshd, Terminal, Value, World, json, require, scripted, wait_for, wait_until};

use crate::support::*;

const WIDE: Size = Size { rows: 40, cols: 120 };
const COPY: &str = "\x1b]52;c;Y29waWVk\x07";

struct Rig {
    sshd: Sshd,
    laptop: World,
    far: World,
}

impl Rig {
    fn new(far: World) -> Option<Rig> {
        let (sshd, laptop) = (Sshd::start(&far)?, world());
        sshd.offer(&laptop, "box");
        Some(Rig { sshd, laptop, far })
    }

    /// The same box over another link, as after a change of network.
    fn second_link(&self, name: &str) -> Sshd {
        let sshd = Sshd::start(&self.far).unwrap();
        sshd.offer(&self.laptop, name);
        sshd
    }

    fn ssh(&self, host: &str, line: &str) -> Command {
        let mut ssh = self.laptop.command("ssh");
        ssh.args([host, "-t", line]);
        ssh
    }

    #[track_caller]
    fn attach(&self, host: &str, name: &str, size: Size) -> Terminal {
        attach_by(&self.far, name, || Terminal::spawn(self.ssh(host, &format!("fm attach {name}")), size))
    }

    #[track_caller]
    fn board(&self) -> Terminal {
        open_board(self.ssh("box", "fm"))
    }

    /// Starts an agent on the laptop with one key of that name, and gives an `ssh` that forwards it.
    fn forwarding(&self, key: &str, host: &str, line: &str) -> Command {
        let script = format!(
            "export SSH_AUTH_SOCK=$HOME/{key}.sock; ssh-agent -a $SSH_AUTH_SOCK >/dev/null && \
             ssh-keygen -q -t ed25519 -N '' -C {key} -f $HOME/{key} && ssh-add $HOME/{key}"
        );
        shell(&self.laptop, &script).success();
        self.laptop.write("home/.ssh/config", "ForwardAgent yes\n");
        let mut ssh = self.ssh(host, line);
        ssh.env("SSH_AUTH_SOCK", self.laptop.path(format!("home/{key}.sock")));
        ssh
    }
}

#[track_caller]
fn open_board(ssh: Command) -> Terminal {
    let board = Terminal::spawn(ssh, WIDE);
    board.wait_until("the board", |screen| screen.contains("? help") && !screen.contains("Reaching deckd"));
    board
}

#[track_caller]
fn wait_to_receive(terminal: &Terminal, bytes: &str) {
    terminal.wait_until(&format!("{bytes:?}"), |screen| screen.times_received(bytes) > 0);
}

#[test]
fn sessions_outlive_a_login_that_is_cut_and_one_that_ends() {
    let Some(rig) = Rig::new(world()) else { return };
    let mut login = Terminal::spawn(rig.ssh("box", "fm run --name s -- sh -c 'echo ready; exec cat'"), SIZE);
    login.wait_for_text("ready");
    let pids = (rig.far.status().server_pid, rig.far.session("s").pid);
    rig.sshd.cut();
    assert_eq!(login.wait_for_exit(), 255);
    wait_for_clients(&rig.far, "s", 0);

    rig.sshd.mend();
    let mut board = rig.board();
    board.wait_for_text("ready");
    board.write("\tagain\r");
    wait_for_screen(&rig.far, "s", "again\nagain");
    board.write(DETACH);
    board.wait_for_text("? help");
    board.write("q");
    assert_eq!(board.wait_for_exit(), 0);
    assert_clean(&board);
    assert_eq!((rig.far.status().server_pid, rig.far.session("s").pid), pids);
}

#[test]
fn the_board_says_when_systemd_will_end_the_sessions() {
    let mut far = world().with_claude();
    // Nobody of this name lingers.
    [("XDG_SESSION_ID", "4"), ("USER", "fm-test")]
        .into_iter()
        .for_each(|(name, value)| far.set_env(name, value));
    far.script("loginctl", "echo KillUserProcesses=yes");
    far.script("systemd-run", r#"echo "$@" >"$HOME/scope"; exit 1"#);
    let Some(rig) = Rig::new(far) else { return };
    let mut board = rig.board();
    board.wait_for_text("run `loginctl enable-linger`");
    assert_contains(&rig.far.read("home/scope"), "--user --scope");
    board.write("q");
    board.wait_for_exit();
    // Also a board that has not started deckd.
    rig.board().wait_for_text("systemd will end your sessions when you log out");
}

#[test]
fn every_session_reaches_the_agent_of_the_newest_login_that_answers() {
    let Some(rig) = Rig::new(world()).filter(|_| require("ssh-agent")) else { return };
    let far = &rig.far;
    let lister = far.script(
        "claude",
        r#"[ -z "$FM_SESSION" ] || { at=$HOME/$FM_SESSION; mkfifo $at.new; exec 4<>$at.new; mv $at.new $at
           while read -r order <&4; do eval "$order"; done; }"#,
    );
    let run_in = |session: &str, line: &str| {
        let (orders, answer) = (far.path("home").join(session), far.path("home/answer"));
        wait_until("the session to listen", || orders.exists());
        std::fs::write(orders, format!("{line} >$HOME/partial 2>&1; mv $HOME/partial $HOME/answer\n"))
            .unwrap();
        let said = wait_for("the session's answer", || std::fs::read_to_string(&answer).ok());
        std::fs::remove_file(answer).unwrap();
        said
    };
    let tool = |name: &str, arguments: Value| -> Value {
        let said = run_in(&far.session("lead").id, &format!("fm tool {name} '{arguments}'"));
        serde_json::from_str(&said).expect(&said)
    };
    let expect_key = |sessions: &[String], key: &str| {
        sessions.iter().for_each(|it| assert_contains(&run_in(it, "ssh-add -l"), &format!(" {key} ")));
    };

    let first = format!(
        "cd ../repo; fm config set agents.disk_gb 0; fm run --detach --name s -- {}; fm lead --detach --no-plan; fm",
        lister.display()
    );
    let _first = open_board(rig.forwarding("first", "box", &first));
    let mut sessions = vec![far.session("s").id, far.session("lead").id];
    expect_key(&sessions, "first");

    // The first login is still there as far as the box knows.
    rig.sshd.freeze();
    let _other = rig.second_link("other");
    let _second = open_board(rig.forwarding("second", "other", "fm"));
    expect_key(&sessions, "second");

    rig.sshd.cut();
    let example = |name| fleet::tools::Tool::find(name, None).unwrap().example();
    let mut task = example("spawn_agent");
    task["workstreamId"] = tool("brief", example("brief"))["workstreamId"].clone();
    tool("spawn_agent", task);
    sessions.push(wait_for("the task", || {
        Some(far.json::<Value>(&["tasks", "--json"])[0]["session"].as_str()?.to_owned())
    }));
    expect_key(&sessions, "second");

    // A short login takes nothing with it, and neither does a crash.
    rig.sshd.mend();
    Output::of(&mut rig.forwarding("short", "box", "fm ls")).success();
    wait_until("the login to end", || rig.sshd.open_connections() == 0);
    far.kill_server();
    expect_key(&sessions, "second");

    let _third = open_board(rig.forwarding("third", "box", "fm"));
    expect_key(&sessions, "third");
    rig.sshd.freeze();
    expect_key(&sessions[..1], "second");
}

#[test]
fn notices_reach_the_local_terminal_also_through_tmux() {
    let Some(rig) = Rig::new(world().with_claude()).filter(|_| require("tmux")) else { return };
    rig.far.ok(&["config", "set", "notify.grace_seconds", "0"]);
    start_idle(&rig.far, "shell");
    rig.far.write("home/tmux.conf", "set -gq allow-passthrough on\n");
    let mut kitty = rig.ssh("box", "fm");
    kitty.env("TERM", "xterm-kitty");
    let terminals = [
        rig.board(),
        open_board(kitty),
        open_board(rig.ssh("box", "tmux -S tmux.sock -f tmux.conf new fm")),
        rig.attach("box", "shell", SIZE),
    ];
    rig.far.ok(&["new", "--name", "agent", &scripted("go", json!([{"text": "All done."}]))]);
    terminals.iter().for_each(|it| wait_to_receive(it, "\x1b]9;fm: agent finished: All done.\x1b\\"));
    // A terminal that is not known may not show that.
    wait_to_receive(&terminals[0], "All done.\x1b\\\x07");
}

#[test]
fn what_a_session_copies_reaches_the_local_clipboard_unless_it_is_only_previewed() {
    let Some(rig) = Rig::new(world()) else { return };
    let stub = Stub::detached(&rig.far, "s");
    let board = rig.board();
    let (whole, cropped) = (rig.attach("box", "s", SIZE), rig.attach("box", "s", LARGE));
    stub.print(&format!("{COPY}<copied>"));
    [&whole, &cropped].into_iter().for_each(|it| wait_to_receive(it, COPY));
    board.wait_for_text("<copied>");

    board.write("\t");
    wait_for_clients(&rig.far, "s", 3);
    let long = format!("\x1b]52;c;{}\x07", "Y29w".repeat(20_000));
    stub.print(&long);
    [&whole, &cropped, &board].into_iter().for_each(|it| wait_to_receive(it, &long));
    assert_eq!([&whole, &board].map(|it| it.screen(|screen| screen.times_received(COPY))), [1, 0]);
}

#[test]
fn the_board_keeps_up_with_keys_beside_a_flood_on_a_slow_link() {
    const RATE: u32 = 20_000;
    let Some(rig) = Rig::new(world()) else { return };
    let stub = Stub::detached(&rig.far, "s");
    let mut board = open_board(rig.ssh("box", "fm; stty -icanon min 0 time 2; echo \"left:$(cat -v).\""));
    rig.sshd.set_rate(Some(RATE));
    rig.sshd.set_delay(Duration::from_millis(40));
    let frames = || board.screen(|screen| screen.times_received("\x1b[?2026l"));
    let (before, coloured) = (frames(), "sed 's/[a-f]/\\x1b[31m&\\x1b[m/g'");
    stub.begin(&format!("{} | {coloured}", noise(110)));
    wait_until("the flood", || frames() >= before + 5);

    // Counted in bytes, which a busy machine does not add to as it does to the time.
    let (_, received) = rig.sshd.bytes();
    let (start, before) = (Instant::now(), frames());
    board.write(":");
    board.wait_until("the palette", |screen| !screen.contains("? help") && screen.contains("esc"));
    let waited = rig.sshd.bytes().1 - received;
    assert!(
        frames() <= before + 3 && waited < 2 * u64::from(RATE),
        "{waited} bytes in {:?}",
        start.elapsed()
    );

    // No answer of the terminal's is left for the shell.
    board.write("\x1b[27uq");
    assert_eq!(board.wait_for_exit(), 0);
    board.wait_for_text("left:.");
}

#[test]
fn a_dead_login_keeps_neither_the_size_nor_the_notices() {
    let Some(rig) = Rig::new(world().with_claude()) else { return };
    let far = &rig.far;
    far.ok(&["config", "set", "notify.grace_seconds", "0"]);
    far.ok(&["config", "set", "notify.command", &format!("echo $FM_BODY >>{}", far.path("told").display())]);
    far.ok(&["new", "--name", "s"]);
    let wait_for_size =
        |size| wait_until(&format!("the size {size:?}"), || far.session("s").size() == Some(size));
    let finish_a_turn = |words: &str| {
        far.ok(&["send", "s", &scripted("go", json!([{"text": words}]))]);
        far.ok(&["wait", "s"]);
    };
    let _old = rig.attach("box", "s", SIZE);
    wait_for_size(SIZE);
    finish_a_turn("seen");

    rig.sshd.freeze();
    let _other = rig.second_link("other");
    let mut new = rig.attach("other", "s", LARGE);
    wait_for_size(LARGE);
    new.write(DETACH);
    new.wait_for_exit();
    finish_a_turn("missed");
    wait_until("the notice", || !far.read("told").is_empty());
    assert_eq!(far.read("told"), "missed\n");

    rig.sshd.mend();
    wait_for_size(SIZE);
}

#[test]
fn claude_is_found_and_run_as_after_a_login_though_ssh_reads_no_profile() {
    let Some(Rig { far, laptop, sshd: _sshd }) = Rig::new(world()) else { return };
    let stub = far.script("stub", r#"echo "key $KEY, $(command -v claude)"; read -r line"#);
    let installed = far.path("home/.local/bin/claude");
    std::fs::create_dir_all(installed.parent().unwrap()).unwrap();
    std::fs::rename(stub, &installed).unwrap();
    far.write("home/.profile", "export KEY=from-profile PATH=$HOME/.local/bin:$PATH\n");
    let mut ssh = laptop.command("ssh");
    ssh.args(["box", "-t", "fm claude"]);
    Terminal::spawn(ssh, WIDE).wait_for_text(&format!("key from-profile, {}", installed.display()));
}
