use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::app::App;

#[derive(Args)]
pub struct Log {
    /// How many lines
    #[arg(default_value_t = 30, value_name = "N")]
    count: usize,
}

impl Log {
    pub fn run(self, app: &App) -> Result<()> {
        let lines = memcore::log::tail(&app.layout, self.count).map_err(memcore::Error::from)?;
        let is_empty = lines.is_empty() && self.count > 0;
        app.print(&json!({"lines": lines}), |_| {
            if is_empty { vec!["Nothing is logged yet.".into()] } else { lines.clone() }
        })
    }
}
