//! MCP's streamable HTTP for a client with a token: no sessions, and each answer is one JSON message. rmcp has such a
//! server only for handlers that move between threads.

use fleet::web::tools::{self, Call};
use hyper::body::Incoming;
use hyper::{HeaderMap, StatusCode};
use rmcp::ErrorData;
use rmcp::model::{self, ClientJsonRpcMessage, ErrorCode, ProtocolVersion, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};

use super::keys::{digest, is_token, now};
use super::{Job, Reply, Visit, bearer, first, read};
use crate::server::mcp;

pub struct Client {
    token: u64,
    jobs: mpsc::UnboundedSender<Job>,
}

impl Visit {
    pub(super) async fn serve_mcp(&self, headers: &HeaderMap, body: Incoming) -> Result<Reply, Reply> {
        let (host, origin) = (first(headers, &["host"]).unwrap_or_default(), first(headers, &["origin"]));
        if !fleet::web::is_direct(&host, origin.as_deref()) {
            let why = "Host must be localhost or an IP address, and Origin must be local or absent";
            return Err(Reply::refusal(StatusCode::FORBIDDEN, why));
        }
        let given = digest(&bearer(headers).ok_or_else(Reply::unauthorized)?);
        let found = (self.keys.lock().tokens.values_mut().find(|it| is_token(&given, &it.token.digest)))
            .map(|it| (it.token.key, it.allowance.take(now())));
        let (token, is_within_rate) = found.ok_or_else(Reply::unauthorized)?;
        self.admit(is_within_rate)?;

        let message: Value = serde_json::from_slice(&read(body).await?)
            .map_err(|_| fault(&Value::Null, ErrorCode::PARSE_ERROR, "the body is not JSON"))?;
        let invalid = |why| fault(&message["id"], ErrorCode::INVALID_REQUEST, why);
        let is_known = |version: String| Client::VERSIONS.iter().any(|it| it.as_str() == version);
        if !first(headers, &["mcp-protocol-version"]).is_none_or(is_known) {
            return Err(invalid("unsupported MCP-Protocol-Version; initialize agrees on one"));
        }
        match ClientJsonRpcMessage::deserialize(&message) {
            Ok(request @ ClientJsonRpcMessage::Request(_)) => {
                let answer = mcp::answer(Client { token, jobs: self.jobs.clone() }, request).await;
                Ok(Reply(StatusCode::OK, json!(answer.ok_or_else(Reply::unavailable)?)))
            }
            Ok(_) => Ok(Reply(StatusCode::ACCEPTED, Value::Null)),
            Err(_) => Err(invalid(mcp::NOT_A_REQUEST)),
        }
    }
}

fn fault(id: &Value, code: ErrorCode, why: &'static str) -> Reply {
    Reply(
        StatusCode::BAD_REQUEST,
        json!({"jsonrpc": "2.0", "id": id, "error": ErrorData::new(code, why, None)}),
    )
}

impl Client {
    pub const VERSIONS: &[ProtocolVersion] =
        &[ProtocolVersion::V_2025_03_26, ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_11_25];

    pub fn tools() -> Vec<model::Tool> {
        let listed = |it: &tools::Tool| {
            model::Tool::new(it.name, it.description, it.input_schema())
                .with_annotations(ToolAnnotations::new().read_only(it.only_reads))
        };
        tools::ALL.iter().map(listed).collect()
    }

    pub async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, String> {
        let (reply, replied) = oneshot::channel();
        let _ = self.jobs.send(Job::Call(self.token, Call::parse(name, arguments)?, reply));
        replied.await.unwrap_or_else(|_| Err("deckd is stopping or restarting; try again".into()))
    }
}
