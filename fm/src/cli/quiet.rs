use std::process::ExitCode;

use anyhow::Context;
use jiff::{Span, Timestamp};
use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print};

/// Silence notifications for a time
#[derive(clap::Args)]
pub struct Args {
    /// Such as 30m, 2h or 1d; off ends it
    #[arg(default_value = "1h")]
    duration: String,
}

pub fn run(daemon: &Daemon, Args { duration }: Args) -> Outcome {
    let until = (!duration.eq_ignore_ascii_case("off")).then(|| {
        let span = duration.to_lowercase().parse::<Span>().ok().filter(|span| span.is_positive());
        span.and_then(|span| protocol::local(Timestamp::now()).checked_add(span).ok())
            .context("give a time such as 30m, 2h or 1d, or off")
    });
    let until = until.transpose()?;
    daemon.ask(Request::Quiet { until: until.as_ref().map(jiff::ZonedDateTime::timestamp) })?;
    print(until.map_or("notifications are on\n".into(), |until| {
        format!("no notifications until {}\n", until.strftime("%a %H:%M"))
    }))?;
    Ok(ExitCode::SUCCESS)
}
