//! Other machines, each a world behind a real sshd on loopback.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use testkit::Sshd;

use super::echo::type_keys;
use crate::bench::host::{Host, Subject};
use crate::bench::puppet::READY;
use crate::bench::report::{Row, Target};
use crate::bench::terminal::Terminal;
use crate::bench::{Bench, millis, turns};
use crate::wait;

const ECHO: Target = Target::AtMost(1.1);
const ROUND_TRIPS: [(&str, Duration); 2] =
    [("loopback", Duration::ZERO), ("a 10 ms round trip", Duration::from_millis(10))];
const FROM_WHAT_IS_KNOWN: Target = Target::Below(100.0);
/// Twelve heartbeats and six of yamux's pings, each answered: 36 ssh packets of about 60 bytes.
const KEEP_ALIVES: Target = Target::Below(2500.0);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    if !Sshd::program().exists() {
        eprintln!("skipped hosts: sshd is not installed (Debian's package is openssh-server)");
        return Ok(Vec::new());
    }
    Ok(echo(bench)?.into_iter().chain(fleet(bench)?).collect())
}

/// Makes `far` a host of `laptop`.
fn link(laptop: &Host, far: &Host, name: &str) -> Result<Sshd> {
    let sshd = Sshd::start(&far.world).context("OpenSSH's client is not installed")?;
    sshd.offer(&laptop.world, name);
    laptop.time(&["host", "add", name])?;
    Ok(sshd)
}

fn echo(bench: &Bench) -> Result<Vec<Row>> {
    let (laptop, mut far) = (Host::new(Subject::Fm, bench)?, Host::new(Subject::Fm, bench)?);
    let script = format!("stty raw -echo; printf {READY}; exec cat");
    let (name, _) = far.start(&script)?;
    let sshd = link(&laptop, &far, "box")?;
    let mut ssh = laptop.world.command("ssh");
    // From 9.5 on ssh holds keys back for up to 20 ms, which would flatter fm.
    ssh.args(["-oIgnoreUnknown=ObscureKeystrokeTiming", "-oObscureKeystrokeTiming=no", "-t", "box", &script]);
    let mut bare = Terminal::spawn(ssh)?;
    bare.wait_for(READY)?;
    let mut players = [(Subject::Bare, bare), (Subject::Fm, laptop.attach(&format!("box:{name}"), READY)?.0)];

    let mut rows = Vec::new();
    for (link, round_trip) in ROUND_TRIPS {
        sshd.set_delay(round_trip);
        let mut times = Row::new(format!("key echo p50 ms: bare ssh and a host, over {link}"), Target::None);
        for turn in turns(players.len(), bench.sizes.rounds * bench.sizes.repeats) {
            let (subject, terminal) = &mut players[turn];
            type_keys(terminal, 1, |time| times.add(*subject, time))?;
        }
        let ratio = times.over_bare(format!("key echo: a host / bare ssh, over {link}"), ECHO);
        rows.extend([times, ratio]);
    }
    Ok(rows)
}

fn fleet(bench: &Bench) -> Result<Vec<Row>> {
    let (sizes, laptop) = (&bench.sizes, Host::new(Subject::Fm, bench)?);
    let mut hosts = Vec::new();
    for index in 0..sizes.hosts {
        let mut far = Host::new(Subject::Fm, bench)?;
        far.populate(sizes.sessions, "")?;
        hosts.push((link(&laptop, &far, &format!("box{index}"))?, far));
    }
    let total = sizes.hosts * sizes.sessions;
    wait::until("every session to be known", || Ok(laptop.time(&["ls"])?.0.lines().count() > total))?;
    // The header counts the sessions of every host, and the title that repeats it ends the frame.
    let whole = format!("fm · {total} running");
    let fleet = format!("{} hosts of {} sessions", sizes.hosts, sizes.sessions);

    let (mut board, _) = laptop.show(&[], &whole).context("the idle board")?;
    board.watch(sizes.idle)?;
    let carried =
        || hosts.iter().map(|(sshd, _)| sshd.bytes()).map(|(up, down)| up + down).collect::<Vec<_>>();
    let before = carried();
    board.watch(sizes.link_idle)?;
    let most = carried().iter().zip(before).map(|(after, before)| after - before).max().unwrap_or(0);
    let mut idle = Row::new(format!("board, {fleet}: bytes a minute on the busiest link, idle"), KEEP_ALIVES);
    idle.add(Subject::Fm, most as f64 * 60.0 / sizes.link_idle.as_secs_f64());
    drop(board);

    let mut rows = Vec::new();
    for (links, is_frozen) in [("", false), (", every link frozen", true)] {
        hosts.iter().filter(|_| is_frozen).for_each(|(sshd, _)| sshd.freeze());
        let mut first =
            Row::new(format!("board, {fleet}{links}: ms to the first full frame"), FROM_WHAT_IS_KNOWN);
        let mut list = Row::new(format!("fm ls, {fleet}{links}: ms"), FROM_WHAT_IS_KNOWN);
        for _ in 0..sizes.rounds {
            first.add(Subject::Fm, millis(laptop.show(&[], &whole).context("the first frame")?.1));
            let (listed, time) = laptop.time(&["ls"])?;
            ensure!(listed.lines().count() > total, "`fm ls` left sessions out:\n{listed}");
            list.add(Subject::Fm, millis(time));
        }
        rows.extend([first, list]);
    }
    rows.push(idle);
    Ok(rows)
}
