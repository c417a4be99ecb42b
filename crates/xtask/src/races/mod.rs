//! `cargo xtask races`: answers from the inbox, raced against all else that can happen to a real dialog.

mod lane;
mod oracle;
mod plan;
mod race;
mod sight;
mod tally;

use std::thread;

use anyhow::Result;
use fastrand::Rng;

use self::lane::Lane;
use self::plan::{Plan, Setup};
use self::tally::Tally;
use crate::seeded::{self, Run};

/// Each has a session and a deckd of its own, so a crash is part of one race only.
const LANES: [Setup; 8] = {
    use Setup::{Managed, Plain, Unreported};
    [Managed, Unreported, Plain, Managed, Unreported, Plain, Managed, Unreported]
};

#[derive(clap::Args)]
pub struct Args {
    /// How many races to run
    #[arg(long, value_name = "N", default_value_t = 500)]
    count: usize,
    #[command(flatten)]
    options: seeded::Options,
}

pub fn run(Args { count, options }: Args) -> Result<()> {
    let run = Run::begin(options, &format!("Running {count} races in {} sessions", LANES.len()))?;
    let mut rng = Rng::with_seed(run.seed);
    let plans: Vec<Plan> =
        (0..count).map(|number| Plan::draw(number, LANES[number % LANES.len()], &mut rng)).collect();
    // Made on this thread, as only so many threads may have a world with Claude Code.
    let worlds = LANES.map(|setup| lane::world(&run.fm, setup));
    let outcomes = thread::scope(|scope| {
        let lanes = worlds.iter().zip(LANES).zip(0..count).map(|((world, setup), first)| {
            let plans = plans[first..].iter().step_by(LANES.len());
            scope.spawn(move || Lane::open(world, setup).run(plans))
        });
        let join = |lane: thread::ScopedJoinHandle<_>| lane.join().expect("a lane has panicked");
        lanes.collect::<Vec<_>>().into_iter().map(join).collect::<Result<Vec<Vec<_>>>>()
    })?;
    let tally = Tally(outcomes.into_iter().flatten().collect());
    print!("{tally}");
    run.end(&tally.faults())
}
