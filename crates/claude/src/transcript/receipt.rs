//! Whose answer a call got. Claude Code takes the first, and tells a hook nothing if its answer came second.

use fleet::request::Call;
use fleet::request::answer::Answer;
use jiff::Timestamp;
use serde_json::Value;

use crate::asking::subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    /// The call is not there, or its result does not say.
    Missing,
    /// The call has no result yet.
    Pending,
    Agrees,
    Differs,
}

/// How the result of `call` in these last lines of a transcript compares with `answer`.
pub fn receipt(lines: &[u8], call: &Call, answer: &Answer) -> Receipt {
    let mut results = Vec::new();
    for line in lines.rsplit(|&byte| byte == b'\n') {
        let Some(record) = crate::json::read::<Value>(line) else { continue };
        let blocks = record["message"]["content"].as_array().map_or(&[][..], Vec::as_slice);
        // The same call may have been made again since.
        let at = record["timestamp"].as_str().and_then(|it| it.parse::<Timestamp>().ok());
        let is_it = |block: &&Value| {
            at <= Some(call.nonce)
                && block["name"] == *call.tool
                && subject(&block["input"]) == subject(&call.input)
        };
        if let Some(block) = blocks.iter().find(is_it) {
            let result = results.iter().find(|(id, _)| *id == block["id"]);
            return result.map_or(Receipt::Pending, |(_, receipt)| *receipt);
        }
        let own = blocks.iter().filter(|block| block["type"] == "tool_result");
        // What ended before this call was asked about is an earlier one like it, and this one is not written yet.
        let is_earlier = at.is_some_and(|at| at < call.nonce);
        let judge = |block| if is_earlier { Receipt::Missing } else { compare(&record, block, answer) };
        results.extend(own.map(|block| (block["tool_use_id"].clone(), judge(block))));
    }
    Receipt::Missing
}

fn compare(record: &Value, result: &Value, answer: &Answer) -> Receipt {
    let was_accepted = match record["permissionDecision"]["decision"].as_str() {
        Some(decision) => decision == "accept",
        None if record["toolDenialBeforeRun"] == true => false,
        None => return Receipt::Missing,
    };
    let agrees = match answer {
        Answer::Allow(_) => was_accepted,
        Answer::Deny(None) => !was_accepted,
        Answer::Deny(Some(_)) => !was_accepted && record["permissionDecision"]["source"] == "hook",
        Answer::Reply(replies) => {
            let Some(given) = record["toolUseResult"]["answers"].as_object() else {
                return if result["is_error"] == true { Receipt::Differs } else { Receipt::Missing };
            };
            replies.iter().all(|reply| given.values().any(|it| it == reply))
        }
    };
    if agrees { Receipt::Agrees } else { Receipt::Differs }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Receipt::*;
    use super::*;

    fn used(id: &str, second: u8) -> Value {
        let block = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make"}});
        json!({"timestamp": format!("1970-01-01T00:00:0{second}Z"), "message": {"content": [block]}})
    }

    fn ended(id: &str, mut record: Value) -> Value {
        record["message"] = json!({"content": [{"type": "tool_result", "tool_use_id": id}]});
        record
    }

    fn decided(id: &str, decision: &str, source: &str) -> Value {
        ended(id, json!({"permissionDecision": {"decision": decision, "source": source}}))
    }

    /// For an allow, a denial, and one with a reason.
    fn receipts(records: &[Value]) -> [Receipt; 3] {
        let lines: String = records.iter().map(|it| format!("{it}\n")).collect();
        let call = crate::asking::tests::call("Bash", json!({"command": "make"}));
        let call = Call { nonce: Timestamp::from_second(5).unwrap(), ..call };
        [Answer::ROUTINE, Answer::Deny(None), Answer::Deny(Some("no".into()))]
            .map(|answer| receipt(lines.as_bytes(), &call, &answer))
    }

    #[test]
    fn an_answer_that_came_second_is_found_out() {
        let said_no = ended("a", json!({"toolDenialBeforeRun": true}));
        assert_eq!(receipts(&[used("a", 4), said_no]), [Differs, Agrees, Differs]);
        assert_eq!(
            receipts(&[used("a", 4), decided("a", "accept", "user_temporary")]),
            [Agrees, Differs, Differs]
        );
        assert_eq!(receipts(&[used("a", 4), decided("a", "reject", "hook")]), [Differs, Agrees, Agrees]);
        assert_eq!(receipts(&[used("a", 4), ended("a", json!({}))]), [Missing; 3]);
    }

    #[test]
    fn an_identical_call_before_or_after_does_not_count() {
        let [before, after] = ["a", "c"].map(|id| decided(id, "accept", "hook"));
        assert_eq!(receipts(&[used("a", 1), before, used("b", 4), used("c", 6), after]), [Pending; 3]);
        let mut earlier = decided("a", "reject", "hook");
        earlier["timestamp"] = "1970-01-01T00:00:02Z".into();
        assert_eq!(receipts(&[used("a", 1), earlier]), [Missing; 3]);
    }
}
