//! Runs the commands that serve until they are stopped: `ui` and `mcp`.

use std::process::{Command, Stdio};

use anyhow::Result;
use memapi::Memory;
use serde_json::json;

use crate::app::App;

pub fn viewer(app: &App, port: u16, open_browser: bool) -> Result<()> {
    let viewer = memviewer::Viewer::bind(port, opener(app)?)?;
    let url = viewer.url();
    app.print(json!({"url": url}), [format!("The viewer is at {url}\nPress Ctrl-C to stop it.")])?;
    if open_browser {
        let chosen = app.environment.text("BROWSER");
        let opener = if chosen.is_some() { chosen.as_slice() } else { memcore::platform::BROWSER_OPENER };
        let mut browser = Command::new(opener[0]);
        browser.args(&opener[1..]).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Where there is no browser, as over SSH, the printed address will do.
        std::thread::spawn(move || browser.status());
    }
    Ok(viewer.serve()?)
}

pub fn mcp(app: &App) -> Result<()> {
    Ok(memmcp::serve(opener(app)?)?)
}

/// Returns a function that opens the project's memory anew, so that an idle server holds no database.
fn opener(app: &App) -> Result<impl Fn() -> Memory + use<>> {
    let Memory { layout, environment, project, .. } = app.memory()?;
    Ok(move || Memory::new(layout.clone(), environment.clone(), project.clone()))
}
