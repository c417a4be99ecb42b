//! What many scheduled automations cost, beside none.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::idle::wake_ups;
use crate::bench::host::Host;
use crate::bench::host::Subject::Fm;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, millis, turns};
use crate::wait;

const WAKE_TARGET: Target = Target::Exactly(0.0);

/// A daily one, whose next moment is half a day away.
fn add(host: &Host, name: &str, minute: usize) -> Result<Duration> {
    let hour = (Timestamp::now() + SignedDuration::from_hours(12)).strftime("%-H");
    let (cron, prompt) =
        (format!("{} {hour} * * *", minute % 60), "What there is to do, and how. ".repeat(20));
    Ok(host.time(&["auto", "add", name, "--prompt", &prompt, "--cron", &cron, "--tz", "UTC"])?.1)
}

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { automations, idle, rounds, repeats, .. } = bench.sizes;
    let (counts, hosts) = ([0, automations], bench.hosts(&[Fm, Fm])?);
    for (host, count) in hosts.iter().zip(counts) {
        host.world.script("claude", "exec cat");
        (0..count).try_for_each(|number| add(host, &format!("job-{number}"), number).map(drop))?;
        host.settle(&host.daemons)?;
    }
    let mut wakes = Row::new(format!("wake-ups a second: {automations} scheduled automations"), WAKE_TARGET);
    wakes.add(Fm, wake_ups(&hosts[1..], idle)?[0]);

    let pair = |what| counts.map(|count| Row::new(format!("ms {what}: {count} automations"), Target::None));
    let [mut list, mut adding, mut restart, mut run] = [
        "for `fm auto ls`",
        "for `fm auto add`",
        "to restart deckd and answer about one",
        "from `fm auto run` until its order is open",
    ]
    .map(pair);
    for turn in turns(hosts.len(), rounds * repeats) {
        let host = &hosts[turn];
        let (text, time) = host.time(&["auto", "ls"])?;
        ensure!(
            text.matches("job-").count() == counts[turn],
            "automations are missing from the list:\n{text}"
        );
        list[turn].add(Fm, millis(time));
        adding[turn].add(Fm, millis(add(host, "one", 0)?));
        host.time(&["auto", "rm", "one"])?;
    }

    hosts.iter().try_for_each(|host| add(host, "one", 0).map(drop))?;
    for turn in turns(hosts.len(), rounds * 2) {
        let times =
            [hosts[turn].time(&["daemon", "restart"])?.1, hosts[turn].time(&["auto", "runs", "one"])?.1];
        restart[turn].add(Fm, millis(times.into_iter().sum()));
    }
    for turn in turns(hosts.len(), rounds * 2) {
        let (host, start, mut order) = (&hosts[turn], Instant::now(), None);
        host.time(&["auto", "run", "one"])?;
        wait::until("the run's order to be open", || {
            let runs: Vec<Value> = serde_json::from_str(&host.time(&["auto", "runs", "one", "--json"])?.0)?;
            order = runs.last().and_then(|it| it["order"].as_str()).map(String::from);
            Ok(order.is_some())
        })?;
        run[turn].add(Fm, millis(start.elapsed()));
        host.time(&["order", "close", &order.unwrap_or_default()])?;
    }
    Ok([wakes].into_iter().chain([list, adding, restart, run].into_iter().flatten()).collect())
}
