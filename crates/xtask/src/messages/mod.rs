//! `cargo xtask messages`: messages sent at random moments to real Claude sessions, while deckd crashes.
//!
//! Each message scripts the turn that it starts, so the sessions keep one another's senders guessing: a dialog
//! can open just as a message is being typed.

mod tally;

use std::collections::HashMap;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::{Value, json};
use testkit::{Session, World, claude_code, scripted};

use self::tally::{Outcome, Situation, Tally};
use crate::seeded::{self, Run};
use crate::wait;

const SESSIONS: usize = 4;
/// With more senders waiting than this, the next message waits too.
const MOST_WAITING: usize = 5;
const QUESTION: &str = "Which database?";
/// Left by the command that no dialog may be allowed to run.
const APPROVED: &str = "repo/approved";

#[derive(clap::Args)]
pub struct Args {
    /// How many messages to send
    #[arg(long, value_name = "N", default_value_t = 200)]
    count: usize,
    #[command(flatten)]
    options: seeded::Options,
}

/// An `fm send`, which runs until its message has a receipt or has failed.
struct Sender {
    word: String,
    session: String,
    situation: Situation,
    process: Child,
}

struct Soak {
    world: World,
    rng: Rng,
    senders: Vec<Sender>,
    /// When to dismiss the dialog that each session shows.
    dialogs: HashMap<String, Instant>,
    tally: Tally,
}

pub fn run(Args { count, options }: Args) -> Result<()> {
    let run = Run::begin(options, &format!("Sending {count} messages to {SESSIONS} sessions"))?;
    let mut soak = Soak::start(World::new(&run.fm).with_claude(), run.seed);
    for number in 0..count {
        soak.send(number)?;
        soak.maybe_crash()?;
    }
    soak.finish()?;
    print!("{}", soak.tally);
    let faults = soak.tally.faults();
    if !faults.is_empty() {
        eprintln!("deckd.log:\n{}", soak.world.read(soak.world.fm_home().join("deckd.log")));
    }
    run.end(&faults)
}

impl Soak {
    fn start(world: World, seed: u64) -> Soak {
        for number in 0..SESSIONS {
            let reports_status = number % 2 == 0;
            world.ok(&["config", "set", "claude.program_status", &reports_status.to_string()]);
            let terminal = world.terminal(&["claude"], seeded::SIZE);
            claude_code::wait_until_idle(&terminal);
        }
        let (senders, dialogs, tally) = Default::default();
        Soak { world, rng: Rng::with_seed(seed), senders, dialogs, tally }
    }

    fn send(&mut self, number: usize) -> Result<()> {
        wait::until("earlier messages to be delivered", || {
            self.dismiss_dialogs()?;
            Ok(self.count_waiting() < MOST_WAITING)
        })
        .with_context(|| self.describe())?;
        wait::sleep(Duration::from_millis(self.rng.u64(..600)))?;

        let wanted = Situation::ALL[self.rng.usize(..Situation::ALL.len())];
        let mut sessions = self.world.sessions();
        sessions.rotate_left(self.rng.usize(..SESSIONS));
        let find = |situation| sessions.iter().find(|it| Situation::of(&it.state) == situation);
        let stand_in = find(Situation::Idle).filter(|_| wanted == Situation::Parked);
        let Session { id, .. } = find(wanted).or(stand_in).unwrap_or(&sessions[0]);
        if wanted == Situation::Parked {
            // It is refused if the session is at work, which is as good a moment as any.
            self.world.run(&["park", id]);
        }

        let word = format!("message-{number}-end");
        let text = scripted(&word, self.script());
        let situation = Situation::of(&self.world.session(id).state);
        let mut command = self.world.fm(&["send", "--timeout", "60", id, &text]);
        let process = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        self.senders.push(Sender { word, session: id.clone(), situation, process });
        Ok(())
    }

    fn script(&mut self) -> Value {
        let delay = self.rng.f64() * 0.8;
        let bash = |command| json!([{"delay": delay, "tool": "Bash", "input": {"command": command}}]);
        let question = seeded::question(QUESTION, &["Postgres", "SQLite"]);
        match self.rng.u8(..6) {
            0 => json!([{"text": "word ", "repeat": 80, "chunk_delay": 0.1}]),
            1 => bash("sleep 1"),
            2 => bash("touch approved"),
            3 => json!([{"delay": delay, "tool": "AskUserQuestion", "input": question}]),
            _ => json!([{"text": "Done."}]),
        }
    }

    /// Often aims at the few milliseconds in which the last message is stored, typed and confirmed.
    fn maybe_crash(&mut self) -> Result<()> {
        let (dice, pause) = (self.rng.u8(..20), 2f64.powf(self.rng.f64() * 9.0));
        wait::sleep(Duration::from_secs_f64(pause / 1e3))?;
        if dice < 4 {
            self.world.kill_server();
            self.tally.server_kills += 1;
        } else if dice == 4 {
            self.world.kill_keeper();
            self.tally.keeper_kills += 1;
        }
        Ok(())
    }

    /// Plays a person who refuses every dialog, after a while. Returns whether any session shows one.
    fn dismiss_dialogs(&mut self) -> Result<bool> {
        for Session { id, .. } in self.world.sessions().into_iter().filter(|session| session.pid.is_some()) {
            let screen = self.world.run(&["screen", &id]).stdout;
            if !["No", "SQLite"].iter().any(|label| claude_code::option_key(&screen, label).is_some()) {
                self.dialogs.remove(&id);
                continue;
            }
            // Drawn from the shared generator, this would make the seed's other choices depend on timing.
            let later = Instant::now() + Duration::from_millis(fastrand::u64(1000..2500));
            if *self.dialogs.entry(id.clone()).or_insert(later) < Instant::now() {
                self.world.ok(&["keys", &id, "Escape"]);
                self.dialogs.insert(id, later);
                self.tally.dismissed += 1;
            }
        }
        wait::sleep(Duration::from_millis(50))?;
        Ok(!self.dialogs.is_empty())
    }

    fn count_waiting(&mut self) -> usize {
        self.senders.iter_mut().filter_map(|it| it.process.try_wait().ok()).filter(Option::is_none).count()
    }

    /// Lets every turn end, since a prompt that Claude has queued reaches the model only later.
    fn finish(&mut self) -> Result<()> {
        let mut last_activity = Instant::now();
        wait::until("the sessions to finish", || {
            let is_busy = |session: &Session| Situation::of(&session.state) == Situation::Busy;
            if self.dismiss_dialogs()?
                || self.count_waiting() > 0
                || self.world.sessions().iter().any(is_busy)
            {
                last_activity = Instant::now();
            }
            Ok(last_activity.elapsed() > Duration::from_secs(2))
        })
        .with_context(|| self.describe())?;

        let stored: Vec<Value> = self.world.json(&["messages", "--all", "--json"]);
        for Sender { word, session, situation, process } in self.senders.drain(..) {
            let output = process.wait_with_output()?;
            let is_it = |row: &&Value| row["text"].as_str().is_some_and(|text| text.starts_with(&word));
            let states = stored.iter().filter(is_it).filter_map(|row| row["state"].as_str());
            self.tally.outcomes.push(Outcome {
                name: format!("{word} to {session}"),
                situation,
                arrivals: self.world.model().times_told(&word),
                confirmed: output.status.success(),
                said: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
                stored_as: states.map(str::to_owned).collect(),
            });
        }
        let answer = format!(r#"\"{QUESTION}\"="#);
        let requests = self.world.model().requests();
        self.tally.answered = self.world.path(APPROVED).exists()
            || requests.iter().any(|request| request.body["messages"].to_string().contains(&answer));
        self.tally.ended = self.world.sessions().iter().filter(|session| session.state == "exited").count();
        Ok(())
    }

    fn describe(&self) -> String {
        let show = |args: &[&str]| seeded::show(&self.world, args);
        let sessions = self.world.sessions();
        let each = sessions.iter().flat_map(|it| [show(&["explain", &it.id]), show(&["screen", &it.id])]);
        each.chain([show(&["messages"])]).collect()
    }
}
