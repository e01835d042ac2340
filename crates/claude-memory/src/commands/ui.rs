use std::process::{Command, Stdio};

use anyhow::Result;
use clap::Args;
use memviewer::Viewer;
use serde_json::json;

use crate::app::App;

#[derive(Args)]
pub struct Ui {
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

impl Ui {
    pub fn run(self, app: &App) -> Result<()> {
        let viewer = Viewer::bind(
            self.port.unwrap_or(0),
            app.layout.clone(),
            app.environment.clone(),
            app.project()?,
        )?;
        let url = viewer.url();
        app.print(&json!({"url": url}), |_| {
            vec![format!("The viewer is at {url}"), "Press Ctrl-C to stop it.".into()]
        })?;
        if !self.no_open {
            let mut browser =
                Command::new(app.environment.text("BROWSER").unwrap_or(memcore::platform::BROWSER_OPENER));
            browser.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            // Where there is no browser, as over SSH, the printed address will do.
            std::thread::spawn(move || browser.status());
        }
        Ok(viewer.serve()?)
    }
}
