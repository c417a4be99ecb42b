//! Pull requests, with the real gh, a stand-in for GitHub's API, and a bare remote.

mod merging;
mod orders;

use std::cell::RefCell;

use testkit::{Fault, GitHub};

use crate::agents::prelude::*;
use crate::agents::team::tools::rig::{Outcome, example, stub_world};

struct Shop {
    world: World,
    hub: GitHub,
    /// Every wake so far.
    heard: RefCell<String>,
}

/// `None` without gh.
fn shop() -> Option<Shop> {
    testkit::require("gh").then(|| {
        let mut world = stub_world();
        world.set_env("FM_FORGE_POLL_MS", "20");
        let hub = GitHub::start(&mut world);
        let shop = Shop { world, hub, heard: RefCell::default() };
        shop.set("review", "none");
        shop.set("plan_gate", "false");
        shop
    })
}

impl Shop {
    fn set(&self, key: &str, value: &str) {
        self.world.ok(&["config", "set", "--project", key, value]);
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        shell(&self.world, script).success()
    }

    /// Commits a file onto `from` in a checkout of its own, and then runs `then` there.
    #[track_caller]
    fn commit(&self, from: &str, file: &str, text: &str, then: &str) -> String {
        self.sh(&format!(
            "git worktree add -q --detach ../aside {from} && cd ../aside && echo {text} >{file} && git add . && \
             git commit -qm {file} && {then} && git rev-parse HEAD && cd ../repo && git worktree remove ../aside"
        ))
    }

    /// As somebody else would, so that nothing of it is fetched.
    #[track_caller]
    fn push(&self, branch: &str, file: &str, text: &str) -> String {
        self.sh(&format!(
            "rm -rf ../theirs && git clone -q ../remote.git ../theirs && cd ../theirs && \
             {{ git checkout -q {branch} || git checkout -qb {branch}; }} && echo {text} >{file} && git add . && \
             git commit -qm {file} && git push -q origin HEAD && git rev-parse HEAD"
        ))
    }

    /// As the person.
    fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let output = self.world.run(&["tool", tool, &arguments.to_string()]);
        if output.code == 0 { Ok(output.stdout.parse().unwrap()) } else { Err(output.stderr) }
    }

    /// Takes the wakes that wait for a lead, and counts `part` in all so far.
    fn times_told(&self, part: &str) -> usize {
        let result = self.call("wait_for_agents", json!({"timeoutSec": 0})).unwrap();
        let mut heard = self.heard.borrow_mut();
        heard.extend(result["wakes"].as_array().unwrap().iter().map(|it| text(it) + "\n"));
        heard.matches(part).count()
    }

    #[track_caller]
    fn hear(&self, part: &str) {
        wait_until(&format!("a wake with {part:?}"), || self.times_told(part) > 0);
    }

    /// The one request of this kind, once it is there.
    #[track_caller]
    fn request(&self, kind: &str) -> Value {
        wait_for(kind, || {
            self.world.json::<Vec<Value>>(&["inbox", "--json"]).into_iter().find(|it| it["kind"] == kind)
        })
    }

    #[track_caller]
    fn answer(&self, verb: &str, kind: &str) {
        self.world.ok(&[verb, &text(&self.request(kind)["id"])]);
    }

    /// Waits until a change is in this state, and `why` has this part.
    #[track_caller]
    fn wait(&self, id: &str, state: &str, why: &str) -> Value {
        wait_for(&format!("{id} to be {state}: {why}"), || {
            let change = self.world.json::<Value>(&["train", id, "--json"])[0].take();
            (change["state"] == state && change["why"].as_str().unwrap_or_default().contains(why))
                .then_some(change)
        })
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let state = shell(&self.world, "fm train --all; fm orders W1; fm inbox --json").stdout;
            eprintln!("{state}\nwakes:\n{}", self.heard.borrow());
        }
    }
}
