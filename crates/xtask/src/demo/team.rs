//! The demo's lead, its three tasks and their reviewers. Its tools are deckd's own.

use serde_json::{Value, json};
use testkit::model::Step;

use super::scenes::{self, STOPPED, Scene, at_length, bash, call, read, say, write};

const PLAN: &str = "\
1. **Token bucket** (`src/bucket.js`): a count for each key, which fills again over time.
2. **Limit the routes** (`src/limit.js`): answer 429, with `Retry-After`, when a key's bucket is empty.
3. **Document the limit** (`LIMITS.md`), once the routes have it.";

pub fn lead() -> Scene {
    let [bucket, routes, guide] = tasks();
    let brief = json!({
        "goal": "No API key makes more than 60 requests a minute",
        "why": "One client's script can take the order service down",
        "pointers": ["src/routes.js"],
        "constraints": ["No new dependency"],
        "doneWhen": ["The 61st request in a minute gets 429", "Clients can read what the limit is"],
    });
    let task = "Rate-limit the API";
    let spawn = |text, title: &str, scene: Scene, path: &str, after: Value| {
        let input = json!({"workstreamId": "W1", "title": title, "prompt": scene.task, "paths": [path], "dependsOn": after});
        call(text, "mcp__fm__spawn_agent", input)
    };
    let steps = vec![
        read("I will see how requests are routed.", "src/routes.js"),
        call(
            "This comes in three parts.",
            "mcp__fm__brief",
            json!({"brief": brief, "plan": PLAN, "text": task}),
        ),
        spawn("The counting stands alone.", "Token bucket", bucket, "src/bucket.js", json!([])),
        spawn("So does the refusal.", "Limit the routes", routes, "src/limit.js", json!([])),
        spawn("The guide has to wait for that.", "Document the limit", guide, "LIMITS.md", json!(["T2"])),
        Step {
            hold: Some("lead".into()),
            ..say("Three tasks are queued. They start once you approve the plan.")
        },
    ];
    Scene { name: "lead", repository: "gateway", task, state: "idle", effort: 12, steps, if_refused: STOPPED }
}

/// For a task that the person adds.
pub fn improvised(prompt: &str) -> Scene {
    let mut scene = scenes::improvised(prompt);
    let commit = bash("I will commit it.", "git add -A && git commit -m 'Add a plan'", "Commit the plan");
    scene.steps.insert(scene.steps.len() - 1, commit);
    scene
}

/// `prompt` is deckd's, and quotes the writer's.
pub fn reviewer(prompt: &str) -> Scene {
    let [bucket, ..] = tasks();
    let finding = json!({
        "path": "src/bucket.js",
        "line": 1,
        "text": "A key is never taken out of this map, so it grows with every client that has ever called.",
    });
    let (summary, findings) = match prompt.contains(bucket.task) {
        true => ("The count is right, also for a key that has been idle. One thing can wait.", vec![finding]),
        false => ("It does what was asked, and nothing else.", Vec::new()),
    };
    let report =
        json!({"blocking": 0, "nonBlocking": findings.len(), "summary": summary, "findings": findings});
    let steps = vec![
        bash("I will read the change.", "git show HEAD", "Read the change"),
        call("Nothing blocks it.", "mcp__fm__report", report),
        say(summary),
    ];
    Scene { name: "", repository: "gateway", task: "", state: "done", effort: 5, steps, if_refused: STOPPED }
}

/// Each has its task's id for a name, and that task's state.
pub fn tasks() -> [Scene; 3] {
    let task = |name, state, effort, task, (file, content), last: Step| {
        let commit = format!("git add {file} && git commit -m 'Add {file}'");
        let steps = vec![
            read("I will see what is there.", "src/routes.js"),
            write("This gets a file of its own.", file, content),
            bash("It is ready to commit.", &commit, "Commit the work"),
            last,
        ];
        Scene { name, repository: "gateway", task, state, effort, steps, if_refused: STOPPED }
    };
    let bucket = "const buckets = new Map();\n\nexport function take(key, now = Date.now()) {\n  \
                  const { left, at } = buckets.get(key) ?? { left: 60, at: now };\n  \
                  const filled = Math.min(60, left + (now - at) / 1000);\n  \
                  buckets.set(key, { left: filled >= 1 ? filled - 1 : filled, at: now });\n  return filled >= 1;\n}\n";
    let limit = "export const limited = (take, handler) => (query, key) =>\n  \
                 take(key) ? handler(query) : new Response(null, { status: 429, headers: { 'Retry-After': '1' } });\n";
    let guide = "# Limits\n\nEach API key may make 60 requests a minute. Past that the answer is 429; wait for as \
                 long as `Retry-After` says.\n";
    [
        task(
            "T1",
            "done",
            8,
            "Count requests for each key, in a bucket of 60 that gains one a second.",
            ("src/bucket.js", bucket),
            say("`take(key)` says whether a key may make one more request. It is committed."),
        ),
        task(
            "T2",
            "running",
            14,
            "Wrap a handler, so that it answers 429 with Retry-After to a caller who is over the limit.",
            ("src/limit.js", limit),
            at_length("T2", include_str!("limits.md")),
        ),
        task(
            "T3",
            "queued",
            4,
            "Tell clients what they may send, and what to do when they are refused.",
            ("LIMITS.md", guide),
            say("`LIMITS.md` gives the limit, and says how long to wait."),
        ),
    ]
}
