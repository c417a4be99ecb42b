//! The rows of the table, in the groups that `--only` names.

mod agents;
mod automations;
mod board;
mod commands;
mod crash;
mod decisions;
mod echo;
mod heavy;
mod history;
mod hosts;
mod idle;
mod inbox;
mod memory;
mod search;
mod stall;
mod team;
mod throughput;
mod tiers;
mod train;

use anyhow::Result;

use super::Bench;
use super::report::Row;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Group {
    /// CPU and wall time for each stream, with a client
    Attached,
    /// CPU time for each stream, with no client
    Detached,
    /// Memory for sessions with long histories
    Memory,
    /// Key echo: quiet, beside a flood, and among many sessions
    Echo,
    /// Time to attach, list and start
    Commands,
    /// Wake-ups with silent sessions
    Idle,
    /// A client that stops reading
    Stall,
    /// kill -9 of the server
    Crash,
    /// Time to print a session's history and screen
    History,
    /// Time to search transcripts, beside ripgrep
    Search,
    /// Hooks, state changes, messages and parking
    Agents,
    /// Time to classify a request
    Tiers,
    /// The board, on a large fleet
    Board,
    /// Tool calls, scheduling and starting tasks
    Team,
    /// The merge train, beside a queue that takes one change at a time
    Train,
    /// Searching a project's decisions
    Decisions,
    /// Wake-ups, commands and restarts with many scheduled automations
    Automations,
    /// Key echo beside bare ssh, and the board over many hosts
    Hosts,
    /// Every command, tool and hook, on a new fleet and on a heavy one
    Heavy,
}

pub enum Figures {
    /// For the table that most groups share.
    Rows(Vec<Row>),
    /// In Markdown.
    Table(String),
}

impl Group {
    pub(super) fn measure(self, bench: &Bench) -> Result<Figures> {
        let rows = match self {
            Self::Heavy => return heavy::measure(bench).map(Figures::Table),
            Self::Attached => throughput::attached(bench),
            Self::Detached => throughput::detached(bench),
            Self::Memory => memory::measure(bench),
            Self::Echo => echo::measure(bench),
            Self::Commands => commands::measure(bench),
            Self::Idle => idle::measure(bench),
            Self::Stall => stall::measure(bench),
            Self::Crash => crash::measure(bench),
            Self::History => history::measure(bench),
            Self::Search => search::measure(bench),
            Self::Agents => agents::measure(bench),
            Self::Board => board::measure(bench),
            Self::Team => team::measure(bench),
            Self::Train => train::measure(bench),
            Self::Decisions => decisions::measure(bench),
            Self::Automations => automations::measure(bench),
            Self::Hosts => hosts::measure(bench),
            Self::Tiers => tiers::measure(bench),
        };
        rows.map(Figures::Rows)
    }
}
