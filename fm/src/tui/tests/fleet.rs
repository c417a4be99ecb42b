//! A fleet on an ordinary afternoon.

use fleet::agent::Checkout;
use fleet::card::Card;
use fleet::request::{self, Call, Content, Format, Request, RequestId};
use fleet::tier::{Tier, Verdict};
use fleet::{Kind, Session, SessionId, State};
use jiff::{SignedDuration, Timestamp};
use protocol::Waiting;
use protocol::watch::{Screen, Update};
use serde_json::{Value, json};
use terminal::{Size, Terminal};

pub fn ago(seconds: i64) -> Timestamp {
    "2026-03-12T15:30:00Z".parse::<Timestamp>().unwrap() - SignedDuration::from_secs(seconds)
}

pub fn card(id: u64, name: &str, (repo, branch): (&str, &str), state: State, age: i64, doing: &str) -> Card {
    let (cwd, usd) = (format!("/home/ada/code/{repo}"), (id * 37 % 290) as f64 / 100.0);
    let (files, added, removed) = if matches!(id, 1 | 4 | 5) { (4, 120, 31) } else { (0, 0, 0) };
    let session = Session::new(SessionId(id), name.into(), Kind::Claude, ago(9000 - id as i64));
    Card {
        repo: Some(repo.into()),
        checkout: Some(Checkout { top: cwd.clone(), branch: Some(branch.into()), files, added, removed }),
        cwd,
        doing: doing.into(),
        state,
        state_since: ago(age),
        pid: (!matches!(state, State::Parked | State::Exited)).then_some(100 + id as u32),
        cost_usd: Some(usd),
        last_spend: Some((jiff::civil::date(2026, 3, 12), usd)),
        is_unseen: state == State::Done,
        ..Card::of(&session, 0)
    }
}

pub fn cards() -> Vec<Card> {
    use State::*;
    let long = "migrate-the-billing-service-to-the-new-queue";
    let program = card(8, "dev-server", ("site", "main"), Running, 7300, "npm run dev");
    vec![
        card(1, "fix-login", ("shop", "fm/fix-login"), NeedsApproval, 130, "Bash rm -rf dist"),
        card(2, "schema", ("api", "main"), AskedYou, 41, "Which database?"),
        card(3, "unit-tests", ("api", "flaky-ci"), NeedsApproval, 11, "Bash cargo test"),
        card(4, "docs-pass", ("site", "fm/docs-pass"), Done, 600, "I rewrote the guide and fixed 12 links."),
        card(5, "limiter", ("shop", "feat/rate-limits"), Running, 200, "Bash cargo test -p limiter"),
        card(6, "日本語の翻訳", ("site", "i18n"), Running, 20, "Edit 設定ページの説明を翻訳しています 🌏"),
        card(7, long, ("billing", "main"), Idle, 4000, "Ready when you are."),
        Card { kind: Kind::Program, checkout: None, cost_usd: None, last_spend: None, ..program },
        card(9, "old-spike", ("shop", "spike"), Parked, 90_000, "The cache halves the time."),
        Card { exit_code: Some(1), ..card(10, "bump-deps", ("api", "deps"), Exited, 5000, "It has ended.") },
    ]
}

pub fn waiting(id: u64, session: u64, content: Content, verdict: Verdict, options: &[&str]) -> Waiting {
    let card = cards().into_iter().find(|it| it.id.0 == session).unwrap();
    let request = Request {
        id: RequestId(id),
        session: card.id,
        opened_at: card.state_since,
        content,
        verdict,
        call: None,
        options: options.iter().map(|&it| it.into()).collect(),
        miss: None,
    };
    Waiting { request, name: card.name, repo: card.repo }
}

pub fn call(id: u64, session: u64, tool: &str, input: Value, (tier, why): (Tier, &str)) -> Waiting {
    let (cwd, (nonce, agent, name)) = ("/home/ada/code/shop".into(), Default::default());
    let call = Call { nonce, tool: tool.into(), input, cwd, agent, name };
    let content = claude::asking::content(&call, None);
    let options = match content.kind {
        request::Kind::Plan => {
            ["Yes, and use auto mode", "Yes, manually approve edits", "Tell Claude what to change"]
        }
        _ => ["Yes", "Yes, and don’t ask again for this in shop", "No"],
    };
    let verdict = content.kind.verdict().unwrap_or(Verdict { tier, why: why.into() });
    let mut waiting = waiting(id, session, content, verdict, &options);
    waiting.request.call = Some(call);
    waiting
}

pub fn destructive(id: u64, session: u64, command: &str) -> Waiting {
    let input = json!({"command": command, "description": "Rebuild from a clean folder"});
    call(id, session, "Bash", input, (Tier::Destructive, "rm deletes files: dist"))
}

pub fn safe(id: u64, session: u64, command: &str) -> Waiting {
    call(id, session, "Bash", json!({"command": command}), (Tier::Safe, "it runs the project's tests"))
}

pub fn long_script() -> String {
    (1..=40).map(|it| format!("rm -rf build/stage-{it}\n")).collect::<String>() + "echo the end"
}

pub fn questions(id: u64, session: u64, count: usize) -> Waiting {
    let option = |label, description| json!({"label": label, "description": description});
    let all = [
        json!({"question": "Which database should the orders go in?", "header": "Database", "options": [
            option("Postgres", "Already runs in production, and has the backups"),
            option("SQLite", "One file, and no server"),
        ]}),
        json!({"question": "What should be tested?", "header": "Tests", "multiSelect": true, "options": [
            option("Migrations", "Up and down"), option("Queries", ""), option("負荷", "Under load"),
        ]}),
    ];
    call(id, session, "AskUserQuestion", json!({"questions": all[..count]}), (Tier::Safe, ""))
}

pub fn edit(id: u64, session: u64) -> Waiting {
    let input = json!({
        "file_path": "/home/ada/code/shop/src/login.rs",
        "old_string": "let user = find(name);\nif user.password == given {\n    open(user)\n}",
        "new_string": "let user = find(name);\nif verify(&user.password_hash, given, Cost::default()) {\n    open(user)\n}",
    });
    call(id, session, "Edit", input, (Tier::Caution, "it changes a file in the project"))
}

pub fn plan(id: u64, session: u64) -> Waiting {
    let plan = "# Hash the passwords\n\n1. Add a `password_hash` column, and fill it as each person next logs in\n\
                2. **Drop** the old column\n   - after 30 days\n\n```sh\ncargo test -p login\n```";
    call(id, session, "ExitPlanMode", json!({"plan": plan}), (Tier::Caution, ""))
}

/// One that no tool call is behind.
pub fn other(id: u64, session: u64, kind: request::Kind, body: &str, options: &[&str]) -> Waiting {
    let (summary, verdict) = (body.lines().next().unwrap().into(), kind.verdict().unwrap());
    let content = Content { kind, summary, body: body.into(), format: Format::Text, notes: Vec::new() };
    waiting(id, session, content, verdict, options)
}

pub fn rule_offer(id: u64) -> Waiting {
    let kind = request::Kind::Rule { repo: "/home/ada/code/shop".into(), command: "cargo check".into() };
    other(id, 5, kind, "Always allow Bash(cargo check)?\n\nYou have allowed this 5 times.", &[])
}

pub fn screen(text: &str) -> Screen {
    let mut terminal = Terminal::new(Size::new(24, 90));
    terminal.replay(text.replace('\n', "\r\n").as_bytes());
    Screen { picture: terminal.picture(), typists: Vec::new(), unchanged: Vec::new() }
}

pub fn screen_of(card: &Card) -> Screen {
    let rule = format!("\x1b[2m{}\x1b[m", "─".repeat(90));
    let talk = format!(
        "❯ Please see to {}\n\n\x1b[32m●\x1b[m \x1b[1mRead\x1b[m(src/login.rs)\n  └ Read 84 lines\n\n● {}\n\n",
        card.name, card.doing
    );
    screen(&match card.kind {
        Kind::Program => "\x1b[32mready\x1b[m in 412 ms\nGET / 200\nGET /missing \x1b[31m404\x1b[m\n".into(),
        _ if card.state.has_dialog() => {
            format!("{talk}{rule}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No")
        }
        _ => format!("{talk}{rule}\n❯ \n{rule}\n  \x1b[2m? for shortcuts\x1b[m\x1b[2A\x1b[3G"),
    })
}

/// The first update of a connection.
pub fn all() -> Update {
    let inbox = vec![
        destructive(1, 1, "rm -rf dist && npm run build"),
        questions(2, 2, 1),
        safe(3, 3, "cargo test --workspace"),
    ];
    let screens = cards().iter().filter(|it| it.pid.is_some()).map(|it| (it.id, screen_of(it))).collect();
    Update { cards: cards(), inbox: Some(inbox), problems: Some(Vec::new()), screens, ..Update::default() }
}
