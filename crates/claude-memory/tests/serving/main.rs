//! The viewer's server and the MCP server, through the real binary. e2e/ drives them with real clients.

mod mcp;
mod viewer;

testkit::every_file_is_declared!();
