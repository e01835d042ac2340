//! Reads a file that another program may be in the middle of saving.
//!
//! Many editors empty a file and then write it. Whoever reads it in between takes all of it for
//! deleted, and whoever replaces it then sends the editor's text to a file that has no name.

use std::path::Path;
use std::time::{Duration, Instant};

use super::redaction::redact_markdown;
use crate::files::{TextFile, stamp_of};
use crate::platform::is_open_for_writing;
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(20);
/// How long a file must stay as it is, when it looks cut off and when it is merely shorter.
const QUIET_IF_CUT_OFF: Duration = Duration::from_secs(3);
const QUIET_IF_SHORTER: Duration = Duration::from_millis(250);
/// A program that has written nothing for this long is only keeping a whole file open.
const QUIET_IF_OPEN: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(30);

/// Reads a file once no save is under way. It waits, so hooks must not call it. `last_seen` is the redacted
/// text that we last knew. Returns `None` if there is no such file.
pub fn read_when_stable(path: &Path, last_seen: Option<&str>) -> Result<Option<TextFile>> {
    read_within(path, last_seen, TIMEOUT)
}

fn read_within(path: &Path, last_seen: Option<&str>, timeout: Duration) -> Result<Option<TextFile>> {
    let start = Instant::now();
    let (mut watched, mut watched_since) = (stamp_of(path), start);
    loop {
        let file = TextFile::read(path);
        let text = match &file {
            Ok(file) => file.as_ref().map(|file| file.text.as_str()),
            // It may end in half a character so far.
            Err(Error::UnknownEncoding { .. }) => last_seen,
            Err(_) => return file,
        };
        let quiet = quiet_needed(text, last_seen);
        // The file's own time may be in the future.
        let age = age_of(path).max(watched_since.elapsed());
        let is_ours =
            || file.is_ok() && text.is_some_and(|text| Some(redact_markdown(text).as_str()) == last_seen);
        let may_be_written = !quiet.is_zero() || age < QUIET_IF_OPEN && !is_ours();
        let is_settled = age >= quiet && !(may_be_written && is_open_for_writing(path));
        let stamp = stamp_of(path);
        if stamp != watched {
            (watched, watched_since) = (stamp, Instant::now());
        } else if is_settled {
            return file;
        }
        if start.elapsed() > timeout {
            return Err(Error::BeingWritten(path.to_owned()));
        }
        std::thread::sleep(POLL);
    }
}

/// Returns how long the file must stay unchanged before it is trusted. `text` is `None` for a missing file.
fn quiet_needed(text: Option<&str>, last_seen: Option<&str>) -> Duration {
    let Some(last_seen) = last_seen else {
        return if text == Some("") { QUIET_IF_CUT_OFF } else { Duration::ZERO };
    };
    let text = text.unwrap_or_default();
    // A mask may be longer than its secret.
    if text.len() >= last_seen.len() || redact_markdown(text) == last_seen {
        Duration::ZERO
    } else if last_seen.starts_with(text) || last_seen.ends_with('\n') && !text.ends_with('\n') {
        QUIET_IF_CUT_OFF
    } else {
        QUIET_IF_SHORTER
    }
}

/// Returns the time since the last change of the file, or of its folder if an editor has moved it away.
fn age_of(path: &Path) -> Duration {
    let changed = path.ancestors().take(2).find_map(|path| path.metadata().ok()?.modified().ok());
    changed.map_or(Duration::MAX, |time| time.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_a_file_looks_cut_off_the_longer_it_must_stay_so() {
        let seen = Some("- One.\n- Two.\n");
        for (text, last_seen, quiet) in [
            (None, seen, QUIET_IF_CUT_OFF),
            (Some(""), seen, QUIET_IF_CUT_OFF),
            (Some("- One.\n- T"), seen, QUIET_IF_CUT_OFF),
            (Some("- One.\n"), seen, QUIET_IF_CUT_OFF),
            (Some("- Two.\n"), seen, QUIET_IF_SHORTER),
            (Some(""), None, QUIET_IF_CUT_OFF),
            (Some("- One.\n- Three.\n"), seen, Duration::ZERO),
            (Some("- password=Zx81kQp2\n"), Some("- password=[redacted]\n"), Duration::ZERO),
            (None, Some(""), Duration::ZERO),
            (None, None, Duration::ZERO),
        ] {
            assert_eq!(quiet_needed(text, last_seen), quiet, "{text:?} after {last_seen:?}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn an_emptied_file_is_refused_while_it_has_a_writer_but_not_for_a_reader() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("MEMORY.md");
        let writer = std::fs::File::create(&path).unwrap();
        writer.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
        let _reader = std::fs::File::open(&path).unwrap();
        assert!(matches!(read_within(&path, Some("- One.\n"), POLL), Err(Error::BeingWritten(_))));
        drop(writer);
        assert_eq!(read_when_stable(&path, Some("- One.\n")).unwrap().unwrap().text, "");
    }
}
