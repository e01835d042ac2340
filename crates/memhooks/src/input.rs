//! Reads one JSON value from standard input, without waiting for the pipe to close.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use memagents::{Error, HookInput, Result};
use memcore::platform;

const MAX_MB: usize = 32;
/// The client allows SessionEnd 1.5 seconds in all.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Reads until `decode` has a whole value, or fails for another reason than that more is to come.
pub fn read(decode: impl Fn(&[u8]) -> Result<HookInput>) -> Result<HookInput> {
    let unreadable = |error| Error::HookInput(serde_json::Error::io(error));
    let mut stdin = StdinWithTimeout { deadline: Instant::now() + TIMEOUT };
    let mut json = Vec::new();
    let mut chunk = [0; 1 << 16];
    loop {
        let length = stdin.read(&mut chunk).map_err(unreadable)?;
        json.extend_from_slice(&chunk[..length]);
        if json.len() > MAX_MB << 20 {
            return Err(unreadable(io::Error::other(format!("it is over {MAX_MB} MB"))));
        }
        // Parsing after every chunk would take the square of the time.
        if length == 0 || json.len() < chunk.len() || json.trim_ascii_end().ends_with(b"}") {
            match decode(&json) {
                Err(Error::HookInput(error)) if error.is_eof() && length > 0 => {}
                decoded => return decoded,
            }
        }
    }
}

/// Standard input that fails, instead of blocking, once the deadline has passed.
struct StdinWithTimeout {
    deadline: Instant,
}

impl Read for StdinWithTimeout {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        platform::read_stdin(buffer, self.deadline.saturating_duration_since(Instant::now()))?
            .ok_or_else(|| io::Error::other("it did not arrive within a second"))
    }
}
