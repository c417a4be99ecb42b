//! Tab in real shells, and what it is offered.

use std::time::{Duration, Instant};

use testkit::{Signal, Terminal, World, json, require, wait_until};

use crate::support::*;

const HOSTILE: &str = r#"odd $(touch x) `touch y`; 'a' "b" !! * \ %F{red}~"#;

/// What fish would be offered for the last word, which may be empty.
#[track_caller]
fn offers(world: &World, line: &str) -> Vec<String> {
    let args: Vec<&str> = ["complete", "fish", "fm"].into_iter().chain(line.split(' ')).collect();
    world.ok(&args).lines().map(|it| it.split('\t').next().unwrap().to_owned()).collect()
}

/// Tab gives up on a slow deckd, as on a busy machine.
#[track_caller]
fn expect(world: &World, line: &str, wanted: &[&str]) {
    wait_until(&format!("{wanted:?} for {line:?}"), || offers(world, line) == wanted);
}

#[test]
fn tab_completes_names_as_text_in_each_shell() {
    let (world, far) = (world(), world());
    for name in [HOSTILE, "odd-one", "plain"] {
        start_idle(&world, name);
    }
    start_idle(&far, "far away");
    let prefix = far.as_host();
    world.ok(&["host", "add", "box", "--"]
        .into_iter()
        .chain(prefix.iter().map(|it| &**it))
        .collect::<Vec<_>>());
    expect(&world, "attach box:", &["box:far away"]);
    expect(&world, "host rm ", &["box"]);
    expect(&world, "--host ", &["box"]);
    expect(&world, "--host box attach ", &["far away"]);
    expect(&world, "kill --host=box ", &["far away"]);
    world.write("repo/some folder/file", "");

    // In each shell `fm` is a function that writes down its arguments.
    let note = r#"fm() { printf '%s\n' "$@" >~/args; }"#;
    world.write("home/.bashrc", format!("eval \"$(fm completions bash)\"\n{note}\nPS1='ready> '"));
    world.write("home/zsh/_fm", world.ok(&["completions", "zsh"]));
    let zshrc = "fpath=(~/zsh $fpath); autoload compinit; compinit -u -D; PS1='ready> '";
    world.write("home/.zshrc", format!("{zshrc}\n{note}"));
    world.write("home/.zshenv", "skip_global_compinit=1");
    // Or fish reads every man page in the background.
    world.write("home/.local/share/fish/generated_completions/none", "");
    world.write(
        "home/.config/fish/config.fish",
        "fm completions fish | source; set fish_autosuggestion_enabled 0
         function fm; printf '%s\\n' $argv >~/args; end; function fish_prompt; echo 'ready> '; end",
    );
    for name in ["bash", "zsh", "fish"].into_iter().filter(|name| require(name)) {
        let terminal = Terminal::spawn(world.command(name), LARGE);
        let at_prompt = || {
            terminal.wait_until("the prompt", |screen| {
                terminal.is_raw() && screen.rows()[screen.cursor().0 as usize].trim_end() == "ready>"
            })
        };
        for (keys, args) in [
            ("atta\tpl\t--read-o\t", "attach\nplain\n--read-only"),
            ("kill odd\\ \t", &format!("kill\n{HOSTILE}")),
            ("kill 'odd \t", &format!("kill\n{HOSTILE}")),
            ("kill \"odd \t", &format!("kill\n{HOSTILE}")),
            ("send box:f\thello", "send\nbox:far away\nhello"),
            ("screen bo\t", "screen\nbox:far away"),
            ("config get history.d\t", "config\nget\nhistory.days"),
            ("new --repo som\tfile", "new\n--repo\nsome folder/file"),
            ("new --repo=some\\ f\tfile", "new\n--repo=some folder/file"),
        ] {
            let enter = || {
                at_prompt();
                world.write("home/args", "");
                terminal.write(format!("fm {keys}\r"));
                terminal.wait_until("the line to run", |_| world.read("home/args").ends_with('\n'));
                at_prompt();
                world.read("home/args").trim_end().to_owned()
            };
            // Again if Tab gave up on deckd.
            let found = (0..3).map(|_| enter()).find(|it| it == args).unwrap_or_else(enter);
            assert_eq!(found, args, "{name}, for {keys:?}");
        }
        // Nor does listing them run anything.
        at_prompt();
        terminal.write("fm kill odd\t\t\t\t");
        terminal.wait_for_text("odd-one");
        assert_eq!(shell(&world, "ls").success(), "some folder", "{name}");
    }
}

#[test]
fn ids_come_from_a_deckd_that_is_running_and_answers() {
    let world = world();
    assert_eq!(offers(&world, "attach "), [""; 0]);
    assert_eq!(offers(&world, "daemon rest"), ["restart"]);
    assert_eq!(offers(&world, "auto set x schedule.c"), ["schedule.cron"]);
    assert!(world.processes().is_empty() && !world.fm_home().exists());

    world.script("claude", "exec sleep 3600");
    run_to_end(&world, "over", "true");
    start_idle(&world, "on");
    expect(&world, "attach o", &["on"]);
    expect(&world, "rm o", &["over"]);
    expect(&world, "attach ", &["on", &start_idle(&world, "~root").id]);
    world.ok(&["auto", "add", "deps", "--prompt", "Update"]);
    expect(&world, "auto run ", &["deps"]);
    world.ok(&["tool", "brief", &crate::agents::brief("A plan").to_string()]);
    world.ok(&["task", "add", "W1", "Dig"]);
    expect(&world, "tasks ", &["W1", "T1"]);
    expect(&world, "new ", &[]);
    let question =
        json!({"question": "Which\n$(one)?", "header": "H", "options": [{"label": "A"}, {"label": "B"}]});
    world.ok(&["tool", "ask_user", &json!({"questions": [question], "blocking": false}).to_string()]);
    wait_until("a request", || offers(&world, "allow ").contains(&"Q1".to_owned()));
    assert!(world.ok(&["complete", "zsh", "fm", "deny", ""]).lines().all(|it| it.starts_with('Q')));
    world.ok(&["config", "set", "--project", "check", "sleep 3600"]);
    shell(&world, "git branch into; git switch -qc one; touch a; git add a; git commit -qm a").success();
    world.ok(&["train", "add", "one", "--onto", "into"]);
    expect(&world, "train withdraw ", &["C1"]);

    world.signal(world.status().server_pid, Signal::STOP);
    let began = Instant::now();
    assert_eq!(offers(&world, "attach "), [""; 0]);
    assert!(began.elapsed() < Duration::from_secs(5));
}
