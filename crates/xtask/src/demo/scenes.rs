//! What each of the demo's sessions is asked, and does. The tools really run, on copies of `fixtures/demo`.

use serde_json::{Map, Value, json};
use testkit::model::Step;

pub struct Scene {
    pub name: &'static str,
    pub repository: &'static str,
    pub task: &'static str,
    /// Its state when the board opens.
    pub state: &'static str,
    /// Scales the tokens that each reply reports, and so the cost.
    pub effort: usize,
    /// In a text, `{answer}` is what the person has just answered.
    pub steps: Vec<Step>,
    /// Said in place of the rest, once a tool is refused or fails.
    pub if_refused: &'static str,
}

pub const STOPPED: &str =
    "That did not go through, so I have stopped here. Tell me how you would like to go on.";

pub fn all() -> Vec<Scene> {
    vec![drop_v1(), rounding(), carts(), coupons(), health(), retries(), runbook(), money()]
}

/// For a session that the person starts.
pub fn improvised(task: &str) -> Scene {
    let plan = format!(
        "# Plan\n\n{task}\n\n- [ ] Write a failing test\n- [ ] Make it pass\n- [ ] Update the README\n"
    );
    // Sessions may share a checkout, and Claude Code does not write over a file that it has not read.
    let words = task.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let words = words.take(6).map(|word| format!("-{word:.20}").to_lowercase());
    let file = format!("plan{}.md", String::from_iter(words));
    let steps = vec![
        Step { delay: 1.5, ..bash("I will look at the repository first.", "git ls-files", "List the files") },
        Step { delay: 2.0, ..write("It is small. I will write down a plan.", &file, &plan) },
        say(&format!("The plan is in `{file}`. A real model would carry it out now; this one is scripted.")),
    ];
    Scene { name: "", repository: "", task: "", state: "done", effort: 4, steps, if_refused: STOPPED }
}

fn drop_v1() -> Scene {
    Scene {
        name: "drop-v1",
        repository: "gateway",
        task: "Remove the v1 API, now that no client calls it",
        state: "needs_approval",
        effort: 17,
        steps: vec![
            read("I will see where v1 is wired in.", "src/routes.js"),
            edit(
                "Only the route table refers to it.",
                "src/routes.js",
                "import * as v1 from './v1/orders.js';\nimport * as v2 from './v2/orders.js';\n\n\
                 export const routes = {\n  'GET /v1/orders': v1.list,\n",
                "import * as v2 from './v2/orders.js';\n\nexport const routes = {\n",
            ),
            bash("Nothing imports the old handlers now.", "rm -rf src/v1", "Delete the v1 handlers"),
            say("The v1 route and its handlers are gone. `/v2/orders` is unchanged."),
        ],
        if_refused: "The files in `src/v1` are still there. No route leads to them, so they can go later.",
    }
}

fn rounding() -> Scene {
    Scene {
        name: "tax-rounding",
        repository: "shop",
        task: "Tax is sometimes a cent short. Find out why and fix it",
        state: "needs_approval",
        effort: 11,
        steps: vec![
            read("I will start with the tax calculation.", "src/tax.js"),
            edit("It rounds down, so 159.92 cents becomes 159.", "src/tax.js", "Math.floor", "Math.round"),
            bash("Now the tests.", "npm test", "Run the tests"),
            say("Tax now rounds to the nearest cent, and the tests pass."),
        ],
        if_refused: "Tax now rounds to the nearest cent, but I have no test run to show for it.",
    }
}

fn carts() -> Scene {
    let question = json!({
        "question": "Where should carts be kept?",
        "header": "Storage",
        "multiSelect": false,
        "options": [
            {"label": "Postgres", "description": "Beside the orders, with nothing new to run"},
            {"label": "Redis", "description": "Old carts expire by themselves"},
            {"label": "A signed cookie", "description": "No server state, but 4 kB at most"},
        ],
    });
    Scene {
        name: "saved-carts",
        repository: "shop",
        task: "Keep carts across restarts",
        state: "asked_you",
        effort: 7,
        steps: vec![
            read("I will see how carts are held today.", "src/cart.js"),
            call(
                "They live only in memory. There are three good places for them.",
                "AskUserQuestion",
                json!({"questions": [question]}),
            ),
            write(
                "{answer} it is. I will start with the part that any store needs.",
                "src/saved.js",
                "export const pack = (cart) => JSON.stringify({ version: 1, items: cart.items });\n\n\
                 export const unpack = (text) => ({ items: JSON.parse(text).items });\n",
            ),
            say("`src/saved.js` turns a cart into versioned text and back. It is ready for review."),
        ],
        if_refused: "I will leave carts in memory until you have chosen a store.",
    }
}

fn coupons() -> Scene {
    Scene {
        name: "coupons",
        repository: "shop",
        task: "Add coupon codes to the cart",
        state: "done",
        effort: 26,
        steps: vec![
            read("I will see how the total is worked out.", "src/cart.js"),
            write("Coupons get a module of their own.", "src/coupons.js", include_str!("coupons.js")),
            edit(
                "The discount has to come off before tax.",
                "src/cart.js",
                "export function total(cart) {\n  const net = subtotal(cart);\n",
                "export function total(cart, today = new Date()) {\n  \
                 const net = subtotal(cart) - discount(cart.coupon, subtotal(cart), today);\n",
            ),
            edit(
                "It needs the import.",
                "src/cart.js",
                "import { tax }",
                "import { discount } from './coupons.js';\nimport { tax }",
            ),
            say("Coupons now come off the total before tax.\n\n- `WELCOME10` takes 10% off.\n\
                 - `SPRING5` takes $5 off orders of $25 or more, until June.\n\
                 - An unknown or expired code takes nothing off."),
        ],
        if_refused: STOPPED,
    }
}

fn health() -> Scene {
    Scene {
        name: "health-check",
        repository: "gateway",
        task: "Add a health check for the load balancer",
        state: "done",
        effort: 9,
        steps: vec![
            read("I will add it to the route table.", "src/routes.js"),
            edit(
                "It should not depend on the order service.",
                "src/routes.js",
                "v2.list,\n",
                "v2.list,\n  'GET /health': () => Response.json({ uptime: process.uptime() }),\n",
            ),
            say("Added `GET /health`. It answers even while the order service is down."),
        ],
        if_refused: STOPPED,
    }
}

fn money() -> Scene {
    Scene {
        name: "float-audit",
        repository: "shop",
        task: "Does the cart ever hold money as a fraction?",
        state: "idle",
        effort: 5,
        steps: vec![
            read("I will follow the amounts through the cart.", "src/cart.js"),
            read("Sums are in whole cents. That leaves tax.", "src/tax.js"),
            say("No. Prices and sums are whole cents, and tax is made whole before it is added."),
        ],
        if_refused: STOPPED,
    }
}

fn retries() -> Scene {
    Scene {
        name: "retry-storm",
        repository: "gateway",
        task: "Why does the gateway flood the order service after an outage?",
        state: "running",
        effort: 38,
        steps: vec![
            read("I will read the retry loop.", "src/upstream.js"),
            edit(
                "It retries at once, with no pause.",
                "src/upstream.js",
                "    if (response.status < 500) return response;\n",
                "    if (response.status < 500) return response;\n    \
                 await new Promise((wake) => setTimeout(wake, Math.random() * 200 * 2 ** attempt));\n",
            ),
            at_length("retry-storm", include_str!("retries.md")),
        ],
        if_refused: STOPPED,
    }
}

fn runbook() -> Scene {
    Scene {
        name: "on-call-guide",
        repository: "handbook",
        task: "Draft a guide for someone's first week on call",
        state: "running",
        effort: 21,
        steps: vec![
            read("I will see what the handbook already says.", "on-call.md"),
            at_length("on-call-guide", include_str!("on-call.md")),
        ],
        if_refused: STOPPED,
    }
}

pub fn say(text: &str) -> Step {
    Step { text: Some(text.to_owned()), chunk: Some(16), chunk_delay: 0.02, ..Step::default() }
}

/// Streams for some minutes, from when the session's `name` is released as the board opens.
pub fn at_length(name: &str, text: &str) -> Step {
    Step { hold: Some(name.to_owned()), chunk: Some(3), chunk_delay: 0.3, ..say(text) }
}

pub fn call(text: &str, tool: &str, input: Value) -> Step {
    Step { text: Some(text.to_owned()), tool: Some(tool.to_owned()), input: object(input), ..Step::default() }
}

pub fn read(text: &str, path: &str) -> Step {
    call(text, "Read", json!({"file_path": path}))
}

pub fn write(text: &str, path: &str, content: &str) -> Step {
    call(text, "Write", json!({"file_path": path, "content": content}))
}

fn edit(text: &str, path: &str, old: &str, new: &str) -> Step {
    call(text, "Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
}

pub fn bash(text: &str, command: &str, description: &str) -> Step {
    call(text, "Bash", json!({"command": command, "description": description}))
}

pub fn object(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).expect("a JSON object")
}
