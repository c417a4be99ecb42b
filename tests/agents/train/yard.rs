//! A repository whose own branches go on the train, with no review and no Claude Code.

use std::fs;

use crate::agents::prelude::*;

/// `pause NAME` stops until the test lets it go on: once for each name and each state of `main`.
const PAUSE: &str = r#"point=~/points/$1.$(cat ~/../repo/.git/refs/heads/main)
mkdir "$point" 2>/dev/null && while [ ! -e "$point/go" ] && [ -d "$point" ]; do sleep 0.01; done
exit 0"#;

/// Fails with a file `bad`, and notes each tree that passes.
const CHECK: &str = r#"pause check
[ -e bad ] && echo found a bad file && exit 1
git add -A && git write-tree >>~/passed && pause passed"#;

pub struct Yard(pub World);

impl std::ops::Deref for Yard {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl Yard {
    pub fn new(style: &str) -> Yard {
        let yard = Yard(world());
        yard.script("pause", PAUSE);
        yard.script("verify", CHECK);
        for (key, value) in [("review", "none"), ("check", "verify"), ("merge_style", style)] {
            yard.ok(&["config", "set", "--project", key, value]);
        }
        yard.sh("seq 9 >notes; git add -A; git commit -qm notes");
        yard.sh("git rev-parse HEAD^{tree} HEAD~^{tree} >~/passed");
        yard
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        shell(self, &format!("set -e; {script}")).success()
    }

    /// For each name, a branch from `main` whose two commits write the file of that name.
    pub fn branch(&self, names: &str) {
        self.sh(&format!(
            r#"for name in {names}; do
                git checkout -qb $name main
                for step in 1 2; do echo $step >>$name; git add $name; git commit -qm "Write $name $step"; done
            done; git checkout -q main"#
        ));
    }

    pub fn hook(&self, name: &str, body: &str) {
        fs::rename(self.script(name, body), self.repo().join(".git/hooks").join(name)).unwrap();
    }

    /// From now on, `pause` does.
    pub fn arm(&self) {
        fs::create_dir(self.path("home/points")).unwrap();
    }

    pub fn disarm(&self) {
        fs::rename(self.path("home/points"), self.path("home/past")).unwrap();
    }

    /// The name of a pause that something is in.
    pub fn paused(&self) -> Option<String> {
        let mut points = fs::read_dir(self.path("home/points")).unwrap().flatten();
        Some(points.find(|it| !it.path().join("go").exists())?.file_name().into_string().unwrap())
    }

    pub fn release(&self, point: &str) {
        self.write(format!("home/points/{point}/go"), "");
    }

    pub fn states(&self) -> String {
        let changes: Vec<Value> = self.json(&["train", "--all", "--json"]);
        Vec::from_iter(changes.iter().map(|it| it["state"].as_str().unwrap())).join(" ")
    }

    #[track_caller]
    pub fn wait_for_states(&self, states: &str) {
        wait_until(&format!("the changes to be {states}"), || self.states() == states);
    }

    pub fn field(&self, change: &str, key: &str) -> String {
        self.json::<Value>(&["train", "--json", change])[0][key].as_str().unwrap_or_default().to_owned()
    }

    #[track_caller]
    pub fn wait_for_why(&self, change: &str, words: &str) {
        wait_until(&format!("{change} to say {words:?}"), || self.field(change, "why").contains(words));
    }

    /// Checks that the train has only ever moved `main` to trees that passed.
    #[track_caller]
    pub fn assert_only_checked_trees(&self) {
        let (passed, log) = (self.read("home/passed"), self.sh("git log -g --format='%T %gs' main"));
        assert_contains(&log, " fm train");
        for line in log.lines().filter(|it| !it.contains(" commit: Outside")) {
            assert!(passed.contains(&line[..40]), "main was at a tree that never passed: {line}");
        }
    }
}
