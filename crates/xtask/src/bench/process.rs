//! What the kernel has counted for a set of processes.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use procfs::process::Process;

/// CPU time so far. The process clock is exact to the nanosecond and includes threads that have ended.
pub fn cpu(pids: &[i32]) -> Result<Duration> {
    pids.iter()
        .map(|&pid| cpu_clock(pid).with_context(|| format!("cannot read the CPU clock of {pid}")))
        .sum()
}

fn cpu_clock(pid: i32) -> io::Result<Duration> {
    let mut clock = 0;
    // SAFETY: `clock` is a valid place for the result.
    let error = unsafe { libc::clock_getcpuclockid(pid, &mut clock) };
    if error != 0 {
        return Err(io::Error::from_raw_os_error(error));
    }
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result; a clock whose process has gone is only an error.
    if unsafe { libc::clock_gettime(clock, &mut time) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Proportional set size, in bytes.
pub fn pss(pids: &[i32]) -> Result<u64> {
    let one = |&pid: &i32| {
        let rollup = Process::new(pid)?.smaps_rollup()?.memory_map_rollup;
        rollup.iter().find_map(|map| map.extension.map.get("Pss").copied()).context("the kernel gives no PSS")
    };
    pids.iter().map(one).sum()
}

/// Context switches so far, by thread id.
pub fn switches(pids: &[i32]) -> Result<HashMap<i32, u64>> {
    let mut counts = HashMap::new();
    for &pid in pids {
        for task in Process::new(pid)?.tasks()?.flatten() {
            let Ok(status) = task.status() else { continue };
            let both = [status.voluntary_ctxt_switches, status.nonvoluntary_ctxt_switches];
            counts.insert(task.tid, both.into_iter().flatten().sum());
        }
    }
    Ok(counts)
}
