//! The agents' tools over MCP, on a client's connection. Each frame is one JSON-RPC message. Every call goes
//! to the core as a request of that client's, so its role is checked there each time. A client with a token
//! has other tools, and shares only the handler, so that the program has one copy of rmcp's loop.

use std::borrow::Cow;
use std::io;
use std::rc::Rc;

use fleet::tools::Tool;
use protocol::frame::Frames;
use protocol::team::{KEY_FIELD, Origin, ToolCall};
use protocol::{Request, Response};
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ClientJsonRpcMessage, ContentBlock,
    Implementation, ListToolsResult, MetaObject, PaginatedRequestParams, ProtocolVersion, ServerCapabilities,
    ServerConfig, ServerJsonRpcMessage,
};
use rmcp::service::RequestContext;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use super::Shared;
use super::core::Answer;
use super::http::Client;
use super::wire::Wire;

const INSTRUCTIONS: &str = "fm runs a lead and its tasks, each a Claude Code session. These tools are those of \
    your role. Orders have ids like W3, tasks T7 and questions Q4. Results and answers arrive as messages, so \
    end your turn instead of polling. A refusal says what to do instead.";

pub const NOT_A_REQUEST: &str = "this is not a JSON-RPC 2.0 request of MCP";

/// Messages that may wait in each direction before their sender does.
const BACKLOG: usize = 16;

/// Returns when either side hangs up, which cancels the calls that are waiting.
pub async fn serve(shared: &Rc<Shared>, wire: &Rc<Wire>, frames: &mut Frames, origin: Option<Origin>) {
    let ((incoming, from_client), (to_client, mut outgoing)) =
        (mpsc::channel(BACKLOG), mpsc::channel(BACKLOG));
    let server = Server::Socket(Caller { shared: shared.clone(), wire: wire.clone(), origin }.into());
    let channels = Channels { from_client, to_client: to_client.clone() };
    let run = async { rmcp::serve_server(server, channels).await.ok()?.waiting().await.ok() };
    let write = async {
        while let Some(message) = outgoing.recv().await
            && wire.send(&message).await.is_ok()
        {}
    };
    let read = async {
        while let Ok(message) = wire.receive::<Value>(frames).await {
            if let Ok(message) = ClientJsonRpcMessage::deserialize(&message) {
                let _ = incoming.send(message).await;
            } else if let Ok(id) = model::RequestId::deserialize(&message["id"]) {
                let error = ErrorData::invalid_request(NOT_A_REQUEST, None);
                let _ = to_client.send(ServerJsonRpcMessage::error(error, Some(id))).await;
            }
        }
    };
    tokio::select! {
        _ = run => {}
        () = write => {}
        () = read => {}
    }
    wire.hang_up();
}

/// One request, with no session around it.
pub async fn answer(client: Client, request: ClientJsonRpcMessage) -> Option<ServerJsonRpcMessage> {
    let ((incoming, from_client), (to_client, mut outgoing)) = (mpsc::channel(1), mpsc::channel(1));
    incoming.try_send(request).ok()?;
    let _running =
        rmcp::service::serve_directly(Server::Http(client), Channels { from_client, to_client }, None);
    outgoing.recv().await
}

/// rmcp wants a transport that can move between threads, which a [`Wire`] cannot.
struct Channels {
    from_client: mpsc::Receiver<ClientJsonRpcMessage>,
    to_client: mpsc::Sender<ServerJsonRpcMessage>,
}

impl Transport<RoleServer> for Channels {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let to_client = self.to_client.clone();
        async move { to_client.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.from_client.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

enum Server {
    Socket(Box<Caller>),
    Http(Client),
}

struct Caller {
    shared: Rc<Shared>,
    wire: Rc<Wire>,
    origin: Option<Origin>,
}

impl Caller {
    /// On a cancellation the core's answer is dropped, which tells it to stop waiting.
    async fn ask(
        &self,
        request: Request,
        context: &RequestContext<RoleServer>,
    ) -> Result<Response, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.shared.ask(request, &self.wire)).await;
        match answer.ok_or_else(|| ErrorData::internal_error("cancelled", None))? {
            Ok(Answer::Reply(response)) => Ok(response),
            Ok(Answer::Commit(response)) => Ok(self.shared.once_stored(response).await),
            Ok(_) => Err(unexpected()),
            // The core is leaving. The client asks the next server, and must get no answer from this one.
            Err(_) => {
                self.wire.hang_up();
                Err(unexpected())
            }
        }
    }
}

fn unexpected() -> ErrorData {
    ErrorData::internal_error("deckd could not answer; try again", None)
}

fn outcome(result: Result<Value, String>) -> CallToolResponse {
    result
        .map_or_else(|why| CallToolResult::error(vec![ContentBlock::text(why)]), CallToolResult::structured)
        .into()
}

fn listed(tool: &Tool) -> model::Tool {
    // Or Claude Code shows the model only the name, until it searches for the tool.
    let meta = MetaObject([("anthropic/alwaysLoad".to_owned(), true.into())].into_iter().collect());
    model::Tool::new(tool.name, tool.description(), tool.input_schema()).with_meta(meta)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("fm", protocol::handshake::VERSION))
            .with_instructions(match self {
                Server::Socket(_) => INSTRUCTIONS,
                Server::Http(_) => fleet::web::tools::INSTRUCTIONS,
            })
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(match self {
            Server::Socket(_) => ProtocolVersion::KNOWN_VERSIONS,
            Server::Http(_) => Client::VERSIONS,
        })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let Server::Socket(caller) = self else {
            return Ok(ListToolsResult::with_all_items(Client::tools()));
        };
        match caller.ask(Request::Role, &context).await? {
            Response::Role(role) => {
                Ok(ListToolsResult::with_all_items(role.into_iter().flat_map(Tool::of).map(listed).collect()))
            }
            Response::Refused(why) => Err(ErrorData::internal_error(why, None)),
            _ => Err(unexpected()),
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let caller = match self {
            Server::Socket(caller) => caller,
            Server::Http(client) => return Ok(outcome(client.call(&request.name, arguments).await)),
        };
        let call = ToolCall {
            name: request.name.into(),
            arguments: arguments.into(),
            key: context.meta.get(KEY_FIELD).and_then(Value::as_u64).unwrap_or_else(|| fastrand::u64(..)),
            origin: caller.origin.clone(),
        };
        match caller.ask(Request::Tool(call.into()), &context).await? {
            Response::Tool(result) => Ok(outcome(Ok(result))),
            Response::Refused(why) => Ok(outcome(Err(why))),
            _ => Err(unexpected()),
        }
    }
}
