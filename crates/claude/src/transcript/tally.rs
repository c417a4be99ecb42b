//! The tokens and cost of a conversation.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::lines_with;

/// How many replies are remembered, so that none counts twice. A reply's records lie close together.
const REMEMBERED: usize = 8;

/// The model named in replies that Claude Code makes up itself, such as an API error.
const SYNTHETIC: &str = "<synthetic>";

#[derive(Default, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The model of the last reply.
    pub model: Option<String>,
    /// Claude's own figure. It writes one when it leaves a conversation, so later replies are not in it.
    pub cost_usd: Option<f64>,
    /// The last replies' ids, with what has been counted for each.
    recent: VecDeque<(String, [u64; 4])>,
}

#[derive(Deserialize)]
struct Record {
    r#type: String,
    message: Option<Reply>,
    #[serde(rename = "totalCostUSD")]
    total_cost_usd: Option<f64>,
}

#[derive(Deserialize)]
struct Reply {
    id: String,
    model: String,
    usage: Usage,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

impl Tally {
    /// Counts whole lines of a transcript. Call it again with the lines that follow.
    pub fn add(&mut self, lines: &[u8]) {
        let records = |needle, kind| {
            let records = lines_with(lines, needle).flat_map(serde_json::from_slice::<Record>);
            records.filter(move |record| record.r#type == kind)
        };
        for reply in records("\"usage\"", "assistant").filter_map(|record| record.message) {
            self.count(reply);
        }
        let costs = records("\"totalCostUSD\"", "cost-state").filter_map(|record| record.total_cost_usd);
        self.cost_usd = costs.last().or(self.cost_usd);
    }

    /// A reply has a record for each of its blocks, and each gives the whole reply's usage so far.
    fn count(&mut self, Reply { id, model, usage }: Reply) {
        if model == SYNTHETIC {
            return;
        }
        self.model = Some(model);
        let known = self.recent.iter().position(|(known, _)| *known == id);
        let (id, mut counted) = known.and_then(|place| self.recent.remove(place)).unwrap_or((id, [0; 4]));
        let pairs = [
            (&mut self.input, usage.input_tokens),
            (&mut self.output, usage.output_tokens),
            (&mut self.cache_read, usage.cache_read_input_tokens),
            (&mut self.cache_write, usage.cache_creation_input_tokens),
        ];
        for ((total, tokens), counted) in pairs.into_iter().zip(&mut counted) {
            let more = tokens.unwrap_or(0).saturating_sub(*counted);
            *total = total.saturating_add(more);
            *counted += more;
        }
        self.recent.push_back((id, counted));
        if self.recent.len() > REMEMBERED {
            self.recent.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(id: &str, model: &str, output: u64) -> String {
        let usage = json!({
            "input_tokens": 100, "output_tokens": output,
            "cache_read_input_tokens": 7, "cache_creation_input_tokens": null,
        });
        format!("{}\n", json!({"type": "assistant", "message": {"id": id, "model": model, "usage": usage}}))
    }

    #[test]
    fn a_reply_counts_once_however_its_records_arrive() {
        let lines = [reply("a", "opus", 1), reply("a", "opus", 20), reply("b", "sonnet", 5)];
        let (mut whole, mut piecewise) = (Tally::default(), Tally::default());
        whole.add(lines.concat().as_bytes());
        for line in &lines {
            piecewise.add(line.as_bytes());
            piecewise = serde_json::from_value(json!(piecewise)).unwrap();
        }
        assert_eq!(whole, piecewise);
        assert_eq!((whole.input, whole.output, whole.cache_read, whole.cache_write), (200, 25, 14, 0));
        assert_eq!((whole.model.as_deref(), whole.cost_usd), (Some("sonnet"), None));
    }

    #[test]
    fn all_else_is_passed_over() {
        let mut tally = Tally::default();
        tally.add(reply("a", SYNTHETIC, 1).as_bytes());
        tally.add(reply("b", "opus", 1).replace("assistant", "novel").as_bytes());
        tally.add(reply("c", "opus", 1).trim_end_matches(['}', '\n']).as_bytes());
        tally.add(b"\xff\"usage\"\n\n{\"type\":\"user\",\"totalCostUSD\":9}\n");
        assert_eq!(tally, Tally::default());
    }

    #[test]
    fn the_last_cost_stands_and_the_state_stays_small() {
        let mut tally = Tally::default();
        let cost = |usd| format!("{}\n", json!({"type": "cost-state", "totalCostUSD": usd}));
        tally.add((cost(0.5) + &cost(1.5)).as_bytes());
        (0..1000).for_each(|id| tally.add(reply(&id.to_string(), "opus", 1).as_bytes()));
        assert_eq!((tally.cost_usd, tally.output, tally.recent.len()), (Some(1.5), 1000, REMEMBERED));
    }
}
