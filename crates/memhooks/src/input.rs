//! Reads one JSON value from the client and goes, whether or not the pipe is ever closed.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Deserialize;

const MAX_MB: usize = 32;
/// The client allows SessionEnd 1.5 seconds in all.
const PATIENCE: Duration = Duration::from_secs(1);

/// The fields of any event that some hook needs.
#[derive(Deserialize)]
pub struct Input {
    pub(crate) session_id: String,
    pub(crate) transcript_path: PathBuf,
    pub(crate) cwd: Option<PathBuf>,
    #[serde(default)]
    pub(crate) hook_event_name: String,
    /// What caused a `SessionStart`.
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub prompt: String,
    /// Of a `UserPromptExpansion`, such as `slash_command`.
    #[serde(default)]
    pub expansion_type: String,
    /// With its plugin's name, such as `memcore:remember`.
    #[serde(default)]
    pub command_name: String,
    /// What the user typed after the name.
    #[serde(default)]
    pub command_args: String,
    /// Where the command is defined, such as `plugin` or `projectSettings`.
    #[serde(default)]
    pub command_source: String,
    /// A failed tool's output.
    #[serde(default)]
    pub error: String,
    #[serde(default)]
    pub is_interrupt: bool,
    /// On a resume or a fork.
    pub seconds_since_last_response: Option<f64>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
}

pub(crate) fn read() -> Result<Input, String> {
    let mut stdin = Impatient { started: Instant::now() };
    let mut json = Vec::new();
    let mut chunk = [0; 1 << 16];
    loop {
        let length = stdin.read(&mut chunk).map_err(|error| error.to_string())?;
        json.extend_from_slice(&chunk[..length]);
        if json.len() > MAX_MB << 20 {
            return Err(format!("it is over {MAX_MB} MB"));
        }
        // Parsing after every chunk would take the square of the time.
        if length == 0 || json.len() < chunk.len() || json.trim_ascii_end().ends_with(b"}") {
            let text = memcore::transcript::mend(&json);
            match Input::deserialize(&mut serde_json::Deserializer::from_str(&text)) {
                Err(error) if error.is_eof() && length > 0 => {}
                parsed => return parsed.map_err(|error| error.to_string()),
            }
        }
    }
}

/// Standard input, which fails when it has nothing to give and time is up.
struct Impatient {
    started: Instant,
}

impl Read for Impatient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let stdin = rustix::stdio::stdin();
        let left = Timespec::try_from(PATIENCE.saturating_sub(self.started.elapsed())).unwrap_or_default();
        if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&left))? == 0 {
            return Err(io::Error::other("it did not arrive within a second"));
        }
        Ok(rustix::io::read(stdin, buffer)?)
    }
}
