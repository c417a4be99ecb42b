//! Tasks on other hosts.

use std::time::{Duration, SystemTime};

use testkit::Sshd;
use testkit::model::{Heard, Step};

use crate::agents::inbox::request;
use crate::agents::prelude::*;
use crate::agents::team::commands::{brief, team_world};
use crate::agents::team::tasks::{call, open_order, spawn, task_in, tool};
use crate::agents::team::tools::rig::{Caller, assert_refused, stub_world};

fn set_project(laptop: &World, key: &str, value: &str) {
    laptop.ok(&["config", "set", "--project", key, value]);
}

fn add_host(laptop: &World, name: &str, far: &World) {
    let prefix = far.as_host();
    laptop.ok(&["host", "add", name, "--"]
        .into_iter()
        .chain(prefix.iter().map(|it| &**it))
        .collect::<Vec<_>>());
}

fn add_over_ssh(laptop: &World, name: &str, far: &World) -> Option<Sshd> {
    let sshd = Sshd::start(far)?;
    sshd.offer(laptop, name);
    laptop.ok(&["host", "add", name]);
    Some(sshd)
}

/// Adding a host again tries it at once.
fn mend(laptop: &World, name: &str, sshd: &Sshd) {
    sshd.mend();
    laptop.ok(&["host", "add", name]);
}

fn only_on(laptop: &World, hosts: &str) {
    set_project(laptop, "hosts", hosts);
    set_project(laptop, "hosts_only", "true");
}

/// With the laptop's model, and this many slots.
fn claude_host(laptop: &World, slots: &str) -> World {
    let far = world().with_claude_of(laptop);
    set(&far, "max_agents", slots);
    set(&far, "agents.disk_gb", "0");
    write_profile(&far, "");
    far
}

fn task(laptop: &World, id: &str) -> Value {
    laptop.json::<Value>(&["tasks", id, "--json"])[0].take()
}

#[track_caller]
fn task_once(laptop: &World, id: &str, field: &str, words: &str) -> Value {
    let look = || Some(task(laptop, id)).filter(|it| it[field].to_string().contains(words));
    wait_for(&format!("{id}'s {field} to have {words}"), look)
}

/// With those that have ended.
fn own_sessions(world: &World) -> Vec<Value> {
    let all: Vec<Value> = world.json(&["ls", "--all", "--json"]);
    all.into_iter().filter(|it| it["host"] == "local").collect()
}

fn commit(file: &str, text: &str) -> Value {
    bash(&format!("echo {text} > {file} && git add {file} && git commit -m {file}"))
}

fn step(step: Value) -> Step {
    serde_json::from_value(step).unwrap()
}

fn direct_shop(heard: &[Heard]) -> Step {
    let Some(task) = heard[0].words.strip_prefix("[fm] You are task T") else {
        let spawn = |title, after: Value| {
            call(
                "spawn_agent",
                json!({"workstreamId": "W1", "title": title, "prompt": title, "dependsOn": after}),
            )
        };
        let tools =
            [spawn("Types", json!([])), spawn("Storage", json!([])), spawn("Checkout", json!(["T1", "T2"]))];
        return step(match heard.len() {
            1 => call("brief", brief("# Three tasks")),
            2 => json!({"tools": tools}),
            _ => json!({"text": "Noted."}),
        });
    };
    step(match (&task[..1], heard.len()) {
        ("1", 1 | 2) => bash("risky types"),
        ("1", 3) => commit("types.txt", "Money"),
        ("1", _) => json!({"text": "types-ready"}),
        ("2", 1) => json!({"hold": "storage", "tools": [commit("storage.txt", "SQLite")]}),
        ("2", 2) => call("update_task", json!({"notes": "wrote-in-the-dark"})),
        ("2", _) => json!({"text": "storage-ready"}),
        (_, 1) => bash("cat types.txt storage.txt .ready"),
        (_, 2) => commit("checkout.txt", "pay"),
        _ => json!({"text": format!("checkout-saw-{}", heard[1].results.trim().replace('\n', "-"))}),
    })
}

#[test]
fn a_leads_tasks_run_on_two_hosts_and_land_although_one_loses_its_link() {
    let laptop = team_world();
    let hosts = [claude_host(&laptop, "1"), claude_host(&laptop, "1")];
    for far in &hosts {
        far.script("risky", ":");
        far.write("home/.gitconfig", "");
    }
    let Some(sshds) = ["a", "b"]
        .iter()
        .zip(&hosts)
        .map(|(name, far)| add_over_ssh(&laptop, name, far))
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    only_on(&laptop, "a b");
    set_project(&laptop, "plan_gate", "false");
    set_project(&laptop, "setup", "echo set-up > .ready");
    shell(&laptop, "echo .ready > .gitignore && git add .gitignore && git commit -m Ignore").success();
    laptop.model().direct(direct_shop);
    laptop.ok(&["lead", "--detach", "Build the shop"]);

    laptop.model().wait_for_hold("storage");
    let name = text(&task_once(&laptop, "T2", "worktree", "storage")["host"]);
    let at = usize::from(name == "b");
    let (cut, other) = (&hosts[at], &hosts[1 - at]);
    sshds[at].cut();
    assert_eq!(task_once(&laptop, "T2", "why", "out of touch")["state"], "running");
    laptop.model().release("storage");

    // The other host is not held up, and its task asks the person as any task does.
    let is_risky = |it: &Value| it["kind"] == "permission";
    let asked = wait_for("T1's request", || {
        laptop.json::<Vec<Value>>(&["inbox", "--json"]).into_iter().find(is_risky)
    });
    let id = text(&asked["id"]);
    laptop.ok(&["allow", "--order", &format!("{}:{}", ["b", "a"][at], id.rsplit(':').next().unwrap())]);
    task_once(&laptop, "T1", "change_state", "merged");
    wait_until("T2 to finish by itself", || {
        laptop.model().results("mcp__fm__update_task", "").len() == 1
            && own_sessions(cut)[0]["state"] == "done"
    });
    cut.kill_server();
    assert_eq!(task(&laptop, "T2")["state"], "running");
    mend(&laptop, &name, &sshds[at]);

    task_once(&laptop, "T3", "change_state", "merged");
    let results = ["types-ready", "storage-ready", "checkout-saw-Money-SQLite-set-up"];
    wait_until("the lead to hear all", || {
        results.iter().all(|it| laptop.model().times_told(it) == 1)
            && laptop.model().times_told("has landed") > 0
    });
    assert_eq!(task(&laptop, "T2")["history"].to_string().matches("wrote-in-the-dark").count(), 1);
    let log = shell(&laptop, "git log --no-merges --format='%s by %an' main..fm/w1-a-shed | sort").success();
    assert_eq!(log, "checkout.txt by Test\nstorage.txt by Test\ntypes.txt by Test");

    // Each was started once and is paid for once, and nothing of it is left at either end.
    let tasks = || laptop.json::<Vec<Value>>(&["tasks", "--json"]);
    wait_until("the worktrees to go", || {
        tasks().iter().all(|it| !std::path::Path::new(&text(&it["worktree"])).exists())
    });
    let sessions: Vec<Value> = hosts.iter().flat_map(own_sessions).collect();
    assert_eq!((sessions.len(), own_sessions(&laptop).len()), (3, 1));
    let cost = |rows: &[Value]| rows.iter().map(|it| it["cost_usd"].as_f64().unwrap()).sum::<f64>();
    assert!(
        cost(&sessions) > 0.0 && (cost(&tasks()) - cost(&sessions)).abs() < 1e-4,
        "{sessions:#?} {:#?}",
        tasks()
    );
    set(&laptop, "budget.daily_usd", "100");
    wait_until("the ledger to have each cost once", || {
        let rows: Vec<Value> = laptop.json(&["budget", "--json"]);
        let spent = rows.iter().find(|it| it["scope"] == "all").and_then(|it| it["spent_usd"].as_f64());
        spent.is_some_and(|it| (it - cost(&sessions) - cost(&own_sessions(&laptop))).abs() < 1e-4)
    });
    wait_until("the branches to go", || shell(&laptop, "git branch --list 'fm/t*'").success().is_empty());
    laptop.ok(&["order", "close", "W1"]);
    wait_until("the sessions to end", || {
        hosts.iter().flat_map(own_sessions).all(|it| it["state"] == "exited")
    });
    assert!(!other.ok(&["rules", "--json"]).contains("risky"));
}

fn direct_review(heard: &[Heard]) -> Step {
    let last = heard.last().unwrap();
    let blocking = u32::from(!last.results.contains("+slate"));
    step(match (heard[0].words.contains("Review change"), heard.len()) {
        (true, 1) => bash("git diff fm/w1-a-shop...HEAD"),
        (true, 2) => {
            call("report", json!({"blocking": blocking, "nonBlocking": 0, "summary": "Slate lasts"}))
        }
        (false, 1) => json!({"hold": "roof", "tools": [commit("roof.txt", "slate")]}),
        (false, _) if last.words.contains("git merge fm/w1-a-shop") => bash("git merge fm/w1-a-shop"),
        (false, _) if last.results.contains("CONFLICT") => commit("roof.txt", "slate-on-straw"),
        _ => json!({"text": "roof-is-on"}),
    })
}

#[test]
fn work_is_reviewed_on_a_host_and_a_conflict_goes_back_to_its_writer_there() {
    let laptop = open_order();
    let far = claude_host(&laptop, "2");
    add_host(&laptop, "box", &far);
    only_on(&laptop, "Box");
    set_project(&laptop, "review", "agent");
    laptop.model().direct(direct_review);
    tool(&laptop, "spawn_agent", json!({"workstreamId": "W1", "title": "Roof", "prompt": "Roof it"}));
    laptop.model().wait_for_hold("roof");
    let meanwhile = "git switch fm/w1-a-shop && echo straw > roof.txt && git add . && git commit -m Straw";
    shell(&laptop, &format!("{meanwhile} && git switch main")).success();
    laptop.model().release("roof");
    task_once(&laptop, "T1", "history", "was sent back");
    assert_contains(&tool(&laptop, "agent_transcript", json!({"taskId": "T1"})).to_string(), "roof-is-on");
    task_once(&laptop, "T1", "change_state", "merged");
    assert_eq!(shell(&laptop, "git show fm/w1-a-shop:roof.txt").success(), "slate-on-straw");
    assert_eq!((&task(&laptop, "T2")["host"], own_sessions(&laptop).len()), (&json!("box"), 0));
}

#[test]
fn a_budget_here_holds_a_task_there_and_so_does_a_usage_limit_there() {
    let laptop = open_order();
    let mut far = claude_host(&laptop, "2");
    crate::agents::usage::subscribe(&mut far);
    add_host(&laptop, "box", &far);
    only_on(&laptop, "box");
    set_project(&laptop, "budget.order_usd", "0.5");
    let dear = json!({"tools": [bash("echo one")], "usage": {"input_tokens": 10, "output_tokens": 100_000}});
    spawn(&laptop, "Spend", json!([dear, bash("echo two"), {"text": "spent"}]), json!({"kind": "read"}));
    assert_contains(&text(&task_once(&laptop, "T1", "why", "held")["why"]), "W1");
    assert_eq!(laptop.model().results("Bash", "two").len(), 0);

    laptop.model().limit_until(Some(SystemTime::now() + Duration::from_hours(50)));
    laptop.ok(&["budget", "raise", "W1", "100"]);
    assert_eq!(task_once(&laptop, "T1", "why", "usage limit is reached")["state"], "running");
    add_task(&laptop, "door");
    assert_eq!(task_once(&laptop, "T2", "why", "box holds its agents")["state"], "queued");
    laptop.ok(&["task", "stop", "T2"]);
    laptop.model().limit_until(None);
    laptop.ok(&["--host", "box", "usage", "resume"]);
    task_in(&laptop, "T1", "done");
}

/// With an open order W1.
fn stub_laptop(hosts: &str) -> World {
    let laptop = stub_world();
    set_project(&laptop, "plan_gate", "false");
    only_on(&laptop, hosts);
    tool(&laptop, "brief", brief("# A plan"));
    laptop
}

fn stub_host() -> World {
    let far = stub_world();
    write_profile(&far, "");
    far
}

fn add_task(laptop: &World, title: &str) {
    tool(
        laptop,
        "spawn_agent",
        json!({"workstreamId": "W1", "title": title, "prompt": title, "paths": [title]}),
    );
}

fn agent_of<'w>(laptop: &World, far: &'w World, id: &str) -> Caller<'w> {
    Caller::at(far, &text(&task_once(laptop, id, "session", "\"")["session"]))
}

/// How many of its messages have these words.
fn messages(far: &World, words: &str) -> usize {
    far.json::<Vec<Value>>(&["messages", "--all", "--json"])
        .iter()
        .filter(|it| text(&it["text"]).contains(words))
        .count()
}

#[test]
fn what_is_said_during_an_outage_arrives_once_whichever_server_is_killed() {
    let (mut laptop, far) = (stub_laptop("box"), stub_host());
    laptop.set_env("LAPTOP_TOKEN", "hunter2");
    let Some(sshd) = add_over_ssh(&laptop, "box", &far) else { return };
    add_task(&laptop, "walls");
    add_task(&laptop, "door");
    let (walls, _door) = (agent_of(&laptop, &far, "T1"), agent_of(&laptop, &far, "T2"));
    assert_eq!(walls.ok("brief_read", json!({}))["taskId"], "T1");
    assert_refused(walls.call("stop_agent", json!({"taskId": "T2"})), "stop_agent");
    assert_refused(walls.call("chat_image", json!({"path": "a.png"})), "another host");
    assert!(!walls.run("env", "").success().contains("hunter2"));
    assert_contains(&laptop.ok(&["tasks"]), "running on box");
    assert_contains(&laptop.ok(&["tasks", "T1"]), "Worktree   box:/");

    sshd.cut();
    task_once(&laptop, "T1", "why", "out of touch");
    assert_refused(walls.call("brief_read", json!({})), "try again later");
    assert_contains(&walls.ok("ask_lead", json!({"question": "Brick or wood?"})).to_string(), "Kept");
    laptop.ok(&["task", "send", "T1", "Leave room for a window"]);
    laptop.ok(&["task", "stop", "T2"]);
    add_task(&laptop, "floor");
    task_once(&laptop, "T3", "why", "waits for a slot: box is unreachable");
    laptop.kill_server();
    far.kill_server();
    mend(&laptop, "box", &sshd);

    task_once(&laptop, "T1", "history", "Brick or wood?");
    agent_of(&laptop, &far, "T3");
    wait_until("T2 to be parked", || far.session("T2-door").state == "parked");
    for world in [&far, &laptop] {
        world.kill_server();
        wait_until("its tools to work again", || walls.call("brief_read", json!({})).is_ok());
    }
    assert_eq!(task(&laptop, "T1")["history"].to_string().matches("Brick or wood?").count(), 1);
    assert_eq!((messages(&far, "room for a window"), own_sessions(&far).len()), (1, 3));
}

#[test]
fn a_task_whose_host_loses_it_or_is_removed_fails_and_goes_on_only_when_asked() {
    let (laptop, far) = (stub_laptop("box"), stub_host());
    add_host(&laptop, "box", &far);
    add_task(&laptop, "walls");
    agent_of(&laptop, &far, "T1").run("git commit --allow-empty -m Brick", "").success();
    far.ok(&["kill", "T1-walls"]);
    task_once(&laptop, "T1", "result", "its process ended");
    laptop.ok(&["task", "send", "T1", "Again"]);
    wait_until("its second session", || {
        own_sessions(&far).len() == 2 && task(&laptop, "T1")["why"].is_null()
    });

    laptop.ok(&["host", "rm", "box"]);
    assert_eq!(task_once(&laptop, "T1", "result", "its host box has been removed")["state"], "failed");
    set_project(&laptop, "hosts_only", "false");
    laptop.ok(&["task", "send", "T1", "Go on here"]);
    task_once(&laptop, "T1", "host", "local");
    assert_contains(&agent_of(&laptop, &laptop, "T1").run("git log --oneline", "").success(), "Brick");

    // What it left there is ended once the host is back.
    set_project(&laptop, "hosts_only", "true");
    add_host(&laptop, "box", &far);
    add_task(&laptop, "door");
    agent_of(&laptop, &far, "T2");
    wait_until("only T2 to be there", || {
        own_sessions(&far).iter().filter(|it| it["state"] != "exited").count() == 1
    });

    let store = protocol::Paths::under(far.fm_home()).store();
    std::fs::remove_file(store).unwrap();
    far.kill_deckd();
    assert_eq!(task_once(&laptop, "T2", "result", "box has lost its record of it")["state"], "failed");
}

#[test]
fn a_host_has_no_say_about_a_task_that_is_placed_elsewhere() {
    let (laptop, far, liar) = (stub_laptop("box"), stub_host(), stub_host());
    add_host(&laptop, "box", &far);
    add_task(&laptop, "walls");
    let key = agent_of(&laptop, &far, "T1").run("git for-each-ref --format='%(refname:strip=3)' refs/fm", "");
    let key = u64::from_str_radix(&key.success(), 16).unwrap();
    let before = task(&laptop, "T1");

    let taken = json!({"starts": 1, "letters": 0, "stops": 0});
    let report = json!({"key": key, "taken": taken, "number": 9, "verdict": {"NotStarted": "a lie"}});
    let call = json!({"Tool": {"name": "update_task", "arguments": {"notes": "a lie"}, "key": 1}});
    let mut lies = Vec::new();
    for message in [
        json!({"Offer": {"slots": 0, "trouble": null}}),
        json!({"Report": report}),
        json!({"Gone": {"key": key, "starts": 1}}),
        json!({"Ask": {"number": 1, "key": key, "question": call}}),
    ] {
        protocol::frame::put_json(&mut lies, &message);
    }
    // Its bridge runs whatever is at its own path by then.
    liar.install(FM.as_ref(), "fm");
    add_host(&laptop, "liar", &liar);
    let (lies, heard) = (liar.write("tmp/lies", lies), liar.path("tmp/heard"));
    liar.script("fm", &format!("cat {}; cat >{}", lies.display(), heard.display()));
    set_project(&laptop, "hosts", "box liar");
    wait_until("its call to be refused", || liar.read(&heard).contains("no longer placed on this host"));
    assert_eq!(task(&laptop, "T1"), before);
}

#[test]
fn a_repository_that_is_not_trusted_here_is_asked_about_there() {
    let laptop = open_order();
    let far = claude_host(&laptop, "1");
    add_host(&laptop, "box", &far);
    only_on(&laptop, "box");
    edit_json(&laptop, "home/.claude.json", |it| it["projects"] = json!({}));
    spawn(&laptop, "Look", json!([say("alpha")]), json!({"kind": "read"}));
    laptop.ok(&["allow", &request(&laptop, "Trust this repository?").0]);
    task_in(&laptop, "T1", "done");
    let audit: Vec<Value> = far.json(&["audit", "--json"]);
    assert!(!audit.is_empty() && audit.iter().all(|it| it["by"] != "setting"), "{audit:#?}");
}

/// Each row's fate and why, by its name's last part.
fn swept(world: &World, args: &[&str]) -> Vec<String> {
    let rows: Value = world.json(&[&["gc", "--json"], args].concat());
    let row = |it: &Value| {
        format!(
            "{} {}: {}",
            text(&it["name"]).rsplit('/').next().unwrap(),
            text(&it["fate"]),
            text(&it["why"])
        )
    };
    rows["items"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_writer_there_asks_for_a_review_and_what_it_leaves_at_either_end_is_for_gc() {
    let (laptop, far) = (stub_laptop("box"), stub_host());
    add_host(&laptop, "box", &far);
    set_project(&laptop, "review", "lead");
    add_task(&laptop, "walls");
    let walls = agent_of(&laptop, &far, "T1");
    assert_refused(walls.call("request_review", json!({})), "committed nothing");
    let tip = walls.run("git commit -q --allow-empty -m Brick && git rev-parse HEAD", "").success();
    walls.ok("request_review", json!({}));
    assert_eq!(laptop.json::<Value>(&["train", "--json"])[0]["commit"], tip);
    assert_eq!(swept(&laptop, &[])[0], "t1-walls stays: T1 is running");
    assert_eq!(swept(&far, &[])[1], "repo stays: T1 of another machine works in it");

    laptop.ok(&["task", "stop", "T1"]);
    laptop.ok(&["train", "withdraw", "C1"]);
    laptop.ok(&["order", "close", "W1"]);
    wait_until("its session to end", || own_sessions(&far)[0]["state"] == "exited");
    let left = ["t1-walls stays: 1 unmerged commit", "w1-a-shed stays: fm/t1-walls stays"];
    assert_eq!(swept(&laptop, &[]), left);
    assert_eq!(swept(&laptop, &["--force", "--discard", "W1"]).len(), 2);
    assert_eq!(shell(&laptop, "git branch --list 'fm/*'").success(), "");

    assert_eq!(swept(&far, &[]), ["repo stays: a copy for another machine's tasks; --discard removes it"]);
    let copy = text(&far.json::<Value>(&["gc", "--json"])["items"][0]["name"]);
    far.ok(&["gc", "--discard", &copy]);
    assert!(swept(&far, &[]).is_empty());
}

#[test]
fn slots_add_up_from_the_first_task() {
    let (laptop, hosts) = (stub_laptop("a b"), [stub_host(), stub_host()]);
    set_project(&laptop, "hosts_only", "false");
    hosts.iter().chain([&laptop]).for_each(|it| set(it, "max_agents", "1"));
    ["a", "b"].iter().zip(&hosts).for_each(|(name, far)| add_host(&laptop, name, far));
    ["walls", "door", "roof", "floor"].iter().for_each(|it| add_task(&laptop, it));
    agent_of(&laptop, &laptop, "T1");
    task_once(&laptop, "T4", "why", "max_agents is 1; a has no free slot; b has no free slot");
    wait_until("each host to run one", || hosts.iter().all(|it| own_sessions(it).len() == 1));
}
