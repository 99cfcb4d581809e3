//! An MCP server on standard input and output, for tools that take JSON and give text.

use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

/// What a server offers.
pub trait Tools: Send + 'static {
    /// What the host tells its model about the server.
    fn instructions(&self) -> String;

    /// The tools, as the protocol lists them.
    fn list(&self) -> Value;

    /// Runs a tool, and may block. An error message is for the model to read.
    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String>;
}

struct McpServer<T> {
    tools: Arc<Mutex<T>>,
    instructions: String,
    list: Vec<rmcp::model::Tool>,
}

/// Serves until the client closes its end.
pub fn serve_mcp(tools: impl Tools) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let instructions = tools.instructions();
    let list = serde_json::from_value(tools.list())?;
    let server = McpServer { tools: Arc::new(Mutex::new(tools)), instructions, list };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    served
}

impl<T: Tools> ServerHandler for McpServer<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("piton", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.list.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.list.iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool named {}", request.name),
                None,
            ));
        }
        let tools = Arc::clone(&self.tools);
        let outcome = tokio::task::spawn_blocking(move || {
            let arguments = Value::Object(request.arguments.unwrap_or_default());
            tools.lock().unwrap_or_else(PoisonError::into_inner).call(&request.name, arguments)
        });
        let result = match outcome
            .await
            .unwrap_or_else(|_| Err("an internal error, which is a bug in Piton".into()))
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(fault) => CallToolResult::error(vec![ContentBlock::text(fault)]),
        };
        Ok(result.into())
    }
}
