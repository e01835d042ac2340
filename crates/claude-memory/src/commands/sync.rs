use anyhow::Result;
use clap::Args;
use memcore::text::count;

use crate::app::App;
use crate::exit::Status;
use crate::output::{printable, warn};

#[derive(Args)]
pub struct Sync {
    /// Push every entry that the service lacks, also those from before service.push was switched on
    #[arg(long)]
    existing: bool,
}

impl Sync {
    pub fn run(self, app: &App) -> Result<()> {
        let status = app.memory()?.sync(self.existing)?;
        app.print(&status, |status| {
            let protocol = status.protocol.iter().filter(|_| status.error.is_none());
            let memories = count(status.memories, "memory");
            protocol
                .map(|protocol| {
                    printable(&format!(
                        "{}, by {protocol}: {memories} from the team, {} pushed, {} withdrawn.",
                        status.known_as, status.pushed, status.withdrawn
                    ))
                })
                .collect()
        })?;
        status.notes.iter().for_each(|note| warn(note));
        if status.older > 0 {
            let older = count(status.older, "entry");
            warn(&format!(
                "not sent: {older} from before push was on. `claude-memory sync --existing` sends them."
            ));
        }
        let waiting = if status.waiting > 0 {
            format!(", and the {} waiting will be sent later", count(status.waiting, "change"))
        } else {
            String::new()
        };
        status.error.map_or(Ok(()), |error| {
            Err(Status::Unfinished.because(format!("{error}\nThe last copy is still used{waiting}.")))
        })
    }
}
