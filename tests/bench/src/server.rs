//! The server's start and size, beside a one-tool server on the Node SDK.

use anyhow::Result;
use serde_json::json;

use crate::bench::{Bench, medians, memory, run as run_command, time};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const NODE_SERVER: &str = "
    import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
    import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    const server = new McpServer({ name: 'one-tool', version: '1' });
    server.registerTool('hello', { description: 'Greets' }, () => ({ content: [{ type: 'text', text: 'hello' }] }));
    await server.connect(new StdioServerTransport());";

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let sdk = bench.supplies.npm("node-sdk", "@modelcontextprotocol/sdk")?;
    let project = bench.copy(&bench.supplies.django()?, "django")?;
    run_command(&mut bench.shadowlens(&project, &["track"]))?;
    run_command(&mut bench.shadowlens(&project, &["audit"]))?;
    let ours = || Client::start(bench.shadowlens(&project, &[]));
    let node = || Client::start(bench.command("node", &sdk, &["--input-type=module", "--eval", NODE_SERVER]));
    let listed = |mut client: Client| client.request("tools/list", json!({})).map(|_| client);

    let first_ever = |home: String| {
        let mut server = bench.shadowlens(bench.home.path(), &[]);
        server.env("SHADOWLENS_HOME", bench.home.path().join(home));
        listed(Client::start(server)?)
    };
    let [uncached, answered, start, node_start] = medians(21, |round| {
        Ok([
            time(|| first_ever(format!("listed-{round}")))?,
            time(|| {
                let mut client = first_ever(format!("called-{round}"))?;
                client.call("list_repos", json!({})).map(|_| client)
            })?,
            time(|| listed(ours()?))?,
            time(|| listed(node()?))?,
        ])
    })?;
    row("Start to `tools/list`", "ms", start, ("Node SDK", node_start), Target::Times(20.0));
    row("The same, the first time ever", "ms", uncached, ("Node SDK", node_start), Target::Times(10.0));
    row("The first time ever, to a tool's answer", "ms", answered, ("Node SDK", node_start), Target::None);

    let (mut ours, mut node) = (listed(ours()?)?, listed(node()?)?);
    for _ in 0..100 {
        ours.call("git_command", json!({ "command": "log -1" }))?;
        node.call("hello", json!({}))?;
    }
    let [idle, node_idle] = [&ours, &node].map(|client| memory(client.server.id(), "VmRSS"));
    row("Idle server after 100 calls", "MB", idle?, ("Node SDK", node_idle?), Target::Under(30.0));
    Ok(())
}
