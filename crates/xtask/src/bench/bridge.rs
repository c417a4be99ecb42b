//! A client of `fm mcp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::wait;

pub struct Bridge {
    requests: Box<dyn Write>,
    replies: BufReader<Box<dyn Read>>,
    pub calls: u64,
}

impl Bridge {
    pub fn open(requests: impl Write + 'static, replies: impl Read + 'static) -> Result<Bridge> {
        let mut bridge =
            Bridge { requests: Box::new(requests), replies: BufReader::new(Box::new(replies)), calls: 0 };
        let client = json!({"name": "bench", "version": "1"});
        bridge.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        bridge.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(bridge)
    }

    /// A tool's result, and how long it took.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<(Value, Duration)> {
        let (result, time) = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().with_context(|| format!("{name} gave {result}"))?;
        ensure!(result["isError"] != true, "{name} was refused: {text}");
        Ok((serde_json::from_str(text)?, time))
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<(Value, Duration)> {
        wait::check_signals()?;
        self.calls += 1;
        let (mut line, start) = (String::new(), Instant::now());
        self.send(&json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}))?;
        // A notification has no id.
        while serde_json::from_str::<Value>(&line).ok().is_none_or(|it| it["id"].is_null()) {
            line.clear();
            ensure!(self.replies.read_line(&mut line)? > 0, "`fm mcp` ended");
        }
        let (time, mut reply) = (start.elapsed(), serde_json::from_str::<Value>(&line)?);
        ensure!(reply["id"] == self.calls && reply["result"].is_object(), "{method} gave {line}");
        Ok((reply["result"].take(), time))
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.requests.write_all(format!("{message}\n").as_bytes())?)
    }
}
