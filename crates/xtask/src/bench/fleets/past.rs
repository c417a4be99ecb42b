//! A seeded month of work, written straight into the store and into Claude Code's folder.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use fastrand::Rng;
use fleet::agent::{Checkout, Opening, Report, Tokens};
use fleet::audit::{self, Action, By};
use fleet::budget::{Account, Scope};
use fleet::event::{Event, Source};
use fleet::message::{Delivery, Form, Message, MessageId};
use fleet::request::RequestId;
use fleet::team::{Cut, Mover, Order, OrderId, Task};
use fleet::train::{self, Change, ChangeId, ChangeState};
use fleet::{Kind, Session, SessionId, State, Worktree};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use store::{Changes, Store, Table};
use testkit::World;

use super::Scale;
use crate::bench::project::{ORDERS, TASKS, TASKS_AN_ORDER, brief, finished_task};
use crate::bench::streams::{Stream, WORDS, coloured_lines};
use crate::bench::transcripts::{NOW, turn};
use crate::wait;

/// As deckd has them. The benchmark checks that its listings have all of these records.
const SESSIONS: Table<Session> = Table::new("sessions", 1);
const MESSAGES: Table<Message> = Table::new("messages", 1);
const EVENTS: Table<Event> = Table::new("events", 1);
const AUDIT: Table<audit::Row> = Table::new("audit", 1);
const LAST_REQUEST: Table<u64> = Table::new("last_request", 1);
const CHANGES: Table<Change> = Table::new("changes", 1);
const ACCOUNTS: Table<Account> = Table::new("accounts", 1);

pub const VERSION: &str = "2.1.358";
/// Just within `history.days`.
const SPAN: SignedDuration = SignedDuration::from_hours(29 * 24);
const LIFE: SignedDuration = SignedDuration::from_mins(40);
const MESSAGES_A_SESSION: usize = 2;
const REQUESTS_A_SESSION: usize = 5;
const BLOCK_BYTES: usize = 256 << 10;
/// How a session's bytes compare with the mean, in turn.
const WEIGHTS: [f64; 7] = [1.0, 0.1, 0.3, 3.8, 0.2, 1.1, 0.5];

/// Sessions are numbered from the oldest. Every second one was a writer, whose change has been merged.
pub struct Past {
    pub scale: Scale,
    pub projects: Vec<PathBuf>,
    state: PathBuf,
    claude: PathBuf,
    now: Timestamp,
}

impl Past {
    pub(super) fn new(scale: Scale, projects: Vec<PathBuf>, world: &World) -> Past {
        Past {
            scale,
            projects,
            state: world.fm_home(),
            claude: world.path("home/.claude"),
            now: Timestamp::now(),
        }
    }

    /// Also the number of changes.
    pub fn tasks(&self) -> usize {
        self.scale.ended / 2
    }

    pub fn orders(&self) -> usize {
        self.tasks().div_ceil(TASKS_AN_ORDER as usize)
    }

    pub fn messages(&self) -> usize {
        self.scale.ended * MESSAGES_A_SESSION
    }

    pub fn requests(&self) -> usize {
        self.scale.ended * REQUESTS_A_SESSION
    }

    /// They are in no order, as real ones are.
    pub fn id(&self, number: usize) -> SessionId {
        SessionId((number as u32 + 1).wrapping_mul(0x9e37_79b1).into())
    }

    fn conversation(&self, number: usize) -> String {
        format!("{}-0000-4000-8000-{number:012x}", self.id(number))
    }

    pub fn transcript(&self, number: usize) -> PathBuf {
        let folder = self.cwd(number).to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.claude.join("projects").join(folder).join(self.conversation(number) + ".jsonl")
    }

    fn project(&self, number: usize) -> &PathBuf {
        &self.projects[number / 2 / TASKS_AN_ORDER as usize % self.projects.len()]
    }

    fn cwd(&self, number: usize) -> PathBuf {
        match number % 2 {
            0 => self.project(number).clone(),
            _ => self.state.join(format!("worktrees/old/t{}", number / 2 + 1)),
        }
    }

    /// That far through its life.
    fn time(&self, number: usize, part: f64) -> Timestamp {
        self.now - SPAN - LIFE + SPAN.mul_f64(number as f64 / self.scale.ended as f64) + LIFE.mul_f64(part)
    }

    /// Of its history, and of its transcript.
    fn bytes(&self, number: usize) -> usize {
        (WEIGHTS[number % WEIGHTS.len()] * 5e5 * self.scale.megabytes as f64 / self.scale.ended as f64)
            as usize
    }

    pub(super) fn store(&self) -> Result<()> {
        let store = Store::open(&protocol::Paths::under(self.state.clone()).store())?;
        let outputs =
            [coloured_lines(20_000), Stream::ClaudeInline.bytes(2 << 20)?].map(|it| through_pty(&it));
        let numbers = Vec::from_iter(0..self.scale.ended);
        for some in numbers.chunks(500) {
            wait::check_signals()?;
            store.write(|changes| {
                some.iter().try_for_each(|&number| {
                    let mut rng = Rng::with_seed(number as u64);
                    let mut session = self.session(number, &mut rng);
                    if number % 2 == 1 {
                        self.store_work(changes, number, &mut session)?;
                    }
                    changes.put(SESSIONS, session.id.0, &session)?;
                    self.store_doings(changes, number, &session, &mut rng)?;
                    self.store_history(changes, number, &outputs[number / 2 % 2], &mut rng)
                })
            })?;
        }
        Ok(store.write(|changes| changes.put(LAST_REQUEST, 0, &(self.requests() as u64)))?)
    }

    fn session(&self, number: usize, rng: &mut Rng) -> Session {
        let repo = self.project(number).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (start, end, cwd) = (self.time(number, 0.0), self.time(number, 1.0), self.cwd(number));
        let launch = json!({"program": "claude", "args": ["claude"], "cwd": cwd, "env": [], "umask": 18, "nice": 0,
            "limits": vec![(u64::MAX, u64::MAX); 16]});
        let mut session = Session {
            cwd: cwd.to_string_lossy().into_owned(),
            command: "claude".into(),
            state: State::Exited,
            state_since: end,
            run: 1,
            recipe: serde_json::from_value(json!({"launch": launch, "command_words": 1, "size": [40, 120]}))
                .ok(),
            repo: Some(repo.clone()),
            ..Session::new(self.id(number), format!("{repo}-{}", number + 1), Kind::Claude, start)
        };
        let report = Report {
            conversation: self.conversation(number),
            transcript: self.transcript(number).to_string_lossy().into_owned(),
            opening: Some(Opening::Fresh),
            ..Report::default()
        };
        let last = Report {
            opening: None,
            doing: Some(words(rng, 30)),
            model: Some("claude-opus".into()),
            permission_mode: Some("default".into()),
            context_percent: Some(40.0),
            version: Some(VERSION.into()),
            total_usd: Some(rng.f64() * 4.0),
            ..report.clone()
        };
        if let Some(agent) = &mut session.agent {
            agent.take(start, protocol::local(start).date(), &report);
            agent.take(end, protocol::local(end).date(), &last);
            (agent.conversations[0].prompted, agent.worked_at) = (true, Some(end));
            agent.conversations[0].tokens =
                Tokens { input: 900, output: 8000, cache_read: 900_000, cache_write: 50_000 };
            let (top, branch) = (session.cwd.clone(), Some("main".into()));
            agent.checkout = Some(Checkout { top, branch, files: 3, added: 120, removed: 14 });
        }
        session.end(Some(0), end);
        session
    }

    /// A writer's task and change, and with the first of ten their order.
    fn store_work(&self, changes: &Changes, number: usize, session: &mut Session) -> store::Result<()> {
        let (id, repo, at) = (number as u64 / 2 + 1, self.project(number), self.time(number, 1.0));
        let (task, commit) = (finished_task(id, repo), format!("{id:040x}"));
        let (branch, target) = (format!("fm/t{id}"), format!("fm/w{}", task.order.0));
        let task = Task {
            session: Some(session.id),
            worktree: Some(Worktree {
                path: self.cwd(number),
                branch: branch.clone(),
                repo: repo.clone(),
                port: 20_000,
            }),
            change: Some((ChangeId(id), ChangeState::Merged)),
            created_at: session.started_at,
            state_since: at,
            ..task
        };
        session.post = Some(task.post());
        let states =
            [ChangeState::Reviewing, ChangeState::Queued, ChangeState::Checking, ChangeState::Merged];
        let change = Change {
            order: Some(task.order),
            source: train::Source::Task(task.id),
            state: ChangeState::Merged,
            merged_as: Some(commit.clone()),
            history: states.map(|to| train::Step { at, by: Mover::Deckd, to, note: to.word().into() }).into(),
            ..Change::new(ChangeId(id), repo.clone(), &branch, &commit, &target, at)
        };
        changes.put(TASKS, id, &task)?;
        changes.put(CHANGES, id, &change)?;
        if id % TASKS_AN_ORDER != 1 {
            return Ok(());
        }
        let (notes, pull, delivery, merged) = Default::default();
        let cut = Cut {
            repo: repo.clone(),
            branch: target,
            base: "main".into(),
            commit,
            notes,
            pull,
            delivery,
            merged,
        };
        let order @ OrderId(key) = task.order;
        let record = Order {
            brief: brief(0),
            cuts: vec![cut],
            closed: Some((at, "done".into())),
            ..Order::new(order, repo.clone(), format!("Old order {key}"), at)
        };
        let mut account = Account::new(Scope::Order(order));
        account.book(protocol::local(at).date(), 20.0, Tokens::default());
        changes.put(ORDERS, key, &record)?;
        changes.put(ACCOUNTS, key << 2 | 3, &account)
    }

    /// Its events, answered requests and messages.
    fn store_doings(
        &self,
        changes: &Changes,
        number: usize,
        session: &Session,
        rng: &mut Rng,
    ) -> store::Result<()> {
        let (start, life) = (session.started_at, LIFE.as_nanos() as i64);
        let moment = |rng: &mut Rng| start + SignedDuration::from_nanos(rng.i64(0..life));
        for index in 0..self.scale.events / self.scale.ended {
            let name = ["PreToolUse", "PostToolUse"][index % 2].into();
            let event = Event {
                at: moment(rng),
                session: session.id,
                kind: Source::Hook,
                name,
                detail: words(rng, 6),
            };
            changes.put(EVENTS, Event::key_at(event.at), &event)?;
        }
        // Masking a summary is slow in a debug build.
        let mut row =
            audit::Row::new(start, Action::Allow, By::Person, &words(rng, 6)).in_session(Some(session));
        for id in (1..=REQUESTS_A_SESSION).map(|it| number * REQUESTS_A_SESSION + it) {
            (row.at, row.request, row.tool) = (moment(rng), Some(RequestId(id as u64)), Some("Bash".into()));
            changes.put(AUDIT, Event::key_at(row.at), &row)?;
        }
        for id in (1..=MESSAGES_A_SESSION).map(|it| (number * MESSAGES_A_SESSION + it) as u64) {
            let message = Message::new(session.id, words(rng, 30), Form::Text, moment(rng));
            changes.put(
                MESSAGES,
                id,
                &Message { id: MessageId(id), delivery: Delivery::Delivered, ..message },
            )?;
        }
        Ok(())
    }

    fn store_history(
        &self,
        changes: &Changes,
        number: usize,
        output: &[u8],
        rng: &mut Rng,
    ) -> store::Result<()> {
        let head = br#"{"checkpoint_size":[40,120],"size":[40,120]}"#;
        let header = [&(head.len() as u32).to_le_bytes()[..], head, &[0; 4]].concat();
        let (bytes, at) = (self.bytes(number), self.time(number, 1.0).as_second());
        (0..bytes.div_ceil(BLOCK_BYTES)).try_for_each(|block| {
            let part = &output[rng.usize(..output.len() - BLOCK_BYTES)..]
                [..BLOCK_BYTES.min(bytes - block * BLOCK_BYTES)];
            changes.add_block(self.id(number).0, block as u64, at, header.as_slice().chain(part))
        })
    }

    pub(super) fn write_transcripts(&self) -> Result<()> {
        let mut rng = Rng::with_seed(0x6865);
        let turns =
            Vec::from_iter((0..60).map(|_| Vec::from_iter(turn(&mut rng, "").split(NOW).map(String::from))));
        for number in 0..self.scale.ended {
            wait::check_signals()?;
            let (path, end, mut rng) =
                (self.transcript(number), self.time(number, 1.0), Rng::with_seed(number as u64));
            path.parent().map(std::fs::create_dir_all).transpose()?;
            let (mut file, stamp) =
                (BufWriter::with_capacity(256 << 10, File::create(path)?), format!("{end:.3}"));
            let mut written = 0;
            while written < self.bytes(number) {
                let turn = turns[rng.usize(..turns.len())].join(&stamp);
                file.write_all(turn.as_bytes())?;
                written += turn.len();
            }
            file.into_inner()?.set_modified(UNIX_EPOCH + Duration::from_secs(end.as_second() as u64))?;
        }
        Ok(())
    }
}

fn through_pty(written: &[u8]) -> Vec<u8> {
    Vec::from_iter(written.split(|&byte| byte == b'\n')).join(&b"\r\n"[..])
}

fn words(rng: &mut Rng, count: usize) -> String {
    Vec::from_iter((0..count).map(|_| WORDS[rng.usize(..WORDS.len())])).join(" ")
}
