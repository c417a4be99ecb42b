//! A session in its terminal, in which one race follows another.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use testkit::{Screen, Terminal, World, claude_code};

use super::oracle::Record;
use super::plan::{DONE, Plan, Setup};
use super::race::Race;
use super::sight::Sight;
use super::tally::Outcome;
use crate::{seeded, wait};

/// A long conversation slows Claude Code down.
const RACES_A_CONVERSATION: usize = 12;

/// Has `mark NAME`, which needs approval and adds a line to `tmp/NAME.ran`.
pub fn world(fm: &Path, setup: Setup) -> World {
    let world = World::new(fm).with_claude();
    world.script("mark", &format!("echo >>{}/$1.ran; echo {DONE}", world.path("tmp").display()));
    match setup {
        Setup::Managed => {}
        Setup::Unreported => drop(world.ok(&["config", "set", "claude.program_status", "false"])),
        Setup::Plain => drop(world.ok(&["init"])),
    }
    world.ok(&["daemon", "start"]);
    world
}

pub struct Lane<'w> {
    pub world: &'w World,
    pub terminal: Terminal,
    setup: Setup,
    session: String,
    /// The highest id that a request has had.
    pub last_id: u64,
}

impl<'w> Lane<'w> {
    pub fn open(world: &'w World, setup: Setup) -> Lane<'w> {
        let known: Vec<String> = world.sessions().into_iter().map(|it| it.id).collect();
        let command = if setup == Setup::Plain { world.command("claude") } else { world.fm(&["claude"]) };
        let terminal = Terminal::spawn(command, seeded::SIZE);
        claude_code::wait_until_idle(&terminal);
        let new = || world.sessions().into_iter().find(|it| !known.contains(&it.id));
        Lane { world, terminal, setup, session: testkit::wait_for("the session", new).id, last_id: 0 }
    }

    pub fn run<'p>(mut self, plans: impl Iterator<Item = &'p Plan>) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for plan in plans {
            let mut race = Race { lane: &self, plan, id: String::new(), record: Record::default() };
            let trouble = race.run().err().map(|error| format!("{error:#}"));
            wait::check_signals()?;
            let Race { id, record, .. } = race;
            self.last_id = number(&id).max(self.last_id);
            let audit: Vec<Value> = self.world.json(&["audit", "--json", "--since", "1m"]);
            let ways = audit.iter().filter(|row| row["request"] == *id).filter_map(|row| row["via"].as_str());
            let via = ways.map(str::to_owned).next_back();
            let fault = trouble.clone().or(record.fault(plan).map(str::to_owned));
            if let Some(fault) = &fault {
                eprintln!("\n{fault}\n{plan:?}\n{id} {record:?}\n{}", self.describe());
            }
            outcomes.push(Outcome { plan: plan.clone(), record, via, fault });
            if trouble.is_some() {
                self.world.run(&["stop", &self.session]);
                self = Lane { last_id: self.last_id, ..Lane::open(self.world, self.setup) };
            } else if outcomes.len() % RACES_A_CONVERSATION == 0 {
                claude_code::submit(&self.terminal, "/clear");
                self.terminal.wait_until("a new conversation", |screen| {
                    let sight = Sight::of(screen);
                    sight.is_idle && sight.draft.is_empty() && !screen.contains("@@")
                });
            }
        }
        Ok(outcomes)
    }

    /// With nobody typing, if that can be helped.
    pub fn prompt(&self, text: &str) -> Result<()> {
        if self.setup == Setup::Plain {
            claude_code::submit(&self.terminal, text);
            return Ok(());
        }
        let sent = self.world.run(&["send", "--timeout", "30", &self.session, text]);
        anyhow::ensure!(sent.code == 0, "the prompt was not delivered: {}", sent.stderr.trim());
        Ok(())
    }

    pub fn look(&self) -> Sight {
        self.terminal.screen(Sight::of)
    }

    /// The ids of the requests that have this word.
    pub fn listed(&self, name: &str) -> Vec<String> {
        let rows: Vec<Value> = self.world.json(&["inbox", "--json"]);
        let rows = rows.iter().filter(|row| row["summary"].as_str().is_some_and(|it| it.contains(name)));
        rows.filter_map(|row| row["id"].as_str()).map(str::to_owned).collect()
    }

    fn describe(&self) -> String {
        let asked = [
            &["inbox"][..],
            &["audit", "--since", "20s"],
            &["events", &self.session, "--json", "--limit", "24"],
        ];
        self.terminal.screen(Screen::text) + "\n" + &asked.map(|args| seeded::show(self.world, args)).concat()
    }
}

pub fn number(id: &str) -> u64 {
    id.trim_start_matches('Q').parse().unwrap_or(0)
}
