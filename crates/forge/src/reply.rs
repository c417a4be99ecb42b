//! What `gh api --include` prints: a status line, headers, and a body.

use fleet::text::{one_line, shorten};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::Error;

/// What GitHub asks for when it names no time.
const USUAL_WAIT: i64 = 60;
/// Its limits are by the hour.
const LONGEST_WAIT: i64 = 3600;

#[derive(Debug)]
pub struct Reply {
    pub body: Value,
    pub has_next_page: bool,
}

/// `None` if no answer came from the host.
pub fn read(printed: &str, host: &str, now: Timestamp) -> Option<Result<Reply, Error>> {
    let (first, rest) = printed.strip_prefix("HTTP/")?.split_once('\n')?;
    let status: u16 = first.split_whitespace().nth(1)?.parse().ok()?;
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let httparse::Status::Complete((length, headers)) =
        httparse::parse_headers(rest.as_bytes(), &mut headers).ok()?
    else {
        return None;
    };
    let header =
        |name| str::from_utf8(headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?.value).ok();
    let number = |name| header(name)?.parse::<i64>().ok();
    let body: Option<Value> = serde_json::from_str(rest.get(length..)?).ok();
    if status / 100 == 2 {
        let has_next_page = header("link").is_some_and(|it| it.contains("rel=\"next\""));
        return Some(Ok(Reply { body: body?, has_next_page }));
    }
    let said = complaint(&body.unwrap_or_default());
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    // A reset that has passed by our clock has not by theirs.
    let until_reset = reset.map(|at| at.saturating_sub(now.as_second())).filter(|&it| it > 0);
    let wait = number("retry-after").or(until_reset);
    Some(Err(match status {
        401 => Error::LoggedOut(host.to_owned()),
        403 | 429 if status == 429 || wait.or(reset).is_some() || said.contains("rate limit") => {
            Error::Limited(now + SignedDuration::from_secs(wait.unwrap_or(USUAL_WAIT).clamp(1, LONGEST_WAIT)))
        }
        500.. => Error::Passing(format!("{host} is failing (HTTP {status})")),
        _ => Error::Refused { status, said },
    }))
}

fn complaint(body: &Value) -> String {
    let details = body["errors"].as_array().into_iter().flatten().map(|it| match &it["message"] {
        Value::String(message) => message.clone(),
        _ => it.as_str().map_or_else(|| it.to_string(), String::from),
    });
    let message = body["message"].as_str().unwrap_or("no reason given").to_owned();
    shorten(&one_line(&[message].into_iter().chain(details).collect::<Vec<_>>().join(": ")), 300)
}
