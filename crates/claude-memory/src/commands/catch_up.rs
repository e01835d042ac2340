//! Run by the launcher and the installer, once there are binaries for the sessions that had none.

use anyhow::Result;
use memcore::text::count;
use memstore::ingest::held;
use serde_json::json;

use crate::app::App;

pub fn run(app: &App) -> Result<()> {
    let events = held::catch_up(&app.layout, app.environment.now())?;
    app.print(&json!({"events": events}), |_| vec![format!("Caught up on {}.", count(events, "event"))])
}
