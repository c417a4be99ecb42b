//! The board on a large fleet, a tenth of which streams as Claude Code does.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::json;

use super::agents::StandIn;
use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::terminal::Terminal;
use crate::bench::{Bench, Sizes, millis, p95, process};
use crate::workspace;

/// Claude Code streams about 8 KB a second, in this many writes.
const WRITE_BYTES: usize = 320;
const WRITES_A_SECOND: u32 = 25;
/// Only the selected row has it, so it is written when the selection moves.
const POINTER: &str = "▸";
const PAUSE: Duration = Duration::from_millis(30);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let (count, asker) = (2 * bench.sizes.listed, StandIn::start(bench)?);
    let world = &asker.world;
    let recording = workspace::root().join("fixtures/claude/fullscreen.raw");
    world
        .script("claude", &format!("stty -echo -icanon; cat '{}'; exec cat >/dev/null", recording.display()));
    (1..count).for_each(|_| drop(world.ok(&["new"])));
    let sessions = world.sessions();
    let open = |pid: u32| File::options().write(true).open(format!("/proc/{pid}/fd/2"));
    let streamers = sessions
        .iter()
        .skip(1)
        .take(count / 10)
        .filter_map(|it| it.pid)
        .map(open)
        .collect::<Result<Vec<_>, _>>()?;
    let (recording, is_over) = (std::fs::read(recording)?, AtomicBool::new(false));
    let status = world.status();
    let deckd = [status.server_pid, status.keeper_pid.context("no keeper")?].map(|pid| pid as i32);

    let mut board = Terminal::spawn(world.fm(&[]))?;
    board.wait_for(POINTER).context("the quiet board")?;
    board.watch(bench.sizes.idle)?;
    let mut idle = Row::new(
        format!("board: bytes written in {:?} with nothing changing", bench.sizes.idle),
        Target::Exactly(0.0),
    );
    idle.add(Subject::Fm, board.watch(bench.sizes.idle)? as f64);
    drop(board);
    std::thread::scope(|scope| {
        scope.spawn(|| stream(&recording, &streamers, &is_over));
        let fleet = format!("{count} sessions, {} streaming", streamers.len());
        // With no hook to go by, their states would flicker with their screens, and the list with those.
        let rows = sessions[1..=streamers.len()]
            .iter()
            .try_for_each(|it| asker.begin_turn_in(&it.id.to_string(), it.pid.context("it has ended")?))
            .and_then(|()| while_streaming(&asker, &bench.sizes, deckd, &fleet));
        is_over.store(true, Ordering::Relaxed);
        Ok(rows?.into_iter().chain([idle]).collect())
    })
}

/// Writes to each terminal in turn, from a place of its own in the middle of the recording, where the reply is.
fn stream(recording: &[u8], terminals: &[File], is_over: &AtomicBool) -> Option<()> {
    let reply = &recording[recording.len() / 4..recording.len() * 9 / 10];
    let mut writes = vec![Vec::new()];
    for (index, &byte) in reply.iter().enumerate().skip_while(|(_, byte)| **byte != 0x1b) {
        if reply[index..].starts_with(b"\x1b[H") && writes.last()?.len() >= WRITE_BYTES / 2
            || byte == 0x1b && writes.last()?.len() >= WRITE_BYTES
        {
            writes.push(Vec::new());
        }
        writes.last_mut()?.push(byte);
    }
    let (start, gap) = (Instant::now(), Duration::from_secs(1) / WRITES_A_SECOND / terminals.len() as u32);
    for turn in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let (lap, index) = (turn / terminals.len(), turn % terminals.len());
        (&terminals[index]).write_all(&writes[(lap + 7 * index) % writes.len()]).ok()?;
        std::thread::sleep((start + gap * turn as u32).saturating_duration_since(Instant::now()));
    }
    Some(())
}

fn while_streaming(asker: &StandIn, sizes: &Sizes, deckd: [i32; 2], fleet: &str) -> Result<Vec<Row>> {
    let mut first = Row::new(format!("board, {fleet}: ms to the first frame"), Target::Below(30.0));
    let mut key = Row::new("board: ms from a key to its frame, p95", Target::Below(5.0));
    let mut hook =
        Row::new("board: ms from a hook's start to its request on the screen, p95", Target::Below(15.0));
    let mut cpu = Row::new("board and deckd: % of a core", Target::Below(3.0));
    let mut grid = Row::new("board and deckd: % of a core, in the grid", Target::None);
    let mut bytes = Row::new("board: KB a second to the terminal, beside a streaming session", Target::None);
    for _ in 0..sizes.rounds {
        // Or looking at it would move it down the list, from under the keys.
        asker.world.ok(&["seen", "repo-1"]);
        let start = Instant::now();
        let mut board = Terminal::spawn(asker.world.fm(&[]))?;
        board.race_to(POINTER).context("the first frame")?;
        first.add(Subject::Fm, millis(start.elapsed()));
        board.watch(sizes.idle / 5)?;

        let press = |board: &mut Terminal, key: &[u8]| {
            board.watch(PAUSE)?;
            let start = Instant::now();
            board.send(key)?;
            board.race_to(POINTER).map(|_| millis(start.elapsed()))
        };
        let keys =
            (0..2 * sizes.repeats).map(|index| press(&mut board, if index % 2 == 0 { b"j" } else { b"k" }));
        key.add(Subject::Fm, p95(keys.collect::<Result<_>>().context("a key's frame")?));

        let mut ask = || {
            board.watch(2 * PAUSE)?;
            let call = json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "QQQQ"}});
            let (mut waiting, start) = asker.fire(&asker.payload(call))?;
            let time = board.race_to("QQQQ").map(|_| millis(start.elapsed()));
            asker.fire(&asker.payload(json!({"hook_event_name": "Stop"})))?.0.wait()?;
            waiting.wait()?;
            time
        };
        hook.add(Subject::Fm, p95((0..2 * sizes.repeats).map(|_| ask()).collect::<Result<_>>()?));

        // Those that stream are listed after the one that asks.
        for (keys, row) in [("gj", &mut cpu), ("v", &mut grid)] {
            board.send(keys.as_bytes())?;
            board.watch(sizes.idle / 5)?;
            let pids = [deckd[0], deckd[1], board.pid()];
            let (before, time) = (process::cpu(&pids)?, sizes.idle / 2);
            let written = board.watch(time)?;
            row.add(Subject::Fm, 100.0 * (process::cpu(&pids)? - before).div_duration_f64(time));
            (keys != "v").then(|| bytes.add(Subject::Fm, written as f64 / 1024.0 / time.as_secs_f64()));
        }
    }
    Ok(vec![first, key, hook, cpu, grid, bytes])
}
