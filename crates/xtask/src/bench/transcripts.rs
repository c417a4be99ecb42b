//! Made-up turns with the shape of those in Claude Code's transcripts.

use fastrand::Rng;
use serde_json::{Value, json};

use super::streams::WORDS;

/// In about a third of what is said.
pub const COMMON: &str = "timeout";
/// Stands for each record's time.
pub const NOW: &str = "@now@";

/// A prompt, a tool call, its output, which Claude Code keeps three times over, and a reply.
pub fn turn(rng: &mut Rng, extra: &str) -> String {
    let (prompt, command) = (text(rng, 30) + extra, text(rng, 8));
    let length = 4 << rng.usize(..10);
    let (output, reply) = (text(rng, length), text(rng, 100));
    let result = json!([{"tool_use_id": "toolu_1", "type": "tool_result", "content": output}]);
    let call = json!([{"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": command}}]);
    let mut ran = record(rng, "user", result.clone());
    ran["toolUseResult"] = json!({"stdout": output, "stderr": "", "interrupted": false});
    let records = [
        record(rng, "user", prompt.into()),
        record(rng, "assistant", call),
        ran,
        json!({"type": "api-request-blob", "hash": uuid(rng), "message": {"role": "user", "content": result}}),
        record(rng, "assistant", json!([{"type": "text", "text": reply}])),
    ];
    records.map(|record| format!("{record}\n")).concat()
}

fn record(rng: &mut Rng, role: &str, content: Value) -> Value {
    let mut message = json!({"role": role, "content": content});
    if role == "assistant" {
        message["id"] = uuid(rng).into();
        message["usage"] = json!({
            "input_tokens": 100, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
            "output_tokens": 20, "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
        });
    }
    json!({
        "parentUuid": uuid(rng), "isSidechain": false, "promptId": uuid(rng), "type": role, "message": message,
        "uuid": uuid(rng), "timestamp": NOW, "userType": "external", "entrypoint": "cli", "cwd": "/src/project",
        "sessionId": uuid(rng), "version": "2.1.358", "gitBranch": "main",
    })
}

fn uuid(rng: &mut Rng) -> String {
    format!("{:08x}-0000-4000-8000-{:012x}", rng.u32(..), rng.u64(..1 << 48))
}

fn text(rng: &mut Rng, words: usize) -> String {
    let is_common = rng.u8(..3) == 0;
    let mut text = String::new();
    for place in 0..words {
        let word = if is_common && place == words / 2 { COMMON } else { WORDS[rng.usize(..WORDS.len())] };
        text += if is_common || word != COMMON { word } else { "\"né\"" };
        text += if rng.u8(..10) == 0 { "\n" } else { " " };
    }
    text
}
