//! Automations, budgets and usage limits, on the board.

use fleet::agent::Tokens;
use fleet::automation::{AutomationId, Charter, Outcome, RunId};
use fleet::budget::{Period, Raise};
use fleet::request::Kind;
use fleet::team::{Gate, Order, OrderId};
use fleet::usage::Standing;
use protocol::Waiting;
use protocol::automation::{Row, RunRow};
use protocol::watch::Update;
use serde_json::json;

use super::fleet::{self as of, ago};
use super::output;
use super::rig::Rig;
use super::team::{self, SHOP};
use crate::tui::app::Event;

fn run(id: u64, outcome: Outcome, order: Option<u64>, note: &str) -> RunRow {
    let started_at = ago((5 - id as i64) * 86_400 - 52_200);
    RunRow {
        id: RunId(id),
        automation: AutomationId(1),
        revision: 2,
        trigger: "schedule".into(),
        cause: Some(started_at.to_string()),
        outcome,
        note: note.into(),
        order: order.map(OrderId),
        started_at,
        ended_at: (outcome != Outcome::Running).then_some(started_at),
        duration_secs: 754,
        tokens: Tokens { input: 1200, output: 8400, cache_read: 910_000, cache_write: 52_000 },
        cost_usd: 1.42,
    }
}

fn row(id: u64, name: &str, state: &str, last_run: Option<RunRow>) -> Row {
    Row {
        id: AutomationId(id),
        name: name.into(),
        state: state.into(),
        next_run_at: (state == "active").then(|| ago(-52_200)),
        project: SHOP.into(),
        revision: 2,
        schedule: Some("At 06:00 (UTC)".into()),
        cron: Some("0 6 * * *".into()),
        tz: "UTC".into(),
        why: None,
        last_run,
        abandoned: 0,
        spent_today_usd: 1.42,
        spent_month_usd: 17.8,
        daily_usd: 5.0,
        monthly_usd: 50.0,
    }
}

/// What a listing of automations or budgets prints.
pub fn listing(command: &str) -> Option<String> {
    let runs = [
        run(1, Outcome::Done, Some(1), "Four crates are updated, and the tests pass."),
        run(2, Outcome::Failed, Some(2), "The guide does not build."),
        run(3, Outcome::Missed, None, "deckd was not running"),
        run(4, Outcome::Running, Some(3), ""),
    ];
    let budget = |scope, name, period, spent, limit, state| json!({"scope": scope, "name": name, "period": period, "spent_usd": spent, "limit_usd": limit, "state": state});
    let rows = match command.split(' ').collect::<Vec<_>>()[..] {
        ["auto", "show", ..] => {
            return Some("name = 'deps'\nprompt = 'Update the dependencies that are safe to.'\n".into());
        }
        ["auto", "ls", ..] => json!([
            row(1, "deps", "active", Some(runs[3].clone())),
            row(2, "old import", "killed", Some(runs[0].clone())),
            Row {
                why: Some("its daily budget is used up".into()),
                spent_today_usd: 5.12,
                abandoned: 1,
                ..row(3, "triage the issues", "active", Some(runs[1].clone()))
            },
            Row { schedule: None, spent_today_usd: 0.0, ..row(4, "check the guide", "paused", None) },
        ]),
        ["auto", "runs", "A4", ..] => json!([]),
        ["auto", "runs", ..] => json!(runs),
        ["auto", "hook", ..] => {
            json!([{"id": "H1", "automation": "A1", "url": "http://127.0.0.1:7420/hooks/H1",
            "scheme": "github", "events": ["push"], "last_at": ago(900)}])
        }
        ["budget", ..] => json!([
            budget("all", "all", "day", 16.5, 20.0, "near"),
            budget("all", "all", "month", 88.1, 400.0, "ok"),
            budget("project", "shop", "day", 9.25, 15.0, "ok"),
            budget("project", "api", "breaker", 2.1, 0.0, "held"),
            budget("automation", "triage the issues", "day", 5.12, 5.0, "held"),
            budget("order", "W3", "total", 5.47, 12.5, "ok"),
        ]),
        _ => return None,
    };
    Some(rows.to_string())
}

pub fn rig(width: u16, height: u16) -> Rig {
    let mut rig = team::rig(width, height);
    rig.press("B").finish();
    rig
}

/// On a subscription, with a general budget, and held.
pub fn limited(rig: &mut Rig) -> &mut Rig {
    let (until, why) = (ago(-5400), "the usage limit is reached".into());
    let usage = Standing { held: Some((why, until)), five_hour: Some((81.0, until)), is_subscription: true };
    rig.app.model.settings.budget.daily_usd = 20.0;
    rig.update(Update { usage: Some(usage), ..Update::default() }).finish()
}

pub fn chartered(rig: &mut Rig) -> &mut Rig {
    let charter = Charter { automation: AutomationId(3), run: RunId(4), terms: Default::default() };
    let order =
        Order { charter: Some(charter.into()), gate: Gate::Needed, plan: None, ..team::order(3, "triage") };
    rig.update(Update { orders: vec![order], ..Update::default() })
}

pub fn raise(id: u64, session: u64) -> Waiting {
    let raise = Raise { period: Some(Period::Day), limit_usd: 15.0, ..Raise::default() };
    let body = "the daily budget of $15.00 for the project shop is used up; allow $7.50 more?";
    of::other(id, session, Kind::Budget(raise.into()), body, &[])
}

fn news(rig: &mut Rig) -> &mut Rig {
    rig.update(Update { has_new_automations: true, ..Update::default() })
}

fn count(rig: &Rig, start: &str) -> usize {
    rig.commands.iter().filter(|it| it.starts_with(start)).count()
}

#[test]
fn each_key_is_a_command_on_the_automation() {
    for (keys, command) in [
        ("f", "auto run A1"),
        ("Enter j f", "auto run A1"),
        ("e", "auto edit A1"),
        ("j p", "auto pause A3"),
        ("j j P", "auto resume A4"),
        ("r h i Enter", "auto send A1 -"),
        ("x y", "auto kill A1"),
        ("G X y", "auto rm A2"),
        ("/ t r i Enter f", "auto run A3"),
        ("Enter G Enter", "orders W1"),
        ("n - a Enter b Enter", "auto add --prompt - --repo=/home/ada/code/shop -- -a"),
        ("n a Tab b Tab @ d a i l y Tab C-u Enter", "auto add --prompt - --cron=@daily -- a"),
    ] {
        let mut rig = rig(100, 30);
        keys.split(' ').for_each(|key| _ = rig.finish().press(key));
        assert_eq!(count(&rig, command), 1, "{keys}: {:?}", rig.commands);
    }
    for (keys, words) in [
        ("P", "deps is active"),
        ("G f", "old import is killed"),
        ("3 x", "no automation is selected"),
        ("Enter j Enter", "select a run that opened an order"),
        ("Enter Enter", "W3 Rate limits"),
        ("n Enter", "it needs a name"),
        ("x Enter n X Enter n", "A1 deps"),
    ] {
        let mut rig = rig(100, 30);
        keys.split(' ').for_each(|key| _ = rig.finish().press(key));
        rig.see(words);
        assert!(
            ["auto run ", "auto resume", "auto kill", "auto rm", "auto add"]
                .iter()
                .all(|it| count(&rig, it) == 0)
        );
    }
}

#[test]
fn a_form_that_is_refused_keeps_its_text_and_one_that_is_taken_is_selected() {
    let mut rig = rig(100, 30);
    rig.press("n a Tab").paste("Sweep up").press("Enter").fail("the name is taken").see("Sweep up");
    let print =
        |it: &str| output::printed(if it.starts_with("auto add") { "A4\n".into() } else { output::of(it) });
    rig.press("Enter").finish_with(print).see("A4 check the guide");
    assert_eq!(rig.inputs, ["Sweep up"; 2]);
}

#[test]
fn it_is_listed_again_only_on_news_and_once_for_a_burst() {
    let mut rig = rig(100, 30);
    rig.wait(3_600_000).change_card(4, |it| it.doing = "Reading".into()).press("j k").finish();
    assert_eq!((count(&rig, "auto ls"), count(&rig, "budget")), (1, 0));
    (0..100).for_each(|_| _ = news(&mut rig));
    assert_eq!(count(&rig, "auto ls"), 2);
    assert_eq!(count(rig.finish(), "auto ls"), 3);
    // News may have been lost with the connection.
    rig.take(Event::Lost("gone".into())).update(team::all()).finish();
    assert_eq!(count(&rig, "auto ls"), 4);
    assert_eq!(count(news(rig.press("q")).finish(), "auto ls"), 4);
}

#[test]
fn moving_through_a_thousand_asks_only_for_where_it_stops() {
    let all = json!((1..=1000).map(|id| row(id, &format!("job-{id}"), "active", None)).collect::<Vec<_>>());
    let print =
        |it: &str| output::printed(if it.starts_with("auto ls") { all.to_string() } else { output::of(it) });
    let mut rig = team::rig(100, 30);
    rig.press("B").finish_with(print).commands.clear();
    (0..50).for_each(|_| _ = rig.press("j"));
    rig.press("G").finish_with(print).see("A1000 job-1000").see("Update the dependencies");
    let asked: Vec<_> = rig.commands.iter().filter(|it| it.starts_with("auto show")).collect();
    assert_eq!(asked, ["auto show A2 --toml", "auto show A1000 --toml"]);
}

#[test]
fn an_order_leads_to_its_automation() {
    chartered(&mut team::rig(100, 30)).see("auto A3").press("B").finish().see("A3 triage the issues");
}

#[test]
fn a_hold_is_lifted_after_a_question_and_a_limit_goes_at_its_reset() {
    let mut rig = team::rig(120, 30);
    rig.press("J").see("no usage limit holds");
    limited(&mut rig).see("5h limit 81% · agents $16.50 of $20 today (a measure)").see("held until 17:00");
    assert_eq!(count(rig.press("J Enter"), "usage resume"), 0);
    assert_eq!(count(rig.press("y"), "usage resume"), 1);
    assert!(!rig.wait(5_400_000).shows("5h"));
}

#[test]
fn a_budget_is_raised_or_left() {
    for (keys, answer) in [("a", "allow Q9"), ("d", "deny Q9"), ("r 2 0 Enter", "answer Q9 -- 20")] {
        let mut rig = Rig::busy(100, 30);
        assert_eq!(rig.change_inbox(|all| all[0] = raise(9, 1)).wait(1000).press(keys).answers(), [answer]);
    }
}
