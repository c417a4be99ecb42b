//! The model's part as a lead, a writer and a reviewer. Each acts on every piece of news that it is given, so
//! one that is lost stops an order, and one that is doubled shows in git.

use serde_json::{Value, json};
use testkit::model::{Heard, Step};

/// Each order has a writer for each. The reviewer sends the second back once.
pub const PARTS: [&str; 2] = ["plain", "flawed"];
pub const LEAD: &str = "soak-lead-";

/// `None` for a session that follows the script in its prompt.
pub fn reply(heard: &[Heard]) -> Option<Step> {
    let first = &heard.first()?.everything;
    let calls = if let Some(part) =
        between(first, "Review change C", ", which").and_then(|it| between(it, "\"", "\""))
    {
        reviewer(part, heard)
    } else if let Some(part) = between(first, "soak-write-", ".") {
        writer(part, heard)
    } else if first.contains(LEAD) {
        lead(heard)
    } else {
        return None;
    };
    serde_json::from_value(json!({"tools": calls})).ok()
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

fn call(tool: &str, input: Value) -> Value {
    json!({"tool": format!("mcp__fm__{tool}"), "input": input})
}

fn bash(command: String) -> Value {
    json!({"tool": "Bash", "input": {"command": command}})
}

fn lead(heard: &[Heard]) -> Vec<Value> {
    let lines = |heard: &Heard| heard.everything.lines().map(str::to_owned).collect::<Vec<_>>();
    let mut calls = Vec::new();
    for line in heard.last().map(lines).unwrap_or_default() {
        if let Some(goal) = between(&line, "soak-order-", " ") {
            let brief = json!({"goal": goal, "why": "To soak", "pointers": [], "constraints": [], "doneWhen": ["Landed"]});
            calls.push(call("brief", json!({"brief": brief, "plan": "Two writers."})));
        } else if let Some(order) = between(&line, "approved the plan for ", ".") {
            calls.extend(PARTS.map(|part| {
                let name = format!("{order}-{part}");
                let prompt = format!("Do soak-write-{name}.");
                call(
                    "spawn_agent",
                    json!({"workstreamId": order, "title": name, "prompt": prompt, "paths": [name]}),
                )
            }));
        } else if let Some(number) = between(&line, "has landed on fm/w", "-") {
            let news = format!("has landed on fm/w{number}-");
            let enqueue = call("change_enqueue", json!({"workstreamId": format!("W{number}")}));
            let landed: usize = heard.iter().map(|it| it.everything.matches(&news).count()).sum();
            if landed == PARTS.len() && !calls.contains(&enqueue) {
                calls.push(enqueue);
            }
        } else if let Some(number) =
            between(&line, "(fm/w", "-").filter(|_| line.contains("has landed on main"))
        {
            calls.push(call("close", json!({"workstreamId": format!("W{number}"), "why": "It has landed."})));
        } else if let Some(task) =
            between(&line, "[fm] ", " ").filter(|_| line.contains("message_agent continues it"))
        {
            calls.push(call("message_agent", json!({"taskId": task, "message": "Go on."})));
        }
    }
    calls
}

fn writer(part: &str, heard: &[Heard]) -> Vec<Value> {
    let commit =
        |word| vec![bash(format!("echo {word} >> {part} && git add -A && git commit -m '{part} {word}'"))];
    match heard {
        [_] => commit("draft"),
        [.., last] if last.everything.contains("was sent back by") => commit("mended"),
        _ => Vec::new(),
    }
}

fn reviewer(part: &str, heard: &[Heard]) -> Vec<Value> {
    match heard {
        [_] => vec![bash(format!("cat {part}"))],
        [_, read] => {
            let blocking = usize::from(part.ends_with(PARTS[1]) && !read.results.contains("mended"));
            let findings = vec![json!({"path": part, "text": "Mend it.", "blocking": true}); blocking];
            vec![call(
                "report",
                json!({"blocking": blocking, "nonBlocking": 0, "summary": "Read.", "findings": findings}),
            )]
        }
        _ => Vec::new(),
    }
}
