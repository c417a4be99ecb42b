//! The views that are only text.

use std::collections::HashMap;

use fleet::actions::{self, Definition};
use fleet::audit::{self, Row};
use fleet::card::Card;
use fleet::event::{Event, Source};
use fleet::team::OrderId;
use fleet::text::one_line;
use fleet::{Kind, SessionId};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::pager::Pager;
use crate::tui::hosts::{session_name, tag_of_row};
use crate::tui::model::Model;
use crate::tui::parts::text::{HANG, Lines, padded, plain};
use crate::tui::parts::{keys, look};
use crate::tui::view::{Job, Printed};

const AUDIT_ROWS: usize = 4000;

/// Shows a time, with the day unless that is today.
fn clock(model: &Model) -> impl Fn(Timestamp) -> Span<'static> + Send + Sync + use<> {
    let (zone, today) = (model.zone.clone().unwrap_or(TimeZone::UTC), model.local(model.now).date());
    move |at| {
        let local = zone.to_datetime(at);
        local
            .strftime(if local.date() == today { "%H:%M:%S     " } else { "%m-%d %H:%M  " })
            .to_string()
            .dim()
    }
}

fn words(value: &Value) -> String {
    one_line(value.as_str().unwrap_or_default())
}

pub fn help(model: &Model) -> Pager {
    let entry = |keys: String, help: &str| {
        Line::from(vec![padded(&format!(" {keys} "), 14).bold(), HANG, help.to_owned().into()])
    };
    let heading = |words: &'static str| [Line::default(), Line::styled(words, look::ACCENT.bold())];
    let mut lines = Vec::new();
    for group in actions::ALL.chunk_by(|a, b| a.group == b.group) {
        lines.extend(heading(group[0].group));
        for Definition { action, name, help, .. } in group {
            let keys: Vec<String> = model.settings.board_keys.keys(*action).map(keys::shown).collect();
            lines.push(entry(keys.join(" "), help) + format!(" ({name})").dim());
        }
        lines.extend((group[0].group == "Answering").then(|| entry("1-9".into(), "Pick an option")));
    }
    let prefix = keys::shown(&model.settings.prefix.to_string());
    lines.extend(heading("While typing into a session"));
    let typing = [
        ("d", "Come back to the board"),
        ("n", "Go to the next session that needs you"),
        ("h", "Beside the list: read its history"),
    ];
    lines.extend(typing.map(|(key, help)| entry(format!("{prefix} {key}"), help)));
    let rebinding = "The board.keys setting changes keys, by the names in brackets.";
    lines.extend([Line::default(), rebinding.dim().into()]);
    Pager::of_lines("Help", lines.split_off(1)).index()
}

pub fn history(card: &Card) -> Pager {
    let is_program = card.kind == Kind::Program;
    let render = move |printed: Printed| {
        let style = |line: &Line| match line.spans.first().map_or("", |it| &it.content) {
            _ if is_program => Style::new(),
            text if text.starts_with("  →") => look::DIM,
            text if text.starts_with(' ') => Style::new(),
            _ => look::ACCENT.bold(),
        };
        Ok(plain(&printed.text()?, Style::new())
            .into_iter()
            .map(|line| {
                let style = style(&line);
                line.patch_style(style)
            })
            .collect())
    };
    let job = Job::on(if is_program { "logs" } else { "transcript" }, card.id);
    let nothing = ("Nothing yet", "What is said or printed in this session shows here.");
    Pager::of_command(format!("History of {}", session_name(card)), job, render).log(Some(card.id), nothing)
}

pub fn explain(card: &Card) -> Pager {
    let render = |printed: Printed| Ok(plain(&printed.text()?, Style::new()));
    Pager::of_command(format!("About {}", session_name(card)), Job::on("explain", card.id), render)
}

/// For one that closed before the board connected.
pub fn order(id: OrderId) -> Pager {
    let render = |printed: Printed| Ok(plain(&printed.text()?, Style::new()));
    Pager::of_command(format!("Order {id}"), Job::new(["orders", &id.to_string()]), render)
}

fn event_spans(event: &Event) -> [Span<'static>; 3] {
    let (name, style) = match (event.kind, &*event.name) {
        (Source::State, "needs_approval" | "asked_you" | "no_activity") => {
            (event.name.clone(), look::WARN.bold())
        }
        (Source::State, "failed" | "limited") => (event.name.clone(), look::BAD.bold()),
        (Source::State, _) => (event.name.clone(), Style::new().bold()),
        (Source::Hook, _) => (one_line(&event.name), look::DIM),
        (Source::Message, name) => (format!("message {name}"), look::ACCENT),
        (Source::Request, name) => (format!("request {name}"), look::ASK),
    };
    [Span::styled(padded(&name.replace('_', " "), 18) + " ", style), HANG, one_line(&event.detail).into()]
}

pub fn timeline(card: &Card, model: &Model) -> Pager {
    let clock = clock(model);
    let render = move |printed: Printed| {
        // Those that follow each tool call say nothing new.
        let events = printed
            .json::<Vec<Event>>()?
            .into_iter()
            .filter(|it| !matches!(&*it.name, "PostToolUse" | "PostToolBatch"));
        Ok(events.map(|it| [clock(it.at)].into_iter().chain(event_spans(&it)).collect()).collect())
    };
    let nothing =
        ("Nothing yet", "Each change of state, tool call, message and request of this session shows here.");
    let title = format!("Timeline of {}", session_name(card));
    Pager::of_command(title, Job::on("events --json --limit 5000", card.id), render)
        .log(Some(card.id), nothing)
}

pub fn meanwhile(model: &Model) -> Pager {
    let (clock, since) =
        (clock(model), model.away_since.unwrap_or(model.now - SignedDuration::from_hours(1)));
    let names: HashMap<SessionId, String> =
        model.cards.values().map(|it| (it.id, session_name(it))).collect();
    // Of a host, only the present state of each session is known.
    let elsewhere = model.cards.values().filter(|it| !it.id.host().is_local()).map(|it| Event {
        at: it.state_since,
        session: it.id,
        kind: Source::State,
        name: it.state.word().into(),
        detail: it.doing.clone(),
    });
    let elsewhere: Vec<Event> = elsewhere.collect();
    let render = move |printed: Printed| {
        let is_news = |it: &Event| match it.kind {
            Source::State => !matches!(&*it.name, "starting" | "running") && !it.detail.is_empty(),
            Source::Message => it.name == "failed",
            Source::Request => matches!(&*it.name, "missed" | "expired"),
            Source::Hook => false,
        };
        let line = |it: Event| {
            let name = names.get(&it.session).cloned().unwrap_or(it.session.to_string());
            let [what, hang, detail] = event_spans(&it);
            Line::from(vec![clock(it.at), what, hang, format!("{name}  ").bold(), detail])
        };
        let mut events = printed.json::<Vec<Event>>()?;
        events.extend(elsewhere.iter().cloned());
        events.sort_by_key(|it| it.at);
        Ok(events.into_iter().filter(|it| it.at > since && is_news(it)).map(line).collect())
    };
    let title = format!("Since {}", model.local(since).strftime("%a %H:%M"));
    let nothing = ("Nothing has happened", "Sessions that finish, fail or ask while you are away show here.");
    let job = Job::new(["events", "--json", "--limit", "50000", "--since", &since.to_string()]);
    Pager::of_command(title, job, render).log(None, nothing)
}

pub fn audit(model: &Model) -> Pager {
    let clock = clock(model);
    let line = move |it: Row| {
        use audit::Action::*;
        let style = match it.action {
            Allow | Answer => look::GOOD,
            Ran => look::ACCENT,
            Deny | Interrupted | NotRun | SecretRemoved => look::WARN,
            Refused | Missed | TiersRejected | TimedOut | Unknown => look::BAD,
            _ => Style::new(),
        };
        let facts = [
            it.request.map(|id| id.to_string()),
            it.tier.map(|it| it.word().into()),
            it.repo.as_deref().map(one_line),
        ];
        let facts = facts
            .into_iter()
            .chain([Some(format!("by {}", it.by.word())), it.via.map(|it| format!("via {}", it.word()))]);
        let facts: Vec<String> =
            facts.chain([Some(one_line(it.detail()))]).flatten().filter(|it| !it.is_empty()).collect();
        let action = Span::styled(padded(&it.action.word().replace('_', " "), 10) + " ", style);
        Line::from(vec![
            clock(it.at),
            action,
            HANG,
            one_line(it.summary()).into(),
            format!("  {}", facts.join(" · ")).dim(),
        ])
    };
    let render = move |printed: Printed| {
        let rows = printed.json::<Vec<Row>>()?;
        let rest = (rows.len() == AUDIT_ROWS).then(|| plain("`fm audit` has what came before.", look::WARN));
        Ok(rest.into_iter().flatten().chain(rows.into_iter().map(&line)).collect())
    };
    let nothing =
        ("Nothing has been answered yet", "Every answer, refusal, miss and change of rules shows here.");
    Pager::of_command(
        "Audit".into(),
        Job::new(["audit", "--json", "--limit", &AUDIT_ROWS.to_string()]),
        render,
    )
    .log(None, nothing)
}

pub fn doctor() -> Pager {
    let render = |printed: Printed| {
        let mut findings: Vec<Value> = printed.json()?;
        findings.sort_by_key(|it| (it["level"] != "problem", it["level"] != "advice"));
        let lines = |it: &Value| {
            let (sign, style) = match it["level"].as_str() {
                Some("problem") => ("✗", look::BAD),
                Some("advice") => ("!", look::WARN),
                _ => ("✓", look::GOOD),
            };
            let check = Span::styled(format!("{sign} {:<9} ", words(&it["check"])), style);
            let fix = it["fix"].is_string().then(|| {
                Line::from(vec!["            ".into(), HANG, "Fix: ".bold(), words(&it["fix"]).into()])
            });
            [Line::from(vec![check, HANG, words(&it["summary"]).into()])].into_iter().chain(fix)
        };
        Ok(findings.iter().flat_map(lines).collect())
    };
    Pager::of_command("Doctor".into(), Job::new(["doctor", "--json"]), render)
}

pub fn search(text: &str, model: &Model) -> Pager {
    let clock = clock(model);
    let hit = move |it: &Value| -> Lines {
        let at = it["at"].as_str().and_then(|at| at.parse().ok()).map(&clock).unwrap_or_default();
        let place = if it["name"].is_string() {
            words(&it["name"])
        } else {
            words(&it["conversation"]).chars().take(8).collect()
        };
        vec![
            Line::from(vec![
                at,
                place.bold(),
                tag_of_row(it).into(),
                format!("  {}", words(&it["who"])).dim(),
            ]),
            format!("  {}", words(&it["snippet"])).into(),
        ]
    };
    let render = move |printed: Printed| Ok(printed.json::<Vec<Value>>()?.iter().flat_map(&hit).collect());
    let nothing = ("Not found", "This searched every conversation, and every session's history.");
    Pager::of_command(
        format!("Search: {}", one_line(text)),
        Job::new(["search", "--json", "--", text]),
        render,
    )
    .log(None, nothing)
}
