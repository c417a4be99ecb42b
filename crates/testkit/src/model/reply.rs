//! A step as an HTTP response: an error, one JSON message, or a stream of events.

use std::convert::Infallible;
use std::iter;
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Holds, Step};

pub(super) async fn play(step: &Step, request: &Value, holds: Holds) -> Response {
    holds.pass(step.hold.as_deref()).await;
    sleep(Duration::from_secs_f64(step.delay)).await;
    let mut response = match step.error {
        Some(status) => error(status, step.message.as_deref().unwrap_or("a scripted error")),
        None if request["stream"] == true => event_stream(message(step, request), step, holds),
        None => json(message(step, request)),
    };
    for (name, value) in iter::once((&"request-id".to_owned(), &id("req"))).chain(&step.headers) {
        let name: HeaderName = name.parse().expect("a header name");
        response.headers_mut().insert(name, value.parse().expect("a header value"));
    }
    response
}

pub(super) fn json(value: Value) -> Response {
    ([("content-type", "application/json")], value.to_string()).into_response()
}

fn error(status: u16, message: &str) -> Response {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    let body = json(json!({"type": "error", "error": {"type": kind, "message": message}}));
    (StatusCode::from_u16(status).expect("an HTTP status"), body).into_response()
}

fn message(step: &Step, request: &Value) -> Value {
    let single = step.tool.iter().map(|tool| (tool, &step.input));
    let calls: Vec<_> = single.chain(step.tools.iter().map(|call| (&call.tool, &call.input))).collect();
    let stop_reason = if calls.is_empty() { "end_turn" } else { "tool_use" };

    let mut content = Vec::new();
    if let Some(thinking) = &step.thinking {
        content.push(json!({"type": "thinking", "thinking": thinking, "signature": "scripted"}));
    }
    if let Some(text) = step.text.as_deref().or(calls.is_empty().then_some("ok")) {
        content.push(json!({"type": "text", "text": text.repeat(step.repeat.unwrap_or(1))}));
    }
    for (name, input) in calls {
        content.push(json!({"type": "tool_use", "id": id("toolu"), "name": name, "input": input}));
    }

    let mut usage = json!({
        "input_tokens": 100, "output_tokens": 20, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
    });
    for (name, count) in &step.usage {
        usage[name] = count.clone();
    }
    json!({
        "id": id("msg"), "type": "message", "role": "assistant", "model": request["model"], "content": content,
        "stop_reason": step.stop_reason.as_deref().unwrap_or(stop_reason), "stop_sequence": null, "usage": usage,
    })
}

fn event_stream(message: Value, step: &Step, holds: Holds) -> Response {
    let hold = step.hold_end.clone();
    let pause = Duration::from_secs_f64(step.chunk_delay);
    let body = stream::iter(events(message, step.chunk.unwrap_or(40))).then(move |event| {
        let (holds, hold) = (holds.clone(), hold.clone().filter(|_| event["type"] == "message_delta"));
        async move {
            holds.pass(hold.as_deref()).await;
            let name = event["type"].as_str().unwrap_or_default();
            if name == "content_block_delta" && !pause.is_zero() {
                sleep(pause).await;
            }
            Ok::<_, Infallible>(format!("event: {name}\ndata: {event}\n\n"))
        }
    });
    ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
}

/// Takes a whole message apart into the events that rebuild it.
fn events(mut message: Value, chunk: usize) -> Vec<Value> {
    let content = std::mem::replace(&mut message["content"], json!([]));
    let ending = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
    let usage = message["usage"].clone();
    message["usage"]["output_tokens"] = json!(1);

    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, mut block) in content.as_array().into_iter().flatten().cloned().enumerate() {
        let (field, empty, delta, delta_field) = match block["type"].as_str() {
            Some("tool_use") => ("input", json!({}), "input_json_delta", "partial_json"),
            Some("thinking") => ("thinking", json!(""), "thinking_delta", "thinking"),
            _ => ("text", json!(""), "text_delta", "text"),
        };
        let whole: Vec<char> = match std::mem::replace(&mut block[field], empty) {
            Value::String(text) => text.chars().collect(),
            input => input.to_string().chars().collect(),
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        for piece in whole.chunks(chunk.max(1)) {
            let delta = json!({"type": delta, delta_field: String::from_iter(piece)});
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": ending, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn id(prefix: &str) -> String {
    format!("{prefix}_{}", iter::repeat_with(fastrand::alphanumeric).take(24).collect::<String>())
}
