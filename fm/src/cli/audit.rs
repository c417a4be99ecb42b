use std::process::ExitCode;

use fleet::audit::{Action, Row};
use fleet::text::one_line;
use jiff::{Span, Timestamp, civil, tz};
use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};
use crate::table;

/// The most that surely fit in one answer.
const MAX_ROWS: usize = 5000;

/// List every answer, refusal, miss and expiry, and each change of rules or tiers
///
/// The oldest comes first. What looks like a secret is masked.
#[derive(clap::Args)]
pub struct Args {
    /// Only this repository's, by its name or a folder in it
    #[arg(long)]
    repo: Option<String>,
    /// Only from this day or time on (2027-01-31, 2027-01-31T09:00), or for this long back (2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only this many, the newest
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// As for the other listings; the audit is always whole
    #[arg(short, long, hide = true)]
    all: bool,
}

pub fn run(daemon: &Daemon, Args { repo, since, limit, json, all: _ }: Args) -> Outcome {
    let is_path = |text: &str| text.contains('/') || text.starts_with('.');
    let repo = repo.map(|it| repo::name(it.as_ref()).filter(|_| is_path(&it)).unwrap_or(it));
    let rows = read(|it| daemon.ask(it), repo, since, limit.unwrap_or(usize::MAX))?;
    if json {
        table::print_json(&rows)?;
    } else if rows.is_empty() {
        say("the audit has nothing of that");
    } else {
        let row = |it: &Row| {
            let words: Vec<_> = [it.summary(), it.detail()].into_iter().filter(|it| !it.is_empty()).collect();
            [
                protocol::local(it.at).strftime("%Y-%m-%d %H:%M:%S").to_string(),
                it.request.map(|id| id.to_string()).unwrap_or_default(),
                it.action.word(),
                it.by.word(),
                it.via.map_or("", |via| via.word()).into(),
                it.tier.map_or("", |tier| tier.word()).into(),
                it.repo.clone().unwrap_or_default(),
                one_line(&words.join(" · ")),
            ]
        };
        table::print(["AT", "ID", "ACTION", "BY", "VIA", "TIER", "REPO", "WHAT"], rows.iter().map(row))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A page at a time, from the newest back.
fn read(
    ask: impl Fn(Request) -> anyhow::Result<Response>,
    repo: Option<String>,
    since: Option<Timestamp>,
    mut left: usize,
) -> anyhow::Result<Vec<Row>> {
    let (mut pages, mut before) = (Vec::new(), None);
    loop {
        let request = Request::Audit { repo: repo.clone(), since, before, limit: left.min(MAX_ROWS) };
        let Response::Audit(page) = ask(request)? else { return Err(unexpected()) };
        left = left.saturating_sub(page.len());
        before = page.first().filter(|_| page.len() == MAX_ROWS && left > 0).map(|row| row.at);
        pages.push(page);
        if before.is_none() {
            return Ok(pages.into_iter().rev().flatten().collect());
        }
    }
}

/// The row that ended each request.
pub fn closed_requests(ask: impl Fn(Request) -> anyhow::Result<Response>) -> anyhow::Result<Vec<Row>> {
    let ends = |row: &Row| {
        row.request.is_some()
            && matches!(
                row.action,
                Action::Allow
                    | Action::Deny
                    | Action::Answer
                    | Action::Unverified
                    | Action::Closed
                    | Action::Expired
                    | Action::Withdrawn
            )
    };
    Ok(read(ask, None, None, usize::MAX)?.into_iter().filter(ends).collect())
}

pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned_datetime(tz::TimeZone::system()).ok();
    let ago = || {
        protocol::local(Timestamp::now()).checked_sub(text.to_lowercase().parse::<Span>().ok()?.abs()).ok()
    };
    let moment = text.parse().ok().or_else(|| Some(local().or_else(ago)?.timestamp()));
    moment.ok_or("give a day such as 2027-01-31, or a time back such as 2h or 7d")
}
