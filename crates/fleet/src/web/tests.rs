use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Map, json};

use super::delivery::Delivery;
use super::tools::{self, Call};
use super::*;

#[test]
fn a_filter_is_an_event_or_an_event_with_its_action_in_any_case() {
    let of = |all: &[&str]| filters(&Vec::from_iter(all.iter().map(|it| it.to_string())));
    let events = of(&[" Push", "issues.opened", "invoice.paid"]).unwrap();
    let hook = Hook { id: HookId(1), automation: AutomationId(1), bearer: None, events, last_at: None };
    for (event, action) in [("push", ""), ("PUSH", "x"), ("issues", "Opened"), ("invoice.paid", "")] {
        assert!(hook.wants(event, action), "{event}");
    }
    for (event, action) in [("issues", ""), ("issues", "closed"), ("", ""), ("pushed", "")] {
        assert!(!hook.wants(event, action), "{event}");
    }
    ["", "issues.", "issues.*", "ping", "a\x1b"].iter().for_each(|it| assert!(of(&[it]).is_err(), "{it}"));
}

#[test]
fn a_body_reads_the_same_as_a_form_with_a_bom_or_in_another_charset() {
    let (json, form) = (r#"{"action":"é x"}"#, "application/x-www-form-urlencoded");
    for (kind, body) in [
        (form, json.as_bytes()),
        (form, b"payload=%7B%22action%22%3A%22%C3%A9+x%22%7D"),
        ("", format!("\u{feff}{json}").as_bytes()),
        ("application/json; Charset=\"ISO-8859-1\"", b"{\"action\":\"\xe9 x\"}"),
    ] {
        let delivery = Delivery::new("", "", [None; 2], kind, body);
        assert_eq!((&*delivery.body, &*delivery.action), (json, "é x"));
    }
    let odd = Delivery::new(&"e\n".repeat(500), &"\x1b".repeat(500), [None; 2], form, b"payload=\xff&b=1");
    assert_eq!(odd.body, "payload=\u{fffd}&b=1");
    assert!([odd.event, odd.id].iter().all(|it| it.chars().count() <= 100 && !it.contains(char::is_control)));
}

#[test]
fn only_a_local_page_or_no_page_reaches_mcp() {
    for host in ["localhost", "LocalHost:7316", "127.0.0.1:1", "[::1]", "[::1]:7316", "192.0.2.1:7316"] {
        assert!(is_direct(host, None) && is_direct(host, Some("http://localhost:6274")), "{host}");
    }
    for other in
        ["", "evil.example", "localhost.evil.example:7316", "127.0.0.1.evil.example", "localhost:1@a"]
    {
        assert!(
            !is_direct(other, None) && !is_direct("localhost", Some(&format!("http://{other}"))),
            "{other}"
        );
    }
    assert!(!is_direct("localhost", Some("null")) && !is_direct("localhost", Some("http://192.0.2.1")));
}

#[test]
fn an_address_that_others_reach_is_warned_of() {
    let (open, own) = ("0.0.0.0:7316".parse().unwrap(), "[::1]:7316".parse().unwrap());
    assert!(warning(open).is_some_and(|it| it.contains("no TLS")) && warning(own).is_none());
    assert_eq!([url(open, "/mcp"), url(own, "/mcp")], ["http://127.0.0.1:7316/mcp", "http://[::1]:7316/mcp"]);
}

#[test]
fn an_allowance_has_a_burst_and_then_a_rate() {
    let mut allowance = Allowance::default();
    let mut taken = |secs| (0..1000).filter(|_| allowance.take(Duration::from_secs(secs))).count();
    assert_eq!([taken(0), taken(0), taken(5), taken(9999)], [120, 0, 10, 120]);
}

#[test]
fn only_new_deliveries_push_old_ones_out() {
    let mut seen = Seen::default();
    (0..Seen::MAX).for_each(|it| assert!(seen.note([None, Some(it)], it != 7).is_some()));
    (1..100).for_each(|id| assert!(seen.note([Some(u64::MAX - id), Some(7)], false).is_some()));
    assert!(seen.is_duplicate([None, Some(0)]) && !seen.is_duplicate([None, Some(7)]));
    seen.note([None, Some(Seen::MAX)], true);
    assert!(!seen.has([None, Some(0)]) && seen.has([None, Some(1)]));
    assert_eq!(seen.iter().count() as u64, Seen::MAX);
}

#[test]
fn each_tool_takes_what_its_schema_says_and_no_more() {
    for tool in tools::ALL {
        let schema = tool.input_schema();
        let mut arguments: Map<_, _> =
            schema["properties"].as_object().unwrap().keys().map(|it| (it.clone(), json!("W1"))).collect();
        Call::parse(tool.name, arguments.clone()).unwrap();
        arguments.insert("noPlan".into(), true.into());
        assert!(Call::parse(tool.name, arguments).unwrap_err().contains("noPlan"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(9), ..Default::default() })]

    #[test]
    fn no_id_or_signature_starts_two_runs_also_across_restarts(
        all in prop::collection::vec((prop::option::of(0..8u64), 8..16u64, any::<bool>(), any::<bool>()), 0..40),
    ) {
        let (mut seen, mut stored, mut started) = (Seen::default(), std::collections::BTreeMap::new(), HashSet::new());
        for (id, signature, starts, restarts) in all {
            let marks = [id, Some(signature)];
            prop_assert_eq!(seen.is_duplicate(marks), marks.iter().flatten().any(|it| started.contains(it)));
            if !seen.is_duplicate(marks) {
                stored.extend(seen.note(marks, starts).map(|it| (it.number, it)));
                started.extend(marks.into_iter().flatten().filter(|_| starts));
            }
            if restarts {
                seen = Seen::default();
                stored.values().for_each(|it| seen.insert(*it));
            }
        }
    }
}
