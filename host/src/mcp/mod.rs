//! The MCP server on stdio. It knows no tool by name: all come from the component.

mod oversized;
mod roots;
mod stdin;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use shadowlens_home::Home;
use shadowlens_sandbox::Caller;

use crate::cli::Serving;
use crate::tools::Tools;

/// Lets quick calls answer a script that writes its requests and closes the pipe.
const GRACE: Duration = Duration::from_millis(400);
const MAX_NAME_CHARS: usize = 100;

pub async fn serve(home: Home, serving: &Serving) -> Result<()> {
    let tools = Arc::new(Tools::load(home, serving).await?);
    tokio::spawn({
        let tools = tools.clone();
        async move { tools.wake_engine().await }
    });
    tokio::spawn(crate::swap::follow(tools.clone()));
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let (transport, closed) = transport::Gated::new(input, output);
    let serving = async {
        anyhow::Ok(Server { tools, roots: roots::Roots::new() }.serve(transport).await?.waiting().await?)
    };
    tokio::select! {
        outcome = serving => if closed.has_happened() { Ok(()) } else { outcome.map(drop) },
        () = async { closed.wait().await; tokio::time::sleep(GRACE).await } => Ok(()),
    }
}

struct Server {
    tools: Arc<Tools>,
    roots: roots::Roots,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(
                Implementation::new("shadowlens", env!("CARGO_PKG_VERSION")).with_title("Shadowlens"),
            )
            .with_instructions(self.tools.current().instructions())
    }

    /// Clients that shook hands are told of a swap unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut swaps = self.tools.toolbox.subscribe();
        tokio::spawn(async move {
            while swaps.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.have_changed();
    }

    /// Clients of the 2026-07-28 revision subscribe.
    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::default();
        accepted.tools_list_changed = requested.tools_list_changed;
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut swaps = self.tools.toolbox.subscribe();
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                // The sink drops what the client did not ask for.
                Ok(()) = swaps.changed() => drop(context.sink().notify_tool_list_changed().await),
            }
        }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let toolbox = self.tools.current();
        let tools = toolbox
            .tools()
            .map(listed)
            .collect::<Result<_, _>>()
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(question) = self.roots.follow(&self.tools, &request, &context).await {
            return Ok(CallToolResponse::InputRequired(question));
        }
        let caller = Caller { name: client_name(context.client_info()), size_capped: true };
        let (tools, is_offered) = (self.tools.clone(), self.tools.current().find(&request.name).is_ok());
        // In a task of its own, so that a panic becomes an answer and cancelling drops the work.
        let mut call = tokio::task::JoinSet::new();
        call.spawn(
            async move { tools.call(caller, &request.name, &request.arguments.unwrap_or_default()).await },
        );
        let (token, peer) = (context.meta.get_progress_token(), &context.peer);
        let answered = crate::progress::with_beats(call.join_next(), |seconds| {
            let beat = token.clone().map(|token| ProgressNotificationParam::new(token, seconds.into()));
            async move {
                if let Some(beat) = beat {
                    let job = self.tools.job_here().await;
                    let message =
                        job.as_ref().map_or(format!("Working for {seconds} s"), crate::progress::describe);
                    let _ = peer.notify_progress(beat.with_message(message)).await;
                }
            }
        });
        let outcome = match context.ct.run_until_cancelled(answered).await {
            Some(Some(Ok(outcome))) => outcome,
            Some(_) => {
                Err("The server hit a fault of its own in this call. Try again, and report it if it recurs."
                    .to_owned())
            }
            None => Err("The call was cancelled.".to_owned()),
        };
        let result = match outcome {
            Ok(answer) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(answer.text)]);
                result.structured_content = answer.structured.map(Into::into);
                result
            }
            Err(message) if !is_offered => return Err(ErrorData::invalid_params(message, None)),
            Err(message) => CallToolResult::error(vec![ContentBlock::text(message)]),
        };
        Ok(result.into())
    }
}

fn listed(tool: &shadowlens_sandbox::Tool) -> serde_json::Result<rmcp::model::Tool> {
    let mut listed =
        rmcp::model::Tool::new(tool.name.clone(), tool.description.clone(), tool.input_schema.clone());
    (listed.title, listed.output_schema) = (tool.title.clone(), tool.output_schema.clone().map(Arc::new));
    listed.annotations = serde_json::from_value(serde_json::to_value(&tool.annotations)?)?;
    listed.meta = tool.meta.clone().map(rmcp::model::MetaObject);
    Ok(listed)
}

fn client_name(client: Option<Implementation>) -> String {
    let names = client.into_iter().flat_map(|client| client.title.into_iter().chain([client.name]));
    let name = names
        .map(|name| name.trim().chars().take(MAX_NAME_CHARS).collect::<String>())
        .find(|name| !name.is_empty());
    name.unwrap_or_else(|| "AI assistant".to_owned())
}
