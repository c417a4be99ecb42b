//! A person who keeps one session at work, and answers what it asks.

use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use fastrand::Rng;
use serde_json::json;
use testkit::scripted;

use super::lab::{Lab, text};
use super::post;
use super::tally::Count;
use crate::{seeded, wait};

const LABELS: [&str; 3] = ["red", "green", "blue"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Allow,
    Deny,
    Reason,
    Label(&'static str),
}

pub struct Worker {
    pub name: String,
    number: usize,
    /// Each request's name, and the one answer that it was given.
    answered: Vec<(String, Answer)>,
}

impl Worker {
    /// Every fourth does without status reports, as an older Claude Code would.
    pub fn start(lab: &Lab, number: usize) -> Result<Worker> {
        let name = format!("worker-{number:03}");
        lab.world.ok(&["config", "set", "claude.program_status", &(number % 4 != 3).to_string()]);
        lab.world.ok(&["new", "--name", &name]);
        lab.until(&format!("{name} to start"), || lab.is_at_rest(&name))?;
        lab.world.ok(&["config", "set", "claude.program_status", "true"]);
        Ok(Worker { name, number, answered: Vec::new() })
    }

    /// Parking would send a client away, so nobody attaches to these.
    pub fn parks(&self) -> bool {
        self.number % 3 == 1
    }

    /// However many `sessions` there are, they begin less than one turn a second between them.
    pub fn work(&mut self, lab: &Lab, mut rng: Rng, sessions: usize) -> Result<()> {
        for turn in 0.. {
            lab.pause(Duration::from_secs_f64(rng.f64() * 2.0 * sessions as f64))?;
            if !lab.goes_on() {
                break;
            }
            self.turn(lab, &format!("{}-{turn}", self.number), rng.fork())?;
        }
        Ok(())
    }

    fn turn(&mut self, lab: &Lab, name: &str, mut rng: Rng) -> Result<()> {
        let answers = [
            Answer::Allow,
            Answer::Allow,
            Answer::Deny,
            Answer::Reason,
            Answer::Label(LABELS[rng.usize(..3)]),
        ];
        let answer = answers.get(rng.usize(..7)).copied();
        let (parks, follows_up) = (self.parks() && rng.u8(..3) == 0, rng.u8(..3) == 0);
        let [follow_up_after, answer_after] = [(); 2].map(|()| Duration::from_secs_f64(rng.f64() * 2.0));
        let labels = LABELS.map(|label| format!("{label}-{name}"));
        let step = match answer {
            None => json!({"text": "word ", "repeat": rng.usize(20..400), "chunk": 80, "chunk_delay": 0.1}),
            Some(Answer::Label(_)) => {
                let input =
                    seeded::question(&format!("Which for {name}?"), &labels.each_ref().map(|it| &**it));
                json!({"delay": rng.f64(), "tool": "AskUserQuestion", "input": input})
            }
            Some(_) => {
                json!({"delay": rng.f64(), "tool": "Bash", "input": {"command": format!("mark {name}")}})
            }
        };
        if parks && lab.world.run(&["park", &self.name]).code == 0 {
            lab.tally.add(Count::Parking, 1);
        }
        if !post::send(lab, &self.name, &scripted(&format!("soak-message-{name}"), json!([step])))? {
            return Ok(());
        }
        thread::scope(|scope| {
            let follow_up = scope.spawn(|| {
                wait::sleep(follow_up_after)?;
                follows_up
                    .then(|| post::send(lab, &self.name, &format!("soak-more-{name} and this")))
                    .transpose()
            });
            answer.map(|answer| self.answer(lab, name, answer, answer_after)).transpose()?;
            follow_up.join().map_err(|_| anyhow!("a sender has panicked"))?
        })?;
        lab.until(&format!("the turn of {name} to end"), || lab.is_at_rest(&self.name))?;
        if let Some(answer) = answer {
            lab.until(&format!("{answer:?} to take effect on {name}"), || {
                Ok(effects(lab, name) == expected(answer))
            })?;
            self.answered.push((name.to_owned(), answer));
            lab.tally.add(Count::Answer, 1);
        }
        Ok(())
    }

    /// Tries until fm says that it has landed, or the request has gone.
    fn answer(&self, lab: &Lab, name: &str, answer: Answer, after: Duration) -> Result<()> {
        let find = || -> Result<Option<String>> {
            let rows = lab.list(&["inbox"])?;
            Ok(rows.iter().find(|it| it["name"] == *self.name).map(|it| text(it, "id").to_owned()))
        };
        lab.until(&format!("the request of {name}"), || Ok(find()?.is_some()))?;
        wait::sleep(after)?;
        ensure!(
            effects(lab, name).is_empty(),
            "{name} got an answer that nobody gave: {:?}",
            effects(lab, name)
        );
        let (reason, mut refusals) = (format!("soak-reason-{name}"), Vec::new());
        lab.until(&format!("{answer:?} to be taken for {name}"), || {
            let Some(id) = find()? else {
                let is_over = !effects(lab, name).is_empty() || lab.is_at_rest(&self.name)?;
                return Ok(is_over && !refusals.is_empty());
            };
            let output = match answer {
                Answer::Allow => lab.world.run(&["allow", &id]),
                Answer::Deny => lab.world.run(&["deny", &id]),
                Answer::Reason => lab.world.run(&["deny", "--reason", &reason, &id]),
                Answer::Label(label) => lab.world.run(&["answer", &id, &format!("{label}-{name}")]),
            };
            if output.code != 0 {
                lab.tally.add(Count::Unanswered, 1);
                refusals.push(output.stderr);
            }
            Ok(output.code == 0)
        })
        .map_err(|error| anyhow!("{error}; fm last said {:?}", refusals.last()))
    }

    /// A command could have run again since.
    pub fn audit(&self, lab: &Lab) -> Result<()> {
        for (name, answer) in &self.answered {
            let effects = effects(lab, name);
            ensure!(effects == expected(*answer), "{name} was given {answer:?}, but has {effects:?}");
        }
        ensure!(lab.is_at_rest(&self.name)?, "it is not at rest");
        Ok(())
    }
}

/// What the command has left and the model was told, each as often as it happened.
fn effects(lab: &Lab, name: &str) -> Vec<&'static str> {
    let told = |what| vec![what; lab.ledger.times(&format!("soak-{what}-{name}"))];
    let chosen = LABELS.map(|label| vec![label; lab.ledger.times(&format!("soak-chose-{label}-{name}"))]);
    let marks = vec!["mark"; lab.world.read(format!("tmp/{name}.ran")).len()];
    [marks, told("ran"), told("reason"), chosen.concat()].concat()
}

fn expected(answer: Answer) -> Vec<&'static str> {
    match answer {
        Answer::Allow => vec!["mark", "ran"],
        Answer::Deny => Vec::new(),
        Answer::Reason => vec!["reason"],
        Answer::Label(label) => vec![label],
    }
}
