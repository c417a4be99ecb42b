//! Callers in each role, and an MCP client. A role comes from a process's ancestry, so `claude` is a stub
//! here, which runs what the test hands it.

use std::cell::Cell;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{self, Receiver};

use fleet::tools::Tool;

use crate::agents::prelude::*;

/// A tool's result, or its refusal.
pub type Outcome = Result<Value, String>;

pub fn stub_world() -> World {
    let world = world();
    let tmp = world.path("tmp");
    world.script(
        "serve",
        &format!(
            r#"at={}/$1; mkfifo $at.new; exec 4<>$at.new; mv $at.new $at
               while read -r order <&4; do eval "$order" & done"#,
            tmp.display()
        ),
    );
    world.script("claude", r#"[ -z "$FM_SESSION" ] || exec serve "$FM_SESSION""#);
    set(&world, "max_agents", "4");
    set(&world, "agents.disk_gb", "0");
    world
}

/// A tool's documented example, with `more` in place of its own parameters.
pub fn example(tool: &str, more: Value) -> Value {
    let mut arguments = Tool::find(tool, None).unwrap().example();
    if tool == "skill_install" {
        // This is refused before anything is fetched.
        arguments["scope"] = "global".into();
    }
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

/// Somewhere that commands run.
pub struct Caller<'w> {
    world: &'w World,
    name: String,
    orders: File,
    files: Cell<usize>,
}

impl<'w> Caller<'w> {
    /// The agent of the session with this id.
    pub fn at(world: &'w World, name: &str) -> Caller<'w> {
        let open = || File::options().read(true).write(true).open(world.path("tmp").join(name)).ok();
        Caller { world, name: name.into(), orders: wait_for("the stub", open), files: 0.into() }
    }

    /// In a folder of the world.
    pub fn person(world: &'w World, folder: &str) -> Caller<'w> {
        shell(world, &format!("cd ../{folder} && setsid --fork serve {folder} >/dev/null 2>&1")).success();
        Caller::at(world, folder)
    }

    pub fn lead(world: &'w World) -> Caller<'w> {
        world.ok(&["lead", "--detach"]);
        Caller::at(world, &world.session("lead").id)
    }

    /// An agent that is in no team.
    pub fn outsider(world: &'w World) -> Caller<'w> {
        world.ok(&["new", "--name", "outsider", "Look around"]);
        Caller::at(world, &world.session("outsider").id)
    }

    /// The agent of a task of this caller's, once it runs.
    pub fn task(&self, id: &Value) -> Caller<'w> {
        let session = wait_for("the task to start", || {
            self.ok("agents", json!({"taskId": id}))["tasks"][0]["session"].as_str().map(String::from)
        });
        Caller::at(self.world, &session)
    }

    /// Opens an order whose writers wait for its plan's approval, and gives its id.
    pub fn order(&self) -> Value {
        self.ok("brief", example("brief", json!({})))["workstreamId"].clone()
    }

    /// Spawns a task that is like no other, and gives its id.
    pub fn spawn(&self, order: &Value, more: Value) -> Value {
        self.ok("spawn_agent", self.new_task(order, more))["taskId"].clone()
    }

    pub fn new_task(&self, order: &Value, mut more: Value) -> Value {
        let word = format!("part{}", fastrand::u32(..));
        let own = json!({"workstreamId": order, "title": word, "prompt": word, "paths": [word]});
        more.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        more
    }

    /// The start of the names of some new files.
    fn new_files(&self) -> String {
        let number = self.files.replace(self.files.get() + 1);
        self.world.path(format!("tmp/{}-{number}", self.name)).display().to_string()
    }

    fn begin(&self, command: &str, at: &str) {
        writeln!(&self.orders, "{command} <{at}.in >{at}.out 2>{at}.err; echo $? >{at}.code").unwrap();
    }

    #[track_caller]
    pub fn run(&self, command: &str, input: impl AsRef<[u8]>) -> Output {
        let at = self.new_files();
        self.world.write(format!("{at}.in"), input);
        self.begin(command, &at);
        let read = |suffix| self.world.read(format!("{at}.{suffix}"));
        Output { code: wait_for_code(self.world, &at), stdout: read("out"), stderr: read("err") }
    }

    /// With `fm tool`.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let output = self.run(&format!("fm tool {tool} -"), arguments.to_string());
        match output.code {
            0 => Ok(output.stdout.parse().unwrap()),
            _ => Err(output.failure(1).trim_end().rsplit("\nfm: ").next().unwrap().replacen("fm: ", "", 1)),
        }
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).unwrap()
    }

    /// Starts `fm mcp`, and shakes hands with it.
    #[track_caller]
    pub fn connect(&self, style: Style) -> Client<'w> {
        let at = self.new_files();
        let [input, output] = ["in", "out"].map(|suffix| format!("{at}.{suffix}"));
        Output::of(self.world.command("mkfifo").args([&input, &output])).success();
        self.begin(&format!("sh -c 'echo $$ >{at}.pid; exec fm mcp'"), &at);
        let input = File::options().write(true).open(input).unwrap();
        let (output, (sender, lines)) = (BufReader::new(File::open(output).unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));

        let client = Client { world: self.world, at, style, input, lines };
        let us = json!({"name": "test", "version": "1"});
        let name = match style {
            Style::Initialize => {
                let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": us});
                let welcome = client.ask("initialize", hello);
                client.write(format!("{}\n", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})));
                welcome["serverInfo"]["name"].clone()
            }
            Style::Discover => {
                client.ask("server/discover", json!({}))["_meta"]["io.modelcontextprotocol/serverInfo"]["name"].clone()
            }
        };
        assert_eq!(name, "fm");
        client
    }

    /// Calls `test` with each way to call a tool.
    pub fn each_way(&self, mut test: impl FnMut(&dyn Fn(&str, Value) -> Outcome)) {
        let client = self.connect(Style::Initialize);
        test(&|tool, arguments| client.call(tool, arguments));
        test(&|tool, arguments| self.call(tool, arguments));
    }
}

#[track_caller]
fn wait_for_code(world: &World, at: &str) -> i32 {
    wait_for("the command to end", || world.read(format!("{at}.code")).trim().parse().ok())
}

/// How a client opens the conversation.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Initialize,
    Discover,
}

pub struct Client<'w> {
    world: &'w World,
    at: String,
    style: Style,
    input: File,
    lines: Receiver<String>,
}

impl Client<'_> {
    pub fn pid(&self) -> u32 {
        self.world.read(format!("{}.pid", self.at)).trim().parse().unwrap()
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) {
        (&self.input).write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&self, id: impl Into<Value>, method: &str, mut params: Value) {
        if self.style == Style::Discover {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.write(format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
        ));
    }

    pub fn begin(&self, id: impl Into<Value>, tool: &str, arguments: Value) {
        self.send(id, "tools/call", json!({"name": tool, "arguments": arguments}));
    }

    #[track_caller]
    pub fn receive(&self) -> Value {
        self.lines.recv_timeout(testkit::PATIENCE).expect("an answer from fm mcp").parse().unwrap()
    }

    /// The result of a request, which must be the next thing to come. Each has the same id.
    #[track_caller]
    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.send(0, method, params);
        let answer = self.receive();
        assert!(answer["id"] == 0 && answer["result"].is_object(), "{answer}");
        answer["result"].clone()
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Outcome {
        outcome(&self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    /// Ends its input. It must then exit, and say nothing more.
    #[track_caller]
    pub fn finish(self) {
        drop(self.input);
        assert_eq!(wait_for_code(self.world, &self.at), 0);
        assert_eq!(self.lines.iter().collect::<Vec<_>>(), [""; 0]);
    }
}

/// From the result of `tools/call`.
#[track_caller]
pub fn outcome(result: &Value) -> Outcome {
    let said = text(&result["content"][0]["text"]);
    if result["isError"] == true { Err(said) } else { Ok(said.parse().unwrap()) }
}

pub fn names(tools: &Value) -> Vec<String> {
    tools.as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect()
}

pub const LEAD_TOOLS: [&str; 34] = [
    "brief",
    "close",
    "spawn_agent",
    "message_agent",
    "agents",
    "agent_transcript",
    "wait_for_agents",
    "stop_agent",
    "ask_user",
    "get_answer",
    "change_enqueue",
    "open_pull_request",
    "review_agent",
    "review_read",
    "gated_run",
    "request_secret",
    "request_withdraw",
    "decide",
    "decisions_search",
    "remember",
    "forget",
    "memory_read",
    "checklist",
    "nudge",
    "chat_image",
    "skill_install",
    "automation_create",
    "automation_list",
    "automation_update",
    "automation_pause",
    "automation_delete",
    "automation_run",
    "automation_runs",
    "usage_resume",
];
pub const TASK_TOOLS: [&str; 8] = [
    "message_agent",
    "review_read",
    "decisions_search",
    "memory_read",
    "chat_image",
    "brief_read",
    "ask_lead",
    "update_task",
];

/// Approves the one plan that is waiting.
#[track_caller]
pub fn approve(world: &World) {
    world.ok(&["allow", &text(&world.json::<Value>(&["inbox", "--json"])[0]["id"])]);
}

#[track_caller]
pub fn assert_refused(outcome: Outcome, why: &str) {
    assert_contains(&outcome.expect_err(why), why);
}
