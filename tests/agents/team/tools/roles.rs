//! Every tool as every caller.

use fleet::tools::Tool;

use super::rig::*;
use crate::agents::prelude::*;

type Way<'a> = &'a dyn Fn(&str, Value) -> Outcome;

/// Takes an order from start to end, with each of a lead's tools.
fn work_as_lead(caller: &Caller, call: Way) {
    let ok = |tool, arguments| call(tool, arguments).unwrap();
    let order = &ok("brief", example("brief", json!({})))["workstreamId"];
    let task = &ok("spawn_agent", caller.new_task(order, json!({})))["taskId"];
    assert_eq!(ok("message_agent", json!({"taskId": task, "message": "Also this."}))["state"], "queued");
    assert_eq!(ok("agents", json!({"workstreamId": order}))["tasks"][0]["taskId"], *task);
    assert_refused(call("agent_transcript", json!({"taskId": task})), "has no conversation");
    assert_eq!(
        ok("wait_for_agents", json!({"taskIds": [task], "timeoutSec": 0}))["tasks"][0]["taskId"],
        *task
    );
    assert_eq!(ok("stop_agent", json!({"taskId": task}))["state"], "cancelled");
    let question = &ok("ask_user", example("ask_user", json!({})))["questionId"];
    assert_eq!(ok("get_answer", json!({"questionId": question}))["state"], "waiting");
    assert_refused(call("change_enqueue", json!({"taskId": task})), "has no branch");
    let delivery = example("open_pull_request", json!({"workstreamId": order}));
    assert_refused(call("open_pull_request", delivery), "has nothing that main lacks");
    assert_refused(
        call("review_agent", json!({"taskId": task, "approve": true})),
        "not on this project's train",
    );
    assert_eq!(ok("review_read", json!({}))["changes"], json!([]));
    for tool in ["gated_run", "request_secret"] {
        let request = &ok(tool, example(tool, json!({})))["requestId"];
        assert_eq!(ok("request_withdraw", json!({"requestId": request}))["state"], "withdrawn");
    }
    for tool in ["decide", "remember", "forget", "checklist", "nudge"] {
        ok(tool, example(tool, json!({})));
    }
    assert_refused(call("skill_install", example("skill_install", json!({}))), "--global");
    for tool in LEAD_TOOLS.into_iter().filter(|it| it.starts_with("automation_")) {
        let refusal = call(tool, example(tool, json!({}))).err().unwrap_or_default();
        assert!(!refusal.contains("is for"), "{refusal}");
    }
    assert_refused(call("usage_resume", json!({"machineId": "box"})), "");
    look_things_up(call);
    assert_eq!(ok("close", json!({"workstreamId": order, "why": "Done."}))["state"], "closed");
}

fn look_things_up(call: Way) {
    assert!(call("decisions_search", json!({"query": "dates"})).unwrap()["decisions"].is_array());
    assert_refused(call("memory_read", json!({"topic": "releases"})), "releases");
    assert_refused(call("chat_image", json!({"path": "none.png"})), "no such file");
}

fn work_as_task(role: &str, own: &Value, peer: &Value, call: Way) {
    let ok = |tool, arguments| call(tool, arguments).unwrap();
    assert_eq!(ok("brief_read", Value::Null)["brief"], example("brief", json!({}))["brief"]);
    assert_contains(&text(&ok("ask_lead", json!({"question": "Which?"}))["next"]), "message");
    assert_eq!(ok("review_read", json!({}))["changes"], json!([]));
    look_things_up(call);
    match role {
        "writer" => assert_refused(call("request_review", json!({})), "has committed nothing"),
        "reviewer" => {
            let report = || call("report", example("report", json!({})));
            report().inspect(|it| assert_eq!(it["blocking"], 1)).ok();
            assert_refused(report(), "reported already");
        }
        _ => {}
    }
    assert_eq!(ok("update_task", json!({"notes": "Half way."}))["taskId"], *own);
    assert_eq!(ok("message_agent", json!({"taskId": peer, "message": "Mind the types."}))["taskId"], *peer);
}

/// The caller is shown `tools` and can use them, and is refused every other with `refusal`.
fn check(caller: &Caller, tools: &[&str], refusal: &str, work: impl Fn(Way)) {
    for style in [Style::Initialize, Style::Discover] {
        let listed = &caller.connect(style).ask("tools/list", json!({}))["tools"];
        assert_eq!(names(listed), tools);
        assert!(listed.as_array().unwrap().iter().all(|it| it["_meta"]["anthropic/alwaysLoad"] == true));
    }
    assert_eq!(names(&caller.run("fm tool --json", "").success().parse().unwrap()), tools);
    caller.each_way(|call| {
        for tool in Tool::ALL.iter().filter(|it| !tools.contains(&it.name)) {
            assert_refused(call(tool.name, tool.example()), refusal);
        }
        let used = std::cell::RefCell::new(Vec::new());
        work(&|tool, arguments| {
            used.borrow_mut().push(tool.to_owned());
            call(tool, arguments)
        });
        assert!(tools.iter().all(|tool| used.borrow().iter().any(|it| it == tool)), "{used:?}");
    });
}

#[test]
fn each_caller_has_its_roles_tools_and_no_other() {
    let world = stub_world();
    let (person, lead) = (Caller::person(&world, "repo"), Caller::lead(&world));
    let order = lead.order();
    approve(&world);
    let writer = lead.spawn(&order, json!({}));
    let peer = lead.spawn(&order, json!({"dependsOn": [writer]}));
    let reader = lead.spawn(&order, json!({"kind": "read"}));
    let reviewer = lead.spawn(&order, json!({"kind": "review", "pr": "main"}));

    for (id, role, own) in [
        (writer, "writer", &["request_review"][..]),
        (reader, "reader", &[]),
        (reviewer, "reviewer", &["report"]),
    ] {
        let (tools, refusal) = ([&TASK_TOOLS, own].concat(), format!("s, not {role}s; "));
        check(&lead.task(&id), &tools, &refusal, |call| work_as_task(role, &id, &peer, call));
    }
    for caller in [&person, &lead] {
        check(caller, &LEAD_TOOLS, "s, not leads; ", |call| work_as_lead(caller, call));
    }
    let outsider = Caller::outsider(&world);
    check(&outsider, &[], "only a lead and its tasks", |_| {});
    assert_contains(&outsider.run("fm tool", "").failure(1), "this agent is none of them");
}

#[test]
fn an_agent_reaches_nothing_of_another_project_and_the_person_does() {
    let world = stub_world();
    shell(&world, "git clone --quiet . ../other").success();
    let (there, lead) = (Caller::person(&world, "other"), Caller::lead(&world));
    let order = there.order();
    let task = there.spawn(&order, json!({}));
    let question = there.ok("ask_user", example("ask_user", json!({})))["questionId"].clone();
    let own_order = lead.order();
    let reader = lead.task(&lead.spawn(&own_order, json!({"kind": "read"})));

    let (by_order, by_task) = (json!({"workstreamId": order}), json!({"taskId": task}));
    lead.each_way(|call| {
        for tool in ["brief", "close", "spawn_agent", "agents", "open_pull_request"] {
            assert_refused(call(tool, example(tool, by_order.clone())), "in this project");
        }
        for tool in ["message_agent", "agents", "agent_transcript", "stop_agent"] {
            assert_refused(call(tool, example(tool, by_task.clone())), "in this project");
        }
        for (tool, arguments) in [
            ("wait_for_agents", by_order.clone()),
            ("wait_for_agents", json!({"taskIds": [task]})),
            ("spawn_agent", lead.new_task(&own_order, json!({"dependsOn": [task]}))),
            ("spawn_agent", lead.new_task(&own_order, json!({"kind": "review", "pr": task}))),
        ] {
            assert_refused(call(tool, arguments), "in this project");
        }
        assert_refused(call("get_answer", json!({"questionId": question})), "none of your questions");
    });
    reader.each_way(|call| {
        assert_refused(call("message_agent", example("message_agent", by_task.clone())), "in this project");
        assert_refused(call("update_task", example("update_task", by_task.clone())), "updates only itself");
    });
    // An agent's folder does not choose its project.
    let listed = lead.run(&format!("cd {} && fm tool agents", world.path("other").display()), "").success();
    assert_eq!(listed.parse::<Value>().unwrap()["tasks"][0]["workstreamId"], own_order);

    Caller::person(&world, "repo").each_way(|call| {
        assert_eq!(call("agents", by_task.clone()).unwrap()["tasks"][0]["state"], "queued");
    });
}
