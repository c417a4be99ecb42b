//! What this crate makes of the real Claude Code, as `cargo xtask record` has kept it in `fixtures/claude`.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use claude::dialog::Dialog;
use claude::hooks::{EVENTS, Hook};
use claude::outfit::Outfit;
use claude::presence::Presence;
use claude::screen::{self, Sight};
use claude::transcript::{self, Receipt, Record, Summary, Tally};
use claude::{asking, limits, status, trust};
use fleet::activity::{Failure, Need, Screen, Sign, Status, Turn};
use fleet::agent::Opening;
use fleet::request::answer::Answer;
use fleet::request::{Call, Kind, Request, RequestId};
use fleet::settings::Profile;
use fleet::team::Role;
use fleet::tier::{Tier, Verdict};
use fleet::{SessionId, Worktree};
use serde_json::Value;
use terminal::{Size, Terminal};

const ALLOW: Answer = Answer::ROUTINE;
const DENY: Answer = Answer::Deny(None);
/// Every time in a recording.
const THEN: &str = "2027-01-01T00:00:00Z";

fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/claude").join(name)).unwrap()
}

fn scene(name: &str) -> Value {
    serde_json::from_slice(&file(&format!("{name}.json"))).unwrap()
}

/// By `SCENE/MOMENT`.
fn moment(name: &str) -> Value {
    let (of, moment) = name.split_once('/').unwrap();
    scene(of).get_mut(moment).unwrap_or_else(|| panic!("{name} was not recorded")).take()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn texts(value: &Value) -> Vec<&str> {
    list(value).iter().map(|it| it.as_str().unwrap()).collect()
}

fn sight(name: &str) -> Sight {
    let rows = texts(&moment(name)["screen"]).join("\r\n");
    let drawn = rows.replace('⟦', "\x1b[2m").replace('⟧', "\x1b[22m").replace('‸', "\x1b7");
    let mut terminal = Terminal::new(Size::new(40, 140));
    terminal.replay(format!("{drawn}\x1b8").as_bytes());
    screen::read(&terminal.view())
}

fn dialog(name: &str) -> Dialog {
    sight(name).dialog.unwrap_or_else(|| panic!("no dialog is seen in {name}"))
}

fn trim(payload: &Value) -> Hook {
    Hook::trim(payload.to_string().as_bytes()).unwrap()
}

fn hooks(name: &str) -> Vec<Hook> {
    list(&moment(name)["hooks"]).iter().map(trim).collect()
}

fn calls(moment: &Value) -> impl Iterator<Item = Call> {
    let asked = list(&moment["hooks"]).iter().filter(|it| it["hook_event_name"] == "PermissionRequest");
    asked.map(|it| trim(it).call(THEN.parse().unwrap(), it.to_string().as_bytes()).unwrap())
}

fn request(name: &str) -> Request {
    let call = calls(&moment(name)).last().unwrap_or_else(|| panic!("no hook asks in {name}"));
    Request {
        id: RequestId(1),
        session: SessionId(1),
        opened_at: call.nonce,
        content: asking::content(&call, None),
        verdict: Verdict { tier: Tier::Caution, why: String::new() },
        call: Some(call),
        options: Vec::new(),
        miss: None,
    }
}

/// The label of the option that the key for `answer` picks, or else the key.
fn pick(name: &str, kind: &Kind, answer: &Answer) -> String {
    let dialog = dialog(name);
    let key = dialog.press(kind, answer).unwrap_or_else(|| panic!("no key for {answer:?} in {name}")).bytes;
    key.parse::<usize>().map_or(key, |digit| dialog.options()[digit - 1].clone())
}

fn transcript(name: &str) -> Vec<u8> {
    list(&moment(name)["transcript"]).iter().flat_map(|it| format!("{it}\n").into_bytes()).collect()
}

#[test]
fn the_recordings_are_of_the_tested_version() {
    if std::env::var_os("FM_TEST_CLAUDE").is_none() {
        assert_eq!(file("version").trim_ascii(), claude::TESTED_VERSION.as_bytes());
    }
}

#[test]
fn the_screen_and_the_status_reports_give_each_state() {
    let (approval, answer) = (Need::Approval, Need::Answer);
    for (name, screen, status) in [
        ("turn/ready", Screen::Prompt, Status::Idle),
        ("turn/working", Screen::Working, Status::Working),
        ("turn/queued", Screen::Working, Status::Working),
        ("turn/done", Screen::Prompt, Status::Idle),
        ("turn/interrupted", Screen::Prompt, Status::Idle),
        ("turn/cleared", Screen::Prompt, Status::Idle),
        ("answers/asked", Screen::Dialog(approval), Status::Blocked(approval)),
        ("answers/disabled", Screen::Dialog(approval), Status::Blocked(approval)),
        ("answers/question", Screen::Dialog(answer), Status::Blocked(answer)),
        ("permissions/refused", Screen::Prompt, Status::Idle),
        ("plan/plan", Screen::Dialog(approval), Status::Blocked(approval)),
        ("start/trust", Screen::Dialog(approval), Status::Blocked(approval)),
        ("background/delegated", Screen::Working, Status::Working),
        ("background/shell left", Screen::Prompt, Status::Background),
        ("failures/error", Screen::Prompt, Status::Failed(Failure::Other)),
    ] {
        let moment = moment(name);
        let encode = |report: &str| match report.split_once(":msg=") {
            Some((fields, message)) => format!("{fields}:msg={}", BASE64_STANDARD.encode(message)),
            None => report.to_owned(),
        };
        let reports: Vec<_> = texts(&moment["status"]).into_iter().map(encode).collect();
        assert_eq!(sight(name).screen, screen, "{name}");
        assert_eq!(status::from_reports(reports.iter().map(|it| &**it)).unwrap().0, status, "{name}");
        if let Some(presence) = moment.get("presence") {
            let presence = Presence::parse(presence.to_string().as_bytes()).unwrap();
            assert_eq!((presence.status().unwrap().1, presence.start()), (status, Some(1)), "{name}");
        }
    }
}

#[test]
fn the_input_box_and_its_footer_are_read() {
    for (name, draft) in [
        ("turn/ready", ""),
        ("turn/queued", ""),
        ("box/draft", "half a thought"),
        ("answers/disabled", "a draft"),
    ] {
        assert_eq!(sight(name).draft.as_deref(), Some(draft), "{name}");
    }
    assert_eq!(sight("answers/disabled").dialog, None);
    assert_eq!(["box/draft", "box/stashed"].map(|it| sight(it).has_stash), [false, true]);
    assert_eq!(["turn/ready", "box/inserting"].map(|it| sight(it).is_inserting), [false, true]);
    assert_eq!(sight("turn/ready").mode, Some("default"));
    for mode in ["acceptEdits", "plan", "auto", "dontAsk"] {
        assert_eq!(sight(&format!("box/{mode}")).mode, Some(mode));
    }
}

#[test]
fn each_dialog_fits_its_own_call_and_no_other() {
    for width in ["permissions", "permissions-narrow"] {
        let tools = ["bash", "create", "read", "mcp", "edit", "fetch"].map(|it| format!("{width}/{it}"));
        let others = ["plan/plan", "answers/question", "background/subagent asks"].map(String::from);
        let all = [&tools[..], &others].concat();
        let requests: Vec<_> = all.iter().map(|it| request(it)).collect();
        for name in &all {
            let dialog = dialog(name);
            let fitting = all.iter().zip(&requests).filter(|(_, it)| dialog.fits(it)).map(|it| it.0);
            assert_eq!(Vec::from_iter(fitting), [name]);
        }
        let overwrite = format!("{width}/overwrite");
        assert!(dialog(&overwrite).fits(&request(&overwrite)));
        for name in &tools {
            assert_eq!(pick(name, &Kind::Permission, &ALLOW), "Yes");
            assert!(pick(name, &Kind::Permission, &DENY).starts_with("No"), "{name}");
        }
    }
}

#[test]
fn the_keys_for_an_answer_are_those_that_gave_it() {
    let reason = Answer::Deny(Some("not that".into()));
    let keys = ["second", "at no", "field", "reason"]
        .map(|it| pick(&format!("answers/{it}"), &Kind::Permission, &reason));
    assert_eq!(keys, ["\x1b[A", "\t", "\x1b[200~not that\x1b[201~", "\r"]);
    let question = request("answers/question").content.kind;
    assert!(pick("answers/question", &question, &Answer::Reply(vec!["SQLite".into()])).starts_with("SQLite"));
    assert_eq!(pick("plan/plan", &Kind::Plan, &ALLOW), "Yes, manually approve edits");
    assert_eq!(request("plan/plan").content.body, "# The shed\n\n1. Paint it.\n");
}

#[test]
fn claude_codes_own_dialogs_are_known() {
    let (up, down, enter) = ("\x1b[A", "\x1b[B", "\r");
    for (name, keys) in [
        ("start/trust", [down, enter]),
        ("start/trust at yes", [enter, up]),
        ("start/trust from a worktree", [down, enter]),
        ("start/mcp server", [up, enter]),
        ("start/api key", [up, enter]),
        ("start/auto mode", [enter, down]),
        ("auto-mode/notice", [enter, "\x1b"]),
    ] {
        let kind = dialog(name).content().kind;
        assert_eq!(kind, Kind::Dialog { is_known: true }, "{name}");
        assert_eq!([ALLOW, DENY].map(|it| pick(name, &kind, &it)), keys, "{name}");
    }
    let announced = hooks("auto-mode/notice").pop().unwrap().announced_command(THEN.parse().unwrap());
    assert!(dialog("auto-mode/unjudged").shows(&announced.unwrap()));
    assert!(limits::is_menu(&dialog("failures/limit")));

    let (path, repo) = ("/tmp/fm-XXXXXX/repo".into(), "/tmp/fm-XXXXXX/main".into());
    let worktree = Worktree { path, repo, branch: String::new(), port: 0 };
    assert!(trust::is_asked(&dialog("start/trust from a worktree").content(), &worktree));
    assert!(trust::is_given(moment("start/state").to_string().as_bytes(), &worktree.path));
}

#[test]
fn hooks_tell_where_a_turn_stands() {
    for (name, turn) in [
        ("turn/ready", Turn::Ready),
        ("turn/working", Turn::Working),
        ("turn/done", Turn::Over),
        ("turn/compacted", Turn::Ready),
        ("background/delegated", Turn::Delegated),
        ("background/subagent done", Turn::Over),
        ("failures/error", Turn::Failed(Failure::Other)),
        ("failures/limit", Turn::Failed(Failure::Limit)),
    ] {
        let signs = hooks(name).into_iter().flat_map(|it| it.report(None).signs);
        assert_eq!(signs.rev().find(|it| matches!(it, Sign::Turn(_))), Some(Sign::Turn(turn)), "{name}");
    }
    let last = |name| hooks(name).pop().unwrap();
    for (name, opening, conversation) in [
        ("turn/ready", Opening::Fresh, "conversation1"),
        ("turn/cleared", Opening::Fresh, "conversation2"),
        ("turn/resumed", Opening::Resumed, "conversation1"),
    ] {
        let report = last(name).report(None);
        assert_eq!((report.opening, &*report.conversation), (Some(opening), conversation), "{name}");
    }
    assert_eq!(last("turn/done").last_words(), Some("All done."));
    let has_work = ["turn/done", "background/shell left"].map(|it| last(it).report(None).has_background_work);
    assert_eq!(has_work, [Some(false), Some(true)]);
    assert_eq!(
        ["failures/error", "failures/limit"].map(|it| limits::is_of_plan(&last(it).text)),
        [false, true]
    );
    let ready = last("turn/ready");
    let project = ready.transcript.rsplit('/').nth(1).unwrap();
    assert!(transcript::is_project_of(project, ready.cwd.as_ref()));
}

#[test]
fn every_hook_that_fm_asks_for_has_fired() {
    let all =
        String::from_iter(["turn", "answers", "background", "failures"].map(|it| scene(it).to_string()));
    for event in EVENTS {
        assert!(all.contains(&format!(r#""hook_event_name":"{event}""#)), "{event}");
    }
}

#[test]
fn the_status_line_has_the_cost_and_the_limits() {
    let report = trim(&moment("turn/done")["status_line"]).report(None);
    assert!(report.total_usd > Some(0.0) && report.context_percent.is_some(), "{report:?}");
    assert!(report.model.is_some() && report.version.is_some(), "{report:?}");
    let limits = trim(&moment("failures/limit")["status_line"]).limits.unwrap();
    assert_eq!(limits.five_hour.unwrap().used_percent, 100.0);
}

#[test]
fn a_transcript_gives_what_was_said_and_spent() {
    let lines = transcript("turn/exit");
    let entries = Record::all_in(&lines).flat_map(|it| it.entries);
    let said: Vec<_> = entries.map(|it| format!("{}: {}", it.speaker.word(), it.text)).collect();
    let expected = "user: go|claude: Looking.|tool: echo hello; false|output: Exit code 1\nhello|user: and this|\
        claude: All done.|command: !echo mine|output: mine|notice: [Request interrupted by user]|\
        notice: Conversation compacted|command: /compact";
    assert!(said.join("|").starts_with(expected), "{said:#?}");

    let (mut summary, mut tally) = (Summary::default(), Tally::default());
    summary.add_start(&lines);
    tally.add(&lines);
    assert_eq!((summary.prompted, &*summary.title()), (true, "Errand"));
    assert_eq!((tally.input, tally.output, tally.cost_usd > Some(0.0)), (200, 40, true));
}

#[test]
fn a_transcript_tells_which_answer_a_call_got() {
    let (lines, scene) = (transcript("answers/exit"), scene("answers"));
    let answers = [ALLOW, DENY, Answer::Deny(Some("use y".into())), Answer::Reply(vec!["SQLite".into()])];
    let agreeing =
        |call: Call| answers.each_ref().map(|it| transcript::receipt(&lines, &call, it) == Receipt::Agrees);
    let found: Vec<_> = scene.as_object().unwrap().values().flat_map(calls).map(agreeing).collect();
    let (yes, no, by_hook) =
        ([true, false, false, false], [false, true, false, false], [false, true, true, false]);
    assert_eq!([found[0], found[1], found[3], found[4]], [yes, no, by_hook, no]);
    assert!(found[2][3]);
}

#[test]
fn every_tool_and_variable_of_claude_codes_is_accounted_for() {
    let profile = Profile { name: String::new(), model: None, effort: None };
    let Outfit { tools, lacks, .. } = Outfit::new(Role::Writer, profile, &Default::default());
    for tool in texts(&moment("surroundings/tools")) {
        assert!(tools.iter().chain(&lacks).any(|it| it == tool), "{tool}");
    }
    for name in texts(&moment("surroundings/variables")).into_iter().filter(|it| it.starts_with("CLAUDE")) {
        assert!(claude::is_session_variable(name.as_ref(), "1".as_ref()), "{name}");
    }
}
