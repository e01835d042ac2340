//! Reads one JSON value from standard input, without waiting for the pipe to close.

use std::io;
use std::time::{Duration, Instant};

use memagents::{Error, Result};
use memcore::platform;

const MAX_MB: usize = 32;
/// The client allows SessionEnd 1.5 seconds in all.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Reads until `decode` has a whole value, or fails for another reason than that more is to come.
pub fn read<T>(decode: impl Fn(&[u8]) -> Result<T>) -> Result<T> {
    let unreadable = |error| Error::HookInput(serde_json::Error::io(error));
    let deadline = Instant::now() + TIMEOUT;
    let mut json = Vec::new();
    let mut chunk = [0; 1 << 16];
    loop {
        let time_left = deadline.saturating_duration_since(Instant::now());
        let length = platform::read_stdin(&mut chunk, time_left).map_err(unreadable)?;
        let length =
            length.ok_or_else(|| unreadable(io::Error::other("it did not arrive within a second")))?;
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
