//! Run by the launcher and the installer, once there are binaries for the sessions that had none.

use anyhow::Result;
use memcore::text::count;

use serde_json::json;

use crate::app::App;

pub fn run(app: &App) -> Result<()> {
    let events = memapi::release_held_events(&app.layout, &app.environment)?;
    app.print(&json!({"events": events}), |_| vec![format!("Caught up on {}.", count(events, "event"))])
}
