//! `cargo xtask soak`: a fleet of real Claude sessions and two leads at work, while all that can go wrong does.
//!
//! Each actor has a thread. The first half of the run has crashes and restarts. In the second, one server lives
//! on, so that a leak would show. What happened is known from the model, from files and from git, never from fm.

mod agents;
mod clients;
mod counter;
mod disk;
mod gauges;
mod lab;
mod ledger;
mod mishaps;
mod orders;
mod post;
mod tally;
mod turns;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use fastrand::Rng;

use self::gauges::Trend;
use self::lab::Lab;
use self::orders::Lead;
use self::turns::Worker;
use crate::seeded::{self, Run};
use crate::wait;

const PROJECTS: [&str; 2] = ["apples", "pears"];

#[derive(clap::Args)]
pub struct Args {
    /// How many Claude sessions to run, beside two leads and their tasks
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u16).range(2..=200))]
    sessions: u16,
    /// How long to begin new work for
    #[arg(long, value_name = "N", default_value_t = 30)]
    minutes: u16,
    /// The same, in seconds
    #[arg(long, value_name = "N", conflicts_with = "minutes")]
    seconds: Option<u32>,
    #[command(flatten)]
    options: seeded::Options,
}

pub fn run(Args { sessions, minutes, seconds, options }: Args) -> Result<()> {
    let length = Duration::from_secs(seconds.unwrap_or(u32::from(minutes) * 60).into());
    let what = format!("Soaking {sessions} sessions and two leads for {} s", length.as_secs());
    let run = Run::begin(options, &what)?;
    let mut lab = Lab::open(&run.fm, length)?;
    PROJECTS.into_iter().try_for_each(|project| Lead::trust(&lab, project))?;
    let mut workers: Vec<Worker> =
        (0..sessions.into()).map(|number| Worker::start(&lab, number)).collect::<Result<_>>()?;
    let mut leads =
        PROJECTS.into_iter().map(|project| Lead::start(&lab, project)).collect::<Result<Vec<_>>>()?;
    counter::start(&lab);
    let before = gauges::at_rest(&lab)?;
    lab.began = Instant::now();

    let (lab, mut rng, mut trend) = (&lab, Rng::with_seed(run.seed), Trend::default());
    let attachable: Vec<String> = workers.iter().filter(|it| !it.parks()).map(|it| it.name.clone()).collect();
    thread::scope(|scope| {
        for worker in &mut workers {
            let (name, rng) = (worker.name.clone(), rng.fork());
            scope.spawn(move || act(lab, Some(&name), || worker.work(lab, rng, sessions.into())));
        }
        for lead in &mut leads {
            scope.spawn(move || act(lab, Some(&lead.session.clone()), || lead.work(lab)));
        }
        let (for_clients, for_mishaps) = (rng.fork(), rng.fork());
        scope.spawn(|| act(lab, None, || clients::come_and_go(lab, for_clients, &attachable)));
        scope.spawn(|| act(lab, None, || mishaps::happen(lab, for_mishaps)));
        act(lab, None, || trend.follow(lab));
    });
    wait::check_signals()?;

    let mut after = None;
    act(lab, None, || gauges::expect_return(lab, before, &mut after));
    // From here on, fm can only tell of what it had stored.
    act(lab, None, || mishaps::kill_server(lab));
    act(lab, None, || counter::audit(lab));
    act(lab, None, || post::audit(lab));
    workers.iter().for_each(|worker| act(lab, Some(&worker.name), || worker.audit(lab)));
    leads.iter().for_each(|lead| {
        act(lab, Some(&lead.session), || lead.audit(lab).and_then(|()| lead.expect_tidy(lab)))
    });
    act(lab, None, || lab.ledger.audit());
    act(lab, None, || expect_nothing_left(lab));
    act(lab, None, || trend.audit());

    print!("{}\n{}", lab.tally, trend.table(before, after));
    if lab.disk.is_none() {
        println!("\nThe disk was never full, as this machine allows no mount namespace.");
    }
    let faults = lab.tally.faults();
    println!("\n{sessions} sessions, two leads, {} s of new work, {} faults", length.as_secs(), faults.len());
    run.end(&faults)
}

/// An actor that fails has found a fault, and the others go on.
fn act(lab: &Lab, session: Option<&str>, work: impl FnOnce() -> Result<()>) {
    let outcome =
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("see the panic above")));
    if let Err(error) = outcome
        && wait::check_signals().is_ok()
    {
        lab.fault(session, &format!("{error:#}"));
    }
}

fn expect_nothing_left(lab: &Lab) -> Result<()> {
    for listing in ["inbox", "orders", "tasks", "train"] {
        let is_open = |row: &&serde_json::Value| listing != "tasks" || row["state"] != "done";
        let rows = lab.list(&[listing])?;
        ensure!(!rows.iter().any(|row| is_open(&row)), "{}", seeded::show(&lab.world, &[listing]));
    }
    let log =
        ["deckd.log.1", "deckd.log"].map(|name| lab.world.read(lab.world.fm_home().join(name))).concat();
    let panics: Vec<&str> = log.lines().filter(|line| line.contains("panic")).collect();
    ensure!(panics.is_empty(), "deckd has panicked:\n{}", panics.join("\n"));
    lab.world.ok(&["daemon", "stop"]);
    lab.until("every process to end", || Ok(gauges::commands(lab).is_empty()))
        .map_err(|error| anyhow!("{error}: {:#?}", gauges::commands(lab)))
}
