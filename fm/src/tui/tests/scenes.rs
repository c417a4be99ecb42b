//! Every view at three widths. `INSTA_UPDATE=always cargo test -p fm --lib` writes the snapshots anew.

use fleet::SessionId;
use fleet::request::Kind;
use protocol::Waiting;
use protocol::watch::{Typist, Update, Who};

use super::fleet::{self as of, ago};
use super::rig::Rig;
use super::{automations, hosts, output, project, team, train};
use crate::tui::app::Event;
use crate::tui::view::Printed;

const LOST: &str = "cannot reach deckd; `fm doctor` says why";

fn snapshot(name: &str, start: fn(u16, u16) -> Rig, play: fn(&mut Rig) -> &mut Rig) {
    let at = |width| {
        let mut rig = start(width, 24);
        let mut rows = play(&mut rig).rows();
        rows.dedup_by(|a, b| a == b && a.chars().all(|c| " │".contains(c)));
        format!("{:═^1$}\n{2}\n", format!(" {width} "), usize::from(width), rows.join("\n"))
    };
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, [40, 80, 160].map(at).join("\n"));
    });
}

/// Gives the settings view a project's values, each with the same text.
fn of_project(rig: &mut Rig) -> &mut Rig {
    let values = format!("[{}]", [r#"{"value": "true", "default": ""}"#; 3].join(","));
    let out = |command: &str| if command.starts_with("config") { values.clone() } else { "[]".into() };
    rig.finish_with(|command| Printed { is_ok: true, out: out(command), ..Printed::default() })
}

#[test]
fn a_projects_setting_is_set_for_it_and_only_a_switch_is_toggled() {
    let mut rig = Rig::busy(100, 30);
    of_project(rig.press(",")).press("G k Enter C-u Enter");
    let command = rig.commands.last().unwrap();
    assert!(command.starts_with("config set --repo=/") && command.ends_with(" agents.deny -- "), "{command}");
}

macro_rules! scenes {
    ($start:expr; $($name:ident: $play:expr,)*) => {
        $(#[test]
        fn $name() {
            snapshot(stringify!($name), $start, $play);
        })*
    };
}

fn quiet(width: u16, height: u16) -> Rig {
    let mut rig = Rig::new(width, height);
    rig.update(Update::default()).finish();
    rig
}

/// Puts this in place of the selected session's request.
fn asks(rig: &mut Rig, waiting: Waiting) -> &mut Rig {
    rig.change_inbox(|inbox| inbox[0] = waiting).wait(1000)
}

fn two_type(rig: &mut Rig) -> &mut Rig {
    let mut screen = rig.app.model.screens[&SessionId(5)].clone();
    screen.typists =
        [Who::Board(ago(0)), Who::Terminal(ago(9))].map(|who| Typist { who, at: rig.now }).into();
    rig.update(Update { screens: vec![(SessionId(5), screen)], ..Update::default() })
}

fn away(rig: &mut Rig) -> &mut Rig {
    rig.app.model.away_since = Some(ago(1200));
    rig.wait(0)
}

fn bad_tiers(rig: &mut Rig) -> &mut Rig {
    let problem =
        "~/.config/fm/tiers.toml, line 4: there is no tier \"save\"; the last good tiers still hold";
    rig.update(Update { problems: Some(vec![problem.into()]), ..Update::default() })
}

scenes! { Rig::new;
    board_connecting: |it| it.wait(0),
}

scenes! { project::rig;
    project_board: |it| it,
    project_marks: |it| it.press("g"),
    project_order: |it| it.press("W PgDn PgDn"),
    project_checklist: |it| it.press("b").finish(),
    project_memory: |it| it.press("b 2").finish(),
    project_log: |it| it.press("b 3").finish(),
    project_decisions: |it| it.press("b 4").finish(),
    project_secret_removal: |it| it.press("b 5").finish().press("X"),
    project_skills: |it| it.press("b 6").finish(),
    project_empty: |it| it.press("b 6").print("[]"),
    navi_by_project: |it| project::with_navi(it).press("o g"),
}

scenes! { Rig::busy;
    request_budget: |it| asks(it, automations::raise(9, 1)),
    request_gated: |it| asks(it, project::gated(9, 1)),
    request_secret: |it| asks(it, project::secret(9, 1)),
    secret_field: |it| asks(it, project::secret(9, 1)).press("r").paste("one\rtwo\r"),
}

scenes! { automations::rig;
    automations: |it| it,
    automations_held: |it| automations::limited(it).press("j").finish(),
    automation_runs: |it| it.press("Enter").finish().press("j j"),
    automation_new: |it| it.press("n").paste("links").press("Tab").paste("Fix the dead links in the guide.").press("Tab").paste("0 9 * * 1-5"),
    budgets: |it| it.press("3").finish(),
    team_held: |it| automations::chartered(automations::limited(it)).press("q"),
    order_of_run: |it| automations::chartered(it).press("q W"),
}

scenes! { quiet;
    automations_empty: |it| it.press("B").print("[]"),
    board_empty: |it| it,
    grid_empty: |it| it.press("v"),
    train_empty: |it| it.press("M"),
    inbox_empty: |it| it.press("u"),
    cost_empty: |it| it.press("$").print("[]"),
    audit_empty: |it| it.press("U").print("[]"),
    meanwhile_empty: |it| it.press("w").print("[]"),
    adopt_empty: |it| it.press("O").print("[]"),
}

scenes! { team::rig;
    team: |it| it,
    team_blocked: |it| team::blocked(it).press(".").wait(1000),
    team_crowded: |it| team::crowded(it).press("o").go_to("T5-"),
    team_filtered: |it| it.press("/").paste("guide").press("Enter"),
    team_leadless: |it| team::leadless(it).press(".").wait(1000),
    order: |it| it.press("W"),
    order_task: |it| it.press("j W"),
    order_add: |it| it.press("W T").paste("Count the refusals\nAs a metric, by key."),
    order_close: |it| it.press("W C"),
    lead_new: |it| it.go_to("docs-pass").press("L").print(""),
}

scenes! { train::rig;
    train_board: |it| it.press("g"),
    train_check: |it| it.press("M g"),
    train_failed: |it| it.press("M"),
    train_red: |it| train::red(it).press("M g j j"),
    train_review: |it| train::review(it),
    train_approve: |it| train::review(it).press("a"),
    train_finish: |it| it.go_to("docs-pass").press("F").finish(),
    train_order: |it| it.go_to("lead").press("W"),
    train_deliver: |it| it.go_to("lead").press("V"),
    request_landing: |it| train::asking(it).press("u").wait(1000),
    request_setting: |it| train::asking(it).press("u j").wait(1000),
}

scenes! { Rig::busy;
    board_by_need: |it| it.go_to("limiter"),
    board_by_project: |it| it.press("o").go_to("old-spike"),
    board_filtered: |it| it.press("/").paste("site"),
    board_filtered_empty: |it| it.press("/").paste("nothing"),
    board_lost: |it| it.take(Event::Lost("connection refused".into())).wait(1000),
    banner_problem: |it| bad_tiers(it).go_to("docs-pass"),
    banner_meanwhile: |it| away(it).go_to("dev-server"),
    message_good: |it| it.go_to("limiter").press("s").finish(),
    message_bad: |it| it.go_to("limiter").press("p").fail("limiter has a turn running; stop it first, or wait for it"),
    focus_two_typists: |it| two_type(it.go_to("limiter").press("Tab")),

    request_destructive: |it| it,
    request_confirmed: |it| it.press("Space"),
    request_long: |it| asks(it, of::destructive(9, 1, &of::long_script())),
    request_safe_missed: |it| it.go_to("unit-tests").change_inbox(|all| all[2].request.miss = Some("its dialog had moved".into())),
    request_edit: |it| asks(it, of::edit(9, 1)),
    request_plan: |it| asks(it, of::plan(9, 1)),
    request_question: |it| it.go_to("schema"),
    request_dialog: |it| asks(it, of::other(9, 1, Kind::Dialog { is_known: true }, "Trust this folder?\n~/code/shop", &["Yes, I trust this folder", "No, exit"])),
    request_unknown: |it| asks(it, of::other(9, 1, Kind::Dialog { is_known: false }, "Try the new theme?", &["Sure"])),

    form_choice: |it| asks(it, of::questions(9, 1, 2)).press("r"),
    form_several: |it| asks(it, of::questions(9, 1, 2)).press("1 1 3"),
    form_review: |it| asks(it, of::questions(9, 1, 2)).press("1 1 3 Enter"),
    inbox: |it| it.change_inbox(|all| all.extend([of::edit(4, 6), of::rule_offer(5)])).press("u j"),
    inbox_rule: |it| it.change_inbox(|all| all.push(of::rule_offer(5))).press("u G"),
    grid: |it| it.go_to("limiter").press("v"),

    changes: |it| it.press("c").finish(),
    changes_binary: |it| it.press("c").finish().press("l").finish(),
    changes_large: |it| it.press("c").finish().press("l l").finish(),
    changes_comment: |it| it.press("c").finish().press("j r").paste("Why five?"),
    changes_empty: |it| it.press("c").print(""),
    changes_error: |it| it.press("c").fail("~/code/shop is no longer a git repository"),

    new_session: |it| it.press("n").finish().paste("Add a limit on logins.\nFive tries a minute, for each address."),
    new_session_repos: |it| it.press("n").finish().press("Tab"),
    new_session_error: |it| it.press("n").finish().press("BTab BTab Space Enter").fail("the branch fm/limit exists; choose another name"),
    adopt: |it| it.press("O").finish(),
    adopt_error: |it| it.press("O").fail("cannot read ~/.claude/projects: permission denied"),
    palette: |it| it.press(":"),
    palette_typed: |it| it.press(":").paste("res"),
    confirm_kill: |it| it.press("x"),
    confirm_remove: |it| it.go_to("bump-deps").press("X").finish(),
    confirm_all_safe: |it| it.change_inbox(|all| all.push(of::safe(4, 7, "git log --oneline --graph --decorate -n 20"))).press("A"),
    prompt: |it| it.go_to("limiter").press("r").paste("Please also cover IPv6."),

    help: |it| it.press("?"),
    help_searched: |it| it.press("? a l l o w"),
    history: |it| it.press("H").finish(),
    history_empty: |it| it.press("H").print(""),
    explain: |it| it.press("E").finish(),
    timeline: |it| it.press("t").finish(),
    timeline_error: |it| it.press("t").fail(LOST),
    meanwhile: |it| away(it).press("w").finish(),
    audit: |it| it.press("U").finish(),
    cost: |it| it.press("$").finish(),
    cost_error: |it| it.press("$").fail(LOST),
    settings: |it| it.press(",").finish().press("G"),
    settings_error: |it| bad_tiers(it).press(",").finish(),
    doctor: |it| it.press("D").print(&output::findings()),
    search: |it| it.press(":").paste("password").press("C-s").finish(),
    search_empty: |it| it.press(":").paste("password").press("C-s").print("[]"),
}

scenes! { hosts::rig;
    hosts_board: |rig| rig,
    hosts_by_project: |rig| rig.press("o"),
    hosts_stale: hosts::cut,
    hosts_stale_inbox: |rig| hosts::cut(rig).press("u j"),
    hosts_grid: |rig| hosts::cut(rig).press("v"),
    hosts_view: |rig| hosts::cut(rig).press("K"),
    hosts_new: |rig| rig.press("K Enter Tab").print(r#"[{"path": "/srv/shop"}]"#),
    hosts_lead: |rig| rig.press("K L").print(r#"[{"path": "/srv/shop"}]"#),
}
