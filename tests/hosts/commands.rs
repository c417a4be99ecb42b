//! Commands that name a host or cover them all, also while a link fails.

use testkit::Sshd;

use crate::agents::prelude::*;

/// A world behind a real sshd.
struct Host {
    sshd: Sshd,
    world: World,
}

fn by_ssh(laptop: &World, name: &str, world: World) -> Option<Host> {
    let sshd = Sshd::start(&world)?;
    sshd.offer(laptop, name);
    laptop.ok(&["host", "add", name]);
    Some(Host { sshd, world })
}

fn add(laptop: &World, name: &str, world: &World) {
    let command = world.as_host();
    laptop.ok(&Vec::from_iter(["host", "add", name, "--"].into_iter().chain(command.iter().map(|it| &**it))));
}

#[track_caller]
fn row(laptop: &World, listing: &str, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
    wait_for(what, || laptop.json::<Vec<Value>>(&[listing, "--json"]).into_iter().find(&is_it))
}

#[track_caller]
fn expect_session(laptop: &World, host: &str, name: &str) -> Value {
    row(laptop, "ls", name, |it| it["host"] == host && it["name"] == name && it["stale_since"].is_null())
}

/// Has `fm secret`'s tool open a request, which needs no Claude.
fn ask_for_secret(world: &World, key: &str) {
    let sink = format!("file:local:{}", world.path(format!("home/{key}")).display());
    world.ok(&[
        "tool",
        "request_secret",
        &json!({"key": key, "sink": sink, "text": "for a test"}).to_string(),
    ]);
}

/// Types until a key arrives, as those just after a redraw are dropped. Nothing else may have come.
#[track_caller]
fn expect_resumed(stub: &Stub, terminal: &Terminal, host: &World) {
    terminal.wait_until("the redraw", |screen| !screen.contains("reconnecting"));
    let file = format!("stubs/{}/input", stub.name);
    let before = host.read(&file).len();
    wait_until("a key to arrive", || {
        terminal.write(".");
        host.read(&file).len() > before
    });
    terminal.write("!");
    assert_eq!(stub.input_through("!").trim_start_matches('.'), "!");
}

#[test]
fn an_attachment_resumes_after_a_cut_and_a_freeze_and_no_key_comes_late() {
    let laptop = world();
    let Some((one, two)) = by_ssh(&laptop, "one", world()).zip(by_ssh(&laptop, "two", world())) else {
        return;
    };
    let stubs = [&one, &two].map(|it| Stub::detached(&it.world, "stub"));
    let mut terminals = [(&one, "one:stub"), (&two, "two:stub")]
        .map(|(host, name)| attach_by(&host.world, "stub", || laptop.terminal(&["attach", name], SIZE)));
    stubs.iter().zip(&terminals).for_each(|(stub, terminal)| stub.expect_connected(terminal));

    // These keys are in the link when it is found to be frozen, and reach the host as it thaws.
    two.sshd.freeze();
    terminals[1].write("late");
    one.sshd.cut();
    terminals[0].wait_for_text("reconnecting to one");
    terminals[0].write("lost");
    stubs[0].print("meanwhile\n");
    let listing = laptop.run(&["ls"]);
    assert_contains(&listing.stdout, "one (stale ");
    assert_contains(&listing.stderr, "one is unreachable");
    assert_contains(&laptop.run(&["kill", "one:stub"]).failure(1), "nothing was sent");
    assert_contains(&laptop.run(&["ls", "--all"]).stderr, "one is shown as last known");
    assert_contains(&laptop.ok(&["status"]), "one is unreachable");
    one.sshd.mend();
    terminals[0].wait_for_text("meanwhile");
    expect_resumed(&stubs[0], &terminals[0], &one.world);

    terminals[1].wait_for_text("reconnecting to two");
    terminals[1].resize(LARGE);
    two.sshd.mend();
    expect_resumed(&stubs[1], &terminals[1], &two.world);
    stubs[1].wait_for_size(LARGE);

    two.sshd.cut();
    terminals[1].wait_for_text("reconnecting to two");
    for terminal in &mut terminals {
        terminal.write(DETACH);
        assert_detached(terminal);
    }
    terminals[1].wait_for_text("fm attach two:stub");
}

#[test]
fn a_message_and_an_answer_count_once_however_the_link_fails() {
    let laptop = world();
    let Some(one) = by_ssh(&laptop, "one", claude_world()) else { return };
    let Some(two) = by_ssh(&laptop, "two", world()) else { return };
    let (far, sshd) = (&one.world, &one.sshd);
    let id = laptop.ok(&["new", "--name", "work", "--repo", &format!("one:{}", far.repo().display())]);
    assert_eq!(laptop.ok(&["wait", &format!("one:{id}")]), "idle");

    // The host acts, and its reply is lost with the link.
    let lose_reply = |args: &[&str], has_acted: &dyn Fn() -> bool| {
        sshd.hold_replies();
        let running = Running::start(&laptop, args);
        wait_until("the host to act", has_acted);
        sshd.cut();
        wait_until("fm to say so", || running.stderr().contains("waiting for it to come back"));
        sshd.mend();
        running.finish().success()
    };
    let turn =
        |word: &str| scripted(&format!("order-{word}"), json!([bash(&format!("risky {word}")), say(word)]));
    let request = |word: &str| {
        text(&row(&laptop, "inbox", word, |it| text(&it["summary"]).contains(&format!("risky {word}")))["id"])
    };
    let is_told = || far.model().times_told("order-cut") > 0;
    assert_eq!(lose_reply(&["send", "one:work", &turn("cut")], &is_told), "one:M1");
    assert_eq!(request("cut"), "one:Q1");

    // Together with any other, wherever that is, only a Safe one is allowed.
    ask_for_secret(&two.world, "key");
    let refusal = laptop.run(&["allow", "one:Q1", "two:Q1"]).failure(1);
    assert_contains(&refusal, "fm: one: Q1 is caution");
    assert_contains(&refusal, "only by itself: `fm --host one allow Q1`");
    assert_eq!(lose_reply(&["allow", "one:Q1"], &|| has_run(far, "cut")), "allowed one:Q1");
    laptop.ok(&["wait", "one:work", "--state", "idle,done"]);

    // The link freezes on the way there, and thaws or is cut.
    sshd.freeze();
    two.sshd.freeze();
    let mut send = Running::start(&laptop, &["send", "one:work", &turn("frozen")]);
    let mut deny = Running::start(&laptop, &["deny", "two:Q1"]);
    let unsure = Running::start(&laptop, &["messages", "--cancel", "two:M9", "--timeout", "0"]);
    let doubt = "not known whether it took effect, which `fm --host two messages --all` shows";
    assert_contains(&unsure.finish().failure(1), doubt);
    wait_until("fm to say so", || deny.stderr().contains("is down"));
    assert!(send.is_running() && deny.is_running());
    sshd.mend();
    two.sshd.cut();
    two.sshd.mend();
    assert_eq!(send.finish().success(), "one:M2");
    assert_eq!(deny.finish().success(), "denied two:Q1");

    // The next in need is on another host.
    assert_eq!(request("frozen"), "one:Q2");
    row(&laptop, "ls", "the dialog", |it| it["state"] == "needs_approval");
    start_idle(&laptop, "here");
    let terminal = attach(&laptop, "here", LARGE);
    terminal.write("\x1dn");
    terminal.wait_for_text("risky frozen");
    assert_eq!(laptop.ok(&["allow", "Q2"]), "allowed one:Q2");
    terminal.wait_for_text("frozenfrozen");

    assert_eq!(["order-cut", "order-frozen"].map(|it| far.model().times_told(it)), [1, 1]);
    assert_eq!(far.json::<Vec<Value>>(&["messages", "--all", "--json"]).len(), 2);
    let audit: Vec<Value> = far.json(&["audit", "--json"]);
    assert_eq!(audit.iter().filter(|it| it["action"] == "allow").count(), 2, "{audit:?}");
    let costs: Vec<Value> = laptop.json(&["cost", "--json"]);
    assert_eq!((&costs[0]["host"], &costs[0]["id"]), (&json!("one"), &json!(format!("one:{id}"))));

    // An agent gets no tunnel, and does not see past its own machine.
    add(far, "two", &two.world);
    start_idle(&two.world, "prey");
    expect_session(far, "two", "prey");
    let log = far.path("tmp/tried");
    far.script(
        "stall",
        &format!("{{ fm kill two:prey; fm kill prey; fm ls; echo end; }} >{} 2>&1", log.display()),
    );
    laptop.ok(&["send", "work", &scripted("go", json!([bash("stall it"), say("over")]))]);
    terminal.wait_for_text("overover");
    let tried = far.read(log);
    assert!(tried.matches("only the person may").count() == 2 && !tried.contains("prey"), "{tried}");
    assert_eq!(two.world.session("prey").state, "running");
    assert!(!laptop.ok(&["--host", "one", "ls"]).contains("prey"));
}

#[test]
fn a_bare_id_goes_only_where_it_cannot_be_mistaken() {
    let (laptop, far) = (world(), world());
    add(&laptop, "box", &far);
    let here = start(&laptop, "twin", "echo from-here; exec sleep 3600");
    let there = start(&far, "twin", "echo from-there; exec sleep 3600");
    start(&far, "only", "echo from-only; exec sleep 3600");
    assert_eq!(expect_session(&laptop, "box", "twin")["id"], there.id);
    expect_session(&laptop, "box", "only");

    let refusal = laptop.run(&["screen", "twin"]).failure(1);
    [format!("local:{}", here.id), format!("box:{}", there.id)]
        .iter()
        .for_each(|it| assert_contains(&refusal, it));
    for (name, text) in
        [("local:twin", "here"), ("box:twin", "there"), (&there.id, "there"), ("only", "only")]
    {
        wait_for_screen(&laptop, name, &format!("from-{text}"));
    }
    assert_contains(&laptop.ok(&["screen", "twin", "--host", "local"]), "from-here");
    assert_contains(&laptop.run(&["screen", "nowhere:twin"]).failure(1), "there is no host \"nowhere\"");
    assert_contains(&laptop.run(&["--host", "box", "init"]).failure(2), "`ssh -t box fm init`");
    assert!(!laptop.ok(&["--host", "local", "ls"]).contains("only"));
    let hits: Vec<Value> = laptop.json(&["search", "--json", "from-"]);
    assert_eq!(Vec::from_iter(hits.iter().map(|it| text(&it["host"]))), ["local", "box", "box"]);

    // A host's session takes the name that is an id here.
    far.ok(&["rename", "only", &here.id]);
    expect_session(&laptop, "box", &here.id);
    assert_eq!(expect_session(&laptop, "local", "twin")["id"], format!("local:{}", here.id));

    // The Q1 that was seen has closed, and the host has one.
    ask_for_secret(&laptop, "ours");
    laptop.ok(&["deny", "Q1"]);
    ["first", "second"].iter().for_each(|key| ask_for_secret(&far, key));
    row(&laptop, "inbox", "the host's requests", |it| it["id"] == "box:Q2");
    assert_contains(&laptop.run(&["deny", "Q1"]).failure(1), "box:Q1  open\n  local:Q1  closed");
    assert_contains(&laptop.ok(&["inbox", "box:Q1"]), "fm answer box:Q1 -");
    assert_eq!(laptop.ok(&["deny", "Q2"]), "denied box:Q2");
    let all: Vec<Value> = laptop.json(&["inbox", "--all", "--json"]);
    assert_eq!([&all[0]["id"], &all[1]["id"], &all[1]["state"]], ["local:Q1", "box:Q2", "deny"]);
    // And the other way round.
    ask_for_secret(&laptop, "next");
    assert_contains(&laptop.run(&["deny", "Q2"]).failure(1), "box:Q2");
    row(&laptop, "inbox", "ours, with its host", |it| it["id"] == "local:Q2");

    // A secret is typed here, and is in no file but its sink.
    let mut terminal = laptop.terminal(&["answer", "box:Q1", "-"], LARGE);
    terminal.wait_for_text("value (not shown)");
    terminal.write("hunter2-hunter2\r");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_eq!(far.read("home/first").trim(), "hunter2-hunter2");
    let token = laptop.ok(&["--host", "box", "token", "add", "ci"]);
    let token = token.split_whitespace().max_by_key(|it| it.len()).unwrap();
    let records = std::fs::read_dir(far.fm_home().join("calls")).unwrap();
    let records: Vec<u8> = records.flat_map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    let records = String::from_utf8_lossy(&records);
    assert!(records.contains("answered box:Q1") && !records.contains("hunter2") && !records.contains(token));

    laptop.ok(&["kill", "box:twin", "local:twin"]);
    [&laptop, &far].iter().for_each(|it| drop(wait_for_end(it, "twin")));

    // This starts deckd, which has yet to reach the host.
    laptop.ok(&["daemon", "stop"]);
    let found = laptop.run(&["search", "from-only"]);
    assert!(found.stdout.contains("from-only") || found.stderr.contains("box did not answer in time"));
}

#[test]
fn a_command_on_a_host_has_our_terminal_input_and_interrupts() {
    let (laptop, mut far) = (world(), world());
    far.set_env("EDITOR", far.script("edit", "read -r line; echo \"- $line\" >>\"$1\""));
    add(&laptop, "box", &far);
    let mut terminal =
        laptop.terminal(&["--host", "box", "run", "sh", "-c", "stty size; read a; exit $a"], LARGE);
    terminal.wait_for_text("36 110");
    terminal.write("7\r");
    assert_eq!(terminal.wait_for_exit(), 7);
    let mut terminal = laptop.terminal(&["run", "--host", "box", "sh", "-c", "echo brief; exit 3"], SMALL);
    assert_eq!(terminal.wait_for_exit(), 3);
    terminal.wait_for_text("brief");
    let mut terminal = laptop.terminal(&["--host", "box", "ls", "--all"], SMALL);
    assert_eq!(terminal.wait_for_exit(), 0);
    terminal.wait_for_text("…");

    let repo = format!("--repo=box:{}", far.repo().display());
    let mut terminal = laptop.terminal(&["memory", "edit", &repo], SIZE);
    wait_until("the editor to be shown", || far.sessions().iter().any(|it| it.clients == 1));
    terminal.write("typed on the laptop\r");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_contains(&laptop.ok(&["memory", "show", &repo]), "- typed on the laptop");
    assert_eq!(far.sessions().len(), 2);

    let piped = r#"echo '{"tool":"Bash","input":{"command":"ls"}}' | { fm --host box ls; fm tier --jsonl --host box; }"#;
    assert_contains(&shell(&laptop, piped).success(), r#"{"tier":"#);

    // One that acts is told, and one that reads ends with its tunnel.
    let (script, at_rest) = ("echo one; echo two; exec sleep 3600", far.processes());
    let mut acting = shell_in_terminal(
        &laptop,
        &format!("exec fm --host box run -n long sh -c '{script}' </dev/null"),
        SIZE,
    );
    acting.wait_for_text("one");
    let mut reading = laptop.terminal(&["logs", "--follow", "box:long"], SIZE);
    reading.wait_for_text("one");
    reading.write("\x03");
    wait_until("fm to end", || !reading.is_running());
    // The session, and the two halves of the call that started it.
    let new = || far.processes().iter().filter(|it| !at_rest.contains(it)).count();
    wait_until("only the reader to end there", || new() == 3);
    acting.write("\x03");
    wait_until("fm to end", || !acting.is_running());
    wait_for_end(&far, "long");
    wait_until("the rest to end there", || new() == 0);
}

#[test]
fn what_a_host_prints_stays_text() {
    let (laptop, far) = (world(), world());
    add(&laptop, "box", &far);
    let hostile = "\x1b]52;c;?\x07\x1b[2J\u{9b}";
    far.script("loud", &format!("printf '%s\\n' '{hostile}'"));
    far.ok(&["config", "set", "claude.command", "loud"]);
    assert_eq!(laptop.ok(&["--host", "box", "claude", "--version"]), r"\u{1b}]52;c;?\u{7}\u{1b}[2J\u{9b}");

    start(&far, "noisy", &format!(": '{hostile}'; exec sleep 3600"));
    assert_contains(&text(&expect_session(&laptop, "box", "noisy")["command"]), "52;c");
    for args in [&["ls"][..], &["ls", "--json"], &["--host", "box", "ls", "--json"]] {
        let output = laptop.ok(args);
        assert!(output.contains("52;c") && !output.contains(['\x1b', '\x07', '\u{9b}']), "{output:?}");
    }
}
