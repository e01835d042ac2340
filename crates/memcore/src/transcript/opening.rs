//! What a transcript says about its session, for one that no hook has told us of.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    /// Where the session started.
    pub cwd: PathBuf,
    #[serde(default)]
    entrypoint: String,
    #[serde(default)]
    prompt_source: String,
}

impl Opening {
    /// `None` when no early record names a folder.
    pub fn read(transcript: &Path) -> Option<Self> {
        let lines = BufReader::new(std::fs::File::open(transcript).ok()?.take(MAX_BYTES)).split(b'\n');
        let openings =
            lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice::<Self>(&line).ok());
        openings.into_iter().find(|opening| opening.cwd.is_absolute())
    }

    pub fn is_attended(&self) -> bool {
        // An editor or the desktop app sends a person's prompts through the SDK, under its own name.
        let is_unnamed = matches!(self.entrypoint.as_str(), "" | "cli");
        !(super::author::is_programs(&self.entrypoint) || is_unnamed && self.prompt_source == "sdk")
    }
}
