//! What it costs to ask, to list the inbox and to answer.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::agents::StandIn;
use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::{Sizes, millis};
use crate::wait;

/// Requests that wait all the while, for the listing to have something to list.
const WAITING: usize = 50;

pub fn measure(session: &StandIn, sizes: &Sizes) -> Result<Vec<Row>> {
    let ask = |tool: &str, input: Value| {
        let payload = json!({"hook_event_name": "PermissionRequest", "tool_name": tool, "tool_input": input});
        session.fire(&session.payload(payload))
    };
    let time = |args: &[&str]| {
        let start = Instant::now();
        (session.world.ok(args), millis(start.elapsed()))
    };
    // An offer of a rule would take an id.
    session.world.ok(&["config", "set", "rules.offer_after", "0"]);
    let count = || session.world.json::<Vec<Value>>(&["inbox", "--json"]).len();
    let waiting = (0..WAITING).map(|number| ask("Bash", json!({"command": format!("make target{number}")})));
    let waiting = waiting.collect::<Result<Vec<_>>>()?;
    wait::until("the requests to open", || Ok(count() == WAITING))?;
    let mut list = Row::new(format!("ms for `fm inbox`: {WAITING} requests"), Target::None);
    (0..sizes.rounds * sizes.repeats).for_each(|_| list.add(Subject::Fm, time(&["inbox"]).1));

    let (mut rows, mut last) = (vec![list], WAITING);
    let file =
        json!({"file_path": session.world.path("repo/a.rs"), "content": "let total = 0;\n".repeat(70_000)});
    for (label, tool, input) in
        [("a command", "Bash", json!({"command": "cargo test"})), ("a 1 MB file", "Write", file)]
    {
        let mut open =
            Row::new(format!("ms from a hook's start to `fm inbox` showing it: {label}"), Target::None);
        let mut allow = Row::new(format!("ms for `fm allow`, by hook: {label}"), Target::None);
        for _ in 0..sizes.rounds * sizes.repeats {
            let (hook, start) = ask(tool, input.clone())?;
            last += 1;
            let id = format!("Q{last}");
            while !time(&["inbox"]).0.contains(&id) {
                ensure!(start.elapsed().as_secs() < 10, "the request never opened");
            }
            open.add(Subject::Fm, millis(start.elapsed()));
            allow.add(Subject::Fm, time(&["allow", &id]).1);
            ensure!(!hook.wait_with_output()?.stdout.is_empty(), "the hook gave no answer");
        }
        rows.extend([open, allow]);
    }
    session.fire(&session.payload(json!({"hook_event_name": "Stop"})))?.0.wait()?;
    for (mut hook, _) in waiting {
        hook.wait()?;
    }
    Ok(rows)
}
