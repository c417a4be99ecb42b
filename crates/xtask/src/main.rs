//! Project chores, run as `cargo xtask`.

mod bench;
mod demo;
mod dist;
mod fixture;
mod fuzz;
mod generate;
mod messages;
mod picture;
mod races;
mod record;
mod seeded;
mod soak;
mod tiers;
mod wait;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Project chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure fm beside tmux and a bare PTY, and print a Markdown table
    Bench(bench::Args),
    /// Open the board on a throwaway fleet of real Claude Code sessions; needs no account
    Demo,
    /// Make a tarball and a .deb in target/dist
    Dist(dist::Args),
    /// Store what this version leaves on disk in fixtures/stored, for later versions to open
    Fixture(fixture::Args),
    /// Fuzz everything that fm parses, with libFuzzer; needs a C++ compiler
    Fuzz(fuzz::Args),
    /// Write the man pages, completions and reference pages
    Generate(generate::Args),
    /// Send messages to real Claude sessions while deckd crashes, and check that each arrives once
    Messages(messages::Args),
    /// Draw the demo's board into docs/board.svg
    Picture(picture::Args),
    /// Race answers from the inbox against keys, dialogs and crashes, and check that none goes astray
    Races(races::Args),
    /// Record Claude Code into fixtures/claude, and show what changed; FM_TEST_CLAUDE picks the version
    Record(record::Args),
    /// Keep 30 real Claude sessions and two leads at work through crashes, a full disk and frozen clients
    Soak(soak::Args),
    /// Score the classifier of risk tiers
    #[command(subcommand)]
    Tiers(tiers::Task),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Demo => demo::run(),
        Task::Dist(args) => dist::run(args),
        Task::Fixture(args) => fixture::run(args),
        Task::Fuzz(args) => fuzz::run(args),
        Task::Generate(args) => generate::run(args),
        Task::Messages(args) => messages::run(args),
        Task::Picture(args) => picture::run(args),
        Task::Races(args) => races::run(args),
        Task::Record(args) => record::run(args),
        Task::Soak(args) => soak::run(args),
        Task::Tiers(task) => tiers::run(task),
    };
    // After a signal, that is the cause of whatever else went wrong.
    match wait::check_signals().and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}
