//! Messages: what their sender was told, what fm lists and what the model heard must agree.

use std::sync::Mutex;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::lab::{Lab, text};
use super::tally::Count;

/// The word of each message so far, and whether `fm send` succeeded.
#[derive(Default)]
pub struct Post(Mutex<Vec<(String, bool)>>);

/// Sends `message`, which starts with a word of its own, and waits for its fate. Returns whether it arrived.
pub fn send(lab: &Lab, session: &str, message: &str) -> Result<bool> {
    let word = first_word(message);
    let output = lab.world.fm(&["send", "--timeout", "90", session, message]).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    lab.post.0.lock().unwrap().push((word.to_owned(), output.status.success()));
    ensure!(!said.contains("was cancelled"), "{word} could not be typed: {said}");
    let has_arrived = || lab.ledger.times(word) > 0;
    if output.status.success() {
        lab.until(&format!("{word}, which was confirmed, to arrive"), || Ok(has_arrived()))?;
        return Ok(true);
    }
    // With a full disk it may only have failed to be stored, and still be on its way.
    lab.until(&format!("the fate of {word}, after {said:?}"), || {
        let rows = lab.list(&["messages", "--all", session])?;
        let row = rows.iter().find(|it| first_word(text(it, "text")) == word);
        Ok(has_arrived()
            || row.is_none_or(|it| {
                it["state"] == "failed" && (!is_in_doubt(it) || lab.is_at_rest(session).unwrap_or(true))
            }))
    })?;
    Ok(has_arrived())
}

fn first_word(message: &str) -> &str {
    message.split(' ').next().unwrap_or_default()
}

/// fm warns that such a message may have arrived.
fn is_in_doubt(row: &Value) -> bool {
    text(row, "why").contains("has not confirmed it")
}

fn fault(arrivals: usize, is_confirmed: bool, rows: &[&Value]) -> Option<&'static str> {
    let is_failed = |row: &Value| row["state"] == "failed" || row["state"] == "cancelled";
    match (arrivals, is_confirmed, rows) {
        (1, _, [row]) if row["state"] == "delivered" => None,
        (0, false, []) => None,
        (0 | 1, false, [row]) if is_failed(row) && (arrivals == 0 || is_in_doubt(row)) => None,
        (2.., ..) => Some("arrived more than once"),
        (0, true, _) => Some("was confirmed, but never arrived"),
        _ => Some("is listed wrongly"),
    }
}

pub fn audit(lab: &Lab) -> Result<()> {
    let (stored, sent) = (lab.list(&["messages", "--all"])?, lab.post.0.lock().unwrap().clone());
    for (word, is_confirmed) in &sent {
        let rows: Vec<&Value> = stored.iter().filter(|it| first_word(text(it, "text")) == word).collect();
        let arrivals = lab.ledger.times(word);
        match fault(arrivals, *is_confirmed, &rows) {
            Some(fault) => lab.fault(None, &format!("{word} {fault}: {arrivals} arrivals, {rows:?}")),
            None => lab.tally.add(if arrivals == 1 { Count::Arrived } else { Count::Undelivered }, 1),
        }
    }
    // Refusing everything would keep the other rules.
    ensure!(lab.tally.get(Count::Arrived) * 3 > sent.len(), "few messages arrived");
    Ok(())
}

impl Post {
    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_sender_the_list_and_the_model_must_agree() {
        let (delivered, failed) = (json!({"state": "delivered"}), json!({"state": "failed", "why": "no"}));
        let doubtful = json!({"state": "failed", "why": "Claude Code has not confirmed it"});
        for (arrivals, is_confirmed, row) in
            [(1, true, &delivered), (0, false, &failed), (1, false, &doubtful)]
        {
            assert_eq!(fault(arrivals, is_confirmed, &[row]), None);
        }
        for (arrivals, is_confirmed, row) in
            [(2, true, &delivered), (0, false, &delivered), (1, false, &failed), (1, true, &doubtful)]
        {
            assert!(fault(arrivals, is_confirmed, &[row]).is_some());
        }
        assert!(fault(1, true, &[]).is_some() && fault(1, true, &[&delivered, &delivered]).is_some());
    }
}
