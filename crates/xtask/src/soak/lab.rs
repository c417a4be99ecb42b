//! What every actor shares: the world, the clock, and the records of what happened.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::Value;
use testkit::World;

use super::agents;
use super::disk::{self, Disk};
use super::ledger::Ledger;
use super::post::Post;
use super::tally::Tally;
use crate::wait::{self, Deadline};

/// Each look starts a process, and thirty actors may be looking.
pub const GLANCE: Duration = Duration::from_millis(200);
/// A lead is told again 45 s after a full disk kept a wake from it, and the disk may be full again by then.
pub const PATIENCE: Duration = Duration::from_secs(240);

pub struct Lab {
    /// Ahead of the world, as it has to be unmounted before its folder can go.
    pub disk: Option<Disk>,
    pub world: World,
    pub ledger: Arc<Ledger>,
    pub post: Post,
    pub tally: Tally,
    pub began: Instant,
    pub length: Duration,
    /// Whether the crashes are over.
    pub is_calm: AtomicBool,
}

impl Lab {
    /// Call it while this process has one thread.
    pub fn open(fm: &Path, length: Duration) -> Result<Lab> {
        let can_mount = disk::enter_namespace()?;
        let world = World::new(fm).with_claude();
        let disk = can_mount.then(|| Disk::mount(&world)).transpose()?;
        let ledger = Arc::<Ledger>::default();
        world.model().listen({
            let ledger = ledger.clone();
            move |conversation, heard| {
                ledger.note(conversation, heard);
                agents::reply(heard)
            }
        });
        world.script("mark", &format!("echo >>{}/$1.ran; echo soak-ran-$1", world.path("tmp").display()));
        world.ok(&["config", "set", "max_agents", "4"]);
        world.ok(&["config", "set", "agents.disk_gb", "0"]);
        world.ok(&["daemon", "start"]);
        let (post, tally, is_calm) = Default::default();
        Ok(Lab { disk, world, ledger, post, tally, began: Instant::now(), length, is_calm })
    }

    /// Whether new work is still begun. However short the run, it has every kind of mishap.
    pub fn goes_on(&self) -> bool {
        self.began.elapsed() < self.length || !self.is_calm.load(Ordering::Relaxed)
    }

    /// The usual time between two disturbances of a sort.
    pub fn beat(&self) -> Duration {
        (self.length / 60).clamp(Duration::from_millis(500), Duration::from_secs(8))
    }

    /// Sleeps, but not past the end.
    pub fn pause(&self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while self.goes_on() && start.elapsed() < time {
            wait::sleep(time.saturating_sub(start.elapsed()).min(GLANCE))?;
        }
        wait::check_signals()
    }

    pub fn until(&self, what: &str, mut condition: impl FnMut() -> Result<bool>) -> Result<()> {
        let deadline = Deadline::after(PATIENCE);
        while !condition()? {
            deadline.check(what)?;
            wait::sleep(GLANCE)?;
        }
        Ok(())
    }

    /// A listing has to work whatever happens to deckd. If it does so at the second try, the actor can go on.
    pub fn list(&self, args: &[&str]) -> Result<Vec<Value>> {
        let args = [args, &["--json"]].concat();
        for _ in 0..2 {
            let output = self.world.run(&args);
            wait::check_signals()?;
            match output.code {
                0 => return Ok(serde_json::from_str(&output.stdout)?),
                _ => self.fault(None, &format!("fm {} failed: {}", args.join(" "), output.stderr.trim())),
            }
        }
        bail!("fm {} keeps failing", args.join(" "))
    }

    /// Of the session with this name or id.
    pub fn state(&self, session: &str) -> Result<String> {
        match self.list(&["ls"])?.iter().find(|it| it["name"] == session || it["id"] == session) {
            Some(row) => Ok(text(row, "state").to_owned()),
            None => bail!("{session} has ended"),
        }
    }

    pub fn is_at_rest(&self, session: &str) -> Result<bool> {
        Ok(matches!(&*self.state(session)?, "idle" | "done" | "reviewed" | "parked"))
    }

    /// Records a fault, and prints what is needed to find it.
    pub fn fault(&self, session: Option<&str>, what: &str) {
        let headline = format!("{}{what}", session.map(|it| format!("{it}: ")).unwrap_or_default());
        let mut report =
            format!("\nFAULT at {}: {headline}\n{}", jiff::Timestamp::now(), self.tally.lately());
        if self.tally.fault(headline) <= 10 {
            session.into_iter().for_each(|session| report += &self.describe(session));
            let log = self.world.read(self.world.fm_home().join("deckd.log"));
            let lines: Vec<&str> = log.lines().collect();
            report +=
                &format!("deckd.log ends with:\n{}", lines[lines.len().saturating_sub(15)..].join("\n"));
        }
        eprintln!("{report}");
    }

    pub fn describe(&self, session: &str) -> String {
        let asked = [
            &["screen", session][..],
            &["messages", session],
            &["events", session, "--limit", "30"],
            &["inbox"],
        ];
        // deckd may be what hangs, and then the command panics.
        let show = |args| std::panic::AssertUnwindSafe(move || crate::seeded::show(&self.world, args));
        asked.into_iter().map_while(|args| std::panic::catch_unwind(show(args)).ok()).collect()
    }
}

pub fn text<'a>(row: &'a Value, key: &str) -> &'a str {
    row[key].as_str().unwrap_or_default()
}
