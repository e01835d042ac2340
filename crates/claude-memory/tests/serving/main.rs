//! The viewer's server and the MCP server, through the real binary. e2e/ drives them with real clients.

mod mcp;
mod viewer;
mod viewer_client;
mod viewer_editing;
mod viewer_sessions;
mod viewer_steering;

testkit::every_file_is_declared!();
