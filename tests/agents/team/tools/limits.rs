//! Each stated limit, at its edge and past it.

use super::rig::*;
use crate::agents::prelude::*;

/// Every bound that the schemas state. `[]` is each item of a list.
const STATED: &str = "\
    brief brief.goal maxLength 1000
    brief brief.why maxLength 2000
    brief brief.pointers maxItems 20
    brief brief.pointers[] maxLength 1000
    brief brief.constraints maxItems 20
    brief brief.constraints[] maxLength 1000
    brief brief.doneWhen minItems 1
    brief brief.doneWhen maxItems 20
    brief brief.doneWhen[] maxLength 1000
    brief plan maxLength 24000
    brief text maxLength 4000
    brief asked maxLength 24
    close why maxLength 500
    spawn_agent title maxLength 80
    spawn_agent prompt maxLength 8000
    spawn_agent paths maxItems 50
    spawn_agent paths[] maxLength 500
    spawn_agent dependsOn maxItems 64
    spawn_agent repo maxLength 500
    spawn_agent pr maxLength 500
    spawn_agent notDuplicateOf maxItems 10
    spawn_agent notDuplicateWhy maxLength 200
    message_agent message maxLength 8000
    agent_transcript last minimum 1
    agent_transcript last maximum 500
    wait_for_agents taskIds maxItems 128
    wait_for_agents timeoutSec minimum 0
    wait_for_agents timeoutSec maximum 3600
    stop_agent reason maxLength 200
    ask_user questions minItems 1
    ask_user questions maxItems 4
    ask_user questions[].question maxLength 2000
    ask_user questions[].header maxLength 40
    ask_user questions[].options minItems 2
    ask_user questions[].options maxItems 8
    ask_user questions[].options[].label maxLength 200
    ask_user questions[].options[].description maxLength 1000
    change_enqueue prUrl maxLength 500
    change_enqueue branch maxLength 500
    change_enqueue after maxItems 20
    change_enqueue after[] maxLength 500
    open_pull_request title maxLength 200
    open_pull_request body maxLength 20000
    open_pull_request repo maxLength 500
    review_agent notes maxLength 8000
    review_agent commit maxLength 64
    review_read pr maxLength 500
    gated_run argv minItems 1
    gated_run argv maxItems 64
    gated_run argv[] maxLength 4000
    gated_run reason maxLength 500
    gated_run cwd maxLength 1000
    gated_run secretEnv maxItems 20
    gated_run secretEnv[].secretKey maxLength 80
    gated_run timeoutSec minimum 1
    gated_run timeoutSec maximum 14400
    request_secret key maxLength 80
    request_secret sink maxLength 1000
    request_secret text maxLength 500
    decide key maxLength 80
    decide value maxLength 2000
    decide why maxLength 2000
    decisions_search query maxLength 200
    remember text maxLength 1000
    remember replaces maxLength 1000
    forget entry maxLength 1000
    forget reason maxLength 300
    checklist items maxItems 50
    checklist items[].id minimum 1
    checklist items[].id maximum 1000000000
    checklist items[].text maxLength 200
    checklist items[].link.pr maxLength 500
    nudge reason maxLength 200
    chat_image path maxLength 1000
    skill_install source maxLength 500
    skill_install skill maxLength 200
    automation_create name maxLength 80
    automation_create prompt maxLength 2000
    automation_create schedule.cron maxLength 100
    automation_create schedule.tz maxLength 64
    automation_create stop.at maxLength 40
    automation_create stop.runs minimum 1
    automation_create stop.runs maximum 1000000
    automation_update name maxLength 80
    automation_update prompt maxLength 2000
    automation_update schedule.cron maxLength 100
    automation_update schedule.tz maxLength 64
    automation_update stop.at maxLength 40
    automation_update stop.runs minimum 1
    automation_update stop.runs maximum 1000000
    automation_runs offset minimum 0
    automation_runs offset maximum 16000000
    usage_resume machineId maxLength 64
    message_agent message maxLength 8000
    review_read pr maxLength 500
    decisions_search query maxLength 200
    chat_image path maxLength 1000
    ask_lead question maxLength 4000
    update_task notes maxLength 4000";

const KEY: &str = r"^[a-z0-9]+(\.[a-z0-9_-]+)*$";

/// One thing that a schema asks of a parameter.
struct Edge {
    path: String,
    /// As in [`STATED`], if it is a bound.
    bound: Option<String>,
    /// The last value that passes, if there is such a thing.
    at: Option<Value>,
    past: Value,
    refusal: String,
}

fn edges(path: &str, schema: &Value, example: &Value, all: &mut Vec<Edge>) {
    let item = example.get(0).cloned().unwrap_or(json!("T7"));
    for keyword in ["minItems", "maxItems", "maxLength", "minimum", "maximum"] {
        let Some(limit) = schema[keyword].as_i64() else { continue };
        let of_size = |size: i64| match keyword {
            "maxLength" if schema["pattern"] == KEY => json!("a".repeat(size as usize)),
            // Four bytes and two UTF-16 units each.
            "maxLength" => json!("🦀".repeat(size as usize)),
            "minItems" | "maxItems" => json!(vec![&item; size as usize]),
            _ => json!(size),
        };
        all.push(Edge {
            path: path.into(),
            bound: Some(format!("{path} {keyword} {limit}")),
            at: Some(of_size(limit)),
            past: of_size(if keyword.starts_with("min") { limit - 1 } else { limit + 1 }),
            refusal: format!(" {limit}"),
        });
    }
    let mut add = |at: Option<Value>, past: Value, refusal: &str| {
        all.push(Edge { path: path.into(), bound: None, at, past, refusal: refusal.into() })
    };
    match schema["pattern"].as_str() {
        Some(r"^[^\n]*$") => add(None, json!("one\ntwo"), "one line"),
        Some(slug) if slug.ends_with("{0,31}$") => {
            add(Some(json!("a".repeat(32))), json!("a".repeat(33)), " 32")
        }
        Some(r"^[^\x00]*$") => add(None, json!("a\0"), "NUL"),
        Some(name) if name.starts_with("^[") => add(None, json!("-"), "; give "),
        Some(_) => add(None, json!("X1"), "'s id, such as"),
        None if schema["enum"].is_array() => add(None, json!("other"), "one of"),
        None if schema["type"] == "string" => add(None, json!("\x1b[2J"), "control character"),
        None => {}
    }
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        edges(format!("{path}.{name}").trim_start_matches('.'), inner, &example[name], all);
    }
    if let Some(inner) = schema.get("items") {
        edges(&format!("{path}[]"), inner, &item, all);
    }
}

/// `arguments` with `value` at `path`, which leads through the first item of each list.
fn with(mut arguments: Value, path: &str, value: &Value) -> Value {
    let place = path.split('.').fold(&mut arguments, |place, step| match step.strip_suffix("[]") {
        Some(name) if place[name].is_null() => {
            place[name] = json!([null]);
            &mut place[name][0]
        }
        Some(name) => &mut place[name][0],
        None => &mut place[step],
    });
    *place = value.clone();
    arguments
}

#[test]
fn each_limit_of_each_schema_passes_at_its_edge_and_is_refused_past_it() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let reader = lead.task(&lead.spawn(&lead.order(), json!({"kind": "read"})));
    let mut stated = Vec::new();
    for caller in [&lead, &reader] {
        let tools = caller.connect(Style::Discover).ask("tools/list", json!({}));
        for tool in tools["tools"].as_array().unwrap() {
            let (name, mut all) = (text(&tool["name"]), Vec::new());
            // The example's task and secret do not exist, and its order is closed or not yet open, so nothing starts.
            let more = match &*name {
                "gated_run" => json!({"secretEnv": [{"name": "A", "secretKey": "a"}]}),
                "automation_update" => json!({"schedule": {"cron": "@daily", "tz": "UTC"}}),
                _ => json!({}),
            };
            let example = example(&name, more);
            edges("", &tool["inputSchema"], &example, &mut all);
            stated.extend(all.iter().flat_map(|it| &it.bound).map(|bound| format!("{name} {bound}")));
            caller.each_way(|call| {
                for Edge { path, at, past, refusal, .. } in &all {
                    let why = call(&name, with(example.clone(), path, past)).expect_err(path);
                    let parameter = format!("{name}: {} ", path.replace("[]", "[0]"));
                    assert!(why.starts_with(&parameter) && why.contains(refusal), "{path}: {why}");
                    if let Some(Err(why)) = at.as_ref().map(|at| call(&name, with(example.clone(), path, at)))
                    {
                        assert!(!why.starts_with(&format!("{name}: ")), "{path}: {why}");
                    }
                }
            });
        }
    }
    assert_eq!(stated, STATED.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn open_tasks_and_messages_between_tasks_have_limits() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    let (order, other_order) = (person.order(), person.order());
    let own = person.spawn(&order, json!({"kind": "read"}));
    let (peer, stranger) = (person.spawn(&order, json!({})), person.spawn(&other_order, json!({})));
    let reader = person.task(&own);

    let to = |task: &Value, now: bool| json!({"taskId": task, "message": "Hello.", "now": now});
    reader.each_way(|call| {
        assert_refused(call("message_agent", to(&peer, true)), "only the lead may interrupt");
        assert_refused(call("message_agent", to(&stranger, false)), "not of your order");
        (0..5).for_each(|_| drop(call("message_agent", to(&peer, false)).unwrap()));
    });
    reader.each_way(|call| assert_refused(call("message_agent", to(&peer, false)), "may send 10 messages"));

    let client = person.connect(Style::Discover);
    (3..32).for_each(|_| drop(client.call("spawn_agent", person.new_task(&order, json!({}))).unwrap()));
    person.each_way(|call| {
        assert_refused(call("spawn_agent", person.new_task(&order, json!({}))), "32 open tasks")
    });
}

#[test]
fn fm_tool_explains_itself_and_bad_input() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    assert_contains(&world.ok(&["tool", "--help"]), "Usage: fm tool");
    assert_contains(
        &world.ok(&["tool", "close", "--help"]),
        "why (required): one line of up to 500 characters",
    );
    assert_eq!(world.ok(&["tool"]).lines().count(), LEAD_TOOLS.len());
    assert_contains(&world.run(&["tool", "spawn"]).failure(1), "did you mean spawn_agent?");
    assert_eq!(world.json::<Value>(&["tool", "agents"])["tasks"], json!([]));
    assert_contains(&person.run("fm tool agents -", "\u{feff}{\r\n}\r\n").success(), "tasks");
    for (input, why) in [
        ("{taskId: T7}".to_owned(), "must be JSON"),
        (format!("{}{}", "[".repeat(65), "]".repeat(65)), "nested more than 64 deep"),
        (" ".repeat((4 << 20) + 1), "limit of 4 MB"),
    ] {
        assert_contains(&person.run("fm tool agents -", input).failure(1), why);
    }
    assert_contains(&Caller::person(&world, "home").call("agents", json!({})).unwrap_err(), "git");
}

#[test]
fn waiving_the_plan_of_a_later_order_lifts_no_gate_that_is_shut() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let (refused, waiting) = (lead.order(), lead.order());
    world.ok(&["deny", "Q1"]);
    world.ok(&["lead", "--detach", "--no-plan"]);
    for order in [refused, waiting] {
        assert_eq!(lead.ok("brief", example("brief", json!({"workstreamId": order})))["state"], "planning");
    }
    assert_eq!(lead.ok("brief", example("brief", json!({})))["state"], "open");
}

#[test]
fn the_plan_that_waits_shows_the_goal_that_would_be_approved() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let mut changed = example("brief", json!({"workstreamId": lead.order(), "plan": null}));
    changed["brief"]["goal"] = "Invoices are deleted.".into();
    assert_contains(&world.ok(&["inbox", &text(&lead.ok("brief", changed)["requestId"])]), "are deleted");
}
