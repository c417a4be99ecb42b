//! What becomes of tasks and leads that are refused, stopped, crash or go on.

use super::super::inbox::{expect_empty, request};
use super::super::prelude::*;
use super::commands::team_world;

/// A step in which the model calls one of fm's tools.
pub fn call(tool: &str, input: Value) -> Value {
    json!({"tool": format!("mcp__fm__{tool}"), "input": input})
}

#[track_caller]
pub fn tool(world: &World, name: &str, arguments: Value) -> Value {
    world.json(&["tool", name, &arguments.to_string()])
}

fn brief(mut more: Value) -> Value {
    more["brief"] = json!({"goal": "A shop", "why": "To sell", "pointers": [], "constraints": [], "doneWhen": ["It sells"]});
    more
}

pub fn open_order() -> World {
    let world = team_world();
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    world.ok(&["config", "set", "--project", "review", "lead"]);
    tool(&world, "brief", brief(json!({})));
    world
}

#[track_caller]
pub fn spawn(world: &World, title: &str, steps: Value, mut more: Value) -> Value {
    (more["workstreamId"], more["title"], more["prompt"]) =
        ("W1".into(), title.into(), scripted("go", steps).into());
    tool(world, "spawn_agent", more)
}

#[track_caller]
pub fn task_in(world: &World, id: &str, state: &str) -> Value {
    let look = || Some(tool(world, "agents", json!({"taskId": id}))["tasks"][0].take());
    wait_for(&format!("{id} to be {state}"), || look().filter(|it| it["state"] == state))
}

fn wakes(world: &World) -> String {
    tool(world, "wait_for_agents", json!({"timeoutSec": 60}))["wakes"].to_string()
}

fn ask_lead() -> Value {
    json!({"tool": "mcp__fm__ask_lead", "input": {"question": "Which?"}})
}

fn is_unseen(world: &World, session: &str) -> bool {
    let rows: Vec<Value> = world.json(&["ls", "--json"]);
    rows.iter().any(|it| (it["id"] == session || it["name"] == session) && it["unseen"] == true)
}

fn commit(file: &str, text: &str) -> Value {
    bash(&format!("echo {text} > {file} && git add -A && git commit -m {text}"))
}

#[test]
fn a_task_that_crashes_or_is_stopped_is_reported_and_goes_on_in_its_own_conversation() {
    let world = open_order();
    spawn(&world, "One", json!([{"text": "Thinking", "hold_end": "one"}]), json!({}));
    spawn(&world, "Two", json!([say("beta")]), json!({"dependsOn": ["T1"]}));
    world.model().wait_for_hold("one");
    let session = task_in(&world, "T1", "running")["session"].as_str().unwrap().to_owned();
    wait_until("its prompt to be saved", || world.ok(&["transcript", "T1"]).contains("You are task"));
    world.signal(world.session(&session).pid.unwrap(), Signal::KILL);
    assert_contains(&wakes(&world), "failed. T2 cannot start until it is done");
    assert_eq!(task_in(&world, "T2", "queued")["why"], "waits for T1 (failed)");

    let go_on =
        |steps| tool(&world, "message_agent", json!({"taskId": "T1", "message": scripted("on", steps)}));
    go_on(json!([{"hold": "again"}]));
    world.model().wait_for_hold("again");
    assert_eq!(
        tool(&world, "stop_agent", json!({"taskId": "T1", "reason": "Enough"}))["heldUp"],
        json!(["T2"])
    );
    wait_until("it to be parked", || world.session(&session).state == "parked");

    let long = json!({"text": "word ", "repeat": 400});
    go_on(json!([long]));
    assert_eq!(wakes(&world).matches("word").count(), 400);
    let done = task_in(&world, "T1", "done");
    let moves = done["history"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["by"], it["to"]).replace('"', ""));
    assert_eq!(
        moves.collect::<Vec<_>>().join(", "),
        "person queued, deckd running, deckd failed, person queued, deckd running, person cancelled, \
         person queued, deckd running, task done"
    );
    assert_eq!(
        (done["session"].as_str(), &task_in(&world, "T2", "done")["result"]),
        (Some(&*session), &json!("betabeta"))
    );
    assert_contains(
        &tool(&world, "agent_transcript", json!({"taskId": "T1"})).to_string(),
        "You are task T1",
    );

    tool(&world, "close", json!({"workstreamId": "W1", "why": "Done"}));
    wait_until("its sessions to end", || world.sessions().iter().all(|it| it.state == "exited"));
    tool(&world, "brief", brief(json!({"workstreamId": "W1"})));
    go_on(json!([say("gamma")]));
    assert_contains(&wakes(&world), "gammagamma");
    assert_eq!(task_in(&world, "T1", "done")["session"], session);
}

#[test]
fn overlaps_are_flagged_a_reviewer_reads_a_writers_branch_and_another_repository_gets_its_own() {
    let world = open_order();
    shell(&world, "git clone -q . ../site");
    let site = world.path("site");
    world.ok(&["config", "set", "--project", "repos", site.to_str().unwrap()]);
    spawn(&world, "One", json!([commit("same.txt", "one"), say("alpha")]), json!({}));
    spawn(&world, "Two", json!([commit("same.txt", "two"), say("beta")]), json!({}));
    spawn(&world, "Look", json!([bash("cat same.txt"), say("gamma")]), json!({"kind": "review", "pr": "T2"}));
    let all = wakes(&world);
    assert_eq!(all.matches("have both changed same.txt").count(), 1, "{all}");
    assert_eq!(task_in(&world, "T1", "done")["overlaps"], json!(["T2"]));
    assert_eq!(world.model().results("Bash", "cat same.txt"), [r#""two""#]);

    // Claude Code does not trust that folder yet, which is for the person to say.
    spawn(&world, "Page", json!([say("delta")]), json!({"repo": "site"}));
    world.ok(&["allow", &request(&world, "Trust this").0]);
    task_in(&world, "T4", "done");
    assert_eq!(shell(&world, "git -C ../site branch --list 'fm/*'").stdout.lines().count(), 2);
}

#[test]
fn a_setup_runs_as_an_agent_and_its_failure_is_the_tasks_result() {
    let world = open_order();
    world.ok(&["config", "set", "--project", "setup", "fm config set guard true"]);
    spawn(&world, "One", json!([]), json!({}));
    assert_contains(task_in(&world, "T1", "failed")["result"].as_str().unwrap(), "only the person may");
    assert!(world.sessions().is_empty());
    world.ok(&["config", "set", "--project", "setup", "true"]);
    tool(&world, "message_agent", json!({"taskId": "T1", "message": scripted("on", json!([say("alpha")]))}));
    assert_eq!(task_in(&world, "T1", "done")["result"], "alphaalpha");
}

#[test]
fn a_refused_plan_holds_writers_and_its_reason_outlasts_the_lead() {
    let world = team_world();
    world.write("repo/draft.txt", "");
    let call = |arguments| json!({"tool": "mcp__fm__brief", "input": brief(arguments)});
    let steps = json!([call(json!({})), call(json!({"plan": "# Plan A"})), say("alpha")]);
    let lead = world.ok(&["lead", "--detach", &scripted("go", steps)]);
    let (id, _) = request(&world, "A shop");
    assert_contains(&world.model().results("mcp__fm__brief", "A shop")[0], "plan is needed");
    assert_contains(&world.ok(&["inbox", &id]), "uncommitted changes in 1 file");
    assert_contains(spawn(&world, "One", json!([say("beta")]), json!({}))["why"].as_str().unwrap(), &id);
    wait_until("the lead to hear of it", || world.model().times_told("was added by the person") == 1);

    world.ok(&["kill", "lead"]);
    let again = scripted("Too large", json!([call(json!({"workstreamId": "W1", "plan": "# Plan B"}))]));
    world.ok(&["deny", "--reason", &again, &id]);
    assert_contains(task_in(&world, "T1", "queued")["why"].as_str().unwrap(), "refused");
    assert_eq!(world.ok(&["lead", "--detach"]), lead);
    world.ok(&["allow", &request(&world, "A shop").0]);
    expect_empty(&world);
    wait_until("the result to reach the lead", || world.model().times_told("betabeta") == 1);
    assert_eq!(world.model().times_told("Too large"), 1);
}

#[test]
fn with_no_plan_a_lead_gets_results_from_the_call_that_waits_and_from_no_message() {
    let world = team_world();
    let task = json!({"workstreamId": "W1", "title": "One", "prompt": scripted("go", json!([say("beta")]))});
    let steps = [
        call("brief", brief(json!({}))),
        call("spawn_agent", task),
        call("wait_for_agents", json!({})),
        say("alpha"),
    ];
    world.ok(&["lead", "--detach", "--no-plan", &scripted("go", json!(steps))]);
    assert_contains(&world.ok(&["wait", "lead"]), "idle");
    assert_contains(&world.model().results("mcp__fm__wait_for_agents", "")[0], "betabeta");
    wait_until("the task to be parked", || world.sessions().iter().any(|it| it.state == "parked"));
    assert_eq!(world.json::<Vec<Value>>(&["messages", "--all", "--json", "lead"]).len(), 1);
}

#[test]
fn a_reviewer_that_is_continued_reads_what_the_writer_has_done_since() {
    let world = open_order();
    let go_on =
        |id, steps| tool(&world, "message_agent", json!({"taskId": id, "message": scripted("on", steps)}));
    spawn(&world, "One", json!([commit("a.txt", "one"), say("alpha")]), json!({}));
    spawn(&world, "Look", json!([bash("cat a.txt"), say("beta")]), json!({"kind": "review", "pr": "T1"}));
    task_in(&world, "T2", "done");
    go_on("T1", json!([commit("a.txt", "two"), say("gamma")]));
    task_in(&world, "T1", "done");
    go_on("T2", json!([bash("head a.txt"), say("delta")]));
    task_in(&world, "T2", "done");
    assert_eq!(world.model().results("Bash", "head a.txt"), [r#""two""#]);
}

#[test]
fn a_question_that_the_person_answers_in_the_task_itself_does_not_hold_back_its_result() {
    let world = open_order();
    spawn(&world, "One", json!([ask_lead(), say("alpha")]), json!({}));
    task_in(&world, "T1", "idle");
    world.ok(&["send", "T1", &scripted("This", json!([say("beta")]))]);
    assert_eq!(task_in(&world, "T1", "done")["result"], "betabeta");
}

#[test]
fn a_message_that_comes_as_a_task_ends_does_not_replace_its_result() {
    let world = open_order();
    spawn(&world, "One", json!([{"text": "alpha", "hold_end": "one"}]), json!({}));
    world.model().wait_for_hold("one");
    tool(&world, "message_agent", json!({"taskId": "T1", "message": scripted("on", json!([say("beta")]))}));
    wait_until("it to be typed", || world.json::<Vec<Value>>(&["messages", "--json", "T1"]).is_empty());
    world.model().release("one");
    assert_eq!(task_in(&world, "T1", "done")["result"], "alpha\n\nbetabeta");
}

#[test]
fn a_lead_whose_tasks_cannot_go_on_is_news_for_the_person_when_its_turn_ends() {
    let world = team_world();
    tool(&world, "brief", brief(json!({"plan": "# Plan A"})));
    spawn(&world, "One", json!([]), json!({}));
    world.ok(&["deny", "--reason", "Too large", &request(&world, "A shop").0]);
    world.ok(&["lead", "--detach", &scripted("go", json!([say("alpha")]))]);
    wait_until("it to be news", || is_unseen(&world, "lead"));
}

#[test]
fn a_task_that_has_no_lead_is_news_for_the_person_when_its_turn_ends() {
    let world = open_order();
    spawn(&world, "One", json!([ask_lead(), say("alpha")]), json!({}));
    let session = task_in(&world, "T1", "idle")["session"].take();
    assert!(is_unseen(&world, session.as_str().unwrap()));
}

#[test]
fn a_lead_that_let_a_question_pass_is_told_when_the_task_has_stopped_for_it() {
    let world = open_order();
    world.ok(&["lead", "--detach"]);
    spawn(&world, "One", json!([ask_lead(), {"text": "alpha", "hold_end": "one"}]), json!({}));
    wait_until("the lead to hear it", || world.model().times_told("asks you this") == 1);
    world.ok(&["wait", "lead"]);
    world.model().release("one");
    wait_until("the lead to be told", || world.model().times_told("waits for a message from you") == 1);
}

#[test]
fn a_lead_is_told_of_a_message_that_its_task_never_got() {
    let world = open_order();
    spawn(&world, "One", json!([{"text": "Thinking", "hold_end": "one"}]), json!({}));
    world.model().wait_for_hold("one");
    let steer = json!({"tool": "mcp__fm__message_agent", "input": {"taskId": "T1", "message": "Use cents"}});
    world.ok(&["lead", "--detach", &scripted("go", json!([steer, say("alpha")]))]);
    let is_typed = |it: &Value| it["state"] == "delivered" && it["text"].to_string().ends_with("Use cents\"");
    let messages = || world.json::<Vec<Value>>(&["messages", "--all", "--json", "T1"]);
    wait_until("it to be in Claude Code's queue", || messages().iter().any(is_typed));
    let session = task_in(&world, "T1", "running")["session"].take();
    world.signal(world.session(session.as_str().unwrap()).pid.unwrap(), Signal::KILL);
    wait_until("the lead to be told", || world.model().times_told("may not have got this message") == 1);
}

#[test]
fn another_goal_needs_approval_again_and_the_persons_prompt_ends_a_wait() {
    let world = team_world();
    let tell = |steps: Value| world.ok(&["lead", "--detach", &scripted("go", steps)]);
    tell(json!([call("brief", brief(json!({"plan": "# Plan A"})))]));
    world.ok(&["allow", &request(&world, "A shop").0]);
    spawn(&world, "One", json!([{"hold": "one"}]), json!({}));
    wait_until("the lead to hear of it", || world.model().times_told("was added by the person") == 1);

    let mut other = brief(json!({"workstreamId": "W1"}));
    other["brief"]["goal"] = "A bank".into();
    tell(json!([call("brief", other), call("wait_for_agents", json!({"timeoutSec": 3600}))]));
    let refusal = wait_for("the brief's result", || world.model().results("mcp__fm__brief", "A bank").pop());
    assert_contains(&refusal, "plan is needed");
    // One that comes before the call has reached deckd is no reason for that to end.
    wait_until("a prompt to end the wait", || {
        world.ok(&["lead", "--detach", "Hello"]);
        !world.model().results("mcp__fm__wait_for_agents", "3600").is_empty()
    });
    task_in(&world, "T1", "running");
}

#[test]
fn an_agents_words_attach_no_file_to_anothers_prompt() {
    let world = open_order();
    let file = world.write("repo/private.txt", "aardvark");
    let mention = format!("See @{} and @private.txt", file.display());
    world.ok(&["lead", "--detach", "Hello"]);
    tool(
        &world,
        "spawn_agent",
        json!({"workstreamId": "W1", "title": "Look", "kind": "read", "prompt": scripted(&mention, json!([{"text": mention}]))}),
    );
    let is_told = |words: &str| {
        world.model().requests().iter().any(|it| it.body["messages"].to_string().contains(words))
    };
    wait_until("the lead to have the result", || is_told("is done."));
    assert!(!is_told("aardvark"));
    // The person's own does.
    world.ok(&["lead", "--detach", "See @private.txt now"]);
    wait_until("the file to be attached", || is_told("aardvark"));
}
