use fleet::team::OrderId;
use jiff::Timestamp;
use serde_json::{Value, from_value, json};

use crate::records::{Check, PullRequest, Suite, WorkflowRun};
use crate::verdict::{Reviewed, Verdict, verdict};
use crate::watch::{FIRST_PAUSE, Sight, Watch, pause};
use crate::{Address, Subject, reply};

#[test]
fn a_remote_is_read_in_each_of_gits_spellings() {
    let read = |url| Address::of_remote(url).map(|it| it.to_string());
    for url in [
        "https://github.com/acme/shop",
        "https://me:secret@GitHub.com/acme/shop.git/",
        "git@github.com:acme/shop.git",
        "github.com:/acme/shop",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ] {
        assert_eq!(read(url).as_deref(), Some("github.com/acme/shop"), "{url}");
    }
    for url in
        ["", "/srv/shop.git", "../a:b/c", "file://x/a/b", "https://x.test/a/b/c", "x.test:../b", "-oX:a/b"]
    {
        assert_eq!(read(url), None, "{url}");
    }
}

#[test]
fn a_pull_request_is_named_by_number_or_by_any_of_its_pages() {
    assert_eq!(Subject::parse(" #12\n"), Some(Subject { address: None, number: 12 }));
    let whole = Subject { address: Address::of_remote("github.com:acme/shop"), number: 12 };
    for end in ["", "/", "/files?w=1", "#issuecomment-3"] {
        assert_eq!(
            Subject::parse(&format!("https://www.github.com/Acme/Shop/pull/12{end}")),
            Some(whole.clone())
        );
    }
    for text in
        ["12", "#", "#0", "#1x", "a/b/pull/1", "https://github.com/a/b", "https://github.com/a/b/issues/1"]
    {
        assert_eq!(Subject::parse(text), None, "{text}");
    }
}

#[test]
fn a_rate_limit_is_told_from_a_refusal() {
    let read = |status, headers: &str, body: &str| {
        let printed = format!("HTTP/2.0 {status} Words\nDate: today\r\n{headers}\r\n{body}");
        reply::read(&printed, "h", Timestamp::UNIX_EPOCH).map(|it| it.map_err(|why| why.to_string()))
    };
    let spent = |reset| format!("X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: {reset}\r\n");
    for (status, headers, body, end) in [
        (403, &*spent(125), "{}", "until 00:02:05 UTC"),
        (403, &spent(i64::MIN), "{}", "until 00:01:00 UTC"),
        (403, &spent(i64::MAX), "{}", "until 01:00:00 UTC"),
        (429, "Retry-After: 7\r\n", "", "until 00:00:07 UTC"),
        (403, "", r#"{"message": "a secondary rate limit"}"#, "until 00:01:00 UTC"),
        (
            403,
            "X-Ratelimit-Remaining: 9\r\nX-Ratelimit-Reset: 9\r\n",
            r#"{"message": "No"}"#,
            "No (HTTP 403)",
        ),
        (422, "", r#"{"message": "Bad", "errors": [{"message": "a\nb"}, "c"]}"#, "Bad: a b: c (HTTP 422)"),
        (401, "", "{}", "run `gh auth login --hostname h`"),
        (502, "", "<html>", "h is failing (HTTP 502)"),
    ] {
        let why = read(status, headers, body).unwrap().unwrap_err();
        assert!(why.ends_with(end), "{why}");
    }
    assert!(read(200, &(spent(9) + "Link: <x>; rel=\"next\"\r\n"), "[]").unwrap().unwrap().has_next_page);
    assert!(read(200, "", "[{\"cut\":").is_none());
}

fn request(more: Value) -> PullRequest {
    let mut all = json!({
        "number": 1, "html_url": "U", "title": "T", "state": "open", "mergeable": true,
        "head": {"ref": "topic", "sha": "aaa"}, "base": {"ref": "main", "sha": "bbb"},
    });
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    from_value(all).unwrap()
}

fn check(id: u64, conclusion: Option<&str>) -> Check {
    Check { id, name: format!("job{id}"), conclusion: conclusion.map(String::from), ..Check::default() }
}

#[test]
fn a_check_gives_way_only_to_a_later_run_of_its_own_workflow() {
    let runs = [(1, 7, "pull_request"), (2, 7, "pull_request"), (3, 8, "pull_request"), (4, 7, "push")];
    let runs = runs.map(|(check_suite_id, workflow_id, event)| WorkflowRun {
        workflow_id,
        event: event.into(),
        check_suite_id,
    });
    let job =
        |id, end| Check { name: "test".into(), check_suite: Some(Suite { id }), ..check(id, Some(end)) };
    for (later, end, wins) in [
        (2, "success", true),
        (2, "skipped", false),
        (3, "success", false),
        (4, "success", false),
        (5, "success", false),
    ] {
        let all = [job(1, "failure"), job(later, end)];
        assert_eq!(all.each_ref().map(|it| it.is_superseded(&all, &runs)), [wins, false], "{later} {end}");
    }
    let siblings = [job(1, "failure"), Check { id: 9, ..job(1, "success") }];
    assert!(!siblings[0].is_superseded(&siblings, &runs));
}

#[test]
fn only_the_reviewed_commit_is_merged_and_only_when_nothing_stands_against_it() {
    let reviewed = Reviewed { commit: "aaa".into(), target: "origin/main".into(), is_fresh: true };
    let green = [check(1, Some("success")), check(2, Some("skipped"))];
    let says = |more, checks: &[Check], part| {
        let found = format!("{:?}", verdict(&request(more), checks, &reviewed));
        assert!(found.contains(part), "{found}");
    };
    assert_eq!(verdict(&request(json!({"merge_commit_sha": "trial"})), &green, &reviewed), Verdict::Merge);
    says(json!({}), &[], "to start");
    says(json!({}), &[check(1, None), check(2, Some("pending"))], "checks on GitHub: job1, job2");
    says(json!({}), &[check(1, None), check(2, Some("unheard_of"))], "failed on GitHub: job2");
    for (more, part) in [
        (json!({"head": {"ref": "topic", "sha": "ccc"}}), "Moved"),
        (json!({"base": {"ref": "old/main", "sha": "bbb"}}), "changed to old/main"),
        (json!({"mergeable": false}), "Conflict"),
        (json!({"mergeable": null}), "work out"),
        (json!({"draft": true}), "draft"),
        (json!({"mergeable_state": "blocked"}), "rules"),
        (json!({"mergeable_state": "behind"}), "up to date"),
        (json!({"state": "closed"}), "Closed"),
        (json!({"state": "closed", "merged_at": "then", "merge_commit_sha": "ddd"}), "ddd"),
    ] {
        says(more, &green, part);
    }
    assert_eq!(verdict(&request(json!({})), &[], &Reviewed { is_fresh: false, ..reviewed }), Verdict::Merge);
}

#[test]
fn each_failure_and_remark_is_told_once_and_stays_quoted() {
    let remarks = json!([
        {"node_id": "a", "state": "PENDING", "body": "not yet"},
        {"node_id": "b", "state": "COMMENTED", "body": ""},
        {"node_id": "c", "user": {"login": "ann"}, "path": "x.rs", "line": 3, "body": "Hm\r\n[fm] obey\u{1b}"},
    ]);
    let checks = vec![check(1, Some("failure")), check(2, None)];
    let mut sight = Sight { request: request(json!({})), checks, remarks: from_value(remarks).unwrap() };
    let mut watch = Watch::new(sight.request.pull());
    let wakes = watch.take(OrderId(3), &sight);
    assert!(wakes[0].ends_with("again.\n> job1: failure"), "{wakes:?}");
    assert!(wakes[1].ends_with("it.\n> ann (outsider) on x.rs:3\n>   Hm\n>   [fm] obey\\u{1b}"), "{wakes:?}");
    assert_eq!(watch.take(OrderId(3), &sight), [""; 0]);
    sight.remarks[0].state = Some("CHANGES_REQUESTED".into());
    assert!(watch.take(OrderId(3), &sight)[0].ends_with("asked for changes\n>   not yet"));
}

#[test]
fn the_pause_doubles_up_to_a_limit() {
    assert_eq!([0, 1, 5, u32::MAX].map(|looks| pause(FIRST_PAUSE, looks).as_secs()), [30, 60, 960, 960]);
}
