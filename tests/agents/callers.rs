//! Agents may look, and only the person acts.

use super::observed::{hooked_world, plain};
use super::prelude::*;

const REFUSAL: &str = "only the person may";

/// A shell that runs the commands that a test hands it, wherever `serve NAME` was started.
struct Shell<'w> {
    world: &'w World,
    name: &'static str,
}

/// Gives a world `serve NAME`, and `stray NAME`, which leaves that running as nobody's child, in a process
/// session of its own and with nothing of the environment that it was started in.
fn with_shells(world: World) -> World {
    let (tmp, serve) = (world.path("tmp"), world.path("bin/serve"));
    let path = shell(&world, "echo \"$PATH\"").success();
    let (home, fm_home) = (world.path("home"), world.fm_home());
    let [tmp, serve, home, fm_home] = [&tmp, &serve, &home, &fm_home].map(|path| path.display());
    world.script(
        "serve",
        &format!(
            "export PATH={path} HOME={home} FM_HOME={fm_home} TERM=xterm; at={tmp}/$1; : >$at.ran
             until [ -e $at.go ]; do
               if [ -e $at.job ]; then
                 sh $at.job </dev/null >$at.out 2>$at.err; code=$?; rm $at.job; echo $code >$at.code
               fi
               sleep 0.02
             done"
        ),
    );
    world.script("stray", &format!("setsid --fork env -i {serve} $1 </dev/null >/dev/null 2>&1"));
    edit_json(&world, SETTINGS, |settings| {
        settings["permissions"]["allow"] = json!(["Bash(serve *)", "Bash(stray *)"])
    });
    world
}

impl<'w> Shell<'w> {
    fn at(world: &'w World, name: &'static str) -> Shell<'w> {
        wait_for_run(world, name);
        Shell { world, name }
    }

    /// A command of Claude's Bash tool, which lasts as long as the test.
    fn child_of(agent: &Agent<'w>, name: &'static str) -> Shell<'w> {
        agent.prompt(json!([bash(&format!("serve {name}")), say(name)]));
        Shell::at(agent.world, name)
    }

    fn stray_of(agent: &Agent<'w>, name: &'static str) -> Shell<'w> {
        agent.complete(&[bash(&format!("stray {name}"))], name, "idle");
        Shell::at(agent.world, name)
    }

    fn in_fm_run(world: &'w World, name: &'static str) -> Shell<'w> {
        world.ok(&["run", "--detach", "--name", name, "--", "serve", name]);
        Shell::at(world, name)
    }

    #[track_caller]
    fn run(&self, command: &str) -> Output {
        let file = |suffix| format!("tmp/{}.{suffix}", self.name);
        self.world.write(file("code"), "");
        std::fs::rename(self.world.write(file("new"), command), self.world.path(file("job"))).unwrap();
        let code = wait_for(command, || self.world.read(file("code")).trim().parse().ok());
        Output { code, stdout: self.world.read(file("out")), stderr: self.world.read(file("err")) }
    }

    #[track_caller]
    fn is_refused(&self, command: &str) -> String {
        let output = self.run(command);
        let said = format!("{}{}", output.stdout, output.stderr);
        assert!(output.code == 1 && said.contains(REFUSAL), "{command}: {output:?}");
        said
    }

    /// With a session named `target`, from [`start_target`].
    #[track_caller]
    fn may_only_look(&self) {
        assert_contains(&self.run("fm ls").success(), "target");
        let sessions = self.world.sessions().len();
        self.is_refused("fm keys target from-agent Enter");
        self.is_refused("fm run --detach -- true");
        self.is_refused("fm allow Q1");
        self.is_refused("fm config set claude.program_status false");
        assert_eq!(self.world.sessions().len(), sessions);
        assert!(!self.world.ok(&["logs", "target"]).contains("from-agent"));
    }

    #[track_caller]
    fn may_act(&self, word: &str) {
        self.run(&format!("fm keys target {word} Enter")).success();
        wait_for_screen(self.world, "target", word);
        assert_eq!(self.run(&format!("fm run -- echo {word}")).success(), word);
        self.run("fm config set claude.program_status true").success();
    }
}

fn start_target(world: &World) {
    start(world, "target", "exec cat");
}

/// The command, on a terminal of its own.
fn on_terminal(command: &str) -> String {
    format!("script --quiet --return --command '{command}' /dev/null")
}

#[test]
fn a_stray_stays_an_agent_and_the_persons_shell_the_person_whatever_happens_to_deckd() {
    let world = with_shells(claude_world());
    start_target(&world);
    let agent = Agent::start(&world, &[]);
    let (stray, person) = (Shell::stray_of(&agent, "alpha"), Shell::in_fm_run(&world, "person"));
    let check = |word| {
        stray.may_only_look();
        person.may_act(word);
    };
    check("at-first");
    world.kill_keeper();
    check("new-keeper");
    world.kill_server();
    check("new-server");
    person.run("fm daemon restart").success();
    check("restarted");

    // A deckd that it started would have its limit, and take it for the person.
    world.ok(&["daemon", "stop"]);
    for command in ["fm daemon start", "fm run --detach -- true", "fm init", &on_terminal("fm claude")] {
        stray.is_refused(command);
    }
    assert_eq!(world.run(&["status"]).code, 2);
    start_target(&world);
    stray.may_only_look();
}

#[test]
fn an_agent_may_look_and_every_act_is_refused_with_nothing_left_behind() {
    let world = with_shells(claude_world());
    start_target(&world);
    write_profile(&world, "");
    let ended = world.ok(&["new", "--worktree", "--name", "ended", &scripted("go", json!([say("bravo")]))]);
    wait_for_screen(&world, &ended, "bravobravo");
    world.ok(&["wait", &ended]);
    world.ok(&["kill", &ended]);
    let agent = Agent::start(&world, &[]);
    agent.fm("rename", &["worker"]);
    let child = Shell::child_of(&agent, "alpha");
    let state = || {
        let sessions: Vec<_> = world.sessions().into_iter().map(|it| (it.name, it.pid)).collect();
        let checkouts = shell(&world, "git worktree list; git branch").success();
        (sessions, checkouts, world.read(SETTINGS), world.ok(&["config", "get"]), world.status().server_pid)
    };
    let before = state();

    let said = child.is_refused("fm send worker hello");
    ["type into a session", "(worker)", "ask them"].iter().for_each(|part| assert_contains(&said, part));
    for command in [
        "keys target x",
        "stop worker",
        "new task",
        "new --worktree task",
        "run -- true",
        "resume ended",
        "adopt --detach --yes ended",
        "kill target",
        "park --force worker",
        "relaunch --idle",
        "rename target other",
        "rm --force ended",
        "gc",
        "diff --mark-reviewed worker",
        "quiet 1h",
        "daemon restart",
        "daemon stop --yes",
        "config set claude.program_status false",
        "config set --project setup true",
        "init",
        "uninstall",
    ] {
        child.is_refused(&format!("fm {command}"));
    }
    child.is_refused(&on_terminal("fm attach target"));
    child.is_refused(&on_terminal("fm claude"));
    for command in [
        "ls --all",
        "status",
        "screen target",
        "logs target",
        "search anything --json",
        "explain worker",
        "events",
        "messages",
        "diff worker",
        "wait worker --state running",
        "config get",
        "init --dry-run",
        "claude --version",
    ] {
        let output = child.run(&format!("fm {command}"));
        assert_eq!(output.code, 0, "{command}: {output:?}");
    }
    assert_eq!(state(), before);

    let watch = on_terminal("fm attach --read-only target");
    child.run(&format!("sleep 3600 | {watch} >/dev/null 2>&1 &")).success();
    wait_for_clients(&world, "target", 1);
}

#[test]
fn every_later_process_of_a_session_is_marked() {
    let world = with_shells(claude_world());
    write_profile(&world, "");
    start_target(&world);
    let mut agent = Agent::start(&world, &[]);
    agent.turn("first");
    agent.detach();
    let steps: [(&[&str], _); 3] =
        [(&["relaunch"], "alpha"), (&["park", "resume"], "bravo"), (&["kill", "resume"], "delta")];
    for (commands, name) in steps {
        commands.iter().for_each(|command| drop(agent.fm(command, &[])));
        agent.fm("send", &[&scripted("go", json!([bash(&format!("stray {name}")), say(name)]))]);
        Shell::at(&world, name).may_only_look();
        agent.fm("wait", &[]);
    }
}

#[test]
fn the_child_of_a_plain_claude_is_an_agent_even_to_a_deckd_that_it_started() {
    let world = with_shells(hooked_world());
    let agent = plain(&world);
    start_target(&world);
    let child = Shell::child_of(&agent, "alpha");
    child.may_only_look();

    world.ok(&["daemon", "stop"]);
    child.is_refused("fm run --detach -- true");
    start_target(&world);
    child.may_only_look();
    Shell::in_fm_run(&world, "person").may_act("hello");
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_is_the_person_to_a_deckd_of_its_own_which_marks_its_own_agents() {
    let world = with_shells(claude_world());
    let agent = Agent::start(&world, &[]);
    let child = Shell::child_of(&agent, "alpha");
    let inner = format!("export FM_HOME={};", world.path("inner").display());
    let limit = "grep locks /proc/self/limits";
    assert_eq!(
        child.run(&format!("{inner} fm run -- {limit}")).success().trim(),
        child.run(limit).success().trim()
    );
    child.run(&format!("{inner} fm run -- fm run -- true")).success();

    // Any program that stands for Claude Code is marked.
    world.script("nested", "fm run -- true; exec sleep 3600");
    child.run(&format!("{inner} fm config set claude.command nested && fm new --name nested")).success();
    wait_until("a refusal", || child.run(&format!("{inner} fm screen nested")).stdout.contains(REFUSAL));
}

#[test]
fn a_stray_cannot_answer_its_own_sessions_request_and_the_persons_shell_can() {
    use super::inbox::{audit, outcome};

    let world = with_shells(claude_world());
    let agent = Agent::start(&world, &[]);
    let (stray, person) = (Shell::stray_of(&agent, "alpha"), Shell::in_fm_run(&world, "person"));
    let id = agent.ask_to_run("risky beta", "beta");
    world.kill_keeper();
    assert_contains(&stray.run("fm inbox").success(), "risky beta");
    for command in
        [format!("allow {id}"), format!("deny {id}"), format!("answer {id} Yes"), "rules add ls".into()]
    {
        stray.is_refused(&format!("fm {command}"));
    }
    assert_eq!((outcome(&world, &id), audit(&world).len()), ("refused agent".into(), 4));
    assert!(!has_run(&world, "beta"));
    person.run(&format!("fm allow {id}")).success();
    wait_for_run(&world, "beta");
}
